"""A few floating-point numbers that equivalent entropies share: their second differences along a line, scaled to sum 1.

They rule candidates out cheaply, and prove nothing. The line is (p, r, ..., r), on which the best decisions of a
definition that treats all classes alike have the same form.
"""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

from sympy import Add, Basic, Expr, Integer, Mul, Pow, Rational, Symbol, exp

from symfdiv.model.conditions import And, Comparison, Equal, Or, conjuncts
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.nodes import Abs, Cases, Max, Min, Ranked
from symfdiv.model.terms import substitute, unname, write_out
from symfdiv.theory.equivalence.fitting import midpoint
from symfdiv.theory.equivalence.pair import COARSE, Pair, Probe

Fingerprint = tuple[float, ...]
"""Zeros for an affine entropy, and empty for one that is infinite on the line."""
Values = dict[Symbol, float]

_PLACES = tuple(Rational(n, 100) for n in (2, 17, 38, 56, 79, 97))
_TOLERANCE = 1e-6
_GRID = (-1e9, *(math.sinh(n / 3.01) for n in range(-13, 14)), 1e9)
_UNBOUNDED = 1e7
"""A risk of this size shows that the search ran to the end of its grid."""
_GOLDEN = (math.sqrt(5) - 1) / 2
_ROUNDS = 48
_S, _T = Symbol("@s"), Symbol("@t")


def agree(first: Fingerprint, second: Fingerprint) -> bool:
    return len(first) == len(second) and all(abs(a - b) < _TOLERANCE for a, b in zip(first, second, strict=True))


def _line(k: int) -> list[Expr]:
    """With more than two classes, the first class stays the likeliest."""
    return [p if k == 2 else (1 + (k - 1) * p) / k for p in _PLACES]


def _of_heights(heights: Sequence[float], infinite: float = math.inf) -> Fingerprint:
    if not all(abs(height) < infinite for height in heights):
        return ()
    slopes = [(heights[n + 1] - heights[n]) / float(_PLACES[n + 1] - _PLACES[n]) for n in range(len(heights) - 1)]
    bends = [a - b for a, b in zip(slopes, slopes[1:], strict=False)]
    flat = sum(bends) <= 1e-8 * max(map(abs, heights)) or sum(bends) < 1e-9
    return tuple(0.0 if flat else bend / sum(bends) for bend in bends)


def of_entropy(pair: Pair, setting: Mapping[Symbol, Expr]) -> Fingerprint:
    """Of a derived entropy, the pair's first. Neither its scale nor a large affine term costs digits."""
    k, probe = len(pair.variables), Probe(pair, setting, COARSE)
    points = [(p, *((1 - p) / (k - 1),) * (k - 1)) for p in _line(k)]
    if not all(map(probe.is_finite, points)):
        return ()
    heights = [midpoint((probe.at(point) or ())[0]) for point in points]
    shares = [Fraction(p - _PLACES[0]) / Fraction(_PLACES[-1] - _PLACES[0]) for p in _PLACES]
    lifts = [h - heights[0] - share * (heights[-1] - heights[0]) for h, share in zip(heights, shares, strict=True)]
    size = max(lifts) if max(lifts) * 10**60 > max(map(abs, heights)) else 0
    return _of_heights([float(lift / size) if size else 0.0 for lift in lifts])


