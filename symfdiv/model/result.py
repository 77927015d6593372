"""What a verb returns. Renderers only read these values, and they pickle."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sympy import Expr, Symbol

from symfdiv.model.conditions import TRUE, Condition
from symfdiv.model.definition import Definition
from symfdiv.model.nodes import Optimum, Root
from symfdiv.model.sentence import Sentence, say
from symfdiv.model.status import Status

Point = tuple[Expr, ...]
Setting = tuple[tuple[Symbol, Expr], ...]
"""Values of parameters."""

CANDIDATE = Symbol("@")
"""A claimed optimiser. With one value for each class, it is a vector."""


class Form(StrEnum):
    CLOSED = "closed"
    IMPLICIT = "implicit"
    VARIATIONAL = "variational"


@dataclass(frozen=True)
class Step:
    rule: str
    sentence: Sentence
    status: Status = Status.PROVED


def step(rule: str, template: str, *slots: Any) -> Step:
    return Step(rule, say(template, *slots))


@dataclass(frozen=True)
class Formula:
    """One function, written twice."""

    shown: Definition
    """As an author prints it: the domain stated once, and the boundary left to closure (0 log 0 = 0)."""
    total: Expr
    """Right by plain substitution at every point of the ambient set, with `oo` or `-oo` outside the domain."""
    accepts: Expr | None = None
    """Where the value is one optimiser among several: 1 if `CANDIDATE` is one too, else 0."""
    ambient: Condition = TRUE
    """The points that a claim speaks of, beyond what the result's kind implies: 0 <= theta <= 1 for a psi-transform."""

    @property
    def form(self) -> Form:
        if self.total.has(Optimum):
            return Form.VARIATIONAL
        return Form.IMPLICIT if self.total.has(Root) else Form.CLOSED


@dataclass(frozen=True)
class Relation:
    """first = c*second + <a, .> + b. With symbolic k, `a` is one formula in `i`."""

    between: str
    c: Expr
    a: Point | Expr
    b: Expr


@dataclass(frozen=True, kw_only=True)
class Witness:
    """What a refutation shows. Numbers are exact, or a `Float` with certain digits where there is no closed form."""

    parameters: Setting = ()


@dataclass(frozen=True)
class Mismatch(Witness):
    """A point that shows the fault; for `--check`, with the two values there."""

    at: Point
    derived: Expr | None = None
    claimed: Expr | None = None


@dataclass(frozen=True)
class Posterior(Witness):
    """Class probabilities at which calibration or properness fails."""

    p: Point


@dataclass(frozen=True)
class Chord(Witness):
    """Signed weights that sum to zero, with mean point zero, under which two functions have opposite signs."""

    points: tuple[Point, ...]
    weights: Point
    sums: Point = ()
    """The weighted sum of each function. If just one function is affine, its sum is 0."""


@dataclass(frozen=True)
class Experiment(Witness):
    """Distributions on which two losses rank two quantizers in opposite order."""

    prior: Point
    conditionals: tuple[Point, ...]
    quantizers: tuple[tuple[int, ...], ...]
    risks: tuple[Point, ...]


@dataclass(frozen=True)
class Unbounded(Witness):
    """Two outcomes whose likelihood ratios tend to `at`: first the second, and then the first."""

    at: Point
    variable: Symbol
    ratio: Expr
    """That of the two divergences, in the first likelihood ratio. It grows without bound."""


@dataclass(frozen=True)
class Match:
    """An input, counted from 1, and a catalog entry or an earlier input that it is equivalent to."""

    input: int
    name: str
    relation: Relation
    status: Status


@dataclass(frozen=True)
class Result:
    status: Status
    inputs: tuple[Definition, ...] = ()
    classes: Expr | None = None
    formula: Formula | None = None
    verdict: Sentence | None = None
    """The answer to a question, the reason why no such object exists, or what blocked the derivation."""
    relation: Relation | None = None
    witness: Witness | None = None
    claim: Definition | None = None
    notes: tuple[Sentence, ...] = ()
    """What every reader must see: the convention, a choice among optimisers, a near miss."""
    steps: tuple[Step, ...] = ()
    verb: str = ""
    bound: Expr | None = None
    """The least c with D_1 <= c D_2."""
    matches: tuple[Match, ...] = ()
    groups: tuple[tuple[int, ...], ...] = ()
    """The inputs, counted from 1, sorted into equivalence classes."""
