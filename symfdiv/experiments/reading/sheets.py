"""Named columns of cells, from a delimited file, a data frame or an array. No row is ever dropped but a blank one.

Reading a file loads neither NumPy nor SymPy, so that it can run while the worker process starts.
"""

import csv
import io
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from symfdiv.experiments.reading import numerals
from symfdiv.experiments.reading.headers import are_labels, filled, find_header
from symfdiv.experiments.reading.names import matched, names_of, values_of
from symfdiv.model.errors import BadInput

if TYPE_CHECKING:
    from symfdiv.experiments.masses import Floats

MAX_BYTES = 200_000_000
_DELIMITERS = "\t;|, "
"""In order of preference, since a file with one of them may hold the later ones inside its cells."""
_SAMPLE, _LOOKED_AT = 200, 100_000
"""The rows, and the characters, from which the layout is judged."""
_RANGE = 1e290
_LONGEST = 2000
_RULE = re.compile(r"^(\| *:?-{2,}:? *)+\| *$", re.MULTILINE)
"""The line under the header of a table in Markdown."""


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


def sheet_of(data: Any, what: str) -> Sheet:
    """`data` is a file's name, a data frame, a mapping from names to columns, or an array with two axes."""
    if isinstance(data, Sheet):
        return data
    if isinstance(data, str | os.PathLike):
        return read_sheet(data)
    index: Sequence[str] = ()
    if hasattr(data, "iloc") and hasattr(data, "columns"):
        header, columns = list(data.columns), [data.iloc[:, n].to_numpy() for n in range(len(data.columns))]
        index = names_of(data)
    elif isinstance(data, Mapping) or hasattr(data, "columns"):
        header = list(getattr(data, "columns", data))
        index = next(filter(None, (names_of(data[name]) for name in header)), ())
        columns = [_array(values_of(data[name])) for name in header]
        for n, name in enumerate(header):
            if own := names_of(data[name]):
                columns[n] = columns[n][matched(own, index, len(own), f"the rows of column '{name}'")]
    else:
        if isinstance(data, Sequence) and data and all(map(names_of, data)):
            return sheet_of(_columns(data), what)
        array = _array(data)
        if array.ndim != 2:
            raise BadInput(f"{what} must have rows of one length, but its shape is {array.shape}")
        header, columns = list(range(1, array.shape[1] + 1)), list(array.T)
    if len({column.shape for column in columns}) != 1 or columns[0].ndim != 1 or not len(columns[0]):
        raise BadInput(f"{what} must have at least one row, and columns of one length")
    return Sheet(what, [str(name).strip() for name in header], list(map(_cells, columns)), index=index)


def _array(data: Any) -> Any:
    import numpy as np

    data = data.astype(float).filled(np.nan) if hasattr(data, "filled") else data  # a masked entry is missing
    return np.asarray(data, dtype=None if hasattr(data, "dtype") else object)


def _columns(records: Sequence[Any]) -> dict[str, list[Any]]:
    """Of rows that each name their entries."""
    rows = [dict(zip(names_of(row), values_of(row), strict=True)) for row in records]
    return {name: [row.get(name) for row in rows] for name in dict.fromkeys(chain.from_iterable(rows))}


def _cells(column: Any) -> Any:
    """Floats, where they print as the entries do."""
    if column.dtype == float or (column.dtype.kind in "biu" and abs(column.astype(float)).max() < 2**53):
        return column.astype(float)
    return list(map(str, column))


def read_sheet(name: str | os.PathLike[str]) -> Sheet:
    source, text = os.fspath(name), read_text(name)
    if rule := _RULE.search(text, 0, _LOOKED_AT):
        text = text[: rule.start()] + text[rule.end() :]
    declared = re.match(r'"?sep=(.)"?[ \t;,]*\n', text)
    delimiter = declared[1] if declared else _delimiter(text)
    reader = _reader(text, delimiter)
    try:
        found = [(reader.line_num, row) for row in reader if not _is_blank(row)][bool(declared) :]
    except csv.Error as error:
        raise BadInput(f"{source}, line {reader.line_num}: cannot split the row into cells ({error})") from None
    if len(found) < 2:
        raise BadInput(f"{source} has no rows under a header" if found else f"{source} is empty")
    start, header = find_header(source, found[:_SAMPLE], text[:_LOOKED_AT].split("\n"), delimiter)
    lines, rows = [line for line, _ in found[start + 1 :]], [row for _, row in found[start + 1 :]]
    width = len(header)
    if set(map(len, rows)) != {width}:
        for line, row in zip(lines, rows, strict=True):
            if len(row) > width and filled(row) > width:
                hint = "a cell that holds a comma, such as 1,234, needs quotes" if delimiter == "," else None
                raise BadInput(
                    f"{source}, line {line}: the row has {filled(row)} cells, "
                    f"but the header on line {found[start][0]} has {width}",
                    hint=hint,
                )
            row[min(len(row), width) :] = [""] * (width - len(row))
    cells = list(chain.from_iterable(rows))
    columns = [cells[n::width] for n in range(width)]
    while len(header) > 1 and not header[0] and not "".join(columns[0]).strip():  # a margin at the left
        del header[0], columns[0]
    usual = '"' not in text if delimiter == "," else delimiter != ";" and "," not in text
    mark = "." if usual else numerals.decimal_mark("\n".join(cells), delimiter)
    return Sheet(source, header, columns, lines, found[start][0], mark)


def read_text(name: str | os.PathLike[str]) -> str:
    hint = "save it as CSV in UTF-8"
    try:
        with open(0 if name == "-" else Path(name), encoding="utf-8-sig", closefd=name != "-") as file:
            text = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise BadInput(f"cannot read {name}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{name}, line {line}: this is not UTF-8 text", hint=hint) from None
    if len(text) > MAX_BYTES:
        raise BadInput(f"{name} is past the limit of {MAX_BYTES // 10**6} MB")
    if "\0" in text:
        raise BadInput(f"{name} is not UTF-8 text", hint=hint)
    return text


def _reader(text: str, delimiter: str) -> Any:
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)


def _delimiter(text: str) -> str:
    """The first that yields over half as many numbers as any other does."""
    sample = text[:_LOOKED_AT]
    counts = {
        delimiter: sum(
            numerals.is_number(cell)
            for row in islice(_reader(sample, delimiter), 40)
            if len(row) > 1
            for cell in row[:40]
        )
        for delimiter in _DELIMITERS
        if delimiter in sample
    }
    most = max(counts.values(), default=0)
    return next((delimiter for delimiter, count in counts.items() if 2 * count > most or not most), ",")


def _is_blank(row: list[str]) -> bool:
    """The fence round a table that was pasted from Markdown counts too."""
    if len(row) > 1 and row[-1] and not row[-1].isspace():
        return False
    return not "".join(row).strip() or (len(row) == 1 and row[0].startswith("```"))
