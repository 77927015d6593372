"""A loss that ignores a shift of all scores has the same least risk when one class's score is fixed."""

from dataclasses import replace

from sympy import Expr, oo

from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import TRUE, And, Equal, Or
from symfdiv.model.nodes import Cases, Entry
from symfdiv.model.result import step
from symfdiv.model.terms import substitute
from symfdiv.theory.multiclass.risks.problem import CENTRED, Link, Problem, Solution
from symfdiv.theory.multiclass.risks.search import solutions

RANK = 82


def solve(problem: Problem) -> Solution | None:
    loss, i = problem.loss, problem.i
    if not isinstance(loss.domain, Equal) or loss.label in symbols_of(loss.domain):
        return None
    entry, level = sorted(loss.domain.args, key=lambda side: loss.variable not in symbols_of(side))
    if not isinstance(entry, Entry) or loss.variable in symbols_of(level) or not problem.ignores_shifts():
        return None
    found, m = next(solutions(problem.with_loss(domain=TRUE)), None), entry.args[1]
    if found is None:
        return None

    def fixed(term: Expr) -> Expr:
        return substitute(term, {i: m})

    def link() -> Link | None:
        best = found.link()
        if best is None or best.notes != (CENTRED,):  # among several best decisions, a shift changes which is least
            return None
        body = problem.tidy(best.body - fixed(best.body) + level)
        endless = Or(*(And(Equal(best.total, end), Equal(fixed(best.total), end)) for end in (oo, -oo)))
        return Link(body, Cases(level, Equal(i, m), body, endless, best.total - fixed(best.total) + level))

    opening = step("reference class", "A shift of all scores changes no loss, so we may leave out {}.", loss.domain)
    return replace(found, steps=(opening, *found.steps), link=link, is_canonical=False)
