"""The operations of a formula that act on each element, as array code."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce

import sympy
from sympy import Add, Basic, Expr, Mul, S, Symbol

from symfdiv.exact.region import symbols_of
from symfdiv.model import nodes as model
from symfdiv.model.conditions import FALSE, TRUE, And, Condition, Equal, Or, Unequal
from symfdiv.model.errors import Undecided
from symfdiv.render.code.arithmetic import Code, Level, number, quotient, total, without_minus
from symfdiv.render.code.naming import name_of
from symfdiv.render.code.scopes import Scopes
from symfdiv.theory.floating import nodes
from symfdiv.theory.floating.routines import ARGUMENT
from symfdiv.theory.floating.setting import LABEL, depth_of, is_index_symbol

_CALLS: dict[type, str] = {
    **{getattr(sympy, name): f"xp.{name}" for name in ("exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{getattr(sympy, f"a{name}"): f"xp.arc{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    sympy.erf: "_erf",
    model.Abs: "abs",
    model.Sign: "xp.sign",
    nodes.Exp: "xp.exp",
    nodes.Decay: "_decay",
    nodes.Shares: "_shares",
    nodes.Log1p: "xp.log1p",
    nodes.Expm1: "_expm1",
    nodes.Softplus: "_softplus",
    nodes.Sigmoid: "_sigmoid",
    nodes.Log1mexp: "_log1mexp",
    nodes.Log1pRatio: "_log1p_ratio",
    nodes.Expm1Ratio: "_expm1_ratio",
    nodes.Erfc: "_erfc",
    nodes.Erfcx: "_erfcx",
    nodes.Omega: "_omega",
    nodes.LogLambert: "_log_lambert",
    nodes.Power: "_power",
    nodes.Clipped: "_clipped",
    nodes.Difference: "_difference",
    nodes.Pull: "_pull",
}
_CROWDED = 72
_GROWING = (*nodes.EXPONENTIALS, nodes.Power)


class Expressions(ABC):
    """`names` has the argument, the label, k and the parameters. `size` is the argument's length, if it is a vector."""

    def __init__(
        self, results: Sequence[Basic], names: Mapping[Symbol, str], size: Expr | None, taken: Iterable[str] = ()
    ) -> None:
        self.names, self.size, self.like = names, size, names[ARGUMENT]
        self.scopes = Scopes(results, [*names.values(), *taken])
        self._solutions: dict[Basic, list[str]] = {}
        terms = [term for result in results for term in nodes.subterms(result)]
        steep = (term for term in terms if term.is_Pow or isinstance(term, _GROWING))
        self.steep = {part for node in steep for part in nodes.subterms(node, (nodes.Detached, Condition))}
        """The terms whose gradient may be infinite."""
        self.sizes = {n.args[0]: n.args[-1] for n in terms if isinstance(n, model.Reduction | model.ForAll)}

    @property
    def lines(self) -> list[str]:
        return self.scopes.stack[0].wrapped()

    def code(self, term: Basic) -> Code:
        if term in self.names and term != LABEL:
            return Code(self.names[term], Level.ATOM, () if term == ARGUMENT else None)
        if _is_number(term):
            return number(term)
        return self.scopes.once(term, lambda: self._write(term), *name_of(term, self.like))

    def array(self, term: Basic, axes: tuple[Symbol, ...] = ()) -> Code:
        code = self.code(term).along(axes)
        return Code(f"_array({code.text}, {self.like})", Level.ATOM, ()) if code.axes is None else code

    @abstractmethod
    def _reduction(self, term: model.Reduction) -> Code: ...

    @abstractmethod
    def _reduced(self, term: Basic, function: str, body: Code) -> Code: ...

    def _made(self, term: Basic, text: str, level: Level = Level.ATOM) -> Code:
        return Code(text, level, self.scopes.axes(term))

    def _parts(self, term: Basic, parts: Iterable[Basic]) -> list[Code]:
        """The operands, of which the longest are given names until the rest fit on a line."""
        parts, axes = list(parts), self.scopes.axes(term)
        codes = [self.code(part).along(axes) for part in parts]
        for n in sorted(range(len(parts)), key=lambda n: -len(codes[n].text)):
            if sum(len(code.text) + 3 for code in codes) > _CROWDED and len(codes[n].text) > 16:
                codes[n] = self.scopes.named(codes[n], name_of(parts[n], self.like).hint)
        return codes

    def _joined(self, term: Basic, codes: Sequence[Code], text: str, level: Level) -> Code:
        return self._made(term, text, level) if any(code.axes is not None for code in codes) else Code(text, level)

    def _write(self, term: Basic) -> Code:
        if isinstance(term, Condition):
            return self._condition(term)
        if term.is_Symbol or isinstance(term, nodes.ArgMax):
            return self._made(term, f"_cast({self._index(term).at_least(Level.SUM)} + 1, {self.like}.dtype)")
        if term.is_Add:
            return self._sum(term)
        if term.is_Mul or (term.is_Pow and term.exp == -1):
            return self._product(term)
        if term.is_Pow:
            base, exponent = self._parts(term, term.args)
            text = f"{base.at_least(Level.ATOM)} ** {exponent.at_least(Level.ATOM)}"
            return self._joined(term, (base, exponent), text, Level.POWER)
        if type(term) in _CALLS:
            first, rest = self.array(term.args[0], self.scopes.axes(term)), self._parts(term, term.args[1:])
            return self._made(term, f"{_CALLS[type(term)]}({', '.join(code.text for code in (first, *rest))})")
        if isinstance(term, model.Reduction):
            return self._reduction(term)
        if (method := getattr(self, f"_{type(term).__name__.lower()}", None)) is None:
            raise Undecided(f"{type(term).__name__} has no array code")
        return method(term)

    def _is_constant(self, term: Basic) -> bool:
        return symbols_of(term) <= self.names.keys() - {ARGUMENT, LABEL} and not term.has(model.Reduction)

    def _sum(self, term: Expr) -> Code:
        """Constants are added to one another first, in double precision."""
        constants = [arg for arg in term.args if self._is_constant(arg)]
        moving = [arg for arg in term.args if arg not in constants]
        parts = [*moving, Add(*constants)] if moving and constants else term.as_ordered_terms() if constants else moving
        codes = self._parts(term, map(without_minus, parts))
        signed = [(without_minus(part) != part, code) for part, code in zip(parts, codes, strict=True)]
        return self._joined(term, codes, total(signed), Level.SUM)

    def _product(self, term: Expr) -> Code:
        weight, rest = term.as_coeff_Mul()
        factors = sorted(Mul.make_args(rest), key=lambda factor: not self._is_constant(factor))
        numbers = [factor for factor in factors if _is_number(factor)]
        top, bottom = (S(abs(weight.p)), S(weight.q)) if weight.is_Rational else (abs(weight), S.One)
        if numbers or max(top, bottom) > 10**6:
            top, bottom, factors = abs(weight) * Mul(*numbers), S.One, [f for f in factors if f not in numbers]
        divisors = [factor for factor in factors if factor.is_Pow and factor.exp == -1]
        above = self._parts(term, [*[top] * (top != 1), *(f for f in factors if f not in divisors)])
        below = self._parts(term, [*[bottom] * (bottom != 1), *(divisor.base for divisor in divisors)])
        text = quotient(above, below)
        level = Level.SUM if weight < 0 else Level.PRODUCT
        return self._joined(term, above + below, f"-{text}" if weight < 0 else text, level)

    def _condition(self, term: Condition) -> Code:
        if term in (TRUE, FALSE):
            return Code(str(term == TRUE))
        if isinstance(term, model.ForAll):
            return self._reduced(term, "all", self.code(term.args[1]))
        if isinstance(term, And | Or):
            codes = self._parts(term, term.args)
            text = (" & " if isinstance(term, And) else " | ").join(code.at_least(Level.SUM) for code in codes)
            return self._joined(term, codes, text, Level.LOGIC)
        if all(map(is_index, term.args)):
            codes = [self._index(side).along(self.scopes.axes(term)) for side in term.args]
        else:
            codes = self._parts(term, term.args)
            if isinstance(term, Equal | Unequal) and any(map(_is_rounded, term.args)):
                near = f"_near({codes[0].text}, {codes[1].text})"
                return self._made(term, near if isinstance(term, Equal) else f"~{near}", Level.POWER)
        text = f" {'==' if isinstance(term, Equal) else term.symbol} ".join(code.at_least(Level.SUM) for code in codes)
        return self._joined(term, codes, text, Level.COMPARISON)

    def _index(self, term: Expr) -> Code:
        """An index as an array of integers that count from 0."""
        if term == LABEL or term.is_Integer:
            return Code(self.names[LABEL], Level.ATOM, ()) if term == LABEL else number(term - 1)
        if isinstance(term, nodes.ArgMax):
            return self.scopes.once(term, lambda: self._reduction(term), "place", True, "index")
        if term.is_Symbol and depth_of(term):
            text = f"_indices({self.code(self.sizes.get(term, self.size)).text}, {self.like})"
            return self.scopes.once(term, lambda: self._made(term, text), "classes", True, "index")
        code = self.code(term - 1)
        return code if code.axes is None else self._made(term, f"_integers({code.text})")

    def _where(self, term: Basic, condition: Condition, value: Expr, otherwise: Expr) -> Code:
        axes = self.scopes.axes(term)
        test, yes, no = self._parts(term, (condition, value, otherwise))
        if test.axes is None:
            yes, no = self.array(value, axes), self.array(otherwise, axes)
            return self._made(term, f"{yes.text} if {test.text} else {no.text}", Level.CHOICE)
        yes = self.array(value, axes) if yes.axes is None and no.axes is None else yes
        return self._made(term, f"xp.where({test.text}, {yes.text}, {no.text})")

    def _cases(self, term: model.Cases) -> Code:
        return self._where(term, term.args[1], term.args[0], model.Cases(*term.args[2:]))

    def _guard(self, term: nodes.Guard) -> Code:
        return self._where(term, *term.args)

    def _only(self, term: nodes.Only) -> Code:
        test, value = self._parts(term, term.args)
        return value if test.axes is None else self._made(term, f"_only({test.text}, {value.text})")

    def _held(self, term: nodes.Held) -> Code:
        code = self.code(term.args[0])
        return Code(f"({code.text})", Level.ATOM, code.axes) if code.level == Level.CHOICE else code

    def _extremum(self, term: model.Extremum) -> Code:
        codes, function = self._parts(term, term.args), "maximum" if term.direction > 0 else "minimum"
        arrays = [code for code in codes if code.axes is not None] or [self.array(term.args[0])]

        def joined(text: str, other: Code) -> str:
            text = self.scopes.named(self._made(term, text), "term").text if len(text) > 50 else text
            if other.axes is not None:
                return f"xp.{function}({text}, {other.text})"
            low, high = (other.text, None)[:: term.direction]
            return f"xp.clip({text}, {low}, {high})"

        return self._made(term, reduce(joined, [*arrays[1:], *(c for c in codes if c.axes is None)], arrays[0].text))

    _max = _min = _extremum

    def _stacked(self, term: Basic, values: Sequence[Expr]) -> str:
        return f"_joined({', '.join(self.array(value, self.scopes.axes(term)).text for value in values)})"

    def _ranked(self, term: model.Ranked) -> Code:
        return self._made(term, f"_descending({self._stacked(term, term.args[1:])})[..., {term.args[0] - 1}]")

    def _logaddexp(self, term: nodes.LogAddExp) -> Code:
        return self._made(term, f"_logsumexp({self._stacked(term, term.args)})[..., 0]")


def _is_number(term: Basic) -> bool:
    if not isinstance(term, Expr) or symbols_of(term):
        return False
    parts = nodes.subterms(term, stop=model.Root)
    return all(isinstance(part, model.Root) for part in parts if isinstance(part, model.Node))


def is_index(term: Expr) -> bool:
    return bool(term.is_Integer or isinstance(term, nodes.ArgMax) or is_index_symbol(term))


def _is_rounded(term: Expr) -> bool:
    """Whether it is a sum of entries, whose last digits depend on the order of the terms."""
    return any(
        (node.is_Add or isinstance(node, model.SumOver)) and node.has(model.Entry, model.Sorted)
        for node in (term, *term.args)
    )
