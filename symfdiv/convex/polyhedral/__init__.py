"""Piecewise-linear problems with rational coefficients, solved exactly for a fixed number of variables.

Input is written out in scalar symbols (`model.terms.write_out`): sums, rational multiples, `Max`, `Min`, `Abs`, `Sign`,
`Ranked`, `Cases` with piecewise-linear conditions and with values `oo`, and products with step functions. A function
here returns None at once on any other input, and raises `Undecided` past a limit on size.

A result is written in the variables that the caller names: a vector `Symbol`, or a tuple with an expression for each
coordinate, such as `(p, 1 - p)`.

    bayes_risk(losses, scores, constraint, p)       -> Polyhedral   the entropy of a loss, convex or not
    conjugate(function, variables, domain, dual)    -> Polyhedral   also (-H)*, with `simplex(variables)` in the domain
    concave_hull(entropy, variables, domain, p)     -> Polyhedral   a concave entropy, in compact form
    least_slope(polyhedral)                         -> Optimiser    a convex function's maximiser; a scoring rule
    least_maximiser(conjugate, function, ...)       -> Optimiser    the maximiser, for a function that is not convex
    least_scores(risk, losses, scores, constraint)  -> Optimiser    the best scores of a convex loss
    convexity(function, variables, domain)          -> Finding
    equality(first, second, variables, ambient)     -> Finding
    corners(function, variables, domain)            -> the vertices of a concave function's cells, with its values
"""

from symfdiv.convex.polyhedral.decisions import Finding, convexity, equality
from symfdiv.convex.polyhedral.duality import Polyhedral, bayes_risk, concave_hull, conjugate, corners, simplex
from symfdiv.convex.polyhedral.optimisers import Optimiser, least_maximiser, least_scores, least_slope
from symfdiv.convex.polyhedral.reading import is_piecewise_linear

__all__ = [
    "Finding",
    "Optimiser",
    "Polyhedral",
    "bayes_risk",
    "concave_hull",
    "conjugate",
    "convexity",
    "corners",
    "equality",
    "is_piecewise_linear",
    "least_maximiser",
    "least_scores",
    "least_slope",
    "simplex",
]
