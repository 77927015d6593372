"""inf of sum_i m_i psi(a_i) over the a with a given sum, for a monotone and strictly convex psi.

At the optimum every |m_i psi'(a_i)| is one number 1/t, unless a_i is at an end of its range. So a_i = g(t m_i) for one
monotone function g, and the given sum fixes t.
"""

from sympy import Expr, S, Symbol, oo

from symfdiv.convex.convexity import graph, is_convex_profile
from symfdiv.convex.curve import LINE
from symfdiv.convex.profile import Profile
from symfdiv.convex.reading import UNIT
from symfdiv.convex.support import Support
from symfdiv.convex.writing import Written, written
from symfdiv.exact import identity, limits
from symfdiv.exact.cells import Cell
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import is_infinite
from symfdiv.model.conditions import TRUE, Equal, Greater
from symfdiv.model.nodes import Cases, MaxOver, MinOver, Named, Root, SumOver
from symfdiv.model.result import step
from symfdiv.model.terms import substitute
from symfdiv.theory.multiclass.risks.problem import Link, Problem, Solution
from symfdiv.theory.multiclass.risks.separation import is_positive, separated
from symfdiv.theory.multiclass.risks.shapes import is_continuous_at, moves

RANK = 65


def solve(problem: Problem) -> Solution | None:
    risk = separated(problem)
    if risk is None or (single := risk.single()) is None:
        return None
    (constant, m, function), u = single, problem.x
    psi, mass = risk.profile(function), problem.mass(m)
    side = _direction(psi, problem)
    if side is None or not is_positive(mass, problem):
        return None
    t, z = problem.symbol("tau xi"), problem.symbol("z w")
    support = Support(graph(psi), z, psi.region)

    best = support.optimiser()

    def entry(part: Cell) -> Expr:
        value = best.along(side / u, part) if part.holds(Greater(u, 0)) else oo
        return oo if is_infinite(value) or is_infinite(support.value.along(side / u, part)) else value

    g = substitute(written(Profile.of(entry, u, problem.cell).tidied()).body, {u: t * m})
    least = problem.lettered(problem.over(MinOver, m))
    if problem.is_score:
        start, edge, at_edge = S.Zero, Equal(problem.lettered(problem.over(MaxOver, m)), mass), psi.values[-1]
    else:
        n = -(side > 0) % len(psi.pieces)
        steepest = limits.limit(derivative(psi.pieces[n], psi.x), psi.x, psi.gaps[n], side)
        start = S.Zero if is_infinite(steepest) else side / (steepest * least)
        edge, at_edge = Equal(least, 0), psi.limit(len(psi.pieces) - 1 - n, -side)
    exact = Cases(0, Equal(m, 0), g) if problem.is_score else g
    shown, exact = (substitute(part, {t: _root(t, part, risk.total, start, problem)}) for part in (g, exact))
    function = written(psi, oo, UNIT if problem.is_score else LINE).body
    named = shown if isinstance(shown, Root) else Named(problem.symbol("z w"), shown)
    body = constant + SumOver(problem.i, m * substitute(function, {psi.x: named}), TRUE, problem.size)
    term = Cases(0, Equal(m, 0), m * substitute(function, {psi.x: exact}))
    inside = SumOver(problem.i, term, TRUE, problem.size)
    total = constant + Cases(at_edge if is_infinite(at_edge) else at_edge * mass, edge, inside)
    template = (
        "The summand is {} times a monotone and strictly convex function. At the optimum the slopes of all summands "
    )
    template += "have one size {}, so entry {} is {}. Their sum is monotone in {}, and that fixes it."
    steps = (risk.step, *support.steps(psi.x), step("multiplier", template, m, 1 / t, problem.i, g, t))

    def link() -> Link:
        extreme = problem.over(MaxOver, m) if problem.is_score else least
        ends = (S.One, S.Zero) if problem.is_score else (side * oo, -side * oo)
        boundary = Cases(ends[0], Equal(m, extreme), ends[1])
        return Link(shown, Cases(boundary, edge, exact))

    return Solution(Written(body, TRUE, total), steps, link)


def _root(t: Symbol, entry: Expr, total: Expr, start: Expr, problem: Problem) -> Root:
    j = problem.symbol("j l")
    return Root(t, SumOver(j, substitute(entry, {problem.i: j}), TRUE, problem.size), total, start, oo)


def _direction(psi: Profile, problem: Problem) -> int | None:
    """-1 for a falling psi on [0, 1]; on the line, the direction of a psi whose slope tends to 0 at the other end."""
    finite = [n for n, piece in enumerate(psi.pieces) if not is_infinite(piece)]
    slopes = {n: derivative(psi.pieces[n], psi.x) for n in finite}
    if any(identity.is_zero(derivative(slope, psi.x), psi.gaps[n]) for n, slope in slopes.items()):
        return None
    if not all(is_continuous_at(psi, n) for n in range(len(psi.knots))) or not is_convex_profile(psi):
        return None
    if problem.is_score:
        whole = (psi.knots[0], psi.knots[-1]) == (0, 1) and len(finite) == len(psi.pieces) - 2
        return -1 if whole and moves(psi, S.Zero, S.One) == {-1} else None
    if len(finite) < len(psi.pieces):
        return None
    ends = ((1, finite[0]), (-1, finite[-1]))
    return next((side for side, n in ends if limits.limit(slopes[n], psi.x, psi.gaps[n], -side) == 0), None)
