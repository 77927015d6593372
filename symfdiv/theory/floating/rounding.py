"""A running error analysis of a formula in one variable, at sample points. It only chooses among equal formulas.

Errors are first-order bounds in units of rounding. The slope is the one that automatic differentiation would find.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import cache, reduce
from typing import Any, NamedTuple

import mpmath
import numpy as np
import sympy
from sympy import Add, Expr, Mul, Rational, Symbol, oo

from symfdiv.exact.digits import decimals
from symfdiv.exact.region import Region, symbols_of
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Abs, Extremum, K, Node, Root, Sign
from symfdiv.theory.floating import nodes

Array = Any
GOOD = 12.0
"""A bound of this many units is left alone; real errors are a fraction of their bounds."""
_HUGE = 3e38
"""Where float32 overflows."""
_FAR = (0.3, 0.9, 2.7, 7.1, 17.0, 35.0, 59.0, 83.0, 120.0, 330.0, 1.1e3, 1.3e6, 1e9, 1e25)
_NEAR = (1e-30, 1e-12, 1e-6, 1e-3, 0.04)


class Trace(NamedTuple):
    value: Array
    error: Array
    slope: Array
    spread: Array
    """The sum of the sizes of the terms of the slope."""
    peak: Array
    """The largest size of anything computed on the way."""


def _each(function: Callable[[float], Any]) -> Callable[[Array], Array]:
    return np.vectorize(lambda x: float(function(float(x))) if math.isfinite(x) else math.nan, otypes=[float])


def _ratio(function: Callable[[Array], Array]) -> Callable[[Array], Array]:
    return lambda x: np.where(x == 0, 1.0, function(x) / x)


def _omega(x: float) -> Any:
    return mpmath.lambertw(mpmath.exp(max(x, -800))).real if x < 1e12 else x - math.log(x)


def _log_lambert(d: float, side: int) -> Any:
    if d < 1e-12 or d > 1e12:
        return side * math.sqrt(2 * max(d, 0)) if d < 1 else math.log(d) if side > 0 else -1 - d
    return mpmath.log(-mpmath.lambertw(-mpmath.exp(-1 - mpmath.mpf(d)), -(side > 0)).real)


_erfcx = _each(lambda x: math.exp(x * x) * math.erfc(x) if abs(x) < 25 else (1 - 0.5 / x / x) / x / math.pi**0.5)
_erfc = np.vectorize(math.erfc, otypes=[float])
_BELL = 2 / math.sqrt(math.pi)
# Each function, and its derivative in terms of the argument x and the value v.
_CALLS: dict[type, tuple[Callable[[Array], Array], Callable[[Array, Array], Array]]] = {
    **dict.fromkeys((sympy.exp, nodes.Exp), (np.exp, lambda x, v: v)),
    sympy.log: (np.log, lambda x, v: 1 / x),
    sympy.sin: (np.sin, lambda x, v: np.cos(x)),
    sympy.cos: (np.cos, lambda x, v: -np.sin(x)),
    sympy.tan: (np.tan, lambda x, v: 1 + v * v),
    sympy.sinh: (np.sinh, lambda x, v: np.cosh(x)),
    sympy.cosh: (np.cosh, lambda x, v: np.sinh(x)),
    sympy.tanh: (np.tanh, lambda x, v: 1 - v * v),
    sympy.asin: (np.arcsin, lambda x, v: (1 - x * x) ** -0.5),
    sympy.acos: (np.arccos, lambda x, v: -((1 - x * x) ** -0.5)),
    sympy.atan: (np.arctan, lambda x, v: 1 / (1 + x * x)),
    sympy.asinh: (np.arcsinh, lambda x, v: (1 + x * x) ** -0.5),
    sympy.acosh: (np.arccosh, lambda x, v: (x * x - 1) ** -0.5),
    sympy.atanh: (np.arctanh, lambda x, v: 1 / (1 - x * x)),
    sympy.erf: (np.vectorize(math.erf, otypes=[float]), lambda x, v: _BELL * np.exp(-x * x) + 0 * x),
    Abs: (np.abs, lambda x, v: np.sign(x)),
    Sign: (np.sign, lambda x, v: np.zeros_like(x)),
    nodes.Log1p: (np.log1p, lambda x, v: 1 / (1 + x)),
    nodes.Expm1: (np.expm1, lambda x, v: v + 1),
    nodes.Softplus: (lambda x: np.logaddexp(0, x), lambda x, v: 1 / (1 + np.exp(-x))),
    nodes.Sigmoid: (lambda x: 1 / (1 + np.exp(-x)), lambda x, v: v / (1 + np.exp(x))),
    nodes.Log1mexp: (
        lambda x: np.where(x < -1, np.log1p(-np.exp(x)), np.log(-np.expm1(x))),
        lambda x, v: -1 / np.expm1(-x),
    ),
    nodes.Log1pRatio: (_ratio(np.log1p), lambda x, v: np.where(abs(x) < 1e-5, -0.5, (1 / (1 + x) - v) / x)),
    nodes.Expm1Ratio: (_ratio(np.expm1), lambda x, v: np.where(abs(x) < 1e-5, 0.5, (np.exp(x) - v) / x)),
    nodes.Erfc: (_erfc, lambda x, v: -_BELL * np.exp(-x * x) + 0 * x),
    nodes.Erfcx: (_erfcx, lambda x, v: np.where(x < 25, 2 * x * v - _BELL, -v / x)),
    nodes.Omega: (_each(_omega), lambda x, v: v / (1 + v)),
}


def _combined(value: Array, parts: list[tuple[Trace, Array]], own: Array) -> Trace:
    """The trace of an operation, from each operand's trace and the partial derivative in it."""
    moving = [(part, rate) for part, rate in parts if part.slope is not None]
    error = own + sum(np.where(part.error == 0, 0, abs(rate) * part.error) for part, rate in parts)
    peak = reduce(np.fmax, [abs(value), *(np.fmax(part.peak, abs(rate)) for part, rate in moving)])
    slope = sum(rate * part.slope for part, rate in moving)
    return Trace(value, error, slope, sum(abs(rate) * part.spread for part, rate in moving), peak)


