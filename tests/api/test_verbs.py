"""The verbs from Python, against values worked out by hand."""

import json
import math
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import sympy

import symfdiv

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    ("verb", "definition", "options", "point", "value"),
    [
        ("conjugate", "g(u) = (u - 1)^2 where u >= 0", {}, [-3], -1),
        ("conjugate", "g(x) = exp(x)", {}, [-1], math.inf),
        ("derivative", "f(u) = u*log(u)", {"inverse": True}, [2], math.e),
        ("perspective", "g(x) = x^2", {}, [3, 2], 4.5),
        ("entropy", "phi(t) = max(0, 1 - t)", {}, [0.25], 0.5),
        ("loss", "shannon", {}, [[0, 0, 0]], [math.log(3)] * 3),
        ("predict", "H(p) = 1 - sum_i(p_i^2)", {"k": 3}, [1, 0, -1], [0.75, 0.25, 0]),
        ("score", "shannon", {}, [Fraction(1, 4), "3/4"], [math.log(4), math.log(4 / 3)]),
        ("link", "phi(t) = exp(-t)", {}, [0.8], math.log(2)),
        ("divergence", "phi(t) = exp(-t)", {"joint": True}, [9], -6),
        ("divergence", "zero-one", {"prior": [Fraction(1, 3), Fraction(2, 3)]}, [0], 1 / 3),
        ("margin", "f(u) = -2*sqrt(u)", {"g": "g(x) = exp(x - 1)"}, [2], math.exp(-2)),
        ("regret", "hinge", {}, [0.5], 0.5),
    ],
)
def test_each_verb_gives_a_callable_result(verb, definition, options, point, value):
    result = getattr(symfdiv, verb)(definition, **options)
    assert (result.status, result.form) == ("proved", "closed"), result
    assert result(*point) == pytest.approx(value, abs=1e-14)


def test_parameters_and_digits():
    result = symfdiv.conjugate("g(x) = c*x^2 where c > 0")
    assert result(1, c=Fraction(3, 4), digits=40) == Decimal("0." + "3" * 40)
    with pytest.raises(symfdiv.BadInput):
        result(1, c=-1)
    with pytest.raises(symfdiv.BadInput, match="digits"):
        result(1, c=1, digits=0)


def test_sympy_goes_in_and_comes_out_in_the_users_symbols():
    x, c = sympy.Symbol("x", real=True), sympy.Symbol("c", positive=True)
    result = symfdiv.derivative(symfdiv.Function(c * x**2, x))
    assert result.variables == (x,)
    assert result.to_sympy() == sympy.sympify(result) == 2 * c * x


def test_a_list_of_symbols_is_a_vector():
    p = sympy.symbols("p1:4")
    result = symfdiv.entropy(symfdiv.Entropy(1 - sum(entry**2 for entry in p), p))
    assert result.variables == p
    assert result.to_sympy().subs(dict.fromkeys(p, sympy.Rational(1, 3))) == sympy.Rational(2, 3)


def test_symbolic_k_does_not_convert():
    with pytest.raises(symfdiv.BadInput, match="given k"):
        symfdiv.loss("shannon").to_sympy()


def test_a_result_is_an_operand_and_a_claim():
    gini = "H(p) = 1 - sum_i(p_i^2)"
    assert symfdiv.entropy(symfdiv.loss(gini), check=gini)
    assert symfdiv.conjugate("g(x) = exp(x)", check=symfdiv.conjugate("g(x) = exp(x) + 1")).status == "refuted"


def test_equiv_is_true_or_false_with_its_evidence():
    yes, no = symfdiv.equiv("hinge", "zero-one"), symfdiv.equiv("logistic", "hinge")
    assert yes
    assert (yes.relation.c, yes.witness, yes.text) == (2, None, None)
    assert not no
    assert sum(no.witness.prior) == 1


