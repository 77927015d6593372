"""Export a definition in this process, and compare its functions and their gradients with the oracle's."""

from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import cache

import mpmath
import numpy as np
import pytest
from derived import run
from export.oracle import Oracle, OutOfReach
from mpmath import mpf

from symfdiv.api.exporting.jobs import plan
from symfdiv.api.exporting.verb import Export
from symfdiv.api.request import Request
from symfdiv.catalog import resolve
from symfdiv.model.conditions import Equal
from symfdiv.model.nodes import K
from symfdiv.render.code.libraries import LIBRARIES
from symfdiv.render.code.module import module
from symfdiv.theory import training

INF = float("inf")
NUMBERS = [0, 1e-9, 2**-10, 0.35, 0.5, 0.75, 1, 1 + 2**-10, 2, 3.7, 15, 60, 100, 700, 1e5, 1e9]
NUMBERS += [-x for x in NUMBERS[1:]]
PROBABILITIES = [0, 1e-30, 1e-7, 0.01, 0.2, 0.5, 0.625, 0.999, 1 - 2**-23, 1]
ROWS = [
    [0.3, -1.2, 0.8, 0.55],
    [0, 0, 0, 0],
    [1, 1, 0, -3],
    [30, -20, 5, 29.5],
    [1e9, 0, -1e9, 5],
    [1e9, 1e9 - 64, 1e9, -1e9],
    [-1e6 + 0.25, -1e6, -1e6 - 0.5, -1e6 + 0.125],
    [0.5, -INF, 0.1, -0.4],
    [-INF, 2, -INF, -INF],
]
SIMPLEX = [[0.125, 0.25, 0.0625, 0.5625], [0.25] * 4, [0.5, 0.5, 0, 0], [0, 1, 0, 0], [2**-23, 1 - 2**-22, 2**-23, 0]]
VALUES = (1.3, 0.3, 3.0, 1.0, 0.0, -0.6, 2.0, 1.05)


def library(name):
    return pytest.importorskip(name, reason=f"{name} is not installed; it is no dependency of symfdiv")


@cache
def planned(text, k=None):
    return plan(lambda activity: None, Request("export", [text], k=k))


@cache
def loaded(text, to, k=None):
    library(to)
    return Export(module(planned(text, k), LIBRARIES[to], ["symfdiv", "export", text]), to, (), ()).load()


def settings(text, k=None, most=8):
    """Admissible values of the parameters, as keywords."""
    definition = resolve(text, k=k)
    names = definition.parameters
    tried = [{name: VALUES[(n + m) % len(VALUES)] for m, name in enumerate(names)} for n in range(len(VALUES))]
    kept = [values for values in tried if Oracle({**values, K: 4})(definition.assumptions)] if names else [{}]
    return [{name.name: value for name, value in values.items()} for values in kept[:most]]


@dataclass
class Expected:
    """Values at the points; and the least and the greatest one-sided slope of `weights` times the value."""

    points: np.ndarray
    labels: np.ndarray | None
    weights: np.ndarray
    values: np.ndarray
    low: np.ndarray
    high: np.ndarray


