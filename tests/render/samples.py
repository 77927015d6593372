"""Results of every shape, built directly, so that rendering is tested apart from derivation."""

from sympy import Float, Integer, LambertW, Rational, Symbol, Tuple, asinh, erf, exp, log, oo, sqrt, symbols

from symfdiv.model.conditions import TRUE, And, AtLeast, AtMost, Equal, Greater, Less, Unequal
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.nodes import (
    Abs,
    Cases,
    Entry,
    ForAll,
    Given,
    K,
    Max,
    MaxOver,
    Min,
    MinOver,
    Named,
    ProdOver,
    Root,
    Sorted,
    SumOver,
    Supremum,
)
from symfdiv.model.result import Chord, Experiment, Formula, Mismatch, Relation, Result, step
from symfdiv.model.sentence import say
from symfdiv.model.status import Status

a, alpha, i, j, m, p, t, u, x, y, z = symbols("a alpha i j m p t u x y z")
R = Rational
TWO, THREE = Integer(2), Integer(3)


def entropy(body, size=K, **fields):
    return Definition(Kind.ENTROPY, "H", (Argument(p, size, True),), body, classes=size or TWO, **fields)


def loss(body, size=K):
    return Definition(Kind.LOSS, "L", (Argument(a, size),), body, y, size)


def plain(body, name="g*", variable=y, **fields):
    return Definition(Kind.PLAIN, name, (Argument(variable),), body, **fields)


def answer(given, shown, total=None, **fields):
    formula = Formula(shown, shown.body if total is None else total)
    return Result(**{"status": Status.PROVED, **fields}, inputs=(given,), classes=shown.classes, formula=formula)


def familywise(size):
    best = MaxOver(m, (SumOver(i, Sorted(a, i), AtMost(i, m), size) - 1) / m, TRUE, size)
    return answer(entropy(1 - MaxOver(i, Entry(p, i), TRUE, size), size), loss(1 - Entry(a, y) + best, size))


_partition = log(SumOver(j, exp(Entry(a, j)), TRUE, K))
SHANNON = answer(
    entropy(-SumOver(i, Entry(p, i) * log(Entry(p, i)), TRUE, K)),
    loss(_partition - Entry(a, y)),
    steps=(step("separable conjugate", "The conjugate of -H on the simplex is {}.", _partition),),
)
_square = plain((u - 1) ** 2, "g", u, domain=AtLeast(u, 0))
_conjugate = plain(Cases(y + y**2 / 4, AtLeast(y, -2), -1))
CLAIM = answer(
    _square,
    _conjugate,
    status=Status.REFUTED,
    claim=plain(y + y**2 / 4),
    verdict=say("The claim is wrong for {}.", Less(y, -2)),
    witness=Mismatch((Integer(-3),), Integer(-1), R(-3, 4)),
)
_threshold = Root(t, SumOver(i, 1 / (t - Entry(a, i)), TRUE, K), 1, MaxOver(i, Entry(a, i), TRUE, K), oo)
BURG = answer(
    entropy(SumOver(i, log(Entry(p, i)), TRUE, K)),
    loss(_threshold - K - SumOver(i, log(_threshold - Entry(a, i)), TRUE, K) - Entry(a, y)),
)
_cost = Given(Symbol("C"), Tuple((0, 1, R(1, 3)), (2, 0, R(1, 3))), i, j)
_gap = Named(z, Entry(a, 1) - Entry(a, 2))
_simplex = And(ForAll(i, AtLeast(Entry(p, i), 0), K), Equal(SumOver(i, Entry(p, i), TRUE, K), 1))
_mean = ProdOver(i, Entry(p, i), TRUE, K) ** (1 / K)
_logistic = Definition(Kind.MARGIN, "phi", (Argument(t),), log(1 + exp(-t)), classes=TWO)
_hinge = Definition(Kind.MARGIN, "phi_2", (Argument(t),), Max(0, 1 - t), classes=TWO)
EXPERIMENT = Result(
    Status.REFUTED,
    (_logistic, _hinge),
    TWO,
    verdict=say("They are not equivalent."),
    witness=Experiment(
        (R(1, 2), R(1, 2)),
        ((R(1, 2), R(1, 2), R(0)), (R(0), R(1, 4), R(3, 4))),
        ((0, 0, 1), (0, 1, 1)),
        ((log(3) * R(3, 4) - log(2) / 2, Float("0.3127515147", 10)), (R(1, 4), R(1, 2))),
    ),
)
RELATED = Result(
    Status.PROVED,
    (_hinge, entropy(Min(p, 1 - p), None)),
    TWO,
    verdict=say("They are equivalent."),
    relation=Relation("entropies", TWO, (R(0), R(0)), R(0)),
)
_scale, _gamma = symbols("my_scale gamma")
_tsallis = (Max(0, 1 + (alpha - 1) * y) ** (alpha / (alpha - 1)) - 1) / alpha
LONG = answer(
    plain(sum(exp(n * x) / n for n in range(1, 25)), "g", x),
    plain(Max(*(n * y / 7 - R(n * n, 11) for n in range(1, 20))), domain=And(*(Unequal(y, n) for n in range(14)))),
)
SAMPLES = [
    SHANNON,
    familywise(K),
    CLAIM,
    BURG,
    EXPERIMENT,
    RELATED,
    LONG,
    answer(
        entropy(MinOver(j, SumOver(i, _cost * Entry(p, i), TRUE, 2), TRUE, 3), TWO),
        loss(Entry(a, 2) - Entry(a, y) + Cases(0, AtMost(_gap, -2), (_gap + 2) ** 2 / 8, AtMost(_gap, 2), _gap), TWO),
    ),
    answer(
        entropy(K * _mean),
        loss(Supremum(p, K * _mean + SumOver(i, Entry(a, i) * Entry(p, i), TRUE, K), _simplex, K) - Entry(a, y)),
    ),
    answer(
        plain(_scale * Abs(x) ** R(3, 2) + _gamma * asinh(x) + erf(x / 2) / 10**30, "ell_1", x),
        plain(LambertW(exp(1 - y)) + 1 / LambertW(exp(1 - y)) + y - 2, "ell~"),
        notes=(say("100% of {} & {} is #1 {{text}}, with u >= 0 and --joint.", "a_b^c\\~", _scale),),
    ),
    answer(
        entropy(-p * log(p) - (1 - p) * log(1 - p) + 2 * sqrt(p * (1 - p)), None),
        plain(_tsallis + Cases(1, Less(y, 0), 0), "f'", assumptions=And(Greater(alpha, 0), Unequal(alpha, 1))),
    ),
    Result(
        Status.REFUTED,
        (_square, _conjugate),
        verdict=say("They are not related."),
        witness=Chord(((R(0),), (R(1, 2),), (R(1),)), (R(1), R(-2), R(1)), parameters=((alpha, R(3, 2)),)),
    ),
    Result(Status.UNDECIDED, (_square,), verdict=say("no rule gives the sign of {}", Root(x, x + exp(x), y, -oo, oo))),
]
