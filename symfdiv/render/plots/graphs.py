"""A function of one number, and what it does at the points where its formula changes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from symfdiv.render.plots.shapes import Array, Range

Function = Callable[[Array], Array]
LINE: Range = (-np.inf, np.inf)

_POWERS = np.logspace(-8, 6, 14 * 16 + 1)
_PROBES = np.unique(np.concatenate([-_POWERS, np.arange(-1280, 1281) / 128, _POWERS]))
_MOST_KNOTS = 24
"""Of one switch, nearest to 0. A periodic one has no end of them."""
_APPROACH = np.array([1e-4, 1e-5, 1e-6])
_VISIBLE = 1e-3
"""The share of the view's height from which a jump is one."""


class Knot(NamedTuple):
    x: float
    exact: bool
    """Whether the graph's value at the float is the function's at the point itself."""


class Side(NamedTuple):
    """One side of a knot: a point close by, and the limit from there."""

    near: float
    limit: float
    continuous: bool


@dataclass(frozen=True, eq=False)
class Graph:
    value: Function
    knots: tuple[Knot, ...] = ()
    ambient: Range = LINE
    slow: bool = False
    """Each value takes an optimisation."""

    def at(self, x: float) -> float:
        return float(self.value(np.array([x]))[0])

    def mirrored(self) -> "Graph":
        """About the middle of its ambient interval, or about 0."""
        total = sum(self.ambient) if np.isfinite(self.ambient).all() else 0.0
        knots = tuple(Knot(total - x, exact) for x, exact in reversed(self.knots))
        return replace(self, value=lambda x: self.value(total - x), knots=knots)

    def agrees(self, other: "Graph") -> bool:
        """At points near and far, and between and beyond the knots of both."""
        x = np.array(
            [-2.2, 0.0, 0.13, 0.71, 2.7] if self.slow else [-31.0, -8.9, -2.2, 0.0, 0.13, 0.71, 0.96, 2.7, 17.0]
        )
        knots = np.unique([knot.x for knot in (*self.knots, *other.knots)])
        x = np.r_[x, (knots[1:] + knots[:-1]) / 2, 1.4 * knots]
        x = x[(x >= self.ambient[0]) & (x <= self.ambient[1]) & ~np.isclose(x[:, None], knots).any(axis=1)]
        return bool(np.allclose(self.value(x), other.value(x), rtol=1e-7))

    def side(self, x: float, direction: int, width: float, height: float) -> Side:
        """The limit is that of three values, continued as a geometric series."""
        room = min([width, *(100 * abs(knot.x - x) for knot in self.knots if (knot.x - x) * direction > 0)])
        near = x + direction * room * _APPROACH
        own, far, middle, close = map(float, self.value(np.array([x, *near])))
        if not np.isfinite([far, middle, close]).all():
            return Side(near[-1], close, close == own)
        before, last, rest = middle - far, close - middle, 0.0
        if abs(last) > _VISIBLE * height / 100 and last * before > 0:
            if last / before > (0.5 if np.isinf(own) else 0.99):
                return Side(near[-1], np.copysign(np.inf, last), False)
            rest = last * last / (before - last)
        return Side(near[-1], close + rest, abs(close + rest - own) <= _VISIBLE * height + 3 * abs(rest))


def knots_of(switches: Sequence[Function], ambient: Range) -> tuple[Knot, ...]:
    """The points at which a switch changes sign. A later one is also probed beside the knots of the earlier ones."""
    found = {end: True for end in ambient if np.isfinite(end)}
    for switch in switches:
        places = np.array(list(found))[:, None]
        beside = places + np.maximum(np.abs(places), 1e-6) * np.array([-1e-9, 0, 1e-9])
        probes = np.union1d(_PROBES, beside)
        probes = probes[(probes >= ambient[0]) & (probes <= ambient[1])]
        signs = _signs(switch, probes)
        lone = (signs == 0) & (np.r_[1, signs[:-1]] != 0) & (np.r_[signs[1:], 1] != 0)
        found |= dict.fromkeys(map(float, probes[lone][:_MOST_KNOTS]), True)
        crossed = np.flatnonzero(signs[:-1] * signs[1:] < 0)
        for n in sorted(crossed, key=lambda n: abs(probes[n]))[:_MOST_KNOTS]:
            x, exact = crossing(switch, probes[n], probes[n + 1])
            if not any(abs(x - other) <= 1e-12 * abs(x) for other in found):
                found[x] = exact
    return tuple(Knot(*item) for item in sorted(found.items()))


def _signs(switch: Function, x: Array) -> Array:
    values = switch(x)
    return np.where(np.isfinite(values), np.sign(values), np.nan)


def crossing(function: Function, lo: float, hi: float) -> Knot:
    """Where the sign changes, to the last bit; a simple fraction, if that is one."""
    start = np.sign(function(np.array([lo])))
    for _ in range(8):
        x = np.linspace(lo, hi, 257)
        n = max(1, int(np.argmax(np.sign(function(x)) != start)))
        lo, hi = x[n - 1], x[n]
    simple = float(Fraction(hi).limit_denominator(10_000))
    if abs(simple - hi) > 1e-13 * max(1, abs(hi)):
        return Knot(float(hi), exact=False)
    return Knot(simple, exact=bool(function(np.array([simple]))[0] == 0))
