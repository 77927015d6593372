"""The best decision of a loss for given probabilities."""

from symfdiv.model.definition import Definition
from symfdiv.model.result import Result
from symfdiv.theory.binary import decisions
from symfdiv.theory.inputs import verb
from symfdiv.theory.multiclass.dispatch import first_of
from symfdiv.theory.reading import require_kind


@verb
def link(definition: Definition) -> Result:
    require_kind(definition, "link")

    def many() -> Result:
        from symfdiv.theory.multiclass.link import link_of

        return link_of(definition)

    return first_of(definition, many, lambda: decisions.link(definition))
