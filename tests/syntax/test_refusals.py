"""Bad input names its cause and marks its place."""

import pytest

from symfdiv.model.errors import BadInput
from symfdiv.model.limits import MAX_NESTING, MAX_TEXT_LENGTH
from symfdiv.syntax import read_definition


def refusal(text, **options):
    with pytest.raises(BadInput) as caught:
        read_definition(text, **options)
    return caught.value


def test_the_whole_message():
    assert str(refusal("g(x) = lgo(x)")) == "unknown function 'lgo'\n  g(x) = lgo(x)\n         ^^^ did you mean 'log'?"


@pytest.mark.parametrize(
    ("text", "marked", "said"),
    [
        ("g(x) = log(1 + exp(x)", "(", "missing ')'"),
        ("g(x) = (x + 1]", "]", "closed by"),
        ("g(x) = x)", ")", "closes nothing"),
        ("g(x) = x^2 +", "+", "ends after"),
        ("g(x) = x * / 2", "/", "unexpected"),
        ("g(x) = x²!", "!", "unexpected character"),
        ("g(x) = x^2 - cx", "cx", "c*x"),
        ("g(x) = xlogx", "xlogx", "x*log(x)"),
        ("g(x) = x2", "x2", "x^2"),
        ("g(x) = (x - 1)2", "(x - 1)2", "operator is missing"),
        ("g(x) = α + h(x)", "h", "unknown function"),
        (r"phi(t) = \sigma(1 - t)", r"\sigma", "sigmoid"),
        ("g(x) = gamma(x + 1)", "gamma", "unknown function"),
        (r"g(x) = \farc{1}{x}", r"\farc", r"\frac"),
        ("g(x) = np.floor(x)", "np.floor", "unknown function"),
        ("g(x) = __import__('os')", "_", "unexpected"),
        ("g(x) = exp(x, 2)", "exp(x, 2)", "2 arguments"),
        ("g(x) = log(-1) + x", "log(-1)", "not a real number"),
        ("g(x) = x*sqrt(-pi)", "sqrt(-pi)", "not a real number"),
        ("g(x) = 1/0 if x > 0 else log(-1)", "log(-1)", "not a real number"),
        ("g(x) = x/(a - 1) where a = 1", "a - 1", "not a real number"),
        ("g(x) = x + oo", "x + oo", "no arithmetic with oo"),
        ("g(x) = x > 0", "x > 0", "condition"),
        ("g(x) = a*x where a = 2, a < 1", "a < 1", "never holds"),
        ("g(x) = a*x where a = b, b = a", "a", "defined by itself"),
        ("g(x) = x^2 where b -> 0", "b", "parameter"),
        ("g(x) = x^2 for x <= 0, 0", "0", "no condition"),
        ("g(x) = x^2 where", "where", "must follow"),
        ("g(x) = √1 − x", "√1", "brackets"),
        ("g(x) = [1 - x]+ - x", "+", "positive part"),
        ("g(a) = sum_{j != y}(exp(a_j - a_y))", "a_y", "not bound"),
        ("phi(t) = exp(-x)", "x", "did you mean t?"),
        (r"phi(t) = 2\[1 - t\]", "\\", "unexpected"),
        ("t*x", "t*x", "add a head"),
        ("H(p) = -p_i*log(p_i)", "p_i", "sum_i"),
        ("H(p) = i*sum_i(p_i)", "i", "not bound"),
        ("H(p) = p_0*p_1", "p_0", "count from 1"),
        ("H(p) = sum_i(p_{i+1})", "p_{i+1}", "out of range"),
        ("H(p) = sum_i(w_i*p_i^2)", "w_i", "where w = "),
        ("H(p) = p*sum(p)", "p*sum(p)", "vector"),
        ("H(p) = max_t(t - sum_i(p_i^2))", "max_t(t - sum_i(p_i^2))", "sup_t"),
        ("H(p, q) = p*q", "p, q", "H(p; q)"),
        ("L(t, y) = (y - t)^2", "t, y", "phi(t)"),
        ("L(a, y) = np.where(y == 1, a[0], a[1])", "y == 1", "count from 1"),
        ("L(a, y) = sum_j(C_{y,j}*a_j) where C = [[0, 1], [1]]", "[[0, 1], [1]]", "same length"),
        ("phi(t) = exp(-k*t)", "k", "number of classes"),
        ("g(x) = x^T A^{-1} x where A = [[2, 0], [0, 1]]", "A^{-1}", "matrix"),
        ("def g(x):\n    x - 1\n    return x**2", "x - 1", "a value to a name"),
        ("def g(x):\n    if x > 0:\n        return x", "return x", "returns nothing"),
        ("def g(x):\n    for i in range(3):\n        x = x*x\n    return x", "for i in range(3)", "cannot be read"),
        ("g(x) = sum_{i=1}^m(x_(i))", "sum_{i=1}^m(x_(i))", "m largest"),
        ("L(p, y) = -(1 - py)^2*log(py)", "py", "unknown name"),
        ("g(x) = |x|_{(1)} + x_2", "|x|_{(1)}", "sorted"),
        ("L = lambda a, y: -a[y] if y == 1 else 0", "y == 1", "count from 1"),
        ("g <- function(x) if (x < 0) {\n z <- x\n 2*z } else 0", "2", "one formula"),
        ("lambda x: np.sum(x[1:]*x)", "[1:]", "slice"),
        ("lambda x: np.mean(x[x > 0])", "np.mean(x[x > 0])", "mask"),
        ("g(x) = np.sum(x*np.max(C, axis=1)) where C = [[1, 2], [3, 4]]", "np.max(C, axis=1)", "axis"),
        ("g <- function(x) sum(x[-1]*x)", "-1", "counts from 1"),
        ("f(u) = u log u − u + 1 (2.3)", "(2.3)", "equation's number"),
        (r"f(u) = \max(\pi u, 1 - \pi)", r"1 - \pi", "probability"),
        (r"H(p) = \sum_i h_b(p_i)", "h_b", "unknown function"),
        (r"H(p) = p_1 + p_3 + \dots + p_k", r"\dots", "dots"),
        (r"H(p) = \sum_{i=0}^{k-1} i p_i", "i=0", "count from 1"),
        (r"H(p) = -\sum_i p_i \log p_i + p_i^2", "p_i", "not bound"),
    ],
)
def test_cause_and_place(text, marked, said):
    error = refusal(text)
    assert text[error.place.start : error.place.end] == marked
    assert said in str(error)


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        ("1/2x", "(1/2)*x", "1/(2*x)"),
        ("x + 1/a(a - 1)", "(1/a)*(a - 1)", "1/(a*(a - 1))"),
        ("sum_j(x_j)^2", "(sum_j(x_j))^2", "sum_j((x_j)^2)"),
        ("log x/2", "log(x)/2", "log(x/2)"),
        ("log (x + 1)/2", "(log(x + 1))/2", "log((x + 1)/2)"),
        ("log x (1 - x)", "log(x)*(1 - x)", "log(x*(1 - x))"),
        ("e^-2x", "e^(-2*x)", "e^-2*x"),
        ("e^αx", "e^(α*x)", "e^α*x"),
        ("x^1/2", "x^(1/2)", "x^(1)/2"),
        ("x^2 (x > 0)", "[x > 0]", "where x > 0"),
        ("np.max(1 - x, 0)", "maximum(1 - x, 0)", "axis=0"),
        ("x[1]*x[2]", "_1", "_2"),
        ("min_l <x, C_l> where C = [[0, 1], [2, 0]]", "C_{l,i}", "C_{i,l}"),
        ("log(2, 1 + x)", "log(1 + x)/log(2)", "log(2)/log(1 + x)"),
        (r"\ln_q(x)", "log(x, q)", "deformed"),
        (r"\log\left(1 + x\right)^a", r"(\log(1 + x))^a", r"\log((1 + x)^a)"),
        ("log(1 + e−x)", "e^(-x)", "e - x"),
        ("e-x", "e^(-x)", "e - x"),
        ("log sum_i x_i^a/(1 - a)", "log(sum_i x_i^a)/(1 - a)", "log(sum_i x_i^a/(1 - a))"),
        (r"\prod_i x_i / k", r"\prod_i(x_i)/k", r"\prod_i(x_i/k)"),
        ("xα − 1", "x^α", "x*α"),
        ("a*b*x where 0 < a, b < 1", "0 < a and b < 1", "0 < a < 1"),
    ],
)
def test_two_readings_are_both_shown(text, first, second):
    error = refusal(f"g(x) = {text}")
    assert "two readings" in str(error.message)
    assert first in str(error.hint) and second in str(error.hint)


