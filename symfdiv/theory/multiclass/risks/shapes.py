"""Facts about a function of one variable that several rules ask for."""

from sympy import Expr, oo

from symfdiv.convex.profile import Profile, interval
from symfdiv.exact import charts, identity, signs
from symfdiv.exact.cells import Cell
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import is_infinite


def moves(profile: Profile, lo: Expr = -oo, hi: Expr = oo) -> set[int]:
    """The directions in which the function moves on [lo, hi], by its slope or by a jump: 1 is up, and -1 is down."""
    part = restricted(profile, lo, hi)
    found: set[int] = set()
    live = [signs.compare(end, lo, part.region) > 0 for end in (*part.knots, oo)]
    live = [
        inside and signs.compare(end, hi, part.region) < 0 for inside, end in zip(live, (-oo, *part.knots), strict=True)
    ]
    for n, (piece, gap) in enumerate(zip(part.pieces, part.gaps, strict=True)):
        if not live[n]:
            continue
        if not is_infinite(piece):
            found |= set(charts.chart(derivative(piece, part.x), part.x, gap).signs)
        for knot, side in ((n - 1, -1), (n, 1)):
            if 0 <= knot < len(part.knots):
                found.add(side * signs.compare(part.values[knot], part.limit(n, side), part.region))
    return found - {0}


def restricted(profile: Profile, lo: Expr, hi: Expr, outside: Expr = oo) -> Profile:
    """The function on [lo, hi], with a knot at each finite end."""
    x = profile.x
    inside = interval(x, lo, hi, (True, True))
    return Profile.of(lambda part: profile.along(x, part) if part.holds(inside) else outside, x, Cell(profile.region))


def is_continuous_at(profile: Profile, n: int) -> bool:
    """Whether the value at knot n is the limit of each finite piece next to it."""
    return all(
        identity.is_equal(profile.limit(m, side), profile.values[n], profile.region) for m, side in profile.around(n)
    )
