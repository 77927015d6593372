"""A document as plain text."""

import textwrap
from itertools import zip_longest

from symfdiv.render.documents.blocks import Block, Display, Document, Heading, Paragraph, Steps, Table

_WIDTH = 100
_NARROW = 28
"""The widest that a column may be, beside a wide one."""
_LEAST = 12
"""A table that is too wide wraps its widest columns, down to this."""
_GAP = "  "


def write(document: Document) -> str:
    blocks = (_underlined(document.title.plain, "="), *map(_block, document.blocks))
    return "\n\n".join(filter(None, blocks))


def _underlined(title: str, sign: str) -> str:
    return f"{title}\n{sign * min(len(title), _WIDTH)}"


def _wrapped(text: str, room: int) -> list[str]:
    return textwrap.wrap(text, room, break_long_words=False, break_on_hyphens=False) or [""]


def _hanging(opening: str, text: str) -> str:
    return opening + f"\n{' ' * len(opening)}".join(_wrapped(text, _WIDTH - len(opening)))


def _block(block: Block) -> str:
    match block:
        case Heading(text, level, remark):
            title = f"{text.plain} ({remark})" if remark else text.plain
            return _underlined(title, "-") if level == 1 else f"# {title}"
        case Paragraph(text, lead):
            return _hanging("", f"{lead}: {text.plain}" if lead else text.plain)
        case Display(text):  # on one line, so that it can be pasted into another command
            return f"    {text.plain}"
        case Table():
            return _table(block)
        case Steps():
            lines = []
            for opening, first, items in block.runs():
                lines += [_hanging("", opening.plain)] if opening else []
                lines += [_hanging(f"{n:>3}. ", f"{rule}. {text.plain}") for n, (rule, text) in enumerate(items, first)]
            return "\n".join(lines)
    return ""


def _table(table: Table) -> str:
    cells = [[cell.plain for cell in row] for row in table.rows]
    rooms = [max(map(len, column)) for column in zip(*cells, strict=True)]
    if table.wide is None:
        while sum(rooms) + len(_GAP) * (len(rooms) - 1) > _WIDTH and max(rooms) > _LEAST:
            rooms[rooms.index(max(rooms))] -= 1
    else:
        rooms = [room if n == table.wide else min(room, _NARROW) for n, room in enumerate(rooms)]
        rooms[table.wide] = max(_NARROW, _WIDTH - sum(rooms) + rooms[table.wide] - len(_GAP) * (len(rooms) - 1))
    rows = [list(zip_longest(*map(_wrapped, row, rooms), fillvalue="")) for row in cells]
    lines = [line for row in rows for line in row]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(len(rows[0]), tuple("-" * width for width in widths))
    return "\n".join(_GAP.join(map(str.ljust, line, widths)).rstrip() for line in lines)
