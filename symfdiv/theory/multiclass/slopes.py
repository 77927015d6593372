"""What scoring rules and derivatives share: a gradient that can be trusted, and what to say at kinks."""

from sympy import Expr, Symbol

from symfdiv.exact.indexed import Space, gradient, normalised, tidy
from symfdiv.model.definition import Definition
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Cases, Optimum


def slope_of(definition: Definition, index: Symbol, space: Space) -> Expr:
    """The partial derivative inside the domain. Cases that only set values on its boundary are dropped first."""
    if definition.body.has(Optimum):
        raise Undecided("the function is left as an optimisation problem, so there is no formula for its slopes")
    body = normalised(definition.body, space) if definition.body.has(Cases) else definition.body
    return tidy(gradient(body, definition.variable, index, definition.size), space)
