"""The zero test: a proof that a smooth expression vanishes all over a region.

An enclosure at one point rules most claims out. What is left must have the normal form 0, or have a factor that one of
the rules below reduces to something that does. The rules lean on analyticity: on a connected region, if a product
vanishes then one of its factors does, everywhere.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain, combinations, islice, product
from math import lcm

from sympy import Expr, LambertW, Mul, Rational, S, Symbol, cos, exp, log, sin

from symfdiv.exact import candidates, implicit, lines, normal, signs, smoothing, solving
from symfdiv.exact.arithmetic import Imprecise, NotReal, bounds
from symfdiv.exact.balls import PRECISIONS, enclose
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import Region, between, symbols_of
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Root
from symfdiv.model.terms import fresh, substitute

_MAX_DEPTH = 6


def is_zero(expr: Expr, region: Region, depth: int = 0) -> bool:
    """True is a proof. False is not: the expression may be zero for a reason that no rule finds."""
    return expr is S.Zero if expr.is_Atom else _is_zero(expr, region.about(expr), depth)


def is_equal(a: Expr, b: Expr, region: Region) -> bool:
    """Whether two values, perhaps infinite, are proved equal."""
    if (line := lines.gap(a, b)) is not None:
        return not (line.slope or line.intercept)
    return a == b or is_zero(a - b, region)


def _may_vanish(expr: Expr, region: Region) -> bool:
    return not signs.sampled_sign(expr, region, tries=1)


@lru_cache(maxsize=20000)
def _is_zero(expr: Expr, region: Region, depth: int) -> bool:
    try:
        if not _may_vanish(expr, region):
            return False
        form = normal.form(expr, region)
        if form.is_zero:
            return True
        if depth >= _MAX_DEPTH or signs.sampled_sign(expr, region, draw=2, tries=2):
            return False
        ring = form.ring
        suspects = [poly for poly, n in form.factors()[1] if n > 0 and _may_vanish(ring.expr(poly), region)]
    except Undecided:
        return False
    for poly in suspects:
        for rule in _RULES:
            try:
                if any(is_zero(simpler, where, depth + 1) for simpler, where in rule(ring, poly, region, depth)):
                    return True
            except Undecided:
                continue
    return False


Reductions = Iterator[tuple[Expr, Region]]
"""Expressions, each with its region, any of which is zero only if the factor is."""


def _present(ring: normal.Ring, poly: normal.Poly) -> list[tuple[int, normal.Generator, int]]:
    return [
        (n, g, degree) for n, (g, degree) in enumerate(zip(ring.generators, poly.degrees(), strict=False)) if degree
    ]


def _by_angles(ring: normal.Ring, poly: normal.Poly, region: Region, depth: int) -> Reductions:
    """Write one angle through another, if their sum or their difference is constant."""
    factor = ring.expr(poly)
    angles = sorted({wave.args[0] for wave in factor.atoms(sin, cos) if symbols_of(wave)}, key=str)
    for (first, second), side in product(combinations(angles, 2), (1, -1)):
        if not symbols_of(gap := normal.cancelled(second - side * first, region)):
            yield substitute(factor, {wave(second): wave(side * first + gap) for wave in (sin, cos)}), region
            return


def _by_roots(ring: normal.Ring, poly: normal.Poly, region: Region, depth: int) -> Reductions:
    """Put in a known value for an implicit root, or divide by its equation."""
    factor = ring.expr(poly)
    roots = sorted((root for root in factor.atoms(Root) if symbols_of(root) <= symbols_of(factor)), key=normal.size)
    for root in reversed(roots):
        others = [other for other in roots if other != root and not other.has(root)]
        guesses = [guess for other in others for guess in (_ratio(root, other, region) * other, 1 - other)]
        guesses += _from_linear_factor(ring, poly, root, region)
        for value in chain(guesses, _solved_for(root, factor, region) if others else ()):
            if _is_value_of(root, value, region, depth):
                yield substitute(factor, {root: value}), region
                return
        if _follows_from_equation(factor, root, region):
            yield S.Zero, region


def _from_linear_factor(ring: normal.Ring, poly: normal.Poly, root: Root, region: Region) -> Iterator[Expr]:
    """The value that the root must have, if the factor is linear in it."""
    for n, generator, degree in _present(ring, poly):
        if generator.expr == root and degree == 1:
            rest, weight = map(ring.expr, ring.coefficients(poly, n))
            if not (rest * weight).has(root) and signs.known_sign(weight, region):
                yield -rest / weight


def _by_unwinding(ring: normal.Ring, poly: normal.Poly, region: Region, depth: int) -> Reductions:
    """Make an implicit root the variable."""
    if region.spans and (change := implicit.unwound(ring.expr(poly), region.spans[-1][0], region)):
        yield change.expr, change.region


def _ratio(root: Root, other: Root, region: Region) -> Expr:
    """A simple fraction near the ratio of two roots at one point."""
    try:
        low, _ = bounds(enclose(root / other, region.about(root, other).sample(), PRECISIONS[0]))
    except (Imprecise, NotReal):
        return S.One
    return Rational(low.limit_denominator(100))


def _solved_for(root: Root, factor: Expr, region: Region) -> Iterator[Expr]:
    """Values for a root, in terms of the others, that make a short factor vanish."""
    t = fresh("@", symbols_of(factor))
    if normal.size(free := substitute(factor, {root: t})) < 20 + 2 * normal.size(root):
        for guess in islice(candidates.solutions(free, t, region.within(t, *root.bracket)), 4):
            with suppress(NotReal, Undecided):
                if _may_vanish(root - guess, region):
                    yield normal.cancelled(smoothing.smooth(guess, region), region)


def _follows_from_equation(factor: Expr, root: Root, region: Region) -> bool:
    """Whether the factor is a multiple of the root's equation, perhaps once that has eliminated some radicals."""
    t = fresh("t", factor.atoms(Symbol) | {span[0] for span in region.spans})
    mark = fresh("@", ())
    both = substitute(factor, {root: t}) + mark * substitute(root.gap, {root.variable: t})
    form = normal.form(both, region.within(t, *root.bracket))
    ring = form.ring
    position = next((n for n, generator in enumerate(ring.generators) if generator.base == mark), None)
    if position is None:
        return False

    def is_nonzero(poly: normal.Poly) -> bool:
        return bool(
            signs.sampled_sign(at_root := substitute(ring.expr(poly), {t: root}), region, tries=1)
            and signs.known_sign(at_root, region)
        )

    claim, equation = ring.coefficients(ring.reduced(form.numerator), position)
    for n in (*ring.relations, None):
        if is_nonzero(equation / equation.gcd(claim)):
            return True
        if n is not None and equation.degrees()[n] == 1 and is_nonzero(ring.coefficients(equation, n)[1]):
            claim = claim.resultant(equation, n) if claim.degrees()[n] > 0 else claim
            claim, equation = ring.reduced(claim), ring.reduced(equation.resultant(ring.relations[n], n))
    return False


