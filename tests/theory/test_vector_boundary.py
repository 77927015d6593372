"""Strict and empty domains, and values on the boundary of a domain."""

import math
from itertools import product

import pytest
from derived import run, text, value
from sympy import S

from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.nodes import K
from symfdiv.render.plain import sympy_text, variables, written_out
from symfdiv.theory.multiclass.boundary import limit_values

OO = math.inf


def test_a_case_that_spells_out_a_limit_is_no_jump():
    text = "g(x) = sum_i({}) + sqrt(sum_i(x_i^2)) + exp(x_1 - x_2) where x_i >= 0"
    typed, plain = (run("conjugate", text.format(f"x_i*log(x_i){end}")) for end in (" if x_i > 0 else 0", ""))
    assert value(typed, "1,0,0") == pytest.approx(value(plain, "1,0,0"))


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


def test_a_filter_can_make_a_rule_improper():
    assert run("proper", "S(q, y) = sum_j(q_j^2) - 2*q_y + sum_{j: q_j > 0}(5)").status == "refuted"


@pytest.mark.parametrize(
    ("verb", "definition", "point"),
    [
        ("derivative", "g(x) = x_2 where x_1^3 - x_1^2 > 0", "0,1"),
        ("entropy", "H(p) = -sum_i(p_i*log(p_i)) where p_1 > 1, k = 3", "1,0,0"),
        ("derivative", "g(x) = x_2 where sqrt(x_1^2) + x_1 > 0", "-1,1"),
        ("perspective", "g(x) = x_1 + x_2 where log(1 + sum_i(x_i^2)) <= 1", "1,1,0"),
        ("perspective", "g(x) = x_1 + x_2 where sqrt(x_1 + x_2) <= 1", "1,1,0"),
        ("conjugate", "g(x) = sum_i(x_i^2 + [x_i > 0]) + (sum_i(x_i))^2 where x_i >= 0, sum_i(x_i) = 1", "0,0"),
    ],
)
def test_a_point_that_is_not_proved_to_be_a_limit_has_no_value(verb, definition, point):
    result = run(verb, definition)
    with pytest.raises(Undecided):
        value(result, point)


@pytest.mark.parametrize("body", ["sqrt(x_1^2 + x_2^2)*[x_2 > 0]", "x_1^2/x_2 if x_2 > 0 else -abs(x_1)"])
def test_a_homogeneous_function_may_jump_where_its_scale_is_zero(body):
    try:
        found = value(run("conjugate", f"g(x) = {body} where x_2 >= 0"), "-1/10,-1/2")
    except Undecided:
        return
    assert found == OO


def test_a_function_that_jumps_on_its_boundary_has_no_variational_maximiser():
    result = run("derivative", "g(x) = sum_i([x_i > 0]) + sqrt(sum_i(x_i^2)) + x_1^4 where x_i >= 0", inverse=True)
    assert result.status == "undecided"


def test_a_limit_along_the_segment_to_the_centre():
    rule = run("score", "H(p) = (prod_i(p_i))^(1/k) + 1/sum_i(1/p_i)").formula.shown
    assert limit_values(rule, {rule.variable: (S.Half, S.Zero, S.Half), K: S(3)}, 5) == ["0", "oo", "0"]
    cone = run("perspective", "f(u) = -(1 + sum_i(sqrt(u_i)))^2 - (prod_i(u_i))^(1/k)").formula.shown
    assert limit_values(cone, {cone.variable: (S.Zero, S(2)), cone.arguments[1].symbol: S.Zero, K: S(3)}, 5) == "-2"


def test_a_boundary_point_without_a_formula_gets_its_limit():
    rule = run("score", "H(p) = (prod_i(p_i))^(1/k) + 1/sum_i(1/p_i)")
    assert value(rule, "1/2,0,1/2") == [0, float("inf"), 0]


def test_a_condition_that_the_simplex_implies_is_left_out():
    assert text(run("entropy", "L(a, y) = sqrt(1 + sum_j(a_j^2)) - a_y")) == "H(p) = sqrt(1 - sum_i(p_i^2))"


