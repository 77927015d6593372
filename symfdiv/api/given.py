"""SymPy expressions as definitions. They are read in the worker process, under the time limit."""

from typing import Any, ClassVar


class Given:
    """An expression and its variables. `where` is a SymPy condition, and `k` the number of classes."""

    kind: ClassVar[str]

    def __init__(self, expr: Any, *variables: Any, where: Any = None, k: int | None = None) -> None:
        self.expr, self.variables, self.where, self.k = expr, variables, where, k

    @property
    def symbols(self) -> dict[str, Any]:
        """The user's own symbols, with their assumptions, by name."""
        from sympy import Basic, Symbol, flatten

        parts = flatten([self.expr, self.variables, self.where])
        return {s.name: s for part in parts if isinstance(part, Basic) for s in part.atoms(Symbol)}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, (self.expr, *self.variables)))})"


class Entropy(Given):
    """H(p), concave on the simplex: `Entropy(1 - p1**2 - p2**2, p1, p2)`, or `Entropy(p*(1 - p), p)`."""

    kind = "entropy"


class Generator(Given):
    """f(u), convex on u >= 0: `Generator(u*log(u), u)`."""

    kind = "generator"


class MarginLoss(Given):
    """phi(t), a binary margin loss: `MarginLoss(exp(-t), t)`."""

    kind = "margin"


class Loss(Given):
    """L(a, y), a loss of the scores a at the label y."""

    kind = "loss"


class ScoringRule(Given):
    """S(q, y), a loss of the prediction q in the simplex at the label y."""

    kind = "score"


class Function(Given):
    """A plain function, defined wherever its formula is real: `Function(exp(x), x)`."""

    kind = "plain"
