"""The least value of a convex program, by the ellipsoid method with deep cuts, in ball arithmetic.

The ellipsoid c + B v, |v| <= 1, always holds every feasible point of the first ball that is as good as the best one
seen. That point is the primal bound. The least value of a tangent plane on the ellipsoid is the dual bound.

Only values are needed, and kinks do no harm: along each axis, every subgradient of a convex function lies between the
backward and the forward difference quotient.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from flint import arb, arb_mat
from sympy import Expr, Rational

from symfdiv.convex.variational.program import Program, falls_for_ever
from symfdiv.exact.arithmetic import INF, Imprecise, NotReal, Value, bounds
from symfdiv.exact.balls import precision
from symfdiv.model.errors import Undecided

_MAX_VARIABLES = 20
_REACH_BITS = 14
"""An unbounded problem is solved in a ball of about this many bits, and its solutions must prove to be inside."""
_SWELL = 1 + arb(2) ** -20
"""Each new ellipsoid is this much larger than it need be, which covers the rounding of its entries."""


def norm(matrix: arb_mat) -> arb:
    """An upper bound on the Frobenius norm."""
    return (matrix.transpose() * matrix).trace().abs_upper().sqrt().upper()


@dataclass(frozen=True)
class Ellipsoid:
    centre: arb_mat
    axes: arb_mat

    def cut(self, direction: arb_mat, depth: arb) -> "Ellipsoid":
        """One that holds the part of this one with <direction, v> <= -depth, for a unit direction."""
        n = self.centre.nrows()
        along = n * (1 - depth) / (n + 1)
        across = n * ((1 - depth * depth) / (n * n - 1)).sqrt() if n > 1 else along
        step = self.axes * direction
        centre = self.centre - step * ((1 + n * depth) / (n + 1))
        axes = (self.axes * across + step * direction.transpose() * (along - across)) * _SWELL
        rounded = Ellipsoid(centre.mid(), axes.mid())
        error = norm(centre - rounded.centre) + norm(axes - rounded.axes)
        if not norm(rounded.axes.inv(nonstop=True)) * error < (_SWELL - 1) / 2:
            raise Imprecise
        return rounded


@dataclass(frozen=True)
class Solution:
    value: Value
    point: list[Value] | None
    """Balls that hold every minimiser's coordinates."""


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """Enough for difference quotients over steps far below 2^-bits."""
    try:
        with precision(4 * bits + 150):
            yield
    except (NotReal, Imprecise):
        raise Undecided("the search for the optimum met a point at which the objective has no finite value") from None


def solve(program: Program, bits: int) -> Solution:
    """The value's ball is about 2^-bits wide."""
    if len(program.variables) > _MAX_VARIABLES:
        raise Undecided(f"this optimisation problem has certified values for at most {_MAX_VARIABLES} free variables")
    with working_precision(bits):
        if not program.variables:
            return Solution(program.value(program.objective, ()), program.coordinates(()))
        return _search(program, bits)


def solve_for_point(program: Program, bits: int) -> list[Value]:
    found = solve(program, bits).point
    if found is None:
        raise Undecided("the optimum is infinite, so nothing attains it")
    return found


@dataclass(frozen=True)
class _Progress:
    """Where the search ended: its bounds, its best point, and an ellipsoid that holds the best points of the ball."""

    lower: arb
    upper: arb
    best: arb_mat
    body: Ellipsoid
    is_inside: bool
    """Whether that ellipsoid is clear of the ball's edge, so that nothing outside is better."""


