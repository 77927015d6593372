"""An estimate of how wide LaTeX mathematics is when typeset, in letters."""

import re
from collections.abc import Iterator, Sequence

LINE = 62
"""What fits between the margins of the article class."""

_TOKEN = re.compile(r"\\(?:begin|end|text)\{[\w ]+\}|\\[a-zA-Z]+|\\.|\S")
_WIDTHS = {
    **dict.fromkeys((r"\mathrm", r"\mathbf", r"\mathbb", r"\operatorname"), 0.0),
    **dict.fromkeys((r"\left", r"\right"), 0.4),
    **dict.fromkeys(("(", ")", ",", r"\lvert", r"\rvert"), 0.8),
    **dict.fromkeys(("+", "-", "=", "<", ">", r"\le", r"\ge", r"\ne", r"\in", r"\quad", r"\sqrt", "&"), 2.2),
    **dict.fromkeys((r"\log", r"\exp", r"\sum", r"\prod", r"\max", r"\min", r"\sup", r"\inf", r"\qquad"), 3.2),
}


def _group(tokens: Iterator[str]) -> float:
    """The width up to the end of a group or an environment: that of its widest row."""
    widest = row = 0.0
    for token in tokens:
        if token == "}" or token.startswith(r"\end"):
            break
        if token == "\\\\":
            widest, row = max(widest, row), 0.0
        else:
            row += _item(token, tokens)
    return max(widest, row)


def _item(token: str, tokens: Iterator[str]) -> float:
    if token == "{" or token.startswith(r"\begin"):
        return _group(tokens) + 2 * (token == r"\begin{cases}")
    if token.startswith(r"\text{"):
        return 0.85 * len(token.removeprefix(r"\text{").removesuffix("}"))
    if token == r"\frac":
        return 0.5 + max(_item(next(tokens), tokens), _item(next(tokens), tokens))
    if token == r"\substack":
        return _item(next(tokens), tokens)
    if token in "^_":
        return 0.7 * _item(next(tokens), tokens)
    return _WIDTHS.get(token, 1.0)


def width(latex: str) -> float:
    return _group(iter(_TOKEN.findall(latex)))


def rows(parts: Sequence[str], room: float) -> list[str]:
    """The parts in their order, as many to a row as fit."""
    lines: list[list[str]] = []
    used = 0.0
    for part in parts:
        size = width(part)
        if not lines or used + size > room:
            lines.append([])
            used = 0.0
        lines[-1].append(part)
        used += size
    return [" ".join(line) for line in lines]
