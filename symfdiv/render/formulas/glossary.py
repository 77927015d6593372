"""The `where` list: roots, abbreviations and given tables, each lifted out of a formula under a name of its own."""

from collections.abc import Iterable
from typing import NamedTuple

from sympy import Basic, Dummy, Expr, Symbol, Tuple

from symfdiv.model.nodes import Binder, Entry, ForAll, Given, Named, Optimum, Reduction, Root
from symfdiv.model.terms import coordinates, fresh, rebuild, substitute

_OWN, _INDEX = Dummy("own"), Dummy("index")


class Solution(NamedTuple):
    """`name solves lhs = rhs for lo < name < hi`."""

    name: Expr
    lhs: Expr
    rhs: Expr
    lo: Expr
    hi: Expr


class Value(NamedTuple):
    """`name = value`; a given vector or matrix is a `Tuple`."""

    name: Expr
    value: Expr | Tuple


class Glossary:
    """`lift` gives a term with names in place of these nodes, and `entries` then says what each name is.

    A name that depends on the index of a sum is a vector, x_i. A bound variable that would hide another is renamed.
    """

    def __init__(self, terms: Iterable[Basic], free: Iterable[Symbol] = ()) -> None:
        terms = list(terms)
        self._free = set(free).union(*(term.free_symbols for term in terms))
        tables = {node.args[0] for term in terms for node in term.atoms(Given)}
        bound = {node.args[0] for term in terms for node in term.atoms(Reduction, Optimum, ForAll)}
        entries = {one for one in self._free if Symbol(one.name.rpartition("_")[0]) in tables}  # w = [w_1, w_2]
        self._taken = (self._free - entries) | bound
        self._names: dict[Basic, Symbol] = {}
        self._entries: dict[Symbol, Solution | Value] = {}
        self._optimised: set[Symbol] = set()

    @property
    def entries(self) -> list[Solution | Value]:
        """In the order of first mention."""
        return [self._entries[name] for name in dict.fromkeys(self._names.values())]

    def lift(self, term: Basic, indices: tuple[Symbol, ...] = ()) -> Basic:
        if isinstance(term, Given):
            table = Tuple(*term.args[:2])
            if table not in self._names:
                name = self._claim(table, self._name_for(*table))
                self._entries[name] = Value(name, term.args[1])
            return Given(self._names[table], *term.args[1:])
        if isinstance(term, Root | Named):
            return self._lift_name(term, indices)
        if isinstance(term, Binder | ForAll):
            return self._lift_under_binder(term, indices)
        return rebuild(term, lambda part: self.lift(part, indices))

    def _name_for(self, name: Symbol, data: Tuple) -> Symbol:
        """A table is not called w if it has another entry in the place of a parameter w_n."""
        own = zip(coordinates(name, len(data)), data, strict=True)
        return fresh("v c", {name}) if any(symbol in self._free and symbol != entry for symbol, entry in own) else name

    def _lift_under_binder(self, term: Basic, indices: tuple[Symbol, ...]) -> Basic:
        old = variable = term.args[0]
        if variable in self._free or variable in indices:
            names = f"{old.name} v w" if isinstance(term, Optimum) else "i j l m"
            variable = fresh(names, {*self._free, *indices, *self._names.values(), *term.atoms(Symbol)})
            self._taken.add(variable)
        if isinstance(term, Optimum):
            self._optimised.add(variable)
        else:
            indices = (*indices, variable)
        inside = (part if variable == old else substitute(part, {old: variable}) for part in term.args[1:-1])
        return term.func(variable, *(self.lift(part, indices) for part in inside), term.args[-1])

    def _lift_name(self, term: Root | Named, indices: tuple[Symbol, ...]) -> Basic:
        used = tuple(index for index in indices if index in term.free_symbols)
        if isinstance(term, Named) and (len(used) > 1 or term.free_symbols & self._optimised):
            return self.lift(term.args[1], indices)
        index = used[0] if len(used) == 1 else None
        key = self._key(term, index)
        known = key in self._names
        name = self._names[key] if known else self._claim(key, term.args[0])
        shown = name if index is None else Entry(name, index)
        if not known:
            own = {term.variable: shown} if isinstance(term, Root) else {}
            parts = [self.lift(substitute(part, own), used) for part in term.args[1:]]
            self._entries[name] = Solution(shown, *parts) if isinstance(term, Root) else Value(shown, *parts)
        return shown

    def _key(self, term: Root | Named, index: Symbol | None) -> Basic:
        """The same for two nodes that differ only in their index, or in whether a root inside is named already."""
        neutral: dict[Basic, Basic] = {} if index is None else {index: _INDEX}
        for inner in term.atoms(Root) - {term}:
            if not inner.free_symbols - self._free:
                neutral[inner] = self.lift(inner)
        if isinstance(term, Named):
            return substitute(term, neutral)
        return Tuple(*(substitute(part, {term.variable: _OWN, **neutral}) for part in term.args[1:]))

    def _claim(self, key: Basic, wanted: Symbol) -> Symbol:
        name = self._names[key] = fresh(f"{wanted.name} tau s z w r xi v eta zeta rho nu mu", self._taken)
        self._taken.add(name)
        return name
