"""Constants are checked against closed forms, and witnesses are recomputed with mpmath."""

import random
from fractions import Fraction

import mpmath
import pytest
from derived import notes, run
from mpmath import mpf
from sympy import Rational, S, Symbol, log

from symfdiv.catalog import resolve
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.nodes import K
from symfdiv.model.result import Chord, Experiment, Mismatch
from symfdiv.model.status import Status
from symfdiv.theory.equivalence import equiv

M = Symbol("m")


def ask(first, second, prior=None, k=None):
    weights = prior and tuple(map(Rational, prior.split(",")))
    return equiv(resolve(first, k=k), resolve(second, k=k), weights)


def shannon(*p):
    return -sum(x * mpmath.log(x) for x in p if x)


def error(*p):
    return 1 - max(p)


def gini(*p):
    return 1 - sum(x * x for x in p)


def hellinger(p, q):
    return 2 * mpmath.sqrt(p * q)


def number(fraction):
    return mpf(fraction.p) / fraction.q


def orders(witness, *entropies):
    """For each entropy, the sign of the first quantizer's risk minus the second's. The stated risks are checked too."""
    assert isinstance(witness, Experiment)
    assert all(sum(row) == 1 and min(row) >= 0 for row in (witness.prior, *witness.conditionals))
    found = []
    with mpmath.workdps(400):
        for entropy, stated in zip(entropies, witness.risks, strict=True):
            risks = []
            for cells, value in zip(witness.quantizers, stated, strict=True):
                masses = [
                    [
                        number(w * sum(m for m, z in zip(row, cells, strict=True) if z == cell))
                        for w, row in zip(witness.prior, witness.conditionals, strict=True)
                    ]
                    for cell in set(cells)
                ]
                risks.append(sum(sum(mass) * entropy(*(m / sum(mass) for m in mass)) for mass in masses))
                assert float(value) == pytest.approx(float(risks[-1]), abs=1e-8)
            found.append(0 if abs(risks[0] - risks[1]) < mpf(10) ** -350 else int(mpmath.sign(risks[0] - risks[1])))
    return found


def is_opposite(witness, *entropies):
    return sorted(orders(witness, *entropies)) == [-1, 1]


@pytest.mark.parametrize(
    ("first", "second", "c", "a", "b"),
    [
        ("hinge", "zero-one", 2, (0, 0), 0),
        ("tangent", "savage", 4, (0, 0), 0),
        ("phi(t) = log10(1 + exp(-t))", "logistic", 1 / log(10), (0, 0), 0),
        ("capacitory", "logistic", 2, (0, 0), -2 * log(2)),
        ("phi(t) = max(0, m - t) where m > 0", "hinge", M, (0, 0), 0),
        ("f(u) = max(0, u - m) where m > 0", "f(u) = abs(u - m) where m > 0", S.Half, (S.Half,), -M / 2),
        ("g(x) = max(x_1, x_2)", "g(x) = abs(x_1 - x_2)", S.Half, (S.Half, S.Half), 0),
        ("g(x) = x_1*log(2*x_1) + x_2*log(x_2)", "g(x) = x_1*log(x_1) + x_2*log(x_2)", 1, (log(2), 0), 0),
        ("g(x) = 3*x", "g(x) = 1 - x", 1, (4,), -1),
        ("unhinged", "phi(t) = 3 - 2*t", 1, (0, 0), -2),
    ],
)
def test_constants(first, second, c, a, b):
    result = ask(first, second)
    assert result.status is Status.PROVED
    assert (result.relation.c, result.relation.a, result.relation.b) == (c, a, b)


@pytest.mark.parametrize(
    ("first", "second", "c"),
    [
        ("phi(t) = 3*exp(-2*t) + 48*t^4", "phi(t) = exp(-t) + t^4", 3),
        ("phi(t) = exp(-m*t) + m^2*t^2 where m > 0", "phi(t) = exp(-t) + t^2", 1),
        ("phi(t) = log(1 + exp(-t))/(1 + exp(t))^2", "focal(2)", 1),
    ],
)
def test_implicit_entropies_are_compared(first, second, c):
    result = ask(first, second)
    assert (result.status, result.relation.c) == (Status.PROVED, c)


