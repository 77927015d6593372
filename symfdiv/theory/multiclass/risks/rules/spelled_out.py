"""A loss that is typed with one term for each of a_1, ..., a_k has sums, which the other rules know."""

from sympy import Tuple

from symfdiv.convex.vector.conjugate import problem_of
from symfdiv.convex.vector.rules.spelled_out import Roller
from symfdiv.model.nodes import Entry
from symfdiv.theory.multiclass.risks.problem import Problem, Solution
from symfdiv.theory.multiclass.risks.search import solutions

RANK = 85


def solve(problem: Problem) -> Solution | None:
    loss = problem.loss
    parts = Tuple(loss.body, loss.domain, loss.real)
    if not problem.size.is_Integer or not _has_literal_entry(parts):
        return None
    rolled = Roller(problem_of(loss, problem.p, problem.cell, problem.i)).rolled(parts)
    if _has_literal_entry(rolled):
        return None
    return next(solutions(problem.with_loss(body=rolled[0], domain=rolled[1], real=rolled[2])), None)


def _has_literal_entry(parts: Tuple) -> bool:
    return any(entry.args[1].is_Integer for entry in parts.atoms(Entry))
