"""Divergences between lists and between densities, against textbook formulas and mpmath's quadrature."""

import mpmath
import numpy as np
import pandas as pd
import pytest
import sympy
from scipy import stats
from scipy.spatial.distance import jensenshannon
from sympy import Rational, erf, exp, log, oo, pi, sqrt

import symfdiv

HALF = Rational(1, 2)


def normal(mean, scale=1):
    return f"p(x) = exp(-(x - ({mean}))^2/(2*({scale})^2))/(({scale})*sqrt(2*pi))"


def exponential(rate):
    return f"p(x) = {rate}*exp(-{rate}*x) where x > 0"


def uniform(lo, hi):
    return f"p(x) = 1/({hi} - {lo}) where {lo} < x < {hi}"


LAPLACE, CAUCHY = "p(t) = exp(-abs(t))/2", "p(x) = 1/(pi*(1 + x^2))"
MIXTURE = "p(x) = (exp(-x^2/2) + exp(-(x - 3)^2/2))/(2*sqrt(2*pi))"


def between(name, *distributions, **options):
    return symfdiv.divergence(name, between=distributions, **options)


def test_lists_equal_scipy():
    draw = np.random.default_rng(1)
    for size in (2, 5, 8000):
        p, q = draw.dirichlet(np.ones(size), 2)
        assert between("kl", p, q).value == pytest.approx(stats.entropy(p, q), rel=1e-11)
        assert between("jensen-shannon", p, q).value == pytest.approx(jensenshannon(p, q) ** 2, rel=1e-11)
    assert symfdiv.divergence("kl", between=pd.DataFrame({"p": p, "q": q})).value == between("kl", p, q).value


@pytest.mark.parametrize(
    ("name", "distributions", "options", "expected"),
    [
        ("kl", ["0,1", "1/2,1/2"], {}, log(2)),
        ("kl", ["1/2,1/2", "0,1"], {}, oo),
        ("hellinger", ["1,0,0", "0,1,0"], {}, 2),
        ("f(u) = u^2", ["[0.5, 0.5]", "1/4 3/4"], {}, Rational(4, 3)),
        ("shannon", ["1,0,0", "0,1,0", "0,0,1"], {}, log(3)),
        ("exponential", ["1/4,1/4", "1/2,0"], {"joint": True}, -sqrt(2) / 2),
        ("hinge", ["1,0", "0,1"], {"prior": "1/3,2/3"}, Rational(2, 3)),
        ("total-variation", ["1/e, 1 - 1/e", "1,0"], {}, 1 - exp(-1)),
        ("kl", [normal(0), normal(1, 2)], {}, log(2) - Rational(1, 4)),
        ("hellinger", [normal(0), normal(1)], {}, 2 - 2 * exp(-Rational(1, 8))),
        ("pearson", [normal(0), normal(1)], {}, exp(1) - 1),
        ("total-variation", [normal(0), normal(1)], {}, erf(sqrt(2) / 4)),
        ("kl", [exponential(1), exponential(3)], {}, 2 - log(3)),
        ("f(u) = u^2", [exponential(2), exponential(3)], {}, Rational(4, 3)),
        ("pearson", [exponential(1), exponential(2)], {}, oo),
        ("kl", [uniform(0, 1), uniform(0, 2)], {}, log(2)),
        ("kl", [uniform(0, 2), uniform(0, 1)], {}, oo),
        ("jensen-shannon", [uniform(0, 1), uniform(2, 3)], {}, log(2)),
        ("kl", ["p(x) = 6x(1 - x) where 0 < x < 1", uniform(0, 1)], {}, log(6) - Rational(5, 3)),
        ("pearson", ["p(x) = sin(x)/2 where 0 < x < pi", uniform(0, "pi")], {}, pi**2 / 8 - 1),
        ("kl", [LAPLACE, normal(0)], {}, log(pi / 2) / 2),
        ("kl", [CAUCHY, normal(0)], {}, oo),
        ("pearson", [normal(0, "1.4143"), MIXTURE], {}, oo),
        ("f(u) = 1 - (u_1*u_2)^(1/3)", [*map(exponential, (1, 2, 3))], {}, 1 - 6 ** Rational(1, 3) / 2),
    ],
)
def test_exact_values(name, distributions, options, expected):
    found = between(name, *distributions, **options)
    assert found.status == "proved" and found.value == pytest.approx(float(expected), rel=1e-14)
    assert found.exact == expected or abs((found.exact - expected).evalf(40)) < 1e-35


def test_unrelated_rates_stay_exact():
    p, q = stats.norm(0.1, 7), stats.norm(0.3, 0.002)
    roots = np.roots([1 / 0.002**2 - 1 / 49, 0.2 / 49 - 0.6 / 0.002**2, 150**2 - 0.01 / 49 - 2 * np.log(3500)])
    found = between("total-variation", normal(0.1, 7), normal(0.3, 0.002))
    assert found.status == "proved" and found.value == pytest.approx(np.ptp(q.cdf(roots) - p.cdf(roots)), rel=1e-10)
    assert between("pearson", exponential(200), exponential("7e-7")).status == "proved"


