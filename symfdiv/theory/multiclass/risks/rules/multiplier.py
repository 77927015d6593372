"""inf of sum_i m_i psi(a_i) over the a with a given sum, for a monotone and strictly convex psi.

At the optimum every |m_i psi'(a_i)| is one number 1/t, unless a_i is at an end of its range. So a_i = g(t m_i) for one
monotone function g, and the given sum fixes t.
"""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from sympy import Expr, LambertW, S, Symbol, oo

from symfdiv.convex.convexity import graph, is_convex_profile
from symfdiv.convex.curve import LINE
from symfdiv.convex.profile import Profile
from symfdiv.convex.reading import UNIT
from symfdiv.convex.support import Support
from symfdiv.convex.vector.problem import Conjugate, exactly
from symfdiv.convex.writing import Written, written
from symfdiv.exact import identity, limits
from symfdiv.exact.cells import Cell
from symfdiv.exact.derivative import derivative
from symfdiv.exact.indexed.jumps import tests
from symfdiv.exact.region import is_infinite, symbols_of
from symfdiv.exact.tidying import shortest, tidy
from symfdiv.model.conditions import TRUE, AtMost, Condition, Equal, Greater
from symfdiv.model.nodes import Cases, Entry, Extremum, MaxOver, MinOver, Named, Root, SumOver
from symfdiv.model.result import step
from symfdiv.model.terms import fresh, substitute
from symfdiv.theory.multiclass.risks.problem import Link, Problem, Solution
from symfdiv.theory.multiclass.risks.separation import separated
from symfdiv.theory.multiclass.risks.shapes import is_continuous_at, moves

RANK = 65
_MAX_COMPOSED = 4


def solve(problem: Problem) -> Solution | None:
    risk = separated(problem)
    if risk is None or (single := risk.single()) is None:
        return None
    (constant, m, function), i, size = single, problem.i, problem.size
    psi = risk.profile(function)
    side = _direction(psi, problem)
    if side is None or not problem.is_positive(problem.mass(m)):
        return None
    t, z = problem.symbol("tau xi"), problem.symbol("z w")
    support = Support(graph(psi), z, psi.region)
    edge = _on_simplex(psi, m, problem) if problem.is_score else _on_line(psi, m, side, problem)
    entry, j = _entry(psi, support, side, problem), problem.symbol("j l")
    g = substitute(written(entry).body, {problem.x: t * m})

    def multiplier(term: Expr, lo: Expr = edge.start) -> dict[Symbol, Expr]:
        return {t: Root(t, SumOver(j, substitute(term, {i: j}), TRUE, size), risk.total, lo, oo)}

    exact = Cases(0, Equal(m, 0), g) if problem.is_score else g
    shown, exact = substitute(g, multiplier(g)), substitute(exact, multiplier(exact))
    value = written(psi, oo, UNIT if problem.is_score else LINE).body
    spelled = shortest(value, function) if len(psi.knots) == 2 * problem.is_score and not tests(function) else value
    if problem.is_score and _slope(psi, 1, -1) is -oo and entry.pieces[2:] == (1,) and not g.has(Root):
        share, lowest = _divided(entry, m, t, problem)
        shown = substitute(share, multiplier(share, lowest))
    if shown.has(Extremum, Cases) and not g.has(Root, LambertW) and len(entry.pieces) <= _MAX_COMPOSED:
        summand = shortest(substitute(spelled, {psi.x: g}), substitute(_composed(psi, entry), {problem.x: t * m}))
        summand = substitute(summand, multiplier(g))
    else:
        is_short = isinstance(shown, Root) or spelled.count(psi.x) < 2
        summand = substitute(spelled, {psi.x: shown if is_short else Named(z, shown)})
    sign = -1 if summand.could_extract_minus_sign() else 1
    body = sign * SumOver(i, m * (sign * summand), TRUE, size)
    inside = SumOver(i, Cases(0, Equal(m, 0), m * substitute(value, {psi.x: exact})), TRUE, size)
    entropy = Written(constant + body, TRUE, constant + Cases(edge.value, edge.condition, inside))
    template = (
        "The summand is {} times a monotone and strictly convex function. At the optimum all summands have slopes of "
        "one size, {}, so entry {} is {}. The sum of these is monotone in {}, which fixes it."
    )
    steps = (risk.step, *support.steps(psi.x), step("multiplier", template, m, 1 / t, i, g, t))
    link = Link(shown, Cases(edge.entry, edge.condition, exact))
    is_plain = problem.is_score and m == Entry(problem.p, i) and problem.p not in symbols_of(constant)
    if not is_plain or psi.values[0] is not oo or len(psi.knots) > 2:
        return Solution(entropy, steps, lambda: link)
    return Solution(entropy, steps, lambda: link, conjugate=partial(_conjugate, problem, psi, constant))


def _divided(entry: Profile, m: Expr, t: Symbol, problem: Problem) -> tuple[Expr, Expr]:
    """Where no share is 0, none reaches 1, and authors divide by the multiplier: that share, and a bound on t."""
    x, full = problem.x, entry.knots[1]
    region = entry.region.within(t, S.Zero, oo).within(x, S.Zero, t * full)
    share = tidy(substitute(entry.pieces[1], {x: x / t}), region)
    return substitute(share, {x: m}), tidy(1 / full, entry.region) * problem.lettered(problem.over(MaxOver, m))


