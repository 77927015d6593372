"""Over the whole catalog: entropy -> loss -> entropy, generator -> entropy -> generator, and text read back."""

import math
from itertools import product

import pytest
from sympy import Integer, Rational

from symfdiv.catalog import resolve
from symfdiv.catalog.entries import names
from symfdiv.model.definition import Kind
from symfdiv.model.nodes import K
from symfdiv.model.result import Form
from symfdiv.model.status import Status
from symfdiv.model.terms import substitute
from symfdiv.render.plain import sympy_object
from symfdiv.render.text import definition_text
from symfdiv.theory.divergence import divergence
from symfdiv.theory.entropy import entropy
from symfdiv.theory.loss import loss
from symfdiv.theory.values import values_at

# Admissible values, at which each family is also convex or concave.
VALUES = {
    "renyi": "1/2",
    "label-smoothing": "1/10",
    "generalised-cross-entropy": "1/2",
    "skew-jensen-shannon": "1/3",
    "degroot": "1/3",
    "matusita": "1/2",
}
PROBABILITIES = [(8, 7, 5), (4, 14, 2), (12, 0, 8), (0, 0, 20), (1, 11, 3, 5)]
RATIOS = [Rational(1, 3), Integer(1), Rational(5, 2)]
# Their convex losses give back a formula once k is given.
PIECEWISE_LINEAR = ("weston-watkins", "crammer-singer", "one-vs-all-hinge")


def instance(name, **options):
    definition = resolve(name, **options)
    return resolve(f"{name}({VALUES.get(name, '2')})", **options) if definition.parameters else definition


def read_back(result):
    return resolve(definition_text(result.formula.shown), multiclass=True)


def at(result, point):
    return float(values_at(result.formula, point, (), 12).replace("oo", "inf"))


def catalog(*kinds):
    return [name for name in names() if any(resolve(name, multiclass=many).kind in kinds for many in (False, True))]


def assert_same_entropy(first, second):
    for counts in PROBABILITIES:
        if first.classes in (len(counts), K):
            point = tuple(Rational(count, 20) for count in counts)
            assert at(second, point) == pytest.approx(at(first, point))


def multiclass(name):
    return instance(name, k=3) if name in PIECEWISE_LINEAR else instance(name, multiclass=True)


@pytest.mark.parametrize("name", [name for name in catalog(Kind.ENTROPY, Kind.LOSS, Kind.SCORE) if name != "focal"])
def test_the_convex_loss_of_an_entropy_has_that_entropy(name):
    first = entropy(multiclass(name))
    assert_same_entropy(first, entropy(read_back(first)))
    back = entropy(read_back(loss(first.formula.shown)))
    assert back.formula.form is Form.CLOSED
    assert_same_entropy(first, back)


@pytest.mark.parametrize("name", catalog(Kind.LOSS, Kind.SCORE))
def test_every_loss_has_an_entropy_with_a_formula(name):
    result = entropy(multiclass(name))
    assert (result.status, result.formula.form is Form.VARIATIONAL) == (Status.PROVED, False)


@pytest.mark.parametrize("name", catalog(Kind.MARGIN))
def test_the_convex_loss_of_a_margin_loss_has_its_entropy(name):
    first = entropy(instance(name))
    if any(at(first, (p,)) == -math.inf for p in (Rational(1, 5), Rational(1, 2))):
        assert name == "unhinged"
        return
    back = entropy(read_back(loss(resolve(definition_text(first.formula.shown)))))
    for p in (Integer(0), Rational(1, 5), Rational(1, 2), Rational(9, 10)):
        assert at(back, (p,)) == pytest.approx(at(first, (p,)), abs=1e-9)


@pytest.mark.parametrize("name", catalog(Kind.GENERATOR))
def test_the_entropy_of_a_generator_induces_that_generator(name):
    generator = instance(name)
    back = divergence(resolve(definition_text(entropy(generator).formula.shown)))

    def typed(u):
        return float(sympy_object(substitute(generator.body, {generator.variable: u})))

    for u in RATIOS:
        assert at(back, (u,)) == pytest.approx(typed(u) - typed(Integer(1)), abs=1e-9)


@pytest.mark.parametrize("name", catalog(Kind.ENTROPY))
def test_the_generator_of_an_entropy_comes_back(name):
    first = divergence(instance(name, k=3))
    back = divergence(read_back(entropy(read_back(first))))
    for point in product(RATIOS, repeat=2):
        assert at(back, point) == pytest.approx(at(first, point), abs=1e-9)
