"""A scoring rule that is the tangent plane of a concave function is proper, and that function is its entropy."""

from sympy import S

from symfdiv.convex.vector.closure import closed
from symfdiv.convex.vector.convexity import shape_steps
from symfdiv.exact import indexed
from symfdiv.exact.indexed.space import KINKS
from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import TRUE, And, Equal
from symfdiv.model.errors import BadInput
from symfdiv.model.nodes import Cases, Entry, ForAll, MaxOver, MinOver, Sign, Sorted
from symfdiv.model.result import step
from symfdiv.model.sentence import say
from symfdiv.model.status import Status
from symfdiv.model.terms import substitute
from symfdiv.theory.derivation import weakest
from symfdiv.theory.multiclass.risks.problem import Link, Problem, Solution

RANK = 60


def solve(problem: Problem) -> Solution | None:
    loss, p, i, y = problem.loss, problem.p, problem.i, problem.loss.label
    # A jump could make a prediction on the boundary better than those near it.
    if not problem.is_score or any(loss.variable in symbols_of(jump) for jump in loss.body.atoms(Cases, Sign)):
        return None
    truthful = loss.given({loss.variable: p})
    stated = ForAll(y, And(truthful.domain, truthful.real), problem.size)
    if closed(problem.as_entropy(S.Zero, stated), problem.cell).domain != TRUE:
        return None
    body = problem.tidy(problem.risk(p))
    slope = indexed.gradient(body, p, i, problem.size)
    tangent = body + substitute(slope, {i: y}) - problem.sum(Entry(p, i) * slope)
    if not indexed.is_zero(truthful.body - tangent, problem.space):
        return None
    try:
        concavity = shape_steps(problem.as_entropy(body), problem.cell)
    except BadInput:
        return None
    if weakest(concavity) is not Status.PROVED:
        return None
    truth = Equal(loss.variable, p)
    text = (
        "The rule is the tangent plane of H at {}, read off at the vertex of the label. A concave function lies below "
    )
    text += "its tangent planes, so the rule is proper: its risk is least at {}."
    steps = (step("truthful risk", "At {} the risk is {}. Call that H.", truth, body), *concavity)

    def link() -> Link | None:
        if body.has(MaxOver, MinOver, Sorted, *KINKS) or any(entry.args[1].is_Integer for entry in body.atoms(Entry)):
            return None
        note = say("The rule is proper, so the truth is a best prediction; the only one, if H is strictly concave.")
        return Link(Entry(p, i), Entry(p, i), (note,))

    return Solution(problem.entropy(body), (*steps, step("proper rule", text, loss.variable, truth)), link)
