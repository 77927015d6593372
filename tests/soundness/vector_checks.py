"""What the oracle asks of each verb's value at a point. A check raises `Wrong`, or returns."""

from itertools import product

import numpy as np
from scipy.optimize import linprog
from soundness.vector_oracle import NEAR, REAL

LOSSES = ("loss", "score")


class Wrong(AssertionError):
    pass


def require(holds, *facts):
    if not holds:
        raise Wrong(" ".join(str(np.array(f, float).ravel() if isinstance(f, np.ndarray) else f) for f in facts))


def close(first, second, tolerance=1e-6):
    return first == second or abs(first - second) <= tolerance * (1 + min(abs(first), abs(second)))


def is_least(g, objective, claimed, placed=None):
    """Whether the search finds nothing lower and comes near it, or falls on and on if it is -oo."""
    found = np.inf
    for seed, rounds in enumerate((40, 250, 250, 700, 700)):
        found = min(found, g.least(objective, rounds, seed, placed=placed)[0])
        if claimed == -np.inf:
            if found < -1e4 or found < g.least(objective, rounds, seed, reach=300, placed=placed)[0] - 0.3:
                return True
        elif close(found, claimed, 1e-4 if rounds < 700 else 3e-3) and (found > claimed or close(found, claimed)):
            return True
        elif found < claimed:
            return False
    return found == np.inf  # no point of the domain was found


def is_limit(value, function, loose=1e-6):
    """Whether the function of a small step tends to the value. Outside the domain it is `nan`, which stands for oo."""
    far, near = (np.nan_to_num(float(function(step)), nan=np.inf, posinf=np.inf) for step in (REAL(1e-9), NEAR))
    if np.isinf(value):
        return near == value or (near - far) * np.sign(value) > 0.1
    return np.isfinite(near) and abs(value - near) <= loose * (1 + abs(value)) + np.nan_to_num(
        abs(far - near), posinf=0
    )


def closed(g, x, step):
    """The function a step towards the inside."""
    centre = g.inner
    return np.nan if centre is None else g(x + step * (centre - x))[0]


def entropy(g, p, step=NEAR):
    """H(p), for any kind. It is `nan` or very negative where H is -oo."""
    if g.definition.kind in LOSSES:
        return min(g.least(lambda a: g.risk(p, a), 150, seed)[0] for seed in (0, 1))
    if g.definition.kind != "generator":
        return -closed(g, p, step)
    p = p + step * (1 / REAL(g.k) - p)
    return -g.k * p[-1, 0] * g(p[:-1] / p[-1])[0]


def minus_entropy(g):
    """-H on the simplex, for the kinds in which it is explicit, and the map onto its domain."""
    if g.definition.kind != "generator":
        return g
    return lambda p: g.k * p[-1] * g(p[:-1] / p[-1])


def on_simplex(g):
    return type(g)(type(g.definition)("regulariser", "0", g.k), g.k, {})


def _tolerance(g):
    return 2e-3 if g.definition.kind in LOSSES else 1e-4


def _attains(g, objective, x, shortest, what):
    """The point is best, and no shorter one is as good."""
    if not np.isfinite(x).all():
        return
    centre = g.inner if g.definition.kind not in LOSSES else g.placed(np.ones_like(x) / g.size)
    trials = [g.placed(x + step * (centre - x)) for step in (0, NEAR, 1e-13, 1e-10, 2e-9)] if centre is not None else []
    require(all(abs(trial - x).max() < 1e-7 * (1 + abs(x).max()) for trial in trials), what, "is off the domain:", x)
    trials += [g.placed(x * (1 + step)) for step in (1e-12, -1e-12)] if trials else []
    if (
        g.definition.kind in LOSSES and "[" in g.definition.body
    ):  # at a jump, better and better decisions only tend to it
        trials += [g.placed(x + 1e-13 * np.array(signs)[:, None]) for signs in product((-1, 1), repeat=g.size)]
    values = [value for trial in trials if np.isfinite(value := float(objective(trial)[0]))]
    if g.definition.kind in LOSSES and g.definition.conditions and not values:
        return
    found, other = g.least(objective, 60)
    if found < -15 and g.definition.kind == "score":  # the risk may tend to -oo, of which floats reach only a part
        return
    require(not trials or found == np.inf or values, what, x, "has no value")
    require(not values or min(values) < found or close(min(values), found, 1e-4), what, x, "is beaten by", other)
    if shortest and values and abs(x).max() < 1e3:
        other = g.least(lambda z: objective(z) + 1e-5 * (z**2).sum(axis=0), 120)[1]
        is_shorter = (other**2).sum() < (x**2).sum() - 0.03
        # Beside a jump, no best decision may be the shortest. Then rounding the search's result spoils it.
        other = np.round(other, 9) if "[" in g.definition.body else other
        require(not (is_shorter and objective(other)[0] < min(values) + 1e-12), what, x, "is longer than", other)


def conjugate(g, y, value, **_):
    require(is_least(g, lambda x: g(x) - (x * y).sum(axis=0), -value), "the conjugate is not", value)


def maximiser(g, y, value, shortest):
    _attains(g, lambda x: g(x) - (x * y).sum(axis=0), value, shortest, "the maximiser")


