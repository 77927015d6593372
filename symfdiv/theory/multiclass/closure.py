"""A formula that is right inside the simplex, made right by substitution on its boundary as well.

A closed concave function's value on the boundary is its limit along the segment to an inner point. Limits pass through
sums, products and continuous functions unless they meet oo - oo or 0*oo, so each part gets its own limit. A part that
has an indeterminate form is expanded as a whole.
"""

from dataclasses import dataclass
from typing import NamedTuple

import sympy
from sympy import Add, Basic, Expr, S, Symbol, oo

from symfdiv.convex.profile import Profile, interval
from symfdiv.convex.reading import UNIT
from symfdiv.convex.trees import as_cases
from symfdiv.convex.writing import Written, total_of
from symfdiv.exact import limits, signs
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell, by_cases, leaves
from symfdiv.exact.region import is_infinite, symbols_of
from symfdiv.model.conditions import (
    TRUE,
    And,
    AtLeast,
    AtMost,
    Comparison,
    Condition,
    Equal,
    Greater,
    Less,
    Or,
    Unequal,
    conjuncts,
)
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import (
    Abs,
    Cases,
    Entry,
    Extremum,
    ForAll,
    Given,
    K,
    MaxOver,
    MinOver,
    Optimum,
    ProdOver,
    Ranked,
    Reduction,
    Root,
    Sorted,
    SumOver,
)
from symfdiv.model.sentence import say
from symfdiv.model.terms import substitute, unname, write_out

_X = Symbol("#x")
_MAX_ENTRIES = 4
_ENTIRE = (sympy.sin, sympy.cos, sympy.sinh, sympy.cosh, sympy.tanh, sympy.atan, sympy.asinh, sympy.erf)
_CONTINUOUS = (*_ENTIRE, sympy.asin, sympy.acos, sympy.acosh, Abs, Extremum, Ranked)


class Closed(NamedTuple):
    total: Expr
    infinities: frozenset[Expr] = frozenset()
    """The infinite values that it may take."""


