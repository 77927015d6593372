"""A seeded search for three points that show that a function is not convex. Enclosures decide each comparison."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, product
from random import Random

from flint import arb, fmpq
from sympy import Expr

from symfdiv.convex.vector.samples import Entries, as_point, samples
from symfdiv.exact import arithmetic
from symfdiv.exact.arithmetic import INF, Imprecise, NotReal, Value
from symfdiv.exact.balls import PRECISIONS, Scope, precision
from symfdiv.exact.indexed import Vector
from symfdiv.model.conditions import And, Condition, Equal, conjuncts
from symfdiv.model.definition import Definition
from symfdiv.model.result import Point

_CORNERS = ((1, 1), (1, -1), (-1, 1), (-1, -1))
_GRIDS = (1, 2, 4, 10, 20, 50, 100, 1000, 10000)
_MAX_HESSIAN, _HESSIANS = 6, 15
_STEPS = (fmpq(1, 2), fmpq(1, 10), fmpq(1, 100), fmpq(1, 2000))


@dataclass(frozen=True)
class Search:
    tried: int
    points: tuple[Point, ...] = ()
    """The ends of a chord, with its midpoint between them."""
    leaves_domain: bool = False


def search(definition: Definition, closure: Condition, sense: int, vector: Vector, count: int) -> Search:
    """The size and the parameters are numbers. `closure` is the domain with its boundary."""
    inside, random, tried = And(definition.domain, definition.real), Random(1), 0
    with precision(PRECISIONS[0]):

        def value(entries: Entries) -> Value | None:
            """oo outside the domain; None where that is not clear."""
            if vector.lo.is_Rational and min(entries) <= fmpq(vector.lo.p, vector.lo.q):
                return None
            scope = Scope({vector.symbol: entries})
            try:
                return sense * scope(definition.body) if scope(inside) else None if scope(closure) else INF
            except (NotReal, Imprecise):
                return None

        def chord(start: Entries, end: Entries) -> Search | None:
            """None if the function has no value on it."""
            points = start, [(a + b) / 2 for a, b in zip(start, end, strict=True)], end
            left, centre, right = map(value, points)
            if left is None or centre is None or right is None or float in (type(left), type(right)):
                return None
            is_above = arithmetic.add(centre, -(left + right) / 2) > 0
            return Search(1, tuple(map(as_point, points)) if is_above else (), type(centre) is float)

        for pair in _towards_a_vertex(vector):
            if (found := chord(*pair)) and found.points:
                return found
        known: list[Entries] = []
        for start in chain(_on_plane(samples(vector, count), inside, vector), _near_vertices(vector)):
            if (first := value(start)) is None or type(first) is float:
                continue
            bent = _bent(start, value, vector) if len(start) <= _MAX_HESSIAN and len(known) < _HESSIANS else ()
            chords = ((start, end) for end in chain(_ends(start, known, vector, random), bent))
            for pair in chain(chords, _across_ties(start) if len(known) < _HESSIANS else ()):
                tried += (found := chord(*pair)) is not None
                if found and found.points:
                    simpler = (chord(*ends) for ends in _simpler(*pair, vector))
                    return next((other for other in simpler if other and other.points), found)
            known.append(start)
    return Search(tried)


def _on_plane(points: Iterator[Entries], inside: Condition, vector: Vector) -> Iterator[Entries]:
    """The points, each moved towards the first equation that one of them misses: onto it, if that is linear."""
    equations = [part.lhs - part.rhs for part in conjuncts(inside) if isinstance(part, Equal)]

    def gap(equation: Expr, entries: Entries) -> Value:
        with suppress(NotReal, Imprecise):
            return Scope({vector.symbol: entries})(equation)
        return None

    for point in points:
        equation = next((equation for equation in equations if gap(equation, point) != 0), None)
        for n in range(len(point)) if equation is not None else ():
            move = [
                fmpq((m == n) - (vector.total is not None and m == (n + 1) % len(point))) for m in range(len(point))
            ]
            here, there = (gap(equation, [x + t * u for x, u in zip(point, move, strict=True)]) for t in (0, 1))
            if type(here) is type(there) is fmpq and here != there:
                point = [x + u * here / (here - there) for x, u in zip(point, move, strict=True)]
                break
        yield point


def _towards_a_vertex(vector: Vector) -> Iterator[tuple[Entries, Entries]]:
    """Chords of a large simplex on which all entries but one are equal. Random ones are seldom so easy to read."""
    size = int(vector.size)
    if (vector.lo, vector.total) == (0, 1) and size > _MAX_HESSIAN:
        line = [[fmpq(n, 10), *[fmpq(10 - n, 10 * (size - 1))] * (size - 1)] for n in range(1, 10)]
        yield from zip(line, line[2:], strict=False)


def _near_vertices(vector: Vector) -> Iterator[Entries]:
    size = int(vector.size)
    if (vector.lo, vector.total) == (0, 1):
        for small, n in product((fmpq(1, 10**4 * size), fmpq(1, 10**9)), sorted({0, 1, 2 % size, size - 1})):
            yield [small + (m == n) * (1 - size * small) for m in range(size)]


def _simpler(start: Entries, end: Entries, vector: Vector) -> Iterator[tuple[Entries, Entries]]:
    """Chords on coarse grids: near this one, and a few grid steps long in its direction."""
    reach = max(abs(b - a) for a, b in zip(start, end, strict=True))
    for grid in _GRIDS:
        first = _rounded(start, grid, vector)
        yield first, _rounded(end, grid, vector)
        for steps in (2, 4, -2):
            moved = [x + (b - a) * steps / (reach * grid) for x, a, b in zip(first, start, end, strict=True)]
            yield first, _rounded(moved, grid, vector)


def _rounded(entries: Entries, grid: int, vector: Vector) -> Entries:
    """Nearby multiples of 1/grid, none of them 0, with the same sum if that is fixed."""
    near = [fmpq((entry * grid + fmpq(1, 2)).floor() or 1, grid) for entry in entries]
    if vector.total is not None:
        near[entries.index(max(entries))] += sum(entries) - sum(near)
    return near


def _bent(start: Entries, value: Callable[[Entries], Value | None], vector: Vector) -> Iterator[Entries]:
    """Steps in a direction of negative curvature, which elimination on second differences proposes."""
    size, fixed = len(start), vector.total is not None
    reach = min(abs(entry) for entry in start if entry) if any(start) else fmpq(1)
    basis = [[fmpq((m == n) - (fixed and m == size - 1)) for m in range(size)] for n in range(size - fixed)]

    def curvature(first: Entries, second: Entries) -> Value | None:
        corners = [
            [x + (a * u + b * v) * reach / 10**8 for x, u, v in zip(start, first, second, strict=True)]
            for a, b in _CORNERS
        ]
        values: list[Value] = list(map(value, corners))
        if any(found is None or type(found) is float for found in values):
            return None
        return sum(a * b * found for (a, b), found in zip(_CORNERS, values, strict=True))

    while basis:
        first, *rest = basis
        pivot, *row = (curvature(first, other) for other in basis)
        if pivot is None or any(entry is None for entry in row):
            return
        if pivot < 0:
            longest = max(map(abs, first))
            yield from ([x + step * reach * u / longest for x, u in zip(start, first, strict=True)] for step in _STEPS)
            return
        shares = (Fraction(float(arb(entry) / pivot) if pivot > 0 else 0).limit_denominator(10**7) for entry in row)
        basis = [
            [v - fmpq(share.numerator, share.denominator) * u for u, v in zip(first, other, strict=True)]
            for share, other in zip(shares, rest, strict=True)
        ]


def _across_ties(start: Entries) -> Iterator[tuple[Entries, Entries]]:
    """Short chords whose midpoint has a tie between the two largest entries, or the two least: kinks are there."""
    order = sorted(range(len(start)), key=start.__getitem__)
    for pair in (order[:2], order[-2:]) if len(start) > 1 else ():
        mean, sides = (start[pair[0]] + start[pair[1]]) / 2, {pair[0]: 1, pair[1]: -1}
        first, second = (
            [mean * (1 + way * fmpq(sides[n], 100)) if n in sides else x for n, x in enumerate(start)]
            for way in (1, -1)
        )
        yield first, second


def _ends(start: Entries, known: list[Entries], vector: Vector, random: Random) -> Iterator[Entries]:
    """Other points; short steps towards them; and steps in one or two entries."""
    for other in random.sample(known, min(2, len(known))):
        yield other
        step = random.choice(_STEPS)
        yield [a + step * (b - a) for a, b in zip(start, other, strict=True)]
    step, mean = random.choice(_STEPS), sum(start) / len(start)
    yield [a + step * (mean - a) for a in start]
    if vector.total is None:
        yield [a * (1 + step) for a in start]
    for _ in range(2):
        first, second = random.randrange(len(start)), random.randrange(len(start))
        end, shift = list(start), random.choice(_STEPS) * min(abs(start[first]), abs(start[second]))
        end[first] += shift
        end[second] -= shift * (1 if vector.total is not None else random.choice((0, 1, -1, 2, -2)))
        yield end
