"""The answer in words."""

from sympy import Expr, Integer, Symbol, Tuple

from symfdiv.convex.trees import as_cases
from symfdiv.exact import identity
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell
from symfdiv.exact.tidying import cost
from symfdiv.model.conditions import And, Equal
from symfdiv.model.definition import Kind
from symfdiv.model.errors import Undecided
from symfdiv.model.result import Chord, Mismatch, Point, Relation, Result, Setting, Step, Witness, step
from symfdiv.model.sentence import say
from symfdiv.model.status import Status
from symfdiv.model.terms import substitute
from symfdiv.theory.derivation import Analysis, in_case, weakest
from symfdiv.theory.equivalence.pair import Probe
from symfdiv.theory.equivalence.sides import ORDINALS, Sides
from symfdiv.theory.reading import at_setting

INDEX = Symbol("i")


def joined(analysis: Analysis) -> list[Expr]:
    """The constants for all values of the parameters. Those of one cell often serve on the others."""
    cases = sorted(analysis.cases, key=lambda leaf: (len(leaf.cell.values), cost(Tuple(*leaf.outcome.constants))))

    def constant(n: int) -> Expr:
        for option in dict.fromkeys(leaf.outcome.constants[n] for leaf in cases):
            if all(_is_value(option, leaf.outcome.constants[n], leaf.cell) for leaf in cases):
                return option
        return as_cases(analysis.tree, lambda leaf: leaf.outcome.constants[n])

    return [constant(n) for n in range(len(cases[0].outcome.constants))]


def listed(a: Expr, size: Expr | None) -> Point | Expr:
    """The entries of a formula in `INDEX`, if their number is known."""
    if size is None or not size.is_Integer:
        return a
    return tuple(substitute(a, {INDEX: Integer(n + 1)}) for n in range(int(size)))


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


def refuted(sides: Sides, found: Witness, setting: Setting, flat: int | None) -> Result:
    """`setting` holds the values of the sides' own parameters; the witness also names those that were put in before."""
    noun = "entropy" if sides.kind is Kind.ENTROPY else "function"
    cancels = "The weights cancel" if isinstance(found, Chord) else "Two quantizers with one prior agree on"
    template = "{} every affine term, so the relation would force one order on both. Enclosures show that they differ."
    last = step("witness", template, cancels)
    if isinstance(found, Mismatch):
        at = tuple(found.at[y] for y in sides.face) if sides.kind is Kind.ENTROPY else found.at
        finite = ORDINALS[Probe(sides.pair, dict(setting)).finite_at(at).index(True)]
        reason = say("their domains differ, and at the witness only the {} {} is finite", finite, noun)
        last = step("domains", "The relation needs the two to be finite at the same points.")
    elif flat is not None:
        where = " on the classes that the prior gives weight" if 0 in (sides.prior or ()) else ""
        reason = say("the {} {} is affine{}, and the other is not", ORDINALS[flat], noun, where)
    elif isinstance(found, Chord):
        reason = say("no positive multiple of the second differs from the first by an affine function")
    else:
        reason = say("they rank two quantizers in opposite order")
    put_in = tuple(pair for pair in found.parameters if pair not in setting)
    return Result(
        Status.REFUTED,
        sides.inputs,
        sides.inputs[0].classes,
        verdict=say("The two are not equivalent{}: {}.", at_setting(found.parameters), reason),
        witness=found,
        notes=tuple(in_case(And(*(Equal(*pair) for pair in put_in)), note) for note in sides.notes),
        steps=(*sides.steps, last),
    )
