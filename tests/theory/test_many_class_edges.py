"""Ties between kinks, jumps on the boundary, and infinite scores."""

import json
import math
from fractions import Fraction
from itertools import combinations, product

import pytest
import sympy
from derived import notes, run, text, value

from symfdiv.model.errors import BadInput, Undecided
from symfdiv.render.data import as_json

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


def test_a_case_that_spells_out_a_limit_is_no_jump():
    text = "g(x) = sum_i({}) + sqrt(sum_i(x_i^2)) + exp(x_1 - x_2) where x_i >= 0"
    typed, plain = (run("conjugate", text.format(f"x_i*log(x_i){end}")) for end in (" if x_i > 0 else 0", ""))
    assert value(typed, "1,0,0") == pytest.approx(value(plain, "1,0,0"))


def test_a_derivative_tells_of_jumps():
    assert "no derivative" in notes(run("derivative", "g(x) = sum_i([x_i > 0])"))
    assert "no derivative" not in notes(run("derivative", "g(x) = sum_i(x_i^2*[x_i > 0])"))


def test_a_product_has_a_derivative_where_a_factor_vanishes():
    assert value(run("derivative", "g(x) = prod_i(x_i)"), "0,1,2") == [2, 0, 0]


@pytest.mark.parametrize(
    ("verb", "definition", "point"),
    [
        ("entropy", "S(q, y) = sum_j(q_j^2) - 2*q_y + sum_j([q_j > 0])", "1/2,1/2"),
        ("entropy", "S(q, y) = sum_j(q_j^2) - 2*q_y + sum_{j: q_j > 0}(5)", "1/2,1/2"),
        ("conjugate", "g(x) = sum_i(x_i^2 + [x_i > 0]) + max_i(x_i) where x_i >= 0", "0,0"),
        ("loss", "H(p) = -sum_i(p_i^2) + max(0, 1/10^6 - abs(p_1 - 0.3331))", "0,0,0"),
        ("entropy", "L(a, y) = sum_{j != y}(exp(a_j)) where sum_j(a_j) = y", "1/3,1/3,1/3"),
    ],
)
def test_an_optimum_that_is_not_certain_has_no_value(verb, definition, point):
    result = run(verb, definition)
    with pytest.raises(Undecided):
        value(result, point)


def test_a_bulge_near_a_vertex_is_found():
    with pytest.raises(BadInput, match="not concave"):
        run("loss", "H(p) = -sum_i(p_i^2) + 1000*max(0, p_1 - 0.999)", k=3)


def test_a_filter_can_make_a_rule_improper():
    assert run("proper", "S(q, y) = sum_j(q_j^2) - 2*q_y + sum_{j: q_j > 0}(5)").status == "refuted"


@pytest.mark.parametrize("name", ["shannon", "cross-entropy"])
@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ("log(p_i) + 1", "proved"),
        ("log(p_i) if p_i > 0 else oo", "refuted"),
        ("log(p_i) + 5*i*[min_j(p_j) = 0]", "refuted"),
    ],
)
def test_a_link_is_checked_where_scores_are_infinite(name, claim, status):
    assert run("link", name, k=3, check=f"a(p, i) = {claim}").status == status


@pytest.mark.parametrize("name", ["shannon", "tsallis(1/2)", "geometric-mean"])
def test_plain_sympy_evaluates_a_link_on_the_boundary(name):
    scores = map(sympy.sympify, json.loads(as_json(run("link", name, k=3), (), False))["sympy"])
    half, oo = sympy.S.Half, sympy.oo
    for score, face, vertex in zip(scores, (oo, oo, -oo), (-oo, -oo, oo), strict=True):
        assert score.subs({"p_1": half, "p_2": half, "p_3": 0}) == face
        assert score.subs({"p_1": 0, "p_2": 0, "p_3": 1}) == vertex


@pytest.mark.parametrize(
    ("typed", "closed"),
    [
        ("min_{i: p_i > 0}(p_i)", "min_i(p_i)"),
        ("1 - max_i(p_i) if max_i(p_i) < 1 else 5", "1 - max_i(p_i)"),
        ("1 - max_i(p_i) if p_1 + p_2 < 1 else -5", "1 - max_i(p_i)"),
        ("sum_{i: p_i > 0}(1 - p_i)", "sum_i(1 - p_i)"),
        ("-sum_{i: p_i > 0}(p_i*log(p_i))", "-sum_i(p_i*log(p_i))"),
    ],
)
def test_an_entropy_is_closed_for_every_verb(typed, closed):
    typed, closed = f"H(p) = {typed}", f"H(p) = {closed}"
    for verb, point in product(("entropy", "loss", "score", "conjugate"), ("1,0,0", "1/2,1/2,0")):
        assert value(run(verb, typed, k=3), point) == value(run(verb, closed, k=3), point), verb
    assert run("equiv", typed, closed, k=3).status == "proved"


def test_a_filter_on_positive_entries_for_every_k():
    typed = "H(p) = -sum_{i: p_i > 0}(p_i*log(p_i))"
    assert run("equiv", typed, "shannon").status == run("entropy", "shannon", check=typed).status == "proved"
    assert run("entropy", "gini", check="H(p) = sum_{i: p_i > 0}(1/k - p_i^2)").status == "refuted"
    assert value(run("entropy", "H(p) = sum_{i: p_i > 0}(log(p_i))"), "1,0,0") == -math.inf


def test_a_sum_over_pairs_is_half_the_double_sum():
    assert run("equiv", "H(p) = 2*sum_{i<j}(p_i*p_j)", "gini").status == "proved"


def test_absolute_values_are_hinges_for_every_k():
    assert run("equiv", "g(x) = sum_i(abs(x_i))", "g(x) = sum_i(max(0, x_i))").status == "proved"


def test_a_generator_has_no_tests_on_the_last_index():
    assert text(run("divergence", "H(p) = -max_{i < k}(p_i)")) == "f(u) = (max_i(u_i) - 1)/k"
    result = run("divergence", "H(p) = sum_{i<j}(sqrt(p_i*p_j))")
    assert "where" not in text(result)
    assert value(result, "4,9") == pytest.approx(1 - (6 + 2 + 3) / 3)
