"""g(x) = f(x) + <c, x> has g*(y) = f*(y - c), and the same maximiser."""

from dataclasses import replace

from sympy import Add, Basic, Expr, Integer, S, Tuple

from symfdiv.convex.vector.conjugate import solved
from symfdiv.convex.vector.linear import summands
from symfdiv.convex.vector.problem import Conjugate, Problem, fixed_sums, per_entry, plus
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import TRUE, Equal
from symfdiv.model.nodes import Cases, Entry, Given, Ranked, SumOver
from symfdiv.model.result import step
from symfdiv.model.terms import substitute

RANK = 25


def rule(problem: Problem) -> Conjugate | None:
    rest, slope = _linear_part(problem)
    x, y, j = problem.x, problem.y, problem.j
    if slope == 0:
        return None
    levels = list(fixed_sums(problem).values())
    if j not in symbols_of(slope) and levels:
        return solved(replace(problem, body=rest + slope * levels[0]))
    is_separable = all(isinstance(term.as_independent(x)[1], SumOver) for term in summands(rest, x) if term.has(x))
    if j not in symbols_of(slope) and is_separable:
        return None  # each term's own conjugate reads better
    constant, rest = rest.as_independent(x, as_Add=True)
    found = solved(replace(problem, body=rest, sortable=problem.sortable and (problem.is_short or not slope.has(j))))
    if found is None:
        return None
    if problem.is_short and slope.has(Cases):
        entries = (substitute(slope, {j: Integer(n + 1)}) for n in range(int(problem.size)))
        slope = Given(problem.new("c b"), Tuple(*entries), j)

    def moved(entry: Expr) -> Expr:
        if isinstance(entry, Entry) or not slope.has(j):
            return entry - substitute(slope, {j: entry.args[1]})
        return Ranked(entry.args[1], *map(moved, problem.duals))

    def move(term: Basic) -> Basic:
        return with_entries(term, y, moved)

    text = "A linear term only moves the conjugate's argument. We leave it out, and at the end put {} for {}."
    found = found.at(move).after(step("tilt", text, problem.score - slope, problem.score))
    return replace(found, value=plus(found.value, -constant))


def _linear_part(problem: Problem) -> tuple[Expr, Expr]:
    """The body without its linear terms, and their coefficient of entry j."""
    x, j, v = problem.x, problem.j, problem.new("v")
    rest, slope = [], S.Zero
    for term in summands(problem.body, x):
        factor, node = term.as_independent(x, as_Add=False)
        if isinstance(node, Entry):
            slope += factor * Cases(1, Equal(j, node.args[1]), 0)
        elif isinstance(node, SumOver) and (inner := per_entry(problem, node, v)) is not None:
            linear = Add(*(part for part in summands(inner, v) if v not in symbols_of(part / v)))
            slope += factor * substitute(linear, {v: S.One})
            other = substitute(Add(*summands(inner, v)) - linear, {v: problem.entry})
            rest.append(term if linear == 0 else factor * (SumOver(j, other, TRUE, problem.size) if other else 0))
        else:
            rest.append(term)
    return Add(*rest), slope
