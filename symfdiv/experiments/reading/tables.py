"""A sheet as a table of outcomes by classes, or as a Markov kernel on a table's outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import MAX_PREC, Decimal, localcontext
from functools import cached_property
from math import fsum
from typing import Any

import numpy as np
from flint import fmpq

from symfdiv.experiments.floats import Floats, Indices
from symfdiv.experiments.reading import margins, numerals
from symfdiv.experiments.reading.names import matched
from symfdiv.experiments.reading.sheets import Sheet
from symfdiv.model.errors import BadInput

_LONG = 20_000
_ROUNDED = float(numerals.MAX_SLACK)


@dataclass(frozen=True)
class Table:
    """Non-negative entries, with a row for each outcome."""

    sheet: Sheet
    columns: Sequence[int]
    """Those of the sheet that hold the entries."""
    entries: Floats
    outcomes: Sequence[str] = ()
    """Their names, if they have any."""
    notes: tuple[str, ...] = ()

    @property
    def headings(self) -> list[str]:
        return [self.sheet.header[column] or str(n) for n, column in enumerate(self.columns, 1)]

    @cached_property
    def _exact(self) -> list[Any]:
        return [self._exact_column(column, values) for column, values in zip(self.columns, self.entries.T, strict=True)]

    def _exact_column(self, column: int, values: Floats) -> Any:
        """A float of a short array is the decimal that it prints as. In a long one it is its binary value."""
        if len(values) > _LONG and hasattr(self.sheet.columns[column], "tolist"):
            return values
        spelt = self.sheet.spelt(column)[: len(values)]
        text = "".join(spelt)
        if text.isdecimal() and values.max() < 2**53:
            return values
        return np.fromiter(map(_rational if "/" in text else Decimal, spelt), object, len(spelt))

    def sums(self, labels: Indices) -> list[tuple[fmpq, ...]]:
        """The exact sum of the rows that have each label. Every label from 0 to the largest must occur."""
        order = np.argsort(labels.astype(np.min_scalar_type(labels.max())), kind="stable")
        starts = np.flatnonzero(np.diff(labels[order], prepend=-1))
        return list(zip(*(_sums(column[order], starts) for column in self._exact), strict=True))


def _sums(numbers: Any, starts: Indices) -> list[fmpq]:
    """From each start to the next. Fractions are added in short runs first, which keeps most denominators small."""
    if numbers.dtype == float:
        return [_binary_sum(part.tolist()) for part in np.split(numbers, starts[1:])]
    while type(numbers[0]) is fmpq and len(numbers) > 4 * len(starts):
        finer = np.union1d(starts, np.arange(0, len(numbers), 4))
        numbers, starts = np.add.reduceat(numbers, finer), np.searchsorted(finer, starts)
    with localcontext(prec=MAX_PREC):
        return [x if type(x) is fmpq else fmpq(*x.as_integer_ratio()) for x in np.add.reduceat(numbers, starts)]


def _binary_sum(values: list[float]) -> fmpq:
    """`fsum` rounds once, so what it leaves can be summed again."""
    total = fmpq(0)
    while part := fsum(values):
        total += fmpq(*part.as_integer_ratio())
        values.append(-part)
    return total


def _rational(number: str) -> fmpq:
    return fmpq(*numerals.exact(number).as_integer_ratio())


def table_of(sheet: Sheet, k: int | None = None) -> Table:
    """`k` is the number of classes, if something other than the table gives it."""
    names = margins.names_column(sheet, 2, k)
    notes = margins.header_notes(sheet, names)
    table = _entries(sheet, names)
    if len(table.columns) < 2:
        raise BadInput(f"{sheet.source} needs a column for each of two classes or more, but has {len(table.columns)}")
    if not table.entries.any():
        raise BadInput(f"all entries of {sheet.source} are 0")
    notes += margins.sum_notes(sheet, bool(table.outcomes), table.entries)
    return replace(table, notes=(*notes, *table.notes))


def kernel_of(sheet: Sheet, table: Table) -> tuple[Table, Indices]:
    """A Markov kernel with a column for each cell, and its row for each outcome of the table."""
    rows = len(table.entries)
    if len(sheet) == rows - 1 and len(sheet.numeric_names) >= max(1, len(sheet.header) - 1):
        sheet = sheet.without_header()
    kernel = _entries(sheet, _kernel_names(sheet))
    if len(kernel.entries) != rows:
        hint = "give a header, and then a row for each outcome with the probability of each cell"
        sizes = numerals.counted(len(kernel.entries), "row"), numerals.counted(rows, "outcome")
        raise BadInput(f"{sheet.source} has {sizes[0]}, but the table has {sizes[1]}", hint=hint)
    gaps = np.abs(kernel.entries.sum(axis=1) - 1)
    for row in np.flatnonzero(gaps > _ROUNDED)[:1]:
        hint = "a row is the distribution of the cell, given the outcome"
        raise BadInput(f"{sheet.place(row)}: the row sums to {kernel.entries[row].sum():.6g}, not to 1", hint=hint)
    notes = [f"Rows of the kernel miss 1 by up to {gaps.max():.2g}, so each is divided by its sum."] * bool(
        gaps.max() > 1e-12
    )
    order = matched(kernel.outcomes, table.outcomes, rows, f"the rows of {sheet.source}")
    if kernel.outcomes and table.outcomes and set(kernel.outcomes) != set(table.outcomes):
        notes.append("The kernel has other names for the outcomes, so its rows are taken in order.")
    return replace(kernel, notes=(*kernel.notes, *notes)), np.array(order)


def _kernel_names(sheet: Sheet) -> int | None:
    """Rows sum to 1, so a first column of distinct numbers that the sums do without names the outcomes."""
    width = len(sheet.header)
    names = margins.names_column(sheet, 1, width)
    if names is None and width > 1 and len(set(sheet.numbers(0))) == len(sheet) and sheet.numbers(0).max() >= 1:
        rest = np.sum([sheet.numbers(column) for column in range(1, width)], axis=0)
        return 0 if np.abs(rest - 1).max() <= _ROUNDED else None
    return names


def _entries(sheet: Sheet, names: int | None) -> Table:
    columns = [column for column in range(len(sheet.header)) if column != names]
    entries = np.array([sheet.numbers(column) for column in columns]).reshape(len(columns), len(sheet)).T
    for row, n in np.argwhere(entries < 0)[:1]:
        raise sheet.fault(row, columns[n], f"{sheet.texts(columns[n])[row]} is negative")
    for column, values in zip(columns, entries.T, strict=True):
        _refuse_underflow(sheet, column, values)
    outcomes, notes = sheet.index if names is None else sheet.texts(names), []
    if columns and margins.has_total_column(sheet, sheet.header[columns[-1]], entries):
        notes.append(f"The column '{sheet.header[columns.pop()]}' holds totals, and is left out.")
        entries = entries[:, :-1]
    if margins.has_total_row(sheet, outcomes, entries):
        notes.append("The last row holds totals, and is left out.")
        entries, outcomes = entries[:-1], outcomes[:-1]
    return Table(sheet, columns, entries, outcomes, tuple(notes))


def _refuse_underflow(sheet: Sheet, column: int, values: Floats) -> None:
    if not values.all() and not hasattr(sheet.columns[column], "tolist"):
        cells = sheet.spelt(column)
        for cell, row in {cells[row]: row for row in np.flatnonzero(values == 0).tolist()}.items():
            if numerals.exact(cell):
                raise sheet.fault(row, column, "the number is too small for floating point")
