"""Backslashes that a shell or a Python string ate, rows of cases, and the reach of bars."""

import pytest

from symfdiv.model.errors import BadInput
from symfdiv.render.text import definition_text
from symfdiv.syntax import read_definition


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        (r"g(x) = \log \|x\|_2^2", "g(x) = log(norm(x)^2)"),
        (r"g(x) = \log |x|^3", "g(x) = log(abs(x)^3)"),
        (r"g(t) = \begin{cases} 1 - t & t \le 1 \ -t & t > 1 \end{cases}", "g(t) = 1 - t if t <= 1 else -t"),
        (
            r"g(t) = \begin{cases} 1, & \text{if}\ t < 0, \ t, & \text{otherwise} \end{cases}",
            "g(t) = 1 if t < 0 else t",
        ),
        ("g(x) = \frac{\alpha}{\beta} \times \tau \\left(x\right)^2", "g(x) = alpha/beta*tau*x^2"),
        ("g(x) = \tfrac12 \\lVert x \rVert^2 \vee 1", "g(x) = max(norm(x)^2/2, 1)"),
        ("f(u) =\nu*log(u)", "f(u) = u*log(u)"),
    ],
    ids=ascii,
)
def test_it_prints_as_the_clean_text(text, clean):
    assert definition_text(read_definition(text)) == definition_text(read_definition(clean))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (r"g(t) = \begin{cases} 1 - t & t \le 1 -t & t > 1 \end{cases}", "two cases in one row"),
        ("g(x) = \nu x^2", "raw string"),
        ("g(x) = e^{-\nu x}", "raw string"),
    ],
    ids=ascii,
)
def test_what_is_unclear_is_refused(text, said):
    with pytest.raises(BadInput) as caught:
        read_definition(text)
    assert said in str(caught.value)
