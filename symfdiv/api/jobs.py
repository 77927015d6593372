"""What the worker process can be asked. Answers are plain data, so that the caller need not load SymPy."""

import pickle
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from symfdiv.api.derive import Announce, derive
from symfdiv.api.request import Held, Request, Signature, StepText
from symfdiv.model.definition import Definition
from symfdiv.model.errors import BadInput
from symfdiv.model.result import Result
from symfdiv.model.status import Status
from symfdiv.render.data import as_json, spellings, step_records
from symfdiv.render.markup import Format
from symfdiv.render.plain import MAX_PIECES, sympy_object, variables, written_out
from symfdiv.render.report import Value, prose_for, report
from symfdiv.syntax import read_point
from symfdiv.theory.values import values_at


def load(announce: Announce, module: str) -> None:
    import_module(f"symfdiv.api.{module}")


def rendered(result: Result, values: Sequence[Value], format: Format, steps: bool) -> str:
    return as_json(result, values, steps) if format is Format.JSON else report(result, values, format, steps)


def page(announce: Announce, request: Request, format: Format, steps: bool) -> tuple[Status, str]:
    result, values = derive(request, announce)
    return result.status, rendered(result, values, format, steps)


def hold(announce: Announce, request: Request) -> Held:
    result, _ = derive(request, announce)
    prose, formula = prose_for(result, Format.TEXT), result.formula
    return Held(
        status=result.status,
        pages={format: report(result, (), format, False) for format in (Format.TEXT, Format.MARKDOWN)},
        verdict=prose(result.verdict) if result.verdict else None,
        notes=tuple(map(prose, result.notes)),
        steps=tuple(StepText(**step) for step in step_records(result)),
        vectors=tuple(definition.variable.name for definition in result.inputs),
        derived=pickle.dumps(result),
        signature=_signature(formula.shown) if formula else Signature(),
        **(
            {"form": formula.form.value, "kind": formula.shown.kind.value, **spellings(formula.shown)}
            if formula
            else {}
        ),
    )


def _signature(shown: Definition) -> Signature:
    first, *others = shown.arguments
    return Signature(first.probability, first.size is None and not others, shown.label is not None)


def render(announce: Announce, derived: bytes, format: Format, steps: bool) -> str:
    announce("writing out the result")
    return rendered(pickle.loads(derived), (), format, steps)


def evaluate(announce: Announce, derived: bytes, points: Sequence[str], digits: int) -> list[str | list[str]]:
    announce("evaluating the result")
    formula = pickle.loads(derived).formula
    return [values_at(formula, *read_point(at), digits) for at in points]


def to_sympy(announce: Announce, derived: bytes) -> tuple[Any, list[Any]]:
    """The formula and its variables."""
    announce("writing out the result")
    formula = pickle.loads(derived).formula
    written = written_out(formula)
    if written is None:
        raise BadInput(f"only a closed form, with a given k and at most {MAX_PIECES} pieces, converts to SymPy")
    plain = list(map(sympy_object, written)) if isinstance(written, list) else sympy_object(written)
    return plain, variables(formula.shown)
