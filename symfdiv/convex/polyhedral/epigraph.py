"""A piecewise-linear problem that is convex by its composition, as a linear program.

Each maximum gets a variable that bounds its arguments. The sum of the m largest of v_1, ..., v_n is the least value of
m*t + sum_i max(0, v_i - t), and a combination of ranked values with falling weights is a positive mixture of such sums.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

from sympy import Expr, oo

from symfdiv.convex.polyhedral.reading import Combination, Reader
from symfdiv.exact.polyhedra.forms import Form, Number, unit
from symfdiv.exact.polyhedra.simplex import Program
from symfdiv.model.conditions import And, AtLeast, AtMost, Condition, Equal, Greater, Less
from symfdiv.model.nodes import Abs, Cases, Extremum, Max, Ranked

_Sparse = dict[int, Number]
"""An affine form by column; the constant is at -1."""


class _NotConvex(Exception):
    """No rule of composition applies."""


class Epigraph:
    """Linear constraints for a condition, under which the outputs are at least the terms and can equal them."""

    def __init__(self, reader: Reader, terms: Sequence[Expr], condition: Condition) -> None:
        self._reader = reader
        self._columns = reader.size
        self._rows: list[_Sparse] = []
        self._known: dict[Hashable, _Sparse] = {}
        self._margin: _Sparse = {}  # by how much the strict inequalities hold
        self._require(condition)
        outputs = [self._bound(reader.split(term), 1) for term in terms]
        self.outputs = [self._dense(output) for output in outputs]
        self.constraints = [self._dense(row) for row in self._rows]

    @staticmethod
    def of(reader: Reader, terms: Sequence[Expr], condition: Condition) -> "Epigraph | None":
        """None unless the rules of composition show that the terms and the condition are convex."""
        try:
            return Epigraph(reader, terms, condition)
        except _NotConvex:
            return None

    @property
    def is_closed(self) -> bool:
        return not self._margin

    @property
    def variables(self) -> list[Form]:
        """The forms that read off the original variables."""
        return [unit(index, self._columns + 1) for index in range(self._reader.size)]

    def program(self) -> Program | None:
        """The program over the closure of the feasible set; None if that set is empty."""
        if self._margin:
            margin = Program(self.constraints, [self._dense(self._margin)])
            if not margin.is_feasible or not margin.lowest((-1,)).vector[0]:
                return None
        program = Program(self.constraints, self.outputs)
        return program if program.is_feasible else None

    def _dense(self, row: _Sparse) -> Form:
        return tuple(row.get(column, 0) for column in (*range(self._columns), -1))

    def _variable(self, *lower_bounds: _Sparse) -> _Sparse:
        variable = {self._columns: 1}
        self._columns += 1
        self._rows += (_combine([(variable, 1), (bound, -1)]) for bound in lower_bounds)
        return variable

    def _require(self, condition: Condition) -> None:
        if isinstance(condition, And):
            for part in condition.args:
                self._require(part)
            return
        if not isinstance(condition, Less | AtMost | Equal | AtLeast | Greater):
            raise _NotConvex
        gap = self._reader.split(condition.lhs).plus(self._reader.split(condition.rhs), -1)
        strict = not condition.holds_for(0)
        if strict and not self._margin:
            self._margin = self._variable({})
        for sign in (1, -1):
            if not condition.holds_for(sign):
                self._rows.append(_combine([(self._bound(gap, sign), -1), (self._margin, -strict)]))

    def _bound(self, combination: Combination, sign: int) -> _Sparse:
        """A form that is at least sign*combination, and equal to it for some values of the new variables."""
        *slopes, constant = combination.form
        parts = [({**dict(enumerate(slopes)), -1: constant}, sign)]
        rankings = {frozenset(atom.args[1:]) for atom in combination.atoms if isinstance(atom, Ranked)}
        weights: dict[frozenset[Expr], dict[int, Number]] = {values: defaultdict(int) for values in rankings}
        for atom, factor in combination.atoms.items():
            if isinstance(atom, Ranked):
                if len(set(atom.args[1:])) < len(atom.args) - 1:
                    raise _NotConvex
                weights[frozenset(atom.args[1:])][int(atom.args[0])] += sign * factor
            elif isinstance(atom, Extremum) and frozenset(atom.args) in rankings:
                weights[frozenset(atom.args)][1 if isinstance(atom, Max) else len(atom.args)] += sign * factor
            else:
                parts.append((self._atom(atom, 1 if sign * factor > 0 else -1), abs(factor)))
        for values, weight in weights.items():
            parts += self._ranking(values, weight)
        return _combine(parts)

    def _atom(self, atom: Expr, sign: int) -> _Sparse:
        if (atom, sign) not in self._known:
            parts = map(self._reader.split, atom.args)
            if isinstance(atom, Extremum) and atom.direction == sign:
                bound = self._variable(*(self._bound(part, sign) for part in parts))
            elif isinstance(atom, Abs) and sign == 1:
                inner = next(parts)
                bound = self._variable(self._bound(inner, 1), self._bound(inner, -1))
            elif isinstance(atom, Cases) and atom.args[2:] == (sign * oo,):
                self._require(atom.args[1])
                bound = self._bound(next(parts), sign)
            else:
                raise _NotConvex
            self._known[atom, sign] = bound
        return self._known[atom, sign]

    def _ranking(self, values: frozenset[Expr], weight: dict[int, Number]) -> list[tuple[_Sparse, Number]]:
        """sum_i weight_i * (the i-th largest value), by summation by parts."""
        combinations = [self._reader.split(value) for value in sorted(values, key=str)]
        size, last = len(values), weight[len(values)]
        parts = [(self._bound(part, 1 if last > 0 else -1), abs(last)) for part in combinations if last]
        for count in range(1, size):
            fall = weight[count] - weight[count + 1]
            if fall < 0:
                raise _NotConvex
            if fall and (values, count) not in self._known:
                level = self._variable()
                excesses = [self._variable({}, _combine([(self._bound(v, 1), 1), (level, -1)])) for v in combinations]
                self._known[values, count] = _combine([(level, count), *((excess, 1) for excess in excesses)])
            if fall:
                parts.append((self._known[values, count], fall))
        return parts


def _combine(parts: Iterable[tuple[_Sparse, Number]]) -> _Sparse:
    total: _Sparse = defaultdict(int)
    for row, factor in parts:
        for column, entry in row.items():
            total[column] += factor * entry
    return total
