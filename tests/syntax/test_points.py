import pytest
from sympy import Rational, Symbol, log, oo, sqrt

from symfdiv.model.errors import BadInput
from symfdiv.syntax import read_matrix, read_names, read_point

HALF = Rational(1, 2)


@pytest.mark.parametrize(
    ("text", "point"),
    [
        ("1/2,0.3,-1e-12", (HALF, Rational(3, 10), Rational(-1, 10**12))),
        ("(0.5, −2)", (HALF, -2)),
        ("[1, log(2)]", (1, log(2))),
        ("1, sqrt(2)/2, max(1, 2), -oo", (1, sqrt(2) / 2, 2, -oo)),
        ("1 -2", (1, -2)),
        ("1 - 2; 1/2", (-1, HALF)),
        ("array([1. 2.  0.5])", (1, 2, HALF)),
        ("torch.tensor([1., 2.])", (1, 2)),
        ("c(1, 2)", (1, 2)),
        ("y=2", (2,)),
        ("a=1,2", (1, 2)),
        ("(a = (1, 2))", (1, 2)),
        ("10^-30", (Rational(1, 10**30),)),
    ],
)
def test_coordinates(text, point):
    assert read_point(text) == (point, ())


def test_parameters():
    assert read_point("2, α=3/2, eps=-.5") == ((2,), ((Symbol("alpha"), Rational(3, 2)), (Symbol("eps"), -HALF)))


@pytest.mark.parametrize("first", ["0", "log(1)"])
def test_a_point_may_be_longer_than_a_definition(first):
    point, setting = read_point(",".join([first, *(f"-{n}/7" for n in range(1, 10_000)), "T=2"]))
    assert point == tuple(Rational(-n, 7) for n in range(10_000))
    assert setting == ((Symbol("T"), 2),)


@pytest.mark.parametrize("text", ["", "1,,2", "1 x", "x", "1/0", "c=1,2", "1,a=1,a=2", "1<2", "9^9^9", "1e999999999"])
def test_bad_points(text):
    with pytest.raises(BadInput):
        read_point(text)


def test_matrices():
    for text in ("[[0, 1/2], [2, 0]]", "0,1/2;2,0", "[0 0.5; 2 0]"):
        assert read_matrix(text) == ((0, HALF), (2, 0))
    assert read_matrix(r"\begin{bmatrix} 0 & 0.5 \\ 2 & 0 \end{bmatrix}") == ((0, HALF), (2, 0))
    for text in ("[0, 1]", "[[0, 1], [2]]", "[[0, c]]", ""):
        with pytest.raises(BadInput):
            read_matrix(text)


def test_names():
    assert read_names(r"a=\theta, k=K") == {Symbol("a"): Symbol("theta"), Symbol("k"): Symbol("K")}
    for text in ("a", "a=2", "a=t,b=t", "a=e"):
        with pytest.raises(BadInput):
            read_names(text)
