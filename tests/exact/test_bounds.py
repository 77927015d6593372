from fractions import Fraction

from sympy import sqrt

from symfdiv.exact.arithmetic import bounds
from symfdiv.exact.balls import enclose


def test_bounds_keep_the_precision_of_the_ball():
    low, high = bounds(enclose(sqrt(2), {}, 400))
    assert low**2 < 2 < high**2
    assert high - low < Fraction(1, 10**110)
