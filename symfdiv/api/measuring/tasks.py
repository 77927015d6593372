"""What the worker is asked to measure."""

from collections.abc import Sequence
from dataclasses import dataclass

from symfdiv.api.request import DEFAULT_DIGITS, Operand, checked_digits, require_whole
from symfdiv.experiments.reading.sheets import Sheet
from symfdiv.model.errors import BadInput


@dataclass(frozen=True, kw_only=True)
class _Task:
    definition: Operand
    prior: str | None = None
    k: int | None = None
    kind: str | None = None
    digits: int = DEFAULT_DIGITS

    def __post_init__(self) -> None:
        checked_digits(self.digits)


@dataclass(frozen=True)
class Names:
    """Those that came with the entries of each argument."""

    prior: Sequence[str] = ()
    cost_rows: Sequence[str] = ()
    cost_columns: Sequence[str] = ()
    quantizer: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class OnTable(_Task):
    table: Sheet
    costs: str | None = None
    names: Names = Names()


@dataclass(frozen=True, kw_only=True)
class Risk(OnTable):
    quantizer: str | Sequence[str] | None = None
    kernel: Sheet | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.quantizer is not None and self.kernel is not None:
            raise BadInput("give either a quantizer or a kernel, not both")


@dataclass(frozen=True, kw_only=True)
class Quantize(OnTable):
    cells: int
    ordered: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        require_whole("number of cells", self.cells, 1)
        require_whole("seed", self.seed, 0)


@dataclass(frozen=True, kw_only=True)
class Between(_Task):
    distributions: Sequence[Operand]
    """Each is a list of probabilities, as text, or a density."""
    joint: bool = False


Task = Risk | Quantize | Between
