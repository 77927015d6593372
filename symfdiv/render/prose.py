"""Sentences: words in the format's own escaping, with mathematics between its delimiters."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from string import Formatter
from typing import Any, NamedTuple

from sympy import Basic, Symbol, Tuple

from symfdiv.model.conditions import Condition
from symfdiv.model.definition import Definition
from symfdiv.model.errors import BadInput
from symfdiv.model.nodes import Binder, ForAll, Given, Named
from symfdiv.model.sentence import Sentence, say
from symfdiv.render.formulas.glossary import Glossary
from symfdiv.render.formulas.layout import clause
from symfdiv.render.formulas.notation import GREEK
from symfdiv.render.formulas.printer import Printer
from symfdiv.render.formulas.rows import ended
from symfdiv.render.formulas.width import LINE, width
from symfdiv.render.latex import definition_latex, fitted, in_rows
from symfdiv.render.markup import Format, Math, Span, typeset
from symfdiv.render.text import TextPrinter, definition_text

_ITEM = LINE - 5
"""The width of a line in a list."""
_LETTER = re.compile(r"(?<![^ ])(-?[Hfgck]|-\d+|-?oo)(?=[ ,.:;(]|$)")
"""A letter, an infinity or a negative number that stands among words, as in "its entropy is H"."""
_NAME = re.compile(r"([A-Za-z]+)(_?[0-9])?[*'~]?")
"""That of a function, such as H or phi_2, which is set as mathematics."""


class Assignment(NamedTuple):
    """A slot that reads `name = value`, where the value may be a point."""

    name: Symbol
    value: Any


def joined(sentences: Sequence[Any], separator: str) -> Sentence:
    return say(separator.join(["{}"] * len(sentences)), *sentences)


@dataclass(frozen=True)
class Prose:
    """Sets sentences in one format. A slot may also be a function that asks the printer for its notation."""

    format: Format = Format.TEXT
    size_name: str = "k"

    def __call__(self, sentence: Sentence) -> str:
        return typeset(self.spans(sentence), self.format)

    def spans(self, sentence: Sentence) -> list[Span]:
        """The sentence, followed by what its roots and abbreviations stand for."""
        # A sentence may state an equation in x and then use its root, which keeps the name x.
        terms = (term for term in _terms(sentence) if term.has(Binder, ForAll, Given, Named))
        glossary = Glossary(terms, [Symbol(self.size_name)])
        spans = [span for span in self._fill(sentence, glossary) if span != ""]
        if entries := glossary.entries:
            last = spans[-1]
            stop = "." * (isinstance(last, str) and last.endswith("."))
            spans[-1] = last.removesuffix(".") if isinstance(last, str) else last
            for count, entry in enumerate(entries):
                spans += [", " if count else ", where ", self._math(partial(clause, entry=entry))]
            spans.append(stop)
        return _merged(spans)

    def cell(self, slot: Any) -> str:
        """An entry of a table, which cannot hold a display."""
        spans = self.spans(say("{}", slot))
        return typeset((span if isinstance(span, str) else Math(span.source) for span in spans), self.format)

    def definition(self, definition: Definition, display: bool = True, line: float = LINE) -> str:
        if self.format is Format.TEXT:
            return definition_text(definition)
        return definition_latex(definition, display, line=line)

    def _math(self, write: Callable[[Printer], str]) -> Math:
        """In LaTeX, a formula of several rows, or one that fills the line, is displayed."""
        if self.format is Format.TEXT:
            return Math(write(TextPrinter(self.size_name)))
        text = fitted(write, self.size_name, _ITEM).strip()
        text = in_rows(text, _ITEM - 2) if self.format is Format.LATEX else text
        return Math(text, self.format is Format.LATEX and ("\\\\" in text or width(text) > _ITEM - 7))

    def _letter(self, word: str) -> Math:
        return Math(word if self.format is Format.TEXT else word.replace("oo", "\\infty"))

    def _fill(self, slot: Any, glossary: Glossary) -> Iterator[Span]:
        if isinstance(slot, Sentence):
            position = 0
            for words, field, _, _ in Formatter().parse(slot.template):
                yield from (self._letter(part) if n % 2 else part for n, part in enumerate(_LETTER.split(words)))
                if field is not None:
                    yield from self._fill(slot.slots[int(field or position)], glossary)
                    position += 1
        elif isinstance(slot, Definition):
            yield self._math(lambda _: self.definition(slot, self.format is Format.LATEX, _ITEM))
        elif isinstance(slot, Basic | tuple | list) or callable(slot):
            yield self._math(lambda printer: _mathematics(slot, printer, glossary))
        elif isinstance(slot, str) and (name := _NAME.fullmatch(slot)) and (len(name[1]) == 1 or name[1] in GREEK):
            yield self._math(lambda printer: printer.head(slot))
        else:
            yield str(slot)


def _merged(spans: Iterable[Span]) -> list[Span]:
    """With neighbouring words as one span, and the punctuation after a display inside it."""
    merged: list[Span] = []
    for span in spans:
        last = merged[-1] if merged else None
        if isinstance(span, str) and isinstance(last, str):
            merged[-1] = last + span
        elif isinstance(span, str) and isinstance(last, Math) and last.display and span.startswith(tuple(".,;:")):
            merged[-1:] = [Math(ended(last.source, span[0]), True), span[1:]]
        elif isinstance(span, str) and span.startswith(")") and _is_call(merged[-3:]):
            name, _, argument = merged[-3:]
            merged[-3:] = [Math(f"{name[0]}({argument[0]})"), span[1:]]
        elif span != "":
            merged.append(span)
    return merged


def _is_call(spans: Sequence[Span]) -> bool:
    """Whether they are a function, a bracket and its argument, which are then set as one formula."""
    return len(spans) == 3 and spans[1] == "(" and all(isinstance(s, Math) and not s.display for s in spans[::2])


def _mathematics(slot: Any, printer: Printer, glossary: Glossary) -> str:
    if isinstance(slot, Assignment):
        return " = ".join(_mathematics(side, printer, glossary) for side in slot)
    if isinstance(slot, tuple | list | Tuple):
        entries = ", ".join(_mathematics(entry, printer, glossary) for entry in slot)
        return entries if len(slot) == 1 else printer.bracket(entries)
    if isinstance(slot, Basic):
        printer.names |= {symbol.name for symbol in slot.free_symbols}
    if isinstance(slot, Condition):
        return printer.condition(glossary.lift(slot), free_index=True)
    if isinstance(slot, Basic):
        return printer.script(slot) if slot.is_Rational else printer.text(glossary.lift(slot))
    return slot(printer) if callable(slot) else printer.decimal(str(slot)).text


def _terms(slot: Any) -> Iterator[Basic]:
    if isinstance(slot, Basic):
        yield slot
    elif isinstance(slot, Sentence | tuple | list):
        for inner in slot.slots if isinstance(slot, Sentence) else slot:
            yield from _terms(inner)


def spelt_out(error: BadInput) -> BadInput:
    """The same error, with its mathematics written as users type it."""
    prose = Prose()
    return BadInput(prose(error.message), error.place, error.hint and prose(error.hint))
