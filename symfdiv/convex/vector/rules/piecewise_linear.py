"""A piecewise-linear function of a fixed number of variables, with rational coefficients, is solved in fractions."""

from sympy import Tuple, oo

from symfdiv.convex import polyhedral
from symfdiv.convex.reading import EmptyDomain
from symfdiv.convex.vector.problem import Conjugate, Problem, exactly
from symfdiv.convex.writing import Written
from symfdiv.model.conditions import And
from symfdiv.model.nodes import Reduction

RANK = 20
_MAX_SIZE = 12


def rule(problem: Problem) -> Conjugate | None:
    if not problem.is_short or (problem.size > _MAX_SIZE and Tuple(problem.body).has(Reduction)):
        return None
    body, conditions = problem.written_out
    function = body, problem.variables, And(*conditions)
    found = polyhedral.conjugate(*function, problem.y if problem.sortable else tuple(problem.duals))
    if found is None:
        return None
    if found.body is -oo:
        raise EmptyDomain
    value = Written(found.body, found.domain, found.total)
    if problem.index is None:
        return Conjugate(value, None, found.steps)
    is_convex = problem.is_convex or ((shape := polyhedral.convexity(*function)) is not None and shape.holds)
    best = polyhedral.least_slope(found) if is_convex else polyhedral.least_maximiser(found, *function)
    if best is None:
        return None
    entry = (
        best.at(problem.index) if problem.sortable else problem.by_index([best.at(y.args[1]) for y in problem.duals])
    )
    return Conjugate(value, exactly(entry), (*found.steps, *best.steps), ties=True)
