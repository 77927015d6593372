"""Formulas come out as an author writes them."""

import pytest
from sympy import E, Integer, Rational, Symbol, Tuple, exp, log, oo, sqrt, symbols

from symfdiv.model.conditions import TRUE, And, AtLeast, AtMost, Equal, Greater, Less, Or, Unequal
from symfdiv.model.definition import Argument, Definition, Kind, Limit
from symfdiv.model.errors import BadInput
from symfdiv.model.nodes import (
    Abs,
    Cases,
    Entry,
    ForAll,
    Given,
    Infimum,
    K,
    Max,
    MaxOver,
    Min,
    Named,
    Ranked,
    Root,
    Sorted,
    SumOver,
    Supremum,
)
from symfdiv.model.sentence import say
from symfdiv.render.prose import Prose, spelt_out
from symfdiv.render.text import TextPrinter, definition_text

a, alpha, i, j, m, p, s, t, u, x, y, z = symbols("a alpha i j m p s t u x y z")
half = Rational(1, 2)


def total(index, body, condition=TRUE, size=K):
    return SumOver(index, body, condition, size)


def plain(body, **fields):
    return definition_text(Definition(Kind.PLAIN, "g", (Argument(y),), body, **fields))


def loss(body, size=K, **fields):
    return definition_text(Definition(Kind.LOSS, "L", (Argument(a, size),), body, y, size, **fields))


@pytest.mark.parametrize(
    ("term", "text"),
    [
        (1 - p, "1 - p"),
        (y + y**2 / 4, "y + y^2/4"),
        (y**2 / 4 - y, "y^2/4 - y"),
        (y**2 - 2 * y + 1, "y^2 - 2*y + 1"),
        (log(total(j, exp(Entry(a, j)))) - Entry(a, y), "log(sum_j(exp(a_j))) - a_y"),
        (2 * sqrt(p * (1 - p)), "2*sqrt(p*(1 - p))"),
        (sqrt(-p * (p - 1)), "sqrt(p*(1 - p))"),
        (Max(1 - t, 0), "max(0, 1 - t)"),
        (-p * log(p) + (p - 1) * log(1 - p), "-p*log(p) - (1 - p)*log(1 - p)"),
        ((y + 2) / 3, "(y + 2)/3"),
        (-(y + 2) / 3, "-(y + 2)/3"),
        (2 * (1 - MaxOver(i, Entry(p, i), TRUE, K)), "2*(1 - max_i(p_i))"),
        (log((u + 1) / 2), "log((u + 1)/2)"),
        (4 * x**3 - 2 * x, "4*x^3 - 2*x"),
        (u * log(u) - u + 1, "u*log(u) - u + 1"),
        (log(1 + exp(-t)), "log(1 + exp(-t))"),
        (-1 / (y - 1), "1/(1 - y)"),
        (1 / (2 * u + 2), "1/(2*(u + 1))"),
        (x**2 / (2 * s), "x^2/(2*s)"),
        (4 - y - 4 * sqrt(1 - y), "4 - y - 4*sqrt(1 - y)"),
        (1 - (2 * p - 1) * log(p / (1 - p)), "1 - (2*p - 1)*log(p/(1 - p))"),
        (Abs(y) ** (alpha / (alpha - 1)), "abs(y)^(alpha/(alpha - 1))"),
        (x ** Rational(-3, 2), "1/x^(3/2)"),
        ((x**alpha) ** s, "(x^alpha)^s"),
        (Integer(-2) ** x, "(-2)^x"),
        (x / 10**30, "10^(-30)*x"),
        (x + Rational(2, 10**30), "x + 2*10^(-30)"),
        (x + Rational(370000001, 3 * 10**9), "x + 370000001/(3*10^9)"),
        (Rational(1, 2**30), "1/1073741824"),
        (x * log(2), "x*log(2)"),
        (E * x, "e*x"),
        (-oo, "-oo"),
        (total(j, Entry(p, j)) ** 2, "(sum_j(p_j))^2"),
        (total(j, Max(0, 1 + Entry(a, j)), Unequal(j, y)), "sum_{j != y}(max(0, 1 + a_j))"),
        (total(j, Entry(p, j), Greater(Entry(p, j), 0)), "sum_{j: p_j > 0}(p_j)"),
        (total(j, Entry(u, j), size=K - 1), "sum_{j=1}^{k-1}(u_j)"),
        (Entry(a, j) - Entry(a, y) + Cases(1, Unequal(j, y), 0), "a_j - a_y + [j != y]"),
        (
            1 - Entry(a, y) + MaxOver(m, (total(i, Sorted(a, i), AtMost(i, m)) - 1) / m, TRUE, K),
            "1 - a_y + max_m((sum_{i <= m}(a_(i)) - 1)/m)",
        ),
        (Entry(a, 10) + Entry(a, 2), "a_2 + a_10"),
        (Ranked(2, x, y, z), "largest(2, x, y, z)"),
        (Cases(-1, Less(y, -2), y, AtMost(y, 1), oo), "-1 if y < -2 else y if y <= 1 else oo"),
        (x + Cases(-1, Less(y, 0), y), "x + (-1 if y < 0 else y)"),
        (Cases(0, And(Or(Less(x, 0), Equal(y, 1)), Less(y, 2)), x), "0 if (x < 0 or y = 1) and y < 2 else x"),
        (Cases(0, ForAll(i, AtLeast(Entry(x, i), 0), K), oo), "0 if all_i(x_i >= 0) else oo"),
        (Infimum(t, t + y / t, Greater(t, 0), 0), "inf_{t: t > 0}(t + y/t)"),
        (Infimum(a, Entry(a, 1), TRUE, K), "inf_{a in R^k}(a_1)"),
        (
            Supremum(p, Entry(p, 1), And(ForAll(i, AtLeast(Entry(p, i), 0), K), Equal(total(i, Entry(p, i)), 1)), K),
            "sup_{p in simplex}(p_1)",
        ),
    ],
)
def test_expression(term, text):
    assert TextPrinter().text(term) == text


