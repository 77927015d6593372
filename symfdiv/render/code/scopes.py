"""Names for intermediate values, and the nested function in which each is computed."""

import ast
import re
import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count

from sympy import Basic, Symbol

from symfdiv.exact.region import symbols_of
from symfdiv.render.code.arithmetic import Code, Level, without_minus
from symfdiv.theory.floating.setting import depth_of

_LONG = 56
"""A longer fragment gets a name."""
_WIDTH = 102
"""This leaves room for the indentation of nested functions."""


@dataclass
class Scope:
    variable: Symbol | None = None
    axes: tuple[Symbol, ...] = ()
    """Those of the variable."""
    lines: list[str] = field(default_factory=list)
    known: dict[object, Code] = field(default_factory=dict)

    def wrapped(self) -> list[str]:
        """The lines of an inner function are wrapped already."""
        return [row for line in self.lines for row in ([line] if line.startswith(" ") else wrapped(line))]


def indented(lines: Iterable[str]) -> list[str]:
    return [line and f"    {line}" for line in lines]


def wrapped(line: str) -> list[str]:
    """An assignment or a return, in brackets over several lines if it is long."""
    if len(line.replace("xp.", "torch.")) <= _WIDTH:
        return [line]
    head, value = re.split(r"(?:(?<=^return)|(?<= =)) ", line, maxsplit=1)
    function, _, arguments = value.partition("(")
    if not (function.replace(".", "").isidentifier() and isinstance(ast.parse(value, mode="eval").body, ast.Call)):
        function, arguments = "", f"{value})"
    rows = textwrap.wrap(arguments[:-1], _WIDTH - 12, break_long_words=False, break_on_hyphens=False)
    return [f"{head} {function}(", *indented(rows), ")"]


def _uses(results: Iterable[Basic]) -> Counter[Basic]:
    """How often each term is an operand, if every term is computed once."""
    uses, waiting = Counter[Basic](), list(results)
    while waiting:
        uses[term := waiting.pop()] += 1
        if uses[term] == 1:
            waiting += map(without_minus, term.args) if term.is_Add else term.args
    return uses


class Scopes:
    """Each value is computed once, outside every nested function whose variable it does not depend on."""

    def __init__(self, results: Iterable[Basic], taken: Iterable[str]) -> None:
        self.stack, self._taken = [Scope()], set(taken)
        self._uses = _uses(results)

    def new_name(self, hint: str) -> str:
        name = next(name for n in count(1) if (name := hint if n == 1 else f"{hint}{n}") not in self._taken)
        self._taken.add(name)
        return name

    def add(self, line: str) -> None:
        self.stack[-1].lines.append(line)

    def named(self, code: Code, hint: str) -> Code:
        if code.text.isidentifier():
            return code
        name = self.new_name(hint)
        self.add(f"{name} = {code.text}")
        return replace(code, text=name, level=Level.ATOM)

    def last(self, code: Code) -> str:
        """The text of the final result, which needs no name if the last line gave it one."""
        lines, start = self.stack[-1].lines, f"{code.text} = "
        return lines.pop().removeprefix(start) if lines and lines[-1].startswith(start) else code.text

    def axes(self, term: Basic) -> tuple[Symbol, ...]:
        free = symbols_of(term)
        inherited = (axis for scope in self.stack if scope.variable in free for axis in scope.axes)
        return tuple(sorted({*filter(depth_of, free), *inherited}, key=depth_of))

    def once(self, term: Basic, write: Callable[[], Code], hint: str, always: bool = False, tag: str = "") -> Code:
        """The code of a term, under a name if it is long, is used again, or is used inside a nested function."""
        free = symbols_of(term)
        home = max(n for n, scope in enumerate(self.stack) if not n or scope.variable in free)
        known, key = self.stack[home].known, (term, tag)
        whole, self.stack = self.stack, self.stack[: home + 1]
        if key not in known:
            known[key] = write()
        code = known[key]
        is_repeated = self._uses[term] > 1
        is_reused = code.axes is not None and (is_repeated or home < len(whole) - 1 or always)
        if is_reused or len(code.text) > _LONG or (is_repeated and len(code.text) > 12):
            known[key] = self.named(code, hint if code.axes is not None else "constant")
        self.stack = whole
        return known[key]

    @contextmanager
    def function(self, name: str, variable: Symbol, argument: str, axes: tuple[Symbol, ...]) -> Iterator[None]:
        """What is written inside the block becomes the body of a nested function."""
        scope = Scope(variable, axes, known={(variable, ""): Code(argument, Level.ATOM, axes)})
        self.stack = [*self.stack, scope]
        yield
        self.stack = self.stack[:-1]
        self.stack[-1].lines += ["", f"def {name}({argument}):", *indented(scope.wrapped()), ""]
