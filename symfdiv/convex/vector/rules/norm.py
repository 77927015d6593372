"""g(x) = Psi(N(x)), where N is a weighted norm, or a concave mean on x >= 0: a power mean, or the geometric one.

By Hoelder's inequality, the best <x, y> with N(x) = s is s times the polar of N at y. That leaves one variable, s.
On the simplex the best x has the direction that is best for y - t, and t makes Psi'(s) equal to that polar.
"""

from contextlib import suppress
from dataclasses import dataclass, replace

from sympy import Expr, S, Symbol, Tuple, fraction, log, oo

from symfdiv.convex.convexity import graph
from symfdiv.convex.curve import Arc
from symfdiv.convex.peaks import Peak
from symfdiv.convex.profile import Profile
from symfdiv.convex.reading import HALF_LINE
from symfdiv.convex.support import Support
from symfdiv.convex.vector.entrywise.outer import Outer, is_monotone, outer
from symfdiv.convex.vector.entrywise.threshold import is_continuous
from symfdiv.convex.vector.problem import Conjugate, Problem, changed, exactly, has_ties
from symfdiv.convex.writing import Written, total_of, written
from symfdiv.exact import limits, signs, solving
from symfdiv.exact.cells import Cell
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import is_infinite, symbols_of
from symfdiv.exact.tidying import tidy
from symfdiv.model.conditions import FALSE, TRUE, And, AtLeast, AtMost, Equal, Greater, Less
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Abs, Cases, Max, MaxOver, MinOver, Named, ProdOver, Root, Sign, SumOver
from symfdiv.model.result import Step, step
from symfdiv.model.terms import substitute

RANK = 40
B, D, _SIZE = Symbol("@B"), Symbol("@D"), Symbol("@z")


@dataclass(frozen=True)
class Gauge:
    """N's polar at z is `polar`, in terms of B, the reduction of `term` over the sizes of z's entries."""

    way: int
    """1 if N is convex, and -1 if it is concave."""
    aggregate: Expr
    """A, where N = s."""
    norm: Expr
    polar: Expr
    reduction: type
    term: Expr
    direction: Expr | None = None
    """The best x with N(x) = 1 has the entries `scale*direction`."""
    scale: Expr = S.One
    power: Expr = S.One
    """The exponent of a size in the term."""


def rule(problem: Problem) -> Conjugate | None:
    g, s = outer(problem), problem.new("s r")
    gauge = None if g is None else _product(g, s) or _power(g, s) or _extreme(g, s)
    if g is None or gauge is None:
        return None
    psi = g.profile(s, gauge.aggregate, AtLeast(s, 0))
    if g.on_orthant and not is_monotone(psi, gauge.way):
        return None
    shown = written(psi, oo, HALF_LINE)
    text = "The function is {} at {}, which is {} and positively homogeneous."
    word = "convex" if gauge.way > 0 else "concave"
    opening = step("function of a norm", text, Cases(shown.body, shown.domain, oo), Equal(s, gauge.norm), word)
    return (_on_simplex if g.on_simplex else _free)(g, gauge, psi, opening)


def _weighted(g: Outer) -> tuple[Expr, Expr, bool] | None:
    """For a term w |v|^r: w, r, and whether the term is even in v."""
    weight, core = g.term.as_independent(g.v, as_Add=False)
    base, power = core.as_base_exp()
    rate, base = base.as_independent(g.v, as_Add=False)
    even = isinstance(base, Abs) or bool(power.is_even)
    if isinstance(base, Abs):
        inner, base = base.args[0].as_independent(g.v, as_Add=False)
        rate *= inner
    if base != g.v or g.v in symbols_of(power) or not (g.is_positive(weight) and g.is_positive(rate)):
        return None
    return (weight * rate**power, power, even) if even or g.on_orthant else None


