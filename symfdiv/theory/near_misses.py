"""What a false claim gets right: the usual slips of a hand calculation."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import groupby
from operator import mul
from typing import Any

from sympy import Expr, Symbol

from symfdiv.convex.agreement import Patch
from symfdiv.convex.profile import interval
from symfdiv.convex.trees import describe
from symfdiv.exact import identity
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import between, is_infinite
from symfdiv.exact.tidying import tidy
from symfdiv.model.conditions import TRUE, Or
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.result import Formula, Result
from symfdiv.model.sentence import Sentence, say
from symfdiv.model.terms import substitute
from symfdiv.theory.binary import calculus

Compare = Callable[[Formula, Definition], list[list[tuple[int, Patch]]]]


def near_misses(result: Result, claim: Definition, found: list[Patch], compare: Compare) -> Iterator[Sentence]:
    """`found` covers the line, in order, for one cell of the parameters."""
    if claim.size is not None or len(claim.arguments) > 1:
        return
    x = claim.variable
    case = describe(found[0].cell.without(x))
    for slip in (_right_in_part(x, found), _off_by(x, found), _unconstrained(result, claim, compare)):
        with suppress(Undecided, BadInput):
            yield from (note if case == TRUE else say("In the case {}: {}", case, note) for note in slip)


def _span(patch: Patch, x: Symbol) -> tuple[Expr, Expr]:
    return (patch.cell.values[x],) * 2 if x in patch.cell.values else patch.cell.region.span(x)


def _right_in_part(x: Symbol, found: list[Patch]) -> Iterator[Sentence]:
    stretches = []
    for right, group in groupby(found, key=lambda patch: bool(patch.agrees) and not is_infinite(patch.derived)):
        run = list(group)
        lo, hi = _span(run[0], x)[0], _span(run[-1], x)[1]
        if right and lo != hi:
            stretches.append(interval(x, lo, hi, (x in run[0].cell.values, x in run[-1].cell.values)))
    if stretches:
        yield say("The claim is right on part of the domain: for {}.", Or(*stretches))


def _off_by(x: Symbol, found: list[Patch]) -> Iterator[Sentence]:
    """The claim is the result but for its domain, an affine term or a factor."""
    finite = [patch for patch in found if x not in patch.cell.values and not is_infinite(patch.derived)]
    if not finite or any(patch.written is None or is_infinite(patch.written) for patch in finite):
        return
    last = max(finite, key=lambda patch: patch.derived != 0)
    outer, at = last.cell.region.without(x), {x: between(*_span(last, x))}
    error = last.written - last.derived
    slope = tidy(substitute(derivative(error, x), at), outer)
    offset = tidy(substitute(error - slope * x, at), outer)

    def is_claim(guess: Callable[[Expr], Any]) -> bool:
        return all(identity.is_equal(guess(patch.derived), patch.written, patch.cell.region) for patch in finite)

    if is_claim(lambda value: value):
        yield say("The formula is right inside the result's domain. What is wrong is the domain, or a single point.")
        return
    if is_claim(lambda value: value + slope * x + offset):
        template = "The claim is off by {}: where the result is finite, it is the result plus {}."
        yield say(template, "a constant" if slope == 0 else "an affine term", slope * x + offset)
        return
    lo, hi = _span(last, x)
    for point in (at[x], between(lo, at[x]), between(at[x], hi)):  # the result may vanish at some of these
        top, bottom = (tidy(substitute(part, {x: point}), outer) for part in (last.written, last.derived))
        if bottom != 0 and is_claim(partial(mul, top / bottom)):
            template = "The claim is off by a factor: it is {} times the result, where that is finite."
            yield say(template, tidy(top / bottom, outer))
            return


def _unconstrained(result: Result, claim: Definition, compare: Compare) -> Iterator[Sentence]:
    """The claim is the conjugate of the same formula with no restriction on its argument."""
    source = result.inputs[0]
    if result.verb != "conjugate" or source.size is not None or source.kind not in (Kind.GENERATOR, Kind.PLAIN):
        return
    if source.kind is Kind.PLAIN and source.domain == TRUE:
        return
    formula = calculus.conjugate(replace(source, kind=Kind.PLAIN, domain=TRUE)).formula
    if formula and all(patch.agrees for case in compare(formula, claim) for _, patch in case):
        if source.kind is Kind.GENERATOR:
            yield say(
                "The claim would be right if negative {} were allowed, but a generator is oo there.", source.variable
            )
        else:
            yield say("The claim would be right without the restriction {}.", source.domain)
