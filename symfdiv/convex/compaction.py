"""Guesses at a formula with max, min or abs in place of cases. The caller proves the one that it takes."""

from collections.abc import Iterator
from itertools import pairwise

from sympy import Add, Basic, Expr, Mul, Pow, S, Symbol, cos, cosh, factor_terms, oo

from symfdiv.convex.profile import Profile
from symfdiv.convex.segments import Segment, chain
from symfdiv.exact import identity, normal, signs
from symfdiv.exact.arithmetic import Imprecise, NotReal, gap
from symfdiv.exact.balls import enclose
from symfdiv.exact.derivative import is_affine
from symfdiv.exact.region import is_infinite, symbols_of
from symfdiv.exact.tidying import tidy
from symfdiv.model.conditions import Equal, Or
from symfdiv.model.nodes import Abs, Cases, Extremum, Max, Min, Root, Sign
from symfdiv.model.terms import rebuild, substitute

_MAX_PIECES = 12
_MAX_SIZE = 900
_MAX_FACTORED = 120


def compact(profile: Profile, parts: list[Segment]) -> Iterator[Expr]:
    if sum(normal.size(term) for part in parts for term in (part.value, part.hi)) <= _MAX_SIZE:
        yield from _with_extrema(profile, parts)
        if len(parts) <= 2 * _MAX_PIECES:
            yield from _with_two_as_one(profile, parts)
            yield from _by_symmetry(profile, parts)


def _with_two_as_one(profile: Profile, parts: list[Segment]) -> Iterator[Expr]:
    """Among more cases, two neighbours that an absolute value or a sign may join."""
    for n, (left, right) in enumerate(pairwise(parts) if len(parts) > 2 else ()):
        if all(profile.x in symbols_of(part.value) and not part.value.has(Root) for part in (left, right)):
            for value in _through_abs(profile, right.value, right.lo):
                both = Segment(value, left.lo, right.hi, (left.closed[0], right.closed[1]))
                yield chain(profile.x, [*parts[:n], both, *parts[n + 2 :]])


def _by_symmetry(profile: Profile, parts: list[Segment]) -> Iterator[Expr]:
    """The right half, mirrored in 0 or in 1/2 as an even or an odd function."""
    x, lo, hi = profile.x, parts[0].lo, parts[-1].hi
    centre = S.Zero if lo == -hi else S.Half if lo + hi == 1 else None
    if centre is None:
        return
    half = [part for part in parts if part.lo == centre or signs.known_sign(part.hi - centre, profile.region) == 1]
    if not 0 < sum(part.lo != part.hi for part in half) < sum(part.lo != part.hi for part in parts):
        return
    yield from (evens := list(_mirrored(profile, half, centre)))
    turn = _turn(x, centre)
    for even in _mirrored(profile, half[1:], centre) if half[0].hi == centre else evens:
        yield from () if even.has(oo, -oo) else (turn * even, _signed(even, turn))


def _mirrored(profile: Profile, half: list[Segment], centre: Expr) -> Iterator[Expr]:
    x = profile.x
    larger, smaller = Max(x, 1 - x), Min(x, 1 - x)
    for body in (chain(x, half), *_with_extrema(profile, half)):
        if centre == 0:
            yield _even_powers(substitute(body, {x: Abs(x)}))
        else:
            yield _symmetric(substitute(substitute(body, {x: 1 - x}), {1 - x: larger, x: smaller}), x)
            yield _symmetric(substitute(body, {1 - x: smaller, x: larger}), x)


def _signed(even: Expr, turn: Sign) -> Expr:
    """The sign, taken into each case: sign(x) abs(x) is x."""
    if isinstance(even, Cases):
        return rebuild(even, lambda part: _signed(part, turn) if isinstance(part, Expr) else part)
    size = Abs(*turn.args)
    return even / size * turn.args[0] if size in Mul.make_args(even) else turn * even


def _symmetric(term: Basic, p: Symbol) -> Basic:
    """max(p, 1 - p) min(p, 1 - p) is p (1 - p)."""
    larger, smaller = Max(p, 1 - p), Min(p, 1 - p)
    if term.is_Mul and {larger, smaller} <= set(term.args):
        term = term / (larger * smaller) * p * (1 - p)
    if term in (Equal(larger, 1), Equal(smaller, 0)):
        return Or(Equal(p, 0), Equal(p, 1))
    if term in (Equal(larger, S.Half), Equal(smaller, S.Half)):
        return Equal(p, S.Half)
    return rebuild(term, lambda arg: _symmetric(arg, p))


