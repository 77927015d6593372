"""The learner, on samples whose best rule is known, and against exhaustive search."""

from itertools import combinations, product

import numpy as np
import pytest
from scipy.special import xlogy
from scipy.stats import binom, norm

from symfdiv.experiments.detection.fusion import rule_of
from symfdiv.experiments.detection.learning import learn
from symfdiv.experiments.masses import Costs


def shannon(masses):
    totals = masses.sum(axis=1)
    return xlogy(totals, totals) - xlogy(masses, masses).sum(axis=1)


def fitted(x, y, levels=2, risk=None):
    costs, names = Costs.zero_one(y.max() + 1), [f"x{n}" for n in range(x.shape[1])]
    wiring = learn(x.T, y, y.max() + 1, levels, risk or costs, costs)
    rule = rule_of(wiring, names, costs.matrix)
    return wiring, rule, lambda rows: rule.decide(dict(zip(names, rows.T, strict=True)), len(rows))


def sample(seed, rows, columns, truth, noise=0.1):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, columns))
    return x, (truth(x) ^ (random.random(rows) < noise)).astype(int)


TRUTHS = {
    "one sensor": (400, 1, lambda x: x[:, 4] > -0.7),
    "exclusive or": (500, 2, lambda x: (x[:, 3] > 0) ^ (x[:, 17] > 0)),
    "parity": (1500, 3, lambda x: (x[:, [2, 9, 20]] > 0).sum(axis=1) % 2 == 1),
    "majority": (2000, 7, lambda x: (x[:, :7] > 0).sum(axis=1) > 3),
    "switch": (1500, 3, lambda x: np.where(x[:, 0] > 0, x[:, 1] > 0.5, x[:, 2] < 0)),
}


@pytest.mark.parametrize("risk", [None, shannon])
@pytest.mark.parametrize("name", TRUTHS)
def test_a_rule_among_noise_columns_is_found(name, risk):
    rows, sensors, truth = TRUTHS[name]
    _, rule, decide = fitted(*sample(1, rows, 30, truth), risk=risk)
    fresh, clean = sample(2, 5000, 30, truth, noise=0)
    assert (decide(fresh) != clean).mean() < 0.03
    assert len(rule.thresholds) == sensors


def test_noise_is_not_learned():
    sizes = [len(fitted(*sample(seed, 500, 30, TRUTHS["one sensor"][2], 0.5), 4)[1].thresholds) for seed in range(20)]
    assert sum(sizes) <= 2


def test_a_sharp_threshold_is_found_exactly_in_a_large_sample():
    x, y = sample(3, 50_000, 3, lambda x: (x[:, 0] > 1.2345) | (x[:, 1] < -2.9), noise=0)
    assert (fitted(x, y)[2](x) == y).all()


@pytest.mark.parametrize("risk", [Costs.zero_one(3), shannon])
@pytest.mark.parametrize("seed", range(4))
def test_one_sensor_gets_its_best_thresholds(seed, risk):
    random = np.random.default_rng(seed)
    y = random.integers(3, size=600)
    x = np.round(3 * y + 2 * random.normal(size=600))[:, None]

    def total(cuts):
        return risk(np.array([np.bincount(y[np.digitize(x[:, 0], cuts) == z], minlength=3) for z in range(3)])).sum()

    wiring, rule, _ = fitted(x, y, 3, risk)
    best = min(map(total, combinations(np.unique(x)[1:], 2)))
    assert total(rule.thresholds["x0"]) == pytest.approx(best) == risk(wiring.counts).sum()


@pytest.mark.parametrize("seed", range(6))
def test_two_sensors_get_the_least_error(seed):
    random = np.random.default_rng(seed)
    x = random.integers(8, size=(1500, 2)).astype(float)
    y = ((x[:, 0] + random.normal(size=1500) > 3) & (x[:, 1] + random.normal(size=1500) < 5)).astype(int)

    def wrong(a, b):
        cells = 2 * (x[:, 0] > a) + (x[:, 1] > b)
        return np.bincount(2 * cells + y, minlength=8).reshape(4, 2).min(axis=1).sum()

    assert (fitted(x, y)[2](x) != y).sum() == min(wrong(*cuts) for cuts in product(range(7), repeat=2))


