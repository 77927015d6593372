"""The algebra of sums against plain evaluation, which knows none of its rules."""

import random
from dataclasses import replace

import pytest
from sympy import Integer, Rational, Symbol

from symfdiv.catalog import resolve
from symfdiv.exact.digits import decimals
from symfdiv.exact.indexed import Space, gradient, is_zero, normalised, tidy
from symfdiv.model.nodes import K
from symfdiv.render.text import definition_text

SUMMANDS = [
    "{v}_j",
    "{v}_j^2",
    "exp({v}_j - {v}_y)",
    "[j = y]",
    "[j != y]*{v}_j",
    "{v}_y",
    "1/k",
    "max(0, 1 - 3*{v}_j)",
]
POSITIVE = ["log({v}_j/{v}_y)", "sqrt({v}_j/2)", "1/({v}_j + {v}_y)", "({v}_j/sum_i({v}_i^2))^(1/3)", "{v}_(j)^2"]
REDUCTIONS = ["sum_j", "sum_j", "sum_{j != y}", "max_j", "min_j", "max_{j != y}", "prod_j", "sum_{j=1}^{k-1}"]


def random_definition(rng):
    head, v, parts = rng.choice([("L(a, y)", "a", SUMMANDS), ("S(q, y)", "q", SUMMANDS + POSITIVE)])

    def reduction():
        first, second = (rng.choice(parts).format(v=v) for _ in range(2))
        return f"({rng.choice(REDUCTIONS)}({v}_j/5 + ({first}){rng.choice(['+', '*', '-2*'])}({second})))"

    return resolve(f"{head} = {v}_y + {reduction()} {rng.choice('+-*')} {reduction()}")


def random_point(definition, rng, k):
    entries = rng.sample(range(1, 30), k)
    simplex = definition.arguments[0].probability
    return tuple(Rational(n, sum(entries)) if simplex else Rational(n - 14, 9) for n in entries)


def at(expr, definition, point, **indices):
    place = {definition.variable: point, K: Integer(len(point))} | {Symbol(n): Integer(v) for n, v in indices.items()}
    return float(decimals(expr, place, 25)[0])


@pytest.mark.parametrize("seed", range(40))
def test_rewriting_keeps_the_value_at_every_length(seed):
    rng = random.Random(seed)
    definition = random_definition(rng)
    space, body = Space.of(definition), definition.body
    for rewritten in (normalised(body, space), tidy(body, space)):
        for k in (2, 3, 5):
            point, y = random_point(definition, rng, k), rng.randint(1, k)
            assert at(rewritten, definition, point, y=y) == pytest.approx(at(body, definition, point, y=y), abs=1e-12)


@pytest.mark.parametrize(
    "text",
    [
        "g(x) = log(sum_i(exp(x_i)))*sum_i(x_i^3)",
        "g(x) = prod_i(1 + x_i^2) + x_1*x_k",
        "g(x) = sum_i(sum_{j != i}(exp(x_i - 2*x_j)))",
        "g(x) = max_i(x_i^2 + x_1) + sum_{i=1}^{k-1}(abs(x_i - x_k))",
        "g(x) = sum_i(x_(i)/i) + sum_i(max(0, x_i - 1/7)^2)",
    ],
)
def test_a_gradient_matches_differences(text):
    definition = resolve(text)
    slope = gradient(definition.body, definition.variable, Symbol("m"), Space.of(definition))
    point, step = tuple(Rational(n, 11) for n in (3, -8, 13, 5)), Rational(1, 10**6)
    for m in range(4):
        up, down = (tuple(x + side * step * int(n == m) for n, x in enumerate(point)) for side in (1, -1))
        expected = (at(definition.body, definition, up) - at(definition.body, definition, down)) / 2e-6
        assert at(slope, definition, point, m=m + 1) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("text", "zero"),
    [
        ("L(a, y) = log(1 + sum_{j != y}(exp(a_j - a_y))) + a_y - log(sum_i(exp(a_i)))", True),
        ("S(q, y) = sum_j((q_j - [j = y])^2) - 1 + 2*q_y - sum_i(q_i^2)", True),
        ("H(p) = log(prod_i(2*p_i)) - k*log(2) - sum_j(log(p_j))", True),
        ("H(p) = sum_i(p_i/(1 + p_i)) + sum_j(1/(1 + p_j)) - k", True),
        ("L(a, y) = max_j(a_j - a_y) - max(0, max_{j != y}(a_j) - a_y)", True),
        ("H(p) = min_i(1 - p_i^2) - 1 + (max_j(p_j))^2", True),
        ("g(x) = sum_i(x_i) - 1", False),
        ("g(x) = max_i(x_i^2) - (max_i(x_i))^2", False),
        ("H(p) = (k - 2)*(k - 3)*(k - 4)*(k - 5)*(k - 6)*sum_i(p_i^2)", False),
        ("L(a, y) = max_j(a_j) - max_{j != y}(a_j)", False),
    ],
)
def test_the_zero_test(text, zero):
    definition = resolve(text)
    assert is_zero(definition.body, Space.of(definition)) is zero


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("S(q, y) = sum_j((q_j - [j = y])^2)", "S(q, y) = 1 - 2*q_y + sum_i(q_i^2)"),
        ("H(p) = sum_i(sum_j(p_i*p_j*[i != j]))", "H(p) = 1 - sum_i(p_i^2)"),
    ],
)
def test_tidy_prints_what_an_author_would(text, printed):
    definition = resolve(text)
    assert definition_text(replace(definition, body=tidy(definition.body, Space.of(definition)))) == printed


def test_a_filter_that_keeps_a_term_real_stays():
    definition = resolve("L(a, y) = sum_{j != y}(log(a_j)) + log(2 - a_y)")
    rewritten = normalised(definition.body, Space.ambient(definition))
    assert at(rewritten, definition, (Integer(-1), Integer(1)), y=1) == pytest.approx(1.0986122886681)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("H(p) = sum_{i >= 2}(p_(i)) + max_i(p_i) - 1", True),
        ("H(p) = sum_i((i - 1)*p_(i)) - sum_i(i*p_(i)) + 1", True),
        ("g(x) = sum_i(x_i*sum_{j <= i}(2)) - 2*sum_i(i*x_i)", True),
        ("g(x) = sum_i(x_i*sum_j([j > i])) - sum_i((k - i)*x_i)", True),
        ("g(x) = sum_i(x_i*sum_{j < i}(1)) - sum_i(i*x_i)", False),
        ("g(x) = sum_i((-1)^i*x_i) - sum_i(x_i)", False),
        ("g(x) = sum_i(x_i^k) - sum_i(abs(x_i)^k)", False),
        ("g(x) = max_{j: x_j != x_1}(x_1) - x_1", False),
    ],
)
def test_ranks_counts_and_signs(text, expected):
    definition = resolve(text)
    assert is_zero(definition.body, Space.of(definition)) is expected
