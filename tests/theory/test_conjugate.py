import math
import random
from fractions import Fraction

import brute_force
import pytest
from derived import digits, notes, run, text, value

from symfdiv.model.errors import BadInput


@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        ("g(u) = (u - 1)^2 where u >= 0", "g*(y) = -1 if y <= -2 else y + y^2/4"),
        ("g(x) = exp(x)", "g*(y) = y*log(y) - y where y >= 0"),
        ("g(x) = log(1 + exp(x))", "g*(y) = y*log(y) + (1 - y)*log(1 - y) where 0 <= y <= 1"),
        ("g(x) = -sqrt(1 - x^2)", "g*(y) = sqrt(y^2 + 1)"),
        ("g(x) = 2*abs(x) + x^2/2", "g*(y) = max(0, abs(y) - 2)^2/2"),
        ("g(x) = x*atan(x) - log(1 + x^2)/2", "g*(y) = -log(cos(y)) where -pi/2 < y < pi/2"),
        ("g(x) = x + 1/x where x > 0", "g*(y) = -2*sqrt(1 - y) where y <= 1"),
        ("g(x) = 0 where -3 <= x <= 1", "g*(y) = max(-3*y, y)"),
        ("g(x) = log(1 + x^2)", "g*(y) = 0 where y = 0"),
        ("g(x) = x^3", "g*(y) = oo"),
        (
            "g(x) = abs(x)^p + exp(x) where p > 1",
            "g*(y) = x*y - exp(x) - abs(x)^p where x solves exp(x) + p*abs(x)^(p - 1)*sign(x) = y, p > 1",
        ),
        ("g(x) = -log(sin(x)) where 0 < x < pi", "g*(y) = y*(atan(y) + pi/2) - log(y^2 + 1)/2"),
        ("g(x) = x*atan(x) - log(1 + x^2)/2 + pi*x/2", "g*(y) = -log(sin(y)) where 0 < y < pi"),
        (
            "g(x) = log(1 - p + p*exp(x)) where 0 < p < 1",
            "g*(y) = y*log(y/p) + (1 - y)*log((1 - y)/(1 - p)) where 0 <= y <= 1, 0 < p < 1",
        ),
        ("g(x) = exp(a*x) - a*x - 1 where a != 0", "g*(y) = (1 + y/a)*log(1 + y/a) - y/a where 1 + y/a >= 0, a != 0"),
        (
            "g(x) = T*log(1 + exp(x/T)) where T > 0",
            "g*(y) = T*(y*log(y) + (1 - y)*log(1 - y)) where 0 <= y <= 1, T > 0",
        ),
        ("g(x) = max(0, abs(x) - c) where c > 0", "g*(y) = c*abs(y) where -1 <= y <= 1, c > 0"),
        ("g(x) = -log(1 - x^2)", "g*(y) = sqrt(y^2 + 1) - log((1 + sqrt(y^2 + 1))/2) - 1"),
        ("g(x) = exp(x^2) - 1", "g*(y) = 1 + (LambertW(y^2/2) - 1)*exp(LambertW(y^2/2)/2)"),
        (
            "f(u) = abs(u - 1)^a where a > 1",
            "f*(y) = -1 if y <= -a else y + (a - 1)*(abs(y)/a)^(a/(a - 1)) where a > 1",
        ),
        ("g(x) = abs(x)^3 + exp(x)", "g*(y) = x*y - exp(x) - abs(x)^3 where x solves exp(x) + 3*x*abs(x) = y"),
        ("g(x) = 1/x", "g*(y) = oo"),
        ("g(x) = x*log(x/q) - x + q where q > 0", "g*(y) = q*(exp(y) - 1) where q > 0"),
        ("g(x) = x^2 + sin(x)", "g*(y) = x*y - x^2 - sin(x) where x solves 2*x + cos(x) = y"),
        ("f(u) = (u^a - 1)/(a*(a - 1)) where a -> 1", "f*(y) = exp(y) - 1"),
        ("g(x) = T*log(1 + exp(x/T)) where T -> 0+", "g*(y) = 0 where 0 <= y <= 1"),
    ],
)
def test_a_conjugate_is_printed_as_in_a_table(definition, expected):
    result = run("conjugate", definition)
    assert (text(result), result.status) == (expected, "proved")


