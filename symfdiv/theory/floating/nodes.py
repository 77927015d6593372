"""Inert nodes that stand for operations of array code."""

from collections.abc import Iterator

from sympy import Basic, Expr, Symbol, cosh, exp, sinh

from symfdiv.model.nodes import Node, Reduction
from symfdiv.model.terms import rebuild


class Held(Node):
    """Its argument, computed as it stands before anything is added to it."""


class Exp(Node):
    """exp(x), which SymPy cannot turn back into a power."""


class Decay(Node):
    """exp(x) for x <= 0, where a small absolute error is enough."""


class Shares(Node):
    """weights/total, where the weights are needed no more."""


class Log1p(Node):
    """log(1 + x)."""


class Expm1(Node):
    """exp(x) - 1."""


class Softplus(Node):
    """log(1 + exp(x))."""


class Sigmoid(Node):
    """1/(1 + exp(-x))."""


class Log1mexp(Node):
    """log(1 - exp(x))."""


EXPONENTIALS = (exp, cosh, sinh, Exp, Expm1)


class Log1pRatio(Node):
    """log(1 + x)/x, and 1 at 0."""


class Expm1Ratio(Node):
    """(exp(x) - 1)/x, and 1 at 0."""


class Erfc(Node):
    """1 - erf(x)."""


class Erfcx(Node):
    """exp(x^2) (1 - erf(x)), for x >= 0."""


class Omega(Node):
    """LambertW(exp(x))."""


class LogLambert(Node):
    """`LogLambert(d, side)` is log(-LambertW(-exp(-1 - d))): the s with that sign at which exp(s) - 1 - s = d."""


class Power(Node):
    """max(0, x)^q for q > 0, with gradient 0 where x <= 0."""


class Clipped(Node):
    """`Clipped(x, lo, hi)` is the nearest point of that interval. Its gradient is 0 at the ends and beyond."""


class Guard(Node):
    """`Guard(condition, x, safe)` is x where a branch applies, and elsewhere a point at which the branch is finite."""


class Only(Node):
    """`Only(condition, x)` is x. Where the condition fails, no gradient reaches x."""


class Detached(Node):
    """A value on which the whole does not depend, such as a scale that is taken out and put back."""


class Difference(Node):
    """a - b, and 0 where both are -oo."""


class Pull(Node):
    """What masked scores add to a linear form, given the sum of their weights: -oo, 0 or oo."""


class Vector(Node):
    """`Vector(how, source, ...)` is a vector that is computed from another. `how` is one of the symbols below."""


SHIFTED = Symbol("<shifted>")
"""Minus the largest entry."""
ANCHORED = Symbol("<anchored>")
"""Minus the entry at which given caps, added from the largest entry down, reach 1."""
PINNED = Symbol("<pinned>")
"""Minus the entry at an index."""
CENTRED = Symbol("<centred>")
"""Plus the constant that gives the finite entries a given sum."""
ODDS = Symbol("<odds>")
"""The log-odds of each class under the softmax of a given multiple."""
MOVED = Symbol("<moved>")
"""Plus a given constant."""
FINITE = Symbol("<finite>")
"""With 0 for -oo."""
MASKED = Symbol("<masked>")
"""1 for -oo, and otherwise 0."""
MARKS = frozenset((SHIFTED, ANCHORED, PINNED, CENTRED, ODDS, MOVED, FINITE, MASKED))


class LogSumExp(Reduction):
    pass


class ArgMax(Reduction):
    """The first index at which the body is largest."""


class LogAddExp(Node):
    """The logarithm of the sum of the exponentials of its arguments."""


class PowerSum(Node):
    """`PowerSum(z, w, q)` solves sum_j x_j^q = 1, x_j = max(0, 1 + z_j/w - s), for q >= 1 and largest entry z = 0."""


class PowerShift(Node):
    """The s of a `PowerSum`."""


class PowerBase(Node):
    """`PowerBase(sum, j)` is its x_j."""


class PowerRate(Node):
    """`PowerRate(sum, j)` is its x_j^(q - 1), and 0 where x_j is."""


class Function(Node):
    """`Function(x, value, ...)`: values that are computed again for each x that the code tries."""

    @property
    def free_symbols(self) -> set[Symbol]:
        return set().union(*(part.free_symbols for part in self.args[1:])) - {self.args[0]}


class Solve(Node):
    """`Solve(Function(t, left, right, left', right'), lo, hi, start)`: the t at which left - right turns positive."""


class Saturated(Node):
    """`Saturated(Function(x, value), point, safe, limit)`: the value at the point, or the limit where it overflows."""


def subterms(term: Basic, stop: type | tuple[type, ...] = ()) -> Iterator[Basic]:
    """Each different subterm once, parents first. Nodes of the types in `stop` are not entered."""
    seen, waiting = {term}, [term]
    while waiting:
        yield (node := waiting.pop())
        fresh = [arg for arg in dict.fromkeys(node.args) if arg not in seen and not isinstance(node, stop)]
        seen.update(fresh)
        waiting += reversed(fresh)


def holds(term: Basic, *kinds: type) -> bool:
    return any(isinstance(node, kinds) for node in subterms(term))


def without_guards(term: Basic) -> Basic:
    """The term without the nodes that only keep NaN out of its gradient."""
    if isinstance(term, Guard | Only):
        return without_guards(term.args[1])
    return rebuild(term, without_guards)


def held(value: Expr) -> Expr:
    return value if value.is_Atom or isinstance(value, Node) else Held(value)
