"""A loss t + sum_j psi(a_j - t) - a_y with psi convex, whose threshold makes it stationary in t.

That t minimises the loss, so it may as well be chosen freely, together with the scores. Then the risk separates.
"""

from sympy import Add, Expr, Tuple, oo

from symfdiv.convex.convexity import is_convex_profile
from symfdiv.convex.profile import Profile
from symfdiv.convex.slopes import slopes
from symfdiv.exact import identity, signs
from symfdiv.exact.cells import Cell, by_cases, leaves
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import between, is_infinite, symbols_of
from symfdiv.exact.tidying import tidy
from symfdiv.model.conditions import TRUE
from symfdiv.model.nodes import Entry
from symfdiv.model.result import step
from symfdiv.model.terms import substitute
from symfdiv.theory.multiclass.risks.gauge import Gauge, gauged
from symfdiv.theory.multiclass.risks.problem import Problem, Solution
from symfdiv.theory.multiclass.risks.rules import one_vs_all
from symfdiv.theory.multiclass.risks.separation import separated

RANK = 70


def solve(problem: Problem) -> Solution | None:
    gauge = gauged(problem)
    if gauge is None or gauge.floor is not -oo:
        return None
    body = gauge.rest - Entry(problem.loss.variable, problem.loss.label)
    free = problem.with_loss(body=body, domain=gauge.domain, real=TRUE)
    if not _is_stationary(gauge, free):
        return None
    found = one_vs_all.solve(free)
    text = (
        "That equation says that the loss, which is convex in the threshold, is stationary in it. So the threshold "
        "minimises the loss, and leaving the equation out does not lower the least risk."
    )
    return found and Solution(
        found.entropy, (gauge.step, step("free threshold", text), *found.steps), is_canonical=True
    )


def _is_stationary(gauge: Gauge, free: Problem) -> bool:
    """Whether each psi is convex and smooth, and the gap is a multiple of sum_j psi'(b_j) - 1."""
    rest, gap = (separated(free.with_loss(body=part)) for part in (gauge.rest, gauge.gap))
    if rest is None or gap is None:
        return False
    summands = Tuple(rest.summand, gap.summand)
    classes = [summands] if free.i not in symbols_of(summands) else free.each_class(summands)
    lines = [_line(gauge.profile(psi), gauge.profile(g)) for psi, g in classes]
    if not lines or None in lines or len({line[0] for line in lines if line}) > 1:
        return False
    scales, offsets = zip(*filter(None, lines), strict=True)
    return identity.is_zero(Add(*offsets) * free.size / len(lines) + gap.constant + scales[0], free.space.region)


def _line(psi: Profile, g: Profile) -> tuple[Expr, Expr] | None:
    """The constants with g = scale*psi' + offset, if psi is convex and smooth."""
    t, slope = psi.x, slopes(psi)
    n = next((n for n, piece in enumerate(slope.least.pieces) if t in symbols_of(piece)), None)
    if n is None or slope.kinks or not is_convex_profile(psi):
        return None
    rate, value = slope.least.pieces[n], g.along(t, Cell(psi.gaps[n]))
    at = {t: between(*psi.gaps[n].span(t))}
    scale = tidy(substitute(derivative(value, t) / derivative(rate, t), at), psi.region)
    offset = tidy(substitute(value - scale * rate, at), psi.region)

    def agrees(cell: Cell) -> bool:
        here = slope.least.along(t, cell)
        return is_infinite(here) or identity.is_equal(g.along(t, cell), scale * here + offset, cell.region)

    if not signs.sign(scale, psi.region):
        return None
    return (scale, offset) if all(leaf.outcome for leaf in leaves(by_cases(agrees, [t], Cell(psi.region)))) else None
