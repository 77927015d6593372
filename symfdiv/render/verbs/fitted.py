"""A learned rule and its errors, as a page or as JSON. It needs no SymPy."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from symfdiv.experiments.detection.rules import Condition, Rule, Vote
from symfdiv.experiments.detection.samples import Sample
from symfdiv.experiments.floats import Floats
from symfdiv.experiments.reading.sheets import listed
from symfdiv.model.status import Status
from symfdiv.render.markup import Format, Row, escape, page, record


class Learned(NamedTuple):
    """What the worker process answers."""

    rule: Rule
    risk: float
    """The empirical risk of the definition."""
    costs: Floats
    rows: Mapping[Format, Sequence[Row]]
    """The input, the notes and the steps of its entropy."""
    fields: Mapping[str, Any]


class Scores(NamedTuple):
    """Of the rule on one sample."""

    rows: int
    wrong: int
    cost: float | None
    """The mean; None if a label has no costs."""

    @property
    def error(self) -> float:
        return self.wrong / self.rows


@dataclass(frozen=True)
class Consistency:
    """The engine's answers. Calibration is None where it has no meaning, as with a decision to abstain."""

    equivalent: Status
    calibrated: Status | None
    is_trivial: bool
    """One decision is best for every class."""

    @property
    def holds(self) -> bool | None:
        if self.is_trivial:
            return True
        if Status.REFUTED in (self.equivalent, self.calibrated):
            return False
        return True if self.equivalent is self.calibrated is Status.PROVED else None

    def words(self, task: str) -> str:
        if self.is_trivial:
            return "consistent: one decision is always best, so no quantizer matters."
        ways = {Status.PROVED: "is", Status.REFUTED: "is not"}
        facts = [f"{ways.get(self.equivalent, 'may or may not be')} equivalent to the {task} loss"]
        facts += [f"{ways.get(self.calibrated, 'may or may not be')} calibrated for it"] if self.calibrated else []
        verdict = {True: "consistent", False: "not consistent", None: "undecided"}[self.holds]
        text = f"{verdict}: the loss {', and '.join(facts)}."
        if self.equivalent is Status.REFUTED:
            return f"{text} However large the sample, it may prefer a quantizer that is worse for the task."
        return text + " Calibration is not defined with extra decisions." * (self.calibrated is None)


@dataclass(frozen=True, eq=False)
class Findings:
    learned: Learned
    train: Sample
    test: Sample
    levels: int
    origin: str
    """Where the held-out rows come from."""
    has_costs: bool
    consistency: Consistency

    @property
    def decisions(self) -> list[str]:
        """The classes, and then any further columns of the costs."""
        extra = range(len(self.train.classes), self.learned.costs.shape[1])
        return [*self.train.classes, *(f"decision {n + 1}" for n in extra)]

    def scores(self, sample: Sample) -> Scores:
        decided = self.learned.rule.decide(sample.columns, len(sample))
        cost = float(self.learned.costs[sample.labels, decided].mean()) if sample.labels.min() >= 0 else None
        return Scores(len(sample), int((decided != sample.labels).sum()), cost)

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys((*self.train.notes, *self.test.notes)))

    @property
    def verdict(self) -> str:
        return self.consistency.words("cost-weighted" if self.has_costs else "zero-one")


def rendered(found: Findings, format: Format, steps: bool) -> str:
    if format is Format.JSON:
        return _as_json(found, steps)

    def escaped(row: Row) -> Row:
        table = [[escape(" ".join(cell.split()), format) for cell in cells] for cells in row.table]
        return Row(row.label, escape(row.words, format), table=table)

    given = found.learned.rows[format]
    first, last = ([row for row in given if (row.label == "steps") is late] for late in (False, True))
    return page([*first, *map(escaped, _rows(found)), *last * steps, Row("status", Status.NUMERICAL)], format)


