"""g(x) = Phi(A) with A = sum_j h(x_j), where h is strictly convex and outgrows every line, and Phi is convex and rises.

At the maximiser y_j = t h'(x_j), with t = Phi'(A). As t rises each h(x_j) falls, so that equation has one solution.
"""

from sympy import Expr, S, oo

from symfdiv.convex.convexity import graph, is_convex_profile
from symfdiv.convex.profile import Profile
from symfdiv.convex.support import Support
from symfdiv.convex.vector.entrywise.outer import outer
from symfdiv.convex.vector.entrywise.threshold import is_continuous
from symfdiv.convex.vector.problem import Conjugate, Problem, scalar_profile
from symfdiv.convex.writing import Written, written
from symfdiv.exact import limits, signs
from symfdiv.exact.cells import Cell
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import is_infinite
from symfdiv.exact.tidying import tidy
from symfdiv.model.conditions import TRUE, AtLeast, Equal
from symfdiv.model.nodes import Cases, Named, Root, SumOver
from symfdiv.model.result import step
from symfdiv.model.terms import substitute

RANK = 92


def rule(problem: Problem) -> Conjugate | None:
    g = outer(problem)
    if g is None or g.on_simplex or not isinstance(g.node, SumOver):
        return None
    family, z, problem = g.family, g.family.z, g.family.problem
    h = scalar_profile(g.term, AtLeast(g.v, 0) if g.on_orthant else TRUE, g.v, family.region)
    support = Support(graph(h), z, h.region)
    best = support.optimiser()
    if not is_convex_profile(h) or any(map(is_infinite, best.pieces)) or not is_continuous(best):
        return None
    s, t, least = problem.new("A S"), problem.new("t tau"), family.common([-support.value.at(S.Zero)])
    if least is None:
        return None
    floor = least if signs.sign(least, problem.region) >= 0 else -oo
    phi = g.profile(s, s, TRUE if floor is -oo else AtLeast(s, floor))
    if any(knot != floor for knot in phi.knots) or is_infinite(phi.pieces[-1]) or not is_convex_profile(phi):
        return None
    outside, slope = phi.pieces[-1], tidy(derivative(phi.pieces[-1], s), phi.gaps[-1])
    first = signs.sign(limits.limit(slope, s, phi.gaps[-1], -1), problem.region)
    if slope == 0 or first < 0 or (first == 0 and g.on_orthant and floor is not -oo):
        return None

    def at(term: Expr, scale: Expr) -> Expr:
        return substitute(term, {z: z / scale})

    entry = written(best, None)
    height = written(Profile.of(lambda part: h.along(best.along(z, part), part), z, Cell(h.region)).tidied())
    root = Root(t, t, substitute(slope, {s: family.sum([at(height.total, t)])}), 0, oo)

    def value(x: Expr, term: Expr, scale: Expr) -> Expr:
        return family.sum([z * at(x, scale)]) - substitute(outside, {s: Named(s, family.sum([at(term, scale)]))})

    # At y = 0 the multiplier may be 0, but any other gives the same point.
    safe = Cases(1, family.every([Equal(z, 0)]), root)
    found = Written(value(entry.body, height.body, root), TRUE, value(entry.total, height.total, safe))
    maximiser = None
    if problem.index is not None:
        maximiser = Written(family.entry([at(entry.body, root)]), TRUE, family.entry([at(entry.total, safe)]))
    text = "The function is {} at {}, which is convex and rises. If its slope is {}, each entry is best for its own "
    text += "term at {}. Then the sum falls as {} rises, so {} has one solution."
    slots = outside, Equal(s, g.node), t, Equal(z, problem.score / t), t, Equal(*root.args[1:3])
    return Conjugate(found, maximiser, (step("function of a sum", text, *slots), *support.steps(g.v)))
