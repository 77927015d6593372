"""The joint masses of a table, and of the cells into which a quantizer or a kernel sends its outcomes."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from flint import fmpq

from symfdiv.experiments.floats import Floats, Indices
from symfdiv.experiments.masses import cell_masses
from symfdiv.experiments.reading.numerals import counted
from symfdiv.experiments.reading.tables import Table
from symfdiv.model.errors import BadInput

Masses = tuple[fmpq, ...]
"""Those of one cell, under each class."""


@dataclass(frozen=True)
class Cells:
    floats: Floats
    find: Callable[[], list[Masses]]
    """Works out the exact masses."""
    work: int
    """Roughly how many operations on fractions that takes."""

    @cached_property
    def exact(self) -> list[Masses]:
        return self.find()


def exactly(masses: Sequence[Masses]) -> Cells:
    return Cells(np.array([list(map(float, cell)) for cell in masses]), lambda: list(masses), len(masses))


class Joint:
    """A table with each column scaled to a given total, or all to the total 1."""

    def __init__(self, table: Table, totals: Sequence[Fraction] | None) -> None:
        (sums,) = table.sums(np.zeros(len(table.entries), dtype=np.intp))
        whole = sum(sums, fmpq(0))
        self.prior = (
            tuple(x / whole for x in sums) if totals is None else tuple(fmpq(*w.as_integer_ratio()) for w in totals)
        )
        for name, weight, total in zip(table.headings, self.prior, sums, strict=True):
            if weight and not total:
                raise BadInput(f"the class '{name}' has the prior {weight}, but its column is all 0")
        self._table, self._scales = (
            table,
            [w / total if total else w for w, total in zip(self.prior, sums, strict=True)],
        )
        self.masses: Floats = table.entries / [float(total or 1) for total in sums] * list(map(float, self.prior))

    @property
    def whole(self) -> Cells:
        return exactly([self.prior])

    def quantized(self, labels: Indices) -> Cells:
        """Every label from 0 to the largest must occur."""

        def find() -> list[Masses]:
            return [tuple(x * w for x, w in zip(row, self._scales, strict=True)) for row in self._table.sums(labels)]

        floats = cell_masses(self.masses, labels, 0)
        return Cells(floats, find, len(floats))

    def through(self, kernel: Table, rows: Indices) -> Cells:
        """`rows` has the kernel's row for each outcome."""
        each = np.arange(len(rows))

        def find() -> list[Masses]:
            chances = np.array(kernel.sums(each), dtype=object)[rows]
            masses = np.array(self.quantized(each).exact, dtype=object)
            return list(map(tuple, chances.T @ (masses / chances.sum(axis=1)[:, None])))

        chances = kernel.entries[rows]
        return Cells((chances / chances.sum(axis=1)[:, None]).T @ self.masses, find, chances.size // 10)


def read_labels(quantizer: str | Sequence[str], outcomes: int) -> tuple[Indices, list[str]]:
    """Each outcome's cell, from 0, and the cells' names. Whole numbers are sorted; other names keep their order."""
    if isinstance(quantizer, str):
        text = quantizer.strip().removeprefix("[").removesuffix("]").strip().removesuffix(",")
        words = [word.strip(" \t\"'") for word in re.split(r"[,;]\s*|\n" if re.search(r"[,;]", text) else r"\s+", text)]
    else:
        words = list(quantizer)
    if not all(words) or {"nan", "None", "<NA>"} & set(words):
        place = next(n for n, word in enumerate(words, 1) if word in ("", "nan", "None", "<NA>"))
        raise BadInput(f"label {place} of the quantizer is missing")
    if len(words) != outcomes:
        hint = "give the cell of each row, as in 0,0,1,1"
        sizes = counted(len(words), "label"), counted(outcomes, "outcome")
        raise BadInput(f"the quantizer has {sizes[0]}, but the table has {sizes[1]}", hint=hint)
    plain = {word: word for word in words}
    names = list(plain)
    if all(re.fullmatch(r"[-+]?[0-9]{1,18}(\.0*)?", word) for word in plain):
        plain = {word: str(int(word.partition(".")[0])) for word in plain}
        names = sorted(set(plain.values()), key=int)
    places = {name: n for n, name in enumerate(names)}
    return np.array([places[plain[word]] for word in words]), names
