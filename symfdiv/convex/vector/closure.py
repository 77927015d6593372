"""A formula that is right inside its domain, made right by substitution on the boundary as well.

A closed convex function's value on the boundary is its limit along a segment to an inner point. Limits pass through
sums, products and continuous functions, so each term gets its own. A term is a function of a few atoms. Affine atoms
move along the segment. Any other that is 0 leaves 0 like some power, and the limit counts only if the power does not
matter. Where no limit is found the term stays as typed, so it has no value there, and never a wrong one.
"""

from dataclasses import dataclass, field, replace

import sympy
from sympy import Add, Basic, Expr, Mul, S, Symbol, log, oo

from symfdiv.convex.profile import interval
from symfdiv.convex.reading import EmptyDomain
from symfdiv.convex.vector.convexity_setting import Setting, on_cell
from symfdiv.convex.writing import Written
from symfdiv.exact import limits
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell, by_cases, leaves
from symfdiv.exact.indexed import Atoms, Space, is_nonnegative, is_zero, known_sign, normalised
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.exact.indexed.normal import cancelled, canonical
from symfdiv.exact.indexed.space import KINKS, stand_in
from symfdiv.exact.region import Region, Split, between, symbols_of
from symfdiv.model.conditions import (
    FALSE,
    TRUE,
    And,
    AtLeast,
    AtMost,
    Comparison,
    Condition,
    Equal,
    Greater,
    Less,
    Unequal,
    conjuncts,
)
from symfdiv.model.definition import Definition
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import (
    Abs,
    Binder,
    Cases,
    Entry,
    Extremum,
    ForAll,
    Max,
    MaxOver,
    Node,
    ProdOver,
    Reduction,
    Sign,
    SumOver,
)
from symfdiv.model.terms import rebuild, substitute, write_out

_STEP = Symbol("#step")
_MAX_ATOMS = 4
_MAX_WRITTEN = 4


def closed(definition: Definition, cell: Cell) -> Written:
    """The body; the natural domain, without the ambient set; and the total function on the ambient set."""
    definition = without_indicator(on_cell(definition, cell))
    if FALSE in (definition.domain, definition.real):
        raise EmptyDomain
    setting = Setting.of(definition, cell)
    domain = natural_domain(definition, setting)
    closure = Closure(setting.given(definition.domain, definition.real))
    inside = closure.condition(weakened(domain))
    return Written(definition.body, domain, Cases(closure.of(definition.body), inside, definition.outside))


def without_indicator(definition: Definition) -> Definition:
    """`f if c else oo` has the domain c."""
    body = definition.body
    if isinstance(body, Cases) and len(body.args) == 3 and definition.outside in body.args:
        first, test, second = body.args
        value, test = (first, test) if second == definition.outside else (second, test.negated())
        return replace(definition, body=value, domain=And(definition.domain, test))
    return definition


def natural_domain(definition: Definition, setting: Setting) -> Condition:
    """The typed domain, and those conditions for being real that it does not imply."""
    kept = list(conjuncts(definition.domain))
    for part in conjuncts(definition.real):
        if setting.moves(part) and not is_implied(part := weakened(part), setting.given(*kept)):
            kept.append(_balanced(part))
    return And(*kept)


def _balanced(condition: Condition) -> Condition:
    """1 - x >= 0 as x <= 1."""
    if isinstance(condition, ForAll):
        return ForAll(condition.args[0], _balanced(condition.args[1]), condition.args[2])
    if not isinstance(condition, AtLeast) or condition.rhs != 0 or not condition.lhs.is_Add:
        return condition
    taken = -Add(*(term for term in condition.lhs.args if term.could_extract_minus_sign()))
    if taken == 0:
        return condition
    return AtLeast(condition.lhs + taken, taken) if taken.is_number else AtMost(taken, condition.lhs + taken)


def is_implied(condition: Condition, setting: Setting) -> bool:
    """Whether the facts evidently give the condition, which has its boundary."""
    if isinstance(condition, ForAll):
        return all(is_implied(part, setting.under(condition)) for part in conjuncts(condition.args[1]))
    if not isinstance(condition, Comparison):
        space = setting.space
        return condition == TRUE or canonical(condition, space) in {canonical(fact, space) for fact in setting.facts}
    gap = (condition.lhs - condition.rhs) * (-1 if isinstance(condition, AtMost) else 1)
    if isinstance(condition, Equal):
        known = (fact.lhs - fact.rhs for fact in setting.facts if isinstance(fact, Equal))
        return any(is_zero(gap - sign * other, setting.space) for other in (S.Zero, *known) for sign in (1, -1))
    lo = setting.span(gap)[0]
    return (lo is not -oo and is_nonnegative(lo, setting.space)) or is_nonnegative(gap, setting.space)


