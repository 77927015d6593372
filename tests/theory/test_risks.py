"""Entropies and links of losses with many classes, against SciPy's direct minimisation of the risk."""

from functools import cache

import numpy as np
import pytest
import sympy
from derived import notes, run
from scipy.optimize import minimize
from sympy import Integer, Rational

from symfdiv.catalog import resolve
from symfdiv.model.conditions import Equal
from symfdiv.model.definition import Kind
from symfdiv.model.errors import BadInput
from symfdiv.model.nodes import K, Ranked
from symfdiv.model.result import Form, Formula
from symfdiv.model.status import Status
from symfdiv.model.terms import coordinates, rebuild, substitute, unname, write_out
from symfdiv.render.markup import Format
from symfdiv.render.plain import sympy_object, written_out
from symfdiv.render.report import report
from symfdiv.render.text import definition_text
from symfdiv.syntax import read_claim
from symfdiv.theory.check import check
from symfdiv.theory.entropy import entropy
from symfdiv.theory.link import link
from symfdiv.theory.loss import loss
from symfdiv.theory.values import values_at

COSTS = "C = [[0, 1, 4], [2, 0, 1], [3, 5, 0]]"
ZERO_SUM = "where sum_j(a_j) = 0"
WITH_LINK = [
    # one score at a time
    "one-vs-all-logistic",
    "L(a, y) = max(0, 1 - a_y) + sum_{j != y}(max(0, 1 + a_j))/(k - 1)",
    "L(a, y) = max(0, 1 - a_y) + sum_{j != y}(exp(a_j))",
    "L(a, y) = w_y*(exp(-a_y) + sum_{j != y}(exp(a_j))) where w = [1, 2, 5]",
    "L(a, y) = w_y*exp(-a_y) + sum_{j != y}(exp(a_j)) where w = [1, 2, 5]",
    "L(a, y) = sum_j(exp(a_j)) - a_y",
    "L(a, y) = exp(-a_y) + sum_{j != y}(log(1 + exp(a_j)) + a_j^2)",
    f"L(a, y) = sum_j((a_j - C_{{y,j}})^2) where {COSTS}",
    "L(a, y) = w_y*max(0, 1 - a_y) + sum_{j != y}(max(0, 1 + a_j)) where w = [1, 2, 5]",
    "L(a, y) = sum_j(a_j^2) + [y = 3]*a_y",
    # ordered classes
    "L(a, y) = sum_{j=1}^{y-1}(exp(-a_j)) + sum_{j=y}^{k-1}(exp(a_j))",
    "L(a, y) = sum_{j <= y}(j*max(0, 1 - a_j)) + sum_{j > y}(j*max(0, 1 + a_j))",
    "L(a, y) = sum_j((a_j - [y > j])^2 + a_j^2)",
    "S(q, y) = sum_m(m*(sum_{j <= m}(q_j - [j = y]))^2)",
    "S(q, y) = sum_{m=2}^{k}((sum_{j >= m}(q_j) - [y >= m])^2/m)",
    "S(q, y) = sum_j(abs(j - y)*q_j)",
    # a given sum
    "lee-lin-wahba",
    "centred-hinge",
    "samme",
    f"L(a, y) = sum_{{j != y}}(exp(a_j)) {ZERO_SUM}",
    f"L(a, y) = sum_{{j != y}}(max(0, 1 + a_j)^2) {ZERO_SUM}",
    f"L(a, y) = sum_{{j != y}}(log(1 + exp(a_j))) {ZERO_SUM}",
    f"L(a, y) = max(0, 1 - a_y) {ZERO_SUM}",
    "L(a, y) = max(0, 1 - a_y)^3 where sum_j(a_j) = 1",
    "L(a, y) = 1 + exp(-2*a_y) where sum_j(a_j) = 1",
    f"L(a, y) = sum_j(C_{{y,j}}*exp(a_j)) {ZERO_SUM}, {COSTS}",
    f"L(a, y) = sum_j(C_{{y,j}}*max(0, 1 + a_j)^2) {ZERO_SUM}, {COSTS}",
    f"L(a, y) = (1 - a_y)^2 + sum_{{j != y}}((1 + a_j)^2) {ZERO_SUM}",
    "L(a, y) = sum_{j != y}((1 + a_j - a_y)^2)",
    "L(a, y) = 2*log(sum_j(exp(a_j))) - a_y where sum_j(a_j) = 3",
    # softmax
    "label-smoothing(1/10)",
    "L(a, y) = w_y*(log(sum_j(exp(a_j))) - a_y) where w = [1, 2, 5]",
    "L(a, y) = log(sum_j(exp(a_j + c_j))) - a_y - c_y where c = [0, 1, -1]",
    "L(a, y) = log(sum_j(w_j*exp(a_j))) - a_y where w = [1, 2, 5]",
    "L(a, y) = log(sum_j(exp(a_j))) - a_y where a_k = 0",
    "L(a, y) = sum_{j != y}(exp((a_j - a_y)/2)) where a_k = 2",
    "L(a, y) = log2(sum_j(2^(a_j - a_y)))",
    "L(a, y) = log(exp(a_1) + exp(a_2) + exp(a_3)) - a_y where k = 3",
    "L(a, y) = sum_j((exp(a_j)/sum_i(exp(a_i)) - [j = y])^2)",
    "L(a, y) = sum_{j != y}(exp((a_j - a_y)/2))",
    "L(a, y) = sum_{j != y}(log(1 + exp(a_j - a_y)))",
    # the top score
    "crammer-singer",
    "L(a, y) = max(0, 1 + max_{j != y}(a_j) - a_y)^2",
    "L(a, y) = exp(max_{j != y}(a_j) - a_y)",
    # conjugates and polyhedra
    "L(a, y) = sqrt(1 + sum_j(a_j^2)) - a_y",
    "L(a, y) = 1 - a_y/sqrt(sum_j(a_j^2))",
    "L(a, y) = 1 - a_y + t where t solves sum_j(max(0, a_j - t)^2) = 1 for t < max_j(a_j)",
    "L(a, y) = sum_{j != y}(max(0, 1 + a_j - a_y)) where k = 3",
    f"L(a, y) = max_j(C_{{y,j}} + a_j - a_y) where {COSTS}",
    # scoring rules
    "S(q, y) = -y*log(q_y)",
    "S(q, y) = -log(q_y) - [y = 2]*log(q_k)",
    "S(q, y) = sum_{n=1}^{3}((1 - q_y)^n/n)",
    "S(q, y) = -log(1 - sum_{j != y}(q_j))",
    "spherical",
    "pseudospherical(3)",
    "gce(1/2)",
    "focal(2)",
    "S(q, y) = 1/q_y",
    "S(q, y) = 1 - q_y^2",
    "S(q, y) = (1 - q_y)^2",
    "S(q, y) = 1 - q_y - log(q_y)",
    "S(q, y) = -log((1 + q_y)/2)",
    "S(q, y) = sum_j(abs(q_j - [j = y]))",
    "S(q, y) = -log(q_y) - sum_{j != y}(log(1 - q_j))",
    "S(q, y) = sum_m((sum_{j <= m}(q_j) - [y <= m])^2) where k = 3",
    "S(q, y) = -sum_j(T_{y,j}*log(q_j)) where T = [[4/5, 1/5, 0], [1/10, 4/5, 1/10], [0, 1/5, 4/5]]",
]
WITHOUT_LINK = [
    "L(a, y) = -log(exp(a_y)*sigmoid(a_y)/sum_j(exp(a_j)*sigmoid(a_j)))",
    "S(q, y) = 1 - [q_y = max_j(q_j)]/sum_j([q_j = max_i(q_i)])",
    "L(a, y) = sum_{j != y}(min(1, max(0, 1 - 4*(a_y - a_j))))",
    "L(a, y) = sum_j(1 - tanh(a_y - a_j))",
    "S(q, y) = sum_m(abs(sum_{j <= m}(q_j) - [y <= m]))",
    "S(q, y) = sum_m(abs(sum_{j <= m}(q_j) - [y <= m])^3)",
    "S(q, y) = -sum_{m < k}([y <= m]*log(sum_{j <= m}(q_j)) + [y > m]*log(sum_{j > m}(q_j)))",
    "L(a, y) = -log((1 + a_y + a_y^2/2)/sum_j(1 + a_j + a_j^2/2))",
    "L(a, y) = sum_{j != y}([a_j >= a_y])",
    "L(a, y) = max_j(abs(y - j)*[a_j >= max_i(a_i)])",
    f"L(a, y) = sum_j(C_{{y,j}}*[a_j = a_(1)]) where {COSTS}",
    "L(a, y) = [a_y <= a_(3)]",
    "L(a, y) = 1 - 1/log2(1 + sum_j([a_j >= a_y]))",
    "L(a, y) = w_y*[max_{j != y}(a_j) >= a_y] where w = [1, 2, 5]",
]
INSIDE = [(Rational(2, 5), Rational(7, 20), Rational(1, 4)), (Rational(1, 5), Rational(7, 10), Rational(1, 10))]
BOUNDARY = [(Rational(3, 5), Integer(0), Rational(2, 5)), (Integer(0), Integer(0), Integer(1))]


