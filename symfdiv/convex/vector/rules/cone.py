"""A symmetric, positively homogeneous g on x >= 0 is known from the simplex.

Its conjugate is 0 where the conjugate on the simplex is at most 0, and oo elsewhere.
"""

from dataclasses import replace

from sympy import S, Symbol, Tuple

from symfdiv.convex.vector.conjugate import solved
from symfdiv.convex.vector.problem import Conjugate, Problem, sorted_conditions, without_sum
from symfdiv.convex.vector.symmetry import degree_of, is_symmetric
from symfdiv.convex.writing import Written
from symfdiv.model.conditions import TRUE, And, AtLeast, AtMost, Equal, Greater, conjuncts
from symfdiv.model.nodes import Cases, Optimum
from symfdiv.model.result import step

RANK = 59


def rule(problem: Problem) -> Conjugate | None:
    x, v = problem.x, Symbol("@v")
    constant, body = problem.body.as_independent(x, as_Add=True)
    if not is_symmetric(Tuple(body, *problem.conditions), x, problem.size):
        return None  # one entry stands out, and the section at it reads better
    if degree_of(body, x) != 1 or degree_of(And(*problem.conditions), x) is None:
        return None
    if {AtLeast(v, 0), Greater(v, 0)}.isdisjoint(conjuncts(sorted_conditions(problem, v)[0])):
        return None
    body, domain = without_sum(problem, Tuple(body, And(*problem.conditions)), S.One)
    plane = Equal(problem.summed(problem.entry), 1)
    found = solved(replace(problem, body=body, conditions=(*conjuncts(domain), plane), index=None))
    if found is None or found.value.total.has(Optimum) or found.assumptions != TRUE:
        return None
    inside = And(found.value.domain, AtMost(found.value.body, 0))
    value = Written(-constant, inside, Cases(-constant, AtMost(found.value.total, 0), S.Infinity))
    opening = step("cone", "The function is positively homogeneous, so we first take {}.", plane)
    closing = step("indicator", "The objective scales with the point, so it is unbounded unless {}.", inside)
    return Conjugate(value, problem.at_index(S.Zero), (opening, *found.steps, closing), ties=True)
