"""What is asked of the worker process, and what it answers. Neither needs SymPy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, NamedTuple

from symfdiv.api.given import Given
from symfdiv.model.errors import BadInput
from symfdiv.model.limits import MAX_DIGITS
from symfdiv.model.status import Status
from symfdiv.render.markup import Format

DEFAULT_TIMEOUT = 30.0
DEFAULT_DIGITS = 15


def checked_digits(digits: int) -> int:
    if not 1 <= digits <= MAX_DIGITS:
        raise BadInput(f"the number of digits must be from 1 to {MAX_DIGITS}, not {digits}")
    return digits


def require_whole(what: str, number: object, least: int) -> None:
    if not isinstance(number, Integral) or number < least:
        raise BadInput(f"the {what} must be a whole number of at least {least}, not {number}")


def checked_format(format: str) -> Format:
    if format not in list(Format):
        raise BadInput(f"unknown format '{format}'", hint=f"the formats are {', '.join(Format)}")
    return Format(format)


@dataclass(frozen=True)
class Printed:
    """An earlier result as an operand: its text, which reads back, and its kind."""

    text: str
    kind: str


Operand = str | Given | Printed


@dataclass(frozen=True)
class Request:
    verb: str
    operands: Sequence[Operand]
    options: Mapping[str, Any] = field(default_factory=dict)
    """The verb's own options, under the names that its function in `symfdiv.theory` gives them."""
    k: int | None = None
    kind: str | None = None
    check: Operand | None = None
    names: str | None = None
    at: Sequence[str] = ()
    digits: int = DEFAULT_DIGITS

    def __post_init__(self) -> None:
        checked_digits(self.digits)
        if self.k is not None and not (isinstance(self.k, Real) and self.k % 1 == 0):
            raise BadInput(f"k must be a whole number, not {self.k!r}")


class StepText(NamedTuple):
    """One step of a derivation."""

    rule: str
    text: str
    latex: str
    status: str


class Signature(NamedTuple):
    """What a formula takes."""

    on_simplex: bool = False
    one_number: bool = False
    has_label: bool = False


@dataclass(frozen=True)
class Held:
    """A result in writing. `derived` is the pickled `symfdiv.model.result.Result`, unless the work was cut short."""

    status: Status
    pages: Mapping[Format, str]
    verdict: str | None
    notes: tuple[str, ...] = ()
    steps: tuple[StepText, ...] = ()
    derived: bytes | None = None
    vectors: tuple[str, ...] = ()
    """The name of each input's first argument."""
    signature: Signature = Signature()
    form: str | None = None
    kind: str | None = None
    text: str | None = None
    latex: str | None = None
