"""The threshold t at which sum_j u_j(y_j - t) meets a level, for continuous functions u_j that never fall.

The caller has shown that the level lies in the range of the sum. Where the sum is flat at that level, any solution may
come out, so the caller's formulas must not depend on which.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sympy import Add, Basic, Expr, Mul, S, Symbol, exp, factor_terms, log, oo

from symfdiv.convex.curve import LINE
from symfdiv.convex.profile import Profile
from symfdiv.convex.segments import segments
from symfdiv.convex.vector.entrywise.family import NEGATED, Family, each
from symfdiv.convex.writing import Written, written
from symfdiv.exact import identity, limits, normal
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import is_infinite, symbols_of
from symfdiv.exact.tidying import tidy
from symfdiv.model.conditions import TRUE, AtLeast, AtMost, Equal, Less
from symfdiv.model.nodes import Cases, Max, MaxOver, Min, Root, Sorted, SumOver
from symfdiv.model.result import Step, step
from symfdiv.model.terms import rebuild, substitute


@dataclass(frozen=True)
class Growth:
    """u_j(z) = w_j exp(z/T), with w_j = factor*weights[j]."""

    temperature: Expr
    factor: Expr
    weights: list[Expr]

    def terms(self, z: Symbol) -> list[Expr]:
        return [weight * exp(z / self.temperature) for weight in self.weights]


def growth(family: Family, slopes: Sequence[Profile]) -> Growth | None:
    """The functions as exponentials with one temperature, if they are."""
    z = family.z
    if any(u.knots or u.pieces[0].has(Root) or not u.pieces[0].has(z) for u in slopes):
        return None
    rates = [normal.cancelled(u.pieces[0] / derivative(u.pieces[0], z), u.gaps[0]) for u in slopes]
    if (temperature := family.common(rates)) is None:
        return None
    weights = [tidy(substitute(u.pieces[0], {z: S.Zero}), family.region).expand(power_exp=True) for u in slopes]
    factor = Mul(*(part for part in Mul.make_args(weights[0]) if symbols_of(part).isdisjoint(family.data)))
    return Growth(temperature, factor, [tidy(weight / factor, family.region) for weight in weights])


def threshold(family: Family, slopes: Sequence[Profile], level: Expr, t: Symbol) -> tuple[Expr, Step]:
    z, y, terms = family.z, family.problem.y, each(spelling, slopes)
    constant, moving = family.sum([term.total for term in terms], t).as_independent(t, y, as_Add=True)
    factor, moving = moving.as_independent(t, y, as_Add=False)
    equation = Equal(moving, tidy((level - constant) / factor, family.problem.region))
    if all(u.pieces[-1].is_polynomial(z) and _is_constant(derivative(u.pieces[-1], z), u) for u in slopes):
        rates = [tidy(derivative(u.pieces[-1], z), family.region) for u in slopes]
        if not any(u.knots for u in slopes):
            value = (family.sum([u.pieces[0] for u in slopes]) - level) / family.constant_sum(rates)
            return value, step("linear threshold", "{} is linear, so {}.", equation, Equal(t, value))
        if all(len(u.knots) == 1 and not is_infinite(u.pieces[0]) and z not in symbols_of(u.pieces[0]) for u in slopes):
            rest = level - family.constant_sum([u.pieces[0] for u in slopes])
            if S.Zero not in rates and (value := hinge(family, rates, [u.knots[0] for u in slopes], rest)) is not None:
                text = "The left side of {} is the largest of its sums over the leading entries. Each is linear, so {}."
                return value, step("sorted threshold", text, equation, Equal(t, value))
    if shape := growth(family, slopes):
        value = shape.temperature * log(family.sum(shape.terms(z)))
        value += tidy(shape.temperature * log(shape.factor / level), family.problem.region)
        return value, step("exponential threshold", "A factor comes out of {}, so {}.", equation, Equal(t, value))
    walls = [wall(family, slopes, side) for side in (1, -1)]
    text = "The left side of {} is continuous, is monotone in {}, and passes the level. So there is a solution."
    return Root(t, *equation.args, *walls), step("threshold", text, equation, t)


def _is_constant(expr: Expr, u: Profile) -> bool:
    return not is_infinite(u.pieces[-1]) and identity.is_zero(derivative(expr, u.x), u.gaps[-1])


def wall(family: Family, slopes: Sequence[Profile], side: int) -> Expr:
    """The t past which some y_j - t leaves the range on which u_j is finite: at its top (side 1), or at its bottom."""
    end = -(side > 0)
    ends = [family.z - u.knots[end] if is_infinite(u.pieces[end]) else -side * oo for u in slopes]
    return -side * oo if set(ends) == {-side * oo} else family.extreme(ends, side)


def spelling(u: Profile) -> Written:
    """A formula for where the function is finite, which reads well with y_j - t put in for its variable z."""
    z, low = u.x, u.mapped(lambda value: oo if value is -oo else value)
    # Authors write t - y_j, which is positive.
    if low.knots == (0,) and low.pieces[0] is not oo and low.pieces[1] is oo:
        mirrored = tidy(substitute(low.pieces[0], {z: -z}), u.region.within(z, S.Zero, oo))
        body = substitute(_gathered(mirrored, z), {z: NEGATED})
        return Written(body, Less(z, 0), body if low.values[0] is oo else Cases(body, Less(z, 0), written(low).total))
    found = written(low)
    body = _gathered(found.body, z)
    is_plain = segments(low, LINE, by_limit=True) == segments(low, LINE, by_limit=False)
    return Written(body, found.domain, body if is_plain else found.total)


def without_cases(value: Profile) -> Written:
    """The spelling of a continuous function, whose total form needs no comparison: a threshold may sit on a knot."""
    found, z = spelling(value), value.x
    live = [n for n, piece in enumerate(value.pieces) if not is_infinite(piece)]
    inner = [(m, side) for n in live[:-1] for m, side in value.around(n)]
    if not found.total.has(Cases) or any(
        limits.by_substitution(value.pieces[m], z, value.gaps[m], side) is None for m, side in inner
    ):
        return found
    ends = (-oo, *(value.knots[n] for n in live[:-1]), oo)
    clipped = (
        substitute(value.pieces[n], {z: Max(lo, Min(z, hi))}) for n, lo, hi in zip(live, ends, ends[1:], strict=False)
    )
    return replace(found, total=Add(*clipped, *(-value.values[n] for n in live[:-1]))) if inner else found


def is_continuous(u: Profile) -> bool:
    return all(identity.is_equal(u.limit(n, 1), u.limit(n + 1, -1), u.region) for n in range(len(u.knots)))


def _gathered(term: Basic, z: Symbol) -> Basic:
    """The term with z written once in each multiple of it, and with powers and weights outside max(0, z)."""
    term = rebuild(term, lambda arg: _gathered(arg, z))
    if term.is_Add and term.count(z) > 1 and z not in symbols_of(rate := factor_terms(term.together() / z)):
        return rate * z
    if isinstance(term, Max) and term.args[0] == 0 and len(term.args) == 2:
        weight, power = term.args[1].as_coeff_exponent(z)
        if weight.is_Rational and weight > 0 and power.is_odd and power > 0:
            return weight * Max(0, z) ** power
    return term


def hinge(family: Family, rates: Sequence[Expr], knots: Sequence[Expr], level: Expr) -> Expr | None:
    """The t at which sum_j rates_j max(0, y_j - knots_j - t) is a positive level. The rates are positive."""
    problem, z = family.problem, family.z
    rate, knot, m = family.common(rates), family.common(knots), problem.new("m n")
    if rate is not None and knot is not None and problem.sortable:
        i = problem.reserving(m).new("i l") if problem.index is None else problem.j
        top = SumOver(i, Sorted(problem.y, i), AtMost(i, m), problem.size)
        return MaxOver(m, (top - tidy(level / rate, problem.region)) / m, TRUE, problem.size) - knot
    if not problem.is_short:
        return None
    gaps, unit = [z - knot for knot in knots], rates[0].as_coeff_Mul()[0]
    rates, level = [rate / unit for rate in rates], level / unit

    def above(edge: Expr) -> Expr:
        weights = [rate * Cases(1, AtLeast(gap, edge), 0) for rate, gap in zip(rates, gaps, strict=True)]
        return (family.sum([w * gap for w, gap in zip(weights, gaps, strict=True)]) - level) / family.sum(weights)

    edges = family.placed(gaps)
    if family.is_shared:
        return MaxOver(m, above(substitute(edges[0], {problem.j: m})), TRUE, problem.size)
    return family.extreme([above(edge) for edge in edges], 1)
