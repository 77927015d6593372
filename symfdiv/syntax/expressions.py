"""A user's own SymPy expression, as a syntax tree that goes through the same checks as a text."""

import re
from collections.abc import Iterator, Sequence
from typing import TypeAlias

import sympy
from sympy import Basic, Idx, Indexed, IndexedBase, Product, Rational, Sum, Symbol
from sympy.core.function import AppliedUndef
from sympy.utilities.iterables import iterable

from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import BadInput, Place
from symfdiv.model.limits import MAX_NUMBER_DIGITS
from symfdiv.model.terms import fresh
from symfdiv.syntax.building.assembly import assemble
from symfdiv.syntax.parsing.parser import parse, tokenize
from symfdiv.syntax.statements.clauses import read_clauses
from symfdiv.syntax.statements.head import Head
from symfdiv.syntax.statements.signature import LABELLED, head_names, read_signature
from symfdiv.syntax.tree import Tree, within_nesting
from symfdiv.syntax.vocabulary import FUNCTIONS

Variable: TypeAlias = Basic | Sequence[Symbol]

_OPERATIONS = {
    sympy.Add: "add",
    sympy.Mul: "mul",
    sympy.Pow: "pow",
    sympy.And: "and",
    sympy.Or: "or",
    sympy.Not: "not",
}
_CONSTANTS = {sympy.pi: "pi", sympy.oo: "oo", sympy.true: "True", sympy.false: "False"}
_SIGNS = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<=", "nonzero": "!="}


def from_sympy(
    expr: Basic | float | Sequence[Basic],
    *variables: Variable,
    kind: Kind,
    where: str | Basic | Sequence[Basic] | None = None,
    k: int | None = None,
) -> Definition:
    """A vector is an `IndexedBase`, a list of symbols or several symbols. A symbol's sign becomes a condition.

    A loss has its label as the last variable, or else is a list with a value for each label.
    """
    if isinstance(expr, sympy.Lambda):
        expr, variables = expr.expr, variables or expr.variables
    conditions = [] if where is None or isinstance(where, str) else list(where) if iterable(where) else [where]
    if kind in LABELLED and isinstance(expr, list | tuple):
        expr, variables = _by_label(list(expr), variables)
    scalars = variables[: -1 if kind in LABELLED else None]
    if len(scalars) > 1:
        variables = (scalars, *variables[len(scalars) :])
    with within_nesting():
        terms = [_basic(term) for term in (expr, *conditions)]
        reader = _Reader(terms, variables)
        head = Head(arguments=reader.arguments(), parameters=reader.parameters())
        items = [*map(reader.tree, reader.terms), *reader.signs(labelled=kind in LABELLED)]
        tokens = tokenize(where) if isinstance(where, str) else []
        clauses = read_clauses(items + (parse(tokens) if tokens else []), [], set(head_names(head)))
        definition = assemble(read_signature(head, clauses, kind, k), clauses, k)
    for symbol in reader.symbols:
        if symbol.is_integer and _name(symbol) in map(str, definition.parameters):
            raise BadInput(f"'{symbol}' is an integer, but parameters are real", hint="give it a value with subs")
    return definition


def _by_label(values: list[Basic], variables: tuple[Variable, ...]) -> tuple[Basic, tuple[Variable, ...]]:
    terms = list(map(_basic, values))
    if len(terms) < 2:
        raise BadInput("a loss needs a value for each of at least 2 classes")
    label = fresh("y i j", sympy.Tuple(*terms).atoms(Symbol))
    pieces = [(term, sympy.Eq(label, position + 1)) for position, term in enumerate(terms[:-1])]
    return sympy.Piecewise(*pieces, (terms[-1], True)), (*variables, label)


def _basic(term: object) -> Basic:
    if isinstance(term, bool) or not isinstance(term, Basic | int | float):
        raise BadInput(f"a SymPy expression is needed, and this is a {type(term).__name__}")
    basic = term if isinstance(term, Basic) else sympy.Number(term)
    if any(max(abs(number.p), number.q) >= 10**MAX_NUMBER_DIGITS for number in basic.atoms(Rational)):
        raise BadInput(f"a number is past the limit of {MAX_NUMBER_DIGITS} digits")
    return basic


def _name(symbol: Basic) -> str:
    name = re.sub(r"[\\{}]", "", str(symbol.name)) if isinstance(symbol, Symbol | IndexedBase | Idx) else ""
    if not name.isidentifier() or name in ("oo", "True", "False"):
        raise BadInput(f"'{symbol}' cannot be a variable", hint="use a Symbol or an IndexedBase with a plain name")
    return name


def _from_one(term: Basic, labels: Sequence[Basic]) -> Basic:
    """The term with indices that count from 1, in place of 0."""

    def shifted(part: Basic) -> Basic:
        if isinstance(part, Indexed):
            return part.base[tuple(index + 1 for index in part.indices)]
        body = part.function.xreplace({index: index - 1 for index, _, _ in part.limits})
        return part.func(body, *((index, low + 1, high + 1) for index, low, high in part.limits))

    moved = term.replace(lambda part: isinstance(part, Indexed | Sum | Product), shifted)
    return moved.xreplace({label: label - 1 for label in labels})