def derivative(g, x, value, **_):
    """Along each direction the slope lies between the two one-sided difference quotients."""
    random, sense, here = np.random.default_rng(0), -1 if g.definition.kind == "entropy" else 1, g(x)[0]
    if not np.isfinite(here) or (g.is_signed and x.min() == 0):
        return
    moves = g.placed(x + random.normal(size=(g.size, 8)) * 1e-9) - x
    slopes = sense * (np.nan_to_num(value) * moves).sum(axis=0) * 1e9
    forward, backward = (g(x + moves) - here) * 1e9, (here - g(x - moves)) * 1e9
    slack = 1e-3 * (1 + abs(slopes))
    if abs(forward).max() < 1e3 and abs(backward).max() < 1e3:
        is_kink = (abs(forward - backward) > slack).any()
        if not is_kink or not g.bulge():
            fits = (backward - slack <= slopes) & (slopes <= forward + slack)
            require(fits.all() and np.isfinite(value).all(), "the slope is not", value)


def perspective(g, point, value, **_):
    x, s = point[:-1], point[-1, 0]
    if s <= 0 and (s < 0 or g.inner is None):
        require(s == 0 or value == np.inf, "a negative scale has the value", value)
    elif s > 0:
        require(is_limit(value, lambda step: s * closed(g, x / s, step), 1e-4), "the perspective is not", value)
    elif g.plane is None and not g.on_simplex and "exp" not in g.definition.body and "cosh" not in g.definition.body:
        require(is_limit(value, lambda r: r * g(g.inner + x / r)[0], 1e-4), "the recession is not", value)


def bayes_risk(g, p, value, **_):
    if g.definition.kind not in LOSSES:
        require(is_limit(-value, lambda step: -entropy(g, p, step), 1e-4), "the entropy is not", value)
    elif not (value == -np.inf and (g.on_simplex or p.min() == 0)):
        require(is_least(g, lambda a: g.risk(p, a), value), "the least risk is not", value)


def _by_cutting_planes(g, a):
    """Bounds on sup_p <p, a> + H(p), where each decision gives a plane above H."""
    p, planes, lower = np.full((g.k, 1), 1 / REAL(g.k)), [], -np.inf
    for _ in range(10):
        least, best = g.least(lambda x, p=p: g.risk(p, x), 60, reach=200)
        if least > -100 or abs(best).max() < 100:  # else the risk may fall for ever
            lower = max(lower, least + float((p * a).sum()))
        planes.append([*-np.array(g.losses(best) + a, float).ravel(), 1])
        top = linprog(
            [0] * g.k + [-1], planes, [0] * len(planes), [[1] * g.k + [0]], [1], [(0, 1)] * g.k + [(None, None)]
        )
        if top.x is None:
            return -np.inf, np.inf
        p = 0.98 * top.x[:-1, None] + 0.02 * p
    return lower, -top.fun


def loss(g, a, value, **_):
    total = value + a
    require(np.isinf(total).all() or np.ptp(total) < 1e-7 * (1 + abs(total).max()), "the losses are", value)
    top = float(total[0, 0])
    if g.definition.kind in LOSSES:
        lower, upper = _by_cutting_planes(g, a)
        require(top <= upper + 1e-6 and (lower - 2e-2 <= top or lower > upper), top, "is outside", lower, upper)
    else:
        require(is_least(on_simplex(g), lambda p: minus_entropy(g)(p) - (p * a).sum(axis=0), -top), "no loss is", value)


def predict(g, a, value, shortest):
    require(value.min() >= 0 and close(value.sum(), 1, 1e-8), value, "is off the simplex")
    if g.definition.kind in LOSSES:
        lower, upper = _by_cutting_planes(g, a)
        reached = entropy(g, value / value.sum()) + (value * a).sum()
        require(reached > lower - 2e-2 or lower > upper, "the prediction", value, "falls short of", lower)
    else:
        home = on_simplex(g) if g.definition.kind == "generator" else g
        _attains(home, lambda p: minus_entropy(g)(p) - (p * a).sum(axis=0), value, shortest, "the prediction")


def score(g, q, value, **_):
    """The scores are a plane that touches H at q, and lies above it."""
    height, finite = entropy(g, q), np.isfinite(value).ravel()
    if not np.isfinite(height) or (q.min() == 0 and not finite.all()):
        return
    if not finite.all():
        require(g.definition.conditions or g.definition.kind in LOSSES, "a score inside the simplex is infinite")
        return
    require(close((q * value).sum(), height, _tolerance(g)), "the expected score", value, "is not", height)
    if g.definition.kind not in LOSSES:
        gap, p = on_simplex(g).least(lambda p: (p * value).sum(axis=0) + minus_entropy(g)(p))
        require(gap > -1e-7, "the scores", value, "fall below H at", p)
        return
    for move in np.random.default_rng(0).dirichlet(np.ones(g.k), 3):
        p = 0.8 * q + 0.2 * move[:, None]
        require((p * value).sum() > entropy(g, p) - 5e-3, "the scores", value, "fall below H at", p)


def link(g, p, value, shortest):
    if g.definition.kind in LOSSES:
        _attains(g, lambda a: g.risk(p, a), value, shortest, "the decision")
    elif np.isfinite(value).all() and np.isfinite(height := entropy(g, p)):
        score(g, p, height + (p * value).sum() - value)


def divergence(g, u, value, prior):
    """f(u) = H(w) - H~(w_1 u_1, ..., w_k)."""
    masses = prior * np.vstack([u, [1]])
    base, total = entropy(g, prior), masses.sum()
    if u.min() < 0:
        require(value == np.inf, "a negative ratio has the value", value)
    elif g.definition.kind not in LOSSES:
        found = is_limit(value, lambda step: base - total * entropy(g, masses / total, step), 1e-4)
        require(found, "the generator is not", value)
    elif np.isfinite(value):
        found = base - total * entropy(g, masses / total)
        require(abs(value - found) < 5e-3 * total * (1 + abs(base)), "the generator is", found, "and not", value)
