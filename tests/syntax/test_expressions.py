"""A SymPy expression gives the definition that its text would give."""

import pytest
import sympy as sp
from syntax.evaluation import value

from symfdiv.model.definition import Kind
from symfdiv.model.errors import BadInput
from symfdiv.syntax import from_sympy, read_definition

x, t, p1, p2, p3, rate = sp.symbols("x t p1 p2 p3 rate")
i, j, y, n = sp.symbols("i j y n", integer=True, positive=True)
u, alpha = sp.symbols("u alpha", positive=True)
a, p = sp.IndexedBase("a"), sp.IndexedBase("p")


@pytest.mark.parametrize(
    ("expr", "variables", "options", "text"),
    [
        (sp.Max(0, 1 - t), [t], {}, "phi(t) = max(0, 1 - t)"),
        (0.1 * sp.Abs(x) + sp.E, [x], {}, "g(x) = abs(x)/10 + e"),
        (u**alpha, [u], {}, "f(u) = u^alpha where u > 0, alpha > 0"),
        (sp.Piecewise((x**2, x < 1), (sp.oo, True)), [x], {}, "g(x) = x^2 if x < 1 else oo"),
        (sp.log(x), [x], {"where": x <= 2}, "g(x) = log(x) where x <= 2"),
        (rate * x, [x], {"where": "rate = 2, x > 0"}, "g(x) = 2x where x > 0"),
        (p1 * p2 * p3, [p1, p2, p3], {}, "H(p) = p_1*p_2*p_3"),
        (p1 * p2, [[p2, p1, p3]], {}, "H(p) = p_1*p_2 where k = 3"),
        (sp.Sum(p[i] ** 2, (i, 1, n)), [p], {}, "Omega(p) = sum_{i=1}^n p_i^2"),
        (sp.Sum(p[i] ** 2, (i, 1, n)), [p], {"k": 3}, "Omega(p) = sum_i p_i^2 where k = 3"),
        (p[0] - sp.Sum(p[i] ** 2, (i, 0, 2)), [p], {}, "H(p) = p_1 - sum_{i=1}^3 p_i^2"),
        (sp.Sum(sp.exp(a[j] - a[y]), (j, 0, n - 1)), [a, y], {}, "L(a, y) = sum_{j=1}^n exp(a_j - a_y)"),
        ([-sp.log(p1), -sp.log(p2)], [p1, p2], {}, "S(p, y) = -log(p_1) if y = 1 else -log(p_2) where k = 2"),
    ],
)
def test_same_as_text(expr, variables, options, text):
    typed = read_definition(text)
    read = from_sympy(expr, *variables, kind=typed.kind, **options)
    assert read == typed


@pytest.mark.parametrize(
    ("expr", "variable", "said"),
    [
        (sp.gamma(x), x, "gamma"),
        (sp.Function("log")(x), x, "log"),
        (sp.I * x, x, "real"),
        (x**n, x, "integer"),
        (sp.Add(x, sp.Pow(9, 10**5, evaluate=False), evaluate=False), x, "limit"),
        (x + sp.Integer(10) ** 5000, x, "limit"),
        ("x**2", x, "SymPy expression"),
        (x, x + 1, "variable"),
        (x, "x", "variable"),
    ],
    ids=range(9),
)
def test_refusals(expr, variable, said):
    with pytest.raises(BadInput) as caught:
        from_sympy(expr, variable, kind=Kind.PLAIN)
    assert said in str(caught.value)


def test_a_lambda_has_its_variables_and_every_symbol_is_real():
    assert value(from_sympy(sp.Lambda(t, sp.real_root(t, 3) ** 4), kind=Kind.PLAIN), -8) == pytest.approx(16)
    with pytest.raises(BadInput, match="'Integral'"):
        from_sympy(sp.Integral(t, (t, 0, t)), t, kind=Kind.PLAIN)
