"""Sufficient conditions for calibration that rest on one function of one score, or of one lead."""

from collections.abc import Iterator

from sympy import Add, Expr, S, Symbol, Tuple, oo, preorder_traversal

from symfdiv.convex.convexity import graph, is_convex_profile
from symfdiv.convex.profile import Profile
from symfdiv.convex.reading import profile_of
from symfdiv.convex.slopes import slopes
from symfdiv.convex.support import Support
from symfdiv.convex.vector.curvature import shaped
from symfdiv.convex.vector.setting import Setting
from symfdiv.exact import charts, indexed, signs
from symfdiv.exact.derivative import derivative
from symfdiv.exact.indexed import Space
from symfdiv.exact.indexed.space import KINKS
from symfdiv.exact.region import is_infinite, symbols_of
from symfdiv.model.conditions import TRUE, Equal, Greater, Unequal
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.nodes import Cases, Entry, MaxOver, MinOver, Optimum, Root, Sorted, SumOver
from symfdiv.model.result import Step, step
from symfdiv.model.terms import substitute, write_out
from symfdiv.theory.calibration.costs import Costs, vertices
from symfdiv.theory.calibration.findings import Proof
from symfdiv.theory.calibration.strictness import is_symmetric
from symfdiv.theory.multiclass.risks.problem import Problem
from symfdiv.theory.multiclass.risks.separation import separated
from symfdiv.theory.multiclass.risks.shapes import is_continuous_at, moves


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
    if oo in psi.pieces or not is_convex_profile(psi) or not _is_bounded_below(psi):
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
    return _for_weights(m, problem, steps)


def random_decision(problem: Problem) -> Proof | None:
    """A scoring rule that is linear in the prediction is the cost of a decision that is drawn from it."""
    risk, t = separated(problem) if problem.is_score else None, problem.t
    if risk is None or risk.bounds not in (TRUE, Greater(t, 0)) or any(function != t for _, function in risk.terms):
        return None
    m = Add(*(weight for weight, _ in risk.terms))
    template = "The risk is {}. The top prediction is at least {}, "
    template += "so the regret is at least that share of the extra weight of its class."
    return _for_weights(m, problem, (step("random decision", template, risk.risk, 1 / problem.size),))


def one_vs_all(problem: Problem) -> Proof | None:
    """The risk is sum_i p_i f(a_i) + (1 - p_i) g(a_i), and no score is stationary for two probabilities."""
    risk, own = separated(problem), Entry(problem.p, problem.i)
    if risk is None or risk.total is not None or risk.bounds != TRUE:
        return None
    pair = [substitute(risk.summand, {own: end}) for end in (S.One, S.Zero)]
    if symbols_of(Tuple(*pair)) & {problem.p, problem.i}:
        return None
    profiles = [risk.profile(function) for function in pair]
    if not all(map(_is_tame, profiles)):
        return None

    def places() -> Iterator[Expr]:
        yield S.Zero
        yield Support(graph(risk.profile(Add(*pair))), Symbol("#slope"), profiles[0].region).best_at(S.Zero)[1]

    middle = next((t for t in places() if not is_infinite(t) and [_slope(f, t) for f in profiles] == [-1, 1]), None)
    if middle is None:
        return None
    template = "The risk is {}, so each score is chosen by itself. Both {} and {} are convex, differentiable and "
    template += "bounded below; at {} the first falls and the second rises. "
    template += "So the best score rises strictly with the probability of its class."
    return Proof((step("one score at a time", template, risk.risk, *pair, middle),))


def pairwise(problem: Problem) -> Proof | None:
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
    if not _is_tame(phi) or _slope(phi, S.Zero) != -1 or 1 in moves(phi):
        return None
    template = "The loss sums {} over the leads {} of the true class. That is convex, differentiable and bounded "
    template += "below, never rises, and falls at 0. If a likelier class has the lower score, swapping the two lowers "
    template += "the risk; if they are nearly tied, so does moving them apart."
    return Proof((step("pairwise comparisons", template, body, t),))


def falling_score(problem: Problem) -> Proof | None:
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


def tilted(problem: Problem) -> Proof | None:
    """G(a) + <v_y, a>, where G is symmetric, convex, differentiable, and grows faster than any linear function."""
    loss, i = problem.loss, problem.i
    a, y, space = loss.variable, loss.label, Space.of(loss, problem.cell)
    if problem.is_score or loss.domain != TRUE or loss.real != TRUE or not _is_differentiable(loss.body, space):
        return None
    terms = [term for term in Add.make_args(indexed.normalised(loss.body, space)) if a in symbols_of(term)]
    common = Add(*(term for term in terms if y not in symbols_of(term)))
    slope = indexed.gradient(Add(*terms) - common, a, i, space)
    if a in symbols_of(slope) or not is_symmetric(common, problem.size):
        return None
    setting = Setting(frozenset({a}), space)
    if not any(
        _is_steep(term, problem) and shaped(common - term, 1, setting) is not None for term in Add.make_args(common)
    ):
        return None
    m = problem.tidy(SumOver(y, Entry(problem.p, y) * slope, TRUE, problem.size))
    template = "Up to a constant, the risk is {} plus a linear term with the slopes {}. The first part is symmetric, "
    template += "convex and differentiable, and outgrows the second. So the least risk is attained, "
    template += "and there the top score has the least slope."
    return _for_weights(m, problem, (step("tilt", template, problem.lettered(common), problem.lettered(m)),))


def _is_differentiable(term: Expr, space: Space) -> bool:
    """For a formula that is real at all scores."""
    a = space.vectors[0].symbol
    moving = [part for part in preorder_traversal(term) if a in symbols_of(part)]
    return not any(
        isinstance(part, (*KINKS, Cases, Sorted, MaxOver, MinOver, Root, Optimum))
        or (part.is_Pow and not part.exp.is_Integer and indexed.known_sign(part.base, space) != 1)
        for part in moving
    )


def _is_steep(term: Expr, problem: Problem) -> bool:
    """Whether it is sum_i f(a_i) for a convex f whose slope takes every value."""
    a, t = problem.loss.variable, problem.t
    scale, total = term.as_independent(a, as_Add=False)
    if not isinstance(total, SumOver) or total.condition != TRUE:
        return False
    body = scale * substitute(total.body, {Entry(a, total.variable): t})
    if a in symbols_of(body):
        return False
    profile = profile_of(Definition(Kind.MARGIN, "phi", (Argument(t),), body), problem.cell)
    slope = slopes(profile).least
    return is_convex_profile(profile) and (slope.limit(0, -1), slope.limit(len(slope.knots), 1)) == (-oo, oo)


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


def _is_bounded_below(profile: Profile) -> bool:
    """For a convex function."""
    return -oo not in (profile.limit(0, -1), profile.limit(len(profile.knots), 1))


def _is_tame(profile: Profile) -> bool:
    """Whether the function is finite, convex, differentiable and bounded below."""
    return (
        oo not in profile.pieces
        and is_convex_profile(profile)
        and _is_bounded_below(profile)
        and not slopes(profile).kinks
    )


def _slope(profile: Profile, at: Expr) -> int:
    return signs.sign(slopes(profile).least.at(at), profile.region)
