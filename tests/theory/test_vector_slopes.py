"""Derivatives, scoring rules and maximisers at ties between kinks."""

import math
from fractions import Fraction
from itertools import combinations, product

import pytest
from derived import notes, run, value

OO = math.inf

HUBER = "H(p) = -sum_i(min(p_i, 3/5)^2/2 + 3/5*max(0, p_i - 3/5))"


CONVEX = {
    "sum_i(max(x_i, x_1))": lambda x: sum(max(t, x[0]) for t in x),
    "sum_i(sum_j(max(x_i, x_j)))": lambda x: sum(map(max, product(x, x))),
    "sum_i(min(abs(x_i), 1)^2/2 + max(0, abs(x_i) - 1))": lambda x: sum(
        t * t / 2 if abs(t) < 1 else abs(t) - 0.5 for t in x
    ),
    "sum_i(max(0, x_i) + log(1 + exp(-abs(x_i))))": lambda x: sum(math.log(1 + math.exp(t)) for t in x),
    "max(x_1, x_2) + log(1 + exp(-abs(x_1 - x_2))) + x_k": lambda x: math.log(math.exp(x[0]) + math.exp(x[1])) + x[2],
    "max_i(x_i) + log(sum_j(exp(x_j - max_i(x_i))))": lambda x: math.log(sum(map(math.exp, x))),
    "max(x_1, max_i(x_i)) - max_i(x_i) + sum_i(x_(i))": sum,
    "max(x_1 + x_k, 2*x_2) + min(x_1 + x_k, 2*x_2)": lambda x: x[0] + x[2] + 2 * x[1],
    "max_i(abs(x_i)) - max(max_i(x_i), -min_i(x_i))": lambda x: 0,
    "2*max_i(x_i) + x_(2) + max(x_1, x_k)": lambda x: 2 * max(x) + sorted(x)[1] + max(x[0], x[2]),
    "sum_i(abs(x_i) if x_i >= 0 else x_i)": sum,
    "sum_i(abs(max(x_i, 0) + min(x_i, 0))^2) + abs(max(x_1, 0) - x_1)": lambda x: dot(x, x) + max(0, -x[0]),
    "sum_i(x_i*sign(x_i) - 2*max(0, -x_i))": sum,
    "sum_{i: x_i != 0}(exp(x_i) - 1)": lambda x: sum(math.exp(t) - 1 for t in x),
}


CONCAVE = {
    "sum_i(min(p_i, p_k))": lambda p: sum(min(x, p[2]) for x in p),
    "1 - max_i(p_i) - p_(2)/2": lambda p: 1 - max(p) - sorted(p)[1] / 2,
    "sum_{i<j}(min(p_i, p_j))": lambda p: sum(map(min, combinations(p, 2))),
    "-sum_i(min(p_i, 1/2)^2/2 + max(0, p_i - 1/2)/2)": lambda p: (
        -sum(x * x / 2 if x < 0.5 else x / 2 - 1 / 8 for x in p)
    ),
    "abs(p_1 - 1/2) - abs(p_2 + p_3 - 1/2) - sum_i(p_i^2) where k = 3": lambda p: -sum(x * x for x in p),
}


def dot(first, second):
    return sum(a * b for a, b in zip(first, second, strict=True))


@pytest.mark.parametrize("formula", CONVEX)
def test_a_derivative_at_ties_is_a_subgradient(formula):
    result, function = run("derivative", f"g(x) = {formula}"), CONVEX[formula]
    grid = list(product((-1, 0, 1), repeat=3))
    for x in (*grid, (3, 1, 2)):
        slope = value(result, *x)
        for step in grid:
            near = [a + b / 1000 for a, b in zip(x, step, strict=True)]
            assert function(near) >= function(x) + dot(slope, step) / 1000 - 1e-12, x


@pytest.mark.parametrize("formula", CONCAVE)
def test_a_score_at_ties_is_a_supergradient(formula):
    result, entropy = run("score", f"H(p) = {formula}"), CONCAVE[formula]
    grid = [tuple(Fraction(n, 12) for n in (a, b, 12 - a - b)) for a in range(13) for b in range(13 - a)]
    for q in grid:
        scores = value(result, *q)
        assert dot(scores, q) == pytest.approx(float(entropy(q)))
        assert all(dot(scores, p) >= entropy(p) - 1e-12 for p in grid), q


def test_kinks_that_cancel_refute_no_calibration():
    assert run("calibrated", HUBER, k=3).status != "refuted"


def test_a_threshold_has_a_derivative():
    result = run("derivative", "g(x) = t where t solves sum_i(max(0, x_i - t)) = 1")
    assert value(result, "1,1/2,-1") == [0.5, 0.5, 0]
    for threshold in ("solves sum_i(max(0, x_i - t)) = 1", "= max_m((sum_{i <= m}(x_(i)) - 1)/m)"):
        sparsemax = run("derivative", f"g(x) = t + sum_j(max(0, x_j - t)^2)/2 where t {threshold}")
        assert value(sparsemax, "1,1/2,-1") == pytest.approx([0.75, 0.25, 0])


def test_a_derivative_tells_of_jumps():
    assert "no derivative" in notes(run("derivative", "g(x) = sum_i([x_i > 0])"))
    assert "no derivative" not in notes(run("derivative", "g(x) = sum_i(x_i^2*[x_i > 0])"))


def test_a_product_has_a_derivative_where_a_factor_vanishes():
    assert value(run("derivative", "g(x) = prod_i(x_i)"), "0,1,2") == [2, 0, 0]


def test_a_variational_maximiser_has_the_least_norm():
    result = run("derivative", "g(x) = log(sum_i(exp(x_i))) + sum_i(sum_j((x_i - x_j)^4))", inverse=True)
    assert sum(value(result, "1/2,1/3,1/6")) == pytest.approx(0, abs=1e-8)
    assert value(result, "1,1,1") == [OO] * 3


def test_the_maximiser_of_a_minimum_is_that_of_its_best_part():
    result = run("derivative", "g(x) = sum_i(x_i^2) - max_i(x_i)", k=2, inverse=True)
    assert value(result, "0,1") == [0, 1]
    assert value(result, "1,1") in ([1, 0.5], [0.5, 1])


def test_an_entry_that_a_filter_leaves_out_may_lie_where_the_term_is_not_real():
    result = run("derivative", "g(x) = -sum_{i != 1}(sqrt(1 - x_i^2))")
    assert value(result, "2,3/5") == pytest.approx([0, 0.75])


@pytest.mark.parametrize(
    ("verb", "definition", "point", "expected"),
    [
        ("derivative", "g(x) = norm(x - 1)", "1,1", [0, 0]),
        ("derivative", "g(x) = norm(x, r) where r > 1", "0,0,r=3", [0, 0]),
        ("derivative", "g(x) = sqrt(sum_i((x_i - sum_j(x_j)/k)^2))", "1,1,1", [0, 0, 0]),
        ("derivative", "g(x) = norm(x - 1) + sum_i(x_i^2)", "1,1", [2, 2]),
        ("score", "H(p) = 2 - norm(p - 1/k)", "1/3,1/3,1/3", [2, 2, 2]),
    ],
)
def test_a_norm_adds_no_slope_where_it_vanishes(verb, definition, point, expected):
    result = run(verb, definition)
    assert value(result, point) == expected
    assert "one of them" in notes(result)
