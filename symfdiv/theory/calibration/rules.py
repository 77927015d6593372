"""Sufficient conditions for calibration, for a given or a symbolic number of classes.

`proof_of` lists them all. Those in this file reduce a loss to a simpler one, or argue from its entropy.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from sympy import Add, Expr, Integer, Mul, S, Tuple, exp, log

from symfdiv.convex.vector.conjugate import problem_of
from symfdiv.convex.vector.rules.spelled_out import Roller
from symfdiv.exact import indexed, signs
from symfdiv.exact.indexed import Vector
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.exact.region import is_infinite, symbols_of
from symfdiv.model.conditions import TRUE
from symfdiv.model.nodes import Cases, Entry, K, Sorted, SumOver
from symfdiv.model.result import Step, step
from symfdiv.model.status import Status
from symfdiv.model.terms import substitute, write_out
from symfdiv.theory.calibration import exchange, separable
from symfdiv.theory.calibration.costs import Costs
from symfdiv.theory.calibration.findings import Proof
from symfdiv.theory.calibration.order import averaging, favours_top
from symfdiv.theory.calibration.strictness import Shape
from symfdiv.theory.calibration.tilt import tilted
from symfdiv.theory.derivation import weakest
from symfdiv.theory.multiclass.risks.problem import Problem
from symfdiv.theory.multiclass.risks.rules import ordinal, proper
from symfdiv.theory.multiclass.risks.search import attempt, solutions


def proof_of(problem: Problem) -> Proof | None:
    """A proof that the loss is calibrated for some costs, which it names."""
    problem = rolled(problem)
    rules = (
        _label_weights,
        separable.shared_budget,
        exchange.gamma_phi,
        separable.one_vs_all,
        separable.random_decision,
        exchange.own_score,
        _strictly_proper,
        _softmax,
        _top_score,
        tilted,
        _mixture,
        exchange.weighted_scores,
    )
    return next(filter(None, (attempt(problem, partial(rule, problem)) for rule in rules)), None)


def rolled(problem: Problem) -> Problem:
    """The problem with sums in place of terms that were typed for each class."""
    loss = problem.loss
    parts = Tuple(loss.body, loss.domain, loss.real)
    if not problem.size.is_Integer or not any(entry.args[1].is_Integer for entry in parts.atoms(Entry)):
        return problem
    body, domain, real = Roller(problem_of(loss, problem.p, problem.cell, problem.i)).rolled(parts)
    return problem.with_loss(body=body, domain=domain, real=real)


def shape_of(problem: Problem) -> Shape | None:
    """The entropy, if it has a formula that is finite inside the simplex."""
    found = next(solutions(problem), None)
    if found is None or weakest(found.steps) is not Status.PROVED or is_infinite(found.entropy.body):
        return None
    return Shape(problem, found.entropy.body) if found.entropy.domain == TRUE else None


def unweighted(problem: Problem) -> tuple[Expr, Problem] | None:
    """w_y and the loss L, if this one is w_y L(a, y) + b_y with w > 0."""
    loss = problem.loss
    a, y = loss.variable, loss.label
    weight, body = loss.body.as_independent(a, as_Add=True)[1].as_independent(a, as_Add=False)
    if y not in symbols_of(weight):
        weight, body = S.One, weight * body
    sides = {
        signs.sign(value, problem.space.region) for value in problem.each_class(substitute(weight, {y: problem.i}))
    }
    if weight != 1 and sides not in ({1}, {-1}):
        return None
    side = sides.pop() if sides else 1
    return side * weight, problem.with_loss(body=side * body)


def _label_weights(problem: Problem) -> Proof | None:
    y, found = problem.loss.label, unweighted(problem)
    if found is None or y not in symbols_of(problem.loss.body - found[1].loss.body):
        return None
    weight, plain = found
    if (proof := proof_of(plain)) is None:
        return None
    if weight == 1:
        opening = step("label term", "A term without scores does not matter. That leaves {}.", plain.loss.body)
        return replace(proof, steps=(opening, *proof.steps))
    template = "A term without scores does not matter, and a label's weight {} multiplies its costs. That leaves {}."
    steps = (step("label weights", template, weight, plain.loss.body), *proof.steps)
    weights = problem.each_class(substitute(weight, {y: problem.i}))
    return Proof(steps, (proof.costs or Costs.zero_one(len(weights))).weighted(weights))


def _mixture(problem: Problem) -> Proof | None:
    """sum_j W_{y,j} l(a, j), with W >= 0, has the risk of l at probabilities in proportion to sum_y p_y W_{y,j}."""
    loss, y = problem.loss, problem.loss.label
    scale, total = loss.body.as_independent(loss.variable, as_Add=True)[1].as_independent(loss.variable, as_Add=False)
    if problem.is_score or not isinstance(total, SumOver) or total.size != problem.size or not total.size.is_Integer:
        return None
    j, (weight, plain) = total.variable, total.body.as_independent(loss.variable, as_Add=False)
    weight = Cases(scale * weight, total.condition, 0)
    if y in symbols_of(Tuple(plain, loss.real, loss.domain)) or loss.variable in symbols_of(weight):
        return None
    classes = [Integer(n + 1) for n in range(int(problem.size))]
    rows = [[write_out(substitute(weight, {y: m, j: n}), {}) for n in classes] for m in classes]
    if not all(entry.is_Rational and entry >= 0 for row in rows for entry in row):
        return None
    proof = proof_of(problem.with_loss(body=substitute(plain, {j: y})))
    if proof is None or proof.costs is not None:
        return None
    template = "The loss mixes the losses {} of the classes {}, with the weights {}. So it aims at the heaviest class."
    costs = Costs(tuple(tuple(max(row) - entry for entry in row) for row in rows))
    return Proof((step("mixture", template, plain, j, weight), *proof.steps), costs)


def _strictly_proper(problem: Problem) -> Proof | None:
    steps = _truthful(problem)
    return Proof((*steps, step("top class", "Their top class is a likeliest one."))) if steps else None


def _truthful(problem: Problem) -> tuple[Step, ...]:
    """A proof, if one is found, that only predictions near the truth come near the least risk."""
    if problem.is_score and (part := ordinal.binary_part(problem.loss)) is not None:
        steps = _truthful(Problem.of(part, problem.p, problem.cell))
        return (ordinal.cuts(part), *steps) if steps else ()
    found = proper.solve(problem)
    if found is None or not Shape(problem, found.entropy.body).is_strict():
        return ()
    text = "H is strictly concave, so only predictions near the truth come near the least risk."
    return (*found.steps, step("strictly proper rule", text))


def _exponentials(problem: Problem) -> Iterator[tuple[Expr, Expr]]:
    """Each c > 0 and w_i for which w_j exp(c a_j) may occur in a sum."""
    a, y = problem.loss.variable, problem.loss.label
    for total in sorted(problem.loss.body.atoms(SumOver), key=str):
        j = total.variable
        for power in sorted(total.body.atoms(exp), key=str):
            exponent = power.args[0].expand(log=False)
            rate = exponent.coeff(Entry(a, j))
            if symbols_of(rate) - {K} - problem.parameters or indexed.known_sign(rate, problem.space) != 1:
                continue
            others = (factor for factor in Mul.make_args(total.body) if factor != power)
            factors = (*others, *map(exp, Add.make_args(exponent)))
            weights = (factor for factor in factors if j in symbols_of(factor) and not symbols_of(factor) & {a, y})
            yield rate, substitute(Mul(*weights), {j: problem.i})


def _softmax(problem: Problem) -> Proof | None:
    """A loss that ignores a shift of all scores is a scoring rule of their softmax, which keeps their order."""
    found = next(_exponentials(problem), None)
    if found is None or problem.free_total is None or problem.loss.body.has(Sorted) or not problem.ignores_shifts():
        return None
    rate, weight = found
    if weight != 1 and (proof := _adjusted_softmax(problem, rate, weight)):
        return proof
    rule = _of_softmax(problem, rate, S.One)
    proof = proof_of(rule)
    template = "A shift of all scores changes no loss. So the loss is the scoring rule {} of {}, "
    template += "the softmax of {}, which keeps their order."
    opening = step("softmax", template, rule.loss.body, rule.loss.variable, rate * problem.loss.variable)
    return proof and replace(proof, steps=(opening, *proof.steps))


def _adjusted_softmax(problem: Problem, rate: Expr, weight: Expr) -> Proof | None:
    """Logit adjustment. If the shares of w_i exp(c a_i) tend to p, the top score has the largest p_i/w_i."""
    weights = problem.each_class(weight)
    if {signs.known_sign(value, problem.space.region) for value in weights} != {1}:
        return None
    found = unweighted(_of_softmax(problem, rate, weight))
    if found is None or found[0] != 1 or not (truthful := _truthful(rule := found[1])):
        return None
    q, own = Entry(rule.loss.variable, problem.i), weight * exp(rate * Entry(problem.loss.variable, problem.i))
    template = "Up to a term without scores, the loss is the scoring rule {}, where {} is in proportion to {}."
    opening = step("adjusted softmax", template, rule.loss.body, q, own)
    last = step("adjusted softmax", "So the top score has the largest {}.", Entry(problem.p, problem.i) / weight)
    costs = Costs.zero_one(len(weights)).weighted([1 / value for value in weights])
    return Proof((opening, *truthful, last), costs)


def _of_softmax(problem: Problem, rate: Expr, weight: Expr) -> Problem:
    """The loss as a scoring rule of the q_i that are in proportion to w_i exp(c a_i)."""
    loss, q = problem.loss, problem.symbol("q r")

    def score(entry: Expr) -> Expr:
        index = entry.args[1]
        return (log(Entry(q, index)) - log(substitute(weight, {problem.i: index}))) / rate

    body, real = (with_entries(part, loss.variable, score) for part in (loss.body, loss.real))
    return problem.as_score(q, indexed.tidy(body, problem.space_of(Vector.simplex(q, problem.size))), real)


def _top_score(problem: Problem) -> Proof | None:
    shape = shape_of(problem) if favours_top(problem) else None
    last = shape and averaging(shape)
    return Proof((*next(solutions(problem)).steps, last)) if last else None
