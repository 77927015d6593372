"""Losses whose risk is a sum of convex functions of one score each."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from sympy import Add, Expr, S, Symbol

from symfdiv.convex.convexity import graph, is_convex_profile
from symfdiv.convex.slopes import Slopes, slopes
from symfdiv.convex.support import Support
from symfdiv.exact import signs
from symfdiv.exact.cells import Cell, by_cases, leaves
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import between, is_infinite, symbols_of
from symfdiv.model.conditions import TRUE, And, AtLeast, AtMost, Equal, Greater
from symfdiv.model.nodes import Entry
from symfdiv.model.result import Step, step
from symfdiv.model.sentence import say
from symfdiv.model.terms import substitute, write_out
from symfdiv.theory.calibration.costs import Costs, vertices
from symfdiv.theory.calibration.curves import is_regular, own_and_other, slope_sign
from symfdiv.theory.calibration.findings import Failure, Proof
from symfdiv.theory.multiclass.risks.problem import Problem
from symfdiv.theory.multiclass.risks.separation import separated


def shared_budget(problem: Problem) -> Proof | None:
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
    if not is_regular(psi) or not is_convex_profile(psi):
        return None
    slope = slopes(psi)
    if (
        any(signs.compare(kink, mean, region) >= 0 for kink in slope.kinks)
        or signs.sign(slope.least.at(mean), region) <= 0
    ):
        return None
    if loss.domain == TRUE and not problem.ignores_shifts():
        return None
    template = "The scores may be taken to have the mean {}, and the risk is {}. The function {} is convex and bounded "
    template += "below, and from {} on it is differentiable and rises. "
    template += "So near the least risk the top score has the least weight, {}."
    steps = (step("shared budget", template, mean, risk.risk, function, Equal(problem.t, mean), m),)
    return for_weights(m, problem, steps)


def random_decision(problem: Problem) -> Proof | None:
    """A scoring rule that is linear in the prediction is the cost of a decision that is drawn from it."""
    risk, t = separated(problem) if problem.is_score else None, problem.t
    if risk is None or risk.bounds not in (TRUE, Greater(t, 0)) or any(function != t for _, function in risk.terms):
        return None
    m = Add(*(weight for weight, _ in risk.terms))
    template = "The risk is {}. The top prediction is at least {}, "
    template += "so the regret is at least that share of the extra weight of its class."
    return for_weights(m, problem, (step("random decision", template, risk.risk, 1 / problem.size),))


def one_vs_all(problem: Problem) -> Proof | None:
    """The risk is sum_i p_i f(a_i) + (1 - p_i) g(a_i), where f and g are convex. Each score is chosen by itself."""
    found = _convex_pair(problem)
    if found is None or _shared_minimum(found, problem) is not None:
        return None
    template = "The risk is {}, so each score is chosen by itself. Both {} and {} are convex and bounded below; at {} "
    template += "the first falls and the second rises. So the best score rises with the probability of its class, and "
    template += "no kink holds it still where the two likeliest classes could meet."
    return Proof((step("one score at a time", template, found.risk, *found.formulas, found.middle),))


def shared_kink(problem: Problem, costs: Costs) -> Failure | None:
    """For the losses of `one_vs_all`: a kink that is the best score for both of the two likeliest classes."""
    found = _convex_pair(problem) if costs.k > 2 else None
    if not (shared := found and _shared_minimum(found, problem)):
        return None
    kink, lo, hi = shared
    second = between(lo, hi)
    first = between(second, hi)
    p = (first, second, *[(1 - first - second) / (costs.k - 2)] * (costs.k - 2))
    wrong = next((j for j in (1, 0) if j not in costs.best(p)), None)
    reason = say("the score {} is best for classes 1 and 2 alike, and no class needs a higher one", kink)
    return None if wrong is None else Failure(p, wrong, reason)


@dataclass(frozen=True)
class _ConvexPair:
    """Convex f and g, bounded below, and a point at which f falls and g rises."""

    risk: Expr
    formulas: tuple[Expr, Expr]
    slopes: tuple[Slopes, ...]
    middle: Expr


def _convex_pair(problem: Problem) -> _ConvexPair | None:
    risk = separated(problem)
    pair = own_and_other(risk) if risk and risk.total is None and risk.bounds == TRUE else None
    if not risk or not pair:
        return None
    profiles = [risk.profile(function) for function in pair]
    if not all(is_regular(profile) and is_convex_profile(profile) for profile in profiles):
        return None

    def places() -> Iterator[Expr]:
        yield S.Zero
        yield Support(graph(risk.profile(Add(*pair))), Symbol("#slope"), profiles[0].region).best_at(S.Zero)[1]

    middle = next((t for t in places() if not is_infinite(t) and [slope_sign(f, t) for f in profiles] == [-1, 1]), None)
    return None if middle is None else _ConvexPair(risk.risk, pair, tuple(map(slopes, profiles)), middle)


def _shared_minimum(pair: _ConvexPair, problem: Problem) -> tuple[Expr, Expr, Expr] | None:
    """A kink, and an interval of probabilities for which it is the best score.

    A likeliest class has more than 1/k and a wrong one less than 1/2, so only the probabilities between those matter.
    """
    x, (own, other) = problem.x, pair.slopes

    def is_best(kink: Expr, part: Cell) -> bool:
        left = x * own.lower.at(kink) + (1 - x) * other.lower.at(kink)
        right = x * own.upper.at(kink) + (1 - x) * other.upper.at(kink)
        return part.holds(And(AtMost(left, 0), AtLeast(right, 0)))

    least = S.One / max(problem.size, 3) if problem.size.is_Integer else S.Zero
    start = Cell(problem.space.region.within(x, least, S.Half))
    for kink in (*own.kinks, *other.kinks):
        for leaf in leaves(by_cases(partial(is_best, kink), [x], start)):
            if leaf.outcome and x not in leaf.cell.values:
                return kink, *leaf.cell.region.span(x)
    return None


def for_weights(m: Expr, problem: Problem, steps: tuple[Step, ...]) -> Proof | None:
    """A proof for the costs under which deciding i has the expected cost m."""
    p, i, x = problem.p, problem.i, problem.x
    weight = substitute(m, {Entry(p, i): x})
    if not symbols_of(weight) & {p, i} and signs.sign(derivative(weight, x), problem.space.region) < 0:
        return Proof(steps)
    if not (columns := problem.each_class(m)):
        return None
    rows = [[write_out(column, {p: vertex}) for column in columns] for vertex in vertices(len(columns))]
    floors = [min([S.Zero, *(cost for cost in row if cost.is_Rational)]) for row in rows]
    return Proof(
        steps, Costs(tuple(tuple(cost - floor for cost in row) for row, floor in zip(rows, floors, strict=True)))
    )
