"""`--check`: prove that a claimed formula is the derived one, domain included, or give a point where it is not."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product

from sympy import Expr, Float, Integer, Symbol

from symfdiv.convex.agreement import Patch, patches
from symfdiv.convex.trees import describe
from symfdiv.exact import effort, signs, solving
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell, by_cases, leaves
from symfdiv.exact.digits import decimals
from symfdiv.exact.region import EVERYWHERE, WITNESS_DRAWS, is_infinite
from symfdiv.exact.smoothing import smooth
from symfdiv.exact.tidying import tidy
from symfdiv.model.conditions import And
from symfdiv.model.definition import Definition
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.nodes import Optimum, Root
from symfdiv.model.result import CANDIDATE, Formula, Mismatch, Result, Step, step
from symfdiv.model.sentence import Sentence, say
from symfdiv.model.status import Status
from symfdiv.model.terms import substitute, write_out
from symfdiv.theory.derivation import weakest
from symfdiv.theory.inputs import without_limit
from symfdiv.theory.layout import Layout
from symfdiv.theory.near_misses import near_misses
from symfdiv.theory.values import labels

_MAX_CELL_ENTRIES = 4
_EFFORT = 300000

_EXACT_SIZES = 3

Labelled = tuple[int, Patch]
"""A label, and how the claim fares on one cell."""


def check(result: Result, claim: Definition) -> Result:
    if (formula := result.formula) is None:
        return result
    claim, notes = without_limit(claim)
    result = replace(result, claim=claim, notes=(*result.notes, *notes))
    return (_by_cells if formula.shown.size is None else _of_vector)(result, formula, claim)


def _of_vector(result: Result, formula: Formula, claim: Definition) -> Result:
    """Points first, then the normal form; then, at a given length, the exact methods that look at every cell."""
    from symfdiv.theory.multiclass.claims import Comparison

    comparison = Comparison(formula, claim)
    if (found := comparison.mismatch(comparison.sizes()) or comparison.proof()) is not None:
        return _judged(result, found)
    for size in comparison.sizes()[:_EXACT_SIZES]:
        pieces = comparison.by_pieces(size)
        exact = _judged(result, pieces) if pieces else _by_cells_at(result, formula, claim, size)
        # One length can refute a claim about all, but not prove it.
        if exact is not None and (not size or exact.status is Status.REFUTED):
            return exact
    return _judged(result, comparison.long_mismatch() or comparison.sampled())


def _by_cells_at(result: Result, formula: Formula, claim: Definition, size: dict[Symbol, Expr]) -> Result | None:
    """At one length, if the variables are few and the work is bounded."""
    shown, accepts = formula.shown.given(size), formula.accepts and substitute(formula.accepts, size)
    too_hard = (Optimum, Root) if shown.length > 2 else (Optimum,)
    if formula.total.has(*too_hard) or claim.body.has(*too_hard) or shown.length > _MAX_CELL_ENTRIES:
        return None
    fixed = replace(formula, shown=shown, total=substitute(formula.total, size), accepts=accepts)
    with suppress(Undecided, BadInput, NotReal), effort.at_most(_EFFORT // 10 if size else _EFFORT):
        return _by_cells(result, fixed, claim.given(size))
    return None


def _judged(result: Result, found: Step | Mismatch) -> Result:
    return _refuted(result, found) if isinstance(found, Mismatch) else _agreed(result, [found])


def _refuted(result: Result, witness: Mismatch, hints: Iterable[Sentence] = ()) -> Result:
    verdict, notes = say("The claim is false."), (*result.notes, *hints)
    return replace(result, status=Status.REFUTED, verdict=verdict, witness=witness, notes=notes)


def _agreed(result: Result, found: Iterable[Step], notes: Iterable[Sentence] = ()) -> Result:
    steps = (*result.steps, *found)
    proved = weakest(steps) is Status.PROVED
    verdict = say("The claim is right." if proved else "The claim agrees with the result, but there is no proof.")
    return replace(result, status=weakest(steps), verdict=verdict, steps=steps, notes=(*result.notes, *notes))


def _by_cells(result: Result, formula: Formula, claim: Definition) -> Result:
    cases = compare(formula, claim)
    for case in cases:
        if wrong := [(y, patch) for y, patch in case if patch.agrees is False]:
            hints = near_misses(result, claim, [patch for _, patch in case], compare) if claim.label is None else ()
            return _refuted(result, _witness(formula.shown, claim, wrong), hints)
    found = [patch for case in cases for _, patch in case]
    return _agreed(result, _steps(found), _closures(claim, found) if claim.size is None else ())


def _closures(claim: Definition, found: list[Patch]) -> Iterator[Sentence]:
    left_out = (patch.cell for patch in found if patch.by_closure and not patch.cell.holds(claim.domain))
    for where in dict.fromkeys(map(describe, left_out)):
        yield say("The claim leaves out {}, where the result is finite. It is read as closed there.", where)


def compare(formula: Formula, claim: Definition) -> list[list[Labelled]]:
    """For each cell of the parameters, how the claim fares at each label and on each cell of the variables."""
    shown, layout = formula.shown, Layout.of(formula.shown)
    values = range(1, 2 if shown.label is None else int(labels(shown)) + 1)
    claims = [layout.at_label(claim, y) for y in values]
    assumptions = And(shown.assumptions, claim.assumptions)
    own = shown.symbols - set(shown.parameters)
    parameters = sorted((shown.symbols | claim.symbols | formula.total.free_symbols) - own, key=str)
    inside = And(layout.inside, formula.ambient)

    def is_other_optimiser(patch: Patch) -> bool:
        if formula.accepts is None or patch.written is None:
            return False
        accepts = layout.scalar(formula.accepts, None, 0)
        if shown.label:
            accepts = write_out(accepts, {CANDIDATE: tuple(written.body for written in claims)})
        else:
            accepts = substitute(accepts, {CANDIDATE: patch.written})
        free = [symbol for symbol in layout.variables if symbol not in patch.cell.values]
        tree = by_cases(lambda part: part.smooth(accepts), free, replace(patch.cell, typed=False))
        return all(leaf.outcome == 1 for leaf in leaves(tree))

    def work(cell: Cell) -> list[Labelled]:
        if not cell.holds(assumptions):
            return []
        found = []
        for y, written in zip(values, claims, strict=True):
            total = layout.scalar(formula.total, shown.label, y)
            for patch in patches(written, total, layout.variables, inside, replace(cell, typed=True)):
                is_as_good = not patch.agrees and is_other_optimiser(patch)
                found.append((y, replace(patch, agrees=True) if is_as_good else patch))
        return found

    cases = [leaf.outcome for leaf in leaves(by_cases(work, parameters)) if leaf.outcome]
    if not cases:
        raise BadInput("the claim's assumptions contradict those of the definition")
    return cases


def _steps(found: list[Patch]) -> Iterator[Step]:
    template = "Every max, abs and case of both formulas is fixed on each cell of a partition, and the domains agree."
    yield step("cells", template)
    for patch in found:
        if patch.agrees is None:
            template = "For {}, the two agree to 500 digits at 3 points, but their difference was not proved to be 0."
            yield Step("sampling", say(template, describe(patch.cell)), Status.NUMERICAL)
    if all(patch.agrees for patch in found):
        yield step("zero test", "On each cell the difference of the two formulas reduces to 0.")


def _witness(shown: Definition, claim: Definition, wrong: list[Labelled]) -> Mismatch:
    """A simple point, inside an open cell if there is one."""
    layout, widest_first = Layout.of(shown), sorted(wrong, key=lambda found: len(found[1].cell.values))
    for draw, (y, patch) in product(WITNESS_DRAWS, widest_first):
        point = patch.cell.sample(draw)
        derived = _at(patch.derived, point)
        claimed = claim.outside if patch.written is None else _at(patch.written, point)
        if _differ(derived, claimed):
            parameters = [(s, point[s]) for s in sorted(point.keys() - set(layout.variables), key=str)]
            label = [(shown.label, Integer(y))] if shown.label else []
            at = tuple(_plain(substitute(entry, point)) for entry in layout.point)
            return Mismatch(at, *_readable([derived, claimed]), parameters=(*label, *parameters))
    raise Undecided("the claim is false, but no point that shows it was found")


def _at(value: Expr, point: dict[Symbol, Expr]) -> Expr:
    return tidy(solving.settled(smooth(value, EVERYWHERE, point), EVERYWHERE), EVERYWHERE)


def _differ(a: Expr, b: Expr) -> bool:
    return a != b if is_infinite(a) or is_infinite(b) else bool(signs.sampled_sign(a - b, EVERYWHERE))


def _plain(value: Expr, digits: int = 30) -> Expr:
    """An implicit number as decimals."""
    return Float(decimals(value, {}, digits)[0], digits) if value.has(Root) else value


def _readable(values: list[Expr]) -> list[Expr]:
    """With enough digits to tell the two apart."""
    if not any(value.has(Root) for value in values):
        return values
    digits = 20
    while len({decimals(value, {}, digits - 5)[0] for value in values}) == 1:
        digits *= 2
    return [_plain(value, digits) for value in values]
