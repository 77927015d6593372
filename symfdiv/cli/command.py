"""What every verb does: gather the options, ask the worker, print, and exit with the status's code."""

import inspect
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import typer

from symfdiv.api import worker
from symfdiv.api.request import DEFAULT_DIGITS, DEFAULT_TIMEOUT, Request
from symfdiv.cli import options
from symfdiv.model.errors import BadInput, Place, Undecided
from symfdiv.model.limits import MAX_TEXT_LENGTH
from symfdiv.model.status import Status
from symfdiv.render.markup import Format, undecided

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)

_EXIT = {Status.PROVED: 0, Status.NUMERICAL: 0, Status.REFUTED: 1, Status.UNDECIDED: 3}
_BAD_INPUT = 2
_SPIN_AFTER = 0.7


def _formula_options(
    at: options.At = None, digits: options.Digits = DEFAULT_DIGITS, check: options.Check = None
) -> None:
    """What a verb takes if it gives a formula."""


def _shared_options(
    k: options.Classes = None,
    kind: options.As = None,
    names: options.Names = None,
    format: options.Formats = Format.TEXT,
    steps: options.Steps = False,
    timeout: options.Timeout = DEFAULT_TIMEOUT,
) -> None:
    """What every verb takes."""


def command(example: str, question: bool = False, doubt: bool = True) -> Callable[[Callable[..., None]], None]:
    """Register a verb. Parameters without a default are its operands, and the others go to its theory function.

    A `question` gives no formula. With `doubt`, its numerical answer exits as an undecided one does.
    """

    def register(declared: Callable[..., None]) -> None:
        verb, own = declared.__name__, inspect.signature(declared).parameters.values()

        def run(format: Format, steps: bool, timeout: float, **given: Any) -> None:
            try:
                typed = [given.pop(p.name) for p in own if p.default is p.empty]
                operands = [_source(word) for words in typed for word in ([words] if isinstance(words, str) else words)]
                given = {
                    name: _source(v) if name in ("check", "g") and v is not None else v for name, v in given.items()
                }
                own_options = {p.name: given.pop(p.name) for p in own if p.default is not p.empty}
                given["at"] = [point.strip() for point in given.get("at") or ()]
                status, text = _answer(Request(verb, operands, own_options, **given), format, steps, timeout)
            except BadInput as error:
                print(f"error: {_aligned(error)}", file=sys.stderr)
                raise typer.Exit(_BAD_INPUT) from None
            _print(text)
            asked = doubt if question else given["check"] is not None
            raise typer.Exit(_EXIT[Status.UNDECIDED if asked and status is Status.NUMERICAL else status])

        groups = (declared, _shared_options) if question else (declared, _formula_options, _shared_options)
        parameters = [p for group in groups for p in inspect.signature(group).parameters.values()]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {p.name: p.annotation for p in parameters}
        app.command(verb, help=declared.__doc__, epilog=f"\b\nExample:\n  symfdiv {verb} {example}")(run)

    return register


def _aligned(error: BadInput) -> BadInput:
    """The error with its marks in the right place, on a terminal that shows some characters as escapes."""
    if error.place is None:
        return error
    source, encoding = error.place.source, sys.stderr.encoding
    texts = (source, source[: error.place.start], source[: error.place.end])
    whole, before, through = (text.encode(encoding, "backslashreplace").decode(encoding) for text in texts)
    return BadInput(error.message, Place(whole, len(before), len(through)), error.hint)


def _source(word: str) -> str:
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


def _answer(request: Request, format: Format, steps: bool, timeout: float) -> tuple[Status, str]:
    with ExitStack() as stack:
        watcher = _spinner(stack) if os.isatty(2) else None
        try:
            return worker.run("page", request, format, steps, timeout=timeout, watcher=watcher)
        except Undecided as blocked:
            return Status.UNDECIDED, undecided(str(blocked.reason), format)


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


def _print(text: str) -> None:
    """A reader that has closed the pipe changes nothing, not even the exit code."""
    try:
        print(text, flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
