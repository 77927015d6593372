"""From a profile to a formula: cases by substitution for machines, and the shortest proved spelling for people."""

from dataclasses import dataclass

from sympy import Expr, Symbol, oo

from symfdiv.convex.agreement import is_spelling
from symfdiv.convex.compaction import compact, passes_samples
from symfdiv.convex.curve import LINE, Span
from symfdiv.convex.profile import Profile, interval
from symfdiv.convex.segments import chain, segments
from symfdiv.exact.cells import Cell
from symfdiv.exact.region import is_infinite
from symfdiv.exact.tidying import cost
from symfdiv.model.conditions import TRUE, Condition
from symfdiv.model.definition import Argument, Definition, Kind


@dataclass(frozen=True)
class Written:
    """`body where domain` is for people, and `total` is right by substitution everywhere; see `Formula`."""

    body: Expr
    domain: Condition
    total: Expr
    accepts: Expr | None = None


def written(profile: Profile, outside: Expr | None = oo, span: Span = LINE) -> Written:
    """`span` is the ambient interval, which goes without saying. With `outside` None, infinities are values."""
    total = total_of(profile, span if span[1] is not oo else LINE)
    parts = segments(profile, span, by_limit=True)
    while parts and parts[0].value == outside:
        del parts[0]
    while parts and parts[-1].value == outside:
        del parts[-1]
    if not parts:
        return Written(outside, TRUE, total)
    domain = _within(profile.x, parts[0].lo, parts[-1].hi, (parts[0].closed[0], parts[-1].closed[1]), span)
    body = chain(profile.x, parts)
    inside = interval(profile.x, *span, (True, True))
    for option in sorted(dict.fromkeys(compact(profile, parts)), key=cost):
        if cost(option) < cost(body) and passes_samples(option, profile, parts):
            claim = Definition(Kind.PLAIN, "", (Argument(profile.x),), option, domain=domain)
            if is_spelling(claim, total, [profile.x], inside, Cell(profile.region, typed=True)):
                return Written(option, domain, total)
    return Written(body, domain, total)


def _within(x: Symbol, lo: Expr, hi: Expr, closed: tuple[bool, bool], span: Span) -> Condition:
    if lo != hi:
        lo, hi = -oo if closed[0] and lo == span[0] else lo, oo if closed[1] and hi == span[1] else hi
    return interval(x, lo, hi, closed)


def domain_of(profile: Profile, span: Span) -> Condition | None:
    """Where the function is finite, if that is an interval."""
    values = [profile.pieces[0], *(v for pair in zip(profile.values, profile.pieces[1:], strict=True) for v in pair)]
    ends = (-oo, *(knot for knot in profile.knots for _ in range(2)), oo)
    finite = [n for n, value in enumerate(values) if not is_infinite(value)]
    if not finite or len(finite) <= finite[-1] - finite[0]:
        return None
    return _within(profile.x, ends[finite[0]], ends[finite[-1] + 1], (finite[0] % 2 == 1, finite[-1] % 2 == 1), span)


def total_of(profile: Profile, span: Span = LINE) -> Expr:
    """The function as cases that are right by substitution on the span."""
    return chain(profile.x, segments(profile, span, by_limit=False))
