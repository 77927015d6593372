"""What a few points say about the relation (Duchi, Khosravi and Ruan, Lemma 5.31).

Take the first affinely independent points as a basis. Any other point, less its barycentric combination of the basis,
is a signed measure that cancels every affine function. What it leaves of the two functions are their two bends there.
The relation holds only if the bends at all points are in the one ratio c.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

from flint import fmpq, fmpq_mat
from sympy import Add, Expr, Rational, S, Tuple, preorder_traversal

from symfdiv.exact import normal, solving
from symfdiv.exact.arithmetic import Imprecise, NotReal, Value, bounds
from symfdiv.exact.balls import enclose, precision
from symfdiv.exact.cells import Cell
from symfdiv.exact.region import Region, symbols_of
from symfdiv.exact.tidying import cost, shortest, tidy
from symfdiv.model.conditions import is_plain_number
from symfdiv.model.nodes import Root
from symfdiv.model.result import Point
from symfdiv.theory.equivalence.pair import Probe

Measure = dict[Point, Expr]
_NEARBY = Rational(1, 10**40)
_CLOSE = Fraction(1, 10**100)
_BITS = 400
_UNIT_COST = 8


def is_nonzero(value: Value) -> bool:
    return bool(value > 0 or value < 0)


def exact(number: Expr) -> fmpq:
    return fmpq(number.p, number.q)


def midpoint(value: Value) -> Fraction:
    return sum(bounds(value), Fraction(0)) / 2


class Fit:
    def __init__(self, probe: Probe, points: Sequence[Point]) -> None:
        self.probe = probe
        self.points = [point for point in points if all(x.is_Rational for x in point) and probe.is_finite(point)]
        rows, pivots = _reduced(list(zip(*map(self._lifted, self.points), strict=True)))
        self.basis = [self.points[n] for n in pivots]
        self.measures = {
            point: {point: S.One} | {base: -row[n] for base, row in zip(self.basis, rows, strict=True) if row[n]}
            for n, point in enumerate(self.points)
            if n not in pivots
        }
        self.bends = {point: self.sums(measure) for point, measure in self.measures.items()}

    def _lifted(self, point: Point) -> Point:
        return S.One, *point[: len(self.probe.pair.free)]

    def sums(self, measure: Measure) -> tuple[Value, ...]:
        with precision(self.probe.bits):
            terms = [[exact(weight) * value for value in self.probe.at(z) or ()] for z, weight in measure.items()]
            return tuple(sum(column, fmpq(0)) for column in zip(*terms, strict=True))

    @cached_property
    def pivot(self) -> Point | None:
        """The first point at which one of the functions bends."""
        return next((point for point, bend in self.bends.items() if any(map(is_nonzero, bend))), None)

    @cached_property
    def rival(self) -> Point | None:
        """The first point at which the bends are in another ratio than at the pivot."""
        if self.pivot is None:
            return None
        first, second = self.bends[self.pivot]
        with precision(self.probe.bits):
            return next((z for z, bend in self.bends.items() if is_nonzero(first * bend[1] - second * bend[0])), None)

    @property
    def signs(self) -> tuple[int, ...]:
        """Of the bends at the pivot, with 0 for one that cannot be told from 0."""
        return (1, 1) if self.pivot is None else tuple(int(v > 0) - int(v < 0) for v in self.bends[self.pivot])

    def constants(self, cell: Cell) -> tuple[Point, Point]:
        """A guess at weights (1, c), and at the (b, *a) of first - c*second. A flat function is weighted alone."""
        # On a small box around the setting every case is fixed, and the parameters stay symbolic.
        at = self.probe.setting
        box = Region(tuple((s, at[s] - _NEARBY, at[s] + _NEARBY) for s, _, _ in cell.region.spans))
        pair, points = self.probe.pair, [*self.basis, *([] if self.pivot is None else [self.pivot])]
        places = {z: Cell(box, {**cell.values, **dict(zip(pair.variables, z, strict=True))}) for z in points}
        values = [{z: solving.settled(place.smooth(f), box) for z, place in places.items()} for f in pair.functions]
        if self.pivot is None:
            weights = S.One, S.One
        elif 0 in self.signs:
            weights = (S.Zero, -S.One) if self.signs[0] else (S.One, S.Zero)
        else:
            first, second = (Add(*(w * side[z] for z, w in self.measures[self.pivot].items())) for side in values)
            weights = S.One, _neat(first / second, box)
        gaps = [weights[0] * values[0][z] - weights[1] * values[1][z] for z in self.basis]
        size = len(pair.free) + 1
        rows, pivots = _reduced([(*self._lifted(z), *(S(int(z == w)) for w in self.basis)) for z in self.basis])
        solved = {
            n: Add(*(weight * gap for weight, gap in zip(row[size:], gaps, strict=True)))
            for n, row in zip(pivots, rows, strict=True)
        }
        return weights, tuple(_neat(solved.get(n, S.Zero), box) for n in range(size))


def _reduced(rows: Sequence[Point]) -> tuple[list[Point], list[int]]:
    """The rows of the reduced echelon form that are not zero, and the column of each one's leading entry."""
    matrix, rank = fmpq_mat([list(map(exact, row)) for row in rows]).rref()
    found = [tuple(map(normal.rational, row)) for row in matrix.tolist()[:rank]]
    return found, [next(n for n, entry in enumerate(row) if entry) for row in found]


def _neat(constant: Expr, region: Region) -> Expr:
    """A short formula for the constant. It is only a guess: the proof of the relation is what confirms it."""
    if constant.has(Root) and (found := recognised(constant, region)) is not None:
        return found
    constant = tidy(constant, region)
    found = None if constant.is_Rational else recognised(constant, region)
    return constant if found is None else shortest(constant, found)


def recognised(constant: Expr, region: Region, *sources: Expr) -> Expr | None:
    """A simple multiple of a small part of the constant, or of the sources, that has its value at a sample point."""
    own = symbols_of(constant)
    parts = {part for part in preorder_traversal(Tuple(constant, *sources)) if isinstance(part, Expr)}
    small = (part for part in parts if not is_plain_number(part) and symbols_of(part) <= own and not part.has(Root))
    units = {part**n for part in small if cost(part) < _UNIT_COST for n in (1, -1)}
    point = {s: value + n * _NEARBY**2 for n, (s, value) in enumerate(region.sample().items(), 1)}  # no simple fraction
    try:
        value = midpoint(enclose(constant, point, _BITS))
        for unit in (S.One, *sorted(units, key=lambda unit: (cost(unit), str(unit)))):
            if size := midpoint(enclose(unit, point, _BITS)):
                near = (value / size).limit_denominator(10**12)
                if abs(value / size - near) < _CLOSE:
                    return Rational(near) * unit
    except (Imprecise, NotReal):
        pass
    return None
