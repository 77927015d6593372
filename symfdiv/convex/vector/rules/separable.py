"""g(x) = c + sum_j h_j(x_j), alone or under one condition on sum_j x_j.

Alone, g*(y) = sum_j h_j*(y_j) - c. Where the sum must be b and each h_j is convex, g*(y) is the least value of
b t + sum_j h_j*(y_j - t) - c, which is reached where the maximisers (h_j*)'(y_j - t) sum to b.
"""

from dataclasses import replace

from sympy import Expr, S, Symbol, Tuple, log, oo

from symfdiv.convex.convexity import is_convex_profile
from symfdiv.convex.profile import Profile
from symfdiv.convex.reading import EmptyDomain
from symfdiv.convex.support import Support
from symfdiv.convex.vector.entrywise.family import each
from symfdiv.convex.vector.entrywise.kinks import least_at_kinks, shortest_at_kinks
from symfdiv.convex.vector.entrywise.separable import Separable, by_first_reading, end_of
from symfdiv.convex.vector.entrywise.threshold import Growth, growth, is_continuous, spelling, threshold
from symfdiv.convex.vector.problem import (
    Conjugate,
    Problem,
    budget,
    exactly,
    has_ties,
    plus,
    scalar_profile,
    sorted_conditions,
    without_sum,
)
from symfdiv.convex.writing import Written, written
from symfdiv.exact import signs
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell
from symfdiv.exact.region import Split, is_infinite, symbols_of
from symfdiv.exact.tidying import cost, tidy
from symfdiv.model.conditions import FALSE, TRUE, And, AtLeast, AtMost, Condition, Equal, Greater, Less
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Cases, Max, Min, Named, Node, Root
from symfdiv.model.result import Step, step
from symfdiv.model.terms import substitute

RANK = 30
_REACHES = {(1, True): AtLeast, (1, False): Greater, (-1, True): AtMost, (-1, False): Less}


def rule(problem: Problem) -> Conjugate | None:
    v, z, t = problem.new("x v s"), problem.new("z w"), problem.new("t tau")
    problem = problem.reserving(v, z, t)
    own, others = sorted_conditions(problem, v)
    budgets = {condition: limit for condition in others if (limit := budget(problem, condition))}
    others = [condition for condition in others if condition not in budgets]
    fixing = next((condition for condition, (_, side) in budgets.items() if not side), None)
    body = problem.body
    if fixing is not None:  # the sum is a constant, in the body and in its other bounds
        body, *bounds = without_sum(problem, Tuple(body, *(budgets.keys() - {fixing})), budgets[fixing][0])
        budgets = {fixing: budgets[fixing]} if problem.cell.holds(And(*bounds)) else budgets
    if len(budgets) > 1:
        return None
    limit = next(iter(budgets.values()), None)
    is_strict = not all(bound.holds_for(0) for bound in budgets)

    def solve(g: Separable) -> Conjugate | None:
        return _free(g) if limit is None else _coupled(replace(g, is_strict=is_strict), *limit, t)

    return by_first_reading(solve, problem, body, own, others, v, z)


def best_by_entries(problem: Problem) -> Written | None:
    """If nothing couples the entries, each has a best value, perhaps infinite, outside the conjugate's domain too."""
    found = None if sorted_conditions(problem, problem.new("x v s"))[1] or problem.has_signed_power else rule(problem)
    return found.maximiser if found else None


def _free(g: Separable) -> Conjugate:
    family, supports = g.family, g.supports
    parts = each(lambda support: written(support.value), supports)
    body, total = (family.sum([getattr(part, name) for part in parts]) - g.constant for name in ("body", "total"))
    if any(part.body is oo for part in parts):
        body = total = oo
    value, best = Written(body, family.every([part.domain for part in parts]), total), None
    if family.problem.index is not None:
        entries = each(lambda support: written(support.optimiser(), None), supports)
        shown = each(lambda support: spelling(support.optimiser()), supports)
        best = Written(family.entry([e.body for e in shown]), TRUE, family.entry([e.total for e in entries]))
    last = step("separable sum", "Each entry is optimised alone, so the conjugate is the sum of these.")
    return Conjugate(value, best, (*g.steps(), last), any(map(has_ties, supports)))


