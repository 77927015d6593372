"""From a two-class definition to its entropy, generator, convex loss, prediction, scoring rule and link."""

from dataclasses import replace

from sympy import Expr, Integer, S, Symbol, oo

from symfdiv.convex.convexity import graph
from symfdiv.convex.profile import Profile
from symfdiv.convex.reading import HALF_LINE, UNIT
from symfdiv.convex.slopes import Slopes, slopes
from symfdiv.convex.support import Support
from symfdiv.convex.writing import Written, total_of, written
from symfdiv.exact.cells import Cell
from symfdiv.exact.region import is_infinite
from symfdiv.model.conditions import TRUE, And, AtMost, Condition, Equal
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import BadInput
from symfdiv.model.nodes import Cases, Entry, Named, Supremum
from symfdiv.model.result import CANDIDATE, Point, Result
from symfdiv.model.terms import fresh, substitute
from symfdiv.theory.binary.entropy import LOSSES, entropy_of, entropy_of_risk, generator_of, risk_of
from symfdiv.theory.derivation import Trace, derive, new_symbol

TWO = Integer(2)
_FIRST, _SECOND = Entry(CANDIDATE, 1), Entry(CANDIDATE, 2)
_LEAST_NORM = "Where the {} is not unique, this is the one of least norm."


def probability(definition: Definition) -> Symbol:
    """The user's own name for it, if there is one."""
    own = definition.kind in (Kind.ENTROPY, Kind.REGULARISER)
    return definition.variable if own else new_symbol("p eta", definition)


def _head(kind: Kind, name: str, argument: Argument, label: Symbol | None = None) -> Definition:
    return Definition(kind, name, (argument,), S.Zero, label, None if kind is Kind.PLAIN else TWO)


def _indicator(*conditions: Condition) -> Expr:
    return Cases(1, And(*conditions), 0)


def entropy(definition: Definition, joint: bool) -> Result:
    p = probability(definition)
    head = _head(Kind.ENTROPY, "H", Argument(p, probability=True))
    return derive(
        (definition,), head, lambda cell, trace: written(entropy_of(definition, p, cell, trace, joint), -oo, UNIT)
    )


def divergence(definition: Definition, prior: Point | None) -> Result:
    """With no prior, the generator of the joint measures."""
    p = probability(definition)
    u = definition.variable if definition.kind is Kind.GENERATOR else new_symbol("u v", definition)

    def work(cell: Cell, trace: Trace) -> Written:
        found = entropy_of(definition, fresh(f"{p} eta", [u]), cell, trace, joint=prior is None)
        return written(generator_of(found, u, prior, cell, trace), oo, HALF_LINE)

    return derive((definition,), _head(Kind.GENERATOR, "f", Argument(u)), work)


class _Scores:
    """(-H)*(a) = a_2 + G(z), where z = a_1 - a_2 and G is the conjugate of -H in one variable."""

    def __init__(self, definition: Definition) -> None:
        self.definition, self.p = definition, probability(definition)
        self.a = new_symbol("a theta", definition)
        self.z = fresh("z d", {self.p, *definition.parameters})
        self.difference = Entry(self.a, 1) - Entry(self.a, 2)

    def support(self, cell: Cell, trace: Trace) -> tuple[Profile, Support]:
        found = entropy_of(self.definition, self.p, cell, trace)
        if found.is_empty:
            raise BadInput("the entropy is -oo everywhere, so it has no loss")
        objective = self.p * self.z + written(found, -oo, UNIT).body
        template = "With {}, the conjugate of -H on the simplex is {} plus {}."
        best = Supremum(self.p, objective, And(AtMost(0, self.p), AtMost(self.p, 1)), 0)
        trace.step("two classes", template, Equal(self.z, self.difference), Entry(self.a, 2), best)
        support = Support(graph(-found), self.z, cell.region)
        trace.steps += support.steps(self.p)
        return found, support

    def in_scores(self, body: Expr, total: Expr, accepts: Expr | None = None) -> Written:
        plain = {self.z: self.difference}
        named = {self.z: Named(self.z, self.difference)} if body.count(self.z) > 1 else plain
        return Written(substitute(body, named), TRUE, substitute(total, plain), accepts and substitute(accepts, plain))


def loss(definition: Definition, shift: bool) -> Result:
    scores, y = _Scores(definition), new_symbol("y c", definition)

    def work(cell: Cell, trace: Trace) -> Written:
        found, support = scores.support(cell, trace)
        offset = Entry(scores.a, 2) - Entry(scores.a, y)
        trace.step(
            "entropy to loss",
            "The loss is that conjugate minus {}. It is convex, and its entropy is H.",
            Entry(scores.a, y),
        )
        if shift:
            corners = found.at(S.One), found.at(S.Zero)
            if any(map(is_infinite, corners)):
                raise BadInput(
                    "the loss cannot be shifted to have infimum 0: the entropy is -oo at a vertex of the simplex"
                )
            offset -= Cases(corners[0], Equal(y, 1), corners[1])
            trace.step("shift", "H is {} and {} at the two vertices. Subtracting that makes each infimum 0.", *corners)
        part = written(support.value)
        return scores.in_scores(offset + part.body, offset + part.total)

    return derive((definition,), _head(Kind.LOSS, "L", Argument(scores.a, TWO), y), work)


