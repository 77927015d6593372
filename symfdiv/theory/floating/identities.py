"""Exact rewritings of a smooth formula in one variable. Those that need a sign get it from the kernel."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import permutations

import sympy
from sympy import Add, Basic, Expr, Mul, S, Symbol, exp, log

from symfdiv.exact import effort, normal, signs
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.region import Region, symbols_of
from symfdiv.exact.smoothing import smooth
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Binder, Node
from symfdiv.model.terms import rebuild
from symfdiv.theory.floating import nodes
from symfdiv.theory.floating.nodes import holds

Sign = Callable[[Expr], int]
"""1 or -1 where that is proved, and otherwise 0."""
_EFFORT = 20000
_MAX_TERMS = 24
_POSITIVE = (exp, nodes.Exp, nodes.Log1pRatio, nodes.Expm1Ratio, nodes.Erfc, nodes.Erfcx, nodes.Omega)
_BY_EXPONENTIALS: dict[type, Callable[[Expr], Expr]] = {
    sympy.sinh: lambda x: (exp(x) - exp(-x)) / 2,
    sympy.cosh: lambda x: (exp(x) + exp(-x)) / 2,
    sympy.tanh: lambda x: 1 - 2 / (1 + exp(2 * x)),
}
_BY_DISTANCE_FROM_ONE: dict[type, Callable[[Expr], Expr]] = {
    sympy.acos: lambda x: 2 * sympy.asin(sympy.sqrt((1 - x) / 2)),
    sympy.asin: lambda x: sympy.pi / 2 - 2 * sympy.asin(sympy.sqrt((1 - x) / 2)),
    sympy.acosh: lambda x: 2 * sympy.asinh(sympy.sqrt((x - 1) / 2)),
    sympy.atanh: lambda x: (log(1 + x) - log(1 - x)) / 2,
}
"""These functions are steep at 1, so they need all the digits of 1 - x."""


def sign_on(region: Region, leaf: Sign = lambda _: 0) -> Sign:
    """Signs by shape, and then by the kernel. `leaf` answers for what the kernel does not know."""

    @cache  # the kernel forgets a question that it gave up
    def sign(expr: Expr) -> int:
        if isinstance(expr, _POSITIVE):
            return 1
        if isinstance(expr, nodes.Expm1 | nodes.Held):
            return sign(expr.args[0])
        if expr.is_Mul and all(parts := [sign(arg) for arg in expr.args]):
            return -1 if parts.count(-1) % 2 else 1
        if expr.is_Pow and (base := sign(expr.base)) and (base > 0 or expr.exp.is_Integer):
            return 1 if base > 0 or expr.exp.is_even else -1
        if expr.is_Add and len(found := set(map(sign, expr.args))) == 1 and 0 not in found:
            return found.pop()
        if known := leaf(expr):
            return known
        if not holds(expr, Node):
            with suppress(NotReal, Undecided), effort.at_most(_EFFORT):
                return signs.known_sign(smooth(expr, region), region) or 0
        return 0

    return sign


def merged(term: Expr) -> Expr:
    """A product with one exponential, and one power of each base."""
    if not term.is_Mul:
        return term
    powers: dict[Expr, list[Expr]] = {}
    for factor in term.args:
        base, exponent = factor.as_base_exp() if not factor.is_Rational else (factor, S.One)
        powers.setdefault(base, []).append(exponent)
    return Mul(*(base ** (_gathered(Add(*parts)) if parts[1:] else parts[0]) for base, parts in powers.items()))


def _gathered(total: Expr) -> Expr:
    short = sympy.factor(total) if total.is_Add and not holds(total, Node, sympy.Function) else total
    return min(total, short, key=normal.size)


def _by_factors(product: Expr, sign: Sign) -> tuple[list[Expr], Expr]:
    """The sizes of the factors of known sign, and what is left."""
    sizes, rest = [], S.One
    for factor in Mul.make_args(product):
        side = sign(factor)
        sizes += [side * factor] * (side != 0 and side * factor != 1)
        rest *= side or factor
    return sizes, rest


def _size_of_base(value: Expr, sign: Sign) -> Expr | None:
    """The positive b for which the value is b^q, if it is a power."""
    side = sign(value.base) if value.is_Pow else 0
    return side * value.base if side > 0 or (side and value.exp.is_even) else None


def logarithm(value: Expr, sign: Sign) -> Expr:
    """log(value), as a sum where the value is a product."""
    if isinstance(value, exp | nodes.Exp):
        return value.args[0]
    if (size := _size_of_base(value, sign)) is not None:
        return value.exp * logarithm(size, sign)
    sizes, rest = _by_factors(value, sign)
    if not value.is_Mul or rest.is_negative or sizes == [value]:
        return log(value)
    return Add(*(logarithm(size, sign) for size in sizes), log(rest))


def power(base: Expr, exponent: Expr, sign: Sign) -> Expr:
    """base^exponent, as a product where the base is one."""
    if isinstance(base, exp):
        return exp(base.args[0] * exponent)
    if (size := _size_of_base(base, sign)) is not None:
        return power(size, _gathered(base.exp * exponent), sign)
    sizes, rest = _by_factors(base, sign)
    if not base.is_Mul or rest.is_negative or sizes == [base]:
        return base**exponent
    return merged(Mul(*(power(size, exponent, sign) for size in sizes), rest**exponent))


def flattened(term: Basic, sign: Sign, moves: Callable[[Basic], bool]) -> Basic:
    """The term with the logarithms and powers of products taken apart."""
    if not moves(term):
        return term
    term = rebuild(term, lambda arg: flattened(arg, sign, moves))
    if isinstance(term, log):
        return logarithm(term.args[0], sign)
    return power(term.base, term.exp, sign) if term.is_Pow else merged(term)


def distributed(term: Expr, moves: Callable[[Basic], bool]) -> list[Expr]:
    """The terms, with products of sums multiplied out. Calls and denominators stay as they are."""
    if term.is_Add and moves(term):
        return [part for arg in term.args for part in distributed(arg, moves)]
    square = term.is_Pow and term.exp in (2, 3) and term.base.is_Add and moves(term)
    if not (term.is_Mul or square):
        return [term]
    products = [S.One]
    for factor in [term.base] * int(term.exp) if square else term.args:
        products = [merged(product * part) for product in products for part in distributed(factor, moves)]
        if len(products) > _MAX_TERMS:
            return [term]
    return products


def collected(terms: list[Expr], key: Callable[[Expr], bool]) -> Expr:
    """The sum, with terms joined whose factors of one sort are the same."""
    groups: dict[Expr, list[Expr]] = {}
    for term in terms:
        factors = Mul.make_args(term)
        groups.setdefault(Mul(*filter(key, factors)), []).append(Mul(*(f for f in factors if not key(f))))
    return Add(*(shared * (_gathered(Add(*rest)) if rest[1:] else rest[0]) for shared, rest in groups.items()))


def dressed(term: Basic, x: Symbol) -> Basic:
    """The term with log1p, expm1, softplus and the sigmoid wherever it spells them out."""
    if x not in symbols_of(term) or isinstance(term, Binder):
        return term
    if isinstance(term, log) and term.args[0].is_Add and S.One in term.args[0].args:
        small = term.args[0] - 1
        if isinstance(small, exp) or isinstance(-small, exp):
            node, call = (nodes.Softplus, small) if isinstance(small, exp) else (nodes.Log1mexp, -small)
            return node(dressed(call.args[0], x))
        return nodes.Log1p(dressed(small, x))
    for factor in Mul.make_args(term):
        if factor.is_Pow and factor.exp.is_negative and factor.exp.is_Integer and isinstance(factor.base - 1, exp):
            inner, rest, count = (factor.base - 1).args[0], term / factor, -int(factor.exp)
            rising = next((n for n in range(1, count + 1) if exp(n * inner) in Mul.make_args(rest)), 0)
            up, down = (nodes.Sigmoid(dressed(side * inner, x)) for side in (1, -1))
            return dressed(rest / exp(rising * inner), x) * up**rising * down ** (count - rising)
    if term.is_Add and len(term.args) == 2:
        constant, rest = term.as_coeff_Add()
        if constant and isinstance(rest / -constant, exp):
            return -constant * nodes.Expm1(dressed((rest / -constant).args[0], x))
    return rebuild(term, lambda arg: dressed(arg, x))


class Rewriter:
    """The formulas that are one step from a given one, for x in one interval."""

    def __init__(self, x: Symbol, region: Region) -> None:
        self.x, self.region, self.sign = x, region, sign_on(region)

    def moves(self, term: Basic) -> bool:
        return self.x in symbols_of(term)

    def without_lambert(self, term: Basic) -> Basic:
        """LambertW(z) through log|z|, which does not overflow. The sign of z must be fixed."""
        term = rebuild(term, self.without_lambert)
        if not isinstance(term, sympy.LambertW) or not self.moves(term):
            return term
        if not (side := self.sign(term.args[0])):
            raise Undecided("the argument of LambertW has no known sign")
        size = logarithm(side * term.args[0], self.sign)
        return nodes.Omega(size) if side > 0 else -exp(nodes.LogLambert(-1 - size, 1 if term.args[1:] else -1))

    def steps(self, term: Expr, size: Callable[[Expr], float]) -> Iterator[Expr]:
        """`size` tells which term of a sum is the largest where the formula is worst."""
        plain = term.replace(lambda node: type(node) in _BY_EXPONENTIALS, lambda c: _BY_EXPONENTIALS[type(c)](*c.args))
        for changed in dict.fromkeys((term, plain, self._all_pulled(plain, size), *self._anywhere(term, size))):
            yield changed
            yield (flat := flattened(changed, self.sign, self.moves))
            terms = distributed(flat, self.moves)
            yield collected(terms, self.moves)
            yield collected(terms, lambda factor: self.moves(factor) and not self._is_monomial(factor))
        if not holds(term, Node):
            with suppress(Undecided), effort.at_most(_EFFORT):
                yield normal.cancelled(term, self.region)

    def _is_monomial(self, factor: Expr) -> bool:
        return isinstance(factor, exp) or factor.as_base_exp()[0] == self.x

    def _anywhere(self, term: Expr, size: Callable[[Expr], float]) -> Iterator[Expr]:
        if not self.moves(term):
            return
        yield from self._here(term, size)
        for n, arg in enumerate(term.args):
            for changed in self._anywhere(arg, size):
                yield term.func(*term.args[:n], changed, *term.args[n + 1 :])

    def _here(self, term: Expr, size: Callable[[Expr], float]) -> Iterator[Expr]:
        inner = term.args[0] if term.args else term
        if (pulled := self._pulled(term, size)) != term:
            yield pulled
        if term.is_Add:
            yield from self._differences(term)
            largest = max(term.args, key=size).as_independent(self.x, as_Add=False)[1]
            if self.moves(largest) and self.sign(largest):
                yield largest * Add(*(merged(arg / largest) for arg in term.args))
        elif term.is_Pow and inner.is_Add and S.One in inner.args and self.sign(inner) > 0:
            yield nodes.Exp(term.exp * log(inner))
        elif term.is_Pow and isinstance(inner, nodes.Omega):
            yield exp((term.exp * (inner.args[0] - inner)).expand(deep=False))
        elif isinstance(term, log) and isinstance(inner, nodes.Omega):
            yield inner.args[0] - inner
        elif isinstance(term, log) and inner.is_Add and S.One in inner.args:
            yield (inner - 1) * nodes.Log1pRatio(inner - 1)
        elif isinstance(term, nodes.Expm1):
            yield inner * nodes.Expm1Ratio(inner)
        elif isinstance(term, nodes.Omega):
            yield inner - log(term)
        elif type(term) in _BY_DISTANCE_FROM_ONE:
            yield _BY_DISTANCE_FROM_ONE[type(term)](inner)
        elif isinstance(term, sympy.erf):
            yield from (1 - nodes.Erfc(inner), nodes.Erfc(-inner) - 1)
            if side := self.sign(inner):
                yield side * (1 - exp(-(inner**2)) * nodes.Erfcx(side * inner))

    def _differences(self, total: Expr) -> Iterator[Expr]:
        """a - b = b expm1(log(a/b)), for two terms of opposite signs."""
        for a, b in permutations(total.args[:6], 2):
            ratio = merged(-a / b)
            factors = [factor for factor in Mul.make_args(ratio) if self.moves(factor)]
            if factors and all(f.is_Pow or isinstance(f, exp | nodes.Exp) for f in factors) and self.sign(ratio) > 0:
                yield total - a - b - b * nodes.Expm1(logarithm(ratio, self.sign))

    def rationalised(self, term: Expr) -> Expr:
        """Each a + b as (a^2 - b^2)/(a - b), for a square root a and the rest b of the opposite sign."""
        if not self.moves(term):
            return term
        for a in term.args if term.is_Add and not holds(term, Node) else ():
            has_root = any(f.is_Pow and f.exp == S.Half and f.base.is_Add and self.moves(f) for f in Mul.make_args(a))
            if has_root and self.sign(a) * self.sign(b := term - a) < 0:
                return sympy.factor_terms(sympy.expand(a**2 - b**2, power_exp=False, log=False)) / (a - b)
        return rebuild(term, self.rationalised)

    def _pulled(self, term: Expr, size: Callable[[Expr], float]) -> Expr:
        """The logarithm or power of a sum, with the sum's largest term taken out."""
        if not (isinstance(term, log) or term.is_Pow) or not term.args[0].is_Add or not self.moves(term.args[0]):
            return term
        constant, rest = term.args[0].as_independent(self.x, as_Add=True)
        parts = [constant, *Add.make_args(rest)]
        largest = max(parts, key=size)
        side = self.sign(largest)
        if side <= 0 and not (side and term.is_Pow and term.exp.is_Integer):
            return term
        near_one = Add(*(S.One if part is largest else merged(part / largest) for part in parts))
        if term.is_Pow:
            return merged(power(largest, term.exp, self.sign) * near_one**term.exp)
        return logarithm(largest, self.sign) + log(near_one)

    def _all_pulled(self, term: Expr, size: Callable[[Expr], float]) -> Expr:
        if not self.moves(term):
            return term
        return self._pulled(merged(rebuild(term, lambda arg: self._all_pulled(arg, size))), size)
