"""The proper scoring rule of an entropy on the simplex: S(q, y) = H(q) + <grad H(q), e_y - q>."""

from dataclasses import replace

from sympy import Add, Basic, Expr, S, Symbol, oo

from symfdiv.convex import polyhedral
from symfdiv.convex.vector.closure import closed
from symfdiv.convex.vector.setting import Setting, names_of
from symfdiv.convex.writing import Written
from symfdiv.exact.cells import Cell
from symfdiv.exact.indexed import Space, tidy
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.exact.indexed.gradient import bends
from symfdiv.exact.indexed.normal import NOT_REAL, sealed
from symfdiv.exact.indexed.space import KINKS
from symfdiv.exact.region import is_infinite, symbols_of
from symfdiv.exact.tidying import cost, shortest
from symfdiv.model.conditions import TRUE, And, AtLeast, AtMost, Equal, Or
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import Undecided
from symfdiv.model.limits import MAX_WRITTEN_CLASSES
from symfdiv.model.nodes import Cases, Entry, ForAll, MaxOver, Min, MinOver, Optimum, Root, Sorted, SumOver, Supremum
from symfdiv.model.result import CANDIDATE, Result, step
from symfdiv.model.sentence import say
from symfdiv.model.terms import coordinates, fresh, substitute, write_out
from symfdiv.theory.binary.entropy import LOSSES
from symfdiv.theory.derivation import NoResult, Trace, new_symbol
from symfdiv.theory.multiclass.chaining import from_entropy
from symfdiv.theory.multiclass.entropy import entropy_of
from symfdiv.theory.multiclass.risks.problem import UNATTAINED, Link, Problem
from symfdiv.theory.multiclass.risks.search import attempt, solutions
from symfdiv.theory.multiclass.slopes import at_apexes, by_intervals, by_label, has_kinks, slope_of

_LONG = 30
_RULE = "entropy to scoring rule"
_ONE_OF_THEM = say("At a kink of H every supergradient gives a proper rule; this is one of them.")


def score(definition: Definition) -> Result:
    q = definition.variable if definition.kind is Kind.SCORE else new_symbol("q r", definition)
    y = fresh("y c", names_of(definition) - {definition.variable, definition.label} | {q})
    head = definition.head(Kind.SCORE, "S", Argument(q, definition.classes, probability=True), label=y)

    def work(shown: Definition, total: Expr, cell: Cell, trace: Trace) -> Written:
        if shown.body is -oo:
            raise NoResult("the entropy is -oo everywhere, so it has no scoring rule")
        is_implicit = shown.body.has(Optimum, Root) and definition.kind in LOSSES
        if is_implicit and (rule := _of_best_decision(definition, shown, q, y, cell, trace)):
            return rule
        entropy, total = shown.given({shown.variable: q}), substitute(total, {shown.variable: q})
        trace.step(_RULE, "The rule is the tangent of H at {}, read off at the vertex of label {}.", q, y)
        rule = _piecewise_linear(entropy, total, y, trace) or _tangent(entropy, total, head, cell, trace)
        return _respelled(rule, definition, head, cell) if definition.kind in LOSSES else rule

    return from_entropy(entropy_of(definition), head, work)


def _of_best_decision(
    definition: Definition, entropy: Definition, q: Symbol, y: Symbol, cell: Cell, trace: Trace
) -> Written | None:
    """The risk of the best decision for q is a plane that touches H at q, and lies above it."""
    problem = Problem.of(definition, q, cell)
    loss = problem.loss.given({problem.loss.label: y})
    reason = step(_RULE, "That is the loss of the best decision for {}.", q)
    if entropy.body.has(Optimum):
        rule = problem.at_best_decision(loss.body)
        trace.steps.append(reason)
        trace.notes += (UNATTAINED, _ONE_OF_THEM)
        return Written(rule, TRUE, rule)
    best = _best_decision(problem)
    if not best or best.notes or not problem.is_score or loss.body.has(Sorted) or entropy.domain != TRUE:
        return None
    trace.steps.append(reason)
    body, total = (
        _at_decision(problem, loss.body, best.body),
        _at_decision(problem, closed(loss, cell).total, best.total),
    )
    return Written(problem.lettered(body), TRUE, problem.lettered(total))


def _respelled(rule: Written, loss: Definition, head: Definition, cell: Cell) -> Written:
    """Where H is smooth it has one tangent. So a long one may be written as the loss of the best decision."""
    q, body = head.variable, rule.body
    if cost(body) < _LONG or rule.domain != TRUE or not _is_smooth(body, q) or loss.body.has(Sorted):
        return rule
    problem = Problem.of(loss, q, cell)
    best = _best_decision(problem)
    if best is None or not _is_smooth(best.body, q):
        return rule
    other = _at_decision(problem, substitute(problem.loss.body, {problem.loss.label: head.label}), best.body)
    options = (problem.lettered(other), problem.tidy(other))
    return replace(rule, body=shortest(body, *(option for option in options if not option.has(*NOT_REAL))))


def _is_smooth(term: Basic, q: Symbol) -> bool:
    """Whether it is written without infinite values, and without kinks in q."""
    if isinstance(term, (*KINKS, MaxOver, MinOver, Sorted)) and q in symbols_of(term):
        return False
    return not is_infinite(term) and all(
        _is_smooth(arg, q) for arg in term.args[: 3 if isinstance(term, Root) else None]
    )


def _best_decision(problem: Problem) -> Link | None:
    solution = next(solutions(problem), None)
    return None if solution is None else attempt(problem, solution.link)


