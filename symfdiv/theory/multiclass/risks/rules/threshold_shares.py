"""A loss with a threshold, as a scoring rule.

Take the threshold to be 0, and write g(a_j) = s q_j, with q in the simplex and g a monotone map onto the positive
numbers. If the threshold's equation gives s as a formula in q, the loss is a function of q alone.
"""

from collections.abc import Iterator

from sympy import Add, Expr, S, Symbol, log, oo

from symfdiv.convex.convexity import is_convex_profile
from symfdiv.convex.profile import Profile
from symfdiv.exact import indexed, normal, signs, solving
from symfdiv.exact.derivative import derivative
from symfdiv.exact.indexed import Atoms, Space, Vector
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.exact.region import Region, is_infinite, symbols_of
from symfdiv.model.conditions import TRUE, Equal
from symfdiv.model.nodes import Entry, ProdOver, Reduction, SumOver
from symfdiv.model.result import step
from symfdiv.model.terms import substitute
from symfdiv.theory.multiclass.risks.gauge import Gauge, gauged
from symfdiv.theory.multiclass.risks.problem import Problem, Solution
from symfdiv.theory.multiclass.risks.search import solutions
from symfdiv.theory.multiclass.risks.shapes import is_continuous_at, moves

RANK = 75
_SCALE, _VALUE = Symbol("#scale"), Symbol("#value")


def solve(problem: Problem) -> Solution | None:
    gauge = gauged(problem)
    if gauge is None or (summands := _summands(gauge)) is None:
        return None
    a, t, q = problem.loss.variable, problem.t, problem.symbol("q r")
    space = Space((Vector.simplex(q, problem.size),), problem.space.region.within(_SCALE, S.Zero, oo))
    for g, region in _maps(gauge, summands):
        inverse = solving.inverse(g, t, region, _VALUE)
        if inverse is None:
            continue

        def in_shares(term: Expr, inverse: Expr = inverse) -> Expr:
            put = with_entries(term, a, lambda entry: substitute(inverse, {_VALUE: _SCALE * Entry(q, entry.args[1])}))
            return indexed.normalised(put, space)

        if (scale := _scale(in_shares(gauge.gap), space)) is None:
            continue
        body = indexed.tidy(substitute(in_shares(gauge.rest - Entry(a, problem.loss.label)), {_SCALE: scale}), space)
        if (found := next(solutions(problem.as_score(q, body)), None)) is not None:
            share = Equal(substitute(g, {t: Entry(a, problem.i)}), indexed.tidy(scale, space) * Entry(q, problem.i))
            template = (
                "The scores that count are those with {} for some q in the simplex. In q the loss is the rule {}."
            )
            is_canonical = a not in symbols_of(gauge.rest) and _has_convex_threshold(summands)
            steps = (gauge.step, step("shares", template, share, body), *found.steps)
            return Solution(found.entropy, steps, is_canonical=is_canonical)
    return None


def _summands(gauge: Gauge) -> dict[Reduction, Profile] | None:
    """The term of each sum, and the logarithm of that of each product. None if the scores occur in another way."""
    problem, found = gauge.problem, {}
    a, parts = problem.loss.variable, gauge.gap + Symbol("#apart") * gauge.rest
    for node in parts.atoms(SumOver, ProdOver):
        term = substitute(node.body, {Entry(a, node.variable): problem.t})
        if node.args[2:] != (TRUE, problem.size) or symbols_of(term) & {a, node.variable}:
            return None
        found[node] = gauge.profile(term if isinstance(node, SumOver) else log(term))
    return None if a in symbols_of(substitute(parts, dict.fromkeys(found, _VALUE + 1))) else found


def _maps(gauge: Gauge, summands: dict[Reduction, Profile]) -> Iterator[tuple[Expr, Region]]:
    """Terms of the equation, and their slopes, that run through all positive numbers on the one curved piece.

    Below that piece every term must be constant. A score there gains by rising to the piece's lower end.
    """
    t, spans = gauge.problem.t, set()
    for profile in summands.values():
        curved = [n for n, piece in enumerate(profile.pieces) if t in symbols_of(piece)]
        if len(curved) != 1 or curved[0] > 1 or not all(map(is_infinite, profile.pieces[curved[0] + 1 :])):
            return
        if curved[0] and not is_infinite(profile.pieces[0]) and not is_continuous_at(profile, 0):
            return
        spans.add(profile.gaps[curved[0]])
    if (
        len(spans) != 1
        or signs.compare(gauge.floor, (region := spans.pop()).span(t)[0], gauge.problem.space.region) > 0
    ):
        return
    pieces = [p for node in sorted(summands, key=str) if gauge.gap.has(node) for p in summands[node].pieces if p.has(t)]
    for g in (*pieces, *(derivative(piece, t) for piece in pieces)):
        g = normal.cancelled(g * (signs.known_sign(g, region) or 0), region)
        if signs.known_sign(derivative(g, t), region) and solving.image(g, t, region) == (0, oo):
            yield g, region


def _scale(gap: Expr, space: Space) -> Expr | None:
    """The one positive zero of A s^m + B s^n."""
    atoms, weights = Atoms(space), dict[Expr, Expr]()
    scalar = atoms.hide(gap)
    if any(_SCALE in symbols_of(term) for term in atoms.terms.values()):
        return None
    for term in Add.make_args(scalar):
        power = normal.cancelled(_SCALE * derivative(term, _SCALE) / term, atoms.region)
        weights[power] = weights.get(power, S.Zero) + substitute(term, {_SCALE: S.One})
    if len(weights) != 2 or any(symbols_of(power) & {_SCALE, *atoms.terms} for power in weights):
        return None
    (m, first), (n, second) = weights.items()
    if signs.known_sign(-second / first, atoms.region) != 1 or not signs.sign(m - n, atoms.region):
        return None
    return atoms.show((-second / first) ** (1 / (m - n)))


def _has_convex_threshold(summands: dict[Reduction, Profile]) -> bool:
    """Whether the threshold is a convex function of the scores, as it is for one sum of rising convex terms."""
    return len(summands) == 1 and all(-1 not in moves(g) and is_convex_profile(g) for g in summands.values())
