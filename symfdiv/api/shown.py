"""What the objects that the verbs return have in common."""

from abc import ABC, abstractmethod


class Shown(ABC):
    """`print` shows it, and a notebook typesets it."""

    @abstractmethod
    def render(self, format: str = "text") -> str:
        """What the command line prints: `text`, `latex`, `markdown` or `json`."""

    def __repr__(self) -> str:
        return self.render()

    def _repr_markdown_(self) -> str:
        return self.render("markdown")
