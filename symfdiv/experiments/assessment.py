"""What `risk`, `quantize` and `divergence --between` return. Renderers only read these values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from symfdiv.experiments.figures import Figure
from symfdiv.experiments.floats import Floats, Indices
from symfdiv.experiments.quantizers.search import (
    Search,
)
from symfdiv.model.result import Point, Result
from symfdiv.model.sentence import Sentence
from symfdiv.model.status import Status


@dataclass(frozen=True)
class Division:
    """The cells, and what is decided in each."""

    names: Sequence[str]
    masses: Floats
    decisions: Sequence[tuple[str, ...]]
    """All the best ones. An empty cell has none."""
    labels: Indices | None
    """Each outcome's cell, unless a kernel sends it there."""
    scores: Sequence[str | None] = ()
    """The best score of a margin loss in each cell, if there are few cells."""


@dataclass(frozen=True)
class Assessment:
    """Numbers that were worked out with a definition. `source` has that input, the status, the notes and the steps."""

    source: Result
    figures: Mapping[str, Figure]
    data: Sequence[tuple[str, Sentence]] = ()
    """The data as they were read, each part with its label."""
    classes: Sequence[str] = ()
    outcomes: Sequence[str] = ()
    prior: Point = ()
    division: Division | None = None
    search: Search | None = None
    references: Mapping[str, bool] = field(default_factory=dict)
    """Whether the quantizer for the costs is known to be the best, as `task_optimal`."""


def with_figures(source: Result, figures: Mapping[str, Figure], rounded: bool = False) -> Result:
    """The source, with the status that these numbers leave it."""
    uncertain = not all(figure.certain for figure in figures.values())
    status = Status.NUMERICAL if rounded or uncertain else source.status
    return replace(source, status=status)


def noted(source: Result, *notes: str | Sentence) -> Result:
    return replace(source, notes=(*source.notes, *map(Sentence.of, notes)))
