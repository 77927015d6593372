"""The proper scoring rule of an entropy, S(q, y) = H(q) + <grad H(q), e_y - q>."""

from symfdiv.model.definition import Definition
from symfdiv.model.errors import Undecided
from symfdiv.model.result import Result
from symfdiv.theory.binary import maps
from symfdiv.theory.binary.scalars import is_binary
from symfdiv.theory.inputs import verb
from symfdiv.theory.reading import require_kind


@verb
def score(definition: Definition) -> Result:
    require_kind(definition, "score")
    if is_binary(definition):
        return maps.score(definition)
    raise Undecided("no rule for three or more classes applies")
