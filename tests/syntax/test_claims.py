"""A claim comes back in the variables of the result that it is about."""

import pytest
from derived import run
from sympy import log, symbols

from symfdiv.model.conditions import And, Greater, Less
from symfdiv.model.errors import BadInput
from symfdiv.model.nodes import Entry, Max
from symfdiv.syntax import read_claim, read_definition

a, c, p, s, x, y = symbols("a c p s x y")


@pytest.mark.parametrize(
    ("like", "claim", "body"),
    [
        ("g*(y) = y", "g(t) = t^2", y**2),
        ("g*(y) = y", "y^2", y**2),
        ("g*(y) = c*y", "c*t^2", c * y**2),
        ("g*(y) = rate*y where rate > 0", "g(t) = rate*t", symbols("rate") * y),
        ("g*(y) = y_1*y_2", "g(t) = t_2 - t_1", Entry(y, 2) - Entry(y, 1)),
        ("g*(y) = y_1*y_2", "g(u, v) = v - u", Entry(y, 2) - Entry(y, 1)),
        ("g~(x, s) = x^2/s", "h(s, x) = s^2/x", x**2 / s),
        ("g~(x, s) = x_1*x_2/s", "h(u_1, u_2, t) = u_2/t", Entry(x, 2) / s),
        ("H(p) = p", "H(q) = q_1*q_2", p * (1 - p)),
        ("H(p) = p", "1 - max(p)", 1 - Max(p, 1 - p)),
        ("H(p) = p_1*p_2", "H(q) = q*(1 - q)", Entry(p, 1) * (1 - Entry(p, 1))),
        ("L(a, y) = a_y", "L(y, a) = -y_a", -Entry(a, y)),
        ("L(a, y) = a_y where k = 3", "a_y/k", Entry(a, y) / 3),
    ],
)
def test_variables(like, claim, body):
    result = read_definition(like)
    read = read_claim(claim, result)
    assert read.body == body
    assert (read.kind, read.arguments, read.label) == (result.kind, result.arguments, result.label)


def test_a_claim_has_its_own_domain_and_inherits_assumptions():
    claim = read_claim("g(t) = log(t) where t < c", read_definition("g*(y) = c/y where y > 1, c > 0"))
    assert (claim.body, claim.domain, claim.real) == (log(y), Less(y, c), Greater(y, 0))
    assert claim.assumptions == And(Greater(c, 0))


def test_a_bound_index_is_not_captured_by_the_results_label():
    claim = read_claim("q(z, c) = z_c/sum_i(z_i - z_c)", read_definition("p(a, i) = a_i"))
    assert claim.body == read_definition("p(a, i) = a_i/sum_j(a_j - a_i)").body


@pytest.mark.parametrize(
    ("like", "claim", "said"),
    [
        ("g*(y) = y", "g(t) = t*y", "'y'"),
        ("g*(y) = y", "g(s, t) = s*t", "2 arguments"),
        ("L(a, y) = a_y", "L(a) = a_1", "L(a, y)"),
        ("g*(y) = sum_i(y_i)", "g(t) = t^2", "vector"),
        ("g*(y) = y_1*y_2", "g(t) = t_3", "out of range"),
        ("H(p) = 1 - max(p)", "H(p) = p_1 where k = 3", "-k"),
    ],
)
def test_refusals(like, claim, said):
    with pytest.raises(BadInput) as caught:
        read_claim(claim, read_definition(like))
    assert said in str(caught.value)


@pytest.mark.parametrize("k", [None, 3])
def test_k_counts_the_classes_in_a_claim_about_a_generator(k):
    claim = "f'(u, i) = -(1 + sum_{j=1}^{k-1}(sqrt(u_j)))/sqrt(u_i)"
    assert run("derivative", "f(u) = -(1 + sum_i(sqrt(u_i)))^2", k=k, check=claim).status == "proved"


def test_a_claim_may_use_the_weights_of_the_result():
    like = read_definition("L(a, y) = -w_y*a_y where w = [1, c, 3]")
    assert read_claim("L(z, j) = -w_j*z_j", like).body == like.body
