"""Whether two piecewise-linear functions are equal, and whether one is convex. Every cell is examined, however thin."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, count, islice
from math import inf

from flint import fmpq
from sympy import Expr, Symbol, oo

from symfdiv.convex.polyhedral.cells import Value, cells
from symfdiv.convex.polyhedral.epigraph import Epigraph
from symfdiv.convex.polyhedral.reading import Reader, is_piecewise_linear, rational
from symfdiv.exact.polyhedra.forms import Form, added, dot, scaled
from symfdiv.exact.polyhedra.polyhedron import Polyhedron
from symfdiv.model.conditions import TRUE, Condition
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Cases
from symfdiv.model.result import Point, Step, step
from symfdiv.model.terms import substitute, unname

_SHRINKINGS = 200
_PAIRS = 400


@dataclass(frozen=True)
class Finding:
    """A proof, if there are no points; otherwise the points that refute the claim, with exact values."""

    steps: tuple[Step, ...]
    points: tuple[Point, ...] = ()
    values: tuple[Expr, ...] = ()

    @property
    def holds(self) -> bool:
        return not self.points


def equality(first: Expr, second: Expr, variables: Sequence[Symbol], ambient: Condition) -> Finding | None:
    """Are the two equal wherever `ambient` holds? Pass each domain inside its function, as `Cases(f, domain, oo)`.

    A refutation has one point, and the two values there. None unless all three are piecewise linear.
    """
    if not is_piecewise_linear([first, second, ambient], variables):
        return None
    reader = Reader(variables)
    found = cells(reader, [first, second], ambient, reader.symmetry([first, second, ambient]).chamber(reader.size))
    apart = [part for region, (left, right) in found for part in _where_different(region, left, right)]
    if not apart:
        text = "Both functions are affine or infinite on each of {} cells, ties included, and they agree on each."
        return Finding((step("piecewise-linear equality", text, str(len(found))),))
    point = _simplest(apart)
    values = tuple(_value(term, variables, point) for term in (first, second))
    text = "The functions are compared on every cell where both are affine. At {} their values are {} and {}."
    return Finding((step("piecewise-linear equality", text, _point(point), *values),), (_point(point),), values)


def convexity(function: Expr, variables: Sequence[Symbol], domain: Condition) -> Finding | None:
    """Is the function convex, with oo outside the domain? On the domain's boundary it may lie above its inner limit.

    A refutation has two points and then their midpoint, with the three values. None unless both are piecewise linear.
    """
    if not is_piecewise_linear([function, domain], variables):
        return None
    reader, rule = Reader(variables), "piecewise-linear convexity"
    if Epigraph.of(reader, [function], domain):
        return Finding((step(rule, "It is built from affine functions by maxima and positive sums, so it is convex."),))
    total = Cases(function, domain, oo)
    found = cells(reader, [total], TRUE)
    if any(values == (-inf,) for _, values in found):
        raise Undecided("the function is -oo on part of its domain")
    pieces = [(region, value) for region, (value,) in found if not isinstance(value, float)]
    if not pieces:
        return Finding((step(rule, "The function is {} everywhere.", oo),))
    hull = Polyhedron.hull(reader.size, (vector for region, _ in pieces for vector in region.generators))
    flat = len(hull.equalities)
    wide = [(region, form) for region, form in pieces if len(region.equalities) == flat]
    planes = {form: region for region, form in wide}
    pairs = _pairs_below(planes, pieces)
    if pairs is None:
        inside = hull.relative_interior
        jumps = [
            part for region, (value,) in found if not (part := _where_above(region, value, planes, inside)).is_empty
        ]
        if not jumps:
            text = "Inside its domain, which is convex, the function is the largest of its {} affine pieces."
            return Finding((step(rule, text, str(len(planes))),))
        pairs = _pairs_around(jumps, [region.inner_point for region, _ in pieces], hull)
    for start, end in pairs:
        points = (start, end, _midpoint(start, end))
        values = tuple(_value(total, variables, point) for point in points)
        if 2 * values[2] > values[0] + values[1]:
            text = "The values at {} and {} are {} and {}. At their midpoint the value is {}, above the chord."
            shown = tuple(map(_point, points))
            return Finding((step(rule, text, *shown[:2], *values),), shown, values)
    raise Undecided("the function jumps up inside the hull of its domain, but no two points were found that show it")


def _where_different(region: Polyhedron, left: Value, right: Value) -> list[Polyhedron]:
    if isinstance(left, float) or isinstance(right, float):
        return [] if left == right else [region]
    gap = added(left, right, -1)
    return [region.cut(scaled(gap, side), True) for side, met in zip((-1, 1), region.signs(gap), strict=True) if met]


def _where_above(region: Polyhedron, value: Value, planes: Iterable[Form], inside: Polyhedron) -> Polyhedron:
    if not isinstance(value, float):
        for plane in planes:
            region = region.cut(added(value, plane, -1), strict=True)
    return region if region.is_empty else region.meet(inside)


def _pairs_below(
    planes: dict[Form, Polyhedron], pieces: Sequence[tuple[Polyhedron, Form]]
) -> Iterable[tuple[Form, Form]] | None:
    """If the function dips under one of its planes, ever shorter segments from that plane's cell towards the dip.

    While a midpoint is on or under the chord it is under the plane too, until one falls in the cell and is above.
    """
    for plane, home in planes.items():
        for region, form in pieces:
            gap = added(plane, form, -1)
            if region.signs(gap)[1]:
                start, end = _simplest([home.relative_interior]), _simplest([region.cut(gap, strict=True)])
                return ((start, added(start, added(end, start, -1), fmpq(1, 2**n))) for n in count())
    return None


def _pairs_around(jumps: Sequence[Polyhedron], finite: Sequence[Form], hull: Polyhedron) -> Iterator[tuple[Form, Form]]:
    """Segments that are centred on a jump, or that may cross a hole in the domain."""
    yield from islice(combinations(finite, 2), _PAIRS)
    centre = _simplest(jumps)
    directions = [added(point, centre, -1) for point in finite[:_PAIRS]] + [line[:-1] for line in hull.lines]
    for n in range(_SHRINKINGS):
        for direction in directions[: _PAIRS // 20]:
            yield added(centre, direction, fmpq(1, 2**n)), added(centre, direction, fmpq(-1, 2**n))


def _simplest(regions: Iterable[Polyhedron]) -> Form:
    """A point of one of the regions, with small numbers."""
    points = (point for region in regions for point in (*region.vertices, region.inner_point) if region.contains(point))
    return min(points, key=lambda point: (max(entry.denominator for entry in point), dot(point, point)))


def _midpoint(start: Form, end: Form) -> Form:
    return scaled(added(start, end), fmpq(1, 2))


def _point(point: Form) -> Point:
    return tuple(map(rational, point))


def _value(term: Expr, variables: Sequence[Symbol], point: Form) -> Expr:
    return substitute(unname(term), dict(zip(variables, _point(point), strict=True)))
