"""What is printed reads back as the same definition."""

import random
from dataclasses import replace

import pytest
from render.samples import SAMPLES, plain
from render.test_plain import random_term
from sympy import E, Rational, exp, nan, pi, symbols, zoo
from syntax.evaluation import evaluate, value

from symfdiv.catalog import resolve
from symfdiv.model.terms import unname
from symfdiv.render.formulas.cases import disjoint_rows
from symfdiv.render.latex import definition_latex
from symfdiv.render.text import definition_text
from symfdiv.syntax import read_definition
from symfdiv.theory.link import link
from symfdiv.theory.loss import loss

x, y = symbols("x y")
SHOWN = [result.formula.shown for result in SAMPLES if result.formula]


@pytest.mark.parametrize("definition", SHOWN, ids=definition_text)
def test_text(definition):
    read = read_definition(definition_text(definition))
    assert (read.kind, read.arguments, read.label) == (definition.kind, definition.arguments, definition.label)
    assert (read.domain, read.assumptions) == (definition.domain, definition.assumptions)
    assert unname(read.body) == unname(definition.body)


@pytest.mark.parametrize("printed", [definition_text, definition_latex])
def test_random_expressions(printed):
    rng, at = random.Random(2), {x: Rational(3, 7), y: Rational(-11, 13)}
    terms = [term for term in (random_term(rng, 2) for _ in range(150)) if term.has(y) and not term.has(zoo, nan)]
    assert len(terms) > 50
    for term in terms:
        read = read_definition(printed(plain(term)))
        again, exact = (side.xreplace(at).evalf(30) for side in (read.body, term))
        assert abs(again - exact) <= abs(exact) / 10**20, term


@pytest.mark.parametrize(
    "text",
    [
        "H(p) = 0 where k >= 2",
        "H(p) = p_1*(1 - p_1) where k >= 2",
        "H(p) = 1/K where p in R^K",
        "g*(y) = 0 where y in R^k",
        "S(q, y) = (1 - q_y)^2 where k = 2",
        "H(p) = 1 - sum_i(p_i^2) where k <= 3",
        "H(ptilde) = sum_i(ptilde_i^2)",
        "H(p; K) = sum_i(p_i^2)/K",
        "g(x; E) = E^x",
        "g(x; cprime) = cprime^2*x",
        "g(y) = sum_i(v_i*y_i) where v_i solves v_i + exp(v_i) = y_i",
        "g(x) = sum_i(w_i*x_i^2) where w = [w_1, w_2, 3], w_1 > 0, k = 3",
        "g(x) = (x + x^(1 - c))/(c - 1)",
        "g(x) = sum_i(x_i) where all_m(sum_{j <= m}(x_j) >= 0)",
        "g(x) = inf_{a in R^k: all_y(y != 1 or a_1 >= 0)}(sum_y(a_y^2*x_y))",
        "H(p) = inf_{q in simplex: all_m(m >= k or sum_{j <= m}(q_j) > 0) and q_1 < 1}(sum_i(q_i*p_i))",
        "g(x; scale) = scale*x^2",
        "g(x; my_scale) = my_scale*x^2",
        "g(x) = my_scale*x^2 where my_scale > 0",
        "H(p; pi) = pi*p*(1 - p)",
        "phi(t) = exp(-k*t) where k > 0",
        "L(a, y; k) = -k*a_y where k > 0, a in R^2",
        "S(q, y; k) = k*q_2^2 if y = 1 else k*q_1^2 where k > 0",
        "a*(p, i) = 8*p - 4 if i = 1 else 4 - 8*p",
        "g(y) = exp(-36*10^(-18)*log(y^2)^2)",
        "f(u) = inf_{a in R^k}(a_k^2 + sum_{i=1}^{k-1}(a_i^2*u_i))",
    ],
)
def test_what_the_formula_alone_would_not_say(text):
    definition = read_definition(text)
    assert definition_text(definition) == text
    assert read_definition(definition_latex(definition)) == definition


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("g(x) = w*x where w > 0, c > 0, 1 - w > 0, w < 2", "g(x) = w*x where 0 < w < 1, c > 0"),
        ("g(x) = x where x >= 0, 2*x > 0", "g(x) = x where x > 0"),
        ("g(u) = sum_i(u_i) where u_i >= 0, u_2 >= 0, k = 2", "g(u) = sum_i(u_i) where u_i >= 0, k = 2"),
        ("g(u) = sum_i(u_i) where u_i >= 0, u_1 > 0", "g(u) = sum_i(u_i) where u_i >= 0, u_1 > 0"),
        ("H(p) = min_i(p_i) where 2*k/3 >= 3", "H(p) = min_i(p_i) where k >= 5"),
        ("g*(y) = 0 where k >= 2", "g*(y) = 0 where y in R^k"),
        ("H(p) = min_i(p_i) where k < 3", "H(p) = min_i(p_i) where k = 2"),
        ("phi(t) = 1 if t < 0, 0 if t > 0", "phi(t) = [t < 0] where t < 0 or t > 0"),
        ("phi(t) = 1 if t < 0, t if 0 <= t < 1, 2 if t >= 1", "phi(t) = 1 if t < 0 else t if 0 <= t < 1 else 2"),
        ("f(u) = 0 if 0 <= u < 1, u if u >= 1", "f(u) = 0 if 0 <= u < 1 else u"),
        ("g(x) = 0 if x = 0 else x*log(x)", "g(x) = 0 if x = 0 else x*log(x)"),
        ("H(p) = sum_{i=1}^q(p_i^2)/q", "H(p) = sum_i(p_i^2)/k"),
        ("phi(t) = 1 - t if t <= 1/2 else 1/(4*t)", "phi(t) = 1 - t if t <= 1/2 else 1/(4*t)"),
        ("g(x) = w_1*x + w_2 where w = [b, c], w > 0", "g(x) = c + b*x where b > 0, c > 0"),
        ("g(y) = sum_i(0)", "g(y) = sum_i(0) where y in R^k"),
        ("g(x) = sum_i(z_i) where z_i = x_i if x_i < 1 else 1", "g(x) = sum_i(x_i if x_i < 1 else 1)"),
    ],
)
def test_each_condition_is_said_once(typed, printed):
    assert definition_text(read_definition(typed)) == printed


