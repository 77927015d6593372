"""A convex quadratic inside a function or a condition is a sum of squares of forms, which can be the variables."""

from dataclasses import replace

from sympy import Add, Basic, Matrix, Tuple

from symfdiv.convex.vector.conjugate import solved
from symfdiv.convex.vector.linear import hessian_of, squares_of
from symfdiv.convex.vector.problem import Conjugate, Problem, part_of
from symfdiv.model.conditions import Comparison
from symfdiv.model.result import step
from symfdiv.model.terms import rebuild

RANK = 57


def rule(problem: Problem) -> Conjugate | None:
    if not problem.is_short or problem.is_expanded:
        return None
    variables, (body, conditions) = problem.variables, problem.written_out

    def completed(term: Basic) -> Basic:
        if isinstance(term, Comparison) and hessian_of(gap := term.lhs - term.rhs, variables) is not None:
            constant, moving = completed(gap).as_independent(*variables, as_Add=True)
            return term.func(moving, -constant)
        hessian = hessian_of(term, variables) if term.is_Add else None
        if hessian is None or not all(entry.is_Rational for entry in hessian):
            return rebuild(term, completed)
        for sense in (1, -1):
            gradient = Matrix([sense * term.diff(variable).expand() for variable in variables])
            if squares := squares_of(sense * hessian, gradient, problem.region):
                curved = Add(*(sense * pivot / 2 * (form / pivot).expand() ** 2 for pivot, form in squares if pivot))
                return curved + (term - curved).expand()
        return term

    before = Tuple(body, *conditions)
    if (after := completed(before)) == before:
        return None
    found = solved(
        replace(part_of(problem, after[0], after[1:], variables), is_expanded=True, sortable=problem.sortable)
    )
    return found and found.after(step("squares", "We complete the squares in {}.", after[0]))
