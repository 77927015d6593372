"""Inputs that have a rule's shape, but sit at the edge of its side conditions. Values are by hand or by SciPy."""

import math

import numpy as np
import pytest
from derived import digits, run, text, value
from scipy.optimize import linprog

from symfdiv.model.errors import BadInput

OO = np.inf


@pytest.mark.parametrize("body", ["max_j(a_j) - 2*a_y", "sum_{j != y}(max(0, 1 + a_j)) - a_y"])
def test_no_scores_are_best_where_the_risk_is_unbounded(body):
    entropy, link = (run(verb, f"L(a, y) = {body} where sum_j(a_j) = 0", k=3) for verb in ("entropy", "link"))
    assert value(entropy, "9/10,1/20,1/20") == -OO
    assert value(link, "9/10,1/20,1/20") == [OO] * 3
    assert value(link, "1/3,1/3,1/3") == [0] * 3


@pytest.mark.parametrize(
    ("body", "point", "best"),
    [
        ("0 where sum_i(x_i^2) = 1", "0,0,0,0", [0.5] * 4),
        ("0 where sum_i(16*x_i^4) = 1", "0,0,0", [0.5, 0, 0]),
        ("sum_i(x_i^2) where sum_i(x_i^2) >= 4", "0,0,0,0", [1] * 4),
        ("(sum_i(x_i^2) - 1)^2", "0,0,0,0", [0.5] * 4),
        ("sqrt(1 + sum_i(x_i^2))", "-1,0", [-OO, 0]),
        ("-log(sum_i(x_i^2))", "1,2", [OO, OO]),
        ("log(sum_i(exp(x_i)))", "1/2,1/2,0", [OO, OO, -OO]),
        ("log(1 + sum_i(exp(x_i)))", "1/2,0", [0, -OO]),
        ("log(1 + sum_i(exp(x_i)))", "1/2,1/2,0", [OO, OO, -OO]),
    ],
)
def test_maximisers_at_the_origin_and_on_the_boundary(body, point, best):
    assert value(run("derivative", f"g(x) = {body}", inverse=True), point) == pytest.approx(best)


def test_a_maximiser_may_slide_along_the_diagonal_only_if_the_function_is_affine_there():
    level = "log(sum_i(exp(x_i)))"
    assert run("derivative", f"g(x) = {level} + 1/(1 + ({level})^2)", inverse=True).status == "undecided"


@pytest.mark.parametrize(
    ("verb", "definition", "point", "expected"),
    [
        ("entropy", "L(a, y) = sum_j(sqrt(a_j)^4 if j = y else (a_j + 1)^2)", "1/2,1/4,1/4", 2),
        ("entropy", "L(a, y) = sum_j(a_j^2) where all_j(a_j >= 2 or j != y)", "1/2,1/4,1/4", 12),
        ("entropy", "S(q, y) = -log(q_y) where all_j(q_j >= 1/4 or j != y)", "1/8,7/8", np.log(4 * (4 / 3) ** 7) / 8),
        ("entropy", "L(a, y) = sqrt(a_y)^4 + (sum_j(a_j) + 1)^2", "1/2,1/2", 1),
        ("conjugate", "g(x) = sum_i(x_i^r) + max_i(x_i) where r > 1", "-4,-4,r=2", 0),
        ("conjugate", "g(x) = sum_i(sqrt(x_i)^4) + max_i(x_i)", "-4,-4", 0),
        ("conjugate", "g(x) = sum_i(x_i^2) where sum_i(x_i) >= 1, x_i >= 1", "0,4", 3),
        ("conjugate", "g(x) = sum_i(x_i^2) where sum_i(x_i) <= 1, x_i <= -1", "0,4", -6),
        ("conjugate", "g(x) = sum_i(x_i^2) where sum_i(x_i) <= 3, 0 <= x_i <= 1", "1,5", 4.25),
        ("conjugate", "g(x) = sum_i(x_i^2) where sum_i(x_i) <= 3, 0 <= x_i <= 1", "5,5,5,5", 12.75),
        ("conjugate", "g(x) = sum_i(x_i^2) where sum_i(x_i) >= 3, x_i >= 1", "0,0", -4.5),
        ("conjugate", "g(x) = sum_i(x_i^2) where sum_i(x_i) >= 3, x_i >= 1", "0,0,0,0", -4),
        ("conjugate", "g(x) = sum_i(x_i^2) where sum_i(x_i) = -3, x_i >= -1", "0,0,0,0", -2.25),
        ("conjugate", "g(x) = log(exp(x_1) + exp(x_2) + exp(x_3)) where x_3 = 0", "1/3,1/3,7", -np.log(3)),
        ("loss", "H(p) = -exp(3*max_i(p_i))", "0,0,0", [-np.e] * 3),
        ("loss", "H(p) = sum_i(sin(pi*p_i))", "0,10,0", [10, 0, 10]),
        ("link", "L(a, y) = log(sum_j(exp(a_j))) - a_y where a_k = 0", "0,1/3,2/3", [-OO, -np.log(2), 0]),
    ],
)
def test_every_condition_counts(verb, definition, point, expected):
    assert value(run(verb, definition), point) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize(
    ("verb", "definition"),
    [
        ("calibrated", "L(a, y) = sum_j((a_j - 1)^2 if j = y else (a_j + 1)^2) where all_j(a_j >= 2 or j != y)"),
        ("proper", "S(q, y) = -log(q_y) where all_j(q_j >= 1/4 or j != y)"),
    ],
)
def test_a_condition_on_the_true_class_changes_the_verdict(verb, definition):
    assert run(verb, definition, k=3).status == "refuted"


