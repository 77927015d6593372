"""In the worker: `risk`, `quantize` and the value of a divergence, from a request to a page."""

import pickle
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from symfdiv.api.derive import Announce, read_operands
from symfdiv.api.measuring.tasks import Between, Names, OnTable, Quantize, Task
from symfdiv.api.request import Request
from symfdiv.api.setting import definition_at, entropy_for, formula_of, numeric_costs, numeric_prior
from symfdiv.experiments.assessment import Assessment, noted
from symfdiv.experiments.masses import Matrix
from symfdiv.experiments.quantizers.cells import read_labels
from symfdiv.experiments.quantizers.experiment import Experiment
from symfdiv.experiments.reading.names import matched
from symfdiv.experiments.reading.tables import kernel_of, table_of
from symfdiv.model.errors import BadInput
from symfdiv.model.status import Status
from symfdiv.render.markup import Format
from symfdiv.render.plain import sympy_object
from symfdiv.render.verbs.assessment import fields, rendered
from symfdiv.syntax import read_matrix


def page(announce: Announce, task: Task, format: Format, steps: bool) -> tuple[Status, str]:
    found = assess(announce, task)
    return found.source.status, rendered(found, format, steps)


def hold(announce: Announce, task: Task) -> tuple[Status, dict[str, Any], bytes]:
    """The status, the JSON fields, and the whole assessment for `render` and `exact`."""
    found = assess(announce, task)
    return found.source.status, fields(found), pickle.dumps(found)


def render(announce: Announce, held: bytes, format: Format, steps: bool) -> str:
    return rendered(pickle.loads(held), format, steps)


def exact(announce: Announce, held: bytes) -> dict[str, Any]:
    figures = pickle.loads(held).figures
    return {name: None if figure.exact is None else sympy_object(figure.exact) for name, figure in figures.items()}


def assess(announce: Announce, task: Task) -> Assessment:
    if isinstance(task, Between):
        from symfdiv.api.measuring.between import between

        return between(announce, task)
    experiment = _experiment(announce, task)
    joint, rows = experiment.joint, len(experiment.table.entries)
    if isinstance(task, Quantize):
        announce(f"searching for the best quantizer of {rows:,} outcomes")
        return experiment.quantize(task.cells, task.ordered, task.seed)
    announce("adding up the risks of the cells")
    if task.kernel is not None:
        kernel, order = kernel_of(task.kernel, experiment.table)
        found = experiment.assess(joint.through(kernel, order), kernel.headings, None)
        return replace(found, source=noted(found.source, *kernel.notes))
    if task.quantizer is not None:
        labels, names = read_labels(task.quantizer, rows)
        labels = labels[matched(task.names.quantizer, experiment.table.outcomes, rows, "the quantizer's outcomes")]
    else:
        labels, names = np.arange(rows), list(map(str, range(rows)))
    return experiment.assess(joint.quantized(labels), names, labels)


def _experiment(announce: Announce, task: OnTable) -> Experiment:
    prior = None if task.prior is None else numeric_prior(task.prior)
    table = table_of(task.table, _classes(task, prior))
    k, names = len(table.columns), ", ".join(table.headings[:6]) + ", ..." * (len(table.columns) > 6)
    found = f"{task.table.source} has {k} classes ({names})"
    for count, what in ((task.k, "-k gives"), (prior and len(prior), "the prior has")):
        if count not in (None, k):
            hint = "if the first column names the outcomes, head it 'outcome'" if count == k - 1 else None
            raise BadInput(f"{found}, but {what} {count}", hint=hint)
    if prior:
        prior = tuple(prior[n] for n in matched(task.names.prior, table.headings, k, "the prior's classes"))
    costs = None if task.costs is None else _in_order(numeric_costs(task.costs, k), task.names, table.headings)
    verb = type(task).__name__.lower()
    entropy = entropy_for(announce, definition_at(task.definition, k, task.kind, found), verb)
    return Experiment(entropy, formula_of(entropy), table, prior, costs, task.digits)


def _in_order(costs: Matrix, names: Names, classes: list[str]) -> Matrix:
    """Rows, and the columns that decide for a class, in the order of the classes."""
    rows = matched(names.cost_rows, classes, len(classes), "the classes of the costs")
    places = {name: n for n, name in enumerate(classes) if set(classes) <= set(names.cost_columns)}
    ranks = [places.get(name, len(classes)) for name in names.cost_columns or [""] * len(costs[0])]
    return tuple(tuple(costs[row][j] for j in np.argsort(ranks, kind="stable")) for row in rows)


def _classes(task: OnTable, prior: tuple[Fraction, ...] | None) -> int | None:
    """The number of classes, if the request shows it. It settles whether a first column of numbers is a class."""
    if task.k is not None or prior is not None:
        return len(prior) if prior and task.k is None else task.k
    if task.costs is not None:
        return len(read_matrix(task.costs))
    request = Request("entropy", [task.definition], kind=task.kind)
    with suppress(BadInput):  # it is reported once the table's classes are known
        classes = read_operands(request, multiclass=True)[0].classes
        return int(classes) if classes is not None and classes.is_Integer else None
    return None
