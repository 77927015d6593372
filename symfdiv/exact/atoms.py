"""Rewrite an expression as a rational function of atoms.

An atom is base^exponent: a symbol, the logarithm of an irreducible factor, a power of such a factor, the exponential of
one term, or any other function of normalised arguments. Logarithms and powers of products are split only over factors
whose sign on the region is proved. The expression must be real on the region.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import sympy
from flint import fmpz
from sympy import Add, E, Expr, Integer, LambertW, Mul, Rational, S, cos, exp, log, oo, pi, sin, sqrt

from symfdiv.exact import identity, normal, signs
from symfdiv.exact.region import Region, is_infinite, symbols_of
from symfdiv.model.errors import Undecided
from symfdiv.model.sentence import say
from symfdiv.model.terms import substitute

Atom = tuple[Expr, Expr]
Tree = tuple[Any, ...]
"""("number", q), ("atom", atom, q) for atom^q, ("power", tree, n), ("sum", *trees) or ("product", *trees)."""

REWRITES: dict[type, Callable[[Expr], Expr]] = {
    sympy.sinh: lambda u: (exp(u) - exp(-u)) / 2,
    sympy.cosh: lambda u: (exp(u) + exp(-u)) / 2,
    sympy.tanh: lambda u: (exp(2 * u) - 1) / (exp(2 * u) + 1),
    sympy.asinh: lambda u: log(u + sqrt(u**2 + 1)),
    sympy.acosh: lambda u: log(u + sqrt(u**2 - 1)),
    sympy.atanh: lambda u: (log(1 + u) - log(1 - u)) / 2,
    sympy.acos: lambda u: pi / 2 - sympy.asin(u),
    sympy.tan: lambda u: sin(u) / cos(u),
}


def tree(expr: Expr, region: Region) -> Tree:
    if expr.is_Rational:
        return ("number", expr)
    if expr.is_Add or expr.is_Mul:
        return ("sum" if expr.is_Add else "product", *(tree(arg, region) for arg in expr.args))
    if expr.is_Pow and expr.exp.is_Integer:
        return ("power", tree(expr.base, region), int(expr.exp))
    if expr.is_Symbol or expr is pi or expr is E:
        return _opaque(expr)
    if expr.is_Atom:
        raise Undecided(say("{} is not a real number", expr))
    return _transcendental(expr, region.about(expr))


def _opaque(expr: Expr) -> Tree:
    return ("atom", (expr, S.One), S.One)


@lru_cache(maxsize=20000)
def _transcendental(expr: Expr, region: Region) -> Tree:
    if type(expr) in REWRITES:
        return tree(REWRITES[type(expr)](expr.args[0]), region)
    if isinstance(expr, exp):
        return _exponential(expr.args[0], region)
    if expr.is_Pow:
        if normal.form(expr.base, region).is_zero and signs.known_sign(expr.exp, region) == 1:
            return ("number", S.Zero)
        logs, rest = _logarithm(expr.base, region)
        powers = (_power(base, weight * expr.exp, region) for base, weight in logs.items())
        return ("product", _exponential(rest * expr.exp, region), *powers)
    if isinstance(expr, log):
        logs, rest = _logarithm(expr.args[0], region)
        atoms = (("product", tree(weight, region), _opaque(log(base, evaluate=False))) for base, weight in logs.items())
        return ("sum", tree(rest, region), *atoms)
    if not isinstance(expr, sympy.Function):
        return _opaque(expr)
    if (undone := _undone(expr, region)) is not None:
        return tree(undone, region)
    inner = normal.cancelled(expr.args[0], region)
    plain = _wave(expr.func, inner) if isinstance(expr, sin | cos) else expr.func(inner, *expr.args[1:])
    return _opaque(plain) if plain.func is expr.func else tree(plain, region)


def _wave(function: Callable[[Expr], Expr], angle: Expr) -> Expr:
    """A sine or a cosine, with sums and small multiples of angles taken apart."""
    wave = function(angle.expand(power_exp=False, log=False))
    if isinstance(wave, sin | cos) and all(abs(term.as_coeff_Mul()[0]) <= 8 for term in Add.make_args(wave.args[0])):
        return sympy.expand_trig(wave, deep=False)
    return wave


def _undone(call: Expr, region: Region) -> Expr | None:
    """u, for asin(sin(u)), atan(tan(u)) and W(u exp(u)) however they are written, where u is on that branch."""
    argument = call.args[0]
    if isinstance(call, sympy.asin | sympy.atan):
        forward = sin if isinstance(call, sympy.asin) else REWRITES[sympy.tan]
        branch, guesses = (-pi / 2, pi / 2), _angles_in(argument)
    elif isinstance(call, LambertW):
        forward = _times_exponential
        branch, guesses = (-S.One, oo) if len(call.args) == 1 else (-oo, -S.One), _exponents_in(argument, region)
    else:
        return None
    for u in guesses:
        if identity.is_zero(forward(u) - argument, region) and all(
            is_infinite(end) or signs.known_sign(u - end, region) == side
            for end, side in zip(branch, (1, -1), strict=True)
        ):
            return u
    return None


def _times_exponential(u: Expr) -> Expr:
    return u * exp(u)


def _angles_in(expr: Expr) -> list[Expr]:
    """Each angle, turned by right angles and reflected."""
    angles = sorted({wave.args[0] for wave in expr.atoms(sin, cos, sympy.tan)}, key=str)
    return [side * (u + turns * pi / 2) for u in angles for turns in (0, -1, -2, 1, 2) for side in (1, -1)]


def _exponents_in(expr: Expr, region: Region) -> list[Expr]:
    """Guesses at u in a product u exp(u): parts of the exponent, and multiples of the other factors."""
    powers = [factor.as_base_exp() for factor in Mul.make_args(normal.cancelled(expr, region))]
    whole = Add(*(exponent for base, exponent in powers if base is E))
    parts = (guess for term in Add.make_args(whole) for guess in (term, whole - term))
    bases = (base for base, _ in powers if base is not E)
    return [whole, *parts, *(base / term.as_coeff_Mul()[0] for base in bases for term in Add.make_args(base))]


def _logarithm(expr: Expr, region: Region) -> tuple[dict[Expr, Expr], Expr]:
    """log(expr) = sum of weight*log(base), plus a rest."""
    form = normal.form(expr, region)
    constant, factors = form.factors()
    if expr.has(sin):  # 1 - sin^2 is better known as a square
        other = normal.form(substitute(expr, {wave**2: 1 - cos(wave.args[0]) ** 2 for wave in expr.atoms(sin)}), region)
        if len(other.factors()[1]) < len(factors):
            form, (constant, factors) = other, other.factors()
    if constant == 0:
        raise Undecided(say("the logarithm of {} is not real", expr))
    parts = [(base, Integer(n)) for base, n in _primes(abs(constant))]
    unsigned = []
    for poly, n in factors:
        generator = form.ring.generator_of(poly)
        if generator is not None and generator.is_power:
            parts.append((generator.base, generator.exponent * n))
        else:
            scale, poly = _smallest_associate(form.ring, poly)
            parts += [(base, weight * n) for base, weight in scale]
            unsigned.append((form.ring.expr(poly), n))
    parts += _positive_factors(unsigned, 1 if constant > 0 else -1, region)
    logs: dict[Expr, Expr] = {}
    rest = S.Zero
    for base, weight in parts:
        lambert = next((w for w in (base, -base) if isinstance(w, LambertW)), None)
        if base is E:
            rest += weight
        elif lambert is not None:  # W exp(W) is W's argument
            inner, more = _logarithm(lambert.args[0] * base / lambert, region)
            parts += [(factor, weight * share) for factor, share in inner.items()]
            rest += weight * (more - lambert)
        else:
            logs[base] = logs.get(base, S.Zero) + weight
    return logs, rest


def _smallest_associate(ring: normal.Ring, poly: normal.Poly) -> tuple[list[tuple[Expr, Expr]], normal.Poly]:
    """Powers of primes, and what is left of the polynomial without them: 4 + sqrt(2) is sqrt(2) (1 + 2 sqrt(2))."""
    scale = []
    for n, relation in ring.relations.items():
        prime, unit = ring.generators[n].base, ring.generators[n].exponent
        while prime.is_Integer and 0 < poly.degrees()[n] < unit.q:
            smaller = poly * ring.context.gens()[n] ** (unit.q - 1) % relation / int(prime)
            if any(weight.q != 1 for weight in smaller.coeffs()):
                break
            poly = smaller
            scale.append((prime, unit))
    return scale, poly


def _positive_factors(factors: list[tuple[Expr, int]], sign: int, region: Region) -> list[tuple[Expr, Expr]]:
    """Nonnegative bases and their exponents, given that `sign` times the product of the factors is nonnegative."""
    parts: list[tuple[Expr, Expr]] = []
    unknown: list[tuple[Expr, int]] = []
    factors = sorted(factors, key=lambda factor: (factor[1] % 2, normal.size(factor[0])))
    for position, (factor, n) in enumerate(factors, 1):
        implied = position == len(factors) and n % 2 and not unknown
        if known := sign if implied else signs.known_sign(factor, region):
            parts.append((known * factor, Integer(n)))
            sign *= known ** (n % 2)
        elif n % 2:
            unknown.append((factor, n))
        else:
            parts.append((factor**2, Integer(n // 2)))
    if len(unknown) == 1:
        return [*parts, (sign * unknown[0][0], Integer(unknown[0][1]))]
    if unknown:
        parts.append((Mul(sign, *(factor for factor, _ in unknown)), S.One))
        parts += [(factor**2, Integer(n // 2)) for factor, n in unknown if n != 1]
    return parts


def _primes(number: Rational) -> Iterator[tuple[Expr, int]]:
    for whole, direction in ((number.p, 1), (number.q, -1)):
        for prime, n in fmpz(whole).factor(trial_limit=1000) if whole.bit_length() > 64 else fmpz(whole).factor():
            yield Integer(int(prime)), direction * int(n)


def _exponential(argument: Expr, region: Region) -> Tree:
    if argument.is_Rational:
        return ("atom", (E, S.One), argument) if argument else ("number", S.One)
    form = normal.form(argument, region)
    ring, numerator, parts = form.ring, form.ring.reduced(form.numerator), []
    for n, generator in enumerate(ring.generators):
        if generator.is_power or numerator.degrees()[n] != 1 or form.denominator.degrees()[n]:
            continue
        rest, weight = ring.coefficients(numerator, n)
        share = ring.expr(weight) / ring.expr(form.denominator)
        if isinstance(generator.base, log):
            parts.append(_power(generator.base.args[0], share, region))
        elif isinstance(generator.base, LambertW) and share.is_Integer and signs.known_sign(generator.base, region):
            parts.append(("power", tree(generator.base.args[0] / generator.base, region), int(share)))
        else:
            continue
        numerator = rest
    for q, term in _terms(ring, numerator, form.denominator):
        parts.append(_power(term.args[0], q, region) if isinstance(term, log) else ("atom", (E, term), q))
    return ("product", *parts)


def _power(base: Expr, exponent: Expr, region: Region) -> Tree:
    """A power of a base that splits no further."""
    if exponent.is_Integer:
        return ("power", tree(base, region), int(exponent))
    if exponent.is_Rational:
        return ("atom", (base, S.One), exponent)
    form = normal.form(exponent, region)
    below = (g.expr for g, degree in zip(form.ring.generators, form.denominator.degrees(), strict=False) if degree)
    if base.is_Integer and log(base) in below:  # as in 2^(log(3)/log(2))
        return _exponential(exponent * log(base), region)
    terms = _terms(form.ring, form.ring.reduced(form.numerator), form.denominator)
    return ("product", *(_power(base, q, region) if term == 1 else ("atom", (base, term), q) for q, term in terms))


def _terms(ring: normal.Ring, numerator: Any, denominator: Any) -> Iterator[tuple[Rational, Expr]]:
    """A fraction as a sum of rational multiples of terms, in partial fractions so that equal exponents look alike."""
    common = numerator.gcd(denominator)
    numerator, denominator = numerator / common, denominator / common
    scale, factors = denominator.factor()
    if len(factors) > 1 and len(denominator) > 1:
        below = ring.expr(denominator)
        whole = ring.expr(numerator) / below
        if len(symbols_of(below)) == 1 and whole.is_rational_function(*symbols_of(below)):
            parts = Add.make_args(sympy.apart(whole, *symbols_of(below)))
            if len(parts) > 1:
                for part in parts:
                    form = normal.form(part, ring.region)
                    yield from _terms(form.ring, form.numerator, form.denominator)
                return
    quotient, remainder = divmod(numerator / scale, denominator / scale)
    for poly, below in ((quotient, S.One), (remainder, ring.expr(denominator / scale))):
        for powers, coefficient in poly.terms():
            yield normal.rational(coefficient), ring.monomial(powers) / below