def _power(g: Outer, s: Symbol) -> Gauge | None:
    found, region = _weighted(g), g.family.region
    if not isinstance(g.node, SumOver) or found is None or g.family.common([found[1]]) is None:
        return None
    weight, r, _ = found
    way = signs.compare(r, S.One, region)
    if not way:
        return Gauge(1, s, g.node, B, MaxOver, _SIZE / weight)
    if not signs.sign(r, region) or (way < 0 and not g.on_orthant):
        return None
    q, lower = tidy(r / (r - 1), region), tidy(1 / (r - 1), region)
    weight = tidy(weight**-lower, region)
    terms = weight * _SIZE**q, weight * _SIZE**lower
    return Gauge(way, s**r, g.node ** (1 / r), B ** tidy(1 / q, region), SumOver, *terms, B ** (-1 / r), q)


def _extreme(g: Outer, s: Symbol) -> Gauge | None:
    found = _weighted(g)
    if not isinstance(g.node, MaxOver | MinOver) or found is None or g.family.common([found[1]]) is None:
        return None
    weight, r, _ = found
    way = 1 if isinstance(g.node, MaxOver) else -1
    if not g.is_positive(r) or (way < 0 and not g.on_orthant):
        return None
    return Gauge(way, s**r, g.node ** (1 / r), B, SumOver, _SIZE / weight ** (1 / r))


def _product(g: Outer, s: Symbol) -> Gauge | None:
    """prod_j v^w, or its logarithm."""
    family, in_logs = g.family, isinstance(g.node, SumOver)
    core, weight = g.term.as_independent(g.v, as_Add=False)[::-1] if in_logs else g.term.as_base_exp()
    if core != (log(g.v) if in_logs else g.v) or not g.on_orthant or not g.is_positive(weight):
        return None
    if not in_logs and not isinstance(g.node, ProdOver):
        return None
    mass = family.constant_sum([weight])
    share = weight if family.common([weight]) is None else S.One
    total = family.constant_sum([share])
    polar = total * B ** (1 / total)
    aggregate, norm = (mass * log(s), S.Exp1 ** (g.node / mass)) if in_logs else (s**mass, g.node ** (1 / mass))
    return Gauge(-1, aggregate, norm, polar, ProdOver, (_SIZE / share) ** share, share / _SIZE, polar / total)


def _sized(g: Outer, gauge: Gauge, term: Expr, shift: Expr = S.Zero) -> Expr:
    """The term for entry j of y - shift."""
    [z] = g.family.placed([g.family.z], shift)
    size = -z if gauge.way < 0 else Max(0, z) if g.on_orthant else z if gauge.power.is_even else Abs(z)
    return substitute(term, {_SIZE: size, **g.family.data})


def _reduced(g: Outer, gauge: Gauge, shift: Expr = S.Zero) -> Expr:
    problem = g.family.problem
    return gauge.reduction(problem.j, _sized(g, gauge, gauge.term, shift), TRUE, problem.size)


def _along(gauge: Gauge, profile: Profile, factor: Expr | None = None) -> Profile:
    """The function of the polar, as one of B. With a factor it is a length, which is 0 where B is."""
    is_open = factor is not None or signs.sign(gauge.power, profile.region) < 0

    def work(cell: Cell) -> Expr:
        if cell.holds(AtMost(B, 0) if is_open else Less(B, 0)):
            return oo if factor is None else S.Zero
        value = profile.along(gauge.way * gauge.polar, cell)
        return value if factor is None or is_infinite(value) else value * factor

    return Profile.of(work, B, Cell(profile.region)).tidied()


