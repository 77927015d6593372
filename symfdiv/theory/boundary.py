"""An entropy along segments that leave the boundary of the simplex: its value there, and its one-sided slope."""

from dataclasses import dataclass
from functools import cached_property

from sympy import Basic, Expr, Integer, S, Symbol, Tuple, oo

from symfdiv.exact import limits
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell
from symfdiv.exact.derivative import derivative
from symfdiv.exact.indexed import Space, normalised
from symfdiv.exact.region import Split, is_infinite, symbols_of
from symfdiv.exact.tidying import tidy
from symfdiv.model.conditions import And
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import (
    Cases,
    Entry,
    ForAll,
    Max,
    MaxOver,
    Min,
    MinOver,
    Optimum,
    ProdOver,
    Reduction,
    Sorted,
    SumOver,
)
from symfdiv.model.result import Formula, Point
from symfdiv.model.sentence import say
from symfdiv.model.terms import fresh, rebuild, substitute, unname, write_out

MAX_LISTED = 12
"""Classes of an entropy that is written out, because it does not treat them all alike."""
_NEUTRAL = {SumOver: S.Zero, ProdOver: S.One, MaxOver: -oo, MinOver: oo}


@dataclass(frozen=True)
class Start:
    """How a concave function of t >= 0 starts."""

    value: Expr
    slope: Expr
    """-oo if the function is -oo for small t > 0, and oo if it is -oo only at 0."""


@dataclass(frozen=True)
class Boundary:
    entropy: Formula

    @cached_property
    def size(self) -> Expr:
        return self.entropy.shown.size or Integer(2)

    @cached_property
    def t(self) -> Symbol:
        return fresh("t s", self.entropy.shown.symbols | self.entropy.total.atoms(Symbol))

    @cached_property
    def _symmetric(self) -> Expr | None:
        """The entropy in a spelling that treats all classes alike, if there is one."""
        shown, total = self.entropy.shown, unname(self.entropy.total)
        if total.has(Optimum):
            raise Undecided("the entropy is left as an optimisation problem, so there is no formula for its slopes")
        if shown.size is None:
            return None
        if _is_symmetric(total, shown.variable, self.size):
            return total
        inner = normalised(total, Space.of(shown))  # right inside the simplex, where the segments to the centre run
        return inner if _is_symmetric(inner, shown.variable, self.size) else None

    @property
    def is_symmetric(self) -> bool:
        return self._symmetric is not None

    @property
    def labels(self) -> range:
        """The classes that stand for all."""
        return range(1) if self.is_symmetric else range(self._count())

    def _count(self) -> int:
        if not self.size.is_Integer or self.size > MAX_LISTED:
            template = "the entropy tells classes or ranks apart, so this needs a given k, up to {}"
            raise Undecided(say(template, str(MAX_LISTED)))
        return int(self.size)

    def evenly(self, label: int, own: Expr) -> Expr:
        """H where this class has the probability `own`, and the others share the rest."""
        rest, p = (1 - own) / (self.size - 1), self.entropy.shown.variable
        if self._symmetric is not None and not (found := _at_two_values(self._symmetric, p, own, rest)).has(Sorted):
            return found
        return self.at(tuple(own if n == label else rest for n in range(self._count())))

    def at(self, point: Point) -> Expr:
        shown, total = self.entropy.shown, unname(self.entropy.total)
        if shown.size is None:
            return substitute(total, {shown.variable: point[0]})
        return write_out(total, {shown.variable: point})

    def start(self, along: Expr, cell: Cell) -> Start:
        """H is closed, so its value at t = 0 is its limit; and it is concave, so its slope is that of its slopes."""
        t, end = self.t, S.Half
        try:
            while True:
                region = cell.region.within(t, S.Zero, end)
                try:
                    piece = cell.within(region).smooth(along)
                    break
                except Split as split:
                    if split.symbol != t:
                        raise
                    end = split.points[0]
            if is_infinite(piece):
                return Start(cell.smooth(substitute(along, {t: S.Zero})), -oo)
        except NotReal:
            raise Undecided("the entropy has no formula on the boundary of the simplex") from None
        if is_infinite(value := limits.limit(piece, t, region, -1)):
            return Start(value, oo)
        slope = limits.limit(derivative(piece, t), t, region, -1)
        return Start(tidy(value, cell.region), tidy(slope, cell.region))


def _is_symmetric(term: Basic, p: Symbol, size: Expr) -> bool:
    """Whether every entry is sorted, or belongs to a reduction whose index does nothing but pick the entry."""
    if isinstance(term, Entry):
        return bool(term.args[0] != p)
    if isinstance(term, Reduction | ForAll) and term.has(Entry(p, term.args[0])):
        index, *inside, length = term.args
        rest = substitute(Tuple(*inside), {Entry(p, index): Symbol("#entry")})
        return length == size and index not in symbols_of(rest) and _is_symmetric(rest, p, size)
    return all(_is_symmetric(part, p, size) for part in term.args)


def _at_two_values(term: Basic, p: Symbol, own: Expr, rest: Expr) -> Basic:
    """A symmetric term at (own, rest, ..., rest). Sorted entries after the first are left as they are."""
    if term == Sorted(p, 1):
        return Max(own, rest)
    if not isinstance(term, Reduction | ForAll) or not term.has(Entry(p, term.args[0])):
        return rebuild(term, lambda part: _at_two_values(part, p, own, rest))
    inside = term.args[1] if isinstance(term, ForAll) else Cases(term.body, term.condition, _NEUTRAL[type(term)])
    first, other = (
        _at_two_values(substitute(inside, {Entry(p, term.args[0]): value}), p, own, rest) for value in (own, rest)
    )
    if isinstance(term, SumOver | ProdOver):
        return first + (term.size - 1) * other if isinstance(term, SumOver) else first * other ** (term.size - 1)
    return {MaxOver: Max, MinOver: Min, ForAll: And}[type(term)](first, other)
