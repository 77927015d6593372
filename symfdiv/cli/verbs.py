"""The verbs. Each declares its operands and its own options; `command` adds the shared ones and runs it."""

from typing import Annotated

import typer

from symfdiv.cli.command import Call, app, command, page
from symfdiv.cli.options import Between, Costs, Inverse, Joint, Operand, Operands, Prior, SaveWitness, Shape, Shift
from symfdiv.model.errors import BadInput
from symfdiv.model.status import Status


def _print_version(asked: bool) -> None:
    if asked:
        from symfdiv import __version__

        print(f"symfdiv {__version__}")
        raise typer.Exit


@app.callback()
def symfdiv(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Derive and check conjugates, losses, entropies and f-divergences.

    The exit code is 0 for an answer or a yes, 1 for a no, 2 for bad input and 3 for undecided.
    """


@command('"g(u) = (u - 1)^2 where u >= 0"')
def conjugate(definition: Operand) -> None:
    """The Fenchel conjugate, with its domain."""


@command('"f(u) = u*log(u)" --inverse')
def derivative(definition: Operand, inverse: Inverse = False) -> None:
    """The derivative, or its inverse clipped to the domain."""


@command('"g(x) = x^2/2"')
def perspective(definition: Operand) -> None:
    """The closed perspective s*g(x/s)."""


@command('"phi(t) = max(0, 1 - t)"')
def entropy(definition: Operand, joint: Joint = False) -> None:
    """The entropy: the least risk at given class probabilities."""


@command('"H(p) = -sum_i(p_i*log(p_i))" --at 1,0,-1')
def loss(definition: Operand, shift: Shift = False) -> None:
    """The convex loss that has this entropy."""


@command('"H(p) = 1 - sum_i(p_i^2)" -k 3')
def predict(definition: Operand) -> None:
    """The probabilities that the entropy's loss assigns to scores."""


@command("shannon")
def score(definition: Operand) -> None:
    """The proper scoring rule that has this entropy."""


@command('"phi(t) = exp(-t)"')
def link(definition: Operand) -> None:
    """The best score of a loss at given class probabilities."""


def _generator_or_value(call: Call) -> tuple[Status, str]:
    call, between = call.without("between")
    if not between:
        return page(call)
    from symfdiv.api.measuring import tasks
    from symfdiv.experiments.reading.delimited import read_text

    request = call.request
    if request.at or request.check is not None or request.names is not None:
        raise BadInput(
            "--between gives a value, so --at, --check and --names do not apply",
            hint="give parameters their values after `where`",
        )
    task = tasks.Between(
        definition=request.operands[0],
        distributions=[read_text(word[1:]) if word.startswith("@") else word.strip() for word in between],
        k=request.k,
        kind=request.kind,
        digits=request.digits,
        **request.options,
    )
    return call.run("measuring.jobs.page", task, call.format, call.steps)


@command('"phi(t) = exp(-t)" --joint', answer=_generator_or_value)
def divergence(definition: Operand, prior: Prior = None, joint: Joint = False, between: Between = None) -> None:
    """The generator of the induced f-divergence, or its value. The prior is uniform by default."""


@command('"f(u) = -2*sqrt(u)" --g "g(x) = exp(x - 1)"')
def margin(definition: Operand, g: Shape = None) -> None:
    """A convex margin loss that induces this divergence or entropy."""


@command('"phi(t) = exp(-t)"')
def regret(definition: Operand) -> None:
    """The psi-transform of a margin loss. It bounds the zero-one regret."""


def _saving_witness(call: Call) -> tuple[Status, str]:
    call, name = call.without("save_witness")
    if name is None:
        return page(call)
    from symfdiv.api.files import write_file

    status, text, table = call.run("witnesses.page", call.request, call.format, call.steps, name.strip())
    if table is not None:
        write_file(name.strip(), table, call.files)
    return status, text


@command("hinge zero-one", question=True, answer=_saving_witness)
def equiv(first: Operand, second: Operand, prior: Prior = None, save_witness: SaveWitness = None) -> None:
    """Whether first = c*second + <a, .> + b with c > 0. If not, an experiment shows it."""


@command('"phi(t) = min(1, max(0, 1 - t))"', question=True)
def calibrated(definition: Operand, costs: Costs = None) -> None:
    """Whether deciding by the largest score is calibrated. If not, a wrong decision shows it."""


@command('"S(q, y) = -log(q_y)"', question=True)
def proper(definition: Operand) -> None:
    """Whether the truth is a best prediction. For a strictly proper rule it is the only one."""


@command("kl pearson", question=True)
def bound(first: Operand, second: Operand) -> None:
    """The least c with D_first <= c*D_second. It holds for all pairs of distributions."""


@command('"phi(t) = sqrt(1 + t^2) - t"', question=True, doubt=False)
def identify(definitions: Operands) -> None:
    """The catalog entries that a definition is equivalent to. Several are also sorted into classes."""
