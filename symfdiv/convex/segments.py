"""A profile as a list of intervals with their ends settled, and such a list as cases."""

from dataclasses import dataclass, replace

from sympy import Expr, oo

from symfdiv.convex.curve import Span
from symfdiv.convex.profile import Profile, interval
from symfdiv.exact import identity, limits, signs
from symfdiv.exact.region import is_infinite
from symfdiv.model.conditions import AtMost, Equal, Less
from symfdiv.model.nodes import Cases, Root
from symfdiv.model.terms import substitute


@dataclass(frozen=True)
class Segment:
    value: Expr
    lo: Expr
    hi: Expr
    closed: tuple[bool, bool]


def segments(profile: Profile, span: Span, by_limit: bool) -> list[Segment]:
    """Each knot joins a piece that gives its value by substitution or, if `by_limit`, as a limit."""
    ends = (-oo, *profile.knots, oo)
    found = [Segment(piece, ends[n], ends[n + 1], (False, False)) for n, piece in enumerate(profile.pieces)]
    live = [
        signs.compare(s.hi, span[0], profile.region) > 0 > signs.compare(s.lo, span[1], profile.region) for s in found
    ]
    parts = found[:1] if live[0] else []
    for n, (knot, value) in enumerate(zip(profile.knots, profile.values, strict=True)):
        after = found[n + 1]
        owner = _owner(profile, n, [(m, side) for m, side in ((n, 1), (n + 1, -1)) if live[m]], by_limit)
        if owner == n:
            parts[-1] = replace(parts[-1], closed=(parts[-1].closed[0], True))
        elif owner == n + 1:
            after = replace(after, closed=(True, False))
        elif live[n] or live[n + 1]:
            parts.append(Segment(value, knot, knot, (True, True)))
        if live[n + 1] and owner is not None and live[n] and parts[-1].value == after.value:
            parts[-1] = replace(parts[-1], hi=after.hi, closed=(parts[-1].closed[0], False))
        elif live[n + 1]:
            parts.append(after)
    return parts


def _owner(profile: Profile, n: int, neighbours: list[tuple[int, int]], by_limit: bool) -> int | None:
    x, value = profile.x, profile.values[n]
    for m, side in neighbours:
        if value.has(Root) and value == substitute(profile.pieces[m], {x: profile.knots[n]}):
            return m
        direct = limits.by_substitution(profile.pieces[m], x, profile.gaps[m], side)
        if direct is not None and identity.is_equal(direct, value, profile.region):
            return m
    explicit = [(m, side) for m, side in neighbours if not is_infinite(profile.pieces[m])]
    if not by_limit or any(profile.pieces[m].has(Root) for m, _ in explicit):  # the root may have left its bracket
        return None
    if explicit and all(identity.is_equal(profile.limit(m, side), value, profile.region) for m, side in explicit):
        return None if is_infinite(value) and len(explicit) == 1 and len(neighbours) == 2 else explicit[0][0]
    return None


def chain(x: Expr, parts: list[Segment]) -> Expr:
    """Single points come first, so that the pieces on their two sides can be one case."""
    points = [term for part in parts if part.lo == part.hi for term in (part.value, Equal(x, part.lo))]
    pieces = [part for part in parts if part.lo != part.hi]
    pieces = [part for n, part in enumerate(pieces, 1) if n == len(pieces) or pieces[n].value != part.value]
    if not pieces:
        return Cases(*points[:-1])
    bounded = [term for part in pieces[:-1] for term in (part.value, (AtMost if part.closed[1] else Less)(x, part.hi))]
    if len(pieces) == 3 and pieces[0].value == pieces[2].value:
        middle = pieces[1]
        closed = (not pieces[0].closed[1], middle.closed[1])
        return Cases(*points, middle.value, interval(x, pieces[0].hi, middle.hi, closed), pieces[0].value)
    return Cases(*points, *bounded, pieces[-1].value)
