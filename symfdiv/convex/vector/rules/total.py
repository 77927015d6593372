"""A function of the entries and of their sum s is optimised first at a fixed s, and then over s.

That gives a formula if the first supremum is c(y) + s z(y) - Psi(s), for then g*(y) = c(y) + Psi*(z(y)). Nothing needs
to be convex in s.
"""

from dataclasses import replace

from sympy import Add, Expr, Symbol, Tuple, oo

from symfdiv.convex.convexity import graph
from symfdiv.convex.reading import EmptyDomain
from symfdiv.convex.support import Support
from symfdiv.convex.trees import Tree, as_cases
from symfdiv.convex.vector.conjugate import solved
from symfdiv.convex.vector.problem import Conjugate, Problem, changed, has_ties, plus, scalar_profile, without_sum
from symfdiv.convex.writing import Written, written
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell, Leaf, by_cases, leaves
from symfdiv.exact.derivative import derivative
from symfdiv.exact.indexed import Atoms, Space, Vector, normalised, tidy
from symfdiv.exact.indexed.normal import NOT_REAL
from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import TRUE, And, Equal
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Named
from symfdiv.model.result import step
from symfdiv.model.terms import substitute, unname

RANK = 87


def rule(problem: Problem) -> Conjugate | None:
    s, z = problem.new("s r"), problem.new("z w")
    parts = without_sum(problem, Tuple(problem.body, *problem.conditions), s)
    if s not in symbols_of(parts[0]) or any(isinstance(part, Equal) and part.has(s) for part in parts):
        return None
    problem = problem.reserving(s, z)
    tree = by_cases(lambda cell: _at_total(problem, parts, s, cell), [s], problem.cell)
    widest = next((leaf for leaf in leaves(tree) if leaf.outcome and s not in leaf.cell.values), None)
    if widest is None:
        return None
    slope, offset = _linear_part(problem, widest, s)

    def height(leaf: Leaf[Conjugate | bool]) -> Expr:
        """Psi, on the leaf."""
        if not leaf.outcome:
            return oo
        rest = offset + substitute(s, leaf.cell.values) * slope - leaf.outcome.value.total
        if problem.y in symbols_of(rest := tidy(unname(rest), _space(problem, leaf.cell))):
            raise Undecided("the best value at a fixed sum has no such form")
        return rest

    psi = scalar_profile(as_cases(tree, height), TRUE, s, problem.region).tidied()
    support = Support(graph(psi), z, psi.region)
    part = written(support.value)
    named = Named(z, slope) if Tuple(part.body, part.domain).count(z) > 2 else slope
    value = plus(changed(part, lambda term: substitute(term, {z: named})), offset)
    ties = has_ties(support) or any(leaf.outcome and leaf.outcome.ties for leaf in leaves(tree))
    best = None if ties or problem.index is None else _maximiser(tree, widest.outcome, support, s, slope)
    text = "We first fix {}, and find {}, where {}. It remains to choose {}."
    inner = offset + s * z - written(psi).body
    opening = step("fixed sum", text, Equal(problem.summed(problem.entry), s), inner, Equal(z, slope), s)
    return Conjugate(value, best, (opening, *widest.outcome.steps, *support.steps(s)), ties)


def _space(problem: Problem, cell: Cell) -> Space:
    return Space.over(Vector(problem.y, problem.size), region=cell.region)


def _at_total(problem: Problem, parts: Tuple, s: Symbol, cell: Cell) -> Conjugate | bool:
    """The conjugate on the plane where the entries sum to s. False if the domain misses that plane."""
    body, *conditions = substitute(parts, cell.values)
    try:
        if not cell.holds(And(*(part for part in conditions if problem.x not in symbols_of(part)))):
            return False
        plane = Equal(problem.summed(problem.entry), substitute(s, cell.values))
        kept = (*(part for part in conditions if problem.x in symbols_of(part)), plane)
        found = (
            None
            if body.has(*NOT_REAL)
            else solved(replace(problem, body=body, conditions=kept, cell=Cell(cell.region)))
        )
    except (EmptyDomain, NotReal):
        return False
    if found is None or (found.value.domain, found.assumptions) != (TRUE, TRUE) or found.value.total.has(oo):
        raise Undecided("the conjugate at a fixed sum has no formula")
    return found


def _linear_part(problem: Problem, leaf: Leaf[Conjugate], s: Symbol) -> tuple[Expr, Expr]:
    """z(y) and c(y)."""
    space = _space(problem, leaf.cell)
    atoms = Atoms(space)
    scalar = atoms.hide(normalised(leaf.outcome.value.total, space)).expand(log=False, power_exp=False)
    moving = Add(*(term for term in Add.make_args(scalar) if problem.y in symbols_of(atoms.show(term))))
    slope = derivative(moving, s)
    parts = [tidy(atoms.show(part), space) for part in (slope, (moving - s * slope).expand())]
    if s in symbols_of(Tuple(*parts)):
        raise Undecided("the best value at a fixed sum is not linear in it")
    return parts[0], parts[1]


def _maximiser(tree: Tree, widest: Conjugate, support: Support, s: Symbol, slope: Expr) -> Written | None:
    """That at the best sum."""
    found = [leaf for leaf in leaves(tree) if leaf.outcome]
    if not all(leaf.outcome.maximiser for leaf in found) or sum(s not in leaf.cell.values for leaf in found) > 1:
        return None
    total = written(support.optimiser(), None)
    if widest.maximiser is None or any(value in (oo, -oo) for value in support.optimiser().values):
        return None
    at = changed(total, lambda term: substitute(term, {support.value.x: slope}))
    body, exact = widest.maximiser.body, widest.maximiser.total
    return Written(substitute(body, {s: at.body}), TRUE, substitute(exact, {s: at.total}))
