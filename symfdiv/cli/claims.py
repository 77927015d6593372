"""The commands `verify` and `catalog`."""

import sys
from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer

from symfdiv.api.request import DEFAULT_TIMEOUT
from symfdiv.cli import options
from symfdiv.cli.command import app, epilog
from symfdiv.cli.terminal import emit, refusing
from symfdiv.render.markup import Format

if TYPE_CHECKING:
    from symfdiv.api.verifying.verb import Outcome

Paths = Annotated[
    list[str], typer.Argument(metavar="PATH", help="Claim files, or folders of them.", show_default=False)
]
Jobs = Annotated[
    int | None, typer.Option("--jobs", "-j", metavar="N", help="Claims to check at once; one a processor by default.")
]
Limit = Annotated[float, typer.Option("--timeout", metavar="SECONDS", help="The limit of each claim that sets none.")]


@app.command(epilog=epilog("verify", "derivations/margin-losses.toml"))
def verify(
    paths: Paths,
    jobs: Jobs = None,
    format: options.Formats = Format.TEXT,
    steps: options.Steps = False,
    timeout: Limit = DEFAULT_TIMEOUT,
) -> None:
    """Check files of claims.

    A file is TOML, with a [[claim]] for each formula. A claim has a name, a verb (ask), its input (of), the claimed
    result (is), the verb's options, and expect = "proved" or "refuted". The exit code is 0 if every claim has its
    expected status; 1 if one has the opposite, else 2 if one is bad input, else 3.
    """
    from symfdiv.api.verifying.verb import ERROR, Verification, outcomes, written
    from symfdiv.render.verbs.checklist import one_line

    done: list[Outcome] = []

    def recorded() -> Iterator["Outcome"]:
        for outcome in running:
            done.append(outcome)
            yield outcome

    with refusing(format), closing(outcomes(paths, jobs, None, timeout)) as running:
        for part in written(recorded(), format, steps):
            emit(part)
    for bad in (outcome for outcome in done if outcome.status == ERROR):
        place = "" if bad.name == bad.file else one_line(f"{bad.file}, in '{bad.name}': ") + " "
        print(f"error: {place}{bad.reason}", file=sys.stderr)
    raise typer.Exit(Verification(tuple(done)).exit_code)


Name = Annotated[
    str | None,
    typer.Argument(
        help="An entry, perhaps with values; or entropies, margins, losses, scores or generators.",
        autocompletion=options.catalog_names,
        show_default=False,
    ),
]


@app.command(epilog=epilog("catalog", '"tsallis(3/2)"'))
def catalog(
    name: Name = None,
    k: options.Classes = None,
    format: options.Formats = Format.TEXT,
    timeout: options.Timeout = DEFAULT_TIMEOUT,
) -> None:
    """The named definitions. Every verb takes one in place of a formula."""
    from symfdiv.api.catalog import catalog_entries

    with refusing(format):
        emit(catalog_entries(name, k=k, timeout=timeout).render(format))