def _rows(found: Findings) -> Iterator[Row]:
    rule, train, test = found.learned.rule, found.scores(found.train), found.scores(found.test)
    yield Row("data", f"{train.rows:,} rows to learn from, and {test.rows:,} {found.origin}")
    yield Row("classes", ", ".join(found.train.classes) + ", in the order of the costs" * found.has_costs)
    yield from (Row("note", note) for note in found.notes)
    words = f"{len(rule.thresholds)} of {len(found.train.names)} in use, with at most {found.levels} levels each"
    cuts = [[name, ", ".join(map(_number, levels))] for name, levels in rule.thresholds.items()]
    if cuts:
        yield Row("sensors", f"{words}:", table=[["column", "thresholds"], *cuts])
    else:
        yield Row("sensors", f"none of {listed(found.train.names)} lowers the risk by enough to tell from chance")
    for name, votes in rule.tallies.items():
        yield Row("tally", f"{name} = {' + '.join(map(_vote, votes)) or 0}")
    places = rule.clause_of(found.train.columns, train.rows)
    table, whole = [["if", "decide", "rows", "wrong"]], {*rule.tallies, *rule.differences}
    for n, (conditions, decision) in enumerate(rule.clauses):
        labels = found.train.labels[places == n]
        words = " and ".join(_condition(part, part.name in whole) for part in conditions) or "always"
        table.append([words, found.decisions[decision], f"{len(labels):,}", f"{(labels != decision).sum():,}"])
    yield Row("rule", "with its counts in the training rows:", table=table)
    yield Row("risk", f"{found.learned.risk + 0.0:.6g} for the input's loss, in training")
    yield Row("error", f"{_share(train)} in training, and {_share(test)} held out")
    if found.has_costs:
        held = "unknown" if test.cost is None else f"{test.cost:.4g}"
        yield Row("cost", f"{train.cost:.4g} a row in training, and {held} held out")
    yield Row("verdict", found.verdict)


def _share(scores: Scores) -> str:
    return f"{scores.error:.4g} ({scores.wrong:,} of {scores.rows:,})"


def _number(value: float) -> str:
    """It reads back as the same float."""
    return repr(float(value) + 0.0).removesuffix(".0")


def _vote(vote: Vote) -> str:
    weight = f"{vote.weight}*" * (vote.weight != 1)
    return f"{weight}[{vote.column} {'>' if vote.above else '<='} {_number(vote.threshold)}]"


def _condition(condition: Condition, whole: bool) -> str:
    name, lo, hi = condition
    if np.isinf(lo):
        return f"{name} {'=' if whole and hi == 0 else '<='} {_number(hi)}"
    if np.isinf(hi):
        return f"{name} >= {_number(lo + 1)}" if whole else f"{name} > {_number(lo)}"
    if whole:
        return f"{name} = {_number(hi)}" if lo + 1 == hi else f"{_number(lo + 1)} <= {name} <= {_number(hi)}"
    return f"{_number(lo)} < {name} <= {_number(hi)}"


def _as_json(found: Findings, steps: bool) -> str:
    rule, train, test = found.learned.rule, found.scores(found.train), found.scores(found.test)
    given, consistency = found.learned.fields, found.consistency
    numbers = {"train_error": train.error, "test_error": test.error, "risk": found.learned.risk}
    costs = {"train_task_risk": train.cost, "task_risk": test.cost} if found.has_costs else {}

    def bound(value: float) -> str:
        return _number(value).replace("inf", "oo")

    return record(
        Status.NUMERICAL,
        classes=len(found.train.classes),
        inputs=given["inputs"],
        steps=given["steps"] if steps else [],
        notes=[*given["notes"], *found.notes],
        class_names=found.train.classes,
        columns=found.train.names,
        levels=found.levels,
        thresholds={name: list(map(_number, levels)) for name, levels in rule.thresholds.items()},
        tallies={
            name: [vote._asdict() | {"threshold": _number(vote.threshold)} for vote in votes]
            for name, votes in rule.tallies.items()
        },
        rule=[
            {
                "if": [{"name": name, "above": bound(lo), "at_most": bound(hi)} for name, lo, hi in conditions],
                "decide": found.decisions[decision],
            }
            for conditions, decision in rule.clauses
        ],
        train_rows=train.rows,
        test_rows=test.rows,
        **{name: None if value is None else f"{value + 0.0:.15g}" for name, value in (numbers | costs).items()},
        consistent=consistency.holds,
        equivalent=consistency.equivalent,
        calibrated=consistency.calibrated,
        verdict=found.verdict,
    )
