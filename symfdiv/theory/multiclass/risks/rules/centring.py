"""A loss that ignores a shift of all scores has the same least risk among the scores that sum to 0."""

from dataclasses import replace

from symfdiv.model.conditions import TRUE, Equal
from symfdiv.model.nodes import Entry
from symfdiv.model.result import step
from symfdiv.theory.multiclass.risks.problem import Problem, Solution
from symfdiv.theory.multiclass.risks.search import solutions
from symfdiv.theory.multiclass.risks.separation import separated

RANK = 55


def solve(problem: Problem) -> Solution | None:
    loss, a = problem.loss, problem.loss.variable
    if problem.is_score or loss.domain != TRUE or loss.real != TRUE:
        return None
    constraint = Equal(problem.lettered(problem.sum(Entry(a, problem.i))), 0)
    centred = problem.with_loss(domain=constraint)
    if separated(centred) is None or not problem.ignores_shifts():
        return None
    found = next(solutions(centred), None)
    opening = step("centring", "A shift of all scores changes no loss, so we may take {}.", constraint)
    return found and replace(found, steps=(opening, *found.steps))
