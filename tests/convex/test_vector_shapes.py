"""Convexity of functions of a vector, and their values on the boundary."""

import math
from fractions import Fraction

import pytest
from sympy import Integer, Rational

from symfdiv.catalog import resolve
from symfdiv.convex.vector.closure import closed
from symfdiv.convex.vector.convexity import shape_steps
from symfdiv.exact.cells import Cell
from symfdiv.exact.digits import decimals
from symfdiv.model.errors import BadInput
from symfdiv.model.nodes import K
from symfdiv.model.status import Status


@pytest.mark.parametrize(
    "text",
    [
        "H(p) = (1 - sum_i(p_i^alpha))/(alpha - 1) where alpha > 0",
        "H(p) = log(sum_i(p_i^alpha))/(1 - alpha) where 0 < alpha < 1",
        "H(p) = -log(sum_i(p_i^2)) where k = 2",
        "H(p) = 1 - (sum_i(p_i^q))^(1/q) where q > 1",
        "H(p) = k*(prod_i(p_i))^(1/k)",
        "H(p) = exp(sum_i(log(p_i))/k)",
        "H(p) = 1/sum_i(1/p_i)",
        "H(p) = sum_i(p_i*log(1/p_i)) where max_i(p_i) <= 1/2",
        "H(p) = p_1*p_2 + p_2*p_3 + 2*p_1*p_3",
        "H(p) = 1 - p_(1) - p_(2)/2 where k = 5",
        "H(p) = -sum_{i=1}^{k-1}(p_i*log(p_i/p_k))",
        "H(p) = -p_k*log(1 + sum_{i=1}^{k-1}(exp(p_i/p_k)))",
        "f(u) = u_1*log(u_1) + u_2*log(u_2) - (u_1 + u_2 + 1)*log(u_1 + u_2 + 1)",
        "g(x) = log(1 + sum_i(exp(x_i^2)))",
        "g(x) = (x_1^2 + x_2^2)/x_3 where x_3 > 0",
        "g(x) = sqrt(x_1^2 + x_1*x_2 + x_2^2)",
        "g(x) = -log(1 - sum_i(x_i^2))",
        "g(x) = x_1 + x_2 where x_1*x_2 >= 1, x_1 > 0, x_2 > 0",
        "g(x) = a*x_1^2 + x_1*x_2 + x_2^2 where a >= 1/4",
        "H(p) = sum_i((k - i)*log(p_i))",
        "f(u) = sum_i(u_i*log(u_i)) - (1 + sum_i(u_i))*log(1 + sum_i(u_i))",
        "g(x) = sum_i(x_i^2) - (sum_i(x_i))^2/k",
    ],
)
def test_a_right_shape_is_proved(text):
    steps = shape_steps(resolve(text), Cell())
    assert {step.status for step in steps} == {Status.PROVED}


@pytest.mark.parametrize(
    ("text", "function"),
    [
        ("H(p) = -log(sum_i(p_i^2))", lambda p: math.log(sum(x * x for x in p))),
        ("H(p) = p_1*p_2*p_3", lambda p: -math.prod(p)),
        ("H(p) = p_1*p_2 + p_2*p_3 + 5*p_1*p_3", lambda p: -p[0] * p[1] - p[1] * p[2] - 5 * p[0] * p[2]),
        ("H(p) = (prod_i(p_i))^(1/3)", lambda p: -(math.prod(p) ** (1 / 3))),
        ("H(p) = 1 - p_(2) where k = 3", lambda p: sorted(p)[1]),
        ("g(x) = (sum_i(sqrt(abs(x_i))))^2", lambda x: sum(abs(t) ** 0.5 for t in x) ** 2),
        (
            "g(x) = (x_1 - 7*x_2 + x_3/3)^2 + x_3^2 - x_2^2/10^5",
            lambda x: (x[0] - 7 * x[1] + x[2] / 3) ** 2 + x[2] ** 2 - x[1] ** 2 / 1e5,
        ),
        ("g(x) = sum_i(x_i^k)", lambda x: sum(t ** len(x) for t in x)),
        ("g(x) = sum_i(x_i^2) - (sum_i(x_i))^2/3", lambda x: sum(t * t for t in x) - sum(x) ** 2 / 3),
        ("H(p) = sum_i((i - 2)*log(p_i))", lambda p: -sum((i - 1) * math.log(x) for i, x in enumerate(p))),
        ("g(x) = log(1 + sum_i(x_i^2))", lambda x: math.log(1 + sum(t * t for t in x))),
        ("g(x) = x_1 + x_2 where x_1^2 + x_2^2 >= 1", lambda x: sum(x) if x[0] ** 2 + x[1] ** 2 >= 1 else math.inf),
    ],
)
def test_a_wrong_shape_is_refused_with_points_that_show_it(text, function):
    with pytest.raises(BadInput, match="is not") as refusal:
        shape_steps(resolve(text), Cell())
    points = [[float(x) for x in slot] for slot in refusal.value.message.slots if isinstance(slot, tuple)]
    left, middle, right = map(function, points)
    assert points[1] == pytest.approx([(a + b) / 2 for a, b in zip(points[0], points[2], strict=True)])
    assert middle > (left + right) / 2


def test_a_range_of_a_parameter_is_refused_if_part_of_it_is_wrong():
    with pytest.raises(BadInput, match="not concave"):
        shape_steps(resolve("H(p) = log(sum_i(p_i^alpha))/(1 - alpha) where alpha > 0"), Cell())


@pytest.mark.parametrize(
    ("text", "point", "expected"),
    [
        ("H(p) = -sum_i(p_i*log(p_i) + (1 - p_i)*log(1 - p_i))", "1,0,0", 0),
        ("H(p) = 1/sum_i(1/p_i)", "0,1/2,1/2", 0),
        ("H(p) = sum_i(log(p_i))", "0,1", -math.inf),
        ("H(p) = p_1*p_2/(p_1 + p_2) + p_3", "0,0,1", 1),
        ("H(p) = -sum_{i=1}^{k-1}(p_i*log(p_i/p_k))", "1,0,0", -math.inf),
        ("H(p) = 1 - sum_i(p_i^2) - [p_1 = 0]", "0,1/2,1/2", 0.5),
        ("H(p) = 1 - sum_i(p_i^2) - [p_3 > 0] where p_1 + p_2 >= 1, k = 3", "1/2,1/2,0", 0.5),
        ("H(p) = sum_i([p_i > 1/3]) where p_i >= 1/3, k = 3", "1/3,1/3,1/3", 0),
        ("g(x) = x_1^2/x_2 where x_2 > 0", "0,0", 0),
        ("g(x) = x_1^2/x_2 where x_2 > 0", "1,0", math.inf),
        ("g(x) = (1 - x_1 - x_2)*log(1 - x_1 - x_2) + x_1", "3,-2", 3),
        ("g(x) = -sqrt(1 - sum_i(x_i^2))", "1,1", math.inf),
    ],
)
def test_the_boundary_has_the_limit(text, point, expected):
    definition, entries = resolve(text), tuple(Rational(Fraction(x)) for x in point.split(","))
    place = {definition.variable: entries, K: Integer(len(entries))}
    found = decimals(closed(definition, Cell()).total, place, 12)[0]
    assert float(found.replace("oo", "inf")) == pytest.approx(expected)
