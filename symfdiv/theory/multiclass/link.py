"""The best decision of a loss with many classes; for an entropy or a generator, the best scores of its convex loss."""

from contextlib import suppress
from dataclasses import replace

from sympy import Basic, Expr, Mul, Symbol, expand_mul, factor_terms, oo

from symfdiv.convex.vector import optimiser
from symfdiv.convex.vector.domains import weak_form
from symfdiv.convex.writing import Written
from symfdiv.exact import indexed
from symfdiv.exact.cells import Cell
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.exact.region import is_infinite
from symfdiv.exact.tidying import shortest
from symfdiv.model.conditions import FALSE, TRUE, And, Condition, Equal, Greater, Less, Or
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Abs, Cases, Entry, ForAll, Optimum, Root, SumOver
from symfdiv.model.result import CANDIDATE, Form, Formula, Result, step
from symfdiv.model.sentence import say
from symfdiv.model.terms import fresh, substitute
from symfdiv.theory.binary.entropy import LOSSES
from symfdiv.theory.binary.maps import or_endless, probability
from symfdiv.theory.derivation import NoResult, Trace, derive, new_symbol
from symfdiv.theory.multiclass.chaining import continued
from symfdiv.theory.multiclass.entropy import entropy_of
from symfdiv.theory.multiclass.loss import loss as convex_loss
from symfdiv.theory.multiclass.risks.problem import CENTRED, LEAST_NORM, SHORT, UNATTAINED, Link, Problem, Solution
from symfdiv.theory.multiclass.risks.search import attempt, solutions
from symfdiv.theory.multiclass.risks.separation import has_jumps
from symfdiv.theory.multiclass.score import score


def link_of(definition: Definition) -> Result:
    if definition.kind not in LOSSES:
        return _of_entropy(definition)
    try:
        return _of_loss(definition)
    except _Canonical:
        return _of_entropy(definition)


class _Canonical(Exception):
    """The loss is the convex loss of its entropy."""


def _of_loss(definition: Definition) -> Result:
    p = probability(definition)
    i = fresh("i j l", definition.symbols | {p})

    def work(cell: Cell, trace: Trace) -> Written:
        problem = Problem.of(definition, p, cell)
        for solution in solutions(problem):
            if is_infinite(solution.entropy.body):
                raise NoResult("no decision is best: the risk is not bounded below at any probabilities")
            if solution.is_canonical:
                raise _Canonical
            if (best := attempt(problem, solution.link)) is not None:
                return _written(problem, solution, best, trace)
        entry = problem.at_best_decision(Entry(problem.loss.variable, i))
        trace.steps += (
            step("Bayes risk", "The least conditional risk is {}.", problem.least_risk),
            optimiser.LEAST_NORM,
        )
        trace.notes += (UNATTAINED, LEAST_NORM)
        return Written(entry, TRUE, entry, _accepts(problem, problem.least_risk))

    return derive((definition,), _head(definition, definition.variable, i), work)


def _written(problem: Problem, solution: Solution, best: Link, trace: Trace) -> Written:
    trace.steps += (*solution.steps, *best.steps)
    is_closed = not has_jumps(problem.loss) and weak_form(problem.domain) == problem.domain
    trace.notes += (note if is_closed or note != LEAST_NORM else SHORT for note in best.notes)
    accepts = _accepts(problem, solution.entropy.total)
    if CENTRED in best.notes:
        accepts = _or_endless(accepts, best.total)
    bounded = TRUE if best.has_limits else solution.entropy.domain
    if bounded != TRUE:
        trace.note("Outside the domain the risk is not bounded below, so no decision is best.")
    return Written(problem.lettered(best.body), bounded, Cases(problem.lettered(best.total), bounded, oo), accepts)


def _head(definition: Definition, decision: Symbol, i: Symbol) -> Definition:
    """A decision that has the name of the probabilities gets another."""
    p = probability(definition)
    name = new_symbol("q r" if definition.kind is Kind.SCORE else "a theta", definition) if decision == p else decision
    return definition.head(Kind.PLAIN, f"{name}*", Argument(p, definition.classes, probability=True), label=i)


def _accepts(problem: Problem, least: Expr) -> Expr:
    """1 if the candidate is a decision, and its risk is the least."""
    loss = problem.loss.given({problem.loss.variable: CANDIDATE})
    y, size = loss.label, loss.size
    risk = SumOver(y, Cases(Entry(problem.p, y) * loss.body, Greater(Entry(problem.p, y), 0), 0), TRUE, size)
    return Cases(1, And(substitute(problem.decisions, {problem.loss.variable: CANDIDATE}), Equal(risk, least)), 0)


def _or_endless(accepts: Expr, centred: Expr) -> Expr:
    return with_entries(accepts, CANDIDATE, or_endless) if centred.has(oo, -oo) else accepts


