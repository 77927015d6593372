"""Guesses at the solutions of an equation. Nothing here is trusted: branches and signs are tried freely."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import chain

import sympy
from sympy import Add, Expr, LambertW, Mul, Rational, S, Symbol, exp, log, pi, sqrt

from symfdiv.exact import effort, normal, signs
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import Region, symbols_of
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Root
from symfdiv.model.terms import fresh, substitute

_ALLOWANCE = 100
_UNDO: dict[type, Callable[[Expr], list[Expr]]] = {
    exp: lambda v: [log(v)],
    log: lambda v: [exp(v)],
    LambertW: lambda v: [v * exp(v)],
    sympy.sinh: lambda v: [sympy.asinh(v)],
    sympy.cosh: lambda v: [sympy.acosh(v), -sympy.acosh(v)],
    sympy.tanh: lambda v: [sympy.atanh(v)],
    sympy.asinh: lambda v: [sympy.sinh(v)],
    sympy.acosh: lambda v: [sympy.cosh(v)],
    sympy.atanh: lambda v: [sympy.tanh(v)],
    sympy.sin: lambda v: [sympy.asin(v), pi - sympy.asin(v), -pi - sympy.asin(v)],
    sympy.cos: lambda v: [sympy.acos(v), -sympy.acos(v), 2 * pi - sympy.acos(v)],
    sympy.tan: lambda v: [sympy.atan(v), sympy.atan(v) + pi, sympy.atan(v) - pi],
    sympy.asin: lambda v: [sympy.sin(v)],
    sympy.acos: lambda v: [sympy.cos(v)],
    sympy.atan: lambda v: [sympy.sin(v) / sympy.cos(v) if v.has(pi) else sympy.tan(v)],
}


def solutions(expr: Expr, x: Symbol, region: Region) -> Iterator[Expr]:
    """Guesses at the x where expr = 0."""
    return inverses(expr, x, S.Zero, region)


def inverses(expr: Expr, x: Symbol, value: Expr, region: Region, allowance: int = _ALLOWANCE) -> Iterator[Expr]:
    """Guesses at the x where expr = value, which is free of x. `allowance` bounds the equation's complexity."""
    if not _is_finite(value):
        return
    if expr == x:
        yield value
        return
    try:
        if peeled := _peeled(expr, x, value, region):
            for inner, target in peeled:
                yield from inverses(inner, x, target, region, allowance)
            return
        # The normal form would take a shifted right side apart.
        whole = (
            fresh("@", symbols_of(expr)) if value.is_Add and allowance == _ALLOWANCE and symbols_of(value) else value
        )
        form = normal.form(expr - whole, region)
        complexity = len(form.ring.involving(form.numerator, x))
        if complexity <= allowance:
            allowance = min(allowance - 1, complexity)
            for simpler, target in chain(_of_product(expr, x, whole, region), _simpler_equations(form, x, region)):
                effort.spend(3 * normal.size(simpler))
                for guess in inverses(simpler, x, target, region, allowance):
                    yield substitute(guess, {whole: value} if whole is not value else {})
    except Undecided:
        return


def _is_finite(value: Expr) -> bool:
    if value in (S.NaN, S.ComplexInfinity, S.ImaginaryUnit, S.Infinity, S.NegativeInfinity):
        return False
    return isinstance(value, Root) or all(map(_is_finite, value.args))


def _peeled(expr: Expr, x: Symbol, value: Expr, region: Region) -> list[tuple[Expr, Expr]]:
    """Undo the outermost operation, if x is in only one of its operands."""
    moving = [arg for arg in expr.args if x in symbols_of(arg)]
    fixed = [arg for arg in expr.args if x not in symbols_of(arg)]
    if not moving:
        return []
    if expr.is_Add and fixed:
        return [(Add(*moving), value - Add(*fixed))]
    if expr.is_Mul and fixed:
        return [(Mul(*moving), value / Mul(*fixed))]
    if type(expr) in _UNDO:
        return [(moving[0], inner) for inner in _UNDO[type(expr)](value)]
    if expr.is_Pow and fixed == [expr.base]:
        return [(expr.exp, log(value) / log(expr.base))]
    return [(expr.base, root) for root in _roots(value, expr.exp, region)] if expr.is_Pow and fixed else []


