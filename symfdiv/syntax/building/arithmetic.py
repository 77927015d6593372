"""Arithmetic on SymPy's terms, checked before SymPy sees it: within the limits, real, and with no `oo` absorbed.

SymPy computes 9^9^9 and exp(10^9*log(9)) as it builds them, and cancels x/x, so each check comes first.
"""

import math
from collections.abc import Sequence

import sympy
from sympy import Add, Expr, Integer, Mul, Rational, S, cos, cot, coth, log, oo, sin, sinh

from symfdiv.model.errors import BadInput
from symfdiv.model.limits import MAX_EXPONENT, MAX_NUMBER_DIGITS
from symfdiv.model.nodes import Abs, Cases, Max, Min, Sign
from symfdiv.syntax.tree import Tree

_RADICAND_DIGITS = 200_000
"""SymPy writes 12^(p/q) as the q-th root of one integer, which can have q times the digits of the base."""


def _too_large(at: Tree) -> BadInput:
    return at.refusal(f"'{at.typed}' is past the limit of {MAX_NUMBER_DIGITS} digits for a number")


def _digits(value: Rational) -> float:
    return math.log10(max(abs(value.p), value.q))


def number(at: Tree) -> Expr:
    mantissa, _, exponent = at.text.lower().partition("e")
    whole, _, decimals = mantissa.partition(".")
    if len(exponent) > 8 or len(whole + decimals) + abs(int(exponent or 0)) > MAX_NUMBER_DIGITS:
        raise _too_large(at)
    return Integer(int(whole + decimals)) * Integer(10) ** (int(exponent or 0) - len(decimals))


def add(at: Tree, terms: Sequence[Expr]) -> Expr:
    denominator = 1
    for term in terms:
        for part in Add.make_args(_finite(at, term)):
            denominator = math.lcm(denominator, part.as_coeff_Mul(rational=True)[0].q)
        if math.log10(denominator) > 4 * MAX_NUMBER_DIGITS:
            raise _too_large(at)
    return _checked(at, Add(*terms), terms)


def negate(value: Expr) -> Expr:
    """An infinite case takes the sign itself."""
    if isinstance(value, Cases) and {oo, -oo} & set(value.args):
        return Cases(*(part if position % 2 else -part for position, part in enumerate(value.args)))
    return -value


def multiply(at: Tree, factors: Sequence[Expr]) -> Expr:
    infinite = [factor for factor in factors if factor.is_Number and not factor.is_Rational]
    if len(infinite) == 1:
        return _infinite_multiple(at, infinite[0], Mul(*(factor for factor in factors if factor is not infinite[0])))
    numbers = (part.as_base_exp()[0] for factor in factors for part in Mul.make_args(_finite(at, factor)))
    if sum(_digits(part) for part in numbers if part.is_Rational) > 4 * MAX_NUMBER_DIGITS:
        raise _too_large(at)
    return _checked(at, Mul(*factors), factors)


def _infinite_multiple(at: Tree, infinity: Expr, factor: Expr) -> Expr:
    """`oo*[c]` is oo where c holds, and 0 elsewhere."""
    scale, rest = factor.as_coeff_Mul()
    if rest == 1 and scale:
        return infinity * scale
    if isinstance(rest, Cases) and all(value.is_Rational for value, _ in rest.branches):
        values = [(infinity * scale * value if value else value, condition) for value, condition in rest.branches]
        return Cases(*(part for pair in values for part in pair), 0)
    return _finite(at, infinity)


def power(at: Tree, base: Expr, exponent: Expr) -> Expr:
    _check_exponent(at, _finite(at, exponent))
    if exponent.is_Rational:
        numbers = [part.as_base_exp() for part in Mul.make_args(_finite(at, base))]
        digits = sum(_digits(value) * (abs(n) if n.is_Rational else 1) for value, n in numbers if value.is_Rational)
        if digits * abs(exponent) > MAX_NUMBER_DIGITS:
            raise _too_large(at)
        if digits > math.log10(3) and digits * exponent.q > _RADICAND_DIGITS:
            raise at.refusal("the exponent's denominator is past the limit for a power of a number", "round it")
    value = _checked(at, _finite(at, base) ** exponent, (base,))
    if value.is_number and not value.is_Rational and abs(value.evalf(5)) > math.e ** Integer(MAX_EXPONENT):
        raise _too_large(at)
    return value


def apply(at: Tree, name: str, arguments: Sequence[Expr]) -> Expr:
    if name in ("maximum", "minimum", "abs", "sign"):
        return {"maximum": Max, "minimum": Min, "abs": Abs, "sign": Sign}[name](*arguments)
    if name in ("exp", "sinh", "cosh"):
        _check_exponent(at, _finite(at, arguments[0]))
    value = getattr(sympy, name)(*(_finite(at, argument) for argument in arguments))
    value = value.replace(cot, lambda x: cos(x) / sin(x)).replace(coth, lambda x: sympy.cosh(x) / sinh(x))
    return _checked(at, value, arguments)


def _check_exponent(at: Tree, exponent: Expr) -> None:
    if exponent.is_number and abs(exponent.evalf(5)) > MAX_EXPONENT:
        raise at.refusal(f"the exponent in '{at.typed}' is past the limit of {MAX_EXPONENT}")
    for term in exponent.atoms(Mul):
        scale = abs(term.as_coeff_Mul(rational=True)[0])
        inside = (part for factor in term.args if isinstance(factor, log) for part in Mul.make_args(factor.args[0]))
        numbers = [n for part in inside for n in (part.base if part.is_Pow else part).atoms(Rational)]
        if numbers and max(scale, scale.q / 100) * max(map(_digits, numbers)) > MAX_NUMBER_DIGITS:
            raise _too_large(at)


def _finite(at: Tree, value: Expr) -> Expr:
    if value is oo or value is -oo:
        raise at.refusal("there is no arithmetic with oo", "write oo*[condition], or oo as a case")
    return value


def _checked(at: Tree, value: Expr, operands: Sequence[Expr]) -> Expr:
    if value.has(S.ImaginaryUnit, S.ComplexInfinity, S.NaN) or value is oo or value is -oo:
        raise not_real(at)
    if not value.has(oo, -oo) and any(isinstance(part, Cases) and {oo, -oo} & set(part.args) for part in operands):
        _finite(at, oo)
    for term in Add.make_args(value):
        for base, exponent in (factor.as_base_exp() for factor in Mul.make_args(term)):
            if base.is_Rational and _digits(base) > MAX_NUMBER_DIGITS:
                raise _too_large(at)
            if exponent.is_Rational and abs(exponent) > MAX_EXPONENT:
                raise at.refusal(f"the exponent in '{at.typed}' is past the limit of {MAX_EXPONENT}")
    return value


class NowhereReal(BadInput):
    """A part of the formula has no value at any point."""


def not_real(at: Tree) -> NowhereReal:
    return NowhereReal(f"'{at.typed}' is not a real number, so the domain is empty", at.place)
