"""Try the rules in turn."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from symfdiv.convex.rulebook import by_rank
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.region import Split, symbols_of
from symfdiv.model.errors import Undecided
from symfdiv.theory.multiclass.risks import rules
from symfdiv.theory.multiclass.risks.problem import Problem, Solution

T = TypeVar("T")


def solutions(problem: Problem) -> Iterator[Solution]:
    for rule in by_rank(rules):
        if (found := attempt(problem, partial(rule.solve, problem))) is not None:
            yield found


def attempt(problem: Problem, work: Callable[[], T | None]) -> T | None:
    """None if the work is stuck. Only a question that the parameters alone can settle is passed up."""
    try:
        return work()
    except Split as split:
        if {split.symbol}.union(*map(symbols_of, split.points)) <= problem.parameters:
            raise
    except (Undecided, NotReal):
        pass
    return None
