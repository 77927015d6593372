"""One function of one variable for each coordinate, and the way back from them to formulas in the whole vector."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from sympy import Add, Basic, Expr, Integer, S, Symbol, Tuple, oo

from symfdiv.convex.vector.problem import Problem
from symfdiv.exact import signs
from symfdiv.exact.region import Region, symbols_of
from symfdiv.exact.tidying import tidy
from symfdiv.model.conditions import TRUE, And, Condition
from symfdiv.model.nodes import Entry, ForAll, Given, Max, MaxOver, Min, MinOver, Node, SumOver
from symfdiv.model.terms import fresh, rebuild, substitute, write_out

T = TypeVar("T")
NEGATED = Symbol("@-z")
"""Minus z, under a name of its own so that its sign stays inside the bracket."""


@dataclass(frozen=True)
class Family:
    """Either one member serves every index j, and what varies with j is a parameter; or each index has its own.

    A list with one formula for each member is written in z, which stands for the member's entry of y.
    """

    problem: Problem
    z: Symbol
    region: Region
    data: Mapping[Symbol, Expr]
    """What each of those parameters is at index j."""
    is_shared: bool = True

    def placed(self, terms: Sequence[Basic], shift: Expr = S.Zero) -> list[Basic]:
        """Each member's term at its entry of y - shift."""
        scores = [self.problem.score] if self.is_shared else self.problem.duals
        places = ({**self.data, self.z: y - shift, NEGATED: shift - y} for y in scores)
        return [substitute(term, place) for term, place in zip(terms, places, strict=True)]

    def sum(self, terms: Sequence[Expr], shift: Expr = S.Zero) -> Expr:
        if not self.is_shared:
            return Add(*self.placed(terms, shift))
        constant, moving = terms[0].as_independent(self.z, NEGATED, *self.data, as_Add=True)
        factor, moving = moving.as_independent(self.z, NEGATED, *self.data, as_Add=False)
        inner = SumOver(self.problem.j, *self.placed([moving], shift), TRUE, self.problem.size) if factor else S.Zero
        return self.problem.size * constant + factor * inner

    def constant_sum(self, terms: Sequence[Expr]) -> Expr:
        """The sum of terms that do not hold z, as a number if the length is one."""
        if infinite := [term for term in terms if term in (oo, -oo)]:
            return infinite[0]
        total = self.sum(terms)
        return tidy(write_out(total, {}), self.problem.region) if self.problem.size.is_Integer else total

    def extreme(self, terms: Sequence[Expr], side: int) -> Expr:
        """The largest (1) or the least (-1)."""
        placed, problem = self.placed(terms), self.problem
        if not self.is_shared:
            return (Max if side > 0 else Min)(*placed)
        constant, moving = placed[0].as_independent(problem.j, as_Add=True)
        return constant + ((MaxOver if side > 0 else MinOver)(problem.j, moving, TRUE, problem.size) if moving else 0)

    def every(self, conditions: Sequence[Condition]) -> Condition:
        placed = self.placed(conditions)
        return ForAll(self.problem.j, placed[0], self.problem.size) if self.is_shared else And(*placed)

    def entry(self, terms: Sequence[Expr], shift: Expr = S.Zero) -> Expr:
        """The term of the member at the problem's `index`."""
        placed, problem = self.placed(terms, shift), self.problem
        return substitute(placed[0], {problem.j: problem.index}) if self.is_shared else problem.by_index(placed)

    def common(self, values: Sequence[Expr]) -> Expr | None:
        """The value that all coordinates have, if they have the same."""
        return values[0] if len(set(values)) == 1 and symbols_of(values[0]).isdisjoint({*self.data, self.z}) else None


def shared(problem: Problem, z: Symbol, *terms: Basic) -> tuple[Family, Tuple]:
    """The family of terms in the index j, and those terms with a parameter for each thing that varies with j."""
    names: dict[Expr, Symbol] = {}

    def visit(term: Basic) -> Basic:
        if problem.j not in symbols_of(term):
            return term
        is_opaque = isinstance(term, Node) or (term.is_Pow and term.base.is_negative)  # as in (-1)^j
        if term != problem.j and not (is_opaque and symbols_of(term) <= fixed):
            return rebuild(term, visit)
        own = {term.args[0]} - fixed if isinstance(term, Given) else set()
        taken = (problem.taken - own) | {z, problem.j, *names.values()}
        return names.setdefault(term, fresh(" ".join([*map(str, own), "w c"]), taken))

    fixed = {problem.j, *(span[0] for span in problem.region.spans)}
    plain, region = visit(Tuple(*terms)), problem.region
    for value, name in names.items():
        region = region.within(name, *_span(problem, value))
    return Family(problem, z, region, {name: value for value, name in names.items()}), plain


def _span(problem: Problem, value: Expr) -> tuple[Expr, Expr]:
    """An open interval that holds the value at every index."""
    if not problem.size.is_Integer or value.has(Entry):
        return S.Zero if value == problem.j else -oo, oo
    values = {substitute(value, {problem.j: Integer(n + 1)}) for n in range(int(problem.size))}
    sides = {end: {signs.known_sign(v - end, problem.region) for v in values} for end in (S.Zero, S.One)}
    lo = max((end for end, found in sides.items() if found == {1}), default=-oo)
    return lo, min((end for end, found in sides.items() if found == {-1}), default=oo)


def each(work: Callable[..., T], *columns: Sequence[object]) -> list[T]:
    """The work for every member, done once for members that are alike."""
    rows = list(zip(*columns, strict=True))
    done = {row: work(*row) for row in dict.fromkeys(rows)}
    return [done[row] for row in rows]
