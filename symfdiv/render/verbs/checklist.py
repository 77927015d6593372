"""Checked claims as a page: a line a claim, under its file, and then the counts. It needs no SymPy."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from symfdiv.render.markup import Format, escape

_COUNTS = {"ok": "as expected", "FAIL": "with the opposite status", "BAD": "bad", "OPEN": "without a proof"}


class Line(NamedTuple):
    file: str
    title: str | None
    mark: str
    """`ok`, `FAIL`, `BAD` or `OPEN`."""
    status: str
    name: str
    remark: str
    page: str
    """The answer in full, already set in the format, or nothing."""


def one_line(words: str) -> str:
    """Users' words without line breaks, and without the control characters that a terminal would obey."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in " ".join(words.split()))


def parts(lines: Iterable[Line], format: Format) -> Iterator[str]:
    def words(text: str) -> str:
        return escape(one_line(text), format)

    counts: Counter[str] = Counter()
    for (file, title), group in groupby(lines, key=lambda line: (line.file, line.title)):
        heading = words(f"{title} ({file})" if title else file)
        yield {
            Format.TEXT: heading,
            Format.MARKDOWN: f"### {heading}\n",
            Format.LATEX: f"\\subsection*{{{heading}}}\n\\begin{{description}}\\raggedright",
        }[format]
        for line in group:
            counts[line.mark] += 1
            yield _item(line._replace(name=words(line.name), remark=words(line.remark)), format)
        yield "\\end{description}\n" if format is Format.LATEX else ""
    total = counts.total()
    tally = ", ".join(f"{counts[mark]} {meaning}" for mark, meaning in _COUNTS.items() if counts[mark])
    yield f"{total} claim{'s' * (total != 1)}: {tally}"


def _item(line: Line, format: Format) -> str:
    words = f"{line.name}: {line.remark}" if line.remark else line.name
    if format is Format.TEXT:
        first, page = f"  {line.mark:<4}  {line.status:<9}  {words}", textwrap.indent(line.page, " " * 8)
    elif format is Format.MARKDOWN:
        first, page = f"- **{line.mark}** ({line.status}) {words}", textwrap.indent(f"\n{line.page}\n", "  ")
    else:
        first, page = f"\\item[{line.mark}] ({line.status}) {words}", f"\n{line.page}"
    return f"{first}\n{page}" if line.page else first
