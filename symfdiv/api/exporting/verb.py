"""A definition as a module of NumPy, PyTorch or JAX code."""

import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from types import ModuleType
from typing import TYPE_CHECKING

from symfdiv.api import worker
from symfdiv.api.files import FileName, write_file
from symfdiv.api.request import DEFAULT_TIMEOUT, Operand, Request
from symfdiv.model.errors import BadInput, Undecided

if TYPE_CHECKING:
    from symfdiv.api.verbs import Input

TARGETS = ("numpy", "torch", "jax")
_ALIASES = {"np": "numpy", "pytorch": "torch"}


@dataclass(frozen=True)
class Export:
    """A generated module. `str` gives its source."""

    source: str
    library: str
    functions: tuple[str, ...]
    left_out: tuple[str, ...]
    """Why each missing function is missing."""

    def __str__(self) -> str:
        return self.source

    def __repr__(self) -> str:
        return f"<{self.library} module with {', '.join(self.functions)}>"

    def load(self) -> ModuleType:
        """The module, imported without a file."""
        module = ModuleType(f"symfdiv_export_{hash(self.source) % 16**12:x}")
        if self.library == "torch":  # torch.compile looks a function's module up by name
            sys.modules[module.__name__] = module
        exec(compile(self.source, "<exported>", "exec"), module.__dict__)
        return module


class Draft(str):
    """An activity of the worker that carries the module as it stands, in case time runs out before the next."""

    export: Export

    @classmethod
    def of(cls, export: Export) -> "Draft":
        draft = cls("writing the module")
        draft.export = export
        return draft


def _within_time(request: Request, library: str, timeout: float, watcher: worker.Watcher | None) -> Export:
    """The module; or if a later function takes too long, the module without it."""
    latest, deadline = None, time.monotonic() + timeout

    def watch(activity: str, seconds: float) -> None:
        nonlocal latest
        latest = activity.export if isinstance(activity, Draft) else latest
        if watcher:
            watcher(activity, seconds)

    try:
        return worker.run("exporting.jobs.exported", request, library, timeout=timeout, watcher=watch)
    except Undecided:
        if latest is None or time.monotonic() < deadline:
            raise
        return latest


def exported(
    operand: Operand,
    to: str,
    output: FileName | None,
    k: int | None,
    kind: str | None,
    timeout: float,
    watcher: worker.Watcher | None = None,
    inputs: Iterable[FileName] = (),
) -> Export:
    library = _ALIASES.get(str(to).lower(), str(to).lower())
    if library not in TARGETS:
        raise BadInput(f"cannot export to '{to}'", hint=f"the libraries are {', '.join(TARGETS)}")
    found = _within_time(Request("export", [operand], k=k, kind=kind), library, timeout, watcher)
    if output is not None:
        write_file(output, found.source, inputs)
    return found


def export(
    definition: "Input",
    to: str,
    output: FileName | None = None,
    *,
    k: int | None = None,
    kind: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Export:
    """The definition's functions as a module for `to`: numpy, torch or jax. It is written to `output`, if given.

    Raises `BadInput`, or `Undecided` if the main function has no safe code.
    """
    from symfdiv.api.verbs import operand

    return exported(operand(definition), to, output, k, kind, timeout)
