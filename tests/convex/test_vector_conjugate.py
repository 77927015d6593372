"""Conjugates in several variables. At a gradient y = g'(x), Fenchel's equality gives the value and the maximiser."""

import numpy as np
import pytest
from derived import run, text, value
from numpy import exp, log, sqrt
from scipy.optimize import minimize

from symfdiv.model.errors import BadInput

POSITIVE = [(0.25, 0.5), (0.4375, 0.125)]
ANYWHERE = [*POSITIVE, (-1.5, 0.75), (-0.25, -2)]
LONG = [(0.25, -0.5, 0.125), (0.125, 0.25, -0.25, 0.5)]
CURVED = [
    ("2*x_1^2 - x_1*x_2 + x_2^2 + x_1", lambda x: 2 * x[0] ** 2 - x[0] * x[1] + x[1] ** 2 + x[0], ANYWHERE),
    ("exp(x_1 + x_2) + (x_1 - x_2)^2", lambda x: exp(x[0] + x[1]) + (x[0] - x[1]) ** 2, ANYWHERE),
    ("exp(x_1) + exp(x_2) + exp(-x_1 - x_2)", lambda x: exp(x).sum() + exp(-x.sum()), ANYWHERE),
    ("log(2 + exp(x_1) + exp(x_1 + 2*x_2))", lambda x: log(2 + exp(x[0]) + exp(x[0] + 2 * x[1])), ANYWHERE),
    ("log(exp(x_1) + exp(x_2) + 3*exp(-x_1 - x_2))", lambda x: log(exp(x).sum() + 3 * exp(-x.sum())), ANYWHERE),
    ("-log(x_1) - log(x_2) - log(1 - x_1 - x_2)", lambda x: -log(x).sum() - log(1 - x.sum()), POSITIVE),
    ("x_1^2 + x_2^2 - log(x_1 + x_2)", lambda x: x @ x - log(x.sum()), POSITIVE),
    ("sqrt(1 + x_1^2 + x_1*x_2 + x_2^2)", lambda x: sqrt(1 + x @ x + x[0] * x[1]), ANYWHERE),
    ("1/(x_1*x_2) where x_1 > 0, x_2 > 0", lambda x: 1 / x.prod(), POSITIVE),
    ("-x_1^(1/3)*x_2^(1/4)", lambda x: -(x[0] ** (1 / 3)) * x[1] ** 0.25, POSITIVE),
    ("-log(x_2 - x_1^2)", lambda x: -log(x[1] - x[0] ** 2), POSITIVE[:1]),
    ("x_1^2/x_2 + x_2^2 where x_2 > 0", lambda x: x[0] ** 2 / x[1] + x[1] ** 2, POSITIVE),
    ("(x_1^2 + x_2^2)^2 + exp(x_3)", lambda x: (x[:2] @ x[:2]) ** 2 + exp(x[2]), LONG[:1]),
    ("sum_i(cosh(x_i))", lambda x: np.cosh(x).sum(), LONG),
    ("(sum_i(abs(x_i)^3))^(2/3)", lambda x: np.linalg.norm(x, 3) ** 2, LONG),
    ("(sum_i((x_i - 1)^2))^(3/2)", lambda x: np.linalg.norm(x - 1) ** 3, LONG),
    ("-sqrt(1 - sum_i(x_i^2))", lambda x: -sqrt(1 - x @ x), LONG),
    ("2*log(1 + sum_i(exp(x_i/2)))", lambda x: 2 * log(1 + exp(x / 2).sum()), LONG),
    ("(sum_i(exp(x_i)))^2", lambda x: exp(x).sum() ** 2, LONG),
    ("(sum_i(cosh(x_i)))^2", lambda x: np.cosh(x).sum() ** 2, [*LONG, (0, 0)]),
    ("(sum_i(x_i^2 + abs(x_i)))^2", lambda x: (x @ x + abs(x).sum()) ** 2, [*LONG, (0, 0)]),
    ("exp(sum_i(x_i*log(x_i)))", lambda x: np.prod(x**x), POSITIVE),
    ("log(1 + sum_i(exp(-x_i)))", lambda x: log(1 + exp(-x).sum()), LONG),
    ("x_1^2 + x_2^4 where x_1 <= 1, x_2 <= 1", lambda x: x[0] ** 2 + x[1] ** 4, ANYWHERE),
    ("sum_i(x_i^(2*i)) where k = 2", lambda x: x[0] ** 2 + x[1] ** 4, ANYWHERE),
    ("sum_i(x_i^2) + (sum_i(x_i))^2", lambda x: x @ x + x.sum() ** 2, LONG),
    ("sum_i(x_i^2) + exp(sum_i(x_i))", lambda x: x @ x + exp(x.sum()), LONG),
    (
        "sum_i(x_i*log(x_i)) + (1 - sum_i(x_i))*log(1 - sum_i(x_i))",
        lambda x: x @ log(x) + (1 - x.sum()) * log(1 - x.sum()),
        POSITIVE,
    ),
    ("-sum_i(log(x_i)) - log(1 - sum_i(x_i))", lambda x: -log(x).sum() - log(1 - x.sum()), POSITIVE),
    ("sum_i(1/x_i) + (sum_i(x_i))^2 where x_i > 0", lambda x: (1 / x).sum() + x.sum() ** 2, POSITIVE),
    ("sum_i(x_i^4) + exp(sum_i(x_i))", lambda x: (x**4).sum() + exp(x.sum()), LONG),
    ("sum_i(exp(x_i)) + (sum_i(x_i))^2 where sum_i(x_i) <= 1", lambda x: exp(x).sum() + x.sum() ** 2, LONG),
    (
        "sum_i(x_i^2) + sqrt(1 + (sum_i(x_i))^2)/2 where k = 3",
        lambda x: x @ x + np.sqrt(1 + x.sum() ** 2) / 2,
        [(1, 2, -0.5), (-3, 0.25, 0.5)],
    ),
    ("sum_i(exp(x_i)) + 2*max_i(x_i)", lambda x: exp(x).sum() + 2 * x.max(), LONG),
    ("sum_i(cosh(x_i)) - min_i(x_i)", lambda x: np.cosh(x).sum() - x.min(), LONG),
    ("sum_i(x_i^2) + max_i(abs(x_i))", lambda x: x @ x + abs(x).max(), LONG),
    ("(sum_i(x_i^2))^(3/2) + sum_i(abs(x_i))/2", lambda x: (x @ x) ** 1.5 + abs(x).sum() / 2, LONG),
]


