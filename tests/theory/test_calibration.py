"""Each verdict is compared with the least risks over a grid of scores, in floats."""

import itertools
import random
from functools import partial

import brute_force
import numpy as np
import pytest
from derived import notes, run
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax
from sympy import Symbol

import symfdiv
from symfdiv.catalog import resolve
from symfdiv.exact.cells import Cell
from symfdiv.model.errors import BadInput
from symfdiv.model.status import Status
from symfdiv.syntax import read_matrix
from symfdiv.theory.calibration import calibrated, exchange
from symfdiv.theory.calibration.order import favours_top
from symfdiv.theory.multiclass.risks.problem import Problem
from symfdiv.theory.multiclass.risks.search import attempt

AXIS = np.concatenate([[-40, -20], np.arange(-20, 21) / 4, [20, 40]])
FREE = np.array(list(itertools.product(AXIS, repeat=3)))
CENTRED = np.array([(x, y, -x - y) for x, y in itertools.product([*np.arange(-96, 97) / 12, -40, 20], repeat=2)])
SIMPLEX = np.array([(x, y, 120 - x - y) for x in range(121) for y in range(121 - x)]) / 120
POSTERIORS = [
    p for shape in [(0.6, 0.3, 0.1), (0.45, 0.3, 0.25), (0.65, 0.35, 0)] for p in itertools.permutations(shape)
]
C = np.array([[0, 1, 4], [2, 0, 1], [3, 5, 0]])
OTHERS = 1 - np.eye(3)
SUM = " where sum_j(a_j) = 0"
W = np.array([1, 2, 4])
LOGISTIC = "L(a, y) = log(sum_j(exp(a_j))) - a_y"
SHARE = "exp(a_y)/sum_j(exp(a_j))"


def hinge(t):
    return np.maximum(0, 1 - t)


def lead(a):
    return a - np.stack([np.delete(a, y, 1).max(1) for y in range(3)], 1)


def pairwise(phi):
    return lambda a: (phi(a[:, :, None] - a[:, None, :]) * OTHERS).sum(2)


def sigmoid(t):
    return 1 / (1 + np.exp(-t))


def log(q):
    return np.log(np.maximum(q, 1e-300))


def one_vs_all(phi):
    return lambda a: phi(a) + phi(-a) @ OTHERS


def logistic(a):
    return logsumexp(a, 1, keepdims=True) - a


def ask(text, costs=None, k=None):
    return calibrated(resolve(text, k=k), None if costs is None else read_matrix(str(np.array(costs).tolist())))


def least_extra_risk(losses, scores, p, costs):
    """Over the wrong decisions at p."""
    p = np.array(p, dtype=float)
    risks, expected = losses[:, p > 0] @ p[p > 0], p @ costs
    wrong = np.flatnonzero(expected > expected.min() + 1e-9)
    return min(risks[scores[:, j] >= scores.max(1) - 1e-9].min() for j in wrong) - risks.min()


