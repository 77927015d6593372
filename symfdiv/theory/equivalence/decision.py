"""The verdict for a given number of classes, over all admissible values of the parameters."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from sympy import Expr, Rational, S, Symbol, Tuple

from symfdiv.convex.trees import as_cases
from symfdiv.exact import identity
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell
from symfdiv.exact.region import Split, between
from symfdiv.exact.tidying import cost
from symfdiv.model.definition import Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.result import Chord, Experiment, Mismatch, Relation, Result, Step, Witness, step
from symfdiv.model.sentence import Sentence, say
from symfdiv.model.status import Status
from symfdiv.model.terms import substitute
from symfdiv.theory.derivation import Analysis, Trace, analyse, weakest
from symfdiv.theory.equivalence.comparison import Agreement, Failure, compare
from symfdiv.theory.equivalence.pair import Probe, normalised
from symfdiv.theory.equivalence.sides import ORDINALS, Sides, entropy_of
from symfdiv.theory.equivalence.witness import certain, witness


def decide(sides: Sides) -> Result:
    def work(cell: Cell, trace: Trace) -> Agreement | Failure | Undecided:
        _require_finite_at_prior(sides, cell)
        try:
            outcome = compare(sides.pair, cell)
        except Split:
            raise
        except Undecided as blocked:  # another cell may still refute
            return blocked
        trace.steps += outcome.steps if isinstance(outcome, Agreement) else ()
        return outcome

    analysis = analyse(tuple(replace(d, assumptions=sides.assumptions) for d in sides.inputs), work)
    doubts = [leaf for leaf in analysis.cases if not isinstance(leaf.outcome, Agreement)]
    if not doubts:
        return agreed(sides, _relation(sides, analysis), analysis.steps)
    for leaf in sorted(doubts, key=lambda leaf: len(leaf.cell.values)):
        for setting in settings(leaf.cell):
            if result := _refuted(sides, setting, None if setting else leaf.outcome):
                return result
    blocked = (leaf.outcome for leaf in doubts if isinstance(leaf.outcome, Undecided))
    raise next(blocked, Undecided("the relation seems to fail, but no witness was found"))


def settings(cell: Cell) -> Iterator[dict[Symbol, Expr]]:
    """Values of the parameters, simple ones first."""
    found = [cell.sample(0)]
    for side in (1, 0):
        part = cell
        while part.region.spans:
            symbol, *ends = part.region.spans[0]
            part = part.at(symbol, between(*(between(*ends), ends[1]) if side else (ends[0], between(*ends))))
        found.append(part.sample(0))
    found += [cell.sample(draw) for draw in (1, 2)]
    yield from (setting for n, setting in enumerate(found) if setting not in found[:n])


def _require_finite_at_prior(sides: Sides, cell: Cell) -> None:
    if sides.prior is not None and sides.kind is Kind.ENTROPY:
        setting = cell.sample(1)
        prior = tuple(substitute(sides.prior[y], setting) for y in sides.face)
        if Probe(sides.pair, setting, 256).finite_at(prior) == (False, False):
            raise BadInput(say("both entropies are -oo at the prior {}, so they induce no divergence", sides.prior))


def _relation(sides: Sides, analysis: Analysis) -> Relation:
    """Constants that serve on one cell of the parameters often serve on the others."""
    cases = sorted(analysis.cases, key=lambda leaf: (len(leaf.cell.values), cost(Tuple(*leaf.outcome.constants))))

    def joined(n: int) -> Expr:
        for option in dict.fromkeys(leaf.outcome.constants[n] for leaf in cases):
            if all(_is_value(option, leaf.outcome.constants[n], leaf.cell) for leaf in cases):
                return option
        return as_cases(analysis.tree, lambda leaf: leaf.outcome.constants[n])

    c, b, *a = map(joined, range(len(sides.pair.free) + 2))
    if sides.kind is Kind.ENTROPY:
        return Relation("entropies", c, sides.spread((*a, S.Zero)), b)
    return Relation("functions", c, tuple(a), b)


def _is_value(option: Expr, value: Expr, cell: Cell) -> bool:
    try:
        return option == value or identity.is_equal(cell.smooth(option), value, cell.region)
    except (Undecided, NotReal):
        return False


def agreed(sides: Sides, relation: Relation, steps: tuple[Step, ...]) -> Result:
    steps = (*sides.steps, *steps)
    if sides.kind is Kind.PLAIN:
        claim = say("equivalent as typed")
    elif sides.kind is Kind.GENERATOR:
        claim = say("equivalent as typed, so their divergences rank all quantizers alike")
    elif sides.prior is None:
        claim = say("universally equivalent: they rank all quantizers alike, for every prior")
    else:
        claim = say("equivalent for the prior {}: with it they rank all quantizers alike", sides.prior)
    proved = weakest(steps) is Status.PROVED
    verdict = say("The two are {}." if proved else "There is no proof, but numerically the two are {}.", claim)
    face = [say("The prior has zeros, so the relation is about its face of the simplex only.")]
    notes = (*sides.notes, *(face if 0 in (sides.prior or ()) else ()))
    classes = sides.inputs[0].classes
    return Result(weakest(steps), sides.inputs, classes, verdict=verdict, relation=relation, notes=notes, steps=steps)


def _refuted(sides: Sides, setting: Mapping[Symbol, Expr], outcome: object) -> Result | None:
    pair = sides.pair.given(setting)
    try:
        failure = outcome or compare(pair, Cell())
    except Undecided:
        return None
    if not isinstance(failure, Failure):
        return None
    if weakest(sides.steps) is not Status.PROVED:
        raise Undecided("the two seem to differ, but an entropy was found only numerically")
    found, shown = None, sides
    if sides.kind is not Kind.ENTROPY:
        found = witness(pair, failure, None)
    if sides.kind is Kind.GENERATOR and not (isinstance(found, Mismatch) and 0 not in found.at):
        shown = Sides(tuple(map(entropy_of, sides.inputs)), sides.prior)
        points = (*shown.pair.landmarks(), *(normalised((*u, S.One)) for u in failure.points))
        experiment = _experiment(shown, setting, replace(failure, points=tuple(dict.fromkeys(points))))
        found, shown = (experiment, shown) if isinstance(experiment, Experiment) else (found, sides)
    elif sides.kind is Kind.ENTROPY:
        found = _experiment(sides, setting, failure)
    if found is None:
        return None
    verdict, reason = _explained(shown, setting, found, failure.flat)
    return Result(
        Status.REFUTED,
        sides.inputs,
        sides.inputs[0].classes,
        verdict=verdict,
        witness=replace(found, parameters=tuple(sorted(setting.items(), key=str))),
        notes=tuple(shown.notes),
        steps=(*shown.steps, reason),
    )


def _experiment(sides: Sides, setting: Mapping[Symbol, Expr], failure: Failure) -> Witness | None:
    """A witness in all the classes. With a generator the prior is uniform, so that the information is its divergence."""
    size, prior = len(sides.face), sides.prior
    if prior is not None:
        prior = tuple(substitute(prior[y], setting) for y in sides.face)
        if not all(weight.is_Rational for weight in prior):
            raise Undecided("the relation fails, but an experiment in fractions needs a prior in fractions")
    elif any(definition.kind is Kind.GENERATOR for definition in sides.inputs):
        prior = (Rational(1, size),) * size
    found = witness(sides.pair.given(setting), failure, prior)
    if isinstance(found, Mismatch):
        return replace(found, at=sides.spread(found.at))
    if isinstance(found, Experiment):
        rows, idle = dict(zip(sides.face, found.conditionals, strict=True)), certain(len(found.quantizers[0]))
        prior = sides.spread(found.prior)
        return replace(found, prior=prior, conditionals=tuple(rows.get(y, idle) for y in range(len(prior))))
    return None


def _explained(sides: Sides, setting: Mapping[Symbol, Expr], found: Witness, flat: int | None) -> tuple[Sentence, Step]:
    noun = "entropy" if sides.kind is Kind.ENTROPY else "function"
    opening = "The two are not equivalent" + (" for all values of the parameters" if setting else "")
    if isinstance(found, Mismatch):
        at = tuple(found.at[y] for y in sides.face) if sides.kind is Kind.ENTROPY else found.at
        finite = ORDINALS[Probe(sides.pair, setting, 2400).finite_at(at).index(True)]
        verdict = say("{}: their domains differ, and at the witness only the {} {} is finite.", opening, finite, noun)
        return verdict, step("domains", "The relation needs the two to be finite at the same points.")
    if flat is not None:
        verdict = say("{}: the {} {} is affine, and the other is not.", opening, ORDINALS[flat], noun)
    elif isinstance(found, Chord):
        verdict = say("{}: no positive multiple of the second differs from the first by an affine function.", opening)
    else:
        verdict = say("{}: they rank two quantizers in opposite order.", opening)
    cancels = "The weights cancel" if isinstance(found, Chord) else "Two quantizers with one prior agree on"
    template = "{} every affine term, so the relation would give both the same order. {}"
    return verdict, step("witness", template, cancels, "The orders were checked with exact or interval arithmetic.")