@pytest.mark.parametrize(
    "definition",
    [
        "L(a, y) = sqrt(t - a_y)^2 + sum_j(max(0, a_j - t)^2)/2 where t solves sum_j(max(0, a_j - t)) = 1",
        "L(a, y) = log(sum_j(exp(a_j))) + sqrt(-a_y)^2 where a_k = 0",
    ],
)
def test_no_rule_drops_a_condition_for_being_real(definition):
    assert run("entropy", definition).formula.form == "variational"


@pytest.mark.parametrize("bound", ["p_i <= 1/(k + 1)", "p_i >= 2/3"])
def test_bounds_that_no_number_of_classes_can_meet(bound):
    with pytest.raises(BadInput, match="empty"):
        run("loss", f"H(p) = 1 - sum_i(p_i^2) where {bound}")


def test_a_result_for_every_k_has_no_value_at_one_coordinate():
    with pytest.raises(BadInput, match="at least 2"):
        digits(run("conjugate", "g(x) = (max_i(x_i))^2"), "-1")


def test_a_point_may_name_its_own_number_of_classes_only():
    result = run("loss", "shannon")
    assert value(result, "1,2,k=2") == value(result, "1,2")
    with pytest.raises(BadInput, match="k = 2"):
        value(result, "1,2,k=3")


def test_a_negative_sum_needs_enough_entries():
    with pytest.raises(BadInput, match="at least 3"):
        digits(run("conjugate", "g(x) = sum_i(x_i^2) where sum_i(x_i) = -3, x_i >= -1"), "0,0")


def test_a_variational_prediction_names_one_point():
    predict = run("predict", "H(p) = -p_1^2", k=3)
    assert "sum_j(p_j^2) <= N" in text(predict)
    assert value(predict, 0, 1, 0) == pytest.approx([0, 1, 0])


@pytest.mark.parametrize(
    ("term", "bounds", "lines", "limits"),
    [
        ("abs(x_i)", "", [(1, 0), (-1, 0)], (None, None)),
        ("max(-x_i, 0, 2*x_i - 1)", "", [(-1, 0), (0, 0), (2, -1)], (None, None)),
        ("max(-x_i, x_i/2 - 1/4, 2*x_i - 1)", ", x_i >= 0", [(-1, 0), (0.5, -0.25), (2, -1)], (0, None)),
        ("max(-x_i, x_i/2, 2*x_i - 1)", ", -1 <= x_i <= 1", [(-1, 0), (0.5, 0), (2, -1)], (-1, 1)),
        ("abs(x_i - 1/4)", ", x_i <= 1/2", [(1, -0.25), (-1, 0.25)], (None, 0.5)),
    ],
)
def test_the_multiplier_of_straight_terms_is_at_a_kink(term, bounds, lines, limits):
    conjugate, random = run("conjugate", f"g(x) = sum_i({term}) where sum_i(x_i) = 1{bounds}"), np.random.default_rng(0)
    assert conjugate.formula.form == "closed"
    for k in (2, 3, 5, 9) * 8:
        y = random.integers(-4, 5, k) / random.choice([2, 4])
        rows = np.vstack([np.hstack([slope * np.eye(k), -np.eye(k)]) for slope, _ in lines])
        sides = np.repeat([-offset for _, offset in lines], k)
        found = linprog([*-y, *[1] * k], rows, sides, [[1] * k + [0] * k], [1], [limits] * k + [(None, None)] * k)
        assert value(conjugate, *map(float, y)) == pytest.approx(-found.fun if found.success else OO, abs=1e-8)


