"""A function of the entries and of a sum s of some or all of them is optimised first at a fixed s, and then over s.

That gives a formula if the first supremum is c(y) + s z(y) - Psi(s), for then g*(y) = c(y) + Psi*(z(y)). Nothing needs
to be convex in s.
"""

from dataclasses import replace

from sympy import Add, Basic, Expr, S, Symbol, Tuple, oo

from symfdiv.convex.convexity import graph
from symfdiv.convex.profile import Profile
from symfdiv.convex.reading import EmptyDomain
from symfdiv.convex.support import Support
from symfdiv.convex.trees import as_cases
from symfdiv.convex.vector.conjugate import solved
from symfdiv.convex.vector.problem import (
    Conjugate,
    Problem,
    changed,
    exactly,
    has_ties,
    plus,
    scalar_profile,
    without_sum,
)
from symfdiv.convex.writing import Written, written
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell, Leaf, by_cases, leaves
from symfdiv.exact.derivative import derivative
from symfdiv.exact.indexed import Atoms, Space, Vector, known_sign, normalised, tidy
from symfdiv.exact.indexed.normal import NOT_REAL, cancelled
from symfdiv.exact.region import symbols_of
from symfdiv.exact.tidying import shortest
from symfdiv.model.conditions import TRUE, And, Comparison, Equal, conjuncts
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Entry, Named
from symfdiv.model.result import step
from symfdiv.model.terms import rebuild, substitute, unname, write_out

RANK = 87
_MAX_GROUPED = 12
_MISSED = Conjugate(exactly(-oo), None, ())
"""The supremum over a plane that the domain misses."""


def rule(problem: Problem) -> Conjugate | None:
    s, z = problem.new("s r"), problem.new("z w")
    if (found := _whole_sum(problem, s) or _group_sum(problem, s)) is None:
        return None
    (total, parts), problem = found, problem.reserving(s, z)
    tree = by_cases(lambda cell: _at_total(problem, parts, Equal(total, s), cell), [s], problem.cell)
    stretches = [leaf for leaf in leaves(tree) if leaf.outcome is not _MISSED and s not in leaf.cell.values]
    if len(stretches) != 1:
        return None
    inner = stretches[0].outcome
    slope, offset = _linear_part(problem, stretches[0], s)
    heights = as_cases(tree, lambda leaf: _height(problem, leaf, offset + s * slope))
    psi = scalar_profile(heights, TRUE, s, problem.region).tidied()
    support = Support(graph(psi), z, psi.region)
    ties = has_ties(support) or any(leaf.outcome.ties for leaf in leaves(tree))
    best = None
    if inner.maximiser and not ties and not total.is_Add:  # for a group, the gradient of the value reads better
        best = _maximiser(problem, stretches[0], support, s, slope)
    text = "We first fix {}, and find {}, where {}. It remains to choose {}."
    opening = step("fixed sum", text, Equal(total, s), offset + s * z - written(psi).body, Equal(z, slope), s)
    value = _value(problem, support.value, slope, offset)
    return Conjugate(value, best, (opening, *inner.steps, *support.steps(s)), ties)


def _whole_sum(problem: Problem, s: Symbol) -> tuple[Expr, Tuple] | None:
    """The sum of all the entries, and the body and the conditions with s in its place."""
    parts = without_sum(problem, Tuple(problem.body, *problem.conditions), s)
    is_fixed = any(isinstance(part, Equal) and part.has(s) for part in parts)
    return None if is_fixed or not parts[0].has(s) else (problem.summed(problem.entry), parts)


def _group_sum(problem: Problem, s: Symbol) -> tuple[Expr, Tuple] | None:
    """The same for a group of entries that is always added up together, as in a nested entropy."""
    if not problem.is_short or problem.size > _MAX_GROUPED or not problem.conditions:
        return None
    whole = write_out(Tuple(problem.body, *problem.conditions), {})
    entries = {entry for entry in whole.atoms(Entry) if entry.args[0] == problem.x}
    groups = {frozenset(entries.intersection(part.args)) for part in whole[0].atoms(Add) if part != whole[0]}
    group = max((group for group in groups if 1 < len(group) < problem.size), key=_order, default=None)
    if group is None or any(other & group and not (other <= group or group <= other) for other in groups):
        return None

    def lumped(term: Basic) -> Basic:
        if term.is_Add and group <= set(term.args):
            return s + lumped(term - Add(*group))
        return rebuild(term, lumped)

    return Add(*group), lumped(whole)


