"""The layout of formulas, which text and LaTeX share. A subclass supplies the notation."""

from collections.abc import Iterable, Sequence
from typing import Any

from sympy import Expr, Integer, Rational, S, Symbol, exp, oo

from symfdiv.model.conditions import (
    TRUE,
    AtLeast,
    AtMost,
    Comparison,
    Condition,
    Equal,
    Greater,
    Less,
    Or,
    Unequal,
    conjuncts,
)
from symfdiv.model.nodes import (
    PARAMETER_K,
    Cases,
    Entry,
    ForAll,
    Given,
    K,
    Max,
    MaxOver,
    MinOver,
    Optimum,
    ProdOver,
    Reduction,
    Sorted,
    SumOver,
    Supremum,
)
from symfdiv.render.formulas import order
from symfdiv.render.formulas.notation import Level, Notation, Piece

_MIRROR = {Less: Greater, Greater: Less, AtMost: AtLeast, AtLeast: AtMost, Equal: Equal, Unequal: Unequal}
_OPERATORS = {SumOver: ("sum", 0), ProdOver: ("prod", 1), MaxOver: ("max", -oo), MinOver: ("min", oo)}
_MANY_ZEROS = 7


class Printer(Notation):
    def __init__(self, size_name: str = "k") -> None:
        self.size_name = size_name
        self.size: Expr | None = None
        """The range of an index that needs no limits; None outside a definition."""
        self.variables: set[Symbol] = set()
        self.names: set[str] = set()
        """Those of the variables and parameters. A user may call one e or pi."""
        self.sums: set[Expr] = set()
        self.limits: set[Expr] = set()
        """The upper limits that have been written."""
        self.flat = False
        """Whether to write on one level: a/b, as in an exponent."""

    def needs_limits(self, name: str, size: Expr) -> bool:
        return not self._is_usual(size)

    # Expressions.

    def text(self, term: Expr) -> str:
        return self.piece(term).text

    def script(self, term: Expr) -> str:
        was, self.flat = self.flat, True
        text = self.text(term)
        self.flat = was
        return text

    def at_least(self, piece: Piece, level: Level) -> str:
        return piece.text if piece.level >= level else self.bracket(piece.text)

    def listed(self, items: Sequence[str]) -> str:
        return self.series([f"{item}," for item in items[:-1]] + list(items[-1:]))

    def piece(self, term: Expr) -> Piece:
        if term.is_Symbol:
            return Piece(self.name(self.size_name if term in (K, PARAMETER_K) else term.name))
        if term.is_Add:
            return self._sum(term)
        if term.is_Mul or term.is_Rational or (term.is_Number and order.is_negative(term)):
            return self._product(order.product(term, self.variables, alone=True))
        if term.is_Pow:
            if term.exp.is_Number and term.exp.is_negative:
                return self._product(order.product(term, self.variables, alone=True))
            even = term.exp.is_Integer and term.exp.is_even and term.base.is_Add
            base = order.squared(term.base, self.variables) if even else term.base
            return self.call("sqrt", [base]) if term.exp == S.Half else self.power(base, term.exp)
        if not term.args:
            return self.constant(term)
        if isinstance(term, Entry | Sorted):
            return Piece(self.indexed(term.args[0], term.args[1:], isinstance(term, Sorted)))
        if isinstance(term, Given):
            return Piece(self.indexed(term.args[0], term.args[2:], False))
        if isinstance(term, Cases):
            return self._cases(term)
        if isinstance(term, Reduction):
            return self._reduction(term)
        if isinstance(term, Optimum):
            return self._optimum(term)
        if isinstance(term, Max):
            return self.call("max", sorted(term.args, key=lambda value: value != 0))
        name = "exp" if isinstance(term, exp) else type(term).__name__
        return self.call({"Abs": "abs", "Sign": "sign", "Min": "min", "Ranked": "largest"}.get(name, name), term.args)

    def _sum(self, total: Expr) -> Piece:
        common = order.content(total)
        if common != 1:
            return self._product(order.Product(common, [order.scaled(total, 1 / common)], []))
        products = [order.product(term, self.variables, alone=False) for term in order.terms(total, self.sums)]
        # The first positive term leads, so that there is no minus sign in front.
        first = next((n for n, product in enumerate(products) if not product.coefficient.is_extended_negative), 0)
        parts = [self.at_least(self._product(products.pop(first)), Level.SUM)]
        for product in products:
            size = self._product(product._replace(coefficient=abs(product.coefficient)))
            bare = self.may_end_in_cases and size.level is Level.CASES and product is products[-1]
            sign = "-" if product.coefficient.is_extended_negative else "+"
            parts.append(f"{sign} {size.text if bare else self.at_least(size, Level.PRODUCT)}")
        return Piece(self.series(parts), Level.SUM)

    def _product(self, product: order.Product) -> Piece:
        above, below = self._number(abs(product.coefficient))
        above += map(self.piece, product.above)
        below += map(self.piece, product.below)
        above = above or [Piece("1")]
        piece = above[0] if len(above) == 1 and not below else self.quotient(above, below)
        if product.coefficient.is_extended_negative:
            return Piece(f"-{self.at_least(piece, Level.PRODUCT)}", Level.SUM)
        return piece

    def _number(self, number: Expr) -> tuple[list[Piece], list[Piece]]:
        """A number >= 0 as factors above and below the line. A long run of zeros becomes a power of ten."""
        if not number.is_Rational:
            return [self.constant(number)], []
        if tiny := _tiny(number):
            return [*self._whole(tiny[0]), self.power(Integer(10), Integer(-tiny[1]))], []
        return self._whole(number.p), self._whole(number.q)

    def _whole(self, number: int) -> list[Piece]:
        digits = str(number).rstrip("0")
        zeros = len(str(number)) - len(digits)
        if zeros < _MANY_ZEROS:
            return [] if number == 1 else [Piece(str(number))]
        return [*self._whole(int(digits)), self.power(Integer(10), Integer(zeros))]

    def branches(self, term: Cases) -> list[tuple[Expr, Condition]]:
        """The rows to print. The first whose condition holds applies."""
        return list(term.branches)

    def _cases(self, term: Cases) -> Piece:
        *rows, (otherwise, _) = self.branches(term)
        if len(rows) == 1 and (rows[0][0], otherwise) == (1, 0):
            return Piece(self.indicator(self.condition(rows[0][1])))
        return self.cases([(self.piece(value), self.condition(when)) for value, when in rows], self.piece(otherwise))

    def _is_usual(self, size: Expr) -> bool:
        return size == self.size if self.size is not None else size == K or bool(size.is_Integer)

    def _reduction(self, term: Reduction) -> Piece:
        name, neutral = _OPERATORS[type(term)]
        index, body, condition = term.variable, term.body, term.condition
        if condition != TRUE and self._is_usual(term.size):
            if isinstance(condition, Comparison) and condition.rhs == index:
                condition = _mirrored(condition)
            short = isinstance(condition, Comparison) and condition.lhs == index and not isinstance(condition, Equal)
            under = self.condition(condition) if short else f"{self.text(index)}: {self.condition(condition)}"
            return self.operator(name, under, None, self.piece(body))
        limit = term.size if self.needs_limits(name, term.size) else None
        self.limits.add(limit)
        return self.operator(name, self.text(index), limit, self.piece(Cases(body, condition, neutral)))

    def _optimum(self, term: Optimum) -> Piece:
        variable, body, condition, size = term.args
        under, parts = self.text(variable), list(conjuncts(condition))
        if size != 0:
            others = [part for part in parts if not _bounds_simplex(part, variable, size)]
            simplex = len(parts) - len(others) == 2 and self._is_usual(size)
            under, parts = (self.member(under, None), others) if simplex else (self.member(under, size), parts)
        usual = self.size
        if usual is not None and size not in (0, usual):
            self.size = oo  # with vectors of two lengths about, every index needs its limits
        if parts:
            under += ": " + self.words(" and ").join(self.conjuncts(parts, free_index=True))
        inside, self.size = self.piece(body), usual
        return self.operator("sup" if isinstance(term, Supremum) else "inf", under, None, inside)

    # Conditions.

    def condition(self, condition: Condition, free_index: bool = False) -> str:
        """With `free_index`, a condition on every entry is written x_i >= 0."""
        if isinstance(condition, Comparison):
            numeric = not condition.lhs.free_symbols and condition.rhs.free_symbols
            return self.chain([_mirrored(condition) if numeric else condition])
        if isinstance(condition, ForAll):
            index, inner, size = condition.args
            if free_index and self._is_usual(size) and _shows_its_index(condition):
                return self.condition(inner)
            limit = None if self._is_usual(size) else size
            return self.operator("all", self.text(index), limit, Piece(self.condition(inner), Level.CASES)).text
        if not condition.args:
            return "0 = 0" if condition == TRUE else "0 = 1"
        if isinstance(condition, Or):
            groups = (self.conjuncts(conjuncts(part), free_index=False) for part in condition.args)
            texts = (self.bracket(self.words(" and ").join(group)) if group[1:] else group[0] for group in groups)
            return self.words(" or ").join(texts)
        return self.words(" and ").join(self.conjuncts(condition.args, free_index))

    def conjuncts(self, parts: Iterable[Condition], free_index: bool, grouped: bool = True) -> list[str]:
        """The parts in their order, with neighbours such as y >= 0 and y <= 1 joined into a chain."""
        runs: list[list[Any]] = []
        for part in parts:
            link = _ascending(part)
            last = [_ascending(earlier) for earlier in runs[-1]] if runs else [None]
            if link is not None and last[-1] is not None and last[-1].rhs == link.lhs and link.lhs.free_symbols:
                runs[-1] = [*last, link]
            elif link is not None and last[0] is not None and link.rhs == last[0].lhs and link.rhs.free_symbols:
                runs[-1] = [link, *last]
            else:
                runs.append([part])
        texts = [self.chain(run) if len(run) > 1 else self.condition(run[0], free_index) for run in runs]
        return [
            self.bracket(text) if grouped and _is_alternative(run[0], free_index) else text
            for text, run in zip(texts, runs, strict=True)
        ]

    def chain(self, links: Sequence[Comparison]) -> str:
        parts = [self.at_least(self.piece(links[0].lhs), Level.SUM)]
        for link in links:
            parts += [self.relations.get(link.symbol, link.symbol), self.at_least(self.piece(link.rhs), Level.SUM)]
        return " ".join(parts)


