"""Sign charts: all the zeros of a smooth expression in one variable, and its sign between them.

Each irreducible factor of the normal form is taken alone. A polynomial's zeros come from Descartes' rule or exact root
isolation. Any other factor f is a polynomial in its outermost atom; divided by a suitable coefficient c, its derivative
is simpler (Rolle's method for exp-log functions). Between the zeros of c and of that derivative f/c is monotone, so the
signs at the ends say whether there is a zero. Once the zeros are known, one enclosure gives the sign of each gap,
because a gap is connected even when it depends on parameters.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import sympy
from sympy import Add, Expr, Mul, S, Symbol, cos, exp, log, sin

from symfdiv.exact import effort, identity, implicit, limits, normal, polynomials, signs, solving
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import Region, symbols_of
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Root
from symfdiv.model.sentence import say
from symfdiv.model.terms import substitute

_MAX_DEPTH = 40
_MAX_TERMS = 1500
_EFFORT = 20000
_INTEGRALS = (log, sympy.atan, sympy.asin, sympy.erf)
"""Atoms whose derivative is free of them."""


@dataclass(frozen=True)
class Chart:
    """`cuts` increase and include every zero. `signs` has one entry more; it is (0,) for the zero function."""

    cuts: tuple[Expr, ...]
    signs: tuple[int, ...]


def gaps(x: Symbol, region: Region, cuts: Sequence[Expr]) -> list[Region]:
    lo, hi = region.span(x)
    return [region.within(x, a, b) for a, b in pairwise((lo, *cuts, hi))]


def chart(expr: Expr, x: Symbol, region: Region, depth: int = 0) -> Chart:
    """x is the region's last variable. May raise `Split` on an earlier one."""
    cuts = zeros(expr, x, region, depth)
    if cuts is None:
        return Chart((), (0,))
    found = [signs.sampled_sign(expr, gap) for gap in gaps(x, region, cuts)]
    if not all(found):
        raise stuck(expr)
    return Chart(cuts, tuple(sign or 0 for sign in found))


def zeros(expr: Expr, x: Symbol, region: Region, depth: int = 0) -> tuple[Expr, ...] | None:
    """The zeros in x's span, increasing, perhaps with a few other points. None for the zero function."""
    region, clear = region.about(expr, x), _without_zeros(expr, x)
    if any(signs.is_part_of(region, larger) for larger in clear):
        return ()
    if (found := _zeros(expr, x, region, depth)) is not None and normal.size(expr) > 8:
        clear += gaps(x, region, found)
    return found


@lru_cache(maxsize=20000)
def _without_zeros(expr: Expr, x: Symbol) -> list[Region]:
    """The regions on which the expression was found to have no zero. A case analysis asks again on their parts."""
    return []


def stuck(expr: Expr) -> Undecided:
    shown = expr if normal.size(expr) < 40 else "a long expression"
    return Undecided(say("cannot find where {} changes sign", shown))


@lru_cache(maxsize=20000)
def _zeros(expr: Expr, x: Symbol, region: Region, depth: int) -> tuple[Expr, ...] | None:
    outer = region.without(x)
    effort.spend(10 + normal.size(expr) / 2)
    if x not in symbols_of(expr):
        return () if signs.sign(expr, outer) else None
    if 0 not in signs.possible_signs(expr, region):
        return ()
    if expr.is_Pow:
        return zeros(expr.base, x, region, depth)
    if expr.is_Mul:
        found = [zeros(factor, x, region, depth) for factor in expr.args]
    elif (exponent := _of_two_exponentials(expr, x, region)) is not None:
        return zeros(exponent, x, region, depth + 1)
    elif expr.is_Add and (common := _of_like_terms(expr.args, x, region, depth)) is not None:
        return common
    elif identity.is_zero(expr, region):
        return None
    elif (change := implicit.unwound(expr, x, region)) is not None:
        inner = zeros(change.expr, change.t, change.region, depth + 1)
        found = [None if inner is None else tuple(change.image(point) for point in inner)]
    elif _is_monotone_sum(expr, x, region, depth):
        crosses = limits.sign_near(expr, x, region, -1) != limits.sign_near(expr, x, region, 1)
        return (solving.root(expr, x, region),) if crosses else ()
    elif len(symbols_of(expr)) > 1 and _is_monotone_sum(derivative(expr, x), x, region, depth, 1):
        found = [_by_rolle(expr, S.One, x, region, depth)]  # convex or concave: clearing denominators would hide that
    else:
        form = normal.form(expr, region)
        if depth > _MAX_DEPTH or len(form.numerator) > _MAX_TERMS:
            raise stuck(expr)
        found = [_of_factor(form.ring, poly, x, region, depth) for poly in form.ring.vanishing_factors(form.numerator)]
    if None in found:
        return None
    return tuple(signs.ordered((point for points in found for point in points or ()), outer))


