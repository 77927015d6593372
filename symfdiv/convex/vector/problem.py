"""The problem sup_x <x, y> - g(x) that every rule is given, and the answer that it returns."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from sympy import Basic, Expr, Integer, Pow, S, Symbol, Tuple, oo

from symfdiv.convex.curve import Arc
from symfdiv.convex.profile import Profile
from symfdiv.convex.reading import EmptyDomain, profile_of
from symfdiv.convex.support import Support
from symfdiv.convex.vector.curvature import shaped
from symfdiv.convex.vector.domains import convex_domain
from symfdiv.convex.vector.setting import Setting
from symfdiv.convex.writing import Written, total_of
from symfdiv.exact.cells import Cell
from symfdiv.exact.indexed import Space, Vector
from symfdiv.exact.indexed.entries import by_index, with_sum
from symfdiv.exact.indexed.jumps import is_continuous
from symfdiv.exact.indexed.space import signed_powers
from symfdiv.exact.region import Region, symbols_of
from symfdiv.model.conditions import FALSE, TRUE, And, AtMost, Comparison, Condition, conjuncts
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.limits import MAX_WRITTEN_CLASSES
from symfdiv.model.nodes import Cases, Entry, ForAll, Max, MaxOver, Min, MinOver, Sorted, SumOver
from symfdiv.model.result import Step
from symfdiv.model.terms import coordinates, fresh, substitute, unname, write_out


@dataclass(frozen=True)
class Conjugate:
    value: Written
    maximiser: Written | None
    """Its entry at the problem's `index`, on the value's domain; the one of least norm. None if the rule has none."""
    steps: tuple[Step, ...]
    ties: bool = False
    """Whether there may be several maximisers."""
    assumptions: Condition = TRUE
    """What a symbolic length must satisfy for the function to be finite anywhere."""

    def after(self, opening: Step) -> "Conjugate":
        """With the step that led to this problem."""
        return replace(self, steps=(opening, *self.steps))

    def at(self, move: Callable[[Basic], Basic]) -> "Conjugate":
        """The value and the maximiser after a change of y."""
        return replace(
            self, value=changed(self.value, move), maximiser=self.maximiser and changed(self.maximiser, move)
        )


@dataclass(frozen=True)
class Problem:
    """g(x) is `body` where all the conditions hold. They include the ambient set, and that the formula is real."""

    x: Symbol
    y: Symbol
    size: Expr
    body: Expr
    conditions: tuple[Condition, ...]
    cell: Cell
    j: Symbol
    """The index for sums in the answer. It is free nowhere."""
    index: Symbol | None = None
    """The index of the maximiser's entry, if the maximiser is wanted."""
    sortable: bool = True
    """Whether the answer may speak of the sorted entries of y."""
    is_expanded: bool = False
    """Whether the body has been rewritten already, by multiplying out or by completing squares."""
    is_nested: bool = False
    """Whether a rule has added a variable or taken cases already. Doing so again would multiply the work."""
    taken: frozenset[Symbol] = frozenset()
    given_up: set[str] = field(default_factory=set)
    """Costly rules that have failed once. All the problems that this one is reduced to share the set."""

    @property
    def region(self) -> Region:
        return self.cell.region

    @property
    def entry(self) -> Expr:
        return Entry(self.x, self.j)

    @property
    def score(self) -> Expr:
        return Entry(self.y, self.j)

    @property
    def is_short(self) -> bool:
        """Whether the coordinates can be written out."""
        return bool(self.size.is_Integer and self.size <= MAX_WRITTEN_CLASSES)

    @cached_property
    def variables(self) -> tuple[Symbol, ...]:
        return coordinates(self.x, int(self.size))

    @property
    def duals(self) -> list[Expr]:
        return [Entry(self.y, n + 1) for n in range(int(self.size))]

    @cached_property
    def written_out(self) -> tuple[Expr, tuple[Condition, ...]]:
        """The body and the conditions in `variables`."""
        body, domain = (write_out(part, {self.x: self.variables}) for part in (self.body, And(*self.conditions)))
        if domain == FALSE:
            raise EmptyDomain
        return body, tuple(flattened(domain))

    @cached_property
    def ambient(self) -> Setting:
        """The whole space, with no facts."""
        return Setting(frozenset({self.x}), Space.over(Vector(self.x, self.size), region=self.region))

    @cached_property
    def setting(self) -> Setting:
        """What the conditions tell about the entries."""
        return self.ambient.given(*flattened(And(*self.conditions)))

    @property
    def is_convex(self) -> bool:
        """True is a proof that the function is convex and has no jumps."""
        inside = convex_domain(And(*self.conditions), self.ambient)
        is_shaped = inside is not None and shaped(self.body, 1, inside) is not None
        return is_shaped and is_continuous(self.body, self.ambient.space)

    @property
    def has_signed_power(self) -> bool:
        """Whether an entry that may be negative has a whole exponent that is no number, as in x_j^j."""
        parts = Tuple(self.body, *self.conditions)
        if all(power.exp.is_number for power in parts.atoms(Pow)):
            return False
        return any(self.x in symbols_of(power.base) for power in signed_powers(parts, self.setting.space))

    def new(self, names: str) -> Symbol:
        return fresh(names, self.taken | {self.x, self.y, self.j})

    def reserving(self, *symbols: Symbol) -> "Problem":
        return replace(self, taken=self.taken | set(symbols))

    def summed(self, term: Expr) -> Expr:
        """The sum over j, with what does not depend on j taken out."""
        constant, moving = term.as_independent(self.j, as_Add=True)
        factor, moving = moving.as_independent(self.j, as_Add=False)
        return self.size * constant + (factor * SumOver(self.j, moving, TRUE, self.size) if factor else S.Zero)

    def top_sum(self, m: Expr) -> Expr:
        """The sum of the m largest entries of y."""
        return SumOver(self.j, Sorted(self.y, self.j), AtMost(self.j, m), self.size)

    def by_index(self, entries: Sequence[Expr]) -> Expr:
        """The entry at `index`."""
        return by_index(self.index, entries)

    def at_index(self, term: Expr) -> Written | None:
        """A maximiser whose entry j is the term."""
        return None if self.index is None else exactly(substitute(term, {self.j: self.index}))


