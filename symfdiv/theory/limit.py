"""`where alpha -> 1` for a definition in one variable: the pointwise limit, closed unless it is a loss."""

from dataclasses import replace

from sympy import Expr, S, oo

from symfdiv.convex.profile import Profile
from symfdiv.convex.reading import ambient, keeps_jumps, typed_value, within_ambient
from symfdiv.convex.writing import Written, written
from symfdiv.exact import identity, limits
from symfdiv.exact.cells import Cell, by_cases, leaves
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import is_infinite
from symfdiv.model.conditions import TRUE, And, conjuncts
from symfdiv.model.definition import Definition, Kind, Limit
from symfdiv.model.errors import BadInput
from symfdiv.model.sentence import Sentence, say
from symfdiv.model.terms import substitute
from symfdiv.theory.derivation import Trace, analyse, formula_of


def limit_of(definition: Definition, limit: Limit) -> tuple[Definition, tuple[Sentence, ...]]:
    """The limiting definition, and what has to be said about it."""
    x, outside = definition.variable, definition.outside
    others = And(*(part for part in conjuncts(definition.assumptions) if limit.parameter not in part.free_symbols))
    head = replace(definition, body=S.Zero, domain=TRUE, real=TRUE, assumptions=others, limit=None)
    inside = within_ambient(definition)

    def work(cell: Cell, trace: Trace) -> Written:
        def pointwise(tangent: bool) -> Profile:
            return Profile.of(
                lambda part: _at(definition, limit, part, tangent) if part.holds(inside) else outside, x, cell
            )

        trace.note("The limit of the definition as {} tends to {} was taken first.", limit.parameter, limit.point)
        profile = pointwise(False)
        if definition.kind is Kind.GENERATOR and set(profile.pieces) <= {oo, -oo, S.NaN}:
            profile = pointwise(True)
            trace.note(
                "The generator diverges by a multiple of {}, which changes no divergence, and loses that term.", x - 1
            )
        if {-outside, S.NaN} & set(profile.pieces) or all(map(is_infinite, profile.pieces)):
            hint = "say from which side, as in `-> 0+`" if S.NaN in profile.pieces else None
            raise BadInput(
                say("{} has no finite limit as {} tends to {}", definition.name, limit.parameter, limit.point),
                hint=hint,
            )
        return written(_closed(profile, definition).tidied(), outside, ambient(definition))

    analysis = analyse((replace(definition, assumptions=others).given({limit.parameter: x}),), work)
    return formula_of(analysis, head).shown, analysis.notes


def _closed(limit: Profile, definition: Definition) -> Profile:
    outside = definition.outside
    profile = limit.mapped(lambda value: outside if value is S.NaN or is_infinite(value) else value)

    def is_closed_at(n: int) -> bool:
        return profile.values[n] == outside or (len(profile.around(n)) == 1 and not keeps_jumps(definition))

    return profile.closed(outside, is_closed_at)


def _at(definition: Definition, limit: Limit, cell: Cell, tangent: bool) -> Expr:
    """The limit on one cell of the argument, from each side on which the parameter may lie; NaN if the sides differ."""
    alpha, point = limit.parameter, limit.point
    found = []
    for side in _sides(limit):
        span = (-oo, oo) if is_infinite(point) else (point, oo) if side > 0 else (-oo, point)
        tree = by_cases(
            lambda near: _value(definition, near, tangent), [alpha], cell.within(cell.region.within(alpha, *span))
        )
        nearest = list(leaves(tree))[0 if side > 0 else -1]
        if nearest.outcome is not None:
            found.append(limits.limit(nearest.outcome, alpha, nearest.cell.region, -side))
    if len(found) == 2 and not identity.is_equal(found[0], found[1], cell.region):
        return S.NaN
    return found[0] if found else definition.outside


def _sides(limit: Limit) -> tuple[int, ...]:
    """Those from which the parameter comes."""
    if is_infinite(limit.point):
        return (-1,) if limit.point is oo else (1,)
    return (limit.side,) if limit.side else (1, -1)


def _value(definition: Definition, cell: Cell, tangent: bool) -> Expr | None:
    value = typed_value(definition, cell) if cell.holds(definition.assumptions) else None
    if value is None or not tangent or is_infinite(value):
        return value
    u = definition.variable
    slope = substitute(derivative(definition.body, u), {u: S.One})
    return value - cell.smooth(slope * (u - 1))
