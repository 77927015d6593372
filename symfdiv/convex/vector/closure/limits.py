"""The limits of one term on the boundary of a domain.

A term is a function of a few atoms. Affine atoms move along the segment to an inner point. Any other that sits at an
end of its span leaves it like some power, and the limit counts only if that power does not matter.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from math import prod

import sympy
from sympy import Basic, Expr, Mul, S, Symbol, log, oo

from symfdiv.convex.profile import interval
from symfdiv.convex.vector.setting import Setting
from symfdiv.exact import effort, limits
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell, by_cases, leaves
from symfdiv.exact.indexed import Atoms, is_nonnegative, is_zero, known_sign, normalised
from symfdiv.exact.indexed.entries import has_offsets, with_entries
from symfdiv.exact.indexed.space import KINKS, stand_in
from symfdiv.exact.region import Region, Split, between, is_infinite, symbols_of
from symfdiv.model.conditions import (
    TRUE,
    And,
    Condition,
    Equal,
    Less,
    conjuncts,
    is_plain_number,
)
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import (
    Abs,
    Cases,
    Entry,
    Extremum,
    ForAll,
    MaxOver,
    Node,
    ProdOver,
    Reduction,
    Sign,
    SumOver,
)
from symfdiv.model.terms import rebuild, substitute

_STEP = Symbol("#step")
_MAX_ATOMS = 4
_EFFORT, _CELL_COST = 20_000, 120


@lru_cache(maxsize=5000)
def is_singular(term: Basic, setting: Setting) -> bool:
    """Whether plain substitution may fail somewhere on the closed domain."""
    if not setting.moves(term):
        return False
    if isinstance(term, Reduction):
        return is_singular(term.body, setting.under(term))
    pole = term.is_Pow and known_sign(term.exp, setting.space) != 1
    allowed = (1, -1) if pole and term.exp.is_Integer else (1,)
    if (pole or isinstance(term, log)) and _strict_sign(term.args[0], setting) not in allowed:
        return True
    return isinstance(term, sympy.atanh | sympy.tan) or any(is_singular(arg, setting) for arg in (term.args))


def is_positive(term: Expr, setting: Setting) -> bool:
    """Evidently, and on the boundary too."""
    return _strict_sign(term, setting) == 1


def _strict_sign(term: Expr, setting: Setting) -> int:
    """The sign that it evidently has all over the closed domain, or 0."""
    space = setting.space
    if not setting.moves(term):
        return known_sign(term, space) or 0
    if term.is_Add:
        return _sign_of_sum(term, setting)
    if isinstance(term, SumOver | MaxOver) and term.condition == TRUE:
        weight, rest = setting.apart(term.body, Mul)
        base, power = rest.as_base_exp()
        vector = space.vector(base.args[0]) if isinstance(base, Entry) and base.args[1] == term.variable else None
        on_simplex = vector is not None and (vector.lo, vector.total, vector.size) == (0, 1, term.size)
        if on_simplex and is_positive(weight, setting) and not setting.moves(power):
            return 1
        return _strict_sign(term.body, setting)
    if is_singular(term, setting):
        return 0
    if term.is_Mul:
        return prod(_strict_sign(arg, setting) for arg in term.args)
    if term.is_Pow:
        sign = _strict_sign(term.base, setting)
        return abs(sign) if term.exp.is_even else sign if term.exp.is_Integer else max(sign, 0)
    return int(isinstance(term, sympy.exp | sympy.cosh))


def _sign_of_sum(term: Expr, setting: Setting) -> int:
    space, entries = setting.space, list(term.atoms(Entry))
    if len(entries) == 1 and setting.is_affine(term) and not term.has(Reduction):
        ends = [substitute(term, {entries[0]: end}) for end in space.bounds(entries[0]) if not is_infinite(end)]
        if len(ends) == 2 and not any(map(setting.moves, ends)):
            first, last = (known_sign(end, space) or 0 for end in ends)
            return first if first == last else 0
    for sign in (1, -1):
        if all(is_nonnegative(sign * part, space) for part in term.args):
            return sign * any(_strict_sign(part, setting) == sign for part in term.args)
    return 0


def _is_outside(cell: Cell, symbol: Symbol, lo: Expr, hi: Expr) -> bool:
    """Whether the cell evidently misses the closed span. Asking the kernel would divide it further."""
    if symbol in cell.values:
        value = cell.values[symbol]
        return all(map(is_plain_number, (lo, value, hi))) and not lo <= value <= hi
    first, last = cell.region.span(symbol)
    return any(is_plain_number(a) and is_plain_number(b) and a <= b for a, b in ((last, lo), (hi, first)))


@dataclass
class Limits:
    """A term with a case for each cell of its atoms on which it has no value, but a limit."""

    setting: Setting
    close: Callable[[Expr], Expr]
    """The closure of an atom."""
    term: Expr
    by_entries: bool = False
    atoms: dict[Symbol, Expr] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.by_entries = self.by_entries or len(self.term.atoms(Entry)) < 2
        constants = Atoms(self.setting.space, keep=KINKS)
        self.scalar = constants.hide(self._lumped(self.term))
        shown = {symbol: self.close(atom) for symbol, atom in self.atoms.items()}
        finite = [Less(Abs(value), oo) for value in shown.values() if value.has(oo, -oo)]
        vector = self.setting.space.vectors[0]
        ends = (end for atom in self.atoms.values() for end in self.setting.span(atom))
        region = constants.region.about(self.scalar, vector.size, vector.total or S.Zero, *ends)
        for symbol, atom in self.atoms.items():
            sign = _strict_sign(atom, self.setting)
            region = region.without(symbol).within(symbol, S.Zero if sign > 0 else -oo, S.Zero if sign < 0 else oo)
        self.is_complete = len(self.atoms) <= _MAX_ATOMS + self.by_entries
        patches = self._patches(region) if self.is_complete else []
        if finite and (patches or len(self.atoms) > 1):
            self.is_complete = False
        cases = (part for value, condition in patches for part in (value, And(condition, *finite)))
        self.total = substitute(Cases(*cases, self.scalar), constants.terms | shown)

    def _lumped(self, term: Basic) -> Basic:
        if not self.setting.moves(term):
            return term
        is_lump = term.is_Add and not self.by_entries and not is_singular(term, self.setting)
        is_lump |= isinstance(term, Cases) and any(has_offsets(term, index) for index in symbols_of(term))
        if is_lump or term.is_Symbol or (isinstance(term, Node) and not isinstance(term, KINKS)):
            self.atoms[stand_in(term)] = term
            return stand_in(term)
        return rebuild(term, self._lumped)

    def _patches(self, region: Region) -> list[tuple[Expr, Condition]]:
        ends = {symbol: self.setting.span(atom) for symbol, atom in self.atoms.items()}
        spans = (interval(symbol, *span, (True, True)) for symbol, span in ends.items())
        inside = And(*(part for part in conjuncts(And(*spans)) if not self.setting.moves(part)))

        def work(cell: Cell) -> tuple[Expr, Condition] | None:
            effort.spend(_CELL_COST)
            if any(_is_outside(cell, symbol, *span) for symbol, span in ends.items()):
                return None
            try:
                cell.smooth(self.scalar)
            except NotReal:
                if self.atoms.keys() & cell.values.keys() and cell.holds(inside):
                    return self._on_face(cell, region)
            return None

        with suppress(Undecided), effort.at_most(_EFFORT):
            tree = by_cases(work, [span[0] for span in region.spans], Cell(region))
            return [leaf.outcome for leaf in leaves(tree) if leaf.outcome]
        self.is_complete = False
        return []

    def _on_face(self, cell: Cell, region: Region) -> tuple[Expr, Condition] | None:
        changed = (interval(*span) for span in cell.region.spans if span[1:] != region.span(span[0]))
        where = And(*(Equal(*pair) for pair in cell.values.items()), *changed)
        curved = [
            symbol for symbol in cell.values if symbol in self.atoms and not self.setting.is_affine(self.atoms[symbol])
        ]
        if not any(self.atoms[symbol].has(sympy.Function, Extremum, Cases, Sign) for symbol in curved):
            if (value := self._along(cell, dict.fromkeys(curved))) is not None:
                return value, where
            degrees = {symbol: self._degree(self.atoms[symbol]) for symbol in curved}
            at_origin = curved and all(degrees.values()) and not any(cell.values[symbol] for symbol in curved)
            if at_origin and (value := self._along(cell, degrees)) is not None:
                self.is_complete = False
                return value, And(where, *(self._origin(self.atoms[symbol]) for symbol in curved))
        self.is_complete = False
        return None

    def _along(self, cell: Cell, powers: dict[Symbol, Expr | None]) -> Expr | None:
        """The limit as the atoms leave the face. Those in `powers` leave it at that power, or at an unknown one."""
        path, region, unknown = {}, cell.region, []
        for symbol, atom in self.atoms.items():
            here = cell.values.get(symbol, symbol)
            if symbol in powers:
                speed, power = Symbol(f"{symbol}speed"), Symbol(f"{symbol}power")
                most = atom.size if isinstance(atom, ProdOver) and self._is_probability(atom.body) else oo
                region = region.within(speed, S.Zero, oo).within(power, S.Zero, most)
                unknown += [speed, power]
                if not (side := self._side(atom, here)):
                    return None
                path[symbol] = here + side * speed * _STEP ** (powers[symbol] or power)
            else:
                path[symbol] = here + _STEP * self._direction(atom, here) if self.setting.is_affine(atom) else here
        moved = substitute(substitute(self.scalar, path), {s: v for s, v in cell.values.items() if s not in path})

        def work(part: Cell) -> Expr:
            near, value = part.within(part.region.within(_STEP, S.Zero, S.One)), substitute(moved, part.values)
            if value.has(*KINKS):
                first = next(leaves(by_cases(lambda piece: piece.smooth(value), [_STEP], near)))
                near, value = first.cell, first.outcome
            if value.has(S.NaN, S.ComplexInfinity):
                raise NotReal
            return limits.limit(value, _STEP, near.region, -1)

        try:
            found = {leaf.outcome for leaf in leaves(by_cases(work, unknown, Cell(region)))}
        except Split as split:
            if cell.region.span(split.symbol) == region.span(split.symbol) and split.symbol != _STEP:
                raise
            return None
        except (Undecided, NotReal):
            return None
        return value if len(found) == 1 and not symbols_of(value := found.pop()) & set(unknown) else None

    def _is_probability(self, entry: Expr) -> bool:
        vector = self.setting.space.vector(entry.args[0]) if isinstance(entry, Entry) else None
        return vector is not None and (vector.lo, vector.total) == (0, 1)

    def _side(self, atom: Expr, here: Expr) -> int:
        """The side of this value on which the atom stays, if it is an end of its span."""
        lo, hi = self.setting.span(atom)
        return (here == lo) - (here == hi)

    def _direction(self, atom: Expr, here: Expr) -> Expr:
        """Towards the centre: the uniform point of the simplex, or a simple point within the bounds."""
        space = self.setting.space
        vector = space.vectors[0]

        def middle(entry: Expr) -> Expr:
            return between(*space.bounds(entry)) if vector.total is None else vector.total / vector.size

        scalars = {x: between(*self.setting.span(x)) for x in self.setting.variables - {vector.symbol}}
        centre = substitute(with_entries(atom, vector.symbol, middle), scalars)
        direction, side = normalised(centre, space) - here, self._side(atom, here)
        if direction.has(Node):
            return S(side)
        return S(side) if side and known_sign(direction, space) != side else direction

    def _degree(self, atom: Expr) -> Expr | None:
        """The degree of a sum of equal powers, or of a quadratic form."""
        vector = self.setting.space.vectors[0]
        if symbols_of(atom) & self.setting.variables != {vector.symbol} or vector.total is not None:
            return None
        scaled = with_entries(atom, vector.symbol, lambda entry: _STEP * entry)
        cone = replace(self.setting.space, region=self.setting.space.region.within(_STEP, S.Zero, oo))
        powers = sorted({S.One, S(2), *(power.exp for power in atom.atoms(sympy.Pow))}, key=str)
        return next((power for power in powers if is_zero(scaled - _STEP**power * atom, cone)), None)

    def _origin(self, atom: Expr) -> Condition:
        vector, i = self.setting.space.vectors[0], Symbol("i")
        if atom.has(Reduction):
            return ForAll(i, Equal(Entry(vector.symbol, i), 0), vector.size)
        return And(*(Equal(entry, 0) for entry in sorted(atom.atoms(Entry), key=str)))
