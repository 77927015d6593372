"""Which engine takes a definition: the rules for many classes, or the one for one variable."""

from collections.abc import Callable
from contextlib import suppress

from symfdiv.model.definition import Definition
from symfdiv.model.errors import Undecided
from symfdiv.model.result import Form, Result


def first_of(definition: Definition, many: Callable[[], Result], binary: Callable[[], Result]) -> Result:
    """A vector goes to `many`. With two classes, `binary` steps in where it gives a more explicit form."""
    if definition.size is None:
        return binary()
    if definition.classes != 2:
        return many()
    try:
        result = many()
    except Undecided:
        return binary()
    if result.formula is not None and result.formula.form is not Form.CLOSED:
        with suppress(Undecided):
            other = binary()
            if result.formula.form is Form.VARIATIONAL or (other.formula and other.formula.form is Form.CLOSED):
                return other
    return result
