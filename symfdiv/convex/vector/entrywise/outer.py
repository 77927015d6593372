"""Functions of the form Phi(A), where A is one sum, product, maximum or minimum with a term for each entry."""

from dataclasses import dataclass

from sympy import Basic, Expr, Symbol, Tuple, oo

from symfdiv.convex.convexity import is_convex_profile
from symfdiv.convex.profile import Profile
from symfdiv.convex.vector.entrywise.family import Family, shared
from symfdiv.convex.vector.problem import Problem, budget, per_entry, scalar_profile, sorted_conditions, without_sum
from symfdiv.exact import limits, signs
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import TRUE, And, Comparison, Condition, Unequal
from symfdiv.model.nodes import Reduction, Sign
from symfdiv.model.terms import rebuild, substitute

_A = Symbol("@A")


@dataclass(frozen=True)
class Outer:
    family: Family
    node: Reduction
    """A, as it was written."""
    v: Symbol
    term: Expr
    """A's term, at the entry v."""
    function: Tuple
    """Phi and its domain."""
    on_orthant: bool
    """Whether the entries are confined to v >= 0. Otherwise they are free."""
    on_simplex: bool

    def profile(self, s: Symbol, aggregate: Expr, domain: Condition = TRUE) -> Profile:
        """s -> Phi(A), where A is given in terms of s."""
        body, typed = substitute(self.function, {_A: aggregate})
        return scalar_profile(body, And(domain, typed), s, self.family.problem.region).tidied()

    def is_positive(self, weight: Expr) -> bool:
        return self.v not in symbols_of(weight) and signs.sign(weight, self.family.region) > 0


def outer(problem: Problem) -> Outer | None:
    v, z = problem.new("v s"), problem.new("z w")
    problem = problem.reserving(v, z)
    own, others = sorted_conditions(problem, v)
    rest = [condition for condition in others if budget(problem, condition) != (1, 0)]
    whole, on_simplex = Tuple(problem.body, And(*rest)), len(rest) < len(others)
    found: dict[tuple[type, Basic | None], Reduction] = {}

    def visit(term: Basic) -> Basic:
        if isinstance(term, Reduction) and problem.x in symbols_of(term):
            found[type(term), per_entry(problem, term, v)] = term
            return _A
        return rebuild(term, visit)

    function = visit(without_sum(problem, whole, 1) if on_simplex else whole)
    if len(found) != 1 or problem.x in symbols_of(function):
        return None
    [((_, inner), node)] = found.items()
    if inner is None:
        return None
    family, (term, own) = shared(problem, z, inner, own)
    entry = scalar_profile(term, own, v, family.region)
    on_orthant = entry.pieces[0] is oo
    if oo in entry.pieces[on_orthant:] or (on_orthant and entry.knots[0] != 0) or on_simplex > on_orthant:
        return None
    if (
        own.has(Unequal) and not on_orthant and function.has(Comparison, Sign)
    ):  # Phi may jump where entries are left out
        return None
    return Outer(family, node, v, term, function, on_orthant, on_simplex)


def is_monotone(psi: Profile, way: int) -> bool:
    """Whether a function on s >= 0 is convex and never falls (1), or never rises (-1)."""
    if psi.is_empty or not is_convex_profile(psi):
        return False
    n = 1 if way > 0 else len(psi.knots)
    if psi.knots[0] != 0 and way > 0 or psi.pieces[n] is oo:
        return False
    slope = limits.limit(derivative(psi.pieces[n], psi.x), psi.x, psi.gaps[n], -way)
    return signs.sign(slope, psi.region) * way >= 0
