"""A loss that sees the scores only through q_i = h(a_i)/sum_j h(a_j) is a scoring rule of q.

If h is positive and tends to 0 or to oo, q reaches the whole inside of the simplex. With h = exp that covers every loss
that ignores a shift of all scores.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from sympy import Add, Basic, Expr, Mul, S, Symbol, exp, log, oo

from symfdiv.convex.reading import profile_of
from symfdiv.exact import charts, indexed, signs
from symfdiv.exact.indexed import Space, Vector
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.exact.region import Region, symbols_of
from symfdiv.model.conditions import TRUE, Comparison, Condition, Equal
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Cases, Entry, Max, Sign, Sorted, SumOver
from symfdiv.model.result import step
from symfdiv.model.terms import rebuild, substitute
from symfdiv.theory.multiclass.risks.problem import CENTRED, LEAST_NORM, MISSED, SHORT, Link, Problem, Solution
from symfdiv.theory.multiclass.risks.search import solutions

RANK = 50
_SCALE = Symbol("#scale")


@dataclass(frozen=True)
class _Change:
    h: Expr
    """Of the score of class i."""
    put: Callable[[Basic], Basic]
    """Writes a term in q and the scale, given that h is their product."""
    back: Callable[[Link], Link | None] = lambda _: None


def solve(problem: Problem) -> Solution | None:
    loss = problem.loss
    if problem.free_total is None or loss.body.has(Sorted):
        return None
    problem = problem.with_loss(body=_natural_powers(loss.body, loss.variable))
    q, loss = problem.symbol("q r"), problem.loss
    space = Space((Vector.simplex(q, problem.size),), problem.space.region.within(_SCALE, S.Zero, oo))
    for change in _changes(problem, q):
        try:
            body = _unscaled(change.put(loss.body), problem, space)
            real = _condition(change.put(loss.real), problem, space)
        except Undecided:
            continue
        if (found := next(solutions(problem.as_score(q, body, real)), None)) is not None:
            template = (
                "The loss depends on the scores only through {}, which reaches every inner point of the simplex. "
            )
            share = Equal(Entry(q, problem.i), problem.lettered(change.h / problem.sum(change.h)))
            opening = step("normalised scores", template + "It is the scoring rule {}.", share, body)
            return Solution(
                found.entropy, (opening, *found.steps), partial(_link, found, change), conjugate=found.conjugate
            )
    return None


def _natural_powers(term: Basic, a: Symbol) -> Basic:
    """2^t as exp(t log 2)."""
    term = rebuild(term, lambda arg: _natural_powers(arg, a))
    if term.is_Pow and term.base.is_Rational and term.base > 0 and a in symbols_of(term.exp):
        return exp(term.exp * log(term.base))
    return term


def _link(found: Solution, change: _Change) -> Link | None:
    best = found.link()
    return best and change.back(best)


def _changes(problem: Problem, q: Symbol) -> Iterator[_Change]:
    a, y, i = problem.loss.variable, problem.loss.label, problem.i
    bodies = {substitute(part.body, {part.variable: i}) for part in problem.loss.body.atoms(SumOver)}
    for body in sorted(bodies, key=str):
        for power in sorted(body.atoms(exp), key=str):
            weight = Mul(*(f for f in Mul.make_args(body) if i in symbols_of(f) and not symbols_of(f) & {a, y}))
            terms = [term for term in Add.make_args(power.args[0].expand()) if i in symbols_of(term)]
            offset = Add(*(term for term in terms if not symbols_of(term) & {a, y}))
            rate = Add(*(term / Entry(a, i) for term in terms if a in symbols_of(term)))
            if rate != 0 and not symbols_of(rate) & {a, y, i} and indexed.known_sign(weight, problem.space) == 1:
                yield _exponential(problem, q, rate, offset + log(weight))
        h = substitute(body, {Entry(a, i): problem.t})
        if problem.loss.domain == TRUE and not symbols_of(h) & {a, y, i} and _reaches_every_ratio(h, problem):
            yield _Change(body, partial(_with_shares, a=a, h=partial(_at, h, problem.t), q=q))


def _at(h: Expr, t: Symbol, entry: Expr) -> Expr:
    return substitute(h, {t: entry})


def _with_shares(term: Basic, a: Symbol, h: Callable[[Expr], Expr], q: Symbol) -> Basic:
    for entry in term.atoms(Entry):
        if entry.args[0] == a and set(Mul.make_args(h(entry))) <= set(Mul.make_args(term)):
            return _SCALE * Entry(q, entry.args[1]) * _with_shares(term / h(entry), a, h, q)
    if isinstance(term, Cases | Sign) and a in symbols_of(term):
        raise Undecided("a jump may make a vanishing share better than a small one")
    return rebuild(term, lambda arg: _with_shares(arg, a, h, q))


def _reaches_every_ratio(h: Expr, problem: Problem) -> bool:
    if problem.t not in symbols_of(h):
        return False
    profile = profile_of(Definition(Kind.LOSS, "h", (Argument(problem.t),), h), problem.cell)
    values = [*zip(profile.pieces, profile.gaps, strict=True), *((v, profile.region) for v in profile.values)]
    if not all(_is_nonnegative(value, region, problem) for value, region in values):
        return False
    curved = (n for n, piece in enumerate(profile.pieces) if problem.t in symbols_of(piece))
    return any(profile.limit(n, side) in (0, oo) for n in curved for side in (-1, 1))


def _is_nonnegative(value: Expr, region: Region, problem: Problem) -> bool:
    if problem.t not in symbols_of(value):
        return signs.sign(value, region) >= 0
    return -1 not in charts.chart(value, problem.t, region).signs


def _exponential(problem: Problem, q: Symbol, rate: Expr, offset: Expr) -> _Change:
    a, i = problem.loss.variable, problem.i
    if not signs.sign(rate, problem.space.region):
        raise Undecided("the exponential is constant")

    def score(entry: Expr) -> Expr:
        return (log(Entry(q, entry.args[1])) + log(_SCALE) - substitute(offset, {i: entry.args[1]})) / rate

    def expanded(term: Basic) -> Basic:
        term = rebuild(term, expanded)
        return exp(term.args[0].expand(log=False)) if isinstance(term, exp) else term

    def back(best: Link) -> Link:
        shares = best.shares or best.body
        found, plain = (problem.centred_log(shares, exact, 1 / rate, -offset / rate) for exact in (best.total, shares))
        mean = problem.free_total / problem.size
        notes = (*best.notes, *[CENTRED] * (problem.loss.domain == TRUE))
        if best.body.has(Cases, Max):  # a share may vanish at any p, and no scores give that
            found, notes = replace(found, body=plain.total), (*(SHORT if n == LEAST_NORM else n for n in notes), MISSED)
        return replace(best, body=found.body + mean, total=found.total + mean, notes=notes, shares=None)

    return _Change(exp(rate * Entry(a, i) + offset), lambda term: expanded(with_entries(term, a, score)), back)


def _unscaled(term: Expr, problem: Problem, space: Space) -> Expr:
    plain = substitute(term, {_SCALE: S.One})
    if problem.loss.variable in symbols_of(term) or not indexed.is_zero(term - plain, space):
        raise Undecided("the loss depends on more than the normalised scores")
    return indexed.tidy(plain, space)


def _condition(condition: Condition, problem: Problem, space: Space) -> Condition:
    if not isinstance(condition, Comparison):
        return rebuild(
            condition, lambda part: _condition(part, problem, space) if isinstance(part, Condition) else part
        )
    gap = condition.lhs - condition.rhs
    sign = indexed.known_sign(indexed.normalised(gap, space), space)
    return TRUE if sign is not None and condition.holds_for(sign) else condition.func(_unscaled(gap, problem, space), 0)
