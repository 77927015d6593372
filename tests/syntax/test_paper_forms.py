"""Numerical labels, lattice signs, indicators of sets, and a parameter called k."""

from math import exp, log

import pytest
from syntax.evaluation import value

from symfdiv.model.definition import Kind
from symfdiv.model.errors import BadInput
from symfdiv.model.nodes import K
from symfdiv.syntax import read_definition, read_point


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        (r"phi(t) = (1 - t) \vee 0", "phi(t) = max(1 - t, 0)"),
        ("phi(t) = 0 ∨ -2t ∨ t^2", "phi(t) = max(0, -2*t, t^2)"),
        (r"H(p) = \sum_i (p_i \wedge \frac12)", "H(p) = sum_i(min(p_i, 1/2))"),
        (r"g(x) = x, (x > 1) \vee (x < 0)", "g(x) = x where x > 1 or x < 0"),
        (r"g(x) = x \mathbb{1}_{(0,1]}(x)", "g(x) = x*[0 < x <= 1]"),
        (r"g(x) = x^2 + \iota_{[0,1]}(x)", "g(x) = x^2 where 0 <= x <= 1"),
        (r"g(x) = \delta_{\mathbb{R}_+}(x)", "g(x) = 0 where x >= 0"),
        (r"g(x) = \iota_\Delta(x)", "g(x) = 0 where x in simplex"),
        (r"H(p) = -\iota_{[0,1/2]}(p)", "H(p) = 0 if 0 <= p <= 1/2 else -oo"),
        (r"g(x) = {x + 1 \over x - 1}^2", "g(x) = ((x + 1)/(x - 1))^2"),
        (r"g(x) = \delta_R(1 + x)", "g(x) = delta_R*(1 + x)"),
        ("L(y, f) = max(0, 1 - y*f)", "L(t) = max(0, 1 - t)"),
        ("L(y, f) = (y - f)^2 where y in {-1, 1}", "L(t) = (1 - t)^2"),
        ("L(y, f) = exp(-f) if y = 1, exp(f) if y = -1", "L(t) = exp(-t)"),
        ("L(y, f) = (1 + y)*exp(-f) + (1 - y)*exp(f)/2", "L(a, y) = 2*exp(a_2 - a_1) if y = 1 else exp(a_1 - a_2)"),
        ("L(y, p) = -log(p) if y = 1, -log(1 - p) if y = -1", "S(p, y) = -log(p_y) where k = 2"),
        ("L(y, p) = -log(p) if y = 1 else -log(1 - p)", "S(p, y) = -log(p_y) where k = 2"),
        ("L(y, p) = (y - p)^2", "S(p, y) = (1 - p_y)^2 where k = 2"),
        ("L(p, y) = (1 - p_y^q)/q", "S(p, y) = (1 - p_y^q)/q"),
        (r"\ell(f, y) = e^{-y f}, y \in \{-1, +1\}", "ell(t) = exp(-t)"),
        (r"L(y, \hat y) = (1 - y \hat y)^2, y \in \{\pm 1\}", "L(t) = (1 - t)^2"),
        ("L(y, f) = 1/(y*f) where y = ±1", "L(t) = 1/t"),
        ("S(q, y) = -y*log(q) - (1 - y)*log(1 - q)", "S(q, y) = -log(q_y) where k = 2"),
        ("S(y, q) = (y - q)^2 where y in {0, 1}, q in [0, 1]", "S(q, y) = (1 - q_y)^2 where k = 2"),
    ],
    ids=ascii,
)
def test_a_spelling_is_its_clean_form(text, clean):
    assert read_definition(text) == read_definition(clean)


def test_the_label_one_is_the_first_class():
    rule = read_definition("S(q, y) = -y*log(q) + (1 - y)*exp(q)")
    assert [value(rule, (0.3, 0.7), label) for label in (1, 2)] == pytest.approx([-log(0.3), exp(0.3)])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (r"0 \vee 1 - x", "max(0, 1 - x) or max(0, 1) - x"),
        (r"-x \wedge 0", "two readings"),
        (r"\sum_i p_i \wedge 1/2", r"\sum_i min(p_i, 1/2)"),
        (r"x \vee 0 \wedge 1", "two readings"),
        (r"x where x \vee 1 > 2", "between a formula and a condition"),
        (r"\chi_{[0,1]}(x)", "two readings"),
        (r"x \over 2", r"{a \over b}"),
        ("L(y, f) = (y - f)^2", "phi(t)"),
        ("L(y, f) = exp(-y*f) where y in {0, 1}", "phi(t)"),
        ("S(q, y) = -log((1 + y*(2*q - 1))/2)", "y in {0, 1}"),
        ("S(q, y) = -log(q) if y = 2 else -log(1 - q)", "y in {0, 1}"),
        ("S(q, y) = (1 + y)*(1 - q)^2 + (1 - y)*q^3", "y in {0, 1}"),
        ("S(q, y) = (2 - y)*(1 - q)^2 + (y - 1)*q^2", "y in {0, 1}"),
        ("S(q, y) = (y + 1 - 2*q)^2", "y in {0, 1}"),
        ("f(u) = u^2 where u in R", "--as plain"),
        ("f(u) = u^2 where u in (-1/2, 1)", "--as plain"),
        ("f(u) = sum_i(u_i^2) where u_i > -1", "--as plain"),
        ("phi(t) = exp(-k*t)", "where k > 0"),
        ("H(p; k) = -k*sum_i(p_i^2)", "number of classes"),
    ],
)
def test_refusals(text, said):
    with pytest.raises(BadInput) as caught:
        read_definition(text)
    assert said in str(caught.value)


def test_a_wide_domain_is_kept_or_narrowed_as_typed():
    assert read_definition("f(t) = t^2 where t in R", textbook=True).kind is Kind.PLAIN
    assert read_definition("f(u) = u^2 where u in R, u > 0").kind is Kind.GENERATOR


def test_a_parameter_called_k_is_not_the_number_of_classes():
    loss = read_definition(r"\phi(\alpha) = 1 - \tanh(k\alpha), k>0")
    assert loss.parameters == tuple(dict(read_point("0, k=3")[1]))
    assert K not in loss.symbols
    assert loss.with_size(3) == loss