def predict(definition: Definition) -> Result:
    scores, i = _Scores(definition), new_symbol("i j", definition)

    def work(cell: Cell, trace: Trace) -> Written:
        found, support = scores.support(cell, trace)
        best = support.optimiser(centre=S.Half)
        if support.has_ties:
            trace.note(_LEAST_NORM, "prediction")
        part = written(best, None)
        reached = _FIRST * scores.z + substitute(total_of(found), {scores.p: _FIRST})
        accepts = _indicator(Equal(_FIRST + _SECOND, 1), Equal(reached, total_of(support.value)))
        other = written(best.mapped(lambda value: 1 - value).tidied(), None)
        return scores.in_scores(
            Cases(part.body, Equal(i, 1), other.body), Cases(part.total, Equal(i, 1), other.total), accepts
        )

    return derive((definition,), _head(Kind.PLAIN, scores.p.name, Argument(scores.a, TWO), i), work)


def _supergradients(definition: Definition, p: Symbol, cell: Cell, trace: Trace, noun: str) -> tuple[Profile, Slopes]:
    found = entropy_of(definition, p, cell, trace)
    falling = slopes(-found)
    if falling.kinks:
        trace.note("At a kink of H every supergradient gives a {}; this is the one of least norm.", noun)
    return found, falling


def _between(falling: Slopes, value: Expr) -> Condition:
    return And(AtMost(total_of(falling.lower), value), AtMost(value, total_of(falling.upper)))


def score(definition: Definition) -> Result:
    """S(q, 1) = H + (1 - q) H' and S(q, 2) = H - q H', at q = q_1; on the boundary, their limits."""
    q = definition.variable if definition.kind is Kind.SCORE else new_symbol("q r", definition)
    y, first = new_symbol("y c", definition), {q: Entry(q, 1)}

    def work(cell: Cell, trace: Trace) -> Written:
        found, falling = _supergradients(definition, q, cell, trace, "proper rule")
        trace.step(
            "entropy to scoring rule", "The rule is the tangent of H at {}, read off at the vertex of label {}.", q, y
        )
        parts = []
        for vertex in (1, 0):

            def tangent(part: Cell, vertex: int = vertex) -> Expr:
                height, slope = found.along(q, part), falling.least.along(q, part)
                if is_infinite(height) or part.holds(Equal(q, vertex)):
                    return oo if is_infinite(height) else height
                return part.smooth(height - (vertex - q) * slope) if not is_infinite(slope) else oo

            profile = Profile.of(tangent, q, cell)
            ends = [n for n, knot in enumerate(profile.knots) if knot in UNIT and is_infinite(found.at(knot))]
            parts.append(written(profile.closed(oo, ends.__contains__).tidied(), None, UNIT))
        mean = Equal(q * _FIRST + (1 - q) * _SECOND, total_of(found))
        body, total = (
            Cases(one, Equal(y, 1), two) for one, two in zip(*((w.body, w.total) for w in parts), strict=True)
        )
        accepts = _indicator(mean, _between(falling, _SECOND - _FIRST))
        return Written(
            substitute(body, {1 - q: Entry(q, 2), **first}), TRUE, substitute(total, first), substitute(accepts, first)
        )

    return derive((definition,), _head(Kind.SCORE, "S", Argument(q, TWO, probability=True), y), work)


def link(definition: Definition) -> Result:
    """The best decision of a loss; for an entropy or a generator, the best scores of its convex loss."""
    p, i = probability(definition), new_symbol("i j", definition)
    scalar = definition.kind in LOSSES and definition.size is None

    def of_loss(cell: Cell, trace: Trace) -> Written:
        risk = risk_of(definition, p, cell, trace)
        least, t = risk.least(p), risk.b.x
        entropy_of_risk(definition, risk, least, trace)
        best = least.optimiser(centre=S.Half if definition.kind is Kind.SCORE else S.Zero)
        if least.has_ties:
            trace.note(_LEAST_NORM, "best decision")
        if least.misses:
            trace.note("Where no decision is best, this is the point that better and better ones tend to.")
        part = written(best, None, UNIT)
        reached = Equal(p * total_of(risk.a) - total_of(risk.b), total_of(least.value))
        if scalar:
            return replace(part, accepts=_indicator(substitute(reached, {t: CANDIDATE})))
        body, total = (
            Cases(
                *(substitute(entry, {t: value}) for entry in risk.path[:1]),
                Equal(i, 1),
                substitute(risk.path[1], {t: value}),
            )
            for value in (part.body, part.total)
        )
        position = _FIRST - _SECOND if risk.path[0] != t else _FIRST
        on_path = TRUE if risk.path[0] != t else Equal(_SECOND, substitute(risk.path[1], {t: _FIRST}))
        return Written(body, TRUE, total, _indicator(on_path, substitute(reached, {t: position})))

    def of_entropy(cell: Cell, trace: Trace) -> Written:
        _, falling = _supergradients(definition, p, cell, trace, "best pair of scores")
        trace.step(
            "first-order condition", "The convex loss of H is least where the scores differ by minus the slope of H."
        )
        trace.note("A constant may be added to both scores; these sum to 0.")
        one, two = (
            written(falling.least.mapped(lambda value, side=side: side * value / 2).tidied(), None, UNIT)
            for side in (1, -1)
        )  # type: ignore[misc]
        accepts = _indicator(_between(falling, _FIRST - _SECOND))
        return Written(Cases(one.body, Equal(i, 1), two.body), TRUE, Cases(one.total, Equal(i, 1), two.total), accepts)

    name = f"{definition.variable if definition.kind in LOSSES else new_symbol('a theta', definition)}*"
    head = _head(Kind.PLAIN, name, Argument(p, probability=True), None if scalar else i)
    return derive((definition,), head, of_loss if definition.kind in LOSSES else of_entropy)
