"""From cells to a rule: boxes of tallies that give the sample's cells their best decisions, and cover all others."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, count, pairwise, permutations
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from symfdiv.experiments.detection.rules import Clause, Condition, Rule, Vote
from symfdiv.experiments.detection.votes import Poll
from symfdiv.experiments.detection.wiring import Sensor, Wiring
from symfdiv.experiments.floats import Floats, Indices

Span = tuple[float, float]
"""lo < tally <= hi."""
_ALL: Span = (-np.inf, np.inf)
_STRAY = 0.01
"""Cells with at most this share of a box's rows get no clause of their own, unless it saves two standard errors."""


class _Box(NamedTuple):
    spans: tuple[Span, ...]
    decision: int


def rule_of(learned: Wiring | Poll, names: Sequence[str], costs: Floats) -> Rule:
    """`costs[y, j]` is the cost of decision j at class y."""
    ordered = sorted(learned.thresholds)
    levels = {own: _level(learned.sensors[own.sensor], own.cut) for own in ordered}
    thresholds = {names[own.sensor]: tuple(levels[t] for t in ordered if t.sensor == own.sensor) for own in ordered}
    votes = [
        tuple(Vote(names[own.sensor], levels[own], w > 0, abs(w)) for own, w in zip(ordered, weights, strict=True) if w)
        for weights in zip(*(own.weights for own in ordered), strict=True)
    ]
    # A negative weight is a vote for being below, which raises the tally by as much.
    raised = np.array([sum(vote.weight for vote in own if not vote.above) for own in votes], dtype=np.intp)
    titles = (name for n in count() for letter in ascii_uppercase if (name := letter + str(n or "")) not in names)
    if isinstance(learned, Poll):
        tallies = dict(zip(titles, votes, strict=False))
        return _of_poll(Rule(thresholds, tallies, ()), learned.bounds + raised, learned.counts @ costs, costs)
    whole = (_ALL,) * len(votes)
    boxes = _merged(_boxes(learned.tallies + raised, learned.counts, costs, whole, np.zeros(costs.shape[1])))
    needed = [n for n, own in enumerate(votes) if not _is_level(own) and any(box.spans[n] != _ALL for box in boxes)]
    named = dict(zip(needed, titles, strict=False))
    clauses = []
    for spans, decision in sorted(boxes):
        bounded = [(n, span) for n, span in enumerate(spans) if span != _ALL]
        found = [Condition(named[n], *span) if n in named else _on_column(votes[n], span) for n, span in bounded]
        if all(lo < hi for _, lo, hi in _joined(found)):
            clauses.append(Clause(_joined(found), decision))
    return Rule(thresholds, {title: votes[n] for n, title in named.items()}, tuple(clauses))


def _of_poll(rule: Rule, bounds: Indices, expected: Floats, costs: Floats) -> Rule:
    """The rule with its clauses. `expected[n, j]` is the cost of decision j in cell n."""
    titles = list(rule.tallies)
    if len(titles) == 1:
        spans = pairwise([-np.inf, *bounds[:-1].tolist(), np.inf])
        boxes = _merged([_Box((span,), int(own.argmin())) for span, own in zip(spans, expected, strict=True)])
        clauses = [Clause((Condition(titles[0], *span),) * (span != _ALL), to) for (span,), to in sorted(boxes)]
        return replace(rule, clauses=tuple(clauses))
    pairs = {(y, j): f"{titles[y]} - {titles[j]}" for y, j in permutations(range(len(titles)), 2)}
    clauses = [
        Clause(
            tuple(
                Condition(name, int(bounds[y] - bounds[j]) - (y < j), np.inf)
                for (i, j), name in pairs.items()
                if i == y
            ),
            int((own + costs[y] / 2).argmin()),  # half a row of its own class breaks a tie
        )
        for y, own in enumerate(expected)
    ]
    differences = {name: (titles[y], titles[j]) for (y, j), name in pairs.items()}
    return replace(rule, clauses=tuple(clauses), differences=differences)