@cache
def derived(verb, text):
    return verb(resolve(text, multiclass=True))


def value(formula, point):
    found = values_at(formula, point, (), 12)
    return np.array(found, dtype=float) if isinstance(found, list) else float(found.replace("oo", "inf"))


def in_floats(text, k=3):
    """The losses as a function of the decision, and a map from R^k onto the decisions."""
    typed = resolve(text, multiclass=True).given({K: Integer(k)})
    a = coordinates(typed.variable, k)
    ranked = sympy.Function("ranked")

    def plain(term):
        return ranked(*map(plain, term.args)) if isinstance(term, Ranked) else rebuild(term, plain)

    bodies = (
        write_out(substitute(unname(typed.body), {typed.label: Integer(y + 1)}), {typed.variable: a}) for y in range(k)
    )
    names = {"ranked": lambda rank, *values: sorted(values)[-rank]}
    losses = sympy.lambdify([a], [sympy_object(plain(body)) for body in bodies], [names, "math"])
    if typed.kind is Kind.SCORE:
        return losses, lambda z: (z**2 + 1e-30) / np.sum(z**2 + 1e-30)
    if not isinstance(typed.domain, Equal):
        return losses, lambda z: z
    side = sympy.lambdify([a], write_out(typed.domain.lhs, {typed.variable: a}))
    return losses, lambda z: z + (float(typed.domain.rhs) - side(z)) / side(np.ones(k))


