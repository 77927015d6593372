"""Where vectors live, and scalar symbols that stand for their entries and reductions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, permutations

from sympy import Add, Basic, Expr, Integer, Mul, Pow, S, Symbol, oo

from symfdiv.exact import signs
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell
from symfdiv.exact.region import EVERYWHERE, Region, symbols_of
from symfdiv.exact.smoothing import smooth
from symfdiv.model import nodes
from symfdiv.model.conditions import TRUE, And, Comparison, Condition, Equal, Unequal, conjuncts
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Entry, ForAll, K, Node, Reduction, Sorted, SumOver
from symfdiv.model.terms import rebuild, substitute

Bounds = tuple[Expr, Expr]
LINE: Bounds = (-oo, oo)
KINKS = (nodes.Extremum, nodes.Abs, nodes.Sign, nodes.Cases, nodes.Ranked)


@dataclass(frozen=True)
class Vector:
    """Each entry lies strictly between `lo` and `hi`, and they add up to `total`, if there is one."""

    symbol: Symbol
    size: Expr
    lo: Expr = -oo
    hi: Expr = oo
    total: Expr | None = None

    @staticmethod
    def simplex(symbol: Symbol, size: Expr) -> "Vector":
        return Vector(symbol, size, S.Zero, S.One, S.One)


@dataclass(frozen=True)
class Space:
    """Vectors that are not listed have any real entries. The region is that of the scalars, `K` among them."""

    vectors: tuple[Vector, ...]
    region: Region
    entries: tuple[tuple[Expr, Bounds], ...] = ()
    """Bounds on single entries, such as x_2 > 0."""

    @staticmethod
    def over(*vectors: Vector, region: Region = EVERYWHERE, least: int = 2) -> "Space":
        if any(K in symbols_of(vector.size) for vector in vectors) and region.span(K) == LINE:
            region = Region(((K, Integer(least - 1), oo), *region.without(K).spans))
        return Space(vectors, region)

    @staticmethod
    def ambient(definition: Definition, cell: Cell | None = None) -> "Space":
        """The simplex, the positive orthant or the whole space, as the kind has it."""
        x, size = definition.variable, definition.size
        vector = Vector(x, size, S.Zero if definition.kind is Kind.GENERATOR else -oo)
        if definition.arguments[0].probability:
            vector = Vector.simplex(x, size)
        return Space.over(vector, region=cell.region if cell else EVERYWHERE, least=definition.least_size)

    @staticmethod
    def of(definition: Definition, cell: Cell | None = None) -> "Space":
        """The ambient space, cut down by the definition's bounds on entries and on their sum."""
        stated = substitute(And(definition.domain, definition.real), cell.values if cell else {})
        shared = (part for part in conjuncts(stated) if definition.label not in symbols_of(part))
        return Space.ambient(definition, cell).given(And(*shared))

    def given(self, condition: Condition) -> "Space":
        space = self
        for index, part in comparisons(condition, self.vectors[0].size):
            found = (part.lhs - part.rhs).atoms(Entry, SumOver)
            for term in sorted(found, key=str):
                space = space._bounded(term, part, index)
        return space

    def _bounded(self, term: Expr, part: Comparison, index: Symbol | None) -> "Space":
        entry = term.body if isinstance(term, SumOver) else term
        vector = self.vector(entry.args[0]) if isinstance(entry, Entry) else None
        if vector is None or (edge := edge_of(term, part, self.region)) is None:
            return self
        if isinstance(term, SumOver):
            if not isinstance(part, Equal) or term.args[1:] != (Entry(vector.symbol, term.variable), TRUE, vector.size):
                return self
            if index in symbols_of(edge[0]):
                return self
            new = replace(vector, total=edge[0])
        elif term.args[1] == index and index not in symbols_of(edge[0]):
            new = Vector(vector.symbol, vector.size, *self.narrowed((vector.lo, vector.hi), edge), vector.total)
        elif (term.args[1].is_Integer or term.args[1] == K) and index is None:
            return replace(self, entries=((term, self.narrowed(self.bounds(term), edge)), *self.entries))
        else:
            return self
        if (new.lo, new.hi, new.total) == (0, oo, 1) and new.size != 1 and not new.size.is_Add:
            new = Vector.simplex(new.symbol, new.size)
        return replace(self, vectors=tuple(new if old is vector else old for old in self.vectors))

    def with_index(self, index: Symbol) -> "Space":
        """The space inside a reduction, whose index is positive."""
        return replace(self, region=self.region.within(index, S.Zero, oo))

    def narrowed(self, bounds: Bounds, edge: tuple[Expr, int]) -> Bounds:
        (lo, hi), (point, side) = bounds, edge
        inside = all(
            abs(end) is oo or signs.known_sign(gap, self.region) == 1
            for end, gap in ((lo, point - lo), (hi, hi - point))
        )
        return bounds if not (inside and side) else (point, hi) if side > 0 else (lo, point)

    def vector(self, symbol: Symbol) -> Vector | None:
        return next((vector for vector in self.vectors if vector.symbol == symbol), None)

    def bounds(self, term: Expr) -> Bounds:
        """Strict bounds on a node."""
        if isinstance(term, Entry | Sorted):
            vector = self.vector(term.args[0])
            own = (vector.lo, vector.hi) if vector else LINE
            return next((bounds for entry, bounds in self.entries if entry == term), own)
        if isinstance(term, nodes.MaxOver | nodes.MinOver) and isinstance(term.body, Entry) and _is_filled(term):
            return self.bounds(term.body)
        if _is_positive(term, self):
            return S.Zero, oo
        is_signed = isinstance(term, SumOver | nodes.MaxOver | nodes.MinOver) and _is_filled(term)
        return (-oo, S.Zero) if is_signed and known_sign(term.body, _under(term, self)) == -1 else LINE


