"""Brackets that belong to the factor before them: the index of `a[y]`, and the condition of `I(x > 0)`."""

import re

from symfdiv.syntax.parsing.brackets import bare, is_condition
from symfdiv.syntax.tokens.dialects import Language, is_code, language
from symfdiv.syntax.tree import CONDITIONS, Tree, span


def with_postfixes_joined(pieces: list[Tree]) -> list[Tree]:
    done: list[Tree] = []
    for piece in pieces:
        before = done[-1] if done else piece.make("none")
        bracket = piece.parts[0] if piece.type == "pow" else piece
        if piece.matches("operator", "indicator") and [part.type for part in piece.parts[1:]] == ["below"]:
            done.append(piece.make("call", *piece.parts[1].parts, text="indicator"))
        elif before.matches("call", "norm") and piece.matches("NAME", "oo") and before.touches(piece):
            done[-1] = span(before, piece, "call", *before.parts, piece, text="norm")  # as a PDF gives it
        elif piece.type == "sub" and piece.parts[0].matches("NAME", "I") and piece.parts[1].type in CONDITIONS:
            done.append(piece.make("call", *piece.parts[1:], text="indicator"))
        elif is_condition(piece) and (before.matches("NAME", "I") or before.matches("NUMBER", "1")):
            done[-1] = span(before, piece, "call", *piece.parts, text="indicator")
        elif _is_index(before, bracket):
            entry = span(before, bracket, "sub", bare(before), *map(_from_one, bracket.parts))
            done[-1] = entry if bracket is piece else span(before, piece, "pow", entry, piece.parts[1])
        else:
            done.append(piece)
    return done


def _is_index(before: Tree, bracket: Tree) -> bool:
    if bracket.type not in ("group", "list") or bracket.text != "[]" or not before.touches(bracket):
        return False
    if before.type == "pow" and before.parts[1].type == "NAME" and is_code(before.place.source):
        raise span(before, bracket).refusal("an indexed exponent needs brackets", "write x**(a[i])")
    if is_condition(bracket) and language(before.place.source) and before.type in ("NAME", "applied", "call"):
        return True  # a mask
    simple = all(part.type in ("NAME", "NUMBER") or part.typed[1:].isdigit() for part in bracket.parts)
    return simple and bool(bracket.parts) and before.type in ("NAME", "sub", "applied", "call", "group")


def _from_one(index: Tree) -> Tree:
    """Code counts from 0, and from the end with a minus sign."""
    if index.type == "NAME" or index.type in CONDITIONS:
        return index
    if not re.fullmatch(r"-?[0-9]{1,9}", index.typed):
        raise index.refusal("an index is a whole number")
    position, source = int(index.typed), index.place.source
    if language(source) not in (None, Language.PYTHON):
        if position < 1:
            raise index.refusal(f"in {language(source)}, an index counts from 1")
        return index
    if position < 0:
        return index.make("add", index.make("call", text="len"), index.number(1), index)
    if language(source) is None and "[0]" not in source:
        raise index.two_readings(f"the subscript _{position}", f"_{position + 1}, as in code that counts from 0")
    return index.number(position + 1)
