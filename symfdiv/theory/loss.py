"""The convex loss of an entropy, L(a, y) = -a_y + (-H)*(a), and the p that attains that conjugate."""

from symfdiv.model.definition import Definition
from symfdiv.model.errors import Undecided
from symfdiv.model.result import Result
from symfdiv.theory.binary import maps
from symfdiv.theory.binary.scalars import is_binary
from symfdiv.theory.inputs import verb
from symfdiv.theory.reading import require_kind


@verb
def loss(definition: Definition, shift: bool = False) -> Result:
    require_kind(definition, "loss")
    if is_binary(definition):
        return maps.loss(definition, shift)
    raise Undecided("no rule for three or more classes applies")


@verb
def predict(definition: Definition) -> Result:
    require_kind(definition, "predict")
    if is_binary(definition):
        return maps.predict(definition)
    raise Undecided("no rule for three or more classes applies")
