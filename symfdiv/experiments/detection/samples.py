"""Labelled readings of sensors, from a sheet."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from symfdiv.experiments.floats import Floats, Indices
from symfdiv.experiments.reading import numerals
from symfdiv.experiments.reading.sheets import Sheet, listed
from symfdiv.model.errors import BadInput

MAX_LABELS = 100
HELD_OUT = 0.25
_TRUTHS = {"false": 0.0, "no": 0.0, "true": 1.0, "yes": 1.0}
_IDENTIFIER = re.compile(
    r"(?i:(.*[-_. ])?(id|idx)|index|(row|obs|sample|case)([-_. ]*(no\.?|number))?|n[or]\.?|#)|.*[a-z]I[Dd]"
)
_FRACTIONAL = re.compile(r"[.,]0*[1-9]")
_NAMES = frozenset(("none", "-", "--"))
"""Entries that are missing among numbers, but may well name a class in a file."""


@dataclass(frozen=True, eq=False)
class Sample:
    names: tuple[str, ...]
    readings: Floats
    """A row for each sensor."""
    classes: tuple[str, ...]
    labels: Indices
    """The class of each observation; -1 for a label that is none of them."""
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def columns(self) -> dict[str, Floats]:
        return dict(zip(self.names, self.readings, strict=True))

    def split(self, seed: int) -> "tuple[Sample, Sample]":
        """A random quarter of each class is held out."""
        order = np.random.default_rng(seed).permutation(len(self))
        held = np.zeros(len(self), dtype=bool)
        for y in range(len(self.classes)):
            rows = order[self.labels[order] == y]
            held[rows[: int(HELD_OUT * len(rows) + 0.5)]] = True
        if not held.any():
            raise BadInput("no class has two rows, so none can be held out", hint="give more rows, or a test file")
        first, second = (replace(self, readings=self.readings[:, s], labels=self.labels[s]) for s in (~held, held))
        return first, second


def training_sample(sheet: Sheet, label: str, columns: Sequence[str] = ()) -> Sample:
    """The classes are sorted: numbers by size, and then names by the alphabet."""
    sheet.require_header()
    target = sheet.find(label)
    texts, codes = _labels(sheet, target)
    keys = [_key(text, sheet.mark) for text in texts]
    spelt = dict(zip(keys[::-1], texts[::-1], strict=True))
    ordered = sorted(spelt, key=lambda key: (np.inf, key.casefold(), key) if isinstance(key, str) else (key, "", ""))
    if not 2 <= len(ordered) <= MAX_LABELS:
        count = f"{len(ordered):,} different values" if len(ordered) > 1 else f"the one value '{texts[0]}'"
        hint = f"the label must be a class: one of 2 to {MAX_LABELS} names or numbers"
        raise BadInput(f"the column '{sheet.header[target]}' of {sheet.source} has {count}", hint=hint)
    places = list(dict.fromkeys(map(sheet.find, columns)))
    if target in places:
        raise BadInput(f"'{sheet.header[target]}' is the label, so it cannot be a sensor too")
    places, notes = (places, ()) if places else _sensors(sheet, target)
    names = tuple(sheet.header[n] for n in places)
    labels = np.array([ordered.index(key) for key in keys])[codes]
    classes = tuple(spelt[key] for key in ordered)
    return Sample(names, readings_of(sheet, names), classes, labels, (*notes, *_lookalikes(classes)))


def _lookalikes(classes: Sequence[str]) -> Iterator[str]:
    """They may be slips of typing, or genotypes."""
    for first, second in combinations(classes, 2):
        if len({"".join(name.split()).casefold().rstrip(".") for name in (first, second)}) == 1:
            yield f"'{first}' and '{second}' are two classes. If they mean the same, spell them alike."


def held_out_sample(sheet: Sheet, label: str, known: Sample) -> Sample:
    """Columns are matched by name."""
    sheet.require_header()
    texts, codes = _labels(sheet, sheet.find(label))
    classes = {_key(name): y for y, name in enumerate(known.classes)}
    found = [classes.get(_key(text, sheet.mark), -1) for text in texts]
    labels, unseen = np.array(found)[codes], [text for text, y in zip(texts, found, strict=True) if y < 0]
    if len(unseen) == len(texts):
        raise BadInput(f"the labels of {sheet.source} are {listed(texts)}, but the classes are {listed(known.classes)}")
    note = f"{sheet.source} has labels that the training data lack ({listed(unseen)}): those rows count as errors."
    return Sample(known.names, readings_of(sheet, known.names), known.classes, labels, (note,) * bool(unseen))


def readings_of(sheet: Sheet, names: Sequence[str]) -> Floats:
    return np.array([_readings(sheet, sheet.find(name)) for name in names]).reshape(len(names), len(sheet))


def _readings(sheet: Sheet, column: int) -> Floats:
    if not _holds_truths(sheet, column):
        return sheet.numbers(column)
    texts = sheet.texts(column)
    values = np.array([_TRUTHS.get(text.casefold(), np.nan) for text in texts])
    for row in np.flatnonzero(np.isnan(values))[:1]:
        cause = f"'{texts[row][:40]}' is neither true nor false"
        raise sheet.fault(row, column, "the entry is missing" if numerals.is_missing(texts[row]) else cause)
    return values


def _first_cells(sheet: Sheet, column: int) -> list[str]:
    """They spare a look at all the others."""
    return [str(cell).strip() for cell in sheet.columns[column][:20]]


def _holds_truths(sheet: Sheet, column: int) -> bool:
    return any(cell.casefold() in _TRUTHS for cell in _first_cells(sheet, column)) and _lacks_numbers(sheet, column)


def _lacks_numbers(sheet: Sheet, column: int) -> bool:
    if any(map(numerals.is_number, _first_cells(sheet, column))):
        return False
    return not any(map(numerals.is_number, set(sheet.texts(column))))


def _unfit(sheet: Sheet, column: int) -> str | None:
    """What kind of column it is, unless it is a sensor."""
    name = sheet.header[column]
    if name in ("", "Unnamed: 0"):
        return "Columns without a name"
    if _lacks_numbers(sheet, column):
        words = {text.casefold() for text in set(sheet.texts(column)) if not numerals.is_missing(text)}
        return "Empty columns" if not words else None if words <= _TRUTHS.keys() else "Columns of text"
    if _IDENTIFIER.fullmatch(name):
        texts = sheet.texts(column)
        if len(set(texts)) == len(texts) and not any(map(_FRACTIONAL.search, texts)):
            return "Identifiers"
    return None


def _sensors(sheet: Sheet, target: int) -> tuple[list[int], tuple[str, ...]]:
    """The columns that are sensors by default, and notes on the others. In a sorted file, an id betrays the label."""
    kinds: dict[str | None, list[int]] = {}
    for n in (n for n in range(len(sheet.header)) if n != target):
        kinds.setdefault(_unfit(sheet, n), []).append(n)
    places = kinds.pop(None, [])
    notes = tuple(
        f"{kind} are no sensors: {listed([sheet.header[n] or str(n + 1) for n in own])}." for kind, own in kinds.items()
    )
    if not places:
        hint = " ".join((*notes, "--columns names the sensors.")) if notes else None
        raise BadInput(f"{sheet.source} has no column of readings besides the label", hint=hint)
    return places, notes


def _labels(sheet: Sheet, column: int) -> tuple[list[str], Indices]:
    """The distinct labels as they first appear, and each row's position among them."""
    places: dict[str, int] = {}
    codes = np.array([places.setdefault(text, len(places)) for text in sheet.texts(column)])
    for text, n in places.items():
        is_name = text.casefold() in _NAMES and (sheet.lines or text != "None")
        if numerals.is_missing(text) and not is_name:
            raise sheet.fault(int((codes == n).argmax()), column, "the label is missing")
    return list(places), codes


def _key(text: str, mark: str | None = None) -> float | str:
    """1, +1 and 1.0 are one class."""
    found = numerals.readings(text, mark)
    return float(found[0]) if found and "/" not in found[0] else unicodedata.normalize("NFKC", text)
