"""The verbs that work on numbers. A table is a file's name, a data frame, a mapping of columns, or an array."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

from symfdiv.api import worker
from symfdiv.api.given import Given
from symfdiv.api.request import DEFAULT_DIGITS, DEFAULT_TIMEOUT, Operand, checked_digits, checked_format
from symfdiv.api.result import Result, matrix_text, point_text, shares_text
from symfdiv.api.verbs import Input, Prior, operand
from symfdiv.experiments.reading.names import aligned, index_names, matched, names_of, values_of
from symfdiv.experiments.reading.sheets import Sheet, sheet_of
from symfdiv.model.errors import BadInput
from symfdiv.model.status import Status

Costs = str | Iterable[Iterable[Any]] | None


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
        for what, number, least in (("number of cells", self.cells, 1), ("seed", self.seed, 0)):
            if not isinstance(number, Integral) or number < least:
                raise BadInput(f"the {what} must be a whole number of at least {least}, not {number}")


@dataclass(frozen=True, kw_only=True)
class Between(_Task):
    distributions: Sequence[Operand]
    """Each is a list of probabilities, as text, or a density."""
    joint: bool = False


Task = Risk | Quantize | Between


class _Numbers:
    """`print` shows the page, and a notebook typesets it."""

    def __init__(self, task: Task, timeout: float) -> None:
        status, self._fields, self._held = worker.run("measuring.jobs.hold", task, timeout=timeout)
        self.status: Status = status
        self._timeout = timeout

    def _number(self, name: str) -> Any:
        text = self._fields.get(name)
        return text and float(text.replace("oo", "inf"))

    @cached_property
    def _exact(self) -> dict[str, Any]:
        return worker.run("measuring.jobs.exact", self._held, timeout=self._timeout)

    def render(self, format: str = "text", steps: bool = False) -> str:
        """What the command line prints: `text`, `latex`, `markdown` or `json`."""
        return worker.run("measuring.jobs.render", self._held, checked_format(format), steps, timeout=self._timeout)

    def __repr__(self) -> str:
        return self.render()

    def _repr_markdown_(self) -> str:
        return self.render("markdown")


class Risks(_Numbers):
    """The risks of one quantizer or kernel."""

    def __init__(self, task: Task, timeout: float) -> None:
        super().__init__(task, timeout)
        self.prior_risk: float = self._number("prior_risk")
        self.risk: float = self._number("risk")
        self.information: float = self._number("information")
        self.task_risk: float | None = self._number("task_risk")
        """The least expected cost with these cells, if there are costs."""
        self.decisions: dict[str, str | None] = dict(
            zip(self._fields["cell_names"], self._fields["decisions"], strict=True)
        )
        """The best decision in each cell, by their names. None for an empty cell."""

    @property
    def exact(self) -> dict[str, Any]:
        """Each number in SymPy, by its name; None where there is no short closed form."""
        return self._exact


class Quantizer(Risks):
    """The quantizer that a search found, with its risks."""

    def __init__(self, task: Task, timeout: float) -> None:
        super().__init__(task, timeout)
        self.cells: list[int] = self._fields["cells"]
        """The cell of each row."""
        self.optimal: bool = self._fields["optimal"]
        self.method: str = self._fields["method"]
        self.excess: float | None = self._number("excess")
        """The task's risk, less that of the best quantizer for the costs."""


class Divergence(_Numbers):
    """The value of a divergence between given distributions."""

    @property
    def value(self) -> float:
        if self._fields["value"] == self._fields["exact"] and self.exact.free_symbols:
            raise BadInput("the divergence depends on parameters", hint="`exact` has its formula")
        return self._number("value")

    @property
    def exact(self) -> Any:
        """The value in SymPy; None if it is only numerical."""
        return self._exact["value"]

    def __float__(self) -> float:
        return self.value


def risk(
    definition: Input,
    table: Any,
    *,
    quantizer: str | Iterable[Any] | None = None,
    kernel: Any = None,
    prior: Prior = None,
    costs: Costs = None,
    k: int | None = None,
    kind: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Risks:
    """R(Q) = sum over cells of H~, and the information H(w) - R(Q). By default each outcome is a cell."""
    shared = _shared(definition, table, prior, costs, k, kind, quantizer)
    if quantizer is not None and not isinstance(quantizer, str):
        quantizer = list(map(str, quantizer.tolist() if hasattr(quantizer, "tolist") else values_of(quantizer)))
    chances = None if kernel is None else sheet_of(kernel, "the kernel")
    return Risks(Risk(quantizer=quantizer, kernel=chances, **shared), timeout)


def quantize(
    definition: Input,
    table: Any,
    cells: int,
    *,
    ordered: bool = False,
    prior: Prior = None,
    costs: Costs = None,
    seed: int = 0,
    k: int | None = None,
    kind: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Quantizer:
    """The quantizer of least risk with at most so many cells; with `ordered`, its cells are runs of rows."""
    task = Quantize(cells=cells, ordered=ordered, seed=seed, **_shared(definition, table, prior, costs, k, kind))
    return Quantizer(task, timeout)


def divergence_between(
    definition: Input,
    between: Any,
    *,
    prior: Prior = None,
    joint: bool = False,
    digits: int = DEFAULT_DIGITS,
    k: int | None = None,
    kind: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Divergence:
    if isinstance(between, str):
        raise TypeError("between takes a list of distributions, not one text")
    named = list(between.items()) if hasattr(between, "items") else []
    parts = aligned([part for _, part in named] or list(between))
    if own := names_of(prior):
        shares = [*values_of(prior)]
        prior = [shares[n] for n in matched(own, [str(name) for name, _ in named], len(own), "the prior's classes")]
    distributions = [operand(part) if isinstance(part, Given | Result) else point_text(part) for part in parts]
    task = Between(
        definition=operand(definition),
        distributions=distributions,
        prior=_prior_text(prior),
        joint=joint,
        digits=digits,
        k=k,
        kind=kind,
    )
    return Divergence(task, timeout)


def _prior_text(prior: Prior) -> str | None:
    return None if prior is None else shares_text(values_of(prior))


def _shared(
    definition: Input, table: Any, prior: Prior, costs: Any, k: int | None, kind: str | None, quantizer: Any = None
) -> dict[str, Any]:
    if isinstance(costs, Mapping) and any(map(names_of, costs.values())):
        raise BadInput("nested names may be those of the rows or of the columns", hint="give the costs as a data frame")
    names = Names(names_of(prior), names_of(costs), index_names(getattr(costs, "columns", ())), names_of(quantizer))
    given = {"prior": _prior_text(prior), "costs": matrix_text(values_of(costs)), "k": k, "kind": kind, "names": names}
    return {"definition": operand(definition), "table": sheet_of(table, "the table"), **given}
