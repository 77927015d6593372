"""g(p) = Phi(max_j p_j) or Phi(min_j p_j) on the simplex.

Under a cap s the best p fills the entries in the order of the scores, so <p, y> is piecewise linear in s, with kinks at
s = 1/m. Above a floor s, all the mass that is left goes to the top score.
"""

from sympy import Expr, S, oo

from symfdiv.convex.convexity import graph
from symfdiv.convex.profile import Profile
from symfdiv.convex.reading import HALF_LINE
from symfdiv.convex.support import Support
from symfdiv.convex.vector.entrywise.outer import Outer, is_monotone, outer
from symfdiv.convex.vector.entrywise.threshold import hinge
from symfdiv.convex.vector.problem import Conjugate, Problem, exactly, scalar_profile
from symfdiv.convex.writing import Written, written
from symfdiv.exact import signs
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import is_infinite, symbols_of
from symfdiv.model.conditions import TRUE, And, AtLeast, AtMost, Equal, Greater
from symfdiv.model.nodes import Cases, Max, MaxOver, Min, MinOver, Named, Root, Sorted, SumOver
from symfdiv.model.result import step
from symfdiv.model.terms import substitute

RANK = 10
_MAX_LISTED = 6


def rule(problem: Problem) -> Conjugate | None:
    if not problem.body.has(MaxOver, MinOver):
        return None
    g, s = outer(problem), problem.new("s r")
    if g is None or not g.on_simplex or not isinstance(g.node, MaxOver | MinOver) or not g.is_positive(g.term / g.v):
        return None
    phi = g.profile(s, s, AtLeast(s, 0))
    if not is_monotone(phi, 1 if isinstance(g.node, MaxOver) else -1):
        return None
    if isinstance(g.node, MinOver):
        return _floor(g, phi)
    slopes = [piece if is_infinite(piece) else derivative(piece, s) for piece in phi.pieces[1:]]
    is_straight = all(s not in symbols_of(slope) for slope in slopes)
    if is_straight and len(slopes) == 1 and slopes[0]:
        return _linear(g, slopes[0], phi.values[0])
    listed = is_straight and problem.is_short and problem.size <= _MAX_LISTED and not problem.region.spans
    if listed or g.term != g.v or not problem.sortable or oo in phi.pieces[1:]:
        return None
    found = (_capped_straight if is_straight else _capped_curved)(problem.reserving(s), phi)
    text = "The function is {} at the cap {}; it is convex and never falls."
    return found.after(step("maximum of entries", text, written(phi, oo, HALF_LINE).body, s))


def _linear(g: Outer, slope: Expr, constant: Expr) -> Conjugate:
    family, problem, t = g.family, g.family.problem, g.family.problem.new("t tau")
    equation = Equal(family.sum([Max(0, family.z) * g.v / g.term], t), slope)
    text = "With a multiplier {} for the sum, the conjugate is {} where {}."
    steps = [step("maximum of entries", text, t, t - constant, equation)]
    if (level := hinge(family, [g.v / g.term], [S.Zero], slope)) is None:
        return Conjugate(exactly(Root(t, *equation.args, -oo, oo) - constant), None, tuple(steps), ties=True)
    text = "The left side is the largest of its sums over the leading scores, so {}."
    steps.append(step("sorted threshold", text, Equal(t, level)))
    leads = Cases(1, AtLeast(problem.score, Named(t, level)), 0)
    best = problem.at_index(leads / problem.summed(leads)) if g.term == g.v else None
    return Conjugate(exactly(level - constant), best, tuple(steps), ties=True)


