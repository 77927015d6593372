"""The hub: the entropy H(p), p = P(Y = 1), of any two-class definition, and the generators that it induces."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from math import inf

from sympy import Expr, S, Symbol, Tuple, oo

from symfdiv.convex.curve import Span, curve
from symfdiv.convex.peaks import in_both_classes
from symfdiv.convex.profile import Profile, interval
from symfdiv.convex.reading import HALF_LINE, UNIT, profile_of
from symfdiv.convex.support import Support
from symfdiv.convex.writing import written
from symfdiv.exact import identity
from symfdiv.exact.cells import Cell
from symfdiv.exact.region import is_infinite
from symfdiv.exact.tidying import LONG, cost
from symfdiv.model.conditions import TRUE, Condition, Equal
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.nodes import Infimum
from symfdiv.model.result import Point
from symfdiv.model.sentence import say
from symfdiv.model.status import Status
from symfdiv.model.terms import fresh
from symfdiv.theory.binary.scalars import as_scalar, decisions, restricted
from symfdiv.theory.derivation import Trace, weakest
from symfdiv.theory.reading import read, read_convex, refusal_on

LOSSES = (Kind.MARGIN, Kind.LOSS, Kind.SCORE)
_LONG_SOLUTION = 30


@dataclass(frozen=True)
class Risk:
    """p L1(t) + (1 - p) L2(t) = b(t) - p a(t), where t runs along `path` through the decisions."""

    a: Profile
    b: Profile
    path: tuple[Expr, ...]

    def least(self, p: Symbol, window: Span = UNIT, longest: float = inf) -> Support:
        """Minus the least risk."""
        return Support(curve(self.a, self.b, UNIT), p, self.b.region, window, longest)


def risk_of(
    definition: Definition, p: Symbol, cell: Cell, trace: Trace, allowed: Callable[[Expr, int], Condition] | None = None
) -> Risk:
    """`allowed(t, 0)` is a condition on the decisions."""
    t = fresh(f"{definition.variable} t s" if definition.size is None else "t s", {p, *definition.parameters})
    path = decisions(definition, t, cell)
    if definition.kind is Kind.MARGIN:
        phi = read(definition, cell, trace).renamed(t)
        _refuse_generator(definition, phi)
        losses = [(phi, t), (phi, -t)]
    else:
        losses = [(profile_of(restricted(definition, t, path, label), cell), t) for label in (1, 2)]

    def pair(part: Cell) -> Tuple:
        first, second = (loss.along(inner, part) for loss, inner in losses)
        if oo in (first, second) or (allowed is not None and not part.holds(allowed(t, 0))):
            return Tuple(0, oo)
        return Tuple(0, -oo) if -oo in (first, second) else Tuple(second - first, second)

    both = Profile.of(pair, t, cell)
    a, b = (both.mapped(lambda value, n=n: value[n]) for n in (0, 1))  # type: ignore[misc]
    if set(b.pieces + b.values) == {oo}:
        raise refusal_on(cell, "the domain is empty: no decision has a finite loss at both labels")
    return Risk(a, b, path)


def _refuse_generator(definition: Definition, phi: Profile) -> None:
    """Robust-optimisation papers call the generator phi."""
    is_on_half_line = phi.pieces[0] is oo and phi.knots[0] == 0
    if is_on_half_line and set(phi.pieces) != {oo, S.Zero} and identity.is_zero(phi.at(S.One), phi.region):
        template = (
            "{} is real only for {} >= 0 and vanishes at 1, like a divergence generator,"
            " but its name makes it a margin loss"
        )
        hint = "add --as generator, or write it as f(u)"
        raise BadInput(say(template, definition.name, definition.variable), hint=hint)


def entropy_of(
    definition: Definition, p: Symbol, cell: Cell, trace: Trace, joint: bool = False, onward: bool = False
) -> Profile:
    """`joint` is the convention by which a generator is read.

    With `onward`, the entropy is to be conjugated. A long closed form is then worse than a root, since a root leads
    back to the loss's own variable.
    """
    if definition.kind in LOSSES:
        risk = risk_of(definition, p, cell, trace)
        return entropy_of_risk(definition, risk, risk.least(p, longest=_LONG_SOLUTION if onward else inf), trace)
    profile = shaped(definition, cell, trace)
    if definition.kind is Kind.GENERATOR:
        return _of_generator(profile, p, cell, trace, joint)
    return (profile if definition.kind is Kind.ENTROPY else -profile).renamed(p)


def shaped(definition: Definition, cell: Cell, trace: Trace) -> Profile:
    """The profile of an entropy, a regulariser or a generator. One in sums may get its shape from their rules."""
    if definition.size is not None:
        from symfdiv.convex.vector.convexity import shape_steps

        with suppress(Undecided):
            if weakest(steps := shape_steps(definition, cell)) is Status.PROVED and steps:
                trace.steps += steps
                return read(as_scalar(definition), cell, trace)
    return read_convex(as_scalar(definition), cell, trace)


def entropy_of_risk(definition: Definition, risk: Risk, least: Support, trace: Trace) -> Profile:
    p, t = least.y, risk.b.x
    first, second = (
        restricted(definition, t, (side * t,) if definition.kind is Kind.MARGIN else risk.path, label).body
        for label, side in ((1, 1), (2, -1))
    )
    objective = Infimum(t, p * first + (1 - p) * second, TRUE, 0)
    formula = say(", {}", objective) if cost(objective) < LONG else say("")
    trace.step("Bayes risk", "The entropy is the least conditional risk{}.", formula)
    if definition.size is not None:
        trace.step("one variable", "It is enough to try the decisions {}.", risk.path)
    trace.steps += least.steps(t, sense=-1)
    return -least.value


def _of_generator(f: Profile, p: Symbol, cell: Cell, trace: Trace, joint: bool) -> Profile:
    weight = (1 - p) * (1 if joint else 2)

    def work(part: Cell) -> Expr:
        if not part.holds(interval(p, *UNIT, (True, False))):
            return -oo
        value = f.along(p / (1 - p), part)
        return -value if is_infinite(value) else -part.smooth(weight) * value

    profile = Profile.of(work, p, cell)
    entropy = profile.closed(-oo, lambda n: n == len(profile.knots) - 1)
    entropy = entropy.tidied(lambda piece, gap: in_both_classes(piece, p, gap))
    trace.note(
        "The generator is that of the joint measures." if joint else "The generator is read with the uniform prior."
    )
    template = "H({}) is {} times the generator at {}, closed at {}. That is {}."
    trace.step("generator to entropy", template, p, -weight, p / (1 - p), Equal(p, 1), written(entropy, -oo, UNIT).body)
    return entropy


def generator_of(entropy: Profile, u: Symbol, prior: Point | None, cell: Cell, trace: Trace) -> Profile:
    """H(w) - H~(w_1 u, w_2) for a prior w; -H~(u, 1), of the joint measures, for None."""
    first, second = (cell.smooth(weight) for weight in prior or (S.One, S.One))
    base = S.Zero if prior is None else entropy.at(first)
    if is_infinite(base):
        raise refusal_on(cell, say("the entropy is {} at the prior {}, so it induces no divergence there", base, prior))
    mass = first * u + second

    def work(part: Cell) -> Expr:
        if not part.holds(interval(u, *HALF_LINE, (True, False))):
            return oo
        if part.holds(Equal(mass, 0)):
            return base
        value = entropy.along(first * u / mass, part)
        return oo if is_infinite(value) else base - part.smooth(mass) * value

    if prior is None:
        trace.step(
            "entropy to generator",
            "For the joint measures, f({}) is minus H at {}, times the mass {}.",
            u,
            u / mass,
            mass,
        )
    else:
        template = "For the prior {}, f({}) is H at the prior, {}, minus H at {} times the mass {}."
        trace.step("entropy to generator", template, prior, u, base, first * u / mass, mass)
    return Profile.of(work, u, cell).tidied()