MANY = [
    (
        True,
        "L(a, y) = log(sum_j(exp(a_j))) - a_y + sum_j(a_j^2)/20",
        lambda a: logistic(a) + (a**2).sum(1)[:, None] / 20,
        FREE,
        None,
    ),
    (True, "L(a, y) = 2*(3 - a_y)^2 + sum_{j != y}(a_j^2)", lambda a: 2 * (3 - a) ** 2 + a**2 @ OTHERS, FREE, None),
    *(
        (holds, f"L(a, y) = {text} where C = {C.tolist()}", loss, scores, costs)
        for text, loss, scores in (
            ("sum_j((a_j + C_{y,j})^2)", lambda a: ((a[:, None] + C) ** 2).sum(2), FREE / 3 - 1.7),
            ("sum_j((5 - C_{y,j})*(log(sum_i(exp(a_i))) - a_j))", lambda a: logistic(a) @ (5 - C).T, CENTRED / 4),
        )
        for holds, costs in ((True, C), (False, None))
    ),
    (True, "L(a, y) = log(sum_j(exp(a_j - a_y)))", logistic, FREE, None),
    (False, "L(a, y) = log(sum_j(exp(a_j - a_y)))", logistic, FREE, C),
    (True, "L(a, y) = log(exp(a_1) + exp(a_2) + exp(a_3)) - a_y", logistic, FREE, None),
    (False, "L(a, y) = y*(log(sum_j(exp(a_j))) - a_y)", lambda a: logistic(a) * [1, 2, 3], FREE, None),
    (
        True,
        "L(a, y) = y*(log(sum_j(exp(a_j))) - a_y)",
        lambda a: logistic(a) * [1, 2, 3],
        FREE,
        (OTHERS.T * [1, 2, 3]).T,
    ),
    (False, "L(a, y) = log(sum_j(j*exp(a_j))) - a_y", lambda a: logistic(a + np.log([1, 2, 3])), FREE, None),
    (True, f"L(a, y) = 1 - {SHARE}", lambda a: 1 - softmax(a, 1), FREE, None),
    (True, f"L(a, y) = -(1 - {SHARE})^2*log({SHARE})", lambda a: (1 - softmax(a, 1)) ** 2 * logistic(a), FREE, None),
    *(
        (
            holds,
            f"L(a, y) = sum_i(C_{{y,i}}*exp(a_i)/sum_j(exp(a_j))) where C = {C.tolist()}",
            lambda a: softmax(a, 1) @ C.T,
            FREE,
            costs,
        )
        for holds, costs in ((True, C), (False, None))
    ),
    *(
        (
            holds,
            f"L(a, y) = sum_j(C_{{y,j}}*exp(a_j)){SUM}, C = {C.tolist()}",
            lambda a: np.exp(a) @ C.T,
            CENTRED,
            costs,
        )
        for holds, costs in ((True, C), (False, None))
    ),
    (True, "L(a, y) = sum_{j != y}(max(0, 1 + a_j))" + SUM, lambda a: hinge(-a) @ OTHERS, CENTRED, None),
    (True, "L(a, y) = sum_{j != y}((1 + a_j)^2)" + SUM, lambda a: (1 + a) ** 2 @ OTHERS, CENTRED, None),
    # Differentiable at 0, but the kink at 1 holds two scores together.
    (
        False,
        "L(a, y) = sum_{j != y}(max(0, 3 + a_j, 2 + 2*a_j))" + SUM,
        lambda a: np.maximum(hinge(-2 - a), 2 + 2 * a) @ OTHERS,
        CENTRED,
        None,
    ),
    (
        False,
        "L(a, y) = sum_{j != y}(exp(a_j) + max(0, a_j))" + SUM,
        lambda a: (np.exp(a) + hinge(1 - a)) @ OTHERS,
        CENTRED,
        None,
    ),
    (False, "L(a, y) = exp(-a_y)" + SUM, lambda a: np.exp(-a), CENTRED, None),
    (False, "L(a, y) = log(1 + exp(-a_y))" + SUM, lambda a: np.logaddexp(0, -a), CENTRED, None),
    (False, "crammer-singer", lambda a: hinge(lead(a)), FREE, None),
    (False, "L(a, y) = exp(max_{j != y}(a_j) - a_y)", lambda a: np.exp(-lead(a)), FREE, None),
    (
        True,
        "L(a, y) = min(1, max(0, 1 + max_{j != y}(a_j) - a_y))",
        lambda a: np.minimum(1, hinge(lead(a))),
        FREE,
        None,
    ),
    (True, "L(a, y) = [max_{j != y}(a_j) >= a_y]", lambda a: 1.0 * (lead(a) <= 0), FREE, None),
    (False, "L(a, y) = [max_j(a_j) > a_y]", lambda a: 1.0 * (lead(a) < 0), FREE, None),
    (False, "weston-watkins", pairwise(hinge), FREE, None),
    (True, "L(a, y) = sum_{j != y}(max(0, 1 + a_j - a_y)^2)", pairwise(lambda t: hinge(t) ** 2), FREE, None),
    (True, "L(a, y) = sum_{j != y}(log(1 + exp(a_j - a_y)))", pairwise(lambda t: np.logaddexp(0, -t)), FREE, None),
    (
        True,
        "L(a, y) = exp(-a_y) + max(0, 1 - a_y)^2 + sum_{j != y}(exp(a_j) + max(0, 1 + a_j)^2)",
        one_vs_all(lambda t: np.exp(-t) + hinge(t) ** 2),
        FREE / 4,
        None,
    ),
    (False, "one-vs-all-hinge", one_vs_all(hinge), FREE, None),
    (True, "one-vs-all-exponential", one_vs_all(lambda t: np.exp(-t)), FREE, None),
    (
        False,
        "L(a, y) = 1/(1 + exp(a_y)) + sum_{j != y}(1/(1 + exp(-a_j)))",
        one_vs_all(lambda t: 1 / (1 + np.exp(t))),
        FREE,
        None,
    ),
    (
        True,
        "L(a, y) = max_j(a_j - a_y + abs(j - y))",
        lambda a: (a[:, None] + abs(np.c_[:3] - np.r_[:3])).max(2) - a,
        FREE,
        abs(np.c_[:3] - np.r_[:3]),
    ),
    (True, "spherical", lambda q: -q / np.linalg.norm(q, axis=1, keepdims=True), SIMPLEX, None),
    (True, "S(q, y) = (1 - q_y)^2", lambda q: (1 - q) ** 2, SIMPLEX, None),
    (
        True,
        "S(q, y) = 1 - q_y/(1 + sum_j(q_j^2) - q_y)",
        lambda q: 1 - q / (1 + (q**2).sum(1)[:, None] - q),
        SIMPLEX,
        None,
    ),
    (False, "S(q, y) = max(0, 1/3 - q_y)^2", lambda q: np.maximum(0, 1 / 3 - q) ** 2, SIMPLEX, None),
    (True, "L(a, y) = sqrt(1 + sum_j(a_j^2)) - a_y", lambda a: np.sqrt(1 + (a**2).sum(1))[:, None] - a, FREE, None),
    (True, "L(a, y) = sum_{j != y}([a_j >= a_y])", pairwise(lambda t: t <= 0), FREE, None),
]
EXCHANGES = [
    (True, "L(a, y) = sum_{j != y}(1/(1 + exp(a_y - a_j)))", pairwise(lambda t: sigmoid(-t)), FREE, None),
    (True, "L(a, y) = -sum_{j != y}(log(sigmoid(a_y - a_j)))", pairwise(lambda t: np.logaddexp(0, -t)), FREE, None),
    (
        True,
        "L(a, y) = log(1 + sum_{j != y}(max(0, 1 + a_j - a_y)^2))",
        lambda a: np.log1p(pairwise(lambda t: hinge(t) ** 2)(a)),
        FREE / 2,
        None,
    ),
    (
        True,
        "L(a, y) = sigmoid(-a_y)^2*log(1 + exp(-a_y)) + sum_{j != y}(sigmoid(a_j)^2*log(1 + exp(a_j)))",
        one_vs_all(lambda t: sigmoid(-t) ** 2 * np.logaddexp(0, -t)),
        FREE / 4,
        None,
    ),
    (True, "L(a, y) = exp(-a_y) + sum_{j != y}(exp(a_j))" + SUM, one_vs_all(lambda t: np.exp(-t)), CENTRED, None),
    (True, "S(q, y) = -log(q_y) + sum_j(q_j*log(q_j))", lambda q: (q * log(q)).sum(1)[:, None] - log(q), SIMPLEX, None),
    (True, "S(q, y) = 1 - 2*q_y/(1 + sum_j(q_j^2))", lambda q: 1 - 2 * q / (1 + (q**2).sum(1))[:, None], SIMPLEX, None),
    *(
        (holds, f"{text} where C = {C.tolist()}", loss, scores, costs)
        for text, loss, scores in (
            ("S(q, y) = -sum_j((5 - C_{y,j})*log(q_j))", lambda q: -log(q) @ (5 - C).T, SIMPLEX),
            ("S(q, y) = -sum_j(C_{y,j}*log(1 - q_j))", lambda q: -log(1 - q) @ C.T, SIMPLEX),
            (
                "L(a, y) = sum_j(C_{y,j}*exp(a_j) + (5 - C_{y,j})*exp(-a_j))",
                lambda a: np.exp(a) @ C.T + np.exp(-a) @ (5 - C).T,
                FREE / 4,
            ),
        )
        for holds, costs in ((True, C), (False, None))
    ),
]
ADJUSTED = [
    (holds, f"L(a, y) = {text} where w = {W.tolist()}", lambda a: logistic(a + np.log(W)), CENTRED / 2, costs)
    for text in ("log(sum_j(exp(a_j + log(w_j)))) - a_y - log(w_y)", "log(1 + sum_{j != y}((w_j/w_y)*exp(a_j - a_y)))")
    for holds, costs in ((True, OTHERS * 4 / W[:, None]), (False, None))
]
STATIONARY = [
    (False, "S(q, y) = -log(q_y) where q_j <= 2/5", lambda q: -log(q), SIMPLEX[SIMPLEX.max(1) <= 0.4], None),
    (False, "L(a, y) = (sum_{j != y}(max(0, 1 + a_j - a_y)))^2", lambda a: pairwise(hinge)(a) ** 2, FREE, None),
    (
        False,
        "L(a, y) = max_j(a_j - a_y + [j != y]) + log(sum_j(exp(a_j))) - a_y",
        lambda a: hinge(lead(a)) + logistic(a),
        CENTRED,
        None,
    ),
    (
        False,
        "S(q, y) = -log(q_y) - log(1 - max_{j != y}(q_j))",
        lambda q: -log(q) - log(1 - q + lead(q)),
        SIMPLEX,
        None,
    ),
    (
        False,
        "L(a, y) = -log((1 + a_y + a_y^2/2)/sum_j(1 + a_j + a_j^2/2))",
        lambda a: logistic(np.log(1 + a + a**2 / 2)),
        FREE,
        None,
    ),
]


