"""g(x) = f(A x + b), with A invertible, has g*(y) = f*(z) - <b, z>, where z solves A'z = y.

With one form more than there are variables, the forms are variables that are tied by a condition on their sum.
"""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Add, Basic, Expr, Matrix, S, Symbol, Tuple, diag, eye, factor_terms

from symfdiv.convex.vector.conjugate import solved
from symfdiv.convex.vector.linear import affine_form, dot
from symfdiv.convex.vector.problem import Conjugate, Problem, exactly, in_duals, part_of, plus
from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import TRUE, Comparison, Condition, Equal, conjuncts
from symfdiv.model.nodes import SumOver
from symfdiv.model.result import step
from symfdiv.model.terms import coordinates, rebuild, substitute

RANK = 55


def rule(problem: Problem) -> Conjugate | None:
    if not problem.is_short:
        return None
    variables, (body, conditions) = problem.variables, problem.written_out
    size, alike = len(variables), dict[tuple[Expr, ...], dict[tuple[Expr, ...], None]]()
    for form in _forms(Tuple(body, *conditions), variables):
        lead = next(slope for slope in form if slope)
        alike.setdefault(tuple(slope / lead for slope in form[:-1]), {})[tuple(form)] = None
    rows = [_representative(direction, list(forms)) for direction, forms in alike.items()]
    if not rows or not all(entry.is_Rational for row in rows for entry in row[:-1]):
        return None
    rank = Matrix(rows)[:, :-1].rank()
    if rank == size == len(rows) - 1:
        return _lifted(problem, Matrix(rows))
    if rank < len(rows) or all(row[-1] == 0 and row.count(0) == size and 1 in row for row in rows):
        return None
    for unit in eye(size, size + 1).tolist()[::-1]:
        if Matrix([*rows, unit])[:, :-1].rank() > len(rows):
            rows.append(tuple(unit))
    return _in_forms(problem, Matrix(rows), variables, TRUE)


def _representative(direction: tuple[Expr, ...], forms: list[tuple[Expr, ...]]) -> tuple[Expr, ...]:
    """The one form with this direction; else the simplest multiple of them all; else the bare direction."""
    offsets = {form[-1] / next(slope for slope in form if slope) for form in forms}
    return forms[0] if len(forms) == 1 else (*direction, offsets.pop() if len(offsets) == 1 else S.Zero)


def _lifted(problem: Problem, forms: Matrix) -> Conjugate | None:
    [relation] = forms[:, :-1].T.nullspace()
    if 0 in relation or problem.is_nested:
        return None
    forms, names = diag(*relation / relation[0]) * forms, coordinates(problem.x, forms.rows)
    tie = Equal(SumOver(problem.j, problem.entry, TRUE, forms.rows), Add(*forms[:, -1]))
    return _in_forms(replace(problem, is_nested=True), forms, names, tie)


def _in_forms(problem: Problem, forms: Matrix, names: tuple[Symbol, ...], tie: Condition) -> Conjugate | None:
    variables, (body, conditions) = problem.variables, problem.written_out
    size = len(variables)
    inverse, shift = forms[:size, :-1].inv(), forms[:size, -1]
    back = dict(zip(variables, inverse * (Matrix(names[:size]) - shift), strict=True))

    def renamed(term: Basic) -> Basic:
        """Each affine part in the new variables: in one of them, if it is parallel to one."""
        if isinstance(term, Comparison) and (form := affine_form(term.lhs - term.rhs, variables)):
            constant, moving = renamed(dot(form, (*variables, S.One))).as_independent(*names, as_Add=True)
            return term.func(moving, -constant)
        if not isinstance(term, Expr) or symbols_of(term).isdisjoint(variables):
            return rebuild(term, renamed)
        straight = [part for part in Add.make_args(term) if affine_form(part, variables)]
        if not straight:
            return rebuild(term, renamed)
        form, rest = affine_form(Add(*straight), variables) or [], term - Add(*straight)
        for name, row in zip(names, forms.tolist(), strict=True):
            ratio = dot(form[:-1], row[:-1]) / dot(row[:-1], row[:-1])
            if all(slope == ratio * entry for slope, entry in zip(form[:-1], row, strict=False)):
                return ratio * name + form[-1] - ratio * row[-1] + renamed(rest)
        return substitute(Add(*straight), back).expand() + renamed(rest)

    body, *kept = renamed(Tuple(body, *conditions))
    part = part_of(problem, body, kept, names)
    part = replace(part, conditions=(*part.conditions, *conjuncts(tie)))
    if (found := solved(part)) is None:
        return None
    duals = [factor_terms(dual) for dual in inverse.T * Matrix(problem.duals)]
    value, entries = in_duals(part, found, [*duals, S.Zero][: len(names)])
    best = None
    if entries and not found.ties:
        best = exactly(problem.by_index(list(inverse * (Matrix(entries[:size]) - shift))))
    text = "Take {} as the variables, under the old names. Their dual variables are {}."
    opening = step("affine change", text, tuple(forms * Matrix([*variables, 1])), (*duals, S.Zero)[: len(names)])
    return replace(found, value=plus(value, -dot(shift, duals).expand()), maximiser=best, steps=(opening, *found.steps))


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
