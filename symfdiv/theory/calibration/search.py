"""Look for probabilities at which a wrong class can be on top at no extra risk. The loss has no parameters."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice

from flint import arb
from sympy import Add, Expr, Float, Integer, S, Symbol, oo

from symfdiv.convex.convexity import graph
from symfdiv.convex.profile import Profile
from symfdiv.convex.reading import EmptyDomain, profile_of
from symfdiv.convex.slopes import slopes
from symfdiv.convex.support import Support
from symfdiv.exact import effort, signs
from symfdiv.exact.arithmetic import Imprecise, NotReal
from symfdiv.exact.balls import precision
from symfdiv.exact.cells import Cell
from symfdiv.exact.digits import decimals, holds_at
from symfdiv.exact.indexed import Space, is_nonnegative
from symfdiv.exact.region import EVERYWHERE, is_infinite
from symfdiv.exact.tidying import tidy
from symfdiv.model.conditions import TRUE, And, AtLeast, Condition, Equal, Greater
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.nodes import Entry, Infimum
from symfdiv.model.result import Form, Formula, Point, Result
from symfdiv.model.sentence import Sentence, say
from symfdiv.model.status import Status
from symfdiv.model.terms import substitute, unname, write_out
from symfdiv.theory.binary.scalars import restricted
from symfdiv.theory.calibration.costs import SHAPES, Costs, mixed, posteriors
from symfdiv.theory.calibration.findings import STUCK, Failure, reaches
from symfdiv.theory.calibration.order import favours_top
from symfdiv.theory.calibration.strictness import is_symmetric
from symfdiv.theory.entropy import entropy
from symfdiv.theory.link import link
from symfdiv.theory.multiclass.risks.problem import Problem
from symfdiv.theory.multiclass.risks.separation import separated
from symfdiv.theory.multiclass.slopes import has_kinks
from symfdiv.theory.score import score

_MAX_ENCLOSED, _MAX_TIES, _BITS = 4, 6, 44
"""For `by_enclosures`: the most classes, the most points, and the precision."""
_DIGITS = 60
_LINE_EFFORT = 30_000
_LINE_SHAPES = SHAPES[:2] + SHAPES[4:6]


def formula_of(verb: Callable[[Definition], Result], definition: Definition) -> Formula | None:
    """The verb's formula, if it is proved and can be evaluated exactly."""
    with suppress(*STUCK):
        result = verb(definition)
        if result.status is Status.PROVED and result.formula and result.formula.form is not Form.VARIATIONAL:
            return result.formula
    return None


def value_at(formula: Formula, p: Point) -> Expr:
    """An entropy's exact value."""
    shown = formula.shown
    if shown.size is None:
        return Cell().smooth(substitute(formula.total, {shown.variable: p[0]}))
    return Cell().smooth(write_out(unname(formula.total), {shown.variable: p}))


def by_link(loss: Definition, costs: Costs) -> Failure | None:
    """Best scores, or the limit of better and better ones, with a wrong class strictly on top."""
    best = formula_of(link, loss)
    if best is None or best.shown.label is None:
        return None
    for p in posteriors(costs.k):
        with suppress(*STUCK):
            if (failure := _wrong_on_top(best, p, costs)) and _is_best(loss, best, p):
                return failure
    return None


def by_slopes(definition: Definition, costs: Costs) -> Failure | None:
    """For the convex loss of an entropy, the scores -S(p, y) are best at an inner p, where S is its scoring rule."""
    rule = formula_of(score, definition)
    if rule is None:
        return None
    best = replace(rule, total=-rule.total)
    for p in (p for p in posteriors(costs.k) if 0 not in p):
        with suppress(*STUCK):
            if failure := _wrong_on_top(best, p, costs, is_finite=True):
                return failure
    return None


def _wrong_on_top(best: Formula, p: Point, costs: Costs, is_finite: bool = False) -> Failure | None:
    """`best` gives each class's score at p. With `is_finite`, infinite scores count for nothing."""
    shown = best.shown
    place = {shown.variable: p if shown.size else p[0]}
    digits = list(map(_number, decimals(best.total, place, _DIGITS, shown.label, costs.k)))
    j = max(range(costs.k), key=digits.__getitem__)
    if digits.count(digits[j]) > 1 or j in costs.best(p) or (is_finite and any(map(is_infinite, digits))):
        return None
    scores = _scores(best, costs.k)
    if not all(holds_at(Greater(scores[j], other), place) for n, other in enumerate(scores) if n != j):
        return None
    return Failure(p, j, say("the risk is least at about {}, with that class on top", _rounded(digits, j)))


