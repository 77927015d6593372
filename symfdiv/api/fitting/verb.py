"""`fit`: thresholds for sensors, and a rule that fuses their messages, learned from labelled data."""

import os
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np

from symfdiv.api import worker
from symfdiv.api.arguments import matrix_text
from symfdiv.api.request import DEFAULT_TIMEOUT, Operand, checked_format, require_whole
from symfdiv.api.shown import Shown
from symfdiv.api.verbs import Input, operand
from symfdiv.experiments.detection.rules import Rule
from symfdiv.experiments.detection.samples import held_out_sample, readings_of, training_sample
from symfdiv.experiments.reading.frames import sheet_of
from symfdiv.experiments.reading.sheets import Sheet
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.status import Status
from symfdiv.render.verbs.fitted import Consistency, Findings, rendered

_LABEL = "the labels"
"""The name of a column of labels that was given apart."""
_QUESTION_TIMEOUT = 5.0
"""Seconds for each question of the verdict, which should not hold up the rule."""


@dataclass(frozen=True)
class Task:
    definition: Operand
    levels: int = 2
    costs: str | None = None
    seed: int = 0
    k: int | None = None
    kind: str | None = None

    def __post_init__(self) -> None:
        require_whole("number of levels", self.levels, 2)
        require_whole("seed", self.seed, 0)


def fitted(
    task: Task,
    data: Sheet,
    label: str,
    columns: Sequence[str],
    test: Sheet | None,
    timeout: float,
    watcher: worker.Watcher | None = None,
) -> Findings:
    sample = training_sample(data, label, columns)
    if test is None:
        (train, held), origin = sample.split(task.seed), f"held out at random (seed {task.seed})"
    else:
        train, held, origin = sample, held_out_sample(test, label, sample), f"held out in {test.source}"
    deadline = time.monotonic() + timeout
    learned = worker.run("fitting.jobs.learned", task, train, timeout=timeout, watcher=watcher)

    def answer(question: str) -> Any:
        left = min(max(deadline - time.monotonic(), 1e-3), _QUESTION_TIMEOUT * max(1, timeout / DEFAULT_TIMEOUT))
        try:
            return worker.run("fitting.jobs.answer", task, train.classes, question, timeout=left, watcher=watcher)
        except Undecided:
            return Status.UNDECIDED

    is_trivial = bool((learned.costs == learned.costs.min(axis=1, keepdims=True)).all(axis=0).any())
    consistency = Consistency(answer("equiv"), answer("calibrated"), is_trivial)
    return Findings(learned, train, held, int(task.levels), origin, task.costs is not None, consistency)


class Fit(Shown):
    """A learned rule, with its errors."""

    def __init__(self, found: Findings, decisions: Sequence[Any], layouts: Sequence[Sequence[str]]) -> None:
        """Each of the `layouts` names the columns of a bare array that has as many."""
        self._found, self._decisions, self._layouts = found, decisions, layouts
        train, test = found.scores(found.train), found.scores(found.test)
        self.rule: Rule = found.learned.rule
        self.thresholds: Mapping[str, tuple[float, ...]] = self.rule.thresholds
        self.classes: list[Any] = list(decisions[: len(found.train.classes)])
        """In the order of the costs."""
        self.risk: float = found.learned.risk
        """The empirical risk of the definition, on the training rows."""
        self.train_error: float = train.error
        self.test_error: float = test.error
        self.task_risk: float | None = test.cost if found.has_costs else None
        """The mean cost on the held-out rows."""
        self.train_task_risk: float | None = train.cost if found.has_costs else None
        self.consistent: bool | None = found.consistency.holds
        """None if it is undecided."""
        self.verdict: str = found.verdict

    def predict(self, data: Any) -> Any:
        """An array with each row's decision. A bare array has the columns that `fit` got, or just the sensors."""
        sheet = _sheet(data, "the data")
        if _is_bare(data):
            header = next((names for names in self._layouts if len(names) == len(sheet.header)), None)
            if header is None:
                raise BadInput(f"the rule takes rows of {len(self._layouts[0])} columns, not {len(sheet.header)}")
            sheet = replace(sheet, header=header)
        used = list(self.thresholds)
        chosen = self.rule.decide(dict(zip(used, readings_of(sheet, used), strict=True)), len(sheet))
        alike = len(set(map(type, self._decisions))) == 1
        return np.array(self._decisions, dtype=None if alike else object)[chosen]

    def render(self, format: str = "text", steps: bool = False) -> str:
        """What the command line prints: `text`, `latex`, `markdown` or `json`."""
        return rendered(self._found, checked_format(format), steps)


