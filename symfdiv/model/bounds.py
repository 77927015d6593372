"""Comparisons that bound one name by a fraction."""

from sympy import Symbol, ceiling, floor

from symfdiv.model.conditions import AtLeast, AtMost, Comparison, Condition, Greater, Less
from symfdiv.model.nodes import Entry

_FLIPPED = {Less: Greater, Greater: Less, AtMost: AtLeast, AtLeast: AtMost}


def as_bound(condition: Condition) -> Comparison | None:
    """`1 - w > 0` as `w < 1`; None unless it bounds one name or entry by a fraction."""
    if not isinstance(condition, Less | AtMost | Greater | AtLeast):
        return None
    constant, rest = (condition.lhs - condition.rhs).as_coeff_Add()
    slope, name = rest.as_coeff_Mul()
    if not (isinstance(name, Symbol | Entry) and constant.is_Rational and slope.is_Rational):
        return None
    return (type(condition) if slope > 0 else _FLIPPED[type(condition)])(name, -constant / slope)


def least_whole(bound: AtLeast | Greater) -> int:
    """The least whole number that meets a lower bound."""
    return int(ceiling(bound.rhs) if isinstance(bound, AtLeast) else floor(bound.rhs) + 1)
