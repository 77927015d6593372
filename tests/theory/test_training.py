"""The training set is consistent: each part is compared with the typed generator, in floating point."""

import math
from types import SimpleNamespace

import pytest
from derived import text
from scipy.optimize import minimize_scalar

from symfdiv.catalog import resolve
from symfdiv.model.errors import BadInput
from symfdiv.syntax import read_point
from symfdiv.theory import calculus, training
from symfdiv.theory.values import values_at


def training_set(definition):
    generator = training.of_one_ratio(definition)
    verbs = calculus.derivative, calculus.conjugate, training.activation, training.composition
    return SimpleNamespace(**{verb.__name__: verb(generator) for verb in verbs})


def at(result, x, setting=""):
    return float(values_at(result.formula, *read_point(f"{x!r}{setting}"), 17).replace("oo", "inf"))


@pytest.mark.parametrize(
    ("name", "activation", "composition"),
    [
        ("kl", "v", "exp(v - 1)"),
        ("reverse-kl", "-exp(-v)", "v - 1"),
        ("hellinger", "1 - exp(-v)", "exp(v) - 1"),
        ("neyman", "1 - exp(-v)", "2*(1 - exp(-v/2))"),
        ("gan", "-log(1 + exp(-v))", "log(1 + exp(v))"),
        ("capacitory", "log(2) - log(1 + exp(-v))", "log((1 + exp(v))/2)"),
        ("f(u) = u^2 - sqrt(u)", "2*exp(v) - exp(-v/2)/2", "exp(v/2)/2 + exp(2*v)"),
    ],
)
def test_the_activations_of_f_gan(name, activation, composition):
    found = training_set(resolve(name))
    assert (text(found.activation), text(found.composition)) == (f"g(v) = {activation}", f"h(v) = {composition}")


def skew(u):
    return u * math.log(u) / 4 - (3 + u) / 4 * math.log((3 + u) / 4)


def power(alpha):
    return lambda u: (u**alpha - 1 - alpha * (u - 1)) / (alpha * (alpha - 1))


@pytest.mark.parametrize(
    ("name", "setting", "f", "top"),
    [
        ("pearson", "", lambda u: (u - 1) ** 2, math.inf),
        ("total-variation", "", lambda u: abs(u - 1) / 2, 0.5),
        ("triangular", "", lambda u: (u - 1) ** 2 / (u + 1), 1),
        ("k-divergence", "", lambda u: u * math.log(2 * u / (u + 1)), math.log(2)),
        ("symmetric-chi-square", "", lambda u: (u - 1) ** 2 * (u + 1) / u, math.inf),
        ("alpha-divergence", ",alpha=-1", power(-1), 0.5),
        ("alpha-divergence", ",alpha=1/2", power(0.5), 2),
        ("alpha-divergence", ",alpha=3", power(3), math.inf),
        ("skew-jensen-shannon", ",w=1/4", skew, math.log(4) / 4),
    ],
)
def test_the_activation_is_onto_the_domain_and_the_composition_is_the_conjugate_there(name, setting, f, top):
    found = training_set(resolve(name))
    assert {part.status for part in (found.derivative, found.conjugate, found.activation, found.composition)} == {
        "proved"
    }
    points = [-3.0, -0.75, 0.0, 0.5, 2.0]
    outputs = [at(found.activation, v, setting) for v in (-300.0, *points, 300.0)]
    assert outputs == sorted(set(outputs)) and outputs[0] < -50
    assert outputs[-1] > 50 if top == math.inf else outputs[-1] == pytest.approx(top)
    for v, y in zip(points, outputs[1:], strict=False):
        best = minimize_scalar(lambda u, y=y: f(u) - u * y, bounds=(0, 300), method="bounded", options={"xatol": 1e-11})
        assert at(found.composition, v, setting) == pytest.approx(-best.fun, abs=1e-5)
        assert at(found.conjugate, y, setting) == pytest.approx(-best.fun, abs=1e-5)
    assert at(found.derivative, 2.0, setting) == pytest.approx((f(2 + 1e-6) - f(2 - 1e-6)) / 2e-6, abs=1e-6)


def test_an_implicit_conjugate_gets_a_closed_composition():
    found = training_set(resolve("f(u) = u*log(u) + (u - 1)^4"))
    assert (found.conjugate.formula.form, found.composition.formula.form) == ("implicit", "closed")


@pytest.mark.parametrize("definition", ["hinge", "f(u) = 1 - sqrt(u_1*u_2)"])
def test_only_a_generator_of_one_ratio_has_one(definition):
    with pytest.raises(BadInput):
        training_set(resolve(definition))
