"""A loss f(r) of the true class's rank r = #{j: a_j >= a_y}, such as the top-m error, with f nondecreasing.

A tie only raises ranks, so the best scores are distinct and in the order of p. Hence H(p) = sum_i f(i) p_(i).
"""

from sympy import Basic, S, Symbol, Tuple

from symfdiv.convex.reading import profile_of
from symfdiv.convex.writing import Written
from symfdiv.exact.region import is_infinite, symbols_of
from symfdiv.model.conditions import FALSE, TRUE, And, AtLeast, AtMost, Comparison, Equal, Less, Or
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.nodes import Binder, Cases, Entry, Sorted, SumOver
from symfdiv.model.result import step
from symfdiv.model.sentence import say
from symfdiv.model.terms import rebuild, substitute
from symfdiv.theory.multiclass.risks.problem import Link, Problem, Solution
from symfdiv.theory.multiclass.risks.separation import label_tests
from symfdiv.theory.multiclass.risks.shapes import moves

RANK = 45


def solve(problem: Problem) -> Solution | None:
    loss, r, i = problem.loss, problem.t, problem.i
    if problem.total is None:
        return None
    f, real = _in_rank(Tuple(loss.body, loss.real), problem, r)
    if (symbols_of(f) | symbols_of(real)) & {loss.variable, loss.label} or f.has(Binder):
        return None
    profile = profile_of(Definition(Kind.LOSS, "f", (Argument(r),), f, domain=AtLeast(r, 1), real=real), problem.cell)
    if -1 in moves(profile, S.One) or any(map(is_infinite, profile.values + profile.pieces[1:])):
        return None
    (scale, weight), condition = substitute(f, {r: i}).as_independent(i, as_Add=False), TRUE
    if isinstance(weight, Cases) and weight.args[2:] == (0,):
        weight, condition = weight.args[:2]
    body = scale * problem.lettered(problem.over(SumOver, weight * Sorted(problem.p, i), condition))
    template = (
        "The loss is {}, where {} counts the scores that are at least that of the true class. It never falls as that "
        "rank rises, so the scores should be distinct and in the order of {}. The risk is then {}."
    )
    return Solution(
        Written(body, TRUE, body),
        (step("rank", template, f, r, problem.p, body),),
        lambda: None if problem.is_score else _link(problem),
    )


def _link(problem: Problem) -> Link:
    """A class scores the number of classes that it beats; of two equally likely ones, the first wins."""
    i, j, size = problem.i, problem.symbol("j l m"), problem.size
    own, other = Entry(problem.p, i), Entry(problem.p, j)
    beaten = Or(Less(other, own), And(Equal(other, own), Less(i, j)))
    scores = SumOver(j, Cases(1, beaten, 0), TRUE, size) - (size - 1) / 2 + (problem.free_total or S.Zero) / size
    return Link(scores, scores, (say("Any distinct scores in the order of the probabilities are as good as these."),))


def _in_rank(term: Basic, problem: Problem, r: Symbol) -> Basic:
    a, y = problem.loss.variable, problem.loss.label
    if isinstance(term, SumOver) and term.size == problem.size:
        whole = Cases(term.body, term.condition, 0)
        own, other = (substitute(whole, label_tests(term, truth, y)) for truth in (TRUE, FALSE))
        rival = Entry(a, term.variable)
        counted = (Cases(1, AtLeast(rival, Entry(a, y)), 0), Cases(1, AtMost(Entry(a, y), rival), 0))
        return r - int(own == 0) if other in counted and own in (0, other) else term
    if isinstance(term, Comparison):
        own, other = term.args if term.lhs == Entry(a, y) else term.args[::-1]
        above = term.holds_for(1 if term.lhs == own else -1)
        is_rank = isinstance(other, Sorted) and other.args[0] == a and other.args[1].is_Integer
        if own == Entry(a, y) and is_rank and term.holds_for(0) != above and term.holds_for(1) != term.holds_for(-1):
            return (Less if above else AtLeast)(r, other.args[1])
    return term if isinstance(term, Binder) else rebuild(term, lambda arg: _in_rank(arg, problem, r))
