"""Thresholds converge on scores that are made to be slow, against a long bisection."""

from functools import cache

import numpy as np
import pytest
from export.harness import INF, library, loaded

K = 32000
RANDOM = np.random.default_rng(0)
ROWS = np.float32(
    [
        RANDOM.normal(size=K),
        RANDOM.normal(size=K) * 1e-4,
        np.zeros(K),
        np.where(np.arange(K) == 7, 0.9, RANDOM.normal(size=K) * 1e-6),
        -np.geomspace(1e-30, 1e9, K),
        -1 + np.geomspace(1, 1e-7, K),
        -np.linspace(0, 1, K),
        np.where(RANDOM.random(K) < 0.99, -INF, RANDOM.normal(size=K)),
        1e9 + 64 * RANDOM.integers(3, size=K),
    ]
)


@cache
def tsallis(alpha):
    """The prediction and the loss of label 0, in float64."""
    z = np.float64(ROWS) - ROWS.max(-1, keepdims=True)
    low, high = np.full((len(z), 1), -alpha / (alpha - 1)), np.zeros((len(z), 1))
    for _ in range(50):
        t = (low + high) / 2
        p = np.maximum(0, (alpha - 1) * (z - t) / alpha) ** (1 / (alpha - 1))
        low, high = np.where(p.sum(-1, keepdims=True) > 1, (t, high), (low, t))
    return p, np.float64(t[:, 0] - z[:, 0] + (p**alpha).sum(-1) + 1 / (alpha - 1))


@pytest.mark.parametrize("to", ["numpy", "torch", "jax"])
@pytest.mark.parametrize("alpha", [2.0, 1.5, 1.3, 1.1])
def test_adversarial_scores_converge(alpha, to):
    module, wanted = loaded("tsallis", to), tsallis(alpha)
    scores = library("torch").tensor(ROWS) if to == "torch" else ROWS
    p, loss = np.asarray(module.predict(scores, alpha=alpha)), np.asarray(module.loss(scores, 0, alpha=alpha))
    eps = np.finfo(np.float32).eps
    np.testing.assert_allclose(p, wanted[0], rtol=0, atol=8 * eps)
    np.testing.assert_allclose(np.float64(p).sum(-1), 1, rtol=0, atol=16 * eps)
    np.testing.assert_allclose(loss, wanted[1], rtol=16 * eps, atol=16 * eps)


@pytest.mark.parametrize("row", range(len(ROWS)))
@pytest.mark.parametrize("alpha", [2, 1.5])
def test_a_wide_row_is_solved_on_its_leaders_only_if_they_suffice(alpha, row):
    torch, module = library("torch"), loaded(f"tsallis({alpha})", "torch")
    scores = torch.tensor(ROWS[row], requires_grad=True)
    (loss := module.loss(scores, 0)).backward()
    p, wanted = (part[row] for part in tsallis(alpha))
    np.testing.assert_allclose(scores.grad, p - (np.arange(K) == 0), rtol=0, atol=1e-6)
    assert loss.item() == pytest.approx(wanted, rel=2e-6, abs=2e-6)


def test_the_jacobian_of_a_wide_sparse_prediction():
    torch, predict = library("torch"), loaded("gini", "torch").predict
    scores = torch.tensor(ROWS[0, :9001])
    scores[-1] = scores.max()  # beyond the last whole group
    p = predict(scores.requires_grad_())
    (slope,), kept = torch.autograd.grad(p[-1], scores), (p > 0).numpy()
    np.testing.assert_allclose(slope, kept * ((np.arange(9001) == 9000) - 1 / kept.sum()) / 2, atol=1e-6)
    assert "_on_leaders" in predict.__code__.co_names and 1 < kept.sum() < 64


@pytest.mark.parametrize(
    ("text", "setting"),
    [
        ("shannon", {}),
        ("tsallis", {"alpha": 0.5}),
        ("tsallis", {"alpha": 4}),
        ("renyi", {"alpha": 0.99}),
        ("squared-norm-entropy", {"r": 1.1}),
        ("burg", {}),
        ("fermi-dirac", {}),
        ("semicircle", {}),
        ("geometric-mean", {}),
    ],
)
def test_other_predictions_sum_to_one_and_keep_the_order(text, setting):
    p = loaded(text, "numpy").predict(np.float64(ROWS), **setting)
    np.testing.assert_allclose(p.sum(-1), 1, rtol=0, atol=1e-11)
    assert np.diff(np.take_along_axis(p, np.argsort(ROWS), -1)).min() > -1e-15
