"""The costs of decisions. C[y][j] is the cost of deciding j at the label y, both counted from 0."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, islice, permutations

from sympy import Add, Expr, Integer, Rational, Symbol

from symfdiv.convex import polyhedral
from symfdiv.exact import identity, signs
from symfdiv.exact.region import EVERYWHERE, Region, is_infinite
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.nodes import Min
from symfdiv.model.result import Point
from symfdiv.model.sentence import say
from symfdiv.model.terms import coordinates

SHAPES = ((8, 7, 5), (3, 2, 0), (6, 3, 1), (3, 1, 1), (1, 1, 0), (21, 20, 19), (1, 0, 0), (97, 2, 1))
"""Weights of the first classes; all later ones get the last weight."""
_NEAR_TIES = tuple((n + 1, n, n // 2) for n in (10**2, 10**6, 10**40))
_PLACEMENTS = 24
_MAX_CORNERS = 8
"""Classes, where the corners of the decisions' cells are listed. There may be 2^k."""


def posteriors(k: int, shapes: tuple[tuple[int, ...], ...] = SHAPES + _NEAR_TIES) -> Iterator[Point]:
    """Simple points of the simplex, some on its boundary, and then points near a tie."""
    for shape in shapes:
        leading = shape[:k] if k <= len(shape) else shape[:-1]
        total = sum(leading) + shape[-1] * (k - len(leading))
        placed = (
            dict(zip(at, leading, strict=True)) for at in islice(permutations(range(k), len(leading)), _PLACEMENTS)
        )
        yield from dict.fromkeys(tuple(Rational(own.get(n, shape[-1]), total) for n in range(k)) for own in placed)


def vertices(k: int) -> list[Point]:
    return [tuple(Integer(m == n) for m in range(k)) for n in range(k)]


def mixed(p: Point, q: Point, share: Expr) -> Point:
    return tuple(x + share * (y - x) for x, y in zip(p, q, strict=True))


def centre_of(points: Sequence[Point]) -> Point:
    return tuple(Add(*entries) / len(points) for entries in zip(*points, strict=True))


@dataclass(frozen=True)
class Costs:
    rows: tuple[Point, ...]

    @staticmethod
    def zero_one(k: int) -> "Costs":
        return Costs(tuple(tuple(1 - x for x in vertex) for vertex in vertices(k)))

    @staticmethod
    def checked(rows: tuple[Point, ...]) -> "Costs":
        if len(rows) < 2 or len(rows[0]) != len(rows):
            hint = "give a row for each label and a column for each decision, as in [[0, 1], [2, 0]]"
            raise BadInput("the costs must be a square matrix, for two classes or more", hint=hint)
        for cost in chain(*rows):
            if is_infinite(cost) or signs.sign(cost, EVERYWHERE) < 0:
                raise BadInput(say("a cost must be finite and at least 0, which {} is not", cost))
        return Costs(rows)

    @property
    def k(self) -> int:
        return len(self.rows)

    def weighted(self, weights: Sequence[Expr]) -> "Costs":
        """Each label's costs, times its weight."""
        return Costs(tuple(tuple(w * cost for cost in row) for w, row in zip(weights, self.rows, strict=True)))

    def expected(self, p: Point) -> Point:
        """The cost of each decision."""
        return tuple(
            Add(*(x * cost for x, cost in zip(p, column, strict=True) if cost))
            for column in zip(*self.rows, strict=True)
        )

    def best(self, p: Point) -> list[int]:
        expected = self.expected(p)
        least = signs.ordered(expected, EVERYWHERE)[0]
        return [j for j, cost in enumerate(expected) if not signs.compare(cost, least, EVERYWHERE)]

    def wrong(self, p: Point) -> list[int]:
        """The decisions that are not best, the cheapest first."""
        best, expected = self.best(p), self.expected(p)
        return sorted((j for j in range(self.k) if j not in best), key=expected.__getitem__)

    def near_ties(self) -> Iterator[Point]:
        """Inner points on both sides of a tie between two best decisions."""
        owners = {best[0]: p for p in posteriors(self.k, SHAPES[2:3]) if len(best := self.best(p)) == 1}
        for (i, p), (j, q) in combinations(sorted(owners.items()), 2):
            before, after = (self.expected(x)[i] - self.expected(x)[j] for x in (p, q))
            if (tie := before / (before - after)).is_Rational:
                yield from (
                    mixed(p, q, Rational(round(50 * tie) + side, 50)) for side in (-1, 1) if 0 < round(50 * tie) < 50
                )

    def is_like(self, other: "Costs", region: Region = EVERYWHERE) -> bool:
        """Whether a positive factor, and a constant in each row, turn one into the other."""
        rows = zip(self.rows, other.rows, strict=True)
        pairs = [(a - mine[0], b - theirs[0]) for mine, theirs in rows for a, b in zip(mine, theirs, strict=True)]
        x, y = next((pair for pair in pairs if signs.sign(pair[1], region)), (Integer(1), Integer(1)))
        return signs.sign(x * y, region) > 0 and all(identity.is_equal(a * y, b * x, region) for a, b in set(pairs))

    def conflict(self, other: "Costs") -> tuple[Point, int] | None:
        """A point whose one best decision is wrong for the other costs. None if every best decision is best there too.

        The points at which a decision is best form a polytope, so its corners settle that.
        """
        for p in posteriors(self.k, SHAPES):
            if len(best := self.best(p)) == 1 and best[0] not in other.best(p):
                return p, best[0]
        x = coordinates(Symbol("p"), self.k)
        found = self.k <= _MAX_CORNERS and polyhedral.corners(Min(*self.expected(x)), x, polyhedral.simplex(x))
        if not found:
            raise Undecided("the costs that the loss serves could not be compared with the given ones")
        corners = {p: self.best(p) for p, _ in found}
        faults = [(p, j) for p, best in corners.items() for j in best if j not in other.best(p)]
        for corner, j in faults:
            centre, share = centre_of([p for p, best in corners.items() if j in best]), Rational(1, 10)
            if self.best(centre) == [j]:
                while j in other.best(p := mixed(corner, centre, share)):
                    share /= 10
                return p, j
        if faults:
            raise Undecided("the costs differ only where the loss is free to choose between decisions")
        return None
