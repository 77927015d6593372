"""A run of factors: how far a function without brackets, a sum and a division reach.

Where two readings are natural, the run is refused and both are shown.
"""

import re

from symfdiv.syntax.parsing.brackets import bare, contents, is_condition, single
from symfdiv.syntax.parsing.sets import indicator
from symfdiv.syntax.tokens.dialects import Language, is_code, is_latex, language
from symfdiv.syntax.tree import CONDITIONS, Tree, joined, span
from symfdiv.syntax.vocabulary import CIRCULAR, FUNCTION_LETTERS, FUNCTIONS, LOCAL, REDUCTIONS, did_you_mean, is_letter

_DOTS = ("\\cdot", "·", "⋅", "∙")


def signed(signs: list[Tree], value: Tree) -> Tree:
    return span(signs[0], value, "neg", value) if sum(sign.text == "-" for sign in signs) % 2 else value


def product(pieces: list[Tree]) -> Tree:
    return _Run(_with_indexing(pieces)).product()


def with_open_reduction_extended(terms: list[Tree]) -> list[Tree]:
    r"""A sum covers the terms after it if all of them use its index, as in `\sum_i x_i \log x_i - x_i`.

    For a maximum or a minimum one such term is enough, since the others may as well stand inside.
    """
    start = max((at for at, term in enumerate(terms) if any(tree.type == "over" for tree in term.walk())), default=0)
    first, *rest = terms[start:]
    if not rest or not first.matches("over", "sum", "max", "min") or not first.typed.startswith(("\\", "∑", "Σ")):
        return terms
    source, index = first.place.source, "".join(first.parts[1].names()[:1])
    outside = source[: first.place.start] + source[rest[-1].place.end :]
    is_own = index in ("i", "j") and not re.search(rf"(?<![A-Za-z]){index}(?![A-Za-z])", outside)
    if not is_own or not (all if first.text == "sum" else any)(index in term.names() for term in rest):
        return terms
    body = joined("add", [first.parts[0], *rest])
    return [*terms[:start], span(first, rest[-1], "over", body, *first.parts[1:], text=first.text)]


def apply(operator: Tree, operand: Tree) -> Tree:
    """The function or reduction, with its scripts, of the operand."""
    name, arguments, whole = operator.text, contents(operand), span(operator, operand)
    scripts = {script.type: script.parts[0] for script in operator.parts[1:]}
    if len(scripts) < len(operator.parts) - 1:
        raise operator.refusal("this has two subscripts or two superscripts")
    below, above = scripts.get("below"), scripts.get("above")
    is_set = (
        len(arguments) > 1 and operand.text in ("{}", "\\{\\}") and all(a.type in CONDITIONS for a in arguments[1:])
    )
    if name in REDUCTIONS and is_set and not scripts:  # max{a_j : j != y}
        below = span(arguments[1], arguments[-1], "list", *arguments[1:])
        return whole.make("over", arguments[0], below, whole.make("none"), text=name)
    if name in REDUCTIONS and scripts:
        if name in ("max", "min") and len(arguments) > 1:
            raise whole.refusal(f"'{operator.typed}' takes one formula", f"write {operator.typed}({name}(..., ...))")
        if len(arguments) != 1 or below is None:
            raise whole.refusal(f"'{operator.typed}' needs an index and one formula", f"write {name}_i(...)")
        return whole.make("over", arguments[0], below, above or whole.make("none"), text=name)
    if name in ("indicator", "iota", "either") and below is not None and below.type not in CONDITIONS and not above:
        return indicator(whole, name, single(operand), below)
    if name == "indicator" and below is not None:
        if single(operand).type != "NAME":
            return whole.make("mul", whole.make("call", below, text=name), single(operand))
        raise whole.refusal("an indicator of a condition takes no argument", "for a product, write [condition]*(...)")
    if below is not None:
        if name not in ("log", "LambertW") and not name.startswith(LOCAL):
            raise operator.refusal(f"'{name}' takes no subscript")
        if name == "log" and below.type == "NAME" and (below.text in ("q", "t", "kappa") or "ln" in operator.typed):
            deformed = f"add: where {operator.typed}(x) = ... for a deformed logarithm"
            raise operator.refusal(
                f"'{operator.typed}' has two readings", f"write log(x, {below.typed}), or {deformed}"
            )
        arguments = (*arguments, below)
    elif name == "log" and len(arguments) == 2:
        arguments = _base_last(whole, *arguments)
    if above is None:
        return whole.make("call", *arguments, text=name)
    if above.type != "neg":
        return whole.make("pow", whole.make("call", *arguments, text=name), above)
    if name not in CIRCULAR or not above.parts[0].matches("NUMBER", "1"):
        raise whole.two_readings(f"{operator.parts[0].typed}(...)^({above.typed})", "the inverse function by its name")
    return whole.make("call", *arguments, text=f"a{name}")


