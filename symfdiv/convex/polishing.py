"""Last touches to a formula in x. Each is an identity wherever the formula has a value, so none needs a region."""

from collections.abc import Iterator

from sympy import Add, Basic, Expr, LambertW, Mul, Pow, S, Symbol, exp, log, oo

from symfdiv.exact import normal
from symfdiv.exact.region import EVERYWHERE, symbols_of
from symfdiv.exact.tidying import cost, shortest
from symfdiv.model.nodes import Binder, Root
from symfdiv.model.terms import rebuild


def polished(term: Basic, x: Symbol) -> Basic:
    if x not in symbols_of(term):
        return term
    if isinstance(term, Binder):
        return _with_fewer_minus_signs(term) if isinstance(term, Root) else term
    term = rebuild(term, lambda arg: polished(arg, x))
    if not isinstance(term, Expr) or term.has(oo, -oo):
        return term
    if term.is_Add:
        return shortest(term, *_with_common_factor(term))
    if isinstance(term, log) or term.is_Mul:
        return _with_upright_logarithm(shortest(term, *_distributed(term, x), *_through_lambert(term)), x)
    return term


def _with_fewer_minus_signs(root: Root) -> Root:
    t, lhs, rhs, lo, hi = root.args
    return Root(t, -lhs, -rhs, lo, hi) if cost(-lhs) < cost(lhs) and cost(-rhs) < cost(rhs) else root


def _with_common_factor(total: Expr) -> Iterator[Expr]:
    """A root stays where it is, so that x y - g(x) keeps its shape."""
    weights, products = zip(*(term.as_coeff_Mul() for term in total.args), strict=True)
    shared = set.intersection(*(set(Mul.make_args(product)) for product in products))
    if shared := {factor for factor in shared if not factor.has(Binder)}:
        scale = Mul(*shared) * (abs(weights[0]) if len(set(map(abs, weights))) == 1 else 1)
        yield Mul(scale, Add(*(Mul(*Mul.make_args(term), 1 / scale) for term in total.args)))


def _distributed(product: Expr, x: Symbol) -> Iterator[Expr]:
    """g (1 + z/g) is g + z, and (c - y)/c is 1 - y/c."""
    factors = Mul.make_args(product)
    for total in (factor for factor in factors if factor.is_Add):
        rest = [factor for factor in factors if factor != total]
        constants = {term.as_coeff_Mul()[1] for term in total.args if x not in symbols_of(term)}
        if _denominators(total) & set(rest) or _denominators(product) & constants:
            yield Add(*(Mul(*rest, term) for term in total.args))


def _denominators(expr: Expr) -> set[Expr]:
    factors = (factor for term in Add.make_args(expr) for factor in Mul.make_args(term))
    return {factor.base for factor in factors if factor.is_Pow and factor.exp.is_negative}


def _through_lambert(product: Expr) -> Iterator[Expr]:
    """z exp(-W(z)) is W(z)."""
    for power in (factor for factor in Mul.make_args(product) if isinstance(factor, exp)):
        if isinstance(w := power.args[0].as_coeff_Mul()[1], LambertW):
            other = product * w * exp(w) / w.args[0]
            if _denominators(other) <= _denominators(product):
                yield other


def _with_upright_logarithm(product: Expr, x: Symbol) -> Expr:
    """As in a relative entropy: x in the numerator, and a weight that is spelled like the numerator it matches."""
    calls = [factor for factor in Mul.make_args(product) if isinstance(factor, log) and x in symbols_of(factor)]
    if len(calls) != 1:
        return product
    others = [factor for factor in Mul.make_args(product) if factor != calls[0]]
    fixed = [factor for factor in others if x not in symbols_of(factor)]
    weight, inside = Mul(*(factor for factor in others if factor not in fixed)), calls[0].args[0]
    above, below = ([part for part in _numerators(side) if x in symbols_of(part)] for side in (inside, 1 / inside))

    def match(parts: list[Expr]) -> Expr | None:
        return next((part for part in parts if _constant_ratio(weight, part, x) is not None), None)

    if not above or (match(below) is not None and match(above) is None):
        fixed, inside, above = [*fixed, S.NegativeOne], polished(1 / inside, x), below
    if (part := match([inside, *above])) is not None and cost(part) <= cost(weight) + 1:
        ratio = _constant_ratio(weight, part, x)
        fixed, weight = ([*fixed, ratio], part) if ratio is not None and ratio.is_Rational else (fixed, weight)
    return Mul(log(inside, evaluate=False), weight, *fixed)


def _numerators(expr: Expr) -> list[Expr]:
    return [factor for factor in Mul.make_args(expr) if not (factor.is_Pow and factor.exp.is_negative)]


def _constant_ratio(a: Expr, b: Expr, x: Symbol) -> Expr | None:
    ratio = a / b
    if x in symbols_of(ratio) and x in symbols_of(a) and _is_rational(ratio):
        ratio = normal.cancelled(ratio, EVERYWHERE)
    return None if x in symbols_of(ratio) else ratio


def _is_rational(expr: Basic) -> bool:
    if isinstance(expr, Pow):
        return bool(expr.exp.is_Integer) and _is_rational(expr.base)
    return all(map(_is_rational, expr.args)) if expr.is_Add or expr.is_Mul else expr.is_Atom is True
