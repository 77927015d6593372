"""A function that no rule knows as it is written may be known once its sums are multiplied out."""

from dataclasses import replace

from sympy import Basic, Expr

from symfdiv.convex.vector.conjugate import solved
from symfdiv.convex.vector.domains import simplex
from symfdiv.convex.vector.problem import Conjugate, Problem
from symfdiv.exact.indexed import Space, Vector, normalised
from symfdiv.exact.indexed.jumps import tests
from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import TRUE, conjuncts
from symfdiv.model.nodes import Extremum, Max, MaxOver, MinOver, Reduction
from symfdiv.model.result import step
from symfdiv.model.terms import rebuild, substitute

RANK = 70


def rule(problem: Problem) -> Conjugate | None:
    x, size = problem.x, problem.size
    if problem.is_expanded or not problem.body.has(Reduction):
        return None
    on_simplex = set(conjuncts(simplex(x, problem.j, size))) <= set(problem.conditions)
    on_simplex &= not any(x in symbols_of(test) for test in tests(problem.body))  # a jump on its boundary would be lost
    space = Space.over(Vector.simplex(x, size) if on_simplex else Vector(x, size), region=problem.region)
    body = normalised(_joined(problem.body, size), space)
    found = solved(replace(problem, body=body, is_expanded=True)) if body != problem.body else None
    return found and found.after(step("expansion", "The function is {}.", body))


def _joined(term: Basic, size: Expr) -> Basic:
    """An extremum over all entries but the last takes in the last, if that stands beside it."""
    term = rebuild(term, lambda arg: _joined(arg, size))
    kind = MaxOver if isinstance(term, Max) else MinOver
    for part in term.args if isinstance(term, Extremum) else ():
        if isinstance(part, kind) and part.args[2:] == (TRUE, size - 1):
            last = substitute(part.body, {part.variable: size})
            if last in term.args:
                return term.func(kind(*part.args[:3], size), *(arg for arg in term.args if arg not in (part, last)))
    return term
