"""The support function of a curve, sup_t y a(t) - b(t), and where it is attained.

A conjugate has a(t) = t. A margin loss's entropy, a binary entropy's loss and the psi-transform are other curves.

Each arc with a peak, each corner and each open end is a contender on the interval of y for which it is a local maximum.
For convex input those intervals tile the line. Where they overlap, the contenders are compared. A support function is
closed and convex, so its values at the joints are limits.
"""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, cmp_to_key, reduce
from itertools import pairwise
from math import inf

from sympy import Expr, S, Symbol, oo

from symfdiv.convex.curve import LINE, Arc, Curve, Span, Spot
from symfdiv.convex.peaks import Peak
from symfdiv.convex.profile import Profile, interval
from symfdiv.exact import charts, identity, limits, signs, solving
from symfdiv.exact.region import Region, between, is_infinite
from symfdiv.exact.tidying import cost, tidy
from symfdiv.model.conditions import Condition, Equal
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Root
from symfdiv.model.result import Step, step
from symfdiv.model.terms import substitute


@dataclass(frozen=True, eq=False)
class Contender:
    span: Span
    source: Spot | Peak
    line: Expr | None = None
    """A spot's value."""

    @property
    def value(self) -> Expr:
        return self.source.value if isinstance(self.source, Peak) else self.line

    @property
    def reach(self) -> Span:
        """The range of a, which is the derivative of the value."""
        if isinstance(self.source, Spot):
            return self.source.a, self.source.a
        arc = self.source.arc
        return arc.limit(arc.a, -arc.rise), arc.limit(arc.a, arc.rise)

    def step(self, where: Condition | str, x: Symbol, sense: int) -> Step:
        source, value = self.source, sense * self.value
        if isinstance(source, Peak):
            return source.step(where, x, value)
        if self.value is oo:
            template = "For {}, the objective tends to {} as {} tends to {}."
            return step("unbounded", template, where, value, x, source.argument)
        if source.attained:
            template = "For {}, no move away from {} improves the objective, and the value there is {}."
            return step("corner", template, where, Equal(x, source.argument), value)
        template = "For {}, the objective approaches its optimum {} as {} tends to {}."
        return step("open end", template, where, value, x, source.argument)


Stretch = tuple[Span, Contender]


