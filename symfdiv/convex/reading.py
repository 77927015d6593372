"""From a definition in one variable to its profile: the natural domain, and the closure."""

from sympy import Expr, S, oo

from symfdiv.convex.curve import LINE, Span
from symfdiv.convex.profile import Profile, interval
from symfdiv.exact import identity
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell
from symfdiv.exact.tidying import tidy
from symfdiv.model.conditions import Condition
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import BadInput
from symfdiv.model.sentence import say

UNIT: Span = (S.Zero, S.One)
HALF_LINE: Span = (S.Zero, oo)
_LONG_SUM = 6


class EmptyDomain(Exception):
    """The function is nowhere finite, for these values of its parameters."""


def ambient(definition: Definition) -> Span:
    """The closed interval on which a definition of this kind lives."""
    if definition.arguments[0].probability:
        return UNIT
    return HALF_LINE if definition.kind is Kind.GENERATOR else LINE


def within_ambient(definition: Definition) -> Condition:
    return interval(definition.variable, *ambient(definition), (True, True))


def keeps_jumps(definition: Definition) -> bool:
    """Every value of a loss stands, also on the boundary. Any other function is closed there."""
    return definition.kind in (Kind.MARGIN, Kind.LOSS, Kind.SCORE)


def typed_value(definition: Definition, cell: Cell) -> Expr | None:
    """The formula on a cell. None outside the typed domain, and where the formula is not real."""
    if not (cell.holds(definition.domain) and cell.holds(definition.real)):
        return None
    try:
        return cell.smooth(definition.body)
    except NotReal:
        return None


def profile_of(definition: Definition, cell: Cell) -> Profile:
    """Points at which the formula has no value get the closure; so does the boundary. A loss keeps its jumps."""
    x, outside = definition.variable, definition.outside
    inside = within_ambient(definition)

    def work(part: Cell) -> Expr:
        value = typed_value(definition, part) if part.holds(inside) else None
        if value is None:
            return S.NaN
        is_long_polynomial = value.is_Add and len(value.args) > _LONG_SUM and value.is_polynomial(x)
        return tidy(value, part.region) if is_long_polynomial else value

    raw = Profile.of(work, x, Cell(cell.region, cell.values, typed=True))
    profile = raw.mapped(lambda value: outside if value is S.NaN else value)
    if -outside in profile.pieces:
        template = "{} takes the value {} on an interval; only {} may stand for a point outside the domain"
        raise BadInput(say(template, definition.name, -outside, outside))
    if profile.is_empty:
        raise EmptyDomain

    def is_closed_at(n: int) -> bool:
        sides = profile.around(n)
        if not keeps_jumps(definition):
            return raw.values[n] is S.NaN or len(sides) == 1
        if raw.values[n] is not S.NaN or len(sides) < 2:
            return raw.values[n] is S.NaN
        # At a jump, the lower value would offer a decision that the loss does not have.
        return identity.is_equal(profile.limit(*sides[0]), profile.limit(*sides[1]), cell.region)

    return profile.closed(outside, is_closed_at).merged()
