"""A run of factors: how far a function without brackets, a sum and a division reach.

Where two readings are natural, the run is refused and both are shown.
"""

import re

from symfdiv.syntax.parsing.applications import apply, inside_or_outside, unknown_function
from symfdiv.syntax.parsing.brackets import bare, contents, is_condition
from symfdiv.syntax.parsing.postfixes import with_postfixes_joined
from symfdiv.syntax.tokens.dialects import is_latex
from symfdiv.syntax.tree import Tree, joined, span
from symfdiv.syntax.vocabulary import FUNCTION_LETTERS, is_letter

_DOTS = ("\\cdot", "·", "⋅", "∙")


def signed(signs: list[Tree], value: Tree) -> Tree:
    return span(signs[0], value, "neg", value) if sum(sign.text == "-" for sign in signs) % 2 else value


def product(pieces: list[Tree]) -> Tree:
    return _Run(with_postfixes_joined(pieces)).product()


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
            if first.matches("NAME", *FUNCTION_LETTERS) and following.typed.startswith("("):
                raise unknown_function(first)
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
