"""A constant on the simplex: the best p sits on the top scores, so the conjugate is max_j y_j, less the constant."""

from symfdiv.convex.vector.domains import simplex
from symfdiv.convex.vector.problem import Conjugate, Problem, exactly
from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import TRUE, And, Equal
from symfdiv.model.nodes import Cases, MaxOver
from symfdiv.model.result import step

RANK = 1


def rule(problem: Problem) -> Conjugate | None:
    if problem.x in symbols_of(problem.body) or problem.body.is_infinite:
        return None
    if And(*problem.conditions) != simplex(problem.x, problem.j, problem.size):
        return None
    top = MaxOver(problem.j, problem.score, TRUE, problem.size)
    leads = Cases(1, Equal(problem.score, top), 0)
    vertex = step(
        "vertex", "The objective is linear, so it is largest at a vertex, where the inner product is {}.", top
    )
    return Conjugate(exactly(top - problem.body), problem.at_index(leads / problem.summed(leads)), (vertex,), ties=True)
