"""Labels that are one-hot, numerical or renamed, and the features beside them."""

from math import exp, log

import pytest
from syntax.evaluation import value

from symfdiv.model.definition import Kind
from symfdiv.model.errors import BadInput
from symfdiv.render.text import definition_text
from symfdiv.syntax import read_claim, read_definition


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        (r"S(p, y) = -\sum_i y_i \log(p_i)", "S(p, y) = -sum_i([i = y]*log(p_i))"),
        (r"S(p, y) = -y^T \log p", "S(p, y) = -sum_i([i = y]*log(p_i))"),
        (r"S(y, p) = \|p - y\|_2^2", "S(p, y) = sum_i((p_i - [i = y])^2)"),
        ("L(z, y) = max(z) - <z, y>", "L(z, y) = max_i(z_i) - sum_i(z_i*[i = y])"),
        ("L(z; y) = -z_y", "L(z, y) = -z_y"),
        (r"L(h, x, y) = \sum_j e^{h(x, j) - h(x, y)}", "L(h, y) = sum_j(exp(h_j - h_y))"),
        ("L(f(x), y) = max(0, 1 - y f(x))", "L(t) = max(0, 1 - t)"),
        (r"L(y, \hat y) = (y - \hat y)^2 where y in {0, 1}", "S(yhat, y) = (1 - yhat_y)^2 where k = 2"),
        (
            r"L(y, \hat y) = y*relu(1 - \hat y) + (1 - y)*relu(1 + \hat y)",
            "L(a, y) = relu(1 - a_1 + a_2) if y = 1 else relu(1 + a_1 - a_2)",
        ),
        (r"S(p, y) = -\log p(y)", "S(p, y) = -log(p_y)"),
        (r"L(p, q) = -\sum_i p_i \log q_i", "S(q, p) = -sum_i([i = p]*log(q_i))"),
        (r"L(y, t) = \sum_i (y_i^2 - 2 t_i y_i)", "L(y, t) = sum_i(y_i^2 - 2*[i = t]*y_i)"),
        ("L(y_true, y_pred) = -sum(y_true*log(y_pred))", "S(yhat, y) = -sum_i([i = y]*log(yhat_i))"),
        ("L(a, y) = sum_i(exp(-y_i*a_i)) where y_i in {-1, 1}", "L(a, y) = sum_i(exp(-(1 if i = y else -1)*a_i))"),
        ("L(a, y) = sum_i(exp(-y_i*a_i)) where y in {0, 1}^k", "L(a, y) = sum_i(exp(-[i = y]*a_i))"),
        (r"L(y, \hat y) = -y \log \hat y - (1 - y) \log(1 - \hat y)", "S(yhat, y) = -log(yhat_y) where k = 2"),
        (r"V(f(\vec{x}), y) = (1 - y f(\vec{x}))^2", "L(t) = (1 - t)^2"),
        ("phi(z) = max(0, 1 - z) where z = y f(x)", "phi(z) = max(0, 1 - z)"),
        ("f(u) = u*log(u) where u = p/q", "f(u) = u*log(u)"),
    ],
    ids=ascii,
)
def test_it_prints_as_the_clean_text(text, clean):
    assert definition_text(read_definition(text)) == definition_text(read_definition(clean))


@pytest.mark.parametrize(
    ("text", "clean"),
    [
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
def test_it_is_the_clean_definition(text, clean):
    assert read_definition(text) == read_definition(clean)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("L(a, y) = log(y - 1) - a_y", "not real at y = 1"),
        ("L(a, y) = [argmax(a) != y]", "at a tie"),
        ("L(f, y) = (y - f)^2 where y in {0, 1}", "must be a vector"),
        ("L(a, y) = sum_i(max(0, 1 - y_i*a_i))", "or -1 and 1"),
        ("L(y, f) = (y - f)^2", "phi(t)"),
        ("L(y, f) = exp(-y*f) where y in {0, 1}", "phi(t)"),
        ("S(q, y) = -log((1 + y*(2*q - 1))/2)", "y in {0, 1}"),
        ("S(q, y) = -log(q) if y = 2 else -log(1 - q)", "y in {0, 1}"),
        ("S(q, y) = (1 + y)*(1 - q)^2 + (1 - y)*q^3", "y in {0, 1}"),
        ("S(q, y) = (2 - y)*(1 - q)^2 + (y - 1)*q^2", "y in {0, 1}"),
        ("S(q, y) = (y + 1 - 2*q)^2", "y in {0, 1}"),
    ],
    ids=ascii,
)
def test_what_is_unclear_is_refused(text, said):
    with pytest.raises(BadInput) as caught:
        read_definition(text)
    assert said in str(caught.value)


def test_a_label_that_meets_no_vector_stays_a_number():
    text = "S(p, y) = (sum_i(i*p_i) - y)^2"
    assert definition_text(read_definition(text)) == text


@pytest.mark.parametrize(
    "text",
    [
        r"L(y, \hat y) = \log(1 + e^{\hat y}) - y \hat y",
        r"L(z, y) = -y \log \sigma(z) - (1 - y) \log(1 - \sigma(z))",
        "L(y, f(x)) = softplus(f(x)) - y f(x)",
    ],
)
def test_a_logit_with_labels_one_and_zero_is_the_lead_of_the_first_class(text):
    loss = read_definition(text)
    assert [value(loss, (3, 1), label) for label in (1, 2)] == pytest.approx([log(1 + exp(-2)), log(1 + exp(2))])


def test_a_loss_with_the_logarithm_of_a_prediction_is_a_rule_unless_more_is_said():
    text = "L(p, y) = -log(p_y)"
    assert read_definition(text).kind is Kind.SCORE
    assert read_definition(text, kind=Kind.LOSS).kind is read_definition(f"{text} where p > 0").kind is Kind.LOSS


def test_a_claim_may_have_a_one_hot_label():
    like = read_definition("L(a, y) = -a_y")
    assert definition_text(read_claim("L(z, y) = -sum_i(y_i*z_i)", like)) == "L(a, y) = -sum_i(a_i*[i = y])"


def test_the_label_one_is_the_first_class():
    rule = read_definition("S(q, y) = -y*log(q) + (1 - y)*exp(q)")
    assert [value(rule, (0.3, 0.7), label) for label in (1, 2)] == pytest.approx([-log(0.3), exp(0.3)])
