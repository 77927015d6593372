"""g(x) = x'Qx/2 + <c, x> + d for a fixed length, alone or on a polyhedron.

Alone, completing the squares makes it a separable sum. On a polyhedron the Karush-Kuhn-Tucker conditions are linear
once the tight constraints are known, so the conjugate has one case for each choice of those.
"""

from collections.abc import Iterator
from itertools import combinations
from math import comb

from sympy import Add, Expr, Matrix, Mul, S, Symbol, oo, zeros
from sympy.polys.matrices import DomainMatrix

from symfdiv.convex import polyhedral
from symfdiv.convex.reading import EmptyDomain
from symfdiv.convex.vector.linear import affine_form, compared, dot, hessian_of, squares_of
from symfdiv.convex.vector.problem import Conjugate, Problem, exactly
from symfdiv.exact.region import Region, symbols_of
from symfdiv.exact.tidying import shortest, tidy
from symfdiv.model.conditions import FALSE, TRUE, And, AtLeast, Comparison, Condition, Equal, Unequal
from symfdiv.model.nodes import Cases
from symfdiv.model.result import step
from symfdiv.model.terms import coordinates, substitute

RANK = 35
_MAX_SIZE, _MAX_CASES = 12, 130


def rule(problem: Problem) -> Conjugate | None:
    if not problem.is_short or problem.size > _MAX_SIZE:
        return None
    variables, (body, conditions) = problem.variables, problem.written_out
    if (hessian := hessian_of(body, variables)) is None:
        return None
    origin, duals = dict.fromkeys(variables, S.Zero), coordinates(problem.y, len(variables))
    pull = Matrix([y - substitute(body.diff(x), origin) for x, y in zip(variables, duals, strict=True)])
    if conditions:
        return _on_polyhedron(problem, hessian, pull, substitute(body, origin), duals)
    return _free(problem, hessian, pull, substitute(body, origin), duals)


def _free(problem: Problem, hessian: Matrix, pull: Matrix, constant: Expr, duals: tuple[Symbol, ...]) -> Conjugate:
    region, entries = problem.region, dict(zip(duals, problem.duals, strict=True))
    squares = squares_of(hessian, pull, region)
    if squares is None:
        text = "The quadratic form is negative in some direction, along which the objective is unbounded."
        return Conjugate(exactly(oo), None, (step("quadratic form", text),))
    value = Add(*(form**2 / (2 * pivot) for pivot, form in squares if pivot)).expand()
    short = tidy(value, region)
    is_ragged = short.is_Add and any(factor.is_Add for term in short.args for factor in Mul.make_args(term))
    value = value if is_ragged and symbols_of(value) <= set(duals) else short
    domain = And(*(compared(Equal, form) for pivot, form in squares if not pivot))
    best = None
    if problem.index is not None and (domain == TRUE or all(entry.is_Rational for entry in hessian)):
        solution = (hessian.inv() if domain == TRUE else hessian.pinv()) * pull
        best = exactly(problem.by_index([substitute(tidy(entry, region), entries) for entry in solution]))
    text = "Completing the squares gives the pivots {}. None is negative, and each 0 confines {} to a hyperplane."
    steps = (step("quadratic form", text, tuple(pivot for pivot, _ in squares), problem.y),)
    return Conjugate(
        exactly(substitute(value - constant, entries), substitute(domain, entries)), best, steps, domain != TRUE
    )


def _on_polyhedron(
    problem: Problem, hessian: Matrix, pull: Matrix, constant: Expr, duals: tuple[Symbol, ...]
) -> Conjugate | None:
    variables, conditions, size = problem.variables, problem.written_out[1], hessian.rows
    equalities, sides = list[list[Expr]](), list[list[Expr]]()
    for condition in conditions:
        if not isinstance(condition, Comparison) or isinstance(condition, Unequal):
            return None
        gap = (condition.lhs - condition.rhs) * (-1 if condition.holds_for(1) else 1)
        form = affine_form(gap, variables)
        if form is None or not all(entry.is_Rational for entry in (*form, *hessian)):
            return None
        (equalities if isinstance(condition, Equal) else sides).append(form)
    along = Matrix([form[:-1] for form in equalities] or [[0] * size]).nullspace()
    if not along or len(along) + len(equalities) != size:
        return None
    basis = Matrix.hstack(*along)
    squares = squares_of(basis.T * hessian * basis, zeros(len(along), 1), Region())
    support = polyhedral.conjugate(S.Zero, variables, And(*conditions), duals)
    choices = [comb(len(sides), n) for n in range(len(along) + 1)]
    if squares is None or support is None or sum(choices) > _MAX_CASES:
        return None
    if support.body is -oo:
        raise EmptyDomain
    is_strict, entries = all(pivot for pivot, _ in squares), dict(zip(duals, problem.duals, strict=True))
    cases = [case for case in _faces(hessian, pull, equalities, sides, len(along)) if case[1] != FALSE]
    if not cases:
        return None

    def joined(values: list[Expr]) -> Expr:
        parts = [part for value, (_, holds) in zip(values, cases, strict=True) for part in (value, holds)]
        return substitute(Cases(*parts[:-1]) if is_strict or support.domain == TRUE else Cases(*parts, oo), entries)

    heights = [(dot(pull, x) - dot(x, hessian * x) / 2 - constant).expand() for x, _ in cases]
    value = joined([_spelled(height, duals, problem.region) for height in heights])
    best = exactly(joined([problem.by_index(list(x)) for x, _ in cases])) if problem.index and is_strict else None
    text = "The function is a convex quadratic on a polyhedron. For each of {} sets of tight constraints, the "
    text += "Karush-Kuhn-Tucker conditions give an affine maximiser, "
    text += "which is right where it is feasible and no multiplier is negative."
    return Conjugate(exactly(value), best, (step("quadratic program", text, str(len(cases))),), not is_strict)


def _spelled(height: Expr, duals: tuple[Symbol, ...], region: Region) -> Expr:
    """A convex quadratic at its shortest, which is often as squares of differences and a linear part."""
    hessian = Matrix([[height.diff(u, v) for u in duals] for v in duals])
    squares = squares_of(hessian, hessian * Matrix(duals), region) or []
    curved = Add(*((form**2 / (2 * pivot)).factor() for pivot, form in squares if pivot))
    return shortest(curved + tidy((height - curved).expand(), region), tidy(height, region))


def _faces(
    hessian: Matrix,
    pull: Matrix,
    equalities: list[list[Expr]],
    sides: list[list[Expr]],
    room: int,
) -> Iterator[tuple[Matrix, Condition]]:
    """Each maximiser with the condition under which it is one. A side is a form that is at most 0."""
    size = hessian.rows
    for tight in (choice for count in range(room, -1, -1) for choice in combinations(sides, count)):
        forms = Matrix(len(equalities) + len(tight), size + 1, [e for form in (*equalities, *tight) for e in form])
        normals = forms[:, :-1]
        system = hessian.row_join(normals.T).col_join(normals.row_join(zeros(forms.rows)))
        exact = DomainMatrix.from_Matrix(system).to_field()
        if exact.rank() == system.rows:
            solution = exact.inv().to_Matrix() * pull.col_join(-forms[:, -1])
            x = solution[:size, :].expand()
            slacks = [-dot(form, (*x, S.One)) for form in sides if form not in tight]
            yield x, And(*(compared(AtLeast, gap) for gap in (*solution[size + len(equalities) :], *slacks)))
