"""A signature and its clauses, put together as a `Definition`."""

import re
from dataclasses import dataclass

from sympy import Expr, Integer, Symbol, oo

from symfdiv.model.bounds import as_bound, least_whole
from symfdiv.model.conditions import FALSE, TRUE, And, AtLeast, Condition, Greater, conjuncts
from symfdiv.model.definition import Argument, Definition, Kind, Limit
from symfdiv.model.errors import BadInput
from symfdiv.model.limits import MAX_CLASSES
from symfdiv.model.nodes import PARAMETER_K, ForAll, Given, K, Reduction
from symfdiv.model.terms import substitute, write_out
from symfdiv.syntax.building.builder import Builder, Names
from symfdiv.syntax.building.indexing import Indexer, is_bound
from symfdiv.syntax.building.ranges import Ranges
from symfdiv.syntax.building.sizes import checked_k, implied_length, whole_number
from symfdiv.syntax.parsing.sets import index_range, membership
from symfdiv.syntax.statements.clauses import Clauses, plain_name
from symfdiv.syntax.statements.signature import LABELLED, Signature
from symfdiv.syntax.tree import Tree, walk
from symfdiv.syntax.vocabulary import INDEX_LETTERS, words

_PROBABILITIES = (Kind.ENTROPY, Kind.REGULARISER, Kind.SCORE)
_IN_RESULTS = words("a i j p q s t u v w x y z eta theta")
"""What results call their variables, and so the number of classes cannot keep."""


@dataclass(frozen=True)
class Sizes:
    k: Expr | None
    """What the name k stands for; None where it is a name like any other."""
    length: Expr | None
    """Of the vector argument."""


def assemble(signature: Signature, clauses: Clauses, k: int | Sizes | None) -> Definition:
    """`k` is the number that the user gave, or the sizes that a claim must have."""
    definition = _Assembly(signature, clauses).definition(k)
    one_more = substitute(definition.assumptions, {K: Integer(definition.least_size + 1)})
    if one_more == FALSE and not isinstance(k, Sizes):  # `where k <= 2` leaves one size
        return _Assembly(signature, clauses).definition(definition.least_size)
    return definition


