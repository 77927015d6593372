"""What stands round a table's entries: the header, a column that names the outcomes, and totals.

A column of numbers is a class unless its heading, or the number of classes, says that it names the outcomes. Every such
reading leaves a note, and where both are likely the table is refused.
"""

import re
from collections.abc import Sequence

import numpy as np

from symfdiv.experiments.floats import Floats
from symfdiv.experiments.reading import numerals
from symfdiv.experiments.reading.headers import are_labels
from symfdiv.experiments.reading.sheets import Sheet, listed
from symfdiv.model.errors import BadInput

_NAMING = re.compile(
    r"(outcome|bin|row|symbol|obs|observation)s?([-_ ](no|number|\d))?|(.*[-_ ])?(ids?|idx|index|names?)"
    r"|no\.|nr\.?|#|unnamed: ?0|",
    re.IGNORECASE,
)
_VARIABLE = re.compile(r"[ijnktxz]|(value|level|score|state|category|event|signal|number|no)s?", re.IGNORECASE)
"""Headings that name the outcomes if the numbers under them rise evenly."""
_TOTAL = re.compile(r"((grand|row|col|column)[-_ ]?)?(totals?|sums?|all|overall|marginal|σ|∑):?", re.IGNORECASE)
_SUSPECT_ROWS = 5
"""So many evenly rising numbers are unlikely to be a class."""
_LOOKED_AT = 1000


def names_column(sheet: Sheet, least: int, classes: int | None) -> int | None:
    """The column that names the outcomes. At `least` so many others must remain, and there may be so many `classes`."""
    width = len(sheet.header)
    if width > least and _NAMING.fullmatch(sheet.header[0]) and _stem(sheet.header[0]) != _stem(sheet.header[1]):
        return 0
    try:
        values = sheet.numbers(0)
    except BadInput as error:
        cells = [cell for cell in sheet.texts(0)[:_LOOKED_AT] if not numerals.is_missing(cell)]
        count = sum(map(numerals.is_number, cells))
        if count < len(cells) and (
            classes == width - 1 or not count or (2 * count < len(cells) and least < width != classes)
        ):
            return 0
        may_name = width > least and count < len(cells)
        hint = "if this column names the outcomes, head it 'outcome'" if may_name else None
        raise BadInput(error.message, hint=error.hint or hint) from None
    worded = [column for column in range(1, width) if _are_names(sheet.columns[column][:_LOOKED_AT])]
    if len(worded) == 1 and width > least:
        return worded[0]
    return 0 if least < width != classes and _numbers_rows(sheet, values, classes) else None


def _are_names(cells: Sequence[str]) -> bool:
    worded = all(isinstance(cell, str) and cell[:1].isalpha() and not numerals.is_missing(cell) for cell in cells)
    return worded and len(set(cells)) == len(cells) > 1


def _stem(name: str) -> str:
    """What a, b, c or H0, H1, H2 have in common."""
    return re.sub(r"[-+]?\d+|(?<![^\W_])[^\W_]$", "*", name)


def _numbers_rows(sheet: Sheet, values: Floats, classes: int | None) -> bool:
    (heading, *others), steps = sheet.header, np.diff(values)
    if not len(steps) or steps[0] <= 0 or not np.allclose(steps, steps[0], rtol=1e-6, atol=0):
        return False
    if sheet.numeric_names == others:
        return True
    is_next = len(heading) == len(others[0]) == 1 and ord(others[0]) == ord(heading) + 1
    is_variable = bool(_VARIABLE.fullmatch(heading)) and not is_next
    if not is_variable and ({_stem(heading)} == set(map(_stem, others)) or len(values) < _SUSPECT_ROWS):
        return False
    if classes == len(others) or (is_variable and len(values) > 2 and steps[0] == 1 and values[0] in (0, 1)):
        return True
    if len(values) < 3:
        return False
    raise BadInput(
        f"{sheet.source}: column '{heading}' runs {listed(sheet.texts(0)[:3])}, ..., so it may be no class",
        hint=f"if it numbers the outcomes, head it 'outcome'; if it is a class, give -k {len(others) + 1}",
    )


