"""Cells on which piecewise-linear expressions are affine.

A condition splits a cell into disjoint parts, thin ones included, so ties and jumps are exact. A maximum is
continuous, so it splits a cell into closed parts of the cell's own dimension, which share their boundaries.
"""

from collections.abc import Iterator, Sequence
from math import inf
from typing import Any, NamedTuple

from sympy import Basic, Expr, Mul, Pow, oo

from symfdiv.convex.polyhedral.reading import Reader
from symfdiv.exact.polyhedra.forms import Form, Number, added, scaled
from symfdiv.exact.polyhedra.polyhedron import Polyhedron
from symfdiv.model.conditions import And, Comparison, Condition, Or
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Abs, Cases, Extremum, Ranked, Sign

MAX_CELLS = 10_000

Value = Form | float
"""An affine form, `inf` or `-inf`."""


class Cell(NamedTuple):
    region: Polyhedron
    values: tuple[Value, ...]


def cells(reader: Reader, terms: Sequence[Expr], condition: Condition, sides: Sequence[Form] = ()) -> list[Cell]:
    """Non-empty cells that cover the set where the condition holds and the sides are >= 0, with the terms' values."""
    splitter = _Splitter(reader)
    whole = _Branch(Polyhedron.of(reader.size, sides), {})
    found: list[Cell] = []
    for inside, holds in splitter.truths(condition, whole):
        if holds:
            found += (Cell(branch.region, values) for branch, values in splitter.tuples(terms, inside))
    return found


class _Branch(NamedTuple):
    region: Polyhedron
    known: dict[Basic, Any]
    """The values of the terms that are settled on the region."""


