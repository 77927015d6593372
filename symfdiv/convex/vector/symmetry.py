"""Changes of the entries that evidently keep a formula: their order, their signs and their common scale."""

from sympy import Add, Basic, Expr, S, Symbol

from symfdiv.exact.region import is_infinite, symbols_of
from symfdiv.model.conditions import TRUE, Comparison, Condition
from symfdiv.model.nodes import (
    Abs,
    Cases,
    Entry,
    Extremum,
    ForAll,
    MaxOver,
    MinOver,
    ProdOver,
    Reduction,
    Sorted,
    SumOver,
)

ANY_DEGREE = Symbol("@any")
"""The degree of 0 and of the infinities."""


def is_symmetric(term: Basic, x: Symbol, size: Expr, indices: frozenset[Symbol] = frozenset()) -> bool:
    """Whether every entry is sorted, or is named by an index that runs over all of them and does nothing else."""
    if symbols_of(term).isdisjoint({x, *indices}):
        return True
    if isinstance(term, Entry) and term.args[0] == x:
        return term.args[1] in indices
    if isinstance(term, Sorted):
        return symbols_of(term.args[1]).isdisjoint(indices)
    if isinstance(term, Reduction | ForAll):
        index = term.args[0]
        is_whole = term.args[-1] == size and term.has(Entry(x, index))
        indices = indices | {index} if is_whole else indices - {index}
        return all(is_symmetric(part, x, size, indices) for part in term.args[1:])
    return bool(term.args) and all(is_symmetric(part, x, size, indices) for part in term.args)


def is_even(term: Basic, x: Symbol) -> bool:
    """Whether every entry stands in an absolute value or an even power, so that its sign does not matter."""
    if x not in symbols_of(term):
        return True
    if (isinstance(term, Abs) or (term.is_Pow and term.exp.is_even)) and isinstance(term.args[0], Entry):
        return True
    return bool(term.args) and all(is_even(part, x) for part in term.args)


def degree_of(term: Basic, x: Symbol) -> Expr | None:
    """The d with term(c x) = c^d term(x) for all c > 0, if its shape shows one. A condition that is kept has 0."""
    if x not in symbols_of(term):
        return ANY_DEGREE if term == 0 or is_infinite(term) else S.Zero
    if isinstance(term, Entry | Sorted):
        return S.One
    parts = term.args[1:3] if isinstance(term, Reduction) else term.args[1:2] if isinstance(term, ForAll) else term.args
    degrees = [degree for part in parts if (degree := degree_of(part, x)) is not None]
    if len(degrees) < len(parts) or (isinstance(term, Reduction) and degrees[0].has(term.variable)):
        return None
    if term.is_Mul:
        return Add(*degrees).expand()
    if term.is_Pow:
        return (degrees[0] * term.exp).expand() if degrees[1] == 0 else None
    if isinstance(term, ProdOver):
        return degrees[0] * term.size if term.condition == TRUE else None
    if isinstance(term, Add | Extremum | Abs | Cases | Comparison | SumOver | MaxOver | MinOver):
        own = {d for d, part in zip(degrees, parts, strict=True) if not isinstance(part, Condition)} - {ANY_DEGREE} or {
            ANY_DEGREE
        }
        return None if len(own) > 1 else S.Zero if isinstance(term, Comparison) else own.pop()
    return S.Zero if set(degrees) <= {0} else None
