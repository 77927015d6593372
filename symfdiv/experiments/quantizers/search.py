"""The quantizer of least risk: which method applies, and whether its answer is the best."""

from dataclasses import dataclass, replace
from itertools import combinations
from math import comb

import numpy as np

from symfdiv.experiments.floats import Floats, Indices
from symfdiv.experiments.masses import CellRisk, Costs, cell_masses, rounding
from symfdiv.experiments.quantizers.local import local_search
from symfdiv.experiments.quantizers.ratios import best_sorted_runs
from symfdiv.experiments.quantizers.runs import best_runs, labels_of
from symfdiv.model.errors import BadInput

MAX_SUBSET_ROWS = 12
MAX_STATES = 30_000_000
"""Cells times distinct outcomes, unless each outcome gets a cell."""


@dataclass(frozen=True)
class Search:
    labels: Indices
    """Each row's cell. Cells are numbered from 0 as they first appear."""
    optimal: bool
    method: str
    """A sentence that says how it was found."""
    rounded: bool = True
    """Whether risks were compared in floating point."""
    floor: float = 0.0
    """The risk of the whole table."""
    noise: float = 0.0
    """Risks that are closer than this were not told apart."""


def best_quantizer(masses: Floats, cells: int, risk: CellRisk, ordered: bool = False, seed: int = 0) -> Search:
    """At most so many cells for the rows of joint masses; with `ordered`, runs of rows."""
    filled = masses.any(axis=1)
    rows, groups = _merged(masses[filled], ordered)
    singles = risk(rows)
    found = _of_distinct(rows, singles, cells, risk, ordered, seed)
    # A row without mass joins the cell of the row before it.
    labels = renumbered(found.labels[groups][np.maximum(np.cumsum(filled) - 1, 0)])
    return replace(found, labels=labels, floor=singles.sum(), noise=rounding(rows, singles, risk))


def renumbered(labels: Indices) -> Indices:
    _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]


def _ratios(masses: Floats) -> Floats | None:
    """The likelihood ratios, if at most two classes have mass."""
    present = masses[:, masses.any(axis=0)]
    with np.errstate(divide="ignore", over="ignore"):
        return present[:, 0] / present[:, -1] if present.shape[1] <= 2 else None


def _rises(ratios: Floats) -> bool:
    """Equal ratios may differ in their last bits."""
    return bool((ratios * (1 + 1e-15) >= np.maximum.accumulate(ratios)).all())


def _merged(masses: Floats, ordered: bool) -> tuple[Floats, Indices]:
    """Rows with one posterior share a cell in some best quantizer. For two classes, the merged rows are sorted."""
    ratios = _ratios(masses)
    keys = masses / masses.max(axis=1)[:, None] if ratios is None else ratios[:, None]
    order = np.arange(len(keys)) if ordered else np.lexsort(keys.T) if ratios is None else np.argsort(ratios)
    keys = keys[order]
    groups = np.empty(len(keys), dtype=np.intp)
    groups[order] = np.cumsum(np.append(False, (keys[1:] != keys[:-1]).any(axis=1)))
    return cell_masses(masses, groups, 0), groups


def _of_distinct(masses: Floats, singles: Floats, cells: int, risk: CellRisk, ordered: bool, seed: int) -> Search:
    rows = len(masses)
    if cells >= rows:
        return Search(np.arange(rows), True, "Only outcomes with the same posterior share a cell, so nothing is lost.")
    if cells == 1:
        return Search(np.zeros(rows, dtype=np.intp), True, "There is one quantizer with one cell.", rounded=False)
    if cells * rows > MAX_STATES:
        raise BadInput(
            f"{cells:,} cells for {rows:,} distinct outcomes are past the limit of {MAX_STATES:,} for their product"
        )
    ratios = _ratios(masses)
    is_sorted = ratios is not None and (not ordered or _rises(ratios) or _rises(ratios[::-1]))
    if ordered and (isinstance(risk, Costs) or np.isinf(singles).any() or not is_sorted):
        return Search(
            labels_of(best_runs(masses, cells, risk)),
            True,
            "Dynamic programming compared all runs of rows, in floating point.",
        )
    if np.isinf(singles).any():
        row = int(singles.argmin())
        rest = _of_distinct(np.delete(masses, row, axis=0), np.delete(singles, row), cells - 1, risk, ordered, seed)
        return Search(np.insert(rest.labels + 1, row, 0), True, "An outcome with an infinite risk has its own cell.")
    if (
        isinstance(risk, Costs)
        and comb(count := risk.matrix.shape[1], min(cells, count)) * cells * rows < 10 * MAX_STATES
    ):
        return Search(
            _by_decisions(masses @ risk.matrix, cells), True, "Every choice of the cells' decisions was tried."
        )
    if is_sorted:
        labels = labels_of(best_sorted_runs(masses, singles, cells, risk))
        return Search(
            labels, True, "Dynamic programming compared all thresholds on the likelihood ratio, in floating point."
        )
    if rows <= MAX_SUBSET_ROWS:
        labels = best_partition(risk(members(rows) @ masses), cells)
        return Search(labels, True, "Dynamic programming compared all partitions, in floating point.")
    floor = singles.sum() + rounding(masses, singles, risk)
    labels, starts = local_search(masses, cells, risk, floor, seed)
    if risk(cell_masses(masses, labels, cells)).sum() <= floor:
        return Search(labels, True, "A local search reached the risk of the whole table, which no quantizer beats.")
    return Search(
        labels, False, f"This is a local search from {starts} starts with seed {seed}; a better quantizer may exist."
    )


def _by_decisions(costs: Floats, cells: int) -> Indices:
    """A cell is where one decision is the cheapest of those chosen. `costs[row, j]` is that of decision j."""
    choices = map(list, combinations(range(costs.shape[1]), min(cells, costs.shape[1])))
    by_decision = np.ascontiguousarray(costs.T)
    return costs[:, min(choices, key=lambda chosen: by_decision[chosen].min(axis=0).sum())].argmin(axis=1)


def members(rows: int) -> Indices:
    """Entry (s, i) is 1 if the subset s has row i: the bits of s."""
    return np.arange(1 << rows)[:, None] >> np.arange(rows) & 1


def best_partition(risks: Floats, cells: int) -> Indices:
    """The labels of the best partition into at most so many subsets, from the risk of each subset."""
    rows = len(risks).bit_length() - 1
    parts = rests = np.zeros(0, dtype=np.intp)
    for row in range(rows):  # the pairs of disjoint subsets in which the part has the lowest row of their union
        bit = 1 << row
        parts, rests = (
            np.concatenate((parts, parts | bit, parts, [bit])),
            np.concatenate((rests, rests, rests | bit, [0])),
        )
    wholes, own, least = parts | rests, risks[parts], [risks]
    while len(least) < cells - 1:
        least.append(least[-1].copy())
        np.minimum.at(least[-1], wholes, own + least[-2][rests])
    labels, left, bits = np.zeros(rows, dtype=np.intp), len(risks) - 1, members(rows)
    for label, earlier in enumerate(least[: cells - 1][::-1], 1):
        if len(options := np.flatnonzero(wholes == left)):
            chosen = options[(own[options] + earlier[rests[options]]).argmin()]
            labels[bits[parts[chosen]] == 1], left = label, rests[chosen]
    return labels
