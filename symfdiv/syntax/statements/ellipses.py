"""`x_1 + ... + x_n`, `x_1 x_2 ... x_n` and `max{x_1, ..., x_n}`, as reductions over an index."""

from symfdiv.syntax.tree import Tree, span

_REDUCTIONS = {"add": "sum", "mul": "prod", "maximum": "max", "minimum": "min"}


def without_ellipsis(tree: Tree) -> Tree:
    """The sum, product, maximum or minimum, with the parts that dots stand among as one."""
    name = _REDUCTIONS.get(tree.text if tree.type == "call" else tree.type)
    parts = list(tree.parts)
    dots = next((at for at, part in enumerate(parts) if _is_dots(part)), None) if name else None
    if dots is None:
        return tree
    last = parts[min(dots + 1, len(parts) - 1)]
    index = last.make("NAME", text=f"i{last.place.start}")
    for start in reversed(range(dots)):
        ends: list[Tree] = []
        body = _general(parts[start], last, index, ends)
        if body is None or len({end.typed for end in ends}) != 1:
            continue
        listed = (body.replaced({index.text: index.number(n)}) for n in range(1, dots - start + 1))
        if all(map(_is_same, listed, parts[start:dots])):
            is_negative = name == "sum" and body.type == "neg"
            whole = span(
                parts[start], last, "over", body.parts[0] if is_negative else body, index, ends[0], text=str(name)
            )
            whole = whole.make("neg", whole) if is_negative else whole
            parts[start : dots + 2] = [whole]
            return whole if len(parts) == 1 else without_ellipsis(tree.make(tree.type, *parts, text=tree.text))
    raise parts[dots].refusal("it is not clear what these dots stand for", f"write {name}_i(...)")


def _is_dots(tree: Tree) -> bool:
    return (tree.parts[0] if tree.type == "neg" else tree).matches("NAME", "...")


def _general(first: Tree, last: Tree, index: Tree, ends: list[Tree], is_subscript: bool = False) -> Tree | None:
    """The term with the index where the first has the subscript 1 and the last another, which joins `ends`."""
    if _is_same(first, last):
        return first
    if is_subscript and first.matches("NUMBER", "1"):
        ends.append(last)
        return index
    if not _has_shape_of(first, last):
        return None
    pairs = enumerate(zip(first.parts, last.parts, strict=True))
    parts = [_general(one, other, index, ends, first.type == "sub" and at > 0) for at, (one, other) in pairs]
    found = [part for part in parts if part is not None]
    return first.make(first.type, *found, text=first.text) if len(found) == len(parts) else None


def _has_shape_of(one: Tree, other: Tree) -> bool:
    return (one.type, one.text, len(one.parts)) == (other.type, other.text, len(other.parts))


def _is_same(one: Tree, other: Tree) -> bool:
    return _has_shape_of(one, other) and all(map(_is_same, one.parts, other.parts))