@pytest.mark.parametrize(("holds", "text", "loss", "scores", "costs"), MANY + EXCHANGES + ADJUSTED + STATIONARY)
def test_three_classes(holds, text, loss, scores, costs):
    result = ask(text, None if costs is None else costs.astype(int), k=3)
    assert result.status is (Status.PROVED if holds else Status.REFUTED)
    losses, costs = loss(scores), OTHERS if costs is None else costs
    if holds:
        clear = [p for p in POSTERIORS if np.diff(np.sort(p @ costs))[0] > 0.12 * (p @ costs).min()]
        assert min(least_extra_risk(losses, scores, p, costs) for p in clear) > 1e-4
    else:
        assert least_extra_risk(losses, scores, result.witness.p, costs) < 1e-6


def test_the_zero_one_loss_of_probabilities_is_calibrated_for_every_k():
    assert ask("S(q, y) = [q_y <= max_{j != y}(q_j)]").status is Status.PROVED


def test_a_jump_on_the_boundary_can_favour_the_lowest_score():
    """At (1/2, 1/2, 0) the third class has the least loss."""
    loss = resolve("S(q, y) = 1 - q_y - 2*[q_y = 0]", k=3)
    assert not favours_top(Problem.of(loss, Symbol("p"), Cell()))


def test_a_kink_may_hold_two_scores_together_only_among_many_classes():
    text = "L(a, y) = max(0, 1 - a_y)^2 + sum_{j != y}(max(0, 1 + a_j))"
    assert ask(text, k=5).status is Status.PROVED
    p, t = np.array(ask(text).witness.p, dtype=float), np.arange(-2000, 2001) / 1000
    best = [t[np.argmin(x * hinge(t) ** 2 + (1 - x) * hinge(-t))] for x in p]
    assert len(p) == 6
    assert p[1] < p[0]
    assert best[1] == max(best)