def _exact(text, k, name):
    """The function at a point, a label and values of the parameters; and its head."""
    typed = resolve(text, k=k)
    formula = None
    if name in ("entropy", "predict", "conjugate") or (name == "loss" and typed.kind in ("entropy", "regulariser")):
        formula = run(name, text, k=k).formula
    elif "activation" in name:
        formula = (training.activation if name == "activation" else training.composition)(typed).formula
    head, total = (formula.shown, formula.total) if formula else (typed, typed.body)

    def value(x, label, values):
        size = len(x) + (head.kind == "generator") if isinstance(x, list) else 0
        if name == "f_of_log":
            x = [mpmath.exp(entry) for entry in x] if size else mpmath.exp(x)
        elif name == "loss_of_logits":
            x = [1 / mpmath.fsum(mpmath.exp(other - entry) for other in x) for entry in x]
        elif not formula and isinstance(typed.domain, Equal):  # the scores sum to 0
            kept = [entry for entry in x if entry > -1e20]
            x = [entry - sum(kept) / len(kept) for entry in x]
        oracle = Oracle({K: mpf(size), **values, head.variable: x, head.label: mpf(label + 1)})
        if name == "predict":
            return oracle.each(head.label, total, size)
        if head.arguments[0].probability and min(x if size else [x, 1 - x]) < 0:
            raise OutOfReach
        if head.kind == "generator" and name == "f" and min(x if size else [x]) < 0:
            return mpmath.inf
        if not formula and not isinstance(typed.domain, Equal) and not oracle(typed.domain):
            return mpmath.inf
        return oracle(total)

    return value, head


def _points(head, name):
    if head.size is None:
        limit = 700 if name in ("f_of_log", "conjugate_of_activation") else INF
        return np.float32(PROBABILITIES if name == "entropy" else [x for x in NUMBERS if abs(x) <= limit])
    size = int(head.size) if head.size.is_Integer else 4
    if head.arguments[0].probability and name != "loss_of_logits":
        rows = np.float32([(row * 3)[:size] if size > 4 else row[:size] for row in SIMPLEX])
        rows[:, 0] += 1 - rows.sum(1)
        return rows[(rows >= 0).all(1)]
    rows = np.float32([(row * 3)[:size] for row in ROWS])
    if name in ("loss", "predict", "loss_of_logits"):
        return rows
    return np.concatenate([rows[:4], abs(rows[:4]) / 4, -abs(rows[:1]), np.float32([(SIMPLEX[0] * 3)[:size]])])


def _limit(function, point):
    """The value with -oo for a masked score: it is infinite if two far scores give different values."""
    if np.isfinite(point).all():
        return function([mpf(float(x)) for x in point] if point.ndim else mpf(float(point)))
    near, far = (np.array(function([max(mpf(float(x)), -(mpf(10) ** n)) for x in point]))[()] for n in (60, 90))
    return far if np.all(far == near) or np.all(abs(near - far) < 1e-9) else mpmath.sign(far - near) * mpmath.inf


@cache
def expected(text, k, name, setting):
    function, head = _exact(text, k, name)
    values = {symbol: mpf(dict(setting)[symbol.name]) for symbol in head.parameters}
    points = _points(head, name)
    labels = None
    if head.label is not None and name != "predict":
        labels = np.concatenate([np.argmax(points, axis=1), np.arange(len(points)) % points.shape[1]])
        points = np.concatenate([points, points])
    weights = np.float32([1, -0.5, 0.25, 0.75] * 3)[: points.shape[-1]] if name == "predict" else np.float32(1)
    found = np.full(points.shape if name == "predict" else len(points), np.nan)
    low, high = np.full(points.shape, np.nan), np.full(points.shape, np.nan)
    for n, point in enumerate(points):
        digits = (100 if head.size is None else 70) + 180 * (not np.isfinite(point).all())
        digits += int(min(np.max(abs(point)), 700)) * (head.size is None and "_of_" in name)
        with mpmath.workdps(digits), suppress(OutOfReach):
            label = 0 if labels is None else int(labels[n])
            found[n] = _real(_limit(lambda x, label=label: function(x, label, values), point))
            if np.isfinite(found[n]).all():
                low[n], high[n] = _slopes(lambda x, label=label: function(x, label, values), point, weights)
    return Expected(points, labels, weights, found, low, high)


def _real(value):
    return np.reshape([float(x) if mpmath.im(x) == 0 else np.nan for x in np.ravel(value)], np.shape(value))


