"""A polyhedron held both by its inequalities and by its vertices (Motzkin's double description).

The set {x: <c, x> + c_0 >= 0} is the slice t = 1 of a cone of integer vectors (x, t). The cone is the sum of its
lines and its extreme rays, and each ray carries the set of rows that are tight on it, as a bit mask. A new row keeps
the rays on its side, and adds one for each pair of adjacent rays that it separates.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from math import gcd
from operator import and_

from flint import fmpq

from symfdiv.exact.polyhedra.forms import Form, Row, added, dot, echelon, primitive, scaled, unit
from symfdiv.model.errors import Undecided

MAX_VERTICES = 6000
MAX_FACES = 20_000


@dataclass(frozen=True, slots=True)
class Polyhedron:
    rows: tuple[Row, ...]
    """The inequalities that cut something off, in order. The first is t > 0."""
    strict: int
    """The mask of the rows that must be positive."""
    lines: tuple[Row, ...]
    rays: tuple[tuple[Row, int], ...]

    @staticmethod
    def of(size: int, forms: Iterable[Form] = ()) -> "Polyhedron":
        """The points of R^size at which every form is >= 0."""
        last = unit(size, size + 1)
        space = Polyhedron((last,), 1, tuple(unit(index, size + 1) for index in range(size)), ((last, 0),))
        return reduce(Polyhedron.cut, forms, space)

    @staticmethod
    def hull(size: int, generators: Iterable[Row]) -> "Polyhedron":
        """The closed convex hull of generators. Its inequalities are the extreme rays of the dual cone."""
        dual = Polyhedron.of(size + 1, ((*vector, 0) for vector in dict.fromkeys(generators)))
        return Polyhedron.of(size, (vector[:-1] for vector in dual.generators if not vector[-1]))

    @property
    def tight(self) -> int:
        """The mask of the rows that vanish on all of the closure."""
        return reduce(and_, (mask for _, mask in self.rays), -1)

    @property
    def equalities(self) -> list[Form]:
        """A basis of the forms that vanish on the polyhedron, which must have a point."""
        tight = self.tight
        return echelon([row for index, row in enumerate(self.rows) if tight >> index & 1])

    @property
    def relative_interior(self) -> "Polyhedron":
        return Polyhedron(self.rows, ((1 << len(self.rows)) - 1) & ~self.tight | 1, self.lines, self.rays)

    @property
    def is_empty(self) -> bool:
        return bool(self.tight & self.strict)

    @property
    def generators(self) -> list[Row]:
        """Vectors (x, t) whose cone is the closure: points x/t where t > 0, and directions where t = 0."""
        return [ray for ray, _ in self.rays] + [scaled(line, sign) for line in self.lines for sign in (1, -1)]

    @property
    def vertices(self) -> list[Form]:
        """A point of each minimal face of the closure."""
        return [tuple(fmpq(entry, ray[-1]) for entry in ray[:-1]) for ray, _ in self.rays if ray[-1]]

    @property
    def inner_point(self) -> Form:
        """A point of the relative interior."""
        *total, scale = map(sum, zip(*(ray for ray, _ in self.rays), strict=True))
        return tuple(fmpq(entry, scale) for entry in total)

    def contains(self, point: Form) -> bool:
        values = (dot(row, (*point, 1)) for row in self.rows)
        return all(value > 0 if self.strict >> index & 1 else value >= 0 for index, value in enumerate(values))

    def signs(self, form: Form) -> tuple[bool, bool]:
        """Whether the form is negative somewhere, and whether it is positive somewhere."""
        row = primitive(form)
        if any(dot(row, line) for line in self.lines):
            return True, True
        values = [dot(row, ray) for ray, _ in self.rays]
        return min(values) < 0, max(values) > 0

    def cut(self, form: Form, strict: bool = False) -> "Polyhedron":
        """The part where form >= 0, or form > 0."""
        row, bit = primitive(form), 1 << len(self.rows)
        rows, mask = (*self.rows, row), self.strict | (bit if strict else 0)
        for line in self.lines:
            if slope := dot(row, line):
                pivot, slope = (line, slope) if slope > 0 else (scaled(line, -1), -slope)
                lines = (_meet(pivot, slope, other, dot(row, other)) for other in self.lines if other is not line)
                moved = ((_meet(pivot, slope, ray, dot(row, ray)), tight | bit) for ray, tight in self.rays)
                return Polyhedron(rows, mask, tuple(lines), (*moved, (pivot, bit - 1)))
        values = [dot(row, ray) for ray, _ in self.rays]
        if not values or min(values) >= strict:
            return self
        kept = [
            (ray, tight if value else tight | bit)
            for (ray, tight), value in zip(self.rays, values, strict=True)
            if value >= 0
        ]
        kept += ((ray, tight | bit) for ray, tight in self._crossings(values))
        if len(kept) > MAX_VERTICES:
            raise Undecided(f"a polyhedron in this problem has more than {MAX_VERTICES} vertices")
        return Polyhedron(rows, mask, self.lines, tuple(kept))

    def meet(self, other: "Polyhedron") -> "Polyhedron":
        region = self
        for index, row in enumerate(other.rows):
            region = region.cut(row, bool(other.strict >> index & 1))
        return region

    def _crossings(self, values: list[int]) -> Iterator[tuple[Row, int]]:
        """Where the edges cross a hyperplane. Two rays span an edge if no third is tight wherever both are."""
        least = len(self.rows[0]) - len(self.lines) - 2
        for (low, low_mask), below in zip(self.rays, values, strict=True):
            if below >= 0:
                continue
            near = [
                (ray, common, value)
                for (ray, mask), value in zip(self.rays, values, strict=True)
                if ray is not low and (common := mask & low_mask).bit_count() >= least
            ]
            for high, common, above in near:
                if above > 0 and not any(other & common == common for ray, other, _ in near if ray is not high):
                    yield _meet(high, above, low, below), common

    def facets(self) -> list[int]:
        """The indices of rows that define the closure: the first for each facet, and those that are always tight."""
        everything = (1 << len(self.rays)) - 1
        touched = [
            sum(1 << place for place, (_, mask) in enumerate(self.rays) if mask >> index & 1)
            for index in range(len(self.rows))
        ]
        proper = set(touched) - {everything}
        largest = {face for face in proper if not any(face & other == face != other for other in proper)}
        return [
            index
            for index, face in enumerate(touched)
            if face == everything or (face in largest and touched.index(face) == index)
        ]

    def vanishing(self, rows: Sequence[Row]) -> int:
        """The mask of the given rows, all >= 0 on the polyhedron, that are 0 on all of it."""
        return _zeros(rows, primitive((*self.inner_point, 1)))

    def tight_sets(self, rows: Sequence[Row]) -> list[int]:
        """For rows that are >= 0 on the polyhedron: each mask of those that vanish at one point, largest first."""
        zeros = [(ray, _zeros(rows, ray)) for ray, _ in self.rays]
        masks = {mask for _, mask in zeros}
        fresh = found = {mask for ray, mask in zeros if ray[-1]}
        while fresh:
            fresh = {face & mask for face in fresh for mask in masks} - found
            found = found | fresh
            if len(found) > MAX_FACES:
                raise Undecided(f"a polyhedron in this problem has more than {MAX_FACES} faces")
        return sorted(found, key=lambda face: (-face.bit_count(), face))


def _zeros(rows: Sequence[Row], vector: Row) -> int:
    return sum(1 << index for index, row in enumerate(rows) if not dot(row, vector))


def _meet(high: Row, above: int, low: Row, below: int) -> Row:
    """The combination of two vectors on which a row vanishes, given its values on them; `above` is positive."""
    vector = added(scaled(low, above), high, -below)
    divisor = gcd(*vector)
    return tuple(entry // divisor for entry in vector)