def _tiny(number: Rational) -> tuple[int, int] | None:
    """(m, n) with number = m*10^(-n), if m has at most three digits and n is large."""
    places = len(str(number.q)) + 2
    digits, rest = divmod(number.p * 10**places, number.q)
    mantissa = str(digits).rstrip("0")
    places -= len(str(digits)) - len(mantissa)
    return (int(mantissa), places) if not rest and 0 < len(mantissa) <= 3 and places >= _MANY_ZEROS else None


def _mirrored(comparison: Comparison) -> Comparison:
    return _MIRROR[type(comparison)](comparison.rhs, comparison.lhs)


def _ascending(condition: Condition | None) -> Comparison | None:
    if isinstance(condition, Greater | AtLeast):
        return _mirrored(condition)
    return condition if isinstance(condition, Less | AtMost) else None


def _is_alternative(condition: Condition, free_index: bool) -> bool:
    is_bare = free_index and isinstance(condition, ForAll) and _shows_its_index(condition)
    return isinstance(condition.args[1] if is_bare else condition, Or)


def _shows_its_index(every: ForAll) -> bool:
    """The index is a subscript, so that a reader takes the condition to hold for all its values."""
    index, inner, _ = every.args
    return any(index in entry.free_symbols for entry in inner.atoms(Entry, Sorted, Given))


def _bounds_simplex(condition: Condition, vector: Symbol, size: Expr) -> bool:
    """Whether the condition is p_i >= 0 for all i, or sum_i(p_i) = 1."""
    if isinstance(condition, ForAll):
        return bool(condition.args[1:] == (AtLeast(Entry(vector, condition.args[0]), 0), size))
    if not (isinstance(condition, Equal) and isinstance(condition.lhs, SumOver) and condition.rhs == 1):
        return False
    return bool(condition.lhs.args[1:] == (Entry(vector, condition.lhs.variable), TRUE, size))
