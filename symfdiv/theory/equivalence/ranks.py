"""Facts about the sorted entries of a probability vector that the normal form of sums does not use."""

from dataclasses import replace

from sympy import Basic, Expr, S, Symbol

from symfdiv.exact import identity, indexed
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.indexed import Space
from symfdiv.exact.indexed.space import KINKS
from symfdiv.exact.region import symbols_of
from symfdiv.exact.smoothing import smooth
from symfdiv.model.conditions import TRUE
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Entry, Extremum, Max, MaxOver, MinOver, Sorted, SumOver
from symfdiv.model.terms import rebuild, substitute

_X, _TOP = Symbol("@entry"), Symbol("@top")


def through_ranks(term: Expr, space: Space) -> Expr:
    """An equal term, in which more is said through the sorted entries."""
    if any(total.body.has(SumOver) and total.has(*KINKS) for total in term.atoms(SumOver)):
        whole = indexed.normalised(term, space)
        pairs = {total: found for total in whole.atoms(SumOver) if (found := _over_pairs(total, space)) is not None}
        term = indexed.normalised(substitute(whole, pairs), space) if pairs else term
    return _through_largest(term, space)


def _over_pairs(total: SumOver, space: Space) -> Expr | None:
    """sum_i sum_j h(p_i, p_j) as one sum over the ranks, if h(x, z) + h(z, x) = u(x) + v(z) for x >= z.

    The entry of rank i is the larger in k - i pairs, and the smaller in i - 1.
    """
    p, i, inner = space.vectors[0], total.variable, total.body
    if not isinstance(inner, SumOver) or not total.args[2:] == inner.args[2:] == (TRUE, p.size):
        return None
    h = substitute(inner.body, {Entry(p.symbol, i): _TOP, Entry(p.symbol, inner.variable): _X})
    if not h.has(*KINKS) or symbols_of(h) & {p.symbol, i, inner.variable}:
        return None
    both, region = h + substitute(h, {_TOP: _X, _X: _TOP}), space.region.within(_TOP, S.Zero, S.One)
    try:
        u, v = smooth(both, region.within(_X, S.Zero, _TOP)).expand().as_independent(_X, as_Add=True)
        is_continuous = identity.is_zero(smooth(both - u - v, region, {_X: _TOP}), region)
        diagonal = smooth(h, region, {_X: _TOP})
    except (Undecided, NotReal):
        return None
    if _TOP in symbols_of(v) or not is_continuous:
        return None
    body = substitute((p.size - i) * u + (i - 1) * v + diagonal, dict.fromkeys((_TOP, _X), Sorted(p.symbol, i)))
    return SumOver(i, body, TRUE, p.size)


def _through_largest(term: Basic, space: Space) -> Basic:
    term = rebuild(term, lambda arg: _through_largest(arg, space))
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
