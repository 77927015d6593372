"""A loss w_y L(a, y) + b_y with w > 0 has the entropy <p, b> + m H(w p/m), where m = <w, p> and H is that of L."""

from dataclasses import replace

from sympy import Add, Basic, Expr, S, Symbol, oo

from symfdiv.convex.vector.scaling import scaled, scaled_condition
from symfdiv.convex.writing import Written
from symfdiv.exact import indexed, signs
from symfdiv.exact.indexed import Space, Vector
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.exact.region import is_infinite, symbols_of
from symfdiv.model.nodes import Binder, Entry, Named, Node, Sorted
from symfdiv.model.result import step
from symfdiv.model.terms import substitute, write_out
from symfdiv.theory.multiclass.risks.problem import Link, Problem, Solution
from symfdiv.theory.multiclass.risks.search import solutions

RANK = 92
_MASS = Symbol("#mass")


def solve(problem: Problem) -> Solution | None:
    loss, p, i, y = problem.loss, problem.p, problem.i, problem.loss.label
    offset, moving = loss.body.as_independent(loss.variable, as_Add=True)
    terms = [term.as_independent(loss.variable, as_Add=False) for term in Add.make_args(moving)]
    weight = terms[0][0] if len(terms) == 1 else terms[0][0].as_coeff_Mul()[1]
    if not all((factor / weight).is_Rational for factor, _ in terms) or moving == 0:
        return None
    if y not in symbols_of(weight) and not weight.has(Node):
        weight *= signs.sign(weight, problem.space.region)
    weight *= indexed.known_sign(weight, Space(problem.space.vectors, problem.space.region.within(y, S.Zero, oo))) or 0
    if (weight, offset) == (1, 0) or weight == 0:
        return None
    plain = Add(*(factor / weight * core for factor, core in terms))
    found = next(solutions(problem.with_loss(body=plain)), None)
    if found is None or is_infinite(found.entropy.body):
        return found and replace(found, is_canonical=False)
    linear = problem.tidy(problem.sum(substitute(Entry(p, y) * offset, {y: i})))
    template = "The loss is {} times {}, plus {}. The last term adds {} to the risk, whatever the decision."
    steps = (step("label weights", template, weight, plain, offset, linear), *found.steps)
    if y in symbols_of(weight):
        return _reweighted(problem, replace(found, steps=steps), weight, linear)
    body, total = (linear + weight * part for part in (found.entropy.body, found.entropy.total))
    return Solution(Written(body, found.entropy.domain, total), steps, found.link)


def _reweighted(problem: Problem, found: Solution, weight: Expr, linear: Expr) -> Solution | None:
    p, y, size = problem.p, problem.loss.label, problem.size
    share = substitute(weight * Entry(p, y), {y: problem.i})
    mass = problem.lettered(problem.sum(share))

    def tilted(term: Basic) -> Basic:
        if term.has(Sorted):
            return write_out(term, {p: tuple(entry / _MASS for entry in problem.each_class(share))})
        return with_entries(term, p, lambda entry: substitute(weight, {y: entry.args[1]}) * entry / _MASS)

    def put(term: Basic) -> Basic:
        is_repeated = term.count(_MASS) > 1 and term.has(Binder)
        return substitute(term, {_MASS: Named(problem.symbol("m M"), mass) if is_repeated else mass})

    if found.entropy.total.has(Sorted) and not size.is_Integer:
        return None
    cone = Space((Vector(p, size, S.Zero),), problem.space.region.within(_MASS, S.Zero, oo))
    body, domain, total = map(tilted, (found.entropy.body, found.entropy.domain, found.entropy.total))
    body, domain = put(scaled(_MASS, body, cone)), put(scaled_condition(_MASS, domain, cone))

    def link() -> Link | None:
        best = found.link()
        if best is None or best.total.has(Sorted):
            return None
        return replace(best, body=put(tilted(best.body)), total=put(tilted(best.total)), shares=None)

    closing = step(
        "label weights",
        "The weights turn {} into {}, and scale the risk by {}.",
        Entry(p, problem.i),
        share / mass,
        mass,
    )
    return Solution(Written(linear + body, domain, linear + put(_MASS * total)), (*found.steps, closing), link)
