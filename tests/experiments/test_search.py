"""The searches for a quantizer, against brute force and the plain quadratic programme."""

from itertools import combinations, product

import numpy as np
import pytest
from derived import run
from scipy.special import entr, rel_entr

from symfdiv.experiments.masses import Costs, cell_masses, homogeneous
from symfdiv.experiments.quantizers import runs
from symfdiv.experiments.quantizers.search import best_quantizer
from symfdiv.model.errors import BadInput

RISKS = {
    "shannon": lambda m: entr(m).sum(axis=1) - entr(m.sum(axis=1)),
    "root": lambda m: m.prod(axis=1) ** (1 / m.shape[1]),
    "error": lambda m: m.sum(axis=1) - m.max(axis=1),
    "kl": lambda m: -rel_entr(m[:, 0], m[:, 1]),
    "capped": lambda m: np.minimum(np.sqrt(m[:, 0] * m[:, 1]), m.sum(axis=1) / 3),
}


def risk_of(masses, labels, risk):
    return risk(cell_masses(masses, np.asarray(labels), 0)).sum()


def brute_force(masses, cells, risk, ordered):
    labels = np.array(list(product(range(cells), repeat=len(masses))))
    labels = labels[(np.diff(labels) >= 0).all(axis=1)] if ordered else labels
    return sum(risk((labels == cell) @ masses) for cell in range(cells)).min()


def quadratic(masses, cells, risk):
    least = np.full((cells + 1, len(masses) + 1), np.inf)
    least[:, 0] = 0
    for end in range(1, len(masses) + 1):
        with np.errstate(invalid="ignore"):  # a run of risk -oo after a cut that cannot be reached
            least[1:, end] = np.nanmin(least[:-1, :end] + risk(np.cumsum(masses[:end][::-1], axis=0)[::-1]), axis=1)
    return least[-1, -1]


def small_table(draw, k):
    masses = draw.integers(0, draw.choice([3, 30]), (draw.integers(2, 8), k)).astype(float)
    masses[0] += ~masses.any(axis=0)
    return masses / masses.sum()


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("name", [*RISKS, "costs"])
def test_small_tables_equal_brute_force(name, ordered):
    draw = np.random.default_rng(1)
    for k, cells, _ in product((2, 3, 4), (1, 2, 3, 4), range(5)):
        masses, risk = small_table(draw, k), RISKS.get(name) or Costs(draw.random((k, k + 1)))
        found = best_quantizer(masses, cells, risk, ordered)
        assert found.optimal and found.labels.max() < cells
        assert not ordered or (np.diff(found.labels) >= 0).all()
        assert risk_of(masses, found.labels, risk) == pytest.approx(
            brute_force(masses, cells, risk, ordered), abs=1e-13
        )


def long_tables(rows, k):
    draw, x = np.random.default_rng(2), np.linspace(-12, 12, rows)[:, None]
    shapes = np.exp(-((x - np.arange(k)) ** 2) / 2)
    tables = [draw.random((rows, k)), shapes, shapes * draw.random((rows, k)), np.exp(draw.normal(0, 8, (rows, k)))]
    return [table / table.sum() for table in (*tables, draw.integers(1, 60, (rows, k)))]


@pytest.mark.parametrize("name", RISKS)
def test_pruned_thresholds_equal_the_quadratic_programme(name):
    for masses, cells in zip(long_tables(1200, 2), (3, 5, 4, 6, 7), strict=True):
        expected = quadratic(masses[np.argsort(masses[:, 0] / masses[:, 1])], cells, RISKS[name])
        found = best_quantizer(masses, cells, RISKS[name])
        assert risk_of(masses, found.labels, RISKS[name]) == pytest.approx(expected, rel=1e-12, abs=1e-13)


@pytest.mark.parametrize("name", RISKS)
def test_pruned_runs_equal_the_quadratic_programme(name, monkeypatch):
    monkeypatch.setattr(runs, "_FIRST_BLOCKS", 30)
    for masses, cells in zip(long_tables(400, 3), (2, 5, 4, 6, 3), strict=True):
        found = best_quantizer(masses, cells, RISKS[name], ordered=True)
        expected = quadratic(masses, cells, RISKS[name])
        assert risk_of(masses, found.labels, RISKS[name]) == pytest.approx(expected, rel=1e-12, abs=1e-13)


@pytest.mark.parametrize("name", RISKS)
def test_runs_of_sparse_counts_equal_the_quadratic_programme(name):
    draw = np.random.default_rng(4)
    for rows, cells in product((49, 130, 300), (2, 3, 9)):
        masses = draw.poisson(draw.choice([0.3, 2, 9]), (rows, 3)) / rows
        found = best_quantizer(masses, cells, RISKS[name], ordered=True)
        expected = quadratic(masses, cells, RISKS[name])
        assert risk_of(masses, found.labels, RISKS[name]) == pytest.approx(expected, rel=1e-12, abs=1e-13)


@pytest.mark.parametrize("cells", [2, 3])
def test_a_long_table_with_an_infinite_row_gets_an_infinite_run(cells):
    masses = long_tables(1000, 2)[0]
    masses[-2:, 1] = 0
    assert risk_of(masses, best_quantizer(masses, cells, RISKS["kl"], ordered=True).labels, RISKS["kl"]) == -np.inf


def test_equal_ratios_that_round_differently_stay_optimal():
    masses = np.random.default_rng(3).integers(0, 300, (20000, 2)) / 7e6
    found = best_quantizer(masses, 4, RISKS["shannon"])
    rising = masses[np.argsort(np.arctan2(*masses.T))]
    again = best_quantizer(rising, 4, RISKS["shannon"], ordered=True)
    assert found.optimal and "thresholds" in again.method
    assert risk_of(masses, found.labels, RISKS["shannon"]) == pytest.approx(
        risk_of(rising, again.labels, RISKS["shannon"])
    )


def test_too_many_runs_are_refused(monkeypatch):
    monkeypatch.setattr(runs, "MAX_RUNS", 10**6)
    with pytest.raises(BadInput, match="too many nearly best"):
        best_quantizer(long_tables(5000, 3)[0], 4, RISKS["shannon"], ordered=True)


def test_the_local_search_says_what_it_is_and_repeats():
    masses, risk = long_tables(14, 3)[0], RISKS["shannon"]
    first, second = (best_quantizer(masses, 2, risk) for _ in range(2))
    assert not first.optimal and "local search" in first.method and (first.labels == second.labels).all()
    assert risk_of(masses, first.labels, risk) == pytest.approx(brute_force(masses, 2, risk, False))


def test_twelve_outcomes_are_searched_whole():
    masses, risk = long_tables(12, 4)[0], RISKS["root"]
    found = best_quantizer(masses, 11, risk)
    merged = ([i if n == j else n for n in range(12)] for i, j in combinations(range(12), 2))
    assert found.optimal
    assert risk_of(masses, found.labels, risk) == pytest.approx(min(risk_of(masses, m, risk) for m in merged))


def test_a_posterior_near_one_keeps_its_complement():
    masses = np.array([[1, 1e-30], [1e-30, 1], [1, 0], [0, 0]])
    assert homogeneous(run("entropy", "kl", joint=True).formula)(masses) == pytest.approx(RISKS["kl"](masses))
