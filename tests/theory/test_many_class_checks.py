"""Claims about functions of a vector."""

import math

import pytest
from derived import notes, run, text, value

from symfdiv.model.status import Status

SHANNON, GINI = "H(p) = -sum_i(p_i*log(p_i))", "H(p) = 1 - sum_i(p_i^2)"


@pytest.mark.parametrize(
    ("verb", "definition", "k", "claim"),
    [
        ("loss", SHANNON, None, "L(a, y) = -log(exp(a_y)/sum_j(exp(a_j)))"),
        ("loss", SHANNON, 3, "L(a, y) = log(exp(a_1) + exp(a_2) + exp(a_3)) - a_y"),
        ("predict", SHANNON, None, "q(a, i) = 1/sum_j(exp(a_j - a_i))"),
        (
            "loss",
            GINI,
            None,
            "L(a, y) = 1 - a_y + t + sum_j(max(0, a_j - t)^2)/4 where t solves sum_j(max(0, a_j - t)) = 2",
        ),
        ("score", GINI, None, "S(q, y) = (1 - q_y)^2 + sum_{j != y}(q_j^2)"),
        ("score", "H(p) = 1 - max_i(p_i)", 3, "S(q, y) = 1 - [q_y = max_i(q_i)]/sum_j([q_j = max_i(q_i)])"),
        ("entropy", GINI, None, "H(p) = sum_i(sum_{j != i}(p_i*p_j))"),
        ("entropy", "L(a, y) = max_j(a_j - a_y + [j != y])", 4, "H(p) = 1 - max(0, 2*max_i(p_i) - 1)"),
        ("divergence", GINI, 3, "f(u) = 2/3 - 2*(u_1*u_2 + u_1 + u_2)/(3*(u_1 + u_2 + 1))"),
        ("conjugate", "g(x) = log(sum_i(exp(x_i)))", None, "g(y) = sum_i(y_i*log(y_i)) where sum_i(y_i) = 1"),
        ("conjugate", "g(x) = sqrt(sum_i(x_i^2))", None, "g(y) = 0 if sum_i(y_i^2) <= 1 else oo"),
        ("conjugate", "g(x) = sum_i(abs(x_i))", None, "g(y) = 0 where max_i(abs(y_i)) <= 1"),
        ("conjugate", "g(x) = c*sum_i(x_i^2) where c > 0", None, "g(y) = sum_i((y_i/2)^2/c)"),
        ("link", "L(a, y) = sum_j(exp(a_j - a_y))", None, "a(p, i) = log(p_i)/2 + 3"),
        ("perspective", "g(x) = sum_i(x_i^2)", None, "g(x, s) = s*sum_i((x_i/s)^2) where s > 0"),
    ],
)
def test_a_right_claim_is_proved(verb, definition, k, claim):
    assert run(verb, definition, k=k, check=claim).status == "proved"


@pytest.mark.parametrize(
    ("verb", "definition", "k", "claim"),
    [
        ("loss", SHANNON, None, "L(a, y) = log(1 + sum_j(exp(a_j - a_y)))"),
        ("score", GINI, None, "S(q, y) = 2*(1 - q_y)^2"),
        ("score", "H(p) = 1 - max_i(p_i)", None, "S(q, y) = [q_y < max_i(q_i)]"),
        ("entropy", SHANNON, None, "H(p) = -sum_i(p_i*log(p_i) if p_i > 0 else 1)"),
        ("entropy", GINI, 3, "H(p) = 1 - sum_i(p_i^2) + [p_1 = 1/1001]"),
        ("entropy", "H(p) = 1 - max_i(p_i)", None, "H(p) = 1 - max_i(p_i) + [p_1 = 1/1001]"),
        ("conjugate", "g(x) = log(sum_i(exp(x_i)))", None, "g(y) = sum_i(y_i*log(y_i))"),
        ("conjugate", "g(x) = sum_i(x_i^2)", None, "g(y) = sum_i(y_i^2)/4 + max(0, 1/1000 - abs(y_1 - 1/77))"),
        ("conjugate", "g(x) = sum_i(x_i^2)", None, "g(y) = sum_i(y_i^2)/4 where y_i >= 0"),
        ("conjugate", "g(x) = sqrt(sum_i(x_i^2))", None, "g(y) = 0 where max_i(abs(y_i)) <= 1"),
        ("conjugate", "g(x) = c*sum_i(x_i^2) where c > 0", None, "g(y) = sum_i(y_i^2)/(4*c^2)"),
        ("perspective", "g(x) = sum_i(x_i^2)", None, "g(x, s) = sum_i(x_i^2)/s"),
    ],
)
def test_a_wrong_claim_is_refuted_at_a_point(verb, definition, k, claim):
    result = run(verb, definition, k=k, check=claim)
    assert result.status == "refuted"
    assert result.witness.derived != result.witness.claimed


