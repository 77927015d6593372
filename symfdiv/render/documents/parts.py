"""What a report is made of: definitions, and the answer to each question about them. None of it needs SymPy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from symfdiv.model.status import Status
from symfdiv.render.documents.blocks import Block, Item, Text

INAPPLICABLE = "inapplicable"
"""The status of a part whose question has no meaning for the definition."""


@dataclass(frozen=True)
class Part:
    title: str
    status: str
    """A `Status`, or `inapplicable`."""
    answer: Text
    """The formula, or a few words."""
    blocks: tuple[Block, ...] = field(default=(), repr=False)
    """All that it says, but for its steps."""
    notes: tuple[Text, ...] = field(default=(), repr=False)
    """What a reader of the answer alone must also see."""
    steps: tuple[Item, ...] = field(default=(), repr=False)
    derived: bytes | None = field(default=None, repr=False)
    """The pickled `symfdiv.model.result.Result`."""
    long_formula: Text | None = field(default=None, repr=False)
    """The answer, if it is too long for a summary."""

    @property
    def is_certain(self) -> bool:
        return self.status in (Status.PROVED, Status.REFUTED, INAPPLICABLE)


@dataclass(frozen=True)
class Sheet:
    """One definition. Its parts are in the order of reading."""

    name: Text
    title: Text
    kind: str
    definition: Text
    description: Text
    has_parameters: bool
    has_symbolic_k: bool
    compared_at: int | None
    """The number of classes at which a symbolic k is compared, since another definition has it."""
    is_named: bool
    """Whether its name is from the catalog."""
    parts: Mapping[str, Part] = field(default_factory=dict)


class Pair(NamedTuple):
    """Whether two definitions, counted from 0, are equivalent."""

    first: int
    second: int
    part: Part


class Entry(NamedTuple):
    """A claim of a file."""

    file: str
    """The file's title."""
    name: str
    expected: str
    part: Part
