"""g(x) = s f(u/s), where s >= 0 is one entry of x and u the others: every positively homogeneous function is one.

Its conjugate is 0 where y_s + f*(y_u) <= 0, and oo elsewhere. On the simplex it is the least t for which y - t is in
that set. The entropy of a generator f is of this kind.
"""

from dataclasses import replace

from sympy import Basic, Expr, S, Symbol, Tuple, oo

from symfdiv.convex.reading import EmptyDomain
from symfdiv.convex.vector.conjugate import solved
from symfdiv.convex.vector.domains import convex_domain, weak_form
from symfdiv.convex.vector.problem import (
    Conjugate,
    Problem,
    budget,
    changed,
    exactly,
    flattened,
    in_duals,
    part_of,
    without_sum,
)
from symfdiv.convex.vector.symmetry import ANY_DEGREE, degree_of
from symfdiv.convex.writing import Written
from symfdiv.exact.indexed import Space, Vector, normalised, tidy
from symfdiv.exact.indexed.entries import with_entries, with_last
from symfdiv.exact.indexed.jumps import is_continuous
from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import FALSE, TRUE, And, AtMost, Equal, Less
from symfdiv.model.nodes import (
    Cases,
    Entry,
    ForAll,
    K,
    Max,
    MaxOver,
    Optimum,
    Root,
    SumOver,
)
from symfdiv.model.result import step
from symfdiv.model.terms import substitute

RANK = 60
_MASS = Symbol("@mass")


def rule(problem: Problem) -> Conjugate | None:
    x, t = problem.x, problem.new("t tau")
    conditions = [condition for condition in problem.conditions if budget(problem, condition) != (1, 0)]
    on_simplex = len(conditions) < len(problem.conditions)
    constant, body = problem.body.as_independent(x, as_Add=True)
    if problem.size == 1 or degree_of(And(*conditions), x) is None:
        return None
    if degree_of(body, x) not in (1, ANY_DEGREE):
        if not (on_simplex and problem.size == K and body.has(Entry(x, K))):
            return None
        # On the simplex, any function is its own perspective.
        body = _MASS * with_entries(body, x, lambda entry: entry / _MASS)
    setting = problem.ambient
    if not is_continuous(problem.body, setting.space) or convex_domain(weak_form(And(*conditions)), setting) is None:
        return None  # a point with s = 0 might do better than all those near it
    cone = replace(problem.reserving(t), body=body, conditions=tuple(conditions))
    places = [S(n) for n in range(int(problem.size), 0, -1)] if problem.is_short else [K][: problem.size == K]
    positive = [place for place in places if _is_signed(cone, place)]
    if on_simplex and not (positive == places if problem.is_short else _is_signed(cone, problem.j)):
        return None
    for place in positive[:3]:
        try:
            found = (_short_section if problem.is_short else _section)(cone, place)
        except EmptyDomain:
            continue
        if found is None or found.value.total.has(Optimum) or (on_simplex and found.value.body.has(Root)):
            continue
        text = "The function is positively homogeneous, so it is the perspective of its section at {}. "
        opening = step("perspective", text + "We take that section's conjugate.", Equal(Entry(x, place), 1))
        found = found.after(opening)
        if not on_simplex:
            return _free(problem, found, place, constant)
        if answer := _on_simplex(problem, found, place, constant, t):
            return answer
    return None


def _is_signed(problem: Problem, place: Expr) -> bool:
    return bool(problem.setting.space.bounds(Entry(problem.x, place))[0] == 0)


def _short_section(problem: Problem, place: Expr) -> Conjugate | None:
    """f*, in the entries of y. The maximiser is (u, 1)."""
    n, (body, conditions) = int(place) - 1, problem.written_out
    variables, duals = list(problem.variables), problem.duals
    body, domain = substitute(Tuple(body, And(*conditions)), {variables.pop(n): S.One})
    part = part_of(problem, body, list(flattened(domain)), variables)
    if domain == FALSE or (found := solved(part)) is None:
        return None
    value, entries = in_duals(part, found, duals[:n] + duals[n + 1 :])
    best = exactly(problem.by_index([*entries[:n], S.One, *entries[n:]])) if entries else None
    return replace(found, value=value, maximiser=best)


def _section(problem: Problem, place: Expr) -> Conjugate | None:
    """The same for a symbolic length, at the last entry."""
    x, whole = problem.x, Tuple(problem.body, And(*problem.conditions))
    body, domain = with_last(whole, x, place, lambda index: Entry(x, index), S.One)
    if body.has(_MASS):
        space = Space.over(Vector(x, place - 1, S.Zero), region=problem.region.within(_MASS, S.Zero, oo))
        mass = 1 + SumOver(problem.j, problem.entry, TRUE, place - 1)
        body = without_sum(replace(problem, size=place - 1), normalised(body, space), _MASS - 1)
        body = substitute(tidy(body, space), {_MASS: mass})
    found = solved(replace(problem, size=place - 1, body=body, conditions=tuple(flattened(domain)), sortable=False))
    if found is None or found.maximiser is None:
        return found
    return replace(found, maximiser=exactly(Cases(1, Equal(problem.index, place), found.maximiser.total)))


def _free(problem: Problem, section: Conjugate, place: Expr, constant: Expr) -> Conjugate:
    own, part = Entry(problem.y, place), section.value
    domain = And(part.domain, AtMost(own + part.body, 0))
    value = Written(-constant, domain, Cases(-constant, AtMost(own + part.total, 0), oo))
    closing = step("indicator", "The objective scales with the point, so it is unbounded unless {}.", domain)
    return Conjugate(value, problem.at_index(S.Zero), (*section.steps, closing), ties=True)


def _on_simplex(problem: Problem, section: Conjugate, place: Expr, constant: Expr, t: Symbol) -> Conjugate | None:
    def shifted(term: Basic, by: Expr) -> Basic:
        return with_entries(term, problem.y, lambda entry: entry - by)

    walls, is_open, own = [], True, Entry(problem.y, place)
    for condition in flattened(section.value.domain):
        bound = condition.args[1] if isinstance(condition, ForAll) else condition
        wall = shifted(bound.lhs - bound.rhs, t) + t if isinstance(bound, Less | AtMost) else t
        if t in symbols_of(wall):
            return None
        walls.append(MaxOver(condition.args[0], wall, TRUE, condition.args[2]) if bound is not condition else wall)
        is_open &= isinstance(bound, Less)
    wall = Max(*walls)

    def least(conjugate: Expr) -> Expr:
        root = Root(t, shifted(conjugate, t), t - own, wall, oo)
        return root if is_open else Cases(wall, AtMost(shifted(conjugate, wall), wall - own), root)

    value = Written(least(section.value.body) - constant, TRUE, least(section.value.total) - constant)
    best = None
    if section.maximiser and is_open and not section.ties:
        ray = changed(section.maximiser, lambda term: shifted(term, least(section.value.total))).total
        best = exactly(ray / SumOver(problem.j, substitute(ray, {problem.index: problem.j}), TRUE, problem.size))
    text = "On the simplex the conjugate is the least {} with {}. The left side never rises with {}; the right does."
    closing = step("threshold", text, t, AtMost(shifted(section.value.body, t), t - own), t)
    return Conjugate(value, best, (*section.steps, closing))
