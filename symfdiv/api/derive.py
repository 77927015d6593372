"""From a request to a result: read, derive, check, rename and evaluate."""

import textwrap
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from typing import Any

from symfdiv.api.given import Given
from symfdiv.api.names import renamed
from symfdiv.api.request import Operand, Printed, Request
from symfdiv.catalog import resolve
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.result import Result
from symfdiv.model.sentence import say
from symfdiv.model.status import Status
from symfdiv.render.report import Value
from symfdiv.render.text import definition_text
from symfdiv.syntax import from_sympy, read_claim, read_definition, read_matrix, read_names, read_point, read_prior
from symfdiv.theory.reading import textbook
from symfdiv.theory.values import values_at
from symfdiv.theory.zero_weights import without_zero_weights

Announce = Callable[[str], None]

# Each verb's module, and what the verb does.
_VERBS = {
    "conjugate": ("theory.calculus", "deriving the conjugate of"),
    "derivative": ("theory.calculus", "differentiating"),
    "perspective": ("theory.calculus", "deriving the perspective of"),
    "entropy": ("theory.entropy", "deriving the entropy of"),
    "loss": ("theory.loss", "deriving the loss of"),
    "predict": ("theory.loss", "deriving the prediction of"),
    "score": ("theory.score", "deriving the scoring rule of"),
    "link": ("theory.link", "deriving the link of"),
    "divergence": ("theory.divergence", "deriving the generator of"),
    "margin": ("theory.margin", "deriving a margin loss for"),
    "regret": ("theory.regret", "deriving the psi-transform of"),
    "equiv": ("theory.equivalence", "comparing"),
    "calibrated": ("theory.calibration", "deciding the calibration of"),
    "proper": ("theory.proper", "deciding the properness of"),
    "bound": ("theory.bound", "comparing the divergences of"),
    "identify": ("api.identify", "searching the catalog for"),
}
_TEXTBOOK = ("conjugate", "derivative", "perspective")
"""The verbs to which `f(x)` is a plain function, and not a generator."""


def verb_function(verb: str) -> Callable[..., Result]:
    """The function that derives a verb's result. Its module is imported now, so a command loads only what it uses."""
    return getattr(import_module(f"symfdiv.{_VERBS[verb][0]}"), verb)


def derive(request: Request, announce: Announce) -> tuple[Result, list[Value]]:
    options = {name: read_option(name, value) for name, value in request.options.items()}
    definitions = read_operands(request, multiclass=len(options.get("costs") or ()) > 2)
    names = {} if request.names is None else read_names(request.names)
    points = [read_point(text) for text in request.at]
    _, activity = _VERBS[request.verb]
    subject = " and ".join(textwrap.shorten(definition_text(d), 200, placeholder=" ...") for d in definitions)
    announce(f"{activity} {subject}")
    result = Result(Status.UNDECIDED, tuple(definitions), definitions[0].classes)
    try:
        if request.verb in _TEXTBOOK and request.kind is None and isinstance(request.operands[0], str):
            definitions = [textbook(definitions[0])]
            result = replace(result, inputs=tuple(definitions), classes=definitions[0].classes)
        result = without_zero_weights(verb_function(request.verb)(*definitions, **options))
        if result.formula and request.check is not None:
            from symfdiv.theory.check import check

            announce(f"checking the claim, after {activity} {subject}")
            claim = read_claim(_text(request.check), result.formula.shown, definitions[0].classes)
            result = check(result, claim)
    except Undecided as blocked:
        result = replace(result, status=Status.UNDECIDED, verdict=blocked.reason)
    result = renamed(_with_caveats(result), names)
    values = []
    for text, (point, setting) in zip(request.at, points, strict=True):
        if result.formula is None:
            break
        where = textwrap.shorten(text.replace(",", ", "), 60, placeholder=" ...")
        announce(f"evaluating the result at {where}")
        try:
            values.append(Value(text, values_at(result.formula, point, setting, request.digits)))
        except Undecided as blocked:
            values.append(Value(text, None))
            result = replace(result, status=Status.UNDECIDED, verdict=say("no value at {}: {}", where, blocked.reason))
    announce("writing out the result")
    return result, values


def _with_caveats(result: Result) -> Result:
    """A numerical result names each kind of step that has no proof."""
    sampled = {step.rule: step.sentence for step in result.steps if step.status is not Status.PROVED}
    return replace(result, notes=(*result.notes, *sampled.values())) if result.status is Status.NUMERICAL else result


def read_operands(request: Request, multiclass: bool) -> list[Definition]:
    """A catalog name with a binary and a multiclass meaning follows the other operand, or the costs."""
    if request.kind is not None and request.kind not in list(Kind):
        raise BadInput(say("unknown kind '{}'", request.kind), hint=f"the kinds are {', '.join(Kind)}")
    kind = None if request.kind is None else Kind(request.kind)
    definitions = [_read(operand, request.k, kind, textbook=request.verb in _TEXTBOOK) for operand in request.operands]
    if multiclass or (len(definitions) > 1 and any(d.classes not in (None, 2) for d in definitions)):
        return [
            _read(operand, request.k, kind, multiclass=True) if definition.classes == 2 else definition
            for operand, definition in zip(request.operands, definitions, strict=True)
        ]
    return definitions


def _read(operand: Operand, k: int | None = None, kind: Kind | None = None, **reading: bool) -> Definition:
    if isinstance(operand, Printed):
        return read_definition(operand.text, k=k, kind=kind or Kind(operand.kind))
    if isinstance(operand, Given):
        size = operand.k if k is None else k
        return from_sympy(
            operand.expr, *operand.variables, kind=kind or Kind(operand.kind), where=operand.where, k=size
        )
    return resolve(operand, k=k, kind=kind, **reading)


def _text(operand: Operand) -> str:
    if isinstance(operand, Given):
        return definition_text(_read(operand))
    return operand.text if isinstance(operand, Printed) else operand


def read_option(name: str, value: Any) -> Any:
    if name == "costs" and value is not None:
        return read_matrix(value)
    if name == "g" and value is not None:
        return read_definition(_text(value), kind=Kind.PLAIN)
    return read_prior(value) if name == "prior" and value is not None else value