class _Splitter:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._splits = 0

    def tuples(self, terms: Sequence[Expr], branch: _Branch) -> list[tuple[_Branch, tuple[Value, ...]]]:
        found: list[tuple[_Branch, tuple[Value, ...]]] = [(branch, ())]
        for term in terms:
            found = [(part, (*values, value)) for whole, values in found for part, value in self._values(term, whole)]
        return found

    def truths(self, condition: Condition, branch: _Branch) -> Iterator[tuple[_Branch, bool]]:
        if isinstance(condition, Comparison):
            for part, (left, right) in self.tuples(condition.args, branch):
                yield from self._compare(condition, left, right, part)
            return
        deciding = isinstance(condition, Or)
        unsettled = [branch]
        for clause in condition.args:
            outcomes = [outcome for part in unsettled for outcome in self.truths(clause, part)]
            yield from ((part, holds) for part, holds in outcomes if holds is deciding)
            unsettled = [part for part, holds in outcomes if holds is not deciding]
        yield from ((part, isinstance(condition, And)) for part in unsettled)

    def _values(self, term: Expr, branch: _Branch) -> list[tuple[_Branch, Value]]:
        if term in branch.known:
            return [(branch, branch.known[term])]
        form, atoms = self._reader.split(term)
        if term in atoms:
            found = list(self._atom(term, branch))
        else:
            found = [(part, _sum(form, values, list(atoms.values()))) for part, values in self.tuples([*atoms], branch)]
        for part, value in found:
            part.known[term] = value
        return found

    def _atom(self, atom: Expr, branch: _Branch) -> Iterator[tuple[_Branch, Value]]:
        if atom is oo:
            yield branch, inf
        elif isinstance(atom, Cases):
            unsettled = [branch]
            for value, condition in atom.branches:
                outcomes = [outcome for part in unsettled for outcome in self.truths(condition, part)]
                yield from (found for part, holds in outcomes if holds for found in self._values(value, part))
                unsettled = [part for part, holds in outcomes if not holds]
        else:
            for part, values in self.tuples(atom.args[1:] if isinstance(atom, Ranked) else atom.args, branch):
                yield from self._apply(atom, values, part)

    def _apply(self, atom: Expr, values: tuple[Value, ...], branch: _Branch) -> Iterator[tuple[_Branch, Value]]:
        if isinstance(atom, Mul):
            yield branch, _product(values)
        elif isinstance(atom, Pow):
            base = values[0]
            if isinstance(base, float) or (atom.exp < 0 and not base[-1]):
                raise Undecided("the formula divides by zero on part of its domain")
            yield branch, self._reader.constant(base[-1] ** int(atom.exp))
        elif isinstance(atom, Sign):
            signs = self._by_sign(values[0], self._reader.zero.form, branch, ((-1,), (0,), (1,)))
            yield from ((part, self._reader.constant(sign)) for part, sign in signs)
        elif isinstance(atom, Abs):
            yield from self._ranked(1, (values[0], _times(values[0], -1)), branch)
        elif isinstance(atom, Extremum):
            turned = self._ranked(1, tuple(_times(value, atom.direction) for value in values), branch)
            yield from ((part, _times(value, atom.direction)) for part, value in turned)
        else:
            yield from self._ranked(int(atom.args[0]), values, branch)

    def _ranked(self, rank: int, values: tuple[Value, ...], branch: _Branch) -> Iterator[tuple[_Branch, Value]]:
        forms = [value for value in values if not isinstance(value, float)]
        rank -= values.count(inf)
        if not 0 < rank <= len(forms):
            yield branch, inf if rank <= 0 else -inf
            return
        for index, form in enumerate(forms):
            region = _where_largest(index, forms, branch.region)
            if region is None:
                continue
            part = self._part(branch, region)
            if rank == 1:
                yield part, form
            else:
                yield from self._ranked(rank - 1, (*forms[:index], *forms[index + 1 :]), part)
            if part is branch:
                return

    def _compare(self, test: Comparison, left: Value, right: Value, branch: _Branch) -> Iterator[tuple[_Branch, bool]]:
        below, equal, above = map(test.holds_for, (-1, 0, 1))
        groups = ((-1, 0), (1,)) if below == equal else ((-1,), (0, 1)) if equal == above else ((-1,), (0,), (1,))
        return ((part, test.holds_for(sign)) for part, sign in self._by_sign(left, right, branch, groups))

    def _by_sign(
        self, left: Value, right: Value, branch: _Branch, groups: tuple[tuple[int, ...], ...]
    ) -> Iterator[tuple[_Branch, int]]:
        """The parts on which the sign of left - right is in each group, with a sign of that group."""
        if isinstance(left, float) or isinstance(right, float):
            first, second = (value if isinstance(value, float) else 0 for value in (left, right))
            yield branch, (first > second) - (first < second)
            return
        gap = added(left, right, -1)
        parts = []
        for group in groups:
            region = branch.region
            for side in (1, -1):
                if -side not in group:
                    region = region.cut(scaled(gap, side), strict=0 not in group)
            if not region.is_empty:
                parts.append((region, group[0]))
        for region, sign in parts:
            yield branch if len(parts) == 1 else self._part(branch, region), sign

    def _part(self, branch: _Branch, region: Polyhedron) -> _Branch:
        if region is branch.region:
            return branch
        self._splits += 1
        if self._splits > MAX_CELLS:
            raise Undecided(f"the piecewise-linear function has more than {MAX_CELLS} cells")
        return _Branch(region, dict(branch.known))


def _where_largest(index: int, forms: Sequence[Form], region: Polyhedron) -> Polyhedron | None:
    """The part of the region on which one form is largest; None if it is thin, or if an earlier form gave it."""
    for place, other in enumerate(forms):
        gap = added(forms[index], other, -1)
        negative, positive = region.signs(gap)
        if not positive and (negative or place < index):
            return None
        if negative:
            region = region.cut(gap)
    return region


def _times(value: Value, factor: Number) -> Value:
    if not isinstance(value, float):
        return value if factor == 1 else scaled(value, factor)
    if not factor:
        raise Undecided("the formula multiplies 0 by oo on part of its domain")
    return value if factor > 0 else -value


def _sum(form: Form, values: Sequence[Value], factors: Sequence[Number]) -> Value:
    infinite: set[Value] = set()
    for value, factor in zip(values, factors, strict=True):
        if isinstance(value, float):
            infinite.add(_times(value, factor))
        else:
            form = added(form, value, factor)
    if len(infinite) > 1:
        raise Undecided("the formula subtracts oo from oo on part of its domain")
    return infinite.pop() if infinite else form


def _product(values: Sequence[Value]) -> Value:
    """All factors but one are constant."""
    product, *constants = sorted(values, key=lambda value: not isinstance(value, float) and not any(value[:-1]))
    for constant in constants:
        product = _times(product, constant if isinstance(constant, float) else constant[-1])
    return product
