import mpmath
import pytest
from sympy import LambertW, Rational, S, asinh, atan, cos, cosh, exp, log, oo, pi, sin, sinh, sqrt, symbols, tan

from symfdiv.exact import identity
from symfdiv.exact.digits import decimals
from symfdiv.exact.region import Region
from symfdiv.model.nodes import Root

x, a, t = symbols("x a t")
LINE, POSITIVE, NEGATIVE = (Region(((a, S.One, oo), (x, *span))) for span in ((-oo, oo), (S.Zero, oo), (-oo, S.Zero)))
IDENTITIES = [
    (asinh(x) + log(sqrt(x**2 + 1) - x), LINE),
    (log(1 + exp(x)) - log(cosh(x / 2)) - x / 2 - log(2), LINE),
    (cosh(x) ** 2 - sinh(x) ** 2 - 1, LINE),
    (sin(2 * x) - 2 * sin(x) * cos(x), LINE),
    (sqrt(x**2) - x, POSITIVE),
    (sqrt(x**2) + x, NEGATIVE),
    (x ** (a / (a - 1)) - x * x ** (1 / (a - 1)), POSITIVE),
    (atan(x) + atan(1 / x) - pi / 2, POSITIVE),
    (sqrt(3 + 2 * sqrt(2)) - 1 - sqrt(2), LINE),
    ((4 + sqrt(2)) ** Rational(1, 3) - 2 ** Rational(1, 6) * (1 + 2 * sqrt(2)) ** Rational(1, 3), LINE),
    ((3 + 2 * sqrt(2)) ** Rational(1, 3) - (1 + sqrt(2)) ** Rational(2, 3), LINE),
    (4 ** (log(3) / log(2)) - 9, LINE),
    (4 ** (x / (1 + exp(log(2) ** 2))) - 2 ** (2 * x / (1 + exp(log(2) ** 2))), LINE),
    (exp(Root(t, t**5 + t, 3, -oo, oo)) - exp(Root(t, t**5 / 32 + t / 2, 3, -oo, oo) / 2), LINE),
    (LambertW(exp(x)) + log(LambertW(exp(x))) - x, LINE),
    (LambertW(x * exp(x)) - x, POSITIVE),
    (Root(t, t**5 + t, x, -oo, oo) + Root(t, t**5 + t, -x, -oo, oo), LINE),
]


@pytest.mark.parametrize(("expr", "region"), IDENTITIES)
def test_an_identity_is_proved(expr, region):
    assert identity.is_zero(expr, region)


@pytest.mark.parametrize(("expr", "region"), IDENTITIES)
@pytest.mark.parametrize("error", [Rational(1, 10**40), x / 10**900])
def test_no_error_is_too_small(expr, region, error):
    assert not identity.is_zero(expr + error, region)


@pytest.mark.parametrize(
    ("expr", "region"),
    [
        (sqrt(x**2) - x, NEGATIVE),
        (atan(x) + atan(1 / x) - pi / 2, NEGATIVE),
        (atan(tan(x)) - x, Region(((x, pi / 2, pi),))),
        (LambertW(x * exp(x)) - x, Region(((x, -oo, -S.One),))),
    ],
)
def test_the_wrong_branch_is_not_an_identity(expr, region):
    assert not identity.is_zero(expr, region)


def test_a_root_has_as_many_certain_digits_as_are_asked_for():
    with mpmath.workdps(220):
        expected = mpmath.findroot(lambda s: mpmath.exp(s) + 4 * s**3 - 7, 1)
        found = mpmath.mpf(decimals(Root(t, exp(t) + 4 * t**3, x, -oo, oo), {x: S(7)}, 200)[0])
        assert abs(found - expected) < mpmath.mpf(10) ** -199


def test_cancellation_costs_no_digits():
    assert decimals(log(1 + exp(x)) - x, {x: S(1000)}, 6) == ["5.07596e-435"]
