"""Losses and predictions for many classes, against SciPy's direct optimisation of the definition."""

import math

import numpy as np
import pytest
from derived import digits, notes, run, text, value
from scipy.optimize import linprog, minimize
from scipy.special import entr, logsumexp

from symfdiv.model.errors import BadInput

W = np.array([1, 2, 3]) / 6
WHERE_W = " where w = [1/6, 1/3, 1/2]"
POINTS = [(0.5, -0.25, 0.125), (0, 0, 0), (2, 2, -1), (-1.5, 0.25, 1)]


def of_generator(f):
    return lambda p: -len(p) * p[-1] * f(p[:-1] / p[-1])


SMOOTH = [
    ("H(p) = -3*sum_i(p_i*log(p_i/w_i))" + WHERE_W, "closed", lambda p: 3 * (entr(p) + p * np.log(W)).sum()),
    ("H(p) = -sum_i(w_i*p_i*log(p_i))" + WHERE_W, "implicit", lambda p: W @ entr(p)),
    ("H(p) = 2 - 3*sum_i(p_i^2)", "closed", lambda p: 2 - 3 * p @ p),
    ("H(p) = sum_i(p_i*(1 - p_i)/w_i)" + WHERE_W, "closed", lambda p: (p * (1 - p) / W).sum()),
    ("H(p) = -sum_i((p_i - w_i)^2)" + WHERE_W, "closed", lambda p: -((p - W) ** 2).sum()),
    ("H(p) = sum_i(sum_{j != i}(p_i*p_j))", "closed", lambda p: 1 - p @ p),
    ("H(p) = p_1*p_2 + 2*p_2*p_3 + 2*p_1*p_3", "closed", lambda p: p[0] * p[1] + 2 * p[2] * (p[0] + p[1])),
    (
        "H(p) = -(p_1 + 2*p_2 + 4*p_3)^2 - (p_1 - p_2)^2",
        "closed",
        lambda p: -((p @ [1, 2, 4]) ** 2) - (p[0] - p[1]) ** 2,
    ),
    ("H(p) = 1 - sum_i(p_i^3)", "implicit", lambda p: 1 - (p**3).sum()),
    ("H(p) = sum_i(p_i^(1/3))", "implicit", lambda p: (p ** (1 / 3)).sum()),
    ("H(p) = -sum_i(1/p_i)/10", "implicit", lambda p: -(0.1 / p).sum()),
    ("H(p) = sum_i(sin(pi*p_i))", "implicit", lambda p: np.sin(np.pi * p).sum()),
    ("H(p) = sum_i(log(1 + p_i))", "implicit", lambda p: np.log1p(p).sum()),
    ("H(p) = -sum_i(p_i*log(p_i) + p_i^2)", "implicit", lambda p: (entr(p) - p * p).sum()),
    ("H(p) = -p_1*log(p_1) - p_2^2 + sqrt(p_3)", "implicit", lambda p: entr(p[0]) - p[1] ** 2 + p[2] ** 0.5),
    ("H(p) = 2*(1 - (sum_i(p_i^3))^(1/3))", "implicit", lambda p: 2 - 2 * np.linalg.norm(p, 3)),
    ("H(p) = -sqrt(sum_i(p_i^2/w_i))" + WHERE_W, "implicit", lambda p: -np.sqrt((p * p / W).sum())),
    ("H(p) = -(sum_i(p_i^2))^2", "implicit", lambda p: -((p @ p) ** 2)),
    ("H(p) = -sqrt(1 + 4*sum_i(p_i^2))", "implicit", lambda p: -np.sqrt(1 + 4 * p @ p)),
    ("H(p) = sqrt(1 - sum_i(p_i^2))", "implicit", lambda p: np.sqrt(abs(1 - p @ p))),
    ("H(p) = 3*log(sum_i(p_i^(2/3)))", "implicit", lambda p: 3 * np.log((p ** (2 / 3)).sum())),
    ("H(p) = (sum_i(sqrt(p_i)))^2", "implicit", lambda p: np.sqrt(p).sum() ** 2),
    ("H(p) = 4/sum_i(1/p_i)", "implicit", lambda p: 4 / (1 / p).sum()),
    ("H(p) = 2*prod_i(p_i^w_i)" + WHERE_W, "implicit", lambda p: 2 * np.prod(p**W)),
    ("H(p) = (p_1*p_2*p_3)^(1/4)", "implicit", lambda p: np.prod(p) ** 0.25),
    ("f(u) = sum_i(u_i*log(u_i))", "implicit", of_generator(lambda u: -entr(u).sum())),
    ("f(u) = sum_i((sqrt(u_i) - 1)^2)", "implicit", of_generator(lambda u: ((u**0.5 - 1) ** 2).sum())),
    ("f(u) = (u_1 - 1)^2 - log(u_2)", "implicit", of_generator(lambda u: (u[0] - 1) ** 2 - np.log(u[1]))),
    ("H(p) = -sqrt(sum_i(p_i^2)) - sum_i(p_i*log(p_i))", "variational", lambda p: entr(p).sum() - np.sqrt(p @ p)),
]