def _order(group: frozenset[Expr]) -> tuple[int, list[str]]:
    return len(group), sorted(map(str, group))


def _space(problem: Problem, cell: Cell) -> Space:
    return Space.over(Vector(problem.y, problem.size), region=cell.region)


def _at_total(problem: Problem, parts: Tuple, plane: Comparison, cell: Cell) -> Conjugate:
    """The conjugate on the plane."""
    body, domain = substitute(Tuple(parts[0], And(*parts[1:], plane)), cell.values)
    conditions = [part for part in conjuncts(domain) if problem.x in symbols_of(part)]
    try:
        if not cell.holds(And(*(part for part in conjuncts(domain) if part not in conditions))) or body.has(*NOT_REAL):
            return _MISSED
        inner = replace(problem, body=body, conditions=tuple(conditions), cell=Cell(cell.region), is_nested=True)
        if (found := solved(inner)) is None:
            solved(replace(inner, body=S.Zero, index=None))  # the rules for a support function may find it empty
    except (EmptyDomain, NotReal):
        return _MISSED
    if found is None and cell.values and problem.is_convex:  # then one plane adds nothing to those beside it
        return _MISSED
    if found is None or (found.value.domain, found.assumptions) != (TRUE, TRUE) or found.value.total.has(oo):
        raise Undecided("the conjugate at a fixed sum has no formula")
    return found


def _linear_part(problem: Problem, leaf: Leaf[Conjugate], s: Symbol) -> tuple[Expr, Expr]:
    """z(y) and c(y)."""
    space = _space(problem, leaf.cell)
    atoms = Atoms(space)
    value = cancelled(normalised(leaf.outcome.value.total, space), space)
    scalar = atoms.hide(value).expand(log=False, power_exp=False)
    moving = Add(*(term for term in Add.make_args(scalar) if problem.y in symbols_of(atoms.show(term))))
    rate = derivative(moving, s)
    slope, offset = (tidy(atoms.show(part), space) for part in (rate, (moving - s * rate).expand()))
    if s in symbols_of(Tuple(slope, offset)):
        raise Undecided("the best value at a fixed sum is not linear in it")
    return slope, offset


def _height(problem: Problem, leaf: Leaf[Conjugate], linear: Expr) -> Expr:
    """Psi, on the leaf."""
    if leaf.outcome is _MISSED:
        return oo
    rest = substitute(linear, leaf.cell.values) - unname(leaf.outcome.value.total)
    if problem.y in symbols_of(rest := tidy(rest, _space(problem, leaf.cell))):
        raise Undecided("the best value at a fixed sum has no such form")
    return rest


def _value(problem: Problem, outer: Profile, slope: Expr, offset: Expr) -> Written:
    """c(y) + Psi*(z(y)). A positive factor of z goes into Psi*, so that it leaves the conditions."""
    z, space = outer.x, _space(problem, problem.cell)
    factor, core = slope.as_independent(problem.y, as_Add=False)
    if factor != 1 and known_sign(factor, space) == 1:
        outer, slope = Profile.of(lambda cell: outer.along(factor * z, cell), z, problem.cell).tidied(), core
    part = written(outer)
    if isinstance(part.domain, Equal):
        offset = tidy(substitute(offset, {slope: part.domain.rhs}), space)
    named = Named(z, slope) if Tuple(part.body, part.domain).count(z) > 2 else slope
    value = plus(changed(part, lambda term: substitute(term, {z: named})), offset)
    return replace(value, body=shortest(value.body, tidy(value.body, space)))


def _maximiser(problem: Problem, stretch: Leaf[Conjugate], support: Support, s: Symbol, slope: Expr) -> Written | None:
    """That on the plane of the best sum, if that sum is always inside its range."""
    best, inner = support.optimiser(), stretch.outcome.maximiser
    if inner is None or best.knots or best.pieces[0] in (oo, -oo, *stretch.cell.region.span(s)):
        return None
    at = substitute(written(best, None).total, {best.x: slope})
    found = changed(inner, lambda term: substitute(term, {s: at}))
    return replace(found, body=shortest(found.body, tidy(unname(found.body), _space(problem, problem.cell))))
