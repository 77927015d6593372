import math
import random
from fractions import Fraction

import brute_force
import numpy as np
import pytest
from derived import digits, notes, run, text, value

from symfdiv.model.errors import BadInput

PROBABILITIES = [Fraction(n, 101) for n in (3, 29, 50, 64, 97)]
LOSSES = [
    "max(0, 1 - t)",
    "exp(-t)",
    "log(1 + exp(-t))",
    "max(0, 1 - t)^3",
    "abs(1 - t) + t^2/4",
    "log(1 + exp(1 - t))",
    "log(1 + exp(-t))^2",
    "sqrt(1 + (t - 1/2)^2) + 3*cosh(t - 2)",
    "min(2, log(1 + exp(-t)))",
    "min(1, max(0, 1/2 - t))",
    "1/(1 + exp(t))^2",
    "log(1 + (1 - t)^2)",
    "[t <= 1/2]",
]


@pytest.mark.parametrize(
    ("verb", "definition", "options", "expected"),
    [
        ("entropy", "phi(t) = [t <= 0]", {}, "H(p) = min(p, 1 - p)"),
        ("entropy", "phi(t) = [t < 0]", {}, "H(p) = 0"),
        ("entropy", "phi(t) = max(0, 1 - t)", {}, "H(p) = 2*min(p, 1 - p)"),
        ("entropy", "phi(t) = exp(-t)", {}, "H(p) = 2*sqrt(p*(1 - p))"),
        ("entropy", "phi(t) = log(1 + exp(-t))", {}, "H(p) = -p*log(p) - (1 - p)*log(1 - p)"),
        ("entropy", "phi(t) = exp(-t) - t", {}, "H(p) = 1 + (1 - 2*p)*log(p/(1 - p))"),
        ("entropy", "phi(t) = (2*atan(t) - 1)^2", {}, "H(p) = 4*p*(1 - p)"),
        ("entropy", "f(u) = -2*sqrt(u)", {"joint": True}, "H(p) = 2*sqrt(p*(1 - p))"),
        ("divergence", "phi(t) = exp(-t)", {"joint": True}, "f(u) = -2*sqrt(u)"),
        ("margin", "f(u) = -2*sqrt(u)", {"g": "g(x) = ustar*exp(x - ustar)"}, "phi(t) = exp(-t)"),
        ("margin", "f(u) = (u - 1)*log(u)", {"g": "g(x) = exp(x) + x - 1"}, "phi(t) = exp(-t) - t - 1"),
        ("entropy", "phi(t) = -log(1/2 + atan(t)/pi)", {}, "H(p) = -p*log(p) - (1 - p)*log(1 - p)"),
        ("link", "phi(t) = max(0, 1 - t)", {}, "t*(p) = sign(2*p - 1)"),
        ("link", "phi(t) = exp(-t)", {}, "t*(p) = log(p/(1 - p))/2"),
        ("regret", "phi(t) = exp(-t)", {}, "psi(theta) = 1 - sqrt(1 - theta^2) where 0 <= theta <= 1"),
    ],
)
def test_the_examples_of_the_papers(verb, definition, options, expected):
    result = run(verb, definition, **options)
    assert (text(result), result.status) == (expected, "proved")


def has_decisions(formula):
    phi = brute_force.function(formula, "t")
    return np.isfinite(phi(brute_force.GRID) + phi(-brute_force.GRID)).sum() > 10


RANDOM_LOSSES = list(filter(has_decisions, (brute_force.random_formula(random.Random(n), "t") for n in range(20, 36))))


@pytest.mark.parametrize("formula", LOSSES + RANDOM_LOSSES)
def test_an_entropy_is_the_numerical_bayes_risk(formula):
    phi = brute_force.function(formula, "t")
    result = run("entropy", f"phi(t) = {formula}")
    for p in PROBABILITIES:
        assert brute_force.agrees(value(result, p), brute_force.bayes_risk(phi, p))


