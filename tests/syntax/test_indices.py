"""Entries written as calls, the ranges of indices, and the name k."""

import pytest
from syntax.evaluation import value

from symfdiv.model.errors import BadInput
from symfdiv.model.nodes import K
from symfdiv.render.text import definition_text
from symfdiv.syntax import read_definition, read_point


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        (r"H(X) = -\sum_{x \in \mathcal{X}} p(x) \log p(x)", "H(p) = -sum_x(p_x*log(p_x))"),
        ("L(t, k) = log(sum_{j=1}^{K}(exp(t_j))) - t_k", "L(t, y) = log(sum_{j=1}^{K}(exp(t_j))) - t_y"),
        ("H(p) = p(1)*p(2)", "H(p) = p_1*p_2"),
        (r"H(p) = \sum_{i<j} p(i) p(j)", "H(p) = sum_{i<j}(p_i*p_j)"),
        (r"H(X) = -\sum_i P(x_i) \log P(x_i)", "H(P) = -sum_i(P_i*log(P_i))"),
        ("L(a, y) = mean(a) - y where a in R^(k - 1)", "L(a, y) = sum_{i=1}^{k-1}(a_i)/(k - 1) - y"),
    ],
    ids=ascii,
)
def test_it_prints_as_the_clean_text(text, clean):
    assert definition_text(read_definition(text)) == definition_text(read_definition(clean))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("L(a, y) = sum_{j <= y}(a_{j + 1})", "out of range"),
        ("H(p) = p(0)*p(1)", "count from 1"),
        ("L(a, y) = sum_j(a_j^2) - a_y where a in R^(k + 1)", "has k entries"),
        ("L(a, y) = a_y where a in R^(k - 1)", "out of range"),
        ("L(a, y) = max_j(a_j + k*[j != y]) - a_y where k > 0", "number of classes"),
        ("phi(t) = exp(-k*t)", "where k > 0"),
        ("H(p; k) = -k*sum_i(p_i^2)", "number of classes"),
    ],
    ids=ascii,
)
def test_what_is_unclear_is_refused(text, said):
    with pytest.raises(BadInput) as caught:
        read_definition(text)
    assert said in str(caught.value)


def test_a_filter_on_the_label_keeps_a_neighbour_in_range():
    text = "L(a, y) = sum_{j < y}(a_{j + 1})"
    assert definition_text(read_definition(text)) == text


def test_a_case_keeps_a_neighbour_in_range():
    text = "L(a, y) = a_{y - 1} if y > 1 else 0"
    assert definition_text(read_definition(text)) == text
    with pytest.raises(BadInput, match="out of range"):
        read_definition("L(a, y) = 0 if y > 1 else a_{y - 1}")


def test_a_parameter_called_k_is_not_the_number_of_classes():
    loss = read_definition(r"\phi(\alpha) = 1 - \tanh(k\alpha), k>0")
    assert loss.parameters == tuple(dict(read_point("0, k=3")[1]))
    assert K not in loss.symbols
    assert loss.with_size(3) == loss


@pytest.mark.parametrize("bounds", ["i<k", "i != k"])
def test_k_in_a_filter_is_the_number_of_classes(bounds):
    body = read_definition(f"H(p) = sum_{{{bounds}}}(min(p_i, p_k))", k=3).body
    assert not body.body.has(type(body))


def test_k_is_an_index_where_capital_k_counts_the_classes():
    pairs = read_definition(r"H(p) = \sum_{j<k} p_j p_k + \sum_{j=1}^K p_j", k=3).body
    assert any(term.body.has(type(term)) for term in pairs.args)


def test_an_index_in_code_is_a_plain_whole_number():
    with pytest.raises(BadInput, match="whole number"):
        read_definition("H(p) = -p[0]*log(p[-1²])")


def test_a_whole_exponent_from_a_given_vector_asks_for_no_sign():
    assert value(read_definition("g(x) = sum_i(x_i^w_i) where w = [2, 4]"), (-1, -2)) == 17
    mixed = read_definition("g(x) = sum_i(x_i^w_i) where w = [2, 3/2]")
    assert [value(mixed, point) for point in ((-1, 4), (1, -4))] == [9, None]


@pytest.mark.parametrize(
    ("clauses", "k", "listed"),
    [
        ("w_i > 0", 3, "w = [w_1, w_2, w_3], w_1 > 0, w_2 > 0, w_3 > 0"),
        ("w_y > 0", 2, "w = [w_1, w_2], w_1 > 0, w_2 > 0"),
        ("k = 2, w_2 = 1 - w_1", None, "w = [w_1, 1 - w_1]"),
        ("w_1 = 1, w_2 = 5", None, "w = [1, 5]"),
    ],
)
def test_weights_are_listed_once_their_number_is_known(clauses, k, listed):
    text = "L(a, y) = -w_y*a_y where"
    assert read_definition(f"{text} {clauses}", k=k) == read_definition(f"{text} {listed}")
