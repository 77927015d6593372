"""Calibration for two classes and one free score. Here p is the probability of class 1."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache

from sympy import Expr, S, Symbol, oo

from symfdiv.convex.convexity import is_convex_profile
from symfdiv.convex.profile import Profile, interval
from symfdiv.convex.reading import UNIT
from symfdiv.convex.slopes import slopes
from symfdiv.convex.writing import written
from symfdiv.exact import charts, signs
from symfdiv.exact.cells import Cell, by_cases, leaves
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import Split, between, is_infinite
from symfdiv.exact.tidying import tidy
from symfdiv.model.conditions import AtLeast, AtMost, Equal, Greater
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.sentence import Sentence, say
from symfdiv.model.terms import substitute
from symfdiv.theory.binary.entropy import LOSSES, Risk, entropy_of, risk_of
from symfdiv.theory.calibration.costs import Costs
from symfdiv.theory.calibration.findings import Failure, Proof, reaches
from symfdiv.theory.derivation import Trace
from symfdiv.theory.multiclass.risks.shapes import moves, restricted

Test = Callable[[int, Cell], Sentence | None]
"""Given a decision and a cell of p: why that class can be on top at no extra risk, or None if it cannot."""
_SIDES = (1, -1)
"""For each class, the sign of the first score less the second when that class is on top."""


def decide(definition: Definition, p: Symbol, costs: Costs, cell: Cell, trace: Trace) -> Proof | Failure | None:
    """With parameters, a failure is one for all their values in the cell."""
    if definition.kind in LOSSES:
        risk = risk_of(definition, p, cell, trace)
        test = _by_slopes(definition, risk, p, trace) or _by_reflection(definition, risk, p, trace, costs)
        test = test or _by_risks(definition, risk, p, cell, trace)
    else:
        test = _by_entropy(entropy_of(definition, p, cell, trace), trace)
    expected = costs.expected((p, 1 - p))

    def work(part: Cell) -> tuple[int, Sentence] | None:
        for j in (0, 1) if part.holds(interval(p, *UNIT, (True, True))) else ():
            if part.holds(Greater(expected[j], expected[1 - j])) and (reason := test(j, part)):
                return j, reason
        return None

    faults = [leaf.cell for leaf in leaves(by_cases(work, [p], cell)) if leaf.outcome][::-1]
    if not faults:
        return Proof(tuple(trace.steps), costs)
    part = min(faults, key=lambda cell: len(cell.values))
    x = part.values[p] if p in part.values else between(*part.region.span(p))
    found = work(cell.at(p, x))
    return Failure((x, 1 - x), *found, tuple(trace.steps)) if found else None


def _tie(definition: Definition, risk: Risk) -> tuple[Expr, int]:
    """The t at which the two scores are equal, and the side of it on which the first is the larger."""
    t = risk.b.x
    lead = t if definition.kind is Kind.MARGIN else risk.path[0] - risk.path[1]
    if (rate := derivative(lead, t)) == 0:
        raise Undecided("the constraint fixes the difference of the scores")
    return -substitute(lead, {t: S.Zero}) / rate, signs.sign(rate, risk.b.region)


def _losses(risk: Risk) -> tuple[Profile, Profile]:
    """The loss of each class along the path of decisions. The risk is b - p a."""

    def first(part: Cell) -> Expr:
        second = risk.b.along(risk.b.x, part)
        return second if is_infinite(second) else second - risk.a.along(risk.b.x, part)

    return Profile.of(first, risk.b.x, Cell(risk.b.region)), risk.b


def _one_sided(losses: tuple[Profile, Profile], at: Expr, p: Symbol) -> dict[int, Expr] | None:
    """The slope of the risk just below (-1) and just above (1) the point, if both are finite."""
    found = {}
    for side, half in ((1, (at, oo)), (-1, (-oo, at))):
        first, second = (slopes(restricted(loss, *half)).least.at(at) for loss in losses)
        if is_infinite(first) or is_infinite(second):
            return None
        found[side] = tidy(p * first + (1 - p) * second, losses[0].region)
    return found


def _by_slopes(definition: Definition, risk: Risk, p: Symbol, trace: Trace) -> Test | None:
    """A convex risk is least on one side of a point only if it falls as it leaves that point for that side."""
    losses, (tie, up), t = _losses(risk), _tie(definition, risk), risk.b.x
    try:
        slope = _one_sided(losses, tie, p) if all(map(is_convex_profile, losses)) else None
    except Split:
        raise
    except Undecided:
        return None
    if slope is None:
        return None
    left, right = slope[-1], slope[1]
    sides = say("{}", left) if left == right else say("{} on the left and {} on the right", left, right)
    path = say("") if definition.size is None else say("It is enough to try the decisions {}. ", risk.path)
    template = "{}The risk is convex in {}. The classes tie at {}, where its slope is {}; here {} is the "
    template += "probability of class 1. "
    template += "A wrong decision costs extra exactly when the risk falls from there towards the right one."
    trace.step("slope at the tie", template, path, t, Equal(t, tie), sides, p)

    def test(j: int, part: Cell) -> Sentence | None:
        away = -up * _SIDES[j]
        if part.holds(Greater(0, away * slope[away])):
            return None
        reason = "the risk is convex, and does not fall as the other class takes the lead at {}: its slope there is {}"
        return say(reason, Equal(t, tie), part.smooth(slope[away]))

    return test


def _by_reflection(definition: Definition, risk: Risk, p: Symbol, trace: Trace, costs: Costs) -> Test | None:
    """R(-t) - R(t) = (2p - 1) (phi(-t) - phi(t)), so the wrong sign costs extra away from 0; near 0 the slope tells."""
    if definition.kind is not Kind.MARGIN or not costs.is_like(Costs.zero_one(2)) or oo in risk.b.pieces:
        return None
    try:
        slope = _one_sided(losses := _losses(risk), S.Zero, p)
        if slope is None or signs.compare(slope[1], slope[-1], risk.b.region.within(p, S.Half, S.One)):
            return None
        at_one = substitute(slope[1], {p: S.One})
        if signs.sign(at_one, risk.b.region) >= 0 or not _favours_positive(losses[0], risk.a):
            return None
    except Split as split:
        if split.symbol != p:
            raise
        return None
    except Undecided:
        return None
    template = "The loss is bounded below, and its slope at 0 is {}. For {}, the margin {} costs more than {} does. "
    template += "So a wrong sign is beaten by the opposite margin or, near 0, by a small step the right way."
    trace.step("reflection", template, at_one, Greater(risk.b.x, 0), -risk.b.x, risk.b.x)
    return lambda j, part: None


def _favours_positive(phi: Profile, excess: Profile) -> bool:
    """Whether phi is bounded below, and the excess phi(-t) - phi(t) stays away from 0 as t stays away from 0.

    It may vanish at infinity if phi ends no lower than at 0, for then a large margin is no better than none.
    """
    if -oo in (*phi.values, *(phi.limit(n, side) for n in range(len(phi.pieces)) for side in _SIDES)):
        return False
    with suppress(Undecided):
        if -1 not in moves(excess, S.Zero):
            return True
    part, region = restricted(excess, S.Zero, oo), phi.region
    inner = range(1, len(part.pieces))
    if any(charts.chart(part.pieces[n], part.x, part.gaps[n]) != charts.Chart((), (1,)) for n in inner):
        return False
    _, *joints, far = (part.limit(n, side) for n in inner for side in (-1, 1))
    if any(signs.sign(value, region) <= 0 for value in (*joints, *part.values[1:])):
        return False
    return signs.sign(far, region) > 0 or signs.compare(phi.limit(len(phi.knots), 1), phi.at(S.Zero), region) >= 0


def _by_risks(definition: Definition, risk: Risk, p: Symbol, cell: Cell, trace: Trace) -> Test:
    """Compare the least risks with each class on top."""
    tie, up = _tie(definition, risk)

    @cache
    def least(j: int) -> Profile:
        kind = AtLeast if up * _SIDES[j] > 0 else AtMost
        try:
            found = -risk_of(definition, p, cell, Trace(), lambda t, _: kind(t, tie)).least(p).value
        except BadInput:  # the domain keeps this class from the top
            return Profile(p, cell.region, (), (), (oo,))
        template = "With class {} on top, the least risk is {}; here {} is the probability of class 1."
        trace.step("least risk", template, str(j + 1), written(found, -oo, UNIT).body, p)
        return found

    def test(j: int, part: Cell) -> Sentence | None:
        own, other = (least(n).along(p, part) for n in (j, 1 - j))
        return None if signs.compare(own, other, part.region) > 0 else reaches(tidy(own, part.region))

    return test


def _by_entropy(entropy: Profile, trace: Trace) -> Test:
    """With class 1 on top, the least risk of the convex loss at p is the largest value of H on [p, 1]."""
    p, falling = entropy.x, slopes(-entropy)
    finite = [gap for gap, piece in zip(entropy.gaps, entropy.pieces, strict=True) if piece is not -oo]
    if not finite:
        raise Undecided("the entropy is finite on no interval")
    inside = between(*finite[0].span(p))
    template = "With a class on top, the least risk of the convex loss is the largest value of H between {} and that "
    template += "class's vertex. So a wrong class costs extra exactly when H rises towards it."
    trace.step("entropy to loss", template, p)

    def test(j: int, part: Cell) -> Sentence | None:
        side, height = _SIDES[j], entropy.along(p, part)
        if height is -oo:
            rises = part.holds(Greater(side * (inside - p), 0))
        else:
            slope = (falling.upper if side > 0 else falling.lower).along(p, part)
            rises = signs.sign(side * slope, part.region) < 0
        return None if rises else reaches(tidy(height, part.region))

    return test
