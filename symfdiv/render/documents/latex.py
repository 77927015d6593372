"""A document as LaTeX. A fragment needs only amsmath and amssymb, and has no file beside it."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from symfdiv.render.documents.blocks import Block, Display, Document, Figure, Heading, Paragraph, Steps, Table, Text
from symfdiv.render.escaping import latex_words
from symfdiv.render.formulas.width import LINE, width
from symfdiv.render.markup import Span

_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=1in]{geometry}
\usepackage{amsmath,amssymb,graphicx}
\begin{document}"""
_OPENING = r"""\par\begingroup
\raggedright\setlength{\parskip}{4pt plus 1pt}%
% What is still too wide for its line is scaled to fit with graphicx, and otherwise set in smaller type.
\def\retry#1#2{\ifdim\wd0>\linewidth\setbox0=\hbox{#1{\tabcolsep=.6em #2}}\fi}%
\def\fit#1{\leavevmode{\setbox0=\hbox{#1}\ifdefined\resizebox\retry{\resizebox{\linewidth}{!}}{#1}\else
  \retry\small{#1}\retry\footnotesize{#1}\retry\scriptsize{#1}\retry\tiny{#1}\fi\box0}}%"""
_SURE_TO_FIT = 22
"""The width in letters of a formula that fits in any column."""
_EM = 0.56
"""The width of a letter of mathematics."""
_GAP = 2.2
"""Letters between two columns."""
_NARROW = 18
"""The most letters in a column that is not the wide one."""
_LINES = 9
"""In one piece of a table. A page may end between two pieces."""


class _Page(NamedTuple):
    sections: tuple[str, str]
    line: int
    """Its width in letters."""


def write(document: Document) -> str:
    title = f"\\begin{{center}}\\LARGE {_text(document.title)}\\end{{center}}"
    return "\n".join((_PREAMBLE, _body(title, document, _Page(("section", "subsubsection"), 84)), r"\end{document}"))


def fragment(document: Document) -> str:
    body = _body(f"\\section*{{{_text(document.title)}}}", document, _Page(("subsection", "subsubsection"), LINE - 1))
    return f"% For \\input. It needs amsmath and amssymb, and uses graphicx if that is loaded.\n{body}"


def _body(title: str, document: Document, page: _Page) -> str:
    blocks = filter(None, (_block(block, page) for block in document.blocks))
    return "\n\n".join((f"{_OPENING}\n{title}", *blocks, r"\par\endgroup"))


def _fitted(latex: str, display: bool, sure: float = _SURE_TO_FIT) -> str:
    formula = f"$\\displaystyle {latex}$" if display else f"${latex}$"
    return formula if width(latex) <= sure else f"\\fit{{{formula}}}"


def _display(latex: str) -> str:
    return f"\\[ {latex if width(latex) <= _SURE_TO_FIT else _fitted(latex, True)} \\]"


def _text(text: Text) -> str:
    return "".join(
        latex_words(span) if isinstance(span, str) else _display(span.source) if span.display else f"${span.source}$"
        for span in text.spans
    )


def _block(block: Block, page: _Page) -> str:
    match block:
        case Heading(text, level, remark):
            aside = f"\\quad{{\\normalfont\\small\\itshape {latex_words(remark)}}}" * bool(remark)
            return f"\\{page.sections[level - 1]}*{{{_text(text)}{aside}}}"
        case Paragraph(text, lead):
            return f"\\emph{{{latex_words(lead)}:}} {_text(text)}" if lead else _text(text)
        case Display(text) if text.formula:
            return f"\\nopagebreak{{\\centering{_fitted(text.formula, True)}\\par}}\\smallskip"
        case Display(text):
            return _text(text)
        case Table():
            return _table(block, page.line)
        case Steps():
            lines = []
            for opening, start, items in block.runs():
                lines += [_text(opening) + "\\nopagebreak"] if opening else []
                if items:
                    lines.append(f"\\begin{{enumerate}}\\setcounter{{enumi}}{{{start - 1}}}\\itemsep=0pt")
                    lines += [f"\\item \\emph{{{latex_words(rule)}.}} {_text(text)}" for rule, text in items]
                    lines.append("\\end{enumerate}")
            return "\n".join(lines)
        case Figure(sketch, caption):
            from symfdiv.render.documents.picture import pictures

            return f"\\begin{{center}}\n{pictures(sketch)}\\par\\nopagebreak\n{_text(caption)}\n\\end{{center}}"


