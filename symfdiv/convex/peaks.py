"""The stationary point of y a(t) - b(t) on an arc: the t at which the slope is y, in closed form if possible."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import inf

from sympy import Expr, Function, LambertW, S, Symbol, oo

from symfdiv.convex.curve import Arc, Span
from symfdiv.convex.polishing import polished
from symfdiv.convex.profile import interval
from symfdiv.exact import identity, limits, normal, signs, solving
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import Region, is_infinite, symbols_of
from symfdiv.exact.tidying import LONG, cost, tidy, tidy_result
from symfdiv.model.conditions import TRUE, Condition, Equal
from symfdiv.model.nodes import Root
from symfdiv.model.result import Step, step
from symfdiv.model.sentence import say
from symfdiv.model.terms import fresh, rebuild, substitute

_MASS = Symbol("@q")
_GAIN = 0.8


@dataclass(frozen=True)
class Peak:
    """Its formulas are worked out when they are first needed: a case analysis starts again at each split."""

    arc: Arc
    y: Symbol
    odds: bool
    """Whether y is a probability, so that formulas in y and 1 - y are sought."""
    longest: float = inf
    """The size past which a closed form for t is given up for a `Root`."""

    @property
    def region(self) -> Region:
        return self.arc.region.without(self.arc.t).within(self.y, *self.arc.slopes)

    @cached_property
    def _by_odds(self) -> Expr | None:
        """t, in terms of the odds y/(1 - y), for which y stands."""
        arc = self.arc
        if not self.odds:
            return None
        odds = normal.cancelled(arc.slope / (1 - arc.slope), arc.region)
        return self._inverse(odds, _odds(self.y, self.region))

    def _inverse(self, monotone: Expr, ends: Span) -> Expr | None:
        found = solving.inverse(monotone, self.arc.t, self.arc.region, self.y, ends=ends)
        return None if found is None or normal.size(found) > self.longest else found

    @cached_property
    def t(self) -> Expr:
        arc = self.arc
        if self._by_odds is not None:
            return substitute(self._by_odds, {self.y: self.y / (1 - self.y)})
        found = self._inverse(arc.slope, arc.slopes)
        return Root(arc.t, self._slope, self.y, *arc.region.span(arc.t)) if found is None else found

    @cached_property
    def _slope(self) -> Expr:
        return polished(tidy(self.arc.slope, self.arc.region), self.arc.t)

    def _in_masses(self, part: Expr) -> Expr:
        """A part in t, y and the second mass, simplified while the two masses are unrelated."""
        cone = _cone(self.y, self.region)
        t = tidy(substitute(self._by_odds, {self.y: self.y / _MASS}), cone)
        return substitute(tidy(substitute(part, {self.arc.t: t}), cone), {_MASS: 1 - self.y})

    @cached_property
    def argument(self) -> Expr:
        if self._by_odds is None:
            return tidy(substitute(self.arc.argument, {self.arc.t: self.t}), self.region)
        return _tidy_if_short(self._in_masses(self.arc.argument), self.region)

    @cached_property
    def value(self) -> Expr:
        arc, y = self.arc, self.y
        if self._by_odds is not None:  # the risk is what gets printed
            return -_tidy_if_short(self._in_masses(y * (arc.b - arc.a) + _MASS * arc.b), self.region)
        value = substitute(y * (arc.a - arc.b) - (1 - y) * arc.b if self.odds else y * arc.a - arc.b, {arc.t: self.t})
        if not isinstance(self.t, Root):
            value = tidy_result(value, self.region)
            return self._without_y(value) if cost(value) >= LONG or value.has(LambertW) else value
        inner = _through_one_call(arc)
        if inner is not None and not (other := replace(self, arc=inner).value).has(Root):
            return other
        return value if arc.argument == arc.t else self._without_y(value)

    def _without_y(self, value: Expr) -> Expr:
        """With the slope in place of y, much may cancel."""
        arc = self.arc
        other = substitute(tidy(arc.slope * arc.a - arc.b, arc.region), {arc.t: self.t})
        other = other if isinstance(self.t, Root) else tidy(other, self.region)
        return other if cost(polished(other, self.y)) < _GAIN * cost(value) else value

    def at_end(self, side: int) -> Expr:
        """The limit of the value at the lower or upper end of the slopes."""
        direct = limits.by_substitution(self.value, self.y, self.region, side)
        arc = self.arc
        if direct is not None:
            return direct
        y, spot = arc.slopes[side > 0], arc.end(side * arc.bend)
        if any(map(is_infinite, (y, spot.a, spot.b))):
            return arc.limit(arc.slope * arc.a - arc.b, side * arc.bend)
        return y * spot.a - spot.b

    def step(self, where: Condition | str, x: Symbol, value: Expr) -> Step:
        arc = self.arc
        span = interval(arc.t, *arc.region.span(arc.t))
        equation = Equal(self._slope, self.y)
        monotone = say(
            "strictly {} {}",
            "increasing" if arc.bend > 0 else "decreasing",
            "everywhere" if span == TRUE else say("for {}", span),
        )
        opening = say("For {}, the objective is stationary where {}. The left side is {}", where, equation, monotone)
        if isinstance(self.t, Root):
            return step("stationary point", "{}, so there is one solution, and the value is {}.", opening, value)
        return step("stationary point", "{}, so {} and the value is {}.", opening, Equal(x, self.argument), value)


def _tidy_if_short(expr: Expr, region: Region) -> Expr:
    return tidy(expr, region) if cost(expr) < LONG else expr


def _through_one_call(arc: Arc) -> Arc | None:
    """The arc in terms of a call such as erf(t), if t occurs nowhere else. The call is monotone, since the slope is."""
    w = fresh("w", {span[0] for span in arc.region.spans})
    for call in sorted(arc.b.atoms(Function), key=str):
        a, b = (substitute(part, {call: w}) for part in (arc.a, arc.b))
        if arc.t not in symbols_of(a) | symbols_of(b):
            region = arc.region.without(arc.t).within(w, *solving.image(call, arc.t, arc.region))
            slope = normal.cancelled(derivative(b, w) / derivative(a, w), region)
            bend = arc.bend * (signs.sampled_sign(derivative(call, arc.t), arc.region) or 0)
            return replace(
                arc, t=w, region=region, argument=w, a=a, b=b, slope=slope, bend=bend, cuts=(), known_slopes=()
            )
    return None


def _odds(p: Symbol, region: Region) -> Span:
    lo, hi = (oo if identity.is_equal(end, S.One, region) else end / (1 - end) for end in region.span(p))
    return lo, hi


def _cone(p: Symbol, region: Region) -> Region:
    """The masses p and q of the two classes for which p/(p + q) is in the probability's span."""
    lo, hi = _odds(p, region)
    return region.without(p).within(_MASS, S.Zero, oo).within(p, lo * _MASS, hi if is_infinite(hi) else hi * _MASS)


def in_both_classes(entropy: Expr, p: Symbol, region: Region) -> Expr:
    """An entropy written in p and 1 - p alike, if the odds would leave a denominator outside the logarithms."""
    plain = tidy(entropy, region)
    if not _has_denominator(plain, p) or entropy.has(Root) or any(end.has(Root) for end in region.span(p)):
        return plain
    q, cone = _MASS, _cone(p, region)
    homogeneous = tidy(normal.cancelled((p + q) * substitute(entropy, {p: p / (p + q)}), cone), cone)
    balanced = _with_sums_collected(substitute(homogeneous, {q: 1 - p}), p, region)
    return plain if cost(plain) < 0.6 * cost(balanced) else balanced


def _has_denominator(expr: Expr, p: Symbol) -> bool:
    if expr.is_Pow and expr.exp.is_Integer and expr.exp < 0:
        return p in symbols_of(expr)
    return not isinstance(expr, Function) and any(_has_denominator(arg, p) for arg in expr.args)


def _with_sums_collected(expr: Expr, p: Symbol, region: Region) -> Expr:
    if expr.is_Add and expr.is_polynomial(p):
        return tidy(expr, region)
    return rebuild(expr, lambda arg: _with_sums_collected(arg, p, region))
