"""A document, in no particular format."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from symfdiv.render.markup import Math, Span
from symfdiv.render.verbs.checklist import one_line

if TYPE_CHECKING:
    from symfdiv.render.plots.shapes import Sketch


@dataclass(frozen=True)
class Text:
    """Words and mathematics: as a terminal prints them, and as spans whose mathematics is LaTeX."""

    plain: str = ""
    spans: tuple[Span, ...] = field(default=(), repr=False)

    def __add__(self, other: "Text | str") -> "Text":
        other = Text(other, (other,)) if isinstance(other, str) else other
        return Text(self.plain + other.plain, self.spans + other.spans)

    def __str__(self) -> str:
        return self.plain

    def __bool__(self) -> bool:
        return bool(self.plain)

    @property
    def formula(self) -> str | None:
        """The LaTeX, if the text is one formula and nothing else."""
        return self.spans[0].source if len(self.spans) == 1 and isinstance(self.spans[0], Math) else None


def words(text: str) -> Text:
    return Text() + one_line(text)


def listed(items: Iterable[Text], last: str = " and ") -> Text:
    *rest, total = items
    for count, item in enumerate(reversed(rest)):
        total = item + (", " if count else last) + total
    return total


class Heading(NamedTuple):
    text: Text
    level: int = 1
    """1 or 2."""
    remark: str = ""


class Paragraph(NamedTuple):
    text: Text
    lead: str = ""


class Display(NamedTuple):
    text: Text


class Table(NamedTuple):
    rows: Sequence[Sequence[Text]]
    """The first is the header."""
    wide: int | None = None
    """The column that takes whatever room the others leave."""


class Item(NamedTuple):
    """A step. One with no `rule` opens a case, and has no number."""

    rule: str
    text: Text


class Steps(NamedTuple):
    items: Sequence[Item]

    def runs(self) -> list[tuple[Text | None, int, list[Item]]]:
        """For each case: its opening, the number of its first step, and its steps."""
        runs: list[tuple[Text | None, int, list[Item]]] = []
        count = 1
        for item in self.items:
            if not item.rule or not runs:
                runs.append((None if item.rule else item.text, count, []))
            if item.rule:
                runs[-1][2].append(item)
                count += 1
        return runs


class Figure(NamedTuple):
    sketch: "Sketch"
    caption: Text


Block = Heading | Paragraph | Display | Table | Steps | Figure


class Document(NamedTuple):
    title: Text
    blocks: Sequence[Block]
