"""A sum of functions of disjoint sets of variables has the sum of their conjugates."""

from sympy import Add, Basic, Expr, Symbol, oo

from symfdiv.convex.vector.conjugate import solved
from symfdiv.convex.vector.linear import summands
from symfdiv.convex.vector.problem import Conjugate, Problem, exactly, in_duals, part_of
from symfdiv.convex.writing import Written
from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import And
from symfdiv.model.result import step

RANK = 50


def rule(problem: Problem) -> Conjugate | None:
    if not problem.is_short:
        return None
    variables, (body, conditions) = problem.variables, problem.written_out
    terms = summands(body, *variables)
    blocks = _blocks(variables, [*terms, *conditions])
    if len(blocks) < 2:
        return None
    duals, values, best = dict(zip(variables, problem.duals, strict=True)), [], dict[Symbol, Expr]()
    steps, ties = [step("separate variables", "The function is a sum of functions of different variables.")], False
    for block in blocks:
        own = Add(*(term for term in terms if symbols_of(term) & set(block)))
        part = part_of(problem, own, [c for c in conditions if symbols_of(c) & set(block)], block)
        if (found := solved(part)) is None:
            return None
        value, entries = in_duals(part, found, [duals[variable] for variable in block])
        values.append(value)
        best |= zip(block, entries or (), strict=False)
        steps += [step("block", "Take the terms in {}, and number these variables from 1.", block), *found.steps]
        ties |= found.ties
    constant = Add(*(term for term in terms if symbols_of(term).isdisjoint(variables)))
    shown, total = (Add(*(getattr(value, name) for value in values), -constant) for name in ("body", "total"))
    if any(value.body is oo for value in values):
        shown = total = oo
    maximiser = exactly(problem.by_index([best[variable] for variable in variables])) if best else None
    return Conjugate(Written(shown, And(*(value.domain for value in values)), total), maximiser, tuple(steps), ties)


def _blocks(variables: tuple[Symbol, ...], parts: list[Basic]) -> list[tuple[Symbol, ...]]:
    """The finest partition in which every part stays within one block."""
    blocks = [{variable} for variable in variables]
    for used in map(symbols_of, parts):
        if touched := [block for block in blocks if block & used]:
            blocks = [*(block for block in blocks if block not in touched), set().union(*touched)]
    ordered = (tuple(variable for variable in variables if variable in block) for block in blocks)
    return sorted(ordered, key=lambda block: variables.index(block[0]))
