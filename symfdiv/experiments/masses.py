"""The risk of a cell from its masses under each class: the homogeneous entropy H~(m) = (sum m) H(m / sum m)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
from sympy import Add, Basic, Integer, Rational, Symbol

from symfdiv.experiments.arrays import on_arrays
from symfdiv.experiments.floats import Floats, Indices
from symfdiv.model.conditions import Comparison
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Entry, Min
from symfdiv.model.result import Form, Formula
from symfdiv.model.terms import rebuild, substitute

Matrix = Sequence[Sequence[Fraction]]
CellRisk = Callable[[Floats], Floats]
"""Masses of shape (cells, k) -> risks of shape (cells,). It is concave and homogeneous, so 0 for an empty cell."""

_BATCH = 32_000
"""So many masses fit in the processor's cache."""
_ROUNDING = 1e-14


def of_vector(entropy: Formula) -> Formula:
    """A binary entropy of both probabilities, with p_2 for 1 - p, which rounding would lose near p = 1."""
    if entropy.shown.size is not None:
        return entropy
    p, vector = entropy.shown.variable, Symbol("#p")
    first, second = Entry(vector, 1), Entry(vector, 2)

    def kept(term: Basic) -> Basic:
        if isinstance(term, Comparison) and set(term.args) == {p, Integer(1)}:
            return type(term)(*(-second if side == p else 0 for side in term.args))
        if term.is_Add and (constant := term.as_coeff_Add()[0]) and -constant * p in term.args:
            return Add(constant * second, kept(term - constant + constant * p))
        return rebuild(term, kept)

    total = entropy.total if entropy.form is Form.VARIATIONAL else kept(entropy.total)
    shown = replace(entropy.shown, arguments=(Argument(vector, Integer(2), probability=True),), body=Integer(0))
    return Formula(shown, substitute(total, {p: first}))


def homogeneous(entropy: Formula) -> CellRisk:
    """H~ in floating point: -inf where the entropy is, and never NaN."""
    values = on_arrays(of_vector(entropy))

    def risks(masses: Floats) -> Floats:
        if len(masses) > (batch := max(1, _BATCH // masses.shape[1])):
            return np.concatenate([risks(masses[n : n + batch]) for n in range(0, len(masses), batch)])
        totals = masses @ np.ones(masses.shape[1])
        if not totals.all():
            found, filled = np.zeros(len(masses)), totals > 0
            found[filled] = risks(masses[filled]) if filled.any() else 0
            return found
        found = totals * values((masses.T / totals).T)
        if not (found < np.inf).all():
            raise Undecided("the entropy has no floating-point value at one of the posteriors")
        return found

    return risks


@dataclass(frozen=True)
class Costs:
    """`matrix[y, j]` is the cost of decision j at class y. As a `CellRisk`, it is the cost of the best decision."""

    matrix: Floats

    @staticmethod
    def zero_one(k: int) -> "Costs":
        return Costs(1 - np.eye(k))

    def __call__(self, masses: Floats) -> Floats:
        return (masses @ self.matrix).min(axis=1)

    def decisions(self, masses: Floats) -> Indices:
        """The first best decision in each cell."""
        return (masses @ self.matrix).argmin(axis=1)


def cost_entropy(costs: Matrix) -> Formula:
    """min_j <p, c_j>, over the columns of the costs."""
    p, k = Symbol("p"), Integer(len(costs))
    forms = (Add(*(Rational(c) * Entry(p, y) for y, c in enumerate(column, 1))) for column in zip(*costs, strict=True))
    body = Min(*forms)
    return Formula(Definition(Kind.ENTROPY, "H", (Argument(p, k, True),), body, classes=k), body)


def cell_masses(masses: Floats, labels: Indices, cells: int) -> Floats:
    """The sum of the rows that have each label."""
    return np.array([np.bincount(labels, column, cells) for column in masses.T], dtype=float).T


def rounding(masses: Floats, singles: Floats, risk: CellRisk) -> float:
    """Risks of quantizers that differ by less than this count as equal. `singles` are the risks of the rows."""
    whole = masses.sum(axis=0)
    sizes = np.abs(np.append(singles, risk(np.array([whole, np.full_like(whole, whole.mean())]))))
    return _ROUNDING * float(sizes[np.isfinite(sizes)].sum())
