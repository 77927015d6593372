"""Resolve every max, abs and case on a region, and prove that what is left is real and analytic there.

Where a region is too large for that, a sign raises `Split`; `exact.cells` then asks again on smaller ones.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cmp_to_key, lru_cache
from itertools import pairwise

import sympy
from flint import fmpq
from sympy import Basic, E, Expr, S, Symbol, oo

from symfdiv.exact import arithmetic, charts, identity, limits, lines, normal, signs, solving
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import Region, Split, is_infinite
from symfdiv.model import nodes
from symfdiv.model.conditions import And, Comparison, Condition, Equal, Or
from symfdiv.model.errors import Undecided
from symfdiv.model.sentence import say
from symfdiv.model.terms import fresh, rebuild, substitute


def smooth(expr: Expr, region: Region, values: Mapping[Symbol, Expr] | None = None) -> Expr:
    """The expression on the region, with these values put in: smooth, `oo` or `-oo`. Raises `NotReal`."""
    return Smoother(region, values or {}).expr(expr)


@dataclass(frozen=True)
class Smoother:
    region: Region
    values: Mapping[Symbol, Expr] = field(default_factory=dict)
    typed: bool = False
    """The roots in the expression are a user's, so nobody has proved that they exist."""
    proved: dict[nodes.Root, None] = field(default_factory=dict)
    """Roots that exist all over the region. Those of ours that are met are added, and a user's may be one of them."""

    def holds(self, condition: Condition) -> bool:
        """A comparison of something that is not real does not hold."""
        if isinstance(condition, And | Or):
            return (all if isinstance(condition, And) else any)(self.holds(part) for part in condition.args)
        if not isinstance(condition, Comparison):
            raise Undecided(say("cannot decide {}", condition))
        try:
            return condition.holds_for(signs.compare(self.expr(condition.lhs), self.expr(condition.rhs), self.region))
        except NotReal:
            return False

    def expr(self, expr: Expr) -> Expr:
        if not expr.args:
            if expr in (S.NaN, S.ComplexInfinity, S.ImaginaryUnit):
                raise NotReal
            return self.values.get(expr, expr)
        if (line := lines.line_of(expr)) is not None:
            if line.x not in self.values:
                return expr
            if (at := self.values[line.x]).is_Rational:
                return normal.rational(line.slope * fmpq(at.p, at.q) + line.intercept)
        if isinstance(expr, nodes.Cases):
            return self.expr(next(value for value, condition in expr.branches if self.holds(condition)))
        if isinstance(expr, nodes.Named):
            return self.expr(expr.args[1])
        if isinstance(expr, nodes.Root):
            return self._root(substitute(expr, self.values))
        if isinstance(expr, nodes.Binder | nodes.Entry | nodes.Sorted | nodes.Given):
            raise Undecided(say("{} is not a function of scalars", expr))
        args = [self.expr(arg) for arg in expr.args]
        if isinstance(expr, nodes.Node):
            return self._choice(expr, args)
        if any(map(is_infinite, args)):
            return self._with_infinity(expr, args)
        if expr.is_Pow:
            return self._power(*args)
        if isinstance(expr, sympy.Function):
            args[0] = self._argument(expr, args[0])
        changed = iter(args)
        return rebuild(expr, lambda _: next(changed))

    def _sign(self, expr: Expr) -> int:
        return signs.sign(expr, self.region)

    def _choice(self, node: Basic, args: list[Expr]) -> Expr:
        if isinstance(node, nodes.Abs | nodes.Sign):
            return self._sign(args[0]) * (args[0] if isinstance(node, nodes.Abs) else S.One)
        by_size = cmp_to_key(lambda a, b: signs.compare(a, b, self.region))
        if isinstance(node, nodes.Ranked):
            if not args[0].is_Integer:
                raise Undecided(say("the rank in {} is not a given number", node))
            return sorted(args[1:], key=by_size, reverse=True)[int(args[0]) - 1]
        if len(args) > 2:  # starting from the one that wins at a sample spares splits that would only order the losers
            args = [type(node).pick(args, key=cmp_to_key(self._likely)), *args]
        return type(node).pick(args, key=by_size)

    def _likely(self, a: Expr, b: Expr) -> int:
        if is_infinite(a) or is_infinite(b):
            return signs.compare(a, b, self.region)
        if (line := lines.gap(a, b)) is not None and line.x in (point := self.region.sample()):
            return arithmetic.sign(line.slope * fmpq(point[line.x].p, point[line.x].q) + line.intercept)
        if line is not None and not line.slope:
            return arithmetic.sign(line.intercept)
        return signs.sampled_sign(a - b, self.region, tries=1) or 0

    def _with_infinity(self, expr: Expr, args: list[Expr]) -> Expr:
        if expr.is_Add:
            value = sympy.Add(*filter(is_infinite, args))
        elif expr.is_Mul:
            value = sympy.Mul(*map(self._sign, args), oo)
        else:
            value = expr.func(*args)
        if not (is_infinite(value) or value.is_Rational):
            raise NotReal
        return value

    def _power(self, base: Expr, exponent: Expr) -> Expr:
        if exponent.is_Integer and exponent >= 0:
            return base**exponent
        sign = self._sign(base)
        if sign > 0 or (sign < 0 and exponent.is_Integer):
            return base**exponent
        if sign < 0 or self._sign(exponent) < 0:
            raise NotReal
        return S.Zero if self._sign(exponent) else S.One

    def _argument(self, call: Expr, u: Expr) -> Expr:
        """The argument, proved to be inside the function's domain; or exactly the end at which it sits."""
        if isinstance(call, sympy.tan) and not self._sign(sympy.cos(u)):
            raise NotReal
        lower_branch = isinstance(call, sympy.LambertW) and len(call.args) > 1
        for end, side, included in (*_DOMAINS.get(type(call), ()), *([(S.Zero, -1, False)] if lower_branch else [])):
            sign = self._sign(u - end) * side
            if sign < 0 or not (sign or included):
                raise NotReal
            if not sign:
                return end
        return u

    def _root(self, root: nodes.Root) -> Expr:
        lo, hi = map(replace(self, values={}).expr, root.bracket)
        if not self.typed:
            root = nodes.Root(*root.args[:3], lo, hi)
            self.proved.update(dict.fromkeys(_roots_within(root)))
            return root
        if same := next((known for known in self.proved if _anonymous(known) == _anonymous(root)), None):
            return same
        if signs.compare(lo, hi, self.region) >= 0:
            raise NotReal
        t = fresh(f"{root.variable} t", {span[0] for span in self.region.spans} | root.free_symbols)
        found = list(self._solutions(root, t, self.region.within(t, lo, hi)))
        if len(found) > 1:
            raise Undecided(say("{} = {} has more than one solution {}", *root.args[1:3], root.variable))
        if not found:
            raise NotReal
        return found[0]

    def _solutions(self, root: nodes.Root, t: Symbol, bracket: Region) -> Iterator[Expr]:
        """Those of a user's equation, which may have cases, in t's span. An interval of them counts as two."""
        try:
            gap = replace(self, region=bracket, values={root.variable: t}).expr(root.gap)
        except NotReal:
            return
        except Split as split:
            if split.symbol != t:
                raise
            at_root = Equal(root.gap, 0)
            yield from (cut for cut in split.points if replace(self, values={root.variable: cut}).holds(at_root))
            for part in charts.gaps(t, bracket, split.points):
                yield from self._solutions(root, t, part)
            return
        known = next((known for known in self.proved if _has_equation(known, gap, t, bracket)), None)
        yield from _zeros(gap, t, bracket) if known is None else (known,)


