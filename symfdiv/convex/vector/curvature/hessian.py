"""Convexity of a smooth function of a few scalars: its Hessian is positive semidefinite on every cell."""

from collections.abc import Mapping
from contextlib import suppress

from sympy import Expr, Symbol

from symfdiv.exact import effort, normal, signs
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell, by_cases
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import Region
from symfdiv.model.conditions import Condition
from symfdiv.model.nodes import Node

_EFFORT = 100_000


class _Fails(Exception):
    pass


def has_convex_hessian(expr: Expr, slopes: Mapping[Symbol, int], inside: Condition, region: Region) -> bool:
    """On the part of the region where `inside` holds. A variable's slope must not go against its sign in `slopes`."""
    if expr.has(Node):
        return False
    first = {x: derivative(expr, x) for x in slopes}
    second = [[derivative(slope, y) for y in slopes] for slope in first.values()]

    def work(cell: Cell) -> None:
        if not cell.holds(inside):
            return
        cell.smooth(expr)
        for x, slope in first.items():
            value = cell.smooth(slope)
            if slopes[x] and signs.sign(value, cell.region) == -slopes[x]:
                raise _Fails
        if not _is_semidefinite([[cell.smooth(entry) for entry in row] for row in second], cell.region):
            raise _Fails

    with suppress(_Fails, NotReal), effort.at_most(_EFFORT):
        by_cases(work, slopes, Cell(region))
        return True
    return False


def _is_semidefinite(matrix: list[list[Expr]], region: Region) -> bool:
    """Symmetric elimination: no pivot is negative, and a zero pivot has a zero row."""
    while matrix:
        (pivot, *top), *rows = matrix
        sign = signs.sign(normal.cancelled(pivot, region), region)
        if sign < 0 or (not sign and any(signs.sign(entry, region) for entry in top)):
            return False
        matrix = [
            [normal.cancelled(entry - left * up / pivot, region) for entry, up in zip(row, top, strict=True)]
            if sign
            else row
            for left, *row in rows
        ]
    return True
