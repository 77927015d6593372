"""A vector of parameters whose entries are not listed, such as the w of `sum_i(w_i*p_i)`."""

from itertools import count, takewhile

from symfdiv.model.limits import MAX_WRITTEN_CLASSES
from symfdiv.syntax.statements.clauses import Clauses
from symfdiv.syntax.tree import Tree, walk
from symfdiv.syntax.vocabulary import INDEX_LETTERS, is_letter


def list_weights(clauses: Clauses, variables: set[str], length: int | None) -> None:
    """Write each as [w_1, ..., w_length]. With no length, it needs values: `where w_1 = 1, w_2 = 2`."""
    trees = list(walk(clauses.trees))
    bound = {name for tree in trees if tree.type == "over" for name in tree.parts[1].names()[:1]}
    indices = {*INDEX_LETTERS, *bound, *variables}
    bases = (tree.parts[0] for tree in trees if tree.type == "sub" and _has_one_index(tree, indices))
    for name, base in {base.text: base for base in bases if base.type == "NAME"}.items():
        if name in {*variables, *bound, "e"} or not is_letter(name):
            continue
        valued = list(takewhile(clauses.values.__contains__, (f"{name}_{index}" for index in count(1))))
        size = length or len(valued)
        if 1 < size <= MAX_WRITTEN_CLASSES and len(valued) <= size:
            names = (f"{name}_{index + 1}" for index in range(size))
            entries = (clauses.values.get(entry) or base.make("NAME", text=entry) for entry in names)
            clauses.put({name: base.make("data", base.make("list", *entries, text="[]"), text=name)})


def _has_one_index(entry: Tree, indices: set[str]) -> bool:
    return len(entry.parts) == 2 and entry.parts[1].type == "NAME" and entry.parts[1].text in indices