def weakened(condition: Condition) -> Condition:
    """The condition with its boundary."""
    if isinstance(condition, Comparison):
        weak = {Less: AtMost, Greater: AtLeast}.get(type(condition), type(condition))
        return TRUE if isinstance(condition, Unequal) else weak(*condition.args)
    return rebuild(condition, lambda arg: weakened(arg) if isinstance(arg, Condition) else arg)


@dataclass(frozen=True)
class Closure:
    setting: Setting

    def condition(self, condition: Condition) -> Condition:
        if isinstance(condition, ForAll):
            inner = Closure(self.setting.under(condition))
            return ForAll(condition.args[0], inner.condition(condition.args[1]), condition.args[2])
        if not isinstance(condition, Comparison):
            return rebuild(condition, self.condition)
        if not self.is_singular(condition):
            return condition
        return condition.func(self.of(condition.lhs - condition.rhs), 0)

    def of(self, term: Expr) -> Expr:
        """The term's limit from inside, at every point of the closed domain."""
        if not self.is_singular(term):
            return term
        if isinstance(term, Reduction):
            return term.func(term.variable, Closure(self.setting.under(term)).of(term.body), *term.args[2:])
        if isinstance(term, Cases | Extremum | Abs):
            return rebuild(term, lambda arg: self.of(arg) if isinstance(arg, Expr) else self.condition(arg))
        if isinstance(term, Binder):
            return term
        if term.is_Add:
            return self._of_sum(term)
        weight, rest = self.setting.apart(term, Mul)
        if rest.is_Add or isinstance(rest, Node):
            return weight * self.of(rest)
        if (largest := self._of_log_sum_exp(rest)) is not None:
            return weight * largest
        limit = _Limit(self, term)
        if limit.is_complete:
            return limit.total
        for factor in Mul.make_args(rest) if rest.is_Mul else ():
            if factor.is_Add and self.is_singular(factor):
                return self.of(Add(*(term / factor * part for part in factor.args)))
            if isinstance(factor, SumOver) and self._splits(factor) and factor.variable not in symbols_of(term):
                return self.of(SumOver(factor.variable, term / factor * factor.body, *factor.args[2:]))
        return self._written_out(term) or limit.total

    def _splits(self, total: SumOver) -> bool:
        """Whether its terms have better limits apart: some are infinite, or they cannot cancel."""
        return self.is_singular(total) or is_nonnegative(total, self.setting.space)

    def _of_log_sum_exp(self, term: Expr) -> Expr | None:
        """s log(sum of exp(z/s)) tends to the largest z."""
        calls = [factor for factor in Mul.make_args(term) if isinstance(factor, log)]
        scale = term / calls[0] if len(calls) == 1 else term
        if not self.setting.is_affine(scale) or self.setting.span(scale)[0] != 0:
            return None

        def largest(part: Expr) -> Expr:
            weight, rest = self.setting.apart(part, Mul)
            if not self.is_positive(weight):
                return S.NaN
            if rest.is_Add:
                return Max(*map(largest, rest.args))
            if isinstance(rest, SumOver):
                return MaxOver(rest.variable, largest(rest.body), *rest.args[2:])
            powers = [factor.args[0] if isinstance(factor, sympy.exp) else S.NaN for factor in Mul.make_args(rest)]
            return S.Zero if rest == 1 else cancelled(scale * Add(*powers), self.setting.space)

        top = largest(calls[0].args[0])
        return None if top.has(S.NaN) or self.is_singular(top) else Cases(top, Equal(scale, 0), term)

    def _of_sum(self, term: Expr) -> Expr:
        parts = {part: self.of(part) for part in term.args}
        endless = [part for part, total in parts.items() if total.has(oo, -oo)]
        if len(endless) < 2 or {_sides(parts[part], self.setting.space) for part in endless} in ({1}, {-1}):
            return Add(*parts.values())
        if (whole := self._written_out(term)) is not None:
            return whole
        poles = Add(*(parts[part] for part in endless if not part.has(sympy.Function)))
        if all(not part.has(sympy.Function) or _is_logarithmic(part, self) for part in endless):
            return Cases(poles, Equal(Abs(poles), oo), Add(*parts.values()))  # a pole outgrows logarithms
        return Add(*parts.values())

    def _written_out(self, term: Expr) -> Expr | None:
        """The limit in the entries themselves, if there are few."""
        if any(not part.size.is_Integer or part.size > _MAX_WRITTEN for part in term.atoms(Reduction)):
            return None
        limit = _Limit(self, write_out(term, {}), by_entries=True)
        return limit.total if limit.is_complete else None

    def is_singular(self, term: Basic) -> bool:
        """Whether plain substitution may fail somewhere on the closed domain."""
        if not self.setting.moves(term):
            return False
        if isinstance(term, Reduction):
            return Closure(self.setting.under(term)).is_singular(term.body)
        pole = term.is_Pow and known_sign(term.exp, self.setting.space) != 1
        if (pole or isinstance(term, log)) and not self.is_positive(term.args[0]):
            return True
        return isinstance(term, sympy.atanh | sympy.tan) or any(map(self.is_singular, term.args))

    def is_positive(self, term: Expr) -> bool:
        """Evidently, and on the boundary too."""
        space = self.setting.space
        if not self.setting.moves(term):
            return known_sign(term, space) == 1
        if term.is_Add:
            return all(is_nonnegative(part, space) for part in term.args) and any(map(self.is_positive, term.args))
        if isinstance(term, SumOver | MaxOver) and term.condition == TRUE:
            weight, rest = self.setting.apart(term.body, Mul)
            base, power = rest.as_base_exp()
            vector = space.vector(base.args[0]) if isinstance(base, Entry) and base.args[1] == term.variable else None
            on_simplex = vector is not None and (vector.lo, vector.total, vector.size) == (0, 1, term.size)
            return (on_simplex and self.is_positive(weight) and not self.setting.moves(power)) or self.is_positive(
                term.body
            )
        if term.is_Mul or term.is_Pow:
            return all(map(self.is_positive, term.args if term.is_Mul else term.args[:1])) and not self.is_singular(
                term
            )
        return isinstance(term, sympy.exp | sympy.cosh) and not self.is_singular(term)


