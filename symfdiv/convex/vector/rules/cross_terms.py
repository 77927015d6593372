"""Where the entries sum to b, the products sum_{i<j} (u_i + u_j) x_i x_j are the separable sum_i u_i x_i (b - x_i).

With three entries, the products of any quadratic form are of that kind.
"""

from dataclasses import replace
from itertools import combinations

from sympy import Add, Expr, Matrix

from symfdiv.convex.vector.conjugate import solved
from symfdiv.convex.vector.linear import hessian_of
from symfdiv.convex.vector.problem import Conjugate, Problem, fixed_sums
from symfdiv.exact import signs
from symfdiv.model.result import step
from symfdiv.model.terms import gather

RANK = 21
_MAX_SIZE = 12


def rule(problem: Problem) -> Conjugate | None:
    levels = list(fixed_sums(problem).values())
    if not levels or not problem.is_short or not 2 < problem.size <= _MAX_SIZE:
        return None
    x, body = problem.variables, problem.written_out[0]
    if (hessian := hessian_of(body, x)) is None or hessian.is_diagonal():
        return None
    u, pairs = _shares(hessian), list(combinations(range(len(x)), 2))
    if any((hessian[i, j] - u[i] - u[j]).expand() != 0 for i, j in pairs):
        return None
    if any(signs.known_sign(hessian[i, i] - 2 * u[i], problem.region) != 1 for i in range(len(x))):
        return None  # a term of its own that is not strictly convex leaves no threshold
    body -= Add(*(hessian[i, j] * x[i] * x[j] for i, j in pairs))
    body += Add(*(share * entry * (levels[0] - entry) for share, entry in zip(u, x, strict=True)))
    body = gather(body.expand(), problem.x, len(x))
    found = solved(replace(problem, body=body))
    opening = step("cross terms", "Since the sum of the entries is fixed, the function is {}.", body)
    return found and found.after(opening)


def _shares(hessian: Matrix) -> list[Expr]:
    """The only u that can have u_i + u_j for the Hessian's entries off its diagonal."""
    first = (hessian[0, 1] + hessian[0, 2] - hessian[1, 2]) / 2
    return [first, *(entry - first for entry in hessian[0, 1:])]
