"""Losses in which the label only tilts a steep convex function that treats all scores alike."""

from sympy import Add, Expr, oo, preorder_traversal

from symfdiv.convex.convexity import is_convex_profile
from symfdiv.convex.slopes import slopes
from symfdiv.convex.vector.curvature import shaped
from symfdiv.convex.vector.setting import Setting
from symfdiv.exact import indexed
from symfdiv.exact.indexed import Space
from symfdiv.exact.indexed.space import KINKS
from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import TRUE
from symfdiv.model.nodes import Cases, Entry, MaxOver, MinOver, Optimum, Root, Sorted, SumOver
from symfdiv.model.result import step
from symfdiv.model.terms import substitute
from symfdiv.theory.calibration.curves import curve, ends
from symfdiv.theory.calibration.findings import Proof
from symfdiv.theory.calibration.separable import for_weights
from symfdiv.theory.calibration.strictness import is_symmetric
from symfdiv.theory.multiclass.risks.problem import Problem


def tilted(problem: Problem) -> Proof | None:
    """G(a) + <v_y, a>, where G is symmetric, convex, differentiable, and grows faster than any linear function.

    A given sum of the scores adds the same multiplier to every slope.
    """
    loss, i = problem.loss, problem.i
    a, y, space = loss.variable, loss.label, Space.of(loss, problem.cell)
    if problem.free_total is None or loss.real != TRUE or not _is_differentiable(loss.body, space):
        return None
    terms = [term for term in Add.make_args(indexed.normalised(loss.body, space)) if a in symbols_of(term)]
    common = Add(*(term for term in terms if y not in symbols_of(term)))
    slope = indexed.gradient(Add(*terms) - common, a, i, space)
    if a in symbols_of(slope) or not is_symmetric(common, problem.size):
        return None
    setting = Setting(frozenset({a}), space)
    if not any(
        _is_steep(term, problem) and shaped(common - term, 1, setting) is not None for term in Add.make_args(common)
    ):
        return None
    m = problem.tidy(SumOver(y, Entry(problem.p, y) * slope, TRUE, problem.size))
    template = "Up to a constant, the risk is {} plus a linear term with the slopes {}. The first part is symmetric, "
    template += "convex and differentiable, and outgrows the second. So the least risk is attained, "
    template += "and there the top score has the least slope."
    return for_weights(m, problem, (step("tilt", template, problem.lettered(common), problem.lettered(m)),))


def _is_differentiable(term: Expr, space: Space) -> bool:
    """For a formula that is real at all scores."""
    a = space.vectors[0].symbol
    moving = [part for part in preorder_traversal(term) if a in symbols_of(part)]
    return not any(
        isinstance(part, (*KINKS, Cases, Sorted, MaxOver, MinOver, Root, Optimum))
        or (part.is_Pow and not part.exp.is_Integer and indexed.known_sign(part.base, space) != 1)
        for part in moving
    )


def _is_steep(term: Expr, problem: Problem) -> bool:
    """Whether it is sum_i f(a_i) for a convex f whose slope takes every value."""
    a, t = problem.loss.variable, problem.t
    scale, total = term.as_independent(a, as_Add=False)
    if not isinstance(total, SumOver) or total.condition != TRUE:
        return False
    body = scale * substitute(total.body, {Entry(a, total.variable): t})
    if a in symbols_of(body):
        return False
    profile = curve(body, problem)
    return is_convex_profile(profile) and ends(slopes(profile).least) == (-oo, oo)