def least_risk(text, point):
    losses, onto = in_floats(text, len(point))
    p, random = np.array(point, dtype=float), np.random.default_rng(0)

    def risk(z):
        return p @ losses(onto(z))

    best = min(random.normal(size=(60, len(p))), key=risk)
    for _ in range(3):
        best = minimize(risk, best, method="Nelder-Mead", options={"xatol": 1e-8, "fatol": 1e-10}).x
    return risk(best)


@pytest.mark.parametrize("text", [text for text in WITH_LINK + WITHOUT_LINK if " solves " not in text])
def test_entropy_is_the_least_risk(text):
    result = derived(entropy, text)
    assert result.status is Status.PROVED
    assert result.formula.form is not Form.VARIATIONAL
    points = INSIDE + [tuple(Rational(n, 20) for n in (1, 11, 3, 5))] * (result.classes == K)
    for point in points:
        assert value(result.formula, point) == pytest.approx(least_risk(text, point), abs=2e-4)


@pytest.mark.parametrize("text", WITH_LINK + WITHOUT_LINK)
def test_boundary_values_are_limits_from_inside(text):
    formula, tiny = derived(entropy, text).formula, Rational(1, 10**24)
    for point in BOUNDARY:
        near = tuple(entry + tiny * (1 - 3 * entry) for entry in point)
        assert value(formula, point) == pytest.approx(value(formula, near), abs=1e-6)


@pytest.mark.parametrize("text", [text for text in WITH_LINK if " solves " not in text])
def test_link_reaches_the_entropy(text):
    losses, _ = in_floats(text)
    for point in INSIDE:
        best = value(derived(link, text).formula, point)
        risk = np.array(point, dtype=float) @ losses(best)
        assert risk == pytest.approx(value(derived(entropy, text).formula, point), abs=1e-8)


