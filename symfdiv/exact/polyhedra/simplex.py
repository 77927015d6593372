"""The simplex method in exact fractions, for many objectives over one polyhedron.

The tableau writes every constraint and every output as an affine form of the nonbasic variables. Each objective starts
from the last optimal basis. At the end the objective is a constant plus a non-negative combination of constraints,
which is the certificate of optimality. Bland's rule takes over at a degenerate vertex, so the method cannot cycle.
"""

from collections.abc import Sequence

from flint import fmpq, fmpq_mat

from symfdiv.exact.polyhedra.forms import Form, Generator, Number, unit
from symfdiv.model.errors import Undecided

MAX_TABLEAU = 150_000


class Program:
    """The image of {x: every constraint is >= 0} under the affine map whose coordinates are the outputs."""

    def __init__(self, constraints: Sequence[Form], outputs: Sequence[Form]) -> None:
        self._count, self._width = len(constraints), len(outputs[0])
        if self._count * self._width > MAX_TABLEAU:
            raise Undecided(f"the linear program has {self._width - 1} variables and {self._count} constraints")
        self._table = fmpq_mat([list(form) for form in (*constraints, *outputs)])
        self._nonbasic: dict[int, int] = {}  # column -> constraint; no constraint bounds the other columns
        for column in range(self._width - 1):
            entries = self._column(column)
            row = next((row for row in range(self._count) if entries[row]), None)
            if row is not None:
                self._pivot(row, column)
        self.is_feasible = self._find_vertex()

    def lowest(self, weights: Sequence[Number]) -> Generator:
        """The outputs at a point that minimises their weighted sum, or their rates along a ray on which it falls."""
        objective = fmpq_mat(1, self._table.nrows(), [0] * self._count + [fmpq(weight) for weight in weights])
        stalled = False
        while True:
            costs = (objective * self._table).entries()
            for column, cost in enumerate(costs[:-1]):
                if cost and column not in self._nonbasic:
                    rates = self._column(column)[self._count :]
                    return Generator(tuple(-rate if cost > 0 else rate for rate in rates), is_ray=True)
            values = self._column(self._width - 1)
            falling = [column for column in self._nonbasic if costs[column] < 0]
            if not falling:
                return Generator(tuple(values[self._count :]))
            column = min(falling, key=self._nonbasic.__getitem__ if stalled else costs.__getitem__)
            rates = self._column(column)
            bounds = [(values[row] / -rates[row], row) for row in range(self._count) if rates[row] < 0]
            if not bounds:
                return Generator(tuple(rates[self._count :]), is_ray=True)
            distance, row = min(bounds)
            stalled = not distance
            self._pivot(row, column)

    def _find_vertex(self) -> bool:
        """The dual simplex method with a zero objective, under the least-index rule."""
        while True:
            values = self._column(self._width - 1)
            row = next((row for row in range(self._count) if values[row] < 0), None)
            if row is None:
                return True
            rising = [column for column in self._nonbasic if self._table[row, column] > 0]
            if not rising:
                return False
            self._pivot(row, min(rising, key=self._nonbasic.__getitem__))

    def _column(self, column: int) -> list[Number]:
        table = self._table
        return [table[row, column] for row in range(table.nrows())]

    def _pivot(self, row: int, column: int) -> None:
        """Make the row's constraint the nonbasic variable of the column."""
        table, one = self._table, unit(column, self._width)
        change = [(table[row, place] - one[place]) / table[row, column] for place in range(self._width)]
        self._table -= fmpq_mat(table.nrows(), 1, self._column(column)) * fmpq_mat(1, self._width, change)
        self._nonbasic[column] = row