@pytest.mark.parametrize("last", ["2", "k-1"])
def test_a_sum_over_some_classes_tells_the_vertices_apart(last):
    shifted = run("loss", f"H(p) = -sum_i(p_i^2) - sum_{{i=1}}^{{{last}}}(p_i^2)", k=3, shift=True)
    assert value(shifted, "0,0,9")[2] == pytest.approx(0, abs=1e-8)
    assert value(shifted, "9,0,0")[0] == pytest.approx(0, abs=1e-8)


def test_a_sum_over_some_classes_has_no_one_shift_for_every_k():
    assert run("loss", "H(p) = -sum_i(p_i^2) - sum_{i=1}^{2}(p_i^2)", shift=True).status == "undecided"


@pytest.mark.parametrize("body", ["exp({A}) where {A} >= 1", "({A} - 1)^(3/2)"])
def test_a_function_of_a_sum_must_be_finite_down_to_the_least_sum(body):
    assert run("conjugate", "g(x) = " + body.format(A="sum_i(x_i^2 + x_i^4)")).status == "undecided"


@pytest.mark.parametrize("k", [None, 3])
@pytest.mark.parametrize(
    ("verb", "definition", "point", "expected"),
    [
        ("derivative", "g(x) = sum_{i < k}((x_{i+1} - x_i)^2)", "1,2,4", [-2, -2, 4]),
        ("derivative", "g(x) = sum_{i > 1}(abs(x_i - x_{i-1}))", "1,2,4", [-1, 0, 1]),
        ("derivative", "g(x) = max_{i < k}(x_{i+1} - x_i)", "1,2,4", [0, -1, 1]),
        ("perspective", "g(x) = sum_{i < k}((x_{i+1} - x_i)^2)", "1,2,4,2", 2.5),
        ("score", "H(p) = -sum_{i < k}((p_{i+1} - p_i)^2)", "1/2,1/3,1/6", [-5 / 18, 1 / 18, 7 / 18]),
        ("score", "H(p) = sum_{i=1}^{k-1}(sqrt(p_i*p_{i+1}))", "1/6,2/3,1/6", [1, 0.5, 1]),
    ],
)
def test_a_neighbouring_entry_stays_inside_its_filter(verb, definition, point, expected, k):
    assert value(run(verb, definition, k=k), point) == pytest.approx(expected)


def test_a_domain_can_be_tested_on_its_own_edge():
    found = run("conjugate", "g(x) = sum_i(x_i*log(x_i/sum_j(x_j))) where x_i >= 0", k=3)
    assert [value(found, point) for point in ("0,-1,0", "-2,-2,-2")] == [OO, 0]


