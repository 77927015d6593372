"""`symfdiv fit`."""

from collections.abc import Sequence
from typing import Annotated

from typer import Context, Option

from symfdiv.api.request import DEFAULT_TIMEOUT
from symfdiv.cli import options
from symfdiv.cli.command import app, epilog
from symfdiv.cli.terminal import emit, refusing, source, waiting
from symfdiv.model.errors import BadInput
from symfdiv.render.markup import Format


def _names(words: Sequence[str], header: Sequence[str]) -> list[str]:
    """A word is a list with commas, unless it is a column's name as it stands."""
    parts = (part for word in words for part in ([word] if word.strip() in header else word.split(",")))
    return [part.strip() for part in parts if part.strip()]


@app.command(
    epilog=epilog("fit", "hinge --data readings.csv --label state --levels 3"),
    context_settings={"allow_extra_args": True},
)
def fit(
    context: Context,
    definition: options.Operand,
    data: Annotated[str, Option("--data", metavar="FILE", help="A header, then a row for each observation.")],
    label: Annotated[str, Option("--label", metavar="COLUMN", help="The column that holds the class.")],
    columns: Annotated[
        list[str] | None,
        Option("--columns", metavar="A,B,...", help="The sensors; by default, all columns of numbers but an id."),
    ] = None,
    levels: Annotated[int, Option("--levels", metavar="M", help="The most levels that a sensor sends.")] = 2,
    test: Annotated[
        str | None, Option("--test", metavar="FILE", help="Held-out rows; by default, a random quarter of the data.")
    ] = None,
    costs: options.Costs = None,
    seed: Annotated[int, Option("--seed", metavar="N", help="The seed of the split.")] = 0,
    k: Annotated[int | None, Option("-k", metavar="N", help="The number of classes; by default, the data's.")] = None,
    kind: options.As = None,
    format: options.Formats = Format.TEXT,
    steps: options.Steps = False,
    timeout: options.Timeout = DEFAULT_TIMEOUT,
) -> None:
    """Learn a quantizer from labelled data. It finds each sensor's thresholds, and the rule that fuses them."""
    from symfdiv.api.fitting.verb import Task, fitted
    from symfdiv.experiments.reading.delimited import read_sheet
    from symfdiv.render.verbs.fitted import rendered

    with refusing(format):
        if context.args and not columns:
            raise BadInput(f"unexpected argument '{context.args[0].strip()}'", hint="`fit` takes one definition")
        task, sheet = Task(source(definition), levels, costs, seed, k, kind), read_sheet(data.strip())
        held = None if test is None else read_sheet(test.strip())
        with waiting() as watcher:
            found = fitted(
                task, sheet, label, _names([*(columns or ()), *context.args], sheet.header), held, timeout, watcher
            )
    emit(rendered(found, format, steps))
