"""Thresholds on sensors, the tallies that their outcomes are added into, and the cells that result.

Each threshold adds a whole number to each tally when its sensor reads above it. Rows with equal tallies share a cell.
One tally for each threshold gives the full table of messages, and one tally for all of them gives a vote.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from symfdiv.experiments.floats import Floats, Indices

BINS = 64
"""The positions that one scan of a sensor compares."""
Score = Callable[[Indices], Floats]
"""Counts of shape (classes, cells, alternatives) -> a cost for each alternative."""


def counted(places: Indices, labels: Indices, cells: int, classes: int) -> Indices:
    """The rows of each class in each place, of shape (cells, classes)."""
    return np.bincount(places * classes + labels, minlength=cells * classes).reshape(cells, classes)


def scored(score: Score, counts: Indices) -> float:
    """For one table of counts, of shape (cells, classes)."""
    return float(score(counts.T[:, :, None])[0])


class Sensor:
    """A column by the ranks of its readings. A cut c parts the ranks below c from the others."""

    def __init__(self, readings: Floats) -> None:
        self.values, self.ranks = np.unique(readings, return_inverse=True)
        self._below = np.cumsum(np.bincount(self.ranks))
        self.grid = self.spread(BINS)
        self.codes = self.binned(self.grid)

    def spread(self, bins: int) -> Indices:
        """Every cut, or else fewer than so many: at quantiles, and evenly among the distinct readings."""
        count = len(self.values)
        if count <= bins:
            return np.arange(1, count)
        cuts = np.searchsorted(self._below, np.arange(1, bins) * len(self.ranks) / bins) + 1
        cuts = np.unique(np.minimum(cuts, count - 1))
        return np.union1d(cuts, np.linspace(1, count - 1, bins - 1 - len(cuts)).astype(np.intp))

    def quantile(self, share: float) -> int:
        return int(np.abs(self._below[:-1] - share * len(self.ranks)).argmin()) + 1

    def binned(self, cuts: Indices) -> Indices:
        """For each row, the number of these cuts that it is above."""
        return np.repeat(np.arange(len(cuts) + 1), np.diff(cuts, prepend=0, append=len(self.values))).take(self.ranks)


class Threshold(NamedTuple):
    sensor: int
    cut: int
    weights: tuple[int, ...]
    """What it adds to each tally."""


class Sides(NamedTuple):
    """The counts on each side of some cuts, of shape (classes, cells + 1, cuts). The last cell is empty."""

    below: Indices
    above: Indices


@dataclass(frozen=True, eq=False)
class Wiring:
    sensors: Sequence[Sensor]
    labels: Indices
    classes: int
    thresholds: tuple[Threshold, ...]
    cells: Indices
    """Each row's."""
    tallies: Indices
    """A row for each cell that has data."""
    counts: Indices
    """Of shape (cells, classes)."""

    @staticmethod
    def empty(sensors: Sequence[Sensor], labels: Indices, classes: int) -> "Wiring":
        tallies, counts = np.zeros((1, 0), dtype=np.intp), np.bincount(labels, minlength=classes)[None]
        return Wiring(sensors, labels, classes, (), np.zeros_like(labels), tallies, counts)

    @property
    def width(self) -> int:
        return self.tallies.shape[1]

    def cost(self, score: Score) -> float:
        return scored(score, self.counts)

    def cuts(self, sensor: int) -> list[int]:
        return [threshold.cut for threshold in self.thresholds if threshold.sensor == sensor]

    def split(self, sensor: int, cuts: Indices) -> Indices:
        """The counts in the levels of one sensor alone, of shape (levels, classes)."""
        return counted(self.sensors[sensor].binned(cuts), self.labels, len(cuts) + 1, self.classes)

    def plus(self, new: Threshold) -> "Wiring":
        """One weight too many opens a tally."""
        extra = len(new.weights) - self.width
        old = (own._replace(weights=own.weights + (0,) * extra) for own in self.thresholds)
        return replace(self._shifted(new, 1), thresholds=(*old, new))

    def minus(self, n: int) -> "Wiring":
        """A tally that is left without a threshold stays, until `tidied`."""
        return replace(self._shifted(self.thresholds[n], -1), thresholds=self.thresholds[:n] + self.thresholds[n + 1 :])

    def tidied(self) -> "Wiring":
        used = [n for n in range(self.width) if any(own.weights[n] for own in self.thresholds)]
        if len(used) == self.width:
            return self
        thresholds = tuple(own._replace(weights=tuple(own.weights[n] for n in used)) for own in self.thresholds)
        return replace(self, thresholds=thresholds, tallies=self.tallies[:, used])

    def _shifted(self, threshold: Threshold, sign: int) -> "Wiring":
        tallies, places = self._joined([sign * weight for weight in threshold.weights])
        halves = len(self.tallies) * (self.sensors[threshold.sensor].ranks >= threshold.cut)
        halves += self.cells
        counts = np.zeros((len(tallies), self.classes), dtype=np.intp)
        np.add.at(counts, places, counted(halves, self.labels, len(places), self.classes))
        filled = counts.any(axis=1)
        cells = (np.cumsum(filled) - 1)[places].take(halves)
        return replace(self, cells=cells, tallies=tallies[filled], counts=counts[filled])

    def _joined(self, weights: Sequence[int]) -> tuple[Indices, Indices]:
        """The cells after one more threshold; and where each present cell goes, first below it and then above it."""
        count = len(self.tallies)
        both = np.zeros((2 * count, len(weights)), dtype=np.intp)
        both[:count, : self.width] = both[count:, : self.width] = self.tallies
        both[count:] += weights
        keys = both @ np.cumprod(np.append(1, np.ptp(both, axis=0)[:-1] + 1))
        _, first, places = np.unique(keys, return_index=True, return_inverse=True)
        return both[first], places

    def sides(self, codes: Sequence[Indices], cuts: int) -> Sides:
        """For so many cuts in each of several binned columns, one column after another."""
        shape = self.classes, len(self.tallies) + 1, cuts + 1
        offsets = (self.labels * shape[1] + self.cells) * shape[2]
        found = [np.bincount(offsets + column, minlength=np.prod(shape)).reshape(shape) for column in codes]
        running = np.stack(found, axis=2).cumsum(axis=3)
        below = running[..., :-1]
        return Sides(below.reshape(*shape[:2], -1), (running[..., -1:] - below).reshape(*shape[:2], -1))

    def after(self, sides: Sides, weights: Sequence[int]) -> Indices:
        """The counts, for each of those cuts, once it is a threshold with these weights."""
        tallies, places = self._joined(weights)
        cells = len(self.tallies)
        sources = np.full((2, len(tallies)), cells)
        sources[[[0], [1]], places.reshape(2, cells)] = np.arange(cells)
        counts = sides.below.take(sources[0], axis=1)
        counts += sides.above.take(sources[1], axis=1)
        return counts

    def placed(self, new: Threshold, scores: Sequence[Score], bins: int = BINS, flat: float = 0) -> Threshold:
        """The threshold at its best cut: the best of a grid, and then of ever finer ones around that.

        A later score breaks the ties of an earlier one. The present cut is among those compared. Refining stops once
        the best cut's neighbours cost less than `flat` more.
        """
        sensor, taken = self.sensors[new.sensor], self.cuts(new.sensor)
        cuts = np.union1d(sensor.spread(bins), [new.cut])
        while True:
            counts = self.after(self.sides([sensor.binned(cuts)], len(cuts)), new.weights)
            tied = np.flatnonzero((cuts[:, None] != taken).all(axis=1) | (cuts == new.cut))
            for score in scores:
                costs = score(counts[:, :, tied])
                tied = tied[costs <= costs.min() + 1e-11 * np.abs(costs).max()]
            best = int(tied[len(tied) // 2])
            lo, cut, hi = np.r_[1, cuts, len(sensor.values) - 1][best : best + 3]
            new = new._replace(cut=int(cut))
            finer = np.union1d(np.linspace(lo, hi, bins).astype(np.intp), [cut])
            around = scores[0](counts[:, :, max(best - 1, 0) : best + 2]) if flat else [0]
            if np.ptp(around) < flat or set(finer.tolist()) <= set(cuts.tolist()):
                return new
            cuts = finer
