"""The value at a boundary point for which the total formula has none: the limit along a segment to an inner point.

A closed convex function is continuous along every segment of its domain. A scoring rule, and any other function of
probabilities with a value for each class, takes its limits from the uniform distribution.
"""

from collections.abc import Container, Mapping
from contextlib import suppress
from itertools import combinations

from sympy import Add, Basic, Expr, Integer, Pow, S, Symbol, Tuple, log

from symfdiv.exact import limits
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell, by_cases, leaves
from symfdiv.exact.digits import decimals
from symfdiv.exact.region import EVERYWHERE, Region
from symfdiv.exact.tidying import tidy
from symfdiv.model.conditions import And, AtLeast, AtMost, Condition, Or
from symfdiv.model.definition import Definition
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Cases, Optimum, Root
from symfdiv.model.result import Formula, Point
from symfdiv.model.terms import coordinates, substitute, unname, write_out

_STEP = Symbol("#step")
_MAX_LENGTH, _MAX_PATCHED = 12, 5


def limit_values(shown: Definition, place: Mapping[Symbol, Expr | Point], digits: int) -> str | list[str] | None:
    """The digits, for each label if there is one. None if some limit is not found."""
    point, found = place[shown.variable], []
    count = len(point) if isinstance(point, tuple) else 1
    for label in [{shown.label: Integer(n + 1)} for n in range(count)] if shown.label else [{}]:
        if (limit := limit_at(shown, {**place, **label})) is None:
            return None
        found += decimals(limit, {}, digits)
    return found if shown.label else found[0]


def limit_at(shown: Definition, place: Mapping[Symbol, Expr | Point], region: Region = EVERYWHERE) -> Expr | None:
    """The place gives the label too, and may vary over a region. None if no limit is found, or none is meant."""
    point = place[shown.variable]
    if not isinstance(point, tuple) or len(point) > _MAX_LENGTH or shown.body.has(Root, Optimum):
        return None
    if shown.label is not None and not shown.arguments[0].probability:
        return None
    centre, scales = S.One / len(point), {argument.symbol for argument in shown.arguments[1:]}
    path = {shown.variable: tuple(entry + _STEP * (centre - entry) for entry in point)}
    scalars = {s: v + _STEP * (1 - v) * int(s in scales) for s, v in place.items() if not isinstance(v, tuple)}
    body, domain = write_out(substitute(unname(Tuple(shown.body, shown.domain)), scalars), path)
    return _limit(body, domain, region)


def on_every_face(formula: Formula, label: Mapping[Symbol, Expr], total: Expr) -> Expr:
    """The total formula, written out for a label, with a case for each face of the simplex on which it has no value.

    SymPy would carry on through 1/0 there, and could end at a wrong number. With no limit found, the case is NaN.
    """
    shown, (first, *others) = formula.shown, formula.shown.arguments
    has_poles = shown.body.has(log) or not all(power.exp.is_positive for power in shown.body.atoms(Pow))
    if others or not (first.probability and first.size and has_poles):
        return total
    k = int(first.size)
    p, tree = coordinates(first.symbol, k), by_cases(lambda cell: cell.holds(shown.assumptions), shown.parameters)
    cells = [leaf.cell for leaf in leaves(tree) if leaf.outcome]
    if k > _MAX_PATCHED:
        faces = [set(face) for m in (1, 2, k - 1) for face in (range(m), range(k - m, k))]
    else:
        faces = [set(face) for m in range(k - 1, 0, -1) for face in combinations(range(k), m)]
    failing = [face for face in faces if not all(_has_value(total, p, face, cell) for cell in cells)]
    if failing and k > _MAX_PATCHED:
        return Cases(S.NaN, Or(*(AtMost(entry, 0) for entry in p)), total)
    cases: list[Basic] = []
    # SymPy substitutes one entry at a time, so each case asks for no more entries than it must.
    for face in (face for face in faces if any(face >= other for other in failing)):
        limit = _limit_on_face(shown, label, p, face, cells[0]) if len(cells) == 1 else None
        rest = [entry for n, entry in enumerate(p) if n not in face]
        where = AtLeast(rest[0], 1) if len(rest) == 1 else And(*(AtMost(p[n], 0) for n in sorted(face)))
        cases += [S.NaN if limit is None else limit, where]
    return Cases(*cases, total)


def _has_value(total: Expr, p: tuple[Symbol, ...], face: Container[int], cell: Cell) -> bool:
    """At a point of the face without ties."""
    masses = [S.Zero if n in face else Integer(n + 2) for n in range(len(p))]
    with suppress(Undecided):
        return bool(decimals(total, cell.sample(1) | {x: m / Add(*masses) for x, m in zip(p, masses, strict=True)}, 1))
    return False


def _limit_on_face(
    shown: Definition, label: Mapping[Symbol, Expr], p: tuple[Symbol, ...], face: Container[int], cell: Cell
) -> Expr | None:
    *free, last = (entry for n, entry in enumerate(p) if n not in face)
    region = cell.region
    for n, entry in enumerate(free):
        region = region.within(entry, S.Zero, 1 - Add(*free[:n]))
    point = tuple(S.Zero if n in face else 1 - Add(*free) if entry == last else entry for n, entry in enumerate(p))
    limit = limit_at(shown, {shown.variable: point, **cell.values, **label}, region)
    return limit and tidy(limit, region)


def _limit(body: Expr, domain: Condition, region: Region) -> Expr | None:
    """None if the segment starts outside the domain."""
    segment = Cell(region.within(_STEP, S.Zero, S.One))
    try:
        first = next(leaves(by_cases(lambda cell: cell.smooth(body) if cell.holds(domain) else None, [_STEP], segment)))
        return None if first.outcome is None else limits.limit(first.outcome, _STEP, first.cell.region, -1)
    except (Undecided, NotReal):
        return None