def test_a_name_with_two_meanings_follows_the_other_operand():
    result = symfdiv.equiv("logistic", "H(p) = -sum_i(p_i*log(p_i))")
    assert result
    assert json.loads(result.render("json"))["classes"] == "k"


def test_names():
    assert symfdiv.conjugate("g(x) = x^2/2", names={"y": "eta"}).latex == r"g^{*}(\eta) = \frac{\eta^{2}}{2}"


def test_threads_do_not_mix_their_answers():
    with ThreadPoolExecutor(2) as pool:
        values = list(pool.map(lambda n: symfdiv.conjugate(f"g(x) = x^2/2 + {n}")(0), range(1, 7)))
    assert values == [-1, -2, -3, -4, -5, -6]


def test_misuse_is_named():
    with pytest.raises(TypeError, match="'joint'"):
        symfdiv.conjugate("g(x) = x^2", joint=True)
    with pytest.raises(TypeError, match="symfdiv.Entropy"):
        symfdiv.loss(sympy.Symbol("p"))
    with pytest.raises(symfdiv.BadInput, match="the kinds are"):
        symfdiv.loss("shannon", kind="entropie")


def test_the_example_notebook_runs_and_typesets():
    cells = json.loads((EXAMPLES / "tour.ipynb").read_text(encoding="utf-8"))["cells"]
    scope, shown = {}, []
    for cell in cells:
        if cell["cell_type"] == "code":
            *statements, last = cell["source"]
            exec("".join(statements), scope)
            shown.append(eval(last, scope))
    results = [value for value in shown if isinstance(value, symfdiv.Result)]
    assert [result.status for result in results] == ["proved"] * 4 + ["refuted"] * 2
    assert all("$$" in result._repr_markdown_() for result in results)


def test_probabilities_may_be_rounded_floats():
    gini = symfdiv.entropy("gini")
    assert gini([1 / 3] * 3) == gini(1 / 3, 1 / 3, 1 / 3) == 2 / 3
    assert symfdiv.divergence("gini", prior=[1 / 3, 2 / 3]).text == symfdiv.divergence("gini", prior="1/3,2/3").text
    with pytest.raises(symfdiv.BadInput, match="sum to 1"):
        gini([0.333] * 3)


def test_the_keys_of_a_mapping_are_not_taken_for_numbers():
    with pytest.raises(symfdiv.BadInput, match="no list"):
        symfdiv.divergence("hinge", prior={0: 0.25, 1: 0.75})
    with pytest.raises(symfdiv.BadInput, match="no list"):
        symfdiv.calibrated("hinge", costs={0: [0, 1], 1: [2, 0]})


def test_several_points_give_a_list_and_a_label_is_no_coordinate():
    loss, conjugate = symfdiv.loss("gini"), symfdiv.conjugate("g(x) = x^2/2")
    assert loss(np.array([[0, 0], [4, 0]])) == [[0.5, 0.5], [0, 4]]
    assert loss(np.array([[4], [0]])) == loss([4, 0]) == [0, 4]
    assert conjugate(np.linspace(0, 2, 3)) == [0, 0.5, 2]
    entropy = symfdiv.entropy("hinge")
    assert (entropy([0.25, 0.75]), entropy([0, 0.25, 0.5])) == (0.5, [0, 0.5, 1])
    assert symfdiv.perspective("g(x) = sum_i(x_i^2)")([1, 3], 2) == 5
    with pytest.raises(symfdiv.BadInput, match="no label"):
        loss([4, 0], 1)
    with pytest.raises(symfdiv.BadInput, match="NaN"):
        conjugate(float("nan"))
    with pytest.raises(symfdiv.BadInput, match="whole number"):
        symfdiv.loss("gini", k="3")


def test_a_long_number_under_a_root_is_no_fault():
    result = symfdiv.perspective("f(u) = max(0, u - t) + 3*abs(1 - u^0.55)^(1/0.55)/2 where t > 1")
    assert result.status == "proved"
