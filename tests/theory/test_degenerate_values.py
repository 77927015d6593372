"""Weights and parameters that are 0, and other values at which a family changes its nature."""

import math

import pytest
from derived import notes, run, text, value

from symfdiv.model.errors import BadInput

WEIGHTED = "L(a, y) = w_y*(log(sum_j(exp(a_j))) - a_y) where "
RIDGE = "L(a, y) = -a_y + c*sum_j(a_j^2) where c >= 0"


@pytest.mark.parametrize(
    ("verb", "definition", "options"),
    [
        ("entropy", WEIGHTED + "w = [0, 1, 2]", {}),
        ("score", WEIGHTED + "w = [0, 1, 2]", {}),
        ("entropy", WEIGHTED + "w_j >= 0", {"k": 3}),
        ("derivative", "g(x) = sum_i(w_i*x_i^2)/2 where w = [1, 0, 2]", {"inverse": True}),
    ],
)
def test_a_formula_with_a_weight_of_zero_is_its_own_claim(verb, definition, options):
    assert run(verb, definition, check=text(run(verb, definition, **options)), **options).status == "proved"


def test_an_entry_that_does_not_count_is_printed_as_zero():
    printed = text(run("derivative", "g(x) = sum_i(w_i*x_i^2)/2 where w = [1, 0, 2]", inverse=True))
    assert printed == "x*(y, i) = y_1 if i = 1 else 0 if i = 2 else y_3/2 where y_2 = 0"


@pytest.mark.parametrize("verb", ["loss", "predict", "score", "link", "divergence"])
def test_a_value_at_which_the_entropy_is_nowhere_finite_is_left_out(verb):
    result = run(verb, RIDGE)
    assert "The case c = 0 is left out" in notes(result)
    with pytest.raises(BadInput, match="the result assumes"):
        value(result, "1/2,1/2,c=0")


def test_the_other_values_keep_their_result():
    assert value(run("link", RIDGE), "1/4,3/4,c=1/2") == [0.25, 0.75]


def test_an_offset_does_not_hide_that_the_entropy_is_nowhere_finite():
    with pytest.raises(BadInput, match="-oo everywhere"):
        run("predict", "L(a, y) = log(sum_j(exp(a_j))) - a_y - sum_j(a_j^2)/3 + w_y where w = [2, 4]")


@pytest.mark.parametrize(
    ("verb", "definition", "claim"),
    [
        ("link", "gce", "q(p, i) = p_i^(1/(1 - r))/sum_j(p_j^(1/(1 - r)))"),
        ("predict", "H(p) = -T*sum_i(p_i*log(p_i)) where T >= 0", "p(a, i) = exp(a_i/T)/sum_j(exp(a_j/T))"),
        ("conjugate", "g(x) = abs(x)^p/p where p >= 1", "h(y) = abs(y)^q/q where 1/p + 1/q = 1"),
    ],
)
def test_a_claim_without_a_value_for_an_admissible_parameter_is_refuted(verb, definition, claim):
    assert run(verb, definition, check=claim).status == "refuted"


def test_scores_that_only_approach_the_best_are_said_to():
    link = run("link", "L(a, y) = 1 - softmax(a)_y")
    assert value(link, "1/2,1/4,1/4") == [math.inf, -math.inf, -math.inf]
    assert text(link).startswith("a*(p, i) = -oo if")
    assert "tend to" in notes(link)


def test_functions_that_have_values_only_as_limits_are_not_called_equivalent():
    first = "g(x) = sum_i(x_i)*log(sum_i(x_i)){} where sum_j(x_j) = 0"
    assert run("equiv", first.format(""), first.format(" + x_1"), k=3).status == "undecided"
