"""Changes to all the entries of a vector at once."""

from collections.abc import Callable

from sympy import Basic, Expr, Symbol

from symfdiv.model.nodes import Entry, Sorted
from symfdiv.model.terms import rebuild


def with_entries(term: Basic, vector: Symbol, change: Callable[[Expr], Expr]) -> Basic:
    """Change every entry of the vector, sorted or not. The change must keep their order, and use no bound name."""
    if isinstance(term, Entry | Sorted) and term.args[0] == vector:
        return change(term)
    return rebuild(term, lambda arg: with_entries(arg, vector, change))
