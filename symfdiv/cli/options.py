"""The arguments and options, each declared once."""

from typing import Annotated

from typer import Argument, Option

from symfdiv.render.markup import Format

KINDS = ("entropy", "regulariser", "loss", "score", "margin", "generator", "plain")


def catalog_names(incomplete: str) -> list[str]:
    from symfdiv.catalog.entries import names

    return [name for name in names() if name.startswith(incomplete)]


_OPERAND = "A catalog name, a definition, @FILE, or - for standard input."
Operand = Annotated[str, Argument(help=_OPERAND, autocompletion=catalog_names, show_default=False)]
Operands = Annotated[list[str], Argument(help=_OPERAND, autocompletion=catalog_names, show_default=False)]

Classes = Annotated[int | None, Option("-k", metavar="N", help="The number of classes; symbolic if left out.")]
As = Annotated[
    str | None,
    Option("--as", metavar="KIND", help=f"Read the input as: {', '.join(KINDS)}.", autocompletion=lambda: KINDS),
]
Names = Annotated[str | None, Option("--names", metavar="NAMES", help='Rename symbols, as in "a=theta,k=K".')]
Formats = Annotated[Format, Option("--format", help="How to write the answer.")]
Steps = Annotated[bool, Option("--steps", help="Show the derivation.")]
Timeout = Annotated[float, Option("--timeout", metavar="SECONDS", help="Answer `undecided` after this long.")]

At = Annotated[
    list[str] | None,
    Option("--at", metavar="POINT", help='The value at a point, as in "1/2,0.3" or "2,alpha=3/2". Repeatable.'),
]
Digits = Annotated[int, Option("--digits", metavar="N", help="Significant digits of each value.")]
Check = Annotated[str | None, Option("--check", metavar="FORMULA", help="Prove or refute that this is the result.")]

Prior = Annotated[str | None, Option("--prior", metavar="POINT", help="The class probabilities, as in 1/3,2/3.")]
Costs = Annotated[
    str | None,
    Option("--costs", metavar="MATRIX", help="A row for each label, a column for each decision; zero-one by default."),
]
Joint = Annotated[bool, Option("--joint", help="Generators are those of the joint measures P(Y = y, Z = z).")]
Inverse = Annotated[bool, Option("--inverse", help="The maximiser in the conjugate: the inverse, clipped.")]
Shift = Annotated[bool, Option("--shift", help="Subtract H(e_y), which gives the Fenchel-Young loss.")]
Shape = Annotated[
    str | None,
    Option("--g", metavar="FORMULA", help="An increasing convex g with g(ustar) = ustar; g(x) = x by default."),
]
Between = Annotated[
    list[str] | None,
    Option("--between", metavar="P", help="A list of probabilities, a density, or @FILE; once for each distribution."),
]
SaveWitness = Annotated[
    str | None, Option("--save-witness", metavar="FILE", help="Write the experiment as a table that `risk` replays.")
]