def _search(program: Program, bits: int) -> Solution:
    n, radius = len(program.variables), arb(2) ** (1 if program.on_simplex else _REACH_BITS)
    # Uneven coordinates keep the centres off the kinks, and off the diagonal of a symmetric problem.
    start = arb_mat([[(arb(m + 2).log() / (n + 2) / arb(n + 2).log()).mid()] for m in range(n)])
    found = _cut_down(program, start, radius, bits)
    ends = (start[0, 0] - radius, start[0, 0] + radius)
    is_inside = found.is_inside or (n == 1 and all(_is_worse(program, end, found.upper) for end in ends))
    if not is_inside and found.upper.is_finite() and _escapes(program, found.best):
        return Solution(-INF, None)
    if not found.upper - found.lower < 1:
        raise Undecided("the primal and the dual bound did not meet")
    if not is_inside:
        raise Undecided("the optimum is not attained in any bounded set that was found, so no dual bound is certain")
    reach = (norm(arb_mat([row])) for row in found.body.axes.tolist())
    box = [centre + arb(0, spread) for centre, spread in zip(found.body.centre.entries(), reach, strict=True)]
    return Solution(found.lower.union(found.upper), program.coordinates(box))


def _cut_down(program: Program, start: arb_mat, radius: arb, bits: int) -> _Progress:
    n = start.nrows()
    body = Ellipsoid(start, arb_mat([[radius * (row == m) for m in range(n)] for row in range(n)]))
    upper, lower, step, best = arb("inf"), arb("-inf"), arb(2) ** (-2 * bits - 30), start
    is_bounded = program.on_simplex or program.is_within(2**_REACH_BITS // _MAX_VARIABLES)
    for _ in range(3 * n * (n + 1) * (bits + _REACH_BITS)):
        point, offset = body.centre.entries(), body.centre - start
        is_inside = is_bounded or norm(offset) + norm(body.axes) < radius
        if upper - lower < arb(2) ** -bits and (is_inside or norm(offset) > radius / 2):
            break
        broken = next((gap for gap in program.constraints if not program.value(gap, point) < 0), None)
        is_feasible = broken is None and norm(offset) < radius
        if broken is None and not is_feasible:
            height, slope = (offset.transpose() * offset)[0, 0] - radius * radius, 2 * offset
        else:
            height, slope = tangent(program, program.objective if is_feasible else broken, point, step)
        normal = body.axes.transpose() * slope.mid()
        width = (normal.transpose() * normal)[0, 0].sqrt()
        floor = height - norm(slope - slope.mid()) * norm(body.axes)
        if is_feasible:
            upper, best = (height.upper(), body.centre) if height < upper else (upper, best)
            lower = max(lower, min(upper, (floor - width).lower()))
            floor -= upper
        depth = (floor / width).lower()
        if not (depth > arb(-1) / (2 * n) and depth < 1):
            break
        body = body.cut(normal / width, depth)
    return _Progress(lower, upper, best, body, is_inside)


def _is_worse(program: Program, point: arb, value: arb) -> bool:
    """On a line, nothing beyond such a point is better. The search itself stops early on a flat stretch."""
    if any(program.value(gap, [point]) > 0 for gap in program.constraints):
        return True
    return bool(program.value(program.objective, [point]) > value)


def _escapes(program: Program, far: arb_mat) -> bool:
    """A best point at the edge of the ball suggests a ray on which the objective is unbounded."""
    point = [bounds(entry)[0] for entry in far.entries()]
    scale = max(abs(entry) for entry in point)
    start = [Rational(entry.limit_denominator(10**6)) for entry in point]
    directions = (tuple(Rational((entry / scale).limit_denominator(q)) for entry in point) for q in (1, 4, 20, 500))
    return any(falls_for_ever(program, start, direction) for direction in dict.fromkeys(directions))


def tangent(program: Program, function: Expr, point: list[arb], step: arb) -> tuple[arb, arb_mat]:
    """A convex function's value, and a box that holds its subgradients."""

    def value(axis: int, shift: arb) -> arb:
        found = program.value(function, [*point[:axis], point[axis] + shift, *point[axis + 1 :]])
        if type(found) is float:
            raise NotReal
        return arb(found)

    height = value(0, arb(0))
    sides = (((height - value(m, -step)) / step, (value(m, step) - height) / step) for m in range(len(point)))
    return height, arb_mat([[below.union(above)] for below, above in sides])
