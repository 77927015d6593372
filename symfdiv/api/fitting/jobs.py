"""In the worker: learning a rule with a definition's entropy, and what the theory says of that."""

import json
from dataclasses import replace
from functools import lru_cache

import numpy as np

from symfdiv.api.derive import Announce, verb_function
from symfdiv.api.fitting.verb import Task
from symfdiv.api.setting import definition_at, entropy_for, formula_of, numeric_costs
from symfdiv.experiments.detection.fusion import rule_of
from symfdiv.experiments.detection.learning import learn
from symfdiv.experiments.detection.samples import Sample
from symfdiv.experiments.masses import CellRisk, Costs, cost_entropy, homogeneous
from symfdiv.experiments.reading.sheets import listed
from symfdiv.model.definition import Definition
from symfdiv.model.errors import BadInput
from symfdiv.model.result import Form
from symfdiv.model.sentence import Sentence, say
from symfdiv.model.status import Status
from symfdiv.render.data import as_json
from symfdiv.render.markup import Format
from symfdiv.render.report import prose_for, rows_of
from symfdiv.render.verbs.fitted import Learned
from symfdiv.syntax import read_definition, read_matrix

_PADDING = 0.5


def _definition(task: Task, classes: tuple[str, ...]) -> Definition:
    found = f"the data have {len(classes)} classes ({listed(classes)})"
    if task.k not in (None, len(classes)):
        raise BadInput(f"{found}, but -k gives {task.k}")
    return definition_at(task.definition, len(classes), task.kind, found)


def learned(announce: Announce, task: Task, sample: Sample) -> Learned:
    k, definition = len(sample.classes), _definition(task, sample.classes)
    costs = Costs.zero_one(k) if task.costs is None else Costs(np.array(numeric_costs(task.costs, k), dtype=float))
    entropy = entropy_for(announce, definition, "fit")
    risk, notes = _finite(homogeneous(formula_of(entropy)), k, len(sample))
    announce(f"learning from {len(sample):,} rows")
    found = learn(
        sample.readings, sample.labels, k, task.levels, risk, costs, formula_of(entropy).form is not Form.CLOSED
    )
    source = replace(entropy, formula=None, notes=(*entropy.notes, *notes))
    return Learned(
        rule_of(found, sample.names, costs.matrix),
        float(risk(found.counts.astype(float)).sum()) / len(sample),
        costs.matrix,
        {format: list(rows_of(source, (), prose_for(source, format), True))[:-1] for format in Format},
        {key: value for key, value in json.loads(as_json(source, (), True)).items() if value is not None},
    )


def _finite(risk: CellRisk, k: int, rows: int) -> tuple[CellRisk, list[Sentence]]:
    """Where the entropy is -oo at a vertex, any cell of one class would be a best quantizer."""
    if np.isfinite(risk(np.eye(k))).all():
        return risk, []
    if not np.isfinite(risk(rows * np.eye(k) + _PADDING)).all():
        hint = "choose a loss that is bounded below, such as hinge or logistic"
        raise BadInput(
            "the least risk is -oo for some probabilities inside the simplex, so it has no minimiser", hint=hint
        )
    note = say("The entropy is -oo on a cell that lacks a class, so each cell gets half a row more of every class.")
    return lambda masses: risk(masses + _PADDING * masses.any(axis=1, keepdims=True)), [note]


def answer(announce: Announce, task: Task, classes: tuple[str, ...], question: str) -> Status | None:
    """Of `equiv` with the task's own loss, or of `calibrated`. None if it does not apply to these costs."""
    announce("deciding whether the loss is consistent")
    return _answer(_definition(task, classes), task.costs, len(classes), question)


@lru_cache(maxsize=64)
def _answer(definition: Definition, matrix: str | None, k: int, question: str) -> Status | None:
    """Remembered, since one loss is often fitted to many samples."""
    costs = None if matrix is None else numeric_costs(matrix, k)
    if question == "equiv":
        task = cost_entropy(costs).shown if costs else read_definition("H(p) = 1 - max_i(p_i)", k=k)
        return verb_function("equiv")(definition, task).status
    if costs and len(costs[0]) > k:
        return None
    return verb_function("calibrated")(definition, read_matrix(matrix) if matrix else None).status