@pytest.mark.parametrize(
    ("verb", "definition", "point", "expected"),
    [
        ("entropy", "H(p) = -sum_i(p_i*log(p_i)) where p_1 > s, 0 < s < 1, k = 3", "1/2,1/2,0,s=1/2", math.log(2)),
        ("entropy", "H(p) = -sum_i(p_i^2) where p_i < 3/4", "3/4,1/4,0", -5 / 8),
        ("perspective", "g(x) = -log(1 - sum_i(x_i^2))", "0,0,0", 0),
        ("perspective", "H(p) = -(sum_i(p_i^2))^2", "0,0,0,0", 0),
        ("perspective", "g(x) = sum_i(1/x_i) where x_i > 0, sum_j(x_j) = c, c > 0", "0,1,1/2,c=2", OO),
        ("conjugate", "g(x) = -sum_i(sqrt(x_i)) where sum_j(x_j) >= 1", "1,-1", OO),
        ("conjugate", "g(x) = -sum_i(sqrt(x_i)) where sum_j(x_j) >= 1", "-1/4,-1/4", 2),
        ("conjugate", "g(x) = sum_i(sqrt(1 + x_i^2)) where sum_j(x_j) = 1", "0,0", -math.sqrt(5)),
        ("conjugate", "g(x) = sum_i(sqrt(1 + x_i^2)) where sum_j(x_j) = 1", "1,-1", 0),
        ("conjugate", "g(x) = sum_i(sqrt(1 + x_i^2)) where sum_j(x_j) = 1", "3,0", OO),
        ("conjugate", "g(x) = sum_i(x_i^2) - max_i(x_i) where k = 3", "1,0,2", 5 / 2),
        ("conjugate", "g(x) = sum_{i <= 2}(x_(i)) where k >= 3", "1,1/2,1/2,0", 0),
        ("conjugate", "g(x) = sum_{i <= 2}(x_(i)) where k >= 3", "3/2,1/2,0", OO),
        ("derivative", "g(x) = sum_{i < k}((x_{i+1} - x_i)^2)", "1,2,4", [-2, -2, 4]),
        ("derivative", "g(x) = sum_i(abs(x_i) + x_i/2 + x_i^2)", "0,1,-1", [0, 3.5, -2.5]),
        ("derivative", "g(x) = sum_i(x_i*log(x_i/w_i)) where w = [1, 2]", "0,2", [-OO, 1]),
        ("entropy", "L(a, p) = sum_y(1/(1 + exp(a_p - a_y))) where k = 2", "1/2,1/2", 1),
        ("link", "L(a, y) = [a_y <= a_(3)] where k >= 3", "1/4,1/4,1/2", [0, -1, 1]),
        ("link", "S(q, y) = -w_y*q_y/sqrt(sum_j(q_j^2)) where w = [2, 1, 1]", "1/3,1/3,1/3", [0.5, 0.25, 0.25]),
        ("entropy", "L(a, y) = log(sum_j([a_j >= a_y]))", "1/4,3/4", math.log(2) / 4),
        ("predict", "H(a) = -sum_i(a_i^2) - a_(1) + max_i(a_i) + a_1", "0,0,0", [2 / 3, 1 / 6, 1 / 6]),
        ("loss", "Omega(a) = max(0, a_1 - 3/4)^2 + max(0, a_2 - 1/2)^2", "0,0", [0, 0]),
        ("conjugate", "g(x) = abs(sum_i(x_i))^(3/2) + max_i(x_i) where x_i >= 0, sum_i(x_i) = 1", "2,0,0", 0),
        ("score", "S(y, t) = -log(y_t)", "1/2,1/4,1/4", [math.log(2), math.log(4), math.log(4)]),
        ("link", "S(y, t) = sum_j((y_j - [j = t])^2)", "1/2,1/4,1/4", [0.5, 0.25, 0.25]),
        ("entropy", "L(a, y) = 2*log(sum_j(exp(a_j))) - a_y", "1/2,1/4,1/4", -OO),
        ("entropy", "L(a, y) = w_y*sum_j(exp(a_j - a_y)) + y where w = [1, 2, 4]", "1/4,1/2,1/4", 2 + 2.5**2),
        ("entropy", "L(a, y) = c*max(0, 1 + a_(2) - a_y) where c > 0, k = 3", "1/2,1/4,1/4,c=3", 1.5),
        ("entropy", "S(p, y) = sum_j(abs(p_j - [j = y])^3)", "1/2,1/2", 1 / 4),
        ("predict", "one-vs-all-hinge", "1,1,0", [0.5, 0.5, 0]),
        ("predict", "one-vs-all-hinge", "3,1,1", [0.5, 0.25, 0.25]),
        ("predict", "weston-watkins", "0,0,0", [1 / 3] * 3),
        ("link", "weston-watkins", "1/3,1/3,1/3", [0, 0, 0]),
        ("score", "weston-watkins", "1/3,1/3,1/3", [2, 2, 2]),
    ],
)
def test_a_rule_is_right_at_the_edge_of_its_shape(verb, definition, point, expected):
    assert value(run(verb, definition), point) == pytest.approx(expected)


def test_all_but_the_least_entry():
    result = run("conjugate", "g(x) = sum_{i <= k - 1}(x_(i))")
    assert text(result).endswith("sum_i(y_i) = k - 1")
    assert (value(result, 1, 0.5, 0.5), value(result, 1.5, 0.5, 0)) == (0, float("inf"))
