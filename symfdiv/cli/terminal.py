"""The terminal's side of every command: operands from files, the spinner, output, errors and exit codes."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import typer

from symfdiv.api import worker
from symfdiv.model.errors import BadInput, Place, Undecided
from symfdiv.model.limits import MAX_TEXT_LENGTH
from symfdiv.model.status import Status
from symfdiv.render.markup import Format, undecided

EXIT = {Status.PROVED: 0, Status.NUMERICAL: 0, Status.REFUTED: 1, Status.UNDECIDED: 3}
BAD_INPUT = 2
_SPIN_AFTER = 0.7


@contextmanager
def refusing(format: Format = Format.TEXT) -> Iterator[None]:
    """Ends the command with a message and its exit code, if the input is bad or there is no answer."""
    try:
        yield
    except BadInput as error:
        print(f"error: {_aligned(error)}", file=sys.stderr)
        raise typer.Exit(BAD_INPUT) from None
    except Undecided as blocked:
        emit(undecided(str(blocked.reason), format))
        raise typer.Exit(EXIT[Status.UNDECIDED]) from None


def _aligned(error: BadInput) -> BadInput:
    """The error with its marks in the right place, on a terminal that shows some characters as escapes."""
    if error.place is None:
        return error
    source, encoding = error.place.source, sys.stderr.encoding
    texts = (source, source[: error.place.start], source[: error.place.end])
    whole, before, through = (text.encode(encoding, "backslashreplace").decode(encoding) for text in texts)
    return BadInput(error.message, Place(whole, len(before), len(through)), error.hint)


def source(word: str) -> str:
    """The definition that a word stands for."""
    if word != "-" and not word.startswith("@"):
        return word.strip()
    try:
        with open(0 if word == "-" else Path(word[1:]), encoding="utf-8-sig", closefd=word != "-") as file:
            text = file.read(MAX_TEXT_LENGTH + 1)
    except (OSError, UnicodeDecodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
        raise BadInput(f"cannot read {word[1:] or 'standard input'}: {cause}") from None
    return text if len(text) > MAX_TEXT_LENGTH else text.strip()


def files_among(words: Iterable[str]) -> list[str]:
    """The files that `source` reads for these words. An output must not replace one."""
    return [word[1:] for word in words if word.startswith("@")]


@contextmanager
def waiting() -> Iterator[worker.Watcher | None]:
    """A watcher for `worker.run`, if someone is looking."""
    with ExitStack() as stack:
        yield _spinner(stack) if os.isatty(2) else None


def _spinner(stack: ExitStack) -> worker.Watcher:
    """Shows what is being tried, once the wait is long enough to notice."""
    shown: list[Any] = []

    def watch(activity: str, seconds: float) -> None:
        if seconds < _SPIN_AFTER:
            return
        from rich.console import Console
        from rich.text import Text

        if not shown:
            shown.append(stack.enter_context(Console(stderr=True).status("", spinner="line")))
        shown[0].update(Text(activity, no_wrap=True, overflow="crop"))

    return watch


def emit(text: str) -> None:
    """A reader that has closed the pipe changes nothing, not even the exit code."""
    try:
        print(text, flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
