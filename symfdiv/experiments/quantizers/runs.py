"""The best division of a table's rows into runs, for any number of classes.

Merging cells never lowers the risk, so the excess e(i, j) of the run of rows i..j-1 over its rows taken singly grows
with the run. Hence, if one cut lies in the block of positions [a, b] and the next in [c, d], the run between them has
an excess of at least e(b, c). A dynamic programme over blocks, from both ends, bounds every quantizer whose m-th cut is
in a given block. Blocks whose bound exceeds the best quantizer known are dropped, and the others are halved, until each
is one position. Where nothing can be dropped, this is the plain quadratic programme.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from symfdiv.experiments.floats import Floats, Indices
from symfdiv.experiments.masses import CellRisk, Costs, rounding
from symfdiv.model.errors import BadInput

MAX_RUNS = 100_000_000
"""The runs whose risk one pass of the programme may need."""
_BOUNDING = 10
"""A pass that only bounds may need this many times fewer. Past that, all positions that are left are tried."""
_FIRST_BLOCKS, _NARROW = 400, 8
_CHUNK = 48
_VERY_LOW = -1e200
"""Stands for a risk of -oo, which must not meet the +oo of a cut that is ruled out."""

Alive = NDArray[np.bool_]
"""Whether the m-th cut may be in each block."""


class Sums:
    """The masses of any run of rows, as a sum of two stored sums. Nothing is subtracted, so small masses survive."""

    def __init__(self, masses: Floats) -> None:
        rows, k = masses.shape
        levels = rows.bit_length()
        padded = np.zeros((k, 1 << levels))
        padded[:, :rows] = masses.T
        table, self._width = np.zeros((k, levels + 1, rows + 1)), rows + 1
        for level in range(levels):  # from each position to the middle of its block of 2^(level + 1)
            halves = padded.reshape(k, -1, 2, 1 << level)
            sums = np.zeros_like(halves)
            np.cumsum(halves[:, :, 0, ::-1], axis=-1, out=sums[:, :, 0, ::-1])
            np.cumsum(halves[:, :, 1, :-1], axis=-1, out=sums[:, :, 1, 1:])
            table[:, level + 1] = sums.reshape(k, -1)[:, : rows + 1]
        self._table = table.reshape(k, -1)

    def __call__(self, starts: Indices, ends: Indices) -> Floats:
        """Of the rows start..end-1, for start <= end."""
        offsets = np.frexp(starts ^ ends)[1] * np.intp(self._width)
        return (self._table.take(offsets + starts, axis=1) + self._table.take(offsets + ends, axis=1)).T

    def grid(self, starts: Indices, ends: Indices) -> Floats:
        """Of the run from each start to each end in turn, both rising; 0 if it is empty."""
        far, found = np.searchsorted(starts, ends[0], "right"), np.empty((len(self._table), len(ends), len(starts)))
        np.add(self(starts[:far], ends[:1]).T[:, None], self(ends[:1], ends).T[..., None], out=found[..., :far])
        found[..., far:] = self(starts[far:, None], np.maximum(starts[far:, None], ends)).transpose(2, 0, 1)
        return found.reshape(len(found), -1).T


def between(masses: Floats, positions: Indices) -> Floats:
    """The masses from each position to the next. The positions rise strictly from 0 to the number of rows."""
    return np.add.reduceat(masses, positions[:-1], axis=0)


def labels_of(cuts: Indices) -> Indices:
    """The run that each row is in. The cuts rise from 0 to the number of rows."""
    lengths = np.diff(np.unique(cuts)).astype(np.intp)
    return np.repeat(np.arange(len(lengths)), lengths)


def best_runs(masses: Floats, cells: int, risk: CellRisk) -> Indices:
    """The cuts 0 < ... < rows of the division into at most so many runs that has the least risk."""
    rows, cells = len(masses), min(cells, len(masses))
    if isinstance(risk, Costs):
        return _best_for_costs(masses @ risk.matrix, cells)
    singles = risk(masses)
    noise = rounding(masses, singles, risk)
    width = 1 if rows <= 2 * _FIRST_BLOCKS else 1 << (rows // _FIRST_BLOCKS).bit_length()
    if np.isinf(singles).any() and width > 1 and cells > 1:
        return _with_infinite_run(masses, cells, risk, int(singles.argmin()))
    table = np.column_stack((masses, np.where(np.isinf(singles), 0, singles)))
    firsts: Indices = np.arange(0, rows + 1, width)
    alive = np.ones((cells - 1, len(firsts)), dtype=bool)
    best, cuts = np.inf, np.array([0, rows])
    while cells > 1:
        if width == 1 and _work(alive) > MAX_RUNS:
            raise _too_many(rows)
        lasts = np.minimum(firsts + width - 1, rows)
        excess = _excess(table, firsts, lasts, risk)
        found, path = _cheapest(firsts, alive, excess, rows, noise)
        if found < best:
            best, cuts = found, path
        if width == 1 or best <= noise:
            break
        mirrored = rows - lasts[::-1], rows - firsts[::-1]
        behind = _least(*mirrored, alive[::-1, ::-1], _excess(table[::-1], *mirrored, risk))[0]
        bounds = _least(firsts, lasts, alive, excess)[0] + behind[::-1, ::-1]
        # The bound takes a block's rows singly. If that gains more than the cuts do, even in the narrowest blocks that
        # are worth a pass, then nothing will be dropped.
        gain, slack = excess(np.array([0]), np.array([rows]))[0, 0] - best, best - bounds.min()
        alive &= bounds <= best + 100 * noise
        is_hopeless = slack * max(_NARROW / width, np.sqrt(_work(alive) * _BOUNDING / MAX_RUNS)) > gain
        parts = width if is_hopeless or 4 * _work(alive[:, alive.any(axis=0)]) * _BOUNDING > MAX_RUNS else 2
        kept, width = alive.any(axis=0), width // parts
        if cells > 2 and (alive[:-1].sum(axis=1) * alive[1:].sum(axis=1)).max() * parts**2 > 4 * MAX_RUNS:
            raise _too_many(rows)
        firsts = (firsts[kept, None] + width * np.arange(parts)).ravel()
        firsts, alive = firsts[firsts <= rows], np.repeat(alive[:, kept], parts, axis=1)[:, firsts <= rows]
    return np.unique(cuts)


Excess = Callable[[Indices, Indices], Floats]
"""From rising starts and ends, e(i, j) with a row for each end j; 0 where j <= i."""


def _excess(table: Floats, firsts: Indices, lasts: Indices, risk: CellRisk) -> Excess:
    """The table has each row's masses, and then its risk. Runs start and end at these positions, or at its ends."""
    positions = np.unique(np.concatenate(([0, len(table)], firsts, lasts)))
    sums = Sums(between(table, positions))

    def excess(starts: Indices, ends: Indices) -> Floats:
        runs = sums.grid(np.searchsorted(positions, starts), np.searchsorted(positions, ends))
        return (np.maximum(risk(runs[:, :-1]), _VERY_LOW) - runs[:, -1]).reshape(len(ends), len(starts))

    return excess