def test_agreement_at_small_k_is_no_proof():
    claim = "H(p) = 1 - sum_i(p_i^2) + max(0, k - 50)"
    assert run("entropy", GINI, check=claim).status != "proved"


@pytest.mark.parametrize(
    ("verb", "definition"),
    [
        ("loss", "H(p) = sum_i(log(p_i))"),
        ("loss", GINI),
        ("score", "H(p) = -sum_i(p_i*log(p_i) + (1 - p_i)*log(1 - p_i))"),
        ("score", "H(p) = (1 - sum_i(p_i^alpha))/(alpha - 1) where alpha > 0"),
        ("divergence", SHANNON),
        ("entropy", "f(u) = sum_i((u_i - 1)^2)"),
        ("perspective", "g(x) = -sqrt(1 - sum_i(x_i^2))"),
    ],
)
def test_a_result_proves_its_own_text(verb, definition):
    assert run(verb, definition, check=text(run(verb, definition))).status == "proved"


@pytest.mark.parametrize("name", ["shannon", "cross-entropy"])
@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ("log(p_i) + 1", "proved"),
        ("log(p_i) if p_i > 0 else oo", "refuted"),
        ("log(p_i) + 5*i*[min_j(p_j) = 0]", "refuted"),
    ],
)
def test_a_link_is_checked_where_scores_are_infinite(name, claim, status):
    assert run("link", name, k=3, check=f"a(p, i) = {claim}").status == status


@pytest.mark.parametrize("entropy", ["bayes-error", "H(p) = -sum_i(p_i^2/w_i) where w = [1, 1, 1, 3]"])
def test_a_prediction_that_divides_by_a_count_is_its_own_claim(entropy):
    assert run("predict", entropy, check=text(run("predict", entropy))).status == "proved"


def test_the_sparsemax_loss_as_a_difference_of_distances():
    claim = (
        "L(a, y) = (sum_j(([j = y] - a_j)^2) - sum_j((max(0, a_j - tau) - a_j)^2))/2 "
        "where tau = max_m((sum_{j <= m}(a_(j)) - 1)/m)"
    )
    assert run("loss", "Omega(p) = sum_i(p_i^2)/2", shift=True, check=claim).status == "proved"


@pytest.mark.parametrize("claim", ["sum_i(y_i^2)/2 + [k = 11]", "sum_{i <= 12}(y_i^2)/2", "sum_{i != 9}(y_i^2)/2"])
def test_a_claim_is_tried_at_the_lengths_that_it_names(claim):
    assert run("conjugate", "g(x) = sum_i(x_i^2)/2", check=f"h(y) = {claim}").status is Status.REFUTED


def test_a_claim_is_compared_with_a_limit_where_the_formula_has_no_value():
    entropy = "H(p) = (prod_i(p_i))^(1/k) + 1/sum_i(1/p_i)"
    right = text(run("score", entropy)).split(" = ", 1)[1]
    result = run("score", entropy, check=f"S(q, y) = {right} if q_y > 0 or k = 2 else 7")
    assert (result.status, result.witness.claimed) == ("refuted", 7)


@pytest.mark.parametrize(("first", "second", "is_refuted"), [("2", "1/4", False), ("1/2", "1/4", True)])
def test_a_vertex_may_have_scores_below_their_limits(first, second, is_refuted):
    """At the last vertex, the scores (a, b, 0) touch sqrt(p_1 p_2) from above if 4 a b >= 1."""
    inside = "sqrt(q_2/q_1)/2 if y = 1 else sqrt(q_1/q_2)/2 if y = 2 else 0"
    claim = f"S(q, y) = ({first}*[y = 1] + {second}*[y = 2]) if q_3 = 1 else ({inside})"
    assert (run("score", "H(p) = sqrt(p_1*p_2)", k=3, check=claim).status == "refuted") == is_refuted


