"""The order in which an author writes terms and factors, and the signs and common factors that go with it."""

import re
from collections.abc import Iterable, Set
from functools import lru_cache
from typing import Any, NamedTuple

from sympy import Add, Basic, Expr, Mul, Pow, Rational, S, Symbol, exp

from symfdiv.model.nodes import Binder, Cases, Entry, Given, Reduction, Sorted

_INDEXED = (Entry, Sorted, Given)


class Product(NamedTuple):
    """coefficient * prod(above) / prod(below)."""

    coefficient: Expr
    above: list[Expr]
    below: list[Expr]


@lru_cache(maxsize=4096)
def _weight(term: Basic) -> int:
    """How much there is to read. Numbers are nearly free, and sums and cases go last."""
    if term.is_Number:
        return 0
    if not term.args or isinstance(term, _INDEXED):
        return 1
    own = 0 if term.is_Mul else 20 if isinstance(term, Binder | Cases) else 1 if term.is_Pow or term.is_Add else 3
    return own + sum(map(_weight, term.args))


@lru_cache(maxsize=4096)
def _spelling(term: Basic) -> tuple[tuple[str, Any], ...]:
    """The leaves from left to right, so that a_2 comes before a_10 and a_y, and y^2 before y^3."""
    if term.is_Symbol:
        stem = re.sub(r"\d+$", "", term.name)
        return ((stem, int(term.name[len(stem) :] or 0)),)
    if not term.args:
        return (("", term if term.is_Rational else 0),)
    parts = term.args
    if term.is_Add or term.is_Mul:
        parts = sorted(parts, key=lambda part: (part.is_Number, _spelling(part)))
    return tuple(leaf for part in parts for leaf in _spelling(part))


def is_negative(term: Expr) -> bool:
    """Whether the term is written with a minus sign."""
    return bool(term.as_coeff_Mul()[0].is_extended_negative)


def _is_constant(term: Expr) -> bool:
    return not term.free_symbols and not term.has(Binder)


def _degree(term: Expr) -> int | None:
    """The degree of a monomial; None for any other term."""
    degree = 0
    for factor in Mul.make_args(term.as_coeff_Mul()[1]):
        base, power = factor.as_base_exp()
        if not ((base.is_Symbol or isinstance(base, _INDEXED)) and power.is_Integer and power > 0):
            return None
        degree += int(power)
    return degree


def terms(total: Expr, sums: Set[Expr]) -> list[Expr]:
    """Simple terms first and constants last, but for the 1 of 1 + exp(y) and of 1 + a_j.

    `sums` are the others in the formula: beside 1 - y, an author writes 1 + y.
    """
    ordered = sorted(Add.make_args(total), key=lambda term: (_weight(term), _spelling(term.as_coeff_Mul()[1])))
    constants = [term for term in ordered if _is_constant(term)]
    rest = [term for term in ordered if not _is_constant(term)]
    degrees = [_degree(term) for term in rest]
    if constants and len(rest) > 1 and None not in degrees:
        rest.sort(key=lambda term: -(_degree(term) or 0))
    leads = total.has(Reduction) or any(not entry.args[1].is_Integer for entry in total.atoms(Entry))
    leads = leads or (constants == [S.One] and set(degrees) == {None} and not any(map(is_negative, rest)))
    leads = leads or (len(rest) == 1 and total - 2 * rest[0] in sums)
    return constants + rest if leads and not any(map(is_negative, constants)) else rest + constants


def _is_reciprocal(factor: Expr) -> bool:
    return bool(factor.is_Pow and factor.exp.is_Number and factor.exp.is_negative)


def content(total: Expr) -> Expr:
    """The number that every term of a sum repeats, which SymPy has multiplied in: 1/3 for y/3 + 2/3."""
    numbers = [term.as_coeff_Mul()[0] for term in total.args]
    if not all(number.is_Rational for number in numbers):
        return S.One
    above, below = {abs(number.p) for number in numbers}, {number.q for number in numbers}
    if len(below) > 1 or any(_is_reciprocal(factor) for term in total.args for factor in Mul.make_args(term)):
        return S.One
    common = Rational(above.pop() if len(above) == 1 else 1, below.pop())
    return -common if common != 1 and all(number < 0 for number in numbers) else common