def _free(g: Outer, gauge: Gauge, psi: Profile, opening: Step) -> Conjugate:
    family, problem = g.family, g.family.problem
    support, total = Support(graph(psi), family.z, psi.region), _reduced(g, gauge)
    diverges = signs.sign(gauge.power, psi.region) < 0

    part = written(_along(gauge, support.value), oo, HALF_LINE)
    if diverges:  # B is positive wherever it has a value
        part = changed(part, lambda term: substitute(term, {Less(0, B): TRUE, Greater(B, 0): TRUE}))
    many = Tuple(part.body, part.domain).count(B) > 1
    value = changed(part, lambda term: substitute(term, {B: Named(problem.new("S B"), total) if many else total}))
    if gauge.way < 0:
        edge = support.value.at(S.Zero)
        strict = edge is oo and (diverges or gauge.reduction is ProdOver)
        domain = family.every([(Less if strict else AtMost)(family.z, 0)])
        inside = Cases(value.total, family.every([Less(family.z, 0)]), edge) if diverges else value.total
        value = Written(value.body, And(domain, value.domain), Cases(inside, domain, oo))
    text = "By Hoelder's inequality, the best inner product with {} at that {} is {}. It remains to choose {}."
    polar = gauge.way * psi.x * substitute(gauge.polar, {B: total})
    steps = (opening, step("polar", text, problem.y, psi.x, polar, psi.x), *support.steps(psi.x))
    best = None if problem.index is None else _maximiser(g, gauge, support.optimiser(), total)
    is_sphere = best is not None and gauge.way > 0 and support.best_at(S.Zero)[1] != 0
    return Conjugate(value, best, steps, has_ties(support) or is_sphere)


def _maximiser(g: Outer, gauge: Gauge, radius: Profile, total: Expr) -> Written | None:
    """The best N(x), which is the radius, times the best direction."""
    problem, i = g.family.problem, g.family.problem.index
    if gauge.direction is None:
        return None
    length = written(_continued(_along(gauge, radius, gauge.scale), gauge.way), oo, HALF_LINE)
    signed = S.One if g.on_orthant or gauge.power.is_even else Sign(problem.score)
    ray = substitute(signed * _sized(g, gauge, gauge.direction), {problem.j: i})
    body, exact = length.body * ray, length.total * ray
    if gauge.way > 0 and exact.has(oo):
        exact = Cases(0, Equal(ray, 0), exact)
    if gauge.way > 0 and (start := radius.at(S.Zero)) != 0:
        # At y = 0 a whole sphere is best. Its shortest points are on a diagonal or on an axis.
        if g.family.data:
            return None
        is_diagonal = signs.compare(gauge.power, S(2), radius.region) >= 0
        mass = problem.size * gauge.term if is_diagonal else gauge.term
        entry = start * substitute(substitute(gauge.scale, {B: mass}) * gauge.direction, {_SIZE: S.One})
        shortest = Cases(oo if start is oo else entry, TRUE if is_diagonal else Equal(i, 1), 0)
        body, exact = (Cases(shortest, Equal(B, 0), substitute(part, {Equal(B, 0): FALSE})) for part in (body, exact))
    return changed(Written(body, TRUE, exact), lambda term: substitute(term, {B: total}))


def _continued(length: Profile, way: int) -> Profile:
    """Where B is 0 the direction is 0 or has no value, so the length needs no case of its own there."""
    with suppress(Undecided):
        if length.knots[:1] == (0,) and (not is_infinite(near := length.limit(1, -1)) or way < 0):
            return replace(length, values=(near, *length.values[1:]), pieces=(oo, *length.pieces[1:]))
    return length


