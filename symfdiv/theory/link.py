"""The best decision of a loss for given probabilities."""

from symfdiv.model.definition import Definition
from symfdiv.model.errors import Undecided
from symfdiv.model.result import Result
from symfdiv.theory.binary import maps
from symfdiv.theory.binary.scalars import is_binary
from symfdiv.theory.inputs import verb
from symfdiv.theory.reading import require_kind


@verb
def link(definition: Definition) -> Result:
    require_kind(definition, "link")
    if is_binary(definition):
        return maps.link(definition)
    raise Undecided("no rule for three or more classes applies")
