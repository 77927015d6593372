"""A learned rule, in the units of the data. What is printed of it is all that `decide` uses."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from symfdiv.experiments.floats import Floats, Indices


class Vote(NamedTuple):
    """It adds its weight if the column is above the threshold; or, unless `above`, if it is not."""

    column: str
    threshold: float
    above: bool
    weight: int


class Condition(NamedTuple):
    """lo < value <= hi, for a column, a tally or a difference of tallies."""

    name: str
    lo: float
    hi: float


class Clause(NamedTuple):
    conditions: tuple[Condition, ...]
    decision: int


@dataclass(frozen=True)
class Rule:
    thresholds: Mapping[str, tuple[float, ...]]
    """Of each column that sends a message."""
    tallies: Mapping[str, tuple[Vote, ...]]
    """Their names are those of no column."""
    clauses: tuple[Clause, ...]
    """Exactly one applies to any row."""
    differences: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """A - B stands for (A, B)."""

    def clause_of(self, columns: Mapping[str, Floats], rows: int) -> Indices:
        values = dict(columns)
        for name, votes in self.tallies.items():
            cast = [vote.weight * ((columns[vote.column] > vote.threshold) == vote.above) for vote in votes]
            values[name] = sum(cast, np.zeros(rows))
        values |= {name: values[first] - values[second] for name, (first, second) in self.differences.items()}
        found = np.zeros(rows, dtype=np.intp)
        for n, clause in enumerate(self.clauses):
            holds = np.ones(rows, dtype=bool)
            for name, lo, hi in clause.conditions:
                holds &= (values[name] > lo) & (values[name] <= hi)
            found[holds] = n
        return found

    def decide(self, columns: Mapping[str, Floats], rows: int) -> Indices:
        return np.array([clause.decision for clause in self.clauses])[self.clause_of(columns, rows)]
