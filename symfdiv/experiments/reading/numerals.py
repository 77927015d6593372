"""Numbers as spreadsheets write them: decimal commas, grouped thousands, fractions and percentages."""

import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

MISSING = frozenset(("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-", "--", "?", ".", "–", "—"))
MAX_SLACK = Fraction(101, 10000)
"""Rounded probabilities may miss the sum 1 by this much at most."""
_TIDY = {0xFF10 + n: str(n) for n in range(10)} | str.maketrans(
    {"−": "-", "\uff0e": ".", "\xa0": " ", "\u202f": " ", "\u2009": " ", "'": " ", "’": " "}
)
_EXPONENT = r"(?:[eE][-+]?[0-9]{1,4})?"
_GROUPED = r"[1-9][0-9]{0,2}(?:G[0-9]{3})+"
_EITHER = r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}"
"""1,234 or 1.234: the mark may be decimal, or may group thousands."""
_FRACTION = re.compile(r"([-+]?[0-9]+) */ *(0*[1-9][0-9]*)")


def _spelling(mark: str, group: str) -> str:
    whole = rf"(?:[0-9]+|{_GROUPED.replace('G', f'[{group} ]')})"
    return rf"[-+]?(?:{whole}(?:[{mark}][0-9]+)?|[{mark}][0-9]+|[0-9]+\.){_EXPONENT}"


_SPELLINGS = {".": re.compile(_spelling(".", ",")), ",": re.compile(_spelling(",", "."))}


def decimal_mark(cells: str, delimiter: str) -> str | None:
    """The mark that the cells, one a line, show to be decimal. None if 1,234 could mean either number."""
    shown = [
        mark
        for mark, spelling in _SPELLINGS.items()
        if ("." in cells or "," in cells)
        and re.search(rf"^ *(?=[^\n.,]*[.,])(?!{_EITHER} *%? *$)(?:{spelling.pattern}) *%? *$", cells, re.MULTILINE)
    ]
    if shown:
        return shown[0] if len(shown) == 1 else None
    if ("." in cells) != ("," in cells) and re.search(r"^ *[-+]?[0-9]{4,} *$", cells, re.MULTILINE):
        return "." if "." in cells else "," if delimiter != "," else None  # thousands are not grouped here
    return "." if delimiter == "," or (delimiter != ";" and "," not in cells) else None


def readings(cell: str, mark: str | None = None) -> list[str]:
    """The cell as Python writes a decimal or a fraction: no reading for text, and two if the mark is in doubt."""
    text = cell.translate(_TIDY).strip()
    if fraction := _FRACTION.fullmatch(text):
        return [f"{fraction[1]}/{fraction[2]}"]
    text, percent = text.removesuffix("%").rstrip(), text.endswith("%")
    found = {
        own: re.sub(f"[ {'.,'.replace(own, '')}]", "", text).replace(own, ".")
        for own, spelling in _SPELLINGS.items()
        if spelling.fullmatch(text)
    }
    plain = [found[mark]] if mark in found else list(dict.fromkeys(found.values()))
    return [str(Decimal(f"{number}") * Decimal("0.01")) for number in plain] if percent else plain


def is_number(cell: str) -> bool:
    return bool(readings(cell))


def is_missing(cell: str) -> bool:
    return cell.strip().casefold() in MISSING


def exact(number: str) -> Fraction:
    """The value of a reading."""
    return Fraction(number) if "/" in number else Fraction(Decimal(number))


def rounding_slack(numbers: Sequence[str]) -> Fraction:
    """Probabilities that were rounded to two places or more miss the sum 1 by less than this."""
    places = [len(found[1]) for number in numbers if (found := re.fullmatch(r"0?\.([0-9]+)", number))]
    most = max(places, default=0)
    return min(Fraction(len(places), 2 * 10**most), MAX_SLACK) if most > 1 else Fraction(0)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
