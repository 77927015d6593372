"""A loss for a given number of classes, with one formula for each label and one symbol for each score."""

from dataclasses import dataclass

from sympy import Expr, Symbol

from symfdiv.convex import polyhedral
from symfdiv.model.conditions import TRUE, And, AtLeast, Condition
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.terms import coordinates, unname
from symfdiv.theory.binary.scalars import restricted


@dataclass(frozen=True)
class WrittenLoss:
    scores: tuple[Symbol, ...]
    losses: tuple[Expr, ...]
    allowed: Condition
    """The decisions at which every label has a loss."""

    @staticmethod
    def of(loss: Definition, k: int) -> "WrittenLoss":
        scores = coordinates(loss.variable, k)
        each = [restricted(loss, loss.variable, scores, label + 1) for label in range(k)]
        ambient = polyhedral.simplex(scores) if loss.kind is Kind.SCORE else TRUE
        allowed = And(*(And(one.domain, one.real) for one in each), ambient)
        return WrittenLoss(scores, tuple(unname(one.body) for one in each), allowed)

    def on_top(self, j: int) -> Condition:
        """The allowed decisions in which no score is above that of class j, counted from 0."""
        top = self.scores[j]
        return And(self.allowed, *(AtLeast(top, other) for other in self.scores if other != top))