def problem(seed, convex):
    rng = random.Random(seed)
    while True:
        formula = brute_force.random_formula(rng, convex=convex)
        lo, hi = rng.choice([(-math.inf, math.inf), (-math.inf, math.inf), (0, math.inf), (-1, 2)])
        g = brute_force.function(formula, "x", lo, hi)
        if (g(brute_force.GRID) < math.inf).sum() > 10:
            domain = "" if lo < -1 else f" where x >= {lo}" if hi > 2 else f" where {lo} <= x <= {hi}"
            return f"g(x) = {formula}{domain}", g, [Fraction(rng.randint(-400, 400), 101) for _ in range(5)]


@pytest.mark.parametrize("convex", [True, False])
@pytest.mark.parametrize("seed", range(25))
def test_a_conjugate_is_the_numerical_supremum(seed, convex):
    definition, g, slopes = problem(seed, convex)
    result = run("conjugate", definition)
    for y in slopes:
        assert brute_force.agrees(value(result, y), brute_force.conjugate(g, y))


@pytest.mark.parametrize("seed", range(100, 115))
def test_fenchel_young_is_an_equality_at_the_maximiser(seed):
    definition, g, slopes = problem(seed, True)
    conjugate, maximiser = run("conjugate", definition), run("derivative", definition, inverse=True)
    for y in slopes:
        x = value(maximiser, y)
        if math.isinf(x):
            assert value(conjugate, y) == math.inf
        else:  # a rounded end of the domain may fall just outside it
            height = min(float(g(x + nudge)) for nudge in (0, 1e-13, -1e-13))
            assert height + value(conjugate, y) == pytest.approx(x * y, abs=1e-5)


@pytest.mark.parametrize(
    "formula",
    ["exp(x) + x^2", "max(x^2, 3*x)", "x^4 + exp(x)", "abs(x) - log(1 + abs(x))", "-log(x) + x^2", "cosh(2*x)"],
)
def test_the_printed_conjugate_conjugates_back(formula):
    twice, g = run("conjugate", text(run("conjugate", f"g(x) = {formula}"))), brute_force.function(formula)
    for x in (-2, -0.5, 0.25, 3):
        assert value(twice, x) == pytest.approx(float(g(x)))


@pytest.mark.parametrize("alpha", ["-2", "-1/2", "1/3", "1/2", "3/2", "2", "5"])
def test_a_symbolic_parameter_covers_every_case(alpha):
    formula = "(u^({0}) - 1 - ({0})*(u - 1))/(({0})*(({0}) - 1))"
    result = run("conjugate", f"f(u) = {formula.format('alpha')}")
    f = brute_force.function(formula.format(alpha), "u", 0)
    assert text(result).endswith("alpha != 0, alpha != 1")
    for y in (-3, Fraction(-1, 5), Fraction(1, 4), Fraction(7, 5), 4):
        assert brute_force.agrees(value(result, y, f"alpha={alpha}"), brute_force.conjugate(f, y))


@pytest.mark.parametrize(
    ("definition", "point", "expected"),
    [
        ("g(x) = exp(x)", "0", "0"),
        ("f(u) = (1 - u)^2/u", "1", "2"),
        ("f(u) = (sqrt(u) - 1)^2", "1", "oo"),
        ("f(u) = u*log(u) - (u + 1)*log((u + 1)/2)", "log(2)", "oo"),
        ("g(x) = x*erf(x) + exp(-x^2)/sqrt(pi)", "-1", "0"),
        ("g(x) = x^2 where 0 < x < 1", "4", "3"),
        ("f(u) = u*log(u/(3*u/4 + 1/4))", "log(4/3)", "0.333333333333333"),
    ],
)
def test_the_value_at_an_end_point(definition, point, expected):
    assert digits(run("conjugate", definition), point) == expected