def test_a_derived_link_leaves_no_index_unbound():
    shown = link(resolve("tsallis")).formula.shown
    assert read_definition(definition_text(shown)).parameters == shown.parameters == (symbols("alpha"),)


@pytest.mark.parametrize("printed", [definition_text, definition_latex])
def test_a_parameter_does_not_capture_the_constant_of_its_name(printed):
    own_e, own_pi = symbols("e pi")
    definition = plain(own_pi * pi * y + own_e * exp(y) + E * y**2)
    assert read_definition(printed(definition)).body == definition.body


@pytest.mark.parametrize(
    "text",
    [
        "0 if y = 0 else 1 if y < 0 else 2 if y < 1 else 3",
        "0 if y >= 1 else 1 if y >= 0 else 2 if y >= -1 else 3",
        "(0 if -1 <= y <= 1 else 1) if x = 1 else 2 if y <= -x else 3 if y <= 0 else 4",
        "0 if x > 0 else 1 if y = 0 else (2 if y < x else 3) if abs(y) < 2 else 4",
        "0 if y < -1 or y > 1 else 1 if 1 - y > 0 else 2",
    ],
)
def test_on_a_page_exactly_the_right_row_applies(text):
    cases = read_definition(f"g(y; x) = {text}").body
    *rows, (otherwise, _) = disjoint_rows(cases)
    for at in ({"x": a, "y": b / 2} for a in (0, 1, 2) for b in range(-5, 6)):
        values = [part for part, condition in rows if evaluate(condition, at)]
        assert list(map(float, values or [otherwise])) == [evaluate(cases, at)]


def test_a_power_of_a_logarithm_is_not_the_logarithm_of_a_power():
    definition = read_definition("g(y) = log(2*y)^2 + log(y + 1)^c")
    assert definition_latex(definition) == r"g(y) = \log^{2}(2 y) + (\log(y + 1))^{c}"
    assert read_definition(definition_latex(definition)) == definition


@pytest.mark.parametrize("name", ["m", "n"])
def test_no_index_takes_the_name_of_the_number_of_classes(name):
    definition = replace(read_definition("g(a) = max_m(sum_{n <= m}(a_(n))/m)"), size_name=name)
    read = read_definition(definition_text(definition))
    assert value(read, (3, 1, 5, -2)) == 5
    assert value(read, (-3, -1, -5)) == -1


def test_a_parameter_is_no_entry_of_the_result():
    shown = loss(read_definition("H(p) = -a_1*sum_i(p_i*log(p_i)) where a_1 > 0")).formula.shown
    assert read_definition(definition_text(shown)).parameters == (symbols("a_1"),)
