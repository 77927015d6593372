"""The closed perspective and the gradient of a function of a vector."""

from dataclasses import replace
from functools import partial

from sympy import Add, Expr, S, Symbol, oo

from symfdiv.convex import polyhedral
from symfdiv.convex.vector.attempts import attempt
from symfdiv.convex.vector.closure import closed, is_singular, without_indicator
from symfdiv.convex.vector.convexity import shape_steps
from symfdiv.convex.vector.domains import ambient_set, closed_domain
from symfdiv.convex.vector.scaling import has_convex_gaps, scaled, scaled_condition
from symfdiv.convex.vector.setting import Setting, names_of, on_cell
from symfdiv.convex.writing import Written
from symfdiv.exact.cells import Cell
from symfdiv.exact.indexed import Space, Vector
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.exact.indexed.jumps import is_continuous
from symfdiv.model.conditions import TRUE, And, AtLeast, Equal, Greater, Less
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.limits import MAX_WRITTEN_CLASSES
from symfdiv.model.nodes import Cases, Entry, ForAll, SumOver, Supremum
from symfdiv.model.result import CANDIDATE, Result
from symfdiv.model.terms import coordinates, fresh, substitute, write_out
from symfdiv.theory.derivation import Trace, derive
from symfdiv.theory.multiclass.slopes import by_label, has_kinks, least_by_entries, slope_of


def perspective(definition: Definition) -> Result:
    """s g(x/s) for s > 0, and its limit from inside at s = 0, which is the recession function."""
    if len(definition.arguments) > 1:
        raise BadInput("the function must have one argument, a number or a vector")
    x, s, i = definition.variable, fresh("s r lambda", names_of(definition)), fresh("i j", names_of(definition))
    head = definition.head(Kind.PLAIN, f"{definition.name}~", Argument(x, definition.size))
    head = replace(head, arguments=(*head.arguments, Argument(s)))

    def work(cell: Cell, trace: Trace) -> Written:
        trace.steps += shape_steps(definition, cell)
        g = closed(definition, cell)
        trace.domains[definition] = g.domain
        if definition.kind is Kind.ENTROPY:
            trace.note("An entropy is concave, so this is about minus {}.", definition.name)
        cone = cell.within(cell.region.within(s, S.Zero, oo))
        own = Space.of(definition, cell).vectors[0]
        vector = Vector(x, own.size, S.Zero if own.lo == 0 else -oo)
        space = Space.over(vector, region=cone.region, least=definition.least_size)
        body = -g.body if definition.kind is Kind.ENTROPY else g.body
        settled = without_indicator(on_cell(definition, cell))
        setting = Setting.of(settled, cell)
        domain = And(ambient_set(definition, i), closed_domain(settled, setting))
        recedes = definition.arguments[0].probability or has_convex_gaps(domain, setting.given(domain))
        body, domain = (with_entries(part, x, lambda entry: entry / s) for part in (body, domain))
        body, domain = scaled(s, body, space), scaled_condition(s, domain, space, recedes)
        trace.step("perspective", "For {}, it is {} times the function at {}.", Greater(s, 0), s, x / s)
        trace.step("recession function", "At {} it is the limit from inside, the recession function.", Equal(s, 0))
        total = closed(replace(head, body=body, domain=domain), cone).total
        origin = ForAll(i, Equal(Entry(x, i), 0), definition.size)
        if total.has(Cases) and is_singular(g.body, setting.given(g.domain)):  # the function's own limits are simpler
            sense = -1 if definition.kind is Kind.ENTROPY else 1
            inner = Cases(sense * g.total, ambient_set(definition, i), oo)
            total = Cases(s * with_entries(inner, x, lambda entry: entry / s), Greater(s, 0), total)
        if definition.arguments[0].probability:  # a bounded domain recedes in no direction
            total = Cases(total, Greater(s, 0), 0, origin, oo)
        elif total.has(Cases):
            total = Cases(0, And(Equal(s, 0), origin), total)
        return Written(body, And(domain, AtLeast(s, 0)) if recedes else domain, Cases(oo, Less(s, 0), total))

    return derive((definition,), head, work)


def derivative(definition: Definition) -> Result:
    """The partial derivatives, with their limits from inside on the boundary of the domain."""
    if len(definition.arguments) > 1:
        raise BadInput("the function must have one argument, a number or a vector")
    x, i = definition.variable, fresh("i j", names_of(definition))
    head = definition.head(Kind.PLAIN, f"{definition.name}'", *definition.arguments, label=i)

    def work(cell: Cell, trace: Trace) -> Written:
        if definition.kind is not Kind.PLAIN:
            trace.steps += shape_steps(definition, cell)
        g = closed(definition, cell)
        trace.domains[definition] = g.domain
        domain = g.domain if definition.arguments[0].probability else And(ambient_set(definition, i), g.domain)
        function = replace(definition, body=g.body, domain=domain)
        if domain == TRUE and definition.kind is Kind.PLAIN and (least := _least_slope(function, i, trace)):
            return least
        space = Space.of(function, cell)
        slope = by_label(slope_of(function, i, space), i, space)
        trace.step(
            "derivative",
            "Each entry is a partial derivative. On the boundary of the domain it is the limit from inside.",
        )
        if definition.arguments[0].probability:
            trace.note(
                "These are the formula's partial derivatives; along the simplex, a constant may be added to all."
            )
        found = closed(replace(head, body=slope, domain=domain), cell)
        if definition.kind is Kind.PLAIN and not is_continuous(function.body, space):
            trace.note("Where the function jumps it has no derivative. The value there is a limit from one side.")
        if not has_kinks(slope, x):
            return found
        least = (
            attempt(partial(least_by_entries, function, slope, i, cell), ())
            if domain == TRUE and not definition.arguments[0].probability
            else None
        )
        found = found if least in (None, slope) else Written(least, TRUE, least)
        trace.note(
            "At a kink this is the slope of least norm."
            if least is not None
            else "Where the slope is not unique, this is one of them."
        )
        try:
            shape_steps(definition, cell)
        except (BadInput, Undecided):
            return found
        return replace(found, accepts=_is_subgradient(function, i))

    return derive((definition,), head, work)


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
    trace.note("At a kink this is the slope of least norm.")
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