def best(entropy, a, bounds=(1e-12, 1)):
    found = minimize(
        lambda p: -(p @ a) - entropy(p),
        np.full(len(a), 1 / len(a)),
        method="SLSQP",
        jac="3-point",
        bounds=[bounds] * len(a),
        constraints={"type": "eq", "fun": lambda p: p.sum() - 1},
        options={"ftol": 1e-14, "maxiter": 500},
    )
    return -found.fun, found.x


@pytest.mark.parametrize(("definition", "form", "entropy"), SMOOTH, ids=[row[0] for row in SMOOTH])
def test_loss_and_prediction_are_the_optimum(definition, form, entropy):
    loss, predict = run("loss", definition), run("predict", definition)
    assert (loss.status, loss.formula.form) == ("proved", form)
    for point in POINTS:
        a = np.array(point, float)
        top, p = best(entropy, a)
        assert value(loss, *point) == pytest.approx(top - a, abs=1e-6)
        assert value(predict, *point) == pytest.approx(p, abs=1e-4)


@pytest.mark.parametrize(
    ("definition", "entropy", "bounds"),
    [
        ("H(p) = 1 - sum_i(p_i^2) where p_i <= 1/2", lambda p: 1 - p @ p, (0, 0.5)),
        ("H(p) = 1 - sum_i(p_i^2) where p_i >= 1/10", lambda p: 1 - p @ p, (0.1, 1)),
        ("H(p) = -sum_i(p_i*log(p_i)) where 1/10 <= p_i <= 2/5", lambda p: entr(p).sum(), (0.1, 0.4)),
    ],
)
def test_bounds_on_the_probabilities_even_where_the_threshold_is_not_unique(definition, entropy, bounds):
    loss, predict = run("loss", definition), run("predict", definition)
    for point in [*POINTS, (10, 10, 0, 0), (1, 0, 0.5, 0.25)]:
        top, p = best(entropy, np.array(point, float), bounds)
        assert value(loss, *point) == pytest.approx(top - np.array(point), abs=1e-6)
        assert value(predict, *point) == pytest.approx(p, abs=1e-4)


def by_planes(planes, a):
    """The supremum for an entropy that is the least of the linear forms."""
    rows = np.hstack([-np.array(planes, float), np.ones((len(planes), 1))])
    bounds = [(0, 1)] * len(a) + [(None, None)]
    return -linprog([*-a, -1], rows, np.zeros(len(rows)), [[1] * len(a) + [0]], [1], bounds).fun


