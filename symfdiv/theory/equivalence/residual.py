"""Prove that w_1*first - w_2*second is a given affine function, or find points at which it is not."""

from contextlib import suppress
from dataclasses import dataclass

from sympy import Add, Expr, Rational, S, Symbol, oo

from symfdiv.convex import polyhedral
from symfdiv.convex.trees import describe
from symfdiv.exact import charts, normal, signs
from symfdiv.exact.arithmetic import Imprecise, NotReal
from symfdiv.exact.balls import PRECISIONS, enclose
from symfdiv.exact.cells import Cell, by_cases, leaves
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import Region, between, is_infinite
from symfdiv.model.conditions import TRUE, Equal
from symfdiv.model.definition import Kind
from symfdiv.model.errors import Undecided
from symfdiv.model.result import Point, Step, step
from symfdiv.model.sentence import say
from symfdiv.model.status import Status
from symfdiv.model.terms import substitute
from symfdiv.theory.equivalence.pair import DRAWS, Pair, samples
from symfdiv.theory.equivalence.roots import vanishes

_DIGITS = 100
_NEAR = Rational(1, 10**20)
_LISTED = 6


@dataclass(frozen=True)
class Patch:
    """The two functions on a cell, where each is smooth or infinite."""

    cell: Cell
    first: Expr
    second: Expr


def examine(pair: Pair, weights: Point, affine: Point, cell: Cell) -> tuple[list[Step], list[Point]]:
    """The steps of a proof; or points to look at, for the parameters `cell.sample(1)`."""
    plane = affine[0] + Add(*(a * x for a, x in zip(affine[1:], pair.free, strict=True)))
    finding = _polyhedral(pair.given(cell.values), weights, plane) if len(pair.free) > 1 else None
    if finding and (finding.holds or pair.closed):
        return list(finding.steps), list(finding.points)
    patches = _patches(pair, cell)
    for patch in patches:
        if is_infinite(patch.first) != is_infinite(patch.second):
            return [], _samples(pair, patch.cell, cell)
    finite, unproved = [patch for patch in patches if not is_infinite(patch.first)], []
    for patch in finite:
        residual = weights[0] * patch.first - weights[1] * patch.second - substitute(plane, patch.cell.values)
        if not vanishes(residual, patch.cell.region):
            if _differs(residual, patch.cell.region):
                return [], _samples(pair, patch.cell, cell, residual)
            unproved.append(patch)
    return _steps(pair, finite, unproved, cell), []


def _polyhedral(pair: Pair, weights: Point, plane: Expr) -> polyhedral.Finding | None:
    first, second = pair.functions
    if 0 in weights and (first.has(oo, -oo) or second.has(oo, -oo)):  # the weight would hide a domain
        return None
    ambient = polyhedral.simplex(pair.variables) if pair.kind is Kind.ENTROPY else pair.ambient
    return polyhedral.equality(weights[0] * first, weights[1] * second + plane, pair.variables, ambient)


def _patches(pair: Pair, cell: Cell) -> list[Patch]:
    """A closed convex function with an open cell in its domain is the closure of what it is on the open cells."""
    functions = pair.given(dict(zip(pair.variables, pair.entries, strict=True))).functions

    def walk(start: Cell, open_only: bool) -> list[Patch]:
        def work(part: Cell) -> Patch | None:
            if len(part.values) > len(cell.values) if open_only else not part.holds(pair.ambient):
                return None
            try:
                return Patch(part, *map(part.smooth, functions))
            except NotReal:
                raise Undecided(say("a formula is not real for {}", describe(part))) from None

        return [leaf.outcome for leaf in leaves(by_cases(work, pair.free, start)) if leaf.outcome]

    def live(patches: list[Patch]) -> list[Patch]:
        return [patch for patch in patches if not (is_infinite(patch.first) and is_infinite(patch.second))]

    found = live(walk(cell.within(pair.interior(cell.region)), True)) if pair.convex else []
    found = found or sorted(live(walk(cell, False)), key=lambda patch: len(patch.cell.values))
    if pair.closed or not pair.regular or not found:
        return found
    # A formula that has no value on the edge of its domain gets one by closure.
    full = len(found[0].cell.values)
    return [p for p in found if len(p.cell.values) == full or not (is_infinite(p.first) or is_infinite(p.second))]


def _differs(residual: Expr, region: Region) -> bool:
    """False means that it is below 10^-_DIGITS at the sample points."""
    if any(signs.sampled_sign(residual, region, draw, tries=3) for draw in DRAWS):
        return True
    if not _is_tiny(residual, region):
        raise Undecided("the difference could be neither proved zero nor evaluated")
    return bool(signs.sampled_sign(normal.cancelled(residual, region), region, tries=2))


def _is_tiny(residual: Expr, region: Region) -> bool:
    try:
        return all(abs(enclose(residual, region.sample(draw), PRECISIONS[2])) * 10**_DIGITS < 1 for draw in DRAWS)
    except Imprecise:
        return False


def _samples(pair: Pair, part: Cell, cell: Cell, residual: Expr = S.Zero) -> list[Point]:
    """Points of a cell. A narrow bump in the residual shows only near its top."""
    setting = cell.region.sample(1)
    for symbol, value in setting.items():
        part = part.at(symbol, value)
    places, bump = list(samples(part)), substitute(residual, setting)
    if len(part.region.spans) == 1 and bump != 0 and _is_tiny(bump, part.region):
        x = part.region.spans[0][0]
        with suppress(Undecided):
            tops = charts.zeros(derivative(normal.cancelled(bump, part.region), x), x, part.region) or ()
            places += [part.at(x, between(top - _NEAR, top + _NEAR)).sample() for top in tops]
    return [tuple(substitute(entry, place) for entry in pair.entries) for place in places]


def _steps(pair: Pair, patches: list[Patch], unproved: list[Patch], cell: Cell) -> list[Step]:
    def where(patch: Patch) -> object:
        own: set[Symbol] = set(pair.free)
        spans = tuple(span for span in patch.cell.region.spans if span[0] in own)
        condition = describe(Cell(Region(spans), {x: v for x, v in patch.cell.values.items() if x in own}))
        return "Everywhere" if condition == TRUE else say("For {}", condition)

    steps = [step("domains", "The two are finite at the same points.")]
    proved = [patch for patch in patches if patch not in unproved]
    if len(proved) > _LISTED:
        template = "Every max, abs and case is fixed on each of {} cells, and there the residual reduces to 0."
        steps.append(step("zero test", template, str(len(proved))))
    for patch in proved if len(proved) <= _LISTED else ():
        sides = map(Equal, pair.names, (patch.first, patch.second))
        steps.append(step("zero test", "{}, {} and {}, and the residual reduces to 0.", where(patch), *sides))
    for patch in unproved:
        template = "{}, the residual is 0 to {} digits at {} points, but it was not proved to be 0."
        steps.append(Step("sampling", say(template, where(patch), str(_DIGITS), str(len(DRAWS))), Status.NUMERICAL))
    if pair.convex and all(len(patch.cell.values) == len(cell.values) for patch in patches):
        steps.append(step("closure", "Both functions are closed, so the relation extends to the cells' boundaries."))
    return steps