@pytest.mark.parametrize(
    "text",
    [
        "L(a, y) = (sum_{j != y}(exp(a_j - a_y)) - 2)^3",  # the outer function is flat at a tie of three
        "L(a, y) = sum_{j != y}(1/(1 + exp((a_y - a_j)^3))) + sum_{j != y}(max(0, a_j - a_y)^4)",
        "L(a, y) = sum_{j != y}(exp(a_j))",  # all scores run off together
        "S(q, y) = -log(q_y) + abs(q_y - 2/5)/2",
        "S(q, y) = -q_y/(sum_j(q_j^2))^5 - log(1 - q_y)",
    ],
)
def test_an_exchange_needs_its_side_conditions(text):
    problem = Problem.of(resolve(text, k=3), Symbol("p"), Cell())
    rules = exchange.gamma_phi, exchange.own_score, exchange.weighted_scores
    assert not any(attempt(problem, partial(rule, problem)) for rule in rules)


def entropy_loss(entropy):
    values = entropy(SIMPLEX)
    return lambda a: np.array([(SIMPLEX @ row + values).max() for row in a])[:, None] - a


@pytest.mark.parametrize(
    ("holds", "text", "entropy"),
    [
        (True, "gini", lambda p: 1 - (p**2).sum(1)),
        (True, "bayes-error", lambda p: 1 - p.max(1)),
        (True, "H(p) = p_1*p_2 + p_2*p_3 + p_1*p_3", lambda p: (p * np.roll(p, 1, 1)).sum(1)),
        (False, "H(p) = min(1 - sum_i(p_i^2), 1/2)", lambda p: np.minimum(1 - (p**2).sum(1), 0.5)),
        (True, "H(p) = sum_i(sum_j(min(p_i, p_j)))/4", lambda p: np.minimum(p[:, None], p[:, :, None]).sum((1, 2)) / 4),
        (False, "H(p) = min_i(p_i)", lambda p: p.min(1)),
        (False, "H(p) = p_1 - sum_i(p_i^2)", lambda p: p[:, 0] - (p**2).sum(1)),
    ],
)
def test_an_entropy_stands_for_its_convex_loss(holds, text, entropy):
    scores = np.array([(x, y, 0) for x, y in itertools.product(np.arange(-16, 17) / 8, repeat=2)])
    result, losses = ask(text, k=3), entropy_loss(entropy)(scores)
    assert result.status is (Status.PROVED if holds else Status.REFUTED)
    extra = [least_extra_risk(losses, scores, p, OTHERS) for p in (POSTERIORS if holds else [result.witness.p])]
    assert (min(extra) > 1e-4) == holds