@pytest.mark.parametrize("formula", LOSSES)
def test_the_link_attains_the_bayes_risk(formula):
    phi, link = brute_force.function(formula, "t"), run("link", f"phi(t) = {formula}")
    for p in PROBABILITIES:
        t = np.clip(value(link, p), -50, 50)
        assert brute_force.agrees(float(float(p) * phi(t) + float(1 - p) * phi(-t)), brute_force.bayes_risk(phi, p))


@pytest.mark.parametrize("formula", [*LOSSES, "1 - exp(-(1 - t)^2)", "(1 - t)^2/(1 + (1 - t)^2)"])
def test_the_psi_transform_is_the_hull_of_the_excess_risk(formula):
    phi, psi = brute_force.function(formula, "t"), run("regret", f"phi(t) = {formula}")
    thetas, wrong_sign = np.linspace(0, 0.999, 55), brute_force.GRID[brute_force.GRID <= 0]
    excess = np.array(
        [brute_force.bayes_risk(phi, p, wrong_sign) - brute_force.bayes_risk(phi, p) for p in (1 + thetas) / 2]
    )
    for n in (9, 27, 45):
        share = (thetas[n] - thetas[:n, None]) / (thetas[None, n:] - thetas[:n, None])
        hull = ((1 - share) * excess[:n, None] + share * excess[None, n:]).min()
        assert value(psi, float(thetas[n])) == pytest.approx(hull, abs=5e-3)


ENTROPIES = [
    "min(3*p, 1 - p)",
    "sqrt(p*(1 - p))",
    "p*(1 - p)",
    "log(p) + log(1 - p)",
    "p^(1/3)*(1 - p)^(2/3)",
    "p - p^4",
]


@pytest.mark.parametrize("formula", ENTROPIES)
def test_the_loss_and_its_prediction_attain_the_conjugate(formula):
    minus, definition = brute_force.function(f"-({formula})", "p", 0, 1), f"H(p) = {formula}"
    loss, predict = run("loss", definition), run("predict", definition)
    for first, second in ((0, 0), (1, -0.5), (-7, 2), (0.25, 0.5)):
        best, (p, q) = second + brute_force.conjugate(minus, first - second), value(predict, first, second)
        assert value(loss, first, second) == pytest.approx([best - first, best - second], abs=1e-6)
        assert p * first + q * second - float(minus(p)) == pytest.approx(best, abs=1e-6)


@pytest.mark.parametrize("formula", ENTROPIES)
def test_the_scoring_rule_is_proper_and_has_that_entropy(formula):
    entropy, score = brute_force.function(formula, "p"), run("score", f"H(p) = {formula}")
    table = {q: value(score, q) for q in [*PROBABILITIES, Fraction(1, 4)]}
    for p in table:
        risks = {q: p * first + (1 - p) * second for q, (first, second) in table.items()}
        assert risks[p] == pytest.approx(float(entropy(float(p)))) == pytest.approx(min(risks.values()))


@pytest.mark.parametrize("formula", ["exp(-t)", "max(0, 1 - t)", "log(1 + exp(-t))^2"])
def test_the_information_is_the_induced_divergence(formula):
    phi, f = brute_force.function(formula, "t"), run("divergence", f"phi(t) = {formula}", prior="1/4,3/4")
    cells = [(0.5, 0.125), (0.375, 0.25), (0.125, 0.625)]
    risk = sum((a / 4 + 3 * b / 4) * brute_force.bayes_risk(phi, a / (a + 3 * b)) for a, b in cells)
    assert sum(b * value(f, a / b) for a, b in cells) == pytest.approx(
        brute_force.bayes_risk(phi, 0.25) - risk, abs=1e-6
    )


