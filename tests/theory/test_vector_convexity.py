"""Proofs and refutations of the convexity of an input with a vector argument."""

import pytest
import sympy
from derived import run

from symfdiv.catalog import resolve
from symfdiv.convex.vector.convexity import is_proved_convex
from symfdiv.convex.vector.linear import as_quadratic
from symfdiv.exact.cells import Cell
from symfdiv.model.errors import BadInput


def test_a_bulge_near_a_vertex_is_found():
    with pytest.raises(BadInput, match="not concave"):
        run("loss", "H(p) = -sum_i(p_i^2) + 1000*max(0, p_1 - 0.999)", k=3)


@pytest.mark.parametrize(
    "definition",
    [
        "L(a, y) = sum_j(C_{y,j}*max(0, 1 + a_j)) where sum_j(a_j) = 0, C = [[0, 1, 4], [2, 0, 1], [3, 5, 0]]",
        "L(a, y) = y*max(0, 1 - a_y)",
        "H(p) = sum_i(i*p_(i))",
        "H(p) = sum_i(sum_{j != i}(p_i*p_j)) + sum_{i != 1}(sqrt(p_i*(1 - p_i)))",
        "H(p) = min_i(p_i) - sum_i(sum_j(A_{i,j}*p_i*p_j)) where A = [[2, -1, 0], [-1, 6, 1], [0, 1, 1]]",
        "g(x) = sqrt(sum_i(i*x_i^2))/2 + x_(1) + x_(2) - sum_i(x_i) where k = 3",
    ],
)
def test_a_shape_is_proved(definition):
    assert is_proved_convex(resolve(definition), Cell())


def test_a_kink_that_bends_the_wrong_way_is_found():
    with pytest.raises(BadInput, match="not convex"):
        run("perspective", "g(x) = 9*sum_i(x_i^2) - max_i(x_i)/9 + sqrt(x_1^2 + 2*x_2^2)", k=2)


def test_points_are_found_on_a_weighted_plane():
    with pytest.raises(BadInput, match="not convex"):
        run("perspective", "g(x) = (sum_i(sqrt(abs(x_i))))^2 where x_1 + 4*x_2 = 1")


def test_a_condition_on_all_entries_may_hold_of_itself_at_the_label():
    assert not is_proved_convex(resolve("S(q, y) = sum_j(sqrt(q_j/q_y)) - 9*q_y^2 where k = 3"), Cell())


def test_a_high_power_is_not_multiplied_out_in_search_of_a_quadratic():
    x = sympy.symbols("x:12")
    assert as_quadratic((1 - sum(x)) ** 300, x) is None
    assert as_quadratic((x[0] + 1) ** 3 - x[0] ** 3, x).as_expr() == 3 * x[0] ** 2 + 3 * x[0] + 1


def test_an_entropy_that_is_concave_only_for_few_classes_is_refused_briefly():
    with pytest.raises(BadInput, match="201 times") as refusal:
        run("entropy", "renyi(6/5)")
    assert len(str(refusal.value)) < 300
