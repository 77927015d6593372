"""The point of least norm in a polyhedron, by Wolfe's method (Math. Programming 11, 1976), with rays."""

from collections.abc import Sequence

from flint import fmpq, fmpq_mat

from symfdiv.exact.polyhedra.forms import Form, Generator, Number, Oracle, dot


def least_norm(lowest: Oracle, size: int, length: int) -> Form:
    """The point of the set, in R^length, whose first `size` coordinates have the least Euclidean norm."""
    padding = (0,) * (length - size)
    corral, weights = [lowest((0,) * length)], [fmpq(1)]
    while True:
        point = tuple(dot(weights, column) for column in zip(*(member.vector for member in corral), strict=True))
        head = point[:size]
        found = lowest(head + padding)
        if not found.is_ray and dot(head, found.vector) >= dot(head, head):
            return point
        corral, weights = [*corral, found], [*weights, fmpq(0)]
        while True:
            target = _affine_minimiser(corral, size)
            share = min((old / (old - new) for old, new in zip(weights, target, strict=True) if new < 0), default=1)
            weights = [old + share * (new - old) for old, new in zip(weights, target, strict=True)]
            corral = [member for member, weight in zip(corral, weights, strict=True) if weight]
            weights = [weight for weight in weights if weight]
            if share == 1:
                break


def _affine_minimiser(corral: Sequence[Generator], size: int) -> list[Number]:
    """The weights, of any sign, of the least combination in which those of the points sum to one."""
    is_point = [int(not member.is_ray) for member in corral]
    gram = [
        [*(dot(member.vector[:size], other.vector) for other in corral), flag]
        for member, flag in zip(corral, is_point, strict=True)
    ]
    system = fmpq_mat([*gram, [*is_point, 0]])
    return system.solve(fmpq_mat(len(corral) + 1, 1, [0] * len(corral) + [1])).entries()[:-1]