class Probe:
    """Points, each with values of the parameters. Those near the edge of the parameters' region count for less."""

    def __init__(self, x: Symbol, values: Mapping[Symbol, Array], weights: Array) -> None:
        self.x, self.values, self.weights = x, values, weights
        self._known: dict[Expr, Trace] = {}

    def trace(self, expr: Expr) -> Trace:
        if expr not in self._known:
            with np.errstate(all="ignore"):
                found = self._trace(expr)
                if self.x not in symbols_of(expr):  # computed once, in double precision
                    exact = expr.is_Rational and expr.q & (expr.q - 1) == 0
                    found = Trace(found.value, abs(found.value) * (0 if exact else 0.5), None, None, 0.0)
            self._known[expr] = found
        return self._known[expr]

    def value(self, expr: Expr) -> Array:
        return self.trace(expr).value + np.zeros_like(self.weights)

    def _trace(self, expr: Expr) -> Trace:
        if not expr.args:
            value = self.values[expr] if expr.is_Symbol else np.float64(float(expr))
            return Trace(value, 0.0, np.ones_like(value), np.ones_like(value), abs(value))
        if isinstance(expr, Root) and self.x not in symbols_of(expr):
            return Trace(self._constant_root(expr), 0.0, None, None, 0.0)
        if expr.is_Add or expr.is_Mul:
            constant, rest = expr.as_independent(self.x, as_Add=expr.is_Add)
            moving = (Add if expr.is_Add else Mul).make_args(rest)
            whole = rest.is_Number or constant == expr.func()
            parts = [self.trace(part) for part in (expr.args if whole else (constant, *moving))]
            return self._sum(parts) if expr.is_Add else reduce(self._product, parts)
        first, *rest = map(self.trace, expr.args)
        if expr.is_Pow or isinstance(expr, nodes.Power):
            return self._power(first, rest[0], isinstance(expr, nodes.Power))
        if isinstance(expr, Extremum):
            value = reduce(np.maximum if expr.direction > 0 else np.minimum, (part.value for part in (first, *rest)))
            return _combined(value, [(part, 1.0 * (part.value == value)) for part in (first, *rest)], 0.0)
        if isinstance(expr, nodes.Clipped):
            value = np.clip(first.value, rest[0].value, rest[1].value)
            return _combined(value, [(first, 1.0 * (value == first.value))], 0.0)
        if isinstance(expr, nodes.LogLambert):
            value = _each(lambda d: _log_lambert(d, int(expr.args[1])))(first.value)
            return _combined(value, [(first, 1 / np.expm1(value))], abs(value))
        if isinstance(expr, sympy.LambertW) and self.x not in symbols_of(expr):
            branch = int(expr.args[1]) if rest else 0
            return first._replace(value=_each(lambda z: mpmath.lambertw(z, branch).real)(first.value))
        if type(expr) not in _CALLS:
            raise Undecided(f"{type(expr).__name__} has no floating-point form")
        function, rate = _CALLS[type(expr)]
        value = function(first.value)
        if isinstance(expr, sympy.log | nodes.Log1p) and expr.has(*nodes.EXPONENTIALS):
            is_early = np.isinf(first.value) & np.isfinite(self.values[self.x] if expr.has(self.x) else 0)
            value = np.where(is_early, np.nan, value)  # an exponential overflows long before its logarithm would
        return _combined(value, [(first, rate(first.value, value))], abs(value))

    def _constant_root(self, root: Root) -> Array:
        """A root in the parameters alone, such as the place of a kink."""
        names = sorted(symbols_of(root), key=str)

        def value(*given: float) -> float:
            return float(decimals(root, dict(zip(names, map(Rational, given), strict=True)), 17)[0])

        return np.vectorize(cache(value))(*(self.values[name] for name in names)) if names else np.float64(value())

    def _sum(self, parts: list[Trace]) -> Trace:
        value = sum(part.value for part in parts)
        above, below = (reduce(np.fmax, (side * part.value for part in parts)) for side in (1, -1))
        own = abs(value) if len(parts) == 2 else sum(abs(part.value) for part in parts)
        value = np.where((above > _HUGE) & (below > _HUGE), np.nan, value)
        return _combined(value, [(part, 1.0) for part in parts], own / 2)

    def _product(self, a: Trace, b: Trace) -> Trace:
        return _combined(value := a.value * b.value, [(a, b.value), (b, a.value)], abs(value) / 2)

    def _power(self, base: Trace, exponent: Trace, clipped: bool) -> Trace:
        x, q = np.maximum(base.value, 0) if clipped else base.value, exponent.value
        value = x**q
        rate = np.where(clipped & (x == 0), 0, q * x ** (q - 1))
        return _combined(value, [(base, rate), (exponent, np.where(value == 0, 0, value * np.log(abs(x))))], abs(value))

    def units(self, expr: Expr, floor: float, conditioned: bool = True) -> Array:
        """The error at each point, in units of the largest of the floor, the value, and the effect of rounding x."""
        found = self.trace(expr)
        if found.slope is None:
            return np.zeros_like(self.weights)
        with np.errstate(all="ignore"):
            size = np.fmax(floor, abs(found.value))
            scale = np.fmax(size, abs(self.values[self.x] * found.slope)) if conditioned else size
            units = np.maximum(found.error / scale, found.spread / np.maximum(1, abs(found.slope)))
            overflows = np.fmax(size, np.nan_to_num(abs(found.slope))) > _HUGE / 1e3
            units = np.where(overflows, 0, np.where(found.peak > _HUGE, np.maximum(units, 1e5), units))
            return np.where(np.isnan(found.value) | np.isnan(units), np.inf, units)

    def penalties(self, expr: Expr, floor: float) -> Array:
        """Bits lost at each point."""
        return self.weights * np.minimum(np.log2(np.maximum(self.units(expr, floor) / GOOD, 1)), 40)

    def needs_saturation(self, expr: Expr, nested: tuple[int, ...] = ()) -> bool:
        """Whether the gradient may be NaN where the value overflows: one call is infinite there, and another 0."""
        found = self.trace(expr)
        if found.slope is None or np.any(np.isnan(found.slope)):
            return found.slope is not None
        calls, points = (sympy.exp, sympy.log, Node), self.values[self.x]

        def count(term: Expr) -> Array:
            own = sum(isinstance(node, calls) and node.has(self.x) for node in nodes.subterms(term))
            return own + np.isin(np.sign(points), nested)

        return any(np.any(np.isinf(self.value(t)) & (points < 1e10) & (count(t) > 1)) for t in Add.make_args(expr))


