"""From a profile to a formula: cases by substitution for machines, and the shortest proved spelling for people."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from sympy import Expr, Symbol, Tuple, oo

from symfdiv.convex.agreement import is_spelling
from symfdiv.convex.compaction import compact, passes_samples
from symfdiv.convex.curve import LINE, Span
from symfdiv.convex.polishing import polished
from symfdiv.convex.profile import Profile, interval
from symfdiv.convex.segments import Segment, chain, segments
from symfdiv.exact.cells import Cell
from symfdiv.exact.region import is_infinite, symbols_of
from symfdiv.exact.tidying import cost
from symfdiv.model.conditions import TRUE, Condition
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Cases, Root
from symfdiv.model.terms import substitute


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
    return Written(polished(_shortest_proved(profile, parts, domain, total, span), profile.x), domain, total)


def _shortest_proved(profile: Profile, parts: list[Segment], domain: Condition, total: Expr, span: Span) -> Expr:
    x = profile.x
    body, inside = chain(x, parts), interval(x, *span, (True, True))
    for option in sorted(dict.fromkeys((*compact(profile, parts), *_with_one_root(profile, parts))), key=cost):
        if cost(option) < cost(body) and passes_samples(option, profile, parts):
            claim = Definition(Kind.PLAIN, "", (Argument(x),), option, domain=domain)
            if is_spelling(claim, total, [x], inside, Cell(profile.region, typed=True)):
                return option
    return body


def _with_one_root(profile: Profile, parts: list[Segment]) -> Iterator[Expr]:
    """Neighbouring pieces whose roots share an end of their brackets may share one equation with abs or max."""
    implicit = [n for n, part in enumerate(parts) if part.lo != part.hi and part.value.has(Root)]
    if len(implicit) != 2 or any(part.lo != part.hi for part in parts[implicit[0] + 1 : implicit[1]]):
        return
    first, last = (parts[n] for n in implicit)
    roots = [root for part in (first, last) for root in part.value.atoms(Root)]
    if len(roots) != 2 or roots[0].args[2] != roots[1].args[2] or profile.x not in symbols_of(roots[0].args[2]):
        return
    order = 1 if roots[0].bracket[1] == roots[1].bracket[0] else -1
    (left, right), values = roots[::order], [first.value, last.value][::order]
    (lo, middle), (start, hi), t = left.bracket, right.bracket, left.variable
    if middle != start or t in symbols_of(Tuple(*values)) or profile.x in symbols_of(Tuple(lo, middle, hi)):
        return

    def joined(below: Expr, above: Expr) -> Expr:
        """The two formulas in t as one, between the ends of the joint bracket."""
        pieces = (oo,) * (lo is not -oo) + (below, above) + (oo,) * (hi is not oo)
        knots = tuple(end for end in (lo, middle, hi) if not is_infinite(end))
        both = Profile(t, profile.region.within(profile.x), knots, (oo,) * len(knots), pieces)
        return written(both.closed(oo)).body

    with suppress(Undecided):
        equation = joined(*(substitute(root.args[1], {root.variable: t}) for root in (left, right)))
        value = joined(*(substitute(value, {root: t}) for value, root in zip(values, (left, right), strict=True)))
        if not Tuple(equation, value).has(Cases):
            value = substitute(value, {t: Root(t, equation, left.args[2], lo, hi)})
            whole = Segment(value, first.lo, last.hi, (first.closed[0], last.closed[1]))
            yield chain(profile.x, [*parts[: implicit[0]], whole, *parts[implicit[1] + 1 :]])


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