def _of_two_exponentials(expr: Expr, x: Symbol, region: Region) -> Expr | None:
    """u - v + log(a/b), which has the zeros of a exp(u) - b exp(v)."""
    if not expr.is_Add or len(expr.args) != 2:
        return None
    (a, first), (b, second) = (term.as_independent(x, as_Add=False) for term in expr.args)
    factors = Mul.make_args(first / second)
    if not all(isinstance(factor, exp) for factor in factors) or symbols_of(a / b) or signs.sign(a / b, region) >= 0:
        return None
    return Add(*(factor.args[0] for factor in factors), log(-a / b))


def _of_factor(ring: normal.Ring, poly: normal.Poly, x: Symbol, region: Region, depth: int) -> tuple[Expr, ...] | None:
    """The zeros of an irreducible polynomial in atoms. Each method before Rolle's gives None if it does not apply."""
    factor = ring.expr(poly)
    if not ring.involving(poly, x):
        return zeros(factor, x, region)
    if 0 not in signs.possible_signs(factor, region):
        return ()
    for method in (_in_one_atom, _by_like_groups, _by_parameter, _in_waves, _by_norm):
        if (found := method(ring, poly, x, region, depth)) is not None:
            return found
    if (linear := _in_lone_parameter(ring, poly, x)) is not None:
        rest, weight = linear
        return _by_rolle(factor, weight, x, region, depth, rest)
    return _by_rolle(factor, _divisor(ring, poly, x), x, region, depth)


def _in_one_atom(
    ring: normal.Ring, poly: normal.Poly, x: Symbol, region: Region, depth: int
) -> tuple[Expr, ...] | None:
    position, *others = ring.involving(poly, x)
    if others:
        return None
    atom, weights = ring.generators[position], [ring.expr(part) for part in ring.coefficients(poly, position)]
    if atom.expr == x:
        return polynomials.in_variable(weights, x, region)
    return polynomials.in_atom(weights, atom, x, region, depth)


def _by_like_groups(
    ring: normal.Ring, poly: normal.Poly, x: Symbol, region: Region, depth: int
) -> tuple[Expr, ...] | None:
    """With the terms grouped by their atoms other than x."""
    transcendental = [n for n in ring.involving(poly, x) if ring.generators[n].expr != x]
    terms = [monomial * ring.expr(weight) for monomial, weight in ring.groups(poly, transcendental).items()]
    return _of_like_terms(terms, x, region, depth) if len(terms) > 1 else None


def _in_waves(ring: normal.Ring, poly: normal.Poly, x: Symbol, region: Region, depth: int) -> tuple[Expr, ...] | None:
    moving = ring.involving(poly, x)
    are_waves = all(isinstance(ring.generators[n].base, sin | cos) for n in moving)
    return polynomials.in_waves(ring, poly, moving, x, region, depth) if are_waves else None


def _in_lone_parameter(ring: normal.Ring, poly: normal.Poly, x: Symbol) -> tuple[Expr, Expr] | None:
    """The polynomial as rest + c weight, where c has parameters that neither has. Then rest/weight has fewer."""
    for n, degree in enumerate(poly.degrees()):
        own = symbols_of(ring.generators[n].expr) if degree == 1 else frozenset()
        if own and x not in own:
            rest, weight = map(ring.expr, ring.coefficients(poly, n))
            if x in symbols_of(weight) and not own & symbols_of(rest * weight):
                return rest, weight
    return None


def _divisor(ring: normal.Ring, poly: normal.Poly, x: Symbol) -> Expr:
    """The coefficient to divide by, so that the derivative loses a term in the outermost atom."""
    atoms = {n: ring.generators[n].expr for n in ring.involving(poly, x)}
    outermost = [
        n for n, atom in atoms.items() if not any(other.has(atom) for other in atoms.values() if other != atom)
    ]
    if integrals := [n for n in outermost if isinstance(atoms[n], _INTEGRALS)]:
        divisor = ring.coefficients(poly, integrals[0])[-1]
    elif powers := [n for n in outermost if ring.generators[n].is_power]:
        divisor = next(part for part in ring.coefficients(poly, powers[0]) if part)
    elif plain := [n for n, atom in atoms.items() if atom == x]:
        divisor = ring.coefficients(poly, plain[0])[-1]
    else:
        raise stuck(ring.expr(poly))
    return ring.expr(divisor) if ring.involving(divisor, x) else S.One


