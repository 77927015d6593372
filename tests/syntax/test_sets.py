"""Indicators of sets, lattice signs, and domains that reach below 0."""

import pytest

from symfdiv.model.definition import Kind
from symfdiv.model.errors import BadInput
from symfdiv.syntax import read_definition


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
    ],
    ids=ascii,
)
def test_it_is_the_clean_definition(text, clean):
    assert read_definition(text) == read_definition(clean)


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
        ("f(u) = u^2 where u in R", "--as plain"),
        ("f(u) = u^2 where u in (-1/2, 1)", "--as plain"),
        ("f(u) = sum_i(u_i^2) where u_i > -1", "--as plain"),
    ],
    ids=ascii,
)
def test_what_is_unclear_is_refused(text, said):
    with pytest.raises(BadInput) as caught:
        read_definition(text)
    assert said in str(caught.value)


def test_a_wide_domain_is_kept_or_narrowed_as_typed():
    assert read_definition("f(t) = t^2 where t in R", textbook=True).kind is Kind.PLAIN
    assert read_definition("f(u) = u^2 where u in R, u > 0").kind is Kind.GENERATOR