def comparisons(
    condition: Condition, size: Expr, index: Symbol | None = None
) -> Iterator[tuple[Symbol | None, Comparison]]:
    """The comparisons that a condition asserts, each with its index, if it is asserted for all of 1..size."""
    for part in conjuncts(condition):
        if isinstance(part, ForAll) and part.args[2] == size:
            yield from comparisons(part.args[1], size, part.args[0])
        elif isinstance(part, Comparison):
            yield index, part


def edge_of(term: Expr, part: Comparison, region: Region) -> tuple[Expr, int] | None:
    """The comparison as a bound on the term: a point, and the side of it on which the term lies (0: at it)."""
    t = stand_in(term)
    gap = substitute(part.lhs - part.rhs, {term: t})
    if isinstance(part, Unequal) or gap.has(Node):
        return None
    rate = gap.diff(t)
    if t in symbols_of(rate) or not (sign := signs.known_sign(rate, region)):
        return None
    return -substitute(gap, {t: S.Zero}) / rate, sign * (part.holds_for(1) - part.holds_for(-1))


def _under(term: Reduction, space: Space) -> Space:
    """An index that has no span yet is positive."""
    is_known = any(span[0] == term.variable for span in space.region.spans)
    return space if is_known else space.with_index(term.variable)


def is_filled(index: Symbol, condition: Condition, size: Expr) -> bool:
    """Whether a filter evidently lets some index through: it leaves out one at most, of two or more."""
    if not isinstance(condition, Unequal):
        return condition == TRUE
    is_single = any(own == index and index not in symbols_of(other) for own, other in permutations(condition.args))
    return is_single and size != 1 and not size.is_Add


def _is_filled(term: Reduction) -> bool:
    return is_filled(term.variable, term.condition, term.size)


