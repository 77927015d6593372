"""Formulas in SymPy's own terms, right by plain substitution: as text for JSON, and as objects for Python."""

import builtins
import keyword
from collections.abc import Sequence
from functools import partial
from itertools import combinations
from math import comb

import sympy
from sympy import Basic, Expr, Integer, Symbol

from symfdiv.model.conditions import TRUE, And, Comparison, Condition, Or
from symfdiv.model.definition import Definition
from symfdiv.model.nodes import PARAMETER_K, Abs, Cases, ForAll, Max, Min, Ranked, Reduction, Sign
from symfdiv.model.result import Form, Formula
from symfdiv.model.terms import coordinates, rebuild, substitute, unname, write_out
from symfdiv.render.formulas.notation import Level, Piece
from symfdiv.render.text import TextPrinter
from symfdiv.theory.multiclass.boundary import on_every_face

MAX_PIECES = 200
_MAX_NODES = 100_000
_RELATIONS = {"=": "Eq", "!=": "Ne"}
# Evaluating a Max of many forms takes seconds.
_CLASSES = {
    Abs: sympy.Abs,
    Sign: sympy.sign,
    Max: partial(sympy.Max, evaluate=False),
    Min: partial(sympy.Min, evaluate=False),
    And: sympy.And,
    Or: sympy.Or,
}


class SympyPrinter(TextPrinter):
    raised_to = "**"

    def name(self, name: str) -> str:
        reserved = keyword.iskeyword(name) or name in vars(sympy) or name in vars(builtins)
        return name if name.isascii() and name.isidentifier() and not reserved else f"Symbol({name!r})"

    def constant(self, value: Expr) -> Piece:
        return Piece(str(value))

    def call(self, name: str, arguments: Sequence[Expr]) -> Piece:
        return super().call(name.capitalize() if name in ("abs", "max", "min") else name, arguments)

    def indicator(self, condition: str) -> str:
        return self.cases([(Piece("1"), condition)], Piece("0")).text

    def cases(self, rows: Sequence[tuple[Piece, str]], otherwise: Piece) -> Piece:
        pairs = ", ".join(f"({value.text}, {condition})" for value, condition in (*rows, (otherwise, "True")))
        return Piece(f"Piecewise({pairs})", Level.ATOM)

    def condition(self, condition: Condition, free_index: bool = False) -> str:
        if not isinstance(condition, Comparison):
            return f"{type(condition).__name__}({', '.join(map(self.condition, condition.args))})"
        left, right = map(self.text, condition.args)
        if condition.symbol in _RELATIONS:
            return f"{_RELATIONS[condition.symbol]}({left}, {right})"
        return f"{left} {condition.symbol} {right}"


def sympy_text(term: Expr) -> str:
    return SympyPrinter().text(_unranked(unname(term)))


def sympy_object(term: Basic) -> Basic:
    """A written-out term with SymPy's classes in place of ours."""
    if isinstance(term, Cases):
        return sympy.Piecewise(*((sympy_object(v), c == TRUE or sympy_object(c)) for v, c in term.branches))
    if isinstance(term, Comparison):
        return sympy.Rel(*map(sympy_object, term.args), "==" if term.symbol == "=" else term.symbol)
    if type(term) in _CLASSES:
        return _CLASSES[type(term)](*map(sympy_object, term.args))
    return rebuild(term, sympy_object)


def variables(definition: Definition) -> list[Symbol]:
    """The scalar variables in order. A vector of symbolic length stands for its entries."""
    return [
        symbol
        for a in definition.arguments
        for symbol in (coordinates(a.symbol, int(a.size)) if a.size is not None and a.size.is_Integer else [a.symbol])
    ]


def written_out(formula: Formula) -> Expr | list[Expr] | None:
    """The formula in scalars, once for each label; None if k is symbolic, it is not closed, or it is too long."""
    shown, total = formula.shown, substitute(unname(formula.total), {PARAMETER_K: Symbol(formula.shown.size_name)})
    sizes = {argument.symbol: argument.size for argument in shown.arguments if argument.size is not None}
    labels = Integer(1) if shown.label is None else shown.size or Integer(2)
    counts: list[Expr] = [labels, *sizes.values(), *(node.args[-1] for node in total.atoms(Reduction, ForAll))]
    if formula.form is not Form.CLOSED or not all(count.is_Integer for count in counts):
        return None
    if max(counts) > MAX_PIECES or _nodes(total) * labels > _MAX_NODES:
        return None
    vectors = {vector: coordinates(vector, int(size)) for vector, size in sizes.items()}
    settings = [{}] if shown.label is None else [{shown.label: Integer(n + 1)} for n in range(int(labels))]
    values = [on_every_face(formula, label, write_out(substitute(total, label), vectors)) for label in settings]
    if max(map(_pieces, values)) > MAX_PIECES:
        return None
    return _unranked(values[0]) if shown.label is None else list(map(_unranked, values))


def _nodes(term: Basic) -> int:
    """The size of the term once its reductions are unrolled."""
    return 1 + sum(map(_nodes, term.args)) * (int(term.args[-1]) if isinstance(term, Reduction | ForAll) else 1)


def _pieces(term: Expr) -> int:
    subsets = sum(comb(len(node.args) - 1, int(node.args[0])) for node in term.atoms(Ranked))
    return subsets + max((len(node.args) for node in term.atoms(Max, Min)), default=0)


def _unranked(term: Basic) -> Basic:
    """The r-th largest value is the largest of the minima of r values."""
    done: dict[Basic, Basic] = {}

    def visit(node: Basic) -> Basic:
        if node not in done:
            new = rebuild(node, visit)
            if isinstance(new, Ranked):
                new = Max(*(Min(*subset) for subset in combinations(new.args[1:], int(new.args[0]))))
            done[node] = new
        return done[node]

    return visit(term)
