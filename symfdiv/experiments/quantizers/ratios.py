"""The best quantizer for two classes, whose cells are runs of the rows in the order of their likelihood ratios.

H~ is an infimum of linear forms. Given one form for each cell, each row is best placed with the form that is least on
it, and two forms cross once as the ratio rises: so some best quantizer has runs for cells.

The risk of a run is Monge. Let a, b and c be the masses of three successive runs, and let the forms l and l' be least
at a + b + c and at b. Since b is a non-negative combination of a and c, and l'(b) <= l(b), also l' <= l at a or at c;
say at c. Then H~(a + b) + H~(b + c) <= l(a + b) + l'(b + c) <= H~(a + b + c) + H~(b). So the best last cut never moves
left as its run's end moves right, and each layer of the dynamic programme is a monotone search. Rounding may mislead
that search only between cuts whose risks agree to within the rounding, and by the same inequality costs no more.

A long table is first cut into blocks, and each row is spread over the two extreme ratios of its block. That only adds
information, so the short table that results bounds the risk of every quantizer with its m-th cut in a given block.
The bound is concave in the part of the block that precedes the cut, so it is least at one of three vertices. Blocks
whose bound exceeds the risk of a known quantizer are dropped, and the others are divided, until few positions are left.
"""

from collections.abc import Sequence

import numpy as np

from symfdiv.experiments.floats import Floats, Indices
from symfdiv.experiments.masses import CellRisk, rounding
from symfdiv.experiments.quantizers.runs import Alive, Sums, between

_BLOCKS_PER_CELL = 16
_PARTS, _FEW_LEFT = 6, 1500
"""Blocks are divided in so many parts, until about so many positions are left for each cut."""
_ONE_ROUND, _LARGE = 10_000, 1500
_SHORT = 8
"""A table with fewer rows than this for each block is searched whole."""


def best_sorted_runs(masses: Floats, singles: Floats, cells: int, risk: CellRisk) -> Indices:
    """As `best_runs`, for rows that are sorted by the ratio of their two classes, and have these finite risks."""
    rows, cells = len(masses), min(cells, len(masses))
    noise = rounding(masses, singles, risk)
    blocks = max(_BLOCKS_PER_CELL * cells, int(np.sqrt(rows)))
    if rows < _SHORT * blocks or cells < 3:
        layers = _Layers(masses, [np.arange(rows + 1)] * (cells - 1), risk)
        return np.unique(layers.path(layers.enough(noise)))
    first = _Bounds(masses, _edges(masses, blocks), None, cells, risk)

    def solved(count: int) -> tuple[float, Indices]:
        bounds, left = first, np.inf
        while True:
            alive = bounds.survivors(count, 100 * noise)
            before, left = left, (alive @ np.diff(bounds.edges)).sum()
            if left < _FEW_LEFT * cells or left > before / 2:
                break
            edges = _divided(bounds.edges, np.flatnonzero(alive.any(axis=0)))
            alive = alive[:, np.searchsorted(bounds.edges, edges[:-1], side="right") - 1]
            bounds = _Bounds(masses, edges, alive, count, risk)
        layers = _Layers(masses, [_positions(np.repeat(kept, np.diff(bounds.edges))) for kept in alive], risk)
        return layers.totals[-1], np.unique(layers.path(count))

    # Under a piecewise-linear entropy a few cells lose nothing. Further cuts could be anywhere, so none is ruled out.
    few = first.ahead.enough(noise)
    for count in range(few, min(cells, few + 2)):
        least, cuts = solved(count)
        if least <= singles.sum() + noise:
            return cuts
    return solved(cells)[1]


def _positions(rows: Alive) -> Indices:
    """Those before or after one of these rows."""
    return np.flatnonzero(np.append(rows, False) | np.append(False, rows))


def _divided(edges: Indices, chosen: Indices) -> Indices:
    inner = edges[:-1][chosen, None] + np.diff(edges)[chosen, None] * np.arange(_PARTS) // _PARTS
    return np.union1d(edges, inner)


