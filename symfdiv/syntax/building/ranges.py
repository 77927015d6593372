"""How far each index runs, and the check that it stays within what it indexes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from sympy import Add, Expr, Integer, Symbol, ceiling

from symfdiv.model.conditions import AtLeast, AtMost, Condition, Greater, Less, conjuncts
from symfdiv.model.limits import MAX_CLASSES
from symfdiv.model.nodes import K
from symfdiv.syntax.building.indexing import indices_of
from symfdiv.syntax.tree import Tree

Use = tuple[Tree, int]
"""An entry of a vector or matrix, and which of its indices is meant."""


def dimensions(index: str, tree: Tree) -> Iterator[Use]:
    """Where the name is a whole subscript."""
    for entry in tree.walk():
        yield from ((entry, axis) for axis, part in enumerate(indices_of(entry)) if part.matches("NAME", index))


def shape(given: Tree) -> list[int]:
    data = given.parts[0]
    return [len(data.parts), len(data.parts[0].parts)] if len(given.parts) == 3 else [len(data.parts)]


@dataclass
class Ranges:
    size: Expr | None = None
    """The length of the vector argument."""
    variables: set[str] = field(default_factory=set)
    least: int = 2
    """The least k at which every index so far is in range."""
    ends: dict[Symbol, tuple[Expr, Expr]] = field(default_factory=dict)
    """The first and last value of each whole number in scope: the indices, the label and `K`."""
    lengths: dict[str, Expr] = field(default_factory=dict)
    """Of the vectors over which an optimum runs."""

    def default(self, at: Tree) -> Expr:
        if self.size is None:
            raise at.refusal(f"'{at.typed}' has nothing to run over", "index the argument, as in sum_i(p_i^2)")
        return self.size

    def sizes(self, entry: Tree) -> list[Expr]:
        if entry.type == "given":
            return [Integer(length) for length in shape(entry)]
        return [self.lengths.get(entry.parts[0].text) or self.default(entry)]

    def tied(self, at: Tree, uses: Iterator[Use]) -> Expr:
        """The length of whatever the index indexes, which must be the same everywhere."""
        found = {self.sizes(entry)[axis]: entry for entry, axis in uses}
        if len(found) > 1:
            (first, one), (second, other) = list(found.items())[:2]
            raise other.refusal(f"one index runs to {first} in '{one.typed}' and to {second} in '{other.typed}'")
        return next(iter(found)) if found else self.default(at)

    def limit(self, at: Tree, upper: Expr) -> Expr:
        offset = upper - K if upper.has(K) and K in self.ends else upper
        if not offset.is_Integer or (upper.is_Integer and upper < 1):
            raise at.refusal(f"an upper limit is a whole number, k or k - 1, and '{at.typed}' is not")
        if abs(offset) > MAX_CLASSES:
            raise at.refusal(f"'{at.typed}' is past the limit of {MAX_CLASSES} classes")
        self._holds(upper - 1)
        return upper

    def narrow(self, index: Symbol, condition: Condition) -> None:
        """Take note of a filter such as i >= 2, which keeps x_{i-1} in range."""
        for part in conjuncts(condition):
            if isinstance(part, AtLeast | Greater | AtMost | Less) and part.lhs == index:
                low, high = self.ends[index]
                first, last = self.ends.get(part.rhs, (part.rhs, part.rhs))
                if isinstance(part, AtLeast | Greater) and first.is_Integer:
                    low = max(low, first + int(isinstance(part, Greater)))
                elif isinstance(part, AtMost | Less) and (high - last).is_Integer and high - last >= 0:
                    high = last - int(isinstance(part, Less))
                self.ends[index] = low, high

    @contextmanager
    def given(self, condition: Condition) -> Iterator[None]:
        """Within a case, its condition bounds the indices as a filter does."""
        before = dict(self.ends)
        for index in before.keys() - {K}:
            self.narrow(index, condition)
        yield
        self.ends.clear()
        self.ends.update(before)

    def check(self, at: Tree, index: Expr, size: Expr) -> None:
        low = high = Integer(0)
        for term in Add.make_args(index):
            scale, symbol = term.as_coeff_Mul()
            if not scale.is_Integer or not (symbol == 1 or symbol in self.ends):
                raise at.refusal(f"the index in '{at.typed}' is not a whole number")
            ends = [scale * end for end in self.ends.get(symbol, (symbol, symbol))]
            low, high = low + ends[bool(scale < 0)], high + ends[bool(scale > 0)]
        if not self._holds(low - 1):
            raise at.refusal(f"'{at.typed}' is out of range: indices count from 1")
        if not self._holds(size - high):
            raise at.refusal(f"'{at.typed}' is out of range: the last index is {size}")
        if self.least > MAX_CLASSES:
            raise at.refusal(f"'{at.typed}' is past the limit of {MAX_CLASSES} classes")

    def _holds(self, slack: Expr) -> bool:
        """Is the slack >= 0, at least from some k on?"""
        slope, constant = slack.coeff(K), slack.coeff(K, 0)
        if slope > 0:
            self.least = max(self.least, int(ceiling(-constant / slope)))
        return bool(slope > 0 or (slope == 0 and constant >= 0))
