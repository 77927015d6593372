"""The values of k and of the parameters at which a claim about all of them is put to the test."""

from collections.abc import Iterator

from sympy import Integer

from symfdiv.exact.cells import Cell
from symfdiv.model.definition import Definition
from symfdiv.model.nodes import K
from symfdiv.model.result import Setting
from symfdiv.theory.equivalence.pair import samples

FEW, MANY = (0, 1, 2), (4, 10, 38)
"""Numbers of classes, counted from the least."""
_CELLS = 6


def instances(definition: Definition, cells: list[Cell], extra: tuple[int, ...] = FEW) -> Iterator[Setting]:
    """Simple ones first. A definition with nothing free has one, which is empty."""
    sizes = [((K, Integer(definition.least_size + n)),) for n in extra] if definition.classes == K else [()]
    values = [list(samples(cell)) for cell in sorted(cells, key=lambda cell: len(cell.values))[:_CELLS]]
    for turn in range(max(map(len, values))):
        points = [options[turn] for options in values if turn < len(options)]
        for size in sizes:
            for point in points:
                yield (*size, *((symbol, point[symbol]) for symbol in definition.parameters))
