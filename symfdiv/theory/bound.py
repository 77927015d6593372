"""The least c with D_f <= c D_g for all pairs of distributions."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from sympy import Expr, Float, S, Symbol, oo

from symfdiv.convex.profile import Profile
from symfdiv.convex.reading import HALF_LINE
from symfdiv.convex.writing import Written, written
from symfdiv.exact import effort, identity
from symfdiv.exact.cells import Cell, Leaf
from symfdiv.exact.digits import decimals
from symfdiv.exact.region import EVERYWHERE, is_infinite
from symfdiv.exact.tidying import tidy
from symfdiv.model.conditions import TRUE, Equal
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Cases, Root
from symfdiv.model.result import Result, Unbounded
from symfdiv.model.sentence import say
from symfdiv.model.status import Status
from symfdiv.model.terms import fresh, substitute, unname
from symfdiv.theory.binary.entropy import entropy_of, generator_of
from symfdiv.theory.binary.ratios import NAMES, Floor, Ratios
from symfdiv.theory.binary.scalars import as_scalar
from symfdiv.theory.derivation import Analysis, Trace, analyse, formula_of, new_symbol
from symfdiv.theory.inputs import apart, without_limit
from symfdiv.theory.reading import at_setting, read_convex, refusal_on, require_kind, two_classes

_DIGITS = 50
"""Of a constant that has no closed form."""
_EFFORT = 120_000
"""For a formula in the parameters. A supremum serves in its place."""


def bound(first: Definition, second: Definition) -> Result:
    (first, notes), (second, more) = without_limit(first), without_limit(second)
    for definition in (first, second):
        require_kind(definition, "bound")
    inputs = apart(two_classes(first, "`bound`"), two_classes(second, "`bound`"))
    result = _bound(inputs, new_symbol("u x", *inputs))
    return replace(result, notes=(*notes, *more, *result.notes), verb="bound")


def _bound(inputs: tuple[Definition, ...], u: Symbol) -> Result:
    def ask(question: Callable[[Ratios], object]) -> Analysis:
        def work(cell: Cell, trace: Trace) -> object:
            f, g = (_generator(*named, u, cell, trace) for named in zip(inputs, NAMES, strict=True))
            return question(Ratios(f, g, cell, trace))

        return analyse(inputs, work)

    def constant(find: Callable[[Ratios], Expr]) -> Result:
        return _proved(ask(lambda ratios: Written(c := find(ratios), TRUE, c)), u)

    escapes = ask(Ratios.unbounded)
    if escapes.cases:
        return _refuted(escapes, min(escapes.cases, key=lambda leaf: len(leaf.cell.values)), u)
    if not any(definition.parameters for definition in inputs):
        return constant(Ratios.largest)
    with suppress(Undecided), effort.at_most(_EFFORT):
        return constant(Ratios.largest)
    return constant(Ratios.supremum)


def _refuted(analysis: Analysis, leaf: Leaf[Floor], u: Symbol) -> Result:
    if analysis.result().status is not Status.PROVED:
        raise Undecided("the ratio seems unbounded, but a generator was not proved to be convex")
    values, floor = leaf.cell.sample(0), leaf.outcome
    setting = tuple(sorted(values.items(), key=str))
    at, other, quotient = (tidy(substitute(x, values), EVERYWHERE) for x in (floor.u, floor.v, floor.quotient))
    return analysis.result(
        status=Status.REFUTED,
        verdict=say("No multiple of the second divergence bounds the first{}.", at_setting(setting)),
        witness=Unbounded((at, other), u, quotient, parameters=setting),
    )


def _proved(analysis: Analysis, u: Symbol) -> Result:
    shown = formula_of(analysis, Definition(Kind.PLAIN, "c", (Argument(u),), S.Zero)).shown.body
    c = unname(shown)
    digits = Float(decimals(c, {}, _DIGITS)[0], _DIGITS) if not (c.is_Rational or c.free_symbols) else None
    words = (
        "For all pairs of distributions, the first divergence is at most c times the second. The least such c is {}{}."
    )
    verdict = say(words, shown, "" if digits is None else say(" (about {})", Float(digits, 6)))
    return analysis.result(verdict=verdict, bound=digits if digits is not None and c.has(Root) else c)


def _generator(definition: Definition, name: Symbol, u: Symbol, cell: Cell, trace: Trace) -> Profile:
    """A generator that vanishes at 1."""
    trace.step("generator", "Let {} be the generator of {}.", name, definition)
    if definition.kind is not Kind.GENERATOR:
        entropy = entropy_of(definition, fresh("p eta", {u, *(span[0] for span in cell.region.spans)}), cell, trace)
        f = generator_of(entropy, u, (S.Half, S.Half), cell, trace)
        part = written(f, oo, HALF_LINE)
        shown = Equal(name, Cases(part.body, part.domain, oo))
        trace.note("With the uniform prior, {} induces the generator {}.", definition.name, shown)
        return f
    f = read_convex(as_scalar(definition), cell, trace).renamed(u)
    if is_infinite(level := f.at(S.One)):
        raise refusal_on(cell, say("{} is infinite at 1, so it defines no divergence", definition.name))
    if identity.is_zero(level, cell.region):
        return f
    trace.note("{} is subtracted from {}, so that it vanishes at 1.", tidy(level, cell.region), name)
    return f.mapped(lambda value: value if is_infinite(value) else value - level)