def _level(sensor: Sensor, cut: int) -> float:
    """A short decimal near the middle of the two readings that the cut parts."""
    lo, hi = map(float, sensor.values[cut - 1 : cut + 1])
    middle = lo / 2 + hi / 2
    options = (0.0, *(float(f"{middle:.{digits}g}") for digits in range(1, 18)))
    return next((level for level in options if abs(level - middle) <= (hi - lo) / 4 and lo <= level < hi), lo)


def _is_level(votes: Sequence[Vote]) -> bool:
    """Whether the tally is a monotone function of one column."""
    return len({(vote.column, vote.above) for vote in votes}) == 1


def _on_column(votes: Sequence[Vote], span: Span) -> Condition:
    ends = [-np.inf, *(vote.threshold for vote in votes), np.inf]
    passed = np.cumsum([0, *(vote.weight for vote in votes)])
    tally = passed if votes[0].above else passed[-1] - passed
    inside = np.flatnonzero((tally > span[0]) & (tally <= span[1]))
    return Condition(votes[0].column, ends[inside[0]], ends[inside[-1] + 1])


def _joined(conditions: Sequence[Condition]) -> tuple[Condition, ...]:
    """Two tallies may be levels of one column."""
    joined: dict[str, Condition] = {}
    for name, lo, hi in conditions:
        old = joined.get(name, Condition(name, *_ALL))
        joined[name] = Condition(name, max(lo, old.lo), min(hi, old.hi))
    return tuple(joined.values())


def _boxes(tallies: Indices, counts: Indices, costs: Floats, spans: tuple[Span, ...], around: Floats) -> list[_Box]:
    """Split until one decision serves every cell. A tie goes to the decision that is best `around` the box."""
    expected = counts @ costs
    total = expected.sum(axis=0)
    slack = 1e-12 * total.max()
    decision = int(np.where(total <= total.min() + slack, around, np.inf).argmin())
    dissenting = expected[:, decision] > expected.min(axis=1) + slack
    savings = costs[:, decision] - costs[:, expected[dissenting].argmin(axis=1)].T
    rows = counts[dissenting]
    if rows.sum() <= _STRAY * counts.sum() and (rows * savings).sum() <= 2 * np.sqrt((rows * savings**2).sum()):
        return [_Box(spans, decision)]
    n, level = min(_splits(tallies, expected))[1:]
    lower, (lo, hi) = tallies[:, n] <= level, spans[n]
    return [
        box
        for side, span in ((lower, (lo, level)), (~lower, (level, hi)))
        for box in _boxes(
            tallies[side], counts[side], costs, (*spans[:n], span, *spans[n + 1 :]), total + 1e-6 * around
        )
    ]


def _splits(tallies: Indices, expected: Floats) -> Iterator[tuple[float, int, int]]:
    """Gini's impurity of the cells' best decisions, weighted by what is at stake; the tally; and its level."""
    stakes = np.diff(np.sort(expected, axis=1)[:, :2], axis=1) + 1e-9 * expected.max()
    wishes = np.eye(expected.shape[1])[expected.argmin(axis=1)] * stakes
    for n, column in enumerate(tallies.T):
        values = np.unique(column)
        for below, above in pairwise(values):
            sides = wishes[column <= below].sum(axis=0), wishes[column > below].sum(axis=0)
            yield -sum(float(side @ side / side.sum()) for side in sides), n, int(below + above - 1) // 2


def _merged(boxes: list[_Box]) -> list[_Box]:
    """Two boxes with one decision become one, if their union is a box."""
    while True:
        for first, second in combinations(sorted(boxes), 2):
            differ = [n for n, (a, b) in enumerate(zip(first.spans, second.spans, strict=True)) if a != b]
            if first.decision == second.decision and len(differ) == 1:
                n = differ[0]
                if first.spans[n][1] == second.spans[n][0]:
                    spans = (*first.spans[:n], (first.spans[n][0], second.spans[n][1]), *first.spans[n + 1 :])
                    boxes = [box for box in boxes if box not in (first, second)] + [_Box(spans, first.decision)]
                    break
        else:
            return boxes
