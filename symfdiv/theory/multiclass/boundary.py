"""The value at one boundary point for which the total formula has none: the limit along a segment to an inner point.

A closed convex function is continuous along every segment of its domain. A scoring rule takes its limits from the
uniform distribution.
"""

from collections.abc import Mapping

from sympy import Expr, Integer, S, Symbol, Tuple

from symfdiv.exact import limits
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell, by_cases, leaves
from symfdiv.exact.digits import decimals
from symfdiv.exact.region import EVERYWHERE
from symfdiv.model.conditions import Condition
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Optimum, Root
from symfdiv.model.result import Point
from symfdiv.model.terms import substitute, unname, write_out

_STEP = Symbol("#step")
_MAX_LENGTH = 12


def limit_values(shown: Definition, place: Mapping[Symbol, Expr | Point], digits: int) -> str | list[str] | None:
    """The digits, for each label if there is one. None if some limit is not found."""
    point, found = place[shown.variable], []
    count = len(point) if isinstance(point, tuple) else 1
    for label in [{shown.label: Integer(n + 1)} for n in range(count)] if shown.label else [{}]:
        if (limit := limit_at(shown, {**place, **label})) is None:
            return None
        found += decimals(limit, {}, digits)
    return found if shown.label else found[0]


def limit_at(shown: Definition, place: Mapping[Symbol, Expr | Point]) -> Expr | None:
    """The place gives the label too. None if the function is of another kind, or no limit is found."""
    point = place[shown.variable]
    if not isinstance(point, tuple) or len(point) > _MAX_LENGTH or shown.body.has(Root, Optimum):
        return None
    if shown.label is not None and shown.kind is not Kind.SCORE:
        return None
    centre, scales = S.One / len(point), {argument.symbol for argument in shown.arguments[1:]}
    path = {shown.variable: tuple(entry + _STEP * (centre - entry) for entry in point)}
    scalars = {s: v + _STEP * (1 - v) * int(s in scales) for s, v in place.items() if not isinstance(v, tuple)}
    return _limit(*write_out(substitute(unname(Tuple(shown.body, shown.domain)), scalars), path))


def _limit(body: Expr, domain: Condition) -> Expr | None:
    """None if the segment starts outside the domain."""
    segment = Cell(EVERYWHERE.within(_STEP, S.Zero, S.One))
    try:
        first = next(leaves(by_cases(lambda cell: cell.smooth(body) if cell.holds(domain) else None, [_STEP], segment)))
        return None if first.outcome is None else limits.limit(first.outcome, _STEP, first.cell.region, -1)
    except (Undecided, NotReal):
        return None
