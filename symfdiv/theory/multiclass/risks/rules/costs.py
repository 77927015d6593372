"""A loss that charges the largest, or the sum, of the costs c(y, j) >= 0 of the top-scoring classes j.

A tie only adds costs, so one class should lead alone: H(p) = min_j sum_y p_y c(y, j).
"""

from sympy import Expr

from symfdiv.convex.writing import Written
from symfdiv.exact import indexed
from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import TRUE, AtLeast, AtMost, Equal
from symfdiv.model.nodes import Cases, Entry, MaxOver, MinOver, SumOver
from symfdiv.model.result import step
from symfdiv.model.sentence import say
from symfdiv.model.terms import substitute
from symfdiv.theory.multiclass.risks.problem import Link, Problem, Solution

RANK = 35


def solve(problem: Problem) -> Solution | None:
    loss, i, y = problem.loss, problem.i, problem.loss.label
    total = problem.free_total
    if total is None or loss.real != TRUE or (cost := _cost(problem)) is None:
        return None
    expected = SumOver(y, Entry(problem.p, y) * cost, TRUE, problem.size)
    if not indexed.is_nonnegative(cost, problem.space) and min(problem.signs_of(expected), default=-1) < 0:
        return None
    least = problem.over(MinOver, expected)
    body = problem.lettered(least)
    template = "If class {} alone has the top score, the risk is {}. A tie only adds costs, so the least risk is {}."

    def link() -> Link:
        scores = problem.first_of(Equal(expected, least)) + (total - 1) / problem.size
        return Link(scores, scores, (say("Any scores in which a cheapest class leads alone are as good as these."),))

    return Solution(Written(body, TRUE, body), (step("cheapest decision", template, i, expected, body),), link)


def _cost(problem: Problem) -> Expr | None:
    """c(y, i), if the loss has the shape."""
    a, node = problem.loss.variable, problem.loss.body
    if not isinstance(node, MaxOver | SumOver) or node.args[2:] != (TRUE, problem.size):
        return None
    cost, flag = node.body.as_independent(a, as_Add=False)
    if not isinstance(flag, Cases) or flag.args[2:] != (0,) or a in symbols_of(flag.args[0]):
        return None
    own, top = Entry(a, node.variable), problem.over(MaxOver, Entry(a, problem.i))
    space = indexed.Space.ambient(problem.loss, problem.cell)
    tests = (AtLeast(own, top), Equal(own, top), AtMost(top, own), Equal(top, own))
    if indexed.normalised(flag.args[1], space) not in (indexed.normalised(test, space) for test in tests):
        return None
    return substitute(cost * flag.args[0], {node.variable: problem.i})