def has_ties(support: Support) -> bool:
    """Whether some slope may have several maximisers, as it has on a straight piece of the graph."""
    return support.has_ties or any(isinstance(arc, Arc) and not arc.bend for arc in support.curve)


def exactly(body: Expr, domain: Condition = TRUE) -> Written:
    """A formula that needs no closure."""
    return Written(body, domain, Cases(body, domain, oo))


def changed(written: Written, change: Callable[[Basic], Basic]) -> Written:
    """The formula after a change of its variables."""
    return Written(change(written.body), change(written.domain), change(written.total))


def plus(written: Written, term: Expr) -> Written:
    return Written(written.body + term, written.domain, written.total + term)


def flattened(condition: Condition) -> Iterator[Condition]:
    """The conjuncts, with a bound on a largest or least value turned into a bound on each."""
    for part in conjuncts(condition):
        sides = (0, 1) if isinstance(part, Comparison) and part.holds_for(1) != part.holds_for(-1) else ()
        for side in sides:
            node, lesser = part.args[side], part.holds_for(2 * side - 1)
            if isinstance(node, Max if lesser else Min):
                yield from flattened(And(*(_with_side(part, side, value) for value in node.args)))
                break
            if isinstance(node, MaxOver if lesser else MinOver) and node.condition == TRUE:
                yield ForAll(node.variable, _with_side(part, side, node.body), node.size)
                break
        else:
            yield part


def _with_side(comparison: Condition, side: int, value: Expr) -> Condition:
    return comparison.func(*(value if n == side else arg for n, arg in enumerate(comparison.args)))


def per_entry(problem: Problem, node: Basic, v: Symbol) -> Basic | None:
    """What a reduction or a `ForAll` over all the entries says of one, v, at index j. None if it sees others too."""
    if node.args[-1] != problem.size or (not isinstance(node, ForAll) and node.condition != TRUE):
        return None
    inner = substitute(substitute(node.args[1], {node.args[0]: problem.j}), {problem.entry: v})
    return None if problem.x in symbols_of(inner) else inner


def sorted_conditions(problem: Problem, v: Symbol) -> tuple[Condition, list[Condition]]:
    """The conditions on every single entry v, and the others."""
    own, others = list[Condition](), list[Condition]()
    for condition in flattened(And(*problem.conditions)):
        inner = per_entry(problem, condition, v) if isinstance(condition, ForAll) else None
        (others if inner is None else own).append(condition if inner is None else inner)
    return And(*own), others


def budget(problem: Problem, condition: Condition) -> tuple[Expr, int] | None:
    """For sum(x) = b, <= b or >= b: the level b, and 0, -1 or 1."""
    if not isinstance(condition, Comparison) or (condition.holds_for(1) and condition.holds_for(-1)):
        return None
    total = Symbol("@")
    gap = without_sum(problem, condition.lhs - condition.rhs, total)
    rate = gap.coeff(total)
    if problem.x in symbols_of(gap) or not rate.is_Rational or not rate or total in symbols_of(gap - rate * total):
        return None
    return total - gap / rate, (condition.holds_for(1) - condition.holds_for(-1)) * (1 if rate > 0 else -1)


def fixed_sums(problem: Problem) -> dict[Condition, Expr]:
    """Each condition that fixes the sum of the entries, with its level."""
    return {c: limit[0] for c in problem.conditions if (limit := budget(problem, c)) and not limit[1]}


def without_sum(problem: Problem, term: Basic, total: Expr) -> Basic:
    """The term with `total` in place of the sum of all the entries."""
    return with_sum(term, problem.x, problem.size, total)


def scalar_profile(body: Expr, domain: Condition, v: Symbol, region: Region) -> Profile:
    """The closed function of one variable that a formula and a condition describe."""
    typed = Definition(Kind.PLAIN, "h", (Argument(v),), body, domain=domain)
    try:
        return profile_of(typed, Cell(region))
    except EmptyDomain:  # the domain may be one point, at which the formula has a value only by closure
        closed = total_of(profile_of(replace(typed, domain=TRUE), Cell(region)))
        return profile_of(replace(typed, body=closed), Cell(region))


def part_of(problem: Problem, body: Expr, conditions: Sequence[Condition], variables: Sequence[Symbol]) -> Problem:
    """The problem of a function of these scalars. `in_duals` brings its answer back."""
    entries = {variable: Entry(problem.x, n + 1) for n, variable in enumerate(variables)}
    body, *kept = substitute(Tuple(body, *conditions), entries)
    return replace(problem, size=Integer(len(variables)), body=body, conditions=tuple(kept), sortable=True)


def in_duals(part: Problem, found: Conjugate, duals: Sequence[Expr]) -> tuple[Written, list[Expr] | None]:
    """The value at these dual coordinates, and the entries of the maximiser there."""

    def put(term: Basic) -> Basic:
        return write_out(unname(term), {part.y: tuple(duals)})

    best = found.maximiser
    places = range(1, len(duals) + 1)
    entries = best and [put(substitute(best.total, {part.index: Integer(n)})) for n in places]
    return changed(found.value, put), entries or None