def _sides(total: Expr, space: Space) -> int:
    """The sign of the infinities that a closed term may take; 0 if that is not evident."""
    if total.is_Mul:
        endless = [factor for factor in total.args if factor.has(oo, -oo)]
        return (known_sign(total / endless[0], space) or 0) * _sides(endless[0], space) if len(endless) == 1 else 0
    if isinstance(total, SumOver | Cases) or total.is_Add:
        values = (total.body,) if isinstance(total, SumOver) else total.args[:: 1 if total.is_Add else 2]
        found = {_sides(value, space) for value in values if value.has(oo, -oo)}
        return found.pop() if len(found) == 1 else 0
    return (total is oo) - (total is -oo)


def _is_logarithmic(term: Expr, closure: Closure) -> bool:
    calls = {call: _STEP for call in term.atoms(log) if not call.args[0].has(sympy.Function)}
    return not closure.is_singular(term.xreplace(calls)) and not term.has(sympy.exp)


@dataclass
class _Limit:
    """A term with a case for each cell of its atoms on which it has no value, but a limit."""

    closure: Closure
    term: Expr
    by_entries: bool = False
    atoms: dict[Symbol, Expr] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.setting = self.closure.setting
        self.by_entries = self.by_entries or len(self.term.atoms(Entry)) < 2
        constants = Atoms(self.setting.space, keep=KINKS)
        self.scalar = constants.hide(self._lumped(self.term))
        shown = {symbol: self.closure.of(atom) for symbol, atom in self.atoms.items()}
        finite = [Less(Abs(value), oo) for value in shown.values() if value.has(oo, -oo)]
        region = constants.region.about(self.scalar, *(vector.size for vector in self.setting.space.vectors))
        for symbol, atom in self.atoms.items():
            region = region.without(symbol).within(symbol, S.Zero if self.closure.is_positive(atom) else -oo, oo)
        self.is_complete = len(self.atoms) <= _MAX_ATOMS + self.by_entries
        patches = self._patches(region) if self.is_complete else []
        if finite and (patches or len(self.atoms) > 1):
            self.is_complete = False
        cases = (part for value, condition in patches for part in (value, And(condition, *finite)))
        self.total = substitute(Cases(*cases, self.scalar), constants.terms | shown)

    def _lumped(self, term: Basic) -> Basic:
        if not self.setting.moves(term):
            return term
        is_lump = term.is_Add and not self.by_entries and not self.closure.is_singular(term)
        if is_lump or term.is_Symbol or (isinstance(term, Node) and not isinstance(term, KINKS)):
            self.atoms[stand_in(term)] = term
            return stand_in(term)
        return rebuild(term, self._lumped)

    def _patches(self, region: Region) -> list[tuple[Expr, Condition]]:
        spans = (interval(symbol, *self.setting.span(atom), (True, True)) for symbol, atom in self.atoms.items())
        inside = And(*(part for part in conjuncts(And(*spans)) if not self.setting.moves(part)))

        def work(cell: Cell) -> tuple[Expr, Condition] | None:
            try:
                cell.smooth(self.scalar)
            except NotReal:
                if self.atoms.keys() & cell.values.keys() and cell.holds(inside):
                    return self._on_face(cell, region)
            return None

        try:
            tree = by_cases(work, [span[0] for span in region.spans], Cell(region))
        except Undecided:
            self.is_complete = False
            return []
        return [leaf.outcome for leaf in leaves(tree) if leaf.outcome]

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
            if curved and all(degrees.values()) and not any(cell.values[symbol] for symbol in curved):
                if (value := self._along(cell, degrees)) is not None:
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
