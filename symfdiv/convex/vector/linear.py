"""Affine forms in scalar variables."""

from collections.abc import Sequence

from sympy import Add, Expr, S, Symbol

from symfdiv.convex.vector.problem import summands
from symfdiv.exact.region import symbols_of


def affine_form(expr: Expr, variables: Sequence[Symbol]) -> list[Expr] | None:
    """The coefficient of each variable, and then the constant. None unless the expression is written as affine."""
    form = dict.fromkeys((*variables, S.One), S.Zero)
    for term in summands(expr, *variables):
        weight, core = term.as_independent(*variables, as_Add=False) if term else (term, S.One)
        if core not in form or not symbols_of(weight).isdisjoint(variables):
            return None
        form[core] += weight
    return list(form.values())


def dot(first: Sequence[Expr], second: Sequence[Expr]) -> Expr:
    return Add(*(a * b for a, b in zip(first, second, strict=True)))
