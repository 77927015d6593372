"""g*(y) = sup_x <x, y> - g(x) for a vector x: by the first rule that applies, or else left as a supremum."""

from dataclasses import replace
from functools import partial

from sympy import Add, Expr, S, Symbol, Tuple, oo

from symfdiv.convex.reading import EmptyDomain
from symfdiv.convex.rulebook import by_rank
from symfdiv.convex.vector import rules
from symfdiv.convex.vector.attempts import attempt
from symfdiv.convex.vector.closure import interior
from symfdiv.convex.vector.domains import ambient_set, is_dense, natural_domain
from symfdiv.convex.vector.emptiness import is_empty
from symfdiv.convex.vector.optimiser import LEAST_NORM, at_optimiser
from symfdiv.convex.vector.plainer import plainer
from symfdiv.convex.vector.problem import Conjugate, Problem, exactly
from symfdiv.convex.vector.setting import Setting, names_of, real_on_cell
from symfdiv.convex.writing import Written
from symfdiv.exact.cells import Cell
from symfdiv.exact.indexed.jumps import tests
from symfdiv.exact.region import Region, symbols_of
from symfdiv.exact.tidying import cost
from symfdiv.model.conditions import TRUE, And, Condition, Greater, Less, conjuncts
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.nodes import Cases, Entry, K, Optimum, Supremum
from symfdiv.model.result import step
from symfdiv.model.terms import fresh, write_out

_MAX_GROWTH = 3
"""How much longer than the supremum itself another optimisation problem may be, and still be shown."""


def conjugate(definition: Definition, dual: Symbol, cell: Cell, index: Symbol | None = None) -> Conjugate:
    """The conjugate of the function, or of minus an entropy. With an index, also that entry of the maximiser."""
    problem = problem_of(definition, dual, cell, index)
    found = solved(problem)
    if found and S.Infinity in Add.make_args(found.value.body):
        return replace(found, value=exactly(S.Infinity), maximiser=problem.at_index(S.Infinity), ties=False)
    if found and not found.value.total.has(Optimum):
        return _with_body(found, found.value.body)
    if is_empty(real_on_cell(definition, cell), cell):
        raise EmptyDomain
    objective = problem.summed(problem.entry * problem.score) - problem.body
    value = Supremum(problem.x, objective, feasible_set(definition, problem.j, cell), problem.size)
    if found:
        return _with_body(found, value if cost(found.value.body) > _MAX_GROWTH * cost(value) else found.value.body)
    return _variational(problem, value)


def _with_body(found: Conjugate, body: Expr) -> Conjugate:
    return replace(found, value=replace(found.value, body=plainer(body), domain=plainer(found.value.domain)))


def _variational(problem: Problem, value: Supremum) -> Conjugate:
    index = problem.index
    text = "No rule gives a formula, so the supremum stays. Its values lie between a primal and a dual bound."
    if index is None:
        return Conjugate(exactly(value), None, (step("variational", text),))
    best = at_optimiser(value, Entry(problem.x, index), problem.taken)
    maximiser = Written(best, TRUE, Cases(best, Less(value, oo), oo))
    return Conjugate(exactly(value), maximiser, (step("variational", text), LEAST_NORM))


def feasible_set(definition: Definition, j: Symbol, cell: Cell) -> Condition:
    """The ambient set, the typed conditions, and those for being real that these do not imply."""
    settled = real_on_cell(definition, cell)
    return And(ambient_set(definition, j), natural_domain(settled, Setting.of(settled, cell)))


def require_points(definition: Definition, cell: Cell) -> None:
    """Raises `EmptyDomain` if strict conditions leave no point. The rules would see their weak forms."""
    is_strict = definition.domain.has(Less, Greater)
    if is_strict and not is_dense(definition, Setting.of(definition, cell)) and is_empty(definition, cell):
        raise EmptyDomain


def problem_of(definition: Definition, dual: Symbol, cell: Cell, index: Symbol | None = None) -> Problem:
    taken = frozenset({*names_of(definition), dual, K} | ({index} if index else set()))
    j = fresh("j i l" if definition.arguments[0].probability else "i j l", taken)
    sense = -1 if definition.kind is Kind.ENTROPY else 1
    settled = real_on_cell(definition, cell)
    require_points(settled, cell)
    if definition.kind is not Kind.PLAIN and tests(settled.body):  # the other kinds are closed by definition
        settled = replace(settled, body=interior(settled.body, Setting.of(settled, cell).given(settled.domain)))
    body, domain = sense * settled.body, And(ambient_set(definition, j), settled.domain, settled.real)
    region = cell.region
    if K in symbols_of(definition.size) and all(span[0] != K for span in region.spans):
        region = Region(((K, S(definition.least_size - 1), S.Infinity), *region.spans))
    conditions = tuple(conjuncts(domain))
    return Problem(definition.variable, dual, definition.size, body, conditions, Cell(region), j, index, taken=taken)


def solved(problem: Problem) -> Conjugate | None:
    """The first formula that a rule gives. Only a question about a parameter ends the search early."""
    if problem.has_signed_power:
        if not problem.is_short:
            return None
        body, *conditions = write_out(Tuple(problem.body, *problem.conditions), {})
        problem = replace(problem, body=body, conditions=tuple(conjuncts(And(*conditions))))
    parameters, reduced = {span[0] for span in problem.region.spans} - {K}, None
    for module in by_rank(rules):
        found: Conjugate | None = attempt(partial(module.rule, problem), parameters)
        if found and (found.maximiser or problem.index is None or found.value.body is oo):
            if found.value.body is oo:
                return replace(found, maximiser=problem.at_index(oo))
            if not found.value.total.has(Optimum):
                return found
            reduced = reduced or found
    return reduced
