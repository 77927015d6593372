"""From a profile to a formula: cases by substitution for machines, and the shortest proved spelling for people."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import sympy
from sympy import Add, Basic, Expr, Mul, S, Symbol, oo

from symfdiv.convex.agreement import is_spelling
from symfdiv.convex.curve import LINE, Span
from symfdiv.convex.profile import Profile, interval
from symfdiv.exact import identity, implicit, limits, normal, signs
from symfdiv.exact.arithmetic import Imprecise, NotReal, gap
from symfdiv.exact.balls import enclose
from symfdiv.exact.cells import Cell
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import is_infinite, symbols_of
from symfdiv.exact.tidying import cost, tidy
from symfdiv.model.conditions import TRUE, AtMost, Condition, Equal, Less
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.nodes import Abs, Cases, Max, Min, Root, Sign
from symfdiv.model.terms import rebuild, substitute


@dataclass(frozen=True)
class Written:
    """`body where domain` is for people, and `total` is right by substitution everywhere; see `Formula`."""

    body: Expr
    domain: Condition
    total: Expr
    accepts: Expr | None = None


@dataclass(frozen=True)
class Segment:
    value: Expr
    lo: Expr
    hi: Expr
    closed: tuple[bool, bool]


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
    for option in sorted(_compact(profile, parts), key=cost):
        if cost(option) < cost(body) and _passes_samples(option, profile, parts):
            claim = Definition(Kind.PLAIN, "", (Argument(profile.x),), option, domain=domain)
            inside = interval(profile.x, *span, (True, True))
            if is_spelling(claim, total, [profile.x], inside, Cell(profile.region)):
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
        direct = limits.by_substitution(profile.pieces[m], x, profile.gaps[m], side)
        if direct is not None and identity.is_equal(direct, value, profile.region):
            return m
    explicit = [(m, side) for m, side in neighbours if not is_infinite(profile.pieces[m])]
    if not by_limit or any(
        isinstance(root, Root) for m, _ in explicit for root in implicit.moving_roots(profile.pieces[m], x)
    ):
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


def _compact(profile: Profile, parts: list[Segment], mirror: bool = True) -> Iterator[Expr]:
    """Guesses at a formula with max, min or abs in place of cases."""
    x = profile.x
    values = list(dict.fromkeys(part.value for part in parts if part.lo != part.hi))
    if len(values) < 2 or any(is_infinite(value) for value in values):
        return
    if len(values) <= 12 and not any(value.has(Root) for value in values):
        ordered = sorted(values, key=lambda value: x in symbols_of(value))
        for extremum in (Max, Min):
            yield _scaled(extremum, ordered)
            if len(values) == 3:
                other = Min if extremum is Max else Max
                yield from (extremum(values[n], other(values[1], values[2 - n])) for n in (0, 2))
        if len(values) == 2:
            yield from _clipped(
                x, ordered[0], ordered[1], next(part.hi for part in parts if part.lo != part.hi), profile
            )
    for centre in (S.Zero, S.Half) if mirror else ():
        half = [part for part in parts if signs.known_sign(part.hi - centre, profile.region) == 1]
        if (
            half
            and len(half) < len(parts)
            and signs.known_sign(
                parts[0].lo + parts[-1].hi - 2 * centre if not is_infinite(parts[0].lo) else S.Zero, profile.region
            )
            == 0
        ):
            for body in (chain(x, half), *_compact(profile, half, mirror=False)):
                if centre == 0:
                    yield _even_powers(substitute(body, {x: Abs(x)}))
                    yield Sign(x) * _even_powers(substitute(body, {x: Abs(x)}))
                else:
                    yield substitute(body, {1 - x: Min(x, 1 - x), x: Max(x, 1 - x)})
                    yield substitute(substitute(body, {x: 1 - x}), {1 - x: Max(x, 1 - x), x: Min(x, 1 - x)})
                    yield Sign(2 * x - 1) * substitute(body, {1 - x: Min(x, 1 - x), x: Max(x, 1 - x)})


def _scaled(extremum: type, values: list[Expr]) -> Expr:
    """The extremum, with what its arguments share taken out: 2*min(p, 1 - p)."""
    shared = Mul(
        *(
            f
            for f in Mul.make_args(sympy.factor_terms(Add(*(v * Symbol(f"_{n}") for n, v in enumerate(values)))))
            if not any(s.name.startswith("_") for s in symbols_of(f))
        )
    )
    plain = extremum(*values)
    if shared == 1:
        return plain
    return min(shared * extremum(*(sympy.factor_terms(value) / shared for value in values)), plain, key=cost)


def _clipped(x: Symbol, first: Expr, second: Expr, knot: Expr, profile: Profile) -> Iterator[Expr]:
    """Two pieces as one: a base that vanishes at the knot is clipped at 0, or an affine gap is."""
    region = profile.region.within(x)
    for plain, curved in ((first, second), (second, first)):
        for power in curved.atoms(sympy.Pow):
            base = power.base
            if (
                x in symbols_of(base)
                and x not in symbols_of(derivative(base, x))
                and identity.is_zero(substitute(base, {x: knot}), profile.region)
            ):
                yield substitute(curved, {power: Max(0, base) ** power.exp})
                if power.exp.is_even:
                    yield substitute(curved, {power: Max(0, -base) ** power.exp})
        if plain.is_polynomial(x) and curved.is_polynomial(x):
            difference = normal.cancelled(curved - plain, region)
            if x not in symbols_of(derivative(difference, x)):
                yield from (plain + extremum(0, tidy(difference, region)) for extremum in (Max, Min))


def _even_powers(term: Basic) -> Basic:
    if term.is_Pow and isinstance(term.base, Abs) and term.exp.is_Integer and term.exp.is_even:
        return term.base.args[0] ** term.exp
    return rebuild(term, _even_powers)


def _passes_samples(option: Expr, profile: Profile, parts: list[Segment]) -> bool:
    for part in parts:
        if part.lo != part.hi:
            point = profile.region.within(profile.x, part.lo, part.hi).sample()
            try:
                difference = gap(enclose(option, point, 80), enclose(part.value, point, 80))
            except (Imprecise, NotReal):
                return False
            if difference > 0 or difference < 0:
                return False
    return True