def _is_bare(data: Any) -> bool:
    return not (isinstance(data, str | os.PathLike | Mapping) or hasattr(data, "columns"))


def _sheet(data: Any, what: str, labels: Any = None) -> Sheet:
    """A bare array's columns are x0, x1, ..., and a vector is one column."""
    if _is_bare(data) and len(data) and np.ndim(next(iter(data))) == 0:
        data = np.asarray(data)[:, None]
    sheet = sheet_of(data, what)
    if _is_bare(data):
        sheet = replace(sheet, header=[f"x{n}" for n in range(len(sheet.header))])
    if labels is None:
        return sheet
    (column,) = sheet_of({_LABEL: _vector(labels)}, _LABEL).columns
    if len(column) != len(sheet):
        raise BadInput(f"there are {len(column):,} labels for the {len(sheet):,} rows of {what}")
    return replace(sheet, header=[*sheet.header, _LABEL], columns=[*sheet.columns, column])


def _vector(labels: Any) -> Any:
    array = np.asarray(labels, dtype=None if hasattr(labels, "dtype") else object)
    return array[:, 0] if array.shape[1:] == (1,) else array


def _name(column: Any, data: Any, sheet: Sheet) -> str:
    """A whole number is a position in a bare array."""
    if not (_is_bare(data) and isinstance(column, Integral)):
        return str(column)
    header = [name for name in sheet.header if name != _LABEL]
    if not -len(header) <= int(column) < len(header):
        raise BadInput(f"the data have {len(header)} columns, so none has the position {column}")
    return header[int(column)]


def _originals(found: Findings, sheet: Sheet, name: str, given: Any) -> list[Any]:
    """Each decision as the caller wrote its label: a number stays a number."""
    if given is None:
        return found.decisions
    texts, values = sheet.texts(sheet.find(name)), _vector(given)
    labels = [values[[texts.index(text)]].tolist()[0] for text in found.train.classes]
    return labels + found.decisions[len(labels) :]


def fit(
    definition: Input,
    data: Any,
    label: Any,
    *,
    columns: str | Iterable[Any] | None = None,
    levels: int = 2,
    test: Any = None,
    costs: str | Iterable[Iterable[Any]] | None = None,
    seed: int = 0,
    k: int | None = None,
    kind: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Fit:
    """Minimise the definition's empirical risk over each sensor's thresholds and the rule that fuses them.

    `data` is a file's name, a data frame, a mapping of columns or an array. `label` names one of its columns, or is the
    labels themselves; `test` is then a pair too. Without `test`, a quarter of the rows is held out.
    """
    task = Task(operand(definition), levels, matrix_text(costs), seed, k, kind)
    apart = isinstance(label, Iterable) and not isinstance(label, str)
    sheet = _sheet(data, "the data", label if apart else None)
    name = _LABEL if apart else _name(label, data, sheet)
    listed = [columns] if isinstance(columns, str) else () if columns is None else columns
    chosen = [_name(column, data, sheet) for column in listed]
    held = None
    if test is not None:
        if apart and not (isinstance(test, tuple) and len(test) == 2):
            raise BadInput("the labels are given apart, so `test` must be a pair: the data and its labels")
        rows, labels = test if apart else (test, None)
        held = _sheet(rows, "the test data", labels)
        if _is_bare(rows) and len(held.header) != len(sheet.header):
            raise BadInput("the test data must have as many columns as the data")
        held = replace(held, header=sheet.header) if _is_bare(rows) else held
    found = fitted(task, sheet, name, chosen, held, timeout)
    if apart or isinstance(data, str | os.PathLike):
        given = label if apart else None
    elif _is_bare(data):
        given = [row[sheet.find(name)] for row in data]
    else:
        given = data[list(getattr(data, "columns", data))[sheet.find(name)]]
    unlabelled = [column for n, column in enumerate(sheet.header) if n != sheet.find(name)]
    layouts = [unlabelled, found.train.names, *[sheet.header] * (not apart)]
    return Fit(found, _originals(found, sheet, name, given), layouts)
