"""Convex calculus: the conjugate, the derivative or its clipped inverse, and the closed perspective."""

from dataclasses import replace

from sympy import oo

from symfdiv.model.definition import Definition
from symfdiv.model.errors import BadInput
from symfdiv.model.result import Result
from symfdiv.model.sentence import say
from symfdiv.theory.binary import calculus as scalar
from symfdiv.theory.inputs import verb

_NO_MINORANT = "No affine function lies below {} on all of its domain. If you meant a smaller domain, state it."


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
        result = scalar.conjugate(definition)
    else:
        from symfdiv.theory.multiclass import calculus

        result = calculus.conjugate(definition)
    if result.formula is None or result.formula.total is not oo:
        return result
    return replace(result, notes=(*result.notes, say(_NO_MINORANT, definition.name)))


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
