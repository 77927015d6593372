"""inf of sum_i A_i a_i^2 + B_i a_i + C_i over the a with a given sum, for positive A_i: one multiplier settles it."""

from sympy import S

from symfdiv.exact import indexed
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import TRUE
from symfdiv.model.result import step
from symfdiv.model.terms import substitute
from symfdiv.theory.multiclass.risks.problem import Link, Problem, Solution
from symfdiv.theory.multiclass.risks.separation import separated

RANK = 30


def solve(problem: Problem) -> Solution | None:
    risk, t = separated(problem), problem.t
    if risk is None or risk.total is None or risk.bounds != TRUE or problem.is_score:
        return None
    if not all(function.is_polynomial(t) is True and function.as_poly(t) is not None for _, function in risk.terms):
        return None
    slope = derivative(risk.summand, t)
    bend = problem.tidy(derivative(slope, t))
    if t in symbols_of(bend) or indexed.known_sign(bend, problem.space) != 1:
        return None
    level, slope = (problem.tidy(substitute(part, {t: S.Zero})) for part in (risk.summand, slope))
    give = problem.tidy(problem.sum(1 / bend))
    excess = problem.tidy(risk.total + problem.sum(slope / bend))
    entropy = problem.entropy(risk.constant + problem.sum(level - slope**2 / (2 * bend)) + excess**2 / (2 * give))
    best = problem.tidy((excess / give - slope) / bend)
    template = (
        "The risk is {}, a convex quadratic. Among scores with sum {} it is least where all its slopes are equal, at "
        "the scores {}. Its value there is {}."
    )
    steps = (step("quadratic risk", template, risk.risk, risk.total, best, entropy.body),)
    return Solution(entropy, steps, lambda: Link(best, best) if problem.is_positive(bend) else None)
