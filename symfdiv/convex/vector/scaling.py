"""s g(x/s) for s > 0, with the scale taken inside sums, extrema and comparisons."""

from sympy import Basic, Expr, Mul

from symfdiv.convex.vector.curvature import shaped
from symfdiv.convex.vector.setting import Setting
from symfdiv.exact.indexed import Space, tidy
from symfdiv.exact.region import is_infinite
from symfdiv.exact.tidying import shortest
from symfdiv.model.conditions import TRUE, And, Comparison, Condition, Greater
from symfdiv.model.nodes import Abs, Cases, Extremum, ForAll, MaxOver, MinOver, Optimum, Ranked, SumOver
from symfdiv.model.terms import rebuild

_HOMOGENEOUS = (Extremum, Abs, Cases, Ranked, SumOver, MaxOver, MinOver)


def times(s: Expr, term: Basic) -> Basic:
    """s times an expression, or both sides of each comparison in a condition. s is positive, with no bound name."""
    if is_infinite(term):
        return term
    if isinstance(term, SumOver | MaxOver | MinOver | Optimum | ForAll):
        return term.func(term.args[0], times(s, term.args[1]), *term.args[2:])
    if isinstance(term, Ranked):
        return Ranked(term.args[0], *(times(s, value) for value in term.args[1:]))
    if isinstance(term, Condition):
        return rebuild(term, lambda arg: times(s, arg)) if term.has(s) else term
    if term.is_Add or isinstance(term, _HOMOGENEOUS):
        return rebuild(term, lambda arg: times(s, arg))
    moving = [factor for factor in Mul.make_args(term) if factor.has(s)]
    if term.is_Mul and len(moving) == 1:
        return term / moving[0] * times(s, moving[0])
    if term.is_Mul and (bracket := next((factor for factor in moving if factor.is_Add), None)) is not None:
        return term / bracket * times(s, bracket)
    if term.is_Pow and not term.exp.has(s) and (term.base.is_Add or isinstance(term.base, _HOMOGENEOUS)):
        return times(s, term.base) ** term.exp * s ** (1 - term.exp)
    return s * term


def scaled(s: Expr, body: Expr, space: Space) -> Expr:
    """The shortest spelling of s*body. One in which no kink holds 1/s goes first: it needs no limit at s = 0."""
    inside = tidy(times(s, body), space)
    return (
        inside
        if body.has(Optimum, Extremum, MaxOver, MinOver, Abs, Cases, Ranked)
        else shortest(inside, tidy(s * body, space))
    )


def scaled_condition(s: Expr, condition: Condition, space: Space, recedes: bool = True) -> Condition:
    """Each side has degree 1. Unless `has_convex_gaps` held before the scaling, that says nothing about s = 0."""
    return And(_scaled_sides(s, condition, space), TRUE if recedes else Greater(s, 0))


def has_convex_gaps(condition: Basic, setting: Setting) -> bool:
    """Whether each comparison bounds a convex function. At s = 0, sqrt(x/s) <= 1 would let every x through."""
    if not isinstance(condition, Comparison):
        inner = setting.under(condition) if isinstance(condition, ForAll) else setting
        return all(has_convex_gaps(part, inner) for part in condition.args if isinstance(part, Condition))
    return shaped(condition.lhs - condition.rhs, 1 if condition.holds_for(-1) else -1, setting) is not None


def _scaled_sides(s: Expr, condition: Condition, space: Space) -> Condition:
    if isinstance(condition, Comparison):
        return condition.func(*(scaled(s, side, space) for side in condition.args)) if condition.has(s) else condition
    return rebuild(condition, lambda arg: _scaled_sides(s, arg, space) if isinstance(arg, Condition) else arg)
