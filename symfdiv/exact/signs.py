"""The sign of a smooth expression on a region."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cmp_to_key, lru_cache

import sympy
from sympy import Expr, S, Symbol, oo

from symfdiv.exact import charts, effort, identity, implicit, lines, normal, smoothing
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.balls import PRECISIONS, ball_sign
from symfdiv.exact.region import EVERYWHERE, Region, Split, is_infinite, symbols_of
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Root
from symfdiv.model.sentence import say
from symfdiv.model.terms import substitute

_EFFORT = 3000
_FREED = Symbol("@root")
_ANY = frozenset((-1, 0, 1))
_POSITIVE = frozenset((1,))
ODD = (sympy.atan, sympy.asin, sympy.sinh, sympy.tanh, sympy.asinh, sympy.atanh, sympy.erf)
"""Odd, and increasing."""


def sign(expr: Expr, region: Region) -> int:
    """-1, 0 or 1, if that is the sign at every point. Raises `Split` where it varies, or else `Undecided`."""
    if expr.is_Rational:
        return (expr.p > 0) - (expr.p < 0)
    if is_infinite(expr):
        return 1 if expr is oo else -1
    found = lines.sign(lines.line_of(expr), region)
    return _sign(expr, region.about(expr)) if found is None else found


def known_sign(expr: Expr, region: Region) -> int | None:
    """The sign, or None if it varies or is not known."""
    return sign(expr, region) if expr.is_Rational else _known_sign(expr, region.about(expr))


def compare(a: Expr, b: Expr, region: Region) -> int:
    """The sign of a - b. Either may be infinite."""
    if a == b:
        return 0
    if is_infinite(a) or is_infinite(b):
        return sign(a if is_infinite(a) else -b, region)
    found = lines.sign(lines.gap(a, b), region)
    return sign(a - b, region) if found is None else found


def ordered(points: Iterable[Expr], region: Region) -> list[Expr]:
    """The distinct points, increasing. Of equal ones, the shortest stays."""
    found = sorted(dict.fromkeys(points), key=normal.size)
    found.sort(key=cmp_to_key(lambda a, b: compare(a, b, region)))
    return [point for n, point in enumerate(found) if not n or compare(point, found[n - 1], region)]


def is_part_of(region: Region, larger: Region) -> bool:
    """Whether each bound is the larger region's, or evidently inside it."""
    return [span[0] for span in region.spans] == [span[0] for span in larger.spans] and all(
        end == wall or wall is side * oo or (not symbols_of(end - wall) and known_sign(end - wall, EVERYWHERE) == -side)
        for span, walls in zip(region.spans, larger.spans, strict=True)
        for end, wall, side in zip(span[1:], walls[1:], (-1, 1), strict=True)
    )


def sampled_sign(expr: Expr, region: Region, draw: int = 1, tries: int = len(PRECISIONS)) -> int | None:
    """The sign at one point of the region; None if enclosures cannot tell it from 0."""
    try:
        return ball_sign(expr, region.about(expr).sample(draw), PRECISIONS[:tries])
    except NotReal:
        raise Undecided(say("{} is not real throughout", expr)) from None


@lru_cache(maxsize=20000)
def _known_sign(expr: Expr, region: Region) -> int | None:
    if expr in _pending:
        return None
    with suppress(Undecided), _asking(expr):
        return sign(expr, region)
    return None


@contextmanager
def _asking(question: Expr) -> Iterator[None]:
    _pending.add(question)
    try:
        yield
    finally:
        _pending.discard(question)


_pending: set[Expr] = set()
"""Normal forms ask for signs and signs for normal forms; a question that comes round again is left open."""


@lru_cache(maxsize=20000)
def _sign(expr: Expr, region: Region) -> int:
    if not region.spans:
        found = sampled_sign(expr, region, tries=1)
        if found is None and not identity.is_zero(expr, region):
            found = sampled_sign(expr, region)
            if found is None:
                raise Undecided(say("cannot tell whether {} is zero", expr))
        return found or 0
    if not isinstance(expr, Root) and len(evident := possible_signs(expr, region)) == 1:
        return min(evident)
    rest, moving = expr.as_independent(Root, as_Add=True) if expr.has(Root) else (expr, S.Zero)
    terms = [term.as_coeff_Mul() for term in sympy.Add.make_args(moving)]
    x = region.spans[-1][0]
    are_constants = x in symbols_of(rest) - symbols_of(moving)
    if len(terms) <= 2 and all(isinstance(root, Root) for _, root in terms) and not are_constants:
        return _sign_of_roots(rest, terms, region)
    if found := _whatever_the_root(expr, x, region):
        return found
    chart = charts.chart(expr, x, region)
    if chart.cuts:
        raise Split(x, chart.cuts)
    return chart.signs[0]


