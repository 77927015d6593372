"""What brackets mean: grouping, lists, absolute values, norms, inner products, subscripts, cases and matrices.

`group` and `applied` trees remember their brackets for as long as the product around them is being read.
"""

import unicodedata
from collections.abc import Sequence

from symfdiv.syntax.tree import CLAUSES, CONDITIONS, Tree, joined, span
from symfdiv.syntax.vocabulary import INDEX_LETTERS


def group(opener: Tree, items: list[Tree], closer: Tree) -> Tree:
    whole = span(opener, closer, text=opener.text + closer.text)
    for item in items:
        if item.type in CLAUSES:
            raise item.refusal(f"'{item.typed}' belongs after 'where'")
    if opener.text == "cases":
        return _cases(whole, _rows(items))
    if opener.text == "matrix":
        rows = [whole.make("list", *_values(row), text="[]") for row in _rows(items)]
        if all(len(row.parts) == 1 for row in rows):
            rows = [row.parts[0] for row in rows]
        return rows[0] if len(rows) == 1 else whole.make("list", *rows, text="[]")
    if len(items) == 3 and items[1].matches("SEPARATOR", "for"):
        return whole.make("group", whole.make("comprehension", items[0], items[2]), text=whole.text)
    if [item.text if item.type == "SEPARATOR" else "" for item in items] == ["", "over", ""]:
        fraction = whole.make("mul", items[0], items[2].make("inv", items[2]), text="fraction")
        return whole.make("group", fraction, text=whole.text)
    for position, item in enumerate(items):
        if item.matches("SEPARATOR", ":") and whole.text == "[]":
            raise whole.refusal("a slice cannot be read", "use a sum with limits, such as sum_{i=2}^k(...)")
        doubled = position == 0 or (items[position - 1].type == "SEPARATOR" and item.text != "\\\\")
        if item.type == "SEPARATOR" and (doubled or item.text not in (",", ":", ";", "\\\\")):
            raise item.refusal(f"unexpected '{item.typed}' inside brackets")
    whole = whole.make("group", *_values(items), text=whole.text)
    if opener.text == "<":
        if len(whole.parts) != 2:
            raise whole.refusal("an inner product has two vectors", "write <p, c>")
        return whole.make("dot", *whole.parts)
    if "|" not in opener.text:
        return whole
    inner = single(whole)
    if opener.text == "||":
        return whole.make("call", inner, text="norm")
    if inner.matches("call", "abs") and inner.typed.startswith("|") and opener.touches(inner) and inner.touches(closer):
        return whole.make("call", *inner.parts, text="norm")
    return whole.make("call", inner, text="abs")


def with_cases_joined(items: Sequence[Tree]) -> list[Tree]:
    """`a if c, b if d, e otherwise` is one value."""
    done: list[Tree] = []
    for item in items:
        unfinished = len(done) > 1 and done[-2].type == "cases" and len(done[-2].parts) % 2 == 0
        if unfinished and item.type in ("cases", "fallback") and done[-1].text in (",", ";", "\\\\"):
            done[-2:] = [span(done[-2], item, "cases", *done[-2].parts, *item.parts)]
        else:
            done.append(item)
    return done


def bare(tree: Tree) -> Tree:
    """The tree without brackets that only group."""
    if tree.type == "applied":
        return tree.parts[0]
    if tree.type != "group":
        return tree
    if not tree.parts:
        raise tree.refusal("these brackets are empty")
    if len(tree.parts) != 1 or tree.text == "[]":
        return tree.make("list", *tree.parts, text=tree.text)
    return tree.parts[0]


def contents(tree: Tree) -> tuple[Tree, ...]:
    """A function's arguments: what is in its bracket."""
    return tree.parts if tree.type == "group" else (tree,)


def single(tree: Tree) -> Tree:
    if len(contents(tree)) != 1:
        raise tree.refusal("these brackets must hold one value")
    return contents(tree)[0]


def subscripted(base: Tree, script: Tree) -> Tree:
    """`a_i`, `C_{y,j}`, the sorted `a_(i)`, and the norm `||x||_p`."""
    indices = contents(script)
    if not indices:
        raise script.refusal("the subscript is empty")
    typed = unicodedata.normalize("NFKC", script.typed).replace("\\left", "").lstrip("{ ")
    ranked = len(indices) == 1 and (script.text in ("()", "[]") or (script.text == "{}" and typed[0] in "(["))
    base = bare(base) if base.typed.startswith("\\norm") else base
    bars = base.matches("call", "abs") and not indices[0].matches("NAME", *INDEX_LETTERS)
    if bars or (base.matches("call", "norm") and len(base.parts) == 1):
        order = single(script)
        if ranked and order.type != "mul":  # but ||x||_(3/2) is how Word writes an order
            raise span(base, script).refusal("only an argument can be sorted", f"for a norm, write _{{{order.typed}}}")
        is_space = order.type in ("sub", "pow") and order.parts[0].matches("NAME", "ell", "L", "l")  # ||x||_{\ell_2}
        return span(base, script, "call", *base.parts, order.parts[1] if is_space else order, text="norm")
    if ranked and indices[0].type == "list":
        indices = indices[0].parts
    return span(base, script, "sub", bare(base), *indices, text="sorted" if ranked else "")


def is_condition(tree: Tree) -> bool:
    return tree.type == "group" and len(tree.parts) == 1 and tree.parts[0].type in CONDITIONS


def _values(items: list[Tree]) -> list[Tree]:
    return [item for item in items if item.type != "SEPARATOR"]


def _rows(items: list[Tree]) -> list[list[Tree]]:
    rows: list[list[Tree]] = [[]]
    for position, item in enumerate(items):
        continued = any(
            following.matches("SEPARATOR", "if", "else") for following in items[position + 1 : position + 2]
        )
        if item.matches("SEPARATOR", "\\\\") and not continued:
            rows.append([])
        else:
            rows[-1].append(item)
    return [row for row in rows if _values(row)]


def _cases(whole: Tree, rows: list[list[Tree]]) -> Tree:
    parts: list[Tree] = []
    for row in rows:
        value, *conditions = _values(row)
        columns = "".join(
            item.text if item.matches("SEPARATOR", "&") else "v" * (item.type != "SEPARATOR") for item in row
        )
        if conditions and (
            any(item.matches("SEPARATOR", "else") for item in row)
            or ("v&v" in columns.lstrip("&")[1:] and not any(item.text == "and" for item in row))
        ):
            raise span(row[0], row[-1]).refusal("these are two cases in one row", "end each case with \\\\")
        if conditions:
            parts += [value, joined("and", conditions)]
        elif row is rows[-1] and any(item.matches("SEPARATOR", "else") for item in row):
            parts.append(value)
        else:
            raise value.refusal("this case has no condition", "only the last case may say 'otherwise'")
    if not parts:
        raise whole.refusal("there are no cases here")
    return whole.make("cases", *parts)
