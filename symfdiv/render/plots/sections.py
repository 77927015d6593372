"""A formula along a line in its domain, as a graph."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
from sympy import Basic, Expr, Integer, S, Symbol, oo

from symfdiv.convex.reading import EmptyDomain, profile_of
from symfdiv.convex.writing import total_of
from symfdiv.exact.cells import Cell
from symfdiv.exact.digits import decimals
from symfdiv.experiments.arrays import on_arrays
from symfdiv.model.conditions import TRUE, And, Comparison, Condition, Or
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.limits import MAX_WRITTEN_CLASSES
from symfdiv.model.nodes import Abs, Binder, Cases, Extremum, Node, Ranked, Sign
from symfdiv.model.result import Form, Formula
from symfdiv.render.plots.graphs import LINE, Function, Graph, Knot, knots_of
from symfdiv.render.plots.shapes import Array, Range
from symfdiv.theory.binary.scalars import restricted

X = Symbol("@x")
"""The position along the line."""
Line = tuple[Expr, ...]
"""A point's coordinates, each affine in `X`."""

_MOST_SWITCHES = 60


def graph_of(formula: Formula, line: Line = (X,), ambient: Range = LINE, label: int | None = None) -> Graph:
    """A derived formula. A function of one number takes the line's first coordinate."""
    slow = formula.form is Form.VARIATIONAL
    if slow or len(line) > MAX_WRITTEN_CLASSES:
        origin, unit = (np.array([float(entry.xreplace({X: Integer(at)})) for entry in line]) for at in (0, 1))
        whole = on_arrays(formula)

        def value(x: Array) -> Array:
            found = whole(origin + x[:, None] * (unit - origin))
            return found if found.ndim == 1 else found[:, (label or 1) - 1]

        return Graph(value, knots_of([], ambient), ambient, slow)
    total = replace(formula.shown, body=formula.total, domain=TRUE, real=TRUE)
    return _graph(restricted(total, X, line, label).body, ambient)


def typed(definition: Definition) -> Formula:
    """A definition as it stands, infinite wherever it has no value."""
    return Formula(definition, Cases(definition.body, And(definition.domain, definition.real), definition.outside))


def own_graph(definition: Definition, line: Line = (X,), ambient: Range = LINE, label: int | None = None) -> Graph:
    """A typed definition, with its closure at the points where its formula has no value."""
    if len(line) <= MAX_WRITTEN_CLASSES and typed(definition).form is not Form.VARIATIONAL:
        with suppress(Undecided, EmptyDomain):
            return _graph(total_of(profile_of(restricted(definition, X, line, label), Cell())), ambient)
    return graph_of(typed(definition), line, ambient, label)


def _graph(term: Expr, ambient: Range) -> Graph:
    switches = list(dict.fromkeys(_switches(term, TRUE)))[:_MOST_SWITCHES]
    rough, exact = _function(term), dict(_at_rounded_knots(term, switches))

    def value(x: Array) -> Array:
        values = rough(x)
        for knot, own in exact.items():
            values[_is_near(x, knot)] = own
        return values

    knots = knots_of([_lenient(_function(switch)) for switch in switches], ambient)
    knots = tuple(Knot(x, is_exact or any(_is_near(x, knot) for knot in exact)) for x, is_exact in knots)
    return Graph(value, knots, ambient)


def _is_near(x: Array | float, knot: float) -> Any:
    return np.abs(x - knot) <= 1e-14 * abs(knot)


def _at_rounded_knots(term: Expr, switches: Iterable[Expr]) -> Iterator[tuple[float, float]]:
    """The true value at each zero of a linear switch that no float equals: its nearest may be on either side."""
    lines = (switch for switch in switches if switch.is_polynomial(X) and not switch.has(Node))
    for knot in dict.fromkeys(-line.xreplace({X: S.Zero}) / rate for line in lines if (rate := line.diff(X)).is_number):
        if knot.is_finite and not (knot.is_Rational and knot.q.bit_count() == 1):
            with suppress(Undecided):
                yield float(knot), float(decimals(term, {X: knot}, 17)[0].replace("oo", "inf"))


def _function(term: Expr) -> Function:
    return on_arrays(Formula(Definition(Kind.PLAIN, "", (Argument(X),), term), term))


def _lenient(switch: Function) -> Function:
    """A switch is probed far outside any view. One that has no value there only gives no knots."""

    def value(x: Array) -> Array:
        with suppress(BadInput, Undecided):
            return switch(x)
        return np.full_like(x, np.inf)

    return value


def _switches(term: Basic, guard: Condition) -> Iterator[Expr]:
    """Expressions at whose zeros the formula changes, inner ones first. Each is oo wherever it is not reached."""
    if isinstance(term, Binder) or X not in term.free_symbols:
        return
    if isinstance(term, Cases):
        for value, condition in term.branches:
            yield from _switches(condition, guard)
            yield from _switches(value, And(guard, condition))
            guard = And(guard, condition.negated())
        return
    for part in term.args:
        yield from _switches(part, guard)
        if isinstance(term, And | Or):
            guard = And(guard, part if isinstance(term, And) else part.negated())
    gaps: list[Expr] = []
    if isinstance(term, Comparison):
        gaps = [term.lhs - term.rhs]
    elif isinstance(term, Abs | Sign):
        gaps = [term.args[0]]
    elif isinstance(term, Extremum | Ranked):
        gaps = [a - b for a, b in combinations(dict.fromkeys(term.args[isinstance(term, Ranked) :]), 2)]
    for gap in gaps:
        if X in gap.free_symbols:
            yield gap if gap.is_polynomial(X) and not gap.has(Cases, Binder) else Cases(gap, guard, oo)
