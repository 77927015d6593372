"""The calls of functions that `where` defines, written out."""

from symfdiv.syntax.tree import Tree, walk
from symfdiv.syntax.vocabulary import LOCAL


def with_functions_put_in(items: list[Tree], variables: set[str]) -> list[Tree]:
    """The items without the definitions of functions, whose calls are written out."""
    functions: dict[str, Tree] = {}
    kept = items[:1]
    for item in items[1:]:
        for part in item.parts if item.type == "and" and any(map(_is_definition, item.parts)) else (item,):
            if not _is_definition(part):
                kept.append(part)
            elif functions.setdefault(part.parts[0].text, part) is not part:
                raise part.parts[0].refusal("this function is defined twice", "write h(x) = ... if x < 0 else ...")
    scripts = {item.parts[0].parts[-1].text for name, item in functions.items() if name.endswith("_")}
    own = {name for item in functions.values() for name in item.parts[0].names()}
    own -= {*kept[0].names(), *variables, *scripts}
    for tree in walk(kept[1:]) if own else ():
        if tree.matches("NAME", *own):
            raise tree.refusal(f"'{tree.typed}' belongs to one function", "write h(x) = ... if x > 0 else oo")
    abbreviations = [item for item in kept[1:] if item.matches("compare", "=") and item.parts[0].type == "NAME"]

    def written_out(tree: Tree, pending: tuple[str, ...] = ()) -> Tree:
        tree = tree.mapped(lambda part: written_out(part, pending))
        if tree.type != "call" or not tree.text.startswith(LOCAL):
            return tree
        if tree.text in pending or tree.text not in functions:
            raise tree.refusal(f"'{tree.typed}' has no formula in other terms", "write where h(x) = ...")
        call, body = functions[tree.text].parts
        if len(call.parts) != len(tree.parts):
            count = len(call.parts) - tree.text.endswith("_")
            raise tree.refusal(f"'{call.typed}' takes {count} argument{'s' * (count > 1)}")
        given = zip(call.parts, tree.parts, strict=True)
        values = {name.text: value for name, value in given if not value.matches("NAME", name.text)}
        for name, value in (item.parts for item in abbreviations):
            if name.text in set(body.names()) - set(call.names()) and (shared := values.keys() & value.names()):
                message = f"'{name.typed}' may or may not follow the {min(shared)} of '{call.typed}'"
                raise name.refusal(message, f"write {name.typed}({min(shared)}) = ..., or rename that argument")
        bound = {name for part in body.walk() if part.type == "over" for name in part.parts[1].names()[:1]}
        apart = {name: tree.make("NAME", text=f"{name}{tree.place.start}") for name in bound & set(tree.names())}
        return written_out(body.replaced(apart | values), (*pending, tree.text))

    return list(map(written_out, kept))


def _is_definition(item: Tree) -> bool:
    call = item.parts[0] if item.matches("compare", "=") else item.make("none")
    return call.type == "call" and call.text.startswith(LOCAL) and all(part.type == "NAME" for part in call.parts)
