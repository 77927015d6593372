"""Case analysis on demand: do some work on a region, and divide the region wherever a sign asks for that."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from sympy import Expr, Symbol

from symfdiv.exact.charts import gaps
from symfdiv.exact.region import Region, Split
from symfdiv.exact.smoothing import Smoother
from symfdiv.model.conditions import Condition
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Root
from symfdiv.model.result import Setting
from symfdiv.model.terms import substitute

T = TypeVar("T")
_MAX_SPLITS = 5000


@dataclass(frozen=True)
class Cell:
    """An open region for some symbols, and exact values, in terms of those, for the others."""

    region: Region = field(default_factory=Region)
    values: Mapping[Symbol, Expr] = field(default_factory=dict)
    typed: bool = False
    """Whether roots in expressions come from a user, and need proof."""
    proved: tuple[Root, ...] = ()
    """Roots that need none on this cell."""

    def smooth(self, expr: Expr) -> Expr:
        return self._smoother().expr(expr)

    def holds(self, condition: Condition) -> bool:
        return self._smoother().holds(condition)

    def _smoother(self) -> Smoother:
        return Smoother(self.region, self.values, self.typed, dict.fromkeys(self.proved))

    def within(self, region: Region) -> "Cell":
        return Cell(region, self.values, self.typed)

    def at(self, symbol: Symbol, point: Expr) -> "Cell":
        values = {name: substitute(value, {symbol: point}) for name, value in self.values.items()}
        return Cell(self.region.at(symbol, point), {**values, symbol: point}, self.typed)

    def without(self, symbol: Symbol) -> "Cell":
        """The cell of the others, for a symbol that comes last."""
        return Cell(self.region.without(symbol), {s: value for s, value in self.values.items() if s != symbol})

    def sample(self, draw: int = 0) -> dict[Symbol, Expr]:
        point = self.region.sample(draw)
        return {**point, **{name: substitute(value, point) for name, value in self.values.items()}}

    def setting(self, symbols: Iterable[Symbol], draw: int = 0) -> Setting:
        point = self.sample(draw)
        return tuple((symbol, point[symbol]) for symbol in symbols)


@dataclass(frozen=True)
class Leaf(Generic[T]):
    cell: Cell
    outcome: T


@dataclass(frozen=True)
class Fork(Generic[T]):
    """`branches` alternate: below the first point, at it, between it and the next, and so on.

    No branch is a fork of the same symbol.
    """

    symbol: Symbol
    points: tuple[Expr, ...]
    branches: tuple["Leaf[T] | Fork[T]", ...]


def by_cases(work: Callable[[Cell], T], symbols: Iterable[Symbol], cell: Cell | None = None) -> Leaf[T] | Fork[T]:
    """The work's outcome on each cell of a partition of the symbols' values. New symbols come last, in this order."""
    cell, own = cell or Cell(), tuple(symbols)
    region = cell.region
    for symbol in own:
        region = region.within(symbol, *region.span(symbol))
    left = _MAX_SPLITS

    def attempt(part: Cell) -> Leaf[T] | Split:
        nonlocal left
        try:
            return Leaf(part, work(part))
        except Split as split:
            if split.symbol not in own or split.symbol in part.values:
                raise
            if not (left := left - 1):
                raise Undecided("the answer has too many cases") from None
            return split

    def divide(whole: Cell, found: Leaf[T] | Split) -> Leaf[T] | Fork[T]:
        """Further splits of the same symbol join the same fork."""
        if isinstance(found, Leaf):
            return found
        symbol, waiting = found.symbol, _parts(whole, found)
        branches: list[Leaf[T] | Fork[T]] = []
        points = []
        while waiting:
            outcome = attempt(part := waiting.pop())
            if isinstance(outcome, Split) and outcome.symbol == symbol:
                waiting += _parts(part, outcome)
            else:
                branches.append(divide(part, outcome))
                points += [part.values[symbol]] if symbol in part.values else []
        return Fork(symbol, tuple(points), tuple(branches))

    return divide(start := cell.within(region), attempt(start))


def _parts(cell: Cell, split: Split) -> list[Cell]:
    """The gaps and the points, from right to left."""
    first, *later = (cell.within(gap) for gap in gaps(split.symbol, cell.region, split.points))
    pairs = zip(split.points, later, strict=True)
    return [first, *(part for point, gap in pairs for part in (cell.at(split.symbol, point), gap))][::-1]


def leaves(tree: Leaf[T] | Fork[T]) -> Iterator[Leaf[T]]:
    if isinstance(tree, Leaf):
        yield tree
    else:
        for branch in tree.branches:
            yield from leaves(branch)
