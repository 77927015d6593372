"""The commands that work on a table of outcomes by classes."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from symfdiv.api import worker
from symfdiv.api.request import DEFAULT_DIGITS, DEFAULT_TIMEOUT
from symfdiv.cli.command import app, epilog
from symfdiv.cli.options import As, Digits, Formats, Operand, Steps, Timeout
from symfdiv.cli.terminal import EXIT, emit, refusing, source, waiting
from symfdiv.render.markup import Format

if TYPE_CHECKING:
    from symfdiv.api.measuring.tasks import Task

Table = Annotated[
    str,
    Option(
        "--table",
        metavar="FILE",
        help="A header, then a row for each outcome and a column for each class.",
        show_default=False,
    ),
]
Labels = Annotated[
    str | None,
    Option(
        "--quantizer", metavar="LABELS", help="Each row's cell, as in 0,0,1,1, or @FILE; by default each row is one."
    ),
]
Kernel = Annotated[
    str | None, Option("--kernel", metavar="FILE", help="A row for each outcome, with the probability of each cell.")
]
Prior = Annotated[
    str | None,
    Option("--prior", metavar="POINT", help="The class probabilities, as in 1/3,2/3; by default, the columns' shares."),
]
Costs = Annotated[
    str | None,
    Option("--costs", metavar="MATRIX", help="A row for each class, a column for each decision. Adds the task's risk."),
]
Classes = Annotated[int | None, Option("-k", metavar="N", help="The number of classes; by default, the table's.")]
Cells = Annotated[int, Option("--cells", metavar="M", help="The most cells.", show_default=False)]
Ordered = Annotated[bool, Option("--ordered", help="Cells are runs of rows.")]
Seed = Annotated[int, Option("--seed", metavar="N", help="The seed of a local search.")]


def _answer(
    make: "Callable[..., Task]", definition: str, table: str, format: Format, steps: bool, timeout: float, **own: Any
) -> None:
    from symfdiv.experiments.reading.delimited import read_sheet

    with refusing(format), waiting() as watcher:
        task = make(definition=source(definition), table=read_sheet(table.strip()), **own)
        status, text = worker.run("measuring.jobs.page", task, format, steps, timeout=timeout, watcher=watcher)
    emit(text)
    raise Exit(EXIT[status])


@app.command(epilog=epilog("risk", "shannon --table counts.csv --quantizer 0,0,1,1"))
def risk(
    definition: Operand,
    table: Table,
    quantizer: Labels = None,
    kernel: Kernel = None,
    prior: Prior = None,
    costs: Costs = None,
    digits: Digits = DEFAULT_DIGITS,
    k: Classes = None,
    kind: As = None,
    format: Formats = Format.TEXT,
    steps: Steps = False,
    timeout: Timeout = DEFAULT_TIMEOUT,
) -> None:
    """The risk of a quantizer or a kernel on a table. Also its information, and the decision in each cell."""
    from symfdiv.api.measuring.tasks import Risk
    from symfdiv.experiments.reading.delimited import read_sheet, read_text

    with refusing(format):
        labels = read_text(quantizer[1:]) if quantizer and quantizer.startswith("@") else quantizer
        make = partial(Risk, quantizer=labels, kernel=None if kernel is None else read_sheet(kernel.strip()))
    _answer(make, definition, table, format, steps, timeout, prior=prior, costs=costs, digits=digits, k=k, kind=kind)


@app.command(epilog=epilog("quantize", "hinge --table counts.csv --cells 2"))
def quantize(
    definition: Operand,
    table: Table,
    cells: Cells,
    ordered: Ordered = False,
    prior: Prior = None,
    costs: Costs = None,
    seed: Seed = 0,
    digits: Digits = DEFAULT_DIGITS,
    k: Classes = None,
    kind: As = None,
    format: Formats = Format.TEXT,
    steps: Steps = False,
    timeout: Timeout = DEFAULT_TIMEOUT,
) -> None:
    """The quantizer of least risk for a table."""
    from symfdiv.api.measuring.tasks import Quantize

    make = partial(Quantize, cells=cells, ordered=ordered, seed=seed)
    _answer(make, definition, table, format, steps, timeout, prior=prior, costs=costs, digits=digits, k=k, kind=kind)
