"""Convex calculus: the conjugate, the derivative or its clipped inverse, and the closed perspective."""

from symfdiv.model.definition import Definition
from symfdiv.model.errors import BadInput
from symfdiv.model.result import Result
from symfdiv.model.sentence import say
from symfdiv.theory.binary import calculus as scalar
from symfdiv.theory.inputs import verb


def _is_scalar(definition: Definition) -> bool:
    if definition.label is not None or len(definition.arguments) > 1:
        raise BadInput(
            say("{} must have one argument, a number or a vector", definition.name),
            hint="write the entries of a vector as x_1, x_2; for a loss, `entropy` gives the function to ask about",
        )
    return definition.size is None


@verb
def conjugate(definition: Definition) -> Result:
    if _is_scalar(definition):
        return scalar.conjugate(definition)
    from symfdiv.theory.multiclass import calculus

    return calculus.conjugate(definition)


@verb
def derivative(definition: Definition, inverse: bool = False) -> Result:
    if _is_scalar(definition):
        return scalar.maximiser(definition) if inverse else scalar.derivative(definition)
    if inverse:
        from symfdiv.theory.multiclass import calculus

        return calculus.maximiser(definition)
    from symfdiv.theory.multiclass.derivative import derivative as gradient

    return gradient(definition)


@verb
def perspective(definition: Definition) -> Result:
    if _is_scalar(definition):
        return scalar.perspective(definition)
    from symfdiv.theory.multiclass.perspective import perspective as of_vector

    return of_vector(definition)
