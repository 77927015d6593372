"""From a claim to the result whose status is the claim's. This runs in the worker process."""

import pickle
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from sympy import Expr, Float, Rational, S, Symbol, ceiling

from symfdiv.api.derive import Announce, derive, read_option, verb_function
from symfdiv.api.request import Request
from symfdiv.api.verifying.claim_files import Claim
from symfdiv.exact import identity, signs
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell, by_cases, leaves
from symfdiv.exact.region import EVERYWHERE, WITNESS_DRAWS, is_infinite
from symfdiv.model.conditions import And, AtLeast
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.nodes import PARAMETER_K, K
from symfdiv.model.result import Posterior, Result, Setting, step
from symfdiv.model.sentence import say
from symfdiv.model.status import Status
from symfdiv.model.terms import substitute
from symfdiv.render.markup import Format
from symfdiv.render.report import prose_for
from symfdiv.render.witness import explained
from symfdiv.syntax import read_prior
from symfdiv.theory.reading import at_setting

_ROUNDING = S(10) ** -45
"""The relative error of a constant that is known only by its digits."""


def answer(announce: Announce, claim: Claim) -> tuple[Status, str | None, bytes]:
    """The status, one line that says why, and the pickled result."""
    result = judged(claim, announce)
    prose, words = prose_for(result, Format.TEXT), [result.verdict] if result.verdict else []
    if result.witness:
        sentence, table = explained(result.witness)
        words += [] if table or isinstance(result.witness, Posterior) else [say("Witness: {}", sentence)]
    return result.status, " ".join(map(prose, words)) or None, pickle.dumps(result)


def judged(claim: Claim, announce: Announce) -> Result:
    """The claim holds as expected exactly when this result's status is `claim.expected`. Raises `BadInput`."""
    request = claim.request
    if request is None:
        raise claim.error or BadInput("the claim asks nothing")
    if claim.stated is None:
        return derive(request, announce)[0]
    if request.verb == "identify":  # a search could only fail to find the entry, but this also refutes
        return derive(replace(request, verb="equiv", operands=(*request.operands, claim.stated)), announce)[0]
    constants = read_prior(re.sub(r"^c\s*=(?!=)", "", claim.stated))
    if len(constants) != 1:
        raise BadInput(f"for {request.verb}, 'is' is the constant c alone", hint='as in is = "c = 1/2"')
    result = derive(request, announce)[0]
    derived = result.relation.c if result.relation else result.bound
    if derived is None:
        return result
    announce("checking the constant")
    try:
        return _with_constant(result, derived, _in_terms_of(result, constants[0]), request)
    except Undecided as blocked:
        return replace(result, status=Status.UNDECIDED, verdict=blocked.reason)


def _parameters(result: Result) -> list[Symbol]:
    return sorted({symbol for definition in result.inputs for symbol in definition.parameters}, key=str)


def _in_terms_of(result: Result, constant: Expr) -> Expr:
    """The constant may use the inputs' parameters, and k."""
    first, parameters = result.inputs[0], _parameters(result)
    sizes = {PARAMETER_K, Symbol(first.size_name)} - set(parameters)
    constant = substitute(constant, dict.fromkeys(sizes, first.length if result.classes is None else result.classes))
    if unknown := constant.free_symbols - {*parameters, K}:
        raise BadInput(say("the constant uses '{}', which is no parameter of the inputs", min(map(str, unknown))))
    return constant


def _with_constant(result: Result, derived: Expr, claimed: Expr, request: Request) -> Result:
    """The two are compared for all admissible parameters, and for every real k from the least."""
    noun = "least constant" if result.relation is None else "constant"
    sized = [AtLeast(K, max(d.least_size for d in result.inputs))] * (derived.has(K) or claimed.has(K))
    assumptions = And(*sized, *(definition.assumptions for definition in result.inputs))
    symbols = list(dict.fromkeys((*_parameters(result), *assumptions.free_symbols)))

    def agrees(cell: Cell) -> bool:
        if not cell.holds(assumptions):
            return True
        with suppress(NotReal):
            value = cell.smooth(claimed)
            return not isinstance(derived, Float) and identity.is_equal(cell.smooth(derived), value, cell.region)
        return False

    doubts = [leaf.cell for leaf in leaves(by_cases(agrees, symbols)) if not leaf.outcome]
    if not doubts:
        last = step("constant", "The claimed c and the derived one, {}, have the difference 0.", derived)
        return replace(result, steps=(*result.steps, last))
    for setting in _settings(doubts, symbols):
        point = Cell(EVERYWHERE, dict(setting))
        if point.holds(assumptions) and _differ(derived, claimed, point):
            if result.relation and _is_affine(result, setting, request):
                raise BadInput(say("both are affine{}, so any c serves", at_setting(setting)), hint="leave out 'is'")
            verdict = say("The claim is false{}: the {} is {}, not {}.", at_setting(setting), noun, derived, claimed)
            status = Status.REFUTED if result.status is Status.PROVED else Status.NUMERICAL
            return replace(result, status=status, verdict=verdict)
    verdict = say("The {} is {}, which agrees with {}, but there is no proof.", noun, derived, claimed)
    return replace(result, status=Status.NUMERICAL, verdict=verdict)


def _settings(cells: Sequence[Cell], symbols: Sequence[Symbol]) -> Iterator[Setting]:
    """Points of the cells, simple ones first, with k raised to a whole number."""
    for draw in WITNESS_DRAWS:
        for cell in cells:
            yield tuple((s, ceiling(value) if s == K else value) for s, value in cell.setting(symbols, draw))


def _differ(derived: Expr, claimed: Expr, cell: Cell) -> bool:
    try:
        value = cell.smooth(claimed)
    except NotReal:
        return True
    if is_infinite(value):
        return True
    if isinstance(derived, Float):
        digits = Rational(derived)
        return signs.sampled_sign((value - digits) ** 2 - (_ROUNDING * digits) ** 2, EVERYWHERE) == 1
    return bool(signs.sampled_sign(cell.smooth(derived) - value, EVERYWHERE))


def _is_affine(result: Result, setting: Setting, request: Request) -> bool:
    """Whether the second input is equivalent to 0. The relation then leaves c open."""
    second = result.inputs[1].given(dict(setting))
    prior = read_option("prior", request.options.get("prior"))
    return verb_function("equiv")(second, replace(second, body=S.Zero), prior).status is Status.PROVED
