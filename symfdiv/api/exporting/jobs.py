"""A module, derived a function at a time. This runs in the worker."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace

from symfdiv.api.derive import Announce, read_operands
from symfdiv.api.exporting.checks import checked
from symfdiv.api.exporting.contents import Task, contents
from symfdiv.api.exporting.verb import Draft, Export
from symfdiv.api.request import Request
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import K
from symfdiv.render.code.functions import Function
from symfdiv.render.code.libraries import LIBRARIES
from symfdiv.render.code.module import Plan, module
from symfdiv.render.prose import Prose
from symfdiv.render.text import definition_text
from symfdiv.theory import reading, training
from symfdiv.theory.inputs import without_limit

_TITLES = {
    Kind.ENTROPY: "The loss of an entropy",
    Kind.REGULARISER: "The loss of a regulariser",
    Kind.LOSS: "A loss",
    Kind.SCORE: "A scoring rule",
    Kind.MARGIN: "A margin loss",
    Kind.GENERATOR: "The generator of an f-divergence",
    Kind.PLAIN: "A function and its conjugate",
}


def exported(announce: Announce, request: Request, to: str) -> Export:
    """Each unfinished module is announced too, so that the functions in it outlast the time limit."""
    (operand,) = request.operands
    kind = request.kind if isinstance(operand, str) else request.kind or operand.kind
    options = {"--to": to, "-k": request.k, "--as": kind}
    flags = [str(word) for pair in options.items() if pair[1] is not None for word in pair]
    for found in _plans(announce, request):
        words = ["symfdiv", "export", operand if isinstance(operand, str) else found.formulas[0], *flags]
        names = tuple(function.name for function in found.functions)
        announce(draft := Draft.of(Export(module(found, LIBRARIES[to], words), to, names, found.left_out)))
    return draft.export


def plan(announce: Announce, request: Request) -> Plan:
    *_, last = _plans(announce, request)
    return last


def _plans(announce: Announce, request: Request) -> Iterator[Plan]:
    """The plan after each function. One that cannot be written is left out, unless it is the first."""
    definition = _read(request)
    found = Plan(_TITLES[definition.kind], (definition_text(definition),), ())
    subject, waiting = textwrap.shorten(found.formulas[0], 200, placeholder=" ..."), contents(definition, request)
    while waiting:
        task = waiting.pop(0)
        announce(f"deriving the code of `{task.name}` for {subject}")
        try:
            found = _extended(found, task, definition)
        except Undecided as blocked:
            reason = Prose()(blocked.reason)
            if not found.functions:
                hint = "; a given number of classes, such as -k 3, may help" * (definition.classes == K)
                raise Undecided(f"`{task.name}` cannot be exported: {reason}{hint}") from None
            found = _without(found, [task], reason)
        yield _without(found, waiting, "the time limit ran out")


def _read(request: Request) -> Definition:
    (typed,) = read_operands(request, multiclass=False)
    definition, _ = without_limit(typed)
    if definition.kind is Kind.GENERATOR and request.kind is None:
        definition = reading.textbook(definition)
    if definition.kind is Kind.GENERATOR and definition.size == 1:
        definition = training.of_one_ratio(definition)
    return definition


def _extended(found: Plan, task: Task, definition: Definition) -> Plan:
    routine, exact = task.work()
    head = replace(exact.head, classes=definition.classes)
    function = checked(Function(task.name, task.argument, routine, head, task.summary), exact)
    formulas = dict.fromkeys((*found.formulas, definition_text(exact.head)))
    return replace(found, formulas=tuple(formulas), functions=(*found.functions, function))


def _without(found: Plan, tasks: Sequence[Task], reason: str) -> Plan:
    return replace(found, left_out=(*found.left_out, *(f"`{task.name}` is left out: {reason}." for task in tasks)))
