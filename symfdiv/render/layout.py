"""A definition as its head, its body and the clauses after `where`."""

from typing import NamedTuple

from sympy import Add, Basic, Tuple, oo

from symfdiv.model.conditions import (
    And,
    AtLeast,
    Equal,
    Greater,
    Less,
    conjuncts,
)
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.nodes import (
    Entry,
    K,
    Optimum,
    Reduction,
    Sorted,
)
from symfdiv.render.glossary import Glossary, Solution, Value
from symfdiv.render.printer import Printer


class Layout(NamedTuple):
    """A printed definition: `head = body where clauses`."""

    head: str
    body: str
    clauses: list[str]


def clause(printer: Printer, entry: Solution | Value) -> str:
    if isinstance(entry, Value):
        value = printer.table(entry.value) if isinstance(entry.value, Tuple) else printer.text(entry.value)
        return f"{printer.text(entry.name)} = {value}"
    text = printer.text(entry.name) + printer.words(" solves ") + printer.chain([Equal(entry.lhs, entry.rhs)])
    ends = [Greater(entry.name, entry.lo)] * (entry.lo != -oo) + [Less(entry.name, entry.hi)] * (entry.hi != oo)
    return text + printer.words(" for ") + printer.condition(And(*ends)) if ends else text


def layout(notation: type[Printer], definition: Definition) -> Layout:
    printer = notation(definition.size_name)
    printer.variables = {argument.symbol for argument in definition.arguments}
    size = definition.classes if definition.size is None else definition.size
    printer.size = K if definition.kind is Kind.PLAIN and size is not None and size.has(K) else size
    parts = (definition.body, definition.domain, definition.assumptions)
    glossary = Glossary(parts, definition.symbols)
    body, domain, assumptions = map(glossary.lift, parts)
    entries = glossary.entries
    printer.variables |= {entry.name for entry in entries}
    printer.sums = body.atoms(Add)
    clauses = [clause(printer, entry) for entry in entries]
    for condition in (domain, assumptions):
        clauses += printer.conjuncts(conjuncts(condition), free_index=True, grouped=False)
    clauses += [printer.limit(definition.limit)] if definition.limit else []
    clauses += _size_clause(printer, definition, Tuple(body, domain, *(part for entry in entries for part in entry)))
    names = [argument.symbol for argument in definition.arguments] + [definition.label] * bool(definition.label)
    head = f"{printer.head(definition.name)}({', '.join(map(printer.text, names))})"
    return Layout(head, printer.text(body), clauses)


def _size_clause(printer: Printer, definition: Definition, printed: Basic) -> list[str]:
    """`k = 3` or `k >= 3`, unless the highest index says so."""
    if definition.size is None:
        return []
    indices = {entry.args[1] for entry in printed.atoms(Entry, Sorted)}
    highest = max((index for index in indices if index.is_Integer), default=0)
    if not definition.size.is_Integer:
        least = definition.least_size
        return [printer.condition(AtLeast(K, least))] if least > max(2, highest + (definition.size != K)) else []
    if highest == definition.size and all(i.is_Integer for i in indices) and not printed.has(Reduction, Optimum):
        return []
    return [f"k = {definition.size + (definition.kind is Kind.GENERATOR)}"]
