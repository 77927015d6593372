"""A result as a page: the input as it was read, the answer, its evidence and its status."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sympy import Symbol

from symfdiv.model.conditions import And, AtLeast, AtMost
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.nodes import Entry, K, Sorted
from symfdiv.model.result import Relation, Result, Step
from symfdiv.model.sentence import Sentence, say
from symfdiv.model.status import Status
from symfdiv.model.terms import fresh
from symfdiv.render.formulas.notation import Piece
from symfdiv.render.formulas.printer import Printer
from symfdiv.render.markup import Format, Row, escape, page
from symfdiv.render.prose import Assignment, Prose, joined
from symfdiv.render.witness import explained

_KINDS = {
    Kind.ENTROPY: "entropy",
    Kind.REGULARISER: "regulariser",
    Kind.LOSS: "loss",
    Kind.SCORE: "scoring rule",
    Kind.MARGIN: "binary margin loss",
    Kind.GENERATOR: "generator",
    Kind.PLAIN: "function",
}


class Value(NamedTuple):
    """The digits at a point, as the user typed it. None where they could not be found."""

    at: str
    digits: str | list[str] | None


class Statement(NamedTuple):
    """A labelled sentence, with a displayed definition or a table of slots."""

    label: str
    sentence: Sentence | None = None
    definition: Definition | None = None
    table: Sequence[Sequence[Any]] = ()


def prose_for(result: Result, format: Format) -> Prose:
    definitions = (result.formula.shown,) if result.formula else result.inputs
    return Prose(format, definitions[0].size_name if definitions else K.name)


def report(result: Result, values: Sequence[Value], format: Format, steps: bool) -> str:
    return page(list(rows_of(result, values, prose_for(result, format), steps)), format)


def rows_of(result: Result, values: Sequence[Value], prose: Prose, steps: bool) -> Iterator[Row]:
    for label, sentence, definition, table in statements(result, values):
        own = prose if definition is None else Prose(prose.format, definition.size_name)
        words, display = own(sentence) if sentence else "", prose.definition(definition) if definition else ""
        yield Row(label, words, display, [[prose.cell(cell) for cell in row] for row in table])
    if steps and result.steps:
        items = [f"{escape(rule_of(step), prose.format)}. {prose(step.sentence)}" for step in result.steps]
        yield Row("steps", items=items)
    form = f" ({result.formula.form} form)" if result.formula and not result.claim else ""
    yield Row("status", result.status + form)


def rule_of(step: Step) -> str:
    rule = step.rule if step.status is Status.PROVED else f"{step.rule} ({step.status})"
    return rule[:1].upper() + rule[1:]


def statements(result: Result, values: Sequence[Value] = ()) -> Iterator[Statement]:
    """All that a result says, but for its steps and its status."""
    shown = [result.formula.shown] if result.formula else []
    labels = ("first", "second") if len(result.inputs) == 2 and not shown else ("input",) * len(result.inputs)
    if result.groups and len(result.inputs) > 1:
        labels = tuple(f"input {n + 1}" for n in range(len(result.inputs)))
    for label, definition in (*zip(labels, result.inputs, strict=True), *(("result", d) for d in shown)):
        yield Statement(label, described(definition), definition)
    for note in (*_notation((*result.inputs, *shown)), *result.notes):
        yield Statement("note", note)
    for value in values:
        yield Statement("value", _value(value, shown[0]))
    if result.claim:
        yield Statement("claim", definition=result.claim)
    if result.verdict:
        yield Statement("reason" if result.status is Status.UNDECIDED else "verdict", result.verdict)
    if result.relation:
        yield Statement("relation", _relation(result.relation, result.inputs))
    if result.matches:
        words = "the input is {} times the match, plus an affine term with the constants {} and {}:"
        yield Statement("matches", say(words, *_constants(result.inputs)), table=list(_matches(result)))
    if result.witness:
        sentence, table = explained(result.witness)
        yield Statement("witness", sentence, table=table)


def kind_of(definition: Definition) -> str:
    return _KINDS[definition.kind]


def described(definition: Definition) -> Sentence:
    """The kind, the set that the arguments come from, and the number of classes."""
    parts = [_ambient(argument, definition.kind) for argument in definition.arguments]
    parts += [say("the class {}", definition.label)] if definition.label else []
    classes = definition.classes
    if any(size is not None and size.has(K) for size in (classes, definition.size)):
        count = say(", for every {}", AtLeast(K, definition.least_size))
    else:
        count = say("") if classes is None or definition.size is None else say(", with {} classes", str(classes))
    return say("{} of {}{}", kind_of(definition), joined(parts, " and "), count)


def _ambient(argument: Argument, kind: Kind) -> Sentence:
    symbol, size = argument.symbol, argument.size
    if argument.probability:
        if size is None:
            return say("the probability {} of class 1, for {}", symbol, And(AtMost(0, symbol), AtMost(symbol, 1)))
        return say("{} in the simplex", symbol)
    if size is None:
        return say("{}", AtLeast(symbol, 0)) if kind is Kind.GENERATOR else say("a real {}", symbol)
    member = say("{}", lambda printer: printer.member(printer.text(symbol), size))
    if kind is Kind.GENERATOR:
        return say("{} with {}", member, AtLeast(Entry(symbol, fresh("i j", [symbol])), 0))
    return say("the scores {}", member) if kind is Kind.LOSS else member


def _notation(definitions: Sequence[Definition]) -> Iterator[Sentence]:
    parts = [part for definition in definitions for part in (definition.body, definition.domain)]
    for vector in sorted({node.args[0] for part in parts for node in part.atoms(Sorted)}, key=str):
        index = fresh("i j", [vector])
        yield say("{} is the {}-th largest entry of {}.", Sorted(vector, index), index, vector)


def _value(value: Value, shown: Definition) -> Sentence:
    if value.digits is None:
        return say("at {}: not found", value.at)
    if isinstance(value.digits, str):
        return say("at {}: {}", value.at, [value.digits])
    numbers = joined([say("{}", [digits]) for digits in value.digits], ", ")
    labels = say(" for {} from 1 to {}", shown.label, str(len(value.digits))) if shown.label else say("")
    return say("at {}: {}{}", value.at, numbers, labels)


def _matches(result: Result) -> Iterator[list[object]]:
    skipped = int(len(result.inputs) == 1)
    yield ["input", "match", "between", *_constants(result.inputs), "status"][skipped:]
    for match in result.matches:
        found = match.relation
        yield [str(match.input), match.name, found.between, found.c, found.a, found.b, match.status][skipped:]


def _constants(inputs: Sequence[Definition]) -> list[Symbol]:
    """Names for the c, a and b of a relation that no parameter has, nor the variable of a related function."""
    taken = {symbol for definition in inputs for symbol in definition.parameters}
    taken |= {definition.variable for definition in inputs if definition.kind in (Kind.GENERATOR, Kind.PLAIN)}
    return [fresh(names, taken) for names in ("c lambda kappa", "a v w", "b d beta")]


def _relation(relation: Relation, inputs: Sequence[Definition]) -> Sentence:
    c, a, b = _constants(inputs)
    entropies = relation.between == "entropies"
    own = [d.variable for d in inputs if not entropies or d.kind in (Kind.ENTROPY, Kind.REGULARISER)]
    taken = [c, a, b, *(symbol for definition in inputs for symbol in definition.parameters)]
    point = fresh(" ".join([*map(str, own), "p q" if entropies else "x z"]), taken)
    letter = "H" if entropies else "f"

    def equation(printer: Printer) -> str:
        first, second = (printer.name(f"{letter}_{n}") for n in (1, 2))
        scaled = printer.quotient([printer.piece(c), Piece(second)], []).text
        return f"{first} = {scaled} + {printer.pairing(printer.text(a), printer.text(point))} + {printer.text(b)}"

    names = (c, a if isinstance(relation.a, tuple) else Entry(a, Symbol("i")), b)
    values = (relation.c, relation.a, relation.b)
    constants = [Assignment(name, value) for name, value in zip(names, values, strict=True)]
    return say("{} between the {}, with {}, {} and {}", equation, relation.between, *constants)
