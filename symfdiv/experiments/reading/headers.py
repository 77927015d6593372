"""Which row of a delimited file is its header. A row above it is passed over only if it cannot be a row of data."""

import re
from collections import Counter
from collections.abc import Sequence

from symfdiv.experiments.reading import numerals
from symfdiv.model.errors import BadInput

Row = Sequence[str]


def are_labels(names: Row) -> bool:
    """Whether the names count the columns, as 0, 1, 2 and -1, +1 do."""
    if not all(re.fullmatch(r"[-+]?[0-9]{1,9}(\.0)?", name) for name in names):
        return False
    labels = [int(float(name)) for name in names]
    counts = len(labels) > 1 and labels[0] in (-1, 0, 1) and labels == list(range(labels[0], labels[0] + len(labels)))
    return counts or labels in ([-1, 1], [1, -1], [1, 0])


def filled(row: Row) -> int:
    """The number of cells up to the last that is not empty."""
    return next((n for n in range(len(row), 0, -1) if row[n - 1].strip()), 0)


def _is_data(row: Row) -> bool:
    return any(numerals.is_number(cell) or (cell and numerals.is_missing(cell)) for cell in row)


def _is_prose(line: str, row: Row) -> bool:
    """As "Counts, by class", "# made by hand" and "Year,2024" are."""
    is_pair = len(row) == 2 and row[0][:1].isalpha() and row[1][:1].isdigit() and not numerals.is_missing(row[0])
    return is_pair or (bool(re.search(r"^#|\w: |\w:[,;\t]|\w[,;] \w", line)) and not _is_data(row[:2]))


def find_header(
    source: str, found: Sequence[tuple[int, Row]], text: Sequence[str], delimiter: str
) -> tuple[int, list[str]]:
    """The header's position among the rows, each of which comes with its line of the text; and its names."""
    lines, rows = [line for line, _ in found], [[cell.strip() for cell in row[: filled(row)]] for _, row in found]
    widths = Counter(len(row) for row in rows if _is_data(row)) or Counter(map(len, rows))
    width = max(widths, key=lambda size: (size > 1, widths[size], size))

    def is_title(n: int) -> bool:
        return len(rows[n]) < min(2, width) or _is_prose("".join(text[lines[n] - 1 : lines[n]]), rows[n])

    top = next((n for n in range(len(rows)) if not is_title(n)), 0)
    is_headed = (
        len(rows[top]) >= width and all(cell[:1].isalpha() for cell in rows[top][1:]) and not _is_data(rows[top])
    )
    # Where the data too have a space after each comma, that space marks no title.
    top = top if is_headed and not (top and re.search(r"[,;] \w", "".join(text[lines[-1] - 1 : lines[-1]]))) else 0
    first = next((n for n in range(top, len(rows)) if len(rows[n]) >= width and _is_data(rows[n])), len(rows) - 1)
    words = [n for n in range(top, first) if sum(map(bool, rows[n])) >= min(2, width) and not _is_data(rows[n])]
    wide = [n for n in words if len(rows[n]) >= width]
    if len(wide) > 1 and len(rows[upper := wide[-2]]) == len(rows[lower := wide[-1]]):
        if any(cell[:1].isdigit() for cell in rows[lower]):
            wide.pop()
        elif lines[lower] == lines[upper] + 1:
            raise BadInput(
                f"{source}, line {lines[lower]}: the row has no numbers, and follows what looks like the header",
                hint="keep one header, and put a title in one cell or above a blank row",
            )
    if wide:
        start = wide[-1]
    elif words and not are_labels(rows[first][1:]) and not are_labels(rows[first]):
        start = words[-1]
    else:
        start = first - (first > 0 and len(rows[first - 1]) == width - 1 and are_labels(rows[first - 1]))
    if start == len(rows) - 1:
        raise BadInput(f"{source} has no row of numbers under a header")
    for line, row in zip(lines[:start], rows, strict=False):
        if len(row) > 1 and all(map(numerals.is_number, row)):
            raise BadInput(f"{source}, line {line}: the row has {len(row)} cells, but later rows have {width}")
    names = rows[start][1:] if delimiter == " " and rows[start][0] == "#" else rows[start]
    if len(names) != width - 1:
        return start, [re.sub(r"^# +", "", names[0]), *names[1:]]
    # R writes no cell above the names of the rows.
    labels = [row[0] for row in rows[start + 1 :]]
    if any(map(numerals.is_number, labels)) and not are_labels(labels):
        raise BadInput(
            f"{source}, line {lines[start]}: the header has {width - 1} names, but the rows have {width} cells"
        )
    return start, ["", *names]
