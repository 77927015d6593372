"""What scoring rules and derivatives share: a gradient that can be trusted, and what to say at kinks."""

from sympy import Expr, Integer, Symbol

from symfdiv.exact.indexed import Space, gradient, normalised, tidy
from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import Equal
from symfdiv.model.definition import Definition
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Cases, Optimum, Sign
from symfdiv.model.terms import substitute

_MAX_LISTED = 6


def has_kinks(slope: Expr, vector: Symbol) -> bool:
    """Whether the slope has cases in the vector, and so may jump."""
    tests = (*slope.atoms(Sign), *(test for cases in slope.atoms(Cases) for test in cases.args[1::2]))
    return any(vector in symbols_of(test) for test in tests)


def by_label(formula: Expr, index: Symbol, space: Space) -> Expr:
    """A formula that singles out some of a few indices, as one case for each."""
    size = space.vectors[0].size
    if not size.is_Integer or size > _MAX_LISTED or not any(index in test.args for test in formula.atoms(Equal)):
        return formula
    *first, last = (tidy(substitute(formula, {index: Integer(n + 1)}), space) for n in range(int(size)))
    return Cases(*(part for n, value in enumerate(first) for part in (value, Equal(index, n + 1))), last)


def slope_of(definition: Definition, index: Symbol, space: Space) -> Expr:
    """The partial derivative inside the domain. Cases that only set values on its boundary are dropped first."""
    if definition.body.has(Optimum):
        raise Undecided("the function is left as an optimisation problem, so there is no formula for its slopes")
    body = normalised(definition.body, space) if definition.body.has(Cases) else definition.body
    return tidy(gradient(body, definition.variable, index, definition.size), space)