def binary_extra_risk(phi, p):
    grid = brute_force.GRID
    return brute_force.bayes_risk(phi, p, grid[grid * (2 * float(p) - 1) <= 0]) - brute_force.bayes_risk(phi, p)


SHAPES = ["max(0, {})", "min(1, max(0, {}))", "[{} > 0]", "[{} >= 0]", "abs({})", "max(0, {})^2", "min(2, {}^2)"]


@pytest.mark.parametrize("seed", range(40))
def test_random_margin_losses(seed):
    draw = random.Random(seed)
    terms = (
        draw.choice(SHAPES).format(f"({draw.randint(-1, 2)} - {draw.choice([1, 1, 1, 2, -1])}*t)") for _ in range(2)
    )
    formula = " + ".join(f"{draw.randint(1, 3)}*{term}" for term in terms)
    result, phi = ask(f"phi(t) = {formula}"), brute_force.function(formula, "t")
    if result.status is Status.PROVED:
        assert all(binary_extra_risk(phi, p) > 1e-6 for p in (0.52, 0.6, 0.75, 0.9, 1))
    else:
        assert result.witness.p[0] != result.witness.p[1]
        assert binary_extra_risk(phi, result.witness.p[0]) < 1e-9


@pytest.mark.parametrize("formula", ["1 - erf(t)", "1 - exp(-(1 - t)^2)", "log(1 + (1 - t)^2)", "exp(-t) - t"])
def test_smooth_margin_losses(formula):
    assert ask(f"phi(t) = {formula}").status is Status.PROVED
    assert all(binary_extra_risk(brute_force.function(formula, "t"), p) > 1e-4 for p in (0.3, 0.55, 0.9))