@pytest.mark.parametrize("formula", ["abs(u - 1)", "(u - 1)^2/(u + 1)", "sqrt(1 + u^2)", "(u - 1)*log(u)"])
def test_a_margin_loss_induces_its_generator(formula):
    f, loss = brute_force.function(formula, "u"), run("margin", f"f(u) = {formula}")
    phi = np.array([value(loss, Fraction(n, 50)) for n in range(-400, 401)])
    for u in (0.4, 1, 2.5):
        assert -(u * phi + phi[::-1]).min() == pytest.approx(float(f(u)), abs=1e-3)


@pytest.mark.parametrize("formula", ["u*log(u)", "(u - 1)^2", "abs(u - 2)", "0 where 1/2 <= u <= 3"])
def test_an_asymmetric_generator_has_no_margin_loss(formula):
    result = run("margin", f"f(u) = {formula}")
    assert (result.status, result.formula, len(result.witness.at)) == ("refuted", None, 2)


def test_a_generator_is_made_symmetric_where_it_can_be():
    assert "Adding (u - 1)/2" in notes(run("margin", "f(u) = 1 - sqrt(u)"))


def test_the_shifted_loss_has_infimum_zero():
    loss = run("loss", "H(p) = 3 + p + p*(1 - p)", shift=True)
    assert (value(loss, 9, 0)[0], value(loss, 0, 9)[1]) == (0, 0)


def test_an_entropy_may_be_minus_infinity():
    assert [value(run("entropy", "phi(t) = 1 - t"), p) for p in (0, 0.25, 0.5)] == [-math.inf, -math.inf, 1]


@pytest.mark.parametrize(
    ("verb", "definition", "options", "words"),
    [
        ("loss", "H(p) = p^2", {}, "not concave"),
        ("entropy", "g(x) = x^2", {}, "what kind"),
        ("entropy", "phi(t) = t*log(t)", {}, "--as generator"),
        ("divergence", "hinge", {"prior": "1/2,2/3"}, "sum to 1"),
        ("divergence", "hinge", {"prior": "3/2,-1/2"}, "negative"),
        ("divergence", "hinge", {"prior": "1/2,1/2", "joint": True}, "either"),
        ("margin", "f(u) = -2*sqrt(u)", {"g": "g(x) = exp(x)"}, "must fix"),
        ("margin", "f(u) = -2*min(u, 1)", {"g": "g(x) = x^2"}, "not convex"),
        ("regret", "H(p) = min(2*p, 1 - p)", {}, "not symmetric"),
    ],
)
def test_bad_input_is_named(verb, definition, options, words):
    with pytest.raises(BadInput, match=words):
        run(verb, definition, **options)


@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        ("phi(t) = (1 - t/abs(t))/2", "H(p) = min(p, 1 - p)"),
        ("phi(t) = [t <= 0] where t != 0", "H(p) = min(p, 1 - p)"),
        ("phi(t) = 1 if t < -1, 1/4 if -1 < t < 1, 0 if t > 1", "H(p) = min(1/4, p, 1 - p)"),
        ("phi(t) = (1 - t)^2*t/t", "H(p) = 4*p*(1 - p)"),
    ],
)
def test_a_hole_at_a_jump_is_no_decision(definition, expected):
    assert text(run("entropy", definition)) == expected


@pytest.mark.parametrize(
    ("definition", "slope"),
    [
        ("L(a, y) = max(0, 1 + 2*a_y - a_1 - a_2)", 0),
        ("L(a, y) = max(0, 1 - 2*a_y + a_1 + a_2)", 1),
        ("L(a, y) = [max_{j != y}(a_j) >= a_y]", 1),
    ],
)
def test_the_psi_transform_belongs_to_the_loss_and_not_to_its_entropy(definition, slope):
    assert value(run("regret", definition, k=2), 0.5) == slope / 2


def test_the_probit_loss_has_the_entropy_of_the_logistic_loss():
    assert text(run("entropy", "phi(t) = -log((1 + erf(t))/2)")) == text(run("entropy", "logistic"))