def scaled(total: Expr, number: Expr) -> Expr:
    return Add(*(term * number for term in total.args))


def squared(base: Expr, variables: Set[Symbol]) -> Expr:
    """The base of an even power, with the variable before the parameter: (y - b)^2."""
    varying = [term for term in Add.make_args(base) if term.free_symbols & variables]
    indices = {index for entry in base.atoms(Entry) for index in entry.args[1].free_symbols}
    return -base if varying and all(map(is_negative, varying)) and base.free_symbols - variables - indices else base


def _occurs(total: Expr, others: Iterable[Expr]) -> bool:
    return any(total in other.atoms(Add) for other in others)


def _is_complement(base: Expr, variables: Set[Symbol]) -> bool:
    """Whether it is like 1 - p, which is positive where it is used."""
    return bool(base.as_coeff_Add()[0] > 0 and (not variables or base.free_symbols & variables))


def _rank(factor: Expr, variables: Set[Symbol]) -> tuple[Any, ...]:
    """Numbers, then parameters, then letters, brackets, roots and functions: 2*alpha*p*(1 - p)*log(p)."""
    base, power = (factor, S.One) if isinstance(factor, exp) else factor.as_base_exp()
    if isinstance(base, Binder | Cases):
        shape = 5
    elif power == S.Half:
        shape = 3
    elif base.is_Symbol or isinstance(base, _INDEXED):
        shape = 0 if base.is_Symbol or isinstance(base, Given) else 1
    else:
        shape = 2 if base.is_Add or base.is_Number else 4
    varies = not _is_constant(factor) and (not variables or shape > 3 or bool(factor.free_symbols & variables))
    if _is_constant(factor) and shape == 4 and factor.args:
        varies = True  # x*log(2), since log 2 x would be misread
    return varies, not _is_constant(factor) or shape == 4, shape, _weight(base), _spelling(base)


def _common_factor(bracket: Expr, power: Expr, others: list[Expr]) -> Expr:
    """The number to take out of a bracket. One that the other factors repeat is written as they write it."""
    if _occurs(bracket, others):
        return S.One
    if _occurs(-bracket, others):
        return S.NegativeOne
    if all(map(is_negative, bracket.args)):
        return -abs(content(bracket))
    return content(bracket) if abs(power) == 1 else S.One


def product(term: Expr, variables: Set[Symbol], alone: bool) -> Product:
    """The factors of a term. A bracket takes the sign that it has elsewhere in the term: (1 - p)*log(1 - p).

    A term that stands `alone`, outside any sum, also turns a bracket round to lose its minus: 1/(1 - y).
    """
    coefficient, rest = term.as_coeff_Mul()
    factors = [] if rest == 1 else list(Mul.make_args(rest))
    powers: list[tuple[Expr, Expr]] = []
    turnable = []
    for factor in factors:
        base, power = factor.args if factor.is_Pow else (factor, S.One)
        if base.is_Add and power.is_Integer:
            others = [other.base if other.is_Pow else other for other in factors if other is not factor]
            is_repeated = _occurs(base, others) or _occurs(-base, others)
            common = _common_factor(base, power, others)
            base, coefficient = scaled(base, 1 / common), coefficient * common**power
            is_mixed = len({is_negative(part) for part in base.args}) == 2
            is_fixed = bool(variables) and not base.free_symbols & variables and not base.has(Entry)
            if power % 2 and is_mixed and (is_fixed or not (is_repeated or _is_complement(base, variables))):
                turnable.append(len(powers))
        powers.append((base, power))
    if alone and turnable and coefficient.is_negative:
        base, power = powers[turnable[0]]
        powers[turnable[0]], coefficient = (-base, power), -coefficient
    above: list[Expr] = []
    below: list[Expr] = []
    for base, power in powers:
        side, power = (below, -power) if power.is_Number and power.is_negative else (above, power)
        side.append(base if power == 1 else Pow(base, power, evaluate=False))
    return Product(coefficient, *(sorted(side, key=lambda f: _rank(f, variables)) for side in (above, below)))