@pytest.mark.parametrize(
    ("first", "second", "entropies", "prior"),
    [
        ("zero-one", "exponential", (error, hellinger), None),
        ("logistic", "exponential", (shannon, hellinger), None),
        ("logistic", "zero-one", (shannon, error), "1/5,4/5"),
        ("savage", "logistic", (lambda p, q: p * q, shannon), "2/3,1/3"),
        ("square", "pearson", (lambda p, q: 4 * p * q, lambda p, q: -2 * (p - q) ** 2 / q), None),
    ],
)
def test_everyday_witnesses_are_small(first, second, entropies, prior):
    witness = ask(first, second, prior).witness
    assert is_opposite(witness, *entropies)
    assert witness.prior == tuple(map(Rational, (prior or "1/2,1/2").split(",")))
    assert len(witness.quantizers[0]) <= 4
    assert max(mass.q for row in witness.conditionals for mass in row) <= 100
    assert all(abs(float(a - b)) > 1e-3 for a, b in witness.risks)


@pytest.mark.parametrize("prior", [None, "1/10,9/10"])
@pytest.mark.parametrize(
    ("term", "value"),
    [
        ("p*(1 - p)/10^30", lambda p: p * (1 - p) / mpf(10) ** 30),
        ("p*(1 - p)/10^200", lambda p: p * (1 - p) / mpf(10) ** 200),
        ("exp(-10^6*(p - 1/8)^2)/10^9", lambda p: mpmath.exp(-(10**6) * (p - mpf(1) / 8) ** 2) / 10**9),
        ("min(0, 1/10^9 - p)/10^20", lambda p: min(0, mpf(10) ** -9 - p) / mpf(10) ** 20),
    ],
)
def test_near_misses_have_witnesses(term, value, prior):
    witness = ask("exponential", f"H(p) = 2*sqrt(p*(1 - p)) + {term}", prior).witness
    assert is_opposite(witness, hellinger, lambda p, q: hellinger(p, q) + value(p))
    assert prior is None or witness.prior[0] == Rational(1, 10)


def test_one_affine_entropy_gives_a_tie():
    assert sorted(map(abs, orders(ask("perceptron", "zero-one").witness, lambda p, q: 0, error))) == [0, 1]


def test_an_entropy_that_only_looks_affine_gives_no_tie():
    witness = ask("H(p) = min(p, 1/10^6)", "zero-one").witness
    assert is_opposite(witness, lambda p, q: min(p, mpf(10) ** -6), error)


def test_domains_come_first():
    (x,) = ask("g(x) = x^2", "g(x) = x^2 where x <= 1000").witness.at
    assert x > 1000
    witness = ask("unhinged", "hinge").witness
    assert isinstance(witness, Mismatch)
    assert witness.at[0] != S.Half


@pytest.mark.parametrize(
    ("first", "second", "functions"),
    [
        ("g(x) = exp(x)", "g(x) = x^2", (mpmath.exp, lambda x: x * x)),
        ("g(x) = x^2", "g(x) = -x^2", (lambda x: x * x, lambda x: -x * x)),
        (
            "g(x) = x_1^2 + x_2^2",
            "g(x) = x_1^2 + 2*x_2^2",
            (lambda x, y: x * x + y * y, lambda x, y: x * x + 2 * y * y),
        ),
    ],
)
def test_plain_functions_get_weights(first, second, functions):
    witness = ask(first, second).witness
    assert isinstance(witness, Chord)
    terms = list(zip(witness.weights, witness.points, strict=True))
    assert sum(witness.weights) == 0
    assert all(sum(w * z[n] for w, z in terms) == 0 for n in range(len(witness.points[0])))
    one, other = (sum(number(w) * f(*map(number, z)) for w, z in terms) for f in functions)
    assert one * other < 0


