"""Two spellings of one problem have implicit roots that are functions of each other. Write them in terms of one."""

from collections.abc import Callable, Iterator
from itertools import product

from sympy import Expr, exp, log

from symfdiv.exact import identity, implicit, normal, signs
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.region import Region, between, is_infinite
from symfdiv.exact.smoothing import smooth
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Root
from symfdiv.model.terms import substitute
from symfdiv.theory.equivalence.fitting import recognised

_SCALES: tuple[tuple[Callable[[Expr], Expr], Callable[[Expr], Expr]], ...] = (
    (lambda t: t, lambda z: z),
    (log, exp),
    (lambda t: log(-t), lambda z: -exp(z)),
    (lambda t: log(t / (1 - t)), lambda z: 1 / (1 + exp(-z))),
)
"""Each with its inverse. Two roots are tried for being affine in each other on these scales."""
_SHALLOW = 5
"""The zero test's rules do not relate two roots, and they search long; so it starts near its greatest depth."""


def vanishes(residual: Expr, region: Region) -> bool:
    """The zero test, for an expression that may hold the roots of two derivations."""
    kept, *others = _roots(residual, region) or [residual]
    if others and signs.sampled_sign(residual, region, tries=1):
        return False
    for root in others:
        value = next((value for value in _guesses(root, kept, region) if _solves(value, root, region)), root)
        residual = substitute(residual, {root: value})
    return identity.is_zero(residual, region, _SHALLOW if len(_roots(residual, region)) > 1 else 0)


def _roots(expr: Expr, region: Region) -> list[Root]:
    moving = implicit.moving_roots(expr, region.spans[-1][0]) if region.spans else []
    return sorted((root for root in dict.fromkeys(moving) if isinstance(root, Root)), key=normal.size)


def _guesses(root: Root, kept: Root, region: Region) -> Iterator[Expr]:
    x, lo, hi = region.spans[-1]
    middle, outer = between(lo, hi), region.without(x)
    places = [{x: between(lo, middle)}, {x: between(between(lo, middle), middle)}]
    for (scale, back), (other, _) in product(_SCALES, repeat=2):
        s, t = (scale(substitute(root, place)) for place in places)
        u, v = (other(substitute(kept, place)) for place in places)
        slope = recognised((s - t) / (u - v), outer, root.gap, kept.gap)
        if slope is not None and (shift := recognised(s - slope * u, outer, root.gap, kept.gap)) is not None:
            yield back(slope * other(kept) + shift)


def _solves(value: Expr, root: Root, region: Region) -> bool:
    """The equation has one solution in its bracket."""
    try:
        ends = zip(root.bracket, (1, -1), strict=True)
        inside = all(is_infinite(end) or signs.known_sign(value - end, region) == side for end, side in ends)
        gap = substitute(root.gap, {root.variable: smooth(value, region)})
        return inside and identity.is_zero(gap, region)
    except (Undecided, NotReal):
        return False
