"""A loss sum_{j != y} phi(a_y - a_j) whose every pair of classes is best infinitely far apart, as under a ramp.

For p_i >= p_j the pair costs (p_i - p_j) phi(t) + p_j (phi(t) + phi(-t)). If neither phi nor its even part is ever
below its limit at oo, scores that spread out in the order of p are best for all pairs at once.
"""

from sympy import Basic, Expr, expand_mul, oo

from symfdiv.convex.reading import profile_of
from symfdiv.convex.writing import Written
from symfdiv.exact import charts, signs
from symfdiv.exact.region import is_infinite, symbols_of
from symfdiv.model.conditions import FALSE, TRUE, Comparison
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.nodes import Binder, Cases, Entry, Sorted, SumOver
from symfdiv.model.result import step
from symfdiv.model.terms import rebuild, substitute
from symfdiv.theory.multiclass.risks.problem import Problem, Solution
from symfdiv.theory.multiclass.risks.separation import label_tests

RANK = 83


def solve(problem: Problem) -> Solution | None:
    t, i = problem.t, problem.i
    if problem.free_total is None or problem.loss.real != TRUE or (found := _margin_loss(problem)) is None:
        return None
    phi, own = found
    won = _limit_if_least(phi, problem)
    if won is None or (both := _limit_if_least(phi + substitute(phi, {t: -t}), problem)) is None:
        return None
    constant, slope = problem.tidy(own + won * (problem.size - 1)), problem.tidy(both - 2 * won)
    body = problem.lettered(constant + slope * problem.sum((i - 1) * Sorted(problem.p, i)))
    template = (
        "Each rival costs {}, where {} is the lead over it. Neither that nor its even part is ever below its limit at "
        "{}, so every pair of classes is best far apart, in the order of {}. The risk then tends to {}."
    )
    return Solution(Written(body, TRUE, body), (step("pairs", template, phi, t, oo, problem.p, body),))


def _margin_loss(problem: Problem) -> tuple[Expr, Expr] | None:
    """phi in t, and the constant that the label's own term adds."""
    loss, t = problem.loss, problem.t
    a, y, total = loss.variable, loss.label, loss.body
    if not isinstance(total, SumOver) or total.size != problem.size:
        return None
    whole, j = Cases(total.body, total.condition, 0), total.variable
    own, other = (substitute(whole, label_tests(total, truth, y)) for truth in (TRUE, FALSE))
    own, phi = substitute(own, {j: y}), _gathered(substitute(other, {Entry(a, y): Entry(a, j) + t}))
    return None if (symbols_of(own) | symbols_of(phi)) & {a, y, j} or phi.has(Binder) else (phi, own)


def _gathered(term: Basic) -> Basic:
    """The term with its products multiplied out, so that a score cancels from a difference."""
    term = rebuild(term, _gathered)
    if isinstance(term, Comparison):
        return term.func(expand_mul(term.lhs - term.rhs), 0)
    return expand_mul(term) if term.is_Add and term.has(Entry) else term


def _limit_if_least(function: Expr, problem: Problem) -> Expr | None:
    """The limit at oo of a finite function of t, if no value is below it."""
    t = problem.t
    profile = profile_of(Definition(Kind.LOSS, "phi", (Argument(t),), function), problem.cell)
    if any(map(is_infinite, profile.pieces + profile.values)):
        return None
    if is_infinite(end := profile.limit(len(profile.knots), 1)):
        return None
    if any(signs.compare(value, end, profile.region) < 0 for value in profile.values):
        return None
    parts = zip(profile.pieces, profile.gaps, strict=True)
    return None if any(-1 in charts.chart(piece - end, t, gap).signs for piece, gap in parts) else end
