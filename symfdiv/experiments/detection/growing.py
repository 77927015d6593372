"""How large a rule the sample supports, and how it is wired: a local search for the shortest description of the labels.

A description names the sensors, their thresholds and the weights, and then codes the labels of each cell by a Dirichlet
mixture. So a cell costs about (k - 1)/2 log n, and a threshold pays for having been chosen. Unlike a hinge-like risk,
this length responds to a split that changes no decision yet.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, reduce
from math import log

import numpy as np

from symfdiv.experiments.detection.interactions import interactions
from symfdiv.experiments.detection.wiring import BINS, Threshold, Wiring
from symfdiv.experiments.floats import Floats, Indices

Weights = tuple[int, ...]
_GAIN = 1e-6
_SHARE = 0.005
"""Of the length. A revision that saves less is the last."""
_FLAT, _FLAT_SHARE = 4.0, 0.002
"""A cut is not refined if its neighbours on the grid are within so many nats of it, and this share of the length."""
_BATCH = 1 << 18
"""Counts in one scan."""
_MOST_TALLIES = 12


class Describer:
    """Lengths in nats."""

    def __init__(self, start: Wiring, levels: int) -> None:
        rows, k = len(start.labels), start.classes
        self.levels, self.most = levels, max(4 * k, int(2 * rows**0.5))
        self._most_thresholds = 2 * rows.bit_length() + k
        self._of_class, self._of_cell = (np.r_[0, np.cumsum(np.log(np.arange(rows) + prior))] for prior in (1 / k, 1))
        # Neighbouring cuts do nearly the same, so a position is not charged in full.
        self._of_cut = [log(max(1, len(sensor.values) - 1)) / 2 for sensor in start.sensors]
        self._of_sensor = log(len(start.sensors))

    def labels(self, counts: Indices) -> Floats:
        """A `Score`."""
        totals = counts.sum(axis=0)
        return self._of_cell.take(totals).sum(axis=0) - self._of_class.take(counts).sum(axis=(0, 1))

    def _allowed(self, counts: Indices) -> Floats:
        if counts.shape[1] <= self.most:
            return self.labels(counts)
        return np.where(counts.any(axis=0).sum(axis=0) <= self.most, self.labels(counts), np.inf)

    def length(self, wiring: Wiring) -> float:
        sensors = self._of_sensor * len({own.sensor for own in wiring.thresholds})
        thresholds = sum(self._of_cut[own.sensor] + _price(own.weights) for own in wiring.thresholds)
        return sensors + thresholds + wiring.cost(self._allowed)

    def grown(self, wiring: Wiring, most_tallies: int) -> Wiring:
        """Add thresholds while that shortens the description, and revise the old ones now and then."""
        revised_at = max(1, len(wiring.thresholds))
        while True:
            length = self.length(wiring)
            for step, least_gain in ((self.added, _GAIN), (self._revised, _SHARE * length), (self._joined, _GAIN)):
                found = step(wiring, most_tallies)
                if len(found.thresholds) > 1.6 * revised_at:
                    found, revised_at = self._revised(found, most_tallies), len(found.thresholds)
                wiring = min(wiring, found, key=self.length)
                if self.length(wiring) < length - least_gain:
                    break
                length = self.length(wiring)
            else:
                return wiring

    def _open(self, wiring: Wiring) -> list[int]:
        """The sensors that may have another threshold."""
        if len(wiring.thresholds) >= self._most_thresholds:
            return []
        room = [min(self.levels, len(sensor.values)) - 1 for sensor in wiring.sensors]
        return [n for n, most in enumerate(room) if len(wiring.cuts(n)) < most]

    def _best(self, wiring: Wiring, sensors: Sequence[int], options: Sequence[Weights]) -> Threshold | None:
        """The new threshold with the shortest description: the best on the sensors' grids, refined if that may pay."""
        best, least, rise = None, np.inf, np.inf
        step = max(1, _BATCH // (BINS * wiring.classes * len(wiring.tallies)))
        for batch in (sensors[n : n + step] for n in range(0, len(sensors), step)):
            sides = wiring.sides([wiring.sensors[n].codes for n in batch], BINS - 1)
            prices = np.full((len(batch), BINS - 1), np.inf)
            for row, n in zip(prices, batch, strict=True):
                grid, taken = wiring.sensors[n].grid, wiring.cuts(n)
                row[: len(grid)] = self._of_cut[n] + (0 if taken else self._of_sensor)
                row[: len(grid)][(grid[:, None] == taken).any(axis=1)] = np.inf
            for weights in options:
                lengths = self._allowed(wiring.after(sides, weights)).reshape(prices.shape) + prices + _price(weights)
                chosen, place = divmod(int(lengths.argmin()), BINS - 1)
                if lengths[chosen, place] < least - _GAIN:
                    n, least = batch[chosen], lengths[chosen, place]
                    best = Threshold(n, int(wiring.sensors[n].grid[place]), weights)
                    rise = lengths[chosen, place - 1 : place + 2].max() - least if 0 < place < BINS - 2 else np.inf
        flat = _FLAT + _FLAT_SHARE * least
        return wiring.placed(best, [self.labels], flat=flat) if best and rise > flat else best

    def added(self, wiring: Wiring, most_tallies: int) -> Wiring:
        new = self._best(wiring, self._open(wiring), list(_units(wiring.width, most_tallies)))
        return wiring.plus(new) if new else wiring

    def _revised(self, wiring: Wiring, most_tallies: int, first: int = 0) -> Wiring:
        """Take out each threshold from the `first` on, and put it back where and how it serves best; or not at all."""
        for _ in range(len(wiring.thresholds) - first):
            old, rest = wiring.thresholds[first], wiring.minus(first)
            units = list(_units(rest.width, most_tallies))
            nearby = [tuple(map(sum, zip((*old.weights, 0), unit, strict=False))) for unit in units]
            options = [weights for weights in dict.fromkeys((old.weights, *units, *nearby)) if any(weights)]
            new, kept = self._best(rest, [old.sensor], options), replace(wiring, thresholds=(*rest.thresholds, old))
            tries = [kept, rest, rest.plus(new)] if new and new != old else [kept, rest]
            wiring = min(tries, key=self.length).tidied()
        return wiring

    def _joined(self, wiring: Wiring, most_tallies: int) -> Wiring:
        """Add two or three thresholds at once, for sensors that tell nothing singly."""
        if most_tallies == 1 or len(wiring.thresholds) + 3 > self._most_thresholds:
            return wiring
        tries = [wiring]
        for group in interactions(wiring):
            found, new = wiring, [(sensor, cut) for sensor, cut in group if cut not in wiring.cuts(sensor)]
            for sensor, cut in new:
                if len(found.cuts(sensor)) >= self.levels - 1:
                    found = found.minus([own.sensor for own in found.thresholds].index(sensor)).tidied()
                found = found.plus(Threshold(sensor, cut, (0,) * found.width + (1,)))
            if len(found.tallies) <= 2 * self.most and found.cost(self.labels) < wiring.cost(self.labels):
                others = len(found.thresholds) - len(new)
                found = self._revised(self._revised(found, most_tallies, others), most_tallies, others)
                tries.append(found)
        return min(tries, key=self.length)


@cache
def _price(weights: Weights) -> float:
    return sum(log(2 * abs(weight)) for weight in weights if weight)


def _units(width: int, most_tallies: int) -> Iterator[Weights]:
    """One more or one less on a tally; or a new tally."""
    for n in range(width):
        for sign in (1, -1):
            yield tuple(sign * (m == n) for m in range(width))
    if width < most_tallies:
        yield (0,) * width + (1,)


def _separating(start: Wiring, levels: int) -> Wiring:
    """The fewest thresholds on one sensor that part the classes without error, if they leave two rows to a level."""
    best = start
    for n, sensor in enumerate(start.sensors):
        owners = np.zeros(len(sensor.values), dtype=np.intp)
        owners[sensor.ranks] = start.labels
        cuts = np.flatnonzero(np.diff(owners)) + 1
        most = len(best.thresholds) or min(levels, max(start.classes, len(start.labels) // 2))
        if len(cuts) < most and (owners[sensor.ranks] == start.labels).all():
            best = reduce(Wiring.plus, (Threshold(n, int(cut), (1,)) for cut in cuts), start)
    return best


def shortest(start: Wiring, describer: Describer) -> Wiring:
    """A search that may open tallies at once seldom finds a long vote, so another begins with a single tally.

    A handful of rows cannot pay for any threshold, but they may still be parted without error.
    """
    free = describer.grown(start, _MOST_TALLIES)
    if free.width > 1:
        free = min(free, describer.grown(describer.grown(start, 1), _MOST_TALLIES), key=describer.length)
    is_exact = (free.counts > 0).sum(axis=1).max() == 1
    parted = start if is_exact else _separating(start, min(describer.levels, describer.most))
    return parted if parted.thresholds else free
