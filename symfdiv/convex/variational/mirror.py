"""The least value of a smooth convex function on the simplex, by mirror descent. Its cost grows slowly with the size.

A tangent plane lies below the function and is least at a vertex, which gives the dual bound.
"""

from flint import arb
from sympy import Rational

from symfdiv.convex.variational.ellipsoid import tangent, working_precision
from symfdiv.convex.variational.program import Program

_MAX_STEPS, _PATIENCE = 400, 25


def point_on_simplex(program: Program, modulus: Rational, bits: int) -> list[arb] | None:
    """Balls that hold the minimiser of an objective that stays convex when modulus*|p|^2 is taken from it.

    Such an objective exceeds its least value by at least the modulus times the squared distance from the minimiser.
    """
    if (found := least_on_simplex(program, bits)) is None:
        return None
    value, point = found
    with working_precision(bits):
        radius = (2 * value.rad() * modulus.q / modulus.p).sqrt().upper()
        return [entry + arb(0, radius) for entry in point]


def least_on_simplex(program: Program, bits: int) -> tuple[arb, list[arb]] | None:
    """A ball that is about 2^-bits wide, and a point with a value in it.

    None if the bounds stop closing in, as they do at a kink.
    """
    size = len(program.entries)
    with working_precision(bits):
        step, floor, rate = arb(2) ** (-2 * bits - 60), arb(-bits - 20) * arb(2).log(), arb(1)
        logs, upper, lower, widths = [arb(0)] * size, arb("inf"), arb("-inf"), []
        best: list[arb] = []
        before: tuple[list[arb], list[arb], list[arb]] | None = None
        for count in range(_MAX_STEPS):
            mass = sum(entry.exp() for entry in logs)
            free = [(entry.exp() / mass).mid() for entry in logs[1:]]
            height, box = tangent(program, program.objective, free, step)
            p, slopes = [1 - sum(free), *free], [arb(0), *box.entries()]
            mean = sum(a * b for a, b in zip(p, slopes, strict=True))
            if height.upper() < upper:
                upper, best = height.upper(), p
            lower = max(lower, min((height + slope - mean).lower() for slope in slopes))
            widths.append((upper - lower).upper())
            if widths[-1] < arb(2) ** -bits:
                return lower.union(upper), best
            if count > _PATIENCE and not widths[-1] < widths[-_PATIENCE] / 2:
                break
            if before is not None:  # the step of Barzilai and Borwein, in the geometry of the relative entropy
                moves = [
                    [a - b for a, b in zip(*pair, strict=True)] for pair in zip((p, logs, slopes), before, strict=True)
                ]
                spread, bend = (sum(a * b for a, b in zip(moves[0], other, strict=True)) for other in moves[1:])
                rate = min(arb(spread / bend).mid(), 4 * rate) if bend > 0 and spread > 0 else 2 * rate
            before = p, logs, slopes
            logs = [(entry - rate * slope).mid() for entry, slope in zip(logs, slopes, strict=True)]
            logs = [max((entry - max(logs)).mid(), floor.mid()) for entry in logs]
    return None
