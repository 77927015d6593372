"""The `sympy` text is right by substitution, which plain SymPy checks here."""

import json
import random
from fractions import Fraction

import pytest
import sympy
from render.samples import BURG, SHANNON, answer, familywise, plain
from sympy import Integer, Rational, Symbol, oo, symbols

from symfdiv.model.conditions import And, Equal, Less, Or, Unequal
from symfdiv.model.nodes import Abs, Cases, Max, Sign
from symfdiv.render.data import as_json
from symfdiv.render.plain import sympy_object, sympy_text

x, y = symbols("x y")


def record(result):
    return json.loads(as_json(result, [], steps=False))


def test_sorted_entries_are_written_out_for_each_label():
    data = record(familywise(Integer(4)))
    assert data["variables"] == ["a_1", "a_2", "a_3", "a_4"]
    rng = random.Random(0)
    formulas = [sympy.sympify(text) for text in data["sympy"]]
    for _ in range(5):
        scores = [Fraction(rng.randint(-4, 4), 3) for _ in range(4)]
        top = sorted(scores, reverse=True)
        best = max((sum(top[:m]) - 1) / m for m in range(1, 5))
        at = dict(zip(symbols(data["variables"]), map(Rational, scores), strict=True))
        assert [formula.xreplace(at) for formula in formulas] == [1 - score + best for score in scores]


@pytest.mark.parametrize("result", [SHANNON, BURG, familywise(Integer(12)), familywise(Integer(1000))])
def test_there_is_none_for_symbolic_implicit_or_long_formulas(result):
    assert record(result)["sympy"] is None


def test_it_comes_from_the_total_formula():
    result = answer(plain(y), plain(y**2, domain=Less(0, y)), Cases(y**2, Less(0, y), oo))
    assert sympy.sympify(record(result)["sympy"]).subs(y, -1) == oo


@pytest.mark.parametrize("name", ["gamma", "lambda", "S", "N", "E", "I", "O", "Q", "beta", "re", "id", "pi"])
def test_reserved_names_stay_symbols(name):
    assert sympy.sympify(sympy_text(Symbol(name) * x)) == Symbol(name) * x


@pytest.mark.parametrize(("at", "value"), [(-2, 2), (0, 7), (1, 1), (3, 7), (4, 8), (5, 9)])
def test_cases(at, value):
    term = Cases(Abs(x), And(Less(x, 2), Unequal(x, 0)), 7, Or(Equal(x, 0), Less(x, 4)), Max(x, 0) + 4 * Sign(x))
    assert sympy.sympify(sympy_text(term)).subs(x, at) == sympy_object(term).subs(x, at) == value


def random_term(rng, depth):
    if depth == 0:
        return rng.choice([x, y, 1 - x, Rational(rng.randint(-6, 6) or 1, rng.choice([1, 2, 3, 10**9]))])
    left, right = random_term(rng, depth - 1), random_term(rng, rng.randrange(depth))
    power = rng.choice([-3, -2, -1, 2, 3])
    options = [left + right, left - right, left * right, left / right, left**power, (left**2) ** Rational(power, 4)]
    return rng.choice([*options, sympy.exp(-(left**2)), sympy.log(left**2) * right, 2 * left - 2 * right])


def test_reordering_and_factoring_keep_the_value():
    rng, at = random.Random(1), {x: Rational(3, 7), y: Rational(-11, 13)}
    terms = [random_term(rng, 3) for _ in range(150)]
    terms = [term for term in terms if not term.has(sympy.zoo, sympy.nan, sympy.exp(-(10**18)))]
    assert len(terms) > 100
    for term in terms:
        printed, exact = (value.xreplace(at).evalf(30) for value in (sympy.sympify(sympy_text(term)), term))
        assert abs(printed - exact) <= abs(exact) / 10**20, term