def _slopes(function, point, weights):
    """NaN where a side has no value, or the two steps disagree: there the slope is infinite."""
    start = [max(mpf(float(x)), -(mpf(10) ** 90)) for x in np.atleast_1d(point)]

    def weighted(entries):
        return np.sum(np.array(function(entries if point.ndim else entries[0])) * weights.astype(object))

    here, slopes = weighted(start), np.full((2, len(start)), np.nan)
    for n, entry in enumerate(start):
        for row, side in enumerate((-1, 1) if entry > -1e80 else ()):
            step = side * mpf(10) ** -27 * (min(1, abs(entry)) or 1)
            with suppress(OutOfReach):
                slopes[row, n] = _real((weighted([*start[:n], entry + step, *start[n + 1 :]]) - here) / step)
    is_steep = ~(abs(slopes[0] - slopes[1]) < 1e3 + 1e-6 * abs(slopes[0]))
    is_steep |= (abs(slopes[0]) > 1e22) & (point.ndim > 0)  # a jump
    return (np.where(is_steep, np.nan, bound(slopes, axis=0)).reshape(point.shape) for bound in (np.min, np.max))


def computed(to, function, points, labels, weights, dtype, wrap=lambda function: function):
    """The values, and the gradient of `weights` times them."""
    rest = () if labels is None else (labels,)
    if to == "numpy":
        return function(points.astype(dtype), *rest), None
    if to == "torch":
        torch = library("torch")
        x = torch.tensor(points.astype(dtype), requires_grad=True)
        value = wrap(function)(x, *map(torch.tensor, rest))
        value.backward(torch.tensor(weights.astype(dtype)).expand(value.shape))
        return value.detach().numpy(), x.grad.numpy()
    jax = library("jax")

    def both(x, *rest):
        value, pull = jax.vjp(lambda x: function(x, *rest), x)
        return value, pull(jax.numpy.broadcast_to(weights.astype(dtype), value.shape))[0]

    with jax.enable_x64() if dtype == np.float64 else nullcontext():
        return tuple(map(np.asarray, jax.jit(jax.vmap(both))(points.astype(dtype), *rest)))


def units(found, low, high, dtype, slack=0.0):
    """How far outside the interval, in units of rounding of the larger of 1 and the result. NaN is infinitely far."""
    info = np.finfo(dtype)
    with np.errstate(all="ignore"):
        low, high = (np.where(abs(end) > info.max / 1e3, np.sign(end) * INF, end) for end in (low, high))
        found = np.float64(found)
        far = np.maximum(low - found, found - high) / np.fmax(np.maximum(1, abs(low)), slack) / info.eps
        far = np.where(np.isinf(low), np.where(found * np.sign(low) > info.max / 1e4, 0, INF), far)
        return np.where(np.isnan(found), INF, np.where(np.isnan(low), 0, far))


def errors(text, to, name, setting, dtype, k=None, **options):
    """The errors of the values and of the gradients, and what was expected."""
    wanted = expected(text, k, name, tuple(setting.items()))
    exported = getattr(loaded(text, to, k), name)
    points = wanted.points
    value, slope = computed(
        to, lambda *given: exported(*given, **setting), points, wanted.labels, wanted.weights, dtype, **options
    )
    assert value.dtype == dtype and value.shape == wanted.values.shape
    # Where rounding the argument alone costs more, as in exp(700*x), that sets the scale.
    is_widened = dtype == np.float32 and to != "jax"
    with np.errstate(all="ignore"):
        slack = abs(points * wanted.low) if points.ndim == 1 and not is_widened else 0.0
        growth = abs(wanted.low) * slack / np.maximum(1, abs(wanted.values)) if points.ndim == 1 else 0.0
    of_slope = np.zeros(points.shape) if slope is None else units(slope, wanted.low, wanted.high, dtype, growth)
    if slope is not None and points.ndim == 1:  # beside a value that overflows, any gradient but NaN will do
        of_slope[np.isinf(value) & ~np.isnan(slope)] = 0
    return units(value, wanted.values, wanted.values, dtype, slack), of_slope, wanted, value, slope
