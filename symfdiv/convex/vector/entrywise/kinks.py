"""The least value over t of level*t + sum_j h_j*(y_j - t), where the convex functions h_j* have kinks."""

from collections.abc import Iterable, Sequence

from sympy import Expr, Symbol, oo

from symfdiv.convex.curve import Spot
from symfdiv.convex.profile import Profile
from symfdiv.convex.support import Support
from symfdiv.convex.vector.entrywise.family import Family, each
from symfdiv.convex.vector.entrywise.threshold import wall
from symfdiv.convex.vector.optimiser import least_over
from symfdiv.convex.vector.problem import exactly
from symfdiv.convex.writing import Written, written
from symfdiv.exact.derivative import derivative
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.exact.region import is_infinite
from symfdiv.model.conditions import TRUE, And, AtLeast, AtMost, Condition, Equal, Less
from symfdiv.model.nodes import Cases, Infimum, Max, MaxOver, Min, MinOver, Named, Root, Sorted
from symfdiv.model.terms import substitute


def least_at_kinks(family: Family, supports: Sequence[Support], level: Expr, t: Symbol) -> Written | None:
    """Such a t solves no equation. If all pieces are straight, it puts some entry on a kink or on the domain's end."""
    problem, parts = family.problem, each(lambda support: written(support.value), supports)

    def dual(at: Expr) -> Expr:
        return level * at + family.sum([part.body for part in parts], at)

    lo, hi = (wall(family, [support.value for support in supports], side) for side in (1, -1))
    domain = TRUE if is_infinite(lo) or is_infinite(hi) else AtMost(lo, hi)
    if not all(isinstance(c.source, Spot) for support in supports for _, c in support.stretches):
        inside = with_entries(family.every([part.domain for part in parts]), problem.y, lambda entry: entry - t)
        return Written(Infimum(t, dual(t), inside, 0), TRUE, Cases(least_over(t, dual(t), inside), domain, oo))
    if not family.is_shared:
        return None
    value, z, m = supports[0].value, family.z, problem.new("m n")
    ends = [dual(end) for end in (lo, hi) if end not in (oo, -oo)]
    kinks = [n for n in range(len(value.knots)) if oo not in value.pieces[n : n + 2]]

    def over(kink: Expr, condition: Condition) -> Expr:
        return MinOver(m, dual(Max(lo, Min(hi, kink))), condition, problem.size)

    places = (substitute(family.placed([z - value.knots[n]])[0], {problem.j: m}) for n in kinks)
    body = Min(*ends, *(over(place, TRUE) for place in places))
    if family.data or not problem.sortable:
        return exactly(body, domain)
    few = (over(Sorted(problem.y, m) - value.knots[n], _may_be_best(value, n, m, problem.size, level)) for n in kinks)
    return Written(body, domain, Cases(Min(*ends, *few), domain, oo))


def shortest_at_kinks(family: Family, supports: Sequence[Support], level: Expr, t: Symbol) -> Written | None:
    """The maximiser of least norm, if all pieces are straight and all entries bounded below.

    The multiplier is the largest t at which the entries can reach the level. Each entry then has an interval of best
    values, and takes the point of it that is nearest to one common number.
    """
    problem, value, z = family.problem, supports[0].value, family.z
    if (
        not family.is_shared
        or value.pieces[0] is oo
        or not all(isinstance(c.source, Spot) for _, c in supports[0].stretches)
    ):
        return None
    m, s = problem.new("m n"), problem.new("s r")
    slopes = _slopes(value)

    def end(test: type[Less | AtMost]) -> Expr:
        pairs = zip(slopes, (test(z, knot) for knot in value.knots), strict=False)
        return Cases(*(part for pair in pairs for part in pair), slopes[-1])

    low, high = end(AtMost), end(Less)
    entry = Max(low, Min(high, s))

    def reaching(kink: Expr, hopeful: Condition) -> Expr:
        return MaxOver(m, kink, And(hopeful, AtLeast(family.sum([high], kink), level)), problem.size)

    def at(kinks: Iterable[Expr]) -> Expr:
        multiplier = Named(t, Max(*kinks))
        common = Root(s, family.sum([entry], multiplier), level, -oo, oo)
        return substitute(family.entry([entry], multiplier), {s: common})

    body = at(reaching(substitute(family.placed([z - knot])[0], {problem.j: m}), TRUE) for knot in value.knots)
    if family.data or not problem.sortable:
        return exactly(body)
    ranks = (_may_be_best(value, n, m, problem.size, level) for n in range(len(value.knots)))
    few = (reaching(Sorted(problem.y, m) - knot, rank) for knot, rank in zip(value.knots, ranks, strict=True))
    return Written(body, TRUE, at(few))


def _slopes(value: Profile) -> list[Expr]:
    return [piece if piece is oo else derivative(piece, value.x) for piece in value.pieces]


def _may_be_best(value: Profile, n: int, m: Symbol, size: Expr, level: Expr) -> Condition:
    """Whether the slopes can come to sum to the level as the m-th largest entry passes knot n."""
    slopes = _slopes(value)
    if slopes[n + 1] is oo:  # only the largest entry can be at the end of the domain
        return Equal(m, 1)
    finite = [slope for slope in slopes if slope is not oo]
    before = (m - 1) * slopes[n + 1] + (size - m + 1) * finite[0]
    return And(AtMost(before, level), AtMost(level, m * finite[-1] + (size - m) * slopes[n]))
