"""A last check of generated code: its NumPy version against certain digits of the formula, at awkward points.

It finds a formula that no rewriting has made safe. Such a function is refused.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from sympy import Expr, Integer, Rational, Symbol, exp

from symfdiv.api.exporting.verb import Export
from symfdiv.exact import effort
from symfdiv.exact.digits import decimals
from symfdiv.model.conditions import And
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Cases, K, Root
from symfdiv.render.code.functions import Function, keywords
from symfdiv.render.code.libraries import LIBRARIES
from symfdiv.render.code.module import Plan, module
from symfdiv.theory.floating.routines import Role
from symfdiv.theory.floating.setting import is_threshold

_TOLERANCE = 1e-9
_EFFORT = 20000
_NUMBERS = (0.375, -0.625, 1.75, -2.5, 27.0, -27.0, 1e9, -1e9)
_PROBABILITIES = (0.375, 0.875, 0.0, 1.0, 2.0**-30)
_SCORES = ((0.375, -0.6875, 0.3125), (40.25, -79.5, 39.25), (1e9, -1e9, 0.0), (1e9 + 0.375, 1e9 - 0.6875, 1e9))
_WEIGHTS = ((5, 2, 9), (1, 0, 3), (2**30, 1, 1))


def _points(function: Function) -> Iterator[Any]:
    head, role = function.head, function.routine.role
    is_probability = head.arguments[0].probability and role is not Role.LOSS
    if head.size is None:
        yield from _PROBABILITIES if is_probability else _NUMBERS
        return
    k = head.classes if head.classes is not None and head.classes.is_Integer else max(3, head.least_size)
    size = int(head.size.xreplace({K: Integer(k)}))
    for row in _WEIGHTS if is_probability else _SCORES:
        point = np.resize(np.array(row, dtype=float), size)
        if is_probability:
            point = np.floor(point / point.sum() * 2**40) / 2**40
            point[0] += 1 - point.sum()
        yield point
    if role in (Role.LOSS, Role.OPTIMUM):
        yield np.where(np.arange(size) == 1, -np.inf, np.resize(_SCORES[0], size))


def _exact(function: Function, head: Definition, total: Expr, point: Any, values: dict[Symbol, Expr]) -> list[float]:
    """The value for each label; none, if it is not defined or not within reach."""
    entries = [Rational(float(entry)) for entry in np.atleast_1d(point)]
    if "_of_" in function.name and max(map(abs, entries)) > 100:
        return []
    if function.name in ("f_of_log", "loss_of_logits"):
        weights = [exp(entry) for entry in entries]
        entries = weights if function.name == "f_of_log" else [weight / sum(weights) for weight in weights]
    if head.kind is Kind.GENERATOR and function.name == "f" and min(entries) < 0:
        return [math.inf]
    place = {**values, head.variable: entries[0] if head.size is None else tuple(entries)}
    if head.size is not None:
        place[K] = Integer(len(entries) + (head.kind is Kind.GENERATOR))
    with suppress(Undecided), effort.at_most(_EFFORT):
        count = 1 if head.label is None else min(len(entries), 3)
        if "0" not in decimals(Cases(1, And(head.domain, head.real), 0), place, 1, head.label, count):
            return [float(text.replace("oo", "inf")) for text in decimals(total, place, 13, head.label, count)]
    return []


def check(function: Function, head: Definition, total: Expr) -> None:
    """Raise `Undecided` if the function gives NaN, or is not the total formula of that head, at one of the points."""
    source = module(Plan("", (), (function,)), LIBRARIES["numpy"], ())
    code, names = getattr(Export(source, "numpy", (), ()).load(), function.name), keywords([function])
    labelled = function.routine.role not in (Role.POINTWISE, Role.ROW) and function.name != "predict"
    is_slow = sum(map(is_threshold, total.atoms(Root))) and any(root.gap.has(Root) for root in total.atoms(Root))
    for case in function.routine.cases:
        values = {symbol: case.sample[symbol] for symbol in names}
        given = {name: float(values[symbol]) for symbol, name in names.items()}
        for point in _points(function):
            labels = (np.arange(min(np.size(point), 3)),) * labelled
            try:
                found = np.atleast_1d(code(np.tile(point, (len(*labels), 1)) if labelled else point, *labels, **given))
            except ValueError:  # the assumptions need another k
                break
            wanted = _exact(function, head, total, point, values) if np.isfinite(point).all() and not is_slow else []
            if np.isnan(found).any() or not all(map(_agrees, found, wanted)):
                place = ", ".join(f"{entry:.12g}" for entry in np.atleast_1d(point))
                raise Undecided(f"no form of it was found that is accurate in floating point at {place}")


def _agrees(found: float, wanted: float) -> bool:
    if abs(wanted) > 1e300:
        return bool(found * math.copysign(1, wanted) > 1e290)
    return bool(abs(found - wanted) <= _TOLERANCE * max(1, abs(wanted)))
