"""Where the conjugate of a closed function is differentiable, its gradient is the one maximiser."""

from dataclasses import replace

from sympy import factor_terms

from symfdiv.convex.vector.conjugate import solved
from symfdiv.convex.vector.problem import Conjugate, Problem, exactly
from symfdiv.exact.derivative import derivative
from symfdiv.exact.tidying import shortest
from symfdiv.model.conditions import AtLeast, AtMost, Equal
from symfdiv.model.nodes import Node
from symfdiv.model.result import step
from symfdiv.model.terms import coordinates, gather, unname, write_out

RANK = 95


def rule(problem: Problem) -> Conjugate | None:
    if problem.index is None or not problem.is_short or (found := solved(replace(problem, index=None))) is None:
        return None
    size = int(problem.size)
    duals = coordinates(problem.y, size)
    value = write_out(unname(found.value.body), {problem.y: duals})
    if value.has(Node) or value.is_infinite or found.value.domain.has(Equal):
        return None
    if found.ties and found.value.domain.has(AtLeast, AtMost):  # on its boundary the gradient need not be the shortest
        return None
    slopes = [derivative(value, dual) for dual in duals]
    entries = [gather(shortest(slope, factor_terms(slope.together())), problem.y, size) for slope in slopes]
    closing = step("gradient", "Inside its domain the conjugate is smooth, and its gradient is the one maximiser.")
    return replace(found, maximiser=exactly(problem.by_index(entries)), steps=(*found.steps, closing))
