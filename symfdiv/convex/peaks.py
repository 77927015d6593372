"""The stationary point of y a(t) - b(t) on an arc: the t at which the slope is y, in closed form if possible."""

from dataclasses import dataclass
from functools import cached_property

from sympy import Expr, S, Symbol, oo

from symfdiv.convex.curve import Arc
from symfdiv.convex.profile import interval
from symfdiv.exact import identity, limits, normal, solving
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
        return arc.limit(arc.slope * arc.a - arc.b, side * arc.bend) if direct is None else direct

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
    return Peak(arc, y, t, substitute(objective, {arc.t: t}))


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
