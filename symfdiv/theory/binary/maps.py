"""From a two-class definition to its entropy, its generator, its convex loss and that loss's prediction."""

from sympy import Expr, Integer, S, Symbol, oo

from symfdiv.convex.convexity import graph
from symfdiv.convex.profile import Profile
from symfdiv.convex.reading import HALF_LINE, UNIT
from symfdiv.convex.support import Support
from symfdiv.convex.writing import Written, total_of, written
from symfdiv.exact.cells import Cell
from symfdiv.exact.region import is_infinite
from symfdiv.model.conditions import TRUE, And, AtLeast, AtMost, Condition, Equal
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.nodes import Cases, Entry, Named, Supremum
from symfdiv.model.result import CANDIDATE, Point, Result
from symfdiv.model.terms import fresh, substitute
from symfdiv.theory.binary.entropy import entropy_of, generator_of
from symfdiv.theory.derivation import Trace, derive, new_symbol
from symfdiv.theory.reading import refusal_on

TWO = Integer(2)
FIRST, SECOND = Entry(CANDIDATE, 1), Entry(CANDIDATE, 2)
LEAST_NORM = "Where the {} is not unique, this is the one of least norm, if there is one."


def probability(definition: Definition) -> Symbol:
    """The user's own name for it, if there is one."""
    own = definition.kind in (Kind.ENTROPY, Kind.REGULARISER)
    return definition.variable if own else new_symbol("p eta", definition)


def or_endless(score: Expr) -> Expr:
    """A claimed score that is not real, such as log(0), stands for -oo."""
    return Cases(score, AtLeast(score, -oo), -oo)


def indicator(*conditions: Condition) -> Expr:
    return Cases(1, And(*conditions), 0)


def entropy(definition: Definition, joint: bool) -> Result:
    p = probability(definition)
    head = definition.head(Kind.ENTROPY, "H", Argument(p, probability=True))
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

    return derive((definition,), definition.head(Kind.GENERATOR, "f", Argument(u)), work)


class _Scores:
    """(-H)*(a) = a_2 + G(z), where z = a_1 - a_2 and G is the conjugate of -H in one variable."""

    def __init__(self, definition: Definition) -> None:
        self.definition, self.p = definition, probability(definition)
        self.a = new_symbol("a theta", definition)
        self.z = fresh("z d", {self.p, *definition.parameters})
        self.difference = Entry(self.a, 1) - Entry(self.a, 2)

    def support(self, cell: Cell, trace: Trace) -> tuple[Profile, Support]:
        found = entropy_of(self.definition, self.p, cell, trace, onward=True)
        if found.is_empty:
            raise refusal_on(cell, "the entropy is -oo everywhere, so it has no loss")
        objective = self.p * self.z + written(found, -oo, UNIT).body
        template = "With {}, the conjugate of -H on the simplex is {} plus {}."
        best = Supremum(self.p, objective, And(AtMost(0, self.p), AtMost(self.p, 1)), 0)
        trace.step("two classes", template, Equal(self.z, self.difference), Entry(self.a, 2), best)
        support = Support(graph(-found, convex=True), self.z, cell.region)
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
                raise refusal_on(
                    cell, "the loss cannot be shifted to have infimum 0: the entropy is -oo at a vertex of the simplex"
                )
            offset -= Cases(corners[0], Equal(y, 1), corners[1])
            trace.step("shift", "H is {} and {} at the two vertices. Subtracting that makes each infimum 0.", *corners)
        part = written(support.value)
        body = offset + part.body
        if scores.z in body.args:  # a_2 + z is a_1
            body += scores.difference - scores.z
        return scores.in_scores(body, offset + part.total)

    return derive((definition,), definition.head(Kind.LOSS, "L", Argument(scores.a, TWO), label=y), work)


def predict(definition: Definition) -> Result:
    scores, i = _Scores(definition), new_symbol("i j", definition)

    def work(cell: Cell, trace: Trace) -> Written:
        found, support = scores.support(cell, trace)
        best = support.optimiser(centre=S.Half)
        if support.has_ties:
            trace.note(LEAST_NORM, "prediction")
        part = written(best, None)
        reached = FIRST * scores.z + substitute(total_of(found), {scores.p: FIRST})
        accepts = indicator(Equal(FIRST + SECOND, 1), Equal(reached, total_of(support.value)))
        other = written(best.mapped(lambda value: 1 - value).tidied(), None)
        return scores.in_scores(
            Cases(part.body, Equal(i, 1), other.body), Cases(part.total, Equal(i, 1), other.total), accepts
        )

    return derive((definition,), definition.head(Kind.PLAIN, scores.p.name, Argument(scores.a, TWO), label=i), work)
