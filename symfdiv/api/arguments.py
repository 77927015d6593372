"""Python's numbers, lists and arrays as the text that the command line takes, so that both are read alike."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from fractions import Fraction
from math import isnan
from typing import Any

from symfdiv.api.request import Signature
from symfdiv.model.errors import BadInput

_ROUNDED = 2e-7
"""The relative error of a sum of floats in single precision."""


def _in_order(value: Any) -> Any:
    if isinstance(value, Mapping | Set):
        raise BadInput(f"a {type(value).__name__} is no list of numbers", hint="list them in the order of the classes")
    return value.tolist() if hasattr(value, "tolist") else value


def point_text(value: Any) -> str:
    """Numbers, or sequences of them, as a user would type them. A float is the decimal that it prints as."""
    if _is_sequence(value := _in_order(value)):
        return ",".join(map(point_text, value))
    if isinstance(value, float) and isnan(value):
        raise BadInput("an entry is NaN")
    return {"inf": "oo", "-inf": "-oo", "E": "e"}.get(str(value), str(value))


def _is_sequence(value: Any) -> bool:
    return isinstance(value := _in_order(value), Iterable) and not isinstance(value, str)


def batch_of(given: Sequence[Any], signature: Signature) -> list[Any] | None:
    """The points, if the arguments of a call are a sequence of several. None if they make one point."""
    if len(given) > 1 and signature.has_label and _is_sequence(given[0]):
        hint = "give the vector alone, and take the class's value from the list that you get"
        raise BadInput("the result has a value for each class, so it takes no label", hint=hint)
    if len(given) != 1 or not _is_sequence(given[0]) or isinstance(given[0], Iterator):
        return None
    entries = list(_in_order(given[0].to_numpy() if hasattr(given[0], "to_numpy") else given[0]))
    if entries and all(map(_is_sequence, entries)):
        # A vector may stand as a column.
        is_column = not signature.one_number and all(len(row) == 1 for row in entries)
        return None if is_column else entries
    # Two binary probabilities are one point.
    return entries if signature.one_number and len(entries) > 1 + signature.on_simplex else None


def matrix_text(rows: Any) -> str | None:
    if rows is None or isinstance(rows, str):
        return rows
    rows = _in_order(rows.to_numpy() if hasattr(rows, "to_numpy") else rows)
    return f"[{','.join(f'[{point_text(row)}]' for row in rows)}]"


def shares_text(shares: Any) -> str:
    """Floats such as 1/3 and 2/3 miss the sum 1. They stand for the simple fractions nearby, or else are scaled."""
    weights = _in_order(shares)
    if isinstance(weights, list | tuple) and all(isinstance(w, int | float) and 0 <= w <= 1 for w in weights):
        printed, simple = [Fraction(str(w)) for w in weights], [Fraction(w).limit_denominator(1000) for w in weights]
        if 0 < abs(float(sum(printed) - 1)) < _ROUNDED and len(weights) > 1:
            near = simple if all(abs(a - b) <= _ROUNDED * b for a, b in zip(simple, printed, strict=True)) else printed
            return point_text(weight / sum(near) for weight in near)
    return point_text(weights)
