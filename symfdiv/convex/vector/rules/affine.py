"""g(x) = f(A x + b), with A invertible, has g*(y) = f*(z) - <b, z>, where z solves A'z = y."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Add, Basic, Expr, Matrix, S, Symbol, Tuple, eye

from symfdiv.convex.vector.conjugate import solved
from symfdiv.convex.vector.linear import affine_form, dot
from symfdiv.convex.vector.problem import Conjugate, Problem, exactly, in_duals, part_of, plus
from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import Comparison
from symfdiv.model.result import step
from symfdiv.model.terms import rebuild, substitute

RANK = 55


def rule(problem: Problem) -> Conjugate | None:
    if not problem.is_short:
        return None
    variables, (body, conditions) = problem.variables, problem.written_out
    size, offsets = len(variables), dict[tuple[Expr, ...], set[Expr]]()
    for *slopes, constant in _forms(Tuple(body, *conditions), variables):
        lead = next(slope for slope in slopes if slope)
        offsets.setdefault(tuple(slope / lead for slope in slopes), set()).add(constant / lead)
    rows = list(offsets)
    if not all(entry.is_Rational for row in rows for entry in row) or Matrix(rows).rank() != len(rows):
        return None
    shift = [min(found, key=str) if len(found) == 1 else S.Zero for found in offsets.values()]
    if not any(shift) and all(row.count(0) == size - 1 for row in rows):
        return None
    for unit in eye(size).tolist()[::-1]:
        if Matrix([*rows, unit]).rank() > len(rows):
            rows, shift = [*rows, tuple(unit)], [*shift, S.Zero]
    inverse = Matrix(rows).inv()
    back = dict(zip(variables, inverse * (Matrix(variables) - Matrix(shift)), strict=True))
    body, *kept = _collected(substitute(Tuple(body, *conditions), back), variables)
    part = part_of(problem, body, kept, variables)
    if (found := solved(part)) is None:
        return None
    duals = list(inverse.T * Matrix(problem.duals))
    value, entries = in_duals(part, found, duals)
    best = None
    if entries and not found.ties:
        best = exactly(problem.by_index(list(inverse * (Matrix(entries) - Matrix(shift)))))
    forms = tuple(dot(row, variables) + constant for row, constant in zip(rows, shift, strict=True))
    text = "Take {} as the variables, under the old names. Their dual variables are {}."
    steps = (step("affine change", text, forms, tuple(duals)), *found.steps)
    return replace(found, value=plus(value, -dot(shift, duals).expand()), maximiser=best, steps=steps)


def _forms(term: Basic, variables: tuple[Symbol, ...]) -> Iterator[list[Expr]]:
    """The largest affine parts that are not constant."""
    if symbols_of(term).isdisjoint(variables):
        return
    if isinstance(term, Comparison):
        term = term.lhs - term.rhs
    parts = list(term.args)
    if isinstance(term, Expr):
        straight = [part for part in Add.make_args(term) if affine_form(part, variables)]
        if straight:
            parts = [part for part in Add.make_args(term) if part not in straight]
            form = affine_form(Add(*straight), variables) or []
            yield from [form] if any(form[:-1]) else []
    for part in parts:
        yield from _forms(part, variables)


def _collected(term: Basic, variables: tuple[Symbol, ...]) -> Basic:
    """The term with each affine part in its simplest form."""
    if isinstance(term, Comparison) and (form := affine_form(term.lhs - term.rhs, variables)):
        return term.func(dot(form[:-1], variables), -form[-1])
    if isinstance(term, Expr) and (form := affine_form(term, variables)):
        return dot(form, (*variables, S.One))
    return rebuild(term, lambda arg: _collected(arg, variables))
