"""Catalog entries as pages: a list by kind, or one entry in full. It needs no SymPy."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import groupby

from symfdiv.render.markup import Format, Row, escape, page

HEADINGS = {
    "entropy": "Entropies",
    "margin": "Margin losses",
    "loss": "Multiclass losses",
    "score": "Scoring rules",
    "generator": "Generators",
}
_KINDS = {"margin": "binary margin loss", "loss": "multiclass loss", "score": "scoring rule"}


@dataclass(frozen=True)
class Card:
    """A catalog entry, in writing."""

    name: str
    title: str
    kind: str
    """`entropy`, `margin`, `loss`, `score` or `generator`."""
    definition: str
    """With the conditions on its parameters. Every verb reads it as it reads the name."""
    multiclass: str | None
    """What the name means for more than two classes, where that differs."""
    aliases: tuple[str, ...]
    parameters: tuple[str, ...]
    admissible: str | None
    """The values that the parameters may be given."""
    limits: tuple[str, ...]
    """Further values of the parameter, at which the definition means its limit."""

    @property
    def signature(self) -> str:
        return f"{self.name}({', '.join(self.parameters)})" if self.parameters else self.name


Typeset = dict[str, str]
"""The LaTeX of each definition."""


def as_json(cards: Sequence[Card]) -> str:
    return json.dumps({"entries": [asdict(card) for card in cards]})


def _code(text: str, format: Format) -> str:
    if format is Format.LATEX:
        return f"\\texttt{{{escape(text, format)}}}"
    return f"`{text}`" if format is Format.MARKDOWN else text


def _codes(texts: Sequence[str], format: Format) -> str:
    return ", ".join(_code(text, format) for text in texts)


def in_full(card: Card, format: Format, typeset: Typeset) -> str:
    rows = [Row("name", f"{_code(card.signature, format)}: {escape(card.title, format)}")]
    rows += [Row("aliases", _codes(card.aliases, format))] if card.aliases else []
    rows.append(Row("kind", _KINDS.get(card.kind, card.kind)))
    rows.append(Row("formula", display=typeset.get(card.definition, card.definition)))
    if card.multiclass:
        rows.append(Row("or", "with more than two classes", typeset.get(card.multiclass, card.multiclass)))
    if card.admissible:
        limits = f"; the limit at {' and at '.join(card.limits)}" if card.limits else ""
        rows.append(Row("values", _code(card.admissible, format) + limits))
    return page(rows, format)


def listed(cards: Sequence[Card], format: Format, typeset: Typeset) -> str:
    """Markdown gives each definition as it is typed, since GitHub's tables break on typeset cases."""
    width = max(len(card.signature) for card in cards)
    sections = []
    for kind, group in groupby(cards, key=lambda card: card.kind):
        if format is Format.TEXT:
            lines = [HEADINGS[kind], *(line for card in group for line in _text(card, width))]
        elif format is Format.MARKDOWN:
            head = [f"## {HEADINGS[kind]}", "", "| name | what it is | definition | aliases |", "|---|---|---|---|"]
            lines = [*head, *map(_markdown, group)]
        else:
            lines = [f"\\subsection*{{{HEADINGS[kind]}}}", *(line for card in group for line in _latex(card, typeset))]
        sections.append("\n".join(lines))
    return "\n\n".join(sections)


def _text(card: Card, width: int) -> Iterator[str]:
    yield f"  {card.signature:<{width}}  {card.definition}"
    if card.multiclass:
        yield f"  {'  with k > 2':<{width}}  {card.multiclass}"
    if card.aliases:
        yield f"  {'':<{width}}  (also {', '.join(card.aliases)})"


def _markdown(card: Card) -> str:
    definition = f"`{card.definition}`"
    definition += f"; with k > 2, `{card.multiclass}`" if card.multiclass else ""
    definition += f"; the limit at {' and at '.join(card.limits)}" if card.limits else ""
    cells = f"`{card.signature}`", card.title, definition, _codes(card.aliases, Format.MARKDOWN)
    return f"| {' | '.join(cells)} |"


def _latex(card: Card, typeset: Typeset) -> Iterator[str]:
    names = _codes((card.signature, *card.aliases), Format.LATEX)
    yield f"\n{{\\raggedright\\noindent\\emph{{{escape(card.title, Format.LATEX)}:}} {names}\\par}}\\nopagebreak"
    yield f"\\noindent\\[\n{typeset[card.definition]}\n\\]"
    if card.multiclass:
        yield f"and, with more than two classes,\n\\[\n{typeset[card.multiclass]}\n\\]"
