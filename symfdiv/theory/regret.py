"""The psi-transform of a margin loss (Bartlett, Jordan and McAuliffe, 2006): psi(zero-one regret) <= its regret."""

from sympy import Expr, S, oo

from symfdiv.convex.agreement import is_spelling
from symfdiv.convex.convexity import graph, is_convex_profile
from symfdiv.convex.profile import Profile, interval
from symfdiv.convex.reading import UNIT
from symfdiv.convex.support import Support
from symfdiv.convex.writing import Written, total_of, written
from symfdiv.exact.cells import Cell
from symfdiv.model.conditions import TRUE, AtMost, Equal
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import BadInput
from symfdiv.model.result import Result
from symfdiv.model.terms import fresh, substitute
from symfdiv.theory.binary.entropy import entropy_of, risk_of
from symfdiv.theory.derivation import Trace, derive, new_symbol
from symfdiv.theory.inputs import verb
from symfdiv.theory.reading import require_kind, two_classes


@verb
def regret(definition: Definition) -> Result:
    require_kind(definition, "regret")
    definition = two_classes(definition, "the psi-transform")
    theta = new_symbol("theta x", definition)
    p = fresh("p eta", {theta, *definition.parameters})
    posterior, ambient = (1 + theta) / 2, interval(theta, *UNIT, (True, True))

    def work(cell: Cell, trace: Trace) -> Written:
        entropy = entropy_of(definition, p, cell, trace, joint=True)
        wrong = _risk_of_wrong_sign(definition, entropy, cell, trace)

        def excess(part: Cell) -> Expr:
            if not part.holds(ambient):
                return oo
            worse, best = wrong.along(posterior, part), entropy.along(posterior, part)
            if worse is -oo:
                raise BadInput("the risk is unbounded below even with the wrong sign, so the loss has no psi-transform")
            return worse - best

        gap = Profile.of(excess, theta, cell).tidied()
        trace.step(
            "excess risk",
            "At {}, the wrong sign costs {} more than the best one.",
            Equal(p, posterior),
            written(gap, oo, UNIT).body,
        )
        if is_convex_profile(gap):
            trace.step("convex hull", "That is convex already.")
            return written(gap)
        trace.step(
            "convex hull", "That is not convex. The transform is its convex hull, the conjugate of its conjugate."
        )
        dual = Support(graph(gap), fresh("y s", {theta, *cell.sample()}), cell.region).value
        return written(Support(graph(dual), theta, cell.region).value)

    return derive((definition,), Definition(Kind.PLAIN, "psi", (Argument(theta),), S.Zero), work, ambient)


def _risk_of_wrong_sign(definition: Definition, entropy: Profile, cell: Cell, trace: Trace) -> Profile:
    """The least risk over t <= 0, which is the wrong sign for p > 1/2."""
    p = entropy.x
    if definition.kind is Kind.MARGIN:
        return -risk_of(definition, p, cell, Trace(), allowed=AtMost).least(p).value
    total = total_of(entropy)
    mirrored = Definition(Kind.ENTROPY, "H", (Argument(p),), substitute(total, {p: 1 - p}))
    if not is_spelling(mirrored, total, [p], TRUE, cell):
        raise BadInput(
            "the psi-transform belongs to a margin loss, and no margin loss has this entropy: it is not symmetric",
            hint="`margin` finds a margin loss for a generator that is symmetric up to a multiple of u - 1",
        )
    trace.note("This is the psi-transform of every convex, calibrated margin loss that has this entropy.")
    return Profile(p, cell.region, (), (), (entropy.at(S.Half),))
