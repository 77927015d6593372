"""A last check of generated code: its NumPy version against certain digits of the formula, at awkward points.

It finds a formula that no rewriting has made safe. Such a function is refused.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from sympy import Expr, Integer, Rational, Symbol, exp

from symfdiv.api.exporting.verb import Export
from symfdiv.exact import effort
from symfdiv.exact.digits import decimals, holds_at
from symfdiv.model.conditions import And
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Cases, K, Root
from symfdiv.render.code.functions import Function, keywords
from symfdiv.render.code.libraries import LIBRARIES
from symfdiv.render.code.module import Plan, module
from symfdiv.theory.floating.routines import Role
from symfdiv.theory.floating.setting import is_threshold

Code = Callable[[Any], Any]
"""From a point to the values there: one for each label, or for each class of a prediction."""

_LABELS = 3
_TOLERANCE = 1e-9
_EFFORT = 20000
_NUMBERS = (0.375, -0.625, 1.75, -2.5, 27.0, -27.0, 1e9, -1e9)
_PROBABILITIES = (0.375, 0.875, 0.0, 1.0, 2.0**-30)
_SCORES = ((0.375, -0.6875, 0.3125), (40.25, -79.5, 39.25), (1e9, -1e9, 0.0), (1e9 + 0.375, 1e9 - 0.6875, 1e9))
_WEIGHTS = ((5, 2, 9), (1, 0, 3), (2**30, 1, 1))


@dataclass(frozen=True)
class Exact:
    """The formula that a function must agree with."""

    head: Definition
    total: Expr
    inner: Callable[[list[Expr]], list[Expr]] = list
    """From the entries of the function's argument to those of the formula's."""
    reach: float = math.inf
    """The size of the largest argument at which its digits are asked for."""

    def values(self, point: Any, parameters: Mapping[Symbol, Expr]) -> list[float]:
        """One for each label; none, if it is not defined or not within reach."""
        head = self.head
        if np.max(abs(point)) > self.reach or self._is_slow:
            return []
        entries = self.inner([Rational(float(entry)) for entry in np.atleast_1d(point)])
        if head.kind is Kind.GENERATOR and any(entry.is_negative for entry in entries):
            return [math.inf]
        place = {**parameters, head.variable: entries[0] if head.size is None else tuple(entries)}
        if head.size is not None:
            place[K] = Integer(len(entries) + (head.kind is Kind.GENERATOR))
        with suppress(Undecided), effort.at_most(_EFFORT):
            count = 1 if head.label is None else min(len(entries), _LABELS)
            if "0" not in decimals(Cases(1, And(head.domain, head.real), 0), place, 1, head.label, count):
                return [float(text.replace("oo", "inf")) for text in decimals(self.total, place, 13, head.label, count)]
        return []

    @property
    def _is_slow(self) -> bool:
        """Whether it has a threshold and a root inside a root."""
        roots = self.total.atoms(Root)
        return any(map(is_threshold, roots)) and any(root.gap.has(Root) for root in roots)


def exponentials(entries: list[Expr]) -> list[Expr]:
    return [exp(entry) for entry in entries]


def softmax(entries: list[Expr]) -> list[Expr]:
    weights = exponentials(entries)
    return [weight / sum(weights) for weight in weights]


def checked(function: Function, exact: Exact) -> Function:
    """The function. If it is a typed loss with no value at a masked score or a probability of 0, it promises none.

    Raises `Undecided` if it gives any other NaN, or is not the exact formula, at one of the points.
    """
    role, points = function.routine.role, _points(function)
    has_limits = True
    for code, parameters in _instances(function):
        for point in points:
            found, wanted = code(point), exact.values(point, parameters)
            if role is Role.SCORE and not point.all() and not wanted:
                has_limits &= not np.isnan(found).any()
            elif np.isnan(found).any() or not all(map(_agrees, found, wanted)):
                raise _refusal(point)
        if role in (Role.LOSS, Role.OPTIMUM):
            has_limits &= _has_limit(function, code, points[0])
    return replace(function, routine=replace(function.routine, has_limits=has_limits))


def _instances(function: Function) -> Iterator[tuple[Code, dict[Symbol, Expr]]]:
    """For each case of the parameters: the code at some values of them, and those values."""
    source = module(Plan("", (), (function,)), LIBRARIES["numpy"], ())
    code, names = getattr(Export(source, "numpy", (), ()).load(), function.name), keywords([function])

    def at(parameters: Mapping[Symbol, Expr], point: Any) -> Any:
        given = {name: float(parameters[symbol]) for symbol, name in names.items()}
        if not function.is_labelled:
            return np.atleast_1d(code(point, **given))
        labels = np.arange(min(len(point), _LABELS))
        return code(np.tile(point, (len(labels), 1)), labels, **given)

    for case in function.routine.cases:
        parameters = {symbol: case.sample[symbol] for symbol in names}
        if holds_at(function.head.assumptions, {**parameters, K: _classes(function.head)}):
            yield partial(at, parameters), parameters


def _classes(head: Definition) -> Expr:
    return head.classes if head.classes is not None and head.classes.is_Integer else Integer(max(3, head.least_size))


def _points(function: Function) -> Sequence[Any]:
    head = function.head
    is_probability = head.arguments[0].probability and function.routine.role is not Role.LOSS
    if head.size is None:
        return _PROBABILITIES if is_probability else _NUMBERS
    size = int(head.size.xreplace({K: _classes(head)}))
    rows = [np.resize(np.array(row, dtype=float), size) for row in (_WEIGHTS if is_probability else _SCORES)]
    return [_normalised(row) for row in rows] if is_probability else rows


def _normalised(weights: Any) -> Any:
    """Probabilities whose sum is exactly 1."""
    point = np.floor(weights / weights.sum() * 2**40) / 2**40
    point[0] += 1 - point.sum()
    return point


def _has_limit(function: Function, code: Code, scores: Any) -> bool:
    """Whether masking a class gives no NaN, and no finite value other than that at a very low score."""
    masked, low = (np.where(np.arange(len(scores)) == 1, score, scores) for score in (-np.inf, -1e100))
    found = code(masked)
    if function.routine.role is Role.OPTIMUM and np.isnan(found).any():
        raise _refusal(masked)
    if function.routine.role is Role.OPTIMUM or function.routine.centred:
        return not np.isnan(found).any()
    return bool(np.all(np.isinf(found) | np.isclose(found, code(low), rtol=1e-6, atol=1e-6)))


def _agrees(found: float, wanted: float) -> bool:
    if abs(wanted) > 1e300:
        return bool(found * math.copysign(1, wanted) > 1e290)
    return bool(abs(found - wanted) <= _TOLERANCE * max(1, abs(wanted)))


def _refusal(point: Any) -> Undecided:
    place = ", ".join(f"{entry:.12g}" for entry in np.atleast_1d(point))
    return Undecided(f"no form of it was found that is accurate in floating point at {place}")
