"""What a rule finds, and how a verdict says it."""

from dataclasses import dataclass

from sympy import Expr

from symfdiv.convex.reading import EmptyDomain
from symfdiv.exact.arithmetic import NotReal
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.result import Point, Step
from symfdiv.model.sentence import Sentence, say
from symfdiv.theory.calibration.costs import Costs

STUCK = (Undecided, NotReal, EmptyDomain, BadInput)
"""The ways in which work on a function that we derived, or chose ourselves, may end with nothing."""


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


def verdict(definition: Definition, costs: Costs | None, failure: Failure | None) -> Sentence:
    rule = say("the largest predicted probability" if definition.kind is Kind.SCORE else "the largest score")
    if definition.kind is Kind.MARGIN:
        rule = say("the largest score (class 1 if {} is positive, class 2 if it is negative)", definition.variable)
    asked = say("for {}, deciding by {}", "the given costs" if costs else "zero-one costs", rule)
    if failure is None:
        template = "The loss is calibrated {}: whatever the class probabilities, "
        return say(template + "a risk near the least forces a best decision.", asked)
    costs = costs or Costs.zero_one(len(failure.p))
    expected, wrong, best = costs.expected(failure.p), failure.decision, costs.best(failure.p)[0]
    template = "The loss is not calibrated {}. At the probabilities {}, class {} is a wrong decision: "
    slots = failure.p, str(wrong + 1), expected[wrong], expected[best], str(best + 1), failure.reason
    return say(template + "its expected cost is {}, against {} for class {}. Yet {}.", asked, *slots)
