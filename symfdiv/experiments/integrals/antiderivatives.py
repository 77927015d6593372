"""Definite integrals of smooth expressions. A few rules propose an antiderivative, and the kernel checks it.

The rules take logarithms and powers apart without regard to signs, and need not be right.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import reduce

import sympy
from sympy import Add, Dummy, Expr, Mul, Poly, Pow, S, Symbol, asin, atan, cos, erf, exp, log, oo, pi, sin, sqrt
from sympy.integrals.rationaltools import ratint
from sympy.simplify.fu import TR8

from symfdiv.exact import effort, identity, limits, normal, signs
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import Region, Split, is_infinite
from symfdiv.exact.smoothing import smooth
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Node

_DEPTH = 5
_DEGREE = 200
_RATIONAL_DEGREE = 8
_SIZE = 600
_EFFORT = 60000


def integral(integrand: Expr, x: Symbol, region: Region) -> Expr | None:
    """The integral over x's span, perhaps infinite; None unless it is proved."""
    if integrand == 0:
        return S.Zero
    if any(node.has(x) for node in integrand.atoms(Node)):
        return None
    with unless_split(x), effort.at_most(_EFFORT):
        parts = _Rules(x, region).parts(integrand)
        if parts is None:
            return None
        # Part by part, since exponentials at unrelated rates have a normal form of enormous degree.
        primitives = [smooth(primitive, region) for _, primitive in parts]
        gaps = (spread(derivative(primitive, x) - part) for part, primitive in parts)
        if all(identity.is_zero(gap, region) for gap in gaps):
            low, high = (_limit(primitives, x, region, side) for side in (-1, 1))
            return None if is_infinite(low) and low == high else _sum([high, -low])
    return None


@contextmanager
def unless_split(x: Symbol) -> Iterator[None]:
    """Gives up the block if the kernel does. A split on a parameter goes on up, to be taken case by case."""
    try:
        yield
    except Split as split:
        if split.symbol != x:
            raise
    except (Undecided, NotReal):
        pass


def _limit(parts: list[Expr], x: Symbol, region: Region, side: int) -> Expr:
    found = [limits.limit(part, x, region, side) for part in parts]
    if oo in found and -oo in found:
        return limits.limit(Add(*parts), x, region, side)
    return _sum(found)


def _sum(parts: list[Expr]) -> Expr:
    """SymPy would keep a parameter beside an infinity. No two parts are infinities of opposite sign."""
    return next(filter(is_infinite, parts), Add(*parts))


def terms_of(expr: Expr, x: Symbol, region: Region) -> tuple[Expr, ...]:
    """Terms whose sum is the expression, each with one exponential. The kernel takes logarithms and roots apart.

    It is first asked with a new variable in place of each exponent and each fractional power of x, since an identity
    that holds whatever those are holds here too.
    """
    powers = {call: call.args[0] for call in expr.atoms(exp) if call.has(x) and not call.args[0].has(exp)}
    powers |= {call: call.exp * log(x) for call in expr.atoms(Pow) if call.base == x and not call.exp.is_Integer}
    names = {call: Symbol(f"#e{n}") for n, call in enumerate(sorted(powers, key=str))}
    for hidden in (names, {}) if names else ({},):
        with suppress(Undecided, NotReal):
            general = smooth(expr.xreplace({call: exp(name) for call, name in hidden.items()}), region)
            expr = normal.cancelled(general, region).xreplace({name: powers[call] for call, name in hidden.items()})
            break
    return Add.make_args(spread(expr))


def spread(expr: Expr) -> Expr:
    """The expression multiplied out, with one exponential in each term."""
    return Add(*map(merged, _products(expr)))


def _products(term: Expr) -> list[Expr]:
    if term.is_Add:
        return [part for arg in term.args for part in _products(arg)]
    if term.is_Pow and term.base.is_Add and term.exp.is_Integer and 1 < term.exp <= _DEGREE:
        return _products(sympy.expand_multinomial(term, deep=False))
    if term.is_Mul:
        return reduce(lambda left, right: [a * b for a in left for b in right], map(_products, term.args))
    return [term]


def merged(product: Expr) -> Expr:
    """The product with its exponentials gathered into one."""
    factors = Mul.make_args(product)
    exponent = Add(*(factor.args[0] for factor in factors if isinstance(factor, exp)))
    return Mul(*(factor for factor in factors if not isinstance(factor, exp))) * exp(
        sympy.expand_mul(sympy.expand_multinomial(exponent))
    )


def _polynomial(expr: Expr, x: Symbol, degree: int = _DEGREE) -> list[Expr] | None:
    """The coefficients, from the constant up."""
    if not expr.is_polynomial(x) or any(p.exp > degree for p in expr.atoms(Pow) if p.base.has(x)):
        return None
    return found[::-1] if len(found := Poly(expr, x).all_coeffs()) <= degree + 1 else None


