"""The object that users hold."""

import os
import pickle
from collections.abc import Mapping
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any

from symfdiv.api import worker
from symfdiv.api.arguments import batch_of, point_text, shares_text
from symfdiv.api.files import FileName, write_file
from symfdiv.api.request import Held, Printed, StepText, checked_digits, checked_format
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.status import Status
from symfdiv.render.markup import Format, undecided

if TYPE_CHECKING:
    from symfdiv.model import result as model

_FLOAT_DIGITS = 17


class Result:
    """A formula or a verdict, with its status and derivation. `print` shows it, and a notebook typesets it."""

    def __init__(self, held: Held, timeout: float, symbols: Mapping[str, Any]) -> None:
        self._held, self._timeout, self._symbols = held, timeout, symbols
        self.status: Status = held.status
        self.form: str | None = held.form
        """`closed`, `implicit` or `variational`; None where there is no formula."""
        self.text: str | None = held.text
        """The formula as a definition, which reads back."""
        self.latex: str | None = held.latex
        """The formula in LaTeX, without math delimiters."""
        self.verdict: str | None = held.verdict
        """The answer to a question in words, or what blocked an undecided one."""
        self.notes: tuple[str, ...] = held.notes
        self.steps: tuple[StepText, ...] = held.steps

    @cached_property
    def _derived(self) -> "model.Result | None":
        return None if self._held.derived is None else pickle.loads(self._held.derived)

    @property
    def relation(self) -> "model.Relation | None":
        """The c, a and b of a proved equivalence, as SymPy numbers."""
        return self._derived.relation if self._derived else None

    @property
    def witness(self) -> "model.Witness | None":
        """What shows a refutation."""
        return self._derived.witness if self._derived else None

    @property
    def bound(self) -> Any:
        """The least constant that `bound` found, as a SymPy number."""
        return self._derived.bound if self._derived else None

    @property
    def matches(self) -> "tuple[model.Match, ...]":
        """What `identify` found: each has the `input`, the entry's `name`, the `relation` and its `status`."""
        return self._derived.matches if self._derived else ()

    @property
    def groups(self) -> tuple[tuple[int, ...], ...]:
        """The inputs of `identify`, counted from 1, in equivalence classes."""
        return self._derived.groups if self._derived else ()

    def _require_formula(self) -> Printed:
        if self.text is not None and self._held.kind is not None:
            return Printed(self.text, self._held.kind)
        failure = Undecided if self.status is Status.UNDECIDED else BadInput
        raise failure(f"this result has no formula: {self.verdict}")

    def __call__(self, *point: Any, digits: int | None = None, **parameters: Any) -> Any:
        """The value at a point: a float, or a `Decimal` with so many `digits`; a list where each class has one.

        A sequence of points gives a list of such values.
        """
        self._require_formula()
        signature = self._held.signature
        batch = batch_of(point, signature)
        single = point[0] if len(point) == 1 else point
        places = [shares_text(one) if signature.on_simplex else point_text(one) for one in batch or [single]]
        setting = [f"{name}={point_text(value)}" for name, value in parameters.items()]
        points = [",".join(filter(None, [place, *setting])) for place in places]
        wanted = _FLOAT_DIGITS if digits is None else checked_digits(digits)
        found = worker.run("evaluate", self._held.derived, points, wanted, timeout=self._timeout)

        def number(text: str) -> float | Decimal:
            return (float if digits is None else Decimal)(text.replace("oo", "inf"))

        values = [list(map(number, value)) if isinstance(value, list) else number(value) for value in found]
        return values if batch else values[0]

    @cached_property
    def _plain(self) -> tuple[Any, tuple[Any, ...]]:
        self._require_formula()
        formula, variables = worker.run("to_sympy", self._held.derived, timeout=self._timeout)

        def own(term: Any) -> Any:
            return term.xreplace({s: self._symbols[s.name] for s in term.free_symbols if s.name in self._symbols})

        return list(map(own, formula)) if isinstance(formula, list) else own(formula), tuple(map(own, variables))

    def to_sympy(self) -> Any:
        """The formula in SymPy, infinite outside its domain; a list where each class has a value."""
        return self._plain[0]

    @property
    def variables(self) -> tuple[Any, ...]:
        """The symbols of `to_sympy()`, in the order of a point's coordinates."""
        return self._plain[1]

    def _sympy_(self) -> Any:
        from sympy import Tuple

        formula = self.to_sympy()
        return Tuple(*formula) if isinstance(formula, list) else formula

    def render(self, format: str = "text", steps: bool = False) -> str:
        """What the command line prints: `text`, `latex`, `markdown` or `json`."""
        if self._held.derived is None:
            return undecided(str(self.verdict), checked_format(format))
        return worker.run("render", self._held.derived, checked_format(format), steps, timeout=self._timeout)

    def save_witness(self, file: FileName) -> list[str]:
        """Write the experiment of a refuted `equiv` as a table, and give the `risk` commands that replay it."""
        table, commands = worker.run("witnesses.saved", self._held.derived, os.fspath(file), timeout=self._timeout)
        write_file(file, table)
        return commands

    def __bool__(self) -> bool:
        """True if proved, and False if refuted. Anything less certain raises `Undecided`."""
        if self.status not in (Status.PROVED, Status.REFUTED):
            raise Undecided(
                f"the answer is {self.status}, so it is neither true nor false: {self.verdict or self.text}"
            )
        return self.status is Status.PROVED

    def __repr__(self) -> str:
        return self._held.pages[Format.TEXT]

    def _repr_markdown_(self) -> str:
        return self._held.pages[Format.MARKDOWN]

    def _repr_latex_(self) -> str | None:
        return self.latex and f"$$\n{self.latex}\n$$"
