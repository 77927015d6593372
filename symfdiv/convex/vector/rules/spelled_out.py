"""A sum, product or extremum with one term for each of x_1, ..., x_n is a reduction, which the other rules know."""

from collections.abc import Sequence
from dataclasses import replace

from sympy import Add, Basic, Expr, Function, Mul, Symbol, Tuple

from symfdiv.convex.vector.conjugate import solved
from symfdiv.convex.vector.problem import Conjugate, Problem, exactly, flattened, in_duals
from symfdiv.exact.indexed.space import signed_powers
from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import TRUE, And, Condition
from symfdiv.model.nodes import Abs, Entry, ForAll, Given, Max, MaxOver, Min, MinOver, ProdOver, Root, SumOver
from symfdiv.model.terms import rebuild, substitute

RANK = 22
_REDUCTIONS = {Add: SumOver, Mul: ProdOver, Max: MaxOver, Min: MinOver}


def rule(problem: Problem) -> Conjugate | None:
    if not problem.is_short or problem.size < 2:
        return None
    conditions = Roller(problem).for_all(list(flattened(And(*problem.conditions))))
    roller = Roller(replace(problem, conditions=tuple(conditions)))
    body, *conditions = roller.rolled(Tuple(problem.body, *conditions))
    if any(entry in roller.entries for entry in Tuple(body, *conditions).atoms(Entry)):
        return None
    if not any(entry in roller.entries for entry in Tuple(problem.body, *problem.conditions).atoms(Entry)):
        return None
    if not problem.conditions and all(len(t.atoms(Entry)) < 2 for t in Add.make_args(problem.body)):
        return None  # separate terms read best as they are
    part = replace(problem.reserving(*roller.names.values()), body=body, conditions=tuple(conditions))
    found = solved(part)
    if found is None or found.value.body.has(Root) or problem.size > 4:
        return found
    value, entries = in_duals(part, found, problem.duals)
    return replace(found, value=value, maximiser=exactly(problem.by_index(entries)) if entries else None)


class Roller:
    """Rolls terms that are typed for each entry into reductions."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.names = problem, dict[Tuple, Symbol]()
        self.entries = [Entry(problem.x, n + 1) for n in range(int(problem.size))]

    def owner(self, term: Basic) -> int | None:
        """The place of the only entry in the term."""
        found = [entry for entry in term.atoms(Entry) if entry.args[0] == self.problem.x]
        return self.entries.index(found[0]) if len(found) == 1 and found[0] in self.entries else None

    def for_all(self, conditions: list[Condition]) -> list[Condition]:
        """The conditions, with those that are stated alike for every entry as one."""
        problem, first_entry = self.problem, self.entries[0]
        for first in conditions[:]:
            family = [substitute(first, {first_entry: entry}) for entry in self.entries]
            if self.owner(first) == 0 and all(member in conditions for member in family):
                general = ForAll(problem.j, substitute(first, {first_entry: problem.entry}), problem.size)
                conditions = [general, *(condition for condition in conditions if condition not in family)]
        return conditions

    def rolled(self, term: Basic) -> Basic:
        if type(term) in _REDUCTIONS:
            groups = [[arg for arg in term.args if self.owner(arg) == n] for n in range(len(self.entries))]
            members = [
                substitute(term.func(*g), {e: self.problem.entry}) for g, e in zip(groups, self.entries, strict=True)
            ]
            if all(groups) and (general := self._template(members)) is not None:
                if signed_powers(general, self.problem.setting.space):  # x_1^2 + x_2^4 is real where x_j^w_j is not
                    return term
                rest = (self.rolled(arg) for arg in term.args if self.owner(arg) is None)
                if term.is_Add:
                    return Add(self.problem.summed(general), *rest)
                return term.func(_REDUCTIONS[type(term)](self.problem.j, general, TRUE, self.problem.size), *rest)
        return rebuild(term, self.rolled)

    def _template(self, terms: Sequence[Expr]) -> Expr | None:
        """One term in j, with tables for the constants in which these differ."""
        x = self.problem.x
        if len(set(terms)) == 1:
            return terms[0]
        if all(x not in symbols_of(term) for term in terms):
            name = self.problem.reserving(*self.names.values()).new("w c b")
            return Given(self.names.setdefault(Tuple(*terms), name), Tuple(*terms), self.problem.j)
        ways = [(kind, [term.as_independent(x, as_Add=kind is Add) for term in terms]) for kind in (Add, Mul)]
        if all(term.func == terms[0].func and isinstance(term, Function | Abs) for term in terms):
            ways.append((terms[0].func, [term.args for term in terms]))
        else:
            ways.append((pow, [term.as_base_exp() for term in terms]))
        for join, rows in ways:
            columns = list(zip(*rows, strict=False))
            if tuple(terms) not in columns:
                parts = [self._template(column) for column in columns]
                return None if None in parts else join(*parts)
        return None
