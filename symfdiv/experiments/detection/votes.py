"""A weighted vote of many sensors, for evidence that is spread too thinly for a table of cells.

A sensor is cut near its quantiles, and has one weight for each class: that of linear discriminant analysis on its
level. Cross-validation chooses how many sensors vote, and how far their correlations are trusted.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from math import log
from typing import NamedTuple

import numpy as np

from symfdiv.experiments.detection.wiring import Score, Sensor, Threshold, Wiring, counted, scored
from symfdiv.experiments.floats import Floats, Indices

_LEAST_SENSORS, _MOST_SENSORS = 3, 128
_MOST_LEVELS = 5
_FOLDS = 5
_SCORES = 20_000
"""Rows times classes in cross-validation."""
_TRUST = (0.0, 0.3, 0.6, 0.9)
"""Factors for the covariances of different sensors."""
_SHARPNESS = 1.25 ** np.arange(3, -8, -1)
"""Factors for the scores. The best one makes them log-probabilities."""
_OWN_SHIFTS = (0.0, -0.3, 0.3, -0.6, 0.6)
"""Of one sensor's quantiles, in levels."""
_COMMON_SHIFTS = (0.0, -0.1, 0.1)
_HEAVIEST = 6


class Design(NamedTuple):
    sensors: int
    trust: float
    sharpness: float
    length: float
    """Of all the labels, in nats, as predicted out of sample; and one standard error more."""


class Poll(NamedTuple):
    """Two classes have one tally, and cell n holds its values up to `bounds[n]`.

    More classes have a tally each, and cell y holds the rows where tally y is the first to exceed its bound by most.
    """

    sensors: Sequence[Sensor]
    thresholds: tuple[Threshold, ...]
    bounds: Indices
    counts: Indices
    """Of shape (cells, classes)."""


class _Moments(NamedTuple):
    """Of the sensors' levels."""

    shares: Floats
    means: Floats
    """A row for each class."""
    covariance: Floats
    """Within the classes."""

    @staticmethod
    def of(levels: Floats, labels: Indices, classes: int) -> "_Moments":
        """Each class gets one more row, at the mean, and each variance a floor: a rare level proves little."""
        members, centre = np.eye(classes)[labels], levels.mean(axis=0)
        counts = members.sum(axis=0) + 1
        means = (members.T @ levels + centre) / counts[:, None]
        rest = levels - means[labels]
        covariance = rest.T @ rest / len(levels)
        floor = np.trace(covariance) / (20 * len(centre)) + 1 / len(levels)
        return _Moments(counts / counts.sum(), means, covariance + floor * np.eye(len(centre)))

    def strongest(self, count: int) -> Indices:
        spread = self.shares @ (self.means - self.shares @ self.means) ** 2
        return np.sort(np.argsort(-spread / self.covariance.diagonal(), kind="stable")[:count])

    def weights(self, chosen: Indices, trust: float) -> Floats:
        """A row for each chosen sensor, and a column for each class."""
        own, means = self.covariance[np.ix_(chosen, chosen)], self.means[:, chosen]
        shrunk = trust * own + (1 - trust) * np.diag(own.diagonal())
        return np.asarray(np.linalg.solve(shrunk, (means - self.shares @ means).T), dtype=float)

    def bounds(self, chosen: Indices, weights: Floats) -> Floats:
        """What to take from `levels @ weights`, so that equally likely classes tie halfway between their means."""
        centre, centred = self.shares @ self.means[:, chosen], weights.T - weights @ self.shares
        return centre @ weights + ((self.means[:, chosen] - centre) * centred).sum(axis=1) / 2


