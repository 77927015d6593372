"""`symfdiv report`."""

import sys
from typing import Annotated

import typer
from typer import Argument, Option

from symfdiv.api.request import Request
from symfdiv.cli import options
from symfdiv.cli.command import app, epilog
from symfdiv.cli.terminal import emit, files_among, refusing, source, waiting
from symfdiv.render.markup import Format

_INPUTS = "Catalog names, definitions or @FILE; or claim files, or folders of them."
_FORMATS = "text, latex, markdown, html or json; by default, that of the file's name."
Inputs = Annotated[list[str], Argument(help=_INPUTS, autocompletion=options.catalog_names, show_default=False)]
Output = Annotated[str | None, Option("-o", "--output", metavar="FILE", help="A .tex, .md, .html, .pdf or .json file.")]
Limit = Annotated[float | None, Option("--timeout", metavar="SECONDS", help="The limit of each part; 15 by default.")]


@app.command(epilog=epilog("report", "hinge logistic exponential -o losses.tex"))
def report(
    definitions: Inputs,
    output: Output = None,
    fragment: Annotated[bool, Option("--fragment", help="LaTeX to \\input, with no preamble.")] = False,
    title: Annotated[str | None, Option("--title", metavar="TEXT", help="The report's title.")] = None,
    steps: Annotated[bool, Option("--steps/--no-steps", help="Show the derivations.")] = True,
    figures: Annotated[bool, Option("--figures/--no-figures", help="Draw the curves.")] = True,
    k: options.Classes = None,
    kind: options.As = None,
    names: options.Names = None,
    format: Annotated[str | None, Option("--format", metavar="FORMAT", help=_FORMATS)] = None,
    timeout: Limit = None,
) -> None:
    """Everything about a definition. Several are compared, and a claim file gives its derivations.

    The exit code is 0 even if some parts are undecided, and 3 if all are. For claim files it is that of verify.
    """
    from symfdiv.api.reporting.runs import Runner
    from symfdiv.api.reporting.verb import PART_TIMEOUT, make, medium_of

    with refusing(Format.JSON if format == Format.JSON else Format.TEXT):
        medium_of(output, format, fragment)
        request = Request("report", [source(word) for word in definitions], k=k, kind=kind, names=names)
        with waiting() as watcher:
            runner = Runner(PART_TIMEOUT if timeout is None else timeout, watcher)
            made = make(request, runner, title, files_among(definitions))
            if output is not None:
                made.save(output, format, fragment=fragment, steps=steps, figures=figures)
            text = made.render(format, fragment=fragment, steps=steps, figures=figures) if output is None else None
    if text is not None:
        emit(text)
    for warning in made.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    raise typer.Exit(made.exit_code)
