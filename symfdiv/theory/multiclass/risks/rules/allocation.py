"""inf of sum_i m_i psi(a_i) over the a with a given sum: a budget is shared among the classes.

Let b be a point below which no coordinate gains by going, and D = sum_i (a_i - b) the budget. If psi is concave on
[b, b + D], one class takes it all. If psi is convex, the m_i psi'(a_i) are equal at the optimum; that has a closed form
when psi'/psi'' is affine, which makes psi a power, a logarithm or an exponential.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from sympy import Expr, S, Symbol, log, oo

from symfdiv.convex.convexity import is_convex_profile
from symfdiv.convex.profile import Profile
from symfdiv.convex.writing import Written
from symfdiv.exact import identity, indexed, limits, signs
from symfdiv.exact.derivative import derivative
from symfdiv.exact.indexed import Vector
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.exact.region import Region, is_infinite, symbols_of
from symfdiv.exact.tidying import tidy
from symfdiv.model.conditions import TRUE, Condition, Equal
from symfdiv.model.nodes import Cases, Entry, MaxOver, MinOver, ProdOver
from symfdiv.model.result import Step, step
from symfdiv.model.terms import substitute
from symfdiv.theory.multiclass.risks.problem import LEAST_NORM, Link, Problem, Solution
from symfdiv.theory.multiclass.risks.separation import separated
from symfdiv.theory.multiclass.risks.shapes import is_continuous_at, moves, restricted

RANK = 20
_WEIGHTS = Symbol("#w")


def solve(problem: Problem) -> Solution | None:
    risk = separated(problem)
    if risk is None or risk.total is None or (single := risk.single()) is None:
        return None
    t, (constant, m, function) = problem.t, single
    psi = risk.profile(function)
    for side in (1, -1):
        turned = Profile.of(lambda part, side=side: psi.along(side * t, part), t, problem.cell)  # type: ignore[misc]
        budget = _Budget(problem, constant, m, turned, side * risk.total / problem.size, side)
        if (found := budget.solution()) is not None:
            return replace(found, steps=(risk.step, *found.steps))
    return None


@dataclass(frozen=True)
class _Budget:
    """The problem in side*a, whose entries have this mean."""

    problem: Problem
    constant: Expr
    m: Expr
    psi: Profile
    mean: Expr
    side: int

    @property
    def region(self) -> Region:
        return self.psi.region

    @property
    def mass(self) -> Expr:
        return self.problem.mass(self.m)

    @property
    def w(self) -> Expr:
        return Entry(_WEIGHTS, self.problem.i)

    def solution(self) -> Solution | None:
        psi, anchors = self.psi, list(self.psi.knots)
        n = sum(signs.compare(knot, self.mean, self.region) < 0 for knot in psi.knots)
        tolerance = _tolerance(psi, n)
        if tolerance is not None and psi.x not in symbols_of(tolerance):
            return None if psi.knots else self._exponential(tolerance)
        if tolerance is not None:
            anchors.append(tidy(psi.x - tolerance / derivative(tolerance, psi.x), psi.gaps[n]))
        for b in reversed(signs.ordered(anchors, self.region)):
            if signs.compare(b, self.mean, self.region) < 0 and (floor := self._floor(b)) is not None:
                amount = tidy(self.problem.size * (self.mean - b), self.region)
                part = restricted(psi, b, b + amount)
                found = self._convex(part, b, amount) or self._concave(part, b, amount)
                if found is not None:
                    return replace(found, steps=(*floor, *found.steps))
        return None

    def _floor(self, b: Expr) -> list[Step] | None:
        """Why no coordinate need be below b; None if one may."""
        psi = self.psi
        below = restricted(psi, -oo, b)
        if set(below.pieces + below.values[:-1]) == {oo}:
            return []
        if 1 in moves(psi, -oo, b) or -1 in moves(psi, b, oo):
            return None
        template = "The summand is least at {} and monotone on each side, so no score gains by being {} that."
        return [step("floor", template, self.side * b, "below" if self.side > 0 else "above")]

    def _solved(self, value: Expr, total: Expr, link: Callable[[], Link | None], reason: Step) -> Solution:
        """`value` is in the weights w_i, which stay whole while it is tidied."""
        problem, constant = self.problem, self.constant
        space = problem.space_of(*problem.space.vectors, Vector(_WEIGHTS, problem.size, S.Zero))
        if value.has(MaxOver, MinOver):
            body = problem.tidy(indexed.normalised(self._weighted(constant + value), problem.space))
        elif self.m == Entry(problem.p, problem.i):
            body = problem.tidy(self._weighted(constant + value))
        else:
            body = problem.lettered(self._weighted(indexed.tidy(constant + value, space)))
        entropy = Written(body, TRUE, problem.lettered(self._weighted(constant + total)))
        return Solution(entropy, (reason, step("least risk", "The risk there is {}.", body)), link)

    def _weighted(self, term: Expr) -> Expr:
        return with_entries(term, _WEIGHTS, lambda entry: substitute(self.m, {self.problem.i: entry.args[1]}))

    def _link(self, b: Expr, amount: Expr, body: Expr, total: Expr, shares: Expr | None = None) -> Link:
        body, total = (self.side * (b + amount * share) for share in (body, total))
        return Link(self.problem.tidy(body), self.problem.lettered(total), shares=shares if b == 0 else None)

    def _exponential(self, scale: Expr) -> Solution:
        problem, m, (piece,) = self.problem, self.m, self.psi.pieces
        at = {self.psi.x: self.mean}
        height = tidy(substitute(scale * derivative(piece, self.psi.x), at), self.region)
        mean = problem.over(ProdOver, self.w) ** (1 / problem.size)
        value = (substitute(piece, at) - height) * self.mass + height * problem.size * mean

        def link() -> Link | None:
            if not problem.is_positive(self.mass):
                return None
            found, shift = problem.centred_log(m, m, -self.side * scale), self.side * self.mean
            return Link(found.body + shift, found.total + shift)

        template = (
            "The summand is a constant plus {} times an exponential, and the product of those exponentials is fixed. "
            "The arithmetic mean is at least the geometric one, with equality when the terms are equal."
        )
        return self._solved(value, value, link, step("geometric mean", template, m))

    def _convex(self, part: Profile, b: Expr, amount: Expr) -> Solution | None:
        problem, m, t = self.problem, self.m, part.x
        tolerance = _tolerance(part, 1) if len(part.knots) == 2 else None
        if tolerance is None or not all(is_continuous_at(part, n) for n in (0, 1)):
            return None
        rate = derivative(tolerance, t)
        if rate == 0 or not identity.is_zero(tolerance - rate * (t - b), part.gaps[1]):
            return None
        r, top = tidy(1 + 1 / rate, self.region), part.values[1]
        slope = amount * limits.limit(derivative(part.pieces[1], t), t, part.gaps[1], 1)
        w, mass, power = self.w, self.mass, tidy(-rate, self.region)
        if not signs.sign(r, self.region):
            value = top * mass + slope * problem.sum(w * log(w / mass))
            total = top * mass + slope * problem.sum(Cases(0, Equal(w, 0), w * log(w / mass)))
        else:
            floor, rise = (top - slope / r) * mass, slope / r * problem.sum(w**power) ** (1 - r)
            value = total = floor + rise
            if signs.sign(power, self.region) < 0:
                total = floor + Cases(0, Equal(problem.over(MinOver, w), 0), rise)

        def link() -> Link | None:
            if not problem.is_positive(self.mass):
                return None
            shares = m**power
            body = total = shares / (mass if power == 1 else problem.sum(shares))
            if signs.sign(rate, self.region) > 0:
                total = Cases(problem.share_of(Equal(m, 0)), Equal(problem.over(MinOver, m), 0), body)
            return self._link(b, amount, body, total, shares if signs.sign(rate, self.region) < 0 else None)

        template = (
            "The summand is strictly convex, and its slope is {} times a multiple of {}. The slopes are equal, and so "
            "the risk is least, when the distances from {} are proportional to {}."
        )
        slots = m, (self.side * (self.side * t - b)) ** (r - 1), self.side * b, m**power
        return self._solved(value, total, link, step("equal slopes", template, *slots))

    def _is_extreme(self, direction: int) -> Condition:
        """Class i has the least weight, or the largest for the direction -1."""
        problem, m, own = self.problem, self.m, Entry(self.problem.p, self.problem.i)
        rate = (substitute(m, {own: S.One}) - substitute(m, {own: S.Zero})).expand()
        if rate.is_Rational and rate and problem.i not in symbols_of(m - rate * own):
            m, direction = own, direction * signs.sign(rate, self.region)
        return Equal(m, problem.over(MinOver if direction > 0 else MaxOver, m))

    def _concave(self, part: Profile, b: Expr, amount: Expr) -> Solution | None:
        problem = self.problem
        if any(map(is_infinite, part.values + part.pieces[1:-1])):
            return None
        if not is_convex_profile(part.mapped(lambda value: value if value is oo else -value)):
            return None
        rise = part.values[-1] - part.values[0]
        direction = signs.sign(rise, self.region)
        extreme = problem.over(MinOver if direction > 0 else MaxOver, self.w)
        value = part.values[0] * self.mass + rise * extreme

        def link() -> Link | None:
            if not direction or len(part.knots) > 2:
                return None
            is_best = self._is_extreme(direction)
            share = total = problem.share_of(is_best)
            if not is_convex_profile(part):  # sharing then costs something, unless those classes have no weight
                share = problem.first_of(is_best)
                total = Cases(total, Equal(self._weighted(extreme), 0), share)
            return replace(self._link(b, amount, share, total), notes=(LEAST_NORM,))

        template = (
            "The risk is concave on a simplex, so it is least at a vertex: one entry is {}, and the others are {}."
        )
        ends = (tidy(self.side * end, self.region) for end in (b + amount, b))
        return self._solved(value, value, link, step("vertex", template, *ends))


def _tolerance(psi: Profile, n: int) -> Expr | None:
    """psi'/psi'' on piece n, if psi is strictly convex there and that ratio is affine."""
    t, gap = psi.x, psi.gaps[n]
    slope = S.Zero if is_infinite(psi.pieces[n]) else derivative(psi.pieces[n], t)
    bend = derivative(slope, t)
    if identity.is_zero(bend, gap):
        return None
    ratio = tidy(slope / bend, gap)
    if t in symbols_of(derivative(ratio, t)):
        return None
    return ratio if signs.sign(bend, gap) > 0 else None
