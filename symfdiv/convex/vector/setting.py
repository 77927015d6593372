"""What is known about the parts of a function of a vector: which are affine, and where they range on the domain."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from sympy import Add, Basic, Expr, Mul, S, Symbol, Tuple, oo

from symfdiv.convex.reading import EmptyDomain
from symfdiv.exact import signs
from symfdiv.exact.cells import Cell
from symfdiv.exact.indexed import Atoms, Space, is_nonnegative, known_sign
from symfdiv.exact.indexed.normal import NOT_REAL, cancelled, canonical
from symfdiv.exact.indexed.space import LINE, Bounds, edge_of
from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import FALSE, TRUE, And, AtLeast, Comparison, Condition, Greater, Less, conjuncts
from symfdiv.model.definition import Definition
from symfdiv.model.nodes import (
    Cases,
    Entry,
    ForAll,
    Given,
    K,
    Max,
    MaxOver,
    Min,
    MinOver,
    Node,
    Reduction,
    Sorted,
    SumOver,
)
from symfdiv.model.terms import rebuild, substitute, unname


@dataclass(frozen=True)
class Setting:
    """The arguments, the space that they live in, and conditions that hold all over the domain."""

    variables: frozenset[Symbol]
    space: Space
    facts: tuple[Condition, ...] = ()
    indices: tuple[tuple[Symbol, Expr], ...] = ()
    """Those of the reductions around, with their sizes."""

    @staticmethod
    def of(definition: Definition, cell: Cell) -> "Setting":
        """With no facts yet. The parameters' exact values must be in the definition already."""
        variables = frozenset(argument.symbol for argument in definition.arguments)
        return Setting(variables, Space.ambient(definition, cell))

    def given(self, *conditions: Condition) -> "Setting":
        stated = unname(And(*conditions))
        stated = And(stated, *(sign for part in conjuncts(stated) for sign in self._signs_from(part)))
        return replace(self, space=self.space.given(stated), facts=(*self.facts, *conjuncts(stated)))

    def _signs_from(self, fact: Condition) -> Iterator[Condition]:
        """What bounds a norm from above is not negative."""
        if isinstance(fact, Comparison) and fact.holds_for(1) != fact.holds_for(-1):
            high, low = fact.args if fact.holds_for(1) else fact.args[::-1]
            if self.moves(low) and isinstance(high, Entry) and is_nonnegative(low, self.space):
                yield AtLeast(high, 0)

    def under(self, binder: Reduction | ForAll) -> "Setting":
        """Inside a reduction its index is positive, and what holds for every index holds for this one."""
        index, size = binder.args[0], binder.args[-1]
        general = (fact.args for fact in self.facts if isinstance(fact, ForAll) and fact.args[2] == size)
        facts = (*self.facts, *(part for own, fact, _ in general for part in conjuncts(substitute(fact, {own: index}))))
        return Setting(self.variables, self.space.with_index(index), facts, (*self.indices, (index, size)))

    def moves(self, term: Basic) -> bool:
        return bool(symbols_of(term) & self.variables)

    def apart(self, expr: Expr, kind: type) -> tuple[Expr, Expr]:
        """The constant part of a sum or a product, and the rest."""
        parts = kind.make_args(expr)  # type: ignore[attr-defined]
        return kind(*(p for p in parts if not self.moves(p))), kind(*filter(self.moves, parts))

    def sign(self, constant: Expr) -> int:
        """Raises `Split` where it depends on a parameter."""
        atoms = Atoms(self.space)
        scalar = atoms.hide(constant)
        return signs.sign(Cell(atoms.region).smooth(scalar), atoms.region)

    def is_weight(self, constant: Expr) -> bool:
        """Whether it is never negative. A polynomial such as k - i may be 0 at the ends of its counts' ranges."""
        if is_nonnegative(constant, self.space):
            return True
        region, counts = self.space.region, [K, *dict(self.indices)]
        if constant.has(Node) or not constant.is_polynomial(*counts) or symbols_of(constant).isdisjoint(counts):
            return False
        if (least := region.span(K)[0] + 1).is_Integer:
            region = region.within(K, least, oo)
        for index, size in self.indices:
            region = region if size == 1 else region.without(index).within(index, S.One, size)
        return signs.known_sign(constant, region) == 1

    def is_affine(self, expr: Expr) -> bool:
        if not self.moves(expr) or expr.is_Symbol or isinstance(expr, Entry):
            return True
        if isinstance(expr, SumOver):
            return not self.moves(expr.condition) and self.is_affine(expr.body)
        moving = list(filter(self.moves, expr.args))
        return bool(expr.is_Add or (expr.is_Mul and len(moving) == 1)) and all(map(self.is_affine, moving))

    def span(self, expr: Expr) -> Bounds:
        """Bounds, perhaps attained, on the expression's values."""
        is_entry = isinstance(expr, Entry | Sorted | MaxOver | MinOver)
        bounds = self.space.bounds(expr) if is_entry else LINE
        if bounds == LINE and is_nonnegative(expr, self.space):
            bounds = (S.Zero, oo)
        if bounds == LINE and is_nonnegative(-expr, self.space):
            bounds = (-oo, S.Zero)
        for fact in self.facts:
            if isinstance(fact, Comparison) and (edge := self._edge(expr, fact)) is not None:
                bounds = self.space.narrowed(bounds, edge)
        return bounds

    def _edge(self, expr: Expr, fact: Comparison) -> tuple[Expr, int] | None:
        """The fact as a bound on the expression, if they differ by constants only."""
        gap, t = canonical(fact.lhs - fact.rhs, self.space), Symbol("#edge")
        expr = canonical(expr, self.space)
        (shift, moving), (own, mine) = (self.apart(part, Add) for part in (gap, expr))
        if (
            mine == 0
            or moving.atoms(Entry) != mine.atoms(Entry)
            or self.moves(ratio := cancelled(moving / mine, self.space))
        ):
            return None
        return edge_of(t, fact.func(shift + ratio * (t - own), 0), self.space.region) if ratio != 0 else None


