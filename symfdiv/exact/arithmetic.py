"""Arithmetic on values: an exact fraction, a finite Arb ball, or an infinity (a float)."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import sympy
from flint import arb, ctx, fmpq

from symfdiv.model import nodes

Value = Any
INF = math.inf
_EXACT_BITS = 20000


class Imprecise(Exception):
    """The balls are too wide to go on. More bits may help."""


class NotReal(Exception):
    """The expression has no value here."""


def sign(value: Value) -> int:
    if value > 0:
        return 1
    if value < 0:
        return -1
    if value == 0:
        return 0
    raise Imprecise


def add(a: Value, b: Value) -> Value:
    if type(a) is not float and type(b) is not float:
        return a + b
    if type(a) is type(b) and a != b:
        raise NotReal
    return a if type(a) is float else b


def gap(a: Value, b: Value) -> Value:
    """a - b, where equal infinities have no gap."""
    return fmpq(0) if type(a) is type(b) is float and a == b else add(a, -b)


def multiply(a: Value, b: Value) -> Value:
    if type(a) is not float and type(b) is not float:
        return a * b
    if not (direction := sign(a) * sign(b)):
        raise NotReal
    return direction * INF


def larger(a: Value, b: Value) -> Value:
    if type(a) is float:
        return a if a > 0 else b
    if type(b) is float:
        return b if b > 0 else a
    return a if a >= b else b if b >= a else arb(a).max(arb(b))


def smaller(a: Value, b: Value) -> Value:
    return -larger(-a, -b)


def descending(values: list[Value]) -> list[Value]:
    """Enclosures of the order statistics: each lies between those of the lower and of the upper bounds."""
    if all(type(value) is fmpq for value in values):
        return sorted(values, reverse=True)
    lower = sorted((arb(value).lower() for value in values), reverse=True)
    upper = sorted((arb(value).upper() for value in values), reverse=True)
    return [low.union(high) for low, high in zip(lower, upper, strict=True)]


def finite(ball: arb) -> arb:
    if not ball.is_finite():
        raise Imprecise
    return ball


def power(base: Value, exponent: Value) -> Value:
    if type(exponent) is float:
        raise NotReal
    whole = type(exponent) is fmpq and exponent.q == 1
    if type(base) is float:
        if sign(exponent) <= 0:
            return fmpq(exponent == 0)
        return base ** int(exponent) if whole else INF
    if base == 0:
        if sign(exponent) < 0:
            raise NotReal
        return fmpq(exponent == 0)
    if not whole and base < 0:
        raise NotReal
    if type(base) is type(exponent) is fmpq and base.height_bits() * abs(exponent.p) < _EXACT_BITS > exponent.q:
        root = base if whole else fmpq(base.p.root(int(exponent.q)), base.q.root(int(exponent.q)))
        if root ** int(exponent.q) == base:
            return root ** int(exponent.p)
    ball = arb(base)
    if ball > 0 or ball < 0:
        return finite(ball ** arb(exponent))
    if not exponent > 0:
        raise Imprecise
    reach = finite(ball.abs_upper() ** arb(exponent))
    return reach.union(-reach if whole else arb(0))


def _function(name: str, exact: tuple[int, int], lo: float = -INF, hi: float = INF) -> Callable[[Value], Value]:
    """Arb's method of that name, exact at one point, and real between lo and hi."""
    method = getattr(arb, name)

    def apply(value: Value) -> Value:
        if type(value) is float:
            if (name, value) not in _AT_INFINITY:
                raise NotReal
            return _AT_INFINITY[name, value]
        if value == exact[0]:
            return fmpq(exact[1])
        if (lo > -INF and value < lo) or (hi < INF and value > hi):
            raise NotReal
        ball = method(arb(value))
        if not ball.is_finite() and type(value) is fmpq and any(value == end for end in (lo, hi) if type(end) is int):
            raise NotReal
        if not ball.is_finite() and lo > -INF and isinstance(value, arb):  # a function with an edge is monotone
            ball = method(max(value.lower(), arb(lo))).union(method(min(value.upper(), arb(hi))))
        return finite(ball)

    return apply


def _lambert(value: Value, branch: Value = 0) -> Value:
    if type(value) is float or (branch != 0 and value >= 0) or value < -1 / arb.const_e():
        raise NotReal
    if not value > -1 / arb.const_e():  # both branches end at -1, and are monotone
        return finite((arb(value).upper() + arb(2) ** (8 - ctx.prec)).upper().lambertw(int(branch)).union(-1))
    return fmpq(0) if value == 0 else finite(arb(value).lambertw(int(branch)))


_AT_INFINITY = {("exp", INF): INF, ("exp", -INF): fmpq(0), ("log", INF): INF}
OPERATIONS: dict[type, Callable[..., Value]] = {
    sympy.Add: add,
    sympy.Mul: multiply,
    sympy.Pow: power,
    nodes.Max: larger,
    nodes.Min: smaller,
    nodes.Abs: abs,
    sympy.LambertW: _lambert,
    sympy.log: _function("log", (1, 0), 0),
    sympy.acosh: _function("acosh", (1, 0), 1),
    sympy.acos: _function("acos", (1, 0), -1, 1),
    **{getattr(sympy, name): _function(name, (0, 0), -1, 1) for name in ("asin", "atanh")},
    **{getattr(sympy, name): _function(name, (0, 1)) for name in ("exp", "cos", "cosh")},
    **{
        getattr(sympy, name): _function(name, (0, 0)) for name in ("sin", "tan", "atan", "sinh", "tanh", "asinh", "erf")
    },
}


def bounds(value: Value) -> tuple[Fraction, Fraction]:
    """Fractions between which a finite value lies."""
    if type(value) is fmpq:
        exact = Fraction(int(value.p), int(value.q))
        return exact, exact
    bits = max(value.bits(), 0 if value.is_exact() else min(value.rel_accuracy_bits(), _EXACT_BITS))
    with ctx.workprec(max(ctx.prec, bits + 64)):  # the ends are rounded to the working precision
        outer = (value.lower(), -1), (value.upper(), 1)
    ends = []
    for end, outward in outer:
        mantissa, exponent = map(int, end.man_exp())
        if exponent > _EXACT_BITS * 10:
            raise Imprecise
        tiny = exponent + mantissa.bit_length() < -_EXACT_BITS * 10
        ends.append(outward * Fraction(2) ** (-_EXACT_BITS * 10) if tiny else mantissa * Fraction(2) ** exponent)
    return ends[0], ends[1]


def simplest(lo: Fraction | float, hi: Fraction | float) -> Fraction:
    """The fraction of least denominator, and then of least size, strictly between lo < hi."""
    if lo < 0 < hi:
        return Fraction(0)
    if hi <= 0:
        return -simplest(-hi, -lo)
    p, q, p_before, q_before = 1, 0, 0, 1
    while (whole := math.floor(lo)) + 1 >= hi:
        p, q, p_before, q_before = whole * p + p_before, whole * q + q_before, p, q
        lo, hi = 1 / (hi - whole), INF if lo == whole else 1 / (lo - whole)
    return Fraction((whole + 1) * p + p_before, (whole + 1) * q + q_before)
