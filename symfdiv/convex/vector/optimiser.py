"""Problems that no rule solves, and their optimisers of least norm, which are written as such problems too."""

from collections.abc import Iterable

from sympy import Basic, Expr, Symbol

from symfdiv.model.conditions import TRUE, And, AtLeast, AtMost, Condition, conjuncts
from symfdiv.model.nodes import Entry, Infimum, Named, Optimum, SumOver, Supremum
from symfdiv.model.result import step
from symfdiv.model.terms import fresh, substitute

MULTIPLIER = Symbol("@multiplier")
LEAST_NORM = step("least norm", "Of the points that attain it, just one has the least norm. We take that one.")


def least_over(t: Symbol, convex: Expr, domain: Condition) -> Expr:
    """The infimum of a function that is proved convex in t. Its variable, which no user can type, says so."""
    return Infimum(MULTIPLIER, *(substitute(part, {t: MULTIPLIER}) for part in (convex, domain)), 0)


def at_optimiser(problem: Optimum, term: Expr, taken: Iterable[Symbol]) -> Expr:
    """The term at the one shortest point that attains a convex problem's optimum."""
    x, objective, domain, size = problem.args
    taken = {*taken, *problem.atoms(Symbol)}
    j, reaches = fresh("j l m", problem.free_symbols | term.free_symbols), _reaches(problem)
    attains = And(domain, reaches(objective, Named(fresh("G M", taken), problem)))
    norm = SumOver(j, Entry(x, j) ** 2, TRUE, size)
    is_least = AtMost(norm, Named(fresh("N R", taken), Infimum(x, norm, attains, size)))
    return Supremum(x, term, And(attains, is_least), size)


def optimised(x: Symbol, condition: Condition) -> Basic | None:
    """The problem, if the condition says that x is its optimiser of least norm. It must have no names left."""
    parts = list(conjuncts(condition))
    if len(parts) < 2 or not all(isinstance(part, AtLeast | AtMost) for part in parts[-2:]):
        return None
    *domain, attains, is_least = parts
    problem, least = attains.args[1], is_least.args[1]
    if not isinstance(problem, Optimum) or not isinstance(attains, _reaches(problem)):
        return None
    squares = (
        SumOver(total.variable, Entry(x, total.variable) ** 2, TRUE, problem.args[3]) for total in least.atoms(SumOver)
    )
    is_shortest = any(
        is_least == AtMost(norm, Infimum(x, norm, And(*domain, attains), problem.args[3])) for norm in squares
    )
    return problem if is_shortest and problem.args[:3] == (x, attains.args[0], And(*domain)) else None


def _reaches(problem: Optimum) -> type[AtLeast | AtMost]:
    return AtMost if isinstance(problem, Infimum) else AtLeast
