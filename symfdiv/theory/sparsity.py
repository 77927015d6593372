"""Sparse predictions and the separation margin (Blondel, Martins and Niculae, Learning with Fenchel-Young losses).

The prediction at the scores a maximises <p, a> + H(p), so p is a prediction exactly when H has a supergradient there.
The Fenchel-Young loss at the label y is 0 exactly when e_y is a prediction. So the least m for which
a_y >= m + max_{j != y} a_j gives no loss is the steepest slope of H from e_y towards the opposite face.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from sympy import Add, Basic, Expr, S, exp, oo

from symfdiv.convex.reading import EmptyDomain
from symfdiv.convex.trees import Tree, as_cases
from symfdiv.convex.vector.attempts import attempt
from symfdiv.convex.vector.setting import on_cell
from symfdiv.exact import identity, limits, signs
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell, Fork, Leaf
from symfdiv.exact.derivative import derivative
from symfdiv.exact.indexed import Space, known_sign
from symfdiv.exact.region import is_infinite
from symfdiv.model.conditions import FALSE, TRUE, And, AtLeast, Condition, Greater, Unequal
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Cases, Entry, K, Max, MaxOver, Optimum, Root, Sign
from symfdiv.model.result import Formula, Result, Step
from symfdiv.model.sentence import Sentence, say
from symfdiv.model.terms import fresh, substitute
from symfdiv.theory.boundary import Boundary
from symfdiv.theory.derivation import Analysis, Trace, analyse, weakest
from symfdiv.theory.finding import Finding, finding, where


@dataclass(frozen=True)
class _Outcome:
    value: Any


def separation_margin(entropy: Result) -> Finding:
    """That of the Fenchel-Young loss of an entropy that has been derived."""
    boundary = Boundary(_formula(entropy))
    analysis = _analysed(boundary, lambda cell, trace: _Outcome(_margin(entropy.inputs[0], boundary, cell, trace)))
    holds = where(analysis, lambda outcome: outcome.value is not oo)
    value = as_cases(_with_margin(analysis.tree), lambda leaf: _general(leaf, analysis))
    a, y, j = (fresh(names, boundary.entropy.shown.parameters) for names in ("a theta", "y c", "j l"))
    m = fresh("m mu", boundary.entropy.shown.parameters)
    lead = AtLeast(Entry(a, y), m + MaxOver(j, Entry(a, j), Unequal(j, y), boundary.size))
    if value is None:
        verdict = say("There is no separation margin: no {} makes the Fenchel-Young loss 0 whenever {}.", m, lead)
    else:
        verdict = say("The least {} that makes the Fenchel-Young loss 0 whenever {} is {}", m, lead, value)
        verdict = say("{}.", verdict) if holds == TRUE else say("{} for {}. Otherwise there is none.", verdict, holds)
    return _found([entropy], analysis, holds, verdict=verdict, value=value, verb="separation")


def sparse(entropy: Result, predict: Callable[[], Result]) -> Finding:
    """Can a prediction give some class the probability 0? `predict` derives the prediction, if that is needed."""
    boundary, used = Boundary(_formula(entropy)), [entropy]

    def work(cell: Cell, trace: Trace) -> _Outcome:
        if _is_steep_rule(entropy.inputs[0], boundary, cell, trace):
            return _Outcome(False)
        if _has_supergradient(boundary, cell, trace):
            return _Outcome(True)
        if cell.smooth(boundary.size) == 2:
            trace.step("no supergradient", "At each end, H is {} or its slope is infinite.", -oo)
            return _Outcome(False)
        used.append(prediction := predict())
        formula = _formula(prediction)
        entry = on_cell(replace(formula.shown, body=formula.total), cell).body
        if not (_is_finite(entry) and _is_never_zero(entry, Space.ambient(formula.shown, cell))):
            raise Undecided(
                "no supergradient of the entropy was found at a vertex or at the centre of a facet, "
                "and the rest of the boundary was not decided"
            )
        trace.step(
            "positive prediction",
            "If H had a supergradient where some probability is 0, a lower score for that class would make its "
            "probability 0 in every prediction. But no factor of the prediction's formula can vanish.",
        )
        return _Outcome(False)

    analysis = _analysed(boundary, work)
    holds = where(analysis, lambda outcome: outcome.value)
    when = say("") if holds == TRUE else say(" exactly when {}", holds)
    verdict = say("Predictions can be sparse{}: some scores give a class the probability 0.", when)
    if holds == FALSE:
        verdict = say("Predictions are never sparse: at all scores, every class has a positive probability.")
    return _found(used, analysis, holds, verdict=verdict, verb="sparse")


def _formula(result: Result) -> Formula:
    if result.formula is None:
        raise Undecided(result.verdict or "it needs a formula that was not found")
    return result.formula


def _analysed(boundary: Boundary, work: Callable[[Cell, Trace], _Outcome]) -> Analysis:
    """The work for all values of the parameters, of which a symbolic k is one."""
    shown = boundary.entropy.shown
    sized = Greater(K, shown.least_size - 1) if boundary.size == K else TRUE
    argument, assumptions = Argument(boundary.t), And(shown.assumptions, sized)
    subject = Definition(Kind.PLAIN, shown.name, (argument,), Add(*shown.parameters), assumptions=assumptions)

    def on_whole_sizes(cell: Cell, trace: Trace) -> _Outcome:
        top = cell.values.get(K, cell.region.span(K)[1])
        if top.is_Rational and (top < shown.least_size or (top == shown.least_size and K not in cell.values)):
            raise EmptyDomain
        return work(cell, trace)

    def without_size(item: Step) -> Step:
        slots = (substitute(slot, {sized: TRUE}) for slot in item.sentence.slots)
        return replace(item, sentence=say(item.sentence.template, *slots))

    analysis = analyse((subject,), on_whole_sizes)
    return replace(analysis, steps=tuple(without_size(s) if s.rule == "case" else s for s in analysis.steps))


def _found(sources: list[Result], analysis: Analysis, holds: Condition, **parts: Any) -> Finding:
    premise = weakest(step for source in sources for step in source.steps)
    return finding(analysis, holds, premise, inputs=sources[0].inputs, classes=sources[0].classes, **parts)


def _with_margin(tree: Tree) -> Tree:
    if isinstance(tree, Fork):
        return replace(tree, branches=tuple(map(_with_margin, tree.branches)))
    return Leaf(tree.cell, None) if tree.outcome and tree.outcome.value is oo else tree


def _general(leaf: Leaf[_Outcome], analysis: Analysis) -> Expr:
    """At a special value of a parameter, the formula of a wider case, if that is right here too."""
    wider = (other for other in analysis.cases if len(other.cell.values) < len(leaf.cell.values))
    for other in wider:
        with suppress(NotReal, Undecided):
            if identity.is_equal(leaf.cell.smooth(other.outcome.value), leaf.outcome.value, leaf.cell.region):
                return other.outcome.value
    return leaf.outcome.value


def _is_steep_rule(source: Definition, boundary: Boundary, cell: Cell, trace: Trace) -> bool:
    """Is it l(q_y), for a continuous l that falls from oo? Asked only where H has no closed form."""
    if source.kind is not Kind.SCORE or source.domain != TRUE or not boundary.entropy.total.has(Root, Optimum):
        return False
    t, region = boundary.t, cell.region.within(boundary.t, S.Zero, S.One)
    own, real = (substitute(part, {Entry(source.variable, source.label): t}) for part in (source.body, source.real))
    if own.has(Cases, Sign) or any(part.has(source.variable, source.label) for part in (own, real)):
        return False

    def falls_from_infinity() -> bool:
        if not cell.within(region).holds(real):
            return False
        loss = cell.within(region).smooth(own)
        first, last = (limits.limit(loss, t, region, end) for end in (-1, 1))
        return first is oo and not is_infinite(last) and signs.sign(derivative(loss, t), region) < 0

    if not attempt(falls_from_infinity, source.parameters):
        return False
    trace.step(
        "steep rule",
        "The loss depends only on the label's probability, and falls strictly from {} as that grows. So the best "
        "prediction gives 0 to a class that never occurs, and has an infinite loss there: H has no supergradient on "
        "the boundary of the simplex.",
        oo,
    )
    return True


def _margin(source: Definition, boundary: Boundary, cell: Cell, trace: Trace) -> Expr:
    """oo if there is none."""
    if _is_steep_rule(source, boundary, cell, trace):
        return oo
    starts = [boundary.start(boundary.evenly(label, 1 - boundary.t), cell) for label in boundary.labels]
    for label, start in enumerate(starts):
        if start.value is -oo:
            template = "H is {} at {}, so at that label the convex loss is not bounded below."
            trace.step("vertex", template, -oo, _vertex(boundary, label))
            return oo
    for label, start in enumerate(starts):
        if start.slope is oo:
            trace.step("steepest slope", "From {}, H rises with an infinite slope.", _vertex(boundary, label))
            return oo
    trace.step(
        "zero loss", "The loss is 0 when the label's vertex is a prediction, so the margin is a slope of H there."
    )
    if boundary.is_symmetric:
        trace.step("steepest slope", "H is symmetric and concave, so the steepest slope is that towards the centre.")
        return starts[0].slope
    slopes = [_steepest(boundary, label, start.slope, cell) for label, start in enumerate(starts)]
    if boundary.entropy.shown.parameters:
        trace.step("steepest slope", "At each vertex the steepest slope is along an edge. The largest of them counts.")
    else:
        trace.step("steepest slope", "At each vertex the steepest slope is along an edge. They are {}.", tuple(slopes))
    return cell.smooth(Max(*slopes))


def _steepest(boundary: Boundary, label: int, central: Expr, cell: Cell) -> Expr:
    """The slope is concave in the direction. If the central one is the mean of those along the edges, it is affine."""
    t, classes = boundary.t, boundary.labels
    if len(classes) == 2:
        return central
    ends = (other for other in classes if other != label)
    edges = (tuple(1 - t if n == label else t if n == end else S.Zero for n in classes) for end in ends)
    slopes = [boundary.start(boundary.at(edge), cell).slope for edge in edges]
    if not identity.is_equal(Add(*slopes) / len(slopes), central, cell.region):
        raise Undecided(say("the entropy has a kink at {}, and is not symmetric", _vertex(boundary, label)))
    return cell.smooth(Max(*slopes))


def _vertex(boundary: Boundary, label: int) -> Sentence:
    return say("a vertex") if boundary.is_symmetric else say("the vertex of class {}", str(label + 1))


def _has_supergradient(boundary: Boundary, cell: Cell, trace: Trace) -> bool:
    """At a vertex or the centre of a facet. There is one where the slope towards the domain's interior is finite."""
    shown, t = boundary.entropy.shown, boundary.t
    vertices = [boundary.start(boundary.evenly(label, 1 - t), cell) for label in boundary.labels]
    is_full = (shown.domain == TRUE and _is_finite(shown.body)) or all(start.value is not -oo for start in vertices)
    # The segments run through the centre, which must lie inside the domain. A symmetric domain holds it there.
    if not (is_full or boundary.is_symmetric or boundary.size == 2):
        return False
    places = [(_vertex(boundary, label), start) for label, start in enumerate(vertices)]
    facets = (boundary.start(boundary.evenly(label, t), cell) for label in boundary.labels if boundary.size != 2)
    for place, start in chain(places, ((say("the centre of a facet"), start) for start in facets)):
        if start.value is not -oo and start.slope is not oo:
            template = "From {}, H does not rise with an infinite slope. So it has a supergradient there, and at those "
            trace.step("supergradient", template + "scores that point is a prediction.", place)
            return True
    return False


def _is_finite(term: Basic) -> bool:
    parts = term.args[:3] if isinstance(term, Root) else term.args
    return not is_infinite(term) and not isinstance(term, Optimum) and all(map(_is_finite, parts))


def _is_never_zero(term: Expr, space: Space) -> bool:
    """For a term whose parts all have finite values."""
    if term.is_Mul or isinstance(term, Cases):
        return all(_is_never_zero(part, space) for part in term.args[:: 1 if term.is_Mul else 2])
    if term.is_Pow:
        return known_sign(term.exp, space) == -1 or _is_never_zero(term.base, space)
    return isinstance(term, exp) or bool(known_sign(term, space))
