"""The entropy of a definition with a vector argument, of any kind."""

from dataclasses import replace

from sympy import Integer, factor, oo

from symfdiv.convex.vector.closure import closed
from symfdiv.convex.vector.convexity import shape_steps
from symfdiv.convex.writing import Written
from symfdiv.exact.cells import Cell
from symfdiv.exact.digits import decimals
from symfdiv.exact.indexed import Atoms
from symfdiv.exact.tidying import shortest
from symfdiv.model.conditions import TRUE
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Entry, K, Root, SumOver
from symfdiv.model.result import Result
from symfdiv.model.terms import substitute, write_out
from symfdiv.theory.binary.entropy import LOSSES
from symfdiv.theory.binary.maps import probability
from symfdiv.theory.derivation import Trace, derive
from symfdiv.theory.multiclass.risks.problem import Problem
from symfdiv.theory.multiclass.risks.search import solutions


def entropy_of(definition: Definition, joint: bool = False) -> Result:
    """`joint` is the convention by which a generator is read."""
    if definition.kind is Kind.GENERATOR:
        from symfdiv.theory.multiclass import generators

        return generators.entropy_of(definition, joint)
    p = probability(definition)

    def typed(cell: Cell, trace: Trace) -> Written:
        trace.steps += shape_steps(definition, cell)
        body = definition.body if definition.kind is Kind.ENTROPY else -definition.body
        return closed(replace(definition, kind=Kind.ENTROPY, body=body), cell)

    def least_risk(cell: Cell, trace: Trace) -> Written:
        problem = Problem.of(definition, p, cell)
        least = problem.least_risk
        trace.step("Bayes risk", "The entropy is the least conditional risk, {}.", least)
        found = next(solutions(problem), None)
        if found is None:
            trace.step("variational", "No rule gives a formula, so the infimum stays.")
            return Written(least, TRUE, least)
        trace.steps += found.steps
        if _is_unbounded(found.entropy, problem):
            trace.note("The loss is not bounded below: its entropy is {} at a vertex of the simplex.", -oo)
            if definition.kind is Kind.LOSS and definition.variable.name in ("p", "q"):
                trace.note("If {} holds probabilities, name the function S, or add --as score.", definition.variable)
        return _in_two_entries(found.entropy, problem) if problem.size == 2 else found.entropy

    head = definition.head(Kind.ENTROPY, "H", Argument(p, definition.classes, probability=True))
    return derive((definition,), head, least_risk if definition.kind in LOSSES else typed)


def _in_two_entries(entropy: Written, problem: Problem) -> Written:
    """p_1 p_2 for 1/sum_i(1/p_i): with two classes, a sum of reciprocals is written out."""
    body, first, second = entropy.body, Entry(problem.p, 1), Entry(problem.p, 2)
    if body.has(Root) or not any(total.body.as_numer_denom()[1].has(Entry) for total in body.atoms(SumOver)):
        return entropy
    atoms = Atoms(problem.space)
    in_first = atoms.show(factor(atoms.hide(write_out(body, {problem.p: (first, 1 - first)}))))
    return replace(entropy, body=shortest(body, substitute(in_first, {first - 1: -second, 1 - first: second})))


def _is_unbounded(entropy: Written, problem: Problem) -> bool:
    """Whether the entropy is seen to be -oo at the first or the last vertex, whatever the parameters."""
    total, size = entropy.total, problem.size
    if not total.has(-oo, oo) or total.free_symbols & problem.parameters:
        return False
    k = int(size) if size.is_Integer else max(3, problem.loss.least_size)
    vertices = (tuple(Integer(m == n) for m in range(k)) for n in (0, k - 1))
    try:
        return any(decimals(total, {problem.p: vertex, K: Integer(k)}, 3) == ["-oo"] for vertex in vertices)
    except Undecided:
        return False