def _settings(region: Region) -> Iterator[tuple[dict[Symbol, float], float]]:
    """Values of the parameters, with weights: two inside, and two near the edges, where constants are large."""
    for share, step, weight in ((0.43, 0.57, 1.0), (0.71, 2.3, 1.0), (0.01, 0.01, 0.3), (0.99, 9.0, 0.3)):
        values: dict[Symbol, float] = {}
        for symbol, *ends in region.spans:
            known = Probe(Symbol(""), {name: np.float64(value) for name, value in values.items()}, np.ones(()))
            lo, hi = (float(known.value(end)) for end in ends)
            if symbol == K:
                values[symbol] = lo + 3
            elif math.isinf(lo) or math.isinf(hi):
                values[symbol] = lo + step if math.isfinite(lo) else hi - step if math.isfinite(hi) else step - 1.1
            else:
                values[symbol] = lo + share * (hi - lo)
        yield values, weight
        if not values:
            return


def _probe(x: Symbol, region: Region, ends: tuple[Expr, ...], place: Callable[..., list[float]]) -> Probe:
    rows = []
    for values, weight in _settings(region):
        known = Probe(x, {name: np.float64(value) for name, value in values.items()}, np.ones(()))
        rows += [({**values, x: point}, weight) for point in place(*(float(known.value(end)) for end in ends))]
    columns = {name: np.array([values[name] for values, _ in rows]) for name in rows[0][0]}
    return Probe(x, columns, np.array([weight for _, weight in rows]))


def _inside(lo: float, hi: float) -> list[float]:
    if lo < 0 < hi:
        return [*_inside(lo, 0.0), *_inside(0.0, hi)]
    width, points = min(hi - lo, 1.0), []
    for end, side in ((lo, 1), (hi, -1)):
        if math.isfinite(end):
            near = [size * width for size in _NEAR if size * width > 1e-7 * abs(end)]
            sizes = (*near, *(far * width for far in _FAR if math.isinf(hi - lo) or far * width < (hi - lo) / 2))
            points += [end + side * size for size in sizes if size < hi - lo]
    return points or [(lo + hi) / 2]


def across(x: Symbol, lo: Expr, hi: Expr, region: Region) -> Probe:
    """Points of all magnitudes between lo and hi. The region is that of the parameters."""
    return _probe(x, region, (lo, hi), _inside)


def at(x: Symbol, point: Expr, region: Region) -> Probe:
    """One point, which may be `oo` or `-oo`."""
    return _probe(x, region, (point, oo), lambda value, _: [value])
