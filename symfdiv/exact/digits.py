"""Decimal digits that are certain."""

from collections.abc import Callable, Mapping
from functools import partial

from flint import arb, fmpq
from sympy import Basic, Expr, Symbol

from symfdiv.exact import identity, solving
from symfdiv.exact.arithmetic import Imprecise, NotReal, Value
from symfdiv.exact.balls import Scope, precision
from symfdiv.exact.normal import rational
from symfdiv.exact.region import EVERYWHERE, symbols_of
from symfdiv.exact.smoothing import smooth
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Root
from symfdiv.model.terms import substitute, write_out

Place = Mapping[Symbol, Expr | tuple[Expr, ...]]
_EXTRA_BITS = (40, 200, 2000, 12000)
_MAX_WRITTEN = 30


class ExactScope(Scope):
    """A scope that knows its point exactly, and so can prove that a ball around 0 is 0."""

    def __init__(self, place: Place) -> None:
        constant = Scope({})
        super().__init__({s: list(map(constant, v)) if isinstance(v, tuple) else constant(v) for s, v in place.items()})
        self.place = place

    def tie(self, gap: Expr) -> int:
        vectors = {symbol: value for symbol, value in self.place.items() if isinstance(value, tuple)}
        bound = {symbol: self.values[symbol] for symbol in symbols_of(gap) if symbol not in self.place}
        if any(len(v) > _MAX_WRITTEN for v in vectors.values()) or any(type(v) is not fmpq for v in bound.values()):
            raise Imprecise
        scalars = {symbol: value for symbol, value in self.place.items() if symbol not in vectors}
        scalars |= {symbol: rational(value) for symbol, value in bound.items()}
        exact = write_out(substitute(gap, scalars), vectors)
        try:
            in_reach = not vectors or not exact.has(Root)
            if in_reach and identity.is_zero(solving.settled(smooth(exact, EVERYWHERE), EVERYWHERE), EVERYWHERE):
                return 0
        except (Undecided, NotReal):
            pass
        raise Imprecise


def holds_at(condition: Basic, place: Place) -> bool:
    for extra in _EXTRA_BITS:
        with precision(64 + extra):
            try:
                return ExactScope(place)(condition)
            except Imprecise:
                continue
    raise Undecided("the point is too close to a boundary to tell its side")


def decimals(
    expr: Expr,
    place: Place,
    digits: int,
    label: Symbol | None = None,
    count: int = 1,
    scope: Callable[[Place], ExactScope] = ExactScope,
) -> list[str]:
    """The value for each of `count` labels. One that cannot be told from 0 is 0e-n, meaning below 10^-n in size."""
    found: list[str | None] = [None] * count
    for extra in _EXTRA_BITS:
        with precision(int(digits * 3.33) + extra):
            at = scope(place)
            for n in (n for n in range(count) if found[n] is None):
                if label is not None:
                    at.bind(label, fmpq(n + 1), n + 1)
                try:
                    found[n] = _text(at(expr), digits, partial(at.tie, expr), last=extra == _EXTRA_BITS[-1])
                except Imprecise:
                    continue
                except NotReal:
                    raise Undecided("the formula is not real there") from None
        if None not in found:
            return [text for text in found if text is not None]
    raise Undecided("the digits could not be made certain")


def _text(value: Value, digits: int, tie: Callable[[], int], last: bool) -> str:
    if type(value) is float:
        return "oo" if value > 0 else "-oo"
    ball = arb(value)
    if ball == 0:
        return "0"
    if ball.rel_accuracy_bits() > digits * 3.33 + 12:
        whole = type(value) is fmpq and value.q == 1 and abs(value.p) < 10**digits
        return str(value) if whole else ball.str(digits, radius=False)
    if not ball.contains(0):
        raise Imprecise
    try:
        return str(tie())
    except Imprecise:
        if not last or not ball.abs_upper() < arb(10) ** -digits:
            raise
    return f"0e{int((ball.abs_upper().log() / arb(10).log()).upper().ceil().unique_fmpz())}"
