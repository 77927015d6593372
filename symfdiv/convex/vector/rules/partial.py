"""One variable at a time: sup over x_1 of x_1 y_1 + (sup over x_2 of x_2 y_2 - g), with the rest as parameters."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import permutations

from sympy import Basic, Expr, Symbol, Tuple, oo

from symfdiv.convex.convexity import graph
from symfdiv.convex.profile import Profile
from symfdiv.convex.reading import EmptyDomain
from symfdiv.convex.support import Support
from symfdiv.convex.trees import Tree, as_cases, as_condition
from symfdiv.convex.vector.problem import Conjugate, Problem, changed
from symfdiv.convex.writing import Written
from symfdiv.exact import effort, identity, solving
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell, Leaf, by_cases, leaves
from symfdiv.exact.indexed.normal import NOT_REAL
from symfdiv.exact.region import Split
from symfdiv.exact.tidying import cost, tidy
from symfdiv.model.conditions import FALSE, TRUE, And, Comparison, Condition, Or
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Root
from symfdiv.model.result import step
from symfdiv.model.terms import coordinates, rebuild, substitute

RANK = 90
_MAX_COST = {2: 60, 3: 20}
"""The longest function that is tried, for each number of variables."""
_EFFORT, _CALL_COST = 30_000, 25


def rule(problem: Problem) -> Conjugate | None:
    if problem.index is not None or problem.is_nested or problem.size not in _MAX_COST or __name__ in problem.given_up:
        return None
    body, conditions = problem.written_out
    if cost(body) + 4 * len(conditions) * bool(problem.size > 2) > _MAX_COST[problem.size]:
        return None
    pairs = list(zip(problem.variables, coordinates(problem.y, int(problem.size)), strict=True))
    found: list[Conjugate] = []
    for order in (pairs, pairs[::-1]):
        try:
            with effort.at_most(_EFFORT):
                found.append(_in_order(problem, order))
                if not found[0].value.domain.has(Or):  # the other order may need fewer cases
                    break
        except Undecided as blocked:
            if isinstance(blocked, Split) and any(blocked.symbol == span[0] for span in problem.region.spans):
                raise
    if not found:
        problem.given_up.add(__name__)
    return min(found, key=lambda one: cost(one.value.domain), default=None)


def _in_order(problem: Problem, order: list[tuple[Symbol, Symbol]]) -> Conjugate:
    (body, conditions), z = problem.written_out, problem.new("z w")

    def best(cell: Cell, rest: list[tuple[Symbol, Symbol]]) -> Expr:
        """The supremum over the remaining variables, on a cell of the others."""
        effort.spend(_CALL_COST)
        if not rest:
            try:
                return -cell.smooth(body) if cell.holds(And(*conditions)) else -oo
            except NotReal:
                return -oo
        x, y = rest[0]
        profile = Profile.of(lambda part: -best(part, rest[1:]), x, cell)
        if profile.is_empty or -oo in (*profile.pieces, *profile.values):
            return oo if -oo in (*profile.pieces, *profile.values) else -oo
        region = cell.region.about(*profile.knots, *profile.values, *profile.pieces).without(x)
        value = _conjugate(replace(profile, region=region), z).along(y, cell)
        if value.has(Root) and rest != order:
            raise Undecided("a partial conjugate has no closed form")
        return tidy(value, cell.region)

    duals = [y for _, y in order]
    tree = by_cases(lambda cell: best(cell, order), duals, problem.cell)
    if any(leaf.outcome is -oo for leaf in leaves(tree)):
        raise EmptyDomain
    shown = _joined(tree, _by_closure)
    finite = as_cases(shown, lambda leaf: None if leaf.outcome is oo else leaf.outcome)
    total = _formula(_joined(tree, _by_substitution))
    value = Written(oo, TRUE, oo) if finite is None else Written(finite, _domain(shown), total)
    entries = dict(zip(coordinates(problem.y, len(order)), problem.duals, strict=True))
    names = dict(zip(problem.variables, (problem.new(names) for names in ("xi", "zeta", "nu")), strict=False))

    def put(term: Basic) -> Basic:
        """Entries for the dual variables, and plain letters for the roots."""
        if isinstance(term, Root) and term.variable in names:
            term = Root(*(substitute(part, {term.variable: names[term.variable]}) for part in term.args))
        return entries[term] if term in entries else rebuild(term, put)

    text = "The supremum is taken over one variable at a time, in the order {}, with the others as parameters."
    done = step("partial conjugation", text, tuple(x for x, _ in order[::-1]))
    return Conjugate(changed(value, put), None, (done,))


@lru_cache(maxsize=200)
def _conjugate(profile: Profile, z: Symbol) -> Profile:
    """Each division of the dual variables asks for the same one again."""
    return Support(graph(profile), z, profile.region).value


def _joined(tree: Tree, serves: Callable[[Tree, Tree, Tree], bool]) -> Tree:
    """The tree with a neighbour in the place of each branch at a single point, where that serves.

    It is held against the branch as it was derived: once joined, a branch no longer has its own points' cells.
    """
    if isinstance(tree, Leaf):
        return tree
    branches = [_joined(branch, serves) for branch in tree.branches]
    for n in range(1, len(branches), 2):
        sides = permutations((branches[n - 1], branches[n + 1]))
        branches[n] = next((side for side, other in sides if serves(side, tree.branches[n], other)), branches[n])
    return replace(tree, branches=tuple(branches))


def _formula(tree: Tree) -> Expr:
    return as_cases(tree, lambda leaf: leaf.outcome)


def _domain(tree: Tree) -> Condition:
    return as_condition(tree, lambda leaf: FALSE if leaf.outcome is oo else TRUE) or TRUE


def _by_closure(side: Tree, edge: Tree, other: Tree) -> bool:
    """A conjugate is closed and convex, so a formula that holds on both sides of a plane gives the values on it."""
    if _formula(side) == _formula(other) is not oo:
        with suppress(Undecided, NotReal):
            if all(leaf.cell.holds(_domain(side)) == (leaf.outcome is not oo) for leaf in leaves(edge)):
                return True
    return _by_substitution(side, edge, other)


def _by_substitution(side: Tree, edge: Tree, _: Tree) -> bool:
    formula = _formula(side)
    sides = Tuple(*(part for test in Tuple(formula).atoms(Comparison) for part in test.args))
    if any(substitute(sides, leaf.cell.values).has(*NOT_REAL) for leaf in leaves(edge)):
        return False
    with suppress(Undecided, NotReal):
        return all(
            identity.is_equal(
                solving.settled(leaf.cell.smooth(formula), leaf.cell.region), leaf.outcome, leaf.cell.region
            )
            for leaf in leaves(edge)
        )
    return False
