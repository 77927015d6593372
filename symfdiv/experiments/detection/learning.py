"""Empirical risk minimisation for decentralized detection (Nguyen, Wainwright and Jordan, 2009).

With a free discriminant in each cell, the least empirical risk of a quantizer is the sum of H~ over its cells' counts.
`growing` finds the size and the wiring that the sample supports; the thresholds are then moved to minimise that sum.
Where a vote of many sensors predicts the labels better, that sum chooses among the `votes` instead.
"""

from collections.abc import Sequence
from math import log

import numpy as np

from symfdiv.experiments.detection.growing import Describer, shortest
from symfdiv.experiments.detection.votes import Poll, Voters
from symfdiv.experiments.detection.wiring import Score, Sensor, Threshold, Wiring, scored
from symfdiv.experiments.floats import Floats, Indices
from symfdiv.experiments.masses import CellRisk, Costs
from symfdiv.experiments.quantizers.runs import best_runs

_BINS = 512
_PASSES = 8
_SETTLED = 1e-3
"""Of the information. A pass that gains no more is the last."""
_IF_DEAR = 2, 12
"""Passes and bins."""
_FEW = 3
"""With at most so many thresholds, the descent is also restarted from other positions."""
_RESTARTS = 40_000
"""Restarts times rows."""


def learn(
    readings: Floats, labels: Indices, classes: int, levels: int, risk: CellRisk, task: Costs, dear: bool = False
) -> Wiring | Poll:
    """`readings` has a row for each sensor. A threshold that lowers neither the risk nor the `task`'s is dropped.

    A `dear` risk solves an equation for each value, so fewer positions are compared.
    """
    start = Wiring.empty([Sensor(row) for row in readings], labels, classes)
    describer = Describer(start, levels)
    scores = _summed(_remembered(risk) if dear else risk), describer.labels
    wiring = shortest(start, describer)
    if polls := _polls(start, describer, describer.length(wiring), task.matrix):
        return min(polls, key=lambda poll: scored(scores[0], poll.counts))
    if len({own.sensor for own in wiring.thresholds}) == 1 and not dear:
        wiring = _of_one_sensor(start, wiring, risk)
    best = _descended(wiring, scores, dear)
    for other in () if dear else _restarts(best):
        found = _descended(other, scores, dear)
        best = found if _is_lower(found, best, scores[0]) else best
    for n in reversed(range(len(best.thresholds))):
        rest = best.minus(n)
        if not any(_is_lower(best, rest, score) for score in (scores[0], _summed(task))):
            best = rest
    return best.tidied()


def _polls(start: Wiring, describer: Describer, length: float, costs: Floats) -> list[Poll]:
    """Those of the best vote, if it saves more `length` than a lucky sensor and cut could for each class."""
    k = start.classes
    if 2 < k < costs.shape[1]:  # only the classes have tallies
        return []
    voters = Voters(start, describer.levels, describer.labels)
    design = voters.design()
    if design is None or design.length + (k - 1) * log(len(start.labels) * len(start.sensors)) > length:
        return []
    stakes = (costs - costs.min(axis=1, keepdims=True)).sum(axis=1)
    return [poll for poll in voters.polls(design, stakes + 1e-9 * (stakes.max() or 1)) if poll.thresholds]


def _summed(risk: CellRisk) -> Score:
    def score(counts: Indices) -> Floats:
        masses = counts.reshape(len(counts), -1).T.astype(float)
        return risk(masses).reshape(counts.shape[1:]).sum(axis=0)

    return score


def _remembered(risk: CellRisk) -> CellRisk:
    known: dict[tuple[float, ...], float] = {}

    def risks(masses: Floats) -> Floats:
        cells = list(map(tuple, masses.tolist()))
        if new := [cell for cell in dict.fromkeys(cells) if cell not in known]:
            known.update(zip(new, risk(np.array(new)), strict=True))
        return np.array([known[cell] for cell in cells])

    return risks


def _is_lower(first: Wiring, second: Wiring, score: Score) -> bool:
    own, other = first.cost(score), second.cost(score)
    return own < other - 1e-10 * max(abs(own), abs(other))


def _of_one_sensor(start: Wiring, wiring: Wiring, risk: CellRisk) -> Wiring:
    """The best runs of its readings, by dynamic programming."""
    n = wiring.thresholds[0].sensor
    grid = np.union1d(start.sensors[n].spread(_BINS), wiring.cuts(n))
    masses = start.split(n, grid).astype(float)
    cuts = grid[best_runs(masses, len(wiring.thresholds) + 1, risk)[1:-1] - 1]
    spare = [cut for cut in wiring.cuts(n) if cut not in cuts]  # they may still serve the task
    for cut in [*cuts, *spare][: len(wiring.thresholds)]:
        start = start.plus(Threshold(n, int(cut), (1,)))
    return start


def _descended(wiring: Wiring, scores: Sequence[Score], dear: bool) -> Wiring:
    """Move one threshold at a time to its best position, until they have settled."""
    passes, bins = _IF_DEAR if dear else (_PASSES, _BINS if len(wiring.tallies) < 32 else _BINS // 4)
    blind = scored(scores[0], wiring.counts.sum(axis=0)[None])
    for _ in range(passes):
        before = wiring
        for _ in before.thresholds:
            rest = wiring.minus(0)
            wiring = rest.plus(rest.placed(wiring.thresholds[0], scores, bins))
        if before.cost(scores[0]) - wiring.cost(scores[0]) <= _SETTLED * (blind - wiring.cost(scores[0])):
            break
    return wiring


def _restarts(wiring: Wiring) -> list[Wiring]:
    """The wiring with one threshold elsewhere. That one is the last to move back."""
    count = len(wiring.thresholds)
    if not 1 < count <= _FEW:
        return []
    places, found = min(12, _RESTARTS // (count * len(wiring.labels))), []
    for n, own in enumerate(wiring.thresholds):
        cuts = np.setdiff1d(wiring.sensors[own.sensor].spread(places + 1), wiring.cuts(own.sensor))
        found += [wiring.minus(n).plus(own._replace(cut=int(cut))) for cut in cuts]
    return found
