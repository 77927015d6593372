"""Try the rules in turn."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from symfdiv.convex.rulebook import by_rank
from symfdiv.convex.vector import attempts
from symfdiv.exact.indexed.space import Space, signed_powers
from symfdiv.theory.multiclass.risks import rules
from symfdiv.theory.multiclass.risks.problem import Problem, Solution

T = TypeVar("T")


def solutions(problem: Problem) -> Iterator[Solution]:
    if signed_powers(problem.loss.body, Space.of(problem.loss, problem.cell)):
        return
    for rule in by_rank(rules):
        if (found := attempt(problem, partial(rule.solve, problem))) is not None:
            yield found


def attempt(problem: Problem, work: Callable[[], T | None]) -> T | None:
    return attempts.attempt(work, problem.parameters)
