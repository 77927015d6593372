"""Probability vectors that users give: priors and points."""

from dataclasses import replace

from sympy import Add, S

from symfdiv.exact import identity, signs
from symfdiv.exact.region import EVERYWHERE, symbols_of
from symfdiv.model.conditions import And, Greater
from symfdiv.model.definition import Definition
from symfdiv.model.errors import BadInput
from symfdiv.model.nodes import K
from symfdiv.model.result import Point
from symfdiv.model.sentence import say


def require_distribution(weights: Point, what: str) -> None:
    total = Add(*weights)
    if not identity.is_equal(total, S.One, EVERYWHERE):
        raise BadInput(say("{} must sum to 1, but the sum is {}", what, total))
    for weight in weights:
        if not symbols_of(weight) and signs.sign(weight, EVERYWHERE) < 0:
            raise BadInput(say("{} must not be negative, but one is {}", what, weight))


def with_prior(definition: Definition, prior: Point) -> tuple[Definition, Point]:
    """The prior, checked, and the definition at its length. Symbolic weights are assumed to be positive."""
    if len(prior) == 1:
        prior = (prior[0], 1 - prior[0])
    require_distribution(prior, "the prior's probabilities")
    if definition.classes == K and len(prior) >= definition.least_size:
        definition = definition.with_size(len(prior))
    if definition.classes != len(prior):
        raise BadInput(say("the prior has {} classes, but {} has {}", len(prior), definition.name, definition.classes))
    symbolic = [weight for weight in prior if symbols_of(weight)]
    if any(definition.variable in symbols_of(weight) for weight in symbolic):
        raise BadInput(
            say("the prior uses {}, which is the argument of {}", definition.variable, definition.name),
            hint="choose another letter, such as w",
        )
    assumptions = And(definition.assumptions, *(Greater(weight, 0) for weight in symbolic))
    return replace(definition, assumptions=assumptions), prior
