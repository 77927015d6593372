"""Losses that treat all classes alike, and under which a higher score means a smaller loss.

Let a wrong class j be on top, and let i be a likeliest class. Swapping their scores lowers the risk by
(p_i - p_j) (L(a, i) - L(a, j)), so near the least risk the two scores are nearly tied. If the loss is differentiable
at a tie, moving the two apart changes no other label's loss to first order, and lowers the risk. Each rule has its own
reason why this gain does not fade as the scores run off to the edge of their domain.
"""

from collections.abc import Iterator

from sympy import Add, Expr, S, Symbol, Tuple, oo

from symfdiv.convex.profile import Profile, interval
from symfdiv.convex.reading import UNIT
from symfdiv.convex.slopes import slopes
from symfdiv.exact import limits, signs
from symfdiv.exact.cells import Cell, by_cases, leaves
from symfdiv.exact.derivative import derivative
from symfdiv.exact.indexed.normal import sealed
from symfdiv.exact.region import is_infinite, symbols_of
from symfdiv.exact.smoothing import smooth
from symfdiv.model.conditions import TRUE, Condition, Less, Unequal
from symfdiv.model.nodes import Cases, Entry, Node, Sign, SumOver
from symfdiv.model.result import step
from symfdiv.model.terms import substitute
from symfdiv.theory.calibration.curves import curve, ends, is_regular, own_and_other, slope_sign
from symfdiv.theory.calibration.findings import Proof
from symfdiv.theory.calibration.separable import for_weights
from symfdiv.theory.multiclass.risks.problem import Problem
from symfdiv.theory.multiclass.risks.separation import Separable, has_jumps, separated
from symfdiv.theory.multiclass.risks.shapes import moves

_SWAP = (
    "If a likelier class has the lower score, swapping the two lowers the risk; "
    "if they are nearly tied, so does moving them apart."
)


def gamma_phi(problem: Problem) -> Proof | None:
    """Terms gamma(sum_{j != y} phi(a_y - a_j)), where gamma rises and phi falls: Wang and Scott's Gamma-Phi losses.

    Scores that fall infinitely far behind the top add only constants to the risk, which stays smooth in the others.
    """
    loss, t, x = problem.loss, problem.t, problem.x
    a, y = loss.variable, loss.label
    if problem.free_total is None or not loss.body.has(SumOver) or not problem.ignores_shifts():
        return None
    terms = _by_sum(substitute(loss.body, {Entry(a, y): S.Zero}), a)
    steps = []
    for total, term in terms.items():
        j = total.variable
        phi, gamma = substitute(total.body, {Entry(a, j): -t}), substitute(term, {total: x})
        if total.size != problem.size or symbols_of(Tuple(phi, gamma)) & {a, y, j}:
            return None
        if total.condition == TRUE:
            gamma = substitute(gamma, {x: x + substitute(phi, {t: S.Zero})})
        elif total.condition not in (Unequal(j, y), Unequal(y, j)):
            return None
        if slope_sign(curve(phi, problem), S.Zero) > 0:  # as in -sum_j log(sigmoid(a_y - a_j))
            gamma, phi = substitute(gamma, {x: -x}), -phi
        if not _is_gamma_phi(gamma, curve(phi, problem), problem):
            return None
        template = "The loss has the term {}, where {} sums {} over the leads {} of the true class. The term rises "
        template += "with the sum. The summand is differentiable and bounded below, never rises, and falls at 0."
        steps.append(step("pairwise comparisons", template, gamma, x, phi, t))
    return Proof((*steps, step("exchange", _SWAP))) if steps else None


def _by_sum(body: Expr, a: Symbol) -> dict[SumOver, Expr]:
    """For each sum over the scores, the terms that hold it. Empty unless each term with scores holds just one."""
    found: dict[SumOver, Expr] = {}
    for term in Add.make_args(sealed(body).as_independent(a, as_Add=True)[1]):
        totals = [total for total in term.atoms(SumOver) if a in symbols_of(total)]
        if len(totals) != 1:
            return {}
        found[totals[0]] = found.get(totals[0], S.Zero) + term
    return found


def _is_gamma_phi(gamma: Expr, phi: Profile, problem: Problem) -> bool:
    if gamma.has(Cases, Sign) or not is_regular(phi) or slopes(phi).kinks:
        return False
    if slope_sign(phi, S.Zero) != -1 or 1 in moves(phi):
        return False
    x, is_nonnegative = problem.x, signs.sign(ends(phi)[1], phi.region) >= 0
    sums = phi.region.within(x, S.Zero if is_nonnegative else -oo, oo)
    gamma = smooth(gamma, sums)
    if is_nonnegative and is_infinite(limits.limit(gamma, x, sums, -1)):
        return False
    return signs.sign(derivative(gamma, x), sums) > 0