class _Rules:
    def __init__(self, x: Symbol, region: Region, depth: int = 0) -> None:
        self.x, self.region, self.depth = x, region, depth

    def of(self, expr: Expr) -> Expr | None:
        parts = self.parts(expr)
        return None if parts is None else Add(*(primitive for _, primitive in parts))

    def parts(self, expr: Expr) -> list[tuple[Expr, Expr]] | None:
        """Parts whose sum is the expression, each with a proposal. A part's terms differ by polynomial factors."""
        if self.depth > _DEPTH or normal.size(expr) > _SIZE:
            return None
        groups: dict[Expr, Expr] = {}
        for term in terms_of(expr, self.x, self.region):
            factors = sympy.sift(Mul.make_args(term), lambda factor: bool(factor.is_polynomial(self.x)))
            rest = Mul(*factors[False])
            groups[rest] = groups.get(rest, S.Zero) + Mul(*factors[True])
        parts = []
        for rest, weight in groups.items():
            if (primitive := self._product(weight, rest)) is None:
                return None
            parts.append((weight * rest, primitive))
        return parts

    def _product(self, weight: Expr, rest: Expr) -> Expr | None:
        """Of a polynomial times the rest."""
        weights = _polynomial(weight, self.x)
        if weights is None:
            return None
        rules = (
            self._power,
            self._gaussian,
            self._rational,
            self._radical,
            self._waves,
            self._by_parts,
            self._substituted,
        )
        return next((found for rule in rules if (found := rule(weights, rest)) is not None), None)

    def _sign(self, expr: Expr) -> int:
        return signs.sign(expr, self.region)

    def _whole(self, weights: list[Expr], rest: Expr) -> Expr:
        return Add(*(weight * self.x**n for n, weight in enumerate(weights))) * rest

    def _log(self, argument: Expr) -> Expr:
        return log((signs.sampled_sign(argument, self.region) or 1) * argument)

    def _power(self, weights: list[Expr], rest: Expr) -> Expr | None:
        """A polynomial times (a x + b)^r."""
        x, powers = self.x, [factor.as_base_exp() for factor in Mul.make_args(rest) if factor != 1]
        base, exponent = powers[0][0] if powers else x, Add(*(power for _, power in powers))
        line = _polynomial(base, x, 1)
        if not line or len(line) < 2 or exponent.has(x) or any(other != base for other, _ in powers):
            return None
        t = Dummy()
        shifted = Poly(self._whole(weights, S.One).xreplace({x: (t - line[0]) / line[1]}), t)
        raised = ((weight / line[1], exponent + n + 1) for (n,), weight in shifted.terms())
        return Add(*(w * (base**r / r if self._sign(r) else self._log(base)) for w, r in raised))

    def _gaussian(self, weights: list[Expr], rest: Expr) -> Expr | None:
        """A polynomial times exp(q), for q of degree up to 2. Subtracting (x^n exp(q))' lowers the degree."""
        exponent = _polynomial(rest.args[0], self.x, 2) if isinstance(rest, exp) else None
        if exponent is None:
            return None
        c, b, a = (*exponent, S.Zero, S.Zero)[:3]
        weights, factor, curved = list(weights), S.Zero, self._sign(a)
        if not curved and not self._sign(b):
            return self.of(self._whole(weights, exp(c)))
        for n in reversed(range(abs(curved), len(weights))):
            m, share = (n - 1, weights[n] / (2 * a)) if curved else (n, weights[n] / b)
            factor += share * self.x**m
            weights[m] -= share * b
            weights[max(m - 1, 0)] -= share * m
        if not curved or identity.is_zero(weights[0], self.region):
            return factor * rest
        if curved > 0:
            return None
        width = sqrt(-a)
        return factor * rest + weights[0] * exp(c - b**2 / (4 * a)) * sqrt(pi) / (2 * width) * erf(
            width * (self.x + b / (2 * a))
        )

    def _rational(self, weights: list[Expr], rest: Expr) -> Expr | None:
        """By partial fractions, if the denominator has only linear and quadratic factors."""
        x = self.x
        if not rest.is_rational_function(x):
            return None
        above, below = rest.as_numer_denom()
        if above.has(x) or below.free_symbols != {x} or _polynomial(below, x, _RATIONAL_DEGREE) is None:
            return None
        if not Poly(below, x).domain.is_Numerical or any(p.degree() > 2 for p, _ in Poly(below, x).factor_list()[1]):
            return None
        found = Add(*(w * ratint(x**n * rest, x, real=True) for n, w in enumerate(weights) if w != 0))
        if found.has(sympy.RootSum, sympy.I):
            return None
        return found.xreplace({call: self._log(call.args[0]) for call in found.atoms(log) if call.has(x)})

    def _radical(self, weights: list[Expr], rest: Expr) -> Expr | None:
        """A polynomial over the root of a quadratic q. Subtracting (x^n sqrt(q))' lowers the degree."""
        x, powers = self.x, [factor.as_base_exp() for factor in Mul.make_args(rest)]
        if any(not (power + S.Half).is_Integer or power < -S.Half for _, power in powers):
            return None
        root = Mul(*(sqrt(base) for base, _ in powers))
        quadratic, whole = _polynomial(root**2, x, 2), _polynomial(self._whole(weights, rest * root), x)
        if quadratic is None or len(quadratic) < 3 or whole is None:
            return None
        (c, b, a), factor = quadratic, S.Zero
        for n in reversed(range(1, len(whole))):
            share = whole[n] / (a * n)
            factor += share * x ** (n - 1)
            whole[n - 1] -= share * b * (n - S.Half)
            whole[max(n - 2, 0)] -= share * c * (n - 1)
        if self._sign(a) < 0:
            return factor * root - whole[0] * asin((2 * a * x + b) / sqrt(b**2 - 4 * a * c)) / sqrt(-a)
        return factor * root + whole[0] * self._log(2 * sqrt(a) * root + 2 * a * x + b) / sqrt(a)

    def _waves(self, weights: list[Expr], rest: Expr) -> Expr | None:
        """A polynomial times sines and cosines of linear forms. Products become sums, and parts lower the degree."""
        x, powers = self.x, [factor.as_base_exp() for factor in Mul.make_args(rest)]
        if not all(isinstance(wave, sin | cos) and n.is_Integer and 0 < n <= _RATIONAL_DEGREE for wave, n in powers):
            return None
        found = S.Zero
        for term in Add.make_args(sympy.expand_mul(TR8(rest))):
            weight, wave = term.as_independent(x, as_Add=False)
            factor = self._whole(weights, weight)
            if wave == 1:
                found += Poly(factor, x).integrate().as_expr()
            elif not isinstance(wave, sin | cos) or (rate := derivative(wave.args[0], x)).has(x):
                return None
            while wave != 1 and factor != 0:
                wave = -derivative(wave, x) / rate**2
                found, factor = found + factor * wave, -derivative(factor, x)
        return found

    def _by_parts(self, weights: list[Expr], rest: Expr) -> Expr | None:
        """Differentiate a logarithm, an arctangent or an error function."""
        for factor in Mul.make_args(rest):
            base, power = factor.as_base_exp()
            if isinstance(base, log | atan | erf) and power.is_Integer and power > 0:
                deeper = _Rules(self.x, self.region, self.depth + 1)
                other = deeper._product(self._whole(weights, S.One), rest / factor)
                if other is None or other.has(base):
                    return None
                remainder = deeper.of(other * derivative(factor, self.x))
                return None if remainder is None else other * factor - remainder
        return None

    def _substituted(self, weights: list[Expr], rest: Expr) -> Expr | None:
        whole, t = self._whole(weights, rest), Symbol(f"#t{self.depth}")
        for inner, inverse, low in self._changes(rest, t) if self.depth < 2 else ():
            region = self.region.without(self.x).within(t, low, oo)
            changed = whole.xreplace({self.x: inverse}) * derivative(inverse, t)
            found = None
            with unless_split(t):
                found = _Rules(t, region, self.depth + 2).of(_unwrapped(changed))
            if found is not None:
                back = _unwrapped(found.xreplace({t: inner}))
                return back.xreplace({call: self._log(call.args[0]) for call in back.atoms(log) if call.has(self.x)})
        return None

    def _changes(self, rest: Expr, t: Symbol) -> Iterator[tuple[Expr, Expr, Expr]]:
        """t in terms of x, x in terms of t, and a lower bound on t."""
        x = self.x
        lines = [_polynomial(call.args[0], x, 1) for call in rest.atoms(exp) if call.has(x)]
        if lines and all(line and line[1].is_Rational for line in lines):
            rate = reduce(sympy.gcd, (line[1] for line in lines if line))
            if max(abs(line[1] / rate) for line in lines if line) <= _RATIONAL_DEGREE:
                yield exp(-abs(rate) * x), -log(t) / abs(rate), S.Zero
        if rest.has(log(x)):
            yield log(x), exp(t), -oo
        orders = [p.exp.q for p in rest.atoms(Pow) if p.base == x and p.exp.is_Rational]
        if 1 < (order := sympy.ilcm(1, 1, *orders)) <= _RATIONAL_DEGREE:
            yield x ** (S.One / order), t**order, S.Zero


def _unwrapped(expr: Expr) -> Expr:
    """log(exp(u)) as u, exp(u + log(v)) as v exp(u), and powers of powers as one."""
    expr = sympy.expand_log(sympy.expand_power_exp(expr.replace(exp, lambda u: exp(sympy.expand_mul(u)))), force=True)
    return expr.replace(
        lambda part: part.is_Pow and (part.base.is_Pow or isinstance(part.base, exp)),
        lambda part: part.base.base ** (part.base.exp * part.exp),
    )
