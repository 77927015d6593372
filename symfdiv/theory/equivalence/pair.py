"""Two functions written in the same scalar variables, and enclosures of their values."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations, islice

from flint import arb
from sympy import Add, Expr, Rational, S, Symbol, oo

from symfdiv.exact.arithmetic import Imprecise, NotReal, Value
from symfdiv.exact.balls import Scope, precision
from symfdiv.exact.cells import Cell
from symfdiv.exact.digits import ExactScope, Place
from symfdiv.exact.region import Region, between
from symfdiv.model.conditions import And, AtLeast, Condition
from symfdiv.model.definition import Kind
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Cases, Optimum, Root, Sign
from symfdiv.model.result import Point
from symfdiv.model.terms import substitute

COARSE, FINE = 256, 2400
"""Bits: for a first look, and for near misses and witnesses."""
_OPTIMISED = 64
"""Bits, where each value is an optimisation problem to be solved."""
DRAWS = range(1, 5)
_STEPS = (1, -1, 2, S.Half, -2, 3, -S.Half)
_EDGES = 6
_SCATTERED = 4


@dataclass(frozen=True)
class Pair:
    functions: tuple[Expr, ...]
    """Infinite outside their domains."""
    variables: tuple[Symbol, ...]
    kind: Kind
    """For `ENTROPY` the variables are probabilities that sum to 1, and for `GENERATOR` they are not negative."""
    convex: bool
    """Both are proved convex, or concave; so they are fixed by their values on open cells."""
    closed: bool = True
    """The formulas are right on the boundaries of their domains too."""
    regular: bool = True
    """Each function is the closure of what it is on the open cells of its domain."""

    @property
    def free(self) -> tuple[Symbol, ...]:
        return self.variables[:-1] if self.kind is Kind.ENTROPY else self.variables

    @property
    def entries(self) -> Point:
        """A point, in terms of the free variables."""
        return (*self.free, 1 - Add(*self.free)) if self.kind is Kind.ENTROPY else self.variables

    @property
    def names(self) -> tuple[Symbol, ...]:
        letter = "H" if self.kind is Kind.ENTROPY else "f"
        return Symbol(f"{letter}_1"), Symbol(f"{letter}_2")

    @property
    def ambient(self) -> Condition:
        return And(*(AtLeast(entry, 0) for entry in self.entries if self.kind is not Kind.PLAIN))

    def interior(self, region: Region) -> Region:
        """The parameters' region, times the inside of the ambient set."""
        for n, x in enumerate(self.free):
            hi = 1 - Add(*self.free[:n]) if self.kind is Kind.ENTROPY else oo
            region = region.within(x, -oo if self.kind is Kind.PLAIN else S.Zero, hi)
        return region

    def given(self, values: Mapping[Symbol, Expr]) -> "Pair":
        return replace(self, functions=tuple(substitute(f, values) for f in self.functions)) if values else self

    @cached_property
    def is_variational(self) -> bool:
        return any(function.has(Optimum) for function in self.functions)

    @cached_property
    def is_slow(self) -> bool:
        """Whether the values at all the landmarks would take long to find."""
        return any(function.has(Optimum, Root) for function in self.functions)

    @cached_property
    def scope(self) -> Callable[[Place], ExactScope]:
        if not self.is_variational:
            return ExactScope
        from symfdiv.convex import variational

        return variational.scopes()

    def landmarks(self) -> list[Point]:
        """Simple points first, since constants and witnesses are read off the earliest ones that serve."""
        size = len(self.variables)
        units = [tuple(S(int(m == n)) for m in range(size)) for n in range(size)]
        scattered = [
            tuple(Rational((3 * n * n + 5 * draw * n + 2 * draw) % 11 + 1, 4) for n in range(size))
            for draw in range(1, _SCATTERED + 1)
        ]
        if self.kind is Kind.ENTROPY:
            return list(dict.fromkeys(normalised(mass) for mass in (*_masses(units), *scattered)))
        centre = (S.One if self.kind is Kind.GENERATOR else S.Zero,) * size
        moves = [tuple(step * entry for entry in unit) for step in _STEPS for unit in (*units, (S.One,) * size)]
        points = [centre, *(summed(centre, move) for move in moves), *scattered]
        return [point for point in dict.fromkeys(points) if self.kind is Kind.PLAIN or min(point) >= 0]


def _masses(units: list[Point]) -> Iterator[Point]:
    ones = summed(*units)
    yield from units
    yield ones
    yield from (summed(*edge) for edge in islice(combinations(units, 2), _EDGES))
    yield from (summed(ones, unit) for unit in units)
    yield from (summed(ones, *[unit] * 3) for unit in units[:_EDGES])


def summed(*points: Point) -> Point:
    return tuple(Add(*entries) for entries in zip(*points, strict=True))


def samples(cell: Cell) -> Iterator[Mapping[Symbol, Expr]]:
    """Points of a cell, simple ones first."""
    found = [cell.sample(0)]
    for side in (1, 0):
        part = cell
        while part.region.spans:
            symbol, lo, hi = part.region.spans[0]
            part = part.at(symbol, between(between(lo, hi), hi) if side else between(lo, between(lo, hi)))
        found.append(part.sample(0))
    found += [cell.sample(draw) for draw in DRAWS]
    yield from (values for n, values in enumerate(found) if values not in found[:n])


def normalised(mass: Point) -> Point:
    total = Add(*mass)
    return tuple(entry / total for entry in mass)


@dataclass
class Probe:
    """The pair at one setting of its parameters, and at one precision."""

    pair: Pair
    setting: Mapping[Symbol, Expr]
    bits: int = FINE
    _known: dict[Point, tuple[Value, ...] | None] = field(default_factory=dict)

    def at(self, point: Point) -> tuple[Value, ...] | None:
        """The two values. None where they cannot be enclosed."""
        if point not in self._known:
            with precision(min(self.bits, _OPTIMISED) if self.pair.is_variational else self.bits):
                scope = self.pair.scope({**self.setting, **dict(zip(self.pair.variables, point, strict=True))})
                try:
                    self._known[point] = tuple(self._value(function, scope) for function in self.pair.functions)
                except (Imprecise, NotReal, Undecided):
                    self._known[point] = None
        return self._known[point]

    def finite_at(self, point: Point) -> tuple[bool, ...]:
        return tuple(type(value) is not float for value in self.at(point) or ())

    def is_finite(self, point: Point) -> bool:
        return self.finite_at(point) == (True, True)

    def is_mismatch(self, point: Point) -> bool:
        return len(set(self.finite_at(point))) == 2

    def _value(self, function: Expr, scope: ExactScope) -> Value:
        value = scope(function)
        if not self.pair.closed and (type(value) is float or len(function.atoms(Cases, Sign)) > 1):
            # The closure may differ from the formula unless one case holds all around the point.
            blur = arb(0, arb(2) ** -self.bits)
            Scope(scope.values | {x: scope.values[x] + blur for x in self.pair.variables})(function)
        return value