class Support:
    """sup_t y a(t) - b(t), for y in the closed window; `oo` outside it. In a bounded window y is a probability."""

    def __init__(self, curve: Curve, y: Symbol, region: Region, window: Span = LINE, longest: float = inf) -> None:
        self._longest = longest
        self.curve, self.y, self.region, self.window = curve, y, region, window
        self._ranks: dict[Expr, int] = {}
        self.contenders = list(self._contenders())
        self.compared = self.has_ties = self.misses = False
        self._has_twin_peaks = False
        self.stretches = self._tiling() or self._envelope()

    def _compare(self, a: Expr, b: Expr) -> int:
        if a in self._ranks and b in self._ranks:
            return (self._ranks[a] > self._ranks[b]) - (self._ranks[a] < self._ranks[b])
        return signs.compare(a, b, self.region)

    def _meet(self, *spans: Span) -> Span | None:
        key = cmp_to_key(self._compare)
        lo, hi = max((span[0] for span in spans), key=key), min((span[1] for span in spans), key=key)
        return (lo, hi) if self._compare(lo, hi) < 0 else None

    def _corner(self, spot: Spot, *spans: Span) -> Iterator[Contender]:
        if (span := self._meet(self.window, *spans)) is not None:
            endless = is_infinite(spot.a) or is_infinite(spot.b)
            value = oo if endless else tidy(self.y * spot.a - spot.b, self.region.within(self.y, *span))
            yield Contender(span, spot, value)

    @cached_property
    def _junctions(self) -> list[tuple[Spot | None, list[tuple[Arc, int, bool]]]]:
        """Each place between arcs: its spot, and each arc beside it, with its end there and if that is the spot."""
        padded, found = [None, *self.curve, None], []
        for n in range(0, len(padded), 2):
            spot = part if isinstance(part := padded[n], Spot) else None
            arcs = [
                (arc, (n - place) * arc.forward)
                for place in (n - 1, n + 1)
                if 0 <= place < len(padded) and isinstance(arc := padded[place], Arc)
            ]
            ends = [(arc, side, bool(spot and spot.coincides(arc.end(side), self.region))) for arc, side in arcs]
            found.append((spot, ends))
        return found

    def _contenders(self) -> Iterator[Contender]:
        for spot, arcs in self._junctions:
            for arc, side, joined in arcs:
                if not joined and self._meet(self.window, span := arc.climbs_towards(side)):
                    yield from self._corner(arc.end(side), span)
                if side != arc.forward and arc.has_peak:
                    yield Contender(arc.slopes, Peak(arc, self.y, self.window != LINE, self._longest))
            if spot:
                yield from self._corner(spot, *(arc.climbs_towards(side) for arc, side, joined in arcs if joined))

    def _tiling(self) -> list[Stretch] | None:
        """The contenders, if each starts where one other ends. Their order then needs no proof."""
        stretches: list[Stretch] = []
        ranks, waiting, at = {self.window[0]: 0}, list(self.contenders), self.window[0]
        while waiting:
            following = [c for c in waiting if c.span[0] == at]
            following = following or [c for c in waiting if identity.is_equal(c.span[0], at, self.region)]
            if len(following) != 1:
                return None
            waiting.remove(contender := following[0])
            ranks |= {contender.span[0]: len(stretches), contender.span[1]: len(stretches) + 1}
            stretches.append(((at, contender.span[1]), contender))
            at = contender.span[1]
        if at != self.window[1]:
            return None
        self._ranks = ranks
        return stretches

    def _envelope(self, centre: Expr | None = None) -> list[Stretch]:
        """The best contender on each interval. Of two equal peaks, the one nearer to the centre, if there is one."""
        ends = [end for contender in self.contenders for end in contender.span]
        joints = signs.ordered((*self.window, *ends), self.region)
        key = cmp_to_key(self._compare)
        places = {end: bisect_left(joints, key(end), key=key) for end in ends}
        stretches: list[Stretch] = []
        first, last = (bisect_left(joints, key(end), key=key) for end in self.window)
        for n, span in enumerate(pairwise(joints[first : last + 1]), first):
            rivals = [c for c in self.contenders if places[c.span[0]] <= n < places[c.span[1]]]
            # Lines go first. They cross at simple points, and may hide a crossing that would split the parameters.
            rivals = [c for c in rivals if c.line is oo][:1] or sorted(rivals, key=lambda c: c.line is None)
            best = [(span, rivals[0])]
            for rival in rivals[1:]:
                best = [won for part, holder in best for won in self._contest(holder, rival, part, centre)]
            for (lo, hi), winner in best:
                # Where the value is oo, the ends that reach it may change, and with them the optimiser.
                if stretches and stretches[-1][1] is winner and winner.line is not oo:
                    lo = stretches.pop()[0][0]
                stretches.append(((lo, hi), winner))
        return stretches

    def _contest(self, holder: Contender, rival: Contender, span: Span, centre: Expr | None) -> list[Stretch]:
        region, lead = self.region.within(self.y, *span), rival.value - holder.value
        if identity.is_zero(lead, region):
            chart = self._tie_break(holder.source, rival.source, region, centre)
        else:
            self.compared = True
            is_curved = isinstance(holder.source, Peak) or isinstance(rival.source, Peak)
            growth = self._order(rival, holder) if is_curved else 0
            chart = self._crossing(holder, rival, growth, region) if growth else charts.chart(lead, self.y, region)
        spans = pairwise((span[0], *chart.cuts, span[1]))
        return [(part, rival if sign > 0 else holder) for part, sign in zip(spans, chart.signs, strict=True)]

    def _tie_break(self, holder: Spot | Peak, rival: Spot | Peak, region: Region, centre: Expr | None) -> charts.Chart:
        """Positive where the rival is preferred, although the two values are the same."""
        if not (isinstance(holder, Peak) and isinstance(rival, Peak)):
            return charts.Chart((), (1 if isinstance(rival, Spot) and rival.attained else -1,))
        self.has_ties = self._has_twin_peaks = True
        if centre is None:
            return charts.Chart((), (-1,))
        return charts.chart((holder.argument - centre) ** 2 - (rival.argument - centre) ** 2, self.y, region)

    def _order(self, first: Contender, second: Contender) -> int:
        """The sign of the derivative of first - second, if their ranges of a show it; else 0."""
        if self._compare(first.reach[0], second.reach[1]) >= 0 and first.reach != second.reach:
            return 1
        return -1 if self._compare(first.reach[1], second.reach[0]) <= 0 and first.reach != second.reach else 0

    def _crossing(self, holder: Contender, rival: Contender, growth: int, region: Region) -> charts.Chart:
        """The chart of rival - holder, which is strictly monotone, from its values at the two ends."""
        lead, ends = rival.value - holder.value, []
        for side in (-1, 1):
            at = limits.end_of(region, self.y, side)
            if is_infinite(at) and self._compare(rival.reach[side > 0], holder.reach[side > 0]):
                ends.append(growth * side)
                continue
            values = [self._value(contender, at) for contender in (rival, holder)]
            if all(map(is_infinite, values)):
                ends.append(limits.sign_near(lead, self.y, region, side))
            else:
                ends.append(self._compare(*values) or -growth * side)
        if ends[0] == ends[1]:
            return charts.Chart((), (ends[0],))
        for peak, line in ((holder, rival), (rival, holder)):
            if isinstance(peak.source, Peak) and isinstance(line.source, Spot):  # the tangent from a point
                arc, spot = peak.source.arc, line.source
                t = solving.root(arc.slope * (arc.a - spot.a) - (arc.b - spot.b), arc.t, arc.region)
                if not isinstance(t, Root) or lead.has(Root):
                    return charts.Chart((substitute(arc.slope, {arc.t: t}),), (ends[0], ends[1]))
        return charts.Chart((solving.root(lead, self.y, region),), (ends[0], ends[1]))

    def _value(self, contender: Contender, at: Expr) -> Expr:
        """A contender's value inside its span, or its limit at an end."""
        for side, end in zip((-1, 1), contender.span, strict=True):
            if isinstance(contender.source, Peak) and not self._compare(at, end):
                return contender.source.at_end(side)
        if is_infinite(at):
            return limits.limit(contender.value, self.y, self.region.within(self.y), 1 if at is oo else -1)
        value = substitute(contender.value, {self.y: at})
        return value if at.has(Root) else solving.settled(value, self.region)

    def _profile(self, joints: list[Expr], pieces: list[Expr], values: list[Expr]) -> Profile:
        margin = [] if self.window == LINE else [oo]
        knots = tuple(tidy(joint, self.region) for joint in joints)
        return Profile(self.y, self.region, knots, tuple(values), (*margin, *pieces, *margin)).merged()

    def _joints(self, stretches: list[Stretch]) -> list[Expr]:
        return [end for end in (self.window[0], *(span[1] for span, _ in stretches)) if not is_infinite(end)]

    @cached_property
    def _at_joints(self) -> list[tuple[Expr, list[Contender], Expr]]:
        """Each joint, the contenders beside it, and the value there."""
        found = []
        for n, joint in enumerate(self._joints(self.stretches), 0 if self.window == LINE else -1):
            near = [contender for _, contender in self.stretches[max(n, 0) : n + 2]]
            if finite := [contender for contender in near if contender.value is not oo]:
                value = self._value(min(finite, key=lambda c: (isinstance(c.source, Peak), cost(c.value))), joint)
            else:
                value = self.best_at(joint)[0] if len(near) == 2 else oo
            found.append((joint, near, value if value.has(Root) else tidy(value, self.region)))
        return found

    @cached_property
    def value(self) -> Profile:
        pieces = [
            c.value if span == c.span or c.value.has(Root) else tidy(c.value, self.region.within(self.y, *span))
            for span, c in self.stretches
        ]
        return self._profile(self._joints(self.stretches), pieces, [value for _, _, value in self._at_joints])

    def optimiser(self, centre: Expr = S.Zero) -> Profile:
        """The maximiser nearest to the centre; if none is attained, the point that a maximising sequence nears."""
        stretches = self._envelope(centre) if self._has_twin_peaks else self.stretches
        is_tiled, joints = bool(self._ranks), self._joints(stretches)
        pieces = [
            c.source.argument if is_tiled or isinstance(c.source, Peak) else self.best_at(between(*span), centre)[1]
            for span, c in stretches
        ]
        self.misses |= is_tiled and any(isinstance(c.source, Spot) and not c.source.attained for c in self.contenders)
        return self._profile(joints, pieces, [self.best_at(joint, centre)[1] for joint in joints]).tidied()

    def best_at(self, y: Expr, centre: Expr = S.Zero) -> tuple[Expr, Expr]:
        """The supremum at one y, and its optimiser."""
        top = -oo
        leaders: list[tuple[int, Expr]] = []
        for value, rank, argument in self._local_maxima(y, centre):
            order = self._compare(value, top)
            if order > 0:
                top, leaders = value, []
            if order >= 0:
                leaders.append((rank, argument))
        if not leaders:
            raise Undecided("the supremum has no contender")
        best = min(rank for rank, _ in leaders)
        finalists = [argument - centre for rank, argument in leaders if rank == best]
        self.has_ties |= len(set(finalists)) > 1
        self.misses |= bool(best)
        return top, reduce(self._nearer, finalists) + centre

    def _nearer(self, a: Expr, b: Expr) -> Expr:
        order = self._compare(*(signs.sign(value, self.region) * value for value in (a, b))) or self._compare(b, a)
        return a if order <= 0 else b

    def _local_maxima(self, y: Expr, centre: Expr) -> Iterator[tuple[Expr, int, Expr]]:
        """Values, each with a rank (0 if attained, 1 if merely approached) and its argument."""
        for spot, arcs in self._junctions:
            climbs = [self._is_within(y, arc.climbs_towards(side)) for arc, side, _ in arcs]
            if spot and all(up for up, (_, _, joined) in zip(climbs, arcs, strict=True) if joined):
                yield y * spot.a - spot.b, 0, spot.argument
            for up, (arc, side, joined) in zip(climbs, arcs, strict=True):
                if side != arc.forward:
                    yield from self._inside(arc, y, centre)
                if up and not joined:
                    yield arc.limit(y * arc.a - arc.b, side), 1, arc.limit(arc.argument, side)

    def _is_within(self, y: Expr, span: Span) -> bool:
        return self._compare(span[0], y) <= 0 <= self._compare(span[1], y)

    def _inside(self, arc: Arc, y: Expr, centre: Expr) -> Iterator[tuple[Expr, int, Expr]]:
        if arc.drift == 0 or (arc.drift is None and not arc.bend and identity.is_zero(arc.slope - y, arc.region)):
            lo, hi = (arc.limit(arc.argument, side * arc.forward) for side in (-1, 1))
            inside = centre if self._compare(lo, centre) < 0 < self._compare(hi, centre) else between(lo, hi)
            yield substitute(y * arc.a - arc.b, {arc.t: between(*arc.region.span(arc.t))}), 0, inside
        elif arc.has_peak and self._compare(arc.slopes[0], y) < 0 < self._compare(arc.slopes[1], y):
            peak = next(c.source for c in self.contenders if isinstance(c.source, Peak) and c.source.arc is arc)
            if not peak.t.has(Root):
                yield substitute(peak.value, {self.y: y}), 0, substitute(peak.argument, {self.y: y})
                return
            spot = arc.spot(solving.root(arc.slope - y, arc.t, arc.region))
            yield y * spot.a - spot.b, 0, spot.argument

    def _needs_limit(self, joint: Expr) -> bool:
        return any(
            limits.by_substitution(contender.value, self.y, self.region.within(self.y, *span), side) is None
            for span, contender in self.stretches
            for side, end in zip((-1, 1), span, strict=True)
            if end == joint and contender.value is not oo
        )

    def steps(self, x: Symbol, sense: int = 1) -> Iterator[Step]:
        """The derivation. With sense -1 it speaks of the infimum of the opposite objective."""
        if self.compared:
            yield step("comparison", "There are several local optima. The sign of each difference picks the best one.")
        for span, contender in self.stretches:
            where = interval(self.y, *span) if span != LINE else "every " + self.y.name
            yield contender.step(where, x, sense)
        for joint, near, value in self._at_joints:
            finite = sum(contender.value is not oo for contender in near)
            if finite == 1 and self._needs_limit(joint):
                template = "The optimum is a closed function, so at {} it is the limit from inside, {}."
                yield step("closure", template, Equal(self.y, joint), sense * value)
            elif not finite and value is not oo:
                yield step("single point", "At {} the optimum is {}.", Equal(self.y, joint), sense * value)
