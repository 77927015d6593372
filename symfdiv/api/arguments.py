"""Python's numbers, lists and arrays as the text that the command line takes, so that both are read alike."""

from collections.abc import Iterable, Mapping, Set
from fractions import Fraction
from typing import Any

from symfdiv.model.errors import BadInput

_ROUNDED = 2e-7
"""The relative error of a sum of floats in single precision."""


def _in_order(value: Any) -> Any:
    if isinstance(value, Mapping | Set):
        raise BadInput(f"a {type(value).__name__} is no list of numbers", hint="list them in the order of the classes")
    return value.tolist() if hasattr(value, "tolist") else value


def point_text(value: Any) -> str:
    """Numbers, or sequences of them, as a user would type them. A float is the decimal that it prints as."""
    value = _in_order(value)
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(point_text, value))
    return {"inf": "oo", "-inf": "-oo", "E": "e"}.get(str(value), str(value))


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