@pytest.mark.parametrize(
    ("definition", "planes"),
    [
        ("H(p) = 3*(1 - max_i(p_i))", lambda k: 3 - 3 * np.eye(k)),
        ("H(p) = min(1 - max_i(p_i), 1/4)", lambda k: [*(1 - np.eye(k)), [0.25] * k]),
        ("H(p) = min(1 - max_i(p_i), 3/5)", lambda k: [*(1 - np.eye(k)), [0.6] * k]),
        ("H(p) = min(1, 2*(1 - max_i(p_i)))", lambda k: [*(2 - 2 * np.eye(k)), [1] * k]),
        ("H(p) = 1 - max_i(p_i) + p_1", lambda k: 1 - np.eye(k) + np.eye(k)[0]),
        ("H(p) = k*min_i(p_i)", lambda k: k * np.eye(k)),
        ("H(p) = sum_i(min(p_i, 1 - p_i))", lambda k: [*(2 - 2 * np.eye(k)), [1] * k]),
    ],
)
def test_piecewise_linear_entropies_for_every_k(definition, planes):
    loss, random = run("loss", definition), np.random.default_rng(1)
    assert loss.formula.form != "variational"
    for k in (2, 3, 4, 7) * 3:
        a = random.integers(-6, 7, k) / 4
        assert value(loss, *map(float, a)) == pytest.approx(by_planes(planes(k), a) - a, abs=1e-8)


def test_a_smooth_function_of_the_largest_entry():
    loss, caps = run("loss", "H(p) = 1 - (max_i(p_i))^2"), np.linspace(1 / 3, 1, 200001)
    for point in POINTS:
        a = np.sort(point)[::-1]
        top = max(sum(a[i] * np.clip(1 - i * caps, 0, caps) for i in range(3)) + 1 - caps**2)
        assert value(loss, *point) == pytest.approx(top - np.array(point), abs=1e-8)


@pytest.mark.parametrize(
    ("verb", "definition", "formula"),
    [
        ("loss", "H(p) = -sum_i(p_i*log(p_i))", "L(a, y) = log(sum_j(exp(a_j))) - a_y"),
        ("loss", "H(p) = 1 - max_i(p_i)", "L(a, y) = 1 - a_y + max_m((sum_{i <= m}(a_(i)) - 1)/m)"),
        ("predict", "H(p) = -sum_i(p_i*log(p_i))", "p(a, i) = exp(a_i)/sum_j(exp(a_j))"),
    ],
)
def test_the_formulas_of_the_paper(verb, definition, formula):
    assert text(run(verb, definition)) == formula


@pytest.mark.parametrize("alpha", [0.5, 1.5, 3])
def test_a_symbolic_exponent(alpha):
    loss = run("loss", "H(p) = (1 - sum_i(p_i^alpha))/(alpha - 1) where alpha > 0, alpha != 1")
    top, _ = best(lambda p: (1 - (p**alpha).sum()) / (alpha - 1), np.array([0.5, 0, 0]))
    assert float(digits(loss, f"1/2,0,0,alpha={alpha}")[1]) == pytest.approx(top, abs=1e-6)


def test_many_large_scores():
    a = np.random.default_rng(0).integers(-1000, 1000, 500)
    assert value(run("loss", "shannon"), *map(int, a)) == pytest.approx(logsumexp(a) - a)
    # The threshold of the geometric mean exceeds the top score by less than 10^-900.
    assert value(run("loss", "H(p) = k*(prod_i(p_i))^(1/k)"), 1001, *map(int, a))[1:] == pytest.approx(1001 - a)


@pytest.mark.parametrize("definition", ["Omega(p) = sum_i(p_i^2)/2", "H(p) = 1 - sum_i(w_i*p_i^2)" + WHERE_W])
def test_the_shifted_loss_vanishes_at_a_wide_margin(definition):
    loss = run("loss", definition, shift=True)
    assert [value(loss, *map(int, 9 * row))[n] for n, row in enumerate(np.eye(3))] == [0, 0, 0]


def test_no_shift_where_the_entropy_is_infinite_at_a_vertex():
    with pytest.raises(BadInput, match="vertex"):
        run("loss", "H(p) = sum_i(log(p_i))", shift=True)


