"""Partial derivatives with respect to one entry of a vector, whose index may be a symbol.

The differential is taken once, so each kink has one side, and the entry's coefficient is read off it. If all kinks
bend the same way, any sides give a subgradient. Otherwise kinks may cancel, so every tie is broken by a small step in
one generic direction, and the result is a limit of gradients.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sympy import Add, Basic, Expr, Mul, S, Symbol, oo, pi

from symfdiv.exact.derivative import derivative
from symfdiv.exact.indexed.entries import has_offsets, with_entries
from symfdiv.exact.indexed.identity import guards, is_zero
from symfdiv.exact.indexed.jumps import tests, within
from symfdiv.exact.indexed.normal import bound_as, sealed
from symfdiv.exact.indexed.space import Atoms, Space, is_nonnegative, known_sign
from symfdiv.exact.region import Region, symbols_of
from symfdiv.model import nodes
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
)
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Abs, Cases, Entry, Extremum, MaxOver, MinOver, Reduction, Sorted, SumOver
from symfdiv.model.sentence import say
from symfdiv.model.terms import fresh, rebuild, substitute, unname

_STEP = Symbol("@step")
_KINKS = (Abs, Extremum, MaxOver, MinOver, Sorted)
_BOTH = {1, -1}


def gradient(expr: Expr, vector: Symbol, index: Expr, space: Space) -> Expr:
    """Where ties need no breaking, max_i has the mean of the tied gradients, max has one of them, and abs has 0."""
    expr, own = within(unname(expr), space), space.vector(vector)
    size = own.size if own else None
    kinks = {node for node in expr.atoms(*_KINKS) if vector in symbols_of(node)}
    jumps = [test for test in tests(expr) if vector in symbols_of(test)]
    plain = _coefficient(_Differential(vector, size).of(expr), _STEP, index, size)
    is_separable = all(len(part.atoms(Entry)) == 1 and not part.has(Reduction, Sorted) for part in (*kinks, *jumps))
    is_separable &= own is None or own.total is None or own.size != 2  # two entries with a fixed sum move together
    if not jumps and _takes_any_sides(expr, vector, space, is_separable):
        return plain

    def generic(at: Expr) -> Expr:
        """These numbers satisfy no linear equation with algebraic coefficients. A fixed sum stays fixed."""
        if is_separable or own is None or own.total is None:
            return S.One if is_separable else 1 / (pi + at)
        j = fresh("l m", expr.atoms(Symbol) | symbols_of(index))
        share = Entry(vector, at) / own.total if own.total != 0 else 1 / own.size
        return 1 / (pi + at) - share * SumOver(j, 1 / (pi + j), TRUE, own.size)

    sided = _Differential(vector, size, generic)
    found = _coefficient(sided.of(sided.nudged(expr)), _STEP, index, size)
    return plain if is_separable and is_zero(found - plain, space) else found


def _takes_any_sides(expr: Expr, vector: Symbol, space: Space, is_separable: bool) -> bool:
    """Whether all the kinks are sorted entries, or bend one way, or lie in one part of an otherwise smooth formula."""
    outermost, own = set(_outermost_kinks(expr, vector)), space.vector(vector)
    if all(_is_rank(kink, own and own.size) for kink in outermost):
        return True
    kink = next(iter(outermost))
    if len(set(map(sealed, outermost))) == 1 and (is_separable or symbols_of(kink) <= symbols_of(expr)):
        return isinstance(kink, nodes.Root) or bends(kink, vector, space) != _BOTH
    return bends(expr, vector, space) != _BOTH


def _outermost_kinks(term: Basic, vector: Symbol) -> Iterator[Expr]:
    """A power above 1 of abs(u) or max(0, u) has only the kinks of u."""
    if term.is_Pow and term.exp.is_Rational and term.exp > 1 and (isinstance(term.base, Abs) or _is_hinge(term.base)):
        term = Add(*term.base.args)
    if vector not in symbols_of(term) or not term.has(*_KINKS):
        return
    if isinstance(term, (*_KINKS, nodes.Root)):
        yield term
    else:
        for arg in term.args:
            yield from _outermost_kinks(arg, vector)


def _is_hinge(node: Expr) -> bool:
    return isinstance(node, nodes.Max) and len(node.args) == 2 and 0 in node.args


def _is_rank(node: Expr, size: Expr | None) -> bool:
    if isinstance(node, MaxOver | MinOver):
        return isinstance(node.body, Entry) and node.condition == TRUE and node.size == size
    return isinstance(node, Sorted)


def nudged(expr: Expr, vector: Symbol, size: Expr, direction: Callable[[Expr], Expr]) -> Expr:
    """The formula with each tied test decided as it is after a small step, whose entries are given by index."""
    return _Differential(vector, size, direction, is_falling=False).nudged(expr)


def bends(expr: Expr, vector: Symbol, space: Space) -> set[int]:
    """The ways in which its kinks may bend: 1 as in a maximum, and -1 as in a minimum."""
    found: set[int] = set()
    for _, node, outer in _chain(expr, vector):
        own = {1 if isinstance(node, Abs | nodes.Max | MaxOver) else -1} if isinstance(node, _KINKS) else set()
        parts = node.args[1:2] if isinstance(node, Reduction) else node.args
        inner = set().union(*(bends(part, vector, space) for part in parts if isinstance(part, Expr)))
        if isinstance(node, SumOver) and node.body == Sorted(vector, node.variable):
            is_top = isinstance(node.condition, AtMost | Less) and node.condition.lhs == node.variable
            inner = {1} if is_top else inner
        if isinstance(node, Sorted) or (inner and isinstance(node, Abs | nodes.Root | nodes.ProdOver)):
            return _BOTH
        if any(vector in symbols_of(test) for test in tests(node)):
            return _BOTH
        if own := own | inner:
            signs = next(({sign} for sign in _BOTH if is_nonnegative(sign * outer, space)), _BOTH)
            found |= {sign * bend for sign in signs for bend in own}
    return found


def _chain(expr: Expr, vector: Symbol) -> Iterator[tuple[bool, Expr, Expr]]:
    """For each outermost node that moves: whether the rate in it vanishes with it, the node, and that rate."""
    atoms = Atoms(Space.over())
    scalar = atoms.hide(expr)
    for symbol, node in atoms.terms.items():
        if vector in symbols_of(node):
            outer = derivative(scalar, symbol)
            yield substitute(outer, {symbol: S.Zero}) == 0, node, atoms.show(outer)


@dataclass(frozen=True)
class _Differential:
    vector: Symbol
    size: Expr | None
    direction: Callable[[Expr], Expr] | None = None
    """The entries of the step that breaks ties."""
    is_falling: bool = True
    """Whether the step is smaller in the later of two equal entries."""

    def of(self, expr: Expr) -> Expr:
        """A linear form in the entries of `_STEP`."""
        parts = []
        for vanishes, node, outer in _chain(expr, self.vector):
            is_flat = vanishes and _is_hinge(node)
            parts.append(outer * (self.of(Add(*node.args)) if is_flat else self._of_node(node)))  # as in max(0, x)^2
        return Add(*parts)

    def nudged(self, term: Basic) -> Basic:
        term = rebuild(term, self.nudged)
        if isinstance(term, nodes.Sign) and self.vector in symbols_of(term):
            return Cases(1, self._after(Greater(term.args[0], 0)), -1, self._after(Less(term.args[0], 0)), 0)
        return self._after(term) if isinstance(term, Comparison) else term

    def _rate(self, expr: Expr) -> Expr:
        return with_entries(self.of(expr), _STEP, lambda entry: self.direction(entry.args[1]))  # type: ignore[misc]

    def _after(self, test: Condition) -> Condition:
        """The comparison after the step."""
        if self.direction is None or not isinstance(test, Comparison) or self.vector not in symbols_of(test):
            return test
        gap = test.lhs - test.rhs
        ends = sorted(Add.make_args(gap), key=lambda term: not isinstance(term, Entry))
        if self.is_falling and len(ends) == 2 and isinstance(ends[0], Entry) and isinstance(-ends[1], Entry):
            tied = test.func((-ends[1]).args[1], ends[0].args[1])
        else:
            rate = self._rate(gap)
            indices = {index for entry in gap.atoms(Entry) for index in symbols_of(entry.args[1])}
            counts = Region(tuple((index, S.Zero, oo) for index in sorted(indices, key=str)))
            tied = test.func(known_sign(rate, Space((), counts)) or rate, 0)
        if isinstance(test, Equal | Unequal):
            return (And if isinstance(test, Equal) else Or)(test, tied)
        strict, weak = (Greater, AtLeast) if test.holds_for(1) else (Less, AtMost)
        return weak(*test.args) if tied == TRUE else Or(strict(*test.args), And(Equal(*test.args), tied))

    def _of_node(self, node: Expr) -> Expr:
        if isinstance(node, Entry):
            return Entry(_STEP, node.args[1])
        if isinstance(node, Sorted) and self.size is not None:
            return self._of_rank(node, self.size)
        if isinstance(node, nodes.Sign):
            return S.Zero
        if isinstance(node, Abs):
            side = Cases(1, self._after(AtLeast(node.args[0], 0)), -1) if self.direction else nodes.Sign(*node.args)
            return side * self.of(node.args[0])
        if isinstance(node, Cases):
            return Cases(*(self.of(part) if isinstance(part, Expr) else part for part in node.args))
        if isinstance(node, Extremum):
            test = AtLeast if node.direction > 0 else AtMost
            first, *rest = sorted(node.args, key=lambda arg: arg.has(Entry, Sorted))
            return Cases(self.of(first), self._after(test(first, node.func(*rest))), self.of(node.func(*rest)))
        if isinstance(node, nodes.Root):
            return self._of_root(node)
        if not isinstance(node, Reduction):
            raise Undecided(say("{} has no derivative as it stands", node))
        j, body, condition, length = node.args
        if isinstance(node, nodes.ProdOver):
            other = bound_as(node, fresh("l m", node.atoms(Symbol)))
            others = node.func(other.variable, other.body, And(other.condition, Unequal(other.variable, j)), length)
            return SumOver(j, self.of(body) * others, condition, length)
        if isinstance(node, SumOver):
            return SumOver(j, self.of(body), condition, length)
        tie = And(condition, Equal(body, node))
        if self.direction is not None and self.is_falling and body == Entry(self.vector, j):
            end = MinOver if isinstance(node, MaxOver) else MaxOver
            return SumOver(j, self.of(body), Equal(j, end(j, j, tie, length)), length)
        if self.direction is not None:
            tie = And(tie, Equal(self._rate(body), node.func(j, self._rate(body), tie, length)))
        return self._mean(j, self.of(body), tie, length)

    def _of_root(self, node: nodes.Root) -> Expr:
        """Which side of a kink in the equation a step leads to depends on the answer, so no tie there is broken."""
        t = fresh("t", node.atoms(Symbol))
        gap = substitute(node.gap, {node.variable: Entry(t, 1)})
        along = substitute(gap, {Entry(t, 1): Entry(self.vector, 0)})
        if bends(along, self.vector, Space.over()) == _BOTH or (self.direction and gap.has(*_KINKS)):
            raise Undecided(say("{} is defined by an equation with kinks", node))
        rate = _coefficient(_Differential(t, None).of(gap), _STEP, S.One, None)
        return substitute(-self.of(gap) / rate, {Entry(t, 1): node})

    def _of_rank(self, node: Expr, size: Expr) -> Expr:
        j = fresh("j l m", node.atoms(Symbol) | {self.vector})
        other, entry = fresh("l m", node.atoms(Symbol) | {j}), Entry(self.vector, j)
        if self.direction is None:
            return self._mean(j, Entry(_STEP, j), Equal(entry, node), size)
        ahead = Cases(1, self._after(AtLeast(Entry(self.vector, other), entry)), 0)
        return SumOver(j, Entry(_STEP, j), Equal(SumOver(other, ahead, TRUE, size), node.args[1]), size)

    @staticmethod
    def _mean(j: Symbol, term: Expr, condition: Condition, size: Expr) -> Expr:
        return SumOver(j, term, condition, size) / SumOver(j, Cases(1, condition, 0), TRUE, size)


def _coefficient(form: Expr, step: Symbol, index: Expr, size: Expr | None) -> Expr:
    """The coefficient of one entry of the step in a linear form."""

    def inner(part: Basic) -> Basic:
        return _coefficient(part, step, index, size) if isinstance(part, Expr) else part

    if step not in symbols_of(form):
        return S.Zero
    if isinstance(form, Entry):
        return S.One if form.args[1] == index else Cases(1, Equal(index, form.args[1]), 0)
    if form.is_Mul:
        return Mul(*(inner(factor) if step in symbols_of(factor) else factor for factor in form.args))
    if not isinstance(form, SumOver):
        return rebuild(form, inner)
    if form.variable in symbols_of(index):
        form = bound_as(form, fresh("j l m", form.atoms(Symbol)))
    j, body, condition, length = form.args

    def filtered(term: Expr) -> Expr:
        """An indicator serves only if the term has a value at the indices that it leaves out."""
        is_partial = has_offsets(term, j) or any(j in symbols_of(guard) for guard in guards(term))
        return Cases(term, condition, 0) if is_partial else Cases(1, condition, 0) * term

    places = (entry.args[1] - j for entry in body.atoms(Entry) if entry.args[0] == step)
    direct = S.Zero
    for offset in sorted({place for place in places if place.is_Integer}):  # the step's entry j + offset
        mark = Symbol(f"@own{len(body.atoms(Reduction))},{offset}")
        body = substitute(body, {Entry(step, j + offset): Entry(mark, 1)})
        term = filtered(_coefficient(body, mark, S.One, None))
        is_reached = size is None or (offset >= 0 and length == size)
        inside = And(
            Greater(index, offset) if offset > 0 else TRUE, TRUE if is_reached else AtMost(index, length + offset)
        )
        idle = {Less(index - offset, size): TRUE} if offset > 0 and size is not None else {}
        direct += Cases(substitute(substitute(term, {j: index - offset}), idle), inside, 0)
    rest = inner(body)
    return direct + (SumOver(j, filtered(rest), TRUE, length) if rest != 0 else 0)
