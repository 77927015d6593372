"""A label that has entries, or meets the whole vector as in `norm(p - y)`, stands for the vector that codes it."""

from collections.abc import Iterator

from symfdiv.syntax.parsing.scripts import subscripted, subscripts
from symfdiv.syntax.parsing.sets import listed_values
from symfdiv.syntax.statements.clauses import Clauses
from symfdiv.syntax.tree import Tree
from symfdiv.syntax.vocabulary import REDUCTIONS

_CODES = {frozenset({"0", "1"}): 0, frozenset({"-1", "1"}): -1}
"""The entry at every other class, by the values that `where` gives the entries."""


def read_one_hot(clauses: Clauses, names: list[str]) -> bool:
    """If the label is used so, write its entries out, and put the vector first among the names."""
    label, vector = names[1::-1] if names[0] not in ("y", "Y") else names[:2]
    body = clauses.body
    if not _has_entries(body, label, vector):
        return False
    depths = [max(_depths(body, name), default=0) for name in (label, vector)]
    if depths[0] > depths[1] and (depths[0] == 2 or vector == "t"):  # as in -sum_k(t_k*log(y_k))
        label, vector = vector, label
    stated = [(tree, code) for tree in clauses.conditions if (code := _code(tree, label)) is not None]
    if not stated and all(uses := list(_margins(body, label, vector))) and uses:
        entries = f"where {label}_i in"
        raise body.refusal(
            f"the entries of '{label}' may be 0 and 1, or -1 and 1", f"add: {entries} {{-1, 1}}, or {entries} {{0, 1}}"
        )
    clauses.conditions = [tree for tree in clauses.conditions if tree not in dict(stated)]
    clauses.body = _written_out(body, label, signed=any(code for _, code in stated))
    names[:2] = vector, label
    return True


def _bare(tree: Tree) -> set[str]:
    parts = () if tree.type in ("sub", "compare") else tree.parts[:1] if tree.type == "over" else tree.parts
    return {tree.text} if tree.type == "NAME" else set().union(*map(_bare, parts))


def _is_reduction(tree: Tree) -> bool:
    return tree.type in ("dot", "transpose") or tree.matches("call", *REDUCTIONS)


def _has_entries(body: Tree, label: str, vector: str) -> bool:
    trees = list(body.walk())
    indexed = any(tree.type in ("sub", "transpose") and tree.parts[0].matches("NAME", label) for tree in trees)
    together = any(_is_reduction(tree) and {label, vector} <= _bare(tree) for tree in trees)
    return together or (indexed and vector in {*subscripted(body), *_bare(body)} - subscripts(body))


def _is_function(tree: Tree) -> bool:
    return tree.type in ("call", "pow", "inv", "side") and not _is_reduction(tree)


def _depths(tree: Tree, name: str, depth: int = 0) -> Iterator[int]:
    """At each use of the name: 2 under a logarithm, exponential or divisor, 1 under another function, or else 0."""
    if tree.matches("NAME", name):
        yield depth
    is_steep = tree.matches("call", "log", "exp") or tree.type == "inv"
    is_steep |= tree.type == "pow" and tree.parts[0].matches("NAME", "e")
    for part in tree.parts:
        yield from _depths(part, name, max(depth, is_steep + _is_function(tree)))


def _margins(tree: Tree, label: str, vector: str, curved: bool = False) -> Iterator[bool]:
    """At each use of the label, whether it is in a function of y_i*a_i, which tells that its entries may be signs."""
    factors = [part.parts[0] if part.type == "neg" else part for part in tree.parts] if tree.type == "mul" else []
    if {label, vector} <= {(part.parts[0] if part.type == "sub" else part).text for part in factors}:
        yield curved
    elif tree.matches("NAME", label):
        yield False
    else:
        curved = (curved or _is_function(tree)) and tree.type != "over" and not _is_reduction(tree)
        yield from (use for part in tree.parts for use in _margins(part, label, vector, curved))


def _code(condition: Tree, label: str) -> int | None:
    if condition.names()[:1] != [label] or condition.type not in ("in", "compare"):
        return None
    return _CODES.get(listed_values(condition))


def _written_out(tree: Tree, label: str, signed: bool) -> Tree:
    if tree.matches("NAME", label):
        index, one = tree.make("NAME", text="#"), tree.number(1)
        own = tree.make("compare", index, tree, text="=")
        return tree.make("vector", index, tree.make("cases", one, own, tree.make("neg", one)) if signed else own)
    if tree.type in ("sub", "over") and not (tree.type == "sub" and tree.parts[1].matches("NUMBER", "0")):
        return tree.make(tree.type, _written_out(tree.parts[0], label, signed), *tree.parts[1:], text=tree.text)
    bare_label = tree.type == "compare" and any(part.matches("NAME", label) for part in tree.parts)
    return tree if bare_label else tree.mapped(lambda part: _written_out(part, label, signed))
