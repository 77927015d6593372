"""A loss that ignores the length of the scores, as the cosine does, has the same least risk on the unit sphere."""

from dataclasses import replace

from sympy import Expr, S, Symbol, Tuple, oo

from symfdiv.exact import indexed
from symfdiv.exact.indexed import Space, Vector
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.model.conditions import FALSE, TRUE, Equal
from symfdiv.model.nodes import Abs, Entry, SumOver
from symfdiv.model.result import step
from symfdiv.model.sentence import say
from symfdiv.model.terms import substitute
from symfdiv.theory.multiclass.risks.problem import Link, Problem, Solution
from symfdiv.theory.multiclass.risks.search import solutions

RANK = 56
_SCALE = Symbol("#scale")


def solve(problem: Problem) -> Solution | None:
    loss, a = problem.loss, problem.loss.variable
    norms = [total for total in loss.body.atoms(SumOver) if _is_power_of_norm(total, problem)]
    if problem.is_score or loss.domain != TRUE or len({indexed.normalised(n, problem.space) for n in norms}) != 1:
        return None
    body, real = substitute(Tuple(loss.body, loss.real), dict.fromkeys(norms, S.One))
    if real != TRUE or substitute(loss.real, dict.fromkeys(norms, S.Zero)) != FALSE:
        return None
    space = Space((Vector(a, problem.size),), problem.space.region.within(_SCALE, S.Zero, oo))
    if not indexed.is_zero(with_entries(loss.body, a, lambda entry: _SCALE * entry) - loss.body, space):
        return None
    sphere = Equal(min(norms, key=str), 1)
    found = next(solutions(problem.with_loss(body=body, domain=sphere, real=TRUE)), None)
    opening = step("direction", "Scaling all scores changes no loss, so we may take {}.", sphere)

    def link() -> Link | None:
        best = found.link() if found else None
        return best and replace(best, notes=(say("The scores may be scaled by any positive number."),))

    return found and Solution(found.entropy, (opening, *found.steps), link)


def _is_power_of_norm(total: SumOver, problem: Problem) -> bool:
    base, power = total.body.as_base_exp()
    entry: Expr = Entry(problem.loss.variable, total.variable)
    is_even = base == Abs(entry) or (base == entry and power.is_even)
    return bool(is_even and power.is_positive and total.args[2:] == (TRUE, problem.size))
