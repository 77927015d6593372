"""The partial derivatives of a function of a vector, with their limits from inside on the boundary of the domain."""

from dataclasses import replace
from functools import partial

from sympy import Add, Expr, Symbol

from symfdiv.convex import polyhedral
from symfdiv.convex.vector.attempts import attempt
from symfdiv.convex.vector.closure import closed
from symfdiv.convex.vector.convexity import shape_steps
from symfdiv.convex.vector.domains import ambient_set
from symfdiv.convex.vector.setting import Setting, names_of
from symfdiv.convex.writing import Written
from symfdiv.exact.cells import Cell
from symfdiv.exact.indexed import Space
from symfdiv.exact.indexed.jumps import is_continuous
from symfdiv.model.conditions import TRUE, And, AtLeast, Equal
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.limits import MAX_WRITTEN_CLASSES
from symfdiv.model.nodes import Cases, Entry, SumOver, Supremum
from symfdiv.model.result import CANDIDATE, Result
from symfdiv.model.sentence import say
from symfdiv.model.terms import coordinates, fresh, substitute, write_out
from symfdiv.theory.derivation import Trace, derive
from symfdiv.theory.multiclass.slopes import at_apexes, by_label, has_kinks, least_by_entries, slope_of

_LEAST_NORM = say("At a kink this is the slope of least norm.")


def derivative(definition: Definition) -> Result:
    i = fresh("i j", names_of(definition))
    head = definition.head(Kind.PLAIN, f"{definition.name}'", *definition.arguments, label=i)
    return derive((definition,), head, partial(_on_cell, definition, head))


def _on_cell(definition: Definition, head: Definition, cell: Cell, trace: Trace) -> Written:
    i, is_plain, on_simplex = head.label, definition.kind is Kind.PLAIN, definition.arguments[0].probability
    if not is_plain:
        trace.steps += shape_steps(definition, cell)
    g = closed(definition, cell)
    trace.domains[definition] = g.domain
    domain = g.domain if on_simplex else And(ambient_set(definition, i), g.domain)
    function = replace(definition, body=g.body, domain=domain)
    if domain == TRUE and is_plain and (least := _least_slope(function, i, trace)):
        return least
    space = Space.of(function, cell)
    slope = by_label(slope_of(function, i, space), i, space)
    text = "Each entry is a partial derivative. On the boundary of the domain it is the limit from inside."
    trace.step("derivative", text)
    if on_simplex:
        trace.note("These are the formula's partial derivatives; along the simplex, a constant may be added to all.")
    if is_plain and not is_continuous(function.body, space):
        trace.note("Where the function jumps it has no derivative. The value there is a limit from one side.")
    found = closed(replace(head, body=slope, domain=domain), cell)
    apexes = at_apexes(function.body, Setting.of(function, cell))
    for rest, where in apexes:
        there = closed(replace(head, body=slope_of(replace(function, body=rest), i, space), domain=domain), cell)
        found = replace(found, total=Cases(there.total, where, found.total))
    if not (apexes or has_kinks(slope, definition.variable)):
        return found
    is_free = domain == TRUE and not on_simplex
    if is_free and (entry := attempt(partial(least_by_entries, function, slope, i, cell), ())) is not None:
        found = found if entry == slope else Written(entry, TRUE, entry)
        trace.notes.append(_LEAST_NORM)
    else:
        trace.note("Where the slope is not unique, this is one of them.")
    try:
        shape_steps(definition, cell)
    except (BadInput, Undecided):
        return found
    return replace(found, accepts=_is_subgradient(function, i))


def _least_slope(function: Definition, i: Symbol, trace: Trace) -> Written | None:
    """For a convex piecewise-linear function, which is the conjugate of its conjugate."""
    if not function.length.is_Integer or function.length > MAX_WRITTEN_CLASSES:
        return None
    x = coordinates(function.variable, int(function.length))
    body = write_out(function.body, {function.variable: x})
    try:
        shape = polyhedral.convexity(body, x, TRUE)
        dual = polyhedral.conjugate(body, x, TRUE, x) if shape and shape.holds else None
        hull = dual and polyhedral.conjugate(dual.body, x, dual.domain, function.variable)
        best = polyhedral.least_slope(hull) if hull else None
    except Undecided:
        return None
    if dual is None or best is None:
        return None
    trace.steps += best.steps
    trace.notes.append(_LEAST_NORM)
    claimed = {entry: Entry(CANDIDATE, n + 1) for n, entry in enumerate(x)}
    product = Add(*(Entry(function.variable, n + 1) * entry for n, entry in enumerate(claimed.values())))
    accepts = Cases(1, Equal(product - function.body, substitute(dual.total, claimed)), 0)
    return Written(best.at(i), TRUE, best.at(i), accepts)


def _is_subgradient(function: Definition, i: Symbol) -> Expr:
    """The point is where the function, tilted by the claimed slope, is least."""
    x, z, size = function.variable, fresh("z w", function.symbols), function.length
    tilted = SumOver(i, Entry(x, i) * Entry(CANDIDATE, i), TRUE, size) - function.body
    tilted *= -1 if function.kind is Kind.ENTROPY else 1
    domain = And(ambient_set(function, i), function.domain)
    return Cases(1, AtLeast(tilted, Supremum(z, *(substitute(part, {x: z}) for part in (tilted, domain)), size)), 0)
