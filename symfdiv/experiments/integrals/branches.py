"""Which branch of a generator applies at ratios of densities. Two exponentials are compared by their logarithms.

The kernel would compare them as polynomials in one exponential, whose degree is enormous for unrelated rates.
"""

from sympy import Add, Basic, Expr, S, Symbol, exp, log

from symfdiv.exact import signs
from symfdiv.exact.cells import Cell
from symfdiv.exact.region import is_infinite
from symfdiv.experiments.integrals.antiderivatives import spread
from symfdiv.model.conditions import And, Comparison, Condition, Or
from symfdiv.model.nodes import Abs, Binder, Cases, Extremum
from symfdiv.model.terms import rebuild


class Branches:
    """On a cell whose last variable is x. As the kernel does, it raises `Split` where the branch changes."""

    def __init__(self, x: Symbol, cell: Cell) -> None:
        self.x, self.cell = x, cell

    def __call__(self, term: Basic) -> Basic:
        """The term without its cases, extrema and absolute values."""
        if isinstance(term, Cases):
            return self(next(value for value, condition in term.branches if self._holds(condition)))
        if isinstance(term, Abs):
            return self._compare(inner := self(term.args[0]), S.Zero) * inner
        if isinstance(term, Extremum):
            best, *others = map(self, term.args)
            for other in others:
                best = other if self._compare(other, best) == term.direction else best
            return best
        return term if isinstance(term, Binder) else rebuild(term, self)

    def _holds(self, condition: Condition) -> bool:
        if isinstance(condition, And | Or):
            return (all if isinstance(condition, And) else any)(map(self._holds, condition.args))
        if isinstance(condition, Comparison):
            return condition.holds_for(self._compare(self(condition.lhs), self(condition.rhs)))
        return self.cell.holds(condition)

    def _compare(self, left: Expr, right: Expr) -> int:
        left, right, region = self.cell.smooth(left), self.cell.smooth(right), self.cell.region
        if is_infinite(left) or is_infinite(right):
            return signs.compare(left, right, region)
        above, below = (left - right).as_numer_denom()
        weights: dict[Expr, Expr] = {}
        for term in Add.make_args(spread(above)):
            weight, growth = term.as_independent(self.x, as_Add=False)
            weights[growth] = weights.get(growth, S.Zero) + weight
        if len(weights) == 2 and all(isinstance(growth, exp) or growth == 1 for growth in weights):
            (u, a), (v, b) = ((S.Zero if growth == 1 else growth.args[0], w) for growth, w in weights.items())
            if (sign := signs.sign(a, region)) * signs.sign(b, region) < 0:
                return sign * signs.sign(below, region) * signs.sign(u - v + log(-a / b), region)
        return signs.compare(left, right, region)
