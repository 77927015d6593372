"""The verbs that work on numbers. A table is a file's name, a data frame, a mapping of columns, or an array."""

from collections.abc import Iterable, Mapping
from typing import Any

from symfdiv.api.arguments import matrix_text, point_text, shares_text
from symfdiv.api.given import Given
from symfdiv.api.measuring.results import Divergence, Quantizer, Risks
from symfdiv.api.measuring.tasks import Between, Names, Quantize, Risk
from symfdiv.api.request import DEFAULT_DIGITS, DEFAULT_TIMEOUT
from symfdiv.api.result import Result
from symfdiv.api.verbs import Input, Prior, operand
from symfdiv.experiments.reading.frames import sheet_of
from symfdiv.experiments.reading.names import aligned, index_names, matched, names_of, values_of
from symfdiv.model.errors import BadInput

Costs = str | Iterable[Iterable[Any]] | None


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
