"""What every verb does: gather the options, ask the worker, print, and exit with the status's code."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

import typer

from symfdiv.api import worker
from symfdiv.api.request import DEFAULT_DIGITS, DEFAULT_TIMEOUT, Request
from symfdiv.cli import options
from symfdiv.cli.terminal import EXIT, emit, refusing, source, waiting
from symfdiv.model.errors import BadInput
from symfdiv.model.status import Status
from symfdiv.render.markup import Format

app = typer.Typer(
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


def _value_of(request: Request, between: list[str]) -> object:
    """The task for `divergence --between`."""
    from symfdiv.api.measuring.verbs import Between
    from symfdiv.experiments.reading.sheets import read_text

    if request.at or request.check is not None or request.names is not None:
        raise BadInput(
            "--between gives a value, so --at, --check and --names do not apply",
            hint="give parameters their values after `where`",
        )
    distributions = [read_text(word[1:]) if word.startswith("@") else word.strip() for word in between]
    shared: dict[str, Any] = {"k": request.k, "kind": request.kind, "digits": request.digits, **request.options}
    return Between(definition=request.operands[0], distributions=distributions, **shared)


def command(example: str, question: bool = False, doubt: bool = True) -> Callable[[Callable[..., None]], None]:
    """Register a verb. Parameters without a default are its operands, and the others go to its theory function.

    A `question` gives no formula. With `doubt`, its numerical answer exits as an undecided one does.
    """

    def register(declared: Callable[..., None]) -> None:
        verb, own = declared.__name__, inspect.signature(declared).parameters.values()

        def run(format: Format, steps: bool, timeout: float, **given: Any) -> None:
            with refusing(format):
                typed = [given.pop(p.name) for p in own if p.default is p.empty]
                operands = [source(word) for words in typed for word in ([words] if isinstance(words, str) else words)]
                given = {
                    name: source(v) if name in ("check", "g") and v is not None else v for name, v in given.items()
                }
                own_options = {p.name: given.pop(p.name) for p in own if p.default is not p.empty}
                given["at"] = [point.strip() for point in given.get("at") or ()]
                between, table = own_options.pop("between", None), own_options.pop("save_witness", None)
                request = Request(verb, operands, own_options, **given)
                with waiting() as watcher:
                    ask = partial(worker.run, timeout=timeout, watcher=watcher)
                    if between:
                        status, text = ask("measuring.jobs.page", _value_of(request, between), format, steps)
                    elif table is not None:
                        from symfdiv.api.files import write_file

                        status, text, content = ask("witnesses.page", request, format, steps, table.strip())
                        if content is not None:
                            write_file(table.strip(), content, [word[1:] for word in typed if word.startswith("@")])
                    else:
                        status, text = ask("page", request, format, steps)
            emit(text)
            asked = doubt if question else given["check"] is not None
            raise typer.Exit(EXIT[Status.UNDECIDED if asked and status is Status.NUMERICAL else status])

        groups = (declared, _shared_options) if question else (declared, _formula_options, _shared_options)
        parameters = [p for group in groups for p in inspect.signature(group).parameters.values()]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {p.name: p.annotation for p in parameters}
        app.command(verb, help=declared.__doc__, epilog=epilog(verb, example))(run)

    return register