@dataclass(frozen=True)
class Closure:
    p: Symbol
    size: Expr
    cell: Cell

    def written(self, body: Expr, domain: Condition = TRUE, real: Condition = TRUE) -> Written:
        """The entropy that is `body` where the conditions hold inside the simplex."""
        stated, natural = (And(*map(self._condition, conjuncts(unname(part)))) for part in (domain, real))
        bounds = (part for part in conjuncts(natural) if len(self._entries(part)) == 1)
        total = Cases(self.of(unname(body)).total, self._by_limits(And(stated, natural)), -oo)
        return Written(body, And(stated, *bounds), total)

    def of(self, term: Expr) -> Closed:
        if self.p not in symbols_of(term) or isinstance(term, Optimum) or term in self._entries(term):
            return Closed(term, frozenset((term,) if is_infinite(term) else ()))
        if isinstance(term, Reduction) and term.has(Given):
            return self.of(write_out(term, {}))
        if not term.is_Add and (profile := self._profile(term)) is not None:
            return self._of_profile(term, profile)
        return self._by_parts(term) or self._by_faces(term)

    def is_positive(self, term: Expr, strictly: bool = True) -> bool:
        """Whether the term's limits are evidently positive, or at least 0, on the whole simplex."""
        if isinstance(term, Reduction) and term.has(Given):
            term = write_out(term, {})
        allowed = (1,) if strictly else (0, 1)
        if self.p not in symbols_of(term):
            return not term.has(Reduction, Given) and self._sign(term) in allowed
        if isinstance(term, Reduction):
            whole = term.condition == TRUE and term.size == self.size
            if whole and isinstance(term, SumOver | MaxOver) and self._is_positive_off_zero(term.body, term.variable):
                return True
            return (whole or not strictly) and self.is_positive(term.body, strictly)
        if (profile := self._profile(term)) is not None:
            return all(sign in allowed for sign in _signs(profile))
        if term.is_Add and all(self.is_positive(part, False) for part in term.args):
            alive = {self._entries(part)[0] for part in term.args if self._is_positive_off_zero(part)}
            every = len({e for e in alive if e.args[1].is_Integer}) == self.size and not term.has(Sorted)
            return not strictly or every or any(map(self.is_positive, term.args))
        if term.is_Mul or term.is_Pow:
            return all(self.is_positive(part, strictly) for part in (term.args if term.is_Mul else (term.base,)))
        return False

    def _is_positive_off_zero(self, term: Expr, index: Symbol | None = None) -> bool:
        entries = self._entries(term)
        if len(entries) != 1 or not isinstance(entries[0], Entry) or index not in (None, entries[0].args[1]):
            return False
        profile = self._profile(term)
        return profile is not None and (found := _signs(profile))[0] in (0, 1) and set(found[1:]) == {1}

    def _entries(self, term: Basic) -> list[Expr]:
        """The outermost parts through which the term depends on p."""
        if self.p not in symbols_of(term):
            return []
        if isinstance(term, Entry | Sorted):
            return [term]
        if isinstance(term, MaxOver | MinOver) and isinstance(term.body, Entry):
            return [term]
        if isinstance(term, Reduction | Optimum):
            return [self.p, S.NaN]
        return list(dict.fromkeys(entry for arg in term.args for entry in self._entries(arg)))

    def _scalar_cell(self, term: Expr) -> Cell:
        """The size is above 1, and an index that is used as a number is positive."""
        region, symbols = self.cell.region, symbols_of(term) | symbols_of(self.size)
        for symbol in sorted(symbols - {span[0] for span in region.spans} - set(self.cell.values), key=str):
            region = region if symbol.name.startswith("#") else region.within(symbol, S(int(symbol == K)), oo)
        return self.cell.within(region)

    def _sign(self, constant: Expr) -> int:
        cell = self._scalar_cell(constant)
        return signs.sign(cell.smooth(constant), cell.region)

    def _profile(self, term: Expr) -> Profile | None:
        """A function of one entry on [0, 1], with its limits where it has no value; NaN outside its domain."""
        if len(entries := self._entries(term)) != 1 or term.has(Given):
            return None
        scalar = substitute(term, {entries[0]: _X})

        def work(part: Cell) -> Expr:
            value = _value(scalar, part) if part.holds(interval(_X, *UNIT)) else None
            return S.NaN if value is None else value

        raw = Profile.of(work, _X, self._scalar_cell(scalar))
        values = list(raw.values)
        for n, value in enumerate(values):
            near = [(m, side) for m, side in raw.around(n) if raw.pieces[m] is not S.NaN]
            if near and (value is S.NaN or is_infinite(value) or len(near) == 1):
                values[n] = raw.limit(*near[0])
            elif value is S.NaN:
                values[n] = next(filter(is_infinite, raw.pieces[n : n + 2]), value)
        return Profile(_X, raw.region, raw.knots, tuple(values), raw.pieces)

    def _of_profile(self, term: Expr, profile: Profile) -> Closed:
        (entry,), patches = self._entries(term), []
        if _has_root(profile):
            return Closed(substitute(total_of(profile.mapped(_or_outside), UNIT), {_X: entry}), frozenset((-oo,)))
        scalar, cell = substitute(term, {entry: _X}), Cell(profile.region, self.cell.values)
        for knot, value in zip(profile.knots, profile.values, strict=True):
            if value is not S.NaN and _value(scalar, cell.at(_X, knot)) != value:
                patches += [value, Equal(entry, knot)]
        return Closed(Cases(*patches, term), frozenset(filter(is_infinite, (*profile.values, *profile.pieces))))

    def _by_parts(self, term: Expr) -> Closed | None:
        """None if the limits of the parts may not settle that of the term."""
        if isinstance(term, Reduction):
            total, infinities = self.of(term.body)
            if self.p in symbols_of(term.condition) or len(infinities) > (not isinstance(term, ProdOver)):
                return None
            return Closed(term.func(term.variable, total, term.condition, term.size), infinities)
        if not (term.is_Add or term.is_Mul or term.is_Pow or isinstance(term, (sympy.log, sympy.exp, *_CONTINUOUS))):
            return None
        parts = [self.of(arg) for arg in term.args]
        total, infinities = term.func(*(part.total for part in parts)), frozenset().union(*(p[1] for p in parts))
        inner = parts[0].total
        if term.is_Add or isinstance(term, Extremum):
            return Closed(total, infinities) if len(infinities) < 2 or not term.is_Add else None
        if term.is_Mul and infinities:
            constant, moving = term.as_independent(self.p, as_Add=False)
            endless = [arg for arg, part in zip(term.args, parts, strict=True) if part.infinities]
            if len(endless) > 1 or constant.has(Reduction, Given) or not self.is_positive(moving / endless[0]):
                return None
            side = self._sign(constant)
            return Closed(total, frozenset(side * end for end in infinities)) if side else Closed(S.Zero)
        if isinstance(term, sympy.exp):
            return Closed(total, infinities - {-oo})
        if isinstance(term, sympy.log):
            safe = self.is_positive(term.args[0])
            return Closed(total, infinities) if safe else Closed(Cases(-oo, Equal(inner, 0), total), infinities | {-oo})
        if term.is_Pow and self.p not in symbols_of(term.exp) and -oo not in infinities and not term.exp.has(Given):
            if self._sign(term.exp) >= 0:
                return Closed(total, infinities)
            if self.is_positive(term.base):
                return Closed(total)
            if not term.exp.is_Integer or self.is_positive(term.base, False):
                return Closed(Cases(oo, Equal(inner, 0), total), frozenset((oo,)))
        return None if infinities or (term.is_Pow and not self.is_positive(term.base)) else Closed(total)

    def _by_faces(self, term: Expr) -> Closed:
        """The limit towards the centre of the simplex, for a term in a few entries."""
        if self.size.is_Integer and self.size <= _MAX_ENTRIES and not symbols_of(term) & _free_indices(term):
            term = write_out(term, {self.p: tuple(Entry(self.p, n + 1) for n in range(int(self.size)))})
        entries = self._entries(term)
        if len(entries) > _MAX_ENTRIES or not all(isinstance(entry, Entry) for entry in entries):
            raise Undecided(say("found no limit of {} on the boundary of the simplex", term))
        names = [Symbol(f"#{n}") for n in range(len(entries))]
        scalar = substitute(term, dict(zip(entries, names, strict=True)))
        edges = [*names, *([1 - Add(*names)] if all(e.args[1].is_Integer for e in entries) else (1 - x for x in names))]
        moved = substitute(scalar, {x: x + _X * (1 / self.size - x) for x in names})

        def work(part: Cell) -> Expr | None:
            if not all(part.holds(AtLeast(edge, 0)) for edge in edges):
                return None
            if not any(part.holds(Equal(edge, 0)) for edge in edges):
                return scalar
            tree = by_cases(lambda near: _value(moved, near), [_X], part.within(part.region.within(_X, *UNIT)))
            first = next(leaves(tree))
            return None if first.outcome is None else limits.limit(first.outcome, _X, first.cell.region, -1)

        tree = by_cases(work, names, self._scalar_cell(scalar))
        total = substitute(as_cases(tree, lambda leaf: leaf.outcome), dict(zip(names, entries, strict=True)))
        return Closed(total, frozenset(end for end in (oo, -oo) if total.has(end)))

    def _condition(self, condition: Condition) -> Condition:
        """The closure of a condition; `TRUE` if it evidently holds inside the simplex."""
        if isinstance(condition, ForAll) and condition.has(Given):
            return self._condition(write_out(condition, {}))
        if isinstance(condition, ForAll):
            return ForAll(condition.args[0], self._condition(condition.args[1]), condition.args[2])
        if isinstance(condition, And | Or):
            return condition.func(*map(self._condition, condition.args))
        if self.p not in symbols_of(condition):
            return condition
        if isinstance(condition, Unequal):
            return TRUE
        gap = condition.lhs - condition.rhs
        if not isinstance(condition, Equal) and self.is_positive(gap if condition.holds_for(1) else -gap, False):
            return TRUE
        return {Less: AtMost, Greater: AtLeast}.get(type(condition), type(condition))(*condition.args)

    def _by_limits(self, condition: Condition) -> Condition:
        if isinstance(condition, Comparison):
            return condition.func(*(self.of(side).total for side in condition.args))
        if isinstance(condition, ForAll):
            return ForAll(condition.args[0], self._by_limits(condition.args[1]), condition.args[2])
        return condition.func(*map(self._by_limits, condition.args))


def _free_indices(term: Expr) -> set[Symbol]:
    return {symbol for entry in term.atoms(Entry, Sorted) for symbol in symbols_of(entry.args[1])}


def _has_root(profile: Profile) -> bool:
    return any(piece.has(Root) for piece in profile.pieces)


def _or_outside(value: Expr) -> Expr:
    return -oo if value is S.NaN else value


def _value(expr: Expr, cell: Cell) -> Expr | None:
    try:
        return cell.smooth(expr)
    except NotReal:
        return None


def _signs(profile: Profile) -> list[int | None]:
    """The signs on [0, 1] from left to right; None where one is not known."""
    pieces = zip(profile.pieces[1:-1], profile.gaps[1:-1], profile.values[1:], strict=True)
    parts = [(profile.values[0], profile.region)]
    parts += [part for piece, gap, value in pieces for part in ((piece, gap), (value, profile.region))]
    return [None if value is S.NaN else signs.known_sign(value, region) for value, region in parts]
