"""The part of the plane that shows some graphs: all their kinks and ends, and not the whole of their growth."""

from collections.abc import Sequence

import numpy as np

from symfdiv.render.plots.graphs import Graph
from symfdiv.render.plots.shapes import Array, Range

_STEPS = 2.0 ** (np.arange(-36, 30) / 2)
_MANY = 20
"""With more knots, the function is taken to repeat itself."""
_REMOTE = 40
"""A knot that is this many scales away would hide the rest."""


def x_range(graphs: Sequence[Graph], symmetric: bool) -> Range:
    """A `symmetric` range lies evenly about 0, as that of a margin should."""
    ambient = graphs[0].ambient
    if np.isfinite(ambient).all():
        return ambient
    ends = np.array([_window(graph) for graph in graphs])
    lo, hi = ends[:, 0].min(), ends[:, 1].max()
    if symmetric and lo < 0 < hi:
        hi = max(min(-lo, hi), 0.9 * max(-lo, hi))  # a kink stays off the edge
        lo = -hi
    lo, hi = rounded(lo, hi)
    return (ambient[0] if np.isfinite(ambient[0]) else lo + 0.0), hi + 0.0


def rounded(lo: float, hi: float) -> Range:
    digits = 1 - int(np.floor(np.log10(hi - lo)))
    step = 10.0**-digits * (5 if (hi - lo) * 10.0**digits >= 30 else 1)
    first, last = np.floor(lo / step + 1e-9), np.ceil(hi / step - 1e-9)
    return round(float(first * step), digits), round(float(last * step), digits)


def _window(graph: Graph) -> Range:
    """A bounded domain with a margin; or else a few scales about 0 (1 for a generator), the knots and the minimum."""
    usual = graph.ambient[0] + 1 if np.isfinite(graph.ambient[0]) else 0.0
    if graph.slow:
        return usual - 3, usual + 3
    lo, hi = domain(graph) or graph.ambient
    if np.isfinite(hi - lo):
        margin = (hi - lo) / 4 or max(1.0, abs(lo) / 2)
        return lo - margin, hi + margin
    centre = usual if lo < usual < hi else lo + 1 if lo >= usual else hi - 1
    knots = [knot.x for knot in graph.knots if lo <= knot.x <= hi]
    if len(knots) > _MANY:
        knots = sorted(knots, key=lambda x: abs(x - centre))[:4]
    scale = min(_bends(graph, centre) or [abs(x - centre) for x in knots if x != centre], default=1.0)
    if (edge := min(centre - lo, hi - centre)) <= 1 and not usual:  # the bend may be only that of a pole
        scale = max(scale, edge)
    if scale > 0.25:  # a scale that is near 1 is taken for 1, so that ordinary functions share a view
        scale = 1.0 if scale < 2.5 or (usual and len(knots) < 2) else scale / 2
    landmarks = [x for x in (centre, *knots, *_lowest(graph, centre, scale)) if abs(x - centre) <= _REMOTE * scale]
    first, last = min(landmarks), max(landmarks)
    margin = max(scale, (last - first) / 4)
    around = (3 if centre == usual == 0 else 2) * scale
    left, right = min(first - margin, centre - around), max(last + margin, centre + around)
    beyond = (min(right, hi) - max(left, lo)) / 6
    return max(left, lo - beyond), min(right, hi + beyond)


def domain(graph: Graph) -> Range | None:
    """The least interval outside which the function is infinite; None if it is so everywhere."""
    knots = np.array([knot.x for knot in graph.knots])
    if graph.slow or not len(knots):
        return graph.ambient if graph.slow or np.isfinite(graph.value(np.array([-1.0, 0, 1]))).any() else None
    ends = np.concatenate([[-np.inf], knots.repeat(2), [np.inf]])
    outer = 1e-3 * np.maximum(np.abs(knots[[0, -1]]), 1e-3)
    probes = np.r_[knots[0] - outer[0], (ends[1:-2] + ends[2:-1]) / 2, knots[-1] + outer[1]]
    inside = np.flatnonzero((probes >= graph.ambient[0]) & (probes <= graph.ambient[1]))
    finite = inside[np.isfinite(graph.value(probes[inside]))]
    return (float(ends[finite[0]]), float(ends[finite[-1] + 1])) if len(finite) else None


def _bends(graph: Graph, centre: float) -> list[float]:
    """On each side, the distance at which the mean slope has changed by a third. A line or a power has no scale."""
    own, found = graph.at(centre), []
    for direction in (-1, 1) if np.isinf(graph.ambient[0]) else (1,):
        slopes = np.empty(0)
        for steps in np.split(_STEPS, [38, 42, 46, 50, 54, 58, 62]):  # far values may overflow, and are seldom needed
            with np.errstate(invalid="ignore"):
                slopes = np.r_[slopes, (graph.value(centre + direction * steps) - own) / steps]
                changed = ~(np.abs(slopes - slopes[0]) <= np.abs(slopes[0]) / 3)
            if changed.any():
                if changed.argmax() > 4 and slopes[0] != 0 and np.isfinite(slopes[changed.argmax()]):
                    found.append(float(_STEPS[changed.argmax()]))
                break
    return found


def _lowest(graph: Graph, centre: float, scale: float) -> list[float]:
    """Roughly, a minimum that is within a few scales, if the function does rise again."""
    x = np.maximum(centre + scale * np.linspace(-8, 8, 33), graph.ambient[0])
    values = graph.value(x)
    n = int(values.argmin())
    rise = min(values[max(n - 1, 0)], values[min(n + 1, len(x) - 1)]) - values[n] if np.isfinite(values[n]) else 0
    return [float(x[n])] if rise > 1e-6 * abs(values[n]) + 1e-12 else []


def reach(values: Array, needed: Array, poles: Sequence[float] = ()) -> Range:
    """The levels of evenly spaced values that are worth showing. Growth beyond most of them is cut off.

    `poles` are values close to an asymptote, which the curve is known to pass.
    """
    levels = np.unique(values[np.isfinite(values)])
    if not len(levels):
        return float(needed.min()), float(needed.max())
    low, high = np.quantile(levels, [0.25, 0.75])
    spread = high - low

    def top(quartile: float, extreme: float, pole: float) -> float:
        if pole > quartile:
            return min(quartile + 3 * spread, max(pole, extreme))
        return extreme if extreme <= quartile + 1.5 * spread else quartile + spread / 3

    lo, hi = -top(-low, -levels[0], -min(poles, default=low)), top(high, levels[-1], max(poles, default=high))
    return float(needed.min(initial=lo)), float(needed.max(initial=hi))


def y_range(reaches: Sequence[Range], needed: Array) -> Range:
    """One steep curve among several does not flatten the others."""
    los, his = np.array(reaches).T
    top, least = np.median(his), (his - los)[his > los].min(initial=np.inf)
    if top - his.min() > 30 * least:  # exponential growth, over the range of a gentler curve
        top = his.min() + least
    lo, hi = float(needed.min(initial=np.median(los))), float(needed.max(initial=top))
    near_below, near_above = los[los >= lo - 0.6 * (hi - lo)], his[his <= hi + 0.3 * (hi - lo)]
    lo, hi = float(near_below.min(initial=lo)), float(near_above.max(initial=hi))
    margin = 0.06 * (hi - lo) if hi - lo > 1e-11 * max(abs(lo), abs(hi)) else max(1.0, abs(lo) / 2)
    return lo - margin, hi + margin
