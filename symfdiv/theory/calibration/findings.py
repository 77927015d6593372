"""What a rule finds, and how a verdict says it."""

from dataclasses import dataclass

from sympy import Expr, Symbol

from symfdiv.model.definition import Definition, Kind
from symfdiv.model.result import Point, Step
from symfdiv.model.sentence import Sentence, say
from symfdiv.theory.calibration.costs import Costs


@dataclass(frozen=True)
class Proof:
    steps: tuple[Step, ...]
    costs: Costs | None = None
    """The costs for which the loss is calibrated; None for zero-one, with any number of classes."""


@dataclass(frozen=True)
class Failure:
    """At p the decision, counted from 0, is not best; yet the risk comes down to the least with its score on top."""

    p: Point
    decision: int
    reason: Sentence
    steps: tuple[Step, ...] = ()


def reaches(least: Expr) -> Sentence:
    if least.is_infinite:
        return say("the risk is not bounded below, even with that class on top")
    return say("the risk comes down to its least value, {}, with that class on top", least)


def verdict(definition: Definition, costs: Costs | None, failure: Failure | None, p: Symbol) -> Sentence:
    rule = say("the largest predicted probability" if definition.kind is Kind.SCORE else "the largest score")
    if definition.kind is Kind.MARGIN:
        rule = say("the largest score (class 1 if {} is positive, class 2 if it is negative)", definition.variable)
    asked = say("for {}, deciding by {}", "the given costs" if costs else "zero-one costs", rule)
    if failure is None:
        return say(
            "calibrated {}: whatever the class probabilities, a risk near the least forces a best decision.", asked
        )
    costs = costs or Costs.zero_one(len(failure.p))
    expected, best = costs.expected(failure.p), costs.best(failure.p)[0]
    template = "not calibrated {}. At {} = {}, class {} is a wrong decision: its expected cost is {}, against {} for class {}. "
    slots = p, failure.p, str(failure.decision + 1), expected[failure.decision], expected[best], str(best + 1)
    return say(template + "Yet {}.", asked, *slots, failure.reason)
