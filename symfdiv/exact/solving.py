"""Closed forms for roots and inverses. `exact.candidates` proposes them; nothing leaves here without a proof."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from sympy import Add, Expr, LambertW, Rational, Symbol

from symfdiv.exact import candidates, effort, identity, limits, normal, signs, smoothing
from symfdiv.exact.arithmetic import Imprecise, NotReal, bounds
from symfdiv.exact.balls import PRECISIONS, ball_sign, enclose
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import Region, is_infinite, symbols_of
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Root
from symfdiv.model.sentence import say
from symfdiv.model.terms import fresh, rebuild, substitute

_EFFORT = 15000
"""For a closed form. A `Root` serves as well."""


def _is_near(a: Expr, b: Expr, point: dict[Symbol, Expr]) -> bool:
    try:
        low, high = bounds(enclose(a - b, point, 200))
    except (Imprecise, NotReal):
        return False
    return low <= 0 <= high


def _is_bulky(candidate: Expr, expr: Expr) -> bool:
    """Whether solving has made far longer numbers than the equation had."""
    longest = [
        max((n.p.bit_length() + n.q.bit_length() for n in e.atoms(Rational)), default=0) for e in (candidate, expr)
    ]
    return longest[0] > 4 * longest[1] + 150


def root(expr: Expr, x: Symbol, region: Region) -> Expr:
    """The zero of an expression that is known to have exactly one, a simple one, in x's span."""
    effort.spend(10 * normal.size(expr))
    moving = Add(*(term for term in Add.make_args(expr) if x in symbols_of(term)))
    implicit = Root(x, moving, moving - expr, *region.span(x))
    with effort.at_most(_EFFORT):
        found = _closed_form(expr, x, region, implicit)
        return implicit if found is None else found
    return implicit


def _closed_form(expr: Expr, x: Symbol, region: Region, implicit: Root) -> Expr | None:
    outer = region.without(x)
    point = dict(outer.about(implicit).sample())
    for candidate in _guesses(expr, x, region, implicit, point):
        if _is_bulky(candidate, implicit) or not _is_near(candidate, implicit, point):
            continue
        try:
            value = smoothing.smooth(candidate, outer)
            if starts_inside(value, implicit.bracket, outer) and identity.is_zero(
                settled(substitute(expr, {x: value}), outer), outer
            ):
                return min(value, normal.cancelled(value, outer), key=normal.size)
        except (Undecided, NotReal):
            continue
    return None


def starts_inside(value: Expr, bracket: tuple[Expr, Expr], region: Region) -> bool:
    """Whether a smooth solution of a root's equation is inside its bracket at one point of the region.

    It then is the root everywhere: it could leave the bracket only by taking the root, which is continuous, with it.
    """
    point = region.about(value, *bracket).sample()
    return all(
        is_infinite(end) or ball_sign(value - end, point, PRECISIONS[:2]) == side
        for end, side in zip(bracket, (1, -1), strict=True)
    )


def settled(expr: Expr, region: Region) -> Expr:
    """The expression with each root in closed form, where one is found."""
    if not isinstance(expr, Root):
        return rebuild(expr, lambda arg: settled(arg, region)) if expr.has(Root) else expr
    t = fresh(f"{expr.variable} t", symbols_of(expr) | {span[0] for span in region.spans})
    return root(substitute(expr.gap, {expr.variable: t}), t, region.within(t, *expr.bracket))


def _guesses(expr: Expr, x: Symbol, region: Region, implicit: Expr, point: dict[Symbol, Expr]) -> Iterator[Expr]:
    try:
        low, high = bounds(enclose(implicit, point, 200))
        yield Rational(Fraction((low + high) / 2).limit_denominator(10**20))
    except Imprecise:
        pass
    except NotReal:
        raise Undecided(say("{} is not real throughout", expr)) from None
    lo, hi = region.span(x)
    if not (is_infinite(lo) or is_infinite(hi)):
        yield (lo + hi) / 2
    yield from (side * symbol for symbol in point for side in (1, -1))
    yield from candidates.solutions(expr, x, region)


def image(expr: Expr, x: Symbol, region: Region) -> tuple[Expr, Expr]:
    """The ends of the range of a strictly monotone expression, lower first."""
    direction = signs.sampled_sign(derivative(expr, x), region)
    if not direction:
        raise Undecided("a monotone function has no slope")
    return limits.limit(expr, x, region, -direction), limits.limit(expr, x, region, direction)


def inverse(
    expr: Expr, x: Symbol, region: Region, y: Symbol, elementary: bool = False, ends: tuple[Expr, Expr] | None = None
) -> Expr | None:
    """The x at which a strictly monotone expression equals y, in closed form; smooth between the range's `ends`."""
    target = region.without(x).within(y, *(ends or image(expr, x, region)))
    with effort.at_most(_EFFORT):
        return _inverse(expr, x, region, target, elementary)
    return None


def _inverse_guesses(expr: Expr, x: Symbol, y: Symbol, region: Region) -> Iterator[Expr]:
    """A quadratic's solution may have a removable pole, unless it is measured from the middle of the span."""
    yield from candidates.inverses(expr, x, y, region)
    lo, hi = region.span(x)
    if not (is_infinite(lo) or is_infinite(hi)) and (middle := (lo + hi) / 2) != 0 and expr.is_rational_function(x):
        centred = region.within(x, lo - middle, hi - middle)
        yield from (middle + guess for guess in candidates.inverses(substitute(expr, {x: middle + x}), x, y, centred))


def _inverse(expr: Expr, x: Symbol, region: Region, target: Region, elementary: bool) -> Expr | None:
    y, point = target.spans[-1][0], dict(region.about(expr).sample())
    for candidate in _inverse_guesses(expr, x, y, target.within(x, *region.span(x))):
        if _is_bulky(candidate, expr) or (elementary and candidate.has(LambertW)):
            continue
        back = substitute(candidate, {y: expr})
        if not _is_near(back, x, point):
            continue
        # Every sign in it must be strict on the range of y. That may be easier to see in y, or in x.
        for where, values in ((target, {}), (region, {y: expr})):
            with suppress(Undecided, NotReal):
                smoothing.smooth(candidate, where, values)
                if identity.is_zero(back - x, region):
                    return candidate
    return None
