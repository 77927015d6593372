"""Pairs and triples of sensors that together explain what the cells do not, as in an exclusive or."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from symfdiv.experiments.detection.wiring import Wiring

Group = list[tuple[int, int]]
"""Sensors, each with a cut."""

_WORK = 2e9
"""Multiplications in one screening. A large sample is thinned to stay within it."""
_LEAST_ROWS = 300
_PAIRS = 3
_CLASSES = 3


def interactions(wiring: Wiring) -> Iterator[Group]:
    """Those whose product of centred indicators is most correlated with the residuals of the labels."""
    counts, sensors = wiring.counts, [n for n, sensor in enumerate(wiring.sensors) if len(sensor.grid)]
    shares = counts / counts.sum(axis=1, keepdims=True)
    unexplained = np.argsort(-(counts * (1 - shares)).sum(axis=0), kind="stable")[: min(wiring.classes - 1, _CLASSES)]
    residuals = np.array([(wiring.labels == y) - shares[wiring.cells, y] for y in unexplained], dtype=np.float32)
    for order, quantiles, count in ((2, (0.5, 0.25, 0.75), _PAIRS), (3, (0.5,), 1)):
        tests = list(dict.fromkeys((n, wiring.sensors[n].quantile(share)) for n in sensors for share in quantiles))
        rows = int(_WORK / max(1, len(tests) ** order * len(residuals)))
        if len(sensors) < order or rows < _LEAST_ROWS / (1 if order == 3 else 20):
            continue
        kept = slice(None, None, -(-len(wiring.labels) // max(rows, _LEAST_ROWS)))
        signs = np.array([wiring.sensors[n].ranks[kept] >= cut for n, cut in tests], dtype=np.float32)
        signs -= signs.mean(axis=1, keepdims=True)
        signs /= signs.std(axis=1, keepdims=True) + 1e-9
        owners = np.array([n for n, _ in tests])
        apart = owners[:, None] < owners
        if order == 2:
            strengths = _products(signs, residuals[:, kept]) * apart
        else:
            strengths = np.array([_products(signs, residuals[:, kept] * third) for third in signs])
            strengths *= apart[:, :, None] & apart
        for _ in range(count):
            best = np.unravel_index(strengths.argmax(), strengths.shape)
            if strengths[best] > 0:
                yield [tests[n] for n in best]
            strengths[np.ix_(*(owners == owners[n] for n in best))] = 0


def _products(signs: NDArray[np.float32], residuals: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.sum([((signs * residual) @ signs.T) ** 2 for residual in residuals], axis=0)
