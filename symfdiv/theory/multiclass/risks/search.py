"""Try the rules in turn."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TypeVar

from sympy import Add, oo

from symfdiv.convex.rulebook import by_rank
from symfdiv.convex.vector import attempts
from symfdiv.convex.writing import Written
from symfdiv.exact.indexed.space import Space, signed_powers
from symfdiv.model.conditions import TRUE
from symfdiv.theory.multiclass.risks import rules
from symfdiv.theory.multiclass.risks.problem import Problem, Solution

T = TypeVar("T")


def solutions(problem: Problem) -> Iterator[Solution]:
    if signed_powers(problem.loss.body, Space.of(problem.loss, problem.cell)):
        return
    for rule in by_rank(rules):
        if (found := attempt(problem, partial(rule.solve, problem))) is not None:
            is_unbounded = -oo in Add.make_args(found.entropy.body)
            yield replace(found, entropy=Written(-oo, TRUE, -oo)) if is_unbounded else found


def attempt(problem: Problem, work: Callable[[], T | None]) -> T | None:
    return attempts.attempt(work, problem.parameters)