def test_a_refutation_names_the_parameters():
    witness = ask("double-hinge", "zero-one").witness
    ((_, s),) = witness.parameters
    assert is_opposite(witness, lambda p, q: min(1, (number(s) + 1) * min(p, q)), error)


def test_a_single_value_of_a_parameter_refutes():
    assert ask("f(u) = (m - 7)^2*u*log(u)", "kl").witness.parameters == ((M, 7),)


def test_an_unbounded_loss_is_pointed_out():
    def notes(first, second):
        return sum("not bounded below" in str(note) for note in ask(first, second).notes)

    assert (notes("phi(t) = exp(-t) - t", "jeffreys"), notes("logistic", "kl")) == (1, 0)


@pytest.mark.parametrize(
    ("first", "second", "prior", "word"),
    [
        ("f(u) = -u^2", "kl", None, "convex"),
        ("hinge", "H(p) = min(p_1, p_2, p_3)", None, "classes"),
        ("g(x) = x^2", "hinge", None, "kind"),
        ("g(x) = x^2", "g(x) = x^4", "1/2,1/2", "prior"),
        ("hinge", "logistic", "1/2,1/3", "sum to 1"),
        ("unhinged", "unhinged", "1/3,2/3", "prior"),
    ],
)
def test_refusals(first, second, prior, word):
    with pytest.raises(BadInput, match=word):
        ask(first, second, prior)


def crammer_singer(*p):
    return min(1, 2 * error(*p))


def test_many_classes():
    assert ask("centred-hinge", "zero-one", k=3).relation.c == 3
    assert is_opposite(ask("crammer-singer", "zero-one", k=3).witness, crammer_singer, error)
    assert is_opposite(ask("shannon", "gini", k=7).witness, shannon, gini)


def test_a_prior_with_zeros_sees_its_face():
    assert ask("crammer-singer", "zero-one", "0,1/3,2/3", k=3).relation.c == 2
    witness = ask("shannon", "gini", "1/4,0,3/4").witness
    assert witness.prior == (Rational(1, 4), 0, Rational(3, 4))
    assert is_opposite(witness, shannon, gini)


def test_every_k():
    relation = ask("H(p) = p_1 - sum_i(p_i*log(k*p_i))/log(k)", "shannon").relation
    assert (relation.c, relation.b) == (1 / log(K), -1)
    assert [relation.a.xreplace({Symbol("i"): S(n)}) for n in (1, 2)] == [1, 0]


@pytest.mark.parametrize(
    ("first", "second", "c"),
    [
        ("one-vs-all-hinge", "crammer-singer", 2),
        ("f(u) = max(1, max_i(u_i))", "bayes-error", K),
        ("H(p) = min(1 - max_i(p_i), 1 - 1/k)", "bayes-error", 1),
    ],
)
def test_the_largest_entry_for_every_k(first, second, c):
    result = ask(first, second)
    assert (result.status, result.classes, result.relation.c) == (Status.PROVED, K, c)


@pytest.mark.parametrize(
    ("term", "c", "b"),
    [("min(p_i, p_j)", 2, -1), ("-max(p_i, p_j)", 2, -2 * K - 1), ("-abs(p_i - p_j)", 4, -2 * K - 2)],
)
def test_a_sum_over_pairs_is_a_sum_over_ranks(term, c, b):
    relation = ask(f"H(p) = sum_i(sum_j({term}))", "H(p) = sum_i(i*p_(i))").relation
    assert (relation.c, relation.a, relation.b.expand()) == (c, 0, b)


@pytest.mark.parametrize(("power", "k"), [(1, None), (2, None), (1, 3), (2, 3)])
def test_a_margin_only_rescales_the_scores(power, k):
    first, second = (f"L(a, y) = sum_{{j != y}}(max(0, {m} + a_j - a_y)^{power})" for m in ("m", 1))
    relation = ask(first + " where m > 0", second, k=k).relation
    assert (relation.c, relation.b) == (M**power, 0)