def _letters(cell: Text) -> float:
    return sum(_length(span) if isinstance(span, str) else width(span.source) for span in cell.spans)


def _length(words: str) -> float:
    return sum(0.9 if letter.isascii() and letter not in "mw" and not letter.isupper() else 1.6 for letter in words)


def _longest_word(cell: Text) -> float:
    lengths = (map(_length, re.split(r"(?<=[ -])", s)) if isinstance(s, str) else [width(s.source)] for s in cell.spans)
    return max(chain.from_iterable(lengths), default=0)


def _sizes(table: Table, line: int) -> list[float]:
    """The columns' widths in letters. Where the line is short, those that can wrap the most give way first."""
    columns = list(zip(*table.rows, strict=True))
    sizes = [0.5 + max(map(_letters, column)) for column in columns]
    least = [0.5 + min(max(map(_longest_word, column)), _NARROW + 4) for column in columns]
    room = line - _GAP * (len(columns) - 1)
    if table.wide is not None:
        sizes = [max(low, min(size, _NARROW)) for size, low in zip(sizes, least, strict=True)]
        sizes[table.wide] += room - sum(sizes)
        return sizes
    for n in sorted(range(len(sizes)), key=lambda n: least[n] - sizes[n]):
        sizes[n] = max(least[n], sizes[n] - max(0, sum(sizes) - room))
    return sizes


def _cell(cell: Text) -> str:
    def written(span: Span) -> str:
        return latex_words(span) if isinstance(span, str) else _fitted(span.source, span.display, sure=6)

    return "\\raggedright " + "".join(map(written, cell.spans))


def _row(row: Sequence[Text], wide: int | None, room: float) -> str:
    """A formula that is too wide for its column gets a line of its own, across the table."""
    cells = list(map(_cell, row))
    if wide is None or not row[wide].formula or _letters(row[wide]) <= room:
        return " & ".join(cells) + " \\tabularnewline"
    across, cells[wide] = cells[wide].replace("raggedright", "centering", 1), ""
    line = f"\\multicolumn{{{len(row)}}}{{@{{}}p{{\\linewidth}}@{{}}}}{{{across}}}"
    return f"{' & '.join(cells)} \\tabularnewline\n{line} \\tabularnewline"


def _table(table: Table, line: int) -> str:
    """Tables with the same columns, which join up. Unlike longtable they need no package, and work in two columns."""
    sizes = _sizes(table, line)
    columns, room = [f"p{{{_EM * size:.1f}em}}" for size in sizes], sizes[table.wide or 0]
    if table.wide is not None:
        taken = sum(round(_EM * size, 1) for n, size in enumerate(sizes) if n != table.wide)
        columns[table.wide] = f"p{{\\dimexpr\\linewidth-{taken:.1f}em-{2 * len(sizes) - 2}\\tabcolsep\\relax}}"
    pieces: list[list[str]] = []
    lines = _LINES
    for number, row in enumerate(table.rows):
        text = _row(row, table.wide, room)
        height = 1 + text.count("\\\\") + text.count("\\multicolumn")
        if lines + height > _LINES and number != 1:
            pieces.append([])
            lines = 0
        lines += height
        above, below = "\\hline\\noalign{\\vskip4pt}" * (number < 2), "\\hline" * (number == len(table.rows) - 1)
        pieces[-1].append(f"{above}{text}\\noalign{{\\vskip{8 if height > 1 else 4}pt}}{below}")
    opening = f"\\begin{{tabular}}{{@{{}}{''.join(columns)}@{{}}}}"
    tabulars = ("\n".join((opening, *piece, "\\end{tabular}")) for piece in pieces)
    joined = "\\par\\nointerlineskip\\vskip-\\parskip\n".join(
        t if table.wide is not None else f"\\fit{{{t}}}" for t in tabulars
    )
    return f"\\medskip\n{joined}\\par\\medskip"
