"""What stands below and above a reduction: its index, its filter and its upper limit."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from symfdiv.syntax.parsing.sets import index_range, membership
from symfdiv.syntax.tree import CONDITIONS, Tree, conjuncts
from symfdiv.syntax.vocabulary import INDEX_LETTERS

SIZE_LETTERS = ("k", "K", "n", "N", "d")


@dataclass
class Script:
    indices: list[Tree]
    filters: list[Tree] = field(default_factory=list)
    upper: Tree | None = None
    real: bool = False
    """The variable is no index: it runs over real numbers, or over vectors of them."""
    vector: bool = False


def subscripts(tree: Tree) -> set[str]:
    """The names that serve as subscripts, or in the limits of reductions."""
    found: set[str] = set()
    for inner in tree.walk():
        if inner.type in ("sub", "over"):
            found.update(name for part in inner.parts[1:] for name in part.names())
    return found | {letter for name in found if len(name) == 2 for letter in name}


def subscripted(tree: Tree) -> set[str]:
    """The names that carry a subscript. `x_0` is a name of its own."""
    bases = (
        inner.parts[0] for inner in tree.walk() if inner.type == "sub" and not inner.parts[1].matches("NUMBER", "0")
    )
    return {name for base in bases if base.type != "vector" or base.parts[0].text != "#" for name in base.names()}


def read_script(over: Tree, taken: Callable[[str], bool]) -> Script:
    """`taken` says whether a name means something already, outside this reduction."""
    body, below, above = over.parts
    items = [part for item in (below.parts if below.type == "list" else (below,)) for part in conjuncts(item)]
    if _counts_from_zero(over, items[0]):
        items[0], above = items[0].make("compare", items[0].parts[0], above.number(1), text="="), above.parts[0]
    indices = _indices(over, items, taken)
    script = Script(indices, upper=None if above.type == "none" else above)
    index = indices[0].text
    script.real = over.text in ("sup", "inf") and index not in subscripts(body)
    if not script.real and _is_range(items, indices):
        script.upper, items = items[len(indices)].parts[1], items[1 : len(indices)] + items[len(indices) + 1 :]
    for item in items:
        _read_item(script, item, taken)
    if over.text == "sum" and body.matches("sub", "sorted") and above.type == "NAME" and not taken(above.text):
        message = f"'{above.typed}' is the number of classes here, so this is the sum of all entries"
        raise over.refusal(message, "for the sum of the m largest, let it run to m and add: where m = 2")
    if script.real:
        script.vector |= index in subscripted(body)
        if over.text in ("sum", "prod", "all") or len(indices) > 1:
            raise below.refusal(f"'{over.text}' cannot run over '{below.typed}'")
    elif over.text in ("max", "min") and index not in {*subscripts(body), *INDEX_LETTERS} and script.upper is None:
        optimum = "sup" if over.text == "max" else "inf"
        raise over.refusal(f"'{index}' indexes nothing", f"for a real {index}, write {optimum}_{index}(...)")
    return script


def _indices(over: Tree, items: list[Tree], taken: Callable[[str], bool]) -> list[Tree]:
    """The names that the reduction binds: one, or two as in `sum_{i,j}` and `sum_{i<j}`."""
    body, below, _ = over.parts
    listed = [item for item in items if item.type == "NAME"]
    if listed:  # the last of `i, j = 1` or `i, j in [k]` stands in the condition
        last = items[len(listed)] if len(items) > len(listed) and items[: len(listed)] == listed else None
        is_shared = last is not None and _states_range(last) and last.parts[0].text not in [n.text for n in listed]
        return [*listed, _name(last.parts[0])] if last is not None and is_shared else listed
    if items[0].type == "in" or (items[0].text == "=" and items[0].parts[1].type == "NUMBER"):
        return [_name(items[0].parts[0])]
    vectors = subscripted(below)
    names = {tree.text: tree for tree in below.walk() if tree.type == "NAME" and tree.text not in vectors}
    free = [tree for name, tree in names.items() if not taken(name)]
    used = [tree for tree in free if tree.text in subscripts(body) - {"K", "n"}]
    # In sum_{i<k}, k is the number of classes, unless K is.
    fixed = {"y"} if re.search(r"\bK\b", over.place.source) else {"y", "k"}
    return (
        used[:1] + [tree for tree in used[1:2] if tree.text not in fixed]
        or free[:1]
        or [_name(next(iter(names.values()), below))]
    )


def _states_range(item: Tree) -> bool:
    """`j = 1` or `j in [k]`."""
    if item.type == "in":
        return index_range(item.parts[1]) is not None
    return item.matches("compare", "=") and item.parts[1].matches("NUMBER", "1")


def _is_range(items: list[Tree], indices: list[Tree]) -> bool:
    """`1 <= i <= n`, or `1 <= i < j <= n`."""
    chain = items[: len(indices) + 1]
    if len(chain) <= len(indices) or not all(link.matches("compare", "<", "<=") for link in chain):
        return False
    names = [index.text for index in indices]
    is_linked = [link.parts[1].text for link in chain[:-1]] == names == [link.parts[0].text for link in chain[1:]]
    return is_linked and chain[0].text == chain[-1].text == "<=" and chain[0].parts[0].matches("NUMBER", "1")


def _counts_from_zero(over: Tree, first: Tree) -> bool:
    """`sum_{i=0}^{n-1}` is `sum_{i=1}^n` if i only picks entries, and no other index is a number."""
    body, below, above = over.parts
    if first is not below or not first.matches("compare", "=") or not first.parts[1].matches("NUMBER", "0"):
        return False
    index = first.parts[0].text
    picked = sum(part.matches("NAME", index) for tree in body.walk() if tree.type == "sub" for part in tree.parts[1:])
    is_shifted = above.type == "add" and re.fullmatch(r"\{?[A-Za-z] ?- ?1\}?", above.typed) is not None
    source = re.sub(r"\\(?:log|ell)_", "", over.place.source)
    is_numbered = re.search(r"[A-Za-z}]_\{?(?:[0-9]|\w ?= ?[1-9])", source) is not None
    return is_shifted and not is_numbered and picked == sum(tree.matches("NAME", index) for tree in body.walk())


def _name(tree: Tree) -> Tree:
    if tree.type != "NAME":
        raise tree.refusal(f"an index is a letter, and '{tree.typed}' is not")
    return tree


def _read_item(script: Script, item: Tree, taken: Callable[[str], bool]) -> None:
    if item.type == "NAME":
        return
    if item.type not in CONDITIONS and not item.matches("over", "all"):
        raise item.refusal(f"'{item.typed}' is neither an index nor a condition")
    left, right = item.parts[0], item.parts[-1]
    own = left.type == "NAME" and left.text in [name.text for name in script.indices]
    if script.real and item.type != "in":
        script.filters.append(item)
    elif item.type == "in" and own:
        if (upper := index_range(right)) is not None:
            script.real, script.upper = False, upper
        elif right.matches("list", "{}", "\\{\\}"):
            script.filters.append(membership(item).condition)
        else:
            member = membership(item)
            script.real, script.vector, script.upper = True, member.vector, member.size
            script.filters.append(member.condition)
    elif item.matches("compare", "=") and own and (script.upper is not None or right.matches("NUMBER", "0", "1")):
        if right.matches("NUMBER", "0"):
            raise item.refusal("indices count from 1", f"write {left.text}=1")
        if not right.matches("NUMBER", "1"):
            script.filters.append(item.make("compare", left, right, text=">="))
    elif item.matches("compare", "<=") and own and right.matches("NAME", *SIZE_LETTERS) and not taken(right.text):
        script.upper = right
    else:
        script.filters.append(item)
