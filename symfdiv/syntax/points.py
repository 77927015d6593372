"""The small texts of options: a point, a matrix, and names."""

import re

from sympy import Expr, Symbol

from symfdiv.model.errors import BadInput, Place
from symfdiv.model.limits import MAX_CLASSES
from symfdiv.model.result import Point, Setting
from symfdiv.syntax import arithmetic
from symfdiv.syntax.brackets import bare
from symfdiv.syntax.builder import Builder, Names
from symfdiv.syntax.clauses import plain_name
from symfdiv.syntax.definitions import within_nesting
from symfdiv.syntax.functions import rewritten
from symfdiv.syntax.indexing import Indexer
from symfdiv.syntax.parser import parse, parse_value, tokenize
from symfdiv.syntax.ranges import Ranges
from symfdiv.syntax.scanner import NUMBER
from symfdiv.syntax.tree import Tree

_FRACTION = re.compile(rf"\s*([-+]?)({NUMBER})(?:/([1-9][0-9]{{0,30}}))?\s*(?:,|\Z)")


def read_point(text: str) -> tuple[Point, Setting]:
    """`1/2, 0.3, log(2), alpha=3/2`: the coordinates, and then values of parameters."""
    if text.count(",") > MAX_CLASSES:
        raise BadInput(f"the point is past the limit of {MAX_CLASSES} coordinates")
    coordinates, position = [], 0
    if text.startswith(("(", "[")) and text.endswith((")", "]")) and len(re.findall(r"[()\[\]]", text)) == 2:
        text = f" {text[1:-1]} "
    while match := _FRACTION.match(text, position):  # a long point is plain numbers, and needs no parser
        value = arithmetic.number(Tree("NUMBER", Place(text, *match.span(2)), match[2]))
        coordinates.append((-value if match[1] == "-" else value) / int(match[3] or 1))
        position = match.end()
    setting: dict[Symbol, Expr] = {}
    for item in _items(text[position:]):
        name = plain_name(item.parts[0]) if item.matches("compare", "=") else None
        if name is None and setting:
            raise item.refusal("the coordinates come before the values of parameters")
        if name is None:
            coordinates += map(_constant, item.parts if item.type == "list" else (item,))
        elif Symbol(name) in setting:
            raise item.refusal(f"'{name}' has two values")
        else:
            setting[Symbol(name)] = _constant(item.parts[1])
    if not coordinates:
        raise BadInput("the point has no coordinates", hint='write for example "1/2,1/2" or "2,alpha=3/2"')
    return tuple(coordinates), tuple(setting.items())


def read_matrix(text: str) -> tuple[Point, ...]:
    """`[[0, 1], [2, 0]]`, by rows."""
    with within_nesting():
        matrix = rewritten(parse_value(text))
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
    for item in _items(text):
        old, new = map(plain_name, item.parts) if item.matches("compare", "=") else (None, None)
        if old is None or new is None or new in ("e", "oo", "..."):
            raise item.refusal(f"'{item.typed}' does not give a new name", "write for example a=theta")
        if Symbol(old) in names or Symbol(new) in names.values():
            raise item.refusal("a name is used twice")
        names[Symbol(old)] = Symbol(new)
    return names


def _items(text: str) -> list[Tree]:
    with within_nesting():
        tokens = tokenize(text)
        items = parse(tokens) if tokens else []
    for position, item in enumerate(items):
        if (item.type == "SEPARATOR") != (position % 2 == 1) or (position % 2 and item.text != ","):
            raise item.refusal(f"unexpected '{item.typed}'", "separate values with one comma")
    return [bare(item) for item in items[::2]]


def _constant(tree: Tree) -> Expr:
    builder = Builder(Names(), Ranges())
    with within_nesting():
        value = builder.value(Indexer(set(), set(), set()).formula(rewritten(tree), {}))
    if value.free_symbols or tree.type == "compare":
        raise tree.refusal(f"'{tree.typed}' is not a number")
    return value
