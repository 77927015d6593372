"""Functions that `where` defines, and sigma."""

import pytest

from symfdiv.model.errors import BadInput
from symfdiv.render.text import definition_text
from symfdiv.syntax import read_definition


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        (r"L(a, y) = \sum_{j \ne y} \phi(a_y - a_j) where \phi(t) = e^{-t}", "L(a, y) = sum_{j != y}(exp(a_j - a_y))"),
        (r"H(p) = h(p) + h(1-p), h(x) = -x \log x", "H(p) = -p*log(p) - (1 - p)*log(1 - p)"),
        ("phi(t) = h(t, c) where c > 0 and h(x, b) = s(b - x), s(x) = max(0, x)", "phi(t) = max(0, c - t) where c > 0"),
        ("phi(t) = h(-t) where h(x) = x^2 if x > 0 else 0", "phi(t) = t^2 if -t > 0 else 0"),
        (r"S(p, y) = -\log_t(p_y) where \log_t(x) = (x^t - 1)/t", "S(p, y) = -(p_y^t - 1)/t"),
        ("g(a) = sum_j(h(a - a_j)) where h(x) = sum_j(x_j^2)", "g(a) = sum_j(sum_i((a_i - a_j)^2))"),
        (r"phi(t) = -\log\sigma(t)", "phi(t) = -log(sigmoid(t))"),
        (r"phi(t) = \sigma(t) where \sigma(z) = e^{-z}", "phi(t) = exp(-t)"),
        (r"g(x) = \sigma(x^2) where \sigma > 0", "g(x) = sigma*x^2 where sigma > 0"),
        ("phi(t) = g(1 - t) where g(c) = h(c), h(x) = c*x", "phi(t) = c*(1 - t)"),
        ("phi(t) = h_2(t) + h_a(t) where h_a(x) = exp(-a*x), a > 0", "phi(t) = exp(-2*t) + exp(-a*t) where a > 0"),
        ("phi(t) = h_a(t) + h_b(t) where h_a(x) = a*x, h_b(x) = b*x^2", "phi(t) = a*t + b*t^2"),
        (r"g(u) = \ln_{2-q}(u) + \ln_q u where \ln_q x = x^q/q", "g(u) = u^(2 - q)/(2 - q) + u^q/q"),
        ("phi(t) = h^2(t) + h{(t)} where h(x) = 1 - x", "phi(t) = (1 - t)^2 + 1 - t"),
        ("phi(t) = sigmoid(-t) where sigmoid(t) = 1/(1 + exp(-2*t))", "phi(t) = 1/(1 + exp(2*t))"),
        ("g(x) = sigmoid(x) where sigmoid(c) = 1/2", "g(x) = sigmoid(x) where 1/(1 + exp(-c)) = 1/2"),
        (r"phi(t) = \sigma^2(-t)", "phi(t) = sigmoid(-t)^2"),
        (r"phi(t) = \sigma\left(\frac{1 - t}{2}\right)", "phi(t) = sigmoid((1 - t)/2)"),
        (r"phi(t) = \sigma^2(1 - t)", "phi(t) = sigma^2*(1 - t)"),
        (r"L(a, y) = -\log \sigma(a_y - a_1)", "L(a, y) = -log(sigmoid(a_y - a_1))"),
    ],
    ids=ascii,
)
def test_it_prints_as_the_clean_text(text, clean):
    assert definition_text(read_definition(text)) == definition_text(read_definition(clean))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("phi(t) = h(t) where h(x) = h(x - 1)", "no formula in other terms"),
        ("phi(t) = h(t) where h(x) = x, h(x) = 2x", "defined twice"),
        ("phi(t) = h(t) where h(x) = x^2 for x > 0", "belongs to one function"),
        ("phi(t) = h(t, 1) where h(x) = x", "takes 1 argument"),
        ("phi(t) = h^{-1}(t) where h(x) = exp(-x)", "two readings"),
        (r"g(u) = \log_2(u) where \log_t(x) = x^t", "two readings"),
        ("phi(t) = g(1 - t) where g(t) = z^2, z = t + 1", "may or may not follow"),
        (r"L(a, y) = -\log \sigma(a)_y", "softmax"),
    ],
    ids=ascii,
)
def test_what_is_unclear_is_refused(text, said):
    with pytest.raises(BadInput) as caught:
        read_definition(text)
    assert said in str(caught.value)
