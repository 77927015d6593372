"""A witness as one sentence that a reader can check, and a small table."""

from typing import Any

from sympy import Expr, Integer, Symbol
from sympy.core.evalf import PrecisionExhausted

from symfdiv.model.result import Chord, Experiment, Mismatch, Posterior, Unbounded, Witness
from symfdiv.model.sentence import Sentence, say
from symfdiv.model.terms import unname
from symfdiv.render.plain import sympy_object
from symfdiv.render.prose import Assignment, joined

Table = list[list[Any]]
_V = Symbol("v")
_LONG = 25
"""An exact risk with more operations than this is shown by its digits alone."""


def explained(witness: Witness) -> tuple[Sentence, Table]:
    sentence, table = _explained(witness)
    setting = joined([Assignment(*pair) for pair in witness.parameters], ", ")
    return say("with {}: {}", setting, sentence) if witness.parameters else sentence, table


def _explained(witness: Witness) -> tuple[Sentence, Table]:
    match witness:
        case Experiment():
            idle = " The classes that are not listed have the prior 0." * (0 in witness.prior)
            return say("{}{}", _comparison(witness), idle), _experiment(witness)
        case Chord(points=points, weights=weights, sums=sums):
            words = "under these weights, which cancel every affine function, the two have sums of different sign{}:"
            shown = [_risk(value, sympy_object(unname(value)), 4) for value in sums]
            values = say(", {} and {}", *shown) if sums else ""
            return say(words, values), [["point", *points], ["weight", *weights]]
        case Unbounded():
            return _growth(witness), []
        case Posterior(p=p):
            return say("the class probabilities {}", p), []
        case Mismatch(at=at, derived=derived, claimed=claimed) if derived is not None:
            return say("at {} the result is {} and the claim is {}", at, derived, claimed), []
        case Mismatch(at=at):
            return say("at {}", at), []
    raise TypeError(witness)


def _growth(witness: Unbounded) -> Sentence:
    (u, v), name = witness.at, witness.variable
    opening = say("take two outcomes with likelihood ratios {} and {}, and let {} tend to {}", name, _V, _V, v)
    if witness.ratio.is_infinite:
        return say("{}. At {} the ratio of the divergences is infinite.", opening, Assignment(name, u))
    words = "{}. The ratio of the divergences becomes {}, which is unbounded as {} tends to {}."
    return say(words, opening, witness.ratio, name, u)


def _experiment(witness: Experiment) -> Table:
    outcomes = range(1, len(witness.quantizers[0]) + 1)
    table: Table = [["outcome", *map(Integer, outcomes)]]
    for number, (weight, row) in enumerate(zip(witness.prior, witness.conditionals, strict=True), 1):
        if weight != 0:
            table.append([say("given class {} (prior {})", str(number), weight), *row])
    for name, cells in zip("AB", witness.quantizers, strict=True):
        table.append([say("cell under {}", Symbol(name)), *(Integer(cell + 1) for cell in cells)])
    return table


def _comparison(witness: Experiment) -> Sentence:
    return say(
        "in this experiment the first {}, but the second {}. "
        "A quantizer's risk is the sum, over its cells, of the cell's probability times the entropy of its posterior.",
        *(_preference(*risks) for risks in witness.risks),
    )


def _preference(under_a: Expr, under_b: Expr) -> Sentence:
    """The order was proved with the witness; this only finds the digits that show it."""
    a, b = (sympy_object(unname(risk)) for risk in (under_a, under_b))
    try:
        gap = (a - b).evalf(5, maxn=5000, strict=True)
    except PrecisionExhausted:
        gap = Integer(0)
    if gap.is_zero:
        return say("has the risk {} under both quantizers", _risk(under_a, a, 4))
    digits = 3 + len(str(int(max(abs(a.evalf()), abs(b.evalf())) / abs(gap))))
    risks = [_risk(under_a, a, digits), _risk(under_b, b, digits)]
    best, other = (0, 1) if gap < 0 else (1, 0)
    return say("prefers quantizer {}, with risk {} against {}", Symbol("AB"[best]), risks[best], risks[other])


def _risk(exact: Expr, plain: Expr, digits: int) -> Sentence:
    if exact.is_Rational:
        return say("{}", exact)
    if exact.is_Float:
        return say("about {}", exact)
    rounded = plain.evalf(digits, maxn=5000)
    return say("about {}", rounded) if plain.count_ops() > _LONG else say("{} (about {})", exact, rounded)
