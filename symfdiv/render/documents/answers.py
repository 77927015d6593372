"""A result as a part of a report."""

import pickle
import re
from collections.abc import Iterator
from dataclasses import replace

from sympy import Integer, oo

from symfdiv.model.conditions import FALSE, TRUE, And, AtLeast, Equal, Greater, conjuncts
from symfdiv.model.definition import Definition
from symfdiv.model.nodes import Cases
from symfdiv.model.result import Form, Result
from symfdiv.model.sentence import Sentence, say
from symfdiv.model.status import Status
from symfdiv.model.terms import substitute
from symfdiv.render.documents.blocks import Block, Display, Item, Paragraph, Table, Text, listed, words
from symfdiv.render.documents.parts import Part
from symfdiv.render.formulas.width import LINE, width
from symfdiv.render.latex import definition_latex
from symfdiv.render.markup import Format, Math, Span
from symfdiv.render.prose import Assignment, Prose, joined
from symfdiv.render.report import Statement, prose_for, rule_of, statements
from symfdiv.render.text import definition_text
from symfdiv.theory.finding import Finding

_MOST_ROWS = 8
"""Of a formula in a summary."""
_PAGE_ROWS, _PAGE_WIDTH = 22, 2.2 * LINE
"""A formula with more rows, or more letters in a row, could not be read on a page."""
_OMITTED = "(a formula that is too long for a page; the plain-text report has it)"
_STRICTNESS = re.compile(r"The rule is ([^:]*strictly[^:]*):")


def text_of(sentence: Sentence, size_name: str = "k") -> Text:
    plain, spans = Prose(Format.TEXT, size_name)(sentence), Prose(Format.LATEX, size_name).spans(sentence)
    return Text(plain, tuple(map(_printable, spans)))


def _printable(span: Span) -> Span:
    is_huge = isinstance(span, Math) and (span.source.count("\\\\") > _PAGE_ROWS or width(span.source) > _PAGE_WIDTH)
    return _OMITTED if is_huge else span


def formula_of(definition: Definition, context: Definition | None = None) -> Text:
    """What the context has said, its assumptions and its number of classes, is not said again."""
    if context is not None:
        said = set(conjuncts(context.assumptions))
        own = And(*(part for part in conjuncts(definition.assumptions) if part not in said))
        definition = replace(definition, assumptions=own)
    plain, latex = definition_text(definition, context is None), definition_latex(definition, sized=context is None)
    return Text(plain, (_printable(Math(latex, display=True)),))


def part_of(title: str, result: Result, context: Definition | None = None) -> Part:
    """With a `context`, the result is about that definition, which is not shown again."""
    size_name, derived = prose_for(result, Format.TEXT).size_name, pickle.dumps(result)
    if context and result.formula and result.verb in _AS_PRINTED:
        shown = _AS_PRINTED[result.verb](result.formula.shown)
        result = replace(result, formula=replace(result.formula, shown=shown))
    said = [statement for statement in statements(result) if context is None or statement.label != "input"]
    said = _without_echoes(said) if result.claim and result.formula and result.status is Status.PROVED else said
    said.sort(key=lambda statement: statement.label == "note")
    blocks = tuple(block for statement in said for block in _blocks(statement, size_name, context))
    notes = [statement.sentence for statement in said if statement.label in ("note", "reason") and statement.sentence]
    steps = (Item(rule_of(step) * (step.rule != "case"), text_of(step.sentence, size_name)) for step in result.steps)
    answer = _answer(result, size_name, context)
    answer, long_formula = (words("a long formula, given below"), answer) if _is_long(answer) else (answer, None)
    remarks = tuple(text_of(note, size_name) for note in notes)
    return Part(title, result.status, answer, blocks, remarks, tuple(steps), derived, long_formula)


def _without_echoes(said: list[Statement]) -> list[Statement]:
    """A proved claim needs no verdict, and the result beside it only if that is another formula."""
    result, claim = (next(s for s in said if s.label == label) for label in ("result", "claim"))
    kept = [statement for statement in said if statement.label != "verdict"]
    if not (result.definition and claim.definition and result.definition.body == claim.definition.body):
        return kept
    return [s._replace(sentence=result.sentence) if s is claim else s for s in kept if s is not result]


def _for_first_class(shown: Definition) -> Definition:
    """Of two probabilities that each have their own formula, an author gives the first."""
    if shown.size != 2 or not shown.body.has(Equal(shown.label, 1)):
        return shown
    return replace(shown, name=f"{shown.name}_1", label=None, body=substitute(shown.body, {shown.label: Integer(1)}))


def _where_finite(shown: Definition) -> Definition:
    """A derivative without its infinite value at 0."""
    u, body = shown.variable, shown.body
    if not (isinstance(body, Cases) and body.args[:2] == (-oo, Equal(u, 0)) and shown.domain == AtLeast(u, 0)):
        return shown
    return replace(shown, body=Cases(*body.args[2:]), domain=Greater(u, 0))


_AS_PRINTED = {"predict": _for_first_class, "derivative": _where_finite}


def _blocks(statement: Statement, size_name: str, context: Definition | None) -> Iterator[Block]:
    label, sentence, definition, table = statement
    if sentence and not (definition and context):
        text = text_of(sentence, definition.size_name if definition else size_name)
        yield Paragraph(text, "" if label == "verdict" else label.capitalize())
    elif not sentence:
        yield Paragraph(Text(), label.capitalize())
    if definition:
        yield Display(formula_of(definition, context))
    if table:
        yield Table([[text_of(say("{}", cell), size_name) for cell in row] for row in table])


def _is_long(answer: Text) -> bool:
    return answer.spans == (_OMITTED,) or (answer.formula or "").count("\\\\") >= _MOST_ROWS


def _answer(result: Result, size_name: str, context: Definition | None) -> Text:
    if result.status is Status.UNDECIDED:
        return words("not found")
    if result.formula:
        if result.formula.form is Form.VARIATIONAL:
            return words("an optimisation problem, with no closed form")
        return formula_of(result.formula.shown, context)
    if result.verb == "identify":
        return listed((words(match.name) for match in result.matches), ", ") if result.matches else words("none")
    return text_of(_yes_or_no(result), size_name)


def _yes_or_no(result: Result) -> Sentence:
    if isinstance(result, Finding):
        if result.holds == FALSE:
            is_general = result.verb != "convex" or not result.inputs[0].parameters
            return say("none" if result.verb == "separation" else "no" if is_general else "not always")
        answer = say("yes") if result.value is None else say("{}", result.value)
        return answer if result.holds == TRUE else say("{} for {}", answer, result.holds)
    if result.status is not Status.REFUTED:
        strictness = _STRICTNESS.match(result.verdict.template) if result.verdict else None
        return say("yes" if not strictness else "yes, not strictly" if "not" in strictness[1] else "yes, strictly")
    if result.verb == "margin":
        return say("none")
    setting = result.witness.parameters if result.witness else ()
    return say("not for {}", joined([Assignment(*pair) for pair in setting], ", ")) if setting else say("no")
