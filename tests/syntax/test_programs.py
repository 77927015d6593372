"""Functions as they stand in Python, MATLAB, R, Julia and Mathematica."""

import math

import numpy as np
import pytest
from syntax.evaluation import value

from symfdiv.render.text import definition_text
from symfdiv.syntax import read_definition

SHANNON, HINGE = "H(p) = -sum_i(p_i*log(p_i))", "phi(t) = max(0, 1 - t)^2"

PYTHON = [
    """
import math

def phi(t, margin=1):
    '''Smooth, and then linear.'''
    t = t/2
    if t >= margin:
        return 0
    elif t <= -1:
        gap_left = -t
        gap_left *= 2 + t**2
        return gap_left
    else: return math.exp(-t)
""",
    """
def phi(t):
    z = 1 - t
    if t < 0:
        if t < -1:
            z = z**2
        z += 1
    elif t > 2:
        z = 0  # flat
    return z*t
""",
    "def phi(t): u = np.hypot(1, t); return u - np.heaviside(t, 1)",
]


@pytest.mark.parametrize("source", PYTHON, ids=range(len(PYTHON)))
def test_statements_give_what_python_computes(source):
    names = {"math": math, "np": np}
    exec(source, names)
    for t in (-5, -2, -0.5, 0, 0.7, 2, 3):
        assert value(read_definition(source), t) == pytest.approx(names["phi"](t))


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("@jax.jit\ndef H(p):\n    log_p = jnp.log(p)\n    return -(p*log_p).sum(-1)", SHANNON),
        ("H = lambda p: -sum(p_i*math.log(p_i) for p_i in p)", SHANNON),
        ("H = lambda p: -tf.reduce_sum(p*tf.math.log(p))", SHANNON),
        ("def H(p):\n    p = p[p > 0]\n    return np.sum(np.log(p))", "H(p) = sum_{i: p_i > 0}(log(p_i))"),
        ("def phi(t, margin): return F.relu(margin - t)", "phi(t; margin) = max(0, margin - t)"),
        ("phi = lambda t: (t <= 0).astype(np.float32)", "phi(t) = [t <= 0]"),
        ("L = lambda a, y: -(F.one_hot(y, 3)*a).sum()", "L(a, y) = -sum_i(a_i*[y = i])"),
        (
            "L = lambda a, y: F.cross_entropy(a, y, label_smoothing=0.25)",
            "L(a, y) = log(sum_i(exp(a_i))) - 3*a_y/4 - sum_i(a_i)/(4*k)",
        ),
        ("def L(y_true, y_pred): return -np.sum(y_true*np.log(y_pred))", "S(yhat, y) = -sum_i([i = y]*log(yhat_i))"),
        (
            'def L(a, y):\n    r"""The "focal" loss."""\n    ce = F.cross_entropy(a, y, reduction="none")\n'
            "    return (ce**2).mean()",
            "L(a, y) = (log(sum_i(exp(a_i))) - a_y)^2",
        ),
        ("H = lambda p: tf.reduce_sum(p*tf.reduce_max(p, -1))", "H(p) = sum_i(p_i*max_j(p_j))"),
        ("phi <- function(t) ifelse(t<-1, 1, 0)", "phi(t) = [t < -1]"),
        ("phi = @(t) max(0, 1 - t).^2; % squared hinge", HINGE),
        ("function z = phi(t)\n  z = max(0, 1 - t);\n  z = z.^2;\nend", HINGE),
        ("L = @(a, y) a'*a - a(y) - a(1)", "L(a, y) = sum_i(a_i^2) - a_y - a_1"),
        ("phi <- function(t) pmax(0, 1 - t)^2", HINGE),
        ("H <- function(p) {\n  l <- log(p)\n  -sum(p*l)\n}", SHANNON),
        ("g <- function(x) if (x[1] < 0) 0 else x[2]", "g(x) = 0 if x_1 < 0 else x_2"),
        ("H(p) = -sum(p .* log.(p))", SHANNON),
        ("phi(t::Real) = t < 0 ? log(2, 1 - t) : t < 1 ? 1 : 0", "phi(t) = log2(1 - t) if t < 0 else [t < 1]"),
        ("function H(p)\n    1 - maximum(p)\nend", "H(p) = 1 - max_i(p_i)"),
        ("phi[t_] := Log[2, 1 + E^-t] + ArcTan[t]/Pi", "phi(t) = log2(1 + exp(-t)) + atan(t)/pi"),
        ("phi[t_] := Piecewise[{{1 - t, t < 1}}]", "phi(t) = 1 - t if t < 1 else 0"),
        ("H[p_] := -Sum[p[[i]] Log[p[[i]]], {i, k}]", SHANNON),
        (r"f[u_, \[Alpha]_] := If[u < 1, 0, u^\[Alpha]]", "f(u) = 0 if u < 1 else u^alpha"),
        ("phi(t) = E^(-t)", "phi(t) = exp(-t)"),
    ],
    ids=ascii,
)
def test_code_reads_as_the_clean_text(text, clean):
    assert definition_text(read_definition(text)) == definition_text(read_definition(clean))
