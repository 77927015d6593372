"""Where a power or a function is real. What is evident from a term's structure needs no guard."""

from collections.abc import Container, Sequence

from sympy import Add, Expr, Mul, Rational, Tuple, cos, cosh, exp, flatten, log

from symfdiv.model.conditions import (
    TRUE,
    And,
    AtLeast,
    AtMost,
    Comparison,
    Condition,
    Equal,
    Greater,
    Less,
    Or,
    Unequal,
)
from symfdiv.model.nodes import Abs, Cases, Given, K, Max, MaxOver, Min, Reduction
from symfdiv.model.terms import substitute


def unless(exempt: Condition, guard: Condition) -> Condition:
    """`exempt or guard`, which always holds if the exemption is the guard's own negation."""
    options = exempt.args if isinstance(exempt, Or) else (exempt,)
    return TRUE if isinstance(guard, Comparison) and guard.negated() in options else Or(exempt, guard)


class Guards:
    def __init__(self, counts: Container[Expr]) -> None:
        self.counts = counts
        """The symbols that are whole numbers from 1: indices, the label and `K`."""

    def of_power(self, base: Expr, exponent: Expr) -> Condition:
        """An exponent from a given vector asks for nothing where its entry is a natural number."""
        tables = exponent.atoms(Given)
        guard = self._of_power(base, exponent)
        if guard == TRUE or len(tables) != 1:
            return guard
        (entry,) = tables
        numbers = sorted(value for value in flatten(entry.args[1]) if value.is_Rational)
        natural = (value for value in numbers if self._of_power(base, substitute(exponent, {entry: value})) == TRUE)
        return Or(*(Equal(entry, value) for value in natural), guard)

    def _of_power(self, base: Expr, exponent: Expr) -> Condition:
        negative = exponent.is_number and bool(exponent.evalf(15) < 0)
        if self._positive(base):
            return TRUE
        if self._whole(exponent):
            return TRUE if self._nonnegative(exponent) else Unequal(base, 0)
        if negative:
            return Greater(base, 0)
        return TRUE if self._nonnegative(base) else AtLeast(base, 0)

    def of_function(self, name: str, arguments: Sequence[Expr]) -> Condition:
        x = arguments[0]
        match name:
            case "log" if not self._positive(x):
                return Greater(x, 0)
            case "asin" | "acos":
                return And(AtMost(-1, x), AtMost(x, 1))
            case "atanh":
                return And(Less(-1, x), Less(x, 1))
            case "acosh":
                return AtLeast(x, 1)
            case "tan":
                return Unequal(cos(x), 0)
            case "LambertW" if arguments[1:] and arguments[1] == -1:
                return And(AtMost(-exp(-1), x), Less(x, 0))
            case "LambertW" if not self._nonnegative(x):
                return AtLeast(x, -exp(-1))
        return TRUE

    def _whole(self, x: Expr) -> bool:
        if isinstance(x, Add | Mul | Tuple | Abs | Max | Min):
            return all(map(self._whole, x.args))
        if isinstance(x, Given | Cases):
            return all(map(self._whole, x.args[::2] if isinstance(x, Cases) else x.args[1:2]))
        return bool(x.is_Integer or x in self.counts)

    def _positive(self, x: Expr) -> bool:
        """Positive by its structure alone, wherever it is real."""
        if x.is_Rational or x.is_NumberSymbol:
            return bool(x > 0)
        if isinstance(x, log):
            return isinstance(x.args[0], Rational) and bool(x.args[0] > 1)
        if isinstance(x, Add):
            return (K in self.counts and x == K - 1) or (self._nonnegative(x) and any(map(self._positive, x.args)))
        if isinstance(x, Mul | Min | Max | Tuple):
            return (any if isinstance(x, Max) else all)(map(self._positive, x.args))
        if isinstance(x, Reduction):
            return x.condition == TRUE and self._positive(x.body)
        if x.is_Pow or isinstance(x, Given):
            return self._positive(x.args[isinstance(x, Given)])
        return isinstance(x, exp | cosh) or x in self.counts

    def _nonnegative(self, x: Expr) -> bool:
        if x.is_Rational:
            return bool(x >= 0)
        if isinstance(x, Add | Mul | Min | Max | Tuple):
            return (any if isinstance(x, Max) else all)(map(self._nonnegative, x.args))
        if isinstance(x, Given):
            return self._nonnegative(x.args[1])
        if isinstance(x, Cases):
            return all(map(self._nonnegative, x.args[::2]))
        if isinstance(x, Reduction):
            return (x.condition == TRUE or not isinstance(x, MaxOver)) and self._nonnegative(x.body)
        if x.is_Pow:
            return bool(x.exp.is_Rational and (x.exp.q > 1 or x.exp.p % 2 == 0)) or self._nonnegative(x.base)
        return isinstance(x, Abs) or self._positive(x)
