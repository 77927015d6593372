"""`x in S`, for intervals, finite sets, R, its orthants and powers, and the simplex."""

from dataclasses import dataclass

from symfdiv.syntax.tree import Tree, conjuncts, span


@dataclass(frozen=True)
class Membership:
    condition: Tree
    vector: bool = False
    size: Tree | None = None
    simplex: bool = False


def index_range(collection: Tree) -> Tree | None:
    """The k of `[k]`, of `{1, ..., k}` or of the alphabet X or Y."""
    parts = collection.parts
    if collection.matches("NAME", "X", "Y"):
        return collection.make("NAME", text="k")
    if collection.matches("list", "[]") and len(parts) == 1:
        return parts[0]
    listed = collection.type == "list" and len(parts) > 2 and parts[-2].matches("NAME", "...")
    return parts[-1] if listed and [part.text for part in parts[:-2]] in (["1"], ["1", "2"]) else None


def listed_values(condition: Tree) -> frozenset[str]:
    """Those that `y in {-1, 1}`, `y in {0, 1}^k` or `y = \\pm 1` lists."""
    listed = condition.parts[-1]
    listed = listed.parts[0] if listed.type == "pow" else listed
    finite = condition.type == "in" and listed.matches("list", "{}", "\\{\\}")
    if not finite and not (listed.matches("NAME", "plusminus") and condition.text in ("", "=")):
        return frozenset()
    values = {f"-{part.parts[0].text}" if part.type == "neg" else part.text for part in listed.parts or (listed,)}
    return frozenset({"-1", "1"} if values == {"plusminus"} else values)


def membership(tree: Tree) -> Membership:
    element, collection = tree.parts
    base = collection.parts[0] if collection.type in ("pow", "sub") else collection
    if base.matches("NAME", "simplex", "Delta"):
        total = tree.make("compare", tree.make("call", element, text="sum"), tree.number(1), text="=")
        condition = tree.make("and", tree.make("compare", element, tree.number(0), text=">="), total)
        size = collection.parts[1] if collection.type == "sub" else None
        return Membership(condition, vector=True, size=size, simplex=True)
    if collection.type == "pow":
        return Membership(_scalar(tree, element, base), vector=True, size=collection.parts[1])
    return Membership(_scalar(tree, element, collection))


def inside(element: Tree, collection: Tree) -> Tree:
    """That the element is in a set or a union. Two intervals that meet at an open end are one, less that point."""
    if collection.type == "NUMBER":  # the braces of {1} only grouped
        collection = collection.make("list", collection, text="{}")
    whole = span(element, collection, "in", element, collection)
    if collection.type != "union":
        return whole
    first, second, *others = collection.parts
    are_intervals = first.matches("list", "()", "[)") and second.matches("list", "()", "(]")
    are_intervals &= len(first.parts) == len(second.parts) == 2
    if others or not are_intervals or first.parts[1].typed != second.parts[0].typed:
        return whole.make("or", *(inside(element, part) for part in collection.parts))
    hull = collection.make("list", first.parts[0], second.parts[1], text=first.text[0] + second.text[1])
    return whole.make("and", inside(element, hull), whole.make("compare", element, second.parts[0], text="!="))


def indicator(whole: Tree, name: str, element: Tree, collection: Tree) -> Tree:
    """Of a set: 1 inside and 0 outside; or, as convex analysis has it, 0 inside and oo outside."""
    inside = whole.make("in", element, collection)
    if name == "either":
        at = f"_{{{collection.typed}}}({element.typed})"
        raise whole.two_readings(f"\\mathbb{{1}}{at} for 1 or 0,", f"\\iota{at} for 0 or oo")
    if name == "indicator":
        return whole.make("call", inside, text="indicator")
    return whole.make("cases", whole.number(0), inside, whole.make("NAME", text="oo"), text="iota")


def below_zero(conditions: list[Tree], name: str) -> Tree | None:
    """The condition that lets the variable be negative (`u in R`, `u > -1`), unless another bounds it from below."""
    wide = None
    for condition in conditions:
        stated = condition.type == "in" and index_range(condition.parts[1]) is None
        parts = conjuncts(membership(condition).condition if stated else condition)
        if stated and not parts and condition.parts[0].names()[:1] == [name]:
            wide = condition
        for part in (part for part in parts if part.matches("compare", "<", "<=", ">", ">=")):
            low, high = part.parts if "<" in part.text else reversed(part.parts)
            if (high.parts[0] if high.type == "sub" else high).matches("NAME", name):
                if low.type != "neg" or not all(map(_keeps_positive, low.parts[0].walk())):
                    return None
                wide = condition
    return wide


def _keeps_positive(tree: Tree) -> bool:
    number = tree.type == "NUMBER" and bool(tree.text.strip("0."))
    return number or tree.type in ("mul", "inv", "pow") or tree.matches("NAME", "oo", "e", "pi")


def _scalar(tree: Tree, element: Tree, collection: Tree) -> Tree:
    if collection.matches("NAME", "R"):
        return tree.make("and")
    if collection.type == "side" and collection.parts[0].matches("NAME", "R"):
        return tree.make("compare", element, tree.number(0), text={"+": ">=", "++": ">", "-": "<="}[collection.text])
    if collection.matches("list", "[]", "()", "[)", "(]") and len(collection.parts) == 2:
        (low, high), left, right = collection.parts, collection.text[0], collection.text[1]
        above = tree.make("compare", low, element, text="<=" if left == "[" else "<")
        return tree.make("and", above, tree.make("compare", element, high, text="<=" if right == "]" else "<"))
    if collection.matches("list", "{}", "\\{\\}") and "..." not in collection.names():
        return tree.make("or", *(tree.make("compare", element, part, text="=") for part in collection.parts))
    raise collection.refusal(f"'{collection.typed}' is no set that can be read", "write an interval, R^k or simplex")
