"""Is deciding by the largest score calibrated? It is if, at every p, a wrong class on top keeps the risk above H(p).

`binary` and `piecewise` decide that exactly. Otherwise `rules` may prove the loss calibrated for some costs, which
`costs` compares with the given ones; `search` and `stationary` look for a witness. One k, or one value of a parameter,
refutes.
"""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Symbol

from symfdiv.convex.trees import as_condition
from symfdiv.model.conditions import FALSE, TRUE, And, Equal, Or
from symfdiv.model.definition import Definition
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.nodes import K
from symfdiv.model.result import Point, Posterior, Result, Setting
from symfdiv.model.sentence import Sentence, say
from symfdiv.model.status import Status
from symfdiv.theory.binary.entropy import LOSSES
from symfdiv.theory.binary.maps import probability
from symfdiv.theory.calibration import notes
from symfdiv.theory.calibration.costs import Costs
from symfdiv.theory.calibration.decision import Outcome, analysed
from symfdiv.theory.calibration.findings import Failure, Proof, verdict
from symfdiv.theory.calibration.instances import FEW, MANY, instances
from symfdiv.theory.derivation import Analysis, weakest
from symfdiv.theory.inputs import verb
from symfdiv.theory.reading import require_kind

__all__ = ["calibrated"]


@verb
def calibrated(definition: Definition, costs: tuple[Point, ...] | None = None) -> Result:
    require_kind(definition, "calibrated")
    asked = None if costs is None else Costs.checked(costs)
    if asked and definition.classes == K and asked.k >= definition.least_size:
        definition = definition.with_size(asked.k)
    if asked and definition.classes != asked.k:
        raise BadInput(say("the costs are for {} classes, but {} is for another number", str(asked.k), definition.name))
    p = probability(definition)
    analysis = analysed(definition, p, asked)
    reading = [say("The {} stands for its convex loss.", definition.kind.value)] * (definition.kind not in LOSSES)
    base = analysis.result(notes=(*reading, *analysis.notes))
    if all(isinstance(leaf.outcome, Proof) for leaf in analysis.cases):
        said = (*base.notes, notes.consistency(definition, p, asked))
        return replace(base, verdict=verdict(definition, asked, None), notes=said)
    held: list[Setting] = []
    for setting, outcome in _trials(definition, p, asked, analysis):
        if isinstance(outcome, Failure) and weakest((*analysis.steps, *outcome.steps)) is Status.PROVED:
            recovery = notes.recovery(definition.given(dict(setting)), p, setting)
            said = (*base.notes, *_where_it_holds(analysis, held), *recovery)
            answer, witness = verdict(definition, asked, outcome), Posterior(outcome.p, parameters=setting)
            return replace(
                base, status=Status.REFUTED, verdict=answer, witness=witness, notes=said, steps=outcome.steps
            )
        held += [setting] * (isinstance(outcome, Proof) and weakest(outcome.steps) is Status.PROVED)
    blocked = (leaf.outcome.reason for leaf in analysis.cases if isinstance(leaf.outcome, Undecided))
    reason = next(blocked, say("calibration seems to fail, but no witness could be checked"))
    return replace(
        base, status=Status.UNDECIDED, verdict=reason, notes=(*base.notes, *_where_it_holds(analysis, held)), steps=()
    )


def _trials(
    definition: Definition, p: Symbol, costs: Costs | None, analysis: Analysis
) -> Iterator[tuple[Setting, Outcome]]:
    """The outcome at some values of k and of the parameters. Many classes are tried only if few are no obstacle."""
    doubts = [leaf.cell for leaf in analysis.cases if not isinstance(leaf.outcome, Proof)]
    for sizes in (FEW, MANY) if definition.classes == K else (FEW,):
        is_open = False
        for setting in instances(definition, doubts, sizes):
            try:
                found = analysed(definition.given(dict(setting)), p, costs, sizes == FEW) if setting else analysis
            except (BadInput, Undecided):  # a value at which the formula is nowhere real is no counterexample
                continue
            yield setting, found.cases[0].outcome
            is_open |= isinstance(found.cases[0].outcome, Undecided)
        if is_open:
            return


def _where_it_holds(analysis: Analysis, held: list[Setting]) -> list[Sentence]:
    proved = as_condition(
        analysis.tree, lambda leaf: leaf.outcome and (TRUE if isinstance(leaf.outcome, Proof) else FALSE)
    )
    found = Or(proved or FALSE, *(And(*(Equal(*pair) for pair in setting)) for setting in held))
    return [say("It is calibrated for {}.{}", found, " Only some values were tried." * bool(held))] * (found != FALSE)
