"""A loss that is least, for every label, where all scores are equal: a constant, or an error that ties escape."""

from sympy import oo

from symfdiv.convex.vector.domains import holds_inside
from symfdiv.exact import indexed
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.exact.indexed.normal import NOT_REAL
from symfdiv.exact.region import symbols_of
from symfdiv.model.result import step
from symfdiv.theory.multiclass.risks.problem import LEAST_NORM, Link, Problem, Solution
from symfdiv.theory.multiclass.risks.separation import has_jumps

RANK = 5


def solve(problem: Problem) -> Solution | None:
    loss, a, total = problem.loss, problem.loss.variable, problem.total
    if total is None or (a in symbols_of(loss.body) and not has_jumps(loss)):
        return None
    centre = total / problem.size
    if not holds_inside(with_entries(loss.real, a, lambda _: centre), problem.space):
        return None
    anywhere = problem.space_of(indexed.Vector(a, problem.size))
    least = indexed.normalised(with_entries(loss.body, a, lambda _: centre), anywhere)
    if least.has(oo, -oo, *NOT_REAL) or not indexed.is_nonnegative(loss.body - least, anywhere):
        return None
    entropy = problem.entropy(problem.with_loss(body=least).risk())
    reason = step("equal scores", "Equal scores have the loss {}, and no decision has a lower one.", least)
    return Solution(entropy, (reason,), lambda: Link(centre, centre, (LEAST_NORM,)))
