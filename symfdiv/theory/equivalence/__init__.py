"""Is first = c*second + <a, .> + b for some c > 0? (Duchi, Khosravi and Ruan, Theorems 4.15 and 4.16.)

`sides` finds the two functions to compare. `comparison` guesses the constants from a few values (`fitting`) and proves
that the residual is zero (`residual`). Where that fails, `witness` builds the experiment that refutes the relation.
"""

from dataclasses import replace

from symfdiv.model.definition import Definition
from symfdiv.model.result import Point, Result
from symfdiv.theory.equivalence.decision import decide
from symfdiv.theory.equivalence.sides import Sides, aligned
from symfdiv.theory.inputs import without_limit

__all__ = ["equiv"]


def equiv(first: Definition, second: Definition, prior: Point | None = None) -> Result:
    (first, notes), (second, more) = without_limit(first), without_limit(second)
    definitions, prior = aligned((first, second), prior)
    result = decide(Sides.of(definitions, prior))
    return replace(result, notes=(*notes, *more, *result.notes), verb="equiv")
