"""g(p) = Psi(N(p)) on the simplex, for a norm or a concave mean N.

The best p has the direction that is best for y - t, and the multiplier t makes Psi'(N) equal to the polar of N there.
"""

from sympy import Expr, S, Symbol, Tuple, fraction, oo

from symfdiv.convex.convexity import graph
from symfdiv.convex.curve import Arc
from symfdiv.convex.peaks import Peak
from symfdiv.convex.profile import Profile
from symfdiv.convex.reading import HALF_LINE
from symfdiv.convex.support import Support
from symfdiv.convex.vector.entrywise.gauge import SIZE, B, Gauge, along, function_of_gauge, reduced, sized
from symfdiv.convex.vector.entrywise.outer import Outer, outer
from symfdiv.convex.vector.entrywise.threshold import is_continuous
from symfdiv.convex.vector.problem import Conjugate, Problem, exactly
from symfdiv.convex.writing import Written, total_of, written
from symfdiv.exact import limits, signs, solving
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import symbols_of
from symfdiv.exact.tidying import tidy
from symfdiv.model.conditions import TRUE, AtLeast, Equal
from symfdiv.model.nodes import Cases, Root, SumOver
from symfdiv.model.result import Step, step
from symfdiv.model.terms import substitute

RANK = 41
D = Symbol("@D")
"""The sum of the entries of the best direction."""


def rule(problem: Problem) -> Conjugate | None:
    if (g := outer(problem)) is None or not g.on_simplex or (found := function_of_gauge(g)) is None:
        return None
    gauge, psi, opening = found
    if gauge.direction is None:
        return None
    if psi.knots != (0,):
        return _by_total_mass(g, gauge, psi, opening)
    return _by_slope(g, gauge, psi, opening) if psi.x in symbols_of(psi.pieces[1]) else None


def _balance(g: Outer, gauge: Gauge, psi: Profile, slope: Expr) -> tuple[Tuple, Expr]:
    """In terms of B and D: the two sides of the multiplier's equation, and what the conjugate adds to it."""
    s, z, height = psi.x, g.family.z, psi.pieces[1]
    region = psi.region.within(B, S.Zero, oo).within(D, S.Zero, oo)
    if s not in symbols_of(slope):
        level = tidy(solving.root(gauge.polar - slope, B, region.without(D)), psi.region)
        return Tuple(B, level), tidy(slope * gauge.way * s - height, psi.gaps[1])
    length = 1 / (gauge.scale * D)
    ratio = tidy(gauge.polar / substitute(slope, {s: length}), region)
    sides = Tuple(*(tidy(side.expand(), region) for side in fraction(ratio)))
    arcs = [arc for arc in graph(psi) if isinstance(arc, Arc)]
    if len(arcs) == 1 and not (peak := Peak(arcs[0], z, odds=False)).value.has(Root):
        return sides, tidy(substitute(peak.value, {z: gauge.way * gauge.polar}), region)
    return sides, tidy(substitute(s * gauge.way * gauge.polar - height, {s: length}), region)


def _by_slope(g: Outer, gauge: Gauge, psi: Profile, opening: Step) -> Conjugate:
    """For a smooth Psi."""
    family, problem, s, t = g.family, g.family.problem, psi.x, g.family.problem.new("t tau")
    slope = gauge.way * tidy(derivative(psi.pieces[1], s), psi.gaps[1])
    sides, excess = _balance(g, gauge, psi, slope)

    def sums(at: Expr) -> dict[Symbol, Expr]:
        return {B: reduced(g, gauge, at), D: problem.summed(sized(g, gauge, gauge.direction, at))}

    top = family.extreme([family.z], 1)
    root = Root(t, *substitute(sides, sums(t)), *((top, oo) if gauge.way < 0 else (-oo, top)))
    value = root + substitute(excess, sums(root))
    best = sized(g, gauge, gauge.direction, root) / sums(root)[D]
    first = limits.limit(slope, s, psi.gaps[1], -1)
    if gauge.way < 0 and gauge.reduction is SumOver and signs.sign(gauge.power, psi.region) > 0 and first is not oo:
        # The polar stays positive as t falls to the top score, so the optimum may be at a vertex.
        at_vertex = AtLeast(substitute(gauge.polar, sums(top)), first)
        leader = Cases(1, Equal(problem.score, top), 0)
        value = Cases(top - psi.values[0], at_vertex, value)
        best = Cases(leader / problem.summed(leader), at_vertex, best)
    text = "For a multiplier {} of the sum, Hoelder's inequality makes the maximiser proportional to {}. "
    text += "The slope in {} must equal the polar, which reads {}. "
    text += "The two move in opposite ways with {}, so they meet once."
    equation = Equal(*root.args[1:3])
    solving_step = step("threshold", text, t, sized(g, gauge, gauge.direction, t), s, equation, t)
    return Conjugate(exactly(value), problem.at_index(best), (opening, solving_step))


def _by_total_mass(g: Outer, gauge: Gauge, psi: Profile, opening: Step) -> Conjugate | None:
    """For a plain norm and a Psi with kinks or an end: t makes the free maximiser at y - t sum to 1."""
    family, problem, z = g.family, g.family.problem, g.family.z
    support, t = Support(graph(psi), z, psi.region), problem.new("t tau")
    length = support.optimiser()
    if gauge.way < 0 or gauge.term != SIZE**gauge.power or oo in length.pieces or not is_continuous(length):
        return None
    if signs.compare(length.limit(len(length.knots), 1), S.One, psi.region) < 0:
        return None

    def at(term: Expr, shift: Expr) -> Expr:
        return substitute(term, {B: reduced(g, gauge, shift)})

    scaled, dual = along(gauge, length, gauge.scale), written(along(gauge, support.value), oo, HALF_LINE)
    size = scaled.pieces[-1] if len(scaled.knots) < 2 else total_of(scaled, HALF_LINE)
    mass = at(size, t) * problem.summed(sized(g, gauge, gauge.direction, t))
    root = Root(t, mass, 1, -oo, family.extreme([z], 1))
    text = "With a multiplier {} for the sum, the conjugate is the least value of {}, reached where {}."
    closing = step("threshold", text, t, t + at(dual.body, t), Equal(mass, 1))
    best = problem.at_index(at(size, root) * sized(g, gauge, gauge.direction, root))
    return Conjugate(Written(root + at(dual.body, root), TRUE, root + at(dual.total, root)), best, (opening, closing))
