"""Each verdict is compared with the expected losses over a grid of predictions, in floats."""

import numpy as np
import pytest

import symfdiv
from symfdiv.catalog import resolve
from symfdiv.model.errors import BadInput
from symfdiv.model.status import Status
from symfdiv.theory.proper import proper

GRIDS = {
    2: np.array([(x, 600 - x) for x in range(1, 600)]) / 600,
    3: np.array([(x, y, 60 - x - y) for x in range(1, 60) for y in range(1, 60 - x)]) / 60,
}
STRICT, WEAK = "The rule is strictly proper", "The rule is proper, but not strictly"


def total(values):
    return values.sum(1, keepdims=True)


def is_top(q):
    return q == q.max(1, keepdims=True)


@pytest.mark.parametrize(
    ("verdict", "k", "body", "rule"),
    [
        (STRICT, 3, "-log(q_y) + y", lambda q: -np.log(q) + [1, 2, 3]),
        (STRICT, 3, "-q_y/sqrt(sum_j(q_j^2))", lambda q: -q / np.sqrt(total(q**2))),
        (STRICT, 3, "-log(q_y) - sum_{j != y}(log(1 - q_j))", lambda q: np.log((1 - q) / q) - total(np.log(1 - q))),
        (
            STRICT,
            3,
            "sum_m((sum_{i <= m}(q_i) - [y <= m])^2)",
            lambda q: ((q.cumsum(1)[:, None] - np.tri(3).T) ** 2).sum(2),
        ),
        (STRICT, 2, "sqrt((1 - q_y)/q_y)", lambda q: np.sqrt((1 - q) / q)),
        (STRICT, 2, "(1 - q_y)^2", lambda q: (1 - q) ** 2),
        (WEAK, 3, "(q_1 - [y = 1])^2", lambda q: (q[:, :1] - [1, 0, 0]) ** 2),
        (WEAK, 3, "-[q_y = max_j(q_j)]/sum_i([q_i = max_j(q_j)])", lambda q: -1.0 * is_top(q) / total(is_top(q))),
        (WEAK, 2, "[q_y < 1/2] + [q_y = 1/2]/2", lambda q: (q < 0.5) + (q == 0.5) / 2),
        (WEAK, 2, "(1 - min(3/4, max(1/4, q_y)))^2", lambda q: (1 - q.clip(0.25, 0.75)) ** 2),
    ],
)
def test_proper_rules(verdict, k, body, rule):
    result = proper(resolve(f"S(q, y) = {body}", k=k))
    assert result.status is Status.PROVED
    assert str(result.verdict).startswith(verdict + ":")
    risks = GRIDS[k] @ rule(GRIDS[k]).T
    extra = risks - risks.diagonal()[:, None]
    assert extra.min() > -1e-12
    assert ((extra < 1e-12).sum() == len(extra)) == (verdict == STRICT)


@pytest.mark.parametrize(
    ("k", "body", "rule"),
    [
        (2, "1 - q_y", lambda q: 1 - q),
        (2, "-(1 - q_y)^2*log(q_y)", lambda q: -((1 - q) ** 2) * np.log(q)),
        (2, "[q_y < 1/2]", lambda q: 1.0 * (q < 0.5)),
        (2, "[q_y <= 1/2]", lambda q: 1.0 * (q <= 0.5)),
        (2, "min(5, -log(q_y))", lambda q: np.minimum(5, -np.log(q))),
        (3, "(1 - q_y)^2", lambda q: (1 - q) ** 2),
        (3, "-y*log(q_y)", lambda q: -np.log(q) * [1, 2, 3]),
        (3, "[q_y < max_j(q_j)]", lambda q: 1.0 - is_top(q)),
    ],
)
def test_improper_rules(k, body, rule):
    p = np.array(proper(resolve(f"S(q, y) = {body}", k=k)).witness.p, dtype=float)
    assert (rule(GRIDS[k]) @ p).min() < rule(p[None])[0] @ p - 1e-9


@pytest.mark.parametrize("name", ["log-score", "brier", "spherical", "pseudospherical", "power-score", "shannon"])
def test_strictly_proper_for_every_k(name):
    assert str(proper(resolve(name)).verdict).startswith(STRICT)


def test_a_near_miss_shows_enough_digits():
    words = symfdiv.proper("S(q, y) = -log(q_y) + q_y/10^30", k=3).verdict.split("about ")
    truthful, other = (part.split()[0].rstrip(".,") for part in words[1:])
    assert truthful[:40] == other[:40]
    assert truthful > other


def test_one_k_and_one_parameter_refute():
    assert [value for _, value in proper(resolve("S(q, y) = (1 - q_y)^2")).witness.parameters] == [3]
    assert dict(proper(resolve("S(q, y) = c*q_y - log(q_y)", k=2)).witness.parameters).popitem()[1] != 0


def test_a_loss_of_scores_is_sent_to_calibrated():
    with pytest.raises(BadInput, match="calibrated"):
        proper(resolve("hinge"))


@pytest.mark.parametrize(
    "body",
    [
        "sum_m((sum_{j <= m}(q_j) - [y <= m])^2)",
        "sum_m((sum_{j >= m}(q_j) - [y >= m])^2)",
        "-sum_{m < y}(log(sum_{j > m}(q_j))) - sum_{m >= y}(log(sum_{j <= m}(q_j)))",
    ],
)
def test_ranked_probability_scores_are_strictly_proper_for_every_k(body):
    assert str(proper(resolve(f"S(q, y) = {body}")).verdict).startswith(STRICT)


@pytest.mark.parametrize("body", ["abs(sum_{j <= m}(q_j) - [y <= m])", "(sum_{j <= m}(q_j) - [y < m])^2"])
def test_their_near_misses_are_not(body):
    assert proper(resolve(f"S(q, y) = sum_m({body})")).status == "refuted"


def test_a_clipped_log_loss_does_not_report_a_rare_class():
    """Predicting 0 for the rare class costs it the same 100, and saves the other class -log(1 - p)."""
    rare = min(x for x in proper(resolve("S(q, y) = min(100, -log(q_y))", k=3)).witness.p if x)
    assert 0 < float(rare) < np.exp(-100)
