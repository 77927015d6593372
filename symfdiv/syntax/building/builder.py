"""An indexed tree as a term of the model, with the conditions under which it is real as typed."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field

from sympy import E, Expr, Integer, Symbol, Tuple, oo, pi

from symfdiv.model import conditions as c
from symfdiv.model import nodes
from symfdiv.model.conditions import FALSE, TRUE, And, Condition, Or
from symfdiv.model.errors import BadInput
from symfdiv.model.nodes import Cases, ForAll, K
from symfdiv.model.terms import fresh
from symfdiv.syntax.building import arithmetic
from symfdiv.syntax.building.guards import Guards, unless
from symfdiv.syntax.building.indexing import indices_of, is_bound
from symfdiv.syntax.building.ranges import Ranges, dimensions
from symfdiv.syntax.tokens.dialects import Language, is_code, language
from symfdiv.syntax.tree import CONDITIONS, Tree
from symfdiv.syntax.vocabulary import FUNCTIONS, GREEK, did_you_mean, is_letter, words

_COMPARISONS = {kind.symbol: kind for kind in (c.Less, c.AtMost, c.Greater, c.AtLeast, c.Equal, c.Unequal)}
_REDUCTIONS = {"sum": nodes.SumOver, "prod": nodes.ProdOver, "max": nodes.MaxOver, "min": nodes.MinOver}
_CONSTANTS = {"e": E, "pi": pi, "oo": oo}
_VECTORS = words("p q u a")
"""What results call their vectors, and so no index keeps."""


@dataclass
class Names:
    """What the free names of a formula mean."""

    values: dict[str, Expr] = field(default_factory=dict)
    """The arguments, the label and the names for k."""
    declared: set[str] = field(default_factory=set)
    """Parameters that may have any name."""
    indices: set[str] = field(default_factory=set)
    """Names that serve as an index somewhere, and so are no parameters."""


class Builder:
    def __init__(self, names: Names, ranges: Ranges) -> None:
        self.names = names
        self.ranges = ranges
        self.real = Guards(ranges.ends)
        self.bound: dict[str, Symbol] = {}
        self.guards: list[Condition] = []

    def value(self, tree: Tree) -> Expr:
        if tree.type in CONDITIONS or tree.matches("reduce", "all"):
            return Cases(1, self.condition(tree), 0)
        match tree.type:
            case "NUMBER":
                return arithmetic.number(tree)
            case "NAME":
                return self._name(tree)
            case "add":
                self._check_complement(tree)
                return arithmetic.add(tree, self._values(tree))
            case "mul":
                return arithmetic.multiply(tree, self._values(tree))
            case "neg":
                return arithmetic.negate(self.value(tree.parts[0]))
            case "inv":
                return self._power(tree, self.value(tree.parts[0]), Integer(-1))
            case "pow":
                return self._power(tree, *self._values(tree))
            case "call":
                return self._call(tree)
            case "cases":
                return self._cases(tree)
            case "entry" | "sorted" | "given":
                return self._entry(tree)
            case "reduce":
                return self._reduction(tree)
            case "optimum" | "root":
                return self._implicit(tree)
        raise tree.refusal(f"'{tree.typed}' cannot stand here")

    def condition(self, tree: Tree) -> Condition:
        match tree.type:
            case "compare":
                return self._comparison(tree)
            case "and" | "or":
                return self._junction(tree)
            case "not":
                return self.condition(tree.parts[0]).negated()
            case "reduce" if tree.text == "all":
                return self._reduction(tree)
            case "NAME" if tree.text in ("True", "False"):
                return TRUE if tree.text == "True" else FALSE
        raise tree.refusal(f"'{tree.typed}' is no condition", f"compare it: {tree.typed} > 0")

    def _values(self, tree: Tree) -> list[Expr]:
        return [self.value(part) for part in tree.parts]

    def _require(self, tree: Tree, guard: Condition) -> None:
        if guard == FALSE:
            raise arithmetic.not_real(tree)
        self.guards.append(guard)

    @contextmanager
    def _guards(self, change: Callable[[Condition], Condition]) -> Iterator[None]:
        """Change each guard that arises within."""
        start = len(self.guards)
        yield
        self.guards[start:] = map(change, c.conjuncts(And(*self.guards[start:])))

    def _name(self, tree: Tree) -> Expr:
        name = tree.text
        if name in self.bound or name in self.names.values:
            return self.bound.get(name, self.names.values.get(name))
        if name in self.names.indices:
            raise _unbound(tree, name)
        if name in self.names.declared:
            return Symbol(name)
        if name in _CONSTANTS:
            return _CONSTANTS[name]
        stem = re.sub(r"(?:hat|bar|tilde|star|prime)$", "", name)
        is_accented = is_letter(stem) and stem not in self.ranges.variables  # the bar over an argument may mean 1 - p
        if is_letter(name.partition("_")[0]) or is_accented or name == "ustar":
            return Symbol(name)
        raise tree.refusal(f"unknown name '{tree.typed}'", _hint_for(name))

    def _check_complement(self, total: Tree) -> None:
        r"""The author of `1 - \pi` means a probability."""
        if re.fullmatch(r"1 ?[-−] ?(?:\\pi|π)", total.typed) and self.value(total.parts[1]) == -pi:
            raise total.refusal("this pi may be a probability", "add: where 0 < \\pi < 1; for the number, write pi")

    def _power(self, tree: Tree, base: Expr, exponent: Expr) -> Expr:
        if base is E:
            return arithmetic.apply(tree, "exp", [exponent])
        if base.is_Rational and not base > 0:
            self._require(tree, self.real.of_power(base, exponent))
        value = arithmetic.power(tree, base, exponent)
        self._require(tree, self.real.of_power(base, exponent))
        return value

    def _call(self, tree: Tree) -> Expr:
        if tree.text == "len":
            return self.ranges.default(tree)
        arguments = self._values(tree)
        if tree.text == "largest":
            self.ranges.check(tree, arguments[0], Integer(len(arguments) - 1))
            return nodes.Ranked(*arguments)
        if tree.text == "LambertW" and arguments[1:] not in ([], [0], [-1]):
            raise tree.refusal("the real branches of LambertW are 0 and -1")
        self._require(tree, self.real.of_function(tree.text, arguments))
        return arithmetic.apply(tree, tree.text, arguments)

    def _comparison(self, tree: Tree) -> Condition:
        kind, (left, right) = _COMPARISONS[tree.text], self._values(tree)
        if tree.parts[1].type == "NUMBER" and left in self.ranges.ends and left != K and _counts_from_zero(tree, right):
            raise tree.refusal("classes and indices count from 1", "write subscripts, as in a_1 if y = 1 else a_2")
        finite = [side for side in (left, right) if not side.has(oo, -oo)]
        if len(finite) == 1 and {left, right} & {oo, -oo}:
            return kind(*(Integer(0) if side is finite[0] else side for side in (left, right)))
        return kind(left, right)

    def _junction(self, tree: Tree) -> Condition:
        """A later part is looked at only if the earlier ones leave the answer open."""
        parts: list[Condition] = []
        settled = FALSE
        for part in tree.parts:
            with self._unless(settled):
                parts.append(self.condition(part))
            settled = Or(settled, parts[-1].negated() if tree.type == "and" else parts[-1])
            if settled == TRUE:
                break
        return And(*parts) if tree.type == "and" else Or(*parts)

    def _unless(self, condition: Condition) -> AbstractContextManager[None]:
        return self._guards(lambda guard: unless(condition, guard))

    def _cases(self, tree: Tree) -> Expr:
        """Where no case applies, the formula has no value. A case that never applies is not built.

        A case that is real nowhere, as the middle of a smoothed hinge of width 0 is, has no value either.
        """
        parts: list[Expr | Condition] = []
        earlier, refusal = FALSE, arithmetic.not_real(tree)
        for position in range(0, len(tree.parts), 2):
            value, *written = tree.parts[position : position + 2]
            with self._unless(earlier):
                condition = self.condition(written[0]) if written else TRUE
            if condition != FALSE:
                with (
                    self._unless(Or(earlier, condition.negated())),
                    self.ranges.given(And(earlier.negated(), condition)),
                ):
                    try:
                        parts += [self.value(value), condition]
                    except arithmetic.NowhereReal as error:
                        self.guards.append(FALSE)
                        refusal = error
            earlier = Or(earlier, condition)
            if earlier == TRUE:
                break
        if not parts:
            raise refusal
        self._require(tree, earlier)
        return Cases(*parts[:-1])

    def _entry(self, tree: Tree) -> Expr:
        for name in (name for index in indices_of(tree) for name in index.names()):
            if name not in self.bound and name not in self.names.values:
                raise _unbound(tree, name)
        indices = [self.value(index) for index in indices_of(tree)]
        for index, size in zip(indices, self.ranges.sizes(tree), strict=True):
            self.ranges.check(tree, index, size)
        if tree.type == "given":
            return nodes.Given(Symbol(tree.text), self._data(tree.parts[0]), *indices)
        return (nodes.Entry if tree.type == "entry" else nodes.Sorted)(self._name(tree.parts[0]), *indices)

    def _data(self, tree: Tree) -> Expr:
        if tree.type == "list":
            return Tuple(*map(self._data, tree.parts))
        if any(name in self.ranges.variables or is_bound(name) for name in tree.names()):
            raise tree.refusal("the entries of a given vector or matrix cannot depend on an argument")
        return self.value(tree)

    def _bind(self, binder: Tree) -> Symbol:
        """The user's name for the bound variable, unless that would capture something."""
        marked = binder.parts[0].text
        names = [name for name in binder.names() if name != marked]
        taken = {K, *(self.bound[name] for name in names if name in self.bound)}
        taken |= {Symbol(name) for name in (*names, *self.ranges.variables) if not is_bound(name)}
        name = marked.partition("#")[0]
        is_kept = is_letter(name) and name not in _VECTORS
        options = f"{name if is_kept else ''} i j l m" if binder.type == "reduce" else name
        self.bound[marked] = fresh(options, taken)
        return self.bound[marked]

    def _reduction(self, tree: Tree) -> Expr:
        name, body, written, upper = tree.parts
        if upper.type == "none":
            size = self.ranges.tied(tree, dimensions(name.text, tree))
        else:
            size = self.ranges.limit(upper, self.value(upper))
        if tree.text == "len":
            return size
        index = self._bind(tree)
        self.ranges.ends[index], outer = (Integer(1), size), self.ranges.ends.get(index)
        with self._guards(lambda guard: ForAll(index, guard, size)):
            condition = self.condition(written)
            self.ranges.narrow(index, condition)
            with self._unless(condition.negated()):
                term = self.condition(body) if tree.text == "all" else self.value(body)
        del self.ranges.ends[index]
        self.ranges.ends.update({index: outer} if outer else {})
        if tree.text == "all":
            return ForAll(index, Or(condition.negated(), term), size)
        return _REDUCTIONS[tree.text](index, term, condition, size)

    def _implicit(self, tree: Tree) -> Expr:
        """A root or an optimum. Its variable keeps to where its formula is real, so those guards go no further."""
        variable = self._bind(tree)
        outside = [self.ranges.default(tree) if part.type == "none" else self.value(part) for part in tree.parts[3:]]
        if tree.type == "optimum" and not tree.parts[3].matches("NUMBER", "0"):
            self.ranges.lengths[tree.parts[0].text] = self.ranges.limit(tree.parts[3], outside[0])
        with self._guards(lambda guard: TRUE if variable in guard.free_symbols else guard):
            first = self.value(tree.parts[1])
            second = (self.value if tree.type == "root" else self.condition)(tree.parts[2])
        kind = nodes.Root if tree.type == "root" else nodes.Supremum if tree.text == "sup" else nodes.Infimum
        return kind(variable, first, second, *outside)


