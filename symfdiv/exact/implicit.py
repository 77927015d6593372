"""Remove an implicit root by making it the variable.

If t(x) solves an equation that can be solved for x instead, say x = X(t), then an expression in x and t(x) is an
explicit one in t. LambertW is such a root.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from sympy import Add, Dummy, Expr, LambertW, Symbol, exp, oo

from symfdiv.exact import charts, identity, limits, normal, signs, smoothing, solving
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import Region, Split, is_infinite, symbols_of, unless_undecided
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Root
from symfdiv.model.sentence import say
from symfdiv.model.terms import fresh, substitute


@dataclass(frozen=True)
class Change:
    """x = position(t) maps t's span one to one onto x's, and turns the expression into `expr`."""

    t: Symbol
    region: Region
    position: Expr
    direction: int
    root: Expr
    """t as a function of x."""
    expr: Expr

    def image(self, point: Expr) -> Expr:
        return normal.cancelled(substitute(self.position, {self.t: point}), self.region.without(self.t))


def moving_roots(expr: Expr, x: Symbol) -> list[Expr]:
    """The roots in an expression that depend on x, outermost first."""
    if x not in symbols_of(expr):
        return []
    if isinstance(expr, Root | LambertW):
        return [expr]
    return [root for arg in expr.args for root in moving_roots(arg, x)]


def unwound(expr: Expr, x: Symbol, region: Region) -> Change | None:
    """None if no root depends on x, which is the region's last variable."""
    roots = moving_roots(expr, x)
    if not roots:
        return None
    root = max(roots, key=normal.size)
    t, inner, position, direction = _change(root, x, region)
    plain = solving.settled(substitute(expr, {root: t, x: position}), inner)
    return Change(t, inner, position, direction, root, plain)


_Found = tuple[Symbol, Region, Expr, int]
"""t, its region, the position and the direction: see `Change`."""


def _of_two_sides(root: Root, gap: Expr, t: Symbol, x: Symbol, region: Region) -> _Found | None:
    """For left(t) = right(x), with the right side monotone.

    The left side crosses each of the right side's values once, so it is monotone between the places where it crosses
    the outer two. It crosses one of those exactly when it is beyond it near the end of the bracket.
    """
    right = -Add(*(term for term in Add.make_args(gap) if x in symbols_of(term)))
    left, bracket = gap + right, region.without(x).within(t, *root.bracket)
    if t in symbols_of(right) or charts.zeros(derivative(right, x), x, region) != ():
        return None
    inverse = solving.inverse(right, x, region, t, elementary=True)
    rise = signs.sampled_sign(substitute(derivative(left, t), {t: root}), region)
    if inverse is None or not rise:
        return None
    ends = []
    for side, level in zip((-1, 1), solving.image(right, x, region), strict=True):
        crosses = not is_infinite(level) and limits.sign_near(left - level, t, bracket, side * rise) == side
        ends.append(solving.root(left - level, t, bracket) if crosses else limits.end_of(bracket, t, side * rise))
    direction = rise * (signs.sampled_sign(derivative(right, x), region) or 0)
    return t, bracket.within(t, *ends[::rise]), substitute(inverse, {t: left}), direction


def _of_lambert(root: Expr, t: Symbol, x: Symbol, region: Region) -> _Found | None:
    """For t exp(t) = z(x), with z monotone."""
    z = root.args[0]
    if charts.chart(derivative(z, x), x, region).cuts:
        return None
    if (inverse := solving.inverse(z, x, region, t, elementary=True)) is None:
        return None
    ends = [root.func(limits.limit(z, x, region, side), *root.args[1:]) for side in (-1, 1)]
    direction = signs.sampled_sign(derivative(root, x), region) or 0
    return t, region.without(x).within(t, *ends[::direction]), substitute(inverse, {t: t * exp(t)}), direction


@lru_cache(maxsize=2000)
def _change(root: Expr, x: Symbol, region: Region) -> _Found:
    taken = symbols_of(root) | {span[0] for span in region.spans}
    t = fresh(f"{root.variable} t w" if isinstance(root, Root) else "w t", taken)
    stuck = Undecided(say("cannot tell how the solution {} changes with {}", root, x))
    if isinstance(root, LambertW):
        if found := _of_lambert(root, t, x, region):
            return found
        raise stuck
    gap, is_fixed = substitute(root.gap, {root.variable: t}), not any(x in symbols_of(end) for end in root.bracket)
    with unless_undecided():
        if is_fixed and (found := _of_two_sides(root, gap, t, x, region)):
            return found
    if found := _of_linear(root, gap, t, x, region):
        return found
    raise stuck


def _of_linear(root: Root, gap: Expr, t: Symbol, x: Symbol, region: Region) -> _Found | None:
    """For rest(t) + x weight(t) = 0: the monotone branch of -rest/weight that the root is on."""
    outer, (lo, hi) = region.without(x), region.span(x)
    form = normal.form(gap, region.within(t, *root.bracket))
    moving = form.ring.involving(form.numerator, x)
    if [form.ring.generators[n].expr for n in moving] != [x] or form.numerator.degrees()[moving[0]] != 1:
        return None
    rest, weight = map(form.ring.expr, form.ring.coefficients(form.numerator, moving[0]))
    position, bracket = -rest / weight, outer.within(t, *root.bracket)

    def around_root(cuts: Sequence[Expr]) -> Region:
        below = sum(signs.sampled_sign(root - cut, region) == 1 for cut in cuts)
        return charts.gaps(t, bracket, cuts)[below]

    if any(x in symbols_of(end) for end in root.bracket):  # then the widest one on which the equation is smooth
        bracket = outer.within(t, -oo, oo)
        while cuts := _singularities(rest + weight * Dummy(), t, bracket):
            bracket = around_root(cuts)
    walls = [weight, derivative(rest, t) * weight - rest * derivative(weight, t)]
    walls += [rest + end * weight for end in (lo, hi) if not is_infinite(end)]
    inner = around_root(signs.ordered((cut for wall in walls for cut in charts.zeros(wall, t, bracket) or ()), outer))
    direction = signs.sampled_sign(derivative(position, t), inner) or 0
    reached = [limits.limit(position, t, inner, side * direction) for side in (-1, 1)] if direction else []
    is_onto = reached and all(identity.is_equal(a, b, outer) for a, b in zip(reached, (lo, hi), strict=True))
    return (t, inner, position, direction) if is_onto else None


def _singularities(expr: Expr, t: Symbol, region: Region) -> tuple[Expr, ...]:
    try:
        smoothing.smooth(expr, region)
    except Split as split:
        if split.symbol != t:
            raise
        return split.points
    except NotReal:
        raise Undecided(say("{} is not real throughout", expr)) from None
    return ()
