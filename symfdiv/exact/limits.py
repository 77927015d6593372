"""One-sided limits of a smooth expression at an end of its variable's span: side -1 is the lower end, 1 the upper."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

from sympy import Expr, S, Symbol, oo

from symfdiv.exact import implicit, normal, series, signs, smoothing
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.region import Region, is_infinite, symbols_of
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Root
from symfdiv.model.sentence import say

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

    return _expanded(expr, x, region, side, read)


@lru_cache(maxsize=10000)
def sign_near(expr: Expr, x: Symbol, region: Region, side: int) -> int:
    """The sign that the expression keeps close to the end."""
    value = by_substitution(expr, x, region, side)
    if value is not None and (sign := signs.sign(value, region.without(x))):
        return sign
    if (change := implicit.unwound(expr, x, region)) is not None:
        return sign_near(change.expr, change.t, change.region, side * change.direction)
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