def _on_simplex(g: Outer, gauge: Gauge, psi: Profile, opening: Step) -> Conjugate | None:
    family, problem, s = g.family, g.family.problem, psi.x
    if gauge.direction is None or psi.knots == (0,) and s not in symbols_of(psi.pieces[1]):
        return None
    if psi.knots != (0,):
        return _by_total_mass(g, gauge, psi, opening)
    t, region = problem.new("t tau"), psi.region.within(B, S.Zero, oo).within(D, S.Zero, oo)
    slope, length = gauge.way * tidy(derivative(psi.pieces[1], s), psi.gaps[1]), 1 / (gauge.scale * D)
    is_straight = s not in symbols_of(slope)
    if is_straight:
        sides = Tuple(B, tidy(solving.root(gauge.polar - slope, B, region.without(D)), psi.region))
        excess = tidy(slope * gauge.way * s - psi.pieces[1], psi.gaps[1])
    else:
        sides = Tuple(
            *(
                tidy(side.expand(), region)
                for side in fraction(tidy(gauge.polar / substitute(slope, {s: length}), region))
            )
        )
        excess = tidy(substitute(s * gauge.way * gauge.polar - psi.pieces[1], {s: length}), region)
        arcs = [arc for arc in graph(psi) if isinstance(arc, Arc)]
        if len(arcs) == 1 and not (peak := Peak(arcs[0], family.z, odds=False)).value.has(Root):
            excess = tidy(substitute(peak.value, {family.z: gauge.way * gauge.polar}), region)

    def sums(at: Expr) -> dict[Symbol, Expr]:
        return {B: _reduced(g, gauge, at), D: problem.summed(_sized(g, gauge, gauge.direction, at))}

    top = family.extreme([family.z], 1)
    root = Root(t, *substitute(sides, sums(t)), *((top, oo) if gauge.way < 0 else (-oo, top)))
    value = root + substitute(excess, sums(root))
    best = _sized(g, gauge, gauge.direction, root) / sums(root)[D]
    first = limits.limit(slope, s, psi.gaps[1], -1)
    if gauge.way < 0 and gauge.reduction is SumOver and signs.sign(gauge.power, psi.region) > 0 and first is not oo:
        # The polar stays positive as t falls to the top score, so the optimum may be at a vertex.
        at_vertex = AtLeast(substitute(gauge.polar, sums(top)), first)
        leader = Cases(1, Equal(problem.score, top), 0)
        value = Cases(top - psi.values[0], at_vertex, value)
        best = Cases(leader / problem.summed(leader), at_vertex, best)
    text = "For a multiplier {} of the sum, Hoelder's inequality makes the maximiser proportional to {}. "
    text += "The slope in {} must equal the polar, which reads {}. "
    text += "The two move in opposite ways with {}, so they meet once."
    equation = Equal(*root.args[1:3])
    solving_step = step("threshold", text, t, _sized(g, gauge, gauge.direction, t), s, equation, t)
    return Conjugate(exactly(value), problem.at_index(best), (opening, solving_step))


def _by_total_mass(g: Outer, gauge: Gauge, psi: Profile, opening: Step) -> Conjugate | None:
    """For a plain norm and a Psi with kinks or an end: t makes the free maximiser at y - t sum to 1."""
    family, problem, z = g.family, g.family.problem, g.family.z
    support, t = Support(graph(psi), z, psi.region), problem.new("t tau")
    length = support.optimiser()
    if gauge.way < 0 or gauge.term != _SIZE**gauge.power or oo in length.pieces or not is_continuous(length):
        return None
    if signs.compare(length.limit(len(length.knots), 1), S.One, psi.region) < 0:
        return None

    def at(term: Expr, shift: Expr) -> Expr:
        return substitute(term, {B: _reduced(g, gauge, shift)})

    scaled, dual = _along(gauge, length, gauge.scale), written(_along(gauge, support.value), oo, HALF_LINE)
    size = scaled.pieces[-1] if len(scaled.knots) < 2 else total_of(scaled, HALF_LINE)
    mass = at(size, t) * problem.summed(_sized(g, gauge, gauge.direction, t))
    root = Root(t, mass, 1, -oo, family.extreme([z], 1))
    text = "With a multiplier {} for the sum, the conjugate is the least value of {}, reached where {}."
    closing = step("threshold", text, t, t + at(dual.body, t), Equal(mass, 1))
    best = problem.at_index(at(size, root) * _sized(g, gauge, gauge.direction, root))
    return Conjugate(Written(root + at(dual.body, root), TRUE, root + at(dual.total, root)), best, (opening, closing))
