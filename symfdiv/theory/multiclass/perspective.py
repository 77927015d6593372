"""The closed perspective of a function of a vector."""

from dataclasses import replace
from functools import partial

from sympy import Basic, S, oo

from symfdiv.convex.vector.closure import closed, is_singular, without_indicator
from symfdiv.convex.vector.convexity import shape_steps
from symfdiv.convex.vector.domains import ambient_set, closed_domain
from symfdiv.convex.vector.scaling import has_convex_gaps, scaled, scaled_condition
from symfdiv.convex.vector.setting import Setting, names_of, on_cell
from symfdiv.convex.writing import Written
from symfdiv.exact.cells import Cell
from symfdiv.exact.indexed import Space, Vector
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.model.conditions import And, AtLeast, Equal, Greater, Less
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.nodes import Cases, Entry, ForAll
from symfdiv.model.result import Result
from symfdiv.model.terms import fresh
from symfdiv.theory.derivation import Trace, derive


def perspective(definition: Definition) -> Result:
    """s g(x/s) for s > 0, and its limit from inside at s = 0, which is the recession function."""
    x, s = definition.variable, fresh("s r lambda", names_of(definition))
    head = definition.head(Kind.PLAIN, f"{definition.name}~", Argument(x, definition.size), Argument(s))
    return derive((definition,), head, partial(_on_cell, definition, head))


def _on_cell(definition: Definition, head: Definition, cell: Cell, trace: Trace) -> Written:
    x, s = (argument.symbol for argument in head.arguments)
    i, is_bounded = fresh("i j", names_of(definition)), definition.arguments[0].probability
    sense = -1 if definition.kind is Kind.ENTROPY else 1
    trace.steps += shape_steps(definition, cell)
    g = closed(definition, cell)
    trace.domains[definition] = g.domain
    if sense < 0:
        trace.note("An entropy is concave, so this is about minus {}.", definition.name)
    trace.step("perspective", "For {}, it is {} times the function at {}.", Greater(s, 0), s, x / s)
    trace.step("recession function", "At {} it is the limit from inside, the recession function.", Equal(s, 0))

    def at_ratio(term: Basic) -> Basic:
        return with_entries(term, x, lambda entry: entry / s)

    cone = cell.within(cell.region.within(s, S.Zero, oo))
    lo = S.Zero if Space.of(definition, cell).vectors[0].lo == 0 else -oo
    space = Space.over(Vector(x, definition.size, lo), region=cone.region, least=definition.least_size)
    settled = without_indicator(on_cell(definition, cell))
    setting, ambient = Setting.of(settled, cell), ambient_set(definition, i)
    domain = And(ambient, closed_domain(settled, setting))
    recedes = is_bounded or has_convex_gaps(domain, setting.given(domain))
    body, domain = scaled(s, at_ratio(sense * g.body), space), scaled_condition(s, at_ratio(domain), space, recedes)

    total = closed(replace(head, body=body, domain=domain), cone).total
    if total.has(Cases) and is_singular(g.body, setting.given(g.domain)):  # the function's own limits are simpler
        total = Cases(s * at_ratio(Cases(sense * g.total, ambient, oo)), Greater(s, 0), total)
    origin = ForAll(i, Equal(Entry(x, i), 0), definition.size)
    if is_bounded:  # such a domain recedes in no direction
        total = Cases(total, Greater(s, 0), 0, origin, oo)
    elif total.has(Cases):
        total = Cases(0, And(Equal(s, 0), origin), total)
    return Written(body, And(domain, AtLeast(s, 0)) if recedes else domain, Cases(oo, Less(s, 0), total))
