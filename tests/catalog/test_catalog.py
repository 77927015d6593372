import subprocess
import sys
from math import exp, log, sqrt

import pytest
from sympy import Rational, Symbol, oo
from syntax.evaluation import value

from symfdiv.catalog import entries, resolve
from symfdiv.model.conditions import TRUE
from symfdiv.model.definition import Kind, Limit
from symfdiv.model.errors import BadInput
from symfdiv.syntax import read_definition

P, Q = (0.5, 0.2, 0.3), (0.1, 0.6, 0.3)
PAIRS = list(zip(P, Q, strict=True))
ALPHA = Symbol("alpha")


def kl(p, q):
    return sum(a * log(a / b) for a, b in zip(p, q, strict=True))


def mixture(w):
    return [w * a + (1 - w) * b for a, b in PAIRS]


@pytest.mark.parametrize(
    ("name", "divergence"),
    [
        ("kl", kl(P, Q)),
        ("reverse-kl", kl(Q, P)),
        ("jeffreys", kl(P, Q) + kl(Q, P)),
        ("jensen-shannon", (kl(P, mixture(0.5)) + kl(Q, mixture(0.5))) / 2),
        ("skew-jensen-shannon(0.25)", 0.25 * kl(P, mixture(0.25)) + 0.75 * kl(Q, mixture(0.25))),
        ("capacitory", kl(P, mixture(0.5)) + kl(Q, mixture(0.5))),
        ("gan", kl(P, mixture(0.5)) + kl(Q, mixture(0.5)) - log(4)),
        ("k-divergence", kl(P, mixture(0.5))),
        ("arithmetic-geometric", kl(mixture(0.5), [sqrt(a * b) for a, b in PAIRS])),
        ("pearson", sum((a - b) ** 2 / b for a, b in PAIRS)),
        ("neyman", sum((a - b) ** 2 / a for a, b in PAIRS)),
        ("symmetric-chi-square", sum((a - b) ** 2 * (1 / a + 1 / b) for a, b in PAIRS)),
        ("triangular", sum((a - b) ** 2 / (a + b) for a, b in PAIRS)),
        ("hellinger", 2 - 2 * sum(sqrt(a * b) for a, b in PAIRS)),
        ("total-variation", 0.4),
        ("variational", 0.8),
        ("hockey-stick(2)", 0.5 - 2 * 0.1),
        ("degroot(0.5)", 0.5 - sum(min(a, b) for a, b in PAIRS) / 2),
        ("alpha-divergence(3)", (sum(a**3 / b**2 for a, b in PAIRS) - 1) / 6),
        ("tsallis-divergence(3)", (sum(a**3 / b**2 for a, b in PAIRS) - 1) / 2),
        ("vajda(3)", sum(abs(a - b) ** 3 / b**2 for a, b in PAIRS)),
        ("matusita(0.25)", sum((a**0.25 - b**0.25) ** 4 for a, b in PAIRS)),
    ],
)
def test_generators_give_their_divergences(name, divergence):
    assert sum(b * value(resolve(name), a / b) for a, b in PAIRS) == pytest.approx(divergence)


@pytest.mark.parametrize(
    ("score", "entropy", "scale", "shift"),
    [
        ("log-score", "shannon", 1, 0),
        ("brier", "gini", 1, 0),
        ("spherical", "norm-entropy(2)", 1, 0),
        ("pseudospherical(3)", "norm-entropy(3)", 1, 0),
        ("power-score(3)", "tsallis(3)", 2, -1),
    ],
)
def test_a_proper_score_has_its_entropy(score, entropy, scale, shift):
    risk = sum(p * value(resolve(score), P, label) for label, p in enumerate(P, 1))
    assert risk == pytest.approx(scale * value(resolve(entropy), P) + shift)


