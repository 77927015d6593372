"""Scoring rules, generators and perspectives for many classes, against their definitions in mpmath.

A point on the boundary is moved a little towards the centre, at a precision that leaves only the limit.
"""

import json
import math
from fractions import Fraction

import mpmath
import pytest
import sympy
from derived import run, text, value
from mpmath import exp, fprod, log, mpf, sqrt

from symfdiv.render.data import as_json

ENTROPIES = {
    "-sum_i(p_i*log(p_i))": lambda p: -sum(x * log(x) for x in p),
    "1 - sum_i(p_i^3)": lambda p: 1 - sum(x**3 for x in p),
    "(sum_i(sqrt(p_i)))^2 - 1": lambda p: sum(map(sqrt, p)) ** 2 - 1,
    "3*log(sum_i(p_i^(2/3)))": lambda p: 3 * log(sum(x ** (mpf(2) / 3) for x in p)),
    "-(sum_i(p_i^4))^(1/4)": lambda p: -(sum(x**4 for x in p) ** 0.25),
    "(prod_i(p_i))^(1/k)": lambda p: fprod(p) ** (mpf(1) / len(p)),
    "sum_i(sqrt(p_i*(1 - p_i)))": lambda p: sum(sqrt(x * (1 - x)) for x in p),
    "-sum_i((1 - p_i)*log(1 - p_i))": lambda p: -sum((1 - x) * log(1 - x) for x in p),
    "-log(sum_i(exp(2*p_i)))": lambda p: -log(sum(exp(2 * x) for x in p)),
    "sum_i(p_i/(1 + p_i)) - p_1^2": lambda p: sum(x / (1 + x) for x in p) - p[0] ** 2,
}
GENERATORS = {
    "sum_i(u_i*log(u_i))": lambda u: sum(x * log(x) for x in u),
    "-sum_i(log(u_i))": lambda u: -sum(map(log, u)),
    "sum_i((u_i - 1)^2)": lambda u: sum((x - 1) ** 2 for x in u),
    "sum_i((u_i - 1)^2/(u_i + 1))": lambda u: sum((x - 1) ** 2 / (x + 1) for x in u),
    "sqrt(1 + sum_i(u_i^2))": lambda u: sqrt(1 + sum(x * x for x in u)),
    "max(1, max_i(u_i)) + sum_i(abs(u_i - 1))": lambda u: max(1, *u) + sum(abs(x - 1) for x in u),
    "log(1 + sum_i(exp(u_i)))": lambda u: log(1 + sum(map(exp, u))),
    "-(prod_i(u_i))^(1/k)": lambda u: -(fprod(u) ** (mpf(1) / (len(u) + 1))),
}
FUNCTIONS = {
    "sum_i(x_i^2)/2": lambda x: sum(t * t for t in x) / 2,
    "log(sum_i(exp(x_i)))": lambda x: log(sum(map(exp, x))),
    "sum_i(log(1 + exp(x_i)))": lambda x: sum(log(1 + exp(t)) for t in x),
    "sqrt(1 + sum_i(x_i^2))": lambda x: sqrt(1 + sum(t * t for t in x)),
    "(sum_i(x_i^2))^(3/2)": lambda x: sum(t * t for t in x) ** 1.5,
    "sum_i(exp(-x_i)) + x_1": lambda x: sum(exp(-t) for t in x) + x[0],
    "(x_1 - x_2)^2 + x_1": lambda x: (x[0] - x[1]) ** 2 + x[0],
    "sum_i(max(0, x_i - 1)^2)": lambda x: sum(max(0, t - 1) ** 2 for t in x),
}
PROBABILITIES = ["1/5,3/10,1/2", "0,1/4,3/4", "1/4,3/4,0", "1,0,0", "1/10,1/5,0,7/10"]
TINY = "1e-120"


@pytest.fixture(autouse=True)
def many_digits():
    with mpmath.workdps(500):
        yield


def numbers(point):
    return [mpf(x.numerator) / x.denominator for x in map(Fraction, point.split(","))]


def inside(p):
    return [x + mpf(TINY) * (mpf(1) / len(p) - x) for x in p]


def limit(number):
    """These limits are small, or else infinite and at least logarithmic."""
    return pytest.approx(math.copysign(math.inf, number) if abs(number) > 30 else float(number), abs=1e-9)


def slope(function, x, direction):
    step = mpf(TINY) ** 2
    return (function([a + step * b for a, b in zip(x, direction, strict=True)]) - function(x)) / step


@pytest.mark.parametrize("k", [None, 3])
@pytest.mark.parametrize("formula", ENTROPIES)
def test_a_scoring_rule_is_the_tangent(formula, k):
    result, entropy = run("score", f"H(p) = {formula}", k=k), ENTROPIES[formula]
    assert result.status == "proved"
    for point in PROBABILITIES[: 4 if k else None]:
        q = inside(numbers(point))
        rule = [entropy(q) + slope(entropy, q, [(i == y) - x for i, x in enumerate(q)]) for y in range(len(q))]
        assert value(result, point) == [limit(score) for score in rule]