@pytest.mark.parametrize(
    ("body", "point", "best"),
    [
        ("min_i(x_i) where abs(x_i) <= 1, sum_i(x_i) = 0, k = 3", "7/5,7/5,3/2", [(-1, 0, 1), (0, -1, 1)]),
        ("-abs(x_1 - x_2) where 0 <= x_i, x_i <= 1, k = 2", "0,0", [(1, 0), (0, 1)]),
        ("min(abs(x_1 - 2), abs(x_1 + 1)) + abs(x_2)", "0,1/2", [(-1, 0)]),
        ("0 where abs(x_1) + abs(x_2) = 1", "1,0", [(1, 0)]),
    ],
)
def test_the_maximiser_of_a_function_that_is_not_convex_is_no_mixture(body, point, best):
    assert tuple(value(run("derivative", f"g(x) = {body}", inverse=True), point)) in best


def gradient(function, x):
    return np.array([function(x + step) - function(x - step) for step in 1e-6 * np.eye(len(x))]) / 2e-6


@pytest.mark.parametrize(("body", "function", "points"), CURVED, ids=[row[0] for row in CURVED])
def test_fenchels_equality(body, function, points):
    conjugate, maximiser = run("conjugate", f"g(x) = {body}"), run("derivative", f"g(x) = {body}", inverse=True)
    assert conjugate.status == "proved"
    assert conjugate.formula.form != "variational"
    for x in map(np.array, points):
        y = gradient(function, x)
        assert value(conjugate, *map(float, y)) == pytest.approx(x @ y - function(x), abs=1e-6)
        assert value(maximiser, *map(float, y)) == pytest.approx(x, abs=1e-5)