def _is_endless(score: Expr, side: int) -> Condition:
    """Where a score is oo (side 1), -oo (-1) or either (0), in terms of its own cases as far as they reach."""
    if not score.has(oo, -oo) or isinstance(score, Optimum):
        return FALSE
    if score.is_Add or (score.is_Mul and not side):
        return Or(*(_is_endless(part, side) for part in score.args))
    if score.is_Mul and (factor := score.args[0]).is_Rational:
        return _is_endless(Mul(*score.args[1:]), side if factor > 0 else -side)
    if isinstance(score, Cases):
        value, test, *rest = score.args
        here, elsewhere = _is_endless(value, side), _is_endless(Cases(*rest), side)
        return Or(And(test, here), elsewhere if here == TRUE else And(test.negated(), elsewhere))
    return Equal(score, side * oo) if side else Equal(Abs(score), oo)


def _trailing(endless: Condition, i: Symbol, j: Symbol, size: Expr) -> Condition:
    """The candidate's scores are infinitely far behind the others' at the classes i that meet the condition."""
    own, other = Entry(CANDIDATE, i), Entry(CANDIDATE, j)
    is_behind = And(Less(own, other), Or(Equal(own, -oo), Equal(other, oo)))
    return ForAll(i, ForAll(j, Or(endless.negated(), substitute(endless, {i: j}), is_behind), size), size)


def _of_entropy(definition: Definition) -> Result:
    """The loss -a_y + (-H)*(a) is least where -a is a supergradient of H, as the proper score is."""
    rule, entropy = score(definition), entropy_of(definition).formula
    if rule.formula is None or entropy is None:
        return rule
    shown, size = rule.formula.shown, rule.formula.shown.length
    if size.is_Integer and shown.body.has(Cases) and not shown.body.has(Optimum):
        with suppress(Undecided, _Canonical):  # at a kink, the scores of least norm need not be the rule's
            if (found := _through_loss(definition)).formula and found.formula.form is not Form.VARIATIONAL:
                return found
    p = probability(definition)
    a = definition.variable if definition.kind in LOSSES else new_symbol("a theta", definition)
    i, j = (fresh(names, {p, *definition.parameters}) for names in ("i l", "j m"))

    def at(term: Basic, index: Symbol) -> Basic:
        return substitute(term, {shown.variable: p, shown.label: index})

    def centred(term: Expr) -> Expr:
        return SumOver(j, at(term, j), TRUE, size) / size - at(term, i)

    head = _head(definition, a, i)
    space = indexed.Space.ambient(head)
    body = indexed.tidy(centred(shown.body), space)
    if not shown.body.has(Optimum, Root, Cases):  # what all labels share drops out, and a common factor stays outside
        own = factor_terms(expand_mul(shown.body).as_independent(shown.label, as_Add=True)[1])
        scale, own = own.as_independent(shown.label, as_Add=False)
        body = shortest(body, Mul(indexed.tidy(-at(scale, i), space), -centred(own)))
    head = replace(head, body=body, domain=at(shown.domain, i), assumptions=shown.assumptions)
    total, scores = centred(rule.formula.total), rule.formula.total
    height = substitute(entropy.total, {entropy.shown.variable: p})
    is_finite = not height.has(oo, -oo)  # where H is -oo, so may the scores of the classes that occur be
    if scores.has(oo, -oo):
        endless = _is_endless(scores, 0 if is_finite else 1)
        total = Cases(-oo, at(endless, i), total, ForAll(j, at(endless, j).negated(), size), oo)
        total = Cases(total, weak_form(head.domain), oo)
    mean = SumOver(j, Cases(Entry(p, j) * Entry(CANDIDATE, j), Greater(Entry(p, j), 0), 0), TRUE, size)
    level = height + mean
    accepts = rule.formula.accepts and with_entries(at(rule.formula.accepts, i), CANDIDATE, lambda entry: level - entry)
    if isinstance(accepts, Cases) and scores.has(oo, -oo) and not is_finite:
        unbounded = And(Equal(height, -oo), _trailing(at(endless, i), i, j, size))
        accepts = Cases(*accepts.args[:2], 1, unbounded, *accepts.args[2:])
    text = "The convex loss of H is least at the scores that are minus that rule at {}, up to a common constant."
    return replace(
        rule,
        formula=Formula(head, total, accepts and _or_endless(accepts, total)),
        notes=(*rule.notes, CENTRED, say("On the boundary of the simplex they are their limits from inside.")),
        steps=(*rule.steps, step("first-order condition", text, p)),
    )


def _through_loss(definition: Definition) -> Result:
    first = convex_loss(definition, shift=False)
    if first.formula is None:
        return first
    return continued(first, _of_loss(first.formula.shown))