def test_near_misses_are_refuted():
    p = ask("phi(t) = exp(-t) + abs(t)/10^30").witness.p
    assert 0 < abs(p[0] - p[1]) <= 10**-29
    costs = [[0, 10**9, 10**9], [10**9 + 1, 0, 10**9], [10**9, 10**9, 0]]
    p = ask("cross-entropy", costs).witness.p
    assert np.argmax(p) != np.argmin(np.array(p) @ np.array(costs, dtype=object))


@pytest.mark.parametrize(
    "name", ["cross-entropy", "family-wise", "lee-lin-wahba", "label-smoothing", "tsallis", "focal"]
)
def test_proofs_for_every_k_and_parameter(name):
    result = ask(name)
    assert result.status is Status.PROVED
    assert not result.classes.is_Integer


@pytest.mark.parametrize(
    "text", ["samme", "geometric-mean", "burg", "H(p) = sum_i(log(p_i)) - sum_i(p_i^2)", "crammer-singer"]
)
def test_one_k_refutes(text):
    result = ask(text)
    assert [(str(name), value) for name, value in result.witness.parameters] == [("k", 3)]
    assert (0 in result.witness.p) == (text != "crammer-singer")


def test_a_refutation_names_the_parameter_and_where_it_holds():
    result = symfdiv.calibrated("phi(t) = max(0, m - t)")
    assert result.status is Status.REFUTED
    assert "It is calibrated for m > 0." in result.notes


def notes_of(text, costs=None):
    return " ".join(symfdiv.calibrated(text, costs=costs).notes)


def test_notes_on_consistency():
    assert "4/3 times its regret" in notes_of("hinge", OTHERS.astype(int))
    assert "concave function of its regret" in notes_of("family-wise")
    assert "not equivalent to the zero-one loss" in notes_of("logistic")
    assert "link can be inverted" in notes_of("logistic", [[0, 1], [2, 0]])
    assert "inverted" not in notes_of("hinge", [[0, 1], [2, 0]])


@pytest.mark.parametrize("costs", [[[0, 1, 2], [1, 0, 3]], [[0, -1], [1, 0]], [[0]], OTHERS.astype(int)])
def test_bad_costs(costs):
    with pytest.raises(BadInput, match="cost"):
        ask("exponential", costs)


def test_costs_inside_the_softmax_move_the_best_scores():
    result = ask(f"L(a, y) = log(sum_j(exp(a_j + C_{{y,j}}))) - a_y where C = {C.tolist()}")
    p = np.array(result.witness.p, dtype=float)
    best = minimize(lambda a: p @ (logsumexp(a + C, 1) - a), np.zeros(3)).x
    assert best.argmax() != p.argmax()


def test_the_scores_may_be_called_p():
    texts = [f"L({a}, y) = log(sum_j(exp({a}_j + C_{{y,j}}))) - {a}_y where C = {C.tolist()}" for a in "ap"]
    assert ask(texts[1]).witness == ask(texts[0]).witness


def test_two_scores_that_must_be_equal_tie_on_top():
    p = ask(LOGISTIC + " where a_1 = a_2", k=3).witness.p
    assert p[0] + p[1] >= 2 * p[2]
    assert min(p[:2]) < max(p)


def test_a_constraint_that_no_line_of_scores_meets():
    assert run("calibrated", LOGISTIC + " where a_1 - a_2 = 1", k=3).status in ("refuted", "undecided")


def test_with_one_decision_always_best_a_calibrated_loss_is_consistent():
    result = run("calibrated", LOGISTIC, costs="[[1, 1, 1], [0, 0, 0], [2, 2, 2]]")
    assert str(result.verdict).startswith("The loss is calibrated for the given costs")
    assert "it is consistent" in notes(result)
