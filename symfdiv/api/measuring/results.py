"""The measurements that users hold."""

from functools import cached_property
from typing import Any

from symfdiv.api import worker
from symfdiv.api.measuring.tasks import Task
from symfdiv.api.request import checked_format
from symfdiv.api.shown import Shown
from symfdiv.model.errors import BadInput
from symfdiv.model.status import Status


class _Numbers(Shown):
    """The answer to a task. Its exact values stay pickled until they are asked for."""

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
