"""Calibration of a piecewise-linear loss, decided exactly.

Where H is affine, the extra risk of a class is concave and at least 0, so its zeros make up faces of that cell. The
points at which the class is best form a convex set. So it is enough to look at the corners of the cells of H.
"""

from itertools import count, permutations

from sympy import Add, Expr, Rational, Symbol, oo

from symfdiv.convex import polyhedral
from symfdiv.model.conditions import TRUE, And, Condition
from symfdiv.model.definition import Definition
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.result import Point, step
from symfdiv.model.terms import coordinates, substitute
from symfdiv.theory.calibration.costs import SHAPES, Costs, mixed, posteriors, vertices
from symfdiv.theory.calibration.findings import Failure, Proof, reaches
from symfdiv.theory.calibration.strictness import is_symmetric
from symfdiv.theory.calibration.written import WrittenLoss


def decide(loss: Definition, p: Symbol, costs: Costs) -> Proof | Failure | None:
    """None unless the loss is piecewise linear."""
    table = WrittenLoss.of(loss, costs.k)
    if not polyhedral.is_piecewise_linear([*table.losses, table.allowed], table.scores):
        return None
    if failure := _at_one_point(table, costs):  # one small program often spares the work for all p
        return failure
    x = coordinates(p, costs.k)
    entropy = _solved(polyhedral.bayes_risk(table.losses, table.scores, table.allowed, x))
    is_alike = costs.is_like(Costs.zero_one(costs.k)) and all(
        is_symmetric(part, loss.size, frozenset({loss.label})) for part in (loss.body, loss.domain, loss.real)
    )
    classes = range(1 if is_alike else costs.k)
    risks = {j: _solved(polyhedral.bayes_risk(table.losses, table.scores, table.on_top(j), x)) for j in classes}
    corners = _corners(entropy, x)
    for point in (*posteriors(costs.k, SHAPES), *corners):
        at = dict(zip(x, point, strict=True))
        for j in (j for j in costs.wrong(point) if j in risks):
            if (least := substitute(risks[j].total, at)) == substitute(entropy.total, at):
                return Failure(point, j, reaches(least), entropy.steps)
    for j, risk in risks.items():
        if (risk.body is -oo or risk.domain != TRUE) and (far := _unbounded(risk.total, x, j, costs)):
            return Failure(far, j, reaches(-oo), entropy.steps)
    template = "With class {} on top, the least risk is {}."
    steps = [step("least risk", template, str(j + 1), risk.body) for j, risk in risks.items()]
    steps += [step("symmetry", "The other classes are alike.")] * is_alike
    text = "Where the entropy is affine, the extra risk is concave, so it vanishes only on faces of that cell. "
    text += "It is positive for each wrong decision at all {} corners of those cells, and so it is everywhere."
    return Proof((*entropy.steps, *steps, step("corners", text, str(len(corners)))), costs)


def _at_one_point(table: WrittenLoss, costs: Costs) -> Failure | None:
    p = next(posteriors(costs.k))
    risk = Add(*(weight * one for weight, one in zip(p, table.losses, strict=True)))

    def least(condition: Condition) -> Expr:
        return _solved(polyhedral.bayes_risk([risk], table.scores, condition, (Rational(1),))).total

    if (height := least(table.allowed)) is oo:
        raise BadInput("the domain is empty: no decision has a finite loss at every label")
    wrong = next((j for j in costs.wrong(p)[:2] if least(table.on_top(j)) == height), None)
    return None if wrong is None else Failure(p, wrong, reaches(height))


def _solved(found: polyhedral.Polyhedral | None) -> polyhedral.Polyhedral:
    if found is None:
        raise Undecided("the risk is not piecewise linear")
    return found


def _corners(entropy: polyhedral.Polyhedral, x: tuple[Symbol, ...]) -> list[Point]:
    """Those of the cells on which the entropy is finite and affine."""
    if entropy.body is -oo:
        return []
    found = polyhedral.corners(entropy.body, x, And(polyhedral.simplex(x), entropy.domain))
    if found is None:
        raise Undecided("the cells of the entropy were not found")
    return [corner for corner, _ in found]


def _unbounded(risk: Expr, x: Point, j: int, costs: Costs) -> Point | None:
    """A point at which j is wrong and its risk is -oo.

    The risk is finite on a closed convex set. Another class beats j on a half-space, whose corners lie on edges.
    """
    for other in range(costs.k):
        leads = {vertex: row[j] - row[other] for vertex, row in zip(vertices(costs.k), costs.rows, strict=True)}
        for start, end in (pair for pair in permutations(leads, 2) if leads[pair[0]] > 0):
            edge = end if leads[end] >= 0 else mixed(start, end, leads[start] / (leads[start] - leads[end]))
            for corner in (corner for corner in (start, edge) if _is_unbounded(risk, x, corner)):
                nearer = (mixed(corner, start, Rational(1, 2 * 10**n)) for n in count())
                return next(point for point in nearer if _is_unbounded(risk, x, point))
    return None


def _is_unbounded(risk: Expr, x: Point, point: Point) -> bool:
    if not all(entry.is_Rational for entry in point):
        raise Undecided("the risk is not bounded below, and the costs are not fractions")
    return substitute(risk, dict(zip(x, point, strict=True))) is -oo