def signed_powers(term: Basic, space: Space) -> set[Expr]:
    """The powers such as x_i^k and (-1)^i, whose exponent is a whole number and whose base may be negative.

    The scalar kernel takes a symbolic exponent for a real number, and so such a power for not real.
    """
    counts = {K, *(binder.args[0] for binder in term.atoms(Reduction, ForAll))}
    counts |= {entry.args[1] for entry in term.atoms(Entry, Sorted)}

    def is_whole(part: Expr) -> bool:
        if part.is_Add or part.is_Mul or (part.is_Pow and part.exp.is_positive):
            return all(map(is_whole, part.args))
        is_bound = part.is_Symbol and part.name.startswith("@")  # as the normal form names indices
        return bool(part.is_Integer or part in counts or is_bound or isinstance(part, nodes.Given))

    def is_signed(base: Expr, exponent: Expr) -> bool:
        if base.is_number:
            return bool(base.is_negative)
        return is_whole(exponent) and base.has(Entry, Sorted) and not is_nonnegative(base, space)

    return {power for power in term.atoms(Pow) if not power.exp.is_number and is_signed(*power.args)}


def _signs_in(table: nodes.Given, space: Space) -> set[int | None]:
    values = (value for row in table.args[1] for value in (row if len(table.args) > 3 else (row,)))
    return {signs.known_sign(value, space.region) for value in values}


def _is_count(total: SumOver, space: Space) -> bool:
    """Whether it counts, with positive weights, a set of entries that has the largest, the least or a given one."""
    flags = [
        factor for factor in Mul.make_args(total.body) if isinstance(factor, nodes.Cases) and factor.args[::2] == (1, 0)
    ]
    test = flags[0].args[1] if len(flags) == 1 else None
    if not isinstance(test, Comparison) or not test.holds_for(0) or known_sign(total.body / flags[0], space) != 1:
        return False
    for own, other in (test.args, test.args[::-1]):
        vector = space.vector(own.args[0]) if isinstance(own, Entry) and own.args[1] == total.variable else None
        if vector is None or vector.size != total.size:
            continue
        if isinstance(other, nodes.MaxOver | nodes.MinOver):
            return bool(other.args[1:] == (Entry(vector.symbol, other.variable), TRUE, vector.size))
        return (
            isinstance(other, Entry | Sorted)
            and other.args[0] == vector.symbol
            and total.variable not in symbols_of(other)
        )
    return False


def _is_positive(term: Expr, space: Space) -> bool:
    if isinstance(term, SumOver) and term.condition == TRUE and _is_count(term, space):
        return True
    if isinstance(term, Reduction):
        return _is_filled(term) and known_sign(term.body, _under(term, space)) == 1
    if isinstance(term, nodes.Given):
        return _signs_in(term, space) == {1}
    if isinstance(term, nodes.Abs):
        return bool(known_sign(term.args[0], space))
    if isinstance(term, nodes.Root):
        return term.bracket[0] is not -oo and is_nonnegative(term.bracket[0], space)
    if isinstance(term, nodes.Extremum):
        return (any if term.direction > 0 else all)(known_sign(arg, space) == 1 for arg in term.args)
    return isinstance(term, nodes.Named) and known_sign(term.args[1], space) == 1


@lru_cache(maxsize=20000)
def _key(term: Basic) -> str:
    return f"{type(term).__name__}({','.join(map(_key, term.args))})" if term.args else str(term)


def stand_in(term: Basic) -> Symbol:
    """One symbol for one term, always, so that normal forms order them alike."""
    return Symbol(f"#{_key(term)}")


