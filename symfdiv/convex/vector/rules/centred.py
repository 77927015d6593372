"""g is f on the plane sum_j x_j = b, where adding c to every entry adds r c to f.

The conjugate of f is finite only where the entries sum to r. So g*(y) = f*(y - t) + b t, with t = (sum_j y_j - r)/k.
"""

from dataclasses import replace

from sympy import Basic

from symfdiv.convex.vector.conjugate import solved
from symfdiv.convex.vector.domains import holds_inside
from symfdiv.convex.vector.problem import Conjugate, Problem, fixed_sums, plus, without_sum
from symfdiv.exact import indexed
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.exact.indexed.identity import shift_rate
from symfdiv.model.result import step

RANK = 72


def rule(problem: Problem) -> Conjugate | None:
    levels = fixed_sums(problem)
    if len(levels) != 1:
        return None
    x, c, [level] = problem.x, problem.new("c t"), levels.values()
    space = indexed.Space((indexed.Vector(x, problem.size),), problem.region.within(c))
    rest = tuple(condition for condition in problem.conditions if condition not in levels)
    if not all(holds_inside(condition, space) for condition in rest):
        return None
    if (rate := shift_rate(problem.body, space.vectors[0], problem.region)) is None:
        return None
    rate = indexed.tidy(rate, space)
    if (found := solved(replace(problem, conditions=rest))) is None:
        return None
    t = (problem.summed(problem.score) - rate) / problem.size

    def move(term: Basic) -> Basic:
        return with_entries(without_sum(replace(problem, x=problem.y), term, rate), problem.y, lambda entry: entry - t)

    text = "Adding {} to every entry adds {} to the function. So we leave out the condition on the sum, put {} for {} "
    opening = step(
        "centring", text + "at the end, and add {}.", c, rate * c, problem.score - t, problem.score, level * t
    )
    found = found.at(move).after(opening)
    best = found.maximiser and plus(found.maximiser, level / problem.size)  # without the condition, it sums to 0
    return replace(found, value=plus(found.value, level * t), maximiser=best)
