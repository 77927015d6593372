"""Results that are derived from the formula of another."""

from collections.abc import Callable
from dataclasses import replace

from sympy import Expr, Tuple

from symfdiv.convex.vector.setting import on_cell
from symfdiv.convex.writing import Written
from symfdiv.exact.cells import Cell
from symfdiv.exact.indexed.normal import not_binding
from symfdiv.model.definition import Definition
from symfdiv.model.result import Result
from symfdiv.theory.derivation import Trace, derive, weakest


def from_entropy(source: Result, head: Definition, work: Callable[[Definition, Expr, Cell, Trace], Written]) -> Result:
    """A result made from an entropy. The work gets it as shown and as a total function, on a cell of the parameters."""
    if source.formula is None:
        return source
    shown = source.formula.shown
    body, domain, total = not_binding(Tuple(shown.body, shown.domain, source.formula.total), head.variable)
    shown = replace(shown, body=body, domain=domain)

    def on_parameters(cell: Cell, trace: Trace) -> Written:
        return work(on_cell(shown, cell), on_cell(replace(shown, body=total), cell).body, cell, trace)

    return continued(source, derive((shown,), head, on_parameters))


def continued(source: Result, result: Result) -> Result:
    """A result that was derived from another's formula, with that one's inputs, steps and notes."""
    steps = (*source.steps, *result.steps)
    return replace(
        result, status=weakest(steps), inputs=source.inputs, steps=steps, notes=(*source.notes, *result.notes)
    )
