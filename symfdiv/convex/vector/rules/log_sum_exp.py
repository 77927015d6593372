"""g(x) = Psi(M(x)), where M is T log sum_j w_j exp(x_j/T), or its limit max_j x_j.

Adding c to every entry adds c to M. So g*(y) = Psi*(s) + T sum_j y_j log(y_j/(w_j s)) for y >= 0, where s = sum_j y_j.
"""

from dataclasses import dataclass

from sympy import Expr, S, Symbol, Tuple, exp, log, oo

from symfdiv.convex.convexity import graph
from symfdiv.convex.curve import Arc
from symfdiv.convex.peaks import Peak
from symfdiv.convex.profile import Profile
from symfdiv.convex.reading import HALF_LINE
from symfdiv.convex.support import Support
from symfdiv.convex.vector.entrywise.outer import Outer, outer
from symfdiv.convex.vector.problem import Conjugate, Problem, changed, has_ties
from symfdiv.convex.writing import Written, total_of, written
from symfdiv.exact import signs
from symfdiv.exact.cells import Cell
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import is_infinite
from symfdiv.exact.tidying import tidy
from symfdiv.model.conditions import TRUE, And, AtLeast, AtMost, Equal, Greater, Less
from symfdiv.model.nodes import Cases, K, MaxOver, MinOver, Named, SumOver
from symfdiv.model.result import step
from symfdiv.model.terms import substitute

RANK = 42


@dataclass(frozen=True)
class SoftMaximum:
    """M, of the entries (way 1) or of minus the entries (way -1)."""

    way: int
    temperature: Expr
    """0 for the maximum itself."""
    weight: Expr
    aggregate: Expr
    """The reduction as it was typed, where M = m."""
    written: Expr


def rule(problem: Problem) -> Conjugate | None:
    g, m, s = outer(problem), problem.new("m M"), problem.new("s r")
    if g is None or g.on_orthant or problem.size in (1, K - 1):  # with one entry, M is linear and y may be negative
        return None
    if (soft := _soft_maximum(g, m)) is None:
        return None
    family, z, way, scale = g.family, g.family.z, soft.way, soft.temperature
    psi = g.profile(m, soft.aggregate)
    support = Support(graph(psi), s, psi.region)

    def of_total(cell: Cell) -> Expr:
        value = oo if cell.holds(Less(s, 0)) else support.value.along(s, cell)
        return value if is_infinite(value) or cell.holds(Equal(s, 0)) else value - cell.smooth(scale * s * log(s))

    part, total = written(Profile.of(of_total, s, problem.cell).tidied(), oo, HALF_LINE), way * family.sum([z])
    named = Named(s, total) if part.body.count(s) > 2 else total
    part = changed(part, lambda term: substitute(term, {s: named}))
    relative, signed = way * z * log(way * z / soft.weight), family.every([(AtLeast if way > 0 else AtMost)(z, 0)])
    closed = scale * family.sum([Cases(relative, Greater(way * z, 0), 0)]) + part.total
    value = Written(scale * family.sum([relative]) + part.body, And(signed, part.domain), Cases(closed, signed, oo))
    text = "The function is {} at {}. At a fixed {}, the best inner product is {} for {}, where {}; else it is {}."
    inner = m * s + scale * family.sum([way * z * log(way * z / (soft.weight * s))])
    slots = Tuple(written(psi).body, Equal(m, soft.written), m, inner, signed, Equal(s, total), oo)
    best = _maximiser(g, soft, psi, support, s) if problem.index is not None and scale else None
    best = best and changed(best, lambda term: substitute(substitute(term, {s: total}), {problem.j: problem.index}))
    return Conjugate(value, best, (step("log-sum-exp", text, *slots), *support.steps(m)), has_ties(support))


def _soft_maximum(g: Outer, m: Symbol) -> SoftMaximum | None:
    family = g.family
    if isinstance(g.node, MaxOver | MinOver) and g.term == g.v:
        way = 1 if isinstance(g.node, MaxOver) else -1
        return SoftMaximum(way, S.Zero, S.One, way * m, way * g.node)
    if not isinstance(g.node, SumOver):
        return None
    rate = family.common([tidy(derivative(g.term, g.v) / g.term, family.region.within(g.v))])
    if rate is None or rate.has(g.v):
        return None
    if not g.is_positive(weight := tidy(substitute(g.term, {g.v: S.Zero}), family.region)):
        return None
    way = signs.sign(rate, family.problem.region)
    return SoftMaximum(way, way / rate, weight, exp(m * rate / way), way / rate * log(g.node))


def _maximiser(g: Outer, soft: SoftMaximum, psi: Profile, support: Support, s: Symbol) -> Written | None:
    """Entry j, in terms of s. It is infinite where y_j is 0."""
    family, problem, way, scale = g.family, g.family.problem, soft.way, soft.temperature
    [offset] = family.placed([way * scale * log(way * family.z / soft.weight)])
    is_zero, lowest = Equal(problem.score, 0), -way * oo
    if not psi.knots and not derivative(psi.pieces[0], psi.x).has(psi.x):  # any multiple of (1, ..., 1) may be added
        body, has_zero = offset - problem.summed(offset) / problem.size, Equal(family.extreme([way * family.z], -1), 0)
        return Written(body, TRUE, Cases(lowest, is_zero, -lowest, has_zero, body))
    if len(support.curve) != 1 or not isinstance(arc := support.curve[0], Arc) or not arc.has_peak:
        return None
    peak, height = Peak(arc, s, odds=False), support.optimiser()
    body = offset + way * tidy(peak.t - scale * log(s), peak.region)
    is_zero = is_zero if height.at(S.Zero) is -oo else And(is_zero, Greater(s, 0))
    return Written(body, TRUE, Cases(lowest, is_zero, offset + way * (total_of(height) - scale * log(s))))