def _of_like_terms(terms: Sequence[Expr], x: Symbol, region: Region, depth: int) -> tuple[Expr, ...] | None:
    """If no two terms ever differ in sign, the sum is zero only where they all are. None if they may differ."""
    seen = _sampled_like(terms, region)
    if seen is None or depth > _MAX_DEPTH:
        return None
    with suppress(Undecided), effort.at_most(_EFFORT):
        found = [part for term in terms if (part := chart(term, x, region, depth + 1)).signs != (0,)]
        if {sign for part in found for sign in part.signs} == {seen}:
            return min((part.cuts for part in found), key=len)
    return None


def _by_parameter(
    ring: normal.Ring, poly: normal.Poly, x: Symbol, region: Region, depth: int
) -> tuple[Expr, ...] | None:
    """As a polynomial in a parameter, mapped onto the positive numbers, its coefficients may all have one sign."""
    for n, generator in enumerate(ring.generators):
        parameter = generator.expr
        if parameter.is_Symbol and parameter != x and 0 < poly.degrees()[n] < 12:
            weights = polynomials.on_positive_numbers(
                [ring.expr(part) for part in ring.coefficients(poly, n)], *region.span(parameter)
            )
            if weights and (common := _of_like_terms(weights, x, region, depth)) is not None:
                return common
    return None


def _is_monotone_sum(expr: Expr, x: Symbol, region: Region, depth: int, least: int = 2) -> bool:
    """Whether unlike terms all move one way, as in the derivative of a sum of convex functions."""
    rates = [derivative(term, x) for term in Add.make_args(expr) if x in symbols_of(term)]
    if len(rates) < least or depth > 2 or expr.is_rational_function(x) or not _sampled_like(rates, region):
        return False
    return _of_like_terms([normal.cancelled(rate, region) for rate in rates], x, region, depth) == ()


def _sampled_like(terms: Sequence[Expr], region: Region) -> int | None:
    """The one sign that the terms show at a few points, if there is just one."""
    seen = set()
    for draw in (1, 2, 3):
        for term in terms:
            seen.add(signs.sampled_sign(term, region, draw, tries=1) or 0)
            if {-1, 1} <= seen:
                return None
    return sum(seen) or None


def _by_norm(ring: normal.Ring, poly: normal.Poly, x: Symbol, region: Region, depth: int) -> tuple[Expr, ...] | None:
    """The zeros of an algebraic function are among those of the polynomial that eliminating its radicals leaves."""
    norm = poly
    for n, relation in ring.relations.items():
        if norm.degrees()[n] > 0 and x in symbols_of(ring.generators[n].expr):
            if len(norm) > 100 or relation.degrees()[n] > 4 or isinstance(ring.generators[n].base, cos):
                return None
            norm = norm.resultant(relation, n)
    left = [ring.generators[n] for n in ring.involving(norm, x)]
    is_in_roots_of_x = all(atom.base == x and atom.exponent.is_Rational for atom in left)
    if len(region.spans) > 1 or norm == poly or not norm or not is_in_roots_of_x:
        return None
    found = zeros(ring.expr(norm), x, region, depth + 1)
    if found is None:
        return None
    factor, parts, kept = ring.expr(poly), gaps(x, region, found), []
    for point, sides in zip(found, pairwise(parts), strict=True):
        if signs.sampled_sign(substitute(factor, {x: point}), Region(), tries=2):
            continue
        ends = [side.sample(0)[x] for side in sides]
        if point.has(Root) and len({signs.sign(substitute(factor, {x: end}), Region()) for end in ends}) == 2:
            point = solving.root(factor, x, region.within(x, *ends))  # its own equation shows that it is a zero
        kept.append(point)
    return tuple(kept)


def _by_rolle(
    factor: Expr, divisor: Expr, x: Symbol, region: Region, depth: int, rest: Expr | None = None
) -> tuple[Expr, ...] | None:
    """`rest` is the factor less a constant multiple of the divisor."""
    outer, rest = region.without(x), factor if rest is None else rest
    poles = zeros(divisor, x, region, depth + 1)
    turns = zeros(derivative(rest, x) * divisor - rest * derivative(divisor, x), x, region, depth + 1)
    if poles is None:
        raise stuck(factor)
    cuts = signs.ordered((*poles, *(turns or ())), outer)
    parts = gaps(x, region, cuts)
    if turns is None:  # the factor is a constant times the divisor
        return tuple(cuts) if limits.sign_near(factor, x, parts[0], 1) else None
    at_cuts = [signs.sign(substitute(factor, {x: cut}), outer) for cut in cuts]
    found = [cut for cut, sign in zip(cuts, at_cuts, strict=True) if not sign]
    for gap, left, right in zip(parts, [0, *at_cuts], [*at_cuts, 0], strict=True):
        if (left or limits.sign_near(factor, x, gap, -1)) * (right or limits.sign_near(factor, x, gap, 1)) < 0:
            found.append(solving.root(factor, x, gap))
    return tuple(found)
