"""g*(y) = sup_x <x, y> - g(x) for a vector x: by the first rule that applies, or else left as a supremum."""

import pkgutil
from dataclasses import replace
from functools import cache
from importlib import import_module
from types import ModuleType

from sympy import Basic, S, Symbol, Tuple

from symfdiv.convex.vector import rules
from symfdiv.convex.vector.problem import Conjugate, Problem, exactly, simplex
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell
from symfdiv.exact.region import Region, Split, symbols_of
from symfdiv.model.conditions import FALSE, TRUE, And, AtLeast, Comparison, Condition, conjuncts
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Entry, ForAll, K, Supremum
from symfdiv.model.result import step
from symfdiv.model.terms import fresh, rebuild, substitute, unname


def conjugate(definition: Definition, dual: Symbol, cell: Cell, index: Symbol | None = None) -> Conjugate:
    """The conjugate of the function, or of minus an entropy. With an index, also that entry of the maximiser."""
    problem = problem_of(definition, dual, cell, index)
    if found := solved(problem):
        return found
    if index is not None:
        raise Undecided("no rule gives the maximiser of this function")
    objective = problem.summed(problem.entry * problem.score) - problem.body
    domain = And(ambient_set(definition, problem.j), substitute(definition.domain, cell.values))
    text = "No rule gives a formula, so the supremum stays. Its values lie between a primal and a dual bound."
    return Conjugate(exactly(Supremum(problem.x, objective, domain, problem.size)), None, (step("variational", text),))


def ambient_set(definition: Definition, j: Symbol) -> Condition:
    x, size = definition.variable, definition.size
    if definition.arguments[0].probability:
        return simplex(x, j, size)
    return ForAll(j, AtLeast(Entry(x, j), 0), size) if definition.kind is Kind.GENERATOR else TRUE


def problem_of(definition: Definition, dual: Symbol, cell: Cell, index: Symbol | None = None) -> Problem:
    taken = frozenset({*definition.symbols, dual, K} | ({index} if index else set()))
    j = fresh("j i l" if definition.arguments[0].probability else "i j l", taken)
    sense = -1 if definition.kind is Kind.ENTROPY else 1
    domain = And(ambient_set(definition, j), definition.domain, definition.real)
    body, domain = substitute(unname(Tuple(sense * definition.body, domain)), cell.values)
    region = cell.region
    if K in symbols_of(definition.size) and all(span[0] != K for span in region.spans):
        region = Region(((K, S(definition.least_size - 1), S.Infinity), *region.spans))
    body, domain = _on_cell(Tuple(body, domain), cell)
    conditions = tuple(conjuncts(domain))
    return Problem(definition.variable, dual, definition.size, body, conditions, Cell(region), j, index, taken=taken)


def _on_cell(term: Basic, cell: Cell) -> Basic:
    """The term with every comparison of parameters decided."""
    if isinstance(term, Comparison) and symbols_of(term) <= {span[0] for span in cell.region.spans} - {K}:
        return TRUE if cell.holds(term) else FALSE
    return rebuild(term, lambda arg: _on_cell(arg, cell))


def solved(problem: Problem) -> Conjugate | None:
    """The answer of the first rule that has one. Only a question about a parameter ends the search."""
    parameters = {span[0] for span in problem.region.spans} - {K}
    for module in _rules():
        try:
            found: Conjugate | None = module.rule(problem)
        except Split as split:
            if split.symbol in parameters:
                raise
            continue
        except (Undecided, NotReal):
            continue
        if found and (found.maximiser or problem.index is None):
            return found if problem.index else replace(found, maximiser=None)
    return None


@cache
def _rules() -> list[ModuleType]:
    modules = (import_module(f"{rules.__name__}.{module.name}") for module in pkgutil.iter_modules(rules.__path__))
    return sorted(modules, key=lambda module: module.RANK)
