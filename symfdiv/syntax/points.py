"""The small texts of options: a point, a prior, a matrix, and names."""

import re
from collections.abc import Iterator

from sympy import Expr, Symbol

from symfdiv.model.errors import BadInput, Place
from symfdiv.model.limits import MAX_CLASSES
from symfdiv.model.nodes import PARAMETER_K
from symfdiv.model.result import Point, Setting
from symfdiv.syntax.building import arithmetic
from symfdiv.syntax.building.builder import Builder, Names
from symfdiv.syntax.building.indexing import Indexer
from symfdiv.syntax.building.ranges import Ranges
from symfdiv.syntax.parsing.parser import parse_value
from symfdiv.syntax.statements.clauses import plain_name
from symfdiv.syntax.statements.functions import rewritten
from symfdiv.syntax.tokens.scanner import NUMBER
from symfdiv.syntax.tree import CLAUSES, CONDITIONS, Tree

_FRACTION = re.compile(rf"\s*([-+]?)({NUMBER})(?:/([1-9][0-9]{{0,30}}))?\s*")


def read_point(text: str) -> tuple[Point, Setting]:
    """`1/2, 0.3, log(2), alpha=3/2`: the coordinates, and then values of parameters."""
    if max(text.count(",") + text.count(";"), len(text.split()) - 1) >= MAX_CLASSES:
        raise BadInput(f"the point is past the limit of {MAX_CLASSES} coordinates")
    coordinates: list[Expr] = []
    setting: dict[Symbol, Expr] = {}
    for part in _entries(_without_variable(text)):
        if not setting and (match := _FRACTION.fullmatch(part)):  # a long point is plain numbers, and needs no parser
            value = arithmetic.number(Tree("NUMBER", Place(part, *match.span(2)), match[2]))
            coordinates.append((-value if match[1] == "-" else value) / int(match[3] or 1))
            continue
        item = parse_value(part)
        name = plain_name(item.parts[0]) if item.matches("compare", "=") else None
        if name is None and setting:
            raise item.refusal("the coordinates come before the values of parameters")
        if name is None:
            coordinates.append(_constant(item))
        elif (symbol := PARAMETER_K if name == "k" else Symbol(name)) in setting:
            raise item.refusal(f"'{name}' has two values")
        else:
            setting[symbol] = _constant(item.parts[1])
    if not coordinates:
        raise BadInput("the point has no coordinates", hint='write for example "1/2,1/2" or "2,alpha=3/2"')
    return tuple(coordinates), tuple(setting.items())


def read_prior(text: str) -> Point:
    """`1/3, 2/3` or `w, 1 - w`."""
    return tuple(_constant(parse_value(part), symbolic=True) for part in _entries(text))


def _without_variable(text: str) -> str:
    """`y=2` and `(a = (1, 2))` only name the coordinates, since those come first."""
    match = re.fullmatch(r"\s*(\(\s*)?(?:[apqtuvxyz]|theta|θ)\s*=(.*?)(?(1)\))\s*", text, re.DOTALL)
    return match[2] if match else text


def _entries(text: str) -> Iterator[str]:
    """The parts between commas or semicolons. Plain numbers need only spaces, as in NumPy's `array([1. 2.])`."""
    inside = re.sub(r"\A\s*(?:(?:\w+\.)?(?:array|tensor)\((.*)\)|c(\(.*\)))\s*\Z", r"\1\2", text, flags=re.DOTALL)
    for part in _between_commas(inside.replace(";", ",")):
        words = (part[1:-1] if part[:1] + part[-1:] in ("()", "[]") else part).split()
        yield from words if words and all(map(_FRACTION.fullmatch, words)) else [part]


def _between_commas(text: str, unwrap: bool = True) -> Iterator[str]:
    """The parts outside brackets. A part that is one pair of brackets, such as `(1, 2)`, gives its own parts."""
    depth, start, openings = 0, 0, 0
    for mark in re.finditer(r"[,()\[\]{}]|\Z", text):
        if mark[0] not in (",", ""):
            openings += depth == 0
            depth += 1 if mark[0] in "([{" else -1
        elif depth == 0 or not mark[0]:
            part = text[start : mark.start()].strip()
            wrapped = unwrap and openings == 1 and part[:1] + part[-1:] in ("()", "[]") and "," in part
            yield from _between_commas(part[1:-1], unwrap=False) if wrapped else [part]
            start, openings = mark.end(), 0


def read_matrix(text: str) -> tuple[Point, ...]:
    """`[[0, 1], [2, 0]]`, `0,1;2,0` or `[0 1; 2 0]`, by rows."""
    if ";" in text and not re.search(r"[\[\]\\]", inner := text.strip().removeprefix("[").removesuffix("]")):
        lines = (line if "," in line else ",".join(line.split()) for line in inner.split(";"))
        text = f"[{','.join(f'[{line}]' for line in lines)}]"
    matrix = parse_value(text)
    rows = matrix.parts
    if matrix.type != "list" or not rows or any(row.type != "list" or not row.parts for row in rows):
        raise matrix.refusal("this is no matrix", "write it by rows: [[0, 1], [2, 0]]")
    for row in rows:
        if len(row.parts) != len(rows[0].parts):
            raise row.refusal("the rows of a matrix must have the same length")
    return tuple(tuple(map(_constant, row.parts)) for row in rows)


def read_names(text: str) -> dict[Symbol, Symbol]:
    """`a=theta, k=K`: the new name for each old one."""
    names: dict[Symbol, Symbol] = {}
    for item in map(parse_value, _between_commas(text)):
        old, new = map(plain_name, item.parts) if item.matches("compare", "=") else (None, None)
        if old is None or new is None or new in ("e", "oo", "..."):
            raise item.refusal(f"'{item.typed}' does not give a new name", "write for example a=theta")
        if Symbol(old) in names or Symbol(new) in names.values():
            raise item.refusal("a name is used twice")
        names[Symbol(old)] = Symbol(new)
    return names


def _constant(tree: Tree, symbolic: bool = False) -> Expr:
    builder = Builder(Names({"k": PARAMETER_K}), Ranges())
    formula = tree.type not in CONDITIONS | CLAUSES
    value = builder.value(Indexer(set(), set(), set()).formula(rewritten(tree), {})) if formula else None
    if value is None or (value.free_symbols and not symbolic):
        raise tree.refusal(f"'{tree.typed}' is not a number")
    return value