def _coupled(g: Separable, level: Expr, side: int, t: Symbol) -> Conjugate | None:
    """The entries sum to the level (side 0), to at most that (-1), or to at least that (1)."""
    if not all(map(_is_convex, g.profiles)) and side <= 0 and all(end_of(h, -1) == 0 for h in g.profiles):
        g = replace(g, profiles=each(lambda h: _changed(g, h, S.Zero, AtMost(g.v, level)), g.profiles))
    if not all(map(_is_convex, g.profiles)):
        return None
    g = g if side else _tilted(g, level)
    assumptions, slack = [], FALSE
    for way in (side,) if side else (-1, 1):  # the entries must be able to reach the level
        if (room := g.room(level, way)) is None:
            attained = all(g.family.z not in symbols_of(u.pieces[-(way > 0)]) for u in g.slopes)
            assumptions.append(_REACHES[way, attained and _is_closed_at(g, way)](g.reach(way), level))
        elif room < 0:
            raise EmptyDomain
        elif room == 0:
            return _single_point(g, way)
    if side:  # an inequality is idle if they cannot break it
        if (room := g.room(level, -side)) is None:
            slack = _REACHES[side, True](g.reach(-side), level)
        elif room <= 0:
            return _free(g)
    found = _by_multiplier(g, level, side, t, slack)
    return found and replace(found, assumptions=And(*assumptions))


def _tilted(g: Separable, level: Expr) -> Separable:
    """A multiple of a fixed sum is a constant. The one that puts the first kink at 0 may give a shorter formula."""
    knot = g.family.common([support.value.knots[0] if support.value.knots else S.Zero for support in g.supports])
    if not knot or g.supports[0].value.pieces[0] is oo:
        return g
    profiles = each(lambda h: _changed(g, h, -knot * g.v, TRUE), g.profiles)
    terms = [Tuple(value - knot * g.v, domain) for value, domain in g.terms]
    other = replace(g, constant=g.constant + knot * level, profiles=profiles, terms=terms)
    return other if _length(other.supports) <= _length(g.supports) else g


def _by_multiplier(g: Separable, level: Expr, side: int, t: Symbol, slack: Condition) -> Conjugate | None:
    """Where `slack` holds, the condition on the sum is idle."""
    family, problem = g.family, g.family.problem
    text = "The terms are convex, so with a multiplier {} for the sum the conjugate is the least value of {}."
    steps = (*g.steps(), step("Lagrange duality", text, t, g.dual(level, t).body))
    if not all(map(is_continuous, g.slopes)):
        if side or (found := least_at_kinks(family, g.supports, level, t)) is None:
            return None
        best = None if problem.index is None else shortest_at_kinks(family, g.supports, level, t)
        return Conjugate(plus(found, -g.constant), best, steps, ties=True)
    if not side and (shape := growth(family, g.slopes)):
        return _exponential(g, shape, level, steps)
    root, solving = threshold(family, g.slopes, level, t)
    steps += (step("first-order condition", "It is least where the maximisers sum to {}.", level), solving)
    if isinstance(root, Root) and not any(map(is_infinite, root.bracket)):
        value = None if side else _between_walls(g, level, root)
        return None if value is None else Conjugate(value, g.maximiser(root), steps)
    at = Cases(0, slack, (Max if side < 0 else Min)(0, root)) if side else root
    if not isinstance(root, Root):
        at = Named(t, at)
    elif side:
        at = Named(problem.new("lambda mu"), at)
    dual, domain = g.dual(level, at), _walls(g, side)
    return Conjugate(Written(dual.body, domain, Cases(dual.total, domain, oo)), g.maximiser(at), steps)


