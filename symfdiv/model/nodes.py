"""Expression nodes of our own. They are inert: each folds only what needs no proof.

Everything else in an expression is SymPy's: numbers, symbols without assumptions, `Add`, `Mul`, `Pow`, `exp`, `log`,
`LambertW`, `erf`, and the trigonometric and hyperbolic functions. Change expressions with `model.terms.substitute`,
which knows about bound variables; `subs` and `xreplace` do not.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, ClassVar

from sympy import Basic, Expr, Integer, Symbol, Tuple, oo

from symfdiv.model.conditions import FALSE, TRUE, Condition, Equal, Or, is_plain_number

K = Symbol("k")
"""The number of classes, or the length of a plain function's argument, while it is symbolic."""
PARAMETER_K = Symbol("k", commutative=True, finite=True)
"""A parameter that its author calls k. It is another symbol than `K`, so that no rule can take it for a size."""


def _exact(value: Basic | int) -> Basic:
    return Integer(value) if isinstance(value, int) else value


class Node(Expr):
    __slots__ = ()
    is_commutative = True
    is_number = False  # keeps SymPy from evaluating a node numerically

    def __new__(cls, *args: Basic | int) -> Any:
        return Expr.__new__(cls, *map(_exact, args))


class Abs(Node):
    def __new__(cls, value: Expr) -> Any:
        return abs(value) if is_plain_number(value) else Node.__new__(cls, value)


class Sign(Node):
    def __new__(cls, value: Expr) -> Any:
        if is_plain_number(value):
            return Integer(bool(value > 0) - bool(value < 0))
        return Node.__new__(cls, value)


class Extremum(Node):
    """The largest or smallest of its arguments, which keep their order."""

    pick: ClassVar[Callable[..., Any]]
    direction: ClassVar[int]

    def __new__(cls, *values: Expr | int) -> Any:
        parts = (_exact(value) for value in values)
        flat = dict.fromkeys(inner for part in parts for inner in (part.args if type(part) is cls else (part,)))
        best = cls.pick((part for part in flat if is_plain_number(part)), default=-cls.direction * oo)
        kept = [part for part in flat if not is_plain_number(part) or (part == best and best.is_finite)]
        if best is cls.direction * oo or not kept:
            return best
        return kept[0] if len(kept) == 1 else Node.__new__(cls, *kept)


class Max(Extremum):
    pick, direction = max, 1


class Min(Extremum):
    pick, direction = min, -1


class Cases(Node):
    """`Cases(v1, c1, v2, c2, ..., otherwise)`: the first value whose condition holds. `[c]` is `Cases(1, c, 0)`."""

    def __new__(cls, *args: Basic | int) -> Any:
        *pairs, otherwise = map(_exact, args)
        kept: list[Basic] = []
        for value, condition in zip(pairs[::2], pairs[1::2], strict=True):
            if condition == TRUE:
                otherwise = value
                break
            if condition == FALSE:
                continue
            if kept and kept[-2] == value:
                kept[-1] = Or(kept[-1], condition)
            else:
                kept += [value, condition]
        if kept and kept[-2] == otherwise:
            del kept[-2:]
        if kept and isinstance(otherwise, Cases):
            return Cases(*kept, *otherwise.args)
        return Node.__new__(cls, *kept, otherwise) if kept else otherwise

    @property
    def branches(self) -> Iterator[tuple[Expr, Condition]]:
        """Each value with its condition; the last condition is `TRUE`."""
        return zip(self.args[::2], (*self.args[1::2], TRUE), strict=True)


class Entry(Node):
    """`Entry(p, i)` is p_i, counted from 1. The vector is a `Symbol`."""


class Sorted(Node):
    """`Sorted(a, i)` is a_(i), the i-th largest entry of the vector a."""


class Ranked(Node):
    """`Ranked(i, v1, v2, ...)` is the i-th largest of the values: `Sorted`, written out."""

    def __new__(cls, rank: Expr | int, *values: Expr) -> Any:
        if rank == 1:
            return Max(*values)
        if rank == len(values):
            return Min(*values)
        if _exact(rank).is_Integer and all(map(is_plain_number, values)):
            return sorted(values, reverse=True)[int(rank) - 1]
        return Node.__new__(cls, rank, *values)


class Given(Node):
    """`Given(C, data, y, j)` is C_{y,j} of a vector or matrix whose entries, a nested `Tuple`, are given."""

    def __new__(cls, name: Symbol, data: Tuple, *indices: Expr | int) -> Any:
        if not all(_exact(index).is_Integer for index in indices):
            return Node.__new__(cls, name, data, *indices)
        for index in indices:
            data = data[int(index) - 1]
        return data

    @property
    def free_symbols(self) -> set[Symbol]:
        return set().union(*(part.free_symbols for part in self.args[1:]))


class Named(Node):
    """`Named(z, value)` is the value, printed as z with `where z = value`. The name is no variable."""

    @property
    def free_symbols(self) -> set[Symbol]:
        return self.args[1].free_symbols


class Binder(Node):
    """A node whose arguments are a variable, two parts in which it is bound, and then parts in which it is not."""

    @property
    def variable(self) -> Symbol:
        return self.args[0]

    @property
    def free_symbols(self) -> set[Symbol]:
        return set(_free_in_binder(self))


@lru_cache(maxsize=10000)
def _free_in_binder(binder: Binder) -> frozenset[Symbol]:
    """Remembered, because roots that refer to one another would be walked again and again."""
    inside = set().union(*(part.free_symbols for part in binder.args[1:3])) - {binder.variable}
    return frozenset(inside.union(*(part.free_symbols for part in binder.args[3:])))


class Reduction(Binder):
    """`SumOver(i, body, condition, size)` runs over the i in 1..size at which the condition holds."""

    @property
    def body(self) -> Expr:
        return self.args[1]

    @property
    def condition(self) -> Condition:
        return self.args[2]

    @property
    def size(self) -> Expr:
        return self.args[3]


class SumOver(Reduction):
    pass


class ProdOver(Reduction):
    pass


class MaxOver(Reduction):
    pass


class MinOver(Reduction):
    pass


class Root(Binder):
    """`Root(t, lhs, rhs, lo, hi)` is the one t in lo < t < hi at which lhs - rhs changes sign.

    It prints as t, with `where t solves lhs = rhs for lo < t < hi`. Whoever builds one has proved that lhs - rhs is
    continuous there and changes sign exactly once. One that a user typed gets that proof before it is used. A
    threshold's equation may hold on an interval; the formula around it then has the same value for every solution.
    """

    @property
    def gap(self) -> Expr:
        return self.args[1] - self.args[2]

    @property
    def bracket(self) -> tuple[Expr, Expr]:
        return self.args[3], self.args[4]


class Optimum(Binder):
    """`Supremum(x, body, condition, size)` over the x that meet the condition; size 0 makes x a scalar."""


class Supremum(Optimum):
    pass


class Infimum(Optimum):
    pass


class ForAll(Condition):
    """`ForAll(i, condition, size)`: the condition holds for every i in 1..size."""

    def __new__(cls, index: Symbol, condition: Condition, size: Expr | int) -> Any:
        return Basic.__new__(cls, index, condition, _exact(size)) if index in condition.free_symbols else condition

    @property
    def free_symbols(self) -> set[Symbol]:
        index, condition, size = self.args
        return (condition.free_symbols - {index}) | size.free_symbols

    def negated(self) -> Condition:
        index, condition, size = self.args
        return Equal(MinOver(index, Cases(1, condition, 0), TRUE, size), 0)