def test_the_perspective_is_closed_at_scale_zero():
    result = run("perspective", "f(u) = (u - 1)^2/(u + 1)")
    points = [(3, 1), (3, 0), (0, 0), (0, 2), (-1, 0), (1, -1)]
    assert [value(result, *point) for point in points] == [1, 3, 0, 2, math.inf, math.inf]
    assert text(run("perspective", "g(x) = max(0, 1 - x)")) == "g~(x, s) = max(0, s - x) where s >= 0"


def test_a_derivative_takes_the_least_slope_at_a_kink():
    result = run("derivative", "g(x) = max(x, 3*x) + abs(x - 1)/2")
    assert [value(result, x) for x in (-1, 0, 0.5, 1, 2)] == [0.5, 0.5, 2.5, 2.5, 3.5]
    assert "least norm" in notes(result)


@pytest.mark.parametrize(
    ("verb", "definition", "words"),
    [
        ("perspective", "g(x) = min(x^2, 1)", "not convex"),
        ("conjugate", "f(u) = sqrt(u)", "not convex"),
        ("conjugate", "f(u) = u^2 + [u > 1]/10^30", "not convex"),
        ("conjugate", "f(u) = u^2 - 2*max(0, 10^-9 - abs(u - 3))", "not convex"),
        ("conjugate", "f(u) = u^2 where u <= 1 or u >= 2", "not convex"),
        ("conjugate", "f(u) = u^a where a > 0", "not convex"),
        ("conjugate", "f(t) = (t - 1)^2", "two readings"),
        ("conjugate", "g(x) = sqrt(-1 - x^2)", "domain is empty"),
        ("conjugate", "g(x) = a*x^2 where a > 1, a < 0", "contradict"),
        ("conjugate", "g(x) = x^2/a where a -> 0", "no finite limit"),
    ],
)
def test_bad_input_is_named(verb, definition, words):
    with pytest.raises(BadInput, match=words):
        run(verb, definition)


@pytest.mark.parametrize("exponent", ["1.01", "1.6931", "1.00000000001"])
def test_a_decimal_exponent_has_a_closed_form(exponent):
    result, r = run("conjugate", f"g(x) = abs(x)^{exponent}"), float(exponent)
    assert result.formula.form == "closed"
    assert value(result, -1) == pytest.approx((r - 1) * r ** (r / (1 - r)), rel=1e-4)


def test_a_wave_that_is_too_high_only_for_some_parameters():
    with pytest.raises(BadInput, match="not convex"):
        run("perspective", "g(x) = x^2 + c*sin(x) where c > 0")


def test_a_slight_wave_is_not_convex():
    with pytest.raises(BadInput, match="not convex"):
        run("perspective", "g(x) = x^2 + 2.01*sin(x)")


@pytest.mark.parametrize(
    ("formula", "lo"),
    [
        ("x*log(2*x/(1 + x))", 0),
        ("-log(log(x))", 1),
        ("exp(1/x)", 0),
        ("x^2*log(x)", 0),
        ("exp(x^2)", -math.inf),
        ("x*exp(x)", -math.inf),
        ("exp(exp(x))", -math.inf),
        ("x*log(x) + x^2", 0),
        ("x*log(x) - 4*sqrt(x)", 0),
        ("x*log(x) + x^3", 0),
        ("x*log(x)^2", 1),
        ("(x - 1)*log(x) + x", 0),
        ("1/x - log(x)", 0),
        ("-log(x) - sqrt(x)", 0),
        ("x^(3/2) + x^2", 0),
        ("x^3 + x^2", 0),
        ("x^3 + 3/x", 0),
        ("exp(x) + 3*exp(-x)", -math.inf),
        ("exp(x) + log(1 + exp(x))", -math.inf),
        ("log(exp(2*x) + exp(x) + 1)", -math.inf),
        ("-log(1 - exp(-x))", 0),
        ("-sqrt(1 - exp(-x))", 0),
        ("sqrt(1 + exp(x))", -math.inf),
        ("(1 + x^3)^(1/3)", 0),
        ("-(1 + x^(-2))^(-1/2)", 0),
        ("sqrt(x^2 + x + 1)", -math.inf),
        ("x*log(x) + (2*x + 1)*log(2*x + 1)/2", 0),
        ("-log(x) - log(1 + 2*x)", 0),
        ("x^2/2 - 3*log(1 + x)", -1),
        ("(x - 1)^2/(3*x + 1)", 0),
        ("-log(tanh(x))", 0),
        ("exp(-sqrt(x))", 0),
    ],
)
def test_a_slope_that_can_be_inverted_gives_a_closed_form(formula, lo):
    result = run("conjugate", f"g(x) = {formula}" + (f" where x >= {lo}" if lo > -math.inf else ""))
    assert result.formula.form == "closed"
    for y in (-2.5, -0.375, 0.25, 1.5):
        assert brute_force.agrees(value(result, y), brute_force.conjugate(brute_force.function(formula, "x", lo), y))


