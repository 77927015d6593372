"""A piecewise smooth curve t -> (a(t), b(t)), cut into arcs on which y a - b has a simple shape for every y.

The derivative of y a - b is a' (y - s), where s = b'/a' is the slope. On an arc, a' keeps its sign and s is constant or
strictly monotone. So the objective has at most one stationary point there.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

from sympy import Add, Expr, LambertW, S, Symbol, oo

from symfdiv.convex.profile import Profile
from symfdiv.exact import bends, charts, effort, identity, implicit, limits, normal, signs
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import Region, is_infinite
from symfdiv.exact.smoothing import smooth
from symfdiv.exact.tidying import shortest, tidy
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Root
from symfdiv.model.terms import substitute

Span = tuple[Expr, Expr]
LINE: Span = (-oo, oo)
NOWHERE: Span = (oo, -oo)
_EFFORT = 2500


@dataclass(frozen=True)
class Spot:
    """A point of the curve, or the limit of an arc, at this value of the user's variable."""

    argument: Expr
    a: Expr
    b: Expr
    attained: bool = True

    def coincides(self, other: "Spot", region: Region) -> bool:
        return identity.is_equal(self.a, other.a, region) and identity.is_equal(self.b, other.b, region)


@dataclass(frozen=True)
class Arc:
    t: Symbol
    region: Region
    argument: Expr
    """The user's variable: t itself, unless an implicit root has taken its place."""
    forward: int
    """1 if the argument increases with t, else -1."""
    a: Expr
    b: Expr
    rise: int = 0
    """The sign of a'."""
    slope: Expr = S.Zero
    bend: int = 0
    """The sign of s'."""
    drift: int | None = None
    """The sign of the objective's derivative, where it is the same for every y that matters."""
    cuts: tuple[Expr, ...] = ()
    """Values of t at which the curve was cut, though it is smooth there."""
    known_slopes: tuple[tuple[Expr, Expr], ...] = ()
    """Some of those, each with the slope there."""

    def limit(self, expr: Expr, side: int) -> Expr:
        return limits.limit(expr, self.t, self.region, side)

    def end(self, side: int) -> Spot:
        """Where a is infinite, b does not matter, and asking for it could split the parameters for nothing."""
        if (at := limits.end_of(self.region, self.t, side)) in self.cuts:
            return replace(self.spot(at), attained=False)
        a = self.limit(self.a, side)
        return Spot(self.limit(self.argument, side), a, a if is_infinite(a) else self.limit(self.b, side), False)

    def spot(self, at: Expr) -> Spot:
        return Spot(*(substitute(part, {self.t: at}) for part in (self.argument, self.a, self.b)))

    @property
    def has_peak(self) -> bool:
        """Whether a stationary point is a maximum."""
        return self.drift is None and self.rise * self.bend > 0

    @cached_property
    def slopes(self) -> Span:
        return self._slope_at(-self.bend), self._slope_at(self.bend)

    @lru_cache(maxsize=5000)  # noqa: B019 - arcs are values
    def _slope_at(self, side: int) -> Expr:
        known = dict(self.known_slopes).get(limits.end_of(self.region, self.t, side))
        slope, outer = self.limit(self.slope, side) if known is None else known, self.region.without(self.t)
        edge = next((edge for edge in (S.Zero, S.One) if identity.is_equal(slope, edge, outer)), None)
        return edge if edge is not None else slope if slope.has(Root) else tidy(slope, outer)

    def climbs_towards(self, side: int) -> Span:
        """The y for which the objective does not fall on the way to this end."""
        if self.drift is not None:
            return LINE if self.drift * side >= 0 else NOWHERE
        slope = self._slope_at(side)
        return (slope, oo) if self.rise * side > 0 else (-oo, slope)


Curve = list[Arc | Spot | None]
"""Arcs at the even places and spots between them, in the order of the argument. None is outside the domain."""


def curve(a: Profile, b: Profile, window: Span = LINE, convex: bool = False) -> Curve:
    """The curve of two profiles with the same knots, where b < oo. The window of y is the line or [0, 1].

    With `convex`, the slope is known never to fall as the argument rises.
    """
    parts: Curve = []
    for n, gap in enumerate(b.gaps):
        if n:
            parts.append(None if b.values[n - 1] is oo else Spot(b.knots[n - 1], a.values[n - 1], b.values[n - 1]))
        if is_infinite(b.pieces[n]):
            parts.append(None)
            continue
        arc = Arc(b.x, gap, b.x, 1, a.pieces[n], b.pieces[n])
        while (change := implicit.unwound(arc.a + Symbol("") * arc.b, arc.t, arc.region)) is not None:
            put = {change.root: change.t, arc.t: change.position}
            argument, new_a, new_b = (substitute(part, put) for part in (arc.argument, arc.a, arc.b))
            arc = Arc(change.t, change.region, argument, arc.forward * change.direction, new_a, new_b)
        parts += list(_by_rise(arc, convex) if window == LINE else _by_tradeoff(arc))[:: arc.forward]
    return parts


def _cut(arc: Arc, cuts: tuple[Expr, ...] | list[Expr]) -> Iterator[Arc | Spot]:
    for n, gap in enumerate(charts.gaps(arc.t, arc.region, cuts)):
        if n:
            yield arc.spot(cuts[n - 1])
        yield replace(arc, region=gap, cuts=(*arc.cuts, *cuts))