def _capped_straight(problem: Problem, phi: Profile) -> Conjugate:
    """For a piecewise-linear Phi."""
    m, size, s = problem.new("m n"), problem.size, phi.x
    at_kink = problem.top_sum(m) / m + substitute(written(-phi, -oo, HALF_LINE).body, {s: 1 / m})
    kinks = (knot for knot in phi.knots[1:] if signs.compare(knot, S.One, phi.region) < 0)
    others = {cap: _under_cap(problem, cap, -phi.at(cap)) for cap in kinks if not (1 / cap).is_Integer}
    value = Max(MaxOver(m, at_kink, TRUE, size), *others.values())
    named = Named(problem.new("G M"), value)
    lowest = Min(
        MinOver(m, Cases(1 / m, Equal(at_kink, named), 1), TRUE, size),
        *(Cases(cap, Equal(option, named), 1) for cap, option in others.items()),
    )
    text = "Under a cap, the best p fills the entries in order. The objective is then piecewise linear in the cap, "
    closing = step("sorted entries", text + "so it is largest at some {}, or at a kink of the function.", 1 / m)
    return Conjugate(exactly(value), _filled(problem, Named(s, lowest)), (closing,), ties=True)


def _capped_curved(problem: Problem, phi: Profile) -> Conjugate:
    m, z, s = problem.new("m n"), problem.new("z w"), phi.x
    last = Sorted(problem.y, m)
    lead = problem.top_sum(m) - m * last
    free = written(Support(graph(phi), z, phi.region).optimiser(), None, HALF_LINE)

    def cap(best: Expr) -> Expr:
        return Max(1 / m, Min(1 / Max(1, m - 1), substitute(best, {z: lead})))

    def value(height: Expr, best: Expr) -> Expr:
        return MaxOver(m, last + cap(best) * lead - substitute(height, {s: cap(best)}), TRUE, problem.size)

    text = "If the cap lets m - 1 entries be full, the inner product is {}. The best such cap is {}."
    closing = step("sorted entries", text, last + s * lead, cap(free.body))
    body, total = value(written(phi, oo, HALF_LINE).body, free.body), value(written(phi).total, free.total)
    return Conjugate(Written(body, TRUE, total), None, (closing,), ties=True)


def _filled(problem: Problem, cap: Expr) -> Written | None:
    """The best p of least norm under a cap: the scores that tie for the last place share what is left."""
    m, y = problem.new("m n"), problem.y
    last = Named(problem.new("t tau"), MaxOver(m, Cases(Sorted(y, m), AtLeast(m * cap, 1), -oo), TRUE, problem.size))
    above, level = (Cases(1, kind(problem.score, last), 0) for kind in (Greater, Equal))
    return problem.at_index(cap * above + level * (1 - cap * problem.summed(above)) / problem.summed(level))


def _under_cap(problem: Problem, cap: Expr, constant: Expr) -> Expr:
    """The constant plus the best inner product under one cap, which is below 1."""
    j, y, size = problem.j, problem.y, problem.size
    if signs.known_sign(2 * cap - 1, problem.region) == 1:
        return cap * Sorted(y, 1) + (1 - cap) * Sorted(y, 2) + constant
    filled = SumOver(j, Sorted(y, j) * Max(0, Min(cap, 1 - (j - 1) * cap)), TRUE, size)
    return Cases(filled + constant, AtLeast(size * cap, 1), -oo)


def _floor(g: Outer, phi: Profile) -> Conjugate:
    family, problem, s = g.family, g.family.problem, phi.x
    share, top = g.v / g.term, family.extreme([family.z], 1)
    mass = family.constant_sum([share])
    allowed = scalar_profile(written(phi).total, And(AtLeast(s, 0), AtMost(s * mass, 1)), s, phi.region)
    support = Support(graph(allowed), family.z, phi.region)
    lag = {family.z: family.sum([family.z * share]) - mass * top}
    part = written(support.value)
    text = "Above a floor {}, the mass that is left goes to the top score, so the inner product is {}, with {}."
    opening = step("minimum of entries", text, s, top + s * family.z, Equal(family.z, lag[family.z]))
    best = None
    if problem.index is not None and g.term == g.v:
        # Of the best floors the highest has the least norm.
        floor = Named(s, substitute(written(support.optimiser(1 / mass), None).total, lag))
        leads = Cases(1, Equal(problem.score, top), 0)
        best = problem.at_index(floor + (1 - mass * floor) * leads / problem.summed(leads))
    value = Written(top + substitute(part.body, lag), TRUE, top + substitute(part.total, lag))
    return Conjugate(value, best, (opening, *support.steps(s)), ties=True)