def _at_decision(problem: Problem, term: Expr, entries: Expr) -> Expr:
    variable, i = problem.loss.variable, problem.i
    return with_entries(sealed(term), variable, lambda entry: substitute(entries, {i: entry.args[1]}))


def _piecewise_linear(entropy: Definition, total: Expr, y: Symbol, trace: Trace) -> Written | None:
    q, size = entropy.variable, entropy.length
    if not size.is_Integer or size > MAX_WRITTEN_CLASSES:
        return None
    x = coordinates(q, int(size))
    body, domain = (write_out(part, {q: x}) for part in (entropy.body, entropy.domain))
    hull, corners = polyhedral.concave_hull(body, x, domain, q), None
    if hull is not None:
        corners = polyhedral.corners(body, x, And(polyhedral.simplex(x), domain))
    if hull is None or corners is None:
        return None
    best = polyhedral.least_slope(hull)
    trace.steps += best.steps
    trace.note("At a kink of H every supergradient gives a proper rule; this is the one of least norm.")
    above = (AtLeast(_mean(point), value) for point, value in corners)
    accepts = Cases(1, And(Equal(_mean(tuple(Entry(q, n + 1) for n in range(int(size)))), total), *above), 0)
    return Written(best.at(y), hull.domain, Cases(best.at(y), hull.domain, oo), accepts)


def _mean(weights: tuple[Expr, ...]) -> Expr:
    return Add(*(Cases(0, Equal(weight, 0), weight * Entry(CANDIDATE, n + 1)) for n, weight in enumerate(weights)))


def _tangent(entropy: Definition, total: Expr, head: Definition, cell: Cell, trace: Trace) -> Written:
    q, y, size, space = entropy.variable, head.label, entropy.length, Space.of(entropy, cell)
    j = fresh("j l m", entropy.body.atoms(Symbol) | {y, *entropy.symbols})

    def tangent(piece: Expr) -> Expr:
        """That of a minimum is that of its least piece."""
        if isinstance(piece, Min) and 1 not in bends(piece, q, space):
            first, *rest = sorted(piece.args, key=cost)
            return Cases(tangent(first), AtMost(first, Min(*rest)), tangent(Min(*rest)))
        slope = slope_of(replace(entropy, body=piece), y, space)
        rule = tidy(sealed(piece + slope - _expected(substitute(slope, {y: j}), Entry(q, j), size)), space)
        return by_label(by_intervals(rule, space), y, space)

    def closure(body: Expr) -> Written:
        return closed(replace(head, body=body, domain=entropy.domain), cell)

    body, apexes = tangent(entropy.body), at_apexes(entropy.body, Setting.of(entropy, cell))
    kinked, rule = bool(apexes) or has_kinks(body, q), closure(body)
    for rest, where in apexes:
        rule = replace(rule, total=Cases(closure(tangent(rest)).total, where, rule.total))
    if not kinked and entropy.domain == TRUE:
        trace.step(_RULE, "On the boundary of the simplex it takes its limits from inside.")
        return replace(rule, accepts=_is_limit_or_above(rule.total, y, entropy, _is_supergradient(entropy, total, j)))
    if size == 2:
        raise Undecided("the entropy has kinks")
    if kinked:
        trace.notes.append(_ONE_OF_THEM)
    return replace(rule, accepts=_is_supergradient(entropy, total, j))


def _expected(slope: Expr, weight: Entry, size: Expr) -> Expr:
    """sum_j q_j slope_j. Where the slope sums over the events that hold j, their probabilities go inside that sum."""
    j = weight.args[1]
    scale, total = slope.as_independent(j, as_Add=False)
    if isinstance(total, SumOver) and j not in symbols_of(total.condition):
        factor, flag = total.body.as_independent(j, as_Add=False)
        if isinstance(flag, Cases) and flag.args[::2] == (1, 0):
            return scale * SumOver(total.variable, factor * SumOver(j, weight, flag.args[1], size), *total.args[2:])
    return SumOver(j, weight * slope, TRUE, size)


def _is_limit_or_above(score: Expr, y: Symbol, entropy: Definition, is_supergradient: Expr) -> Expr:
    """A label of probability 0 may have any higher score. Where two such labels meet, one may also have a lower one."""
    claimed, is_zero, size = Entry(CANDIDATE, y), Equal(Entry(entropy.variable, y), 0), entropy.length
    is_limit = ForAll(y, Or(Equal(claimed, score), And(is_zero, AtLeast(claimed, score))), size)
    if size == 2:
        return Cases(1, is_limit, 0)
    return Cases(1, is_limit, is_supergradient, AtLeast(SumOver(y, Cases(1, is_zero, 0), TRUE, size), 2), 0)


def _is_supergradient(entropy: Definition, total: Expr, j: Symbol) -> Expr:
    """The plane of the claimed scores touches H at q, and lies above it everywhere."""
    q, size, p = entropy.variable, entropy.length, fresh("p r", entropy.symbols)

    def at_p(term: Basic) -> Basic:
        return with_entries(term, q, lambda entry: entry.func(p, entry.args[1]))

    mean = SumOver(j, Cases(0, Equal(Entry(q, j), 0), Entry(q, j) * Entry(CANDIDATE, j)), TRUE, size)
    simplex = And(ForAll(j, AtLeast(Entry(p, j), 0), size), Equal(SumOver(j, Entry(p, j), TRUE, size), 1))
    excess = at_p(entropy.body) - SumOver(j, Entry(p, j) * Entry(CANDIDATE, j), TRUE, size)
    highest = Supremum(p, excess, And(simplex, at_p(entropy.domain)), size)
    return Cases(1, And(Equal(mean, total), AtLeast(S.Zero, highest)), 0)
