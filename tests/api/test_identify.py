import json

import pytest
from sympy import Rational, log

import symfdiv
from symfdiv.api.identify import identify
from symfdiv.catalog import resolve
from symfdiv.catalog.entries import entries
from symfdiv.model.errors import BadInput
from symfdiv.model.status import Status
from symfdiv.theory.equivalence import fingerprint
from symfdiv.theory.equivalence.sides import Sides, entropy_of


def found(text, **reading):
    return {match.name: match.relation.c for match in identify(resolve(text, **reading)).matches}


def test_the_constants_of_the_matches():
    matches = found("phi(t) = log2(1 + exp(-t))")
    assert matches["logistic"] == matches["shannon"] == matches["jensen-shannon"] == 1 / log(2)
    assert not {"kl", "exponential", "gini"} & set(matches)


def test_a_parameter_is_solved_for():
    assert found("H(p) = 1 - p^(7/3) - (1 - p)^(7/3)")["tsallis(7/3)"] == Rational(4, 3)
    assert "degroot(2/7)" in found("f(u) = abs(2*u - 5)")
    assert "alpha-divergence(s)" in found("f(u) = u^s where s > 1")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("f(u) = (u^(1/3) - 1)^2*(2*u^(1/3) + 1)", "alpha-divergence(2/3)"),
        ("H(p) = p*p^(-2/5) + (1 - p)*(1 - p)^(-2/5)", "tsallis(3/5)"),
        ("H(p) = (p^(1/3) + (1 - p)^(1/3))^3", "arimoto(1/3)"),
        ("f(u) = u^8", "alpha-divergence(8)"),
        ("f(u) = abs(2*u - 9)", "hockey-stick(9/2)"),
        ("H(p) = min(p, 19*(1 - p))", "degroot(1/20)"),
        ("H(p) = -log(p^2 + (1 - p)^2)", "renyi(2)"),
    ],
)
def test_a_parameter_is_found_where_it_is_hidden_or_extreme(text, name):
    assert name in found(text)


def test_a_slight_curvature_keeps_its_class():
    assert identify(resolve("H(p) = p + 1e-80*p*(1 - p)"), resolve("H(p) = p*(1 - p)")).groups == ((1, 2),)


def test_a_near_miss_is_no_match():
    result = identify(resolve("H(p) = sqrt(p*(1 - p)) - p^2/10^20"))
    assert (result.matches, result.status) == ((), Status.NUMERICAL)


def test_the_number_of_classes_matters():
    assert {"brier", "tsallis(2)"} <= set(found("gini"))
    assert "crammer-singer" not in found("zero-one", k=3)


@pytest.mark.parametrize("entry", [entry for entry in entries() if not entry.parameters], ids=lambda entry: entry.name)
def test_the_search_and_the_derivation_give_one_fingerprint(entry):
    definition = resolve(entry.name, k=2)
    derived = fingerprint.of_entropy(Sides((entropy_of(definition),) * 2, None).pair, {})
    assert fingerprint.agree(fingerprint.of_definition(definition)({}), derived)


def test_plain_functions_are_refused():
    with pytest.raises(BadInput, match="kind"):
        identify(resolve("g(x) = x^2"))


def test_several_inputs_are_sorted_into_classes():
    result = symfdiv.identify("kl", "exponential", "f(u) = u*log(2*u)", "hellinger")
    assert result.groups == ((1, 3), (2, 4))
    record = json.loads(result.render("json"))["matches"][-1]
    assert (record["input"], record["name"], record["relation"]["c"]) == (4, "input 2", "2")


def test_bound_is_a_function_too():
    result = symfdiv.bound("kl", "pearson")
    assert (result.bound, json.loads(result.render("json"))["c"]) == (1, "1")


def test_inputs_whose_least_k_differs_can_be_equivalent():
    shannon = "H(p) = -sum_i(p_i*log(p_i))"
    assert identify(resolve(shannon), resolve(shannon + " + p_3")).groups == ((1, 2),)


def test_classes_that_were_not_told_apart_are_not_proved():
    gini = "H(p) = -sum_i(p_i^2)"
    result = identify(resolve(gini), resolve(gini + " - max(0, k - 50)*sum_i(p_i^3)"))
    assert result.status == "numerical"
    assert "at most" in str(result.verdict)


def test_a_scale_beyond_floating_point_is_identified():
    assert identify(resolve("H(p) = 1e400*p*(1 - p)"), resolve("H(p) = p*(1 - p)")).groups == ((1, 2),)
