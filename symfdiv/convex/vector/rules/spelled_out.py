"""A sum, product or extremum with one term for each of x_1, ..., x_n is a reduction, which the other rules know."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from sympy import Add, Basic, Expr, Function, Mul, Symbol, Tuple

from symfdiv.convex.vector.conjugate import solved
from symfdiv.convex.vector.problem import Conjugate, Problem, exactly, flattened, in_duals
from symfdiv.exact.indexed.space import signed_powers
from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import TRUE, And, AtLeast, Condition, Less
from symfdiv.model.nodes import (
    Abs,
    Entry,
    ForAll,
    Given,
    Max,
    MaxOver,
    Min,
    MinOver,
    Named,
    ProdOver,
    Root,
    Sorted,
    SumOver,
)
from symfdiv.model.terms import rebuild, substitute

RANK = 22
_MAX_SPELLED, _MAX_TABLES = 4, 2
_REDUCTIONS = {Add: SumOver, Mul: ProdOver, Max: MaxOver, Min: MinOver}


def rule(problem: Problem) -> Conjugate | None:
    if not problem.is_short or problem.size < 2:
        return None
    stated = (condition for condition in flattened(And(*problem.conditions)) if not _is_idle(condition, problem))
    conditions = Roller(problem).for_all(list(stated))
    roller = Roller(replace(problem, conditions=tuple(conditions)))
    body, *conditions = roller.rolled(Tuple(problem.body, *conditions))
    if any(entry in roller.entries for entry in Tuple(body, *conditions).atoms(Entry)):
        return None
    if not any(entry in roller.entries for entry in Tuple(problem.body, *problem.conditions).atoms(Entry)):
        return None
    is_separate = all(len(term.atoms(Entry)) < 2 for term in Add.make_args(problem.body))
    if is_separate and (not problem.conditions or len(roller.names) > _MAX_TABLES):
        return None  # such terms read best as they are
    part = replace(problem.reserving(*roller.names.values()), body=body, conditions=tuple(conditions))
    found = solved(part)
    if found is None or _has_threshold(found.value.body) or problem.size > _MAX_SPELLED:
        return found
    value, entries = in_duals(part, found, problem.duals)
    if found.maximiser and entries and found.maximiser.body.has(Given):
        return replace(found, value=value, maximiser=exactly(problem.by_index(entries)))
    return replace(found, value=value)


def _is_idle(condition: Condition, problem: Problem) -> bool:
    """Whether it only says that a product of entries is not negative, as their own bounds do."""
    if not isinstance(condition, AtLeast) or condition.rhs != 0 or not condition.lhs.is_Mul:
        return False
    entries = condition.lhs.args
    return all(isinstance(entry, Entry) and problem.setting.space.bounds(entry)[0] == 0 for entry in entries)


def _has_threshold(body: Expr) -> bool:
    """Written out, a threshold would lose its name and stand once for each entry."""
    return body.has(Root, Sorted) or any(named.has(MaxOver) for named in body.atoms(Named))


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
        if term.is_Add and (pairs := self._over_pairs(term)) is not None:
            return pairs
        return rebuild(term, self.rolled)

    def _over_pairs(self, total: Add) -> Expr | None:
        """The sum, if it has one term alike for each pair of three or more entries."""
        problem, first = self.problem, self.entries[:2]
        own = [term for term in total.args if len(term.atoms(Entry).intersection(self.entries)) == 2]
        model = Add(*(term for term in own if term.atoms(Entry) == set(first)))

        def at(*pair: Expr) -> Expr:
            return substitute(model, dict(zip(first, pair, strict=True)))

        if problem.size < 3 or model == 0 or Add(*(at(*pair) for pair in combinations(self.entries, 2))) != Add(*own):
            return None
        i = problem.reserving(*total.atoms(Symbol)).new("i l")
        inner = SumOver(i, at(Entry(problem.x, i), problem.entry), Less(i, problem.j), problem.size)
        return SumOver(problem.j, inner, TRUE, problem.size) + self.rolled(total - Add(*own))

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