def _composed(psi: Profile, entry: Profile) -> Expr:
    """psi(g(x)) as one formula."""

    def work(part: Cell) -> Expr:
        best = entry.along(entry.x, part)
        return oo if is_infinite(best) else psi.along(best, part)

    return written(Profile.of(work, entry.x, Cell(entry.region)).tidied()).body


def _conjugate(problem: Problem, psi: Profile, constant: Expr, a: Symbol, index: Symbol | None) -> Conjugate:
    """By the minimax theorem (-H)*(a) is the least t with a_j + psi(q_j) <= t for some q, and all are then equal."""
    taken = problem.parameters | {a, problem.i, *([index] if index else [])}
    t, q, j = (fresh(names, taken) for names in ("t tau", "q r", "j l m"))
    function, size = substitute(psi.pieces[1], {psi.x: q}), problem.size

    def share(at: Symbol, level: Expr) -> Expr:
        return Root(q, function, level - Entry(a, at), 0, 1)

    lowest = MaxOver(j, Entry(a, j), TRUE, size) + psi.values[1]
    root = Root(t, SumOver(j, share(j, t), TRUE, size), 1, lowest, oo)
    weight = tidy(-1 / derivative(function, q), psi.region.within(q, S.Zero, S.One))
    best = None
    if index is not None:
        own, each = (substitute(weight, {q: share(at, root)}) for at in (index, j))
        best = exactly(own / SumOver(j, each, TRUE, size))
    text = (
        "The rule is convex, so the supremum goes inside the infimum. At the optimum, {} is the same for all classes."
    )
    return Conjugate(exactly(root + constant), best, (step("minimax", text, Entry(a, j) + function),))


def _entry(psi: Profile, support: Support, side: int, problem: Problem) -> Profile:
    """g(x), for the x > 0 at which it is finite."""
    x, best = problem.x, support.optimiser()

    def work(part: Cell) -> Expr:
        if not part.holds(Greater(x, 0)) or is_infinite(support.value.along(side / x, part)):
            return oo
        value = best.along(side / x, part)
        return oo if is_infinite(value) else value

    found = Profile.of(work, x, problem.cell).tidied()
    if problem.is_score and (found.knots, psi.knots) == ((0,), (0, 1)) and found.pieces[1].has(Root, LambertW):
        # One spelling for all values of the parameters, though at a few of them LambertW solves the equation.
        z = problem.symbol("z w")
        slope = tidy(substitute(derivative(psi.pieces[1], psi.x), {psi.x: z}), psi.region.within(z, S.Zero, S.One))
        return replace(found, pieces=(oo, Root(z, slope, -1 / x, 0, 1)))
    return found


class _Edge(NamedTuple):
    """Where the equation for t has no solution or many, with the least risk and the best entry there."""

    condition: Condition
    value: Expr
    entry: Expr
    start: Expr = S.Zero
    """Elsewhere, t is above this."""


def _on_simplex(psi: Profile, m: Expr, problem: Problem) -> _Edge:
    """One class takes everything if its slope at 1 is at least as steep as those of the others at 0."""
    top, mass = problem.lettered(problem.over(MaxOver, m)), problem.mass(m)
    first, last = -_slope(psi, 1, -1), -_slope(psi, len(psi.pieces) - 2, 1)
    entry = Cases(1, Equal(m, top), 0)
    if is_infinite(first):
        return _Edge(Equal(top, mass), psi.values[-1] * mass, entry)
    rivals = problem.lettered(problem.sum(Cases(1, Greater(first * m, last * top), 0)))
    return _Edge(AtMost(rivals, 1), psi.values[-1] * top + psi.values[0] * (mass - top), entry)


def _on_line(psi: Profile, m: Expr, side: int, problem: Problem) -> _Edge:
    """A class of weight 0 lets all the others run off to the infimum of psi."""
    least, last = problem.lettered(problem.over(MinOver, m)), len(psi.pieces) - 1
    steepest, infimum = _slope(psi, last * (side > 0), side), psi.limit(last * (side < 0), -side)
    value = infimum if is_infinite(infimum) else infimum * problem.mass(m)
    start = S.Zero if is_infinite(steepest) else side / (steepest * least)
    return _Edge(Equal(least, 0), value, Cases(side * oo, Equal(m, 0), -side * oo), start)


def _slope(psi: Profile, n: int, side: int) -> Expr:
    return limits.limit(derivative(psi.pieces[n], psi.x), psi.x, psi.gaps[n], side)


def _direction(psi: Profile, problem: Problem) -> int | None:
    """-1 for a falling psi on [0, 1]; on the line, the direction of a psi whose slope tends to 0 at the other end."""
    finite = [n for n, piece in enumerate(psi.pieces) if not is_infinite(piece)]
    slopes = {n: derivative(psi.pieces[n], psi.x) for n in finite}
    if any(identity.is_zero(derivative(slope, psi.x), psi.gaps[n]) for n, slope in slopes.items()):
        return None
    if not all(is_continuous_at(psi, n) for n in range(len(psi.knots))) or not is_convex_profile(psi):
        return None
    if problem.is_score:
        whole = (psi.knots[0], psi.knots[-1]) == (0, 1) and len(finite) == len(psi.pieces) - 2
        return -1 if whole and moves(psi, S.Zero, S.One) == {-1} else None
    if len(finite) < len(psi.pieces):
        return None
    ends = ((1, finite[0]), (-1, finite[-1]))
    return next((side for side, n in ends if _slope(psi, n, -side) == 0), None)
