"""Structural operations on expressions and conditions."""

from collections.abc import Callable, Iterable, Mapping
from itertools import chain, count

from sympy import Add, Basic, Expr, Integer, Mul, Symbol, cos, cot, log, sin, tan

from symfdiv.model.conditions import FALSE, TRUE, And
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import (
    Binder,
    Cases,
    Entry,
    ForAll,
    Given,
    Max,
    MaxOver,
    Min,
    MinOver,
    Named,
    ProdOver,
    Ranked,
    Reduction,
    Sorted,
    SumOver,
)


def fresh(names: str, taken: Iterable[Symbol]) -> Symbol:
    """The first of the space-separated names that is free; failing that, the first name with a number.

    A parameter a_1 also takes the name a, since it would read as an entry of that vector.
    """
    used = {symbol.name for symbol in taken}
    used |= {name.partition("_")[0] for name in used if not name.endswith("_0")}
    options = names.split()
    return next(Symbol(name) for name in chain(options, (f"{options[0]}{n}" for n in count(1))) if name not in used)


def rebuild(node: Basic, change: Callable[[Basic], Basic]) -> Basic:
    """The node with each of its arguments changed."""
    args = [change(arg) for arg in node.args]
    if all(new is old for new, old in zip(args, node.args, strict=True)):
        return node
    if type(node) is log and args[0].args and args[0].free_symbols:  # SymPy would ask slow questions, to no effect
        return log(args[0], evaluate=False)
    if type(node) is tan:  # SymPy writes tan(u - pi/2) with a cotangent, which is no function of ours
        return tan(*args).replace(cot, lambda u: cos(u) / sin(u))
    try:
        return node.func(*args)
    except OverflowError:  # SymPy 1.14 turns an integer of FLINT's into a float while it factors a radicand
        raise Undecided("a number under a root grew too long") from None


def substitute(term: Basic, values: Mapping[Basic, Basic]) -> Basic:
    """Replace free symbols, or whole subterms, all at once. Bound variables are neither replaced nor captured."""
    if term in values:
        return values[term]
    if not term.args or not values:
        return term
    if isinstance(term, Binder | ForAll):
        return _substitute_under_binder(term, values)
    if isinstance(term, Named | Given):
        return term.func(term.args[0], *(substitute(arg, values) for arg in term.args[1:]))
    if isinstance(term, Cases):  # a case that cannot apply is never built, since it may not be real
        parts: list[Basic] = []
        for value, written in term.branches:
            condition = substitute(written, values)
            if condition == TRUE:
                return Cases(*parts, substitute(value, values))
            if condition != FALSE:
                parts += [substitute(value, values), condition]
    return rebuild(term, lambda arg: substitute(arg, values))


def _substitute_under_binder(term: Basic, values: Mapping[Basic, Basic]) -> Basic:
    variable, end = term.args[0], 3 if isinstance(term, Binder) else 2
    free = term.free_symbols
    inner = {old: new for old, new in values.items() if variable not in old.free_symbols and old.free_symbols <= free}
    incoming = set().union(*(new.free_symbols for new in inner.values()))
    if variable in incoming:
        names = "i j l m" if isinstance(term, Reduction | ForAll) else f"{variable.name} tau xi"
        inner[variable] = fresh(names, incoming | term.atoms(Symbol))
    bound = (substitute(part, inner) for part in term.args[:end])
    return term.func(*bound, *(substitute(part, values) for part in term.args[end:]))


def unname(term: Basic) -> Basic:
    """The term with every abbreviation replaced by what it stands for."""
    return unname(term.args[1]) if isinstance(term, Named) else rebuild(term, unname)


def coordinates(vector: Symbol, size: int) -> tuple[Symbol, ...]:
    """The scalar symbols p_1, ..., p_size."""
    return tuple(Symbol(f"{vector.name}_{index}") for index in range(1, size + 1))


_COMBINE = {SumOver: Add, ProdOver: Mul, MaxOver: Max, MinOver: Min}


def write_out(term: Basic, vectors: Mapping[Symbol, tuple[Expr, ...]]) -> Basic:
    """Unroll every reduction and put in the vectors' entries. Sizes and the label must be numbers already."""
    if isinstance(term, Reduction):
        combine = _COMBINE[type(term)]
        parts = []
        for index in range(1, int(term.size) + 1):
            at = {term.variable: Integer(index)}
            condition = write_out(substitute(term.condition, at), vectors)
            if condition != FALSE:
                parts.append(Cases(write_out(substitute(term.body, at), vectors), condition, combine()))
        return combine(*parts)
    if isinstance(term, ForAll):
        index, condition, size = term.args
        return And(*(write_out(substitute(condition, {index: Integer(n + 1)}), vectors) for n in range(int(size))))
    if isinstance(term, Entry) and term.args[0] in vectors:
        return vectors[term.args[0]][int(term.args[1]) - 1]
    if isinstance(term, Sorted) and term.args[0] in vectors:
        return Ranked(term.args[1], *vectors[term.args[0]])
    return rebuild(term, lambda arg: write_out(arg, vectors))


def gather(term: Basic, vector: Symbol, size: int) -> Basic:
    """Turn the scalar symbols p_1, ..., p_size back into entries of the vector."""
    return substitute(term, {symbol: Entry(vector, n + 1) for n, symbol in enumerate(coordinates(vector, size))})