def _between_walls(g: Separable, level: Expr, root: Root) -> Written | None:
    """If the scores are bounded on both sides, the conjugate is finite only where they leave the multiplier room."""
    values = (support.value for support in g.supports)
    is_open = any(value.pieces[end] is oo and value.values[end] is oo for value in values for end in (0, -1))
    if is_open and not g.family.is_shared:
        return None
    domain, at = (Less if is_open else AtMost)(*root.bracket), Cases(root.bracket[0], Equal(*root.bracket), root)
    return Written(g.dual(level, root).body, domain, Cases(g.dual(level, at).total, domain, oo))


def _walls(g: Separable, side: int) -> Condition:
    """Under an inequality the multiplier has a sign, so it cannot bring a score back from beyond one of its ends."""
    end, tests = -(side > 0), []
    for value in (support.value for support in g.supports):
        is_walled = bool(side) and value.pieces[end] is oo
        tests.append(_REACHES[-side, value.values[end] is not oo](g.family.z, value.knots[end]) if is_walled else TRUE)
    return g.family.every(tests)


def _length(supports: list[Support]) -> float:
    """Of the curved pieces, with a knot counted as it stands in a hinge."""
    value = supports[0].value
    return sum(map(cost, (*value.pieces[1:], value.knots[0])))


def _is_convex(h: Profile) -> bool:
    try:
        return is_convex_profile(h)
    except Split:
        raise
    except Undecided:
        return False


def _changed(g: Separable, h: Profile, term: Expr, condition: Condition) -> Profile:
    return scalar_profile(written(h).total + term, condition, g.v, h.region).tidied()


def _corner(g: Separable, way: int) -> list[Expr]:
    """The terms as typed, with all entries at that end. A domain of one point has no inside to take limits from."""
    cell, values = Cell(g.family.region), []
    for term, h in zip(g.terms, g.profiles, strict=True):
        value, domain = substitute(term, {g.v: end_of(h, way)})
        try:
            value = cell.smooth(value)
            values.append(value if cell.holds(domain) and not g.is_strict else oo)
        except NotReal:
            values.append(oo if g.is_strict else h.at(end_of(h, way)))
    return values


def _is_closed_at(g: Separable, way: int) -> bool:
    pairs = zip(_corner(g, way), g.profiles, strict=True)
    return not any(signs.compare(value, h.at(end_of(h, way)), g.family.region) for value, h in pairs)


def _single_point(g: Separable, way: int) -> Conjugate:
    family, ends, values = g.family, [end_of(h, way) for h in g.profiles], _corner(g, way)
    if oo in values:
        raise EmptyDomain
    value = family.sum([family.z * end for end in ends]) - family.constant_sum(values) - g.constant
    only = step("single point", "The bounds on the entries leave one point with that sum, so the conjugate is affine.")
    return Conjugate(exactly(value), exactly(family.entry(ends)) if family.problem.index else None, (only,))


def _exponential(g: Separable, shape: Growth, level: Expr, steps: tuple[Step, ...]) -> Conjugate:
    """Here h* is T u plus a constant, so its sum at the threshold is known."""
    family, scale, z = g.family, shape.temperature, g.family.z
    terms = shape.terms(z)
    partition = family.sum(terms)
    pieces = [support.value.pieces[0] for support in g.supports]
    rest = [substitute(h - scale * shape.factor * term, {z: S.Zero}) for h, term in zip(pieces, terms, strict=True)]
    constant = family.constant_sum([tidy(part, family.region) for part in rest]) - g.constant
    constant += level * scale * (1 + log(shape.factor / level))
    value = level * scale * log(partition) + (constant if constant.has(Node) else tidy(constant, family.region))
    text = "The maximisers are proportional to {} and sum to {}, which fixes the multiplier. The value is {}."
    closing = step("exponential threshold", text, Tuple(*family.placed(terms)), level, value)
    best = exactly(level * family.entry(terms) / partition) if family.problem.index else None
    return Conjugate(exactly(value), best, (*steps, closing))
