"""What every verb does: gather the options, ask the worker, print, and exit with the status's code."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import typer
from typer.core import TyperGroup

from symfdiv.api import worker
from symfdiv.api.request import DEFAULT_DIGITS, DEFAULT_TIMEOUT, Request
from symfdiv.cli import options
from symfdiv.cli.terminal import EXIT, emit, files_among, refusing, source, waiting
from symfdiv.model.status import Status
from symfdiv.render.markup import Format


class _Verbs(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Completion needs the words and not their values. Converting them would load pydantic, and double its time."""
        if ctx.resilient_parsing:
            for parameter in (p for verb in (self, *self.commands.values()) for p in verb.get_params(ctx)):
                parameter.process_value = lambda ctx, value: value  # type: ignore[method-assign]
        return super().parse_args(ctx, args)


app = typer.Typer(
    cls=_Verbs,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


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


def epilog(verb: str, example: str) -> str:
    return f"\b\nExample:\n  symfdiv {verb} {example}"


@dataclass(frozen=True)
class Call:
    """One use of a verb."""

    request: Request
    format: Format
    steps: bool
    run: Callable[..., Any]
    """`worker.run`, with this call's time limit and spinner."""
    files: list[str]
    """Those that the operands came from."""

    def without(self, option: str) -> tuple["Call", Any]:
        """The call less an option that the theory does not take, and that option's value."""
        rest = {name: value for name, value in self.request.options.items() if name != option}
        return replace(self, request=replace(self.request, options=rest)), self.request.options[option]


Answer = Callable[[Call], tuple[Status, str]]


def page(call: Call) -> tuple[Status, str]:
    return call.run("page", call.request, call.format, call.steps)


def command(
    example: str, question: bool = False, doubt: bool = True, answer: Answer = page
) -> Callable[[Callable[..., None]], None]:
    """Register a verb. Parameters without a default are its operands, and the others go to its theory function.

    A `question` gives no formula. With `doubt`, its numerical answer exits as an undecided one does.
    """

    def register(declared: Callable[..., None]) -> None:
        verb, own = declared.__name__, inspect.signature(declared).parameters.values()

        def run(format: Format, steps: bool, timeout: float, **given: Any) -> None:
            typed = [given.pop(p.name) for p in own if p.default is p.empty]
            words = [word for part in typed for word in ([part] if isinstance(part, str) else part)]
            with refusing(format), waiting() as watcher:
                operands = list(map(source, words))
                given |= {name: source(given[name]) for name in ("check", "g") if given.get(name) is not None}
                given["at"] = [point.strip() for point in given.get("at") or ()]
                own_options = {p.name: given.pop(p.name) for p in own if p.default is not p.empty}
                request = Request(verb, operands, own_options, **given)
                limited = partial(worker.run, timeout=timeout, watcher=watcher)
                status, text = answer(Call(request, format, steps, limited, files_among(words)))
            emit(text)
            asked = doubt if question else given["check"] is not None
            raise typer.Exit(EXIT[Status.UNDECIDED if asked and status is Status.NUMERICAL else status])

        groups = (declared, _shared_options) if question else (declared, _formula_options, _shared_options)
        parameters = [p for group in groups for p in inspect.signature(group).parameters.values()]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {p.name: p.annotation for p in parameters}
        app.command(verb, help=declared.__doc__, epilog=epilog(verb, example))(run)

    return register
