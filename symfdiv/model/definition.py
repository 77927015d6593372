"""A definition: what a user types, and also what a derivation prints."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

from sympy import Basic, Expr, Integer, Symbol, oo

from symfdiv.model.conditions import TRUE, Condition
from symfdiv.model.nodes import K
from symfdiv.model.terms import substitute


class Kind(StrEnum):
    ENTROPY = "entropy"
    REGULARISER = "regulariser"
    LOSS = "loss"
    SCORE = "score"
    MARGIN = "margin"
    GENERATOR = "generator"
    PLAIN = "plain"


@dataclass(frozen=True)
class Argument:
    symbol: Symbol
    size: Expr | None = None
    """A vector's length: an `Integer`, `K` or `K - 1`. None for a scalar."""
    probability: bool = False
    """A vector in the simplex, or the scalar P(Y = 1)."""


@dataclass(frozen=True)
class Limit:
    """`where parameter -> point`, from the right (1), the left (-1) or both sides (0)."""

    parameter: Symbol
    point: Expr
    side: int = 0


@dataclass(frozen=True)
class Definition:
    """`name(arguments, label) = body where domain, assumptions`.

    A vector appears in the body only through `Entry` and `Sorted`. Given values (`where alpha = 3/2`) are put in.
    The kind's own ambient set (the simplex; u >= 0) is implied, and is no part of `domain` unless it was typed.
    """

    kind: Kind
    name: str
    arguments: tuple[Argument, ...]
    body: Expr
    label: Symbol | None = None
    """The class, where there is one value for each: the y of L(a, y)."""
    classes: Expr | None = None
    """An `Integer`, or `K`. None for a plain function."""
    domain: Condition = TRUE
    """The conditions after `where` that mention an argument."""
    real: Condition = TRUE
    """Where the formula is real as it was typed, before SymPy could cancel x/x. Inner conditions come first."""
    assumptions: Condition = TRUE
    """The conditions after `where` that mention only parameters."""
    limit: Limit | None = None
    least_size: int = 2
    """The least value of a symbolic k."""
    size_name: str = "k"
    """How the user wrote `K`."""

    @property
    def variable(self) -> Symbol:
        return self.arguments[0].symbol

    @property
    def size(self) -> Expr | None:
        return self.arguments[0].size

    @property
    def length(self) -> Expr:
        """The number of entries of the first argument: 1 for a scalar."""
        return Integer(1) if self.size is None else self.size

    @property
    def symbols(self) -> set[Symbol]:
        """Every free symbol: the arguments, the label, `K` and the parameters."""
        own = {argument.symbol for argument in self.arguments} | ({self.label} if self.label else set())
        parts = self.length, self.body, self.domain, self.real, self.assumptions
        return own.union(*(part.free_symbols for part in parts))

    @property
    def parameters(self) -> tuple[Symbol, ...]:
        own = {self.label, *(argument.symbol for argument in self.arguments)}
        if any(argument.size is not None for argument in self.arguments):
            own.add(K)
        return tuple(sorted(self.symbols - own, key=str))

    @property
    def outside(self) -> Expr:
        """The value outside the domain."""
        return -oo if self.kind is Kind.ENTROPY else oo

    def given(self, values: Mapping[Basic, Basic]) -> "Definition":
        """The definition with values put in for parameters, or with its symbols renamed."""

        def put(term: Basic | None) -> Basic:
            return None if term is None else substitute(term, values)

        return replace(
            self,
            arguments=tuple(replace(a, symbol=put(a.symbol), size=put(a.size)) for a in self.arguments),
            body=put(self.body),
            label=put(self.label),
            classes=put(self.classes),
            domain=put(self.domain),
            real=put(self.real),
            assumptions=put(self.assumptions),
        )

    def head(self, kind: Kind, name: str, *arguments: Argument, label: Symbol | None = None) -> "Definition":
        """A function that is derived from this one, with the same k and no formula yet."""
        classes = None if kind is Kind.PLAIN else self.classes
        return Definition(
            kind, name, arguments, Integer(0), label, classes, least_size=self.least_size, size_name=self.size_name
        )

    def with_size(self, k: int) -> "Definition":
        """The definition at one value of its symbolic k."""
        return self.given({K: Integer(k)})