@pytest.mark.parametrize(
    ("verb", "definition", "k"),
    [
        ("conjugate", "g(x) = sum_i(x_i^2) where sum_i(x_i) < 0, x_i >= 0", None),
        ("conjugate", "g(x) = sum_i(x_i^2) where sum_i(x_i) = 0, x_i > 0", None),
        ("conjugate", "g(x) = exp(x_1) + x_2^2 where x_1 + x_2 < 0, x_1 >= 0, x_2 >= 0", None),
        ("entropy", "L(a, y) = sum_j(a_j^2) - a_y where sum_i(a_i) > 3, a_i <= 1", 3),
        ("loss", "H(p) = 1 - sum_i(p_i^2) where p_i < 1/3", 3),
    ],
)
def test_an_empty_domain_is_not_closed_into_a_point(verb, definition, k):
    with pytest.raises(BadInput, match="domain is empty"):
        run(verb, definition, k=k)


@pytest.mark.parametrize(("relation", "least"), [("<=", 3), ("<", 4)])
def test_a_strict_cap_needs_one_class_more(relation, least):
    assert text(run("loss", f"H(p) = 1 - sum_i(p_i^2) where p_i {relation} 1/3")).endswith(f"k >= {least}")


def test_a_domain_of_one_point_keeps_its_typed_value():
    result = run("conjugate", "g(x) = sum_i(x_i^2 + 5*[x_i = 1]) where 0 <= x_i <= 1, sum_i(x_i) = 3", k=3)
    assert value(result, 0, 0, 0) == -18


@pytest.mark.parametrize("k", [2, 3])
def test_a_vertex_that_was_left_out_is_no_decision(k):
    assert value(run("entropy", "S(q, y) = [q_y < 1] where q_i > 0", k=k), *(["1/2", "1/2", "0"][:k])) == 1


@pytest.mark.parametrize(("relation", "k"), [("<=", None), (">=", None), (">=", 3)])
def test_bounds_that_leave_only_the_uniform_distribution(relation, k):
    result = run("loss", f"H(p) = -sum_i(p_i*log(p_i)) where p_i {relation} 1/3", k=k)
    assert value(result, 1, 2, 3) == pytest.approx([math.log(3) + 2 - a for a in (1, 2, 3)])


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


def test_a_link_is_infinite_outside_the_domain_of_its_entropy():
    assert value(run("link", "H(p) = -sum_i(p_i^2) where p_i <= 1/2"), "3/4,1/8,1/8") == [OO] * 3


@pytest.mark.parametrize(
    ("entropy", "point"),
    [
        ("burg", "1/2,1/2,0"),
        ("burg", "1,0"),
        ("H(p) = -sum_i(1/p_i)", "1/2,1/2,0"),
        ("f(u) = sum_i(u_i*log(u_i))", "1/2,1/2,0"),
        ("f(u) = -sum_i(log(u_i))", "0,1/2,1/2"),
    ],
)
def test_best_scores_run_off_as_they_do_from_inside_where_the_entropy_is_infinite(entropy, point):
    link, entries = run("link", entropy), list(map(S, point.split(",")))
    inside = value(link, *((entry + S(1) / 10**9) / (1 + S(len(entries)) / 10**9) for entry in entries))
    assert min(map(abs, inside)) > 10**6
    assert value(link, point) == [math.copysign(math.inf, score) for score in inside]


@pytest.mark.parametrize(
    ("verb", "definition", "point", "expected"),
    [
        ("score", "L(a, y) = (1 - a_y)^2 where sum_j(a_j) = 0", "1/2,1/2,0", "0,0,9"),
        ("score", "H(p) = sqrt(1 - sum_i(p_i^2))", "1,0,0", "0,oo,oo"),
        ("link", "H(p) = 1/sum_i(1/p_i)", "1/2,1/2,0", "1/3,1/3,-2/3"),
        ("score", "H(p) = 1/sum_i(1/p_i)", "1/2,1/2,0,0,0,0", "nan,nan,nan,nan,nan,nan"),
    ],
)
def test_plain_sympy_gets_no_wrong_value_on_a_face(verb, definition, point, expected):
    entries = list(map(S, point.split(",")))
    formula = run(verb, definition, k=len(entries)).formula
    at = dict(zip(map(str, variables(formula.shown)), entries, strict=True))
    assert [S(sympy_text(term)).subs(at) for term in written_out(formula)] == list(map(S, expected.split(",")))


@pytest.mark.parametrize(
    ("body", "point", "expected"),
    [
        ("sum_i(exp(x_i))", "-1,1", [-math.inf, 0]),
        ("sum_i(abs(x_i))", "-2,0", [-math.inf, 0]),
        ("-sum_i(log(x_i))", "-1,0", [1, math.inf]),
    ],
)
def test_separate_entries_have_their_own_limits_outside_the_domain(body, point, expected):
    assert value(run("derivative", f"g(x) = {body}", inverse=True), point) == expected
