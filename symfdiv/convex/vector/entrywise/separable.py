"""Functions of the form c + sum_j h_j(x_j), with the conjugate of each term."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from sympy import Add, Expr, S, Symbol, Tuple, oo

from symfdiv.convex.convexity import graph
from symfdiv.convex.profile import Profile
from symfdiv.convex.support import Support
from symfdiv.convex.vector.entrywise.family import Family, each, shared
from symfdiv.convex.vector.entrywise.threshold import spelling, without_cases
from symfdiv.convex.vector.linear import summands
from symfdiv.convex.vector.problem import Conjugate, Problem, per_entry, scalar_profile
from symfdiv.convex.writing import Written, written
from symfdiv.exact import signs
from symfdiv.exact.region import Split, is_infinite, symbols_of
from symfdiv.model.conditions import TRUE, And, Condition, Equal
from symfdiv.model.nodes import K, SumOver
from symfdiv.model.result import Step, step
from symfdiv.model.terms import substitute, write_out


@dataclass(frozen=True)
class Separable:
    family: Family
    v: Symbol
    constant: Expr
    profiles: list[Profile]
    terms: list[Tuple]
    """Each member's formula and domain, as typed."""
    is_strict: bool = False
    """Whether the condition on the sum is."""

    @cached_property
    def supports(self) -> list[Support]:
        return each(lambda h: Support(graph(h), self.family.z, h.region), self.profiles)

    @cached_property
    def slopes(self) -> list[Profile]:
        """Each member's maximiser, which is the slope of its conjugate."""
        return each(Support.optimiser, self.supports)

    @cached_property
    def _conjugates(self) -> list[Written]:
        return each(lambda support: without_cases(support.value), self.supports)

    def dual(self, level: Expr, t: Expr) -> Written:
        """The dual function of the condition on the sum, at the multiplier t."""
        body, total = ([getattr(part, name) for part in self._conjugates] for name in ("body", "total"))
        rest = level * t - self.constant
        return Written(rest + self.family.sum(body, t), TRUE, rest + self.family.sum(total, t))

    def reach(self, way: int) -> Expr:
        """The least (-1) or the largest (1) sum of the entries."""
        return self.family.constant_sum([end_of(h, way) for h in self.profiles])

    def room(self, level: Expr, way: int) -> int | None:
        """1 if the sum can pass the level, 0 if it just reaches it, and -1 if not. None if that depends on k."""
        region, reach = self.family.problem.region, self.reach(way)
        if is_infinite(reach) or K not in symbols_of(spare := way * (reach - level)):
            return signs.compare(reach, level, region) * way
        least = region.span(K)[0] + 1
        parts = (spare, substitute(spare, {K: least}), substitute(spare, {K: K + 1}))
        everywhere, first, later = (signs.known_sign(part, region) for part in parts)
        return first if everywhere is None and first == later else everywhere

    def maximiser(self, multiplier: Expr) -> Written | None:
        if self.family.problem.index is None:
            return None
        shown = [u.body for u in each(spelling, self.slopes)]
        exact = [u.total for u in each(without_cases, self.slopes)]
        return Written(self.family.entry(shown, multiplier), TRUE, self.family.entry(exact, multiplier))

    def steps(self) -> Iterator[Step]:
        family, problem = self.family, self.family.problem
        for n, (h, support) in enumerate(zip(self.profiles, self.supports, strict=True)):
            if h not in self.profiles[:n]:
                shown, place = written(h), problem.j if family.is_shared else S(n + 1)
                entry = Equal(self.v, substitute(problem.entry, {problem.j: place}))
                text = "With {}, the term of that entry is {}{}. We take its conjugate at {}."
                where = "" if shown.domain == TRUE else step("", " for {}", shown.domain).sentence
                names = And(entry, *(Equal(*pair) for pair in family.data.items()))
                yield step("separable sum", text, names, shown.body, where, family.z)
                yield from support.steps(self.v)


def by_first_reading(
    solve: Callable[[Separable], Conjugate | None],
    problem: Problem,
    body: Expr,
    own: Condition,
    others: list[Condition],
    v: Symbol,
    z: Symbol,
) -> Conjugate | None:
    """The answer for one member that serves all entries or, if it depends on their weights, for one member each."""
    for family, constant, terms in _readings(problem, body, own, others, v, z):
        try:
            profiles = each(lambda term, region=family.region: scalar_profile(term[0], term[1], v, region), terms)
            return solve(Separable(family, v, constant, profiles, terms))
        except Split as split:
            if split.symbol not in family.data:
                raise
    return None


def _readings(
    problem: Problem, body: Expr, own: Condition, others: list[Condition], v: Symbol, z: Symbol
) -> Iterator[tuple[Family, Expr, list[Tuple]]]:
    """The constant and each member's term and domain: one member for all, and then one for each coordinate."""
    constant, common, rest = S.Zero, S.Zero, S.Zero
    for term in summands(body, problem.x):
        factor, node = term.as_independent(problem.x, as_Add=False)
        if problem.x not in symbols_of(term):
            constant += term
        elif isinstance(node, SumOver) and (inner := per_entry(problem, node, v)) is not None:
            common += factor * inner
        else:
            rest += term
    if rest == 0 and not others:
        family, plain = shared(problem, z, common, own)
        yield family, constant, [plain]
    if not problem.is_short:
        return
    variables, single = problem.variables, replace(problem, body=rest, conditions=tuple(others)).written_out
    loose = [*summands(single[0], *variables), *single[1]]
    if all(len(symbols_of(part).intersection(variables)) < 2 for part in loose):
        terms = []
        for n, variable in enumerate(variables, 1):
            mine = [part for part in loose if variable in symbols_of(part)]
            value = Add(common, *(part for part in mine if isinstance(part, Expr)))
            domain = And(own, *(part for part in mine if isinstance(part, Condition)))
            terms.append(write_out(substitute(Tuple(value, domain), {problem.j: S(n), variable: v}), {}))
        constant += Add(*(part for part in loose if isinstance(part, Expr) and symbols_of(part).isdisjoint(variables)))
        yield Family(problem, z, problem.region, {}, is_shared=False), constant, terms


def end_of(h: Profile, side: int) -> Expr:
    """The lower or upper end of the domain."""
    for n in range(len(h.knots))[::-side]:
        if not is_infinite(h.pieces[n + (side > 0)]):
            break
        if not (is_infinite(h.values[n]) and is_infinite(h.pieces[n + (side < 0)])):
            return h.knots[n]
    return side * oo
