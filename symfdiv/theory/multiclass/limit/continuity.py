"""The limit of a formula that is jointly continuous in its argument and the parameter: the value at the point."""

from sympy import Basic, Expr, exp, log

from symfdiv.convex.vector.closure.limits import is_positive
from symfdiv.convex.vector.domains import holds_inside, is_implied, weak_form
from symfdiv.convex.vector.setting import Setting
from symfdiv.exact.cells import Cell
from symfdiv.exact.indexed import Space, known_sign
from symfdiv.exact.region import is_infinite, symbols_of
from symfdiv.model.conditions import And, Comparison, Condition, Or
from symfdiv.model.nodes import Abs, Cases, Extremum, ForAll, Node, Reduction
from symfdiv.theory.multiclass.limit.approach import Approach


def value_at_point(term: Basic, approach: Approach, setting: Setting) -> Expr | None:
    """None unless the term is evidently continuous there, on the whole closed domain."""
    region, symbols = setting.space.region, symbols_of(term)
    if approach.parameter not in symbols:
        return term
    if isinstance(term, Condition):
        return None
    if symbols <= {approach.parameter, *(span[0] for span in region.spans)} and not term.has(Node):
        value = approach.limit(term, Cell(region))
        return None if value is None or is_infinite(value) else value
    args = [value_at_point(arg, approach, setting) for arg in term.args]
    return None if None in args or not _is_continuous(term, args, setting) else term.func(*args)


def _is_continuous(operation: Basic, args: list[Expr], setting: Setting) -> bool:
    if operation.is_Pow and known_sign(args[1], setting.space) == 1:
        return True
    if operation.is_Pow or isinstance(operation, log):
        return is_positive(args[0], setting)
    return bool(operation.is_Add or operation.is_Mul) or isinstance(operation, exp | Abs | Extremum | Cases | Reduction)


def holds_eventually(condition: Condition, approach: Approach, setting: Setting) -> bool:
    """Whether the condition evidently holds at each inner point, once the parameter is close enough."""
    if isinstance(condition, ForAll):
        return holds_eventually(condition.args[1], approach, setting)
    space = setting.space
    near = Setting(setting.variables, Space(space.vectors, approach.near(space.region), space.entries), setting.facts)
    if holds_inside(condition, near.space) or (weak_form(condition) == condition and is_implied(condition, near)):
        return True
    if isinstance(condition, And | Or):
        combine = all if isinstance(condition, And) else any
        return combine(holds_eventually(part, approach, setting) for part in condition.args)
    gap = value_at_point(condition.lhs - condition.rhs, approach, setting)
    sign = None if gap is None else known_sign(gap, space)
    return isinstance(condition, Comparison) and bool(sign) and condition.holds_for(sign or 0)
