"""LaTeX mathematics in several rows, aligned at the left."""

import re
from collections.abc import Iterable
from itertools import accumulate

_OPEN, _CLOSE = "\\begin{aligned} &", " \\end{aligned}"
_NESTING = re.compile(r"\\(?:begin|left(?![a-z]))|\\(?:end|right(?![a-z]))|\\.|[{}()]")
_DEPTHS = {"\\begin": 1, "\\left": 1, "{": 1, "(": 1, "\\end": -1, "\\right": -1, "}": -1, ")": -1}


def stacked(rows: Iterable[str], indent: str = "\\quad ") -> str:
    return _OPEN + f" \\\\\n&{indent}".join(rows) + _CLOSE


def unstacked(latex: str) -> str:
    """The rows alone, to be the first of a longer block, if the text is one block; else the text."""
    inside = latex.removeprefix(_OPEN).removesuffix(_CLOSE)
    return inside if latex.startswith(_OPEN) and latex.endswith(_CLOSE) and _is_whole(inside) else latex


def ended(latex: str, mark: str) -> str:
    """With a punctuation mark after its last row."""
    return latex.removesuffix(_CLOSE) + mark + _CLOSE if latex.endswith(_CLOSE) else latex + mark


def split(breaks: re.Pattern[str], latex: str) -> list[str]:
    """At those of the places that no group encloses."""
    pieces, start = [], 0
    for place in breaks.finditer(latex):
        if _is_whole(latex[start : place.start()]):
            pieces.append(latex[start : place.start()])
            start = place.end()
    return [*pieces, latex[start:]]


def _is_whole(latex: str) -> bool:
    depths = [0, *accumulate(_DEPTHS.get(token, 0) for token in _NESTING.findall(latex))]
    return min(depths) == depths[-1] == 0
