"""The exact kernel against SciPy, and against brute force over bases."""

import random
from itertools import combinations

import numpy as np
import pytest
from flint import fmpq, fmpq_mat
from scipy.optimize import linprog

from symfdiv.exact.polyhedra import polyhedron
from symfdiv.exact.polyhedra.forms import Generator, dot, hull_oracle, unit
from symfdiv.exact.polyhedra.nearest import least_norm
from symfdiv.exact.polyhedra.polyhedron import Polyhedron
from symfdiv.exact.polyhedra.simplex import Program
from symfdiv.model.errors import Undecided


def random_forms(rng, count, size, spread=2):
    """Small entries, so that degenerate vertices are common."""
    return [(*(rng.randint(-spread, spread) for _ in range(size)), rng.randint(-1, 3)) for _ in range(count)]


def box(size):
    return [(*(sign * entry for entry in unit(index, size)), 1) for index in range(size) for sign in (1, -1)]


def scipy_minimum(cost, forms):
    rows = np.array(forms, dtype=float)
    return linprog(cost, A_ub=-rows[:, :-1], b_ub=rows[:, -1], bounds=(None, None), options={"presolve": False})


@pytest.mark.parametrize("seed", range(60))
def test_simplex_agrees_with_scipy(seed):
    rng = random.Random(seed)
    size = rng.randint(1, 5)
    forms = random_forms(rng, rng.randint(1, 10), size)
    program = Program(forms, [unit(index, size + 1) for index in range(size)])
    assert program.is_feasible == (scipy_minimum([0] * size, forms).status == 0)
    for _ in range(4 * program.is_feasible):
        cost = [rng.randint(-2, 2) for _ in range(size)]
        vector, is_ray = program.lowest(cost)
        assert all(dot(form, (*vector, int(not is_ray))) >= 0 for form in forms)
        if is_ray:
            assert dot(cost, vector) < 0
        else:
            assert float(dot(cost, vector)) == pytest.approx(scipy_minimum(cost, forms).fun, abs=1e-8)


@pytest.mark.parametrize("seed", range(40))
def test_vertices_are_the_feasible_basic_points(seed):
    rng = random.Random(seed)
    size = rng.randint(2, 4)
    forms = random_forms(rng, 5, size, 1) + box(size)
    rng.shuffle(forms)
    expected = set()
    for basis in combinations(forms, size):
        matrix = fmpq_mat([list(form[:-1]) for form in basis])
        if matrix.det():
            point = tuple(matrix.solve(fmpq_mat(size, 1, [-form[-1] for form in basis])).entries())
            if all(dot(form, (*point, 1)) >= 0 for form in forms):
                expected.add(point)
    region = Polyhedron.of(size, forms)
    assert region.is_empty == (not expected)
    assert sorted(region.vertices) == sorted(expected)
    if expected:
        assert region.relative_interior.contains(region.inner_point)
        assert set(Polyhedron.of(size, [region.rows[index] for index in region.facets()]).vertices) == expected
        assert set(Polyhedron.hull(size, region.generators).vertices) == expected


def test_strict_inequalities():
    diagonal = Polyhedron.of(2, [(1, -1, 0), (-1, 1, 0)])
    assert diagonal.cut((1, -1, 0), strict=True).is_empty
    half = diagonal.cut((1, 0, 0), strict=True)
    assert half.contains((1, 1))
    assert not half.contains((0, 0))
    assert half.cut((0, -1, 0)).is_empty
    assert not half.cut((0, -1, fmpq(1, 10**40))).is_empty


def test_a_cube_has_27_faces():
    assert len(Polyhedron.of(3, box(3)).tight_sets(box(3))) == 27


def test_too_many_vertices(monkeypatch):
    monkeypatch.setattr(polyhedron, "MAX_VERTICES", 20)
    with pytest.raises(Undecided, match="20 vertices"):
        Polyhedron.of(5, box(5))


@pytest.mark.parametrize("seed", range(40))
def test_least_norm_meets_its_optimality_conditions(seed):
    rng = random.Random(seed)
    size = rng.randint(1, 4)
    points = [tuple(rng.randint(-1, 4) for _ in range(size)) for _ in range(rng.randint(1, 7))]
    rays = [tuple(rng.randint(-1, 2) for _ in range(size)) for _ in range(rng.randint(0, 2))]
    best = least_norm(hull_oracle([*map(Generator, points), *(Generator(ray, True) for ray in rays)]), size, size)
    assert all(dot(best, point) >= dot(best, best) for point in points)
    assert all(dot(best, ray) >= 0 for ray in rays)
    columns = np.array([(*point, 1) for point in points] + [(*ray, 0) for ray in rays], dtype=float).T
    assert linprog(np.zeros(columns.shape[1]), A_eq=columns, b_eq=[*map(float, best), 1]).status == 0
