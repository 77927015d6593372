"""What text and LaTeX each spell in their own way."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from sympy import Expr, Symbol, Tuple

from symfdiv.model.definition import Limit

GREEK = set(
    """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi varpi rho varrho
    sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega
    ell""".split()  # noqa: SIM905
)


class Level(IntEnum):
    """How tightly a printed piece holds together."""

    CASES = 0
    SUM = 1
    PRODUCT = 2
    OPERATOR = 3
    POWER = 4
    ATOM = 5


class Piece(NamedTuple):
    text: str
    level: Level = Level.ATOM


class Notation(ABC):
    relations: dict[str, str]
    """The spelling of `<=` and the other signs, where it is not that of `Comparison.symbol`."""
    may_end_in_cases = False
    """Whether cases need no brackets as the last term of a sum."""

    @abstractmethod
    def name(self, name: str) -> str: ...

    @abstractmethod
    def head(self, name: str) -> str: ...

    @abstractmethod
    def constant(self, value: Expr) -> Piece: ...

    @abstractmethod
    def words(self, words: str) -> str: ...

    @abstractmethod
    def bracket(self, text: str) -> str: ...

    @abstractmethod
    def quotient(self, above: Sequence[Piece], below: Sequence[Piece]) -> Piece: ...

    @abstractmethod
    def power(self, base: Expr, exponent: Expr) -> Piece: ...

    @abstractmethod
    def call(self, name: str, arguments: Sequence[Expr]) -> Piece: ...

    @abstractmethod
    def indexed(self, name: Symbol, indices: Sequence[Expr], ranked: bool) -> str: ...

    @abstractmethod
    def indicator(self, condition: str) -> str: ...

    @abstractmethod
    def cases(self, rows: Sequence[tuple[Piece, str]], otherwise: Piece) -> Piece: ...

    @abstractmethod
    def operator(self, name: str, under: str, limit: Expr | None, body: Piece) -> Piece:
        """A reduction or an optimum; with a `limit`, `under` is an index that runs from 1."""

    @abstractmethod
    def member(self, variable: str, size: Expr | None) -> str:
        """The variable is in R^size, or in the simplex."""

    @abstractmethod
    def pairing(self, left: str, right: str) -> str: ...

    @abstractmethod
    def table(self, data: Tuple) -> str: ...

    @abstractmethod
    def limit(self, limit: Limit) -> str: ...

    def series(self, parts: Sequence[str]) -> str:
        """The signed terms of a sum, or the items of a list with their commas, one after another."""
        return " ".join(parts)

    def decimal(self, text: str) -> Piece:
        return Piece(text)
