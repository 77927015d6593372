"""Many equations at once, in floating point: each has one change of sign between its two ends.

The method is Chandrupatla's (1997): inverse quadratic interpolation where it is safe, and bisection elsewhere.
"""

from collections.abc import Callable

import numpy as np

from symfdiv.experiments.floats import Floats

Gap = Callable[[Floats], Floats]
_EPSILON = np.finfo(float).eps
_TINY = np.finfo(float).tiny
_MAX_STEPS = 200


def roots(gap: Gap, lo: Floats, hi: Floats) -> Floats:
    """NaN where no change of sign was found."""
    with np.errstate(all="ignore"):
        return _narrow(gap, *_bracket(gap, lo, hi))


def _bracket(gap: Gap, lo: Floats, hi: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Two points and the gaps there, found by approaching each end ever faster."""
    above, below = lo + 1 + abs(lo) * 1e-6, hi - 1 - abs(hi) * 1e-6
    start = np.where(np.isinf(lo), np.where(np.isinf(hi), 0, below), np.where(np.isinf(hi), above, (lo + hi) / 2))
    start, first = np.broadcast_arrays(start, gap(start))
    a, gap_a, b, gap_b = start, first, np.where(first == 0, start, np.nan), first
    last = [(start, first), (start, first)]
    for factor in 2.0 ** np.array([1, 2, 4, 8, 16, 32, 50, 64, 128, 256, 512, 1000]):
        for side, end in enumerate((lo, hi)):
            seeking = np.isnan(b) & ~np.isnan(first)
            if not seeking.any():
                return a, gap_a, b, gap_b
            far = start + np.sign(end) * factor * (1 + abs(start))
            point = np.where(np.isinf(end), far, end + (start - end) / factor)
            value = gap(point)
            found = seeking & (np.sign(value) * np.sign(first) <= 0)
            a, gap_a, b, gap_b = np.where(found, (*last[side], point, value), (a, gap_a, b, gap_b))
            last[side] = tuple(np.where(np.isnan(value), last[side], (point, value)))
    return a, gap_a, b, gap_b


def _narrow(gap: Gap, a: Floats, gap_a: Floats, b: Floats, gap_b: Floats) -> Floats:
    """`a` is the newest point, `b` has the other sign, and `c` is the point that was dropped."""
    root, running = np.where(gap_b == 0, b, np.nan), ~np.isnan(b) & (gap_b != 0)
    point = (a + b) / 2
    for step in range(_MAX_STEPS):
        if not running.any():
            break
        value = gap(point)
        same = np.sign(value) == np.sign(gap_a)
        c, gap_c, b, gap_b = np.where(same, (a, gap_a, b, gap_b), (b, gap_b, a, gap_a))
        a, gap_a = point, value
        least = (2 * _EPSILON * abs(a) + _TINY) / abs(b - a)
        done = running & ((least > 0.5) | (value == 0))
        root, running = np.where(done, a, root), running & ~done & ~np.isnan(value)
        xi, phi = (a - b) / (c - b), (gap_a - gap_b) / (gap_c - gap_b)
        share = gap_a / (gap_b - gap_a) * gap_c / (gap_b - gap_c)
        share += (c - a) / (b - a) * gap_a / (gap_c - gap_a) * gap_b / (gap_c - gap_b)
        middle = (a + b) / 2 if step < 8 else _middle_in_scale(a, b)
        safe = (phi**2 < xi) & ((1 - phi) ** 2 < 1 - xi)
        point = np.where(safe, a + np.clip(share, least, 1 - least) * (b - a), middle)
    return root


def _middle_in_scale(a: Floats, b: Floats) -> Floats:
    """Halves the number of floats between two points, however different their sizes."""
    geometric = np.sign(a + b) * np.sqrt(np.maximum(abs(a), _TINY)) * np.sqrt(np.maximum(abs(b), _TINY))
    wide = np.maximum(abs(a), abs(b)) > 4 * np.minimum(abs(a), abs(b))
    return np.where(np.sign(a) * np.sign(b) < 0, 0, np.where(wide, geometric, (a + b) / 2))
