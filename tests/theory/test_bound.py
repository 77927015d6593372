"""Each constant is compared with the largest ratio over a grid of distributions on two outcomes."""

import json

import numpy as np
import pytest
from derived import run
from sympy import Rational, Symbol, log, oo

from symfdiv.catalog import resolve
from symfdiv.model.errors import BadInput
from symfdiv.model.nodes import Supremum
from symfdiv.model.status import Status
from symfdiv.model.terms import substitute
from symfdiv.render.data import as_json
from symfdiv.theory.bound import bound

GENERATORS = {
    "kl": lambda u: u * np.log(u),
    "pearson": lambda u: (u - 1) ** 2,
    "hellinger": lambda u: (np.sqrt(u) - 1) ** 2,
    "tv": lambda u: abs(u - 1) / 2,
    "js": lambda u: (u * np.log(u) - (u + 1) * np.log((u + 1) / 2)) / 2,
    "gan": lambda u: u * np.log(u) - (u + 1) * np.log((u + 1) / 2),
    "triangular": lambda u: (u - 1) ** 2 / (u + 1),
    "hockey-stick(2)": lambda u: np.maximum(0, u - 2),
    "exponential": lambda u: 1 - np.sqrt(u),
    "f(u) = abs(u - 1)^3/(u + 1)^2": lambda u: abs(u - 1) ** 3 / (u + 1) ** 2,
}


def ask(first, second):
    return bound(resolve(first), resolve(second))


def largest_ratio(first, second):
    steps = np.geomspace(1e-4, 16, 600, dtype=np.longdouble)
    u, v = np.meshgrid(np.exp(-steps), np.exp(steps))
    top, bottom = ((v - 1) * GENERATORS[name](u) + (1 - u) * GENERATORS[name](v) for name in (first, second))
    return float((top / bottom).max())


@pytest.mark.parametrize(
    ("first", "second", "c"),
    [
        ("kl", "pearson", 1),
        ("hellinger", "kl", 1),
        ("hellinger", "tv", 2),
        ("gan", "tv", 2 * log(2)),
        ("hellinger", "js", 2 / log(2)),
        ("triangular", "js", 4),
        ("exponential", "triangular", Rational(1, 2)),
        ("hockey-stick(2)", "pearson", Rational(1, 4)),
        ("triangular", "kl", None),
        ("f(u) = abs(u - 1)^3/(u + 1)^2", "js", None),
    ],
)
def test_least_constants(first, second, c):
    result = ask(first, second)
    assert result.status is Status.PROVED
    assert c is None or result.bound == c
    assert 0.99 < largest_ratio(first, second) / float(result.bound) < 1 + 1e-6


@pytest.mark.parametrize(("first", "second", "at"), [("kl", "hellinger", oo), ("tv", "kl", 1), ("pearson", "kl", oo)])
def test_unbounded_ratios(first, second, at):
    result = ask(first, second)
    assert (result.status, result.witness.at[0]) == (Status.REFUTED, at)
    near = 10**100 if at is oo else 1 - Rational(1, 1000)
    assert result.witness.ratio.subs(result.witness.variable, near).evalf(30) > 100


def test_parameters():
    assert ask("hockey-stick", "tv").bound == 1
    assert ask("tsallis-divergence(alpha) where alpha > 2", "pearson").witness.parameters[0][1] > 2


@pytest.mark.parametrize(
    ("first", "second", "values", "c"),
    [
        ("kl", "f(u) = abs(u - 1)/2 where a <= u <= b, 0 < a < 1, b > 1", {"a": "1/2", "b": 4}, 5 * np.log(2) / 3),
        ("f(u) = 1 - u^a where 0 < a < 1", "f(u) = 1 - u^b where 0 < b < 1", {"a": "1/2", "b": "1/4"}, 2),
        ("f(u) = 1 - u^a where 0 < a < 1", "f(u) = 1 - u^b where 0 < b < 1", {"a": "1/2", "b": "4/5"}, 2.5),
    ],
)
def test_a_constant_in_two_parameters(first, second, values, c):
    found = substitute(ask(first, second).bound, {Symbol(name): Rational(value) for name, value in values.items()})
    assert float(found) == pytest.approx(c)


def test_one_formula_serves_every_value_of_a_parameter():
    assert str(ask("f(u) = (u - 1)^2/(b*u + 1 - b) where 0 < b < 1", "hellinger").bound) == "1/(b*(1 - b))"


def test_a_constant_with_no_formula_is_left_as_a_supremum():
    result = ask("triangular", "f(u) = 1 - u^a where 0 < a < 1")
    assert result.status is Status.PROVED
    assert isinstance(result.bound, Supremum)
    u, quotient = result.bound.args[:2]
    largest = max(quotient.subs({"a": 0.5, u: point}) for point in np.geomspace(0.1, 10, 40))
    assert largest == pytest.approx(largest_ratio("triangular", "exponential"), rel=1e-3)


def test_three_classes_are_refused():
    with pytest.raises(BadInput, match="two classes"):
        ask("f(u) = -sqrt(u_1*u_2)", "kl")


def test_a_parameter_may_be_named_like_the_other_argument():
    result = run("bound", "f(u) = x*(u - 1)^2 where x > 0", "f(x) = (x - 1)^2")
    assert str(result.bound) == "x"


def test_a_constant_that_sympy_could_not_read_is_null_in_json():
    first, second = "f(u) = (u - 1)^2/(b*u + 1 - b) where 0 < b < 1", "f(u) = 3*(u^(-1/4) - 1)"
    data = json.loads(as_json(run("bound", first, second), (), False))
    assert "solves" in data["verdict"]
    assert data["c"] is None
