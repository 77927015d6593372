"""A sheet from a delimited file. No row is ever dropped but a blank one.

This loads neither NumPy nor SymPy, so that it can run while the worker process starts.
"""

import csv
import io
import os
import re
from itertools import chain, islice
from pathlib import Path
from typing import Any

from symfdiv.experiments.reading import numerals
from symfdiv.experiments.reading.headers import filled, find_header
from symfdiv.experiments.reading.sheets import Sheet
from symfdiv.model.errors import BadInput

MAX_BYTES = 200_000_000
_DELIMITERS = "\t;|, "
"""In order of preference, since a file with one of them may hold the later ones inside its cells."""
_SAMPLE, _LOOKED_AT = 200, 100_000
"""The rows, and the characters, from which the layout is judged."""
_RULE = re.compile(r"^(\| *:?-{2,}:? *)+\| *$", re.MULTILINE)
"""The line under the header of a table in Markdown."""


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
