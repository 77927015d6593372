"""D_f(P_1, ..., P_{k-1} || P_k): the sum, or the integral, of the closed perspective of f."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from flint import arb
from sympy import Add, Expr, S, Symbol, log, oo

from symfdiv.convex.profile import Profile
from symfdiv.convex.reading import typed_value
from symfdiv.exact import effort, identity, limits, signs
from symfdiv.exact.arithmetic import Imprecise, NotReal
from symfdiv.exact.balls import PRECISIONS, enclose
from symfdiv.exact.cells import Cell
from symfdiv.exact.digits import decimals
from symfdiv.exact.region import Region, is_infinite, symbols_of
from symfdiv.exact.tidying import tidy
from symfdiv.experiments.figures import Figure, estimated, put
from symfdiv.experiments.integrals import quadrature
from symfdiv.experiments.integrals.antiderivatives import integral, merged, unless_split
from symfdiv.experiments.integrals.branches import Branches
from symfdiv.model.definition import Definition
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.result import Form, Formula, Point, Step
from symfdiv.model.sentence import say
from symfdiv.model.status import Status
from symfdiv.model.terms import substitute
from symfdiv.theory.calibration.costs import vertices
from symfdiv.theory.derivation import Trace

_EFFORT = 30000
_LEAST_DIGITS = 6


class NoDensity(BadInput):
    """A function is no density, for these values of its parameters."""


@dataclass(frozen=True)
class Perspective:
    generator: Formula
    entropy: Callable[[], Formula]
    weights: Point
    """Where the last distribution has no mass, the perspective is -H~ at the masses times these."""

    def at(self, masses: Point) -> Expr:
        """The masses are each 0 or positive. Cases are left open."""
        if masses[-1] != 0:
            return masses[-1] * put(self.generator, tuple(merged(mass / masses[-1]) for mass in masses[:-1]))
        weighted = [weight * mass for weight, mass in zip(self.weights, masses, strict=True)]
        total = Add(*weighted)
        return S.Zero if total == 0 else -total * put(self.entropy(), tuple(mass / total for mass in weighted))

    def is_bounded(self) -> bool:
        """Whether it is finite on each axis. Being convex, it is then at most a multiple of the total mass."""
        return all(decimals(self.at(vertex), {}, 3) != ["oo"] for vertex in vertices(len(self.weights)))

    def on(self, masses: Point, cell: Cell, x: Symbol | None = None) -> Expr:
        """The smooth form on a cell. `x` is the variable of densities."""
        masses = tuple(mass if signs.sign(mass, cell.region) else S.Zero for mass in masses)
        value = self.at(masses)
        try:
            return cell.smooth(value if x is None else Branches(x, cell)(value))
        except NotReal:
            raise Undecided("the generator has no value at one of the likelihood ratios") from None


def of_lists(perspective: Perspective, lists: Sequence[Point], cell: Cell) -> Expr:
    terms = (perspective.on(tuple(map(cell.smooth, masses)), cell) for masses in zip(*lists, strict=True))
    return _total(list(terms), cell.region)


def _total(parts: Sequence[Expr], region: Region) -> Expr:
    """The perspective is at least a linear form, so no part is -oo."""
    return oo if oo in parts else tidy(Add(*parts), region)


def _attempt(work: Callable[[], Profile], x: Symbol) -> Profile | None:
    """None if the kernel cannot find the knots. A split on a parameter goes on up."""
    with unless_split(x), effort.at_most(4 * _EFFORT):
        return work()
    return None


class Densities:
    """Densities of one variable x, each 0 outside its domain, on one cell of the parameters."""

    def __init__(self, definitions: Sequence[Definition], cell: Cell, trace: Trace, joint: bool) -> None:
        """`joint` measures may also have the mass 1 together."""
        self.joint = joint
        self.definitions, self.cell, self.trace, self.x = definitions, cell, trace, definitions[0].variable
        self.is_checked = True
        """Whether each is proved to be a density."""
        self.profiles = [self._profile(definition) for definition in definitions]
        masses = list(map(self._mass, self.profiles))
        self.is_checked &= None not in masses
        if not (joint and (None in masses or self._is_one(Add(*masses)))):
            for definition, profile, mass in zip(definitions, self.profiles, masses, strict=True):
                if mass is not None and not self._is_one(mass):
                    raise _not_normalised(definition.name, mass, self.x, profile)

    def _mass(self, profile: Profile) -> Expr | None:
        parts = []
        for piece, gap in zip(profile.pieces, profile.gaps, strict=True):
            part = integral(piece, self.x, gap)
            parts.append(oo if part is None and _divergent_end(piece, self.x, gap) is not None else part)
        return _total(parts, self.cell.region) if oo in parts or None not in parts else None

    def _is_one(self, mass: Expr) -> bool:
        return identity.is_equal(mass, S.One, self.cell.region) or not signs.sign(mass - 1, self.cell.region)

    def _profile(self, definition: Definition) -> Profile:
        x, name = self.x, definition.name

        def typed(part: Cell) -> Expr:
            return S.Zero if x in part.values else typed_value(definition, part) or S.Zero

        def signed(part: Cell) -> Expr:
            value = S.Zero if x in part.values else profile.at(x, part.region)
            if is_infinite(value) or signs.sign(value, part.region) < 0:
                fault = "infinite" if is_infinite(value) else "negative"
                raise NoDensity(say("{} is no density: it is {} at {} = {}", name, fault, x, part.sample()[x]))
            return value

        profile = Profile.of(typed, x, replace(self.cell, typed=True))
        checked = _attempt(lambda: Profile.of(signed, x, self.cell), x)
        self.is_checked &= checked is not None
        return checked or profile

    def _masses(self, part: Cell) -> Point:
        return tuple(profile.at(self.x, part.region) for profile in self.profiles)

    def divergence(self, perspective: Perspective, digits: int) -> Expr | Figure:
        """The exact value if it is proved, and else its digits."""
        x, region = self.x, self.cell.region

        def profile(value: Callable[[Point, Cell], Expr]) -> Profile:
            return Profile.of(
                lambda part: S.Zero if x in part.values else value(self._masses(part), part), x, self.cell
            )

        smooth = _attempt(lambda: profile(lambda masses, part: perspective.on(masses, part, x)), x)
        integrand = smooth or profile(lambda masses, part: substitute(perspective.at(masses), part.values))
        exact = self._exactly(smooth) if smooth else None
        if exact is not None and not region.spans:
            try:
                decimals(exact, {}, digits)
            except Undecided:  # as in exp(10^9)*(1 - erf(10^5))
                exact = None
        if exact is not None and self.is_checked:
            self.trace.step("densities", "Each density is non-negative, and its antiderivative rises by 1.")
            return exact
        if region.spans:
            what = "the integral" if exact is None else "the integral of a density"
            raise Undecided(
                f"no antiderivative was found for {what}; with values for the parameters, it is done numerically"
            )
        is_bounded = perspective.generator.form is Form.IMPLICIT and perspective.is_bounded()  # such values are slow
        stretches = [
            quadrature.Stretch(
                *gap.span(x), (piece if exact is None else S.Zero, *self._masses(self.cell.within(gap))), is_bounded
            )
            for piece, gap in zip(integrand.pieces, integrand.gaps, strict=True)
        ]
        figure = self._numerically([stretch for stretch in stretches if any(f != 0 for f in stretch.functions)], digits)
        return figure if exact is None else exact

    def _exactly(self, integrand: Profile) -> Expr | None:
        x, pieces = self.x, list(zip(integrand.pieces, integrand.gaps, strict=True))
        for gap in (gap for piece, gap in pieces if piece is oo):
            self.trace.step("closed perspective", "The perspective is oo for {} between {} and {}.", x, *gap.span(x))
            return oo
        parts = []
        for piece, gap in pieces:
            parts.append(part := integral(piece, x, gap))
            if part is None and (end := _divergent_end(piece, x, gap)) is not None:
                self.trace.step("comparison", "The integral of {} diverges at {}, by the comparison test.", piece, end)
                return oo
            if part is not None and piece != 0:
                template = "From {} to {}, the integral of {} is {}: an antiderivative was checked by differentiation."
                self.trace.step(
                    "antiderivative", template, *gap.span(x), tidy(piece, gap), tidy(part, self.cell.region)
                )
        return _total(parts, self.cell.region) if oo in parts or None not in parts else None

    def _numerically(self, stretches: Sequence[quadrature.Stretch], digits: int) -> Figure:
        digits = min(digits, quadrature.DIGITS)
        try:
            (value, error), *masses = quadrature.integrals(stretches, self.x, digits)
        except quadrature.Negative as found:
            name = self.definitions[found.function - 1].name
            raise NoDensity(say("{} is no density: it is negative at {} = {}", name, self.x, found.point)) from None
        together = self.joint and abs(sum(mass for mass, _ in masses) - 1) <= 1e-12
        for definition, profile, (mass, doubt) in zip(self.definitions, self.profiles, masses, strict=True):
            if doubt > 1e-9 * max(1, mass):
                raise Undecided(say("could not check that {} integrates to 1", definition.name))
            if abs(mass - 1) > 1e-12 + 10 * doubt and not together:
                raise _not_normalised(definition.name, quadrature.mp.nstr(mass, 13), self.x, profile)
        if not error <= max(abs(value) / 10 ** min(digits, _LEAST_DIGITS), 1e-20):
            raise Undecided("the quadrature did not converge; the integral may be infinite")
        words = "Adaptive quadrature gives the integrals, and finds that each density has the mass 1."
        self.trace.steps.append(Step("quadrature", say(words), Status.NUMERICAL))
        return estimated(arb(value), arb(error), digits)


def _divergent_end(integrand: Expr, x: Symbol, gap: Region) -> Expr | None:
    """An end near which the integrand is at least a multiple of 1/(t log t), for the distance t or its inverse."""
    for side, end in zip((-1, 1), gap.span(x), strict=True):
        if not is_infinite(end) and not gap.without(x).spans:
            with suppress(NotReal, Imprecise):
                enclose(integrand, {x: end}, PRECISIONS[0])
                continue  # it has a value there
        distance = side * x if is_infinite(end) else side * (end - x)
        scale = distance * log(distance) * (1 if is_infinite(end) else -1)
        with unless_split(x), effort.at_most(_EFFORT):
            if signs.sign(limits.limit(integrand * scale, x, gap, side), gap.without(x)) > 0:
                return end
    return None


def _not_normalised(name: str, mass: Expr | str, x: Symbol, profile: Profile) -> NoDensity:
    everywhere = 0 not in profile.pieces
    hint = (
        say("its support is the whole line unless `where` says otherwise, as in `where {} > 0`", x)
        if everywhere and mass is oo
        else None
    )
    if not isinstance(mass, str) and not mass.is_Rational and not is_infinite(mass) and not symbols_of(mass):
        return NoDensity(
            say("{} is no density: it integrates to {} (about {}), not 1", name, mass, decimals(mass, {}, 8)[0])
        )
    return NoDensity(say("{} is no density: it integrates to {}, not 1", name, mass), hint=hint)
