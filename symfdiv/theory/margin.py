"""A convex margin loss that induces a given generator (Nguyen, Wainwright and Jordan, 2009).

With Psi(b) = f*(-b) and its fixed point u*, phi(t) is Psi(g(u* + t)) for t >= 0 and g(u* - t) for t < 0. Only a
symmetric generator, f(u) = u f(1/u), has such a loss.
"""

from dataclasses import dataclass, replace

from sympy import Expr, Integer, S, Symbol, oo

from symfdiv.convex.convexity import graph
from symfdiv.convex.profile import Profile
from symfdiv.convex.reading import profile_of
from symfdiv.convex.slopes import slopes
from symfdiv.convex.support import Support
from symfdiv.convex.writing import Written, written
from symfdiv.exact import identity, signs
from symfdiv.exact.cells import Cell
from symfdiv.exact.derivative import is_affine
from symfdiv.exact.region import WITNESS_DRAWS, between, is_infinite
from symfdiv.exact.tidying import tidy
from symfdiv.model.conditions import AtLeast, Equal, Greater
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.result import Mismatch, Result, Step
from symfdiv.model.sentence import Sentence, say
from symfdiv.model.status import Status
from symfdiv.model.terms import fresh, substitute
from symfdiv.theory.binary.entropy import entropy_of, generator_of
from symfdiv.theory.binary.scalars import as_scalar, is_symmetric
from symfdiv.theory.derivation import Trace, analyse, formula_of, new_symbol
from symfdiv.theory.exponents import with_named_exponents
from symfdiv.theory.inputs import apart, verb, without_limit
from symfdiv.theory.reading import read_convex, refusal_on, require_convex, require_kind, through_entropy, two_classes

USTAR = Symbol("ustar")
_PSI = Symbol("Psi")


@dataclass(frozen=True)
class Asymmetry:
    reason: Sentence
    witness: Mismatch


@verb
def margin(definition: Definition, g: Definition | None = None) -> Result:
    require_kind(definition, "margin")
    definition = two_classes(definition, "a margin loss")
    x = Symbol("x")
    g = without_limit(g)[0] if g else Definition(Kind.PLAIN, "g", (Argument(x),), x)
    if g.size is not None:
        raise BadInput("g must be a function of one variable")
    definition, g = apart(definition, g)
    try:
        return with_named_exponents(definition, lambda general: _margin(general, g))
    except Undecided as blocked:
        return through_entropy(definition, lambda entropy: _margin(entropy, g), blocked)


def _margin(definition: Definition, g: Definition) -> Result:
    t, u = new_symbol("t s", definition, g), new_symbol("u v", definition, g)

    def work(cell: Cell, trace: Trace) -> Written | Asymmetry:
        if definition.kind is Kind.GENERATOR:
            f = read_convex(as_scalar(definition), cell, trace).renamed(u)
        else:
            entropy = entropy_of(definition, new_symbol("p eta", definition, g), cell, trace, onward=True)
            f = generator_of(entropy, u, None, cell, trace)
        symmetric = f if is_symmetric(definition) else _symmetrised(f, cell, trace)
        if isinstance(symmetric, Asymmetry):
            return symmetric
        if is_infinite(symmetric.at(S.One)):
            raise refusal_on(cell, "the entropy is -oo between the vertices, so it has no margin loss")
        phi = _loss(symmetric, g, t, cell, trace)
        if is_affine(g.body, g.variable):
            template = "{} is convex with -1 among its slopes at {}, and g is affine. So the loss is convex."
            trace.step("convexity", template, _PSI, USTAR)
        else:
            require_convex(phi, "the loss that this g gives", trace, hint="choose another g; g(x) = x always serves")
        return written(phi)

    analysis = analyse((definition, g.given({USTAR: g.variable})), work)
    convention = say("The generator is that of the joint measures.")
    analysis = replace(analysis, inputs=analysis.inputs[:1], notes=(convention, *analysis.notes))
    for leaf in analysis.cases:
        if isinstance(leaf.outcome, Asymmetry):
            return analysis.result(status=Status.REFUTED, verdict=leaf.outcome.reason, witness=leaf.outcome.witness)
    head = Definition(Kind.MARGIN, "phi", (Argument(t),), S.Zero, classes=Integer(2))
    return analysis.result(formula=formula_of(analysis, head))