def _with_extrema(profile: Profile, parts: list[Segment]) -> Iterator[Expr]:
    x, pieces = profile.x, [part for part in parts if part.lo != part.hi]
    values = list(dict.fromkeys(part.value for part in pieces))
    if not 2 <= len(values) <= 40 or any(is_infinite(value) or value.has(Root) for value in values):
        return
    constants_first = sorted(values, key=lambda value: x in symbols_of(value))
    for outer, inner in ((Max, Min), (Min, Max)):
        if sum(map(normal.size, values)) <= _MAX_FACTORED:
            yield _extremum(outer, constants_first, x)
        yield outer(*constants_first)
        if len(values) == 3:
            yield from (outer(values[n], inner(values[1], values[2 - n])) for n in (0, 2))
    if len(values) == 2:
        yield from _clipped(profile, constants_first[0], constants_first[1], pieces[0].hi)


def _extremum(extremum: type[Extremum], values: list[Expr], x: Symbol) -> Expr:
    """With the terms and the factors that its arguments share taken out: 2*min(p, 1 - p)."""
    terms = Add(*set.intersection(*(set(Add.make_args(value)) for value in values)))
    marks = [Symbol(f"@{n}") for n in range(len(values))]
    marked = factor_terms(Add(*((value - terms) * mark for value, mark in zip(values, marks, strict=True))), clear=True)
    scale = marked.as_independent(*marks, *[x] * (0 in values), as_Add=False)[0]
    return terms + scale * extremum(*(factor_terms(value - terms, clear=True) / scale for value in values))


def _clipped(profile: Profile, first: Expr, second: Expr, knot: Expr) -> Iterator[Expr]:
    """Two pieces as one: by clipping a base that vanishes at the knot, by abs, or by clipping an affine gap."""
    x, line = profile.x, profile.region.within(profile.x)
    for value in (first, second):
        for power in _vanishing_powers(profile, value, knot):
            for side in (1, -1) if power.exp.is_even else (1,):
                yield substitute(value, {power: Max(0, side * power.base) ** power.exp})
    for value in (second, first):
        yield from _through_abs(profile, value, knot)
    if identity.is_zero(first + second, line) if first.is_rational_function(x) else first + second == 0:
        size = _size(-first if first.could_extract_minus_sign() else first, profile)
        yield from (size, -size, _turn(x, knot) * second)
    if first.is_polynomial(x) and second.is_polynomial(x) and not is_affine(second, x):
        difference = tidy(second - first, line)
        if is_affine(difference, x):
            yield from (first + extremum(0, difference) for extremum in (Max, Min))
            yield from (second + extremum(0, -difference) for extremum in (Max, Min))


def _through_abs(profile: Profile, value: Expr, knot: Expr) -> Iterator[Expr]:
    """With a power that vanishes at the knot continued across it, as an even or an odd function."""
    turn = _turn(profile.x, knot)
    for power in _vanishing_powers(profile, value, knot):
        size, n = _size(power.base, profile), power.exp
        even = substitute(value, {power: size**n})
        odd = power.base * size ** (n - 1) if n.is_even else turn * size**n
        yield from (even, turn * even, substitute(value, {power: odd}))


def _turn(x: Symbol, knot: Expr) -> Sign:
    return Sign(knot.q * x - knot.p if knot.is_Rational else x - knot)


def _vanishing_powers(profile: Profile, term: Expr, knot: Expr) -> Iterator[Expr]:
    """The powers whose base is 0 at the knot."""
    x = profile.x
    for power in sorted((power for power in term.atoms(Pow) if x in symbols_of(power.base)), key=str):
        if identity.is_zero(substitute(power.base, {x: knot}), profile.region):
            yield power


def _size(value: Expr, profile: Profile) -> Expr:
    """The absolute value, with a parameter of known sign outside it."""
    weight, rest = value.as_independent(profile.x, as_Add=False)
    sign = signs.known_sign(weight, profile.region) if symbols_of(weight) else None
    return sign * weight * Abs(rest) if sign else Abs(value)


def _even_powers(term: Basic) -> Basic:
    """An even function of |x| is that function of x."""
    for odd in (factor for factor in term.args if isinstance(factor, signs.ODD)) if term.is_Mul else ():
        if isinstance(size := odd.args[0], Abs) and size in term.args:
            return _even_powers(term / (odd * size)) * size.args[0] * odd.func(*size.args)
    if term.is_Pow and isinstance(term.base, Abs) and term.exp.is_Integer and term.exp.is_even:
        return term.base.args[0] ** term.exp
    if isinstance(term, Equal) and isinstance(term.lhs, Abs) and term.rhs == 0:
        return Equal(term.lhs.args[0], 0)
    if isinstance(term, cos | cosh) and isinstance(term.args[0], Abs):
        return term.func(*term.args[0].args)
    return rebuild(term, _even_powers)


def passes_samples(option: Expr, profile: Profile, parts: list[Segment]) -> bool:
    """A quick test at one point of each piece."""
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
