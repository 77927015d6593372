"""The entropy of a definition: its pointwise Bayes risk, H(p) = inf_a sum_y p_y L(a, y)."""

from symfdiv.model.definition import Definition
from symfdiv.model.errors import Undecided
from symfdiv.model.result import Result
from symfdiv.theory.binary import maps
from symfdiv.theory.binary.scalars import is_binary
from symfdiv.theory.inputs import verb
from symfdiv.theory.reading import require_kind


@verb
def entropy(definition: Definition, joint: bool = False) -> Result:
    require_kind(definition, "entropy")
    if is_binary(definition):
        return maps.entropy(definition, joint)
    raise Undecided("no rule for three or more classes applies")
