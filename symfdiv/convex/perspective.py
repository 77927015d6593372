"""The closed perspective of a convex function of one variable: s g(x/s), and its recession function at s = 0."""

from contextlib import suppress
from dataclasses import replace

from sympy import Expr, S, Symbol, oo

from symfdiv.convex.agreement import patches
from symfdiv.convex.curve import LINE
from symfdiv.convex.profile import Profile, interval
from symfdiv.convex.segments import Segment, chain, segments
from symfdiv.convex.writing import Written, written
from symfdiv.exact import limits
from symfdiv.exact.cells import Cell
from symfdiv.exact.region import Region, is_infinite
from symfdiv.exact.tidying import cost, tidy
from symfdiv.model.conditions import TRUE, And, AtLeast, Equal, Greater, Less
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Cases
from symfdiv.model.terms import substitute


def recession(profile: Profile) -> Profile:
    """x times the slope at the infinity on x's side; oo if the domain ends first."""
    x, rays = profile.x, []
    for n, side in ((0, -1), (-1, 1)):
        piece, gap = profile.pieces[n], profile.gaps[n]
        slope = oo if piece is oo else limits.limit(piece / x, x, gap, side)
        rays.append(oo if is_infinite(slope) else slope * x)
    return Profile(x, profile.region, (S.Zero,), (S.Zero,), tuple(rays)).tidied()


def perspective(profile: Profile, s: Symbol) -> Written:
    x = profile.x
    at_zero = written(recession(profile))
    total = Cases(oo, Less(s, 0), at_zero.total, Equal(s, 0), chain(x, _scaled(profile, s, by_limit=False)))
    parts = [part for part in _scaled(profile, s, by_limit=True) if part.value is not oo]
    inside = interval(x, parts[0].lo, parts[-1].hi, (parts[0].closed[0], parts[-1].closed[1]))
    domain = And(interval(x, parts[0].lo, parts[-1].hi, (True, True)), AtLeast(s, 0))
    bodies = [chain(x, parts)]
    if len(parts) > 1:
        from symfdiv.convex.vector.scaling import times

        bodies.append(times(s, substitute(written(profile).body, {x: x / s})))
    bodies.sort(key=cost)
    edge = Cases(at_zero.body, at_zero.domain, oo) if at_zero.domain not in domain.args else at_zero.body
    options = [*bodies, *(Cases(body, Greater(s, 0), edge) for body in bodies)]
    options.append(Cases(Cases(bodies[-1], inside, oo), Greater(s, 0), edge))
    head = Definition(Kind.PLAIN, "", (Argument(x), Argument(s)), S.Zero, domain=domain)
    body = next((body for body in options if _says_all(replace(head, body=body), total, profile.region)), None)
    return Written(total, TRUE, total) if body is None else Written(body, domain, total)


def _says_all(claim: Definition, total: Expr, region: Region) -> bool:
    """Whether a spelling is proved. 0 log 0 may go without saying, but the value at s = 0 may not."""
    x, s = (argument.symbol for argument in claim.arguments)
    with suppress(Undecided):
        found = patches(claim, total, [s, x], TRUE, Cell(region))
        silent = (patch.cell for patch in found if patch.written is None and patch.cell.values == {s: 0})
        return all(patch.agrees for patch in found) and not any(cell.holds(claim.domain) for cell in silent)
    return False


def _scaled(profile: Profile, s: Symbol, by_limit: bool) -> list[Segment]:
    x, cone, parts = profile.x, profile.region.within(s, S.Zero, oo), []
    for part in segments(profile, LINE, by_limit):
        lo, hi = (end if is_infinite(end) else end * s for end in (part.lo, part.hi))
        value = part.value if is_infinite(part.value) else s * substitute(part.value, {x: x / s})
        parts.append(replace(part, value=tidy(value, cone if lo == hi else cone.within(x, lo, hi)), lo=lo, hi=hi))
    return parts
