"""Open, connected regions: each variable runs between two bounds that depend on earlier variables only."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from sympy import Basic, Expr, Rational, Symbol, oo

from symfdiv.exact.arithmetic import Imprecise, bounds, simplest
from symfdiv.exact.balls import PRECISIONS, enclose
from symfdiv.model.errors import Undecided
from symfdiv.model.sentence import say
from symfdiv.model.terms import substitute

WITNESS_DRAWS = (*range(0, -15, -1), 1, 2, 3)
"""Where to look for a point to show, simplest first."""
Span = tuple[Symbol, Expr, Expr]


class Split(Undecided):
    """A sign is not the same all over the region: ask again on each side of these points, and at them."""

    def __init__(self, symbol: Symbol, points: tuple[Expr, ...]) -> None:
        super().__init__(say("the answer depends on how {} compares with {}", symbol, points[0]))
        self.symbol, self.points = symbol, points


@contextmanager
def unless_undecided() -> Iterator[None]:
    """Abandon the block if it is undecided. A `Split` passes, since the block may succeed on each part."""
    try:
        yield
    except Split:
        raise
    except Undecided:
        pass


@lru_cache(maxsize=50000)
def symbols_of(term: Basic) -> frozenset[Symbol]:
    return frozenset(term.free_symbols)


def is_infinite(value: Expr) -> bool:
    return value is oo or value is -oo


@dataclass(frozen=True)
class Region:
    """A symbol that has no span may be any real number, and comes before all that have one."""

    spans: tuple[Span, ...] = ()

    def span(self, symbol: Symbol) -> tuple[Expr, Expr]:
        return next(((lo, hi) for name, lo, hi in self.spans if name == symbol), (-oo, oo))

    def within(self, symbol: Symbol, lo: Expr = -oo, hi: Expr = oo) -> "Region":
        """Give the symbol these bounds. A new symbol comes last."""
        if all(name != symbol for name, _, _ in self.spans):
            return Region((*self.spans, (symbol, lo, hi)))
        return Region(tuple((symbol, lo, hi) if span[0] == symbol else span for span in self.spans))

    def without(self, symbol: Symbol) -> "Region":
        return Region(tuple(span for span in self.spans if span[0] != symbol))

    def at(self, symbol: Symbol, point: Expr) -> "Region":
        """The section on which the symbol has that value."""
        put = {symbol: point}
        return Region(tuple((s, substitute(lo, put), substitute(hi, put)) for s, lo, hi in self.spans if s != symbol))

    def about(self, *terms: Basic) -> "Region":
        """The projection onto the terms' symbols, and those on which their bounds depend. Each gets a span."""
        needed, kept = set().union(*map(symbols_of, terms)), []
        for span in reversed(self.spans):
            if span[0] in needed:
                kept.append(span)
                needed = (needed - {span[0]}) | symbols_of(span[1]) | symbols_of(span[2])
        return Region((*((symbol, -oo, oo) for symbol in sorted(needed, key=str)), *reversed(kept)))

    def sample(self, draw: int = 1) -> Mapping[Symbol, Expr]:
        """A rational point. Draw 0 is the simplest, negative draws are simple too, and others avoid coincidences."""
        return _sample(self, draw)


EVERYWHERE = Region()


@lru_cache(maxsize=5000)
def _sample(region: Region, draw: int) -> dict[Symbol, Expr]:
    point: dict[Symbol, Expr] = {}
    for position, (symbol, lo, hi) in enumerate(region.spans):
        low, high = _inner_bounds(lo, hi, point)
        for turn in bin(1 - draw + position * (draw < -6))[3:] if draw < 0 else ():
            middle = simplest(low, high)
            low, high = (middle, high) if turn == "0" else (low, middle)
        if draw > 0:
            share = Fraction((37 * draw + 23 * position) % 89 + 4, 97)
            if isinstance(low, float) or isinstance(high, float):
                reach = 2 * share / (1 - share) + Fraction(1, 7)
                centre = (high - reach if isinstance(high, Fraction) else 6 * share - 3) if low == -oo else low + reach
                width = Fraction(1, 200)
            else:
                centre, width = low + share * (high - low), (high - low) / 500
            low, high = centre - width, centre + width
        point[symbol] = Rational(simplest(low, high))
    return point


def _inner_bounds(lo: Expr, hi: Expr, point: Mapping[Symbol, Expr]) -> tuple[Fraction | float, Fraction | float]:
    for bits in PRECISIONS:
        try:
            low = float(lo) if is_infinite(lo) else bounds(enclose(lo, point, bits))[1]
            high = float(hi) if is_infinite(hi) else bounds(enclose(hi, point, bits))[0]
        except Imprecise:
            continue
        if low < high:
            return low, high
    raise Undecided(say("found no point between {} and {}", lo, hi))


def between(lo: Expr, hi: Expr) -> Expr:
    """A simple point strictly between lo < hi, which may hold parameters."""
    if not symbols_of(lo) and not symbols_of(hi):
        return Rational(simplest(*_inner_bounds(lo, hi, {})))
    return hi - 1 if is_infinite(lo) else lo + 1 if is_infinite(hi) else (lo + hi) / 2
