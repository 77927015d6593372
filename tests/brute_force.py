"""An oracle in one variable that shares nothing with the engine: floats, a fine grid and a local search."""

import math
import re
from fractions import Fraction

import numpy as np
from scipy import special

_NAMES = {
    "exp": np.exp,
    "log": np.log,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "atan": np.arctan,
    "erf": special.erf,
    "softplus": lambda x: np.logaddexp(0, x),
    "max": np.maximum,
    "min": np.minimum,
}
_SPECIAL = np.arange(-48, 49) / 12
GRID = np.unique(np.concatenate([np.sinh(np.linspace(-19, 19, 6001)), *(_SPECIAL + d for d in (0, 1e-13, -1e-13))]))


def function(formula, variable="x", lo=-math.inf, hi=math.inf):
    """A test's own formula on arrays; infinite off [lo, hi] and where it is not real."""
    python = (
        re.sub(r"log\(1 \+ exp\(", "softplus((", formula)
        .replace("^", "**")
        .replace(" = ", " == ")
        .replace("[", "1.0*(")
        .replace("]", ")")
    )
    code = compile(python, "<formula>", "eval")

    def apply(points):
        points = np.asarray(points, dtype=np.longdouble if "erf" not in formula else float)
        with np.errstate(all="ignore"):
            values = eval(code, _NAMES | {variable: points}) + 0 * points
        return np.where(np.isnan(values) | (points < lo) | (points > hi), np.inf, values)

    return apply


def maximum(objective, grid=GRID):
    """The largest value found, zooming in on the best local maxima of the grid."""

    def safe(points):
        with np.errstate(all="ignore"):
            return np.nan_to_num(objective(points), nan=-np.inf, neginf=-np.inf, posinf=np.inf)

    values = safe(grid)
    padded = np.concatenate([[-np.inf], values, [-np.inf]])
    peaks = np.flatnonzero((values >= padded[:-2]) & (values >= padded[2:]))
    best = values.max()
    for peak in peaks[np.argsort(-values[peaks])[:6]]:
        points, at = grid, peak
        for _ in range(8):
            points = np.linspace(points[max(at - 1, 0)], points[min(at + 1, len(points) - 1)], 41)
            near = safe(points)
            at, best = near.argmax(), max(best, near.max())
    return float(best)


def conjugate(g, y):
    return maximum(lambda x: float(y) * x - g(x))


def bayes_risk(phi, p, grid=GRID):
    return -maximum(lambda t: -float(p) * phi(t) - float(1 - p) * phi(-t), grid)


def agrees(exact, found):
    """The grid ends near 1e8, so an infinite optimum shows as a large one."""
    if math.isinf(exact):
        return found * math.copysign(1, exact) > 1e3
    return abs(exact - found) <= 2e-3 * max(1, abs(exact)) if abs(found) < 1e7 else abs(exact) > 1e6


def fraction(random, low=-8, high=8, denominator=4):
    return Fraction(random.randint(low, high), denominator)


_CONVEX = ["{}^2", "abs({})", "exp({})", "max(0, {})", "max(0, {})^2", "log(1 + exp({}))", "sqrt(1 + {}^2)", "cosh({})"]
_CONVEX += ["-log({})", "{0}*log({0})", "-sqrt({})", "abs({})^(3/2)", "{}^4"]
_OTHER = ["min(1, abs({}))", "[{} > 0]", "[{} = 0]", "min({}^2, 2)", "1/(1 + exp({}))", "-abs({})", "atan({})", "{}^3"]
_OTHER += ["sqrt(abs({}))", "log(1 + {}^2)"]


def random_formula(random, variable="x", convex=True):
    """Convex by construction, or with some terms that are not."""

    def term():
        inner = f"({random.choice([1, 1, -1, 2, -2])}*{variable} + {fraction(random, -2, 2, random.choice([1, 2]))})"
        shape = random.choice(_CONVEX if convex or random.random() < 0.4 else _OTHER)
        return f"{fraction(random, 1, 4, 2)}*({shape.format(inner)})"

    first, roll = term(), random.random()
    if roll < 0.3:
        return f"{first} + {fraction(random)}*{variable}"
    if roll < 0.8:
        return f"{first} + {term()}"
    return f"{'max' if convex or roll < 0.9 else 'min'}({first}, {term()})"