def _scores(best: Formula, k: int) -> list[Expr]:
    return [substitute(best.total, {best.shown.label: Integer(n + 1)}) for n in range(k)]


def _number(text: str) -> Expr:
    return {"oo": oo, "-oo": -oo}.get(text) or Float(text)


def _rounded(scores: list[Expr], top: int) -> Point:
    """With few digits, but enough to tell the top score from the others."""
    options = (tuple(x if x.is_infinite else Float(x, n) for x in scores) for n in (3, 10, _DIGITS))
    return next(option for option in options if option.count(option[top]) == 1)


def _is_best(loss: Definition, best: Formula, p: Point) -> bool:
    """A link with cases has chosen among ties, so the risk of its scores is checked against the entropy."""
    if not has_kinks(best.shown.body, best.shown.variable) or best.shown.size is None:
        return True
    if (known := formula_of(entropy, loss)) is None:
        return False
    at = {loss.variable: tuple(write_out(unname(one), {best.shown.variable: p}) for one in _scores(best, len(p)))}
    losses = (write_out(substitute(unname(loss.body), {loss.label: Integer(y + 1)}), at) for y in range(len(p)))
    risk = Add(*(weight * value for weight, value in zip(p, losses, strict=True) if weight))
    return holds_at(Equal(risk, value_at(known, p)), {})


def by_plateau(formula: Formula, costs: Costs) -> Failure | None:
    """For the convex loss of a symmetric H, with the second likeliest class on top, the least risk is H at the point
    where the two likeliest classes share their mass.
    """
    if not is_symmetric(formula.total, formula.shown.classes):
        return None
    for p in (next(posteriors(costs.k, (shape,))) for shape in SHAPES):
        with suppress(*STUCK):
            height, level = (value_at(formula, point) for point in (p, mixed(p, (p[1], p[0], *p[2:]), S.Half)))
            if 1 not in costs.best(p) and not signs.compare(height, level, EVERYWHERE):
                return Failure(p, 1, reaches(tidy(height, EVERYWHERE)))
    return None


def by_lines(loss: Definition, p: Symbol, costs: Costs) -> Failure | None:
    """Scores along a line, with a wrong class on top, whose risk comes down to a lower bound on the entropy."""
    problem, known = Problem.of(loss, p, Cell()), formula_of(entropy, loss)
    line = cache(partial(_Line.of, loss, problem.t))
    for point in (next(posteriors(costs.k, (shape,))) for shape in _LINE_SHAPES):
        bounds = cache(partial(_lower_bounds, problem, known, point, Space.of(loss).vectors[0].total))
        for j in costs.wrong(point)[:2]:
            for top in dict.fromkeys(map(frozenset, (range(costs.k), {j, *costs.best(point)}, {j}))):
                with suppress(*STUCK), effort.at_most(_LINE_EFFORT):
                    risk = line(top).risk(point)
                    if not (_is_unbounded(risk) or bounds()):
                        continue
                    value, at = _least(risk)
                    if value is -oo or any(signs.compare(value, bound, EVERYWHERE) <= 0 for bound in bounds()):
                        return Failure(point, j, say("{} ({})", reaches(tidy(value, EVERYWHERE)), line(top).near(at)))
    return None


