"""A catalog name, with its parameters, as the definition that it stands for."""

import re

from symfdiv.catalog.entries import Entry, find, suggestion
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import BadInput, Place
from symfdiv.syntax import read_definition, read_point
from symfdiv.syntax.building.arithmetic import NowhereReal
from symfdiv.syntax.parsing.parser import parse_value
from symfdiv.syntax.tree import Tree
from symfdiv.syntax.vocabulary import FUNCTIONS

_WHERE = re.compile(r"\swhere\s")
_WORD = re.compile("[A-Za-z]+")


def entry_of(text: str) -> Entry | None:
    """The entry that a text such as `tsallis(3/2) where k = 3` names. `exp(x)` is a formula, and names none."""
    operand = _WHERE.split(text, maxsplit=1)[0]
    name, bracket, _ = operand.partition("(")
    entry = find(name) if "=" not in name else None
    is_call = entry is not None and entry.parameters and operand.rstrip().endswith(")")
    return entry if is_call or not bracket else None


def definition_of(text: str, k: int | None, kind: Kind | None, multiclass: bool, textbook: bool) -> Definition:
    operand, *clauses = _WHERE.split(text, maxsplit=1)
    name, bracket, _ = operand.partition("(")
    if (entry := entry_of(text)) is None:
        try:
            return read_definition(text, k=k, kind=kind, textbook=textbook)
        except BadInput as error:
            raise _as_catalog_error(text, operand, error) from None
    many = multiclass if k is None else k > 2
    values = _values(entry, " " * len(name) + operand[len(name) :], text) if bracket else {}
    try:
        return read_definition(_text_of(entry, many, values, clauses), k=k, kind=kind)
    except BadInput as error:
        if not (values and (isinstance(error, NowhereReal) or _is_in_conditions(entry, error.place))):
            raise
        limits = "".join(f"; at {limit} it means its limit" for limit in entry.limits)
        place = Place(text, len(name) + 1, len(operand.rstrip()) - 1)
        raise BadInput(f"{entry.name} needs {entry.admissible}{limits}", place) from None


def _as_catalog_error(text: str, operand: str, error: BadInput) -> BadInput:
    """What is wrong with the operand as a name, if it looks like one; else the parser's error."""
    name, bracket, _ = operand.partition("(")
    if not re.fullmatch(r"\s*[^\W\d][-\w ]{2,60}", name) or "=" in operand or name.strip() in FUNCTIONS:
        return error
    place = Place(text, 0, len(name.rstrip()))
    if (entry := find(name)) is not None:
        if entry.parameters:
            return BadInput(f"'{entry.name}' must stand alone, with its values in brackets", place)
        return BadInput(f"'{entry.name}' has no parameters", place) if operand.rstrip().endswith(")") else error
    if (hint := suggestion(name)) is None and (bracket or " " in name.strip() or "did you mean" in str(error.hint)):
        return error
    hint = hint or 'type its definition, such as "phi(t) = exp(-t)"'
    return BadInput(f"'{name.strip()}' is not in the catalog", place, hint)


def _is_in_conditions(entry: Entry, place: Place | None) -> bool:
    """Whether an error points into the entry's own conditions on its parameters."""
    if place is None or entry.admissible is None or entry.admissible not in place.source:
        return False
    return 0 <= place.start - place.source.index(entry.admissible) < len(entry.admissible)


def _values(entry: Entry, bracket: str, text: str) -> dict[str, str]:
    """The text of each parameter's value, given in order or by name. `bracket` keeps the positions of `text`."""
    written = parse_value(bracket)
    given = written.parts if written.type == "list" else (written,)
    values: dict[str, Tree] = {}
    for position, item in enumerate(given):
        named = item.matches("compare", "=")
        name = item.parts[0].text if named else [*entry.parameters, ""][min(position, len(entry.parameters))]
        value = item.parts[1] if named else item
        place = Place(text, item.place.start, item.place.end)
        if name not in entry.parameters or name in values:
            raise BadInput("there is no such parameter", place, f"write {entry.name}({', '.join(entry.parameters)})")
        if "k" in value.names():
            raise BadInput("k is the number of classes", place, "choose another letter")
        values[name] = value
    typed = {name: text[value.place.start : value.place.end] for name, value in values.items()}
    return {name: typed[name] for name, value in values.items() if not value.matches("NAME", name)}


def _text_of(entry: Entry, many: bool, values: dict[str, str], clauses: list[str]) -> str:
    formula = entry.multiclass if many and entry.multiclass else entry.definition
    taken = {name for value in values.values() for name in parse_value(value).names()}
    for letter in sorted(taken & set("pqautyijm") - set(entry.parameters)):  # the entry's own variables make way
        free = next(other for other in "xzsvwlnrb" if other not in {*taken, *_WORD.findall(formula)})
        formula = re.sub(rf"(?<![A-Za-z]){letter}(?![A-Za-z])", free, formula)
    said = [f"{name} = {value}" for name, value in values.items()]
    first = values.get(entry.parameters[0], "") if entry.parameters else ""
    if first and not set(parse_value(first).names()) - {"oo"} and _is_limit(entry, first):
        said = [f"{entry.parameters[0]} -> {first}", *said[1:]]
    elif entry.usual and not clauses and (not first or parse_value(first).type == "NAME"):
        said.append(entry.usual)
    elif entry.admissible:
        said.append(entry.admissible)
    said += clauses
    return f"{formula}{',' if _WHERE.search(formula) else ' where'} {', '.join(said)}" if said else formula


def _is_limit(entry: Entry, value: str) -> bool:
    (point,), _ = read_point(value)
    return not point.is_finite or any(read_point(limit)[0] == (point,) for limit in entry.limits)
