"""The number of classes: given, or the size of a given vector or matrix, or the highest literal index, or symbolic."""

from sympy import Expr, Integer

from symfdiv.model.errors import BadInput, Place
from symfdiv.model.limits import MAX_CLASSES
from symfdiv.syntax.building import arithmetic
from symfdiv.syntax.building.indexing import indices_of
from symfdiv.syntax.building.ranges import dimensions, shape
from symfdiv.syntax.tree import Tree, walk


def whole_number(tree: Tree) -> int:
    value = arithmetic.number(tree) if tree.type == "NUMBER" else None
    if value is None or not value.is_Integer:
        raise tree.refusal(f"a size is a whole number, and '{tree.typed}' is not")
    return int(value)


def checked_k(k: int, least: int, place: Place | None = None) -> Expr:
    if k < least:
        what = "there must be at least 2 classes" if least == 2 else "a vector has at least 1 entry"
        raise BadInput(f"k is {k}, but {what}", place)
    if k > MAX_CLASSES:
        raise BadInput(f"k is past the limit of {MAX_CLASSES} classes", place)
    return Integer(k)


def implied_length(trees: list[Tree], vectors: set[str], label: str | None) -> int | None:
    """The length of the vector argument, if the indexed trees fix it."""
    nodes = list(walk(trees))
    givens = [node for node in nodes if node.type == "given"]
    if givens:
        shared = [(node.parts[0].text, node) for node in nodes if node.type == "reduce"]
        for index, scope in (*shared, *((label, tree) for tree in trees if label)):
            uses = list(dimensions(index, scope))
            if index == label or any(entry.type != "given" and entry.parts[0].text in vectors for entry, _ in uses):
                for entry, axis in uses:
                    if entry.type == "given":
                        return shape(entry)[axis]
        return shape(givens[0])[0]
    limits = {node.parts[0].text: node.parts[3] for node in nodes if node.type == "reduce"}
    entries = [node for node in nodes if indices_of(node) and node.parts[0].text in vectors]
    written = [limits.get(entry.parts[1].text, entry.parts[1]) for entry in entries]
    if not written or any(index.type != "NUMBER" for index in written):
        return None
    return max(map(whole_number, written))
