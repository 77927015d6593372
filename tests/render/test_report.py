"""A result in each format."""

import json
from dataclasses import replace

from render.samples import BURG, CLAIM, EXPERIMENT, RELATED, SAMPLES, SHANNON, familywise
from sympy import Rational, Symbol, log

from symfdiv.model.nodes import K
from symfdiv.model.result import Relation
from symfdiv.render.data import as_json
from symfdiv.render.markup import Format, undecided
from symfdiv.render.report import Value, report
from symfdiv.syntax import read_definition


def text(result, values=(), steps=False):
    return report(result, values, Format.TEXT, steps)


def record(result, values=(), steps=False):
    return json.loads(as_json(result, values, steps))


def test_a_formula_in_text():
    assert text(SHANNON, [Value("0,1", ["1.3", "0.3"])], steps=True).splitlines() == [
        "input    H(p) = -sum_i(p_i*log(p_i))",
        "         entropy of p in the simplex, for every k >= 2",
        "result   L(a, y) = log(sum_j(exp(a_j))) - a_y",
        "         loss of the scores a in R^k and the class y, for every k >= 2",
        "value    at 0,1: 1.3, 0.3 for y from 1 to 2",
        "steps    1. Separable conjugate. The conjugate of -H on the simplex is log(sum_j(exp(a_j))).",
        "status   proved (closed form)",
    ]
    assert "steps" not in text(SHANNON)


def test_sorted_entries_are_explained():
    assert "a_(i) is the i-th largest entry of a" in text(familywise(K))


def test_an_experiment_names_each_preference():
    page = text(EXPERIMENT)
    assert "the first prefers quantizer B" in page
    assert "the second prefers quantizer A, with risk 1/4 against 1/2" in page
    assert "given class 2 (prior 1/2)  0    1/4  3/4" in page


def test_close_risks_get_the_digits_that_part_them_and_equal_ones_tie():
    risks = ((log(2), log(2) + Rational(1, 10**20)), (log(6), log(2) + log(3)))
    page = text(replace(EXPERIMENT, witness=replace(EXPERIMENT.witness, risks=risks)))
    assert "0.6931471805599453094172" in page
    assert "0.6931471805599453094272" in page
    assert "under both quantizers" in page


def test_markdown_has_displays_a_table_and_escaped_words():
    page = report(EXPERIMENT, [], Format.MARKDOWN, False)
    assert "$$\n\\phi(t) = \\log(1 + e^{-t})\n$$" in page
    assert "| cell under $A$ | $1$ | $1$ | $2$ |" in page
    assert r"a\_b \* \$" in undecided("a_b * $", Format.MARKDOWN)


def test_a_formula_in_json():
    data = record(SHANNON, [Value("0,1", ["1.3", "0.3"])], steps=True)
    assert (data["status"], data["form"], data["classes"], data["variables"]) == ("proved", "closed", "k", ["a"])
    assert data["values"] == [{"at": "0,1", "value": ["1.3", "0.3"]}]
    assert data["steps"][0]["rule"] == "separable conjugate"
    assert r"\sum_{j=1}^{k} e^{a_{j}}" in data["steps"][0]["latex"]
    assert record(BURG)["form"] == "implicit"


def test_questions_in_json():
    assert record(RELATED)["relation"] == {"between": "entropies", "c": "2", "a": ["0", "0"], "b": "0"}
    assert record(CLAIM)["witness"] == {"at": ["-3"], "derived": "-1", "claimed": "-3/4"}
    data = record(EXPERIMENT)
    assert (data["classes"], data["witness"]["quantizers"]) == (2, [[0, 0, 1], [0, 1, 1]])
    assert data["witness"]["conditionals"][1] == ["0", "1/4", "3/4"]
    assert record(SAMPLES[-2])["witness"]["parameters"] == {"alpha": "3/2"}


def test_undecided_is_json_with_its_reason():
    assert record(SAMPLES[-1])["reason"] == "no rule gives the sign of x, where x solves x + exp(x) = y"
    assert json.loads(undecided("no time", Format.JSON)).items() >= {"status": "undecided", "reason": "no time"}.items()


def test_a_relation_uses_the_inputs_variable_and_none_of_their_parameters():
    inputs = tuple(map(read_definition, ["f(u) = c*u*log(u) + a*u", "f(u) = u*log(u)"]))
    relation = Relation("functions", Symbol("c"), (Symbol("a"),), Rational(0))
    line = "f_1 = lambda*f_2 + <v, u> + b between the functions, with lambda = c, v = a and b = 0"
    assert line in text(replace(RELATED, inputs=inputs, relation=relation))
