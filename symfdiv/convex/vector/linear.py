"""Affine and quadratic forms in scalar variables."""

from collections.abc import Iterator, Sequence

from sympy import Add, Expr, Matrix, Mul, Poly, Pow, S, Symbol

from symfdiv.exact import normal, signs
from symfdiv.exact.region import Region, symbols_of
from symfdiv.model.conditions import AtLeast, AtMost, Condition, Equal
from symfdiv.model.nodes import Node

_MAX_OPENED = 4


def summands(expr: Expr, *variables: Symbol) -> list[Expr]:
    """The terms of a sum, with constant factors carried into brackets. No two are equal."""
    return list(Add.make_args(Add(*_opened(expr, variables))))


def _opened(expr: Expr, variables: Sequence[Symbol]) -> Iterator[Expr]:
    for term in Add.make_args(expr):
        moving = Mul(*(factor for factor in Mul.make_args(term) if not symbols_of(factor).isdisjoint(variables)))
        if moving.is_Add:
            yield from (term / moving * inner for inner in _opened(moving, variables))
        else:
            yield term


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


def compared(kind: type[Equal | AtLeast], form: Expr) -> Condition:
    """form = 0 or form >= 0, with whole coefficients and positive terms on both sides."""
    terms = Add.make_args(form.expand().as_content_primitive()[1])
    right = -Add(*(term for term in terms if term.could_extract_minus_sign()))
    left = Add(*terms) + right
    return kind(left, right) if symbols_of(left) else (AtMost if kind is AtLeast else kind)(right, left)


def as_quadratic(expr: Expr, variables: Sequence[Symbol]) -> Poly | None:
    """The polynomial, if its degree is at most 2. A high power is not multiplied out to learn that it cancels."""
    powers = (power.exp for power in expr.atoms(Pow) if not symbols_of(power.base).isdisjoint(variables))
    if not expr.is_polynomial(*variables) or any(exponent > _MAX_OPENED for exponent in powers):
        return None
    polynomial = expr.as_poly(*variables)
    return polynomial if polynomial is not None and polynomial.total_degree() <= 2 else None


def hessian_of(expr: Expr, variables: Sequence[Symbol]) -> Matrix | None:
    """The Hessian of a polynomial of degree 2."""
    if expr.has(Node) or (polynomial := as_quadratic(expr, variables)) is None or polynomial.total_degree() != 2:
        return None
    return Matrix([[expr.diff(u, v).expand() for u in variables] for v in variables])


def squares_of(hessian: Matrix, pull: Matrix, region: Region) -> list[tuple[Expr, Expr]] | None:
    """Complete the squares: each pivot, with what multiplies its variable. None unless Q is positive semidefinite."""
    found = []
    while hessian.rows:
        pivot, column = normal.cancelled(hessian[0, 0], region), hessian[1:, 0]
        order = signs.sign(pivot, region)
        if order < 0 or (not order and any(signs.sign(entry, region) for entry in column)):
            return None
        found.append((pivot if order else S.Zero, pull[0]))
        ratio = column / pivot if order else column * 0
        hessian, pull = hessian[1:, 1:] - ratio * column.T, pull[1:, :] - ratio * pull[0]
    return found
