"""The best decision of a loss with many classes; for an entropy or a generator, the best scores of its convex loss."""

from sympy import Expr

from symfdiv.convex.vector.conjugate import ambient_set
from symfdiv.convex.writing import Written
from symfdiv.exact.cells import Cell
from symfdiv.exact.region import is_infinite
from symfdiv.model.conditions import TRUE, And, Equal, Greater
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.nodes import Cases, Entry, ForAll, SumOver
from symfdiv.model.result import CANDIDATE, Result
from symfdiv.model.terms import fresh
from symfdiv.theory.binary.entropy import LOSSES
from symfdiv.theory.binary.maps import probability
from symfdiv.theory.derivation import Trace, derive
from symfdiv.theory.multiclass.entropy import head_of
from symfdiv.theory.multiclass.risks.problem import Problem
from symfdiv.theory.multiclass.risks.search import attempt, solutions


def link_of(definition: Definition) -> Result:
    if definition.kind not in LOSSES:
        return _of_entropy(definition)
    p = probability(definition)
    i = fresh("i j l", definition.symbols | {p})

    def work(cell: Cell, trace: Trace) -> Written:
        problem = Problem.of(definition, p, cell)
        for solution in solutions(problem):
            if is_infinite(solution.entropy.body):
                raise BadInput("no decision is best: the risk is not bounded below at any probabilities")
            if (best := attempt(problem, solution.link)) is not None:
                trace.steps += (*solution.steps, *best.steps)
                trace.notes += best.notes
                accepts = _accepts(problem, solution.entropy.total)
                return Written(problem.lettered(best.body), TRUE, problem.lettered(best.total), accepts)
        raise Undecided("no rule gives a formula for the best decision of this loss")

    return derive((definition,), head_of(definition, Kind.PLAIN, f"{definition.variable}*", p, i), work)


def _accepts(problem: Problem, least: Expr) -> Expr:
    """1 if the candidate is a decision, and its risk is the least."""
    loss = problem.loss.given({problem.loss.variable: CANDIDATE})
    y, size = loss.label, loss.size
    risk = SumOver(y, Cases(Entry(problem.p, y) * loss.body, Greater(Entry(problem.p, y), 0), 0), TRUE, size)
    return Cases(1, And(ambient_set(loss, problem.i), ForAll(y, loss.domain, size), Equal(risk, least)), 0)
