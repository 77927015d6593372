"""The entropy of a convex loss L, left as inf_b sum_j p_j L(b, j), has (-H)*(y) = inf_b max_j y_j + L(b, j).

The simplex is compact and the risk is convex in b and linear in p, so Sion's theorem lets the two optima change places.
"""

from sympy import Symbol

from symfdiv.convex.vector.convexity import is_proved_convex
from symfdiv.convex.vector.domains import simplex
from symfdiv.convex.vector.problem import Conjugate, Problem, exactly, per_entry
from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import TRUE, And
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.nodes import Infimum, MaxOver, SumOver
from symfdiv.model.result import step
from symfdiv.model.terms import substitute

RANK = 5


def rule(problem: Problem) -> Conjugate | None:
    least, v, j = -problem.body, Symbol("@"), problem.j
    if not isinstance(least, Infimum) or And(*problem.conditions) != simplex(problem.x, j, problem.size):
        return None
    b = problem.new(f"{least.variable} b q")
    risk, domain = (substitute(part, {least.variable: b}) for part in least.args[1:3])
    term = per_entry(problem, risk, v) if isinstance(risk, SumOver) else None
    if term is None or v in symbols_of(term / v) or problem.x in symbols_of(domain):
        return None
    loss = Definition(Kind.LOSS, "L", (Argument(b, least.args[3]),), term / v, j, problem.size, domain)
    if not is_proved_convex(loss, problem.cell):
        return None
    value = Infimum(b, MaxOver(j, problem.score + term / v, TRUE, problem.size), domain, least.args[3])
    text = "The loss is convex, so the supremum over the simplex goes inside the infimum, and is then at a vertex: {}."
    return Conjugate(exactly(value), None, (step("minimax", text, value),))
