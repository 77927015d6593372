"""What is known while one formula is rewritten: the parameters' region, and the signs of the vector's entries."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import prod

from sympy import Basic, Expr, S, Symbol, exp, oo

from symfdiv.exact import signs
from symfdiv.exact.cells import Cell
from symfdiv.exact.region import Region, symbols_of
from symfdiv.model.conditions import FALSE, TRUE, Comparison, Condition
from symfdiv.model.nodes import (
    Abs,
    Cases,
    Entry,
    ForAll,
    Given,
    K,
    Max,
    MaxOver,
    Min,
    MinOver,
    ProdOver,
    Reduction,
    Root,
    Sorted,
    SumOver,
)
from symfdiv.model.terms import rebuild, substitute, unname
from symfdiv.theory.floating import nodes
from symfdiv.theory.floating.identities import sign_on

LABEL = Symbol("<label>")


def index(depth: int, size: Expr | None) -> Symbol:
    return Symbol(f"#{depth}:{size}")


def depth_of(symbol: Symbol) -> int:
    """The number of an index, and 0 for any other symbol."""
    return int(symbol.name[1:].partition(":")[0]) if symbol.name.startswith("#") else 0


def is_index_symbol(term: Basic) -> bool:
    return bool(term.is_Symbol and (depth_of(term) or term == LABEL))


def indexed(term: Basic, depths: Mapping[Symbol, int] | None = None) -> Basic:
    """The term with each bound index numbered one above the indices that are free around it.

    So sums that differ only in the names of their indices become equal, and an inner index is a later axis.
    """
    depths = depths or {}
    if isinstance(term, Reduction | ForAll | Root | nodes.Function):
        around = max((depths.get(symbol, depth_of(symbol)) for symbol in symbols_of(term)), default=0)
        if isinstance(term, Root | nodes.Function):
            depths = {**depths, term.args[0]: around}
        else:
            renamed = (substitute(part, {term.args[0]: index(around + 1, term.args[-1])}) for part in term.args[:-1])
            term = term.func(*renamed, term.args[-1])
    return rebuild(term, lambda arg: indexed(arg, depths))


def is_threshold(term: Basic) -> bool:
    """Whether it is a root that all the classes share."""
    sums = (node for node in nodes.subterms(term.gap) if isinstance(node, Reduction)) if isinstance(term, Root) else ()
    return any(term.variable in symbols_of(node) for node in sums)


@dataclass
class Setting:
    cell: Cell
    argument: Symbol
    size: Expr | None
    lo: Expr = -oo
    hi: Expr = oo
    """Bounds on the argument's entries."""
    masks: bool = False
    """Whether entries may be -oo."""
    delicate: bool = False
    """Set once some part is found to lose more than a few units of rounding."""
    brackets: dict[Symbol, tuple[Expr, Expr]] = field(default_factory=dict)
    """The bounds of the variables that are bound at present."""
    starts: dict[Symbol, Expr] = field(default_factory=dict)
    """Where the search for a root of this name should begin."""

    @property
    def region(self) -> Region:
        return self.cell.region

    def moves(self, term: Basic) -> bool:
        constants = {K, *nodes.MARKS, *(symbol for symbol, _, _ in self.region.spans)}
        return not symbols_of(term) <= constants or term.has(Reduction, Root)

    def resolved(self, term: Basic) -> Basic:
        """The term on this cell: with its values put in, and the cases decided that only parameters decide."""
        return indexed(self._decided(substitute(unname(term), self.cell.values)))

    def _decided(self, term: Basic) -> Basic:
        if not self.moves(term) and K not in symbols_of(term) and not term.has(Given):
            if isinstance(term, Condition):
                return TRUE if self.cell.holds(term) else FALSE
            return self.cell.smooth(term) if term.has(Cases, Max, Min, Abs) else term
        if isinstance(term, Cases):  # a case that does not apply may not be real
            parts: list[Basic] = []
            for value, written in term.branches:
                if (condition := self._decided(written)) == TRUE:
                    return Cases(*parts, self._decided(value))
                parts += [] if condition == FALSE else [self._decided(value), condition]
        return rebuild(term, self._decided)

    def side(self, term: Expr) -> int:
        """1 if the term is evidently never negative, -1 if never positive, and otherwise 0."""
        if not self.moves(term) and not term.has(Cases):
            return signs.known_sign(term, self.region) or int(term == 0)
        if isinstance(term, exp | Abs | nodes.Decay | nodes.PowerBase | nodes.PowerRate | nodes.PowerShift):
            return 1
        if term.is_Pow:
            return 1 if not term.exp.is_odd else self.side(term.base)
        if term.is_Mul:
            return prod(map(self.side, term.args))
        if isinstance(term, Max | Min) and any(self.side(arg) == term.direction or arg == 0 for arg in term.args):
            return term.direction
        if term.is_Add or isinstance(term, Max | Min | Cases):
            values = term.args[::2] if isinstance(term, Cases) else term.args
            found = {self.side(value) for value in values if value != 0}
            return found.pop() if len(found) == 1 else 0
        if isinstance(term, SumOver | MaxOver | MinOver | ProdOver):
            return max(0, self.side(term.body)) if isinstance(term, ProdOver) else self.side(term.body)
        if isinstance(term, nodes.Held | nodes.Detached | nodes.Only):
            return self.side(term.args[-1])
        if isinstance(term, Given):
            return int(all(entry.is_nonnegative for entry in _entries(term.args[1])))
        lo, hi = self.bounds(term)
        return 1 if lo is not -oo and self.side(lo) > 0 else -1 if hi is not oo and self.side(-hi) > 0 else 0

    def avoids_zero(self, term: Expr) -> bool:
        """Whether a term of known side is evidently never 0. A root lies strictly inside its bracket."""
        if isinstance(term, Root) or term in self.brackets:  # a search with a start of its own may start at 0
            return (term.variable if isinstance(term, Root) else term) not in self.starts
        if not self.moves(term) or isinstance(term, nodes.Detached):
            return term != 0
        if term.is_Add:
            return bool(self.side(term)) and any(map(self.avoids_zero, term.args))
        if isinstance(term, SumOver | MaxOver):
            is_whole = term.condition == TRUE and self.side(term.body) > 0
            is_probability = isinstance(term.body, nodes.PowerBase | nodes.PowerRate)  # one of which is positive
            is_probability |= self.hi == 1 and _is_power_of_entry(term.body)
            return is_whole and (is_probability or self.avoids_zero(term.body))
        if term.is_Pow or isinstance(term, nodes.Held):
            return self.avoids_zero(term.args[0])
        return term.is_Mul and all(map(self.avoids_zero, term.args))

    def bounds(self, term: Expr) -> tuple[Expr, Expr]:
        """Those that an entry, an index or a root has by what it is."""
        if isinstance(term, Entry | Sorted):
            vector = term.args[0]
            how = vector.args[0] if isinstance(vector, nodes.Vector) else None
            known = {None: (self.lo, self.hi), nodes.SHIFTED: (-oo, S.Zero)}
            return known.get(how, (-oo, oo)) if how or vector == self.argument else (-oo, oo)
        if isinstance(term, Root):
            return term.bracket
        if is_index_symbol(term):
            return S.One, oo
        return self.brackets.get(term, (-oo, oo))

    def sign(self, term: Expr) -> int:
        """The sign for taking logarithms and powers apart, which a zero does no harm to."""
        return sign_on(self.region, self.side)(term) if self.moves(term) else self.side(term)

    def decides(self, condition: Comparison) -> bool:
        """Whether the condition evidently holds, boundary apart."""
        side = self.side(condition.lhs - condition.rhs)
        return bool(side) and condition.holds_for(side)


def _is_power_of_entry(term: Expr) -> bool:
    base = term.as_base_exp()[0]
    return isinstance(base, Entry) or (isinstance(base, nodes.Held) and base.has(nodes.Detached))


def _entries(data: Basic) -> list[Expr]:
    return [data] if isinstance(data, Expr) else [entry for row in data for entry in _entries(row)]
