"""Kinds, sizes, clauses and the conditions under which a formula is real."""

import pytest
from sympy import Integer, Rational, Symbol, exp, log, oo, symbols
from syntax.evaluation import value

from symfdiv.model.conditions import TRUE, And, AtLeast, AtMost, Equal, Greater, Less, Or, Unequal
from symfdiv.model.definition import Kind, Limit
from symfdiv.model.nodes import Cases, Entry, ForAll, Infimum, K, MaxOver, Root, SumOver, Supremum
from symfdiv.syntax import read_definition

a, alpha, i, p, t, x, y = symbols("a alpha i p t x y")


@pytest.mark.parametrize(
    ("text", "kind", "classes", "size"),
    [
        ("H(p) = p*(1 - p)", "entropy", 2, None),
        ("H_alpha(p) = 1 - max(p)", "entropy", K, K),
        ("H(p) = p_1*p_3", "entropy", 3, 3),
        ("H(p) = sum_{i=1}^4(sqrt(p_i))", "entropy", 4, 4),
        ("H(p) = sum_i(sqrt(p_i)) where k = 5", "entropy", 5, 5),
        ("H(p) = min_l(sum_i(p_i*C_{l,i})) where C = [[0, 1], [1, 0], [0.3, 0.3]]", "entropy", 2, 2),
        ("Omega(p) = sum_i(w_i*p_i^2) where w = [1, 2, 3]", "regulariser", 3, 3),
        ("H(p) = 0 where k = 3", "entropy", 3, 3),
        ("L(a, y) = 1", "loss", K, K),
        ("L(a, y) = a_2 - a_y", "loss", K, K),
        ("S(q, y) = -log(q_y)", "score", K, K),
        ("ell(t) = exp(-t)", "margin", 2, None),
        ("phi1(t) = exp(-t)", "margin", 2, None),
        ("f(x) = x^2", "generator", 2, None),
        ("f_2(u) = u_1^2", "generator", 2, 1),
        ("f(u) = sum_i(u_i^2)", "generator", K, K - 1),
        ("f(u) = sum_{i=1}^n u_i^2", "generator", K, K - 1),
        ("f(x, y) = x^2 + y^2", "plain", None, 2),
        ("f*(y) = y^2", "plain", None, None),
        ("phi'(t) = t", "plain", None, None),
        ("g(x) = sum(x^2) where x in R^3", "plain", None, 3),
        ("g(x) = k*x^2", "plain", None, None),
    ],
)
def test_kind_and_size(text, kind, classes, size):
    definition = read_definition(text)
    assert (definition.kind, definition.classes, definition.size) == (kind, classes, size)
    assert definition.arguments[0].probability == (kind in ("entropy", "regulariser", "score"))


def test_options():
    assert read_definition("f(u) = sum_i(u_i^2)/k", k=3).body == SumOver(i, Entry(Symbol("u"), i) ** 2, TRUE, 2) / 3
    assert read_definition("f(x) = sum_i(x_i^2)", k=3, textbook=True).size == 3
    assert read_definition("f(u) = u^2", textbook=True).kind is Kind.GENERATOR
    assert read_definition("phi(t) = t*log(t)", kind=Kind.GENERATOR).kind is Kind.GENERATOR
    assert read_definition("-log(q_y)", kind=Kind.SCORE).label == y


def test_symbolic_k_keeps_its_name_and_its_least_value():
    definition = read_definition(r"H(p) = p_4 - \sum_{i=1}^K p_i^2/K")
    assert (definition.size_name, definition.least_size, definition.parameters) == ("K", 4, ())
    assert read_definition("H(p) = 1 - max(p) where k > 2").least_size == 3


@pytest.mark.parametrize(
    ("text", "variable"),
    [("y log y", "y"), ("a*x^2 + b", "x"), ("abs(x)^p/p", "x"), ("s^alpha", "s"), ("c*sum_i(w_i^2)", "w")],
)
def test_the_variable_of_a_text_without_head(text, variable):
    assert read_definition(text).variable == Symbol(variable)


def test_an_equation_on_an_inferred_variable_is_a_domain():
    assert read_definition("x_1^2 + x_2^2 where x_1 = 2x_2").domain == Equal(Entry(x, 1), 2 * Entry(x, 2))


def test_where_is_sorted_into_domain_assumptions_and_limit():
    definition = read_definition("g(x) = c*x^alpha where 0 < alpha < x, alpha != 1, 2, c = 0.1 and alpha -> 3/2-")
    assert definition.body == x**alpha / 10
    assert definition.domain == Less(alpha, x)
    assert definition.assumptions == And(Less(0, alpha), Unequal(alpha, 1), Unequal(alpha, 2))
    assert definition.limit == Limit(alpha, Rational(3, 2), -1)