def _is_value_of(root: Root, value: Expr, region: Region, depth: int) -> bool:
    if not _may_vanish(root - value, region):
        return False
    inside = solving.starts_inside(value, root.bracket, region)
    return inside and is_zero(substitute(root.gap, {root.variable: value}), region, depth + 1)


def _by_lambert(ring: normal.Ring, poly: normal.Poly, region: Region, depth: int) -> Reductions:
    """W(z) = w exactly when w exp(w) = z and w is on W's side of -1."""
    for n, generator, degree in _present(ring, poly):
        if isinstance(generator.expr, LambertW) and degree == 1:
            rest, weight = map(ring.expr, ring.coefficients(poly, n))
            branch = 1 if len(generator.base.args) == 1 else -1
            if signs.sign(weight, region) and signs.sign(1 - rest / weight, region) == branch:
                yield -rest / weight * exp(-rest / weight) - generator.base.args[0], region


def _by_logarithms(ring: normal.Ring, poly: normal.Poly, region: Region, depth: int) -> Reductions:
    """A sum of logarithms with rational weights is zero when the product of their arguments is 1."""
    terms = [(normal.rational(weight), ring.monomial(powers)) for powers, weight in poly.terms()]
    if all(isinstance(term, log) for _, term in terms):
        scale = lcm(*(weight.q for weight, _ in terms))
        if all(abs(weight * scale) <= 64 for weight, _ in terms):
            yield Mul(*(term.args[0] ** (weight * scale) for weight, term in terms)) - 1, region


def _by_powers(ring: normal.Ring, poly: normal.Poly, region: Region, depth: int) -> Reductions:
    """Two positive products of radicals are equal when a whole power of their ratio is 1."""
    present = [generator for _, generator, _ in _present(ring, poly)]
    if len(poly) == 2 and all(g.is_power and g.exponent.is_Rational for g in present):
        (first, a), (second, b) = poly.terms()
        shares = [(g.base, g.exponent * int(m - n)) for g, m, n in zip(ring.generators, first, second, strict=True)]
        n = lcm(*(share.q for base, share in shares if share and base.is_Add))
        if a * b < 0 and 1 < n <= 24:
            ratio = Mul(*(base ** (share * n) for base, share in shares if share)) * normal.rational(-a / b) ** n
            yield ratio - 1, region


def _by_conjugate(ring: normal.Ring, poly: normal.Poly, region: Region, depth: int) -> Reductions:
    """a + b sqrt(r) is zero when a^2 - b^2 r is and a - b sqrt(r) is not."""
    for n, generator, degree in _present(ring, poly):
        if generator.exponent == S.Half and n in ring.relations and degree == 1:
            a, b = map(ring.expr, ring.coefficients(poly, n))
            if not _may_vanish(a - b * generator.expr, region):
                yield a**2 - b**2 * generator.base, region
                return


def _by_derivative(ring: normal.Ring, poly: normal.Poly, region: Region, depth: int) -> Reductions:
    """A function with derivative 0 is zero when one of its values is."""
    factor = ring.expr(poly)
    region = region.about(factor)
    if region.spans and not (factor.has(Root) and (depth or normal.size(factor) > 150)):
        x, lo, hi = region.spans[-1]
        if is_zero(derivative(factor, x), region, depth + 1):
            middle = between(lo, hi)
            for point in (middle, between(lo, middle), between(middle, hi)):
                yield substitute(factor, {x: point}), region.without(x)


_RULES = (_by_lambert, _by_angles, _by_roots, _by_unwinding, _by_logarithms, _by_powers, _by_conjugate, _by_derivative)
