"""The conjugate of a function of a vector, and its maximiser."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce

from sympy import Expr, Symbol, Tuple, ceiling, floor, oo

from symfdiv.convex.vector import conjugate as rules
from symfdiv.convex.vector.closure import without_indicator
from symfdiv.convex.vector.domains import natural_domain
from symfdiv.convex.vector.problem import Conjugate
from symfdiv.convex.vector.setting import Setting, names_of, on_cell
from symfdiv.convex.writing import Written
from symfdiv.exact.cells import Cell
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.model.conditions import TRUE, And, AtMost, Comparison, Equal, Less, conjuncts
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.nodes import Cases, K, Optimum
from symfdiv.model.result import CANDIDATE, Result
from symfdiv.model.terms import fresh
from symfdiv.theory.derivation import Trace, derive

Finish = Callable[[Conjugate, Cell, Trace], Written]


def from_conjugate(
    definition: Definition,
    head: Definition,
    finish: Finish,
    index: Symbol | None = None,
    known: Callable[[Cell], Conjugate | None] = lambda cell: None,
) -> Result:
    """A result made from the conjugate at the head's argument, for all values of the parameters."""
    needed = []

    def work(cell: Cell, trace: Trace) -> Written:
        found = known(cell) or rules.conjugate(definition, head.variable, cell, index)
        trace.steps += found.steps
        written = finish(found, cell, trace)
        needed.append(found.assumptions)
        return written

    result = derive((definition,), head, work)
    if result.formula is None:
        return result
    shown = reduce(_assuming, [c for c in conjuncts(And(*needed)) if isinstance(c, Comparison)], result.formula.shown)
    return replace(result, formula=replace(result.formula, shown=shown))


def _assuming(shown: Definition, condition: Comparison) -> Definition:
    """A lower bound on k alone is the result's least size."""
    offset, rate = (condition.lhs - condition.rhs).expand().as_independent(K, as_Add=True)
    if offset.is_Rational and (rate := rate / K).is_Rational and rate:
        bound, is_weak = -offset / rate, condition.holds_for(0)
        if condition.holds_for(1 if rate > 0 else -1):
            return replace(
                shown, least_size=max(shown.least_size, int(ceiling(bound) if is_weak else floor(bound) + 1))
            )
        condition = (AtMost if is_weak else Less)(K, bound)
    return replace(shown, assumptions=And(shown.assumptions, condition))


def best_entry(definition: Definition, total: Expr, dual: Symbol, noun: str) -> Finish:
    """The maximiser. `total` is the function, or the entropy, by substitution; any point that attains is accepted."""

    def finish(found: Conjugate, cell: Cell, trace: Trace) -> Written:
        best = found.maximiser
        if best is None:
            raise Undecided(f"no rule gives the {noun}")
        if found.value.domain != TRUE:
            best = Written(best.body, found.value.domain, Cases(best.total, found.value.domain, oo))
        if not found.ties:
            return best
        trace.note("Where the {} is not unique, this is the one of least norm.", noun)
        problem = rules.problem_of(definition, dual, cell)
        sense = 1 if definition.kind is Kind.ENTROPY else -1
        objective = problem.summed(problem.entry * problem.score) + sense * total
        parts = Tuple(objective, rules.feasible_set(definition, problem.j, cell))
        reached, inside = with_entries(parts, problem.x, lambda entry: entry.func(CANDIDATE, entry.args[1]))
        return replace(best, accepts=Cases(1, And(inside, Equal(reached, found.value.total)), 0))

    return finish


def _checked(definition: Definition, finish: Finish) -> Finish:
    """A kind that is convex or concave by definition must be so. The bounds on a supremum need that too."""

    def checked(found: Conjugate, cell: Cell, trace: Trace) -> Written:
        is_plain, settled = definition.kind is Kind.PLAIN, on_cell(definition, cell)
        trace.domains[definition] = natural_domain(settled, Setting.of(settled, cell))
        if not is_plain or found.value.total.has(Optimum):
            from symfdiv.convex.vector.convexity import may_jump, shape_steps

            try:
                trace.steps[:0] = shape_steps(definition, cell)
            except BadInput as fault:
                if is_plain:
                    raise Undecided("no rule applies, and the function is not convex") from fault
                raise
            if is_plain and found.maximiser and may_jump(without_indicator(settled), cell):
                raise Undecided("no rule applies, and the function may jump")
        if definition.kind is Kind.ENTROPY:
            trace.note("An entropy is concave, so this is about minus {}.", definition.name)
        return finish(found, cell, trace)

    return checked


def conjugate(definition: Definition) -> Result:
    name = f"{definition.name}*"
    head = definition.head(Kind.PLAIN, name, Argument(fresh("y t s", names_of(definition)), definition.size))
    return from_conjugate(definition, head, _checked(definition, lambda found, cell, trace: found.value))


def maximiser(definition: Definition) -> Result:
    y, i = fresh("y t s", names_of(definition)), fresh("i j", names_of(definition))
    head = definition.head(Kind.PLAIN, f"{definition.variable}*", Argument(y, definition.size), label=i)
    finish = best_entry(definition, definition.body, y, "maximiser")
    return from_conjugate(definition, head, _checked(definition, finish), i)