def _roots(value: Expr, exponent: Expr, region: Region) -> list[Expr]:
    """Whole powers leave the root with their sign: y/sqrt(1 - y^2) is smooth at 0, and its size is not."""
    if exponent == -1 or not exponent.is_Integer:
        return [value ** (1 / exponent)]
    form = normal.form(value, region)
    constant, factors = form.factors()
    outside = Mul(*(form.ring.expr(poly) ** (n // exponent) for poly, n in factors if n % exponent == 0))
    inside = Mul(constant, *(form.ring.expr(poly) ** n for poly, n in factors if n % exponent))
    return [outside * inside ** (1 / exponent), -outside * ((-1) ** exponent * inside) ** (1 / exponent)]


Equations = Iterator[tuple[Expr, Expr]]


def _of_product(expr: Expr, x: Symbol, value: Expr, region: Region) -> Equations:
    """A product of powers: take the root that frees the longest base of its exponent."""
    parts = [factor.as_base_exp() for factor in Mul.make_args(expr)]
    unit = max(parts, key=lambda part: normal.size(part[0]))[1]
    if len(parts) > 1 and symbols_of(unit) and not any(x in symbols_of(n) for _, n in parts):
        yield Mul(*(base ** normal.cancelled(n / unit, region) for base, n in parts)), value ** (1 / unit)


def _simpler_equations(form: normal.Form, x: Symbol, region: Region) -> Equations:
    ring = form.ring
    for poly, n in form.factors()[1]:
        moving = ring.involving(poly, x)
        if n < 0 or not moving:
            continue
        if len(moving) == 1:
            yield from _in_one_atom(ring, poly, moving[0], region)
            continue
        yield from _in_one_angle(ring, poly, moving)
        yield from _without_logarithms(ring, poly, moving, x, region)
        yield from _without_powers(ring, poly, moving, x, region)
        root = next((position for position in moving if position in ring.relations), None)
        if root is not None and len(poly) < 60 and ring.relations[root].degrees()[root] <= 4:
            yield ring.expr(poly.resultant(ring.relations[root], root)), S.Zero


def _in_one_angle(ring: normal.Ring, poly: normal.Poly, moving: list[int]) -> Equations:
    """a sin(u) + b cos(u) = 0, through the tangent or the cotangent."""
    waves = ring.groups(poly, moving)
    for u in (wave.args[0] for wave in waves if isinstance(wave, sympy.sin)):
        if set(waves) == {sympy.sin(u), sympy.cos(u)}:
            a, b = (ring.expr(waves[wave(u)]) for wave in (sympy.sin, sympy.cos))
            yield from ((u, angle) for angle in _UNDO[sympy.tan](-b / a))
            yield from ((u, side * pi / 2 + sympy.atan(a / b)) for side in (1, -1))


def _in_one_atom(ring: normal.Ring, poly: normal.Poly, position: int, region: Region) -> Equations:
    """Linear or quadratic in a power of one atom, perhaps after a shift."""
    weights, atom = ring.coefficients(poly, position), ring.generators[position].expr
    powers = [n for n, weight in enumerate(weights) if weight]
    if powers == [0] + powers[-1:] or len(powers) == 1:
        yield atom ** powers[-1], -ring.expr(weights[0]) / ring.expr(weights[-1])
    elif len(powers) == 3 and powers[2] == 2 * powers[1]:
        c, b, a = (weights[n] for n in powers)
        scale, factors = ring.factors(b * b - 4 * a * c)
        outside = Mul(*(ring.expr(factor) ** (n // 2) for factor, n in factors))
        inside = Mul(S(1 if scale > 0 else -1), *(ring.expr(factor) for factor, n in factors if n % 2))
        for side in (1, -1):
            spread = side * sqrt(abs(scale)) * outside * sqrt(inside.expand())
            yield atom ** powers[1], (spread - ring.expr(b)) / (2 * ring.expr(a))
            yield atom ** powers[1], 2 * ring.expr(c) / (-spread - ring.expr(b))
    else:
        yield from _through_power_of_quotient(ring, poly, position, region)


def _through_power_of_quotient(ring: normal.Ring, poly: normal.Poly, position: int, region: Region) -> Equations:
    """u(x)^n c + v(x)^n d = 0, where c and d are polynomials of degree one in another generator."""
    for other, degree in enumerate(poly.degrees()):
        if other != position and degree == 1:
            rest, weight = ring.coefficients(poly, other)
            ratio = -ring.expr(rest) / ring.expr(weight)
            for shift in {S.Zero, *_stationary_values(ring, rest, weight, position, region)}:
                form = normal.form(ratio - shift, region)
                constant, factors = form.factors()
                x_factors = [(form.ring.expr(factor), n) for factor, n in factors]
                atom = symbols_of(ring.generators[position].expr)
                n = sympy.igcd(0, 0, *(n for factor, n in x_factors if symbols_of(factor) & atom))
                if n > 1:
                    base = Mul(*(factor ** (m // n) for factor, m in x_factors if symbols_of(factor) & atom))
                    scale = Mul(constant, *(factor**m for factor, m in x_factors if not symbols_of(factor) & atom))
                    for root in _roots((ring.generators[other].expr - shift) / scale, S(n), region):
                        yield base, root


def _stationary_values(
    ring: normal.Ring, rest: normal.Poly, weight: normal.Poly, position: int, region: Region
) -> Iterator[Expr]:
    """The values of -rest/weight at infinity, and where its derivative has a linear factor."""
    above, below = ring.coefficients(rest, position), ring.coefficients(weight, position)
    if len(above) == len(below):
        yield -ring.expr(above[-1]) / ring.expr(below[-1])
    for factor, _ in ring.factors(rest.derivative(position) * weight - rest * weight.derivative(position))[1]:
        if factor.degrees()[position] == 1 and weight.gcd(factor).is_constant():
            low, high = map(ring.expr, ring.coefficients(factor, position))
            at = [Add(*(ring.expr(c) * (-low / high) ** n for n, c in enumerate(side))) for side in (above, below)]
            yield normal.cancelled(-at[0] / at[1], region)


def _without_logarithms(
    ring: normal.Ring, poly: normal.Poly, moving: list[int], x: Symbol, region: Region
) -> Equations:
    """weight log(F) + rest = 0, where the weights of the logarithms in F are in constant ratio."""
    logs = [n for n in moving if isinstance(ring.generators[n].expr, log)]
    if not logs or any(poly.degrees()[n] > 1 for n in logs):
        return
    weights = [ring.expr(poly.derivative(n)) for n in logs]
    shares = [normal.cancelled(weight / weights[0], region) for weight in weights]
    if any(x in symbols_of(share) for share in shares):
        return
    scale = sympy.ilcm(1, 1, *(share.q for share in shares if share.is_Rational))
    product = Mul(*(ring.generators[n].base.args[0] ** (s * scale) for n, s in zip(logs, shares, strict=True)))
    rest = normal.cancelled(ring.expr(poly.subs(dict.fromkeys(logs, 0))) * scale / weights[0], region)
    yield from _lambert(product, rest, x, region)
    if product.has(exp) and rest.is_polynomial(x):
        yield product * exp(rest), S.One


def _lambert(product: Expr, rest: Expr, x: Symbol, region: Region) -> Equations:
    """log|F| + rest = 0, where the rest is constant, or is b F^n + c."""
    if x not in symbols_of(rest):
        yield from ((product, side * exp(-rest)) for side in (1, -1))
        return
    rate = derivative(product, x) / product
    pull = normal.cancelled(derivative(rest, x) / rate, region)  # n b F^n
    n = normal.cancelled(derivative(pull, x) / (pull * rate), region)
    if x in symbols_of(n) or n == 0:
        return
    weight, c = normal.cancelled(pull / product**n, region), normal.cancelled(rest - pull / n, region)
    if x not in symbols_of(weight + c):
        for side in (1, -1):
            for branch in (0, -1):
                w = LambertW(side * weight * exp(-n * c), branch)
                yield pull, w
                # The same, with no pole or kink where W is 0.
                yield from ((product, flip * exp(-c) * exp(-w / n)) for flip in (1, -1))


def _without_powers(ring: normal.Ring, poly: normal.Poly, moving: list[int], x: Symbol, region: Region) -> Equations:
    """Two groups of terms, by their exponentials and symbolic powers: take the logarithm of their ratio."""
    powers = [n for n in moving if ring.generators[n].is_power and ring.generators[n].expr != x]
    groups: dict[tuple[int, ...], Expr] = {}
    for exponents, weight in poly.terms():
        key = tuple(exponent if n in powers else 0 for n, exponent in enumerate(exponents))
        rest = [exponent - taken for exponent, taken in zip(exponents, key, strict=True)]
        groups[key] = groups.get(key, S.Zero) + normal.rational(weight) * ring.monomial(rest)
    if len(groups) != 2:
        return
    (first, above), (second, below) = groups.items()
    form = normal.form(-above / below, region)
    constant, factors = form.factors()
    parts = [(g.base, g.exponent * (a - b)) for g, a, b in zip(ring.generators, first, second, strict=True) if a != b]
    parts += [(form.ring.expr(factor), Rational(n)) for factor, n in factors]
    fixed = Mul(constant, *(base**n for base, n in parts if x not in symbols_of(base**n)))
    linear = Add(*(n * log(base) for base, n in parts if x in symbols_of(n)))
    bases: dict[Expr, Expr] = {}
    for base, n in parts:
        if x in symbols_of(base) and x not in symbols_of(n):
            key_base = -base if -base in bases else base
            bases[key_base] = bases.get(key_base, S.Zero) + n
    if not bases:
        yield linear, -log(fixed)
        return
    unit = bases[max(bases, key=normal.size)]
    product = Mul(*(base ** normal.cancelled(n / unit, region) for base, n in bases.items()))
    if linear != 0:
        size = (signs.known_sign(fixed, region) or 1) * fixed
        yield from _lambert(product, (linear + log(size)) / unit, x, region)
    elif not unit.is_Integer:
        yield from ((product, flip * (side / fixed) ** (1 / unit)) for side in (1, -1) for flip in (1, -1))
