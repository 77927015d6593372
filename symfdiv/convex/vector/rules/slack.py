"""g(x) = c + sum_j h_j(x_j) + Phi(sum_j x_j), where all these functions are convex and have smooth conjugates.

If the domains overlap in more than their ends, g*(y) is the least value of sum_j h_j*(y_j - t) + Phi*(t) - c. It is
reached where the maximisers (h_j*)'(y_j - t) sum to (Phi*)'(t).
"""

from sympy import Add, Expr, S, Symbol, Tuple, oo

from symfdiv.convex.convexity import graph, is_convex_profile
from symfdiv.convex.profile import Profile
from symfdiv.convex.support import Support
from symfdiv.convex.vector.entrywise.separable import Separable, by_first_reading, end_of
from symfdiv.convex.vector.entrywise.threshold import is_continuous, spelling, wall, without_cases
from symfdiv.convex.vector.linear import summands
from symfdiv.convex.vector.problem import Conjugate, Problem, scalar_profile, sorted_conditions, without_sum
from symfdiv.convex.writing import Written, written
from symfdiv.exact.region import is_infinite, symbols_of
from symfdiv.model.conditions import TRUE, And, Equal
from symfdiv.model.nodes import Max, Min, Root
from symfdiv.model.result import step
from symfdiv.model.terms import substitute

RANK = 91


def rule(problem: Problem) -> Conjugate | None:
    v, z, t, s = problem.new("x v"), problem.new("z w"), problem.new("t tau"), problem.new("s r")
    problem = problem.reserving(v, z, t, s)
    own, others = sorted_conditions(problem, v)
    lumped = {part: without_sum(problem, part, s) for part in (*summands(problem.body, problem.x), *others)}
    outer = {part: form for part, form in lumped.items() if symbols_of(form) & {s, problem.x} == {s}}
    term = Add(*(form for form in outer.values() if isinstance(form, Expr)))
    if term == 0:
        return None
    phi = scalar_profile(term, And(*(outer[part] for part in others if part in outer)), s, problem.region)
    body = Add(*(part for part in summands(problem.body, problem.x) if part not in outer))
    rest = [part for part in others if part not in outer]
    return by_first_reading(lambda g: _by_multiplier(g, phi, t), problem, body, own, rest, v, z)


def _by_multiplier(g: Separable, phi: Profile, t: Symbol) -> Conjugate | None:
    family, problem = g.family, g.family.problem
    if not all(map(is_convex_profile, (phi, *g.profiles))):
        return None
    if any(g.room(end_of(phi, -way), way) != 1 for way in (-1, 1)):
        return None
    support = Support(graph(phi), t, phi.region)
    total = support.optimiser()
    if not all(map(is_continuous, (total, *g.slopes))):
        return None
    lo = Max(wall(family, g.slopes, 1), total.knots[0] if is_infinite(total.pieces[0]) else -oo)
    hi = Min(wall(family, g.slopes, -1), total.knots[-1] if is_infinite(total.pieces[-1]) else oo)
    if not (is_infinite(lo) or is_infinite(hi)):  # the conjugate would be finite only where the walls leave room
        return None
    entries = family.sum([spelling(u).total for u in g.slopes], t)
    root = Root(t, entries, spelling(total).total, lo, hi)
    outside, inside = without_cases(support.value), g.dual(S.Zero, t)
    body, exact = substitute(Tuple(inside.body + outside.body, inside.total + outside.total), {t: root})
    text = "The terms in {} add up to {}, which is convex, as the others are. With a multiplier {} for the sum, the "
    text += "conjugate is the least value of {}. Its slope is continuous and rises through 0, where {}."
    sum_of_all = Equal(phi.x, problem.summed(problem.entry))
    slots = sum_of_all, written(phi).body, t, inside.body + outside.body, Equal(*root.args[1:3])
    steps = (*g.steps(), *support.steps(phi.x), step("Lagrange duality", text, *slots))
    return Conjugate(Written(body, TRUE, exact), g.maximiser(root), steps)