@pytest.mark.parametrize(
    ("verb", "definition", "claim"),
    [
        ("perspective", "g(x) = sum_i(abs(x_i))", "h(x, s) = sum_i(abs(x_i)) + [s = 0 and x_1 = 1/777] where s >= 0"),
        ("conjugate", "g(x) = sqrt(sum_i(x_i^2))/777", "h(y) = 0 if sum_i(y_i^2) < 1/777^2 else oo"),
        ("conjugate", "g(x) = sum_i(x_i^2)/2", "h(y) = sum_i(y_i^2)/2 if sum_i(y_i) != 1/777 else oo"),
        ("entropy", GINI, "H(p) = 1 - sum_i(p_i^2) + 0^(p_1 + (p_2 - 1/777)^2)"),
    ],
)
def test_a_claim_that_jumps_between_the_sampled_points_is_not_proved(verb, definition, claim):
    assert run(verb, definition, check=claim).status != "proved"


def test_a_strict_cut_is_right_where_the_result_is_infinite():
    claim = "h(y) = -k - sum_i(log(-y_i)) if max_i(y_i) < 0 else oo"
    assert run("conjugate", "g(x) = -sum_i(log(x_i))", check=claim).status == "proved"


@pytest.mark.parametrize(
    ("entropy", "k", "claim", "status"),
    [
        ("burg", 2, "-1/p_i", "proved"),
        ("burg", 3, "-1/p_i", "proved"),
        ("burg", 3, "-1/p_i if p_i > 0 else 0", "refuted"),
        ("H(p) = log(p) + log(1 - p)", None, "-1/p if i = 1 else -1/(1 - p)", "proved"),
    ],
)
def test_a_link_may_be_shifted_where_the_entropy_is_infinite(entropy, k, claim, status):
    assert run("link", entropy, k=k, check=f"a(p, i) = {claim}").status == status


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ("log(y_i)", "proved"),
        ("log(y_i) where y_j > 0", "proved"),
        ("log(y_i) if y_i > 0 else -oo", "proved"),
        ("log(abs(y_i))", "refuted"),
    ],
)
def test_a_claimed_maximiser_may_leave_out_the_points_that_have_none(claim, status):
    assert run("derivative", "g(x) = sum_i(exp(x_i))", k=2, inverse=True, check=f"x(y, i) = {claim}").status == status


@pytest.mark.parametrize(
    ("verb", "definition", "claim"),
    [
        ("conjugate", "g(x) = norm(x, 1)", "g(y) = 0 where norm(y, oo) <= 1, norm(y, 1) <= 10"),
        ("entropy", "L(a, y) = [max_{j != y}(a_j) >= a_y]", "H(p) = min(1 - max_i(p_i), 0.9)"),
    ],
)
def test_a_claim_that_fails_only_for_many_classes_is_refuted(verb, definition, claim):
    result = run(verb, definition, check=claim)
    assert (result.status, len(result.witness.at) > 10) == ("refuted", True)


def test_a_numerical_result_names_what_was_only_sampled():
    result = run("entropy", "renyi(21/20)")
    assert result.status == "numerical"
    assert "sampled chords with k <= " in notes(result)


@pytest.mark.parametrize(
    ("verb", "definition", "claim"),
    [
        ("entropy", "cross-entropy", "H(p) = -sum_i(p_i*log(p_i)) + [p_1 = 0]"),
        ("conjugate", "g(x) = sum_i(exp(x_i))", "h(y) = sum_i(xlogy(y_i, y_i) - y_i + [y_i = 0])"),
        ("perspective", "g(x) = norm(x)^2", "h(x, s) = norm(x)^2/s + [s = 0] where s >= 0"),
    ],
)
def test_a_stated_jump_stands_where_other_terms_need_their_limits(verb, definition, claim):
    assert run(verb, definition, check=claim).status == "refuted"


@pytest.mark.parametrize(("claim", "status"), [("log(y_i/y_k)", "proved"), ("2*log(y_i)", "refuted")])
def test_an_inverse_of_softmax_may_be_shifted_on_the_boundary_too(claim, status):
    claim = f"h(y, i) = {claim} where y in simplex"
    assert run("derivative", "g(x) = log(sum_i(exp(x_i)))", k=3, inverse=True, check=claim).status == status


def test_a_label_may_have_the_name_of_a_generators_variable():
    loss = "L(a, {0}) = log(1 + sum_{{j != {0}}}(exp(3 + a_j - a_{0})))"
    clashing, plain = (run("divergence", loss.format(label)) for label in "uy")
    assert value(clashing, 3) == pytest.approx(value(plain, 3))


def test_a_box_bounds_a_problem_that_is_flat_along_a_line():
    entropy = run("entropy", "L(a, y) = log(sum_j(exp(a_j))) - a_y where -1 <= a_j <= 1")
    assert value(entropy, "1/2,1/4,1/4") == pytest.approx(1.5 * math.log(2))
