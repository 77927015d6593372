import pytest
from derived import notes, run, text
from sympy import Rational, oo

PEARSON = "f(u) = (u - 1)^2"


@pytest.mark.parametrize(
    ("verb", "definition", "claim"),
    [
        ("conjugate", PEARSON, "g(t) = max(0, t/2 + 1)^2 - 1"),
        ("conjugate", "g(x) = sinh(x)^2", "g(t) = (t*asinh(t) + 1 - sqrt(1 + t^2))/2"),
        ("conjugate", "g(x) = exp(x)", "g(t) = t*log(t/e) where t > 0"),
        ("conjugate", "g(x) = x^(-p) where p > 0", "g(t) = -(1 + 1/p)*p^(1/(p + 1))*(-t)^(p/(p + 1))"),
        ("conjugate", "g(x) = x^4 + exp(x)", "g(t) = 3*s^4 + (s - 1)*exp(s) where s solves t - exp(s) = 4*s^3"),
        ("derivative", PEARSON, "h(u) = 2*u - 2"),
        ("derivative", "g(x) = abs(x)", "h(x) = 1 if x >= 0 else -1"),
        ("perspective", "f(u) = u*log(u)", "g(u, s) = u*log(u) - u*log(s)"),
        ("link", "zero-one", "t(p) = 1 if p >= 1/2 else -3"),
        ("regret", "hinge", "psi(x) = x"),
        ("loss", "logistic", "L(a, y) = log(exp(a_1) + exp(a_2)) - a_y"),
        ("predict", "logistic", "p(a, i) = exp(a_i)/(exp(a_1) + exp(a_2))"),
        ("score", "H(p) = min(p, 1 - p)", "S(q, y) = [q_1 < 1/2] if y = 1 else [q_1 >= 1/2]"),
        ("margin", "f(u) = abs(u - 1)", "phi(t) = max(0, 1 - t) - 1"),
    ],
)
def test_a_true_claim_is_proved(verb, definition, claim):
    assert run(verb, definition, check=claim).status == "proved"


@pytest.mark.parametrize(
    ("verb", "definition", "claim", "hint"),
    [
        ("conjugate", PEARSON, "g(t) = t + t^2/4", "if negative u were allowed"),
        ("conjugate", PEARSON, "g(t) = t + t^2/4", "right on part of the domain: for y >= -2"),
        ("conjugate", "g(x) = x^2", "g(t) = t^2/2", "off by a factor: it is 2 times"),
        ("conjugate", "g(x) = exp(x)", "g(t) = t*log(t)", "off by an affine term"),
        ("conjugate", "g(x) = exp(x)", "g(t) = t*log(t) - t + 10^-40", "off by a constant"),
        ("conjugate", "f(u) = -log(u)", "g(t) = -1 - log(abs(t))", "What is wrong is the domain"),
        ("derivative", "g(x) = abs(x)", "h(x) = 2 if x = 0 else sign(x)", "a single point"),
        ("link", "zero-one", "t(p) = 2*p - 1", "right on part"),
        ("conjugate", "g(x) = (x - a)^2/2", "h(y) = y^2/2 + abs(a)*y", "In the case a < 0"),
    ],
)
def test_a_near_miss_is_named(verb, definition, claim, hint):
    result = run(verb, definition, check=claim)
    assert result.status == "refuted"
    assert hint in notes(result)


def test_an_error_on_a_narrow_interval_is_found():
    witness = run("conjugate", "g(x) = x^2/2", check="g(t) = t^2/2 + [pi < t < pi + 10^-12]/10^40").witness
    (t,) = witness.at
    assert Rational("3.141592653589793") < t < Rational("3.141592653590794")
    assert (witness.derived, witness.claimed) == (t**2 / 2, t**2 / 2 + Rational(1, 10**40))


def test_a_domain_that_is_too_small_is_refuted():
    witness = run("conjugate", "f(u) = abs(u - 1)", check="g(t) = t where -1 <= t <= 1").witness
    assert (witness.at[0] < -1, witness.derived, witness.claimed) == (True, -1, oo)


def test_a_claim_must_hold_for_every_value_of_a_parameter():
    result = run("conjugate", "g(x) = abs(x)^p/p where p > 1", check="g(t) = t^2/2")
    ((_, p),) = result.witness.parameters
    assert result.status == "refuted" and p > 1 and p != 2


@pytest.mark.parametrize(
    ("verb", "definition"),
    [
        ("conjugate", "g(x) = x^4 - x^2"),
        ("conjugate", "g(x) = a*x^2 + b*x"),
        ("conjugate", "g(x) = x*log(x) where x >= c"),
        ("conjugate", "f(u) = (u - 1)^2/(c*u + 1 - c) where 0 <= c <= 1"),
        ("conjugate", "g(x) = abs(1 + a*x) + x^2/2 where a >= 0"),
        ("conjugate", "f(u) = (u - 1)*log(u)"),
        ("entropy", "phi(t) = log(1 + exp(-t))^2"),
        ("entropy", "phi(t) = max(0, 1 - t)^r where r > 1"),
        ("perspective", "g(x) = x^2/2 if abs(x) <= 1 else abs(x) - 1/2"),
        ("loss", "H(p) = (p*(1 - p))^(1/3)"),
        ("link", "phi(t) = 1 - t if t <= 1/2 else 1/(4*t)"),
    ],
)
def test_a_printed_result_is_a_true_claim(verb, definition):
    assert run(verb, definition, check=text(run(verb, definition))).status == "proved"


@pytest.mark.parametrize(
    ("definition", "claim"),
    [
        ("logistic", "H(p) = -p*log(p) - (1 - p)*log(1 - p) + [p = 0]"),
        ("logistic", "H(p) = -p*log(p) - (1 - p)*log(1 - p) + 1 - sign(p)"),
        ("cross-entropy", "H(p) = -sum_i(p_i*log(p_i)) + [p_1 = 0]"),
    ],
)
def test_a_jump_on_the_boundary_is_not_closed_away(definition, claim):
    assert run("entropy", definition, k=2, check=claim).status != "proved"


@pytest.mark.parametrize(
    ("strict", "weak"),
    [
        ("sum_i(x_i^2) < 0", "sum_i(x_i^2) <= 0"),
        ("x_1*x_2^2 > 0", "x_1*x_2^2 >= 0"),
        ("x_i != x_1", "x_i < oo"),
    ],
)
def test_a_strict_domain_is_not_always_its_weak_form_without_the_boundary(strict, weak):
    assert run("equiv", *(f"g(x) = sum_i(x_i^2) where {domain}" for domain in (strict, weak))).status != "proved"


@pytest.mark.parametrize(("equation", "status"), [("1/p + 1/q = 1", "proved"), ("p + q = 4, q > 1", "refuted")])
def test_a_claim_may_define_a_parameter_by_an_equation(equation, status):
    claim = f"h(y) = abs(y)^q/q where {equation}"
    assert run("conjugate", "g(x) = abs(x)^p/p where p > 1", check=claim).status == status


def test_a_printed_formula_names_no_root_that_a_parameter_leaves_without_a_solution():
    generator = "f(v) = max((1 + v^t)^(1/t), c*(1 - v^(1/4))) where t > 1, c > 0"
    printed = text(run("entropy", generator, joint=True))
    assert "if c <= 1" in printed
    assert run("entropy", generator, joint=True, check=printed).status == "proved"
