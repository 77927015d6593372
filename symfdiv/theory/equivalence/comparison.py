"""Decide the relation for a pair: guess the constants from a few points, and prove them or learn another point."""

from dataclasses import dataclass

from sympy import Expr, S, Symbol

from symfdiv.exact import signs
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell
from symfdiv.model.conditions import Equal
from symfdiv.model.definition import Kind
from symfdiv.model.errors import Undecided
from symfdiv.model.result import Point, Step, step
from symfdiv.model.sentence import say
from symfdiv.model.status import Status
from symfdiv.theory.derivation import weakest
from symfdiv.theory.equivalence.fitting import Fit
from symfdiv.theory.equivalence.pair import COARSE, FINE, Pair, Probe
from symfdiv.theory.equivalence.residual import examine

SAME = step("same formula", "The two have the same formula.")


@dataclass(frozen=True)
class Agreement:
    constants: tuple[Expr, ...]
    """c, b, and the entries of a for the free variables."""
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Failure:
    """The relation fails on these points, for some value of the parameters. Only a witness is proof of that."""

    points: tuple[Point, ...]
    flat: int | None = None
    """The function that is affine, if just one is."""


def compare(pair: Pair, cell: Cell, prove: bool = True) -> Agreement | Failure:
    """Without `prove`, only the landmarks are tried."""
    if pair.functions[0] == pair.functions[1]:
        return Agreement((S.One, *[S.Zero] * (len(pair.free) + 1)), (SAME,))
    points = pair.landmarks()
    if pair.is_slow:  # most of all on the boundary, where a value may not be attained
        inner = [point for point in points if 0 not in point][: len(pair.free) + 4]
        if Fit(Probe(pair, cell.sample(1)), inner).rival is not None:
            return Failure(tuple(inner))
    for attempt in range(len(pair.free) + 4):  # each new point enlarges the basis, or gives a pivot or a rival
        probe = Probe(pair, cell.sample(1), FINE if attempt else COARSE)
        fit, failure = Fit(probe, points), Failure(tuple(points))
        if any(map(probe.is_mismatch, points)) or fit.rival is not None or fit.signs[0] * fit.signs[1] < 0:
            return failure
        if not prove:
            raise Undecided("no proof was asked for")
        if pair.is_variational and not fit.measures:
            raise Undecided("an entropy is known only as an optimisation problem, and its values could not be enclosed")
        if pair.is_variational:
            words = "the relation holds at the {} points tried, but an entropy is known only as an optimisation problem"
            raise Undecided(say(words, str(len(fit.points))))
        weights, affine = fit.constants(cell)
        steps, suspects = examine(pair, weights, affine, cell)
        if not (suspects or fit.points) and pair.kind is Kind.PLAIN:
            raise Undecided("found no point at which the two have values without taking a limit")
        if not suspects and 0 in weights:
            if weakest(steps) is not Status.PROVED:
                raise Undecided("just one of the two seems to be affine, but that was not proved")
            return Failure(failure.points, 1 - weights.index(0))
        if not suspects:
            if not _is_positive(weights[1], affine, cell):
                return failure
            return Agreement((weights[1], *affine), (_choice(pair, fit, weights[1]), *steps))
        if attempt and set(suspects) <= set(points):
            break
        points = list(dict.fromkeys((*points, *suspects)))
    raise Undecided("the two seem to differ, but by too little for a witness to be found")


def _is_positive(c: Expr, affine: Point, cell: Cell) -> bool:
    """The constants were read off near one setting, so they must also be shown to be real for all."""
    try:
        c, *_ = map(cell.smooth, (c, *affine))
    except NotReal:
        raise Undecided("the constants were not found for all values of the parameters") from None
    return signs.sign(c, cell.region) > 0


def _choice(pair: Pair, fit: Fit, c: Expr) -> Step:
    equation = Equal(Symbol("c"), c)
    if fit.pivot is None:
        return step("constants", "Both are affine at the points tried, so take {}.", equation)
    shown = [z[:1] if len(pair.free) == 1 else z for z in sorted((*fit.basis, fit.pivot))]
    template = (
        f"The values at {', '.join(['{}'] * len(shown))} leave one choice of constants, with {{}}, which is positive."
    )
    return step("constants", template, *shown, equation)
