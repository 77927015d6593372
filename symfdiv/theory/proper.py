"""Is a scoring rule proper? It is if, at every p, no prediction has a lower expected score than p itself."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice

from sympy import Add, Expr, Rational, S, Symbol, oo

from symfdiv.convex import polyhedral
from symfdiv.convex.profile import Profile, interval
from symfdiv.convex.reading import UNIT, profile_of
from symfdiv.convex.trees import as_condition
from symfdiv.convex.writing import written
from symfdiv.exact import signs
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.balls import PRECISIONS, ball_sign
from symfdiv.exact.cells import Cell, by_cases, leaves
from symfdiv.exact.digits import decimals, holds_at
from symfdiv.exact.region import between
from symfdiv.model.conditions import FALSE, TRUE, And
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.limits import MAX_WRITTEN_CLASSES
from symfdiv.model.result import Point, Posterior, Result
from symfdiv.model.sentence import Sentence, say
from symfdiv.model.status import Status
from symfdiv.model.terms import coordinates, unname, write_out
from symfdiv.theory.binary.entropy import LOSSES, entropy_of, risk_of
from symfdiv.theory.binary.maps import probability
from symfdiv.theory.binary.scalars import restricted
from symfdiv.theory.calibration.costs import SHAPES, mixed, posteriors
from symfdiv.theory.calibration.instances import instances
from symfdiv.theory.calibration.strictness import Shape, is_strictly_concave
from symfdiv.theory.derivation import Trace, analyse
from symfdiv.theory.entropy import entropy
from symfdiv.theory.inputs import verb
from symfdiv.theory.multiclass.risks.problem import Problem
from symfdiv.theory.multiclass.risks.rules import proper as tangent_planes
from symfdiv.theory.multiclass.risks.search import attempt
from symfdiv.theory.reading import require_kind

_STEPS = tuple(Rational(1, 10**n) for n in (1, 2, 4, 12, 50))
_PLACES = 6
_VERDICTS = {
    True: "strictly proper: whatever the true probabilities, predicting them has a lower expected loss than any other prediction.",
    False: "proper, but not strictly: predicting the true probabilities always has the least expected loss, but other predictions can tie with them.",
    None: "proper: predicting the true probabilities always has the least expected loss. Whether it is strictly proper is left open.",
}


@dataclass(frozen=True)
class _Proper:
    strict: bool | None


@dataclass(frozen=True)
class _Doubt:
    """No proof, and perhaps some pairs of a truth and a prediction that are worth a try."""

    pairs: tuple[tuple[Point, Point], ...] = ()


@verb
def proper(definition: Definition) -> Result:
    require_kind(definition, "proper")
    if definition.kind in (Kind.MARGIN, Kind.LOSS):
        raise BadInput(
            say(
                "`proper` is about a scoring rule S(q, y) of predicted probabilities, but {} is a loss of scores",
                definition.name,
            ),
            hint="`calibrated` asks whether its largest score decides rightly, and `score` gives the proper rule of its entropy",
        )
    p = probability(definition)
    source = None if definition.kind in LOSSES or definition.classes == 2 else entropy(definition)
    analysis = analyse(
        (definition,),
        partial(_of_rule, definition, p) if definition.kind in LOSSES else partial(_of_entropy, definition, source, p),
    )
    doubts = [leaf.cell for leaf in analysis.cases if isinstance(leaf.outcome, _Doubt)]
    if not doubts:
        kinds = {leaf.outcome.strict for leaf in analysis.cases}
        strict = False if False in kinds else None if None in kinds else True
        where = as_condition(analysis.tree, lambda leaf: leaf.outcome and (TRUE if leaf.outcome.strict else FALSE))
        notes = [say("It is strictly proper for {}.", where)] * (where not in (TRUE, FALSE))
        return analysis.result(verdict=say(_VERDICTS[strict]), notes=(*analysis.notes, *notes))
    for setting in instances(definition, doubts):
        fixed = definition.given(dict(setting))
        if fixed.classes <= MAX_WRITTEN_CLASSES and (found := _witness(fixed, p)):
            witness = Posterior(found[0], parameters=setting)
            return analysis.result(status=Status.REFUTED, verdict=found[1], witness=witness, steps=())
    raise Undecided("no proof that the rule is proper was found, and no prediction that beats the truth")


def _of_entropy(definition: Definition, source: Result | None, p: Symbol, cell: Cell, trace: Trace) -> _Proper:
    trace.note("The {} stands for its scoring rule.", definition.kind.value)
    strict: bool | None
    if source is None or source.formula is None:
        strict = is_strictly_concave(entropy_of(definition, p, cell, trace))
    else:
        trace.steps += source.steps
        problem = Problem.of(source.formula.shown, source.formula.shown.variable, cell)
        strict = _strictness(Shape(problem, problem.loss.body)) if problem.loss.domain == TRUE else None
    trace.step(
        "proper rule", "The rule is the tangent plane of H, and a concave function lies below its tangent planes."
    )
    return _concluded(strict, trace)


def _strictness(shape: Shape) -> bool | None:
    if shape.is_strict():
        return True
    problem = shape.problem
    k = int(problem.size) if problem.size.is_Integer else max(3, problem.loss.least_size)
    formula = problem.as_entropy(shape.body).with_size(k)
    x = coordinates(problem.p, k)
    is_flat = k <= MAX_WRITTEN_CLASSES and polyhedral.is_piecewise_linear(
        [write_out(unname(formula.body), {problem.p: x})], x
    )
    return False if is_flat else None


def _concluded(strict: bool | None, trace: Trace) -> _Proper:
    if strict:
        trace.step("strictness", "The entropy is strictly concave, so no two points share a tangent plane.")
    elif strict is not None:
        trace.step(
            "strictness", "The entropy is not strictly concave, so some prediction is best for more than one truth."
        )
    return _Proper(strict)


def _of_rule(rule: Definition, p: Symbol, cell: Cell, trace: Trace) -> _Proper | _Doubt:
    problem = Problem.of(rule, p, cell)
    if (found := attempt(problem, partial(tangent_planes.solve, problem))) is not None:
        trace.steps += found.steps
        strict = _strictness(Shape(problem, found.entropy.body))
        if strict is None and rule.classes == 2:
            height = problem.as_entropy(found.entropy.body)
            strict = attempt(problem, lambda: is_strictly_concave(entropy_of(height, p, problem.cell, Trace())))
        return _concluded(strict, trace)
    if not rule.classes.is_Integer or rule.classes > MAX_WRITTEN_CLASSES:
        return _Doubt()
    if _better(rule.given(cell.sample(0)), _pairs(int(rule.classes))):
        return _Doubt()
    return (
        attempt(
            problem, partial(_of_two_classes if rule.classes == 2 else _of_steps, problem.loss, p, problem.cell, trace)
        )
        or _Doubt()
    )


def _of_two_classes(rule: Definition, p: Symbol, cell: Cell, trace: Trace) -> _Proper | _Doubt:
    """Compare the truthful risk with the least. That is a limit at the ends, where a prediction may be beaten by the other end."""
    first, second = (profile_of(restricted(rule, p, (p, 1 - p), label), cell) for label in (1, 2))
    least = risk_of(rule, p, cell, Trace()).least(p)
    height = -least.value

    def is_beaten(part: Cell) -> bool:
        if not part.holds(interval(p, *UNIT, (True, True))):
            return False
        weights = part.smooth(p), part.smooth(1 - p)
        values = [
            (weight, loss.along(p, part)) for weight, loss in zip(weights, (first, second), strict=True) if weight != 0
        ]
        if any(value is oo for _, value in values):
            return True
        truthful = Add(*(weight * value for weight, value in values))
        rivals = [
            height.along(p, part),
            *([first.at(S.Zero)] if weights[1] == 0 else [second.at(S.One)] * (weights[0] == 0)),
        ]
        return any(signs.compare(truthful, rival, part.region) > 0 for rival in rivals)

    faults = [leaf.cell for leaf in leaves(by_cases(is_beaten, [p], cell)) if leaf.outcome]
    if not faults:
        trace.step(
            "least risk",
            "The least expected loss is {}, and predicting the truth attains it.",
            written(height, -oo, UNIT).body,
        )
        return _concluded(
            None if (strict := is_strictly_concave(height)) and _has_jump(first, second) else strict, trace
        )
    truths = [
        part.values[p] if p in part.values else between(*part.region.span(p))
        for part in faults
        if not cell.region.spans
    ]
    guesses = [(x, y) for x in truths for y in (least.best_at(x)[1], 1 - x)]
    return _Doubt(tuple(((x, 1 - x), (y + s, 1 - y - s)) for x, y in guesses for e in (0, *_STEPS) for s in (e, -e)))


def _has_jump(first: Profile, second: Profile) -> bool:
    """At a vertex, a jump could let a prediction tie with the truth although the entropy is strictly concave."""
    return any(not signs.compare(loss.at(S.Zero), loss.at(S.One), loss.region) for loss in (first, second))


def _of_steps(rule: Definition, p: Symbol, cell: Cell, trace: Trace) -> _Proper | _Doubt | None:
    """A rule with finitely many values has a piecewise-linear risk."""
    q = coordinates(rule.variable, int(rule.classes))
    losses = [restricted(rule, p, q, label + 1).body for label in range(len(q))]
    truthful = Add(*(weight * loss for weight, loss in zip(q, losses, strict=True)))
    if And(rule.domain, rule.real) != TRUE or truthful.has(oo) or not polyhedral.is_piecewise_linear([truthful], q):
        return None
    least = polyhedral.bayes_risk(losses, q, polyhedral.simplex(q), q)
    same = least and polyhedral.equality(truthful, least.total, q, polyhedral.simplex(q))
    if not least or not same:
        return None
    if not same.holds:
        return _Doubt(tuple((same.points[0], other) for other in posteriors(len(q))))
    trace.steps += (*least.steps, *same.steps)
    return _concluded(False, trace)


def _pairs(k: int) -> Iterator[tuple[Point, Point]]:
    """Truths, each with the predictions on the way to and from some vertices; long steps first."""
    vertices = list(islice(posteriors(k, ((1, 0, 0),)), _PLACES))
    for step in (None, *_STEPS):
        for p in (p for shape in SHAPES[2:] + SHAPES[:2] for p in islice(posteriors(k, (shape,)), _PLACES)):
            others = (
                vertices if step is None else (mixed(p, vertex, side * step) for vertex in vertices for side in (1, -1))
            )
            yield from ((p, q) for q in others)


def _witness(rule: Definition, p: Symbol) -> tuple[Point, Sentence] | None:
    if found := _better(rule, _pairs(int(rule.classes))):
        return found
    with suppress(Undecided, BadInput):
        outcome = analyse((rule,), partial(_of_rule, rule, p)).cases[0].outcome
        return _better(rule, iter(outcome.pairs)) if isinstance(outcome, _Doubt) else None
    return None


def _better(rule: Definition, pairs: Iterator[tuple[Point, Point]]) -> tuple[Point, Sentence] | None:
    """The first truth that its prediction beats, by rigorous enclosures."""

    @cache
    def loss(q: Point, label: int) -> Expr:
        at = restricted(rule, rule.variable, q, label + 1)
        if holds_at(And(at.domain, at.real), {}):
            return Cell().smooth(unname(at.body))
        if 0 not in q and not holds_at(at.domain, {}):
            return oo
        raise Undecided("the value is a limit")

    def risk(p: Point, q: Point) -> Expr:
        return Add(*(weight * loss(q, label) for label, weight in enumerate(p) if weight != 0))

    for p, q in pairs:
        with suppress(Undecided, NotReal):
            if min(q) < 0 or (other := risk(p, q)).has(oo, S.NaN, S.ComplexInfinity):
                continue
            if (truthful := risk(p, p)) is oo or ball_sign(truthful - other, {}, PRECISIONS[:2]) == 1:
                template = "not proper: when the true probabilities are {}, predicting them has the expected loss {}, but predicting {} has only {}."
                first, second = _apart(truthful, other)
                return p, say(template, p, first, q, second)
    return None


def _apart(*values: Expr) -> list[Sentence]:
    """Two different numbers, with enough digits to show that."""
    digits = next(n for n in (4, 8, 16, 32, 64, 128) if len({decimals(value, {}, n)[0] for value in values}) > 1)
    return [
        say("{}", value) if value.is_Rational or value.is_infinite else say("about {}", decimals(value, {}, digits))
        for value in values
    ]
