"""A result as JSON. Numbers are strings that SymPy reads."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from sympy import Basic

from symfdiv.model.definition import Definition
from symfdiv.model.nodes import K, Optimum, Root
from symfdiv.model.result import Relation, Result, Witness
from symfdiv.model.status import Status
from symfdiv.render.latex import definition_latex
from symfdiv.render.markup import Format, record
from symfdiv.render.plain import sympy_text, variables, written_out
from symfdiv.render.report import Value, prose_for
from symfdiv.render.text import definition_text


def as_json(result: Result, values: Sequence[Value], steps: bool) -> str:
    prose = prose_for(result, Format.TEXT)
    data: dict[str, Any] = {
        "classes": _classes(result),
        "values": [{"at": value.at, "value": value.digits} for value in values],
        "steps": step_records(result) if steps else [],
        "inputs": [{"kind": definition.kind, **spellings(definition)} for definition in result.inputs],
        "notes": [prose(note) for note in result.notes],
    }
    if formula := result.formula:
        names = [symbol.name for symbol in variables(formula.shown)]
        data |= {"form": formula.form, "variables": names, "sympy": _plain(written_out(formula))}
        data |= spellings(formula.shown)
    if result.claim:
        data["claim"] = spellings(result.claim)
    if result.verdict:
        data["reason" if result.status is Status.UNDECIDED else "verdict"] = prose(result.verdict)
    if result.relation:
        data["relation"] = _record(result.relation)
    if result.bound is not None:
        data["c"] = None if result.bound.has(Optimum, Root) else _plain(result.bound)
    if result.groups:
        data["matches"] = [{**vars(match), "relation": _record(match.relation)} for match in result.matches]
        data["groups"] = result.groups
    if result.witness:
        data["witness"] = _record(result.witness)
    return record(result.status, **data)


def spellings(definition: Definition) -> dict[str, str]:
    return {"text": definition_text(definition), "latex": definition_latex(definition)}


def step_records(result: Result) -> list[dict[str, str]]:
    text, latex = prose_for(result, Format.TEXT), prose_for(result, Format.LATEX)
    return [
        {"rule": step.rule, "text": text(step.sentence), "latex": latex(step.sentence), "status": step.status}
        for step in result.steps
    ]


def _classes(result: Result) -> int | str | None:
    if result.classes is None:
        return None
    return int(result.classes) if result.classes.is_Integer else K.name


def _record(value: Relation | Witness) -> dict[str, Any]:
    data = {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    data["parameters"] = {name.name: sympy_text(number) for name, number in getattr(value, "parameters", ())} or None
    return {key: entry for key, entry in data.items() if entry is not None}


def _plain(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return [_plain(entry) for entry in value]
    return sympy_text(value) if isinstance(value, Basic) else value
