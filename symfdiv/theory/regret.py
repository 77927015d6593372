"""The psi-transform of a margin loss (Bartlett, Jordan and McAuliffe, 2006): psi(zero-one regret) <= its regret."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from sympy import Expr, S, Symbol, oo

from symfdiv.convex.agreement import patches
from symfdiv.convex.convexity import graph, is_convex_profile
from symfdiv.convex.curve import Span
from symfdiv.convex.profile import Profile, interval
from symfdiv.convex.reading import UNIT
from symfdiv.convex.slopes import slopes
from symfdiv.convex.support import Support
from symfdiv.convex.writing import Written, total_of, written
from symfdiv.exact import identity, implicit, limits, signs
from symfdiv.exact.cells import Cell
from symfdiv.exact.derivative import is_affine
from symfdiv.model.conditions import TRUE, AtLeast, AtMost, Comparison, Equal
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.nodes import Min
from symfdiv.model.result import Result
from symfdiv.model.sentence import say
from symfdiv.model.status import Status
from symfdiv.model.terms import fresh, substitute
from symfdiv.theory.binary.entropy import LOSSES, entropy_of, risk_of
from symfdiv.theory.binary.scalars import decisions, is_symmetric
from symfdiv.theory.derivation import Trace, derive, new_symbol, weakest
from symfdiv.theory.inputs import verb
from symfdiv.theory.reading import at_setting, refusal_on, require_kind, through_entropy, two_classes


@verb
def regret(definition: Definition) -> Result:
    require_kind(definition, "regret")
    definition = two_classes(definition, "the psi-transform")
    try:
        return _regret(definition)
    except Undecided as blocked:
        if definition.kind is not Kind.LOSS or not _errs_at_a_tie(definition):
            raise
        return through_entropy(definition, _regret, blocked)


def _errs_at_a_tie(loss: Definition) -> bool:
    """A symmetric, convex, calibrated loss errs most cheaply at a tie, where its risk is H(1/2)."""
    from symfdiv.convex.vector.convexity import shape_steps
    from symfdiv.theory.calibration import calibrated

    with suppress(BadInput):
        is_convex = is_symmetric(loss) and weakest(shape_steps(loss, Cell())) is Status.PROVED
        return is_convex and calibrated(loss).status is Status.PROVED
    return False


def _regret(definition: Definition) -> Result:
    theta = new_symbol("theta x", definition)
    p = fresh("p eta", {theta, *definition.parameters})

    def work(cell: Cell, trace: Trace) -> Written:
        entropy = entropy_of(definition, p, cell, trace, joint=True)
        mistakes = _risks_of_mistakes(definition, entropy, cell, trace)
        gap = Profile.of(partial(_excess, theta, entropy, mistakes), theta, cell).tidied()
        template = "At {}, the wrong sign costs {} more than the best one."
        trace.step("excess risk", template, Equal(p, (1 + theta) / 2), written(gap, oo, UNIT).body)
        if len(mistakes) == 1:
            gap = _without_high_pieces(gap, mistakes[1], trace)
        if _is_affine(mistakes) or is_convex_profile(gap):
            trace.step("convex hull", "That is convex already.")
            return written(gap)
        template = "That is not convex. The transform is its convex hull, the conjugate of its conjugate."
        trace.step("convex hull", template)
        dual = Support(graph(gap), fresh("y s", {theta, *cell.sample()}), cell.region).value
        return written(Support(graph(dual, convex=True), theta, cell.region).value)

    head = Definition(Kind.PLAIN, "psi", (Argument(theta),), S.Zero)
    return derive((definition,), head, work, interval(theta, *UNIT, (True, True)))


def _excess(theta: Symbol, entropy: Profile, mistakes: dict[int, Profile], cell: Cell) -> Expr:
    """How much more the cheaper mistake costs than the best decision, where its zero-one regret is theta."""
    if not cell.holds(interval(theta, *UNIT, (True, True))):
        return oo
    gaps = []
    for side, wrong in mistakes.items():
        worse, best = (risk.along((1 + side * theta) / 2, cell) for risk in (wrong, entropy))
        if worse is -oo:
            fault = "even the wrong decision has a risk of -oo, so the loss has no psi-transform"
            raise refusal_on(cell.without(theta), fault)
        gaps.append(S.Zero if identity.is_equal(worse, best, cell.region) else worse - best)
    return cell.smooth(Min(*gaps))


def _without_high_pieces(gap: Profile, wrong: Profile, trace: Trace) -> Profile:
    """The same convex hull, without the pieces in two implicit roots that lie above the chord from 0 to 1.

    For a symmetric loss, exchanging the classes in the best wrong decision saves theta times the slope of its risk.
    """
    theta, pieces, chord = gap.x, list(gap.pieces), gap.at(S.One)
    for n, (piece, span) in enumerate(zip(gap.pieces, gap.gaps, strict=True)):
        if chord is not oo and len(set(implicit.moving_roots(piece, theta))) > 1:
            saving = slopes(wrong).least.at((1 + theta) / 2, span)
            if signs.compare(limits.limit(saving, theta, span, 1), chord, gap.region) >= 0:  # the risk is concave
                template = "For {} that is at least {}, so it does not touch its convex hull there."
                trace.step("chord", template, interval(theta, *span.span(theta)), chord * theta)
                pieces[n] = oo
    return replace(gap, pieces=tuple(pieces))


def _is_affine(mistakes: dict[int, Profile]) -> bool:
    """Whether there is one risk of a mistake, affine for p > 1/2. An affine function minus an entropy is convex."""
    wrong = mistakes[1]
    ends = (gap.span(wrong.x) for gap in wrong.gaps)
    pieces = [
        piece
        for piece, (lo, hi) in zip(wrong.pieces, ends, strict=True)
        if signs.compare(hi, S.Half, wrong.region) > 0 > signs.compare(lo, S.One, wrong.region)
    ]
    return len(mistakes) == len(pieces) == 1 and is_affine(pieces[0], wrong.x)


def _risks_of_mistakes(definition: Definition, entropy: Profile, cell: Cell, trace: Trace) -> dict[int, Profile]:
    """The least risk of deciding for the other class, where class 1 (side 1) or class 2 (side -1) is likelier."""
    p = entropy.x
    if definition.kind in LOSSES:
        t = fresh("@", ())
        first, second = (t, -t) if definition.size is None else decisions(definition, t, cell)

        def least(wrong: type[Comparison], window: Span) -> Profile:
            risk = risk_of(definition, p, cell, Trace(), lambda at, _: substitute(wrong(first, second), {t: at}))
            return -risk.least(p, window).value

        if is_symmetric(definition):
            return {1: least(AtMost, (S.Half, S.One))}
        trace.step("two classes", "The loss need not be symmetric, so the cheaper of the two mistakes counts.")
        return {1: least(AtMost, (S.Half, S.One)), -1: least(AtLeast, (S.Zero, S.Half))}
    total = total_of(entropy)
    mirrored = Definition(Kind.ENTROPY, "H", (Argument(p),), substitute(total, {p: 1 - p}))
    found = patches(mirrored, total, [p], TRUE, cell)
    if (uneven := next((patch for patch in found if patch.agrees is False), None)) is not None:
        template = (
            "the psi-transform belongs to a margin loss, and no margin loss has this entropy{}: it is not symmetric"
        )
        raise BadInput(
            say(template, at_setting(uneven.cell.setting(definition.parameters, uneven.telling_draw))),
            hint="`margin` finds a margin loss for a generator that is symmetric up to a multiple of u - 1",
        )
    if not all(patch.agrees for patch in found):
        raise Undecided("cannot tell whether the entropy is symmetric")
    trace.note("This is the psi-transform of every convex, calibrated margin loss that has this entropy.")
    return {1: Profile(p, cell.region, (), (), (entropy.at(S.Half),))}
