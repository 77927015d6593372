"""What a solver needs of an equation: its slopes, and the way in which it crosses."""

from contextlib import suppress
from itertools import product

from sympy import Add, Basic, Expr, Integer, Mul, Rational, S, Symbol, exp, log, oo

from symfdiv.exact import limits
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.balls import PRECISIONS, ball_sign
from symfdiv.exact.region import Region, between, symbols_of
from symfdiv.model.conditions import Greater, Less
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import (
    Abs,
    Binder,
    Cases,
    Entry,
    Extremum,
    K,
    Max,
    MaxOver,
    MinOver,
    Node,
    Root,
    Sorted,
    SumOver,
)
from symfdiv.model.terms import rebuild, substitute
from symfdiv.theory.floating import nodes
from symfdiv.theory.floating.setting import Setting, is_index_symbol


def _kink(term: Basic, t: Symbol) -> Expr | None:
    """An outermost max, abs or case that moves with t, outside all sums and roots."""
    if t not in symbols_of(term) or isinstance(term, Binder | nodes.Detached):
        return None
    if isinstance(term, Extremum | Abs | Cases):
        return term
    return next((found for arg in term.args if (found := _kink(arg, t)) is not None), None)


def _branches(kink: Expr) -> list[Basic]:
    """The arguments of the `Cases` that it is. At a tie, a constant wins."""
    if isinstance(kink, Abs):
        return [kink.args[0], Greater(kink.args[0], 0), -kink.args[0]]
    if isinstance(kink, Extremum):
        *others, last = sorted(kink.args, key=lambda arg: len(symbols_of(arg)))
        return [last, (Greater if isinstance(kink, Max) else Less)(last, kink.func(*others)), kink.func(*others)]
    return list(kink.args)


def slope(term: Expr, t: Symbol) -> Expr:
    """The derivative in t; at a kink, a one-sided one."""
    if t not in symbols_of(term) or isinstance(term, nodes.Detached):
        return S.Zero
    if term == t:
        return S.One
    if term.is_Add:
        return Add(*(slope(arg, t) for arg in term.args))
    if term.is_Mul and (parts := term.as_independent(t, as_Add=False))[0] != 1:
        return parts[0] * slope(parts[1], t)
    if (kink := _kink(term, t)) is not None:
        branches = _branches(kink)
        branches[::2] = [slope(substitute(term, {kink: value}), t) for value in branches[::2]]
        return Cases(*branches)
    if term.is_Mul:
        return Add(*(Mul(*term.args[:n], slope(arg, t), *term.args[n + 1 :]) for n, arg in enumerate(term.args)))
    if term.is_Pow:
        return term.exp * term.base ** (term.exp - 1) * slope(term.base, t) + term * log(term.base) * slope(term.exp, t)
    if isinstance(term, nodes.Held):
        return slope(term.args[0], t)
    if isinstance(term, SumOver):
        inner = slope(term.body, t)
        outside, inside = inner.as_independent(term.variable, as_Add=False)
        return outside * SumOver(term.variable, inside, *term.args[2:])
    if isinstance(term, nodes.LogSumExp):
        return SumOver(term.variable, exp(term.body - term) * slope(term.body, t), *term.args[2:])
    if isinstance(term, Root):
        return substitute(-slope(term.gap, t) / slope(term.gap, term.variable), {term.variable: term})
    if isinstance(term, Node):
        raise Undecided("its equation has a term whose slope is not known")
    return term.fdiff(1) * slope(term.args[0], t)


def direction(root: Root, setting: Setting) -> int:
    """1 if lhs - rhs passes from negative to positive, and -1 for the other way. One instance shows which."""
    for draw, level in product((1, 2), (Rational(1, 3), Rational(-1, 3), Integer(3), Integer(-3))):
        with suppress(NotReal, Undecided):
            if way := _direction_at(root, setting, draw, level):
                return way
    raise Undecided("the way in which its equation changes sign was not found")


def _direction_at(root: Root, setting: Setting, draw: int, level: Expr) -> int:
    values = dict(setting.region.sample(draw))
    values[K] = Integer(int(setting.region.span(K)[0]) + 3 if K in values else 3)
    size = 1 if setting.size is None else int(substitute(setting.size, values))
    for symbol in symbols_of(root) - values.keys() - nodes.MARKS - {setting.argument if setting.size else None}:
        lo, hi = (substitute(end, values) for end in setting.bounds(symbol))
        values[symbol] = S.One if is_index_symbol(symbol) else level if (lo, hi) == (-oo, oo) else between(lo, hi)
    entry = S.Zero if setting.masks else Rational(1, size) if setting.hi == 1 else level

    def tied(term: Basic) -> Basic:
        if isinstance(term, Entry | Sorted | nodes.ArgMax):
            return S.One if isinstance(term, nodes.ArgMax) else entry
        term = rebuild(term, tied)
        if isinstance(term, nodes.Difference):
            return term.args[0] - term.args[1]
        if isinstance(term, nodes.LogSumExp):
            return log(SumOver(term.variable, exp(term.body), *term.args[2:]))
        return term.args[0] if isinstance(term, nodes.Held | nodes.Detached) else term

    t, *parts = substitute(tied(root), values).args
    gap, (lo, hi) = parts[0] - parts[1], (_plain(end) for end in parts[2:])
    middle = S.Zero if (lo, hi) == (-oo, oo) else between(lo, hi)
    for reach in (2, 16, 1024, 2**24):
        points = (
            middle + side * reach if end is side * oo else end + (middle - end) / reach
            for end, side in ((lo, -1), (hi, 1))
        )
        left, right = (ball_sign(gap, {t: point}, PRECISIONS[:1]) for point in points)
        if left and right and left != right:
            return right
    if nodes.holds(gap, Node):
        return 0
    left, right = (limits.sign_near(gap, t, Region(((t, lo, hi),)), side) for side in (-1, 1))
    return right if left == -right else 0


def _plain(end: Expr) -> Expr:
    """An end of a bracket, once all the entries are equal."""
    end = rebuild(end, _plain)
    return end.body if isinstance(end, MaxOver | MinOver) and end.variable not in symbols_of(end.body) else end
