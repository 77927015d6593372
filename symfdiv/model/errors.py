"""The two ways in which a request ends without an answer: it is invalid, or we are unable."""

from dataclasses import dataclass

from symfdiv.model.sentence import Sentence


@dataclass(frozen=True)
class Place:
    """A span of the text that the user typed."""

    source: str
    start: int
    end: int


class BadInput(ValueError):
    """The input is invalid. `hint` is the fix, where there is a simple one."""

    def __init__(self, message: str | Sentence, place: Place | None = None, hint: str | Sentence | None = None) -> None:
        super().__init__(message, place, hint)
        self.message = Sentence.of(message)
        self.place = place
        self.hint = None if hint is None else Sentence.of(hint)

    def __str__(self) -> str:
        lines = [str(self.message)]
        hint = "" if self.hint is None else str(self.hint)
        if self.place is not None:
            source, start, end = self.place.source, self.place.start, self.place.end
            first = source.rfind("\n", 0, start) + 1
            line = source[first:].split("\n", 1)[0]
            cut = max(0, start - first - 60)
            shown = line[cut : cut + 120].replace("\t", " ").rstrip()
            offset = start - first - cut
            marks = "^" * max(1, min(end - start, len(shown) - offset))
            lines += [f"  {shown}", f"  {' ' * offset}{marks} {hint}".rstrip()]
        elif hint:
            lines.append(f"  {hint}")
        return "\n".join(lines)


class Undecided(Exception):
    """The input is valid, but no rule or proof was found. The reason says what blocked it."""

    def __init__(self, reason: str | Sentence) -> None:
        super().__init__(reason)
        self.reason = Sentence.of(reason)
