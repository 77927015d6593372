"""The algebra of sums, products and extrema over an index, for every length at once.

Entries and reductions stand as scalar symbols, each with a span, and the scalar kernel does the rest. An identity holds
in the interior of a `Space`, wherever its terms are real. Put a cell's exact values into an expression first.

    Space.of(definition, cell), Space.over(Vector.simplex(p, K), Vector(a, K), region=...)
    normalised(expr, space)          sums split into monomials, with all that is free of the index outside
    is_zero(expr, space)             True is a proof
    tidy(expr, space)                the shortest spelling
    known_sign, is_nonnegative       proved signs
    gradient(expr, x, index, space)  the partial derivative, with the entries taken as independent
"""

from symfdiv.exact.indexed.gradient import gradient
from symfdiv.exact.indexed.identity import is_same_formula, is_zero
from symfdiv.exact.indexed.normal import normalised
from symfdiv.exact.indexed.space import Atoms, Space, Vector, is_nonnegative, known_sign
from symfdiv.exact.indexed.tidying import tidy

__all__ = [
    "Atoms",
    "Space",
    "Vector",
    "gradient",
    "is_nonnegative",
    "is_same_formula",
    "is_zero",
    "known_sign",
    "normalised",
    "tidy",
]