@pytest.mark.parametrize(
    ("body", "inside", "outside"),
    [
        ("sqrt(x_1^2 + x_1*x_2 + x_2^2)", ["1,1/2", "0,0"], ["1,1", "1,0"]),
        ("(sum_i(abs(x_i)^3))^(1/3)", ["1,0,0", "1/2,-1/2"], ["3/4,3/4"]),
        ("max(0, max_i(x_i))", ["0,0", "1/2,1/2,0"], ["1,1/10", "-1/10,1/2"]),
        ("-(prod_i(x_i))^(1/k) where x_i >= 0", ["-1/2,-1/2", "-1,-1/3,-1/9"], ["0,-9", "-1/3,-1/3,-1/4"]),
        ("-1/sum_i(1/x_i) where x_i > 0", ["0,-1", "-1/4,-1/4"], ["-1/5,-1/4", "1,-9"]),
        ("-(sum_i(sqrt(x_i)))^2", ["-2,-2"], ["0,-9", "-2,-2,-9"]),
        ("(x_1^2 + x_2^2)/x_3 where x_3 > 0", ["2,0,-1", "0,0,0"], ["2,1,-1"]),
        ("x_2*exp(x_1/x_2) where x_2 > 0", ["0,0", "1,1"], ["-1,-9", "1,11/10"]),
        ("sum_i(x_i^2)/sum_i(x_i) where x_i > 0", ["1,-9", "1/2,1/2"], ["1,1", "11/10,-9"]),
        ("sqrt(sum_i(x_i^2)) + sum_i(abs(x_i))", ["-2,1", "8/5,-9/5"], ["-2,11/10"]),
        ("0 where sqrt(x_1^2 + x_2^2) <= x_3", ["3,4,-5"], ["3,4,-4"]),
        ("sum_{i < k}(x_i^2)/x_k where x_k > 0", ["2,0,-1"], ["2,1,-1"]),
        ("sum_{i <= 2}(x_(i))", ["1,1/2,1/2"], ["3/2,1/2,0", "1,0,0"]),
        ("sum_{i <= 2}(x_(i)) where x_i != 0", ["1,1/2,1/2"], ["1/2,1/2,1/2"]),
    ],
)
def test_a_homogeneous_function_has_an_indicator(body, inside, outside):
    conjugate = run("conjugate", f"g(x) = {body}")
    assert [value(conjugate, point) for point in inside + outside] == [0] * len(inside) + [np.inf] * len(outside)


@pytest.mark.parametrize(
    ("body", "function", "bounds", "constraint"),
    [
        ("sum_i(x_i^2) where sum_i(x_i) = 2", lambda x: x @ x, None, ("eq", lambda x: x.sum() - 2)),
        ("sum_i(exp(x_i)) where sum_i(x_i) = 0", lambda x: exp(x).sum(), None, ("eq", np.sum)),
        ("sum_i(x_i*log(x_i)) where sum_i(x_i) <= 1", lambda x: x @ log(x), 1e-9, ("ineq", lambda x: 1 - x.sum())),
        (
            "3*log(sum_i(exp(x_i))) where sum_i(x_i) = 2",
            lambda x: 3 * log(exp(x).sum()),
            None,
            ("eq", lambda x: x.sum() - 2),
        ),
        ("x_1^2 + x_2^4 where x_1 + x_2 = 0", lambda x: x[0] ** 2 + x[1] ** 4, None, ("eq", np.sum)),
        ("sum_i(x_i^4) where sum_i(x_i) >= 1", lambda x: (x**4).sum(), None, ("ineq", lambda x: x.sum() - 1)),
        ("-sum_i(log(x_i)) where sum_i(i*x_i) = 1", lambda x: -log(x).sum(), 1e-9, ("eq", lambda x: x @ [1, 2] - 1)),
        ("x_1^2 + x_1*x_2 + x_2^2 where x_1 >= 0, x_2 >= 0", lambda x: x @ x + x.prod(), 0, ("ineq", np.sum)),
        (
            "0 where x_1^2 + x_1*x_2 + x_2^2 <= 1 + x_1",
            lambda x: 0,
            None,
            ("ineq", lambda x: 1 + x[0] - x @ x - x.prod()),
        ),
    ],
)
def test_constraints(body, function, bounds, constraint):
    conjugate = run("conjugate", f"g(x) = {body}")
    assert conjugate.formula.form != "variational"
    for y in [*ANYWHERE, (3, 1)]:
        direct = minimize(
            lambda x, y=y: function(x) - x @ y,
            [0.3, 0.3],
            method="SLSQP",
            bounds=[(bounds, None)] * 2,
            constraints=dict(zip(("type", "fun"), constraint, strict=True)),
            options={"ftol": 1e-13},
        )
        assert value(conjugate, *y) == pytest.approx(-direct.fun, abs=1e-6)