class Voters:
    def __init__(self, start: Wiring, levels: int, length: Score) -> None:
        """A sensor leaves its quantiles only if that saves more than log(rows) of the labels' `length`."""
        self._start, self._count = start, min(levels, _MOST_LEVELS)
        # The quantiles are those of equally likely classes, so that a rare class is parted from the others too.
        masses = 1 / np.bincount(start.labels)[start.labels]
        self._below = [np.cumsum(np.bincount(own.ranks, masses))[:-1] / masses.sum() for own in start.sensors]

        def cost(n: int, shift: float) -> float:
            return scored(length, start.split(n, self._cuts(n, shift))) + log(len(masses)) * (shift != 0)

        self._shifts = [min((cost(n, shift), shift) for shift in _OWN_SHIFTS)[1] for n in range(len(self._below))]

    def _cuts(self, n: int, shift: float) -> Indices:
        below, shares = self._below[n], (np.arange(1, self._count) + shift) / self._count
        return np.unique(np.searchsorted((below[1:] + below[:-1]) / 2, shares) + 1)[: len(below)]

    def _levels(self, shift: float) -> tuple[list[Indices], Floats]:
        """The cuts of each sensor, and a row of levels for each observation."""
        cuts = [self._cuts(n, own + shift) for n, own in enumerate(self._shifts)]
        return cuts, np.array(list(map(Sensor.binned, self._start.sensors, cuts)), dtype=float).T

    def design(self) -> Design | None:
        """The one that predicts best. None if there are too few sensors or rows for a vote."""
        rows, classes = len(self._start.labels), self._start.classes
        most = min(sum(len(below) > 0 for below in self._below), int(2 * rows**0.5), _MOST_SENSORS)
        if most < _LEAST_SENSORS or rows < _FOLDS * classes * 2:
            return None
        kept = np.random.default_rng(0).permutation(rows)[: max(_SCORES // classes, 30 * classes)]
        kept = kept[np.argsort(self._start.labels[kept], kind="stable")]
        levels, labels = self._levels(0.0)[1][kept], self._start.labels[kept]
        options = list(product(np.unique(np.geomspace(_LEAST_SENSORS, most, 8).round().astype(int)).tolist(), _TRUST))
        scores = np.empty((len(options), classes, len(kept)))
        for fold in range(_FOLDS):
            held = np.arange(len(kept)) % _FOLDS == fold
            moments = _Moments.of(levels[~held], labels[~held], classes)
            for own, (size, trust) in zip(scores, options, strict=True):
                weights = moments.weights(chosen := moments.strongest(size), trust)
                own[:, held] = (levels[np.ix_(held, chosen)] @ weights - moments.bounds(chosen, weights)).T
        priors = np.log(moments.shares)[:, None]
        found = [
            Design(size, trust, *_calibrated(scores[n], priors, labels, rows))
            for n, (size, trust) in enumerate(options)
        ]
        return min(found, key=lambda design: design.length + design.sensors / 4)

    def polls(self, design: Design, stakes: Floats) -> Iterator[Poll]:
        """One for each common shift of the quantiles. `stakes[y]` is the cost of missing class y."""
        sensors, labels, classes = self._start.sensors, self._start.labels, self._start.classes
        for cuts, levels in map(self._levels, _COMMON_SHIFTS):
            moments = _Moments.of(levels, labels, classes)
            chosen = moments.strongest(design.sensors)
            exact = design.sharpness * moments.weights(chosen, design.trust)
            exact -= exact[:, :1] if classes == 2 else np.sort(exact, axis=1)[:, [classes // 2]]
            unit = float(np.abs(exact).max()) / _HEAVIEST or 1.0
            weights = (exact / unit).round()
            tallies = (levels[:, chosen] @ weights).astype(np.intp)
            if classes == 2:
                weights, (bounds, counts) = weights[:, 1:], _pooled(tallies[:, 1], labels)
            else:
                favour = np.log(moments.shares * stakes) / unit
                bounds = (moments.bounds(chosen, weights) - favour).round().astype(np.intp)
                counts = counted((tallies - bounds).argmax(axis=1), labels, classes, classes)
            voting = [(int(n), tuple(map(int, own))) for n, own in zip(chosen, weights, strict=True) if own.any()]
            thresholds = tuple(Threshold(n, int(cut), own) for n, own in voting for cut in cuts[n])
            yield Poll(sensors, thresholds, bounds, counts)


def _calibrated(scores: Floats, priors: Floats, labels: Indices, rows: int) -> tuple[float, float]:
    """The best sharpness, and the length that it gives to so many rows."""
    scores = scores - scores.max(axis=0)
    own, best = scores[labels, np.arange(len(labels))], (1.0, np.inf)
    for sharpness in _SHARPNESS.tolist():
        losses = np.log(np.exp(sharpness * scores + priors).sum(axis=0)) - sharpness * own - priors[labels, 0]
        length = rows * float(losses.mean() + losses.std() / len(labels) ** 0.5)
        if length > best[1]:
            break
        best = sharpness, length
    return best


def _pooled(tally: Indices, labels: Indices) -> tuple[Indices, Indices]:
    """Runs of values in which the share of the second class rises: their ends, and their counts.

    Pooling adjacent violators gives the best rising discriminant for every proper loss at once.
    """
    values, places = np.unique(tally, return_inverse=True)
    ends, runs = list[int](), list[Indices]()
    tops = (values + np.append(values[1:], values[-1] + 1) - 1) // 2
    for top, run in zip(tops, counted(places, labels, len(values), 2), strict=True):
        while runs and runs[-1][1] * run[0] >= run[1] * runs[-1][0]:
            run = run + runs.pop()
            ends.pop()
        runs.append(run)
        ends.append(top)
    return np.array(ends), np.array(runs)
