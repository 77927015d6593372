"""Conditions that stay as written. They fold only when both sides are plain numbers.

SymPy's relationals decide themselves by floating-point evaluation, and reorder what the author wrote.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any, ClassVar

from sympy import Basic, Expr, Integer, oo


def is_plain_number(value: Basic) -> bool:
    """A fraction or an infinity: comparing two of these needs no proof."""
    return bool(value.is_Rational) or value is oo or value is -oo


class Condition(Basic):
    __slots__ = ()

    def negated(self) -> "Condition":
        raise NotImplementedError


class Comparison(Condition):
    """`lhs <symbol> rhs`. `test(sign, 0)` says whether it holds, given the sign of lhs - rhs."""

    __slots__ = ()
    symbol: ClassVar[str]
    test: ClassVar[Callable[[Any, Any], Any]]

    def __new__(cls, lhs: Expr | int, rhs: Expr | int) -> Any:
        left, right = (Integer(side) if isinstance(side, int) else side for side in (lhs, rhs))
        if is_plain_number(left) and is_plain_number(right):
            return TRUE if cls.test(left, right) else FALSE
        return Basic.__new__(cls, left, right)

    @property
    def lhs(self) -> Expr:
        return self.args[0]

    @property
    def rhs(self) -> Expr:
        return self.args[1]

    def holds_for(self, sign: int) -> bool:
        return bool(type(self).test(sign, 0))

    def negated(self) -> Condition:
        return _OPPOSITE[type(self)](*self.args)


class Less(Comparison):
    symbol, test = "<", operator.lt


class AtMost(Comparison):
    symbol, test = "<=", operator.le


class Greater(Comparison):
    symbol, test = ">", operator.gt


class AtLeast(Comparison):
    symbol, test = ">=", operator.ge


class Equal(Comparison):
    symbol, test = "=", operator.eq


class Unequal(Comparison):
    symbol, test = "!=", operator.ne


_OPPOSITE: dict[type[Comparison], type[Comparison]] = {
    Less: AtLeast,
    AtLeast: Less,
    AtMost: Greater,
    Greater: AtMost,
    Equal: Unequal,
    Unequal: Equal,
}


class _Junction(Condition):
    __slots__ = ()

    def __new__(cls, *parts: Condition) -> Any:
        flat = dict.fromkeys(inner for part in parts for inner in (part.args if type(part) is cls else (part,)))
        for part in flat:
            if isinstance(part, _Junction) and not part.args:  # the empty junction of the other type decides
                return part
        return next(iter(flat)) if len(flat) == 1 else Basic.__new__(cls, *flat)


class And(_Junction):
    """All parts hold, read from left to right. `And(Less(0, x), Less(x, 1))` prints as a chain."""

    def negated(self) -> Condition:
        return Or(*(part.negated() for part in self.args))


class Or(_Junction):
    """Some part holds, read from left to right."""

    def negated(self) -> Condition:
        return And(*(part.negated() for part in self.args))


TRUE: Condition = And()
FALSE: Condition = Or()


def conjuncts(condition: Condition) -> Iterable[Condition]:
    return condition.args if isinstance(condition, And) else (condition,)