@pytest.mark.parametrize(
    ("body", "formula"),
    [
        ("log(sum_i(exp(x_i)))", "sum_i(y_i*log(y_i)) where y_i >= 0, sum_i(y_i) = 1"),
        ("(sum_i(abs(x_i)))^2/2", "(max_i(abs(y_i)))^2/2"),
        ("x_1^2/2 + 2*x_1*x_2 + 2*x_2^2", "y_1^2/2 where y_2 = 2*y_1"),
        ("log(sum_i(exp(x_i)) - 1)", "oo where y in R^k"),
        ("sum_i((x_i - sum_j(x_j)/k)^2)/k", "k*sum_i(y_i^2)/4 where sum_i(y_i) = 0"),
        ("sum_i(x_i*log(x_i/sum_j(x_j))) where x_i > 0", "0 where sum_i(exp(y_i)) <= 1"),
        (
            "exp(x_1 + x_2^2)",
            "0 if y_1 = 0 else y_2^2/(4*y_1) - y_1 + y_1*log(y_1) where (y_1 = 0 and y_2 = 0) or y_1 > 0",
        ),
        ("0 where x_1^2 + 4*x_2^2 <= 1", "sqrt(y_1^2 + y_2^2/4)"),
    ],
)
def test_formulas_read_as_in_a_book(body, formula):
    assert text(run("conjugate", f"g(x) = {body}")) == f"g*(y) = {formula}"


def test_the_printed_domain_keeps_the_apex_of_a_cone():
    printed = text(run("conjugate", "g(x) = 0 where x_1^2 <= x_2"))
    assert printed.endswith("where (y_2 = 0 and y_1 = 0) or y_2 < 0")


def test_an_indefinite_form_has_an_infinite_conjugate():
    assert value(run("conjugate", "g(x) = x_1^2 + 3*x_1*x_2 + x_2^2"), 0, 0) == np.inf


@pytest.mark.parametrize(
    ("body", "point", "expected"),
    [
        ("sum_i(x_i^(2*k))", "-4,0", 3),
        ("sum_i(sum_j((x_i - j)^2))", "0,0", -1),
        ("sum_i(x_i^2) + [sum_i(x_i) != 0]", "1,0", 1 / 8),
        ("sum_i(x_i*log(x_i)) - 5*[sum_i(x_i) < 1]", "0,0", 5 + 2 / np.e),
        ("sum_i(x_i^2)/2 where sum_i(abs(x_i)) <= 1", "2,1/2", 1.5),
        ("max_i(x_i) where sum_i(x_i^2) <= 1, x_i >= 0, sum_i(x_i) = 1", "1,0,3", 2),
        ("2*(x_1 + x_2)^2 + max(0, x_1 - 1/2) + max(0, x_2 - 1/2)", "3,1", np.inf),
        ("0 where x_1^2 <= x_2", "0,0", 0),
        ("0 where x_1^2 <= x_2", "1,0", np.inf),
        ("x_2 where x_1^4 < x_2", "0,1", 0),
        ("max(x_1^2 - x_2, 0)", "0,0", 0),
        ("-log(1 - (sum_i(x_i))^2) where x_1^2 < x_2, k = 3", "1,1,1", sqrt(2) - 1 - log((1 + sqrt(2)) / 2)),
    ],
)
def test_values_that_are_known_by_hand(body, point, expected):
    assert value(run("conjugate", f"g(x) = {body}"), point) == pytest.approx(expected)


@pytest.mark.parametrize("body", ["sum_i(x_i^k)", "sum_i((-1)^i*x_i^2)", "x_k*(max_{i<k}(x_i/x_k))^2 where x_k > 0"])
def test_no_formula_that_fails_at_some_length(body):
    assert run("conjugate", f"g(x) = {body}").status == "undecided"


@pytest.mark.parametrize(
    "definition",
    [
        "g(x) = sum_i(exp(x_i)) where x_i - x_1 >= 1, k = 2",
        "g(x) = sum_i(x_i^2) where x_i = 1, sum_i(x_i) > k",
        "g(x) = sum_i(x_i^2) where x_1 > 1, x_1 + x_2 < 1, x_2 > 0",
        "g(x) = sum_i(x_i^2) where sum_i(x_i^2) <= 0, x_i > 0",
        "g(x) = max_i(x_i) where x_i >= 1, sum_i(x_i) <= 0",
        "H(p) = 1 - max_i(p_i) where p_i < 1/k",
        "H(p) = log(5 - sum_i(1/p_i)) where k = 3",
    ],
)
def test_an_empty_domain_is_refused(definition):
    with pytest.raises(BadInput, match="empty"):
        run("conjugate", definition)


def shannon(p):
    return -p @ log(p)