def test_branches_that_multiply_are_past_a_limit():
    assert "limit" in str(refusal("def g(x):\n" + "    if x > 0: z = 1\n" * 30 + "    return x"))


def test_k():
    assert "at least 2" in str(refusal("H(p) = 1 - max_i(p_i)", k=1))
    assert "'p_3' is out of range" in str(refusal("H(p) = sqrt(p_1*p_3)", k=2))
    assert "both" in str(refusal("H(p) = 1 - max_i(p_i) where k = 3", k=4))
    assert "2 classes" in str(refusal("phi(t) = exp(-t)", k=3))
    assert "2 classes" in str(refusal("phi(t) = exp(-t) where k = 3"))
    assert "runs to" in str(refusal("H(p) = sum_i(w_i*p_i) where w = [1, 2]", k=3))


DOUBLING = ", ".join(f"z{n} = z{n + 1}*(1 + z{n + 1})" for n in range(20))


@pytest.mark.parametrize(
    "text",
    [
        "x + 9^9^9",
        "x + 1e999999999",
        "x + " + "9" * 5000,
        "x + (10^1000)^1000",
        "(10^1000*x)^1000",
        "(x^10000)^10000",
        "exp(x + 10^9*log(9))",
        "x + exp(exp(exp(10)))",
        "x + 12^0.333333333333333333",
        "x + a^a where a = 9^9",
        "*".join(["10^1999"] * 1000),
        "x_99999999999",
        "sum_i(x_i) where k = 99999999999",
        "(" * (MAX_NESTING + 1) + "x" + ")" * (MAX_NESTING + 1),
        "log " * 2000 + "x",
        "x^" * 2000 + "x",
        "x+" * MAX_TEXT_LENGTH + "x",
        f"z0 where {DOUBLING}, z20 = x",
    ],
    ids=lambda text: text[:30],
)
def test_limits(text):
    assert "limit" in str(refusal(f"g(x) = {text}").message)


def test_an_unknown_function_under_a_logarithm_is_named():
    assert "ndtr" in str(refusal(r"\phi(z) = -\log \Phi(z)").hint)


def test_leaky_relu_has_a_default_slope_only_in_a_named_library():
    assert read_definition("g(x) = F.leaky_relu(x)").body == read_definition("g(x) = leaky_relu(x, 0.01)").body
    assert "argument" in str(refusal("g(x) = leaky_relu(x)").message)
