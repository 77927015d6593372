"""Convexity in one variable: an interval as the domain, no jumps inside it, and a slope that never falls."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, pairwise

from sympy import Expr, Rational, oo

from symfdiv.convex.curve import Arc, Curve, Spot, curve
from symfdiv.convex.profile import Profile
from symfdiv.exact import signs
from symfdiv.exact.balls import PRECISIONS, ball_sign
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import EVERYWHERE, Region, Split, between, is_infinite
from symfdiv.model.errors import Undecided
from symfdiv.model.result import Setting
from symfdiv.model.terms import substitute


@dataclass(frozen=True)
class Bulge:
    """Three increasing points; the middle value is above the chord of the outer two."""

    points: tuple[Expr, ...]
    values: tuple[Expr, ...]
    setting: Setting


def graph(profile: Profile, convex: bool = False) -> Curve:
    """`convex` says that the function is known to be."""
    x = profile.x
    abscissa = Profile(x, profile.region, profile.knots, profile.knots, (x,) * len(profile.pieces))
    return curve(abscissa, profile, convex=convex)


def bulge(profile: Profile) -> Bulge | None:
    """None is a proof of convexity. Raises `Undecided` if there is neither a proof nor a counterexample."""
    try:
        suspect = next(_faults(profile), None)
    except Split:
        raise
    except Undecided:
        for draw in (0, -7, -14) if profile.region.spans else (0,):
            fixed = profile.given(setting := profile.region.sample(draw))
            if found := _search(fixed, [*fixed.knots, *_sampled_faults(fixed)][:20], 12):
                return replace(found, setting=tuple(setting.items()))
        raise
    if suspect is None:
        return None
    found = _search(profile, [suspect], 400)
    if found is None:
        raise Undecided("the function is not convex, but no points that show it were found")
    return found


def is_convex_profile(profile: Profile) -> bool:
    return next(_faults(profile), None) is None


def _faults(profile: Profile) -> Iterator[Expr]:
    """Points near which convexity fails: in a hole of the domain, on a concave arc, or at a knot."""
    parts = graph(profile)
    finite = [n for n, part in enumerate(parts) if part is not None]
    for before, after in pairwise(finite):
        if after == before + 2 and isinstance(parts[before], Arc):
            yield _edge(parts[before], 1)
        elif after > before + 1:
            yield between(_edge(parts[before], 1), _edge(parts[after], -1))
    for n in finite:
        part = parts[n]
        if isinstance(part, Arc) and part.rise * part.bend < 0:
            yield between(_edge(part, -1), _edge(part, 1))
        if isinstance(part, Spot) and _fails_at(part, parts[n - 1], parts[n + 1], profile.region):
            yield part.argument


def _fails_at(spot: Spot, before: Arc | Spot | None, after: Arc | Spot | None, region: Region) -> bool:
    """On the boundary the function may only jump up. Inside, it may not jump and its slope may not fall."""
    sides = [(arc, side * arc.forward) for arc, side in ((before, 1), (after, -1)) if isinstance(arc, Arc)]
    jumps = [signs.compare(spot.b, arc.limit(arc.b, side), region) for arc, side in sides]
    if spot.b is -oo or -1 in jumps:
        return True
    if len(sides) < 2 or any(jumps):
        return len(sides) == 2
    left, right = (arc.limit(arc.slope, side) for arc, side in sides)
    return signs.compare(left, right, region) > 0


def _sampled_faults(fixed: Profile) -> Iterator[Expr]:
    """Sampled points at which the second derivative is negative."""
    for piece, gap in zip(fixed.pieces, fixed.gaps, strict=True):
        curvature = derivative(derivative(piece, fixed.x), fixed.x)
        for draw in (*range(0, -63, -1), *range(1, 90)):
            if ball_sign(curvature, gap.sample(draw), PRECISIONS[:1]) == -1:
                yield gap.sample(draw)[fixed.x]


def _edge(part: Arc | Spot | None, side: int) -> Expr:
    return part.limit(part.argument, side * part.forward) if isinstance(part, Arc) else part.argument if part else oo


def _search(profile: Profile, centres: list[Expr], depth: int) -> Bulge | None:
    setting = profile.region.sample(0)
    fixed = profile.given(setting)
    anchors = [between(*gap.span(fixed.x)) for gap in fixed.gaps] + list(fixed.knots)
    anchors = [anchor for anchor in signs.ordered(anchors, EVERYWHERE) if not is_infinite(fixed.at(anchor))]
    for centre in (substitute(centre, setting) for centre in centres):
        triples = [(anchors[0], centre, anchors[-1])] if is_infinite(fixed.at(centre)) and anchors else []
        for points in chain(triples, _triples_around(centre, depth)):
            values = tuple(fixed.at(point) for point in points)
            if _is_above(points, values):
                return Bulge(points, values, tuple(setting.items()))
    return None


def _triples_around(centre: Expr, depth: int) -> Iterator[tuple[Expr, ...]]:
    """Ever closer to the centre. Fractions come first, since they read better, but they may miss a spike."""
    steps = [Rational(1, 2**n) for n in range(depth)]
    rounded = () if centre.is_Rational else ((between(centre - s / 8, centre + s / 8), s) for s in steps[:12])
    for middle, step in chain(rounded, ((centre, step) for step in steps)):
        yield from (tuple(middle + (shift + n) * step for n in (-1, 0, 1)) for shift in (0, 1, -1))


def _is_above(points: tuple[Expr, ...], values: tuple[Expr, ...]) -> bool:
    (a, b, c), (left, middle, right) = points, values
    if oo in (left, right) or middle is -oo or any(signs.compare(*pair, EVERYWHERE) >= 0 for pair in ((a, b), (b, c))):
        return False
    if any(map(is_infinite, values)):
        return True
    return signs.known_sign((c - a) * middle - (c - b) * left - (b - a) * right, EVERYWHERE) == 1
