"""A definition as its head, its body and the clauses after `where`."""

from typing import NamedTuple

from sympy import Add, Basic, Symbol, Tuple, oo

from symfdiv.model.bounds import as_bound, least_whole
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
    PARAMETER_K,
    Entry,
    K,
    Optimum,
    Reduction,
    Sorted,
)
from symfdiv.render.formulas.bounds import condensed
from symfdiv.render.formulas.cases import coverage
from symfdiv.render.formulas.glossary import Glossary, Solution, Value
from symfdiv.render.formulas.notation import GREEK
from symfdiv.render.formulas.printer import Printer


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


def layout(printer: Printer, definition: Definition, sized: bool = True) -> Layout:
    """Unless `sized`, the number of classes is left to the text around it."""
    printer.variables = {argument.symbol for argument in definition.arguments}
    size = definition.classes if definition.size is None else definition.size
    printer.size = K if definition.kind is Kind.PLAIN and size is not None and size.has(K) else size
    parts = (definition.body, And(definition.domain, *coverage(definition)), definition.assumptions)
    glossary = Glossary(parts, {*definition.symbols, Symbol(definition.size_name)})
    body, domain, assumptions = map(glossary.lift, parts)
    entries = glossary.entries
    printer.variables |= {entry.name for entry in entries}
    printer.names = {symbol.name for symbol in definition.symbols}
    printer.sums = body.atoms(Add)
    clauses = [clause(printer, entry) for entry in entries]
    conditions = condensed((*conjuncts(domain), *conjuncts(assumptions)), definition.size)
    counts = [part for part in conditions if isinstance(part, AtLeast | Greater) and part.lhs == K and as_bound(part)]
    clauses += printer.conjuncts([part for part in conditions if part not in counts], free_index=True, grouped=False)
    clauses += [printer.limit(definition.limit)] if definition.limit else []
    text, least = printer.text(body), max([definition.least_size, *map(least_whole, counts)])
    printed = Tuple(body, *conditions, *(part for entry in entries for part in entry))
    clauses += _size_clauses(printer, definition, printed, least) if sized else []
    names = [argument.symbol for argument in definition.arguments] + [definition.label] * bool(definition.label)
    lists = (", ".join(map(printer.text, part)) for part in (names, _undeclared(definition)) if part)
    return Layout(f"{printer.head(definition.name)}({'; '.join(lists)})", text, clauses)


def _undeclared(definition: Definition) -> list[Symbol]:
    """The parameters that the head must list, because neither their names nor `where` show what they are."""
    conditions = [part.free_symbols for part in conjuncts(And(definition.domain, definition.assumptions))]
    used = definition.body.free_symbols
    constant = definition.variable not in used.union(*conditions)

    def is_evident(symbol: Symbol) -> bool:
        stem, assumed = symbol.name.partition("_")[0], symbol in used and any(symbol in part for part in conditions)
        if symbol == PARAMETER_K:
            return definition.size is None and not constant and (assumed or definition.kind is Kind.PLAIN)
        if symbol.name == "E" or (symbol.name == "K" and definition.size is not None):
            return assumed and symbol.name == "K"  # else they could be the constant e and the number of classes
        if symbol.name in ("e", "pi"):
            return assumed and {symbol} in conditions
        return assumed or stem in GREEK or stem == "ustar" or (len(stem) == 1 and not (constant and stem in "xtuvyzpq"))

    shown = used.union(*conditions)
    return [symbol for symbol in definition.parameters if symbol in shown and symbol != K and not is_evident(symbol)]


def _size_clauses(printer: Printer, definition: Definition, printed: Basic, least: int) -> list[str]:
    """`k = 3`, `k >= 3` or `x in R^n`, unless the indices say so."""
    size, vector = definition.size, definition.variable
    if size is None:
        return []
    indices = {entry.args[1] for entry in printed.atoms(Entry, Sorted) if entry.args[0] == vector}
    highest = max((index for index in indices if index.is_Integer), default=0)
    literal = all(index.is_Integer for index in indices)
    in_simplex = definition.arguments[0].probability and size == K and definition.size_name == K.name
    member = printer.member(printer.text(vector), None if in_simplex else size)
    if size.is_Integer:
        if highest == size and literal and not printed.has(Reduction, Optimum):
            return []
        return [member if printed.has(PARAMETER_K) else f"k = {size + (definition.kind is Kind.GENERATOR)}"]
    stated = least > max(2, highest + (size != K))
    unnamed = definition.size_name != K.name and not any(limit is not None and limit.has(K) for limit in printer.limits)
    unclear = unnamed and (stated or literal or printed.has(K))
    unclear |= definition.kind is Kind.PLAIN and (not indices or size != K)
    return [member] * unclear + [printer.condition(AtLeast(K, least))] * (stated or (literal and not unclear))