@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        ("g(x) = x^2/2 + cos(x)", "g*(y) = x*y - x^2/2 - cos(x) where x solves x - sin(x) = y"),
        ("g(x) = x*asinh(x/b) - sqrt(x^2 + b^2) where b > 0", "g*(y) = b*cosh(y) where b > 0"),
        ("g(x) = abs(x) if abs(x) <= c else (x^2 + c^2)/(2*c) where c > 0", "g*(y) = c*max(0, y^2 - 1)/2 where c > 0"),
    ],
)
def test_a_conjugate_has_its_usual_spelling_and_proves_it(definition, expected):
    assert text(run("conjugate", definition)) == expected
    assert run("conjugate", definition, check=expected).status == "proved"


def test_hundreds_of_pieces():
    result = run("conjugate", "g(x) = " + " + ".join(f"abs(x - {n})" for n in range(220)))
    assert value(result, 2) == 220 - sum(abs(110 - n) for n in range(220))


def test_a_witness_against_convexity_is_in_fractions():
    with pytest.raises(BadInput) as refused:
        run("conjugate", "f(u) = min(exp(u), 2 + u^2)")
    assert all(point.is_Rational for point in refused.value.message.slots[4:7])


def test_the_maximiser_on_a_bounded_domain_needs_no_comparison_of_values():
    result = run("derivative", "g(x) = (a + 1 - x)^q/q where 0 <= x <= 1, a > 0, q > 1", inverse=True)
    assert [value(result, y, "a=1", "q=3") for y in (-5, -2.25, 0)] == [0, 0.5, 1]


def test_a_barrier_on_any_interval_has_a_closed_conjugate():
    result = run("conjugate", "g(x) = -log(x - a) - log(b - x) where a < b")
    best = max(3 * x + math.log(x - 1) + math.log(2 - x) for x in (1 + n / 10**4 for n in range(1, 10**4)))
    assert result.formula.form == "closed"
    assert float(digits(result, "3,a=1,b=2")) == pytest.approx(best, abs=1e-6)


@pytest.mark.parametrize(("weight", "status"), [(3, "proved"), (2, "refuted")])
def test_a_claimed_equation_may_have_cases(weight, status):
    claim = f"h(y) = x*y - abs(x)^3 - exp(x) where x solves exp(x) + {weight}*(x^2 if x > 0 else -x^2) = y"
    assert run("conjugate", "g(x) = abs(x)^3 + exp(x)", check=claim).status == status


def test_hard_thresholding_is_printed_without_a_sign():
    result = run("derivative", "g(x) = x^2/2 + 2*[x != 0]", inverse=True)
    assert text(result) == "x*(y) = 0 if abs(y) <= 2 else y"


def test_powers_of_two_bases_cross_at_a_closed_form():
    assert run("conjugate", "g(x) = max(2^(8*x), 3*27^x)").formula.form == "closed"
