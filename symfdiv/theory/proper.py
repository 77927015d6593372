"""Is a scoring rule proper? It is if, at every p, no prediction has a lower expected loss than p itself."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count, islice

from sympy import Add, Expr, Rational, S, Symbol, oo

from symfdiv.convex import polyhedral
from symfdiv.convex.profile import interval
from symfdiv.convex.reading import UNIT, profile_of
from symfdiv.convex.trees import as_condition
from symfdiv.convex.writing import written
from symfdiv.exact import signs
from symfdiv.exact.arithmetic import Imprecise, NotReal
from symfdiv.exact.balls import precision
from symfdiv.exact.cells import Cell, by_cases, leaves
from symfdiv.exact.digits import ExactScope, decimals
from symfdiv.exact.region import between
from symfdiv.model.conditions import FALSE, TRUE, And, Greater, is_plain_number
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.limits import MAX_WRITTEN_CLASSES
from symfdiv.model.nodes import Cases, Entry, SumOver
from symfdiv.model.result import Point, Posterior, Result
from symfdiv.model.sentence import Sentence, say
from symfdiv.model.status import Status
from symfdiv.model.terms import substitute, write_out
from symfdiv.theory.binary.entropy import entropy_of, risk_of
from symfdiv.theory.binary.maps import probability
from symfdiv.theory.binary.scalars import restricted
from symfdiv.theory.calibration.costs import SHAPES, mixed, posteriors, vertices
from symfdiv.theory.calibration.instances import instances
from symfdiv.theory.calibration.strictness import Shape, is_strictly_concave
from symfdiv.theory.calibration.written import WrittenLoss
from symfdiv.theory.derivation import Trace, analyse
from symfdiv.theory.entropy import entropy
from symfdiv.theory.inputs import verb
from symfdiv.theory.multiclass.risks.problem import Problem
from symfdiv.theory.multiclass.risks.rules import proper as tangent_planes
from symfdiv.theory.multiclass.risks.rules.ordinal import binary_part, cuts
from symfdiv.theory.multiclass.risks.search import attempt
from symfdiv.theory.reading import require_kind

Pair = tuple[Point, Point]
"""A truth and a prediction."""
_STEPS = tuple(Rational(1, 10**n) for n in (1, 2, 4, 12, 50))
_SIMPLE = SHAPES[2:] + SHAPES[:2]
_RARE = tuple((10**n - 1, 1, 0) for n in (3, 9, 15, 50))
"""Truths with a class so rare that a loss may be clipped there."""
_PLACES, _BITS = 4, 500
_TRUTH = Symbol("#truth")
_BEST = "predicting the true probabilities always has the least expected loss"
_VERDICTS = {
    True: f"The rule is strictly proper: {_BEST}, and no other prediction ties with them.",
    False: f"The rule is proper, but not strictly: {_BEST}, but other predictions can tie with them.",
    None: f"The rule is proper: {_BEST}. Whether it is strictly proper is left open.",
}


@dataclass(frozen=True)
class _Proper:
    strict: bool | None
    """None if that is open."""


@dataclass(frozen=True)
class _Doubt:
    """No proof was found; and perhaps a truth with a prediction that beats it."""

    witness: Pair | None = None


@verb
def proper(definition: Definition) -> Result:
    require_kind(definition, "proper")
    if definition.kind in (Kind.MARGIN, Kind.LOSS):
        raise BadInput(
            say("`proper` is about a scoring rule S(q, y) of probabilities, but {} takes scores", definition.name),
            hint="`calibrated` asks if its largest score decides well; `score` gives its entropy's proper rule",
        )
    p, is_rule = probability(definition), definition.kind is Kind.SCORE
    source = None if is_rule or definition.classes == 2 else entropy(definition)
    work = partial(_of_rule, definition, p) if is_rule else partial(_of_entropy, definition, source, p)
    analysis = analyse((definition,), work)
    doubts = [leaf for leaf in analysis.cases if isinstance(leaf.outcome, _Doubt)]
    if not doubts:
        kinds = {leaf.outcome.strict for leaf in analysis.cases}
        strict = next(kind for kind in (False, None, True) if kind in kinds)
        where = as_condition(analysis.tree, lambda leaf: leaf.outcome and (TRUE if leaf.outcome.strict else FALSE))
        notes = [say("It is strictly proper for {}.", where)] * (where not in (TRUE, FALSE))
        return analysis.result(verdict=say(_VERDICTS[strict]), notes=(*analysis.notes, *notes))
    for setting in instances(definition, [leaf.cell for leaf in doubts]):
        fixed = definition.given(dict(setting))
        with suppress(BadInput):  # a value at which the formula is nowhere real is no counterexample
            outcome = (analyse((fixed,), partial(_of_rule, fixed, p)).cases if setting else doubts)[0].outcome
            if isinstance(outcome, _Doubt) and outcome.witness:
                verdict, truth = _refutation(fixed, *outcome.witness), Posterior(outcome.witness[0], parameters=setting)
                return analysis.result(status=Status.REFUTED, verdict=verdict, witness=truth, steps=())
    raise Undecided("no proof that the rule is proper was found, and no prediction that beats the truth")


def _of_entropy(definition: Definition, source: Result | None, p: Symbol, cell: Cell, trace: Trace) -> _Proper:
    trace.note("The {} stands for its scoring rule.", definition.kind.value)
    if source is None or source.formula is None:
        height = entropy_of(definition, p, cell, trace)
        strict = is_strictly_concave(height) if height.knots[:1] + height.knots[-1:] == UNIT else None
    else:
        trace.steps += source.steps
        problem = Problem.of(source.formula.shown, source.formula.shown.variable, cell)
        strict = Shape(problem, problem.loss.body).is_strict() if problem.loss.domain == TRUE else None
    trace.step("proper rule", "The rule is the tangent plane of H, and a concave function lies below those.")
    return _concluded(strict, trace)


def _concluded(strict: bool | None, trace: Trace) -> _Proper:
    if strict:
        trace.step("strictness", "The entropy is strictly concave, so no two points share a tangent plane.")
    elif strict is not None:
        trace.step("strictness", "The entropy is straight on a segment, so one prediction is best all along it.")
    return _Proper(strict)


def _of_rule(rule: Definition, p: Symbol, cell: Cell, trace: Trace) -> _Proper | _Doubt:
    problem = Problem.of(rule, p, cell)
    if (found := attempt(problem, partial(tangent_planes.solve, problem))) is not None:
        trace.steps += found.steps
        strict = Shape(problem, found.entropy.body).is_strict()
        if strict is None and rule.classes == 2:
            height = problem.as_entropy(found.entropy.body)
            strict = attempt(problem, lambda: is_strictly_concave(entropy_of(height, p, problem.cell, Trace())))
        return _concluded(strict, trace)
    if (part := binary_part(problem.loss)) is not None:
        trace.steps.append(cuts(part))
        outcome = _of_rule(part, p, cell, trace)
        return _Proper(outcome.strict or None) if isinstance(outcome, _Proper) else _Doubt()
    if not problem.size.is_Integer or problem.size > MAX_WRITTEN_CLASSES:
        return _Doubt()
    k, instance = int(problem.size), rule.given(cell.sample(0))
    if beaten := _beaten(instance, _pairs(k, _SIMPLE)):
        return _Doubt(beaten)

    def exact() -> _Proper | _Doubt | None:
        return _of_two_classes(problem.loss, p, problem.cell, trace) if k == 2 else _of_steps(problem.loss, p, trace)

    return attempt(problem, exact) or _Doubt(_beaten(instance, _pairs(k, _RARE)))


def _of_two_classes(rule: Definition, p: Symbol, cell: Cell, trace: Trace) -> _Proper | _Doubt:
    """Compare the truthful risk with the least. That leaves out an infinite loss, which is harmless at a vertex."""
    losses = [profile_of(restricted(rule, p, (p, 1 - p), label), cell) for label in (1, 2)]
    least = risk_of(rule, p, cell, Trace()).least(p)
    height = -least.value

    def is_beaten(part: Cell) -> bool:
        if not part.holds(interval(p, *UNIT, (True, True))):
            return False
        terms = [(w, loss) for w, loss in zip(map(part.smooth, (p, 1 - p)), losses, strict=True) if w != 0]
        if any(loss.along(p, part) is oo for _, loss in terms):
            return True
        truthful = Add(*(w * loss.along(p, part) for w, loss in terms))
        rivals = [height.along(p, part), *(loss.along(1 - p, part) for w, loss in terms if w == 1)]
        return any(signs.compare(truthful, rival, part.region) > 0 for rival in rivals)

    faults = [leaf.cell for leaf in leaves(by_cases(is_beaten, [p], cell)) if leaf.outcome]
    if not faults:
        template = "The least expected loss is {}, where {} is the probability of class 1. The truth attains it."
        trace.step("least risk", template, written(height, -oo, UNIT).body, p)
        return _concluded(is_strictly_concave(height), trace)
    if cell.region.spans:
        return _Doubt()
    truths = (part.values[p] if p in part.values else between(*part.region.span(p)) for part in faults)
    steps = [side * step for step in (0, *_STEPS) for side in (1, -1)]
    guesses = ((x, y + step) for x in truths for y in (least.best_at(x)[1], 1 - x) for step in steps)
    return _Doubt(_beaten(rule, (((x, 1 - x), (y, 1 - y)) for x, y in guesses)))


def _of_steps(rule: Definition, p: Symbol, trace: Trace) -> _Proper | _Doubt | None:
    """A rule with finitely many values has a piecewise-linear risk."""
    table = WrittenLoss.of(rule.given({rule.variable: p}), int(rule.length))
    q, losses, simplex = table.scores, table.losses, polyhedral.simplex(table.scores)
    truthful = Add(*(weight * loss for weight, loss in zip(q, losses, strict=True)))
    if truthful.has(oo) or not polyhedral.is_piecewise_linear([truthful], q):
        return None
    everywhere = polyhedral.equality(Cases(1, table.allowed, 0), S.One, q, simplex)
    least = polyhedral.bayes_risk(losses, q, simplex, q) if everywhere and everywhere.holds else None
    if least is None or (same := polyhedral.equality(truthful, least.total, q, simplex)) is None:
        return None
    if not same.holds:
        return _Doubt(_beaten(rule, ((same.points[0], other) for other in posteriors(len(q)))))
    trace.steps += (*least.steps, *same.steps)
    return _concluded(False, trace)


def _pairs(k: int, shapes: tuple[tuple[int, ...], ...]) -> Iterator[Pair]:
    """Truths, each with the centre and some vertices, and then with ever shorter steps to and from those."""
    corners = vertices(k)[:_PLACES]
    for step in (S.Zero, *_STEPS):
        for p in (p for shape in shapes for p in islice(posteriors(k, (shape,)), _PLACES)):
            near = (mixed(p, corner, side * step) for corner in corners for side in (1, -1))
            yield from ((p, q) for q in (((Rational(1, k),) * k, *corners) if step == 0 else near))


def _risks(rule: Definition, is_inner: bool) -> list[Expr]:
    """The expected loss of the truth and of the prediction. A value that is only a limit counts for the truth."""
    y, weight = rule.label, Entry(_TRUTH, rule.label)
    truthful = Cases(Cases(rule.body, rule.real, -oo), rule.domain, oo if is_inner else -oo)
    losses = substitute(truthful, {rule.variable: _TRUTH}), Cases(rule.body, And(rule.domain, rule.real), oo)
    return [SumOver(y, weight * loss, Greater(weight, 0), rule.size) for loss in losses]


def _beaten(rule: Definition, pairs: Iterable[Pair]) -> Pair | None:
    """The first truth that its prediction beats, by rigorous enclosures."""
    tests = {is_inner: Greater(*_risks(rule, is_inner)) for is_inner in (True, False)}
    for p, q in pairs:
        with suppress(Undecided, NotReal, Imprecise), precision(_BITS):
            if min(q) >= 0 and p != q and ExactScope({_TRUTH: p, rule.variable: q})(tests[0 not in p]):
                return p, q
    return None


def _refutation(rule: Definition, p: Point, q: Point) -> Sentence:
    """The two risks are given with enough digits to tell them apart."""
    place, risks = {_TRUTH: p, rule.variable: q}, _risks(rule, 0 not in p)
    roundings = ([decimals(risk, place, 2**n) for risk in risks] for n in count(2))
    digits = next(pair for pair in roundings if pair[0] != pair[1])
    exact = (write_out(risk, place) for risk in risks)
    truthful, other = (
        x if is_plain_number(x) else say("about {}", text) for x, text in zip(exact, digits, strict=True)
    )
    template = "The rule is not proper: when the true probabilities are {}, predicting them has the expected loss {}, "
    return say(template + "but predicting {} has only {}.", p, truthful, q, other)
