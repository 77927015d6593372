"""g*(y) = sup_x <x, y> - g(x) for a vector x: by the first rule that applies, or else left as a supremum."""

from dataclasses import replace
from functools import partial

from sympy import Add, Basic, S, Symbol, expand_mul, oo

from symfdiv.convex import polyhedral
from symfdiv.convex.reading import EmptyDomain
from symfdiv.convex.rulebook import by_rank
from symfdiv.convex.vector import rules
from symfdiv.convex.vector.attempts import attempt
from symfdiv.convex.vector.closure import interior
from symfdiv.convex.vector.domains import is_dense, natural_domain
from symfdiv.convex.vector.optimiser import LEAST_NORM, at_optimiser
from symfdiv.convex.vector.problem import Conjugate, Problem, exactly, simplex
from symfdiv.convex.vector.setting import Setting, names_of, real_on_cell
from symfdiv.convex.writing import Written
from symfdiv.exact.cells import Cell
from symfdiv.exact.indexed.jumps import tests
from symfdiv.exact.region import Region, symbols_of
from symfdiv.exact.tidying import cost, shortest
from symfdiv.model.conditions import FALSE, TRUE, And, AtLeast, Comparison, Condition, Greater, Less, conjuncts
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.nodes import Cases, Entry, ForAll, Given, K, Optimum, Supremum
from symfdiv.model.result import step
from symfdiv.model.terms import coordinates, fresh, rebuild, write_out

_MAX_SEARCHED = 6


def conjugate(definition: Definition, dual: Symbol, cell: Cell, index: Symbol | None = None) -> Conjugate:
    """The conjugate of the function, or of minus an entropy. With an index, also that entry of the maximiser."""
    problem = problem_of(definition, dual, cell, index)
    if found := solved(problem):
        if S.Infinity in Add.make_args(found.value.body):
            return replace(found, value=exactly(S.Infinity), maximiser=problem.at_index(S.Infinity), ties=False)
        return replace(
            found, value=replace(found.value, body=_plainer(found.value.body), domain=_plainer(found.value.domain))
        )
    objective = problem.summed(problem.entry * problem.score) - problem.body
    domain = feasible_set(definition, problem.j, cell)
    text = "No rule gives a formula, so the supremum stays. Its values lie between a primal and a dual bound."
    value = Supremum(problem.x, objective, domain, problem.size)
    if index is None:
        return Conjugate(exactly(value), None, (step("variational", text),))
    best = at_optimiser(value, Entry(problem.x, index), problem.taken)
    maximiser = Written(best, TRUE, Cases(best, Less(value, oo), oo))
    return Conjugate(exactly(value), maximiser, (step("variational", text), LEAST_NORM))


def ambient_set(definition: Definition, j: Symbol) -> Condition:
    x, size = definition.variable, definition.size
    if definition.arguments[0].probability:
        return simplex(x, j, size)
    return ForAll(j, AtLeast(Entry(x, j), 0), size) if definition.kind is Kind.GENERATOR else TRUE


def feasible_set(definition: Definition, j: Symbol, cell: Cell) -> Condition:
    """The ambient set, the typed conditions, and those for being real that these do not imply."""
    settled = real_on_cell(definition, cell)
    return And(ambient_set(definition, j), natural_domain(settled, Setting.of(settled, cell)))


def require_points(definition: Definition, cell: Cell) -> None:
    """Raises `EmptyDomain` if strict linear conditions leave no point. The rules would see their weak forms."""
    size, typed = definition.length, definition.domain
    if not typed.has(Less, Greater) or not size.is_Integer or size > _MAX_SEARCHED:
        return
    if definition.label in symbols_of(typed) or is_dense(definition, Setting.of(definition, cell)):
        return
    x, j = coordinates(definition.variable, int(size)), Symbol("@each")
    domain = write_out(And(ambient_set(definition, j), typed), {definition.variable: x})
    found = polyhedral.conjugate(S.Zero, x, domain, Symbol("@dual"))
    if found is not None and found.body is -oo:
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


def _plainer(term: Basic) -> Basic:
    """Clear up after changes of variable: numbers go to one side of a comparison, and brackets that cancel open."""
    term = rebuild(term, _plainer)
    if isinstance(term, Comparison) and term.lhs == term.rhs:
        return TRUE if term.holds_for(0) else FALSE
    if isinstance(term, Comparison) and term.lhs.is_Rational != term.rhs.is_Rational:
        side = int(term.lhs.is_Rational)
        constant, moving = term.args[side].as_coeff_Add()
        factor, moving = moving.as_content_primitive(clear=False) if moving.is_Add else moving.as_coeff_Mul()
        if constant.is_Rational and factor > 0 and not term.args[1 - side].is_infinite:
            moved = term.func(*(moving, (term.args[1 - side] - constant) / factor)[:: 1 - 2 * side])
            return min(term, moved, key=cost)
    if isinstance(term, Comparison) and all(side.is_Add and side.args[0].is_Rational for side in term.args):
        least = min(side.args[0] for side in term.args)
        return term.func(term.lhs - least, term.rhs - least)
    if term.is_Mul and term.has(Given):
        return shortest(term, expand_mul(term, deep=False))
    return term


def solved(problem: Problem) -> Conjugate | None:
    """The first formula that a rule gives. Only a question about a parameter ends the search early."""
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
