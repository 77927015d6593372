"""A piecewise-linear loss or step loss for a given number of classes, solved exactly by the polyhedral engine."""

from sympy import Integer, oo

from symfdiv.convex import polyhedral
from symfdiv.convex.writing import Written
from symfdiv.model.conditions import And
from symfdiv.model.errors import BadInput
from symfdiv.model.limits import MAX_WRITTEN_CLASSES
from symfdiv.model.terms import coordinates, substitute, write_out
from symfdiv.theory.multiclass.risks.problem import LEAST_NORM, Link, Problem, Solution

RANK = 80


def solve(problem: Problem) -> Solution | None:
    loss, size = problem.loss, problem.size
    if not size.is_Integer or size > MAX_WRITTEN_CLASSES:
        return None
    scores = coordinates(loss.variable, int(size))
    labels = [{loss.label: Integer(n + 1)} for n in range(int(size))]
    losses, domains = (
        [write_out(substitute(part, label), {loss.variable: scores}) for label in labels]
        for part in (loss.body, And(loss.domain, loss.real))
    )
    constraint = And(*domains, *[polyhedral.simplex(scores)] * problem.is_score)
    risk = polyhedral.bayes_risk(losses, scores, constraint, problem.p)
    if risk is None:
        return None
    if risk.body is oo:
        raise BadInput("the domain is empty: no decision has a finite loss at every label")

    def link() -> Link | None:
        best = polyhedral.least_scores(risk, losses, scores, constraint)
        if best is None:
            return None
        return Link(best.at(problem.i), best.at(problem.i), (LEAST_NORM,), best.steps)

    return Solution(Written(risk.body, risk.domain, risk.total), risk.steps, link)