def test_three_normals_under_the_zero_one_loss():
    shapes, x = [(0.37, 1.3), (-1.21, 0.77), (2, 1.1)], np.linspace(-15, 15, 300001)
    expected = np.max([stats.norm.pdf(x, *shape) for shape in shapes], axis=0).sum() * 1e-4 / 3 - 1 / 3
    assert between("zero-one", *(normal(*shape) for shape in shapes)).value == pytest.approx(expected, abs=1e-8)


def test_parameters_stay_symbolic():
    m, s, a, b = sympy.symbols("m s a b")
    kl = between("kl", normal("m", "s"), normal(0))
    assert sympy.expand(kl.exact) == (m**2 + s**2) / 2 - log(s) - HALF and "s > 0" in kl.render()
    chi = between("pearson", exponential("a"), exponential("b")).exact
    assert [chi.subs({a: 2, b: rate}) for rate in (3, 4)] == [Rational(1, 3), oo]
    with pytest.raises(symfdiv.BadInput, match="depends on parameters"):
        float(kl)


def jensen_shannon():
    def term(x):
        p, q = mpmath.npdf(x), mpmath.npdf(x, 1)
        return (p * mpmath.log(2 * p / (p + q)) + q * mpmath.log(2 * q / (p + q))) / 2

    return mpmath.quad(term, mpmath.linspace(-14, 15, 30))


def far_peak():
    def term(x):
        return 2 * mpmath.npdf(x, -30) ** 2 / (mpmath.npdf(x) + mpmath.npdf(x, 3))

    return mpmath.log(mpmath.quad(term, mpmath.linspace(-75, -45, 11)))


@pytest.mark.parametrize(
    ("name", "distributions", "expected"),
    [
        ("jensen-shannon", [normal(0), normal(1)], jensen_shannon),
        ("jensen-shannon", [normal(1000, "1e-6"), normal("1000.000001", "1e-6")], jensen_shannon),
        ("jensen-shannon", [normal(0), normal("1e-9")], lambda: 1e-18 / 8),
        ("kl", [CAUCHY, "q(x) = 2/(pi*(4 + (x - 1)^2))"], lambda: mpmath.log(1.25)),
        ("kl", ["p(x) = x*exp(-x) where x > 0", exponential(1)], lambda: 1 - mpmath.euler),
        ("kl", ["p(x) = 1/(pi*sqrt(x*(1 - x))) where 0 < x < 1", uniform(0, 1)], lambda: mpmath.log(4 / mpmath.pi)),
    ],
)
def test_numerical_values(name, distributions, expected):
    found = between(name, *distributions)
    with mpmath.workdps(25):
        assert found.status == "numerical" and found.value == pytest.approx(float(expected()), rel=1e-14, abs=0)


def test_a_peak_far_from_both_densities_is_found():
    printed = between("pearson", normal(-30), MIXTURE).render().split("divergence: ")[1].split()[0]
    with mpmath.workdps(25):
        assert abs(mpmath.log(mpmath.mpf(printed)) - far_peak()) < 1e-13


@pytest.mark.parametrize(
    ("distributions", "message"),
    [
        (["1/2,1/2"], "two distributions or more"),
        (["1,2", "1/2,1/2"], "sum to 3"),
        (["0.5,0.49", "1/2,1/2"], "sum to 0.99"),
        (["0.3,0.3,0.3", "1,0,0"], "sum to 0.9"),
        (["0.333,0.333,0.33", "1,0,0"], "sum to 0.996"),
        (["-1,2", "1,0"], "negative"),
        (["1,0", "1,0,0"], "one length"),
        (["1,0"] * 3, "for two classes"),
        (["1,0", LAPLACE], "not both"),
        (["p(x) = exp(-x)", LAPLACE], "integrates to oo"),
        (["p(x) = exp(-x^2)", LAPLACE], "integrates to sqrt"),
        (["p(x) = exp(-x^4)", LAPLACE], "integrates to 1.8128"),
        (["p(x) = 3x - 1/2 where 0 < x < 1", LAPLACE], "negative at"),
        (["p(x, y) = exp(-x - y)", LAPLACE], "one real variable"),
    ],
)
def test_what_is_no_distribution_is_refused(distributions, message):
    with pytest.raises(symfdiv.BadInput, match=message):
        between("kl", *distributions)


@pytest.mark.parametrize("thirds", ["0.33,0.33,0.33", ".333,.333,.333", "0.3333 0.3333 0.3333"])
def test_rounded_probabilities_are_scaled_with_a_note(thirds):
    found = between("kl", thirds, "1/2,1/4,1/4")
    assert found.value == pytest.approx(stats.entropy([1, 1, 1], [2, 1, 1])) and "are scaled" in found.render()


@pytest.mark.parametrize("text", ["0,25;0,75;0", "0,25\n0,75\n0\n", "0.25; 0.75; 0", "0.25,\n0.75,\n0"])
def test_a_list_may_have_decimal_commas(text):
    assert between("kl", text, "1/2,1/4,1/4").value == pytest.approx(stats.entropy([1, 3, 0], [2, 1, 1]))


def test_a_divergent_integral_is_plain_infinity():
    """The integral of p^2/q is a^2/(2a - 1) for a > 1/2."""
    value = between("neyman", exponential(1), exponential("a") + ", a > 0").exact
    (a,) = value.free_symbols
    assert not any(oo in part.args for part in value.atoms(sympy.Add))
    assert (value.subs(a, Rational(1, 3)), value.subs(a, 2)) == (oo, Rational(1, 3))
