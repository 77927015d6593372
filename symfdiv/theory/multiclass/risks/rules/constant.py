"""A loss that does not depend on the decision, as at the end of a parameter's range. The centre has the least norm."""

from symfdiv.convex.vector.domains import holds_inside
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.exact.region import symbols_of
from symfdiv.model.result import step
from symfdiv.theory.multiclass.risks.problem import LEAST_NORM, Link, Problem, Solution

RANK = 5


def solve(problem: Problem) -> Solution | None:
    loss, total = problem.loss, problem.total
    if loss.variable in symbols_of(loss.body) or total is None:
        return None
    centre = total / problem.size
    if not holds_inside(with_entries(loss.real, loss.variable, lambda _: centre), problem.space):
        return None
    entropy = problem.entropy(problem.risk())
    reason = step("constant loss", "Every decision has the risk {}.", entropy.body)
    return Solution(entropy, (reason,), lambda: Link(centre, centre, (LEAST_NORM,)))
