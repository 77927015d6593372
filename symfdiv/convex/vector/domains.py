"""The domain of a function of a vector: whether it is convex, and whether allowing equality gives its closure.

Let W be the set of the weak conditions. If W is convex and one point meets the conditions as they were typed, then so
does the segment from that point to any other of W, but for isolated points, provided each gap is concave or analytic.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from sympy import Add, Basic, Expr, Integer, S, Symbol, log, oo

from symfdiv.convex.profile import interval
from symfdiv.convex.vector.curvature import euclidean_norm, has_convex_level
from symfdiv.convex.vector.samples import as_point, samples
from symfdiv.convex.vector.setting import Setting
from symfdiv.exact.indexed import Space, is_nonnegative, is_zero, known_sign, normalised
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.exact.indexed.normal import canonical
from symfdiv.exact.indexed.space import KINKS, LINE
from symfdiv.exact.region import between, symbols_of
from symfdiv.model.conditions import (
    TRUE,
    And,
    AtLeast,
    AtMost,
    Comparison,
    Condition,
    Equal,
    Greater,
    Less,
    Or,
    Unequal,
    conjuncts,
)
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import Undecided
from symfdiv.model.limits import MAX_WRITTEN_CLASSES
from symfdiv.model.nodes import Entry, ForAll, K, MaxOver, MinOver, Optimum, Reduction, Root, Sorted, SumOver
from symfdiv.model.sentence import say
from symfdiv.model.terms import rebuild, substitute, write_out

_SAMPLES = 24


def simplex(x: Symbol, j: Symbol, size: Expr) -> Condition:
    return And(ForAll(j, AtLeast(Entry(x, j), 0), size), Equal(SumOver(j, Entry(x, j), TRUE, size), 1))


def ambient_set(definition: Definition, j: Symbol) -> Condition:
    x, size = definition.variable, definition.size
    if definition.arguments[0].probability:
        return simplex(x, j, size)
    return ForAll(j, AtLeast(Entry(x, j), 0), size) if definition.kind is Kind.GENERATOR else TRUE


def natural_domain(definition: Definition, setting: Setting) -> Condition:
    """The typed domain, and the conditions for being real that it does not imply: closed, if that is proved right."""
    kept, is_closed = list(conjuncts(definition.domain)), is_dense(definition, setting)
    for part in filter(setting.moves, conjuncts(definition.real)):
        weak = weak_form(part)
        if not is_closed and weak != part and not holds_inside(part, setting.space):
            kept.append(part)
        elif not is_implied(weak, setting.given(*kept)):
            kept.append(_balanced(weak))
    return And(*kept)


def closed_domain(definition: Definition, setting: Setting) -> Condition:
    """The closure of the natural domain."""
    domain = natural_domain(definition, setting)
    if not is_dense(definition, setting):
        raise Undecided(say("the boundary of the set where {} was not found", domain))
    return weak_form(domain)


def _balanced(condition: Condition) -> Condition:
    """1 - x >= 0 as x <= 1."""
    if isinstance(condition, ForAll):
        return ForAll(condition.args[0], _balanced(condition.args[1]), condition.args[2])
    if not isinstance(condition, AtLeast) or condition.rhs != 0 or not condition.lhs.is_Add:
        return condition
    taken = -Add(*(term for term in condition.lhs.args if term.could_extract_minus_sign()))
    if taken == 0:
        return condition
    return AtLeast(condition.lhs + taken, taken) if taken.is_number else AtMost(taken, condition.lhs + taken)


def is_implied(condition: Condition, setting: Setting) -> bool:
    """Whether the facts evidently give the condition, which has its boundary."""
    if isinstance(condition, ForAll):
        return all(is_implied(part, setting.under(condition)) for part in conjuncts(condition.args[1]))
    if isinstance(condition, Or) and any(is_implied(part, setting) for part in condition.args if setting.moves(part)):
        return True
    if not isinstance(condition, Comparison):
        space = setting.space
        return condition == TRUE or canonical(condition, space) in {canonical(fact, space) for fact in setting.facts}
    gap = (condition.lhs - condition.rhs) * (-1 if isinstance(condition, AtMost) else 1)
    if isinstance(condition, Equal):
        known = (fact.lhs - fact.rhs for fact in setting.facts if isinstance(fact, Equal))
        return any(is_zero(gap - sign * other, setting.space) for other in (S.Zero, *known) for sign in (1, -1))
    lo = setting.span(gap)[0]
    return (lo is not -oo and is_nonnegative(lo, setting.space)) or is_nonnegative(gap, setting.space)


def weak_form(condition: Condition) -> Condition:
    """The condition with equality allowed. A comparison such as j != y, which filters indices, stays."""
    if not isinstance(condition, Comparison):
        return rebuild(condition, lambda arg: weak_form(arg) if isinstance(arg, Condition) else arg)
    if isinstance(condition, Unequal) and not condition.has(Entry, Sorted) and condition.rhs != 0:
        return condition
    weak = {Less: AtMost, Greater: AtLeast}.get(type(condition), type(condition))
    return TRUE if isinstance(condition, Unequal) else weak(*condition.args)


def convex_domain(condition: Condition, setting: Setting) -> Setting | None:
    """The setting with the conditions as facts, if each cuts a convex set out of the earlier ones."""
    waiting = list(filter(setting.moves, conjuncts(condition)))
    while waiting:
        done = next((part for part in waiting if _is_convex_set(part, setting)), None)
        if done is None:
            return None
        waiting.remove(done)
        setting = setting.given(done)
    return setting


def _is_convex_set(condition: Condition, setting: Setting) -> bool:
    if isinstance(condition, ForAll):
        return all(_is_convex_set(part, setting.under(condition)) for part in conjuncts(condition.args[1]))
    if not isinstance(condition, Comparison):
        moving = list(filter(setting.moves, condition.args))
        if len(moving) < 2 or isinstance(condition, And):
            return all(_is_convex_set(part, setting) for part in moving)
        return holds_inside(condition, setting.space) or (
            weak_form(condition) == condition and is_implied(condition, setting)
        )
    gap = condition.lhs - condition.rhs
    if isinstance(condition, Equal) or setting.is_affine(gap) and not isinstance(condition, Unequal):
        return setting.is_affine(gap)
    if holds_inside(condition, setting.space):
        return True
    if isinstance(condition, Unequal):  # a thin set that is left out comes back with the closure
        return not setting.moves(gap) or (0 in setting.span(gap) and _is_analytic(gap, setting))
    sense = 1 if condition.holds_for(-1) else -1
    if condition.holds_for(0) and any(euclidean_norm(-sense * gap, setting)):
        return True
    if is_nonnegative(-sense * gap, setting.space) and (condition.holds_for(0) or _is_analytic(gap, setting)):
        return True
    return has_convex_level(gap, sense, setting)


def is_dense(definition: Definition, setting: Setting) -> bool:
    """True is a proof that the domain's closure is its weak form.

    A formula that is real all over the inside of its ambient set is closed there first, as 0 log 0 is.
    """
    real = (part for part in conjuncts(definition.real) if not holds_inside(part, setting.space))
    stated = And(*filter(setting.moves, (*conjuncts(definition.domain), *real)))
    if weak_form(stated) == stated:
        return True
    return _is_dense(ForAll(definition.label, stated, definition.length) if definition.label else stated, setting)


@lru_cache(maxsize=500)
def _is_dense(stated: Condition, setting: Setting) -> bool:
    if holds_inside(stated, setting.space):
        return True
    with suppress(Undecided):
        inside = convex_domain(weak_form(stated), setting)
        if inside is not None and _is_thin(stated, inside):
            return any(_is_met(condition, setting.space) for condition in _at_points(stated, inside))
    return False


def has_inner_point(setting: Setting) -> bool:
    """True is a proof that some point meets the facts strictly inside the bounds on its entries.

    Otherwise they may hold it on a face, as p_1 + p_2 >= 1 does, and what is true inside says nothing about it.
    """
    space, vector, i = setting.space, setting.space.vectors[0], Symbol("@each")
    if (vector.lo, vector.hi) == LINE and not space.entries:
        return True
    inside = ForAll(i, interval(Entry(vector.symbol, i), vector.lo, vector.hi), vector.size)
    stated = And(inside, *(interval(x, *bounds) for x, bounds in space.entries), *filter(setting.moves, setting.facts))
    for label in symbols_of(stated) - {K, *setting.variables, *(span[0] for span in space.region.spans)}:
        stated = ForAll(label, stated, vector.size)
    with suppress(Undecided):
        return any(_is_met(condition, space) for condition in _at_points(stated, setting))
    return False


def _is_thin(condition: Basic, setting: Setting) -> bool:
    """Whether each strict comparison that holds at one end of a segment is tied at isolated points of it only."""
    if not isinstance(condition, Comparison):
        inner = setting.under(condition) if isinstance(condition, ForAll) else setting
        parts = [part for part in condition.args if isinstance(part, Condition) and setting.moves(part)]
        return not (isinstance(condition, Or) and len(parts) > 1) and all(_is_thin(part, inner) for part in parts)
    gap = condition.lhs - condition.rhs
    if condition.holds_for(0) or _is_analytic(gap, setting):
        return True
    return not isinstance(condition, Unequal) and has_convex_level(gap, 1 if condition.holds_for(-1) else -1, setting)


def _is_analytic(term: Basic, setting: Setting) -> bool:
    """Along a segment, but for poles. A root of a sum of squares is not: sqrt(x^2) has a kink."""
    if not setting.moves(term):
        return True
    if isinstance(term, (*KINKS, MaxOver, MinOver, Sorted, Root, Optimum, Condition)):
        return False
    is_cut = isinstance(term, log) or (term.is_Pow and not term.exp.is_Integer)
    if is_cut and not setting.is_affine(term.args[0]) and known_sign(term.args[0], setting.space) != 1:
        return False
    inner = setting.under(term) if isinstance(term, Reduction) else setting
    return all(_is_analytic(arg, inner) for arg in term.args)


def _at_points(stated: Condition, setting: Setting) -> Iterator[Condition]:
    """The conditions, with those of the ambient set, at some simple points."""
    space, vector = setting.space, setting.space.vectors[0]
    x, size, total, i = vector.symbol, vector.size, vector.total, Symbol("@each")
    bounds = TRUE if vector.lo is -oo else Less(vector.lo, Entry(x, i))
    stated = substitute(And(ForAll(i, bounds, size), stated), dict.fromkeys(setting.variables - {x}, S.One))
    is_short = size.is_Integer and size <= MAX_WRITTEN_CLASSES
    levels = (between(vector.lo, vector.hi), S.One, 1 / (2 * size), S.NegativeOne) if total is None else (total / size,)
    for level in levels:
        if is_short:
            yield write_out(stated, {x: (level,) * int(size)})
        else:
            yield with_entries(stated, x, lambda _, level=level: level)  # type: ignore[misc]
    if not is_short:
        return
    own = {entry: between(*space.bounds(entry)) for entry, _ in space.entries}
    rest = levels[0] if total is None else (total - Add(*own.values())) / max(1, size - len(own))
    points = [tuple(own.get(Entry(x, n + 1), rest) for n in range(int(size)))]
    for point in (*points, *map(as_point, samples(vector, _SAMPLES))):
        if total is None or (Add(*point) - total).expand() == 0:
            yield write_out(stated, {x: point})


def _is_met(condition: Condition, space: Space) -> bool:
    """For every whole k: at the least one, and above that."""
    region, least = space.region, space.region.span(K)[0] + 1
    if K not in symbols_of(condition) or not isinstance(least, Integer):
        return holds_inside(condition, space)
    first = holds_inside(substitute(condition, {K: least}), Space((), region.at(K, least)))
    return first and holds_inside(condition, replace(space, region=region.within(K, least, oo)))


def holds_inside(condition: Condition, space: Space) -> bool:
    """Evidently, at every inner point of the space."""
    if isinstance(condition, ForAll):
        return holds_inside(condition.args[1], space.with_index(condition.args[0]))
    if not isinstance(condition, Comparison):
        return (any if isinstance(condition, Or) else all)(holds_inside(part, space) for part in condition.args)
    gap: Expr = condition.lhs - condition.rhs
    sign = known_sign(gap, space)
    sign = known_sign(normalised(gap, space), space) if sign is None and gap.has(Reduction) else sign
    return sign is not None and condition.holds_for(sign)
