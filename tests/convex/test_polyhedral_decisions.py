"""Convexity and equality of piecewise-linear functions. Each witness is checked by substitution."""

import random
from itertools import combinations, product

import pytest
from sympy import Add, Integer, Rational, oo, symbols

from symfdiv.convex.polyhedral import convexity, equality, simplex
from symfdiv.model.conditions import TRUE, And, AtLeast, AtMost, Equal, Greater, Less, Or, Unequal
from symfdiv.model.nodes import Abs, Cases, Max, Min, Ranked, Sign
from symfdiv.model.terms import substitute

X = u, v, w = symbols("u v w")
TINY = Rational(1, 10**30)
ZERO = Integer(0)


def value(term, point):
    return substitute(term, dict(zip(X, point, strict=False)))


def assert_refutes(finding, total):
    start, end, middle = finding.points
    assert all(2 * m == s + e for s, e, m in zip(start, end, middle, strict=True))
    assert 2 * value(total, middle) > value(total, start) + value(total, end)


@pytest.mark.parametrize(
    ("function", "domain"),
    [
        (Max(u, v) + Abs(w), TRUE),
        (u + v - Min(u, v), TRUE),
        (Cases(u, Greater(u, 0), 0), Greater(v, 0)),
        (Abs(Abs(u) + 1), TRUE),
        (Min(u, 1), AtMost(u, 1)),
        (Max(u, v, w) + Ranked(2, u, v, w), TRUE),
        (Ranked(2, u, v, w) - Min(u, v, w) + 2 * Max(w, v, u) + Min(u + 1, v + 1, w + 1), TRUE),
        (2 * Max(u, v) - Abs(u - v) / 2, TRUE),
        (Min(u, v), And(Equal(u, 2 * v), AtLeast(v, 0))),
        (-Min(1 - u, v + w + 1 - Max(v, w)), simplex(X)),
        (ZERO, Or(And(AtLeast(u, 0), Less(u, 1)), And(AtLeast(u, 1), Less(u, 2)))),
    ],
)
def test_convex(function, domain):
    assert convexity(function, X, domain).holds


@pytest.mark.parametrize(
    ("function", "domain"),
    [
        (Min(u, v), TRUE),
        (Ranked(2, u, v, w), simplex(X)),
        (Min(1, Max(0, 1 - u)), TRUE),
        (Abs(u) - TINY * Max(0, TINY - Abs(v - 5)), TRUE),
        (Max(u, v) - TINY * Max(0, u - 10**20), TRUE),
        (Sign(u), TRUE),
        (Abs(u) + Cases(TINY, And(Equal(u, 3), Equal(v, 7)), 0), TRUE),
        (Abs(u) + Cases(TINY, Equal(u, 3), 0), TRUE),
        (Cases(-1, Equal(u, 0), 0), AtLeast(u, 0)),
        (ZERO, Unequal(u, 3)),
        (ZERO, AtLeast(Abs(u) + Abs(v), 100)),
        (ZERO, Or(Equal(u, 0), Equal(v, 0))),
        (ZERO, Or(AtMost(u, 0), And(AtLeast(u, TINY), AtMost(u, 1)))),
        (Min(u, v, w), TRUE),
    ],
)
def test_not_convex(function, domain):
    assert_refutes(convexity(function, X, domain), Cases(function, domain, oo))


@pytest.mark.parametrize("seed", range(30))
def test_random_differences_of_kinks(seed):
    """A sum of multiples of |line| is convex exactly when every distinct line has a total weight >= 0."""
    rng = random.Random(seed)
    lines = [u, v, u + v - 1, u - v, u - 2]
    weights = [rng.randint(-1, 4) for _ in lines]
    function = Add(*((weight + 2) * Abs(line) - Abs(2 * line) for weight, line in zip(weights, lines, strict=True)))
    finding = convexity(function, X[:2], TRUE)
    assert finding.holds == (min(weights) >= 0)
    if not finding.holds:
        assert_refutes(finding, function)


@pytest.mark.parametrize(
    ("first", "second", "ambient"),
    [
        (Max(u, v), (u + v + Abs(u - v)) / 2, TRUE),
        (Ranked(2, u, v, w), Max(*(Min(*pair) for pair in combinations(X, 2))), TRUE),
        (Add(*(Min(t, 1 - t) for t in X)), Min(1, 2 - 2 * Max(*X)), simplex(X)),
        (Min(1 - Max(*X), Rational(2, 3)), 1 - Max(*X), simplex(X)),
        (u * Sign(u), Abs(u), TRUE),
        (Cases(u, AtMost(Abs(v), 1), oo), Cases(oo, Or(Less(v, -1), Greater(v, 1)), u), TRUE),
    ],
)
def test_equal(first, second, ambient):
    assert equality(first, second, X, ambient).holds


@pytest.mark.parametrize(
    ("first", "second", "ambient"),
    [
        (Min(1 - Max(*X), Rational(2, 3) - TINY), 1 - Max(*X), simplex(X)),
        (Max(u, 0), Max(u, 0, u / 2 + TINY), TRUE),
        (Cases(1, Less(u, v), 0), Cases(1, AtMost(u, v), 0), TRUE),
        (Cases(u, Greater(u, 0), oo), Cases(u, AtLeast(u, 0), oo), TRUE),
        (u, u + Cases(1, And(Equal(u, 1), Equal(v, TINY), Equal(w, -3)), 0), TRUE),
        (u, v, And(Greater(u, 0), Greater(v, 0), Less(u + v, TINY))),
    ],
)
def test_different(first, second, ambient):
    finding = equality(first, second, X, ambient)
    [point] = finding.points
    assert value(ambient, point) == TRUE
    assert finding.values == (value(first, point), value(second, point))
    assert finding.values[0] != finding.values[1]


@pytest.mark.parametrize("seed", range(30))
def test_random_lattice_terms_agree_with_brute_force(seed):
    """Terms in max and min of three variables are equal exactly when they are so on {0, 1}^3."""
    rng = random.Random(seed)

    def term(depth):
        return rng.choice([Max, Min])(term(depth - 1), term(depth - 1)) if depth else rng.choice(X)

    first = term(3)
    for second in (term(3) for _ in range(6)):
        same = all(value(first - second, point) == 0 for point in product((ZERO, Integer(1)), repeat=3))
        assert equality(first, second, X, TRUE).holds == same


def test_other_structures_are_declined():
    assert convexity(u * v, X, TRUE) is None
    assert equality(u, u, X, AtMost(u**2, 1)) is None