@dataclass(frozen=True)
class _Line:
    """Decisions in which some classes share the largest score, and the loss of each label along them."""

    t: Symbol
    path: Point
    allowed: Condition
    losses: tuple[Profile, ...]

    @staticmethod
    def of(loss: Definition, t: Symbol, top: frozenset[int]) -> "_Line":
        """With all classes in `top`, the line is that of equal scores."""
        k, total = int(loss.length), Space.of(loss).vectors[0].total
        path = tuple(t if n in top else S.Zero for n in range(k))
        if total is not None:
            path = tuple(entry + (total - Add(*path)) / k for entry in path)
        leads = AtLeast(t, 0) if len(top) < k else TRUE
        allowed = And(leads, *(AtLeast(entry, 0) for entry in path if loss.kind is Kind.SCORE))
        return _Line(t, path, allowed, tuple(profile_of(restricted(loss, t, path, n + 1), Cell()) for n in range(k)))

    def risk(self, p: Point) -> Profile:
        def value(part: Cell) -> Expr:
            values = [one.along(self.t, part) for one in self.losses]
            if oo in values or not part.holds(self.allowed):
                return oo
            return Add(*(weight * value for weight, value in zip(p, values, strict=True) if weight))

        return Profile.of(value, self.t, Cell())

    def near(self, at: Expr) -> Sentence:
        if is_infinite(at):
            return say("at {} as {} tends to {}", self.path, self.t, at)
        return say("near the scores {}", tuple(substitute(entry, {self.t: at}) for entry in self.path))


def by_enclosures(loss: Definition, p: Symbol, costs: Costs) -> Failure | None:
    """For a convex loss, enclose the least risk with each class on top, on both sides of a tie between decisions."""
    from symfdiv.convex import variational

    problem = Problem.of(loss, p, Cell())
    if costs.k > _MAX_ENCLOSED or (costs.is_like(Costs.zero_one(costs.k)) and _swaps_never_hurt(problem)):
        return None
    a, scopes = problem.loss.variable, variational.scopes()
    scores = [Entry(a, j + 1) for j in range(costs.k)]
    on_top = [And(*(AtLeast(top, other) for other in scores if other != top)) for top in scores]
    anchor = Equal(Entry(a, 1), 0) if loss.domain == TRUE and problem.ignores_shifts() else TRUE
    least = [Infimum(a, problem.risk(), And(problem.decisions, anchor, top), problem.size) for top in on_top]
    for point in islice(costs.near_ties(), _MAX_TIES):
        with suppress(NotReal, Imprecise), precision(_BITS):
            risks = [arb(value) for value in map(scopes({p: point}), least)]
            for j in costs.wrong(point):
                if all(risks[j] < risk for n, risk in enumerate(risks) if n != j):
                    return Failure(point, j, say("enclosures show that the risk is least with that class on top"))
    return None


def _swaps_never_hurt(problem: Problem) -> bool:
    """Then a wrong class on top is at best as good as a likeliest one, and enclosures cannot show an equality."""
    loss = problem.loss
    return is_symmetric(And(loss.domain, loss.real), problem.size, frozenset({loss.label})) and favours_top(problem)


def _is_unbounded(profile: Profile) -> bool:
    return any(profile.limit(n, side) is -oo for n in range(len(profile.pieces)) for side in (-1, 1))


def _least(profile: Profile, tilt: Expr = S.Zero) -> tuple[Expr, Expr]:
    """The infimum of the function less tilt*t, and where it is approached."""
    if set(profile.pieces + profile.values) == {oo}:
        raise EmptyDomain
    value, at = Support(graph(profile), Symbol("#slope"), EVERYWHERE).best_at(tilt)
    return -value, at


def _lower_bounds(problem: Problem, known: Formula | None, point: Point, total: Expr | None) -> list[Expr]:
    """The entropy; or else, for a risk that is a sum over the scores, the bounds from some multipliers of their sum."""
    if known is not None:
        return [value_at(known, point)]
    if is_nonnegative(problem.loss.body, Space.of(problem.loss)) and separated(problem) is None:
        return [S.Zero]
    risk, at = separated(problem), {problem.p: point}
    if risk is None or any(_least(risk.profile(f))[0] is -oo for _, f in risk.terms if 0 in point):
        return []
    parts = [risk.profile(write_out(summand, at)) for summand in problem.each_class(risk.summand)]
    tilts = {S.Zero}
    if total is not None:
        tilts |= {side.at(total / len(point)) for part in parts for side in (slopes(part).lower, slopes(part).upper)}
    constant = write_out(risk.constant, at)
    return [
        constant + tilt * (total or 0) + Add(*(_least(part, tilt)[0] for part in parts))
        for tilt in tilts
        if not is_infinite(tilt)
    ]
