"""Facts about the largest entry of a probability vector that the normal form of sums does not use."""

from dataclasses import replace

from sympy import Basic, Expr, S, Symbol

from symfdiv.exact import indexed
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.indexed import Space
from symfdiv.exact.indexed.space import KINKS
from symfdiv.exact.region import symbols_of
from symfdiv.exact.smoothing import smooth
from symfdiv.model.conditions import TRUE
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Entry, Extremum, Max, MaxOver, MinOver, SumOver
from symfdiv.model.terms import rebuild, substitute

_X, _TOP = Symbol("@entry"), Symbol("@top")


def through_largest(term: Basic, space: Space) -> Basic:
    """An equal term, in which more is said through the largest entry."""
    term = rebuild(term, lambda arg: through_largest(arg, space))
    if isinstance(term, Extremum):
        return _whole(term)
    return _with_one_kink(term, space) if isinstance(term, SumOver) and term.has(*KINKS) else term


def _whole(term: Extremum) -> Expr:
    """The extremum over all but the last index, and the last term, are the extremum over all."""
    for part in term.args:
        if isinstance(part, MaxOver if isinstance(term, Max) else MinOver) and part.condition == TRUE:
            last = substitute(part.body, {part.variable: part.size + 1})
            if last in term.args:
                rest = (arg for arg in term.args if arg not in (part, last))
                return term.func(part.func(*part.args[:3], part.size + 1), *rest)
    return term


def _with_one_kink(term: SumOver, space: Space) -> Expr:
    """Only the largest entry can exceed 1/2, so only its term needs the cases beyond that."""
    p, i = space.vectors[0], term.variable
    scalar = substitute(term.body, {Entry(p.symbol, i): _X})
    if term.args[2:] != (TRUE, p.size) or {i, p.symbol} & symbols_of(scalar):
        return term
    try:
        low = smooth(scalar, space.region.within(_X, S.Zero, S.Half))
        smooth(low, space.region.within(_X, S.Zero, S.One))
        if not indexed.is_zero(smooth(scalar - low, space.region, {_X: S.Half}), space):
            return term
    except (Undecided, NotReal):
        return term
    excess = substitute(scalar - low, {_X: MaxOver(i, Entry(p.symbol, i), TRUE, p.size)})
    return SumOver(i, substitute(low, {_X: Entry(p.symbol, i)}), TRUE, p.size) + excess


def is_zero_above_mean(expr: Expr, space: Space) -> bool:
    """The zero test with the largest entry as a variable of its own, above 1/k. Closure adds the centre."""
    p, found = space.vectors[0], indexed.normalised(expr, space)
    tops = [top for top in found.atoms(MaxOver) if top.args[1:] == (Entry(p.symbol, top.variable), TRUE, p.size)]
    wider = replace(space, region=space.region.within(_TOP, 1 / p.size, S.One))
    return bool(tops) and indexed.is_zero(substitute(found, dict.fromkeys(tops, _TOP)), wider)
