"""SymPy expressions as definitions. They are read in the worker process, under the time limit."""

import re
from typing import Any, ClassVar


class Given:
    """An expression and its variables. A vector is a list of symbols or an `IndexedBase`, and a label comes last.

    `where` is a SymPy condition or text, and `k` is the number of classes.
    """

    kind: ClassVar[str]

    def __init__(self, expr: Any, *variables: Any, where: Any = None, k: int | None = None) -> None:
        self.expr, self.variables, self.where, self.k = expr, variables, where, k

    def symbols(self, vector: str) -> dict[str, Any]:
        """The user's own symbols by their names in a result, where a list of variables has become this vector."""
        from sympy import Basic, Symbol, flatten

        parts = flatten([self.expr, self.variables, self.where])
        found = (symbol for part in parts if isinstance(part, Basic) for symbol in part.atoms(Symbol))
        listed = next((variable for variable in self.variables if isinstance(variable, list | tuple)), ())
        entries = {f"{vector}_{index}": symbol for index, symbol in enumerate(listed, 1)}
        return {re.sub(r"[\\{}]", "", symbol.name): symbol for symbol in found} | entries

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, (self.expr, *self.variables)))})"


class Entropy(Given):
    """H(p), concave on the simplex: `Entropy(1 - p1**2 - p2**2, [p1, p2])`, or `Entropy(p*(1 - p), p)`."""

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
