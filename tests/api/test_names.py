"""Renaming reaches every part of a result, and never merges two symbols."""

import pytest
from render.samples import BURG, SHANNON
from sympy import Symbol

from symfdiv.api.names import renamed
from symfdiv.model.errors import BadInput
from symfdiv.render.markup import Format
from symfdiv.render.report import report
from symfdiv.render.text import definition_text


def rename(result, **names):
    return renamed(result, {Symbol(old): Symbol(new) for old, new in names.items()})


def test_formula_and_steps_follow():
    result = rename(SHANNON, a="theta", k="K", L="ell")
    assert definition_text(result.formula.shown) == "ell(theta, y) = log(sum_{j=1}^{K}(exp(theta_j))) - theta_y"
    assert result.formula.total == result.formula.shown.body
    page = report(result, [], Format.TEXT, steps=True)
    assert "(a_" not in page
    assert "K >= 2" in page


def test_two_names_swap():
    assert definition_text(rename(SHANNON, a="y", y="a").formula.shown) == "L(y, a) = log(sum_j(exp(y_j))) - y_a"


def test_an_index_gives_way():
    assert definition_text(rename(SHANNON, y="j").formula.shown) == "L(a, j) = log(sum_l(exp(a_l))) - a_j"


def test_a_threshold_takes_a_name():
    assert "where nu solves sum_i(1/(nu - a_i)) = 1" in definition_text(rename(BURG, t="nu").formula.shown)


@pytest.mark.parametrize("names", [{"a": "y"}, {"a": "p"}, {"a": "k"}, {"k": "a"}, {"a": "z", "y": "z"}])
def test_a_clash_is_refused(names):
    with pytest.raises(BadInput, match="is taken"):
        rename(SHANNON, **names)


def test_an_unknown_name_is_refused():
    with pytest.raises(BadInput, match="nothing named w"):
        rename(SHANNON, w="z")
