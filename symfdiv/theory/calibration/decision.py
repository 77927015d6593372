"""Try the methods in turn, on each cell of the parameters."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from sympy import Expr, Symbol

from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell
from symfdiv.exact.region import Split
from symfdiv.model.conditions import TRUE
from symfdiv.model.definition import Definition
from symfdiv.model.errors import Undecided
from symfdiv.model.limits import MAX_WRITTEN_CLASSES
from symfdiv.model.result import Form, Formula, step
from symfdiv.model.sentence import say
from symfdiv.theory.binary.entropy import LOSSES
from symfdiv.theory.calibration import binary, piecewise, search, separable
from symfdiv.theory.calibration.costs import Costs
from symfdiv.theory.calibration.findings import Failure, Proof
from symfdiv.theory.calibration.order import averaging
from symfdiv.theory.calibration.rules import proof_of, rolled
from symfdiv.theory.calibration.stationary import by_stationary_scores
from symfdiv.theory.calibration.strictness import Shape
from symfdiv.theory.derivation import Analysis, Trace, analyse
from symfdiv.theory.entropy import entropy
from symfdiv.theory.loss import loss as convex_loss
from symfdiv.theory.multiclass.risks.problem import Problem

Outcome = Proof | Failure | Undecided
Method = Callable[[], Proof | Failure | None]


def analysed(definition: Definition, p: Symbol, costs: Costs | None, searching: bool = True) -> Analysis:
    """A proof, a failure or an obstacle for each cell. With no costs they are zero-one.

    Without `searching`, the methods whose work grows fast with k are left out.
    """
    k: Expr = definition.classes
    if costs is None and k.is_Integer and k <= MAX_WRITTEN_CLASSES:
        costs = Costs.zero_one(int(k))
    source = None if definition.kind in LOSSES or k == 2 else entropy(definition)

    def methods(cell: Cell, trace: Trace) -> Iterator[Method]:
        if costs and k == 2:
            yield partial(binary.decide, definition, p, costs, cell, trace)
        if source and source.formula:
            yield from _rules_for_entropy(definition, source.formula, costs, cell)
            if searching and costs and not definition.parameters and source.formula.form is not Form.VARIATIONAL:
                yield partial(search.by_slopes, definition, costs)
                yield partial(_by_corners, definition, source.formula.shown.variable, costs)
        elif definition.kind in LOSSES and definition.size is not None:
            yield from _rules_for_loss(definition, p, costs, cell)
            if searching and costs and not definition.parameters:
                yield partial(piecewise.decide, definition, p, costs)
                yield partial(by_stationary_scores, definition, costs)
                yield partial(search.by_link, definition, costs)
                yield partial(search.by_lines, definition, p, costs)
                yield partial(search.by_enclosures, definition, p, costs)

    def work(cell: Cell, trace: Trace) -> Outcome:
        for method in methods(cell, trace):
            try:
                outcome = method()
            except Split as split:
                if split.symbol in definition.parameters:
                    raise
                continue
            except (Undecided, NotReal):
                continue
            if outcome is not None:
                trace.steps[:] = (*(source.steps if source else ()), *outcome.steps)
                return outcome
        trace.steps += source.steps if source else ()
        return Undecided("no rule proves this loss calibrated, and no witness against it was found")

    return analyse((definition,), work)


def _rules_for_loss(loss: Definition, p: Symbol, costs: Costs | None, cell: Cell) -> Iterator[Method]:
    yield lambda: _for_costs(proof_of(Problem.of(loss, p, cell)), costs, cell)
    if costs and not loss.parameters:
        yield lambda: separable.shared_kink(rolled(Problem.of(loss, p, cell)), costs)


def _rules_for_entropy(definition: Definition, formula: Formula, costs: Costs | None, cell: Cell) -> Iterator[Method]:
    """The convex loss is a term without the label, less the label's score, so it favours the top score."""
    shown = formula.shown

    def by_averaging() -> Proof | Failure | None:
        problem = rolled(Problem.of(shown, shown.variable, cell))
        last = averaging(Shape(problem, problem.loss.body)) if problem.loss.domain == TRUE else None
        return _for_costs(Proof((last,)), costs, cell) if last else None

    yield by_averaging
    if costs and not definition.parameters and formula.form is not Form.VARIATIONAL:
        yield partial(search.by_plateau, formula, costs)


def _by_corners(definition: Definition, p: Symbol, costs: Costs) -> Proof | Failure | None:
    """The exact method for piecewise-linear losses, on the convex loss of an entropy."""
    convex = search.formula_of(partial(convex_loss, shift=False), definition)
    return piecewise.decide(replace(convex.shown, body=convex.total), p, costs) if convex else None


def _for_costs(proof: Proof | None, costs: Costs | None, cell: Cell) -> Proof | Failure | None:
    """If a loss is calibrated for some costs, and they have one best decision, near the least risk that is on top."""
    if proof is None or costs is None:
        return proof if proof and proof.costs is None else None
    own = proof.costs or Costs.zero_one(costs.k)
    if own.is_like(costs, cell.region):
        return proof
    if cell.region.spans:
        return None
    served = say("the costs with the rows {}", own.rows) if proof.costs else say("zero-one costs")
    if (conflict := own.conflict(costs)) is None:
        text = "So the loss is calibrated for {}. A best decision for those is always best for the given ones too."
        return Proof((*proof.steps, step("costs", text, served)))
    text = "that class is on top near the least risk: the loss is calibrated for {}, for which it alone is best"
    return Failure(*conflict, say(text, served), proof.steps)