@pytest.mark.parametrize("seed", range(8))
def test_every_row_meets_one_clause_that_reads_only_the_levels(seed):
    random = np.random.default_rng(seed)
    levels, k = 2 + seed % 3, 2 + seed % 4
    x = np.column_stack([random.normal(size=(1500, 4)), random.integers(3, size=1500), np.ones(1500)])
    y = (np.sin(2 * x) @ random.normal(size=(6, k)) - np.sin(2) + 0.3 * random.normal(size=(1500, k))).argmax(axis=1)
    wiring, rule, decide = fitted(x, y, levels, shannon)
    assert (
        all(len(set(cuts)) == len(cuts) < levels for cuts in rule.thresholds.values()) and "x5" not in rule.thresholds
    )
    fresh = 3 * random.normal(size=(4000, 6))
    values = {f"x{n}": column for n, column in enumerate(fresh.T)}
    for name, votes in rule.tallies.items():
        assert all(vote.threshold in rule.thresholds[vote.column] for vote in votes)
        values[name] = sum(v.weight * ((values[v.column] > v.threshold) == v.above) for v in votes)
    values |= {name: values[first] - values[second] for name, (first, second) in rule.differences.items()}
    met = np.zeros(4000)
    for conditions, _ in rule.clauses:
        assert all({lo, hi} <= {-np.inf, np.inf, *rule.thresholds.get(name, (lo, hi))} for name, lo, hi in conditions)
        met += np.all([(lo < values[name]) & (values[name] <= hi) for name, lo, hi in conditions], axis=0)
    assert (met == 1).all()
    least = len(y) - wiring.counts.max(axis=1).sum()
    assert least <= (decide(x) != y).sum() <= least + 0.01 * len(y)


def test_neighbouring_floats_are_parted():
    x = np.repeat([0.1, np.nextafter(0.1, 1)], 20)[:, None]
    y = np.repeat([0, 1], 20)
    assert (fitted(x, y)[2](x) == y).all()


def test_a_few_separable_rows_are_parted():
    x, y = np.array([[1.0, 5], [2, 3], [3, 4], [4, 1]]), np.array([0, 0, 1, 1])
    assert fitted(x, y)[1].thresholds == {"x0": (2.5,)}


def test_a_few_rows_in_a_band_are_parted():
    x, y = np.arange(9.0)[:, None], np.array([0, 0, 0, 1, 1, 1, 0, 0, 0])
    assert fitted(x, y, 3)[1].thresholds == {"x0": (2.5, 5.5)}
    assert not fitted(x, y, 2)[1].thresholds


def shifted(seed, rows, means, shares=None):
    random = np.random.default_rng(seed)
    y = random.choice(len(means), size=rows, p=shares)
    return random.normal(size=(rows, means.shape[1])) + means[y], y


@pytest.mark.parametrize("seed", range(4))
def test_thirty_weak_sensors_come_near_their_best_vote(seed):
    means = np.outer([-0.25, 0.25], np.resize([1, -1], 30))
    right = norm.cdf(0.25)
    best = binom.cdf(14, 30, right) + binom.pmf(15, 30, right) / 2
    x, y = shifted(seed, 375, means)
    fresh, labels = shifted(99, 20_000, means)
    _, rule, decide = fitted(x, y)
    assert (decide(fresh) != labels).mean() < best + 0.04
    assert len(rule.clauses) == 2 and all(len(cuts) == 1 for cuts in rule.thresholds.values())


@pytest.mark.parametrize("levels", [2, 4])
@pytest.mark.parametrize("k", [3, 6])
def test_many_classes_on_many_sensors_come_near_a_bayes_rule_on_quantiles(k, levels):
    means = 0.6 * np.random.default_rng(k).normal(size=(k, 24))
    (x, y), (fresh, labels) = shifted(0, 200 * k, means), shifted(1, 10_000, means)
    edges = np.quantile(fresh, np.linspace(0, 1, levels + 1)[1:-1], axis=0)
    chances = np.diff(norm.cdf(edges[:, None] - means), axis=0, prepend=0, append=1)
    likelihoods = np.log(chances[(fresh[:, None] > edges).sum(axis=1), :, np.arange(24)]).sum(axis=1)
    poll, _, decide = fitted(x, y, levels)
    assert (decide(fresh) != labels).mean() < (likelihoods.argmax(axis=1) != labels).mean() + 0.03
    assert (decide(x) != y).sum() == len(y) - poll.counts.max(axis=1).sum()


@pytest.mark.parametrize(
    "matrix", [[[0, 1], [9, 0]], [[0, 1, 0.2], [1, 0, 0.2]], [[0, 1, 1], [1, 0, 1], [9, 9, 0]], [[0, 0], [1, 0]]]
)
def test_a_vote_follows_the_costs(matrix):
    costs, names = Costs(np.array(matrix, dtype=float)), [f"x{n}" for n in range(30)]
    k = len(matrix)
    means = 0.3 * np.random.default_rng(5).normal(size=(k, 30))
    (x, y), (fresh, labels) = shifted(0, 1500, means), shifted(1, 10_000, means)
    rule = rule_of(learn(x.T, y, k, 2, costs, costs), names, costs.matrix)
    own = costs.matrix[labels, rule.decide(dict(zip(names, fresh.T, strict=True)), len(fresh))].mean()
    assert len(rule.thresholds) > 15
    assert own <= 0.85 * costs.matrix[labels, fitted(x, y)[2](fresh)].mean()
