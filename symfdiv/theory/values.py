"""The value of a result at a point."""

from collections.abc import Callable, Mapping

from sympy import Expr, Integer, Symbol

from symfdiv.exact.digits import ExactScope, decimals, holds_at
from symfdiv.exact.region import is_infinite, symbols_of
from symfdiv.model.conditions import conjuncts
from symfdiv.model.definition import Definition
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.nodes import PARAMETER_K, K
from symfdiv.model.result import Form, Formula, Point, Setting
from symfdiv.model.sentence import say
from symfdiv.model.terms import substitute
from symfdiv.theory.priors import require_distribution

Place = dict[Symbol, Expr | Point]


def values_at(formula: Formula, point: Point, setting: Setting, digits: int) -> str | list[str]:
    shown = formula.shown
    for value in (*point, *(value for _, value in setting)):
        if is_infinite(value) or symbols_of(value):
            raise BadInput(say("a point is made of finite numbers, and {} is not one", value))
    place = _arguments(shown, point) | _parameters(formula, setting)
    if PARAMETER_K in place and PARAMETER_K not in shown.symbols:
        k = place.get(K, shown.classes or shown.length)
        if place[PARAMETER_K] != k:
            raise BadInput(say("the point is for {} = {}, and not {}", shown.size_name, k, place[PARAMETER_K]))
    for assumption in conjuncts(shown.assumptions):
        if symbols_of(assumption) <= set(place) and not holds_at(assumption, place):
            raise BadInput(say("the result assumes {}, which these values break", shown.assumptions))
    scope: Callable[[Mapping[Symbol, Expr | Point]], ExactScope] = ExactScope
    if formula.form is Form.VARIATIONAL:
        from symfdiv.convex import variational

        scope, digits = variational.scopes(), min(digits, variational.DIGITS)
    try:
        if shown.label is None:
            return decimals(formula.total, place, digits, scope=scope)[0]
        count = int(substitute(labels(shown), {K: place.get(K, K)}))
        return decimals(formula.total, place, digits, shown.label, count, scope)
    except Undecided:
        from symfdiv.theory.multiclass.boundary import limit_values

        if (found := limit_values(shown, place, digits)) is None:
            raise
        return found


def labels(shown: Definition) -> Expr:
    """How many values a result with a label has."""
    return Integer(2) if shown.size is None else shown.size


def _arguments(shown: Definition, point: Point) -> Place:
    first, *scalars = shown.arguments
    length = len(point) - len(scalars)
    entries, place = point[:length], Place(zip((argument.symbol for argument in scalars), point[length:], strict=False))
    size = Integer(2 if first.probability else 1) if first.size is None else first.size
    if first.probability and length == 1 and (size == 2 or size == K):
        entries = (entries[0], 1 - entries[0])
    if K in symbols_of(size):
        place[K] = len(entries) + K - size
        if place[K] < shown.least_size:
            raise BadInput(say("the point is too short: {} must be at least {}", shown.size_name, shown.least_size))
    elif len(entries) != size or length < 1:
        raise BadInput(
            say("the point has {} coordinates, but {} takes {}", len(point), shown.name, size + len(scalars))
        )
    if first.probability:
        require_distribution(entries, "probabilities")
    return place | {first.symbol: entries[0] if first.size is None else entries}


def _parameters(formula: Formula, setting: Setting) -> Place:
    shown, given = formula.shown, dict(setting)
    own = shown.symbols - set(shown.parameters)
    needed = (symbols_of(formula.total) | symbols_of(shown.body)) - own
    for symbol in given.keys() & own:
        raise BadInput(say("{} is no parameter: give the coordinates in order, without names", symbol))
    if missing := sorted(needed - given.keys(), key=str):
        raise BadInput(
            say("the point gives no value for {}", missing[0]), hint=say("end it with one, as in `{}=1/2`", missing[0])
        )
    return Place(given)
