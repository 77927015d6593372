"""g = f + Phi(A), where f, a sum A and Phi are convex, and Phi rises unless A is linear. A bound on A is such a Phi.

Phi(A) is the largest t A - Phi*(t), so g*(y) is the least (f + t A)*(y) + Phi*(t). That holds up to closure, and needs
none if (f + t A)* is finite everywhere. One variable is left, however many entries there are.
"""

from dataclasses import replace

from sympy import Add, Basic, Expr, S, Tuple, oo

from symfdiv.convex.convexity import graph, is_convex_profile
from symfdiv.convex.profile import Profile, interval
from symfdiv.convex.support import Support
from symfdiv.convex.vector.conjugate import solved
from symfdiv.convex.vector.linear import summands
from symfdiv.convex.vector.optimiser import least_over
from symfdiv.convex.vector.problem import Conjugate, Problem, scalar_profile
from symfdiv.convex.writing import Written, written
from symfdiv.exact import limits, signs
from symfdiv.exact.cells import Cell
from symfdiv.exact.derivative import derivative
from symfdiv.exact.indexed.normal import sealed
from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import TRUE, And, Condition, Equal, Greater, Less, Unequal, conjuncts
from symfdiv.model.nodes import Entry, Infimum, Optimum, Root, SumOver
from symfdiv.model.result import step
from symfdiv.model.terms import rebuild

RANK = 94


def rule(problem: Problem) -> Conjugate | None:
    if problem.index is not None or problem.is_nested:
        return None
    parts = Tuple(*summands(problem.body, problem.x), *problem.conditions)
    sums = (node for node in parts.atoms(SumOver) if symbols_of(node) <= symbols_of(parts))
    sums = (node for node in sums if not isinstance(node.body, Entry) or node.condition != TRUE)
    for node in sorted(sums, key=str):
        for way in (1,) if problem.ambient.is_affine(node) else (1, -1):
            if found := _relaxed(problem, parts, node, way):
                return found
    return None


def _relaxed(problem: Problem, parts: Tuple, node: SumOver, way: int) -> Conjugate | None:
    """A is the node, or minus the node if `way` is -1."""
    a, t = problem.new("A S"), problem.new("lambda mu")
    through = {part: _with_value(part, node, way * a) for part in parts if problem.x in symbols_of(part)}
    outer = {part: new for part, new in through.items() if problem.x not in symbols_of(new)}
    if not outer:
        return None
    height, reach = _joined(*outer.values())
    body, domain = _joined(*(part for part in parts if part not in outer))
    phi = scalar_profile(height, reach, a, problem.region).tidied()
    rest = replace(problem.reserving(a, t), body=body, conditions=tuple(conjuncts(domain)))
    lo = -oo if problem.ambient.is_affine(node) else S.Zero
    if not _is_curved(phi) or (lo == 0 and not _rises(phi)):
        return None
    if reach.has(Less, Greater, Unequal) and any(value is not oo for value in phi.values):
        return None  # a strict bound that is not met anywhere would come back with the closure
    if not (rest.is_convex and replace(rest, body=way * node).is_convex):
        return None
    region = problem.region.within(t, lo, oo)
    found = solved(replace(rest, body=body + t * way * node, cell=Cell(region), is_nested=True))
    if found is None or found.value.domain != TRUE or found.value.total.has(Optimum) or found.value.body is oo:
        return None
    if len(found.value.total.atoms(Root)) > 1:  # three nested searches are no simpler than the supremum itself
        return None
    price = written(Support(graph(phi), t, phi.region).value, oo, (lo, oo))
    feasible = And(interval(t, lo, oo), price.domain)
    dual = Infimum(t, found.value.body + price.body, feasible, 0)
    text = "The function is convex in {}. With a multiplier {} for it, the conjugate is {}."
    opening = step("Lagrange duality", text, Equal(a, way * node), t, dual)
    value = Written(dual, TRUE, least_over(t, found.value.total + price.body, feasible))
    return replace(found, value=value, steps=(opening, *found.steps))


def _with_value(term: Basic, node: SumOver, value: Expr) -> Basic:
    if isinstance(term, SumOver) and sealed(term) == sealed(node):
        return value
    return rebuild(term, lambda arg: _with_value(arg, node, value))


def _joined(*parts: Basic) -> tuple[Expr, Condition]:
    """The sum of the terms among the parts, and the conditions."""
    return Add(*(p for p in parts if isinstance(p, Expr))), And(*(p for p in parts if isinstance(p, Condition)))


def _is_curved(phi: Profile) -> bool:
    """Whether it is convex and not affine, so that its slope is free to choose."""
    return is_convex_profile(phi) and bool(phi.knots or derivative(phi.pieces[0], phi.x).has(phi.x))


def _rises(phi: Profile) -> bool:
    first = phi.pieces[0]
    if first is oo:
        return False
    return signs.sign(limits.limit(derivative(first, phi.x), phi.x, phi.gaps[0], -1), phi.region) >= 0
