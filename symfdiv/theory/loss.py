"""The convex loss of an entropy, L(a, y) = -a_y + (-H)*(a), and the p that attains that conjugate."""

from symfdiv.model.definition import Definition
from symfdiv.model.result import Result
from symfdiv.theory.binary import maps
from symfdiv.theory.inputs import verb
from symfdiv.theory.multiclass.dispatch import first_of
from symfdiv.theory.reading import require_kind


@verb
def loss(definition: Definition, shift: bool = False) -> Result:
    require_kind(definition, "loss")

    def many() -> Result:
        from symfdiv.theory.multiclass.loss import loss

        return loss(definition, shift)

    return first_of(definition, many, lambda: maps.loss(definition, shift))


@verb
def predict(definition: Definition) -> Result:
    require_kind(definition, "predict")

    def many() -> Result:
        from symfdiv.theory.multiclass.loss import predict

        return predict(definition)

    return first_of(definition, many, lambda: maps.predict(definition))
