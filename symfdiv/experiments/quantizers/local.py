"""A seeded local search for a quantizer. No step raises the risk.

Each start alternates between the cells' tangent planes and the rows' best cells, as in Chou's partitioning algorithm,
and then moves single rows while that helps. Later starts keep the best quantizer but for one cell, which is reseeded.
"""

import numpy as np

from symfdiv.experiments.floats import Floats, Indices
from symfdiv.experiments.masses import CellRisk, cell_masses

_WORK = 3_000_000
"""Rows times cells times starts."""
_STARTS = (3, 60)
_ROUNDS = 60
_MOVES = 2_000_000
"""Rows times single moves, in one start."""
_STEP = 1e-6


def local_search(masses: Floats, cells: int, risk: CellRisk, floor: float, seed: int) -> tuple[Indices, int]:
    """The labels, and the number of starts. It ends at once on reaching the `floor`."""
    draw, totals = np.random.default_rng(seed), masses.sum(axis=1)
    points = np.sqrt(masses / totals[:, None])
    starts = int(np.clip(_WORK // (10 * len(masses) * cells), *_STARTS))
    least, best = np.inf, np.zeros(len(masses), dtype=np.intp)
    for start in range(starts):
        centres = []
        if start > starts // 3:
            sums = cell_masses(masses, best, cells)
            sums = draw.permutation(sums[sums.any(axis=1)])[1:]
            centres = list(np.sqrt(sums / sums.sum(axis=1)[:, None]))
        labels = _alternated(masses, _seeded(points, totals, centres, cells, draw), cells, risk)
        found = _move_rows(masses, labels, cells, risk)
        if found < least:
            least, best = found, labels
        if least <= floor:
            return best, start + 1
    return best, starts


def _seeded(points: Floats, weights: Floats, centres: list[Floats], cells: int, draw: np.random.Generator) -> Indices:
    """Each row's nearest centre in Hellinger distance. New centres are drawn by their distance from the others."""
    distances = 1 - (np.array(centres) @ points.T).max(axis=0) if centres else np.ones(len(points))
    while len(centres) < cells:
        chances = weights * (np.abs(distances) + 1e-15)
        centres.append(points[draw.choice(len(points), p=chances / chances.sum())])
        distances = np.minimum(distances, 1 - points @ centres[-1])
    return (points @ np.array(centres).T).argmax(axis=1)


def _alternated(masses: Floats, labels: Indices, cells: int, risk: CellRisk) -> Indices:
    k, sums = masses.shape[1], cell_masses(masses, labels, cells)
    risks = risk(sums)
    for _ in range(_ROUNDS):
        used = np.flatnonzero(sums.any(axis=1))
        steps = _STEP * sums[used].sum(axis=1)[:, None]
        nearby = risk((sums[used, None] + steps[:, None] * np.eye(k)).reshape(-1, k)).reshape(-1, k)
        moved = used[(masses @ ((nearby - risks[used, None]) / steps).T).argmin(axis=1)]
        sums = cell_masses(masses, moved, cells)
        before, risks = risks.sum(), risk(sums)
        if not risks.sum() < before:
            break
        labels = moved
    return labels


def _move_rows(masses: Floats, labels: Indices, cells: int, risk: CellRisk) -> float:
    """Make the best single move in place until none helps, and give the risk."""
    rows = len(masses)
    risks, joining, leaving = np.zeros(cells), np.zeros((cells, rows)), np.zeros(rows)
    changed = list(range(cells))
    for _ in range(1 + _MOVES // (10 * rows)):
        for cell in changed:
            inside = labels == cell
            own, whole = masses[inside], masses[inside].sum(axis=0)
            # Adding up the other rows, in place of subtracting one, leaves no false zero.
            others = np.zeros_like(own)
            others[1:] += np.cumsum(own[:-1], axis=0)
            others[:-1] += np.cumsum(own[:0:-1], axis=0)[::-1]
            found = risk(np.vstack((whole, masses + whole, others)))
            risks[cell], changes = found[0], found[1:] - found[0]
            joining[cell], leaving[inside] = np.where(inside, np.inf, changes[:rows]), changes[rows:]
        cell, row = divmod(int((joining + leaving).argmin()), rows)
        if not joining[cell, row] + leaving[row] < -1e-13 * np.abs(risks).sum():
            break
        changed, labels[row] = [labels[row], cell], cell
    return float(risk(cell_masses(masses, labels, cells)).sum())