class Atoms:
    """Scalar symbols in place of nodes. `region` has a span for each that has been hidden so far."""

    def __init__(self, space: Space, keep: tuple[type, ...] = ()) -> None:
        self.space, self.keep = space, keep
        self.terms: dict[Symbol, Expr] = {}

    def hide(self, term: Basic) -> Basic:
        if isinstance(term, ForAll):
            return Equal(self._symbol(nodes.Cases(1, term, 0)), 1)
        if isinstance(term, Node) and not isinstance(term, self.keep):
            return self._symbol(term)
        if term.is_Pow and not term.exp.is_number and self.space.vectors and term in signed_powers(term, self.space):
            return self._symbol(term)
        return rebuild(term, self.hide)

    def _symbol(self, term: Expr) -> Symbol:
        self.terms[symbol := stand_in(term)] = term
        return symbol

    def show(self, term: Basic) -> Basic:
        return substitute(term, self.terms)

    @property
    def region(self) -> Region:
        spans = ((symbol, *self.space.bounds(self.terms[symbol])) for symbol in sorted(self.terms, key=str))
        return Region((*self.space.region.spans, *spans))

    def moving(self, index: Symbol) -> set[Symbol]:
        """The symbols that depend on the index."""
        return {index, *(symbol for symbol, term in self.terms.items() if index in symbols_of(term))}


@lru_cache(maxsize=20000)
def known_sign(expr: Expr, space: Space) -> int | None:
    """The sign at every interior point where the expression is real; None if it varies or is not known."""
    atoms = Atoms(space)
    scalar = atoms.hide(expr)
    try:
        return signs.known_sign(smooth(scalar, atoms.region), atoms.region)
    except (Undecided, NotReal):
        return None


def is_nonnegative(expr: Expr, space: Space) -> bool:
    if isinstance(expr, nodes.Abs) or (
        expr.is_Pow and (expr.exp.is_even or not expr.exp.is_Integer and expr.exp.is_Rational)
    ):
        return True
    if isinstance(expr, nodes.Given):
        return _signs_in(expr, space) <= {0, 1}
    parts: tuple[Expr, ...] = ()
    if isinstance(expr, Reduction) and (_is_filled(expr) or not isinstance(expr, nodes.MaxOver)):
        if is_nonnegative(expr.body, _under(expr, space)):
            return True
    elif expr.is_Add or expr.is_Mul or isinstance(expr, nodes.Min):
        parts = expr.args
    elif isinstance(expr, nodes.Cases):
        parts = expr.args[::2]
    elif expr.is_Pow:
        parts = (expr.base,)
    elif isinstance(expr, nodes.Max) and any(is_nonnegative(arg, space) for arg in expr.args):
        return True
    if (parts and all(is_nonnegative(part, space) for part in parts)) or known_sign(expr, space) in (0, 1):
        return True
    bounds = chain(_with_one_term(expr, space), _without_powers(expr, space))
    return any(is_nonnegative(smaller, space) for smaller in bounds)


def _without_powers(expr: Expr, space: Space) -> Iterator[Expr]:
    """Lower bounds on an addition: on the simplex, a sum of powers of the entries is at most 1 from the power 1 on."""
    for term in expr.args if expr.is_Add else ():
        weight, total = term.as_coeff_Mul()
        if weight < 0 and isinstance(total, SumOver):
            base, power = total.body.as_base_exp()
            vector = space.vector(base.args[0]) if isinstance(base, Entry) and base.args[1] == total.variable else None
            if vector and (vector.lo, vector.total) == (0, 1) and known_sign(power - 1, space) in (0, 1):
                yield expr - term + weight


def _with_one_term(expr: Expr, space: Space) -> Iterator[Expr]:
    """Lower bounds on an addition: a sum of all the entries of a positive vector is at least any one of them."""
    for term in expr.args if expr.is_Add else ():
        weight, total = term.as_coeff_Mul()
        if weight > 0 and isinstance(total, SumOver) and isinstance(total.body, Entry):
            vector, others = space.vector(total.body.args[0]), expr - term
            if (
                vector
                and vector.lo == 0
                and total.args[1:] == (Entry(vector.symbol, total.variable), TRUE, vector.size)
            ):
                own = (part.as_coeff_Mul()[1] for part in Add.make_args(others))
                yield from (others + weight * x for x in own if isinstance(x, Entry) and x.args[0] == vector.symbol)
