"""Convex calculus: the conjugate, the derivative or its clipped inverse, and the closed perspective."""

from symfdiv.model.definition import Definition
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.result import Result
from symfdiv.model.sentence import say
from symfdiv.theory.binary import calculus as scalar
from symfdiv.theory.inputs import verb


def _is_scalar(definition: Definition) -> bool:
    if definition.label is not None or len(definition.arguments) > 1 and definition.size is None:
        raise BadInput(
            say("{} must have one argument, a number or a vector", definition.name),
            hint="write the entries of a vector as x_1, x_2; for a loss, `entropy` gives the function to ask about",
        )
    return definition.size is None


@verb
def conjugate(definition: Definition) -> Result:
    if _is_scalar(definition):
        return scalar.conjugate(definition)
    raise Undecided("no rule for a function of several variables applies")


@verb
def derivative(definition: Definition, inverse: bool = False) -> Result:
    if _is_scalar(definition):
        return scalar.maximiser(definition) if inverse else scalar.derivative(definition)
    raise Undecided("no rule for a function of several variables applies")


@verb
def perspective(definition: Definition) -> Result:
    if _is_scalar(definition):
        return scalar.perspective(definition)
    raise Undecided("no rule for a function of several variables applies")
