"""Named columns of cells, whose numbers are read on demand. NumPy is loaded only then."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from symfdiv.experiments.reading import numerals
from symfdiv.experiments.reading.headers import are_labels
from symfdiv.model.errors import BadInput

if TYPE_CHECKING:
    from symfdiv.experiments.floats import Floats

_RANGE = 1e290
_LONGEST = 2000


@dataclass(frozen=True)
class Sheet:
    source: str
    """The file's name, or words such as "the table"."""
    header: Sequence[str]
    columns: Sequence[Any]
    """Each is a sequence of texts, or an array of floats."""
    lines: Sequence[int] = ()
    """The line of each row, in a file."""
    header_line: int = 0
    mark: str | None = "."
    """The decimal mark, where a cell alone does not show it."""
    index: Sequence[str] = ()
    """A data frame's names for its rows."""

    def __len__(self) -> int:
        return len(self.columns[0])

    def place(self, row: int) -> str:
        return f"{self.source}, line {self.lines[row]}" if self.lines else f"{self.source}, row {row + 1}"

    def fault(self, row: int, column: int, cause: str, hint: str | None = None) -> BadInput:
        name = f"'{self.header[column]}'" if self.header[column] else column + 1
        return BadInput(f"{self.place(row)}, column {name}: {cause}", hint=hint)

    def find(self, name: str) -> int:
        """The column with this name, in any case if no name is just so."""
        found = [n for n, own in enumerate(self.header) if own == name.strip()]
        found = found or [n for n, own in enumerate(self.header) if own.casefold() == name.strip().casefold()]
        if len(found) != 1:
            count = "more than one" if found else "no"
            raise BadInput(f"{self.source} has {count} column '{name}'", hint=f"it has {listed(self.header)}")
        return found[0]

    def texts(self, column: int) -> list[str]:
        cells = self.columns[column]
        if hasattr(cells, "tolist"):
            return [repr(value).removesuffix(".0") for value in cells.tolist()]
        return list(map(str.strip, cells))

    def numbers(self, column: int) -> "Floats":
        """Finite floats of any sign. A cell that is missing or is no number is bad input."""
        import numpy as np

        cells = self.columns[column]
        if not hasattr(cells, "tolist"):
            cells = self._plain(column) or [_float(text) for text in self._read(column)]
        try:
            values = np.asarray(cells, dtype=float)
        except ValueError:
            values = np.array([_float(text) for text in self._read(column)])
        for row in np.flatnonzero(~(np.abs(values) < _RANGE))[:1]:
            self._reading(row, column, self.texts(column)[row])
            raise self.fault(row, column, f"the number is past the limit of {_RANGE:g}")
        return values

    def spelt(self, column: int) -> Sequence[str]:
        """The exact numbers of a column that `numbers` accepts, each as Python writes a decimal or a fraction."""
        return (
            self.texts(column) if hasattr(self.columns[column], "tolist") else self._plain(column) or self._read(column)
        )

    def _plain(self, column: int) -> Sequence[str] | None:
        """The cells with decimal points, if they hold nothing but digits, signs, exponents and the decimal mark."""
        text = "\0".join(self.columns[column])
        rest = text.encode().translate(None, f"-+0123456789\0{self.mark or ''}".encode())
        if rest and (rest.translate(None, b"eE") or re.search(r"e[-+]?[0-9]{5}", text.lower())):
            return None
        return text.replace(",", ".").split("\0") if self.mark == "," else self.columns[column]

    def _read(self, column: int) -> list[str]:
        known: dict[str, str] = {}
        cells = enumerate(self.columns[column])
        return [known.get(cell) or known.setdefault(cell, self._reading(row, column, cell)) for row, cell in cells]

    def _reading(self, row: int, column: int, cell: str) -> str:
        found, cell = numerals.readings(cell[:_LONGEST], self.mark), cell.strip()
        if len(cell) > _LONGEST:
            raise self.fault(row, column, f"the entry is past the limit of {_LONGEST} characters")
        if len(found) == 1:
            return found[0]
        if found:
            hint = "save the numbers without thousands separators, and write such a decimal with four places"
            raise self.fault(row, column, f"'{cell}' may be {' or '.join(sorted(found))}", hint)
        if numerals.is_missing(cell):
            raise self.fault(row, column, "the entry is missing" + f" ('{cell}')" * bool(cell))
        raise self.fault(row, column, f"'{cell[:40]}' is not a number")

    @property
    def numeric_names(self) -> list[str]:
        """The names in the header that are numbers. If there are any, it may be a row of data."""
        return [name for name in self.header if numerals.is_number(name)] if self.lines else []

    def require_header(self) -> None:
        """Numbers pass for names only if they count the columns, as 0, 1, 2 and -1, +1 do."""
        if self.numeric_names and not are_labels(self.numeric_names):
            raise self.missing_header()

    def missing_header(self) -> BadInput:
        return BadInput(
            f"{self.source}, line {self.header_line}: expected a header, but found {listed(self.header)}",
            hint="start with a row that names the columns; write a name that is a number as in 'class 3'",
        )

    def without_header(self) -> "Sheet":
        """The same file with its first row read as data."""
        columns = [(name, *cells) for name, cells in zip(self.header, self.columns, strict=True)]
        return replace(self, header=[""] * len(columns), columns=columns, lines=[self.header_line, *self.lines])


def _float(number: str) -> float:
    above, _, below = number.partition("/")
    try:
        return int(above) / int(below) if below else float(number)
    except OverflowError:
        return float("inf")


def listed(names: Sequence[str]) -> str:
    return ", ".join(name[:30] for name in names[:12]) + ", ..." * (len(names) > 12)
