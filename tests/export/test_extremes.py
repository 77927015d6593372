"""Rows whose answer is decided far from the largest score: under caps, and in the complement of a softmax."""

import mpmath
import numpy as np
import pytest
from export.harness import INF, computed, loaded
from scipy.special import softmax

pytestmark = pytest.mark.parametrize("to", ["numpy", "torch", "jax"])
WEIGHTED = "H(p) = -sum_i(p_i*log(p_i)) where p_i <= w_i, w = [1/2, 1/4, 1/3, 3/4]"
SHARED = softmax([0, -5]) / 5
CAPPED = {
    "H(p) = -sum_i(p_i^2)/2 where p_i <= 1/2": [1 / 2, 0, 1 / 2, 0],
    "H(p) = -sum_i(p_i*log(p_i)) where p_i <= 2/5": [2 / 5, SHARED[0], 2 / 5, SHARED[1]],
    "H(p) = 0 where p_i <= 1/2, k = 4": [1 / 2, 0, 1 / 2, 0],
    WEIGHTED: [1 / 2, SHARED[0] * 5 / 6, 1 / 3, SHARED[1] * 5 / 6],
}


def run(to, function, rows, labels=None):
    """The values and gradients in float32."""
    labels = None if labels is None else np.array(labels)
    return computed(to, function, np.array(rows, dtype=float), labels, np.ones(()), np.float32)


@pytest.mark.parametrize("text", CAPPED)
def test_too_few_classes_for_the_caps_count_as_a_row_of_zeros(text, to):
    module, rows = loaded(text, to), [[0, 0, 0, 0], [-INF] * 4, [-INF, 2, -INF, -INF], [0, np.nan, 1, 2]]
    for found in (run(to, module.predict, rows)[0], run(to, module.loss, rows, [1] * 4)[0]):
        assert np.isfinite(found[0]).all() and (found[:3] == found[0]).all() and np.isnan(found[3]).all()


@pytest.mark.parametrize("text", CAPPED)
def test_a_capped_class_far_ahead_leaves_the_others_their_digits(text, to):
    p, slope = run(to, loaded(text, to).predict, [[1e9, 0, 3, -5]])
    np.testing.assert_allclose(p[0], CAPPED[text], rtol=0, atol=1e-6)
    assert slope is None or abs(slope).max() < 1e-6


def test_two_capped_classes(to):
    module, rows = loaded("H(p) = -sum_i(p_i^2) where p_i <= 9/10, k = 2", to), [[1, 0], [10, 0], [2, -INF]]
    np.testing.assert_allclose(run(to, module.predict, rows)[0][:, 0], [0.75, 0.9, 0.5], atol=1e-6)
    np.testing.assert_allclose(run(to, module.loss, rows, [1, 1, 0])[0], [0.125, 8.18, -0.5], atol=2e-6)


@pytest.mark.parametrize("count", [7, 41])
@pytest.mark.parametrize("low", [-INF, -1e9])
def test_caps_that_just_reach_one(count, low, to):
    module = loaded(f"H(p) = -sum_i(p_i*log(p_i)) where p_i <= 1/{count}, k >= {count + 1}", to)
    rows = [[*np.linspace(0, 1, count), low, low]]
    np.testing.assert_allclose(run(to, module.predict, rows)[0][0], [1 / count] * count + [0, 0], atol=1e-6)
    assert run(to, module.loss, rows, [0])[0][0] == pytest.approx(1 / 2 + np.log(count), rel=4e-6)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("S(q, y) = log(1 - q_y) - log(q_y)", "loss_of_logits"),
        ("S(q, y) = log(sum_{j != y}(q_j)) - log(q_y)", "loss_of_logits"),
        ("L(a, y) = log(sum_{j != y}(exp(a_j))) - a_y", "loss"),
    ],
)
def test_the_complement_of_a_dominant_class(text, name, to):
    rows = np.array([[30, 0, 3], [1000, 0, 3], [1e9, 0, 3]])
    value, slope = run(to, getattr(loaded(text, to), name), rows, [0, 0, 0])
    np.testing.assert_allclose(value, np.logaddexp(0, 3) - rows[:, 0], rtol=1e-6)
    if slope is not None:
        np.testing.assert_allclose(slope, [[-1, *softmax([0, 3])]] * 3, atol=1e-6)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("L(a, y) = max(0, 1 + max_{j != y}(a_j) - a_y)^2", "loss"),
        ("S(q, y) = sqrt((1 - q_y)/q_y)", "loss_of_logits"),
        ("S(q, y) = log(q_y)^2", "loss_of_logits"),
    ],
)
def test_an_infinite_loss_has_no_nan_in_its_gradient(text, name, to):
    value, slope = run(to, getattr(loaded(text, to), name), [[1, -INF, 0.5], [2, -INF, -INF]], [1, 1])
    assert (value == INF).all() and (slope is None or not np.isnan(slope).any())


