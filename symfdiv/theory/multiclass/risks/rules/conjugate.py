"""A loss c (G(a) - a_y) + b_y with c > 0 has the entropy <p, b> - c G*(p)."""

from sympy import Add, Basic, Mul, S, exp, log

from symfdiv.convex.vector.conjugate import conjugate
from symfdiv.convex.vector.domains import holds_inside, natural_domain
from symfdiv.convex.vector.setting import Setting
from symfdiv.convex.writing import Written
from symfdiv.exact import indexed
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.exact.indexed.normal import NOT_REAL
from symfdiv.exact.region import is_infinite, symbols_of
from symfdiv.model.conditions import TRUE, And, conjuncts
from symfdiv.model.definition import Kind
from symfdiv.model.nodes import Entry, ForAll, Optimum
from symfdiv.model.result import step
from symfdiv.model.terms import rebuild, substitute, unname
from symfdiv.theory.multiclass.risks.problem import LEAST_NORM, Link, Problem, Solution
from symfdiv.theory.multiclass.risks.separation import with_total

RANK = 90


def solve(problem: Problem) -> Solution | None:
    loss, p, i, cell = problem.loss, problem.p, problem.i, problem.cell
    a, y, space = loss.variable, loss.label, problem.space
    if y in symbols_of(loss.real):
        problem = problem.with_loss(domain=problem.domain, real=TRUE)
    if problem.is_score or y in symbols_of(problem.loss.domain):
        return None
    for body in (_opened(loss.body), indexed.normalised(loss.body, indexed.Space.of(loss, cell))):
        rest, own = body.expand(deep=False).as_independent(y, as_Add=True)
        offset, own = own.as_independent(a, as_Add=True)
        scale = (-own / Entry(a, y)).expand()
        if not symbols_of(scale) & {a, y} and indexed.known_sign(scale, problem.space) == 1:
            break
    else:
        return None
    function = problem.with_loss(kind=Kind.PLAIN, name="G", body=rest / scale, label=None, classes=None).loss
    dual = conjugate(function, p, cell)
    if dual.value.total.has(Optimum) or dual.assumptions != TRUE:
        return None
    linear = problem.tidy(problem.sum(substitute(Entry(p, y) * offset, {y: i})))
    cuts = [
        part
        for part in conjuncts(unname(dual.value.domain))
        if isinstance(part, ForAll) or not holds_inside(part, space)
    ]
    stated = problem.as_entropy(dual.value.body, And(*cuts))
    domain = natural_domain(stated, Setting.of(stated, cell))
    # A domain that only touched the simplex would give values there that are no limits from inside.
    if not holds_inside(with_entries(domain, p, lambda _: 1 / problem.size), space):
        return None
    body = problem.tidy(linear - scale * unname(dual.value.body))
    if body.has(*NOT_REAL):  # the simplex lies on the edge of the conjugate's domain
        inside = {part: TRUE for part in dual.value.total.atoms(ForAll) if holds_inside(part, space)}
        body = problem.tidy(indexed.normalised(linear - scale * substitute(dual.value.total, inside), problem.space))
    if body.has(*NOT_REAL):
        return None
    entropy = Written(body, with_total(unname(domain), stated, S.One), linear - scale * dual.value.total)
    template = (
        "The part of the loss that depends on both the scores and the label is {}. So the least risk is {} minus {} "
        "times the conjugate of {} at {}."
    )
    opening = step("conjugate", template, own, linear, scale, function.body, p)

    def link() -> Link | None:
        found = conjugate(function, p, cell, i)
        notes = (LEAST_NORM,) * found.ties
        if found.maximiser is None or found.maximiser.total.has(Optimum):
            return None
        body = problem.tidy(unname(found.maximiser.body))
        if body.has(*NOT_REAL) or any(map(is_infinite, Add.make_args(indexed.normalised(body, problem.space)))):
            return None
        return Link(body, found.maximiser.total, notes)

    return Solution(entropy, (opening, *dual.steps), link)


def _opened(term: Basic) -> Basic:
    """log(exp(u)/v) as u - log(v)."""
    term = rebuild(term, _opened)
    powers = [part for part in Mul.make_args(term.args[0]) if isinstance(part, exp)] if isinstance(term, log) else []
    return Add(*(power.args[0] for power in powers), -log(Mul(*powers) / term.args[0])) if powers else term