def _base_last(call: Tree, first: Tree, second: Tree) -> tuple[Tree, Tree]:
    """Julia and Mathematica put the base of a logarithm first."""
    if language(call.place.source) is Language.JULIA or call.typed.startswith("Log["):
        return second, first
    if first.type == "NUMBER" and second.type != "compare" and second.names() and not language(call.place.source):
        raise call.two_readings(f"log({second.typed})/log({first.typed})", f"log({first.typed})/log({second.typed})")
    return first, second


def inside_or_outside(applied: Tree, rest: Tree) -> Exception:
    """In `sum_j(x_j)^2` and `log (u + 1)/2`, the bracket may end the argument or only begin it."""
    name, _, body = re.sub(r"\\(?:left|right|[bB]igg?[lr]?)\b", "", applied.typed).partition("(")
    inside = f"{name.strip()}(({body}{rest.typed})"
    return span(applied, rest).two_readings(f"({name.strip()}({body}){rest.typed}", inside)


def _with_indexing(pieces: list[Tree]) -> list[Tree]:
    """Join `a[y]`, and an indicator to its condition: `1_{x > 0}`, `I(x > 0)`."""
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


class _Run:
    def __init__(self, pieces: list[Tree]) -> None:
        self.pieces = pieces
        self.position = 0
        self.under: Tree | None = None
        """The function without brackets whose argument is being read."""

    @property
    def next(self) -> Tree | None:
        return self.pieces[self.position] if self.position < len(self.pieces) else None

    @property
    def juxtaposed(self) -> Tree | None:
        """The next piece, if no operator comes before it."""
        return None if self.next is None or self.next.type == "TIMES" else self.next

    def take(self) -> Tree:
        self.position += 1
        return self.pieces[self.position - 1]

    def product(self) -> Tree:
        first = self.pieces[self.position]
        factors = [self.factor()]
        signs: set[str] = set()
        while self.next is not None:
            before = self.pieces[self.position - 1]
            sign = self.take() if self.next.type == "TIMES" else before.make("none")
            mark = sign.text
            signs.add("." if sign.typed in _DOTS else mark)
            start = self.next
            if mark == "/" and before.matches("applied", "loose") and not _starts_with_function(start):
                raise inside_or_outside(before, span(self.pieces[self.position - 1], start))
            factor = self.factor()
            if mark == "/":
                self._check_divisor(first, before, span(start, self.pieces[self.position - 1]), factor)
                factors.append(factor.make("inv", factor))
            elif mark == "@":
                factors = [span(first, factor, "dot", joined("mul", factors), factor)]
            else:
                if not mark:
                    factors[-1] = _neighbour(factors[-1], before, start)
                factors.append(factor)
        if len(factors) == 1:
            return factors[0]
        return span(first, self.pieces[-1], "mul", *factors, text="." if "." in signs else "*" * ("*" in signs))

    def factor(self) -> Tree:
        signs = []
        while (piece := self.take()).type in ("SIGN", "UNARY"):
            signs.append(piece)
        if piece.type != "operator":
            return signed(signs, bare(piece))
        if self.juxtaposed is None:
            raise piece.refusal(f"'{piece.typed}' needs an argument", f"write {piece.typed}(...)")
        operand = self._summand(piece) if piece.parts[0].type == "REDUCER" else self._argument(piece)
        return signed(signs, apply(piece, span(operand, self.pieces[self.position - 1], "group", *contents(operand))))

    def _summand(self, operator: Tree) -> Tree:
        """A reduction covers one product, but stops at a bracket that touches it if nothing after uses its index."""
        first, *rest = self.pieces[self.position :]
        indices = {name for script in operator.parts[1:2] for name in script.names()[:1]}
        called = first.type == "group" and operator.touches(first) and bool(indices)
        if first.type == "group" and (not rest or (called and not any(indices & set(p.names()) for p in rest))):
            return self.take()
        function, body = self.under, self.product()
        mark, last = self.pieces[-2:] if len(rest) > 1 else (operator, operator)
        is_apart = mark.type == "TIMES" and not (indices or {"i", "j"}) & set(last.names())
        if is_apart and (outer := operator if operator.text == "prod" else function):  # log sum_i x_i / 2
            raise self._reach(outer, span(first if outer is operator else operator, self.pieces[-3]), last, mark.text)
        return body

    def _argument(self, function: Tree) -> Tree:
        """`log x` and `log 2x`. The next function ends the argument: `log x log y`."""
        first = self.pieces[self.position]
        self.under = function if first.type == "operator" else None
        factors = [self.factor()]
        self.under = None
        leading = first.type == "NUMBER" and function.text != "sqrt"
        while (following := self.juxtaposed) is not None and not _starts_with_function(following):
            if not leading or following.type == "group" or following.typed.startswith("("):
                raise self._reach(function, span(first, self.pieces[self.position - 1]), following, "*")
            factors.append(self.factor())
        if self.next is not None and self.next.text == "/" and function.text != "sqrt":
            divisor = self.pieces[self.position + 1]
            if not _starts_with_function(divisor):
                raise self._reach(function, span(first, self.pieces[self.position - 1]), divisor, "/")
        if len(factors) == 1 and first.matches("NUMBER", "1") and function.text in ("log", "sqrt"):
            raise span(function, first).refusal("brackets are missing here", f"write {function.typed}(1 + ...)")
        return joined("mul", factors)

    def _reach(self, function: Tree, argument: Tree, following: Tree, mark: str) -> Exception:
        name, inside, rest = function.typed, argument.typed, following.typed
        return span(function, following).two_readings(f"{name}({inside}){mark}{rest}", f"{name}({inside}{mark}{rest})")

    def _check_divisor(self, first: Tree, before: Tree, written: Tree, divisor: Tree) -> None:
        if before.matches("pow", "unbracketed") and before.parts[1].typed in ("1", "-1"):
            base, one = (part.typed for part in before.parts)
            readings = f"{base}^({one}/{written.typed})", f"{base}^({one})/{written.typed}"
            raise span(before, written).two_readings(*readings)
        following = self.juxtaposed
        if following is None or (before.type == divisor.type == "NUMBER" and not written.touches(following)):
            return
        top, bottom, rest = span(first, before).typed, written.typed, span(following, self.pieces[-1]).typed
        raise span(first, self.pieces[-1]).two_readings(f"({top}/{bottom})*{rest}", f"{top}/({bottom}*{rest})")


