"""The proper scoring rule of an entropy, S(q, y) = H(q) + <grad H(q), e_y - q>."""

from symfdiv.model.definition import Definition
from symfdiv.model.result import Result
from symfdiv.theory.binary import decisions
from symfdiv.theory.inputs import verb
from symfdiv.theory.multiclass.dispatch import first_of
from symfdiv.theory.reading import require_kind


@verb
def score(definition: Definition) -> Result:
    require_kind(definition, "score")

    def many() -> Result:
        from symfdiv.theory.multiclass.score import score as tangent

        return tangent(definition)

    return first_of(definition, many, lambda: decisions.score(definition))
