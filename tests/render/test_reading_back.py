"""What is printed reads back as the same definition."""

import random

import pytest
from render.samples import SAMPLES, plain
from render.test_plain import random_term
from sympy import Rational, exp, log, nan, symbols, zoo

from symfdiv.model.terms import unname
from symfdiv.render.latex import definition_latex
from symfdiv.render.text import definition_text
from symfdiv.syntax import read_definition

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
    terms = [term for term in terms if not (term.has(exp) and term.has(log))]  # these can pass the limit on digits
    assert len(terms) > 50
    for term in terms:
        read = read_definition(printed(plain(term)))
        again, exact = (value.xreplace(at).evalf(30) for value in (read.body, term))
        assert abs(again - exact) <= abs(exact) / 10**20, term
