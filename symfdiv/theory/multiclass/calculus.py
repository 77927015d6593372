"""The conjugate of a function of a vector, and its maximiser."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

from sympy import Expr, Symbol, Tuple, ceiling, floor, oo

from symfdiv.convex.vector import conjugate as rules
from symfdiv.convex.vector.attempts import attempt
from symfdiv.convex.vector.closure import without_indicator
from symfdiv.convex.vector.domains import natural_domain
from symfdiv.convex.vector.problem import Conjugate, Problem
from symfdiv.convex.vector.rules.separable import best_by_entries
from symfdiv.convex.vector.setting import Setting, names_of, on_cell
from symfdiv.convex.writing import Written
from symfdiv.exact.cells import Cell
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.model.conditions import FALSE, TRUE, And, AtMost, Comparison, Condition, Equal, Less, Or, conjuncts
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.nodes import Abs, Cases, Entry, ForAll, K, MaxOver, Optimum
from symfdiv.model.result import CANDIDATE, Result
from symfdiv.model.terms import fresh, substitute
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


def best_entry(definition: Definition, total: Expr, dual: Symbol, index: Symbol, noun: str) -> Finish:
    """The maximiser. `total` is the function, or the entropy, by substitution; any point that attains is accepted."""

    def finish(found: Conjugate, cell: Cell, trace: Trace) -> Written:
        best = found.maximiser
        if best is None:
            raise Undecided(f"no rule gives the {noun}")
        problem, inner, beyond = rules.problem_of(definition, dual, cell, index), best.total, FALSE
        if found.value.domain != TRUE:
            best, beyond = _within(best, found.value.domain, problem, noun, trace)
        if not found.ties:
            return best if beyond == FALSE else replace(best, accepts=Cases(1, beyond, 0))
        trace.note("Where the {} is not unique, this is the one of least norm.", noun)
        sense = 1 if definition.kind is Kind.ENTROPY else -1
        is_endless = inner.has(oo, -oo)
        product = Cases(0, Equal(problem.score, 0) if is_endless else FALSE, problem.entry * problem.score)
        objective = problem.summed(product) + sense * total
        parts = Tuple(objective, rules.feasible_set(definition, problem.j, cell))
        reached, inside = with_entries(parts, problem.x, lambda entry: entry.func(CANDIDATE, entry.args[1]))
        return replace(best, accepts=Cases(1, And(inside, Equal(reached, found.value.total)), 1, beyond, 0))

    return finish


def _within(best: Written, domain: Condition, problem: Problem, noun: str, trace: Trace) -> tuple[Written, Condition]:
    """The maximiser where the supremum may be infinite, and what else a claim may say at such a point."""
    claimed, j, size = Entry(CANDIDATE, problem.j), problem.j, problem.size
    if (limits := attempt(partial(best_by_entries, problem), ())) is not None:
        trace.note("Outside the domain nothing is best. The values there are what better and better points tend to.")
        beyond, own = limits.total, substitute(limits.total, {problem.index: j})
        said = ForAll(j, Or(Equal(claimed, oo), Equal(claimed, own)), size)
    else:
        trace.note("Outside the domain there is no {}. Every entry is then given as {}.", noun, oo)
        beyond, said = oo, Equal(MaxOver(j, Abs(claimed), TRUE, size), oo)
    return Written(best.body, domain, Cases(best.total, domain, beyond)), And(domain.negated(), said)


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
    finish = best_entry(definition, definition.body, y, i, "maximiser")
    return from_conjugate(definition, head, _checked(definition, finish), i)
