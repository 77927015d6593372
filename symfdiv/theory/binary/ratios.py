"""The supremum c of D_f/D_g over all pairs of distributions, for convex f and g that vanish at 1.

D_f <= c D_g holds exactly when f(u) <= c g(u) + b (u - 1) for some b and all u >= 0. Two outcomes with likelihood
ratios u and v on opposite sides of 1 have D_f/D_g = (f(u) - s (u - 1))/(g(u) - t (u - 1)), where s and t are the slopes
of the chords of f and g from 1 to v. So each such quotient, and each limit of one, is a lower bound on c. The largest
is c as soon as the inequality is proved for it. If g has no kink at 1 then b is forced, and only v -> 1 matters.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, cmp_to_key, partial

from sympy import Expr, S, Symbol, Tuple, oo

from symfdiv.convex.profile import Profile, interval
from symfdiv.exact import charts, effort, identity, limits, normal, signs, solving
from symfdiv.exact.cells import Cell
from symfdiv.exact.derivative import derivative, is_affine
from symfdiv.exact.region import WITNESS_DRAWS, Region, between, is_infinite, unless_undecided
from symfdiv.exact.tidying import tidy
from symfdiv.model.conditions import AtMost, Condition, Or
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Max, Supremum
from symfdiv.model.sentence import say
from symfdiv.model.terms import substitute
from symfdiv.theory.derivation import Trace
from symfdiv.theory.reading import refusal_on

NAMES = Symbol("f_1"), Symbol("f_2")
"""Of the two generators, in the steps."""
_EFFORT = 5000
"""For a short cut, or to rule out a candidate."""


@dataclass(frozen=True)
class Piece:
    """Both generators on an interval that lies on one side of 1, and on which the second is finite."""

    f: Expr
    g: Expr
    region: Region
    side: int

    @property
    def u(self) -> Symbol:
        return self.region.spans[-1][0]

    @property
    def middle(self) -> Expr:
        return between(*self.region.span(self.u))

    def limit(self, expr: Expr, end: int) -> Expr:
        return limits.limit(expr, self.u, self.region, end)

    def end(self, end: int) -> Expr:
        return limits.end_of(self.region, self.u, end)

    def chord(self, end: int) -> "Chord":
        return Chord(self.end(end), self.side, *(self.limit(value / (self.u - 1), end) for value in (self.f, self.g)))

    def quotient(self, chord: "Chord") -> Expr:
        """By convexity, each of its two parts is either 0 or positive all along the piece."""
        above, below = self.f - chord.f * (self.u - 1), self.g - chord.g * (self.u - 1)
        if not identity.is_zero(below, self.region):
            return tidy(above, self.region) / tidy(below, self.region)
        return oo if signs.sign(above, self.region) else S.Zero

    def has_no_hump(self) -> bool:
        """Whether the piece starts at 1, and f''/g'' has no local maximum on it. False is no proof.

        Then on the way from 1, where the quotient of the tangents starts at that ratio, (f - c g)'' changes sign at
        most once, from minus to plus, for each c above the start. So does f - c g, less its tangent.
        """
        u, region = self.u, self.region
        if self.end(-self.side) != 1:
            return False
        above, below = (derivative(derivative(part, u), u) for part in (self.f, self.g))
        with unless_undecided(), effort.at_most(_EFFORT):
            if charts.zeros(below, u, region) == ():
                rates = charts.chart(derivative(normal.cancelled(above / below, region), u), u, region).signs
                return list(rates) == sorted(rates)
        return False


@dataclass(frozen=True)
class Chord:
    """The slopes of the two generators from 1 to v."""

    v: Expr
    side: int
    f: Expr
    g: Expr


@dataclass(frozen=True)
class Floor:
    """A lower bound on c: the value or the limit at u of the quotient for v."""

    value: Expr
    quotient: Expr
    u: Expr
    v: Expr


class Ratios:
    def __init__(self, f: Profile, g: Profile, cell: Cell, trace: Trace) -> None:
        self.u, self.region, self.trace = f.x, cell.region, trace
        both = Profile.of(lambda part: self._on(f, g, part), self.u, cell)
        self.pieces = [
            Piece(f, g, gap, int(side)) for (f, g, side), gap in zip(both.pieces, both.gaps, strict=True) if g is not oo
        ]
        if len({piece.side for piece in self.pieces}) < 2:
            fault = "the second generator is infinite on one side of 1, so its divergence is always 0 or oo"
            raise refusal_on(cell, fault)

    def _on(self, f: Profile, g: Profile, part: Cell) -> Tuple:
        return Tuple(f.along(self.u, part), g.along(self.u, part), signs.sign(part.smooth(self.u - 1), part.region))

    @cached_property
    def _tangents(self) -> list[Chord]:
        return [piece.chord(-piece.side) for piece in self.pieces if piece.end(-piece.side) == 1]

    @cached_property
    def _has_kink(self) -> bool:
        left, right = self._tangents
        return bool(signs.compare(left.g, right.g, self.region))

    def _ends(self, piece: Piece) -> tuple[int, ...]:
        """From a kink at 1, a straight g keeps its chord while that of f steepens, so only the far end matters."""
        is_straight_from_kink = self._has_kink and piece.end(-piece.side) == 1 and is_affine(piece.g, self.u)
        return (piece.side,) if is_straight_from_kink else (-1, 1)

    @cached_property
    def _chords(self) -> list[Chord]:
        if not self._has_kink:
            return self._tangents
        chords = (piece.chord(end) for piece in self.pieces for end in self._ends(piece))
        return [chord for chord in chords if not (is_infinite(chord.f) or is_infinite(chord.g))]

    @cached_property
    def _quotients(self) -> list[tuple[Piece, Chord, Expr]]:
        chords = self._chords + [
            tangent for tangent in self._tangents if all(chord.side != tangent.side for chord in self._chords)
        ]
        return [(piece, c, piece.quotient(c)) for piece in self.pieces for c in chords if c.side != piece.side]

    @cached_property
    def _at_ends(self) -> list[Floor]:
        return [
            Floor(oo, oo, piece.middle, chord.v)
            if quotient is oo
            else Floor(tidy(piece.limit(quotient, end), self.region), quotient, piece.end(end), chord.v)
            for piece, chord, quotient in self._quotients
            for end in self._ends(piece)
        ]

    def _at_stationary_points(self, pieces: list[Piece]) -> Iterator[Floor]:
        for piece, chord, quotient in (entry for entry in self._quotients if entry[0] in pieces):
            for point in charts.zeros(derivative(quotient, self.u), self.u, piece.region) or ():
                value = solving.settled(substitute(quotient, {self.u: point}), self.region)
                yield Floor(tidy(value, self.region), quotient, point, chord.v)

    def unbounded(self) -> Floor | None:
        """Where the ratio tends to oo. None proves that c is finite, since it is continuous between the ends."""
        for piece in self.pieces:
            if piece.f is oo:
                other = next(part for part in self.pieces if part.side != piece.side)
                return self._sharp(Floor(oo, oo, piece.middle, other.middle))
        return next((self._sharp(floor) for floor in self._at_ends if floor.value is oo), None)

    def largest(self) -> Expr:
        """c, which must be finite."""
        if self._has_kink:
            return self._sharp(self._largest_with_kink()).value
        floors = self._at_ends
        if not (humped := [piece for piece in self.pieces if not piece.has_no_hump()]):
            self._step_to_supremum("The ratio of the curvatures has no local maximum, so neither has the quotient.")
        elif self._holds((best := self._best(floors)).value):
            floors = [best]
        else:
            floors = [best, *self._at_stationary_points(humped)]
            self._step_to_supremum("All its local maxima were compared.")
        return Max(*(self._sharp(floor).value for floor in self._unbeaten(floors)))

    def _largest_with_kink(self) -> Floor:
        best = self._best(self._at_ends)
        if all(is_affine(piece.g, self.u) for piece in self.pieces):
            template = "{} is piecewise linear, so on each piece the quotient is quasi-convex, and largest at an end."
            self.trace.step("ends", template, NAMES[1])
        elif not self._holds(best.value):
            best = self._best([best, *self._at_stationary_points(self.pieces)])
            if not self._holds(best.value):
                raise Undecided(say("c is finite and at least {}, but that was not proved to be enough", best.value))
        return best

    def supremum(self) -> Expr:
        """c, which must be finite, left as the problem in one variable that it solves."""
        if self._has_kink:
            raise Undecided("c is finite, but its value was not found; give the parameters values")
        self._step_to_supremum("Its limits at the ends of each piece are finite, so c is finite.")
        tangent = self._tangents[0]
        s, t = (tidy(slope, self.region) * (self.u - 1) for slope in (tangent.f, tangent.g))
        spans: dict[Expr, list[Condition]] = {}
        for piece in (piece for piece, _, quotient in self._quotients if quotient != 0):
            spans.setdefault((piece.f - s) / (piece.g - t), []).append(interval(self.u, *piece.region.span(self.u)))
        return Max(*(Supremum(self.u, q, Or(*parts), 0) for q, parts in spans.items())) if spans else S.Zero

    def _step_to_supremum(self, more: str) -> None:
        self.trace.step("supremum", "{} has no kink at 1, so c is the supremum of the quotient. " + more, NAMES[1])

    def _sharp(self, floor: Floor) -> Floor:
        template = "On two outcomes with likelihood ratios {} and {}, the ratio of the divergences is {} in the limit."
        self.trace.step("sharpness", template, floor.u, floor.v, floor.value)
        return floor

    def _best(self, floors: list[Floor]) -> Floor:
        by_size = cmp_to_key(partial(signs.compare, region=self.region))
        return max(floors, key=lambda floor: by_size(floor.value))

    def _unbeaten(self, floors: list[Floor]) -> list[Floor]:
        """Without each floor that is proved to be at most another, for all values of the parameters."""

        def is_at_most(a: Floor, b: Floor) -> bool:
            with effort.at_most(_EFFORT):
                return signs.known_sign(a.value - b.value, self.region) in (-1, 0)
            return False

        kept: list[Floor] = []
        for floor in floors:
            if not any(is_at_most(floor, other) for other in kept):
                kept = [*(other for other in kept if not is_at_most(other, floor)), floor]
        return kept

    def _holds(self, c: Expr) -> bool:
        """Whether f <= c g + b (u - 1) is proved, for a b that one of the chords suggests."""
        for b in dict.fromkeys(tidy(chord.f - c * chord.g, self.region) for chord in self._chords):
            if self._are_nonnegative([(c * p.g + b * (self.u - 1) - p.f, p.region) for p in self.pieces]):
                claim = AtMost(NAMES[0], c * NAMES[1] + b * (self.u - 1))
                self.trace.step("inequality", "The signs on each piece show that {}.", claim)
                return True
        return False

    def _are_nonnegative(self, slacks: list[tuple[Expr, Region]]) -> bool:
        samples = (signs.sampled_sign(*slack, draw, tries=1) for slack in slacks for draw in WITNESS_DRAWS)
        if not self.region.spans and -1 in samples:
            return False
        with unless_undecided():
            return all(-1 not in charts.chart(slack, self.u, where).signs for slack, where in slacks)
        return False