def _starts_with_function(piece: Tree) -> bool:
    inner = piece.parts[0] if piece.type == "pow" else piece
    return piece.type in ("operator", "applied") or (inner.type == "call" and inner.text not in ("abs", "norm"))


def _may_continue(power: Tree, piece: Tree) -> bool:
    """Could the piece be part of the exponent? It could in `e^2x` and `e^-a t`, but not in `x^2y` or `e^x (1 + x)`."""
    base, exponent = power.parts
    if not (base.type == "NUMBER" or base.matches("NAME", "e")) or _starts_with_function(piece):
        return False
    if piece.type == "group" or piece.typed.startswith("("):
        return not exponent.names()
    return exponent.type != "NAME" or (power.touches(piece) and not is_latex(power.place.source))


def _neighbour(factor: Tree, before: Tree, piece: Tree) -> Tree:
    """The factor before a juxtaposed piece. A letter before a round bracket is marked, since it may be a function."""
    both = span(before, piece)
    if piece.type == "NUMBER":
        readings = f"{before.typed}*{piece.typed} or {before.typed}^{piece.typed}"
        raise both.refusal("an operator is missing before this number", f"write {readings}")
    is_last = not both.place.source[both.place.end :].strip()
    if is_last and re.fullmatch(r"\([0-9.]+\)", piece.typed) and not before.touches(piece):
        raise piece.refusal("this may be the equation's number", f"leave it out, or write *{piece.typed}")
    if is_condition(piece) and piece.text == "()":
        raise both.two_readings(f"...*[{piece.parts[0].typed}]", f"... where {piece.parts[0].typed}")
    if before.matches("pow", "unbracketed") and _may_continue(before, piece):
        base, product = before.parts[0].typed, f"{before.parts[1].typed}*{piece.typed}"
        raise both.two_readings(f"{base}^({product})", f"{base}^{product}")
    if not piece.typed.startswith(("(", "\\left(")):
        return factor
    if factor.type != "NAME":
        is_letter_of_function = factor.type == "sub" and factor.parts[0].matches("NAME", *FUNCTION_LETTERS - {"sigma"})
        is_close = not before.place.source[before.place.end : piece.place.start].strip("}")
        return factor.make("called", factor) if is_letter_of_function and is_close else factor
    if len(contents(piece)) != 1:
        raise unknown_function(factor)
    inside = piece.parts[0] if piece.type == "group" else piece
    if inside.type == "NAME":
        return factor.make("called", factor, text="name")
    if inside.type != "neg" and not before.touches(piece) and is_letter(factor.text):
        return factor
    needless = piece.type == "group" and inside.type not in ("add", "cases") and inside.text != "fraction"
    return factor.make("called", factor, text="term" if needless else "")


def unknown_function(name: Tree) -> Exception:
    define = f"add: where {name.typed}(x) = ..."
    hint = f"for a product, write {name.typed}*(...); else {define}"
    letter = name.names()[0]
    hint = hint if is_letter(letter) else did_you_mean(name.text, [*FUNCTIONS]) or define
    usual = {"sigma": "sigmoid", "W": "LambertW", "Phi": "ndtr"}.get(letter)
    return name.refusal(f"unknown function '{name.typed}'", f"did you mean '{usual}'? Or, {hint}" if usual else hint)
