"""The limit of a formula with sums, through a scalar expansion of each sum that holds the parameter.

That is Taylor's formula, or the largest term if the terms are exponentials that grow apart. The remainder is a bounded
factor, and the limit counts only if that drops out. Entries and sums are then atoms, and the limit is first found for
generic values of them. It is then compared with the limit on every cell of their values, so that no jump is missed.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from sympy import Add, Basic, Expr, Mul, S, Symbol, exp, factorial, log, oo

from symfdiv.convex.profile import interval
from symfdiv.convex.vector.closure.limits import is_positive
from symfdiv.convex.vector.setting import Setting
from symfdiv.exact import identity, limits
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell, by_cases, leaves
from symfdiv.exact.derivative import derivative
from symfdiv.exact.indexed import Atoms, known_sign, normalised
from symfdiv.exact.indexed.jumps import tests
from symfdiv.exact.indexed.normal import cancelled
from symfdiv.exact.indexed.space import KINKS, LINE
from symfdiv.exact.region import Region, Split, is_infinite, symbols_of
from symfdiv.model.conditions import And
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import MaxOver, MinOver, Node, Reduction, SumOver
from symfdiv.model.sentence import say
from symfdiv.model.terms import rebuild, substitute
from symfdiv.theory.multiclass.limit.approach import Approach

_ORDER = 3
_JUMPS = "may jump at some points"


@dataclass
class Expansion:
    approach: Approach
    setting: Setting
    has_boundary: bool
    """Whether the values at the ends of the entries' ranges count."""
    remainders: dict[Symbol, Expr] = field(default_factory=dict)
    """Each bounded factor, with a lower bound on it."""

    def limit(self, body: Expr) -> Expr | None:
        """None if it is infinite."""
        if self.has_boundary and any(map(self.setting.moves, tests(body))):
            raise self.approach.undecided(_JUMPS)
        atoms = Atoms(self.setting.space)
        scalar = atoms.hide(self._expanded(body))
        generic = self._generic_limit(scalar, atoms)
        if generic is None:
            return None

        def agrees(cell: Cell) -> bool:
            here = self.approach.limit(scalar, cell)
            return here is None or identity.is_equal(here, self._closure(generic, atoms, cell), cell.region)

        self._require(agrees, atoms)
        return atoms.show(generic)

    def _with_remainders(self, region: Region) -> Region:
        return Region((*region.spans, *((symbol, lo, oo) for symbol, lo in self.remainders.items())))

    def _generic_limit(self, scalar: Expr, atoms: Atoms) -> Expr | None:
        spans = {symbol: self.setting.span(atom) for symbol, atom in atoms.terms.items()}
        narrowed = [symbol for symbol in spans if atoms.region.span(symbol) == LINE != spans[symbol]]
        region = atoms.region
        for symbol in narrowed:
            region = region.within(symbol, *spans[symbol])
        region = self.approach.near(self._with_remainders(region))
        try:
            value = self.approach.smooth_limit(scalar, region)
        except Split as split:
            if not _is_hidden(split):
                raise
            node = atoms.terms.get(split.symbol)
            if node is not None and not _may_be_flat(node) and self._diverges(scalar, split, region):
                return None
            raise self.approach.undecided("has several cases") from None
        if is_infinite(value) and any(_may_be_flat(atoms.terms[symbol]) for symbol in narrowed):
            raise self.approach.undecided("has several cases")
        if symbols_of(value) & self.remainders.keys():
            raise self.approach.undecided("was not found")
        return None if is_infinite(value) else value

    def _diverges(self, scalar: Expr, split: Split, region: Region) -> bool:
        """Whether the limit is infinite at all values of the atom but a few."""

        def limit(part: Cell) -> Expr:
            return self.approach.smooth_limit(substitute(scalar, part.values), part.region)

        try:
            tree = by_cases(limit, [split.symbol], Cell(region))
        except Split as other:
            if _is_hidden(other):
                return False
            raise
        return all(is_infinite(leaf.outcome) for leaf in leaves(tree) if split.symbol not in leaf.cell.values)

    def _require(self, holds: Callable[[Cell], bool], atoms: Atoms) -> None:
        """That something holds on every cell of the values that the atoms may take."""
        region = atoms.region
        if self.has_boundary:
            for symbol, atom in atoms.terms.items():
                region = region.within(symbol, S.Zero if is_positive(atom, self.setting) else -oo, oo)
        spans = {symbol: self.setting.span(atom) for symbol, atom in atoms.terms.items()}
        inside = And(*(interval(symbol, *span, (True, True)) for symbol, span in spans.items()))
        symbols = [*sorted(atoms.terms, key=str), *self.remainders]
        try:
            tree = by_cases(
                lambda cell: not cell.holds(inside) or holds(cell), symbols, Cell(self._with_remainders(region))
            )
        except NotReal:
            raise self.approach.undecided(_JUMPS) from None
        if not all(leaf.outcome for leaf in leaves(tree)):
            raise self.approach.undecided(_JUMPS)

    def _closure(self, scalar: Expr, atoms: Atoms, cell: Cell) -> Expr:
        """The value on the cell. A term with one atom at an end of its range may take its limit from inside."""
        with suppress(NotReal):
            return cell.smooth(scalar)
        terms = Add.make_args(scalar.expand(log=False))
        if len(terms) > 1:
            if (total := Add(*(self._closure(term, atoms, cell) for term in terms))) is S.NaN:
                raise NotReal
            return total
        pinned = list(cell.values.keys() & symbols_of(scalar))
        if len(pinned) != 1 or (symbol := pinned[0]) not in atoms.terms:
            raise NotReal
        lo, hi = self.setting.span(atoms.terms[symbol])
        if cell.values[symbol] not in (lo, hi):
            raise NotReal
        return limits.limit(scalar, symbol, cell.region.within(symbol, lo, hi), -1 if cell.values[symbol] == lo else 1)

    def _expanded(self, term: Basic) -> Basic:
        if not isinstance(term, Node):
            return rebuild(term, self._expanded)
        if self.approach.parameter not in symbols_of(term):
            return normalised(term, self.setting.space) if isinstance(term, Reduction) else term
        if isinstance(term, SumOver) and (found := self._of_sum(term)) is not None:
            return found
        alpha, point = self.approach.parameter, self.approach.point
        raise Undecided(say("found no limit of {} as {} tends to {}", term, alpha, point))

    def _of_sum(self, total: SumOver) -> Expr | None:
        def over(term: Expr) -> Expr:
            return self._expanded(SumOver(total.variable, term, *total.args[2:]))

        scale, rest = total.body.as_independent(total.variable, as_Add=False)
        if self.approach.parameter in symbols_of(scale):
            return self._expanded(scale) * over(rest)
        atoms = Atoms(self.setting.space)
        summand = atoms.hide(total.body)
        if any(self.approach.parameter in symbols_of(part) for part in (total.condition, *atoms.terms.values())):
            return None
        found = self._taylor(total, summand, atoms) or self._largest_term(total, summand, atoms)
        return scale * Add(*map(over, rest.args)) if found is None and rest.is_Add else found

    def _remainder(self, lo: Expr) -> Symbol:
        self.remainders[symbol := Symbol(f"#remainder{len(self.remainders)}")] = lo
        return symbol

    def _taylor(self, total: SumOver, summand: Expr, atoms: Atoms) -> Expr | None:
        alpha, point = self.approach.parameter, self.approach.point
        if is_infinite(point):
            return None
        try:
            coefficients = list(_coefficients(summand, alpha, Cell(atoms.region, {alpha: point})))
        except NotReal:
            return None
        except Split as split:
            if _is_hidden(split):
                return None
            raise

        def has_bounded_remainder(cell: Cell) -> bool:
            if not cell.values or self.approach.limit(summand, cell) is None:
                return True
            terms = [self._closure(coefficient, atoms, cell) for coefficient in coefficients]
            if any(map(is_infinite, terms)):
                return False
            rest = self.approach.limit((summand - _polynomial(terms, alpha - point)) / (alpha - point) ** _ORDER, cell)
            return not is_infinite(rest)

        if self.has_boundary:
            self._require(has_bounded_remainder, atoms)
        sums = (SumOver(total.variable, atoms.show(coefficient), *total.args[2:]) for coefficient in coefficients)
        terms = [*(normalised(term, self.setting.space) for term in sums), self._remainder(-oo)]
        return _polynomial(terms, alpha - point)

    def _largest_term(self, total: SumOver, summand: Expr, atoms: Atoms) -> Expr | None:
        (alpha, point, side), space = (self.approach.parameter, self.approach.point, self.approach.side), atoms.space
        growth = -side * alpha if is_infinite(point) else side / (alpha - point)
        rate = cancelled(atoms.show(derivative(summand, alpha) / summand / derivative(growth, alpha)), space)
        # A term whose weight is 0 or negative may have the largest rate and still not lead.
        weights = (factor for factor in Mul.make_args(total.body) if alpha not in symbols_of(factor.as_base_exp()[1]))
        under = replace(space, region=space.region.within(total.variable, S.Zero, oo))
        if alpha in symbols_of(rate) or known_sign(Mul(*weights), under) != 1:
            return None
        top = normalised(MaxOver(total.variable, rate, *total.args[2:]), space)
        if isinstance(top, MaxOver) and isinstance(top.body, log):
            top = log(MaxOver(top.variable, top.body.args[0], *top.args[2:]))
        power, call = top.as_coeff_Mul()
        if isinstance(call, log):  # as a power, it is right where the terms are 0 too
            return self._remainder(S.Zero) * call.args[0] ** (power * growth)
        return None if top.has(log) else self._remainder(S.Zero) * exp(growth * top)


def _coefficients(summand: Expr, alpha: Symbol, at_point: Cell) -> Iterator[Expr]:
    for n in range(_ORDER):
        yield at_point.smooth(summand) / factorial(n)
        summand = derivative(summand, alpha)


def _polynomial(coefficients: list[Expr], step: Expr) -> Expr:
    return Add(*(coefficient * step**n for n, coefficient in enumerate(coefficients)))


def _is_hidden(split: Split) -> bool:
    return split.symbol.name[0] == "#"


def _may_be_flat(atom: Expr) -> bool:
    """An atom with a kink may keep one value on a whole region."""
    return bool(atom.has(*KINKS, MaxOver, MinOver))