class _Reader:
    def __init__(self, terms: list[Basic], variables: Sequence[Variable]) -> None:
        self.variables = variables
        whole = sympy.Tuple(*terms)
        self.at = Tree("span", Place(text := sympy.sstr(terms[0], order="none"), 0, len(text)))
        self.symbols = sorted((s for s in whole.free_symbols if isinstance(s, Symbol | Idx)), key=str)
        self.entries: dict[Basic, Tree] = {}
        starts = [limit[1] for part in whole.atoms(Sum, Product) for limit in part.limits]
        from_zero = 0 in (*starts, *(index for part in whole.atoms(Indexed) for index in part.indices))
        indices = {index for part in whole.atoms(Indexed) for index in part.indices}
        labels = [variable for variable in variables if isinstance(variable, Basic) and variable in indices]
        self.terms = [_from_one(term, labels) for term in terms] if from_zero and indices else terms
        if whole.has(sympy.pi) and "pi" in map(str, self.symbols):
            raise BadInput("pi is both a symbol and the constant here", hint="give the symbol another name")

    def arguments(self) -> list[Tree]:
        arguments = []
        for variable in self.variables:
            if isinstance(variable, Basic) and not iterable(variable):
                arguments.append(self.at.make("NAME", text=_name(variable)))
                continue
            if isinstance(variable, str) or not iterable(variable) or not len(variable):
                raise BadInput(f"a variable is a Symbol, an IndexedBase or a list of symbols, and {variable!r} is not")
            stems = {_name(symbol).rstrip("0123456789_") for symbol in variable}
            others = [symbol for symbol in self.symbols if symbol not in list(variable)]
            vector = self.at.make("NAME", text=fresh(f"{stems.pop() if len(stems) == 1 else ''} x z", others).name)
            for position, symbol in enumerate(variable):
                self.entries[symbol] = self.at.make("sub", vector, self.at.number(position + 1))
                arguments.append(self.entries[symbol])
        return arguments

    def parameters(self) -> list[str]:
        """With a vector, k is its size."""
        sized = any(term.has(Indexed, Sum, Product) for term in self.terms)
        names = (_name(symbol) for symbol in self.symbols if symbol not in self.entries)
        return [name for name in names if name != "k" or not sized]

    def signs(self, labelled: bool) -> Iterator[Tree]:
        listed: list[Basic] = sympy.flatten(self.variables)
        for symbol in {_name(symbol): symbol for symbol in (*self.symbols, *listed)}.values():
            sign = next((sign for word, sign in _SIGNS.items() if getattr(symbol, f"is_{word}")), None)
            if sign and not symbol.is_integer and not (labelled and symbol in self.variables[-1:]):
                yield self.at.make("compare", self.tree(symbol), self.at.number(0), text=sign)

    def tree(self, term: Basic) -> Tree:
        at = self.at
        if term in self.entries:
            return self.entries[term]
        if isinstance(term, Symbol | IndexedBase | Idx) or term in _CONSTANTS:
            return at.make("NAME", text=_CONSTANTS.get(term) or _name(term))
        if term is sympy.E:
            return at.make("call", at.number(1), text="exp")
        if term.is_Number and term is not sympy.nan:
            return at.make("neg", self.tree(-term)) if term < 0 else self._number(term)
        if isinstance(term, Sum | Product):
            return self._reduction(term)
        if isinstance(term, sympy.Piecewise):
            return at.make("cases", *(self.tree(part) for pair in term.args for part in pair))
        parts = [self.tree(argument) for argument in term.args if not isinstance(argument, sympy.Tuple)]
        if isinstance(term, sympy.re | sympy.im) and term.args[0].is_polynomial():  # every symbol is real
            return parts[0] if isinstance(term, sympy.re) else at.number(0)
        if type(term) in _OPERATIONS:
            return at.make(_OPERATIONS[type(term)], *parts)
        if term.is_Relational:
            return at.make("compare", *parts, text=term.rel_op.replace("==", "="))
        if isinstance(term, Indexed):
            return at.make("sub", *parts)
        if isinstance(term, sympy.KroneckerDelta):
            return at.make("compare", *parts[:2], text="=")
        if isinstance(term, sympy.Heaviside):
            below, zero = (at.make("compare", parts[0], at.number(0), text=sign) for sign in "<=")
            return at.make("cases", at.number(0), below, parts[1], zero, at.number(1))
        if type(term).__name__ in FUNCTIONS and not isinstance(term, AppliedUndef):
            return at.make("call", *parts, text=FUNCTIONS[type(term).__name__])
        raise at.refusal(f"'{term.func.__name__}' is not a real function that can be read")

    def _number(self, value: Basic) -> Tree:
        """A float stands for the decimal that it prints as."""
        if value.is_Float:
            return self.at.make("NUMBER", text=str(value))
        top = self.at.number(value.p)
        return top if value.is_Integer else top.make("mul", top, top.make("inv", top.number(value.q)))

    def _reduction(self, term: Basic) -> Tree:
        tree = self.tree(term.function)
        for index, low, high in (map(self.tree, limit) for limit in term.limits):
            start = self.at.make("compare", index, low, text="=")
            tree = self.at.make("over", tree, start, high, text="sum" if isinstance(term, Sum) else "prod")
        return tree