def test_a_tie_among_predictions_goes_to_the_least_norm():
    predict = run("predict", "H(p) = 1 - max_i(p_i)")
    assert value(predict, 1, 0, -3) == [0.5, 0.5, 0]
    assert "least norm" in notes(predict)


def test_a_cap_states_how_many_classes_it_needs():
    with pytest.raises(BadInput, match="at least 3"):
        digits(run("loss", "H(p) = 1 - sum_i(p_i^2) where p_i <= 1/3"), "0,0")


def test_a_threshold_on_an_irrational_knot():
    loss = run("loss", "H(p) = -sum_i(p_i*log(p_i)) where p_i <= w_i, w = [1/2, 1/2, 1/4]")
    assert value(loss, 3, 0, 0)[1] == pytest.approx(1.5 + 1.5 * np.log(2))


def test_abstention_predicts_alike_for_symbolic_and_for_given_k():
    definition, random = "H(p) = min(1 - max_i(p_i), 1/4)", np.random.default_rng(2)
    general, listed = run("predict", definition), run("predict", definition, k=4)
    for _ in range(40):
        a = [float(x) for x in random.integers(-2, 3, 4) / 2]
        assert value(general, *a) == value(listed, *a)


def test_a_threshold_at_the_edge_of_a_flat_part():
    definition = "H(p) = sum_i(p_i*(1 - p_i)^2) where p_i <= 1/2"
    assert value(run("loss", definition), 1.5, 1, -0.5) == [0, 0.5, 2]
    assert value(run("predict", definition), 1.5, 1, -0.5) == [0.5, 0.5, 0]


def test_a_search_for_the_threshold_that_lands_on_a_knot():
    predict = run("predict", "H(p) = -sum_i(abs(p_i - 1/3) + p_i^2)")
    assert value(predict, 0.25, 0.25, -2) == [0.375, 0.375, 0.25]


def test_the_top_two_entropy_has_a_loss_for_every_k():
    scores, pairs = [1, 0, 2, 3], [(m, n) for m in range(4) for n in range(m)]
    rows = [[*(int(j in pair) for j in range(4)), -1] for pair in pairs]
    best = linprog([*(-a for a in scores), 1], rows, [0] * len(rows), [[1, 1, 1, 1, 0]], [1])
    found = value(run("loss", "H(p) = 1 - p_(1) - p_(2) where k >= 3"), *scores)
    assert found == pytest.approx([1 - best.fun - a for a in scores])


def test_the_focal_loss_has_a_convex_loss_and_a_score():
    def focal(q):
        return -((1 - q) ** 2) * math.log(q)

    scores, q = [1, 0, -1], value(run("link", "focal(2)"), "1/2,1/3,1/6")
    assert value(run("score", "focal(2)"), "1/2,1/3,1/6") == pytest.approx(list(map(focal, q)))
    limits = [{"type": "ineq", "fun": lambda v, n=n: v[3] - scores[n] - focal(v[n])} for n in range(3)]
    limits.append({"type": "eq", "fun": lambda v: sum(v[:3]) - 1})
    least = minimize(lambda v: v[3], [1 / 3] * 3 + [3], bounds=[(1e-6, 1)] * 3 + [(0, 9)], constraints=limits).fun
    assert value(run("loss", "focal(2)"), *scores) == pytest.approx([least - a for a in scores], abs=1e-5)
    p = value(run("predict", "focal(2)"), *scores)
    assert sum(map(float.__mul__, p, map(float, scores))) + value(
        run("entropy", "focal(2)"), f"{p[0]},{p[1]},1-{p[0]}-{p[1]}"
    ) == pytest.approx(least, abs=1e-5)


def test_a_least_value_over_the_multiplier_under_a_root():
    best = 1 + math.sqrt(2)  # of 2 - q + sqrt(q + q^2), at q = 1
    loss = run("loss", "H(q) = sqrt(q_1*(1 + q_1))", k=3)
    assert value(loss, "1,0,2") == pytest.approx([best - 1, best, best - 2])