@pytest.mark.parametrize("text", WITH_LINK)
def test_link_has_values_on_the_boundary(text):
    for point in BOUNDARY:
        assert not np.isnan(
            [float(v.replace("oo", "inf")) for v in values_at(derived(link, text).formula, point, (), 6)]
        ).any()


@pytest.mark.parametrize("text", WITH_LINK + WITHOUT_LINK)
def test_text_reads_back(text):
    formula = derived(entropy, text).formula
    again = resolve(definition_text(formula.shown), multiclass=True)
    assert value(Formula(again, again.body), INSIDE[0]) == pytest.approx(value(formula, INSIDE[0]))


@pytest.mark.parametrize("text", [*WITH_LINK, *WITHOUT_LINK, "family-wise"])
def test_steps_use_no_inner_names(text):
    results = [derived(entropy, text), *([derived(link, text)] if text in WITH_LINK else [])]
    for result in results:
        assert not {"@", "#"} & set(report(result, [], Format.TEXT, True))


@pytest.mark.parametrize("text", WITH_LINK + WITHOUT_LINK)
def test_plain_sympy_agrees_by_substitution(text):
    formula = entropy(resolve(text, k=3)).formula
    if (plain := written_out(formula)) is None:
        assert formula.form is Form.IMPLICIT
        return
    for point in INSIDE + BOUNDARY:
        found = substitute(plain, dict(zip(coordinates(formula.shown.variable, 3), point, strict=True)))
        assert float(sympy_object(found)) == pytest.approx(value(formula, point))


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("logistic", "H(p) = -sum_i(p_i*log(p_i))"),
        ("zero-one", "H(p) = 1 - max_i(p_i)"),
        ("hinge", "H(p) = k*(1 - max_i(p_i))"),
        ("family-wise", "H(p) = 1 - max_i(p_i)"),
        ("crammer-singer", "H(p) = min(1, 2*(1 - max_i(p_i)))"),
        ("samme", "H(p) = k*(prod_i(p_i))^(1/k)"),
        ("brier", "H(p) = 1 - sum_i(p_i^2)"),
        ("L(a, y) = log(1 + sum_j(exp(a_j))) - a_y", "H(p) = -sum_i(p_i*log(p_i))"),
        ("L(a, y) = -log(exp(a_y)/(1 + sum_j(exp(a_j))))", "H(p) = -sum_i(p_i*log(p_i))"),
        ("L(a, y) = log(sum_j(exp(a_j))) - a_y where a_k = 0", "H(p) = -sum_i(p_i*log(p_i))"),
        ("L(a, y) = [a_y < max_j(a_j)]", "H(p) = 0 where k >= 2"),
        ("L(a, y) = [a_y < a_(2)]", "H(p) = 0 where k >= 2"),
        ("L(a, y) = sum_{j != y}([a_j > a_y])", "H(p) = 0 where k >= 2"),
        ("L(a, y) = -a_y", "H(p) = -oo where k >= 2"),
    ],
)
def test_formulas_read_as_in_a_paper(text, printed):
    assert definition_text(derived(entropy, text).formula.shown) == printed


@pytest.mark.parametrize(
    "text",
    [
        "L(a, y) = max(0, 1 - a_y + min_{j != y}(a_j))",  # the worst rival counts, not the best
        "L(a, y) = (1 - a_y + max_{j != y}(a_j))^2",  # the loss rises again
        "L(a, y) = sum_{j != y}([a_j <= a_y])",  # the loss falls with the rank
        "S(q, y) = sqrt(sum_j((q_j - [j = y])^2))",  # not proper
        "L(a, y) = log(sum_j(exp(a_j))) - a_y + sum_j(a_j^2)",  # not a function of the softmax
        "L(a, y) = sum_{j != y}([a_j > a_y] + 1/(1 + exp(a_y - a_j)))",  # a tie may beat any order
        "S(q, y) = sum_m((m - 2)*(sum_{j <= m}(q_j) - [y <= m])^2)",  # one cut has a negative weight
        "S(q, y) = sum_m((sum_{j < m}(q_j) - [y <= m])^2)",  # the prediction is of another event
        "S(q, y) = -sum_m(abs(sum_{j <= m}(q_j) - [y <= m]))",  # the best predictions do not fit together
        "L(a, y) = sum_j((a_j - [j = y])^(2*k))",  # a whole power is real for a negative base too
    ],
)
def test_no_rule_fires_without_its_side_conditions(text):
    assert derived(entropy, text).formula.form is Form.VARIATIONAL


