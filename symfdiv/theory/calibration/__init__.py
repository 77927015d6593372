"""Is deciding by the largest score calibrated? It is if, at every p, a wrong class on top keeps the risk above H(p).

`binary` and `piecewise` decide that exactly. Otherwise `rules` may prove the loss calibrated for some costs, which
`costs` compares with the given ones, and `search` looks for a witness. One k, or one value of a parameter, refutes.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from sympy import Symbol

from symfdiv.convex.trees import as_condition
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell
from symfdiv.exact.region import Split
from symfdiv.model.conditions import FALSE, TRUE, And, Equal, Or
from symfdiv.model.definition import Definition
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.limits import MAX_WRITTEN_CLASSES
from symfdiv.model.nodes import K
from symfdiv.model.result import Form, Point, Posterior, Result, Setting, step
from symfdiv.model.sentence import Sentence, say
from symfdiv.model.status import Status
from symfdiv.theory.binary.entropy import LOSSES
from symfdiv.theory.binary.maps import probability
from symfdiv.theory.calibration import binary, notes, piecewise, search
from symfdiv.theory.calibration.costs import Costs
from symfdiv.theory.calibration.findings import Failure, Proof, verdict
from symfdiv.theory.calibration.instances import instances
from symfdiv.theory.calibration.order import averaging
from symfdiv.theory.calibration.rules import proof_of
from symfdiv.theory.calibration.strictness import Shape
from symfdiv.theory.derivation import Analysis, Trace, analyse, weakest
from symfdiv.theory.entropy import entropy
from symfdiv.theory.inputs import verb
from symfdiv.theory.loss import loss
from symfdiv.theory.multiclass.risks.problem import Problem
from symfdiv.theory.reading import require_kind

__all__ = ["calibrated"]

Outcome = Proof | Failure | Undecided


@verb
def calibrated(definition: Definition, costs: tuple[Point, ...] | None = None) -> Result:
    require_kind(definition, "calibrated")
    asked = None if costs is None else Costs.checked(costs)
    if asked and definition.classes == K and asked.k >= definition.least_size:
        definition = definition.with_size(asked.k)
    if asked and definition.classes != asked.k:
        raise BadInput(say("the costs are for {} classes, but {} is not", str(asked.k), definition.name))
    p = probability(definition)
    analysis = _analysed(definition, p, asked)
    reading = [say("The {} stands for its convex loss.", definition.kind.value)] * (definition.kind not in LOSSES)
    base = analysis.result(notes=(*reading, *analysis.notes))
    if all(isinstance(leaf.outcome, Proof) for leaf in analysis.cases):
        said = (*base.notes, notes.consistency(definition, p, asked))
        return replace(base, verdict=verdict(definition, asked, None, p), notes=said)
    held: list[Setting] = []
    doubts = [leaf.cell for leaf in analysis.cases if not isinstance(leaf.outcome, Proof)]
    for setting in instances(definition, doubts):
        fixed = definition.given(dict(setting))
        try:
            outcome = (_analysed(fixed, p, asked) if setting else analysis).cases[0].outcome
        except (BadInput, Undecided):  # a value at which the formula is nowhere real is no counterexample
            continue
        if isinstance(outcome, Failure) and weakest(analysis.steps) is Status.PROVED:
            said = (*base.notes, *_where_it_holds(analysis, held), *notes.recovery(fixed, p))
            answer, witness = verdict(definition, asked, outcome, p), Posterior(outcome.p, parameters=setting)
            return replace(
                base, status=Status.REFUTED, verdict=answer, witness=witness, notes=said, steps=outcome.steps
            )
        held += [setting] * isinstance(outcome, Proof)
    blocked = (leaf.outcome.reason for leaf in analysis.cases if isinstance(leaf.outcome, Undecided))
    reason = next(blocked, say("calibration seems to fail, but no witness could be checked"))
    return replace(
        base, status=Status.UNDECIDED, verdict=reason, notes=(*base.notes, *_where_it_holds(analysis, held)), steps=()
    )


def _where_it_holds(analysis: Analysis, held: list[Setting]) -> list[Sentence]:
    proved = as_condition(
        analysis.tree, lambda leaf: leaf.outcome and (TRUE if isinstance(leaf.outcome, Proof) else FALSE)
    )
    found = Or(proved, *(And(*(Equal(*pair) for pair in setting)) for setting in held))
    return [say("It is calibrated for {}.", found)] * (found != FALSE)


def _analysed(definition: Definition, p: Symbol, costs: Costs | None) -> Analysis:
    """A proof, a failure or an obstacle for each cell of the parameters."""
    given = costs or (
        Costs.zero_one(int(k)) if (k := definition.classes).is_Integer and k <= MAX_WRITTEN_CLASSES else None
    )
    source = None if definition.kind in LOSSES or definition.classes == 2 else entropy(definition)

    def work(cell: Cell, trace: Trace) -> Outcome:
        blocked = Undecided("no rule proves this loss calibrated, and no witness against it was found")
        for method in _methods(definition, source, p, given, cell, trace):
            try:
                outcome = method()
            except Split as split:
                if split.symbol in definition.parameters:
                    raise
            except (Undecided, NotReal):
                pass
            else:
                if outcome is not None:
                    trace.steps[:] = (*(source.steps if source else ()), *outcome.steps)
                    return outcome
        trace.steps[:] = source.steps if source else ()
        return blocked

    return analyse((definition,), work)


def _methods(
    definition: Definition, source: Result | None, p: Symbol, costs: Costs | None, cell: Cell, trace: Trace
) -> Iterator[Callable[[], Proof | Failure | None]]:
    if costs and costs.k == 2:
        yield lambda: binary.decide(definition, p, costs, cell, trace)
    if definition.size is None or (source is None and definition.kind not in LOSSES):
        return
    formula = source and source.formula
    if formula is None:
        yield lambda: _for_costs(proof_of(Problem.of(definition, p, cell)), costs, cell)
    else:
        yield lambda: _for_costs(_of_entropy(formula.shown, cell), costs, cell)
    if costs is None or definition.parameters:
        return
    if formula is None:
        yield lambda: piecewise.decide(definition, p, costs)
        yield lambda: search.by_link(definition, costs) or search.by_lines(definition, p, costs)
    elif formula.form is not Form.VARIATIONAL:
        yield lambda: search.by_plateau(formula, costs) or search.by_link(definition, costs)
        yield (
            lambda: (
                (convex := search.formula_of(partial(loss, shift=False), definition))
                and piecewise.decide(replace(convex.shown, body=convex.total), p, costs)
            )
        )


def _of_entropy(shown: Definition, cell: Cell) -> Proof | None:
    """The convex loss is a term without the label, less the label's score, so it favours the top score."""
    problem = Problem.of(shown, shown.variable, cell)
    last = averaging(Shape(problem, problem.loss.body)) if problem.loss.domain == TRUE else None
    return last and Proof((last,))


def _for_costs(proof: Proof | None, costs: Costs | None, cell: Cell) -> Proof | Failure | None:
    """If a loss is calibrated for some costs, and they have one best decision, near the least risk that is on top."""
    if proof is None or costs is None:
        return proof if proof and proof.costs is None else None
    own = proof.costs or Costs.zero_one(costs.k)
    if own.is_like(costs, cell.region):
        return proof
    if cell.region.spans:
        return None
    served = say("the costs {}", own.rows) if proof.costs else say("zero-one costs")
    if (conflict := own.conflict(costs)) is None:
        text = "So the loss is calibrated for {}. A best decision for those is always best for the given ones too."
        return Proof((*proof.steps, step("costs", text, served)))
    reason = say(
        "the loss is calibrated for {}, which make that class the only best one, so it is on top near the least risk",
        served,
    )
    return Failure(*conflict, reason, proof.steps)
