"""Prose with mathematics in it, kept apart so that each format can typeset both."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Sentence:
    """A template whose `{}` slots hold expressions, conditions, definitions, tuples (points), text or sentences."""

    template: str
    slots: tuple[Any, ...] = ()

    @staticmethod
    def of(text: "str | Sentence") -> "Sentence":
        return text if isinstance(text, Sentence) else Sentence("{}", (text,))

    def __str__(self) -> str:
        return self.template.format(*self.slots)


def say(template: str, *slots: Any) -> Sentence:
    """The template is ours. Whatever a user typed goes in a slot."""
    return Sentence(template, slots)
