"""One-sided limits of a smooth expression at an end of its variable's span: side -1 is the lower end, 1 the upper."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from math import prod
from typing import TypeVar

from sympy import Expr, S, Symbol, exp, log, oo

from symfdiv.exact import implicit, normal, series, signs, smoothing
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.region import Region, Split, is_infinite, symbols_of
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Root
from symfdiv.model.sentence import say
from symfdiv.model.terms import substitute

T = TypeVar("T")
_LENGTHS = (1, 2, 4, 8, 14)


def end_of(region: Region, x: Symbol, side: int) -> Expr:
    return region.span(x)[side > 0]


def by_substitution(expr: Expr, x: Symbol, region: Region, side: int) -> Expr | None:
    """The value at the end, if the formula is real there as it stands, and hence continuous."""
    end = end_of(region, x, side)
    if x not in symbols_of(expr):
        return expr
    if is_infinite(end) or any(isinstance(root, Root) for root in implicit.moving_roots(expr, x)):
        return None
    try:
        return smoothing.smooth(expr, region.without(x), {x: end})
    except NotReal:
        return None


@lru_cache(maxsize=10000)
def limit(expr: Expr, x: Symbol, region: Region, side: int) -> Expr:
    if (value := by_substitution(expr, x, region, side)) is not None:
        return value
    if (change := implicit.unwound(expr, x, region)) is not None:
        return limit(change.expr, change.t, change.region, side * change.direction)

    def read(expansion: series.Expansion, found: series.Series) -> Expr:
        escape = expansion.escapes(found)
        return escape * oo if escape else expansion.parts(found)[1]

    # An expansion orders all its terms, which may split the parameters where the limit does not change.
    needed = None
    try:
        if (value := _from_parts(expr, x, region, side)) is not None:
            return value
    except Split as split:
        needed = split
    except (Undecided, NotReal):
        pass
    try:
        return _expanded(expr, x, region, side, read)
    except Split as split:
        raise needed or split from None


def _from_parts(expr: Expr, x: Symbol, region: Region, side: int) -> Expr | None:
    """The limit from those of the operands. None for an indeterminate form."""
    if expr == x or x not in symbols_of(expr):
        return substitute(expr, {x: end_of(region, x, side)})
    if not (expr.is_Add or expr.is_Mul or expr.is_Pow or isinstance(expr, exp | log)):
        return None
    outer, parts = region.without(x), [limit(arg, x, region, side) for arg in expr.args]
    if expr.is_Pow and (any(map(is_infinite, parts)) or not signs.sign(parts[0], outer)):
        return None if x in symbols_of(expr.exp) else _of_singular_power(expr, parts[0], x, region, side)
    if isinstance(expr, log) and not signs.sign(parts[0], outer):
        return -oo
    if not any(map(is_infinite, parts)):
        return expr.func(*parts)
    if expr.is_Mul:
        direction = prod(signs.sign(part, outer) for part in parts)
        return direction * oo if direction else None
    infinite = set(filter(is_infinite, parts))
    return expr.func(*infinite) if len(infinite) == 1 else None


def _of_singular_power(power: Expr, base: Expr, x: Symbol, region: Region, side: int) -> Expr:
    """The limit of a power with a fixed exponent, whose base tends to 0 or to an infinity."""
    growth = signs.sign(power.exp, region.without(x)) * (1 if is_infinite(base) else -1)
    if growth <= 0:
        return S.Zero if growth else S.One
    return sign_near(power.base, x, region, side) * oo if power.exp.is_Integer and power.exp.p % 2 else oo


@lru_cache(maxsize=10000)
def sign_near(expr: Expr, x: Symbol, region: Region, side: int) -> int:
    """The sign that the expression keeps close to the end."""
    value = by_substitution(expr, x, region, side)
    if value is not None and (sign := signs.sign(value, region.without(x))):
        return sign
    if expr.is_Mul:
        return prod(sign_near(factor, x, region, side) for factor in expr.args)
    if len(evident := signs.possible_signs(expr, region)) == 1:
        return min(evident)
    if (change := implicit.unwound(expr, x, region)) is not None:
        return sign_near(change.expr, change.t, change.region, side * change.direction)
    with suppress(Undecided, NotReal):
        if (value := _from_parts(expr, x, region, side)) is not None and (sign := signs.sign(value, region.without(x))):
            return sign
    return _expanded(expr, x, region, side, lambda expansion, found: expansion.leading(found)[0])


def _expanded(
    expr: Expr, x: Symbol, region: Region, side: int, read: Callable[[series.Expansion, series.Series], T]
) -> T:
    end = end_of(region, x, side)
    if is_infinite(end):
        position = series.Series(((((0, S.One),), S(side)),))
    else:
        position = series.Series((*series.constant(end).terms, (((0, -S.One),), S(-side))))
    for length in _LENGTHS:
        expansion = series.Expansion(x, position, region.without(x), length)
        # Terms that cancel to all orders do so in the normal form.
        for written in (expr,) if length < 4 else (expr, normal.cancelled(expr, region)):
            try:
                return read(expansion, expansion.of(written))
            except series.TooShort:
                continue
    raise Undecided(say("cannot find the limit of {} as {} tends to {}", expr, x, end))