@pytest.mark.parametrize(
    ("many", "binary", "scale"),
    [
        ("logistic", "logistic", 1),
        ("cross-entropy", "logistic", 1),
        ("zero-one", "zero-one", 1),
        ("crammer-singer", "hinge", 1),
        ("weston-watkins", "hinge", 1),
        ("pairwise-exponential", "exponential", 1),
        ("hinge", "hinge", 0.5),
        ("lee-lin-wahba", "hinge", 0.5),
        ("centred-hinge", "hinge", 0.5),
        ("samme", "exponential", 0.5),
    ],
)
def test_a_multiclass_loss_extends_its_margin_loss(many, binary, scale):
    for t in (-3, 0, 0.5, 3):
        expected = value(resolve(binary), scale * t)
        assert value(resolve(many, multiclass=True), (t / 2, -t / 2), 1) == pytest.approx(expected)


def test_names_and_aliases_are_distinct_and_resolve():
    keys = [key for entry in entries.entries() for key in (entry.name, *entry.aliases)]
    assert len(keys) == len(set(keys))
    for entry in entries.entries():
        definition = resolve(entry.name)
        assert definition.kind is not Kind.PLAIN
        assert [parameter.name for parameter in definition.parameters] == list(entry.parameters)
        assert all(resolve(alias) == definition for alias in entry.aliases)


@pytest.mark.parametrize(
    ("text", "name"),
    [("Zero_One", "zero-one"), (" zero one loss", "zero-one"), ("Rényi", "renyi"), ("KL divergence", "kl")],
)
def test_spellings_of_a_name(text, name):
    assert resolve(text) == resolve(name)


def test_binary_unless_told_otherwise():
    assert resolve("hinge").kind is resolve("hinge", k=2, multiclass=True).kind is Kind.MARGIN
    assert resolve("hinge", multiclass=True).kind is resolve("hinge", k=3).kind is Kind.LOSS
    assert resolve("exponential", multiclass=True).kind is Kind.MARGIN


def test_parameters():
    assert value(resolve("tsallis(2)"), P) == value(resolve("tsallis(alpha=2)"), P) == pytest.approx(0.62)
    assert resolve("tsallis(α)") == resolve("tsallis")
    assert resolve("tsallis(q) where q > 1").parameters == (Symbol("q"),)
    assert resolve("tsallis(1.0)").limit == Limit(ALPHA, 1)
    assert resolve("renyi(oo)").limit == Limit(ALPHA, oo)


def test_anything_else_is_a_definition():
    for text in ("x", "log(x)", "exp(-t)", "sigmoid(t)", "hinge(t) = max(0, 1 - t)", "log x"):
        assert resolve(text) == read_definition(text)
    assert value(resolve("sigmoid"), 1) == pytest.approx(1 / (1 + exp(1)))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("shanon", "did you mean 'shannon'?"),
        ("tsalis(2)", "did you mean 'tsallis'?"),
        ("qwerty", "not in the catalog"),
        ("lgo(x)", "did you mean 'log'?"),
        ("xlogx", "x*log(x)"),
        ("hinge(2)", "no parameters"),
        ("tsallis(1, 2)", "tsallis(alpha)"),
        ("tsallis(-1)", "alpha > 0"),
        ("tsallis(k)", "another letter"),
        ("multiclass-hinge", "the catalog has hinge, crammer-singer, weston-watkins"),
        ("huber", "the catalog has modified-huber"),
    ],
)
def test_refusals(text, said):
    with pytest.raises(BadInput) as caught:
        resolve(text)
    assert said in str(caught.value)


def test_listing_the_names_imports_no_sympy():
    code = "import sys; from symfdiv.catalog.entries import names; print('kl' in names(), 'sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "True False\n"


def test_a_value_or_a_condition_lifts_the_usual_range():
    assert resolve("renyi").assumptions == read_definition("g(x) = x where 0 < alpha < 1").assumptions
    assert value(resolve("renyi(2)", k=2), (0.5, 0.5)) == pytest.approx(log(2))
    assert resolve("renyi where alpha > 1").given({ALPHA: Rational(2)}).assumptions == TRUE


def test_a_value_that_leaves_the_formula_without_meaning_gets_the_range():
    with pytest.raises(BadInput, match="arimoto needs alpha > 0"):
        resolve("arimoto(0)")