def header_notes(sheet: Sheet, names: int | None) -> list[str]:
    """Classes may be called by numbers, if the first row cannot be data or if it counts the classes."""
    first = sheet.header[0]
    below = [] if names != 0 else sheet.texts(0)[:3]
    is_numbered = bool(below) and all(map(numerals.is_number, below))
    notes = [f"The column '{first}' names the outcomes, and is no class."] * (is_numbered and bool(first))
    if not sheet.numeric_names or (below and (_NAMING.fullmatch(first) or is_numbered > numerals.is_number(first))):
        return notes
    # As in a, b, c or z1, z2, z3: the first cell is one more outcome's name.
    is_outcome = bool(below) and first[:-1] == below[0][:-1] and [ord(c) - 1 for c in below[0][-1:]] == [ord(first[-1])]
    if is_outcome or not are_labels(sheet.numeric_names) or _completes_distributions(sheet, names):
        raise sheet.missing_header()
    return [
        *notes,
        f"Line {sheet.header_line} is read as the header, which calls the classes {listed(sheet.numeric_names)}.",
    ]


def _completes_distributions(sheet: Sheet, names: int | None) -> bool:
    columns = [n for n, name in enumerate(sheet.header) if n != names and numerals.is_number(name)]
    return all(abs(float(sheet.header[n]) + sheet.numbers(n).sum() - 1) < 1e-9 for n in columns)


def _adds_up(parts: Floats, totals: Floats, rounded: bool = True) -> bool:
    """Totals of rounded probabilities may be a little off."""
    slack = 0.011 if rounded and (parts % 1).any() else 1e-12
    return bool(np.allclose(parts.sum(axis=0), totals, rtol=slack, atol=0))


def has_total_column(sheet: Sheet, heading: str, entries: Floats) -> bool:
    """Whether the last column, which has this heading, holds the totals of the rows."""
    if entries.shape[1] < 3 or not _TOTAL.fullmatch(heading):
        return False
    if not _adds_up(entries[:, :-1].T, entries[:, -1]):
        raise BadInput(f"{sheet.source}: column '{heading}' is not the sum of the others", hint="delete or rename it")
    return True


def has_total_row(sheet: Sheet, names: Sequence[str], entries: Floats) -> bool:
    """Whether the last row is called a total, or has no name, and is the sum of the others."""
    if len(names) < 2:
        return False
    if (_TOTAL.fullmatch(names[-1]) or (not names[-1] and len(names) > 2)) and _adds_up(entries[:-1], entries[-1]):
        return True
    hint = "delete it, or rename the outcome"
    if _TOTAL.fullmatch(names[-1]) and names[-1].casefold() != "all":
        raise BadInput(f"{sheet.place(len(names) - 1)}: '{names[-1]}' is not the sum of the rows above", hint=hint)
    for row, name in enumerate(names[:_LOOKED_AT]):
        if _TOTAL.fullmatch(name) and (name.casefold() != "all" or _adds_up(entries, 2 * entries[row])):
            raise BadInput(f"{sheet.place(row)}: '{name}' looks like a row of totals among the outcomes", hint=hint)
    return False


def sum_notes(sheet: Sheet, named: bool, entries: Floats) -> list[str]:
    """A last row that is the sum of the others, but is not called a total. In a short table that may well be chance."""
    if not sheet.lines or len(entries) < 3 or not _adds_up(entries[:-1], entries[-1], rounded=False):
        return []
    if np.allclose(entries[-1], 1 / 2) or np.isclose(entries[-1].sum(), 1 / 2):  # the probabilities sum to 1 with it
        return []
    if not named and entries[:-1].any(axis=1).sum() > 2 and entries[-1].all():
        raise BadInput(
            f"{sheet.place(len(entries) - 1)}: the row is the sum of those above it, so it may hold totals",
            hint="if it does, delete it; if it is an outcome, name the outcomes in a first column",
        )
    return ["The last row equals the sum of the others. It is read as an outcome: delete it if it holds totals."]
