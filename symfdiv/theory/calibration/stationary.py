"""Choose scores first, and solve for the probabilities at which they are best.

Near given scores each loss is piecewise linear to first order. So the probabilities at which no direction lowers the
risk form a polytope. There the scores are best if the loss is convex, or if their risk equals the entropy.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice

from sympy import Add, Expr, Integer, Rational, S, Symbol, oo

from symfdiv.convex import polyhedral
from symfdiv.convex.reading import profile_of
from symfdiv.convex.vector.convexity import is_proved_convex
from symfdiv.exact import effort, signs
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell
from symfdiv.exact.derivative import derivative
from symfdiv.exact.digits import holds_at
from symfdiv.exact.indexed import Space
from symfdiv.exact.region import EVERYWHERE, symbols_of
from symfdiv.exact.tidying import tidy
from symfdiv.model.conditions import And, Comparison, Condition, Equal, conjuncts
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Abs, Extremum, Max, Node, Ranked
from symfdiv.model.result import Point
from symfdiv.model.sentence import say
from symfdiv.model.terms import coordinates, substitute
from symfdiv.theory.binary.scalars import restricted
from symfdiv.theory.calibration.costs import SHAPES, Costs, centre_of, mixed, posteriors
from symfdiv.theory.calibration.findings import STUCK, Failure
from symfdiv.theory.calibration.search import formula_of, value_at
from symfdiv.theory.calibration.written import WrittenLoss
from symfdiv.theory.entropy import entropy

_MAX_CLASSES, _MAX_DROPS = 6, 5
_EFFORT = 10_000
_DROP = 5
"""How far the first score lies below the others, in the second try."""


def by_stationary_scores(loss: Definition, costs: Costs) -> Failure | None:
    """Scores that tie on top, and probabilities at which they are best although one of those classes is wrong."""
    if costs.k > _MAX_CLASSES:
        return None
    table, total = WrittenLoss.of(loss, costs.k), Space.of(loss).vectors[0].total
    x, losses = table.scores, table.losses
    for scores in _tied_scores(loss, costs.k, total):
        at = Cell(values=dict(zip(x, scores, strict=True)))
        with suppress(Undecided, NotReal):
            if not at.holds(table.allowed):
                continue
            tangents = [_differential(one, at.values) for one in losses]
            for p in _stationary(tangents, x, And(*_directions(table.allowed, at))):
                wrong = [j for j in costs.wrong(p) if scores[j] == max(scores)]
                if wrong and _is_least(Add(*(w * at.smooth(one) for w, one in zip(p, losses, strict=True))), loss, p):
                    return Failure(p, wrong[0], say("the risk is least at {}, where that class ties on top", scores))
    return None


def _tied_scores(loss: Definition, k: int, total: Expr | None) -> Iterator[Point]:
    """All scores equal; and then all but the first, which is lower: by a plain amount, or as far as to a kink."""
    drop = Symbol("#drop")
    level = S.One if total is None else (total + drop) / k
    path = (level - drop, *[level] * (k - 1))
    yield (S.Zero if total is None else total / k,) * k
    kinks: list[Expr] = []
    with suppress(*STUCK), effort.at_most(_EFFORT):
        kinks = [knot for label in (1, 2) for knot in profile_of(restricted(loss, drop, path, label), Cell()).knots]
    drops = dict.fromkeys((Rational(1, k) if loss.kind is Kind.SCORE else Integer(_DROP), *kinks))
    for value in islice((value for value in drops if value.is_Rational and value > 0), _MAX_DROPS):
        yield tuple(substitute(entry, {drop: value}) for entry in path)


def _differential(term: Expr, at: Mapping[Symbol, Expr]) -> Expr:
    """The one-sided derivative at the point. The variables now stand for the direction."""
    if term in at or not symbols_of(term) & at.keys():
        return term if term in at else S.Zero
    point = Cell(values=at)
    if isinstance(term, Abs):
        return _differential(Max(term.args[0], -term.args[0]), at)
    if isinstance(term, Extremum | Ranked):
        parts, value = term.args[isinstance(term, Ranked) :], point.smooth(term)
        sides = [signs.compare(point.smooth(part), value, EVERYWHERE) for part in parts]
        tied = [_differential(part, at) for part, side in zip(parts, sides, strict=True) if not side]
        return Ranked(term.args[0] - sides.count(1), *tied) if isinstance(term, Ranked) else term.func(*tied)
    if isinstance(term, Node):
        raise Undecided("the loss may jump")
    stand_ins = {arg: Symbol(f"#{n}") for n, arg in enumerate(term.args) if symbols_of(arg)}
    outer = term.func(*(stand_ins.get(arg, arg) for arg in term.args))
    inner = Cell(values={symbol: point.smooth(arg) for arg, symbol in stand_ins.items()})
    rates = {arg: tidy(inner.smooth(derivative(outer, symbol)), EVERYWHERE) for arg, symbol in stand_ins.items()}
    return Add(*(rate * _differential(arg, at) for arg, rate in rates.items() if rate != 0))


def _directions(allowed: Condition, at: Cell) -> Iterator[Condition]:
    """The constraints that are tight at the point, to first order. One that is left out only asks more of the point."""
    for part in conjuncts(allowed):
        if isinstance(part, Comparison) and not signs.sign(at.smooth(part.lhs - part.rhs), EVERYWHERE):
            yield part.func(_differential(part.lhs - part.rhs, at.values), 0)


def _stationary(tangents: list[Expr], x: tuple[Symbol, ...], directions: Condition) -> Iterator[Point]:
    """Inner probabilities at which the expected tangent is at least 0 in every direction. Simple ones come first."""
    p = coordinates(Symbol("#p"), len(x))
    least = polyhedral.bayes_risk(tangents, x, directions, p)
    if least is None or least.body is -oo:
        return
    corners = [corner for corner, _ in polyhedral.corners(S.Zero, p, And(polyhedral.simplex(p), least.domain)) or ()]
    halfway = [mixed(centre_of(corners), corner, S.Half) for corner in corners]
    rounded = (_rounded(point, denominator) for denominator in (10, 20, 100, 1000) for point in halfway)
    for point in dict.fromkeys((*posteriors(len(x), SHAPES), *rounded, *halfway)):
        if min(point) > 0 and substitute(least.total, dict(zip(p, point, strict=True))) == 0:
            yield point


def _rounded(p: Point, denominator: int) -> Point:
    rest = [Rational(round(entry * denominator), denominator) for entry in p[1:]]
    return 1 - Add(*rest), *rest


def _is_least(risk: Expr, loss: Definition, p: Point) -> bool:
    """For the risk of stationary scores."""
    if is_proved_convex(loss, Cell()):
        return True
    known = formula_of(entropy, loss)
    return known is not None and holds_at(Equal(risk, value_at(known, p)), {})