def _counts_from_zero(comparison: Tree, number: Expr) -> bool:
    """Is the index compared with this number as code would, with a first class of 0?"""
    source = comparison.place.source
    has_first = is_code(source) and re.search(r"\w\[0\]", source)
    picks_entry = language(source) is Language.PYTHON and f"[{comparison.parts[0].typed}]" in source
    return bool(has_first or picks_entry or (number == 0 and comparison.text in ("=", "!=")))


def _hint_for(name: str) -> str:
    declare = f"for a parameter, add: where {name} > 0"
    if name == "...":
        return "write a sum with its index: sum_i(...)"
    if name == "plusminus":
        return "only the label of L(y, f) can be -1 or 1"
    if name[-1].isdigit():
        letters = name.rstrip("0123456789")
        return f"write {letters}_{name[len(letters) :]} or {letters}^{name[len(letters) :]}; {declare}"
    for function in sorted((word for word in FUNCTIONS if len(word) > 2 or word == "ln"), key=len, reverse=True):
        before, found, after = name.partition(function)
        if found and len(before) <= 1 and len(after) == 1:
            return f"did you mean {before + '*' * bool(before)}{function}({after})?"
    if len(name) == 2 or (close := did_you_mean(name, [*sorted(GREEK), *FUNCTIONS])) is None:
        return f"for a product, write {'*'.join(name[:8])}; {declare}"
    return f"{close} Or, {declare}"


def _unbound(tree: Tree, index: str) -> BadInput:
    hint = f"put it under a sum, with brackets around all its terms: sum_{index}(...)"
    return tree.refusal(f"the index '{index}' is not bound", hint)
