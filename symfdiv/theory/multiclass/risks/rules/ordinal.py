"""Losses of ordered classes, which judge each event `y <= m` by one binary loss (Epstein, 1969).

If the best binary decisions fit together, the entropy is the weighted sum of the binary entropies of those events. Free
scores always do. Predicted probabilities must rise with m, as they do if the binary rule is proper, or more generally
if a higher prediction favours the event.
"""

from collections.abc import Callable
from dataclasses import replace

from sympy import Expr, Integer, S, Tuple, factor_terms, oo

from symfdiv.convex.reading import UNIT
from symfdiv.convex.support import Support
from symfdiv.convex.writing import Written, written
from symfdiv.exact.region import is_infinite, symbols_of
from symfdiv.exact.tidying import shortest
from symfdiv.model.conditions import TRUE, And, AtMost, Equal, Greater, Or, Unequal, conjuncts
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.nodes import Cases, Entry, SumOver
from symfdiv.model.result import Step, step
from symfdiv.model.terms import fresh, substitute, write_out
from symfdiv.theory.binary.entropy import risk_of
from symfdiv.theory.derivation import Trace
from symfdiv.theory.multiclass.risks.cuts import ABOVE, BELOW, CUT, SCORE, Cuts, cuts_of
from symfdiv.theory.multiclass.risks.problem import Link, Problem, Solution, notes_on
from symfdiv.theory.multiclass.risks.rules import proper
from symfdiv.theory.multiclass.risks.shapes import moves

RANK = 62


def solve(problem: Problem) -> Solution | None:
    found = cuts_of(problem.loss)
    if found is None:
        return None
    if not problem.is_score:
        return _of_scores(problem, found)
    part = _binary_rule(problem.loss, found)
    return _of_proper_rule(problem, found, part) or _of_monotone_rule(problem, found, part)


def binary_part(rule: Definition) -> Definition | None:
    """The s with S(q, y) = sum_m w_m s(q_1 + ... + q_m, [y <= m]) and w > 0, as a rule of two classes."""
    found = cuts_of(rule) if rule.kind is Kind.SCORE and rule.size != 2 else None
    return None if found is None else _binary_rule(rule, found)


def cuts(part: Definition) -> Step:
    template = "The rule scores each event that the class is at most m by {}, and those events fix the prediction."
    return step("ordered classes", template, part)


def _binary_rule(rule: Definition, found: Cuts) -> Definition:
    q, y = rule.variable, rule.label
    yes, no, if_yes, if_no = substitute(Tuple(*found.losses, *found.real), {BELOW: Entry(q, 1), ABOVE: Entry(q, 2)})
    return replace(
        rule,
        arguments=(Argument(q, Integer(2), probability=True),),
        classes=Integer(2),
        body=yes * Cases(1, Equal(y, 1), 0) + no * Cases(1, Equal(y, 2), 0),
        real=And(
            *(Or(test(y, 1), part) for test, real in ((Unequal, if_yes), (Equal, if_no)) for part in conjuncts(real))
        ),
        least_size=2,
    )


def _mass(problem: Problem, cut: Expr, side: type = AtMost) -> Expr:
    """The probability of the classes on one side of the cut."""
    j = fresh("j l", {problem.p, *problem.parameters, *symbols_of(cut)})
    return SumOver(j, Entry(problem.p, j), side(j, cut), problem.size)


def _over_cuts(problem: Problem, found: Cuts, height: Callable[[Expr], Expr]) -> Expr:
    m = fresh("m n", {problem.p, *problem.parameters})
    return SumOver(m, substitute(found.weight, {CUT: m + found.shift}) * height(m), TRUE, problem.size - 1)


def _of_proper_rule(problem: Problem, found: Cuts, part: Definition) -> Solution | None:
    binary = proper.solve(Problem.of(part, problem.p, problem.cell))
    if binary is None:
        return None
    first, second = Entry(problem.p, 1), Entry(problem.p, 2)
    height = write_out(binary.entropy.body, {})
    if height.is_polynomial(first, second):
        height = shortest(height, factor_terms(substitute(height, {second: 1 - first}).expand()))
    body = _over_cuts(
        problem, found, lambda m: substitute(height, {first: _mass(problem, m), second: _mass(problem, m, Greater)})
    )

    def link() -> Link | None:
        best = binary.link()
        return best if best and best.body == Entry(problem.p, problem.i) else None

    return Solution(problem.entropy(body + found.idle), (cuts(part), *binary.steps), link)


def _of_monotone_rule(problem: Problem, found: Cuts, part: Definition) -> Solution | None:
    risk = risk_of(part, problem.x, problem.cell, Trace())
    inside = (*risk.b.pieces[1:-1], *risk.b.values)
    if any(map(is_infinite, inside)) or risk.b.knots[:1] + risk.b.knots[-1:] != UNIT:
        return None
    if -1 in moves(risk.a, *UNIT):
        return None
    least = risk.least(problem.x)
    text = "A higher prediction favours the event, so the best one rises with its probability, as the cuts need."
    steps = (cuts(part), *least.steps(risk.b.x, sense=-1), step("monotone predictions", text))
    return Solution(_entropy(problem, found, least, found.idle), steps)


def _entropy(problem: Problem, found: Cuts, least: Support, idle: Expr) -> Written:
    height = written(-least.value, -oo, UNIT)

    def summed(term: Expr) -> Expr:
        return idle + _over_cuts(problem, found, lambda m: substitute(term, {problem.x: _mass(problem, m)}))

    return Written(summed(height.body), TRUE, summed(height.total))


def _of_scores(problem: Problem, found: Cuts) -> Solution | None:
    if And(*found.real) != TRUE:
        return None
    t, x, i = problem.t, problem.x, problem.i
    yes, no, idle = substitute(Tuple(*found.losses, found.idle), {SCORE: t})
    least, alone = problem.binary(yes, no), problem.binary(idle, idle)
    if any(map(is_infinite, (*least.value.pieces[1:-1], *least.value.values, *alone.value.values))):
        return None

    def link() -> Link:
        best, at = written(least.optimiser(), None, UNIT), {x: _mass(problem, i - found.shift)}
        is_idle, free = Equal(i, 1 if found.shift else problem.size), alone.optimiser().at(S.Half)
        shown, exact = (Cases(free, is_idle, substitute(part, at)) for part in (best.body, best.total))
        return Link(shown, exact, notes_on(least, alone))

    template = "Each score has one cut to itself. If the classes below the cut have probability {}, its risk is {}."
    steps = (step("ordered classes", template, x, x * yes + (1 - x) * no), *least.steps(t, sense=-1))
    return Solution(_entropy(problem, found, least, -alone.value.at(S.Half)), steps, link)
