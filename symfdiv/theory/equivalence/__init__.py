"""Is first = c*second + <a, .> + b for some c > 0? (Duchi, Khosravi and Ruan, Theorems 4.15 and 4.16.)

`sides` finds the two functions to compare. For a given k, `comparison` guesses the constants from a few values
(`fitting`) and proves that the residual is zero (`residual`); where that fails, `witness` builds the experiment that
refutes the relation. `unwritten` proves it for every k. One k, or one value of a parameter, is enough to refute it.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from sympy import Expr, Integer, Rational, S

from symfdiv.exact import effort
from symfdiv.exact.cells import by_cases, leaves
from symfdiv.model.conditions import FALSE, And, Condition, Equal, Or
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.limits import MAX_WRITTEN_CLASSES
from symfdiv.model.nodes import K, Optimum, Reduction
from symfdiv.model.result import Form, Point, Result, Setting
from symfdiv.model.sentence import say
from symfdiv.model.status import Status
from symfdiv.model.terms import substitute
from symfdiv.theory.binary.entropy import LOSSES
from symfdiv.theory.equivalence.decision import decide
from symfdiv.theory.equivalence.pair import samples
from symfdiv.theory.equivalence.sides import Sides, aligned, entropy_of, length
from symfdiv.theory.inputs import without_limit

__all__ = ["equiv"]

Definitions = tuple[Definition, ...]
_FEW_SIZES, _SIZES = (0, 1, 2), (0, 1, 2, 3, 10, 38)
"""The values of k that are tried, counted from the least."""
_WRITTEN = 4
"""From this many classes on, a proof for every k is likely to be quicker than one that writes them out."""
_FACES = (2, 3, 6)
_MAX_UNSOLVED, _MAX_WITNESS = 6, 10_000
"""The most classes at which an optimisation problem is solved quickly, and that a witness lists."""
_INSTANCES = 4
_EFFORT = 100_000


def equiv(first: Definition, second: Definition, prior: Point | None = None) -> Result:
    (first, notes), (second, more) = without_limit(first), without_limit(second)
    definitions, prior = aligned((first, second), prior)
    result = _for_given_k(definitions, prior, ()) if length(definitions[0]).is_Integer else _for_every_k(definitions)
    return replace(result, notes=(*notes, *more, *result.notes), verb="equiv")


def _for_every_k(definitions: Definitions) -> Result:
    sides = None
    try:
        return _unwritten(sides := Sides.of(definitions, None))
    except Undecided as error:
        blocked = error.reason
    is_quick = sides and not any(formula.form is Form.VARIATIONAL for formula in sides.formulas)
    held: list[Condition] = []
    for size in _sizes(definitions, _SIZES if is_quick else _FEW_SIZES):
        with suppress(Undecided):
            if sides and size > _WRITTEN:
                result = decide(sides.given({K: size}), ((K, size),), prove=False)
            else:
                result = _for_given_k(tuple(d.with_size(int(size)) for d in definitions), None, ((K, size),))
            if result.status is Status.REFUTED:
                notes = (*result.notes, *[say("They are equivalent for {}.", Or(*held))] * bool(held))
                return replace(result, inputs=definitions, classes=definitions[0].classes, notes=notes)
            held += [Equal(K, size)] * (result.status is Status.PROVED)
    found = say("the two are equivalent for {}, but ", Or(*held)) if held else ""
    raise Undecided(say("{}no proof for every {} was found: {}", found, K, blocked))


def _sizes(definitions: Definitions, extra: tuple[int, ...]) -> Iterator[Expr]:
    """The values of k to try, but for those that the assumptions rule out."""
    least = max(definition.least_size for definition in definitions)
    assumptions = And(*(definition.assumptions for definition in definitions))
    return (Integer(least + n) for n in extra if substitute(assumptions, {K: Integer(least + n)}) != FALSE)


def _for_given_k(definitions: Definitions, prior: Point | None, fixed: Setting) -> Result:
    refutations = islice(_instances(definitions, prior, fixed), _INSTANCES)
    if _is_hard_in_general(definitions):
        for definition in (definition for definition in definitions if definition.kind not in LOSSES):
            with suppress(Undecided):
                entropy_of(definition)  # it must be valid for all values
        if result := next(refutations, None):
            return result
    try:
        sides = Sides.of(definitions, prior)
        if _is_better_unwritten(sides):
            with suppress(Undecided), effort.at_most(_EFFORT):
                return _unwritten(sides)
        return _refuted_on_face(sides, fixed) or decide(sides, fixed)
    except Undecided:
        if result := next(filter(None, refutations), None):
            return result
        raise


def _refuted_on_face(sides: Sides, fixed: Setting) -> Result | None:
    """The relation holds on every face of the simplex. Where all the classes are too many, a few may refute it."""
    size, kinds = int(length(sides.inputs[0])), {definition.kind for definition in sides.inputs}
    most = _MAX_UNSOLVED if any(f.form is Form.VARIATIONAL for f in sides.formulas) else MAX_WRITTEN_CLASSES
    if not most < size <= _MAX_WITNESS or sides.prior is not None or kinds & {Kind.PLAIN, Kind.GENERATOR}:
        return None
    for count in _FACES:
        prior = (*[Rational(1, count)] * count, *[S.Zero] * (size - count))
        with suppress(BadInput, Undecided):  # both may be infinite on a face
            if (result := decide(replace(sides, prior=prior), fixed)).status is Status.REFUTED:
                return result
    return None


def _is_hard_in_general(definitions: Definitions) -> bool:
    """A loss's entropy can be far harder to find for all values of a parameter than for one, so one is tried first."""
    is_family = any(definition.kind in LOSSES and definition.parameters for definition in definitions)
    return is_family and not _are_related(definitions)


def _are_related(definitions: Definitions) -> bool:
    if any(definition.label is None for definition in definitions):
        return False
    from symfdiv.theory.equivalence.losses import are_related

    return are_related(definitions)


def _unwritten(sides: Sides) -> Result:
    """The algebra of sums is loaded only when it is needed."""
    from symfdiv.theory.equivalence.unwritten import prove

    return prove(sides)


def _is_better_unwritten(sides: Sides) -> bool:
    shown = [formula.shown for formula in sides.formulas]
    if S.Zero in (sides.prior or ()) or any(definition.size is None for definition in shown):
        return False
    is_long = length(shown[0]) >= _WRITTEN and all(definition.body.has(Reduction) for definition in shown)
    unsolved = [definition.body.has(Optimum) for definition in shown]
    return bool(is_long) or all(unsolved) or (any(unsolved) and _are_related(sides.inputs))


def _instances(definitions: Definitions, prior: Point | None, fixed: Setting) -> Iterator[Result | None]:
    """For each of some simple values of the parameters, a refutation if there is one."""
    parameters = sorted({symbol for definition in definitions for symbol in definition.parameters}, key=str)
    assumptions = And(*(definition.assumptions for definition in definitions))
    cells = [leaf.cell for leaf in leaves(by_cases(lambda cell: cell.holds(assumptions), parameters)) if leaf.outcome]
    for cell in sorted(cells, key=lambda cell: len(cell.values)) if parameters else ():
        for values in samples(cell):
            try:
                weights = prior and tuple(substitute(weight, values) for weight in prior)
                sides = Sides.of(tuple(definition.given(values) for definition in definitions), weights)
                result = decide(sides, (*fixed, *sorted(values.items(), key=str)))
            except (BadInput, Undecided):  # a value at which a formula is nowhere real is no counterexample
                yield None
            else:
                yield replace(result, inputs=definitions) if result.status is Status.REFUTED else None