def test_a_masked_label_has_no_nan_in_the_gradient_of_a_norm(to):
    loss = loaded("L(a, y) = sqrt(sum_{j != y}(max(0, 1 + a_j - a_y)^2))", to).loss
    value, slope = run(to, loss, [[1, -INF, 0.5], [0, 2, 3]], [1, 0])
    np.testing.assert_allclose(value, [INF, 5], rtol=1e-6)
    assert slope is None or not np.isnan(slope).any()


@pytest.mark.parametrize("text", ["S(q, y) = acos(sqrt(q_y))", "S(q, y) = pi/2 - asin(sqrt(q_y))"])
def test_the_angle_to_a_dominant_class(text, to):
    gaps = np.array([3, 20, 40, 90, 200])
    value, slope = run(to, loaded(text, to).loss_of_logits, [[gap, 0] for gap in gaps], [0] * len(gaps))
    np.testing.assert_allclose(value, np.arctan(np.exp(-gaps / 2)), atol=3e-7)
    if slope is not None:
        np.testing.assert_allclose(slope[:, 1], 1 / (4 * np.cosh(gaps / 2)), atol=3e-7)


@pytest.mark.parametrize("r", [0.5, 1, 1.5])
def test_the_slope_of_a_power_at_a_tiny_probability(r, to):
    loss, q = loaded("S(q, y) = (1 - q_y^r)/r where r > 0", to).loss, np.array([2.0**-10, 2.0**-23, 2.0**-40])
    value, slope = run(to, lambda *given: loss(*given, r=r), np.column_stack([q, 1 - q]), [0] * 3)
    np.testing.assert_allclose(value, (1 - q**r) / r, rtol=1e-6)
    if slope is not None:
        np.testing.assert_allclose(slope[:, 0], -(q ** (r - 1)), rtol=1e-5)


def test_a_loss_with_no_limit_at_a_mask_gives_nan_there(to):
    module = loaded("L(a, y) = log(sum_j(1 + a_j + a_j^2/2)) - log(1 + a_y + a_y^2/2)", to)
    value = run(to, module.loss, [[0, 2, -2], [0, 2, -INF]], [1, 1])[0]
    np.testing.assert_allclose(value, [np.log(7 / 5), np.nan], rtol=1e-6)
    assert "makes its row NaN" in " ".join(module.__doc__.split())


def test_a_kink_at_a_root_of_an_equation(to):
    function, x = loaded("g(x) = max(exp(x), 2 - x - x^3)", to).g, np.array([-1, 0.4, 0.45, 3])
    np.testing.assert_allclose(run(to, function, x)[0], np.maximum(np.exp(x), 2 - x - x**3), rtol=1e-6)


def test_an_activation_that_levels_off_does_not_overflow(to):
    activation = loaded("f(u) = u*log(u/(w*u + 1 - w)) where 0 < w < 1", to).activation
    value = run(to, lambda v: activation(v, w=0.25), [0, 100, 1e9])[0]
    np.testing.assert_allclose(value, [0.75, np.log(4), np.log(4)], rtol=1e-6)


def test_the_root_of_a_quadratic_does_not_cancel(to):
    def least(p):
        b = (1 - 2 * p) * mpmath.exp(8)
        odds = (mpmath.sqrt(b * b + 4 * p * (1 - p)) - b) / (2 - 2 * p)
        return (p * mpmath.log1p(mpmath.exp(8) / odds) + (1 - p) * mpmath.log1p(mpmath.exp(8) * odds)) / 8

    module, points = loaded("phi(t) = log(1 + exp(b*(1 - t)))/b where b > 0", to), [2.0**-27, 0.125, 0.5, 0.875]
    with mpmath.workdps(50):
        wanted = [float(least(mpmath.mpf(p))) for p in points]
    np.testing.assert_allclose(run(to, lambda p: module.entropy(p, b=8), points)[0], wanted, atol=1e-6)


def test_the_logarithm_of_a_double_exponential(to):
    value = run(to, loaded("f(u) = log(cosh(u - 1))", to).f_of_log, [-1e4, 0, 27])[0]
    np.testing.assert_allclose(value, [np.log(np.cosh(1)), 0, np.exp(27)], rtol=1e-6, atol=1e-6)
