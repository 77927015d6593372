"""The limit in a parameter of a function of a vector."""

import pytest
from derived import run, text, value

from symfdiv.model.errors import BadInput
from symfdiv.model.status import Status


@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        ("(1 - sum_i(p_i^alpha))/(alpha - 1) where alpha -> 1", "-sum_i(p_i*log(p_i))"),
        ("log(sum_i(p_i^alpha))/(1 - alpha) where alpha -> 1", "-sum_i(p_i*log(p_i))"),
        ("1 - (sum_i(p_i^q))^(1/q) where q -> oo", "1 - max_i(p_i)"),
        ("(sum_i(p_i^r)/k)^(1/r) where r -> 0", "(prod_i(p_i))^(1/k)"),
    ],
)
def test_a_limit_is_taken_for_every_k(definition, expected):
    assert text(run("entropy", f"H(p) = {definition}")) == f"H(p) = {expected}"


@pytest.mark.parametrize("body", ["sum_i(p_i^a)/(1 - a) where a -> 1", "sqrt(t) - sum_i(p_i^2) where t -> 0-"])
def test_a_limit_that_is_infinite_or_not_real_is_refused(body):
    with pytest.raises(BadInput, match="no finite limit"):
        run("entropy", f"H(p) = {body}")


@pytest.mark.parametrize(
    ("loss", "expected"),
    [
        ("S(q, y) = (1 - (q_y/(sum_j(q_j^b))^(1/b))^(b - 1))/(b - 1) where b -> 1", "-sum_i(p_i*log(p_i))"),
        ("S(q, y) = -(1 - q_y)^t*log(q_y) where t -> 0+", "-sum_i(p_i*log(p_i))"),
        ("S(q, y) = (1 - q_y^(1 - 1/t))*t/(t - 1) where t -> oo", "1 - max_i(p_i)"),
        ("S(q, y) = [q_y > 0] + t where t -> 0", "min_i(p_i)"),
        ("L(a, y) = t*log(sum_j(exp((a_j - a_y + [j != y])/t))) where t -> 0+", "min(1, 2*(1 - max_i(p_i)))"),
    ],
)
def test_a_loss_keeps_its_limit_on_the_boundary(loss, expected):
    assert text(run("entropy", loss)) == f"H(p) = {expected}"


@pytest.mark.parametrize("term", ["sqrt(x_i^2 + t)) where t -> 0+", "abs(x_i)^t) where t -> 1"])
def test_a_smooth_term_may_tend_to_a_kink(term):
    assert text(run("conjugate", f"g(x) = sum_i({term}")) == "g*(y) = 0 where -1 <= y_i <= 1"


@pytest.mark.parametrize(
    ("verb", "definition"),
    [
        # The limit is max(x_2, x_3), and not max(x).
        ("conjugate", "g(x) = log(sum_i(w_i*exp(t*x_i)))/t where w = [0, 1, 2], t -> oo"),
        # The limit is finite on the positive orthant.
        ("conjugate", "g(x) = sum_i(exp(-t*x_i)) where t -> oo"),
        ("conjugate", "g(x) = sum_i(x_i^2) + t*max(0, x_1) where t -> oo"),
        # The limits drop to 0 on the boundary, so g*(0) = 0.
        ("conjugate", "g(x) = sum_i(x_i^t) where 0 <= x_i <= 1, t -> 0+"),
        ("conjugate", "g(x) = 1 - x_1^t + x_2^2 where 0 <= x_1 <= 1, t -> oo"),
        # The limits drop to 0 at an inner point, so g*(0) = 0.
        ("conjugate", "g(x) = abs(x_1)^t + x_2^2 where t -> 0+"),
        ("conjugate", "g(x) = max(0, x_1)^t + x_2^2 where t -> 0+"),
        ("conjugate", "g(x) = (sum_i(x_i^2))^t where t -> 0+"),
        ("conjugate", "g(x) = (sum_i(abs(x_i)^r))^(1/r^2) where r -> oo"),
        # The limit is real only for x_1 >= 0.
        ("conjugate", "g(x) = t*sqrt(x_1 - t) + x_1^2 + x_2^2 where t -> 0"),
        # The limit counts the positive entries.
        ("entropy", "S(q, y) = sum_j(q_j^t) - q_y where t -> 0+"),
        # The limits are 1 inside, but the entropies are 1 - max(p), min(p) and 0.
        ("entropy", "S(q, y) = 1 - q_y^t where t -> oo"),
        ("entropy", "S(q, y) = q_y^t where t -> 0+"),
        ("entropy", "L(a, y) = 1 - a_y^t where 0 <= a_i <= 1, t -> oo"),
    ],
)
def test_a_limit_that_the_expansion_misses_is_undecided(verb, definition):
    assert run(verb, definition).status is Status.UNDECIDED


def test_positive_weights_drop_out_of_a_soft_maximum():
    result = run("conjugate", "g(x) = log(sum_i(w_i*exp(t*x_i)))/t where w = [3, 1, 2], t -> oo")
    assert (value(result, 1, 0, 0), value(result, 1, 1, 0)) == (0, float("inf"))


def test_norms_tend_to_the_largest_entry():
    result = run("conjugate", "g(x) = (sum_i(abs(x_i)^r))^(1/r) where r -> oo")
    assert text(result) == "g*(y) = 0 where sum_i(abs(y_i)) <= 1"


def test_a_rule_that_converges_on_the_boundary_keeps_its_limit():
    assert text(run("entropy", "S(q, y) = (1 - q_y^t)/t where t -> 0+")) == "H(p) = -sum_i(p_i*log(p_i))"


def test_a_limit_that_depends_on_the_side_asks_for_one():
    with pytest.raises(BadInput, match="say from which side"):
        run("conjugate", "g(x) = T*log(sum_i(exp(x_i/T))) where T -> 0")
