"""Equal sums that are written differently, and names that clash."""

import pytest
from derived import run, text
from sympy import S, symbols

from symfdiv.exact.digits import decimals
from symfdiv.exact.indexed import Space, Vector, normalised
from symfdiv.model.conditions import TRUE, Unequal
from symfdiv.model.nodes import Entry, K, SumOver


def test_a_sum_over_pairs_is_half_the_double_sum():
    assert run("equiv", "H(p) = 2*sum_{i<j}(p_i*p_j)", "gini").status == "proved"


def test_absolute_values_are_hinges_for_every_k():
    assert run("equiv", "g(x) = sum_i(abs(x_i))", "g(x) = sum_i(max(0, x_i))").status == "proved"


def test_a_label_called_p_is_no_probability():
    assert run("proper", "S(v, p) = 3*(1 - v_p) + sum_y((v_y - [y = p])^2)", k=2).status == "refuted"


def test_an_inner_index_may_have_the_name_of_a_free_vector():
    p, i = symbols("p i")
    total = SumOver(i, Entry(p, i) * SumOver(p, p, Unequal(p, i), K), TRUE, K)
    assert decimals(normalised(total, Space.over(Vector(p, K))), {p: (S(1), S(2), S(4)), K: S(3)}, 5) == ["25"]


@pytest.mark.parametrize(
    ("verb", "definition", "expected"),
    [
        ("entropy", "L(f, y) = exp(-f_y/(K - 1)) where sum_j(f_j) = 0", "(p_i))^(1/K)"),
        ("entropy", "H(p) = log(sum_i([p_i > 0]))", "H(p) = log(k) where k >= 2"),
        (
            "entropy",
            "L(a, y) = max(0, k - 1 - a_y) + sum_{j != y}(max(0, 1 + a_j)) where sum_j(a_j) = 0",
            "H(p) = 2*k*(1 - max_i(p_i))",
        ),
        ("entropy", "S(q, y) = (1 - q_y)^2 where k = 2", "H(p) = p_1*p_2"),
        ("entropy", "L(a, y) = sum_{j != y}((1 + a_j - a_y)^2) where k = 2", "H(p) = 4*p_1*p_2"),
        ("link", "S(p, y) = -log(p_y)", "q*(p, i) = p_i"),
        ("score", "S(q, y) = sum_m(m*(sum_{j <= m}(q_j) - [y <= m])^2)", "sum_i(i*(sum_{j <= i}(q_j) - [y <= i])^2)"),
        ("score", "L(a, y) = sum_{j != y}(log(1 + exp(a_j - a_y)))", "S(q, y) = sum_{i != y}(log(1 + q_i/q_y))"),
        ("link", "renyi", "(p_i^(alpha - 1) - sum_j(p_j^(alpha - 1))/k)"),
        ("entropy", "S(q, y) = -log(q_y) + c*(1 - q_y) where c > 0", "z_i = p_i/(tau - c*p_i)"),
    ],
)
def test_a_result_is_spelled_as_in_a_paper(verb, definition, expected):
    assert expected in text(run(verb, definition))