def _chunks(alive: Alive) -> Iterator[tuple[slice, Indices, Indices]]:
    """Some blocks, the cuts after the first that they may hold, and the blocks that may hold the cuts before those."""
    for start in range(0, alive.shape[1], _CHUNK):
        chunk = slice(start, start + _CHUNK)
        layers = np.flatnonzero(alive[1:, chunk].any(axis=1)) + 1
        yield chunk, layers, np.flatnonzero(alive[layers - 1, : chunk.stop].any(axis=0))


def _work(alive: Alive) -> float:
    """The runs in one pass, and a share for each cut that tries them."""
    return _CHUNK * sum(len(sources) * (1 + len(layers) / 20) for _, layers, sources in _chunks(alive))


def _too_many(rows: int) -> BadInput:
    return BadInput(
        f"these {rows:,} rows have too many nearly best divisions into runs: the limit is {MAX_RUNS:,} runs",
        hint="merge neighbouring rows, or ask for fewer cells; 10,000 rows and 16 cells always fit",
    )


def _least(firsts: Indices, lasts: Indices, alive: Alive, excess: Excess) -> tuple[Floats, Indices]:
    """For each cut and block, a lower bound on the excess before the cut, and the block of the cut before it."""
    least, before = np.full(alive.shape, np.inf), np.zeros(alive.shape, dtype=np.intp)
    uncut = excess(np.array([0]), firsts)
    least[0] = np.where(alive[0], uncut[:, 0], np.inf)
    for chunk, layers, sources in _chunks(alive):
        if len(sources):
            steps, near = excess(lasts[sources], firsts[chunk]), np.searchsorted(sources, chunk.start)
            steps[:, near:][firsts[sources[near:]] > firsts[chunk, None]] = np.inf
            # Runs from two far sources differ by nearly as much at every end in the chunk, so few can be the best.
            gaps = steps - uncut[chunk]
            low, high = gaps.min(axis=0), gaps.max(axis=0)
            for layer in layers:
                earlier = least[layer - 1, sources]
                tried = np.flatnonzero(earlier + low <= (earlier + high).min())
                totals = steps[:, tried] + earlier[tried]
                least[layer, chunk] = np.where(alive[layer, chunk], totals.min(axis=1), np.inf)
                before[layer, chunk] = sources[tried[totals.argmin(axis=1)]]
    return least, before


def _cheapest(positions: Indices, alive: Alive, excess: Excess, rows: int, noise: float) -> tuple[float, Indices]:
    """The best quantizer with its cuts at these positions; of those that tie, one with the fewest cuts."""
    least, before = _least(positions, positions, alive, excess)
    totals = least + excess(positions, np.array([rows]))
    last = int(np.argmax(totals.min(axis=1) <= totals.min() + noise))
    path = [int(totals[last].argmin())]
    for layer in range(last, 0, -1):
        path.append(before[layer, path[-1]])
    return totals[last].min(), np.array([0, *positions[path[::-1]], rows])


def _with_infinite_run(masses: Floats, cells: int, risk: CellRisk, row: int) -> Indices:
    """One row has the risk -oo. It can be a run, unless there are two runs, and then each cut can be tried."""
    rows = len(masses)
    if cells > 2:
        return np.unique([0, row, row + 1, rows])
    totals = risk(np.cumsum(masses, axis=0))[:-1] + risk(np.cumsum(masses[::-1], axis=0))[-2::-1]
    return np.array([0, totals.argmin() + 1, rows])


def _best_for_costs(costs: Floats, cells: int) -> Indices:
    """`costs[row, j]` is that of decision j. A run's cost under one decision is a difference of running totals."""
    running = np.vstack((np.zeros(costs.shape[1]), np.cumsum(costs, axis=0)))
    least = [running.min(axis=1)]
    while len(least) < cells:
        found = (running + np.minimum.accumulate(least[-1][:, None] - running, axis=0)).min(axis=1)
        least.append(found)
    cuts = [len(costs)]
    for earlier in least[-2::-1]:
        end = cuts[-1]
        cuts.append(int((earlier[: end + 1] + (running[end] - running[: end + 1]).min(axis=1)).argmin()))
    return np.unique([0, *cuts])
