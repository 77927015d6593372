"""A loss phi(a_y - max_{j != y} a_j) with phi nonincreasing, such as the zero-one and Crammer-Singer losses.

If the top score leads by t, every other class has a margin of at most -t, and exactly -t if the others tie. The lead is
best given to the likeliest class, so H(p) is the infimum over t >= 0 of x phi(t) + (1 - x) phi(-t), at x = max p.
"""

from dataclasses import replace

from sympy import Basic, S, Symbol, oo

from symfdiv.convex.agreement import is_spelling
from symfdiv.convex.profile import Profile
from symfdiv.convex.reading import UNIT, profile_of
from symfdiv.convex.writing import Written, written
from symfdiv.exact.cells import Cell, by_cases, leaves
from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import FALSE, TRUE, AtLeast, AtMost, Equal
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Abs, Binder, Cases, Entry, ForAll, Max, MaxOver, Min, MinOver, Sorted
from symfdiv.model.result import step
from symfdiv.model.terms import rebuild, substitute
from symfdiv.theory.binary.entropy import risk_of
from symfdiv.theory.derivation import Trace
from symfdiv.theory.multiclass.risks.problem import SHORT, Link, Problem, Solution
from symfdiv.theory.multiclass.risks.separation import label_tests
from symfdiv.theory.multiclass.risks.shapes import moves

RANK = 40

_OWN, _RIVAL, _OTHER = Symbol("#own"), Symbol("#rival"), Symbol("#other")


def solve(problem: Problem) -> Solution | None:
    loss, t, x, cell = problem.loss, problem.t, problem.x, problem.cell
    if not loss.body.has(MaxOver, MinOver, Sorted, ForAll) or loss.real != TRUE:
        return None
    if (total := problem.total) is None:
        return None
    pair = _in_two_scores(loss.body, problem)
    if symbols_of(pair) & {loss.variable, loss.label}:
        return None
    body = substitute(pair, {_OWN: t, _RIVAL: S.Zero})
    typed = Definition(Kind.PLAIN, "", (Argument(_OWN),), pair)
    if not is_spelling(typed, substitute(body, {t: _OWN - _RIVAL}), [_RIVAL, _OWN], TRUE, cell):
        return None
    reach = S.One if problem.is_score else oo
    phi = Definition(Kind.MARGIN, "phi", (Argument(t),), body, domain=AtMost(Abs(t), 1) if problem.is_score else TRUE)
    profile = profile_of(phi, cell)
    if 1 in moves(profile, -reach, reach):
        return None
    least = risk_of(phi, x, cell, Trace(), AtLeast).least(x)
    own = Entry(problem.p, problem.i)
    top = problem.over(MaxOver, own)
    found = written(-least.value, -oo, UNIT)
    shown, domain, whole = (
        problem.lettered(substitute(part, {x: top})) for part in (found.body, found.domain, found.total)
    )
    template = (
        "The loss is {}, which never rises with the lead {} of the true class over the best other one. So the "
        "likeliest class, of probability {}, should lead by some {}, and the others should tie. The risk is then {}."
    )
    objective = x * body + (1 - x) * substitute(body, {t: -t})
    opening = step(
        "top score", template, written(profile).body, t, Equal(x, problem.lettered(top)), AtLeast(t, 0), objective
    )

    def link() -> Link:
        best = least.optimiser()  # x is never 0, so the value there may as well continue the first piece
        lead = written(replace(best, values=(best.limit(1, -1), *best.values[1:])), None, UNIT)
        mean, first = total / problem.size, problem.first_of(Equal(own, top))
        parts = (mean + substitute(part, {x: top}) * (first - 1 / problem.size) for part in (lead.body, lead.total))
        shown, exact = map(problem.lettered, parts)
        return Link(shown, exact, (SHORT,), has_limits=True)

    return Solution(Written(shown, domain, whole), (opening, *least.steps(t, sense=-1)), link)


def _in_two_scores(term: Basic, problem: Problem) -> Basic:
    """The term in the true class's score and the best other score, as far as it depends on those alone."""
    loss = problem.loss
    a, y = loss.variable, loss.label
    if term == Entry(a, y):
        return _OWN
    if term == Sorted(a, 1):
        return Max(_OWN, _RIVAL)
    if isinstance(term, ForAll):
        index, condition, size = term.args
        return Equal(_in_two_scores(MinOver(index, Cases(1, condition, 0), TRUE, size), problem), 1)
    if not isinstance(term, MaxOver | MinOver) or term.size != loss.size:
        return term if isinstance(term, Binder) else rebuild(term, lambda arg: _in_two_scores(arg, problem))
    join = Max if isinstance(term, MaxOver) else Min
    whole = Cases(term.body, term.condition, -join.direction * oo)
    own, other = (substitute(whole, label_tests(term, truth, y)) for truth in (TRUE, FALSE))
    other = substitute(_in_two_scores(other, problem), {Entry(a, term.variable): _OTHER})
    if symbols_of(other) & {a, y, term.variable}:
        raise Undecided("the loss depends on more than two scores")

    def directions(cell: Cell) -> set[int]:
        return moves(Profile.of(lambda part: part.smooth(other), _OTHER, cell))

    if any(-join.direction in leaf.outcome for leaf in leaves(by_cases(directions, [_RIVAL, _OWN], problem.cell))):
        raise Undecided("the extremum is not at the best other score")
    return join(_in_two_scores(substitute(own, {term.variable: y}), problem), substitute(other, {_OTHER: _RIVAL}))
