"""What scoring rules and derivatives share: a gradient that can be trusted, and what to say at kinks."""

from contextlib import suppress

from sympy import Basic, Expr, Integer, Pow, S, Symbol, Tuple, oo

from symfdiv.convex.convexity import is_convex_profile
from symfdiv.convex.slopes import slopes
from symfdiv.convex.vector.closure.limits import is_positive
from symfdiv.convex.vector.curvature import shaped
from symfdiv.convex.vector.linear import summands
from symfdiv.convex.vector.problem import scalar_profile
from symfdiv.convex.vector.setting import Setting
from symfdiv.convex.writing import written
from symfdiv.exact.cells import Cell
from symfdiv.exact.identity import is_equal
from symfdiv.exact.indexed import Space, gradient, normalised, tidy
from symfdiv.exact.indexed.entries import by_index, has_offsets
from symfdiv.exact.indexed.jumps import tests
from symfdiv.exact.indexed.normal import NOT_REAL
from symfdiv.exact.region import EVERYWHERE, is_infinite, symbols_of
from symfdiv.exact.tidying import shortest
from symfdiv.model.conditions import TRUE, Condition, Equal, Or
from symfdiv.model.definition import Definition
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Binder, Cases, Entry, Optimum, Reduction, Sorted, SumOver
from symfdiv.model.terms import rebuild, substitute

_MAX_LISTED = 6
_ENTRY = Symbol("#entry")


def has_kinks(slope: Expr, vector: Symbol) -> bool:
    """Whether the slope has cases in the vector, and so may jump."""
    return any(vector in symbols_of(test) for test in tests(slope))


def by_label(formula: Expr, index: Symbol, space: Space) -> Expr:
    """A formula that singles out some of a few indices, as one case for each."""
    size = space.vectors[0].size
    singles_out = has_offsets(formula, index) or any(index in test.args for test in formula.atoms(Equal))
    if not size.is_Integer or size > _MAX_LISTED or not singles_out:
        return formula
    return by_index(index, [tidy(substitute(formula, {index: Integer(n + 1)}), space) for n in range(int(size))])


def slope_of(definition: Definition, index: Symbol, space: Space) -> Expr:
    """The partial derivative inside the domain."""
    body, x = definition.body, definition.variable
    if body.has(Optimum):
        raise Undecided("the function is left as an optimisation problem, so there is no formula for its slopes")
    bodies = dict.fromkeys((normalised(body, space), body) if tests(body) or body.has(Sorted) else (body,))
    slope = shortest(*(tidy(gradient(spelling, x, index, space), space) for spelling in bodies))
    return by_intervals(slope, space) if space.vectors[0].total is None and slope.has(Or) else slope


def at_apexes(body: Expr, setting: Setting) -> list[tuple[Expr, Condition]]:
    """The body with one of its norms at 0, and where that is so. A convex term has the slope 0 at its least value."""
    found = []
    for power in sorted(body.atoms(Pow), key=str):
        is_free = symbols_of(power) <= symbols_of(body) and (power.has(Reduction) or len(power.atoms(Entry)) > 1)
        is_root = is_free and not setting.moves(power.exp) and setting.sign(power.exp * (1 - power.exp)) == 1
        if is_root and not is_positive(power.base, setting) and shaped(power, 1, setting) is not None:
            rest = body.xreplace({power: S.Zero})
            found += [(rest, Equal(power.base, 0))] * (not rest.has(*NOT_REAL, oo, -oo))
    return found


def least_by_entries(function: Definition, slope: Expr, index: Symbol, cell: Cell) -> Expr | None:
    """The subgradient of least norm of c + sum_j h(x_j) for a convex h: the given slope, if it is that one."""
    x, term, own = function.variable, S.Zero, Entry(function.variable, index)
    for part in summands(function.body, x):
        weight, total = part.as_independent(x, as_Add=False)
        if isinstance(total, SumOver) and total.args[2:] == (TRUE, function.size):
            term += weight * substitute(total.body, {Entry(x, total.variable): _ENTRY})
        elif x in symbols_of(part):
            return None
    given = substitute(slope, {own: _ENTRY})
    if not symbols_of(term + given) <= {_ENTRY, *function.parameters} or Tuple(term, given).has(Binder):
        return None
    h = scalar_profile(term, TRUE, _ENTRY, cell.region)
    if any(map(is_infinite, h.pieces)) or not is_convex_profile(h):
        return None
    least = slopes(h).least
    if all(is_equal(cell.smooth(substitute(given, {_ENTRY: knot})), least.at(knot), cell.region) for knot in h.knots):
        return slope
    return substitute(written(least, None).total, {_ENTRY: own})


def by_intervals(term: Basic, space: Space) -> Basic:
    """The term with each function of one entry that has cases written by intervals, where that is shorter."""
    entries = term.atoms(Entry)
    scalar = substitute(term, dict.fromkeys(entries, _ENTRY)) if len(entries) == 1 else term
    if not isinstance(term, Expr) or not term.has(Cases):
        return term
    if symbols_of(scalar) != {_ENTRY} or term.has(Binder):
        return rebuild(term, lambda arg: by_intervals(arg, space))
    with suppress(Undecided):
        pieces = written(scalar_profile(scalar, TRUE, _ENTRY, EVERYWHERE))
        if pieces.domain == TRUE:
            return shortest(term, substitute(pieces.body, {_ENTRY: entries.pop()}))
    return term
