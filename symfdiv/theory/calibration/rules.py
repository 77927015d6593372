"""Sufficient conditions for calibration, for a given or a symbolic number of classes."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from sympy import Add, Expr, S, Tuple, exp, log, oo

from symfdiv.convex.convexity import is_convex_profile
from symfdiv.convex.profile import Profile
from symfdiv.convex.reading import profile_of
from symfdiv.convex.slopes import slopes
from symfdiv.convex.vector.conjugate import problem_of
from symfdiv.convex.vector.rules.spelled_out import Roller
from symfdiv.exact import charts, indexed, signs
from symfdiv.exact.derivative import derivative
from symfdiv.exact.indexed import Space, Vector
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.exact.region import is_infinite, symbols_of
from symfdiv.model.conditions import TRUE, Equal, Greater, Unequal
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.nodes import Entry, Sorted, SumOver
from symfdiv.model.result import Step, step
from symfdiv.model.status import Status
from symfdiv.model.terms import substitute, write_out
from symfdiv.theory.calibration.costs import Costs, vertices
from symfdiv.theory.calibration.findings import Proof
from symfdiv.theory.calibration.order import averaging, favours_top
from symfdiv.theory.calibration.strictness import Shape
from symfdiv.theory.derivation import weakest
from symfdiv.theory.multiclass.risks.problem import Problem
from symfdiv.theory.multiclass.risks.rules import proper
from symfdiv.theory.multiclass.risks.search import attempt, solutions
from symfdiv.theory.multiclass.risks.separation import separated
from symfdiv.theory.multiclass.risks.shapes import is_continuous_at, moves


def proof_of(problem: Problem) -> Proof | None:
    """A proof that the loss is calibrated for some costs, which it names."""
    problem = rolled(problem)
    rules = (
        _label_weights,
        _shared_budget,
        _pairwise,
        _one_vs_all,
        _random_decision,
        _falling_score,
        _strictly_proper,
        _softmax,
        _top_score,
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
    template = "A term without scores does not matter, and a label's weight {} multiplies its costs. That leaves {}."
    steps = (step("label weights", template, weight, plain.loss.body), *proof.steps)
    if weight == 1:
        return replace(proof, steps=steps)
    rows = (proof.costs or Costs.zero_one(int(problem.size))).rows
    weights = problem.each_class(substitute(weight, {y: problem.i}))
    return Proof(steps, Costs(tuple(tuple(w * cost for cost in row) for w, row in zip(weights, rows, strict=True))))


def _ignores_shift(problem: Problem) -> bool:
    loss, t = problem.loss, problem.t
    space = Space((Vector(loss.variable, problem.size),), problem.space.region.within(t))
    return indexed.is_zero(with_entries(loss.body, loss.variable, lambda entry: entry + t) - loss.body, space)


def _is_bounded_below(profile: Profile) -> bool:
    """For a convex function."""
    return -oo not in (profile.limit(0, -1), profile.limit(len(profile.knots), 1))


def _shared_budget(problem: Problem) -> Proof | None:
    """The risk is sum_j <p, c_j> psi(a_j), with sum a = 0. A kink of psi above 0 could hold two scores together."""
    loss, i = problem.loss, problem.i
    if problem.free_total is None:
        return None
    centred = problem.with_loss(
        domain=Equal(problem.lettered(problem.sum(Entry(loss.variable, i))), problem.free_total)
    )
    risk = separated(centred)
    groups = risk and risk.groups()
    if not risk or not groups or len(groups) > 1 or risk.bounds != TRUE or i in symbols_of(groups[0][1]):
        return None
    ((m, function),) = groups
    psi, mean, region = risk.profile(function), problem.free_total / problem.size, problem.space.region
    if oo in psi.pieces or not is_convex_profile(psi) or not _is_bounded_below(psi):
        return None
    slope = slopes(psi)
    if (
        any(signs.compare(kink, mean, region) >= 0 for kink in slope.kinks)
        or signs.sign(slope.least.at(mean), region) <= 0
    ):
        return None
    if loss.domain == TRUE and not _ignores_shift(problem):
        return None
    template = "The scores may be taken to have the mean {}, and the risk is {}. The function {} is convex and bounded "
    template += "below, and from {} on it is differentiable and rises. "
    template += "So near the least risk the top score has the least weight, {}."
    steps = (step("shared budget", template, mean, risk.risk, function, Equal(problem.t, mean), m),)
    return _for_weights(m, problem, steps)


def _for_weights(m: Expr, problem: Problem, steps: tuple[Step, ...]) -> Proof | None:
    """A proof for the costs under which deciding i has the expected cost m."""
    p, i, x = problem.p, problem.i, problem.x
    weight = substitute(m, {Entry(p, i): x})
    if not symbols_of(weight) & {p, i} and signs.sign(derivative(weight, x), problem.space.region) < 0:
        return Proof(steps)
    if not (columns := problem.each_class(m)):
        return None
    return Proof(
        steps, Costs(tuple(tuple(write_out(c, {p: vertex}) for c in columns) for vertex in vertices(len(columns))))
    )


def _random_decision(problem: Problem) -> Proof | None:
    """A scoring rule that is linear in the prediction is the cost of a decision that is drawn from it."""
    risk, t = separated(problem) if problem.is_score else None, problem.t
    if risk is None or risk.bounds not in (TRUE, Greater(t, 0)) or any(function != t for _, function in risk.terms):
        return None
    m = Add(*(weight for weight, _ in risk.terms))
    template = "The risk is {}. The top prediction is at least {}, "
    template += "so the regret is at least that share of the extra weight of its class."
    return _for_weights(m, problem, (step("random decision", template, risk.risk, 1 / problem.size),))


def _one_vs_all(problem: Problem) -> Proof | None:
    """The risk is sum_i p_i f(a_i) + (1 - p_i) g(a_i), and no score is stationary for two probabilities."""
    risk, own = separated(problem), Entry(problem.p, problem.i)
    if risk is None or risk.total is not None or risk.bounds != TRUE:
        return None
    pair = [substitute(risk.summand, {own: end}) for end in (S.One, S.Zero)]
    if symbols_of(Tuple(*pair)) & {problem.p, problem.i}:
        return None
    if [_slope_at_zero(risk.profile(function)) for function in pair] != [-1, 1]:
        return None
    template = "The risk is {}, so each score is chosen by itself. Both {} and {} are convex, differentiable and "
    template += "bounded below; at 0 the first falls and the second rises. "
    template += "So the best score rises strictly with the probability of its class."
    return Proof((step("one score at a time", template, risk.risk, *pair),))


def _slope_at_zero(profile: Profile) -> int | None:
    """Its sign, if the function is finite, convex, differentiable and bounded below."""
    if oo in profile.pieces or not is_convex_profile(profile) or not _is_bounded_below(profile):
        return None
    slope = slopes(profile)
    return None if slope.kinks else signs.sign(slope.least.at(S.Zero), profile.region)


def _pairwise(problem: Problem) -> Proof | None:
    """sum_j phi(a_y - a_j), for a smooth convex phi that falls."""
    loss, t = problem.loss, problem.t
    a, y = loss.variable, loss.label
    scale, total = loss.body.as_independent(a, as_Add=True)[1].as_independent(a, as_Add=False)
    if not isinstance(total, SumOver) or problem.free_total is None or loss.real != TRUE or total.size != problem.size:
        return None
    j = total.variable
    body = scale * substitute(total.body, {Entry(a, y): t + Entry(a, j)})
    body = body.replace(lambda part: part.is_Add, lambda part: part.expand(deep=False))
    if total.condition not in (TRUE, Unequal(j, y), Unequal(y, j)) or symbols_of(body) & {a, y, j}:
        return None
    phi = profile_of(Definition(Kind.MARGIN, "phi", (Argument(t),), body), problem.cell)
    if _slope_at_zero(phi) != -1 or 1 in moves(phi):
        return None
    template = "The loss sums {} over the leads {} of the true class. That is convex, differentiable and bounded "
    template += "below, never rises, and falls at 0. If a likelier class has the lower score, swapping the two lowers "
    template += "the risk; if they are nearly tied, so does moving them apart."
    return Proof((step("pairwise comparisons", template, body, t),))


def _falling_score(problem: Problem) -> Proof | None:
    """A scoring rule f(q_y), where f is closed and falls at a positive rate."""
    loss, t = problem.loss, problem.t
    body = substitute(loss.body, {Entry(loss.variable, loss.label): t})
    if not problem.is_score or symbols_of(body) & {loss.variable, loss.label} or (risk := separated(problem)) is None:
        return None
    f = risk.profile(body).closed(oo, lambda n: loss.domain != TRUE)
    if f.knots != (0, 1) or f.values[1] is -oo or not all(is_continuous_at(f, n) for n in (0, 1)):
        return None
    if charts.chart(derivative(f.pieces[1], t), t, f.gaps[1]) != charts.Chart((), (-1,)):
        return None
    template = (
        "The loss is {} at the true class's probability {}, and its slope is negative. So the least risk is attained. "
    )
    template += "If a likelier class had the smaller prediction, a swap would lower it; "
    template += "if they tied, so would moving them apart."
    return Proof((step("falling loss", template, body, t),))


def _strictly_proper(problem: Problem) -> Proof | None:
    found = proper.solve(problem)
    if found is None or not Shape(problem, found.entropy.body).is_strict():
        return None
    text = "H is strictly concave, so only predictions near the truth come near the least risk, "
    text += "and their top class is a likeliest one."
    return Proof((*found.steps, step("strictly proper rule", text)))


def _rates(problem: Problem) -> Iterator[Expr]:
    """The positive c for which exp(c a_j) may occur in a sum."""
    a = problem.loss.variable
    for total in sorted(problem.loss.body.atoms(SumOver), key=str):
        for power in sorted(total.body.atoms(exp), key=str):
            rate = power.args[0].expand().coeff(Entry(a, total.variable))
            if (
                not symbols_of(rate) - symbols_of(problem.size) - problem.parameters
                and indexed.known_sign(rate, problem.space) == 1
            ):
                yield rate


def _softmax(problem: Problem) -> Proof | None:
    """A loss that ignores a shift of all scores is a scoring rule of their softmax, which keeps their order."""
    loss, q, rate = problem.loss, problem.symbol("q r"), next(_rates(problem), None)
    if rate is None or problem.free_total is None or loss.body.has(Sorted) or not _ignores_shift(problem):
        return None
    space = problem.space_of(Vector.simplex(q, problem.size))
    body, real = (
        with_entries(part, loss.variable, lambda entry: log(Entry(q, entry.args[1])) / rate)
        for part in (loss.body, loss.real)
    )
    rule = problem.as_score(q, indexed.tidy(body, space), real)
    proof = proof_of(rule)
    template = "A shift of all scores changes no loss. So the loss is the scoring rule {} of {}, "
    template += "the softmax of {}, which keeps their order."
    opening = step("softmax", template, rule.loss.body, q, rate * loss.variable)
    return proof and replace(proof, steps=(opening, *proof.steps))


def _top_score(problem: Problem) -> Proof | None:
    shape = shape_of(problem) if favours_top(problem) else None
    last = shape and averaging(shape)
    return Proof((*next(solutions(problem)).steps, last)) if last else None