@pytest.mark.parametrize("prior", [None, "joint", "1/2,1/3,1/6", "1/4,3/4,0", "0,1/3,2/3"])
@pytest.mark.parametrize("formula", ENTROPIES)
def test_a_generator_is_the_information(formula, prior):
    joint, entropy = prior == "joint", ENTROPIES[formula]
    result = run("divergence", f"H(p) = {formula}", joint=joint, prior=None if joint else prior)
    weights = [1] * 3 if joint else numbers(prior or "1/3,1/3,1/3")
    for point in ("2,1/3", "0,3", "1,0"):
        masses = [w * u for w, u in zip(weights, [*numbers(point), 1], strict=True)]
        base = 0 if joint else entropy(inside(weights))
        assert value(result, point) == limit(base - sum(masses) * entropy(inside([m / sum(masses) for m in masses])))
    assert "nan" not in text(result)
    assert value(result, "-1,1") == math.inf


@pytest.mark.parametrize("k", [None, 3])
@pytest.mark.parametrize("formula", GENERATORS)
def test_an_entropy_is_the_perspective_of_a_generator(formula, k):
    result, generator = run("entropy", f"f(u) = {formula}", k=k), GENERATORS[formula]
    assert result.status == "proved"
    for point in PROBABILITIES[: 4 if k else None]:
        *first, last = inside(numbers(point))
        assert value(result, point) == limit(-(len(first) + 1) * last * generator([x / last for x in first]))


@pytest.mark.parametrize("formula", GENERATORS)
def test_a_generator_comes_back_less_its_value_at_1(formula):
    result, generator = run("divergence", f"f(u) = {formula}"), GENERATORS[formula]
    for point in ("2,1/3", "1/2,3,5"):
        u = numbers(point)
        assert value(result, point) == pytest.approx(float(generator(u) - generator([mpf(1)] * len(u))))


@pytest.mark.parametrize("formula", FUNCTIONS)
def test_a_perspective_has_its_recession_function(formula):
    result, function = run("perspective", f"g(x) = {formula}"), FUNCTIONS[formula]
    for point in ("1,-1,2", "2,2,0", "-1,3,0", "0,0,0", "-1,-2,0"):
        *x, s = numbers(point)
        s += mpf("1e-14")
        assert value(result, point) == limit(s * function([t / s for t in x]))
    assert value(result, "1,1,-1") == math.inf


@pytest.mark.parametrize("formula", FUNCTIONS)
def test_a_derivative_matches_differences(formula):
    x = numbers("3/2,-1/3")
    expected = [float(slope(FUNCTIONS[formula], x, direction)) for direction in ((1, 0), (0, 1))]
    assert value(run("derivative", f"g(x) = {formula}"), "3/2,-1/3") == pytest.approx(expected)


def test_a_kink_gets_the_slope_of_least_norm():
    assert value(run("derivative", "g(x) = max(x_1, 2*x_2)"), "2,1") == pytest.approx([0.8, 0.4])
    for k in (None, 3):
        assert value(run("score", "H(p) = 1 - max_i(p_i)", k=k), "2/5,2/5,1/5") == [0.5, 0.5, 1]


def test_a_symbolic_prior_stays_symbolic():
    result = run("divergence", "H(p) = 1 - sum_i(p_i^2)", prior="a,b,1-a-b")
    fixed = run("divergence", "H(p) = 1 - sum_i(p_i^2)", prior="1/2,1/3,1/6")
    assert value(result, "2,3,a=1/2,b=1/3") == pytest.approx(value(fixed, "2,3"))


def test_a_generator_has_no_tests_on_the_last_index():
    assert text(run("divergence", "H(p) = -max_{i < k}(p_i)")) == "f(u) = (max_i(u_i) - 1)/k"
    result = run("divergence", "H(p) = sum_{i<j}(sqrt(p_i*p_j))")
    assert "where" not in text(result)
    assert value(result, "4,9") == pytest.approx(1 - (6 + 2 + 3) / 3)


@pytest.mark.parametrize("name", ["shannon", "tsallis(1/2)", "geometric-mean"])
def test_plain_sympy_evaluates_a_link_on_the_boundary(name):
    scores = map(sympy.sympify, json.loads(as_json(run("link", name, k=3), (), False))["sympy"])
    half, oo = sympy.S.Half, sympy.oo
    for score, face, vertex in zip(scores, (oo, oo, -oo), (-oo, -oo, oo), strict=True):
        assert score.subs({"p_1": half, "p_2": half, "p_3": 0}) == face
        assert score.subs({"p_1": 0, "p_2": 0, "p_3": 1}) == vertex
