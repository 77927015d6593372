"""Derive and check conjugates, losses, entropies and f-divergences.

Each verb is a function, such as `symfdiv.loss("H(p) = 1 - max_i(p_i)")`. Those that derive return a `Result`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from symfdiv.api.catalog import catalog_entries
    from symfdiv.api.exporting.verb import export
    from symfdiv.api.fitting.verb import fit
    from symfdiv.api.given import Entropy, Function, Generator, Loss, MarginLoss, ScoringRule
    from symfdiv.api.measuring.verbs import quantize, risk
    from symfdiv.api.plotting.verb import plot
    from symfdiv.api.reporting.verb import report
    from symfdiv.api.result import Result
    from symfdiv.api.verbs import (
        bound,
        calibrated,
        conjugate,
        derivative,
        divergence,
        entropy,
        equiv,
        identify,
        link,
        loss,
        margin,
        perspective,
        predict,
        proper,
        regret,
        score,
    )
    from symfdiv.api.verifying.verb import verify
    from symfdiv.model.errors import BadInput, Undecided
    from symfdiv.model.status import Status

__version__ = "0.3.0"
__all__ = [
    "BadInput",
    "Entropy",
    "Function",
    "Generator",
    "Loss",
    "MarginLoss",
    "Result",
    "ScoringRule",
    "Status",
    "Undecided",
    "bound",
    "calibrated",
    "catalog_entries",
    "conjugate",
    "derivative",
    "divergence",
    "entropy",
    "equiv",
    "export",
    "fit",
    "identify",
    "link",
    "loss",
    "margin",
    "perspective",
    "plot",
    "predict",
    "proper",
    "quantize",
    "regret",
    "report",
    "risk",
    "score",
    "verify",
]
_HOMES = {
    **dict.fromkeys(("Entropy", "Function", "Generator", "Loss", "MarginLoss", "ScoringRule"), "api.given"),
    **dict.fromkeys(("BadInput", "Undecided"), "model.errors"),
    **dict.fromkeys(("quantize", "risk"), "api.measuring.verbs"),
    "Result": "api.result",
    "Status": "model.status",
    "catalog_entries": "api.catalog",
    "export": "api.exporting.verb",
    "fit": "api.fitting.verb",
    "plot": "api.plotting.verb",
    "report": "api.reporting.verb",
    "verify": "api.verifying.verb",
}
"""Where each name is, other than in `api.verbs`. It is imported when it is first used."""

if not TYPE_CHECKING:  # so that a type checker still reports a misspelt name

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module 'symfdiv' has no attribute '{name}'")
        return getattr(import_module(f"symfdiv.{_HOMES.get(name, 'api.verbs')}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
