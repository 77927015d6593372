"""A derived formula on many points at once, in floating point.

The points run along the last axis, and each bound index adds an axis in front. Where floating point gives no number,
the value comes from the rigorous evaluator.
"""

import math
from collections.abc import Callable
from functools import lru_cache, reduce
from typing import Any

import numpy as np
import sympy
from numpy.typing import ArrayLike
from sympy import Basic, Integer, Rational, Symbol

from symfdiv.experiments.floats import Floats
from symfdiv.experiments.roots import roots
from symfdiv.model import nodes
from symfdiv.model.conditions import And, Comparison, Or
from symfdiv.model.errors import BadInput
from symfdiv.model.nodes import K
from symfdiv.model.result import Form, Formula
from symfdiv.model.sentence import say
from symfdiv.theory.values import labels, values_at

_BLOCK = 1 << 15
"""Entries in one pass, so that the temporaries stay in the cache."""


def on_arrays(formula: Formula) -> Callable[[ArrayLike], Floats]:
    """Rows of coordinates, in the order of `--at`, give a value each: a row of them, if each class has one."""
    shown = formula.shown
    for symbol in sorted(formula.total.free_symbols & set(shown.parameters), key=str):
        raise BadInput(say("the parameter {} needs a value", symbol), hint=say("add `where {} = 2`", symbol))

    def evaluate(points: ArrayLike) -> Floats:
        given = np.asarray(points, dtype=float)
        rows = given[:, None] if given.ndim == 1 else given
        blocks = np.array_split(rows, 1 + rows.size // _BLOCK)
        return np.concatenate([_values(formula, block) for block in blocks])

    return evaluate


def _values(formula: Formula, rows: Floats) -> Floats:
    shown, columns = formula.shown, np.ascontiguousarray(rows.T)
    first, *scalars = shown.arguments
    length = len(columns) - len(scalars)
    place = {argument.symbol: column for argument, column in zip(scalars, columns[length:], strict=True)}
    place[first.symbol] = columns[0] if first.size is None else columns[:length]
    if first.size is not None and first.size.has(K):
        place[K] = np.float64(length + K - first.size)
    scope, shape = _Scope(place), (len(rows),)
    if shown.label is not None:
        count = int(scope(labels(shown)))
        scope, shape = scope.over(shown.label, count), (count, *shape)  # type: ignore[assignment]
    excesses: list[str] = []
    with np.errstate(all="ignore", over="call", under="call", call=lambda kind, _: excesses.append(kind)):
        found = np.nan if formula.form is Form.VARIATIONAL else scope(formula.total)
    values = np.array(np.broadcast_to(found, shape).T, dtype=float)
    lost = ~np.isfinite(values) if excesses else np.isnan(values)
    for row in np.flatnonzero((lost if lost.ndim == 1 else lost.any(axis=1)) & np.isfinite(rows).all(axis=1)):
        values[row] = _rigorous(formula, rows[row], length)
    return values


def _rigorous(formula: Formula, row: Floats, length: int) -> Floats:
    point = [Rational(repr(float(entry))) for entry in row]
    if formula.shown.arguments[0].probability and length > 1:
        total = sum(point[:length], Integer(0))
        point[:length] = [entry / total for entry in point[:length]]
    return np.vectorize(lambda text: float(text.replace("oo", "inf")))(values_at(formula, tuple(point), (), 17))


@lru_cache(maxsize=10000)
def _free(term: Basic) -> frozenset[Symbol]:
    return frozenset(term.free_symbols)


class _Scope:
    """Values of symbols. What does not depend on this scope's own is worked out once, in the scope around it."""

    def __init__(self, values: dict[Symbol, Any], outer: "_Scope | None" = None, axes: int = 1) -> None:
        self.known, self.own, self.outer, self.axes = dict(values), set(values), outer, axes

    def over(self, index: Symbol, size: int) -> "_Scope":
        return _Scope({index: np.arange(1.0, size + 1).reshape(-1, *[1] * self.axes)}, self, self.axes + 1)

    def __call__(self, term: Basic) -> Any:
        if term not in self.known:
            outside = self.outer is not None and self.own.isdisjoint(_free(term))
            self.known[term] = self.outer(term) if self.outer and outside else self._work_out(term)
        return self.known[term]

    def _work_out(self, term: Basic) -> Any:
        if term.is_Atom:
            return np.float64(term if term.is_extended_real else np.nan)
        for kind, method in _NODES:
            if isinstance(term, kind):
                return method(self, term)
        operation, parts = _OPERATIONS[type(term)], [self(arg) for arg in term.args]
        return operation(parts[0]) if len(parts) == 1 else reduce(operation, parts)

    def comparison(self, term: Comparison) -> Any:
        return type(term).test(self(term.lhs), self(term.rhs))

    def junction(self, term: And | Or) -> Any:
        join = np.logical_and if isinstance(term, And) else np.logical_or
        return reduce(join, map(self, term.args), np.bool_(join.identity))

    def cases(self, term: nodes.Cases) -> Any:
        value: Any = np.float64(np.nan)
        left = np.True_
        for branch, condition in term.branches:
            chosen = left & self(condition)
            if chosen.any():
                value, left = np.where(chosen, self(branch), value), left & ~chosen
            if not left.any():
                break
        return value

    def _position(self, index: Basic, size: int) -> Any:
        """An offset, as in x_{i+1}, can lead outside the vector at an index that a filter leaves out."""
        return np.clip(self(index), 1, size).astype(int) - 1

    def _pick(self, entries: Floats, index: Basic) -> Any:
        position = self._position(index, len(entries))
        return entries[position[..., 0] if position.ndim else position]

    def entry(self, term: nodes.Entry | nodes.Sorted) -> Any:
        entries = self(term.args[0])
        return self._pick(entries if isinstance(term, nodes.Entry) else -np.sort(-entries, axis=0), term.args[1])

    def ranked(self, term: nodes.Ranked) -> Any:
        ordered = -np.sort(-np.array(np.broadcast_arrays(*map(self, term.args[1:]))), axis=0)
        position = self._position(term.args[0], len(ordered))
        return np.select([position == n for n in range(len(ordered))], list(ordered))

    def given(self, term: nodes.Given) -> Any:
        data = np.vectorize(self, otypes=[float])(np.array(term.args[1], dtype=object))
        return data[tuple(map(self._position, term.args[2:], data.shape))]

    def _along(self, index: Symbol, size: Basic, *terms: Basic) -> tuple[Any, ...]:
        inner = self.over(index, int(self(size)))
        return np.broadcast_arrays(inner(index), *map(inner, terms))[1:]

    def reduction(self, term: nodes.Reduction) -> Any:
        body, holds = self._along(term.variable, term.size, term.body, term.condition)
        operation, empty = _REDUCTIONS[type(term)]
        return operation.reduce(body if holds.all() else np.where(holds, body, empty), axis=0, initial=empty)

    def for_all(self, term: nodes.ForAll) -> Any:
        return self._along(term.args[0], term.args[2], term.args[1])[0].all(axis=0)

    def root(self, term: nodes.Root) -> Any:
        gap = term.gap
        return roots(lambda t: _Scope({term.variable: t}, self, self.axes)(gap), *map(self, term.bracket))

    def lambert(self, term: sympy.LambertW) -> Any:
        """The w with w exp(w) = x, on one side of -1."""
        x, lower = self(term.args[0]), term.args[1:] == (-1,)
        lo, hi = (-np.inf, -1.0) if lower else (-1.0, np.inf)
        return roots(lambda w: w * np.exp(w) - x, np.full_like(x, lo), np.full_like(x, hi))


_NODES: list[tuple[Any, Callable[[_Scope, Any], Any]]] = [
    (Comparison, _Scope.comparison),
    (And | Or, _Scope.junction),
    (nodes.Cases, _Scope.cases),
    (nodes.Entry | nodes.Sorted, _Scope.entry),
    (nodes.Ranked, _Scope.ranked),
    (nodes.Given, _Scope.given),
    (nodes.Named, lambda scope, term: scope(term.args[1])),
    (nodes.ForAll, _Scope.for_all),
    (nodes.Reduction, _Scope.reduction),
    (nodes.Root, _Scope.root),
    (sympy.LambertW, _Scope.lambert),
]
_REDUCTIONS: dict[type, tuple[Any, float]] = {
    nodes.SumOver: (np.add, 0.0),
    nodes.ProdOver: (np.multiply, 1.0),
    nodes.MaxOver: (np.maximum, -np.inf),
    nodes.MinOver: (np.minimum, np.inf),
}
_OPERATIONS: dict[type, Any] = {
    sympy.Add: np.add,
    sympy.Mul: np.multiply,
    sympy.Pow: lambda base, exponent: np.asarray(base) ** exponent,
    sympy.erf: np.vectorize(math.erf, otypes=[float]),
    nodes.Abs: np.abs,
    nodes.Sign: np.sign,
    nodes.Max: np.maximum,
    nodes.Min: np.minimum,
    **{getattr(sympy, name): getattr(np, name) for name in ("exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{getattr(sympy, f"a{name}"): getattr(np, f"arc{name}") for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
}