@pytest.mark.parametrize("formula", ["log(1 + exp(-t)) + {}*t^2", "log(1 + exp({} - t))"])
def test_an_entropy_with_a_parameter(formula):
    result = run("entropy", f"phi(t) = {formula.format('c')} where c > 0")
    for c in (0.125, 3):
        phi = brute_force.function(formula.format(c), "t")
        for p in (0, *PROBABILITIES):
            assert value(result, p, f"c={c}") == pytest.approx(brute_force.bayes_risk(phi, p), abs=1e-6)


@pytest.mark.parametrize(
    ("verb", "definition", "expected"),
    [
        ("score", "H(p) = -p*log(p) - (1 - p)*log(1 - p)", "S(q, y) = -log(q_y) where k = 2"),
        ("score", "H(p) = p*(1 - p)", "S(q, y) = (1 - q_y)^2 where k = 2"),
        ("score", "H(p) = -p*log(p)", "S(q, y) = q_1 - log(q_1) - 1 if y = 1 else q_1 where k = 2"),
        ("entropy", "f(u) = (u - 1)^2", "H(p) = -2*(1 - 2*p)^2/(1 - p)"),
        (
            "regret",
            "madaboost",
            "psi(theta) = theta/2 + (1 - theta)*log((1 - theta)/(1 + theta))/4 where 0 <= theta <= 1",
        ),
    ],
)
def test_a_formula_is_printed_as_an_author_would(verb, definition, expected):
    assert text(run(verb, definition)) == expected


@pytest.mark.parametrize(
    "formula",
    [
        "min({}, log(1 + exp(-t)))",
        "log(1 + exp(-t))/(1 + exp(t))^{}",
        "max(max(0, -t), {}*log(1 + exp(2*t - 1)))",
    ],
)
def test_a_loss_whose_shape_moves_with_a_parameter(formula):
    result = run("entropy", f"phi(t) = {formula.format('c')} where c > 0")
    for c in (0.5, 1, 3):
        phi = brute_force.function(formula.format(c), "t")
        for p in PROBABILITIES:
            assert value(result, p, f"c={c}") == pytest.approx(brute_force.bayes_risk(phi, p), abs=1e-6)


def test_a_long_part_that_is_repeated_gets_a_name():
    definition = "phi(t) = log(1 + exp(c - t)) where c > 0"
    printed = text(run("entropy", definition))
    assert printed.count("sqrt") == 1
    assert run("entropy", definition, check=printed).status == "proved"


@pytest.mark.parametrize("formula", ["log(1 + exp(-t - 1))^2 - 2*log(1 + t)", "log(1 + exp(-2*t))^2 + (1 - t)^2"])
def test_an_implicit_result_proves_its_own_text(formula):
    result = run("entropy", f"phi(t) = {formula}")
    assert result.formula.form == "implicit"
    assert run("entropy", f"phi(t) = {formula}", check=text(result)).status == "proved"


@pytest.mark.parametrize("name", ["arimoto(3/2)", "tsallis(3/2)", "one-vs-all-square"])
def test_a_margin_loss_has_the_entropy_that_it_came_from(name):
    loss, entropy = run("margin", name, k=2), run("entropy", name, k=2)
    phi = np.array([value(loss, Fraction(n, 50)) for n in range(-150, 151)])
    assert loss.status == "proved"
    assert (0.3 * phi + 0.7 * phi[::-1]).min() == pytest.approx(value(entropy, Fraction(3, 10)), abs=1e-3)


def test_the_psi_transform_of_a_loss_with_two_free_scores():
    assert value(run("regret", "one-vs-all-square", k=2), 0.5) == 0.5


def test_symmetry_is_not_a_matter_of_spelling():
    assert value(run("regret", "H(p) = sin(pi*p)"), Fraction(2, 3)) == 0.5


def test_a_convex_loss_that_is_not_calibrated_bounds_no_regret():
    assert text(run("regret", "phi(t) = (t + 3/2)^4 - t/2")) == "psi(theta) = 0 where 0 <= theta <= 1"