class _Assembly:
    def __init__(self, signature: Signature, clauses: Clauses) -> None:
        self.signature, self.clauses = signature, clauses
        self.lengths: list[Tree] = []
        """From `x in R^n`."""
        self.declared = signature.parameters | _declared(clauses, signature.variables)
        self.indexer = Indexer(signature.variables, signature.vectors, self.declared)
        self.body = self.indexer.formula(clauses.body, {})
        self.conditions = [part for tree in clauses.conditions for part in self._indexed(tree)]
        self.trees = [self.body, *self.conditions]
        is_short = any(re.fullmatch(r"[({]?[A-Za-z] ?- ?1[)}]?", size.typed) for size in self.lengths)
        self.unused = int(signature.kind is Kind.LOSS and is_short)
        """Scores that a loss on R^(k - 1) leaves out: it has one for each class all the same."""
        self.extra = int(signature.kind is Kind.GENERATOR or (signature.kind is Kind.PLAIN and is_short))
        """Classes that the argument has no entry for: one in a generator, and in a plain function on R^(k - 1)."""

    def _indexed(self, condition: Tree) -> list[Tree]:
        if condition.type == "in":
            element, collection = condition.parts
            if element.matches("NAME", *INDEX_LETTERS, self.signature.label or "") and index_range(collection):
                return []
            member = membership(condition)
            if member.size is not None and element.text in self.signature.vectors:
                length = self.indexer.upper_limit(member.size, {})
                self.lengths += [length] * (not member.simplex or length.type in ("NUMBER", "NAME"))
            if member.simplex and self.signature.kind in _PROBABILITIES and element.type != "data":
                return []
        return self.indexer.conditions(condition, {})

    def definition(self, k: int | Sizes | None) -> Definition:
        signature = self.signature
        sizes = k if isinstance(k, Sizes) else self._sizes(k)
        builder = self._builder(sizes)
        self._check_lengths(builder)
        body = builder.value(self.body)
        domain, assumptions = self._conditions(builder, sizes)
        probability = signature.kind in _PROBABILITIES
        arguments = (
            Argument(Symbol(name), sizes.length if name in signature.vectors else None, probability)
            for name in signature.arguments
        )
        size_name = next((name for name, value in self._size_names(sizes).items() if value == K), K.name)
        real = And(*builder.guards)
        for label in (1, 2) if signature.kind in LABELLED else ():
            if substitute(real, {Symbol(signature.label): Integer(label)}) == FALSE:
                raise self.body.refusal(
                    f"the formula is not real at {signature.label} = {label}", "classes count from 1"
                )
        return Definition(
            kind=signature.kind,
            name=signature.name,
            arguments=tuple(arguments),
            body=body,
            label=Symbol(signature.label) if signature.label else None,
            classes=None if signature.kind is Kind.PLAIN else sizes.k,
            domain=domain,
            real=real,
            assumptions=assumptions,
            limit=self._limit(builder, body),
            least_size=builder.ranges.least,
            size_name=size_name if size_name not in _IN_RESULTS else K.name,
        )

    def _check_lengths(self, builder: Builder) -> None:
        """A stated length is the vector's. A letter that the formula does not use says nothing."""
        for length in self.lengths:
            is_idle = length.type == "NAME" and length.text not in self.body.names()
            if length.type != "NUMBER" and not is_idle and builder.value(length) != builder.ranges.size:
                wanted = "k - 1" if self.extra else "k"
                raise length.refusal(f"this vector has {wanted} entries, and not {length.typed}")

    def _sizes(self, given: int | None) -> Sizes:
        signature, stated = self.signature, self.clauses.k
        plain = signature.kind is Kind.PLAIN
        if not signature.vectors:
            return self._scalar_sizes(given)
        fixed = [signature.length, *(whole_number(size) for size in self.lengths if size.type == "NUMBER")]
        options = [given, whole_number(stated) if stated else None, *(n + self.extra for n in fixed if n is not None)]
        known = list(dict.fromkeys(option for option in options if option is not None))
        place = stated.place if stated else None
        if len(known) > 1:
            raise BadInput(f"k is given both as {known[0]} and as {known[1]}", place)
        bounded = "k" not in signature.parameters and any(tree.names() == ["k"] for tree in self.conditions)
        left_open = bounded or self.lengths
        if known:
            k = checked_k(known[0], 1 if plain else 2, place)
        elif left_open or (length := implied_length(self.trees, signature.vectors, signature.label)) is None:
            k = K
        else:
            k = checked_k(max(length + self.extra, 1 if plain else 2), 1, self.body.place)
        return Sizes(k, k - self.extra)

    def _scalar_sizes(self, given: int | None) -> Sizes:
        if self.signature.kind is Kind.PLAIN:
            return Sizes(None, None)
        if self.clauses.k is not None and "k" not in self.body.names():
            given = whole_number(self.clauses.k)
        if given is not None and checked_k(given, 2) != 2:
            name = self.signature.arguments[0]
            message = f"k is {given}, but a function of the one number {name} is about 2 classes"
            raise BadInput(message, hint="a function of more classes has a vector argument, with indices")
        return Sizes(Integer(2), None)

    def _size_names(self, sizes: Sizes) -> dict[str, Expr]:
        """Each free upper limit stands for k. In a generator, one that is not called k may be the vector's length."""
        limits = [limit for limit in self.indexer.size_names if sizes.length is not None]
        for limit in limits:
            if limit.text != limits[0].text:
                raise limit.refusal(f"both '{limits[0].text}' and '{limit.text}' would be the number of classes")
        if not limits and sizes.length is not None and self._counts_with_capital():
            return {"K": sizes.k}
        whole = [limit.text for limit in limits if limit.parts[0].type == "NAME" and limit.text not in ("k", "K")]
        return {limit.text: sizes.length if limit.text in whole else sizes.k for limit in limits}

    def _counts_with_capital(self) -> bool:
        """A free K in `1/K`, `log(K)` or `K - 1` is the number of classes, also where no sum runs to it."""
        if "K" in self.declared | self.signature.variables or self.signature.kind is Kind.PLAIN:
            return False
        users = (tree for tree in self.body.walk() if tree.parts and tree.parts[0].matches("NAME", "K"))
        return any(tree.type == "inv" or tree.text == "log" or re.match(r"K ?[-−] ?1\b", tree.typed) for tree in users)

    def _builder(self, sizes: Sizes) -> Builder:
        signature = self.signature
        marked = {name for tree in self.trees for name in tree.names() if is_bound(name)}
        indices = {name.partition("#")[0] for name in marked} - {"k"}
        names = Names(self._size_names(sizes), self.declared, indices)
        ranges = Ranges(sizes.length and sizes.length - self.unused, signature.variables)
        builder = Builder(names, ranges)
        if "k" in signature.parameters and sizes.length is not None and sizes.length.has(K):
            raise BadInput("k is the number of classes here", hint="give the parameter another name")
        if "k" in signature.parameters and self.clauses.k is None:
            names.values["k"] = PARAMETER_K
        elif sizes.length is not None:
            names.values["k"] = sizes.k
            ranges.ends[K] = K, K
        elif self.clauses.k is not None:
            names.values["k"] = builder.value(self.indexer.formula(self.clauses.k, {}))
        elif sizes.k is None or "k" in self.declared:
            names.values["k"] = PARAMETER_K
        else:
            self._refuse_k_as_parameter()
            names.values["k"] = sizes.k
        names.values.update({name: Symbol(name) for name in signature.variables})
        if signature.label:
            ranges.ends[Symbol(signature.label)] = Integer(1), sizes.length or sizes.k or Integer(2)
        return builder

    def _refuse_k_as_parameter(self) -> None:
        """With one number as the argument, k is 2: but the author of exp(-k*t) means a parameter."""
        trees = self.trees if self.signature.kind is Kind.MARGIN else self.conditions
        for tree in walk(trees):
            if tree.matches("NAME", "k") and "k" not in self.signature.variables:
                raise tree.refusal("k is the number of classes, which is 2 here", "for a parameter, add: where k > 0")

    def _conditions(self, builder: Builder, sizes: Sizes) -> tuple[Condition, Condition]:
        """Those on the arguments, and those on the parameters."""
        domain, assumptions = [], []
        arguments = {Symbol(name) for name in self.signature.arguments}
        for tree in self.conditions:
            for condition in conjuncts(builder.condition(tree)):
                if condition == FALSE:
                    raise tree.refusal(f"'{tree.typed}' never holds, so the domain is empty")
                if condition.free_symbols & arguments:
                    domain.append(condition)
                elif sizes.length is not None and condition.free_symbols == {K}:
                    assumptions.append(self._on_classes(tree, condition, builder.ranges))
                else:
                    assumptions.append(self._on_parameters(tree, condition, sizes.length))
        return And(*domain), And(*assumptions)

    def _on_classes(self, tree: Tree, condition: Condition, ranges: Ranges) -> Condition:
        """A lower bound sets the least k, and an upper bound stays an assumption."""
        if condition in (Greater(K, 0), AtLeast(K, 0)) and not self.indexer.size_names:
            raise tree.refusal("k is the number of classes here", "give the parameter another name")
        if (bound := as_bound(condition)) is None:
            raise tree.refusal("k is the number of classes", "write k = 3 or k >= 3, or give a parameter another name")
        if bound.rhs > MAX_CLASSES:
            raise tree.refusal(f"k is past the limit of {MAX_CLASSES} classes")
        if not isinstance(bound, AtLeast | Greater):
            return bound
        ranges.least = max(ranges.least, least_whole(bound))
        return TRUE

    def _on_parameters(self, tree: Tree, condition: Condition, length: Expr | None) -> Condition:
        """`w > 0` and `w_y > 0`, for a given vector, are conditions on each parameter in it."""
        label = Symbol(self.signature.label or "")
        if label in condition.free_symbols:
            if length is None or not any(label in entry.args for entry in condition.atoms(Given)):
                raise tree.refusal("the label runs over the classes 1, ..., k, and takes no condition")
            condition = ForAll(label, condition, length)
        is_listed = all(part.args[-1].is_Integer for part in condition.atoms(ForAll, Reduction))
        return write_out(condition, {}) if is_listed and condition.has(Given) else condition

    def _limit(self, builder: Builder, body: Expr) -> Limit | None:
        tree = self.clauses.limit
        if tree is None:
            return None
        (written, target), side = tree.parts, tree.text
        name = plain_name(written)
        parameter = next((symbol for symbol in body.free_symbols - {K} if symbol.name == name), None)
        if parameter is None or name in self.signature.variables:
            raise written.refusal(f"a limit is taken in a parameter of the formula, and '{written.typed}' is none")
        point = builder.value(self.indexer.formula(target, {}))
        if {symbol.name for symbol in point.free_symbols} & {name, *self.signature.variables}:
            raise target.refusal("the point of a limit cannot depend on an argument or on its own parameter")
        return Limit(parameter, point, {"+": 1, "-": -1}.get(side, 0) if point not in (oo, -oo) else 0)


def _declared(clauses: Clauses, variables: set[str]) -> set[str]:
    """The formula's names that `where` mentions. `pi` and `e` stay constants unless a condition is about them alone."""
    declared = set(clauses.limit.parts[0].names() if clauses.limit else ())
    for condition in clauses.conditions:
        names = _words(condition) - {"oo", "R", "True", "False", "plusminus"}
        declared |= names - {"pi", "e"} if len(names) > 1 else names
    return (declared & _words(clauses.body)) - variables


def _words(tree: Tree) -> set[str]:
    """The names, with `my_scale` as one of them."""
    return {name for part in tree.walk() if (name := plain_name(part))}
