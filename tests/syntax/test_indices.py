import pytest

from symfdiv.model.errors import BadInput
from symfdiv.syntax import read_definition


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
