"""Values of optimisation problems, on problems whose answers are known in closed form."""

from math import inf, log, sqrt

import pytest

from symfdiv.convex import variational
from symfdiv.exact.digits import decimals
from symfdiv.model.errors import Undecided
from symfdiv.syntax import read_definition, read_point


def evaluated(formula, point):
    definition = read_definition(f"g(y) = {formula}")
    place = {definition.variable: read_point(point)[0]}
    [found] = decimals(definition.body, place, variational.DIGITS, scope=variational.scopes())
    return float(found.replace("oo", "inf"))


@pytest.mark.parametrize(
    ("formula", "point", "expected"),
    [
        ("sup_{p in simplex}(sum_i(p_i*y_i - p_i*log(p_i))) where k = 4", "0,log(2),log(3),-1000", log(6)),
        ("sup_{p in simplex}(sum_i(p_i*y_i) + 1 - max_i(p_i)) where k = 3", "1,1/2,-3", 1.25),
        ("sup_{x in R^2: x_1^2 + x_2^2 <= 1}(x_1*y_1 + x_2*y_2)", "1,2", sqrt(5)),
        ("sup_{x in R^2}(x_1*y_1 + x_2*y_2 + log(x_1) + log(x_2))", "-1,-2", -2 - log(2)),
        ("sup_{x in R^2}(x_1*y_1 + x_2*y_2 - sqrt(1 + x_1^2 + x_2^2))", "1,1", inf),
        ("inf_{a in R^3}(log(sum_j(exp(a_j))) - sum_j(y_j*a_j)) where k = 3", "1/2,1/4,1/4", 1.5 * log(2)),
        ("inf_{a in R^3}(log(sum_j(exp(a_j))) - sum_j(y_j*a_j)) where k = 3", "1/2,1/2,0", log(2)),
        ("sup_{p in simplex}(sum_i(p_i*y_i - p_i*log(p_i))) where k = 30", "0," * 29 + "log(11)", log(40)),
        ("sup_{p in simplex}(sum_i(p_i*y_i - p_i^2)) where k = 8", "1,1,0,0,-1,-1,-1,-9", 0.5),
        ("inf_{a in R^2}(y_1*[a_1 <= a_2] + y_2*[a_2 <= a_1])", "3,2", 2),
        ("sup_t(y_1*t^2 - 3*t^4 - y_2*t^3)", "12,4", 32),
        ("sup_t(y_1*t^2 - 3*t^4 + y_2*t^3)", "12,4", 32),
        ("inf_t(y_1*t^4 - y_2*t^2)", "1,3", -2.25),
    ],
)
def test_the_digits_are_right(formula, point, expected):
    assert evaluated(formula, point) == pytest.approx(expected, abs=1e-9)


def test_no_digits_for_an_objective_that_is_not_convex():
    with pytest.raises(Undecided, match="convex"):
        evaluated("inf_{a in R^2}((a_1^2 - y_1)^2 + (a_1*a_2 - y_2)^2)", "1,1")