ENTROPIES = [
    ("-sum_i(p_i*log(p_i)) - max_i(p_i)", lambda p: shannon(p) - p.max()),
    ("min_i(p_i) - sum_i(p_i^2)", lambda p: p.min() - p @ p),
    ("sqrt(-sum_i(p_i*log(p_i)))", lambda p: sqrt(shannon(p))),
    ("-sum_i(p_i*log(p_i)) - (sum_i(i*p_i))^2/9", lambda p: shannon(p) - (p @ [1, 2, 3, 4]) ** 2 / 9),
    ("1 - p_1^2 - 2*p_2^2 - p_3^2 - 3*p_4^2", lambda p: 1 - p**2 @ [1, 2, 1, 3]),
    (
        "p_1*p_2 + p_1*p_3 + p_1*p_4 + p_2*p_3 + p_2*p_4 + p_3*p_4",
        lambda p: (p.sum() ** 2 - p @ p) / 2,
    ),
    (
        "sqrt(p_1*p_2) + sqrt(p_1*p_3) + sqrt(p_1*p_4) + sqrt(p_2*p_3) + sqrt(p_2*p_4) + sqrt(p_3*p_4)",
        lambda p: (sqrt(p).sum() ** 2 - p.sum()) / 2,
    ),
    ("-exp(sum_i(p_i*log(p_i)))", lambda p: -exp(-shannon(p))),
    (
        "-sum_i(p_i*log(p_i)) - (p_1 + p_2)*log(p_1 + p_2) - (p_3 + p_4)*log(p_3 + p_4) where k = 4",
        lambda p: shannon(p) + shannon(p.reshape(2, 2).sum(1)),
    ),
]


@pytest.mark.parametrize(("body", "entropy"), ENTROPIES, ids=[row[0] for row in ENTROPIES])
def test_fenchels_equality_on_the_simplex(body, entropy):
    p = np.array([0.4, 0.3, 0.1, 0.2])
    a = -gradient(entropy, p)
    conjugate = run("conjugate", f"H(p) = {body}")
    assert "sup" not in text(conjugate)
    assert value(conjugate, *map(float, a)) == pytest.approx(p @ a + entropy(p), abs=1e-6)
    assert value(run("predict", f"H(p) = {body}"), *map(float, a)) == pytest.approx(p, abs=1e-5)


@pytest.mark.parametrize("body", ["1 - p_1^2 - p_2^2 - p_3^2", "2*p_1*p_2 + 2*p_2*p_3 + 2*p_1*p_3"])
def test_classes_that_are_written_out_read_like_a_sum(body):
    assert text(run("loss", f"H(p) = {body}")) == text(run("loss", "H(p) = 1 - sum_i(p_i^2)", k=3))


def test_a_ball_of_relative_entropy_leaves_one_multiplier():
    radius = "log(2) - log(3)/2"  # that of (1/2, 1/6, 1/6, 1/6)
    result = run("conjugate", f"H(p) = 0 where sum_i(p_i*log(k*p_i)) <= {radius}")
    assert "inf_{lambda" in text(result)
    assert value(result, 1, 0, 0, 0) == pytest.approx(0.5)


def test_a_variational_prediction_has_values_for_many_classes():
    p = np.arange(1, 25) / 300
    a = 1 + log(p) + p / sqrt(p @ p)
    result = run("predict", "H(p) = -sum_i(p_i*log(p_i)) - sqrt(sum_i(p_i^2))")
    assert value(result, *map(float, a)) == pytest.approx(p, abs=1e-9)


def test_the_gradient_is_not_called_shortest_on_the_boundary():
    """At y = 0 every x_1 = x_2 <= 1 is best, and the gradient from inside is (1, 1)."""
    assert run("derivative", "g(x) = max(0, x_1 - 1)^2 + (x_2 - x_1)^2", inverse=True).formula.form == "variational"


def test_an_infinite_conjugate_points_to_the_domain():
    whole, positive = (run("conjugate", f"g(x) = x_1*log(x_1/x_2){domain}") for domain in ("", " where x_2 > 0"))
    assert ["smaller domain" in str(result.notes) for result in (whole, positive)] == [True, False]


@pytest.mark.parametrize(
    ("body", "point", "expected"),
    [
        ("norm(x, 1)^2/2", "3,-3,1", [1.5, -1.5, 0]),
        ("0 where norm(x, 1) <= 2", "1,-3,2", [0, -2, 0]),
        ("0 where norm(x, 1) <= 2", "0,0,0", [0, 0, 0]),
        ("norm(x, oo)^2/2", "3,0,-1", [4, 0, -4]),
        ("0 where max_i(w_i*abs(x_i)) <= 1, w = [1, 2, 4]", "1,-1,5", [1, -0.5, 0.25]),
        ("(max_i(x_i))^2/2 where x_i >= 0", "2,-1,1", [3, 0, 3]),
    ],
)
def test_the_best_point_of_a_ball_with_flat_faces_is_the_centre_of_one(body, point, expected):
    best = run("derivative", f"g(x) = {body}", inverse=True)
    assert (best.formula.form, value(best, point)) == ("closed", expected)
