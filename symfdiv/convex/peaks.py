"""The stationary point of y a(t) - b(t) on an arc: the t at which the slope is y, in closed form if possible."""

from dataclasses import dataclass, replace
from functools import cached_property

from sympy import Expr, Function, S, Symbol, oo

from symfdiv.convex.curve import Arc
from symfdiv.convex.profile import interval
from symfdiv.exact import identity, limits, normal, signs, solving
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import Region, is_infinite, symbols_of
from symfdiv.exact.tidying import shortest, tidy
from symfdiv.model.conditions import TRUE, Condition, Equal
from symfdiv.model.nodes import Root
from symfdiv.model.result import Step, step
from symfdiv.model.sentence import say
from symfdiv.model.terms import fresh, substitute


@dataclass(frozen=True)
class Peak:
    arc: Arc
    y: Symbol
    t: Expr
    value: Expr

    @property
    def region(self) -> Region:
        return self.arc.region.without(self.arc.t).within(self.y, *self.arc.slopes)

    @cached_property
    def argument(self) -> Expr:
        return tidy(substitute(self.arc.argument, {self.arc.t: self.t}), self.region)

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
        equation = Equal(tidy(arc.slope, arc.region), self.y)
        monotone = say(
            "strictly {} {}",
            "increasing" if arc.bend > 0 else "decreasing",
            "everywhere" if span == TRUE else say("for {}", span),
        )
        opening = say("For {}, the objective is stationary where {}. The left side is {}", where, equation, monotone)
        if isinstance(self.t, Root):
            return step("stationary point", "{}, so there is one solution, and the value is {}.", opening, value)
        return step("stationary point", "{}, so {} and the value is {}.", opening, Equal(x, self.argument), value)


def peak_of(arc: Arc, y: Symbol, odds: bool) -> Peak:
    """With `odds`, y is a probability, and formulas in y and 1 - y are sought."""
    region = arc.region.without(arc.t).within(y, *arc.slopes)
    if odds and (found := _by_odds(arc, y, region)) is not None:
        return found
    objective = y * (arc.a - arc.b) - (1 - y) * arc.b if odds else y * arc.a - arc.b
    t = solving.inverse(arc.slope, arc.t, arc.region, y)
    if t is not None:
        return Peak(arc, y, t, tidy(substitute(objective, {arc.t: t}), region))
    t = Root(arc.t, tidy(arc.slope, arc.region), y, *arc.region.span(arc.t))
    if (inner := _through_one_call(arc)) is not None and not (value := peak_of(inner, y, odds).value).has(Root):
        return Peak(arc, y, t, value)
    return Peak(arc, y, t, substitute(objective, {arc.t: t}))


def _through_one_call(arc: Arc) -> Arc | None:
    """The arc in terms of a call such as erf(t), if t occurs nowhere else. The call is monotone, since the slope is."""
    w = fresh("w", {span[0] for span in arc.region.spans})
    for call in sorted(arc.b.atoms(Function), key=str):
        a, b = (substitute(part, {call: w}) for part in (arc.a, arc.b))
        if arc.t not in symbols_of(a) | symbols_of(b):
            region = arc.region.without(arc.t).within(w, *solving.image(call, arc.t, arc.region))
            slope = normal.cancelled(derivative(b, w) / derivative(a, w), region)
            bend = arc.bend * (signs.sampled_sign(derivative(call, arc.t), arc.region) or 0)
            return replace(arc, t=w, region=region, argument=w, a=a, b=b, slope=slope, bend=bend)
    return None


def _by_odds(arc: Arc, p: Symbol, region: Region) -> Peak | None:
    """Solve in u = p/q and simplify with p and q unrelated; only then put q = 1 - p."""
    outer = arc.region.without(arc.t)
    q = fresh("q", {p, *(span[0] for span in arc.region.spans)} | symbols_of(arc.a) | symbols_of(arc.b))
    inverse = solving.inverse(normal.cancelled(arc.slope / (1 - arc.slope), arc.region), arc.t, arc.region, p)
    if inverse is None:
        return None
    lo, hi = (oo if identity.is_equal(end, S.One, outer) else end / (1 - end) for end in arc.slopes)
    cone = outer.within(q, S.Zero, oo).within(p, lo * q, hi if is_infinite(hi) else hi * q)
    t = substitute(inverse, {p: p / q})
    value = substitute(p * (arc.b - arc.a) + q * arc.b, {arc.t: t})  # the risk, which is what gets printed
    t, value = (substitute(tidy(part, cone), {q: 1 - p}) for part in (t, value))
    return Peak(arc, p, t, -shortest(value, tidy(value, region)))
