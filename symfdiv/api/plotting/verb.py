"""`plot`: losses, entropies, generators and conjugates, as a figure or as a table of points."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from symfdiv.api import worker
from symfdiv.api.arguments import point_text
from symfdiv.api.files import FileName, write_file
from symfdiv.api.request import DEFAULT_TIMEOUT, Operand, Request
from symfdiv.api.verbs import Input, Prior, operand
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.render.plots import can_draw
from symfdiv.render.plots.shapes import Sketch
from symfdiv.render.plots.table import as_csv

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PANELS = ("function", "loss", "score", "entropy", "generator", "conjugate", "psi", "triangle", "chords")
_FORMATS = ("png", "svg", "pdf", "csv")


@dataclass(frozen=True)
class Order:
    """What is to be plotted, as it was typed."""

    request: Request
    vary: Sequence[str] = ()
    shapes: Sequence[Operand] = ()
    panels: tuple[str, ...] = ()
    ranges: Sequence[str] = ()
    labels: Sequence[str] = ()
    prior: str | None = None
    joint: bool = False

    def __post_init__(self) -> None:
        for name in (name for name in self.panels if name not in PANELS):
            raise BadInput(f"there is no panel '{name}'", hint=f"the panels are {', '.join(PANELS)}")


class Plot:
    """Curves that can be saved, or drawn and then changed. A notebook shows them."""

    def __init__(self, sketch: Sketch) -> None:
        self.sketch = sketch
        """The panels, with their points as arrays."""
        self.notes: tuple[str, ...] = sketch.notes

    @cached_property
    def figure(self) -> "Figure":
        """The matplotlib figure. `save` writes it with any changes made since."""
        _require_matplotlib()
        from symfdiv.render.plots.drawing import figure_of

        return figure_of(self.sketch)

    @property
    def csv(self) -> str:
        return as_csv(self.sketch)

    def save(self, name: FileName, inputs: Sequence[FileName] = ()) -> None:
        """The name's ending gives the format: .png, .svg, .pdf or .csv. None of the `inputs` is replaced."""
        format = format_of(name)
        write_file(name, self.csv if format == "csv" else self._image(format), inputs)

    def _image(self, format: str) -> bytes:
        from symfdiv.render.plots.drawing import saved

        return saved(self.figure, format)

    def _repr_svg_(self) -> str | None:
        return self._image("svg").decode() if can_draw() else None

    def __repr__(self) -> str:
        return f"<Plot: {', '.join(panel.name for panel in self.sketch.panels)}>"


def _require_matplotlib() -> None:
    if not can_draw():
        raise BadInput("a picture needs matplotlib", hint="pip install matplotlib, or write the points to a .csv")


def format_of(name: FileName) -> str:
    """That of a file which can be written here."""
    format = Path(name).suffix.lower().removeprefix(".")
    if format not in _FORMATS:
        raise BadInput(f"cannot tell the format of {name}", hint="end the name with .png, .svg, .pdf or .csv")
    if format != "csv":
        _require_matplotlib()
    return format


def merged(parts: Mapping[str, Sketch], asked: Sequence[str] = ()) -> Sketch:
    ordered = [parts[name] for name in asked or PANELS if name in parts]
    return Sketch(
        tuple(panel for part in ordered for panel in part.panels),
        max((part.legend for part in ordered), key=len, default=()),
        tuple(dict.fromkeys(note for part in ordered for note in part.notes)),
        all(part.complete for part in ordered),
        tuple(dict.fromkeys(step for part in ordered for step in part.steps)),
    )


def sketched(order: Order, timeout: float, watcher: worker.Watcher | None = None) -> Sketch:
    """Each panel is a job of its own, so that those which are done outlast the time limit."""
    deadline = time.monotonic() + timeout
    scene, names = worker.run("plotting.jobs.plan", order, timeout=timeout, watcher=watcher)
    parts = {}
    for n, name in enumerate(names):
        try:
            left = max(deadline - time.monotonic(), 1e-3)
            parts[name] = worker.run("plotting.jobs.part", scene, name, timeout=left, watcher=watcher)
        except Undecided as blocked:
            if time.monotonic() >= deadline:
                note = f"The time limit of {timeout:g} s ran out, so these are not drawn: {', '.join(names[n:])}."
                parts[name] = Sketch(notes=(note,), complete=False)
                break
            parts[name] = Sketch(notes=(f"The {name} is not drawn: {blocked.reason}.",), complete=False)
    sketch = merged(parts, order.panels)
    if not sketch.panels:
        raise (BadInput if sketch.complete else Undecided)(" ".join(("there is nothing to draw.", *sketch.notes)))
    return sketch


def _texts(given: str | Sequence[str] | Mapping[str, Any] | None) -> list[str]:
    if isinstance(given, Mapping):
        return [f"{name}={point_text(values)}" for name, values in given.items()]
    return [given] if isinstance(given, str) else list(given or ())


def panel_names(given: str | Sequence[str] | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name.lower() for text in _texts(given) for name in text.replace(",", " ").split()))


def plot(
    definition: Input,
    *others: Input,
    output: FileName | None = None,
    vary: str | Mapping[str, Any] | None = None,
    g: Input | Sequence[Input] | None = None,
    panels: str | Sequence[str] | None = None,
    ranges: Mapping[str, Sequence[Any]] | None = None,
    labels: str | Sequence[str] | None = None,
    prior: Prior = None,
    joint: bool = False,
    k: int | None = None,
    kind: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Plot:
    """The loss, entropy, generator and conjugate of each definition; written to `output`, if that is given.

    `vary={"alpha": [1, 1.5, 2]}` draws a family, and each `g` a margin loss.
    """
    if output is not None:
        format_of(output)
    shapes = [] if g is None else list(g) if isinstance(g, list | tuple) else [g]
    order = Order(
        Request("conjugate", [operand(value) for value in (definition, *others)], k=k, kind=kind),
        _texts(vary),
        [operand(shape) for shape in shapes],  # type: ignore[arg-type]
        panel_names(panels),
        _texts(ranges),
        _texts(labels),
        None if prior is None else point_text(prior),
        joint,
    )
    result = Plot(sketched(order, timeout))
    if output is not None:
        result.save(output)
    return result