def test_neighbouring_bounds_form_a_chain():
    assert plain(y, domain=And(AtLeast(y, 0), AtMost(y, 1))) == "g(y) = y where 0 <= y <= 1"
    assert plain(y, domain=And(Less(y, 1), Less(0, y))) == "g(y) = y where 0 < y < 1"
    assert plain(y, domain=Less(0, y), assumptions=Less(alpha, 0)) == "g(y) = y where y > 0, alpha < 0"


def test_parameters_come_before_variables():
    assert plain(1 + (alpha - 1) * y, limit=Limit(alpha, Integer(0), 1)) == "g(y) = 1 + (alpha - 1)*y where alpha -> 0+"


def test_the_rest_of_the_formula_orients_a_sum():
    assert plain(log((y + 1) / (1 - y))) == "g(y) = log((1 + y)/(1 - y))"
    assert plain((alpha - y) ** 2 + (1 - y) ** 4) == "g(y) = (1 - y)^4 + (y - alpha)^2"


def test_alternatives_show_their_grouping():
    either = Or(And(Less(alpha, 1), Less(y, 2)), And(Less(0, y), Less(y, 1)))
    assert plain(y, domain=either) == "g(y) = y where (alpha < 1 and y < 2) or 0 < y < 1"


def test_a_repeated_root_is_listed_once():
    root = Root(x, exp(x) + x, y, -oo, oo)
    assert plain(root * y - exp(root)) == "g(y) = x*y - exp(x) where x solves x + exp(x) = y"


def test_two_roots_in_one_letter_get_two_names():
    first, second = Root(x, x**3 + x, y, -oo, oo), Root(x, x * exp(x), y, 0, 1)
    text = plain(Min(first, second))
    assert text == "g(y) = min(x, tau) where x solves x + x^3 = y, tau solves tau*exp(tau) = y for 0 < tau < 1"


def test_a_root_gives_way_to_a_parameter():
    assert plain(x * Root(x, x**3, y, 0, oo)) == "g(y) = x*tau where tau solves tau^3 = y for tau > 0"


def test_a_root_under_a_sum_is_a_vector():
    def inner(index, threshold):
        return Root(x, x + exp(x), Entry(a, index) - threshold, -oo, oo)

    threshold = Root(t, total(i, inner(i, t)), 1, -oo, oo)
    text = loss(threshold + total(j, inner(j, threshold) ** 2))
    assert text == "L(a, y) = t + sum_j(x_j^2) where t solves sum_i(x_i) = 1, x_i solves x_i + exp(x_i) = a_i - t"


def test_a_name_under_a_sum_is_a_vector():
    def share(index):
        return Named(z, Max(0, Entry(a, index)))

    text = loss(total(i, share(i) ** 2) / total(j, share(j)))
    assert text in {f"L(a, y) = sum_i(z_i^2)/sum_j(z_j) where z_{n} = max(0, a_{n})" for n in "ij"}


def test_names_tables_and_sizes():
    gap = Named(z, Entry(a, 1) - Entry(a, 2))
    body = Entry(a, 2) - Entry(a, y) + log(1 + exp(gap))
    assert loss(body, Integer(2)) == "L(a, y) = a_2 - a_y + log(1 + exp(z)) where z = a_1 - a_2, k = 2"
    cost = Given(Symbol("C"), Tuple((0, half), (2, 0)), y, j)
    text = loss(total(j, cost * Entry(a, j), size=2), Integer(2))
    assert text == "L(a, y) = sum_j(C_{y,j}*a_j) where C = [[0, 1/2], [2, 0]], k = 2"


def test_an_index_never_hides_the_label():
    assert loss(Entry(a, y) + total(y, Entry(a, y))) == "L(a, y) = a_y + sum_i(a_i)"


def test_the_users_name_for_k():
    assert loss(total(j, Entry(a, j)) / K, size_name="n") == "L(a, y) = sum_{j=1}^{n}(a_j)/n"


def test_a_sentence_explains_its_roots():
    sentence = say("At {} the slope is {}.", (half, y), Root(x, x**3, y, -oo, oo))
    assert Prose()(sentence) == "At (1/2, y) the slope is x, where x solves x^3 = y."


def test_an_error_is_spelt_as_users_type():
    assert str(spelt_out(BadInput(say("{} fails", Less(Entry(p, 1) ** 2, 1))))) == "p_1^2 < 1 fails"