def _whatever_the_root(expr: Expr, x: Symbol, region: Region) -> int | None:
    """The sign, if it would be the same with a root anywhere in its bracket."""
    roots = [root for root in implicit.moving_roots(expr, x) if isinstance(root, Root)]
    if roots and _FREED not in _pending and sampled_sign(expr, region, tries=1):
        root = max(roots, key=normal.size)
        free, wider = substitute(expr, {root: _FREED}), region.within(_FREED, *root.bracket)
        with suppress(Undecided, NotReal), effort.at_most(_EFFORT), _asking(_FREED):
            if len({sampled_sign(free, wider, draw, tries=1) for draw in (1, 2, -7, -14)}) == 1:
                return sign(smoothing.smooth(free, wider), wider)
    return None


def _sign_of_roots(rest: Expr, terms: list[tuple[Expr, Root]], region: Region) -> int:
    """The sign of the rest plus multiples of one or two roots."""
    weight, root = terms[0]
    if len(terms) == 2:
        if identity.is_zero(total := rest + sympy.Add(*(w * r for w, r in terms)), region):
            return 0
        for side in (1, -1):  # the brackets may be apart
            ends = [w * r.bracket[bool(w > 0) != (side > 0)] for w, r in terms]
            if not any(map(is_infinite, ends)) and known_sign(rest + sum(ends), region) in (0, side):
                return side
        weight, root = max(terms, key=lambda term: normal.size(term[1]))
        rest = total - weight * root
    return sign(weight, region) * _side_of_root(root, -rest / weight, region)


def _side_of_root(root: Root, value: Expr, region: Region) -> int:
    """The sign of root - value. Inside the bracket, the root's equation tells."""
    t, (lo, hi) = root.variable, root.bracket
    if compare(value, lo, region) <= 0:
        return 1
    if compare(value, hi, region) >= 0:
        return -1
    here = sign(substitute(root.gap, {t: value}), region)
    if not here:
        return 0
    # The equation keeps its sign at the value all over the region, so the root never crosses the value.
    found = sampled_sign(root - value, region)
    if not found:
        raise Undecided(say("cannot tell whether {} is zero", root - value))
    return found


def keeps_sign(expr: Expr, region: Region) -> bool:
    """Whether the expression's shape shows that it never changes sign, and it is not 0 throughout."""
    return not {-1, 1} <= possible_signs(expr, region) and bool(sampled_sign(expr, region, tries=1))


def possible_signs(expr: Expr, region: Region) -> frozenset[int]:
    """The signs that the expression's shape leaves open."""
    if not symbols_of(expr):
        found = known_sign(expr, region)
        return _ANY if found is None else frozenset((found,))
    if expr.is_Symbol:
        lo, hi = region.span(expr)
        if lo is not -oo and -1 not in possible_signs(lo, region):
            return _POSITIVE
        return frozenset((-1,)) if hi is not oo and 1 not in possible_signs(hi, region) else _ANY
    if isinstance(expr, sympy.exp | sympy.cosh):
        return _POSITIVE
    if isinstance(expr, Root):
        found = known_sign(expr, region)
        return _ANY if found is None else frozenset((found,))
    if isinstance(expr, (*ODD, sympy.LambertW)):
        return possible_signs(expr.args[0], region)
    if expr.is_Pow:
        if not expr.exp.is_Integer:  # smooth, so its base is positive
            return _POSITIVE
        return frozenset(
            s ** (expr.exp.p % 2) if s else 0 for s in possible_signs(expr.base, region) if s or expr.exp > 0
        )
    if expr.is_Mul:
        result = _POSITIVE
        for arg in expr.args:
            result = frozenset(a * b for a in result for b in possible_signs(arg, region))
        return result
    if expr.is_Add:
        return _signs_of_sum(expr, region)
    return possible_signs(expr.args[0] - 1, region) if isinstance(expr, sympy.log) else _ANY


def _signs_of_sum(expr: Expr, region: Region) -> frozenset[int]:
    constant, rest = expr.as_coeff_Add()
    waves = [term.as_coeff_Mul() for term in sympy.Add.make_args(rest)]
    reach = sum((abs(weight) for weight, wave in waves if isinstance(wave, sympy.sin | sympy.cos)), S.Zero)
    parts = [possible_signs(w * term, region) for w, term in waves if not isinstance(term, sympy.sin | sympy.cos)]
    parts.append(frozenset((sign(constant - reach, region), sign(constant + reach, region))))
    seen = frozenset().union(*parts)
    if {-1, 1} <= seen:
        return _ANY
    return seen if all(0 in part for part in parts) else seen - {0}