def test_a_rescaling_must_keep_the_domain():
    first, second = (f"L(a, y) = sum_{{j != y}}(max(0, {m} + a_j - a_y)) where -1 <= a_j <= 1" for m in (2, 1))
    assert ask(first, second, k=3).status is Status.REFUTED


def test_small_k_is_no_proof():
    with pytest.raises(Undecided):
        ask("H(p) = min(1 - max_i(p_i), 0.999)", "bayes-error")


def test_agreement_without_proof_is_numerical():
    result = ask("phi(t) = exp(-t) + t^2", "phi(t) = exp(-t - t^3) + (t + t^3)^2")
    assert (result.status, result.relation.c) == (Status.NUMERICAL, 1)
    assert "100 digits" in str(result.steps[-2].sentence)


def test_one_k_refutes():
    result = ask("H(p) = min(1, 2 - 2*max_i(p_i))", "bayes-error")
    assert (result.classes, result.witness.parameters) == (K, ((K, 3),))
    assert is_opposite(result.witness, crammer_singer, error)


# A catalog entry, its entropy in another spelling, and that entropy for mpmath.
REWRITINGS = [
    ("logistic", "p*log((1 - p)/p) - log(1 - p)", shannon),
    ("exponential", "(sqrt(p) + sqrt(1 - p))^2 - 1", hellinger),
    ("hinge", "1 - abs(2*p - 1)", lambda p, q: 2 * min(p, q)),
    ("ramp", "(p if p < 1/3 else min(p, 1 - p))", error),
    ("square", "1 - (2*p - 1)^2", lambda p, q: 4 * p * q),
    ("distance-weighted", "1 - max(p, 1 - p) + sqrt(p - p^2)", lambda p, q: min(p, q) + mpmath.sqrt(p * q)),
    ("jensen-shannon", "-log((2*p)^p*(2 - 2*p)^(1 - p))", lambda p, q: shannon(p, q) - mpmath.log(2)),
    ("triangular", "8*p*(1 - p) - 2", lambda p, q: -2 * (p - q) ** 2),
    ("kl", "2*p*log(1/p - 1)", lambda p, q: 2 * p * mpmath.log(q / p) if p else 0),
]


@pytest.mark.parametrize("seed", range(18))
def test_a_disguised_entry_is_proved_and_a_perturbed_one_refuted(seed):
    draw = random.Random(seed)
    name, spelling, entropy = REWRITINGS[seed % len(REWRITINGS)]
    c, a, b = (Rational(Fraction(draw.randint(low, 40), draw.randint(1, 12))) for low in (1, -40, -40))
    disguised = f"H(p) = ({c})*({spelling}) + ({a})*p + ({b})"
    relation = ask(disguised, name).relation
    assert (relation.c, relation.a, relation.b) == (c, (a, 0), b)

    size, kink = Rational(1, 10 ** draw.randint(1, 30)), Rational(draw.randint(1, 48), 97)
    text, term = draw.choice([("p^4", lambda p: p**4), (f"abs(p - {kink})", lambda p: abs(p - number(kink)))])

    def perturbed(p, q):
        return number(c) * entropy(p, q) + number(a) * p + number(b) - number(size) * term(p)

    assert is_opposite(ask(f"{disguised} - ({size})*{text}", name).witness, perturbed, entropy)


def test_abs_and_min_meet_for_every_k():
    relation = equiv(resolve("H(p) = -sum_i(abs(p_i - 1/k))"), resolve("H(p) = sum_i(min(p_i, 1/k))")).relation
    assert (relation.c, relation.b) == (2, -2)


def test_losses_that_are_related_as_typed_need_no_entropy():
    distance = "sqrt(sum_j((q_j - [j = y])^2))"
    first, second, near = (resolve(f"S(q, y) = {t}", k=3) for t in (distance, f"{distance}/3 + y", f"{distance} + q_y"))
    relation = equiv(first, second).relation
    assert (relation.c, relation.a, relation.b) == (3, (6, 3, 0), -9)
    assert equiv(first, near).status == "refuted"


