"""The catalog entries that a definition is equivalent to. Fingerprints rule most out, and `equiv` decides."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import pairwise, permutations
from math import dist, hypot
from typing import SupportsFloat

from sympy import Expr, Rational, Symbol

from symfdiv.catalog import resolve
from symfdiv.catalog.entries import Entry, entries
from symfdiv.exact.cells import by_cases, leaves
from symfdiv.model.conditions import And, Condition, conjuncts
from symfdiv.model.definition import Definition
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.limits import MAX_EXPONENT
from symfdiv.model.nodes import Abs, Cases, Extremum, K
from symfdiv.model.result import Match, Result, step
from symfdiv.model.sentence import Sentence, say
from symfdiv.model.status import Status
from symfdiv.render.prose import joined
from symfdiv.render.text import TextPrinter
from symfdiv.theory.equivalence import equiv, fingerprint
from symfdiv.theory.equivalence.fingerprint import Fingerprint, agree
from symfdiv.theory.equivalence.sides import Sides, entropy_of
from symfdiv.theory.inputs import without_limit
from symfdiv.theory.reading import require_kind

_VALUES = (
    *map(Fraction, (-10, -4, -1, 0, 1, 2, 3, 5, 8, 30)),
    *(Fraction(n, 100) for n in (-25, 2, 10, 25, 50, 75, 90, 110, 150, 250)),
)
"""Where the search for an entry's parameter starts, along with the first few numbers in the input."""
_OWN_VALUES = 4
_SECANT_STEPS = 14
_DENOMINATORS = (1000, 100, 10)
_NEAR = 2
"""The target is within so many lengths of a chord from both its ends."""
_STEPS = (
    step("screening", "Equivalent entropies have proportional second differences, so most entries fail on six points."),
    step("parameters", "An entry's parameter is solved for, and rounded to a simple fraction."),
    step("proof", "Each entry that is left goes through the exact test of equivalence."),
)


@dataclass(frozen=True)
class Subject:
    """An input, looked at for one value of k and of its parameters."""

    definition: Definition

    @cached_property
    def sides(self) -> Sides:
        own = self.definition
        return Sides((entropy_of(own.with_size(own.least_size) if own.classes == K else own),) * 2, None)

    @cached_property
    def setting(self) -> Mapping[Symbol, Expr]:
        tree = by_cases(lambda cell: cell.holds(self.sides.assumptions), self.sides.parameters)
        return min((leaf.cell for leaf in leaves(tree) if leaf.outcome), key=lambda cell: len(cell.values)).sample(1)

    @cached_property
    def fingerprint(self) -> Fingerprint:
        return fingerprint.of_entropy(self.sides.pair, self.setting)

    def may_equal(self, other: "Subject") -> bool:
        """Fingerprints tell two inputs apart only if they were taken at the same k, and with no parameters."""
        if self.definition.classes != other.definition.classes:
            return False
        if self.setting or other.setting or self.sides.inputs[0].classes != other.sides.inputs[0].classes:
            return True
        # A curvature may be too slight to show beside an affine term.
        return agree(self.fingerprint, other.fingerprint) or not (any(self.fingerprint) and any(other.fingerprint))


def identify(*given: Definition) -> Result:
    limited = [without_limit(definition) for definition in given]
    size = next((int(d.classes) for d in given if d.classes is not None and d.classes.is_Integer), 0)
    definitions = [d.with_size(size) if d.classes == K and size >= d.least_size else d for d, _ in limited]
    for definition in definitions:
        require_kind(definition, "identify")
    notes = [note for _, own in limited for note in own]
    subjects, groups, matches = list(map(Subject, definitions)), list[list[int]](), list[Match]()
    unsorted: list[Sentence] = []
    for n, subject in enumerate(subjects):
        for group in groups:
            other, name = subjects[group[0]], f"input {group[0] + 1}"
            if subject.may_equal(other) and (match := _match(n, subject, name, other.definition, unsorted)):
                group.append(n)
                matches.append(match)
                break
        else:
            groups.append([n])
            found = (_match(n, subject, name, other, notes) for name, other in _candidates(subject))
            matches += filter(None, found)
    notes.append(
        say("The other entries were ruled out by a few floating-point values. The verb equiv gives a witness for each.")
    )
    proved = bool(matches) and not unsorted and all(match.status is Status.PROVED for match in matches)
    return Result(
        Status.PROVED if proved else Status.NUMERICAL,
        tuple(definitions),
        definitions[0].classes,
        verdict=_verdict(groups, matches, is_settled=not unsorted),
        notes=(*unsorted, *notes),
        steps=_STEPS,
        matches=tuple(matches),
        groups=tuple(tuple(n + 1 for n in group) for group in groups),
        verb="identify",
    )


def _match(n: int, subject: Subject, name: str, other: Definition, notes: list[Sentence]) -> Match | None:
    try:
        result = equiv(subject.definition, other)
    except BadInput:  # the entry is not concave at that value of its parameter
        return None
    except Undecided:
        notes.append(say("Input {} may be equivalent to {}; that was not decided.", str(n + 1), name))
        return None
    if result.relation is None:
        return None
    return Match(n + 1, name + _proviso(subject.definition, other), result.relation, result.status)