def test_a_constant_entropy_has_values_for_every_k():
    assert value(derived(entropy, "L(a, y) = 1 + a_y^2 + sum_{j != y}(a_j^2)/2").formula, INSIDE[0]) == 1


def test_a_parameter_can_change_the_rule():
    formula, r = derived(entropy, "gce").formula, sympy.Symbol("r")
    for number in (Rational(1, 2), Integer(1)):
        expected = least_risk(f"gce({number})", INSIDE[0])
        assert float(values_at(formula, INSIDE[0], ((r, number),), 12)) == pytest.approx(expected, abs=1e-5)


def test_a_loss_that_is_unbounded_below_is_said_to_be():
    assert "not bounded below" in str(derived(entropy, "S(q, y) = 1/q_y + sum_j(log(q_j))").notes[0])
    assert not derived(entropy, "log-score").notes
    with pytest.raises(BadInput, match="not bounded below"):
        derived(link, "L(a, y) = -a_y")


def test_tied_classes_share_the_least_scores():
    point = (Rational(2, 5), Rational(2, 5), Rational(1, 5))
    assert value(derived(link, "hinge").formula, point) == pytest.approx([0.5, 0.5, -1])


@pytest.mark.parametrize(
    ("text", "point", "expected"),
    [
        ("L(a, y) = sqrt(max(0, 1 - a_y)) where sum_j(a_j) = 0", (1, 0, 0), [1, -0.5, -0.5]),
        ("S(q, y) = 0*log(q_y)", INSIDE[0], [1 / 3] * 3),
        ("L(a, y) = w_y*exp(-a_y) where sum_j(a_j) = 0, w = [0, 1, 1]", (1, 0, 0), [0, 0, 0]),
    ],
)
def test_among_many_best_decisions_the_link_has_the_least_norm(text, point, expected):
    found = value(derived(link, text).formula, tuple(map(Rational, point)))
    assert found == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("name", ["shannon", "gini", "tsallis(3/2)", "burg", "bayes-error", "norm-entropy(2)"])
def test_link_of_an_entropy_is_best_for_its_loss(name):
    convex = derived(loss, name).formula
    for point in INSIDE:
        scores = value(derived(link, name).formula, point)
        risk = np.array(point, dtype=float) @ value(convex, tuple(map(Rational, scores)))
        assert scores.sum() == pytest.approx(0, abs=1e-9)
        assert risk == pytest.approx(value(derived(entropy, name).formula, point))


@pytest.mark.parametrize("name", ["cross-entropy", "shannon"])
@pytest.mark.parametrize(("claim", "status"), [("log(p_i) + 1", Status.PROVED), ("2*log(p_i)", Status.REFUTED)])
def test_a_claim_may_be_any_best_decision(name, claim, status):
    result = link(resolve(name, k=3))
    assert check(result, read_claim(f"a(p, i) = {claim}", result.formula.shown)).status is status


@pytest.mark.parametrize("k", [None, 3])
@pytest.mark.parametrize(
    ("loss", "has_least"),
    [
        ("L(a, y) = [a_y <= 0] + sum_{j != y}([a_j >= 0])", False),
        ("L(a, y) = max(0, 1 - a_y) + sum_{j != y}(max(0, 1 + a_j))", True),
    ],
)
def test_a_link_is_called_the_shortest_only_if_the_best_decisions_are_a_closed_set(loss, has_least, k):
    said = notes(run("link", loss, k=k))
    assert "least norm" in said
    assert ("if there is no least" not in said) == has_least
