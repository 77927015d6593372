"""Sparsity, the separation margin and convexity, against published values and direct optimisation."""

import numpy as np
import pytest
from scipy.optimize import minimize
from sympy import Rational, Symbol

from symfdiv.catalog import resolve
from symfdiv.model.errors import Undecided
from symfdiv.model.sentence import say
from symfdiv.model.terms import substitute
from symfdiv.render.prose import Prose
from symfdiv.theory.entropy import entropy
from symfdiv.theory.loss import predict
from symfdiv.theory.shape import convex
from symfdiv.theory.sparsity import separation_margin, sparse


def margin_of(text, k=None):
    return separation_margin(entropy(resolve(text, k=k)))


def sparsity_of(text, k=None):
    definition = resolve(text, k=k)
    return sparse(entropy(definition), lambda: predict(definition))


def written(term):
    return Prose()(say("{}", term))


@pytest.mark.parametrize(
    ("name", "value", "holds"),
    [
        ("entmax", "1/(alpha - 1)", "alpha > 1"),
        ("sparsemax", "1", "0 = 0"),
        ("norm-entropy", "1", "0 = 0"),
        ("squared-norm-entropy", "1", "0 = 0"),
        ("power-hinge", "2^r", "0 = 0"),
        ("lee-lin-wahba", "k/(k - 1)", "0 = 0"),
        ("vajda", "4", "alpha = 1"),
    ],
)
def test_margins_for_every_k_and_parameter(name, value, holds):
    found = margin_of(name)
    assert (found.status, written(found.value), written(found.holds)) == ("proved", value, holds)


@pytest.mark.parametrize("name", ["shannon", "renyi", "burg", "geometric-mean", "semicircle", "exponential", "kl"])
def test_an_infinite_slope_means_no_margin_and_no_zeros(name):
    assert (margin_of(name).status, margin_of(name).value, sparsity_of(name).status) == ("refuted", None, "refuted")


def loss_at_lead(h, k, label, lead):
    """The Fenchel-Young loss where the label's score leads all others by this much."""
    vertex, rng = np.eye(k)[label], np.random.default_rng(0)

    def shortfall(weights):
        p = np.abs(weights) / np.abs(weights).sum()
        return h(vertex) - h(p) + lead * (1 - p[label])

    starts = [vertex + size * rng.random(k) for size in (0.001, 0.01, 0.1, 1)]
    return -min(minimize(shortfall, x, method="Nelder-Mead", options={"fatol": 1e-12}).fun for x in starts)


@pytest.mark.parametrize(
    ("text", "k", "h"),
    [
        ("tsallis(3)", 4, lambda p: (1 - (p**3).sum()) / 2),
        ("crammer-singer", 3, lambda p: min(1, 2 * (1 - p.max()))),
        ("H(p) = 1 - p_(1) - p_(2)", 4, lambda p: 1 - np.sort(p)[-2:].sum()),
        ("H(p) = 1 - p_1^2 - 3*p_2^2 - p_3^2 + p_3", 3, lambda p: 1 - p @ ([1, 3, 1] * p) + p[2]),
        ("H(p) = min(p_1 + 2*p_2, 3*p_3 + p_1, p_2 + p_3)", 3, lambda p: ([[1, 2, 0], [1, 0, 3], [0, 1, 1]] @ p).min()),
        ("H(p) = p - p^3", 2, lambda p: p[0] - p[0] ** 3),
    ],
)
def test_the_margin_is_the_least_lead_with_no_loss(text, k, h):
    margin = float(margin_of(text, k).value)
    assert max(loss_at_lead(h, k, label, margin) for label in range(k)) < 1e-9
    assert max(loss_at_lead(h, k, label, 0.9 * margin) for label in range(k)) > 1e-4


def test_a_margin_for_every_k_is_that_of_each():
    general = margin_of("label-smoothing").value
    at_five = substitute(general, {Symbol("k"): Rational(5), Symbol("epsilon"): Rational(1, 10)})
    assert float(at_five) == pytest.approx(0.9 * np.log(0.92 / 0.02))


@pytest.mark.parametrize(
    ("text", "k"),
    [("pearson", None), ("H(p) = sqrt(p_1*p_2)", 3), ("H(p) = -sum_i((1 - p_i)*log(1 - p_i))", 3)],
)
def test_zeros_need_no_margin(text, k):
    assert (sparsity_of(text, k).status, margin_of(text, k).status) == ("proved", "refuted")


def test_sparsity_may_depend_on_a_parameter_or_on_k():
    assert written(sparsity_of("tsallis").holds) == "alpha > 1"
    assert written(sparsity_of("H(p) = -sum_i((1 - p_i)*log(1 - p_i))").holds) == "k != 2"


def test_what_is_not_proved_is_undecided():
    with pytest.raises(Undecided, match="given k"):
        margin_of("H(p) = p_1 - sum_i(p_i^2)")
    with pytest.raises(Undecided, match="kink"):
        margin_of("H(p) = min(2*p_2, p_3)", 3)


@pytest.mark.parametrize(
    ("name", "status", "holds"),
    [
        ("hinge", "proved", "0 = 0"),
        ("crammer-singer", "proved", "0 = 0"),
        ("alpha-loss", "proved", "alpha < 1"),
        ("ramp", "refuted", "0 = 1"),
        ("spherical", "refuted", "0 = 1"),
    ],
)
def test_convexity(name, status, holds):
    found = convex(resolve(name))
    assert (found.status, written(found.holds)) == (status, holds)


def test_a_loss_that_is_not_convex_shows_three_points():
    found = convex(resolve("sigmoid"))
    a, b, c = map(float, found.steps[0].sentence.slots[0].slots[4:7])
    left, middle, right = (1 / (1 + np.exp(t)) for t in (a, b, c))
    assert (c - a) * middle > (c - b) * left + (b - a) * right


@pytest.mark.parametrize(("text", "k"), [("focal", None), ("focal(2)", 3)])
def test_a_rule_that_falls_from_infinity_is_never_sparse(text, k):
    assert (sparsity_of(text, k).status, margin_of(text, k).status) == ("refuted", "refuted")


def test_a_rule_that_is_finite_at_zero_is_not_taken_for_one():
    assert written(margin_of("S(q, y) = exp(-q_y) + (1 - q_y)^4", 2).value) == "2 - exp(-1)"


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("L(z, y) = softplus(z) - y*z", "proved"),
        ("L(a, y) = a_1^2 + a_2^2 if y = 1 else a_1^2 - a_2^2", "refuted"),
        ("S(q, y) = -y*log(q) + (1 - y)*q^2", "proved"),
    ],
)
def test_a_loss_with_a_formula_for_each_label_is_convex_if_each_is(text, status):
    assert convex(resolve(text)).status == status


def test_capped_sparsemax_is_sparse_though_its_domain_has_no_vertex():
    """The scores (1, 1, -9) are projected onto (1/2, 1/2, 0)."""
    assert sparsity_of("H(p) = -sum_i(p_i^2) where p_i <= 1/2", k=3).status == "proved"