def _has_equation(root: nodes.Root, gap: Expr, t: Symbol, bracket: Region) -> bool:
    ends = zip(root.bracket, bracket.span(t), strict=True)
    if not all(identity.is_equal(a, b, bracket.without(t)) for a, b in ends):
        return False
    return any(identity.is_equal(gap, side * substitute(root.gap, {root.variable: t}), bracket) for side in (1, -1))


def _zeros(gap: Expr, t: Symbol, bracket: Region) -> list[Expr]:
    if _is_monotone(gap, t, bracket):
        starts_at_zero = any(limits.by_substitution(gap, t, bracket, side) == 0 for side in (-1, 1))
        if starts_at_zero or limits.sign_near(gap, t, bracket, -1) == limits.sign_near(gap, t, bracket, 1):
            return []
        return [nodes.Root(t, gap, 0, *bracket.span(t)) if gap.free_symbols - {t} else solving.root(gap, t, bracket)]
    chart, outer = charts.chart(gap, t, bracket), bracket.without(t)
    if chart.signs == (0,):
        return list(bracket.span(t))
    sides = zip(chart.cuts, pairwise(chart.signs), strict=True)
    return [cut for cut, (left, right) in sides if left != right or not signs.sign(substitute(gap, {t: cut}), outer)]


@lru_cache(maxsize=5000)
def _anonymous(term: Basic, depth: int = 0) -> Basic:
    """The term with the unknown of each root named by its depth, and each equation on one side."""
    if not isinstance(term, nodes.Root):
        return rebuild(term, lambda arg: _anonymous(arg, depth))
    gap = substitute(term.gap, {term.variable: (t := Symbol(f"@{depth}"))})
    return nodes.Root(t, _anonymous(gap, depth + 1), 0, *(_anonymous(end, depth) for end in term.bracket))


def _roots_within(root: nodes.Root) -> list[nodes.Root]:
    """The root, and those in it that do not depend on an unknown."""
    return [inner for inner in root.atoms(nodes.Root) if inner.free_symbols <= root.free_symbols]


def _is_monotone(gap: Expr, t: Symbol, bracket: Region) -> bool:
    rate = derivative(gap, t)
    try:
        return charts.zeros(rate, t, bracket) == ()
    except Undecided as blocked:
        if isinstance(blocked, Split) or not signs.keeps_sign(rate, bracket):
            raise
    return True


_UNIT = ((-S.One, 1, True), (S.One, -1, True))
_DOMAINS: dict[type, tuple[tuple[Expr, int, bool], ...]] = {
    sympy.log: ((S.Zero, 1, False),),
    sympy.asin: _UNIT,
    sympy.acos: _UNIT,
    sympy.atanh: ((-S.One, 1, False), (S.One, -1, False)),
    sympy.acosh: ((S.One, 1, True),),
    sympy.LambertW: ((-1 / E, 1, True),),
}
"""For each end of a function's domain: the end, the side on which the domain lies, and whether the end is in it."""
