"""g = f + c N, where N is the largest entry, minus the least, the 1-norm or the max-norm, and f is convex.

N is the support function of a set Q, so g*(y) is the least f*(y - q) over q in c Q. If f has the symmetries of N, so
has f*, and one q is best for every such f: the point of c Q nearest to y. Then y - q is y with its entries clipped at a
threshold, or shrunk towards 0. The maximiser of least norm is that of f at y - q, since it has the same ties and zeros.
"""

from collections.abc import Callable
from dataclasses import replace

from sympy import Add, Basic, Expr, S, Symbol, Tuple, oo

from symfdiv.convex.vector.conjugate import solved
from symfdiv.convex.vector.entrywise.family import Family
from symfdiv.convex.vector.entrywise.threshold import hinge
from symfdiv.convex.vector.linear import summands
from symfdiv.convex.vector.problem import Conjugate, Problem, per_entry
from symfdiv.convex.vector.symmetry import is_even, is_symmetric
from symfdiv.exact import signs
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.model.nodes import Abs, Entry, Max, MaxOver, Min, MinOver, Named, Reduction, Root, Sign, SumOver
from symfdiv.model.result import step
from symfdiv.model.terms import rebuild

RANK = 80
_V = Symbol("@v")
_WAYS = {(MaxOver, _V): 1, (MinOver, _V): -1, (SumOver, Abs(_V)): 1, (MaxOver, Abs(_V)): 1}
"""Each reduction and its term, with the sign of the weights that make it convex."""


def rule(problem: Problem) -> Conjugate | None:
    terms = summands(problem.body, problem.x)
    for term in terms:
        weight, node = term.as_independent(problem.x, as_Add=False)
        way = _WAYS.get((type(node), per_entry(problem, node, _V))) if isinstance(node, Reduction) else None
        if way and signs.sign(weight, problem.region) == way:
            rest = replace(problem, body=Add(*terms) - term)
            if found := _shrunk(rest, node, way * weight):
                return found
    return None


def _shrunk(rest: Problem, node: Reduction, c: Expr) -> Conjugate | None:
    t, parts, in_sizes = rest.new("s r"), Tuple(rest.body, *rest.conditions), isinstance(node.body, Abs)
    if not isinstance(node, SumOver) and not is_symmetric(parts, rest.x, rest.size):
        return None
    if (in_sizes and not is_even(parts, rest.x)) or not rest.is_convex:
        return None
    found = solved(replace(rest.reserving(t), sortable=rest.sortable and not in_sizes))
    if found is None:
        return None
    clip = _clipping(rest, node, c, t)

    def move(term: Basic) -> Basic:
        """In sizes, the new entries are never negative."""
        return with_entries(_without_signs(term, rest.y) if in_sizes else term, rest.y, clip)

    found = found.at(move)
    if (best := found.maximiser) and in_sizes:
        sign = Sign(Entry(rest.y, rest.index))
        found = replace(found, maximiser=replace(best, body=sign * best.body, total=sign * best.total))
    text = "The rest is convex and has the symmetries of {}. We leave that term out, and at the end put {} for {}."
    return found.after(step("shrinkage", text, node, clip(rest.score), rest.score))


def _clipping(problem: Problem, node: Reduction, c: Expr, t: Symbol) -> Callable[[Expr], Expr]:
    """What is left of an entry of y, or of its size, when the nearest point of c Q is taken from y."""
    if isinstance(node, SumOver):
        return lambda entry: Max(0, Abs(entry) - c)

    def level(excess: Expr) -> Expr:
        return Root(t, problem.summed(Max(0, excess)), c, -oo, oo)

    if isinstance(node, MinOver):
        return lambda entry: Max(entry, level(t - problem.score))
    if isinstance(node.body, Abs):
        return lambda entry: Min(Abs(entry), Max(0, level(Abs(problem.score) - t)))
    closed = hinge(Family(problem, _V, problem.region, {}), [S.One], [S.Zero], c)
    return lambda entry: Min(entry, level(problem.score - t) if closed is None else Named(t, closed))


def _without_signs(term: Basic, y: Symbol) -> Basic:
    """The term for entries of y that are not negative."""
    if isinstance(term, Abs) and isinstance(term.args[0], Entry) and term.args[0].args[0] == y:
        return term.args[0]
    return rebuild(term, lambda arg: _without_signs(arg, y))
