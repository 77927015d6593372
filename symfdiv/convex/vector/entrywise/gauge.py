"""Weighted norms, and concave means on x >= 0: power means and the geometric one. Each comes with its polar.

By Hoelder's inequality, the best <x, y> with N(x) = s is s times the polar of N at y.
"""

from dataclasses import dataclass

from sympy import Expr, S, Symbol, log, oo

from symfdiv.convex.profile import Profile
from symfdiv.convex.reading import HALF_LINE
from symfdiv.convex.vector.entrywise.outer import Outer, is_monotone
from symfdiv.convex.writing import written
from symfdiv.exact import signs
from symfdiv.exact.cells import Cell
from symfdiv.exact.region import is_infinite, symbols_of
from symfdiv.exact.tidying import tidy
from symfdiv.model.conditions import TRUE, AtLeast, AtMost, Equal, Less
from symfdiv.model.nodes import Abs, Cases, Max, MaxOver, MinOver, ProdOver, SumOver
from symfdiv.model.result import Step, step
from symfdiv.model.terms import substitute

B, SIZE = Symbol("@B"), Symbol("@z")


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


def function_of_gauge(g: Outer) -> tuple[Gauge, Profile, Step] | None:
    """N and Psi with g = Psi(N), and the step that says so. On x >= 0, Psi is monotone and keeps g convex."""
    s = g.family.problem.new("s r")
    if (gauge := _product(g, s) or _power(g, s) or _extreme(g, s)) is None:
        return None
    psi = g.profile(s, gauge.aggregate, AtLeast(s, 0))
    if g.on_orthant and not is_monotone(psi, gauge.way):
        return None
    shown = written(psi, oo, HALF_LINE)
    text = "The function is {} at {}, which is {} and positively homogeneous."
    word = "convex" if gauge.way > 0 else "concave"
    return gauge, psi, step("function of a norm", text, Cases(shown.body, shown.domain, oo), Equal(s, gauge.norm), word)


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
        return Gauge(1, s, g.node, B, MaxOver, SIZE / weight)
    if not signs.sign(r, region) or (way < 0 and not g.on_orthant):
        return None
    q, lower = tidy(r / (r - 1), region), tidy(1 / (r - 1), region)
    weight = tidy(weight**-lower, region)
    terms = weight * SIZE**q, weight * SIZE**lower
    return Gauge(way, s**r, g.node ** (1 / r), B ** tidy(1 / q, region), SumOver, *terms, B ** (-1 / r), q)


def _extreme(g: Outer, s: Symbol) -> Gauge | None:
    found = _weighted(g)
    if not isinstance(g.node, MaxOver | MinOver) or found is None or g.family.common([found[1]]) is None:
        return None
    weight, r, _ = found
    way = 1 if isinstance(g.node, MaxOver) else -1
    if not g.is_positive(r) or (way < 0 and not g.on_orthant):
        return None
    return Gauge(way, s**r, g.node ** (1 / r), B, SumOver, SIZE / weight ** (1 / r))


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
    return Gauge(-1, aggregate, norm, polar, ProdOver, (SIZE / share) ** share, share / SIZE, polar / total)


def sized(g: Outer, gauge: Gauge, term: Expr, shift: Expr = S.Zero) -> Expr:
    """The term for entry j of y - shift."""
    [z] = g.family.placed([g.family.z], shift)
    size = -z if gauge.way < 0 else Max(0, z) if g.on_orthant else z if gauge.power.is_even else Abs(z)
    return substitute(term, {SIZE: size, **g.family.data})


def reduced(g: Outer, gauge: Gauge, shift: Expr = S.Zero) -> Expr:
    """B, at y - shift."""
    problem = g.family.problem
    return gauge.reduction(problem.j, sized(g, gauge, gauge.term, shift), TRUE, problem.size)


def along(gauge: Gauge, profile: Profile, factor: Expr | None = None) -> Profile:
    """The function of the polar, as one of B. With a factor it is a length, which is 0 where B is."""
    is_open = factor is not None or signs.sign(gauge.power, profile.region) < 0

    def work(cell: Cell) -> Expr:
        if cell.holds(AtMost(B, 0) if is_open else Less(B, 0)):
            return oo if factor is None else S.Zero
        value = profile.along(gauge.way * gauge.polar, cell)
        return value if factor is None or is_infinite(value) else value * factor

    return Profile.of(work, B, Cell(profile.region)).tidied()
