"""The values of k and of the parameters at which a claim about all of them is put to the test."""

from collections.abc import Iterator
from itertools import islice

from sympy import Integer

from symfdiv.exact.cells import Cell
from symfdiv.model.definition import Definition
from symfdiv.model.nodes import K
from symfdiv.model.result import Setting
from symfdiv.theory.equivalence.pair import samples

_SIZES = 3
_CELLS = 6


def instances(definition: Definition, cells: list[Cell]) -> Iterator[Setting]:
    """Simple ones first. A definition with nothing free has one, which is empty."""
    sizes = [((K, Integer(definition.least_size + n)),) for n in range(_SIZES)] if definition.classes == K else [()]
    values = [list(samples(cell)) for cell in sorted(cells, key=lambda cell: len(cell.values))[:_CELLS]]
    for turn in range(max(map(len, values))):
        for size in sizes:
            for found in (found for options in values for found in islice(options, turn, turn + 1)):
                yield (*size, *((symbol, found[symbol]) for symbol in definition.parameters))