def test_a_decimal_exponent_in_a_sum_over_two_classes():
    assert value(run("margin", "tsallis(1.01)"), 0) == pytest.approx(100 * (1 - 2**-0.01))


def test_the_prediction_of_a_shifted_loss_is_closed_and_best():
    phi, result = brute_force.function("log(1 + exp(1/2 - t))", "t"), run("predict", "phi(t) = log(1 + exp(1/2 - t))")
    p = value(result, 1, 0)[0]
    assert result.formula.form == "closed"
    assert all(q + brute_force.bayes_risk(phi, q) < p + brute_force.bayes_risk(phi, p) for q in (p - 0.01, p + 0.01))


def test_a_decimal_exponent_leaves_only_the_threshold_implicit():
    assert text(run("loss", "tsallis(1.01)")).count("solves") == 1


def test_the_label_does_not_take_the_name_of_the_prediction():
    assert value(run("score", "S(y, t) = -log(y_t)", k=2), 0.25) == pytest.approx([math.log(4), math.log(4 / 3)])


def test_a_parameter_of_g_may_be_named_like_the_argument_of_the_generator():
    result = run("margin", "f(u) = -2*sqrt(u)", g="g(x) = exp(u*(x - 1)) where u > 0")
    assert text(result) == "phi(t) = exp(-u*t) where u > 0"


def test_a_loss_with_no_least_risk_has_no_margin_loss():
    with pytest.raises(BadInput, match="-oo between the vertices"):
        run("margin", "phi(t) = -t^2")


@pytest.mark.parametrize(
    ("formula", "at_zero"), [("exp(-a*t)", 1), ("exp(-a*t) + 1", 2), ("log(1 + exp(-a*t))", math.log(2))]
)
def test_the_limit_of_a_loss_keeps_its_value_at_the_only_decision(formula, at_zero):
    assert value(run("entropy", f"phi(t) = {formula} where a -> oo"), 0.25) == pytest.approx(at_zero)


def test_where_the_risk_falls_for_ever_the_link_runs_the_way_that_it_falls():
    link = run("link", "phi(t) = 3*t/2 if t <= -1 else t/2 - exp(-t - 1)")  # both ways for 1/4 < p < 3/4
    assert [value(link, p) for p in (0.1, 0.9)] == [np.inf, -np.inf]


def test_an_entropy_is_called_asymmetric_only_for_a_parameter_that_makes_it_so():
    with pytest.raises(BadInput, match="not symmetric") as caught:
        run("regret", "H(p) = p^w*(1 - p)^(1 - w) where 0 < w < 1")
    assert "1/2" not in str(caught.value)


def test_a_refusal_names_a_parameter_that_causes_it():
    with pytest.raises(BadInput, match=r"no divergence there; for .*c.*-1.*, at least"):
        run("divergence", "phi(t) = c*max(0, 1 - t)")


def test_of_two_best_predictions_the_link_is_the_one_of_least_norm():
    result = run("link", "S(q, y) = (2*(q_1 - 2/5)^2 - [y = 1])^2", k=2)
    assert value(result, Fraction(2, 25)) == pytest.approx([0.6, 0.4])  # q_1 = 0.2 is as good
    assert "least norm" in notes(result)


@pytest.mark.parametrize("assumptions", ["c > 0, k <= 5", "c > 1/k, k <= 5"])
def test_an_upper_bound_on_k_only_narrows_the_result(assumptions):
    result = run("entropy", f"S(q, y) = -c*log(q_y) where {assumptions}")
    assert float(digits(result, "1/2,1/4,1/4,c=2")) == pytest.approx(3 * math.log(2))


def test_angles_with_a_constant_sum_show_an_entropy_to_be_symmetric():
    loss, p = run("margin", "H(p) = sin(pi*p)"), 0.3
    risks = [p * value(loss, t) + (1 - p) * value(loss, -t) for t in np.arange(-96, 1) / 32]
    assert min(risks) == pytest.approx(math.sin(math.pi * p), abs=1e-3)
