"""g(x) = Psi(N(x)), for a norm or a concave mean N. Its conjugate is that of Psi, at the polar of N."""

from contextlib import suppress
from dataclasses import replace

from sympy import Expr, S, Tuple, oo

from symfdiv.convex.convexity import graph
from symfdiv.convex.profile import Profile
from symfdiv.convex.reading import HALF_LINE
from symfdiv.convex.support import Support
from symfdiv.convex.vector.entrywise.gauge import SIZE, B, Gauge, along, function_of_gauge, reduced, sized
from symfdiv.convex.vector.entrywise.outer import Outer, outer
from symfdiv.convex.vector.problem import Conjugate, Problem, changed, has_ties
from symfdiv.convex.writing import Written, written
from symfdiv.exact import signs
from symfdiv.exact.region import is_infinite
from symfdiv.model.conditions import FALSE, TRUE, And, AtMost, Equal, Greater, Less
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Cases, MaxOver, Named, ProdOver, Sign, SumOver
from symfdiv.model.result import step
from symfdiv.model.terms import substitute

RANK = 40


def rule(problem: Problem) -> Conjugate | None:
    if (g := outer(problem)) is None or g.on_simplex or (found := function_of_gauge(g)) is None:
        return None
    gauge, psi, opening = found
    family, problem = g.family, g.family.problem
    support, total = Support(graph(psi), family.z, psi.region), reduced(g, gauge)
    diverges = signs.sign(gauge.power, psi.region) < 0

    part = written(along(gauge, support.value), oo, HALF_LINE)
    if diverges:  # B is positive wherever it has a value
        part = changed(part, lambda term: substitute(term, {Less(0, B): TRUE, Greater(B, 0): TRUE}))
    many = Tuple(part.body, part.domain).count(B) > 1
    value = changed(part, lambda term: substitute(term, {B: Named(problem.new("S B"), total) if many else total}))
    if gauge.way < 0:
        edge = support.value.at(S.Zero)
        strict = edge is oo and (diverges or gauge.reduction is ProdOver)
        domain = family.every([(Less if strict else AtMost)(family.z, 0)])
        inside = Cases(value.total, family.every([Less(family.z, 0)]), edge) if diverges else value.total
        value = Written(value.body, And(domain, value.domain), Cases(inside, domain, oo))
    text = "By Hoelder's inequality, the best inner product with {} at that {} is {}. It remains to choose {}."
    polar = gauge.way * psi.x * substitute(gauge.polar, {B: total})
    steps = (opening, step("polar", text, problem.y, psi.x, polar, psi.x), *support.steps(psi.x))
    is_flat = gauge.direction is None
    maximiser = _on_a_face if is_flat else _maximiser
    best = None if problem.index is None else maximiser(g, gauge, support.optimiser(), total)
    is_sphere = best is not None and gauge.way > 0 and support.best_at(S.Zero)[1] != 0
    return Conjugate(value, best, steps, has_ties(support) or is_sphere or (is_flat and best is not None))


def _on_a_face(g: Outer, gauge: Gauge, radius: Profile, total: Expr) -> Written | None:
    """For the 1-norm and the max-norm, a face of the ball is best. Its centre is the shortest point, weights aside."""
    problem, is_sum = g.family.problem, gauge.reduction is MaxOver
    if gauge.way < 0 or radius.at(S.Zero) != 0 or (is_sum and g.family.data):
        return None
    used = Cases(1, Equal(gauge.term, B) if is_sum else Greater(SIZE, 0), 0)
    share = 1 / SumOver(problem.j, sized(g, gauge, used), TRUE, problem.size) if is_sum else S.One
    direction = gauge.term / SIZE * (used if is_sum or g.on_orthant else S.One) * share
    return _maximiser(g, replace(gauge, direction=direction), radius, total)


def _maximiser(g: Outer, gauge: Gauge, radius: Profile, total: Expr) -> Written | None:
    """The best N(x), which is the radius, times the best direction."""
    problem, i = g.family.problem, g.family.problem.index
    length = written(_continued(along(gauge, radius, gauge.scale), gauge.way), oo, HALF_LINE)
    signed = S.One if g.on_orthant or gauge.power.is_even else Sign(problem.score)
    ray = substitute(signed * sized(g, gauge, gauge.direction), {problem.j: i})
    body, exact = length.body * ray, length.total * ray
    if gauge.way > 0 and exact.has(oo):
        exact = Cases(0, Equal(ray, 0), exact)
    if gauge.way > 0 and (start := radius.at(S.Zero)) != 0:
        # At y = 0 a whole sphere is best. Its shortest points are on a diagonal or on an axis.
        if g.family.data:
            return None
        is_diagonal = signs.compare(gauge.power, S(2), radius.region) >= 0
        mass = problem.size * gauge.term if is_diagonal else gauge.term
        entry = start * substitute(substitute(gauge.scale, {B: mass}) * gauge.direction, {SIZE: S.One})
        shortest = Cases(oo if start is oo else entry, TRUE if is_diagonal else Equal(i, 1), 0)
        body, exact = (Cases(shortest, Equal(B, 0), substitute(part, {Equal(B, 0): FALSE})) for part in (body, exact))
    return changed(Written(body, TRUE, exact), lambda term: substitute(term, {B: total}))


def _continued(length: Profile, way: int) -> Profile:
    """Where B is 0 the direction is 0 or has no value, so the length needs no case of its own there."""
    with suppress(Undecided):
        if length.knots[:1] == (0,) and (not is_infinite(near := length.limit(1, -1)) or way < 0):
            return replace(length, values=(near, *length.values[1:]), pieces=(oo, *length.pieces[1:]))
    return length