def names_of(definition: Definition) -> set[Symbol]:
    """Every name that its text uses freely, those of its tables included."""
    tables = Tuple(definition.body, definition.domain).atoms(Given)
    return definition.symbols | {table.args[0] for table in tables}


def on_cell(definition: Definition, cell: Cell) -> Definition:
    """The definition with the cell's exact values, no abbreviations, and no cases on parameters. It may `Split`."""
    parameters = set(definition.parameters)

    def settled(term: Basic) -> Basic:
        if not symbols_of(term) & parameters:
            return term
        if isinstance(term, Comparison) and symbols_of(term) <= parameters and not term.has(Reduction):
            return TRUE if cell.holds(term) else FALSE
        return rebuild(term, settled)

    parts = (substitute(settled(unname(getattr(definition, name))), cell.values) for name in ("body", "domain", "real"))
    return replace(definition, body=next(parts), domain=_opened(next(parts)), real=_opened(next(parts)))


def _opened(condition: Condition) -> Condition:
    """u/w_i > 0 and max(0, u) > 0 as u > 0, which is a bound, and whose weak form is its closure."""
    if isinstance(condition, Comparison) and condition.rhs == 0 and condition.lhs.is_Mul:
        weights = [
            part
            for part in condition.lhs.args
            if isinstance(part.as_base_exp()[0], Given) and known_sign(part, Space.over()) == 1
        ]
        condition = condition.func(condition.lhs / Mul(*weights), 0)
    if not isinstance(condition, Greater | Less):
        return rebuild(condition, lambda arg: _opened(arg) if isinstance(arg, Condition) else arg)
    high, low = condition.args if isinstance(condition, Greater) else condition.args[::-1]
    if isinstance(high, Max) and low in high.args:
        return Greater(Max(*(arg for arg in high.args if arg != low)), low)
    if isinstance(low, Min) and high in low.args:
        return Less(Min(*(arg for arg in low.args if arg != high)), high)
    return condition


def real_on_cell(definition: Definition, cell: Cell) -> Definition:
    """`on_cell`, which raises `EmptyDomain` if the parameters' values leave the formula real nowhere."""
    found = on_cell(definition, cell)
    if FALSE in (found.domain, found.real) or (found.body.has(*NOT_REAL) and not found.body.has(Cases)):
        raise EmptyDomain
    return found