def of_definition(definition: Definition) -> Callable[[Values], Fingerprint]:
    """Of a symmetric definition with a given k, as a function of its parameters. A search finds the risks."""
    k, kind = int(definition.classes or 0), definition.kind
    line = list(map(float, _line(k)))
    if kind in (Kind.ENTROPY, Kind.GENERATOR):
        rest = ((1 - _S) / (k - 1),) * (k - 1)
        term = (
            _along(definition, (_S, *rest)) if kind is Kind.ENTROPY else (_S - 1) * _along(definition, (_S / (1 - _S),))
        )
        height = compiled(term)
        return lambda values: _of_heights([_safely(height, values | {_S: p}) for p in line])
    constrained = any(isinstance(part, Equal) for part in conjuncts(definition.domain))
    if kind is Kind.MARGIN:
        terms = [_along(definition, (side * _S,)) for side in (1, -1)]
    else:
        first = 1 / (1 + exp(-_S)) if kind is Kind.SCORE else _S
        others = (1 - first) / (k - 1) if kind is Kind.SCORE else -first / (k - 1) if constrained else _T
        terms = [_along(definition, (first, *(others,) * (k - 1)), label) for label in (1, 2)]
    one, two = map(compiled, terms)
    moving = [symbol for symbol in (_S, _T) if any(term.has(symbol) for term in terms)]

    def least(p: float, values: Values) -> float:
        at = values | {_S: 0.0, _T: 0.0}
        return [_descend(lambda: p * _safely(one, at) + (1 - p) * _safely(two, at), at, x) for x in moving][-1]

    return lambda values: _of_heights([least(p, values) for p in line], _UNBOUNDED)


def _along(definition: Definition, entries: tuple[Expr, ...], label: int = 1) -> Expr:
    fixed = {definition.label: Integer(label)} if definition.label else {}
    if definition.size is None:
        return substitute(definition.body, {definition.variable: entries[0]})
    written = write_out(substitute(unname(definition.body), fixed), {definition.variable: entries})
    # All entries but the first are equal, so they hold every rank between the largest and the smallest.
    return substitute(written, dict.fromkeys(written.atoms(Ranked), entries[-1]))


def _descend(objective: Callable[[], float], at: Values, x: Symbol) -> float:
    """Move one coordinate to the best value that a grid, and then a golden-section search, finds."""

    def value(point: float) -> tuple[float, float]:
        at[x] = point
        return objective(), point

    coarse = list(map(value, _GRID))
    best = min(coarse, key=lambda found: (round(found[0], 12), abs(found[1])))
    n = coarse.index(best)
    if 1 < n < len(_GRID) - 2:
        lo, hi = _GRID[n - 1], _GRID[n + 1]
        left, right = value(hi - _GOLDEN * (hi - lo)), value(lo + _GOLDEN * (hi - lo))
        for _ in range(_ROUNDS):
            if left < right:
                hi, right = right[1], left
                left = value(hi - _GOLDEN * (hi - lo))
            else:
                lo, left = left[1], right
                right = value(lo + _GOLDEN * (hi - lo))
        best = min(best, left, right)
    return value(best[1])[0]


def _safely(function: Callable[[Values], float], values: Values) -> float:
    try:
        return function(values)
    except (ArithmeticError, ValueError):
        return math.inf


_OPERATIONS: dict[type, Callable[..., Any]] = {
    Add: operator.add,
    Mul: operator.mul,
    Pow: math.pow,
    Max: max,
    Min: min,
    Abs: abs,
    And: operator.and_,
    Or: operator.or_,
}


def compiled(term: Basic) -> Callable[[Values], Any]:
    """A written-out expression or condition, in floats."""
    if term.is_Symbol:
        return operator.itemgetter(term)
    if not term.args:
        constant = float(term) if isinstance(term, Expr) else isinstance(term, And)
        return lambda values: constant
    parts = [compiled(arg) for arg in term.args]
    if isinstance(term, Cases):
        branches = list(zip(parts[::2], parts[1::2], strict=False))
        return lambda values: next((value for value, holds in branches if holds(values)), parts[-1])(values)
    kind = type(term)
    operation: Callable[..., Any] = (
        type(term).test if isinstance(term, Comparison) else _OPERATIONS.get(kind) or getattr(math, kind.__name__)
    )
    if len(parts) == 1:
        return lambda values: operation(parts[0](values))
    return reduce(lambda first, second: lambda values: operation(first(values), second(values)), parts)