def _symmetrised(f: Profile, cell: Cell, trace: Trace) -> Profile | Asymmetry:
    """f plus the multiple of u - 1 that makes it symmetric. The ratio (f(u) - u f(1/u))/(u - 1) must be constant."""
    u, region = f.x, cell.region

    def ratio(part: Cell) -> Expr:
        if not part.holds(Greater(u, 1)):
            return -oo
        here, there = f.along(u, part), f.along(1 / u, part)
        if is_infinite(here) or is_infinite(there):
            return -oo if here == there else oo
        return (here - part.smooth(u) * there) / part.smooth(u - 1)

    ratios = Profile.of(ratio, u, cell)
    places = [(gap, piece) for gap, piece in zip(ratios.gaps, ratios.pieces, strict=True) if piece is not -oo]
    places += [
        (region.within(u, k, k), value) for k, value in zip(ratios.knots, ratios.values, strict=True) if value is oo
    ]
    start = between(*places[0][0].span(u)) if places and places[0][1] is not oo else None
    constant = (
        S.Zero if start is None or identity.is_zero(places[0][1], places[0][0]) else tidy(ratios.at(start), region)
    )
    for gap, piece in places:
        if piece is oo or not identity.is_equal(piece, constant, gap):
            return _asymmetry(ratios, gap.span(u), start, cell)
    if constant == 0:
        trace.step("symmetry", "f({}) equals {} times f({}), so a margin loss exists.", u, u, 1 / u)
        return f
    trace.note("Adding {} to the generator makes it symmetric, and changes no divergence.", -constant / 2 * (u - 1))
    trace.steps.append(Step("symmetry", trace.notes[-1]))
    return Profile.of(lambda part: part.smooth(f.along(u, part) - constant / 2 * (u - 1)), u, cell).tidied()


def _asymmetry(ratios: Profile, span: tuple[Expr, Expr], start: Expr | None, cell: Cell) -> Asymmetry:
    u = ratios.x
    for draw in WITNESS_DRAWS:
        setting = cell.region.sample(draw)
        fixed, (lo, hi) = ratios.given(setting), (substitute(end, setting) for end in span)
        values = cell.setting(sorted(cell.sample(), key=str), draw)
        point = lo
        for _ in range(6):
            point = point if lo == hi else between(point, hi)
            if fixed.at(point) is oo:
                reason = say(
                    "No margin loss induces this generator: it is finite at only one of {} and {},"
                    " and a margin loss treats the two classes alike.",
                    point,
                    1 / point,
                )
                return Asymmetry(reason, Mismatch((point, 1 / point), parameters=values))
            first = substitute(start, setting)
            pair = [tidy(fixed.at(at), fixed.region) for at in (first, point)]
            if signs.known_sign(pair[0] - pair[1], fixed.region):
                template = (
                    "No margin loss induces this generator. That would need f({}) - {}*f({}) to be a multiple of {},"
                    " but their ratio is {} at {} and {} at {}."
                )
                reason = say(template, u, u, 1 / u, u - 1, pair[0], Equal(u, first), pair[1], Equal(u, point))
                return Asymmetry(reason, Mismatch((first, point), parameters=values))
    raise Undecided("cannot tell whether the generator is symmetric")


def _loss(f: Profile, g: Definition, t: Symbol, cell: Cell, trace: Trace) -> Profile:
    b = fresh("b beta", {f.x, *cell.sample()})
    support = Support(graph(f, convex=True), b, cell.region)
    psi = Profile.of(lambda part: support.value.along(-b, part), b, cell).tidied()
    fixed = tidy(-f.at(S.One) / 2, cell.region)
    shown = written(psi)
    mirrored = Definition(Kind.PLAIN, "Psi", (Argument(b),), shown.body, domain=shown.domain)
    trace.step("conjugate", "{} is the conjugate of f at {}: {}.", _PSI, -b, mirrored)
    template = "By symmetry f(1)/2 is a slope of f at 1, so {} has the fixed point {}."
    trace.step("fixed point", template, _PSI, Equal(USTAR, fixed))
    outer = _admissible(g.given({USTAR: fixed}), fixed, cell, trace)

    def work(part: Cell) -> Expr:
        if part.holds(AtLeast(t, 0)):
            return psi.at(outer.along(fixed + t, part), part.region)
        return outer.along(fixed - t, part)

    template = "With {}, the loss is {} of g({}) for {}, and g({}) otherwise."
    trace.step("margin loss", template, g, _PSI, fixed + t, AtLeast(t, 0), fixed - t)
    return Profile.of(work, t, cell).tidied()


def _admissible(g: Definition, fixed: Expr, cell: Cell, trace: Trace) -> Profile:
    """g on [u*, oo), where it must be finite and convex, start at u*, and rise from there."""
    x = fresh(f"{g.variable} x", cell.sample())
    whole = profile_of(g, cell).renamed(x)
    profile = Profile.of(lambda part: whole.along(x, part) if part.holds(AtLeast(x, fixed)) else oo, x, cell).merged()
    if not identity.is_equal(profile.at(fixed), fixed, cell.region):
        message = say(
            "g must fix {}, but its value there is {}", Equal(USTAR, fixed), tidy(profile.at(fixed), cell.region)
        )
        raise BadInput(message, hint="g may use `ustar`, as in g(x) = ustar + exp(x - ustar) - 1")
    if profile.pieces[-1] is oo:
        raise BadInput(say("g must be finite for every {}", AtLeast(x, fixed)))
    require_convex(profile, "g", trace)
    if signs.sign(slopes(profile).least.at(fixed), cell.region) <= 0:
        raise BadInput(say("g must have a positive slope at {}", Equal(USTAR, fixed)))
    return profile
