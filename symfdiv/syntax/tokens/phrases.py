"""Runs of tokens that are read by what stands around them: letters without spaces, and cases in words.

Text from a PDF has lost its superscripts. Where that leaves another valid formula, it is refused.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from symfdiv.syntax.tokens.dialects import is_code, is_latex
from symfdiv.syntax.tree import Tree, head_end, outermost, span, texts_of
from symfdiv.syntax.vocabulary import FUNCTIONS, GREEK, USUAL_VARIABLES, words

_NO_PRODUCTS = GREEK | words("oo eps pt lr def")
_SUBSCRIPTS = tuple("ijkny")
"""A PDF gives p_y as `py`."""


def with_phrases_settled(tokens: list[Tree]) -> list[Tree]:
    """The tokens have their brackets paired."""
    source, tokens = tokens[0].place.source, _with_capital_e(tokens)
    if not is_code(source) and not is_latex(source):
        _check_pasted(tokens)
    return _with_cases_in_words(tokens if is_code(source) else list(_with_letters_apart(tokens)))


def _with_letters_apart(tokens: list[Tree]) -> Iterator[Tree]:
    """`yf` and `ulog(u)` as products. A word that the head or `where` mentions is a name."""
    end = head_end(tokens)
    names = [token.text if token.type == "NAME" else "" for token in tokens]
    clauses = next((at for at in outermost(tokens) if tokens[at].type == "SEPARATOR"), len(tokens))
    arguments, alone, declared = set(names[1:end]), set(names), {"", *_NO_PRODUCTS, *names[:end], *names[clauses:]}
    for token, name, following in zip(tokens, names, texts_of(tokens)[1:], strict=True):
        if name in declared or name != token.typed or _is_label(token):
            yield token
        elif name[0] in arguments and name[1:] in ("log", "ln", "exp", "sqrt") and following == "(":
            yield token.slice(0, 1).make("NAME", text=name[0])
            yield token.slice(1, len(name)).make("FUNCTION", text=FUNCTIONS[name[1:]])
        elif _is_product(token, arguments, alone):
            yield from (token.slice(n, n + 1).make("NAME", text=letter) for n, letter in enumerate(name))
        else:
            yield token


def _is_product(word: Tree, arguments: set[str], alone: set[str]) -> bool:
    """Each of its letters also stands alone; or, in LaTeX, one of its two letters is an argument."""
    letters = set(word.text)
    if not word.text.isalpha() or not len(letters) == len(word.text) <= 3:
        return False
    if is_latex(word.place.source):
        return letters <= alone or (len(letters) == 2 and bool(letters & arguments))
    return letters <= alone and not word.text.endswith(_SUBSCRIPTS)


def _is_label(word: Tree) -> bool:
    r"""The word is a subscript, or is set in a font, as in `c_{ij}` and `\mathrm{lr}`."""
    place = word.place
    before = place.source[max(0, place.start - 16) : place.start]
    return re.search(r"(?:_\s*\{?|\\(?:math|text|operatorname)[a-z]*\s*\{)\s*\Z", before) is not None


def _with_capital_e(tokens: list[Tree]) -> list[Tree]:
    """E is SymPy's and Mathematica's constant if it is only ever raised to a power that is no plain number."""
    texts = [*texts_of(tokens), ""]
    uses = {at for at, token in enumerate(tokens) if token.matches("NAME", "E")}
    if not uses or not all(texts[at + 1] == "^" and not texts[at + 2].isdigit() for at in uses):
        return tokens
    return [token.make("NAME", text="e") if at in uses else token for at, token in enumerate(tokens)]


def _with_cases_in_words(tokens: list[Tree]) -> list[Tree]:
    """`a for c, b for d and e otherwise` is `a if c, b if d, e otherwise`."""
    marks = [at for at in outermost(tokens) if tokens[at].type in ("SEPARATOR", "AND", "IF", "ELSE", "COMPARE", "IN")]
    tokens, last_test = list(tokens), None
    for before, at in pairwise([0, *marks]):
        token, joint = tokens[at], tokens[before]
        is_test = token.type == "IF" or token.matches("SEPARATOR", "for", "when")
        is_fallback = token.type == "ELSE" and all(after.type == "SEPARATOR" for after in tokens[at + 1 : at + 2])
        follows_value = at > before + 1 and (joint.type == "AND" or joint.matches("SEPARATOR", ",", ";"))
        is_next_case = follows_value and (is_test or is_fallback)
        if last_test is not None and (is_next_case or token.type == "ELSE"):
            tokens[last_test] = tokens[last_test].make("IF", text="if")
        if last_test is not None and is_next_case:
            tokens[before] = joint.make("SEPARATOR", text=",")
            tokens[at] = token.make("IF", text="if") if is_test else token
        if is_test or token.matches("SEPARATOR", "where"):
            last_test = at if is_test else None
    return tokens


def _check_pasted(tokens: list[Tree]) -> None:
    source, end = tokens[0].place.source, head_end(tokens)
    arguments = {token.text for token in tokens[1:end]}
    for at, (base, token) in enumerate(pairwise(tokens)):
        if at < end or not base.touches(token) or (at and tokens[at - 1].type in ("SUB", "POWER")):
            continue
        is_greek = token.type == "NAME" and token.text in GREEK - arguments and not token.typed.isascii()
        is_base = base.matches("CLOSE", ")", "|") or base.matches("NAME", *USUAL_VARIABLES & arguments)
        if is_greek and is_base and end:
            raise span(base, token).two_readings(f"{base.typed}^{token.typed}", f"{base.typed}*{token.typed}")
        rest = re.match(r"[0-9]*[^\W\d]", source[token.place.end : token.place.end + 9])
        if base.matches("NAME", "e") and token.text == "-" and rest and re.search(r"−| [-+] |=\s*e-\w+\s*$", source):
            raise span(base, token).two_readings(f"e^(-{rest[0]})", f"e - {rest[0]}")
