"""`symfdiv export`."""

import json
import sys
from typing import Annotated

from typer import Option

from symfdiv.api.exporting.verb import TARGETS, exported
from symfdiv.api.request import DEFAULT_TIMEOUT
from symfdiv.cli import options
from symfdiv.cli.command import app, epilog
from symfdiv.cli.terminal import emit, files_among, refusing, source, waiting
from symfdiv.model.status import Status
from symfdiv.render.markup import Format


@app.command(epilog=epilog("export", '"tsallis(3/2)" --to torch -o entmax_loss.py'))
def export(
    definition: options.Operand,
    to: Annotated[str, Option("--to", metavar="|".join(TARGETS), help="The library.", autocompletion=lambda: TARGETS)],
    output: Annotated[
        str | None, Option("-o", "--output", metavar="FILE", help="Where to write it; standard output if left out.")
    ] = None,
    k: options.Classes = None,
    kind: options.As = None,
    format: options.Formats = Format.TEXT,
    timeout: options.Timeout = DEFAULT_TIMEOUT,
) -> None:
    """Write the functions as NumPy, PyTorch or JAX code."""
    output = None if output == "-" else output
    with refusing(format), waiting() as watcher:
        found = exported(source(definition), to, output, k, kind, timeout, watcher, files_among([definition]))
    if format is Format.JSON:
        fields = {"library": found.library, "functions": found.functions, "left_out": found.left_out, "file": output}
        emit(json.dumps({"status": Status.PROVED, **fields, "source": found.source}))
        return
    for sentence in found.left_out:
        print(f"note: {sentence}", file=sys.stderr)
    code = found.source.rstrip("\n")
    fenced = {
        Format.MARKDOWN: f"````python\n{code}\n````",
        Format.LATEX: f"\\begin{{verbatim}}\n{code}\n\\end{{verbatim}}",
    }
    emit(fenced.get(format, code) if output is None else f"wrote {output}: {', '.join(found.functions)}")