def _proviso(own: Definition, other: Definition) -> str:
    """The other's assumptions on a shared parameter that the input does not make: the match holds only under them."""

    def may_fail(part: Condition) -> bool:
        tree = by_cases(lambda cell: cell.holds(And(own.assumptions, part.negated())), own.parameters)
        return any(leaf.outcome for leaf in leaves(tree))

    shared = (part for part in conjuncts(other.assumptions) if part.free_symbols <= set(own.parameters))
    added = [TextPrinter(own.size_name).condition(part) for part in shared if may_fail(part)]
    return f" where {' and '.join(added)}" if added else ""


def _candidates(subject: Subject) -> Iterator[tuple[str, Definition]]:
    """The entries, with values for their parameters, that have the subject's fingerprint."""
    k, every = int(subject.sides.inputs[0].classes or 0), subject.definition.classes == K
    for entry in entries():
        found = _fingerprints(entry.name, entry.admissible, k, every)
        if found is None:
            continue
        for argument in _arguments(entry, *found, subject):
            name = f"{entry.name}({argument})" if argument else entry.name
            yield name, resolve(name, k=None if every else k, multiclass=every)


@cache
def _fingerprints(
    name: str, admissible: str | None, k: int, every: bool
) -> tuple[Definition, Callable[[float], Fingerprint]] | None:
    definition = resolve(f"{name} where {admissible}" if admissible else name, multiclass=every or k > 2)
    if definition.classes != K and (every or k > 2):
        return None
    definition = definition.with_size(k) if definition.classes == K else definition
    at = fingerprint.of_definition(definition)

    @cache
    def with_value(value: float) -> Fingerprint:
        return at(dict.fromkeys(definition.parameters, value))

    return definition, with_value


def _arguments(
    entry: Entry, definition: Definition, at: Callable[[float], Fingerprint], subject: Subject
) -> Iterator[str]:
    target = subject.fingerprint
    if not entry.parameters:
        yield from [""] * agree(at(0), target)
        return
    holds = fingerprint.compiled(definition.assumptions)

    def admits(value: SupportsFloat) -> bool:
        return holds(dict.fromkeys(definition.parameters, float(value)))

    def fits(value: SupportsFloat) -> bool:
        return admits(value) and agree(at(float(value)), target)

    if own := [symbol.name for symbol, value in subject.setting.items() if fits(value)]:
        yield from own
        return
    grid = sorted(filter(admits, {*_VALUES, *_own_values(subject.definition)}))
    between = (_between(at, target, float(lo), float(hi)) for lo, hi in pairwise(grid) if not (fits(lo) or fits(hi)))
    rounded = (
        next((value for most in _DENOMINATORS if fits(value := Fraction(x).limit_denominator(most))), None)
        for x in between
        if x is not None
    )
    yield from map(str, sorted({*filter(fits, grid), *(value for value in rounded if value is not None)}))


def _own_values(definition: Definition) -> list[Fraction]:
    """The input's least simple numbers. A fingerprint may not place a kink, so then their ratios and shares count."""
    sizes = {Fraction(abs(x)) for x in definition.body.atoms(Rational) if 0 < abs(x.p) <= MAX_EXPONENT >= x.q}
    numbers = sorted(sizes, key=lambda x: (-x.numerator - x.denominator, x))[:_OWN_VALUES]
    pairs = permutations({*numbers[:2], Fraction(1)}, 2) if definition.body.has(Abs, Extremum, Cases) else ()
    return [*numbers, *(value for a, b in pairs for value in (a / b, a / (a + b)))]


def _between(at: Callable[[float], Fingerprint], target: Fingerprint, lo: float, hi: float) -> float | None:
    """The value whose fingerprint is level with the target along the chord from lo's to hi's, if that passes near."""
    if not len(at(lo)) == len(at(hi)) == len(target) or max(dist(at(lo), target), dist(at(hi), target)) > _NEAR * dist(
        at(lo), at(hi)
    ):
        return None
    chord = [last - first for first, last in zip(at(lo), at(hi), strict=True)]

    def gap(value: float) -> float:
        return sum((own - wanted) * step for own, wanted, step in zip(at(value), target, chord, strict=False))

    a, b = (lo, gap(lo)), (hi, gap(hi))
    if a[1] * b[1] >= 0:
        return None
    for _ in range(_SECANT_STEPS):  # the Illinois method
        x = (a[0] * b[1] - b[0] * a[1]) / (b[1] - a[1])
        y = gap(x)
        a, b = b if y * b[1] < 0 else (a[0], a[1] / 2), (x, y)
        if abs(y) < 1e-9 * hypot(*chord):
            break
    return b[0]


def _verdict(groups: list[list[int]], matches: list[Match], is_settled: bool) -> Sentence:
    if groups == [[0]] and not matches:
        return say("No equivalent catalog entry was found.")
    if groups == [[0]]:
        return say("It is equivalent to {} catalog {}.", str(len(matches)), "entry" if len(matches) == 1 else "entries")
    listed = joined([say("({})", ", ".join(str(n + 1) for n in group)) for group in groups], ", ")
    count = "one class" if len(groups) == 1 else f"{'' if is_settled else 'at most '}{len(groups)} classes"
    return say("The inputs fall into {}: {}.", count, listed)