def _sign(expr: Expr, arc: Arc) -> int:
    """The sign on an arc that has been cut at the expression's zeros."""
    return signs.sampled_sign(expr, arc.region) or signs.sign(expr, arc.region)


def _rate(expr: Expr, arc: Arc) -> Expr:
    """The derivative, with each term's in one piece: for a sum of convex functions' slopes, none is then negative."""
    return Add(*(normal.cancelled(derivative(term, arc.t), arc.region) for term in Add.make_args(expr)))


def _by_rise(whole: Arc, convex: bool) -> Iterator[Arc | Spot]:
    t, region = whole.t, whole.region
    da, db = derivative(whole.a, t), derivative(whole.b, t)

    def is_convex() -> bool:
        return convex or (da == 1 and any(bends.is_convex(whole.b, t, region, sense) for sense in (1, -1)))

    turns = () if _is_smooth_graph(whole, da, db) else charts.zeros(da, t, region)
    if turns is None:
        falls = charts.zeros(db, t, region)
        for part in _cut(whole, falls or ()):
            yield part if isinstance(part, Spot) else replace(part, drift=0 if falls is None else -_sign(db, part))
        return
    for part in _cut(whole, turns):
        yield from [part] if isinstance(part, Spot) else _by_bend(part, da, db, None, is_convex)


def _is_smooth_graph(arc: Arc, da: Expr, db: Expr) -> bool:
    """Whether a is the argument, which is monotone in t, and the slope is smooth even where a' may vanish."""
    if arc.a == arc.argument and da != 1:
        with suppress(Undecided, NotReal), effort.at_most(_EFFORT):
            return smooth(normal.cancelled(db / da, arc.region), arc.region) is not None
    return False


def _by_tradeoff(whole: Arc) -> Iterator[Arc | Spot]:
    """For 0 <= y <= 1 the objective is minus a mean of two losses, and only matters where they pull apart."""
    t, region = whole.t, whole.region
    first, second = derivative(whole.b - whole.a, t), derivative(whole.b, t)
    found = [charts.zeros(rate, t, region) for rate in (first, second)]
    outer = region.without(t)
    cuts = signs.ordered((cut for zeros in found for cut in zeros or ()), outer)
    known = (
        *_slopes_at_zeros(whole, first, found[1], cuts, S.One),
        *_slopes_at_zeros(whole, second, found[0], cuts, S.Zero),
    )
    for part in _cut(replace(whole, known_slopes=known), cuts):
        if isinstance(part, Spot):
            yield part
            continue
        pulls = {0 if zeros is None else _sign(rate, part) for rate, zeros in zip((first, second), found, strict=True)}
        if len(pulls) == 1:
            yield replace(part, drift=-pulls.pop())
        else:
            # Both terms have one sign when both losses are convex.
            curvature = second * _rate(first, part) - first * _rate(second, part)
            yield from _by_bend(part, second - first, second, curvature, partial(_has_convex_losses, part))


def _slopes_at_zeros(
    arc: Arc, rate: Expr, other_zeros: tuple[Expr, ...] | None, cuts: list[Expr], slope: Expr
) -> Iterator[tuple[Expr, Expr]]:
    """Where only one loss is stationary the slope is 0 or 1. At an implicit point, a limit would hardly show that."""
    if other_zeros is None:
        return
    outer = arc.region.without(arc.t)
    for cut in cuts:
        is_alone = cut.has(Root, LambertW) and all(signs.compare(cut, zero, outer) for zero in other_zeros)
        if is_alone and identity.is_zero(substitute(rate, {arc.t: cut}), outer):
            yield cut, slope


def _has_convex_losses(arc: Arc) -> bool:
    return all(bends.is_convex(loss, arc.t, arc.region) for loss in (arc.b - arc.a, arc.b))


def _by_bend(
    whole: Arc, da: Expr, db: Expr, curvature: Expr | None, is_convex: Callable[[], bool]
) -> Iterator[Arc | Spot]:
    """`curvature` has the sign of the slope's derivative, and `is_convex` may prove that it never changes sign."""
    slope = normal.cancelled(db / da, whole.region)
    slope = shortest(db / da, slope) if whole.a != whole.argument or da == 1 else slope
    if curvature is None:
        curvature = _rate(db if da == 1 else slope, whole)
    cuts = _flat_points(curvature, whole, is_convex)
    for part in _cut(replace(whole, rise=_sign(da, whole), slope=slope), cuts or ()):
        yield part if isinstance(part, Spot) or cuts is None else replace(part, bend=_sign(curvature, part))


def _flat_points(curvature: Expr, arc: Arc, is_convex: Callable[[], bool]) -> tuple[Expr, ...] | None:
    """Where the curvature vanishes. If it never changes sign the slope is monotone, and they need not be found."""
    with suppress(Undecided), effort.at_most(_EFFORT):
        return charts.zeros(curvature, arc.t, arc.region)
    if signs.keeps_sign(curvature, arc.region) or (signs.sampled_sign(curvature, arc.region, tries=1) and is_convex()):
        return ()
    return charts.zeros(curvature, arc.t, arc.region)