def own_score(problem: Problem) -> Proof | None:
    """f(a_y) + sum_{j != y} g(a_j), where f - g falls. A scoring rule may also have terms F(q_y, T).

    The two scores that nearly tie stay bounded: on the simplex always, and else since f and g grow.
    """
    loss, t = problem.loss, problem.t
    coupled = Add(*_coupled_terms(problem))
    risk = separated(problem.with_loss(body=loss.body - coupled))
    pair = risk and own_and_other(risk)
    if not risk or not pair or not _pays_to_lead(risk, *pair, is_falling=coupled != 0):
        return None
    own_part = pair[0] - pair[1] + substitute(coupled, {Entry(loss.variable, loss.label): t})
    template = "Up to a term that is the same for every label, the loss is {}, where {} is the label's own score. That "
    template += "never rises, and where two top scores tie it is differentiable and falls."
    return Proof((step("own score", template, own_part, t), step("exchange", _SWAP)))


def weighted_scores(problem: Problem) -> Proof | None:
    """The risk is sum_j u_j f(a_j) + (c - u_j) g(a_j), with weights >= 0: `own_score`, with u_j in place of p_j."""
    risk = separated(problem)
    groups = risk.groups() if risk and problem.size.is_Integer and not own_and_other(risk) else None
    if not risk or not groups or len(groups) > 2 or any(problem.i in symbols_of(part) for _, part in groups):
        return None
    (u, f), (rest, g) = groups if len(groups) == 2 else (groups[0], (-groups[0][0], S.Zero))
    if len({total.expand() for total in problem.each_class(u + rest)}) > 1:
        return None
    for own, other, cost in ((f, g, rest), (g, f, u)):
        if _pays_to_lead(risk, own, other):
            template = "The risk is {}. Call a class likelier if it has the smaller {}. The function {} never rises, "
            template += "and where two top scores tie it is differentiable and falls."
            steps = step("weighted scores", template, risk.risk, cost, own - other), step("exchange", _SWAP)
            return for_weights(cost, problem, steps)
    return None


def _pays_to_lead(risk: Separable, f: Expr, g: Expr, is_falling: bool = False) -> bool:
    """Whether f and g meet the conditions of the exchange. `is_falling` says that other terms fall at every tie."""
    span = UNIT if risk.problem.is_score else (-oo, oo)
    own, other = risk.profile(f), risk.profile(g)
    if not (is_regular(own, span) and is_regular(other, span)):
        return False
    ties = _ties(risk.problem, risk.total, own, other)
    if ties is None or _has_kink(own, ties) or _has_kink(other, ties):
        return False
    gap = risk.profile(f - g)
    return 1 not in moves(gap, *span) and (is_falling or _falls_on(gap, ties))


def _ties(problem: Problem, total: Expr | None, own: Profile, other: Profile) -> Condition | None:
    """Where the top score and a likeliest class's can meet at a bounded risk. None if they could run off together."""
    t = problem.t
    if problem.is_score:
        is_given = bool(problem.size.is_Integer)
        return interval(t, 1 / problem.size if is_given else S.Zero, S.Half, (is_given, True))
    if ends(other)[1] is not oo:
        return None
    if total is not None:
        return interval(t, total / problem.size, oo, (True, False))
    return TRUE if ends(own)[0] is oo else None


def _has_kink(profile: Profile, where: Condition) -> bool:
    return any(Cell(profile.region, {profile.x: kink}).holds(where) for kink in slopes(profile).kinks)


def _falls_on(profile: Profile, where: Condition) -> bool:
    t, slope = profile.x, slopes(profile).least

    def falls(part: Cell) -> bool:
        return not part.holds(where) or part.holds(Less(slope.along(t, part), 0))

    return all(leaf.outcome for leaf in leaves(by_cases(falls, [t], Cell(profile.region))))


def _coupled_terms(problem: Problem) -> Iterator[Expr]:
    """The terms F(q_y, T) of a scoring rule that fall with q_y, where T holds sums of positive powers of all of q.

    Those sums stay away from 0. F and its slopes in T must be continuous up to q_y = 0 and 1.
    """
    loss, t = problem.loss, problem.t
    for term in Add.make_args(loss.body) if problem.is_score and not has_jumps(loss) else ():
        totals = [total for total in sorted(term.atoms(SumOver), key=str) if _is_power_sum(total, problem)]
        sums = {total: Symbol(f"#{n}") for n, total in enumerate(totals)}
        scalar = substitute(term, {Entry(loss.variable, loss.label): t, **sums})
        if not sums or t not in symbols_of(scalar) or scalar.has(Node, loss.label):
            continue
        region = problem.space.region
        for symbol in sums.values():
            region = region.within(symbol, S.Zero, oo)
        inside = region.within(t, *UNIT)
        scalar = smooth(scalar, inside)
        parts = scalar, *(derivative(scalar, symbol) for symbol in sums.values())
        is_continuous = all(limits.by_substitution(f, t, inside, end) is not None for f in parts for end in (-1, 1))
        if is_continuous and signs.known_sign(derivative(scalar, t), inside) == -1:
            yield term


def _is_power_sum(total: SumOver, problem: Problem) -> bool:
    base, power = total.body.as_base_exp()
    if (base, *total.args[2:]) != (Entry(problem.loss.variable, total.variable), TRUE, problem.size):
        return False
    return symbols_of(power) <= problem.parameters and signs.known_sign(power, problem.space.region) == 1
