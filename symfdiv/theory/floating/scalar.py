"""A function of one number as a chain of branches, each of which is only ever given points at which it is finite."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

import numpy as np
import sympy
from sympy import Expr, S, Symbol, oo

from symfdiv.convex.profile import Profile, interval
from symfdiv.exact import effort, identity, limits, signs
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell, by_cases, leaves
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import Region, Split, between, is_infinite, symbols_of
from symfdiv.model.conditions import TRUE, And, AtMost, Condition, Less
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Abs, Cases, Extremum, Ranked, Root, Sign
from symfdiv.model.terms import substitute
from symfdiv.theory.floating import nodes, rounding, search
from symfdiv.theory.floating.identities import dressed
from symfdiv.theory.floating.nodes import holds, subterms

_EFFORT = 40000
_TRIAL = Symbol("<trial>")
_FEW = 6.0
"""Units of rounding that float32 may lose before the work is done in float64."""


@dataclass(frozen=True)
class Use:
    """How a function will be called."""

    lo: Expr = -oo
    hi: Expr = oo
    infinities: tuple[Expr, ...] = ()
    """Those that may come as arguments."""
    nonzero: bool = False
    floor: float = 1.0
    """Errors count relative to the value, or to this if it is larger."""
    nested: tuple[int, ...] = ()
    """The signs of large arguments at which the code around it would turn an infinite gradient into NaN."""


@dataclass(frozen=True)
class Branch:
    """A formula from the end of the branch before it up to `hi`, inclusive if `closed`."""

    form: Expr
    hi: Expr
    closed: bool
    safe: Expr | None = None
    """A point inside, unless the formula is harmless everywhere."""
    limit: Expr | None = None
    """Set if the formula or its gradient may be NaN where the value overflows."""


@dataclass(frozen=True)
class Chain:
    x: Symbol
    branches: tuple[Branch, ...]
    delicate: bool

    def at(self, point: Expr, implicit: Callable[[Expr], Expr]) -> Expr:
        """The formula at a point. `implicit` rewrites a branch that holds a root."""
        parts: list[Expr | Condition] = []
        after = TRUE
        for branch in self.branches:
            last = branch is self.branches[-1]
            before = TRUE if last else (AtMost if branch.closed else Less)(point, branch.hi)
            inside, form = And(after, before), implicit(branch.form) if holds(branch.form, Root) else branch.form
            given = point if branch.safe is None or inside == TRUE else nodes.Guard(inside, point, branch.safe)
            if branch.limit is None:
                value = substitute(form, {self.x: given})
            else:
                limit = substitute(branch.limit, {self.x: point})
                value = nodes.Saturated(
                    nodes.Function(_TRIAL, substitute(form, {self.x: _TRIAL})), given, branch.safe, limit
                )
            parts += [value] if last else [value, before]
            after = before.negated()
        return Cases(*parts)


@lru_cache(maxsize=2000)
def profile(expr: Expr, x: Symbol, region: Region, lo: Expr = -oo, hi: Expr = oo) -> Profile:
    """The pieces of a formula. They are NaN where it is not real, and outside lo <= x <= hi."""
    inside = interval(x, lo, hi, (True, True))

    def work(cell: Cell) -> Expr:
        try:
            value = cell.smooth(expr) if cell.holds(inside) else S.NaN
        except NotReal:
            return S.NaN
        for call in value.atoms(sympy.LambertW):
            if not holds(call, Root):
                signs.sign(call.args[0], cell.region)
        return value

    return Profile.of(work, x, Cell(region))


def _limit(piece: Expr, x: Symbol, gap: Region, side: int) -> Expr | None:
    """None if it is not found."""
    try:
        with effort.at_most(_EFFORT):
            return piece if is_infinite(piece) else limits.limit(piece, x, gap, side)
    except Split:
        if holds(piece, Root):
            return None
        parameters = [symbol for symbol, _, _ in gap.spans if symbol != x]
        tree = by_cases(lambda cell: limits.limit(cell.smooth(piece), x, cell.region, side), parameters, Cell(gap))
        if len(found := {leaf.outcome for leaf in leaves(tree)}) > 1:
            raise
        return found.pop()
    except Undecided:
        pass
    return None


def end_value(expr: Expr, x: Symbol, region: Region, side: int) -> Expr | None:
    """The limit at -oo (side -1) or oo, if the formula is real there."""
    found = profile(expr, x, region)
    piece, gap = found.pieces[-(side > 0)], found.gaps[-(side > 0)]
    return None if piece is S.NaN else _limit(piece, x, gap, side)


@lru_cache(maxsize=2000)
def chain(expr: Expr, x: Symbol, region: Region, use: Use, spelling: Expr | None = None) -> Chain:
    """`spelling` is the same function as its author wrote it, which stays if nothing is wrong with it."""
    builder = _Builder(profile(expr, x, region, use.lo, use.hi), use)
    typed = dressed(expr if spelling is None else spelling, x)
    if builder.accepts(typed):
        return Chain(x, (Branch(typed, oo, True),), builder.delicate)
    branches: list[Branch] = []
    for branch in builder.branches():
        if branches and branches[-1].form == branch.form and branches[-1].limit == branch.limit:
            branch = replace(branches.pop(), hi=branch.hi, closed=branch.closed)
        branches.append(branch)
    if not branches:
        raise Undecided("a part of the formula is real nowhere")
    return Chain(x, tuple(branches), builder.delicate)


class _Builder:
    def __init__(self, pieces: Profile, use: Use) -> None:
        self.profile, self.use, self.x, self.region = pieces, use, pieces.x, pieces.region
        self.ends = list(pairwise((-oo, *pieces.knots, oo)))
        self.real = [n for n, piece in enumerate(pieces.pieces) if piece is not S.NaN]
        self.delicate = not all(map(_is_binary, pieces.knots))

    def _measure(self, form: Expr, probe: rounding.Probe) -> None:
        self.delicate |= bool(np.any(probe.units(form, 1.0, conditioned=False) > _FEW))
        self.delicate |= any(node.is_Pow and node.has(self.x) and not _is_binary(node.exp) for node in subterms(form))

    def accepts(self, form: Expr) -> bool:
        """Whether one formula serves everywhere. With two kinks, its gradient might be neither one-sided slope."""
        kinks = [
            arg for node in subterms(form) if isinstance(node, Abs | Extremum) for arg in node.args if arg.has(self.x)
        ]
        if len(kinks) > 1 or holds(form, Cases, Sign, Ranked, Root, sympy.LambertW) or form.has(oo, -oo):
            return False
        if any(is_infinite(self.profile.pieces[n]) for n in self.real):
            return False
        probes = [rounding.across(self.x, *self.ends[n], self.region) for n in self.real]
        if not probes or any(probe.penalties(form, self.use.floor).sum() >= 1 for probe in probes):
            return False
        if any(probe.needs_saturation(form, self.use.nested) for probe in probes):
            return False
        knots = [knot for n, knot in enumerate(self.profile.knots) if n in self.real or n + 1 in self.real]
        knots = [knot for knot in knots if knot != 0 or not self.use.nonzero]
        if any(node.is_Pow and not node.exp.is_Integer for node in subterms(form)) and knots:
            return False
        if not all(self._is_finite(form, knot) for knot in knots):
            return False
        if not all(self._is_defined(form, end) for end in self.use.infinities):
            return False
        for probe in probes:
            self._measure(form, probe)
        return True

    def _is_finite(self, form: Expr, point: Expr) -> bool:
        found = rounding.at(self.x, point, self.region).trace(form)
        return bool(np.all(np.isfinite(found.value)) and (found.slope is None or np.all(found.spread < 1e6)))

    def _is_defined(self, form: Expr, point: Expr) -> bool:
        found = rounding.at(self.x, point, self.region).trace(form)
        if sympy.sign(point) in self.use.nested and found.slope is not None and np.any(np.isinf(found.slope)):
            return False
        return not any(np.any(np.isnan(part)) for part in (found.value, found.slope) if part is not None)

    def _forms(self, n: int) -> list[Branch]:
        """The branches of piece n, open at its ends."""
        piece, (lo, hi), x = self.profile.pieces[n], self.ends[n], self.x
        if x not in symbols_of(piece):
            return [Branch(piece, hi, False)]
        if holds(piece, Root):
            self.delicate = True
            unbounded = any(is_infinite(end) for root in piece.atoms(Root) for end in root.bracket)
            safe = between(lo, hi) if not (is_infinite(lo) and is_infinite(hi)) else S.Zero
            is_whole = unbounded and self.use.floor == 1 and len(self.use.infinities) == 2
            return [Branch(piece, hi, False, safe, self._limits(n, safe) if is_whole else None)]
        found: list[Branch] = []
        for part in search.parts(piece, x, lo, hi, self.region, self.use.floor):
            form, probe = search.clipped(part, x, self.region), rounding.across(x, part.lo, part.hi, self.region)
            self._measure(part.form, probe)
            safe = S.Zero if is_infinite(part.lo) and is_infinite(part.hi) else between(part.lo, part.hi)
            limit = self._limits(n, safe) if probe.needs_saturation(part.form, self.use.nested) else None
            if found:
                found[-1] = replace(found[-1], closed=not self._is_finite(form, part.lo))
            found.append(Branch(form, part.hi, False, None if is_affine(form, x) else safe, limit))
        return found

    def _limits(self, n: int, middle: Expr) -> Expr | None:
        """The infinity that piece n tends to on each side of a point."""
        ends = [_limit(self.profile.pieces[n], self.x, self.profile.gaps[n], side) for side in (-1, 1)]
        infinite = [end for end in ends if end is not None and is_infinite(end)]
        return Cases(infinite[0], Less(self.x, middle), infinite[-1]) if infinite else None

    def branches(self) -> Iterator[Branch]:
        forms = {n: self._forms(n) for n in self.real}
        points: dict[int, Branch] = {}
        for n, knot in enumerate(self.profile.knots):
            side, own = (1, None) if knot == 0 and self.use.nonzero else self._knot(n, forms)
            if side < 0:
                forms[n][-1] = replace(forms[n][-1], closed=True)
            elif own is not None:
                points[n] = Branch(own, knot, True)
        last = len(self.profile.knots)
        if 0 in forms and (low := self._infinity(0, forms[0][0], -1)) is not None:
            yield Branch(low, -oo, True)
        for n in range(last + 1):
            yield from forms.get(n, ())
            if n in points:
                yield points[n]
        if last in forms and (high := self._infinity(last, forms[last][-1], 1)) is not None:
            yield Branch(high, oo, True)

    def _infinity(self, n: int, branch: Branch, side: int) -> Expr | None:
        """The limit at an infinity, if it is needed and the formula does not give it."""
        if side * oo not in self.use.infinities:
            return None
        limit = _limit(self.profile.pieces[n], self.x, self.profile.gaps[n], side)
        if limit is not None and is_infinite(limit) and branch.limit is not None:
            return None
        return limit if holds(branch.form, Root) or not self._is_defined(branch.form, side * oo) else None

    def _knot(self, n: int, forms: dict[int, list[Branch]]) -> tuple[int, Expr | None]:
        """The side whose branch serves at knot n; or 0, and a formula for that point alone, with the right slope."""
        x, knot, value, slope = self.x, self.profile.knots[n], self.profile.values[n], None
        sides = [(m, side) for m, side in ((n + 1, -1), (n, 1)) if m in forms]
        ends = {m: _limit(self.profile.pieces[m], x, self.profile.gaps[m], side) for m, side in sides}
        if value is S.NaN and (len(set(ends.values())) != 1 or (value := ends[sides[0][0]]) is None):
            return 1, None
        for m, side in sides:
            piece, form = self.profile.pieces[m], forms[m][-(side > 0)].form
            if ends[m] is None or not identity.is_equal(ends[m], value, self.region):
                continue
            if is_infinite(value):
                if piece == value:
                    return -side, None
                continue
            plain = not holds(form, Root) and self._is_finite(form, knot)
            if plain and not holds(form, nodes.Power):
                return -side, None
            slope = rate if (rate := self._end_slope(m, side)) is not None else slope
            if plain and (slope is None or self._has_slope(form, knot, slope)):
                return -side, None
        return 0, value if slope is None else value + slope * nodes.held(x - knot)

    def _end_slope(self, n: int, side: int) -> Expr | None:
        """That of piece n at one end, if it is found and finite."""
        rate = None
        with suppress(Split):
            rate = _limit(derivative(self.profile.pieces[n], self.x), self.x, self.profile.gaps[n], side)
        return None if rate is None or is_infinite(rate) else rate

    def _has_slope(self, form: Expr, point: Expr, slope: Expr) -> bool:
        probe = rounding.at(self.x, point, self.region)
        return bool(np.allclose(probe.trace(form).slope, probe.value(slope), rtol=1e-9, atol=1e-12))


def _is_binary(constant: Expr) -> bool:
    """Whether float32 has it exactly."""
    return bool(constant.is_Rational and constant.q.bit_count() == 1 and abs(constant.p) < 2**24)


def is_affine(form: Expr, x: Symbol) -> bool:
    return all(term.as_independent(x, as_Add=False)[1] in (x, 1) for term in sympy.Add.make_args(form))