SQUARES = "sum_i(x_i^2)"
FLAT = ["max(0, x_1) > 0", "max(0, x_1) != 0", "abs(x_1) > x_1", "max_i(x_i) > x_1", "sum_i(max(0, x_i)) > 0"]
"""Each leaves out an open set, on which its two sides are equal."""


@pytest.mark.parametrize("domain", FLAT)
def test_closing_a_domain_adds_no_open_set(domain):
    part = f"g(x) = {SQUARES} where {domain}"
    assert run("equiv", f"g(x) = {SQUARES}", part).status in ("refuted", "undecided")
    assert run("conjugate", f"g(x) = {SQUARES}/4", check=part).status in ("refuted", "undecided")


@pytest.mark.parametrize("k", [None, 2])
@pytest.mark.parametrize(
    ("first", "domain"),
    [
        ("sum_i(x_i^2 + [x_i > 0]) where x_i >= 0", "x_i >= 0"),
        ("sum_i(x_i^2 - 0^x_i) where x_i >= 0", "x_i >= 0"),
        (f"{SQUARES} - [x_1 = 1/7] where x_1 >= 1/7", "x_1 > 1/7"),
        (f"{SQUARES} where x_1 >= 0 or x_1 = -1/7", "x_1 >= 0"),
        (f"{SQUARES} where (x_1 + 1/9)^2*(x_1 - 1/7) >= 0", "x_1 >= 1/7"),
    ],
)
def test_a_dip_on_the_boundary_or_a_stray_point_is_no_closure(first, domain, k):
    assert run("equiv", f"g(x) = {first}", f"g(x) = {SQUARES} where {domain}", k=k).status in ("refuted", "undecided")


@pytest.mark.parametrize("second", ["sum_i(x_i*log(x_i))", "sum_{i: x_i > 0}(x_i*log(x_i)) where x_i >= 0"])
@pytest.mark.parametrize(("first", "slope"), [("(2*x_i))", "log(2)"), ("(x_i/w)) where w > 0", "-log(w)")])
def test_a_multiple_of_a_bound_is_the_same_bound(first, slope, second):
    result = run("equiv", f"g(x) = sum_i(x_i*log{first}", f"g(x) = {second}")
    assert (result.status, result.relation.c, str(result.relation.a)) == ("proved", 1, slope)


def test_an_entropy_on_half_of_the_simplex_is_another_entropy():
    assert run("equiv", "gini", "H(p) = 1 - sum_i(p_i^2) where max(0, p_1 - 1/2) > 0").status == "refuted"


@pytest.mark.parametrize("norm", ["sum_i(abs(x_i))", "max_i(abs(x_i))"])
def test_an_open_ball_is_closed(norm):
    assert run("equiv", *(f"g(x) = {SQUARES} where {norm} {less} 1" for less in ("<", "<="))).status == "proved"


def test_the_constants_of_related_losses_know_that_k_is_not_one():
    loss = "L(a, y) = sum_{j != y}(max(0, 1 + a_j - a_y))"
    assert run("equiv", f"{loss} + [y = 1]", loss).relation.b == 0


@pytest.mark.parametrize(
    ("first", "second", "entropies"),
    [("gini", "cross-entropy", (gini, shannon)), ("crammer-singer", "zero-one", (crammer_singer, error))],
)
def test_a_few_classes_refute_the_relation_for_many(first, second, entropies):
    witness = ask(first, second, k=300).witness
    assert len(witness.prior) == 300
    assert is_opposite(witness, *entropies)


def test_agreement_on_small_faces_proves_nothing_for_many_classes():
    with pytest.raises(Undecided):
        ask("H(p) = min(1 - max_i(p_i), 9/10)", "zero-one", k=100)


def test_an_entropy_that_was_derived_for_one_value_says_so():
    said = notes(run("equiv", "power-hinge(r)", "hinge"))
    assert "In the case r = 2: The entropy of the first is H_1(p) = 4*p*(1 - p)." in said
