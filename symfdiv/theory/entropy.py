"""The entropy of a definition: its pointwise Bayes risk, H(p) = inf_a sum_y p_y L(a, y)."""

from symfdiv.model.definition import Definition
from symfdiv.model.result import Result
from symfdiv.theory.binary import maps
from symfdiv.theory.inputs import verb
from symfdiv.theory.multiclass.dispatch import first_of
from symfdiv.theory.reading import require_kind


@verb
def entropy(definition: Definition, joint: bool = False) -> Result:
    require_kind(definition, "entropy")

    def many() -> Result:
        from symfdiv.theory.multiclass.entropy import entropy_of

        return entropy_of(definition, joint)

    return first_of(definition, many, lambda: maps.entropy(definition, joint))