class _Bounds:
    """The short table of the blocks between the edges, solved from both ends with each cut in its `alive` blocks."""

    def __init__(self, masses: Floats, edges: Indices, alive: Alive | None, cells: int, risk: CellRisk) -> None:
        self._masses, self.edges, self._risk, spread = masses, edges, risk, _spread(masses, edges)
        rows = np.ones((cells - 1, len(spread)), dtype=bool) if alive is None else np.repeat(alive, 2, axis=1)
        self.ahead = _Layers(spread, list(map(_positions, rows)), risk)
        self._behind = _Layers(spread[::-1], list(map(_positions, rows[::-1, ::-1])), risk)

    def survivors(self, cells: int, slack: float) -> Alive:
        """For each cut, the blocks whose bound does not exceed the risk of the short table's quantizer, rounded."""
        path = self.ahead.path(cells)
        rounded = (np.unique(self.edges[(path + side) // 2]) for side in (0, 1))
        known = min(self._risk(between(self._masses, cuts)).sum() for cuts in rounded)
        close = np.zeros((cells - 1, 2 * len(self.edges) - 1), dtype=bool)
        for cut in range(1, cells):
            close[cut - 1] = self.ahead.before(cut) + self._behind.before(cells - cut)[::-1] <= known + slack
        close[np.arange(cells - 1), path[1:-1]] = True  # however noisy the risks are
        return close[:, :-1:2] | close[:, 1::2] | close[:, 2::2]


def _pair(masses: Floats) -> Floats:
    """The posteriors of the two classes that have mass."""
    return (masses[:, masses.any(axis=0)] / masses.sum(axis=1)[:, None]).T


def _edges(masses: Floats, blocks: int) -> Indices:
    """Blocks that are short in rows, in mass and in the posterior."""
    angles = np.arctan2(*np.sqrt(_pair(masses)))
    scales = np.cumsum(masses.sum(axis=1)), np.maximum.accumulate(np.abs(angles - angles[0]))
    inner = [np.searchsorted(scale, np.linspace(0, scale[-1], blocks // 3)) for scale in scales]
    return np.unique(np.concatenate((np.linspace(0, len(masses), blocks // 2).round().astype(np.intp), *inner)))


def _spread(masses: Floats, edges: Indices) -> Floats:
    """Two rows for each block, with its first and its last ratio, that add up to the block."""
    (p, q), totals, ends = _pair(masses), masses.sum(axis=1), (edges[:-1], edges[1:] - 1)
    first, last = (np.repeat(end, np.diff(edges)) for end in ends)
    shares = np.abs([p[last] * q - q[last] * p, p * q[first] - q * p[first]])
    shares[0, ~shares.any(axis=0)] = 1
    weights = between((totals * (shares / shares.sum(axis=0))).T, edges).ravel()
    rows = np.column_stack(ends).ravel()
    return masses[rows] / totals[rows, None] * weights[:, None]


class _Layers:
    """The dynamic programme in which the m-th cut is one of `candidates[m - 1]`."""

    def __init__(self, masses: Floats, candidates: Sequence[Indices], risk: CellRisk) -> None:
        used = np.zeros(len(masses) + 1, dtype=bool)
        for positions in (*candidates, np.array([0, -1])):
            used[positions] = True
        self._positions, rank = np.flatnonzero(used), np.cumsum(used) - 1
        self._sums, self._risk = Sums(between(masses, self._positions)), risk
        self._least: list[Floats] = []
        self.totals: list[float] = []
        """The least risk with one cell, with two, and so on."""
        self._sources, self._before, self._last = [rank[:1]], list[Indices](), list[int]()
        least = np.zeros(1)
        for allowed in (*candidates, None):
            sources = self._sources[-1]
            total, last = self._search(sources, least, rank[-1:])
            self.totals.append(total[0])
            self._last.append(last[0])
            if allowed is not None:
                targets = rank[allowed][rank[allowed] >= sources[0]]
                least, before = self._search(sources, least, targets)
                self._least.append(least)
                self._sources.append(targets)
                self._before.append(before)

    def before(self, cut: int) -> Floats:
        """For each position of this cut, the least risk of the rows before it."""
        least = np.full(self._positions[-1] + 1, np.inf)
        least[self._positions[self._sources[cut]]] = self._least[cut - 1]
        return least

    def enough(self, noise: float) -> int:
        """The fewest cells that reach the least risk."""
        return next(count for count, total in enumerate(self.totals, 1) if total <= self.totals[-1] + noise)

    def path(self, cells: int) -> Indices:
        """The best cuts, with both ends. Two of them may coincide."""
        chosen, path = self._last[cells - 1], [len(self._positions) - 1]
        for cut in range(cells - 1, 0, -1):
            path.append(self._sources[cut][chosen])
            chosen = self._before[cut - 1][chosen]
        return self._positions[[0, *path[::-1]]]

    def _search(self, sources: Indices, least: Floats, targets: Indices) -> tuple[Floats, Indices]:
        """For each target, the best source at or before it. Each round searches between the answers so far."""
        count = len(targets)
        reach = np.searchsorted(sources, targets, side="right") - 1
        found, chosen = np.empty(count), np.zeros(count + 2, dtype=np.intp)
        chosen[-1] = len(sources) - 1
        radix = 2 if count > _LARGE else 4  # short rounds cost more in calls than in risks
        strides = [radix**n for n in reversed(range(count.bit_length())) if radix**n <= count]
        spaced = ((np.arange(stride, count + 1, stride), stride * radix) for stride in strides)
        rounds = [(now[now % gap > 0], gap) for now, gap in spaced]
        if len(sources) * count < _ONE_ROUND:
            rounds = [(np.arange(1, count + 1), count + 1)]
        for now, gap in rounds:
            left = now - now % gap
            low, high = chosen[left], chosen[np.minimum(left + gap, count + 1)]
            lengths = np.minimum(high, reach[now - 1]) - low + 1
            starts = np.cumsum(lengths) - lengths
            tried = np.arange(starts[-1] + lengths[-1]) + np.repeat(low - starts, lengths)
            totals = least[tried] + self._risk(self._sums(sources[tried], np.repeat(targets[now - 1], lengths)))
            found[now - 1] = best = np.minimum.reduceat(totals, starts)
            hits = np.flatnonzero(totals == np.repeat(best, lengths))
            best_sources = tried[hits[np.searchsorted(hits, starts)]]
            chosen[now] = np.maximum.accumulate(best_sources)  # rounding may break the order among ties
        return found, chosen[1:-1]
