"""The best decisions for given probabilities: the proper scoring rule of an entropy, and the link of a loss."""

from dataclasses import replace
from functools import partial

from sympy import Expr, S, Symbol, oo

from symfdiv.convex.agreement import is_spelling
from symfdiv.convex.profile import Profile, interval
from symfdiv.convex.reading import UNIT
from symfdiv.convex.slopes import Slopes, slopes
from symfdiv.convex.writing import Written, total_of, written
from symfdiv.exact.cells import Cell
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import is_infinite
from symfdiv.model.conditions import TRUE, And, AtMost, Condition, Equal
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.nodes import Cases, Entry
from symfdiv.model.result import CANDIDATE, Result
from symfdiv.model.terms import fresh, substitute
from symfdiv.theory.binary.entropy import LOSSES, entropy_of, entropy_of_risk, risk_of
from symfdiv.theory.binary.maps import FIRST, LEAST_NORM, SECOND, TWO, indicator, or_endless, probability
from symfdiv.theory.binary.scalars import is_symmetric
from symfdiv.theory.derivation import Trace, derive, new_symbol


def _supergradients(definition: Definition, p: Symbol, cell: Cell, trace: Trace, noun: str) -> tuple[Profile, Slopes]:
    """The entropy, and the slopes of minus the entropy."""
    entropy = entropy_of(definition, p, cell, trace)
    falling = slopes(-entropy)
    if falling.kinks:
        trace.note("At a kink of H every supergradient gives a {}; this is the one of least norm.", noun)
    return entropy, falling


def _among(falling: Slopes, value: Expr) -> Condition:
    return And(AtMost(total_of(falling.lower), value), AtMost(value, total_of(falling.upper)))


def _by_class(label: Symbol, first: Written, second: Written, accepts: Expr) -> Written:
    which = Equal(label, 1)
    return Written(Cases(first.body, which, second.body), TRUE, Cases(first.total, which, second.total), accepts)


def _put(part: Written, values: dict[Expr, Expr]) -> Written:
    return replace(part, body=substitute(part.body, values), total=substitute(part.total, values))


def _tangent(entropy: Profile, falling: Slopes, vertex: int, cell: Cell) -> Written:
    """H(q) + (vertex - q) H'(q). Where H is -oo on the boundary, its limit."""
    q = entropy.x

    def work(part: Cell) -> Expr:
        height, slope = entropy.along(q, part), falling.least.along(q, part)
        if not is_infinite(height) and part.holds(Equal(q, vertex)):
            return height
        return oo if is_infinite(height) or is_infinite(slope) else height - part.smooth(vertex - q) * slope

    profile = Profile.of(work, q, cell)
    ends = [n for n, knot in enumerate(profile.knots) if knot in UNIT and is_infinite(entropy.at(knot))]
    return written(profile.closed(oo, ends.__contains__).tidied(), None, UNIT)


def score(definition: Definition) -> Result:
    q = definition.variable if definition.kind is Kind.SCORE else new_symbol("q r", definition)
    y, entries = fresh("y c", {q, *definition.parameters}), {1 - q: Entry(q, 2), q: Entry(q, 1)}

    def work(cell: Cell, trace: Trace) -> Written:
        entropy, falling = _supergradients(definition, q, cell, trace, "proper rule")
        template = "The rule is the tangent of H at {}, read off at the vertex of label {}."
        trace.step("entropy to scoring rule", template, Entry(q, 1), y)
        accepts = indicator(Equal(q * FIRST + (1 - q) * SECOND, total_of(entropy)), _among(falling, SECOND - FIRST))
        first, second = (_tangent(entropy, falling, vertex, cell) for vertex in (1, 0))
        rule = _by_class(y, _put(first, entries), _put(second, entries), substitute(accepts, entries))
        mirrored = Definition(Kind.PLAIN, "", (Argument(q),), substitute(first.body, {q: 1 - q}))
        if is_symmetric(definition) or is_spelling(
            mirrored, second.total, [q], interval(q, *UNIT, (True, True)), Cell(cell.region)
        ):
            return replace(rule, body=substitute(first.body, {q: Entry(q, y)}))
        return rule

    return derive((definition,), definition.head(Kind.SCORE, "S", Argument(q, TWO, probability=True), label=y), work)


def link(definition: Definition) -> Result:
    """The best decision of a loss; for an entropy or a generator, the best scores of its convex loss."""
    p = probability(definition)
    i = fresh("i j", {p, *definition.parameters})
    is_loss = definition.kind in LOSSES
    name = f"{definition.variable if is_loss else new_symbol('a theta', definition)}*"
    label = None if is_loss and definition.size is None else i
    work = partial(_link_of_loss if is_loss else _link_of_entropy, definition, p, i)
    return derive((definition,), definition.head(Kind.PLAIN, name, Argument(p, probability=True), label=label), work)


def _link_of_loss(definition: Definition, p: Symbol, i: Symbol, cell: Cell, trace: Trace) -> Written:
    risk = risk_of(definition, p, cell, trace)
    least, t = risk.least(p), risk.b.x
    entropy_of_risk(definition, risk, least, trace)
    best = written(least.optimiser(_nearest_to_origin(risk.path, t)), None, UNIT)
    if least.has_ties:
        trace.note(LEAST_NORM, "best decision")
    if least.misses:
        trace.note("Where no decision is best, this is the point that better and better ones tend to.")
    reached = Equal(p * total_of(risk.a) - total_of(risk.b), total_of(least.value))
    if definition.size is None:
        return replace(best, accepts=indicator(substitute(reached, {t: CANDIDATE})))
    if risk.path[0] == t:
        accepts = indicator(Equal(SECOND, substitute(risk.path[1], {t: FIRST})), substitute(reached, {t: FIRST}))
    else:  # only the difference of the scores matters
        accepts = indicator(substitute(reached, {t: FIRST - SECOND}))
    first, second = (Written(substitute(x, {t: best.body}), TRUE, substitute(x, {t: best.total})) for x in risk.path)
    return _by_class(i, first, second, accepts)


def _nearest_to_origin(path: tuple[Expr, ...], t: Symbol) -> Expr:
    """The t at which a straight path is shortest."""
    rates = [derivative(entry, t) for entry in path]
    pull = sum(rate * substitute(entry, {t: S.Zero}) for rate, entry in zip(rates, path, strict=True))
    return -pull / sum(rate**2 for rate in rates)


def _link_of_entropy(definition: Definition, p: Symbol, i: Symbol, cell: Cell, trace: Trace) -> Written:
    _, falling = _supergradients(definition, p, cell, trace, "best pair of scores")
    trace.step("first-order condition", "The convex loss is least where the scores differ by minus the slope of H.")
    trace.note("A constant may be added to both scores; these sum to 0.")
    half = falling.least.mapped(lambda value: value / 2).tidied()
    accepts = indicator(_among(falling, or_endless(FIRST) - or_endless(SECOND)))
    return _by_class(i, written(half, None, UNIT), written(-half, None, UNIT), accepts)