@pytest.mark.parametrize(
    "clause",
    ["x_i >= 0", "x >= 0", "x_i >= 0 for all i", r"x_i \ge 0, i = 1, \dots, k", r"x \in \mathbb{R}^k_+"],
)
def test_a_condition_on_every_entry(clause):
    assert read_definition(f"g(x) = sum(x^2) where {clause}").domain == ForAll(i, AtLeast(Entry(x, i), 0), K)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("g(x) = gamma*x + S + N + E", "E N S gamma"),
        ("g(x) = eps*x where eps > 0", "eps"),
        ("g(x) = pi*x + e where 0 < pi < 1", "pi"),
        ("g(x) = c_1*(x - x_0) + c_max", "c_1 c_max x_0"),
        ("g(x) = u^* + u_* * x + ustar", "ustar"),
        ("g(x; rate) = rate*x", "rate"),
        ("g(x) = 2^T*x", "T"),
        ("g(x) = λx", "lambda"),
    ],
)
def test_parameters(text, names):
    assert read_definition(text).parameters == tuple(map(Symbol, names.split()))


@pytest.mark.parametrize(
    ("text", "real"),
    [
        ("x/x", Unequal(x, 0)),
        ("exp(log(x))", Greater(x, 0)),
        ("log(log(x))", And(Greater(x, 0), Greater(log(x), 0))),
        ("x^(-1/2)", Greater(x, 0)),
        ("x^alpha", AtLeast(x, 0)),
        ("x^alpha where alpha = 2", TRUE),
        ("x/(alpha - 1)", Unequal(alpha - 1, 0)),
        ("LambertW(x, -1)", And(AtMost(-exp(-1), x), Less(x, 0))),
        ("log(1 + exp(x)) + sqrt(1 + x^2) + abs(x)^alpha", TRUE),
        ("log(x) if x > 0 else 0", TRUE),
        ("log(x) if x > 1 else 0", Or(AtMost(x, 1), Greater(x, 0))),
        ("1 if x < -1 or log(x) < 1 else 0", Or(Less(x, -1), Greater(x, 0))),
        ("x if x < 0, 2x if x > 1", Or(Less(x, 0), Greater(x, 1))),
        ("sum_{i > 1}(log(x_i))", ForAll(i, Or(AtMost(i, 1), Greater(Entry(x, i), 0)), K)),
    ],
)
def test_where_a_formula_is_real(text, real):
    assert read_definition(f"g(x) = {text}").real == real


def test_a_case_that_never_applies_is_not_built():
    assert read_definition("g(x) = log(x) if a = 0 else (x^a - 1)/a where a = 0").body == log(x)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0 if x >= 1 else (1 - x)^2/(2*d) if x >= 1 - d else 1 - x - d/2", [2, 1, 0, 0]),
        ("x^2/(2*d) if abs(x) < d else abs(x) - d/2", [1, 0, 1, 2]),
        ("x if x > 0 else log(d) if x > -1 else -x", [1, None, 1, 2]),
    ],
)
def test_a_case_that_is_real_nowhere_leaves_the_others(text, values):
    definition = read_definition(f"g(x) = {text} where d = 0")
    assert [value(definition, x) for x in (-1, 0, 1, 2)] == values


def test_infinity_times_an_indicator():
    assert read_definition("g(x) = -oo*[x < 0]").body == Cases(-oo, Less(x, 0), 0)


def test_roots():
    root = Root(x, exp(x) + x, y, -oo, oo)
    assert read_definition("g*(y) = z*y where z = x + 1, x solves exp(x) + x = y").body == (root + 1) * y
    bracketed = read_definition("g(a) = t where t solves sum_i(1/(t - a_i)) = 1 for t > max_i(a_i)")
    top = MaxOver(i, Entry(a, i), TRUE, K)
    assert bracketed.body == Root(t, SumOver(i, 1 / (t - Entry(a, i)), TRUE, K), 1, top, oo)
    assert bracketed.real == TRUE


def test_a_bracket_belongs_to_its_own_root():
    definition = read_definition("g(y) = x where t solves t^3 = y for t > 0, x solves x^3 = t, y > 1")
    assert definition.body == Root(x, x**3, Root(t, t**3, y, 0, oo), -oo, oo)
    assert definition.domain == Greater(y, 1)


def test_optima():
    simplex = And(ForAll(i, AtLeast(Entry(p, i), 0), K), Equal(SumOver(i, Entry(p, i), TRUE, K), 1))
    pairing = SumOver(i, Entry(p, i) * Entry(a, i), TRUE, K)
    assert read_definition("g(a) = sup_{p in simplex}(sum_i(p_i*a_i))").body == Supremum(p, pairing, simplex, K)
    assert read_definition("g(y) = inf_{t: t > 0}(t*y + 1/t)").body == Infimum(t, t * y + 1 / t, Greater(t, 0), 0)
    assert read_definition("g(y) = sup_{p in R^3}(p_1*y)").body == Supremum(p, Entry(p, 1) * y, TRUE, Integer(3))


def test_derived_heads():
    scaled = read_definition("g~(x, s) = sum_i(x_i^2)/s")
    assert [(argument.symbol.name, argument.size) for argument in scaled.arguments] == [("x", K), ("s", None)]
    assert read_definition("p(a, i) = exp(a_i)/sum_j(exp(a_j))").label == i
