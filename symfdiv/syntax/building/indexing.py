"""Arrays written with indices: `sum(p*log(p))` becomes `sum_i(p_i*log(p_i))`, and `x @ y` a sum.

Every bound name gets a mark of its own (`i#3`), so that nothing is captured when an index is put into an array.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import count

from symfdiv.syntax.parsing.applications import unknown_function
from symfdiv.syntax.parsing.scripts import Script, read_script
from symfdiv.syntax.parsing.sets import membership
from symfdiv.syntax.statements.clauses import plain_name
from symfdiv.syntax.tokens.dialects import Language, language
from symfdiv.syntax.tree import CONDITIONS, Tree, conjuncts, joined
from symfdiv.syntax.vocabulary import FUNCTION_LETTERS, INDEX_LETTERS, ONES, REDUCTIONS, is_letter

_MASKED = "of the entries that a mask keeps, only the sum, product, maximum and minimum can be read"

Scope = Mapping[str, Tree]
"""The marked name for each bound one."""


@dataclass(frozen=True)
class Array:
    """A scalar, vector or matrix, given by its entry at as many indices as its rank."""

    rank: int
    at: Callable[..., Tree]
    row: bool = False
    """It is transposed, so that a product with it is a matrix product."""
    mask: "Array | None" = None
    """Which entries are kept, as in `p[p > 0]`. Only a sum, product, maximum or minimum of them can be read."""


def _scalar(tree: Tree) -> Array:
    return Array(0, lambda: tree)


def is_bound(name: str) -> bool:
    return "#" in name


def indices_of(tree: Tree) -> tuple[Tree, ...]:
    return tree.parts[1:] if tree.type in ("entry", "sorted", "given") else ()


class Indexer:
    def __init__(self, variables: set[str], vectors: set[str], declared: set[str]) -> None:
        self.variables = variables
        """The arguments and the label."""
        self.vectors = set(vectors)
        self.declared = declared
        self.size_names: list[Tree] = []
        """The free upper limits."""
        self.marks = count()
        self.reducing = 0
        """How many reductions of whole arrays enclose the present tree."""

    def formula(self, tree: Tree, scope: Scope) -> Tree:
        array = self._array(tree, scope)
        if array.rank:
            raise tree.refusal(f"'{tree.typed}' is a vector, not a number", "index it, or sum over it: sum_i(...)")
        return array.at()

    def conditions(self, tree: Tree, scope: Scope) -> list[Tree]:
        """The parts of a condition, each for every value of its free index, or for every entry of its vectors."""
        done = []
        for part in conjuncts(membership(tree).condition if tree.type == "in" else tree):
            array = self._array(part, scope)
            condition = self._reduced(part, "all", array) if array.rank else array.at()
            for index in self._free_indices(condition):
                condition = self._binding(part, "all", index, condition)
            done.append(condition)
        return done

    def _marked(self, place: Tree, name: str = "") -> Tree:
        return place.make("NAME", text=f"{name}#{next(self.marks)}")

    def _array(self, tree: Tree, scope: Scope) -> Array:
        match tree.type:
            case "NAME" if tree.text == ONES:
                return Array(1, lambda _: tree.number(1))
            case "NAME":
                name = tree.make("NAME", text=scope.get(tree.text, tree).text)
                return Array(1, lambda i: tree.make("entry", name, i)) if name.text in self.vectors else _scalar(name)
            case "data":
                return self._data(tree, scope)
            case "vector":
                return self._by_entries(tree, scope)
            case "sub":
                return self._subscripted(tree, scope)
            case "transpose":
                array = self._array(tree.parts[0], scope)
                if array.rank == 0 and tree.text == "T":  # a number has no transpose, so T is an exponent after all
                    return _scalar(tree.make("pow", array.at(), tree.make("NAME", text="T")))
                return Array(array.rank, lambda *indices: array.at(*reversed(indices)), row=tree.text != ".T")
            case "dot":
                return self._contracted(tree, *(self._array(part, scope) for part in tree.parts))
            case "mul":
                return self._product(tree, scope)
            case "over":
                return _scalar(self._over(tree, scope))
            case "solves":
                return _scalar(self._root(tree, scope))
            case "called":
                return self._called(tree, scope)
            case "in":
                return self._array(membership(tree).condition, scope)
            case "side" if tree.text == "+":
                return self._array(tree.make("call", tree.number(0), *tree.parts, text="maximum"), scope)
            case "list" if len(tree.parts) == 1:
                return self._array(tree.parts[0], scope)
            case "list":
                raise tree.refusal("a list cannot stand here", "name it: ... where w = [1, 2, 3]")
            case "side":
                raise tree.two_readings("max(0, -x)", "min(0, x)")
            case "call" if tree.parts and (tree.text in REDUCTIONS or tree.text == "len"):
                return _scalar(self._unindexed(tree, scope))
        return self._elementwise(tree, [self._array(part, scope) for part in tree.parts])

    def _elementwise(self, tree: Tree, arrays: list[Array]) -> Array:
        rank = max((array.rank for array in arrays), default=0)
        if any(array.rank not in (0, rank) for array in arrays):
            raise tree.refusal("this mixes a matrix with a vector", "write C @ p, or use indices")
        if rank == 2 and tree.type == "pow":
            raise tree.refusal("a power of a matrix cannot be read", "give its entries, or use indices")

        def at(*indices: Tree) -> Tree:
            return tree.make(tree.type, *(array.at(*indices[: array.rank]) for array in arrays), text=tree.text)

        mask = next((array.mask for array in arrays if array.mask), None)
        return Array(rank, at, any(array.row for array in arrays), mask) if rank else _scalar(at())

    def _by_entries(self, tree: Tree, scope: Scope) -> Array:
        """A vector or matrix that `where` gives by a formula for its entries."""
        marked = {index.text: self._marked(tree) for index in tree.parts[:-1]}
        entry, names = self.formula(tree.parts[-1], {**scope, **marked}), [name.text for name in marked.values()]
        return Array(len(names), lambda *indices: entry.replaced(dict(zip(names, indices, strict=True))))

    def _data(self, tree: Tree, scope: Scope) -> Array:
        def entries(part: Tree, depth: int) -> Tree:
            return part.mapped(lambda inner: entries(inner, depth - 1)) if depth else self.formula(part, scope)

        rows = tree.parts[0].parts
        rank = 2 if any(row.type == "list" for row in rows) else 1
        if rank == 2 and any(
            row.type != "list" or len(row.parts) != len(rows[0].parts) or not row.parts for row in rows
        ):
            raise tree.refusal("the rows of a matrix must have the same length")
        data = entries(tree.parts[0], rank)
        return Array(rank, lambda *indices: tree.make("given", data, *indices, text=tree.text))

    def _subscripted(self, tree: Tree, scope: Scope) -> Array:
        base, *written = tree.parts
        array = self._array(base, scope)
        if array.mask:
            raise tree.refusal(_MASKED)
        if array.rank == 1 and written[0].matches("NAME", "max", "min"):
            return _scalar(self._reduced(tree, written[0].text, array))
        if array.rank == 1 and written[0].type in CONDITIONS and (mask := self._array(written[0], scope)).rank == 1:
            return Array(1, array.at, mask=mask)
        if array.rank != 1 and len(written) == 1 and not written[0].parts and len(written[0].text) == 2:
            written = [written[0].make(written[0].type, text=letter) for letter in written[0].text]
        if array.rank == 0:
            classes = all(index.matches("NAME", *scope, *self.variables, *INDEX_LETTERS) for index in written)
            if not classes or (base.text, len(written)) not in (("delta", 2), ("e", 1)):
                return _scalar(self._parameter(tree, scope))
            array = Array(2, lambda *pair: tree.make("compare", *pair, text="="))  # Kronecker's delta; a basis vector
        return self._entry(tree, array, [self.formula(index, scope) for index in written])

    def _entry(self, tree: Tree, array: Array, indices: list[Tree]) -> Array:
        """An entry; or a row, as code writes it with `C[y]`."""
        base = tree.parts[0]
        if len(indices) > array.rank:
            raise tree.refusal(f"'{tree.typed}' has too many indices")
        if len(indices) < array.rank:
            if not tree.typed.endswith("]") and not base.matches("NAME", "e"):
                name, index = base.text, tree.parts[1].typed
                raise tree.two_readings(f"the row {name}_{{{index},i}}", f"the column {name}_{{i,{index}}}")
            return Array(1, lambda index: array.at(*indices, index))
        entry = array.at(*indices)
        if tree.text == "sorted" and entry.type != "entry":
            raise tree.refusal("only an argument can be sorted")
        if entry.type in ("entry", "given"):
            entry = tree.make(tree.text or entry.type, *entry.parts, text=entry.text)
        return _scalar(entry)

    def _parameter(self, tree: Tree, scope: Scope) -> Tree:
        name, base = plain_name(tree), tree.parts[0].typed
        if name is None or tree.parts[0].text in scope:
            raise tree.refusal(f"'{base}' is no vector, and takes no index")
        letters = [letter for part in tree.parts[1:] for letter in (part.text if len(part.text) == 2 else [part.text])]
        if any(letter in scope or letter in INDEX_LETTERS for letter in letters):
            value = "[[0, 1], [1, 0]]" if len(letters) > 1 else "[1, 2, 3]; or, to keep them symbolic, -k 3"
            raise tree.refusal(f"the entries of '{base}' are not given", f"add: where {base} = {value}")
        return tree.make("NAME", text=name)

    def _called(self, tree: Tree, scope: Scope) -> Array:
        """A name before a bracket is a factor, unless it looks like a function that we do not know."""
        name = tree.parts[0]
        if name.type == "sub":
            is_known = {name.parts[0].text, plain_name(name)} & {*self.declared, *self.variables, *scope}
            suspect = name.parts[0].type == "NAME" and not is_known
        elif name.type != "NAME" or name.text in {*self.declared, "k", "pi", "e"}:
            suspect = False
        elif name.text in {*self.variables, *scope}:
            suspect = tree.text == "name"
        else:
            known_as_function = name.text in FUNCTION_LETTERS or name.typed == "gamma"
            suspect = bool(tree.text) or known_as_function or not is_letter(name.text)
        if suspect:
            raise unknown_function(name)
        return self._array(name, scope)

    def _product(self, tree: Tree, scope: Scope) -> Array:
        factors: list[Array] = []
        is_dotted = tree.text == "." and not self.reducing  # an inner product, unless a sum over entries encloses it
        for array in (self._array(part, scope) for part in tree.parts):
            last = next((n for n in reversed(range(len(factors))) if factors[n].rank), None) if array.rank else None
            if last is not None and (factors[last].row or is_dotted or (factors[last].rank == 2 and tree.text != "*")):
                factors[last] = self._contracted(tree, factors[last], array)
            else:
                factors.append(array)
        return self._elementwise(tree, factors)

    def _contracted(self, tree: Tree, left: Array, right: Array) -> Array:
        if not (left.rank and right.rank):
            raise tree.refusal("an inner product needs two vectors", "give a vector's entries: where c = [1, 2, 3]")
        if left.mask or right.mask:
            raise tree.refusal(_MASKED)
        index, split = self._marked(tree), left.rank - 1

        def at(*indices: Tree) -> Tree:
            term = tree.make("mul", left.at(*indices[:split], index), right.at(index, *indices[split:]))
            return tree.make("reduce", index, term, tree.make("and"), tree.make("none"), text="sum")

        return Array(left.rank + right.rank - 2, at, row=left.rank < right.rank and left.row)

    def _unindexed(self, call: Tree, scope: Scope) -> Tree:
        """`sum(p^2)`, or `sum(p_i^2)` with its one free index."""
        self.reducing += 1
        array = self._array(call.parts[0], scope)
        self.reducing -= 1
        if array.rank == 2 and call.text != "len" and re.search(r"(?:axis|dim)\s*=|[(,]\s*-?[01]\s*\)$", call.typed):
            raise call.refusal("a reduction along one axis of a matrix cannot be read", "use indices: sum_j(C_{i,j})")
        name = {"sup": "max", "inf": "min"}.get(call.text, call.text)
        if array.rank:
            return self._reduced(call, name, array)
        free = self._free_indices(array.at()) or self._free_indices(array.at(), sizes=True)
        if not free and call.text in ("sum", "len") and language(call.place.source) is Language.PYTHON:
            return call.number(1) if call.text == "len" else array.at()  # over a batch, which is one sample here
        if len(free) != 1:
            raise call.refusal(f"it is not clear what '{call.typed}' runs over", f"write {name}_i(...) of a vector")
        return self._binding(call, name, free[0], array.at())

    def _reduced(self, tree: Tree, name: str, array: Array) -> Tree:
        indices = [self._marked(tree) for _ in range(array.rank)]
        if array.mask and name in ("len", "all"):
            raise tree.refusal(_MASKED)
        body, filters = array.at(*indices), [array.mask.at(*indices)] if array.mask else []
        for index in reversed(indices):
            body = tree.make("reduce", index, body, tree.make("and", *filters), tree.make("none"), text=name)
        return body

    def _binding(self, tree: Tree, name: str, free: str, body: Tree) -> Tree:
        index = self._marked(tree, free)
        return tree.make("reduce", index, body.replaced({free: index}), tree.make("and"), tree.make("none"), text=name)

    def _free_indices(self, tree: Tree, sizes: bool = False) -> list[str]:
        names = (name for inner in tree.walk() for index in indices_of(inner) for name in index.names())
        fixed = self.variables | (set() if sizes else {"k", "K", *(name.text for name in self.size_names)})
        return [name for name in dict.fromkeys(names) if not is_bound(name) and name not in fixed]

    def _over(self, tree: Tree, scope: Scope) -> Tree:
        script = read_script(tree, lambda name: name in scope or name in self.variables)
        inner = {**scope, **{index.text: self._marked(index, index.text) for index in script.indices}}
        indices = [inner[index.text] for index in script.indices]
        upper = tree.make("none") if script.upper is None else self.upper_limit(script.upper, scope)
        name = {"sup": "max", "inf": "min"}.get(tree.text, tree.text)
        if script.real:
            return self._optimum(tree, script, inner, upper)
        filters = [self.formula(part, inner) for part in script.filters]
        if any(is_bound(limit) or limit in self.variables for limit in upper.names()):
            filters += (upper.make("compare", index, upper, text="<=") for index in indices)
            upper = tree.make("none")
        body = self.formula(tree.parts[0], inner)
        for index in reversed(indices):
            body = tree.make("reduce", index, body, tree.make("and", *filters), upper, text=name)
            filters = []
        return body

    def upper_limit(self, limit: Tree, scope: Scope) -> Tree:
        upper = self.formula(limit, scope)
        names = (tree for tree in upper.walk() if tree.type == "NAME" and not is_bound(tree.text))
        self.size_names += (
            upper.make("size", upper, text=name.text) for name in names if name.text not in self.variables
        )
        return upper

    def _optimum(self, tree: Tree, script: Script, scope: Scope, size: Tree) -> Tree:
        variable = scope[script.indices[0].text]
        if script.vector:
            self.vectors.add(variable.text)
        condition = tree.make("and", *(part for item in script.filters for part in self.conditions(item, scope)))
        parts = variable, self.formula(tree.parts[0], scope), condition, size if script.vector else tree.number(0)
        return tree.make("optimum", *parts, text="sup" if tree.text in ("sup", "max") else "inf")

    def _root(self, tree: Tree, scope: Scope) -> Tree:
        name, equation, *bracket = tree.parts
        if not equation.matches("compare", "="):
            raise equation.refusal("'solves' is followed by one equation")
        variable = self._marked(name, name.text.removesuffix("'"))
        ends = {"<": tree.make("neg", tree.make("NAME", text="oo")), ">": tree.make("NAME", text="oo")}
        for bound in conjuncts(joined("and", bracket)) if bracket else ():
            sides = [side.matches("NAME", name.text) for side in bound.parts]
            if not bound.matches("compare", "<", ">") or sum(sides) != 1:
                raise bound.refusal("a root lies in an open interval", f"write for 0 < {name.text} < 1")
            ends["<" if (bound.text == "<") == sides[1] else ">"] = self.formula(bound.parts[sides[0]], scope)
        inner = {**scope, name.text: variable}
        return tree.make(
            "root", variable, *(self.formula(side, inner) for side in equation.parts), ends["<"], ends[">"]
        )
