"""`symfdiv plot`."""

import threading
from importlib import import_module
from typing import Annotated

import typer
from typer import Option

from symfdiv.api.request import DEFAULT_TIMEOUT, Request
from symfdiv.cli import options
from symfdiv.cli.command import app, epilog
from symfdiv.cli.terminal import EXIT, emit, files_among, refusing, source, waiting
from symfdiv.model.status import Status
from symfdiv.render.markup import Format

Repeated = list[str] | None


@app.command(epilog=epilog("plot", "hinge logistic exponential -o losses.pdf"))
def plot(
    definitions: options.Operands,
    output: Annotated[str, Option("-o", "--output", metavar="FILE", help="A .png, .svg or .pdf; a .csv for points.")],
    vary: Annotated[
        Repeated, Option("--vary", metavar="NAME=VALUES", help="Draw a family, as in alpha=1,3/2,2. Repeatable.")
    ] = None,
    g: Annotated[Repeated, Option("--g", metavar="FORMULA", help="Draw the margin loss of this g. Repeatable.")] = None,
    panels: Annotated[Repeated, Option("--panels", metavar="NAMES", help="Only these, as in loss,entropy.")] = None,
    ranges: Annotated[
        Repeated, Option("--range", metavar="PANEL=LO,HI", help="A panel's horizontal range. Repeatable.")
    ] = None,
    labels: Annotated[Repeated, Option("--label", metavar="TEXT", help="A name for the legend, one an input.")] = None,
    prior: options.Prior = None,
    joint: options.Joint = False,
    k: options.Classes = None,
    kind: options.As = None,
    format: options.Formats = Format.TEXT,
    steps: options.Steps = False,
    timeout: options.Timeout = DEFAULT_TIMEOUT,
) -> None:
    """Draw the loss, entropy, generator and conjugate."""
    from symfdiv.api.plotting.verb import Order, Plot, format_of, panel_names, sketched
    from symfdiv.render.plots.summary import summary

    with refusing(format):
        is_table = format_of(output) == "csv"
        if not is_table:  # matplotlib loads while the worker derives
            threading.Thread(target=import_module, args=("symfdiv.render.plots.drawing",)).start()
        request = Request("conjugate", [source(word) for word in definitions], k=k, kind=kind)
        shapes, names = [source(word) for word in g or ()], [label.strip() for label in labels or ()]
        order = Order(request, vary or (), shapes, panel_names(panels), ranges or (), names, prior, joint)
        with waiting() as watcher:
            sketch = sketched(order, timeout, watcher)
        Plot(sketch).save(output, files_among([*definitions, *(g or ())]))
    emit(summary(sketch, output, is_table, format, steps))
    raise typer.Exit(0 if sketch.complete else EXIT[Status.UNDECIDED])
