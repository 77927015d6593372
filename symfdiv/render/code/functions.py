"""One function of a generated module: its arguments checked, its cases written, and its result cast back."""

import json
import keyword
import re
import textwrap
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from sympy import Basic, Symbol

from symfdiv.model.conditions import TRUE, And, AtMost, Condition, Less, Or, conjuncts
from symfdiv.model.definition import Definition
from symfdiv.model.nodes import Cases, K
from symfdiv.render.code.libraries import Library
from symfdiv.render.code.scopes import indented, wrapped
from symfdiv.render.code.statements import Statements
from symfdiv.render.text import TextPrinter
from symfdiv.theory.floating import nodes
from symfdiv.theory.floating.routines import ARGUMENT, Case, Role, Routine
from symfdiv.theory.floating.setting import LABEL

RESERVED = frozenset(("np", "jnp", "jax", "torch", "xp", "abs", "float", "int", "range", "ValueError"))
"""The names that generated code uses as they stand."""
LOCALS = ("labels", "dtype", "value", "conjugate_value", "probabilities")
_OPTIMUM = "The shifted scores; the largest value of <p, shifted> + H(p) on the simplex; and the p that attains it."


@dataclass(frozen=True)
class Function:
    name: str
    argument: str
    routine: Routine
    head: Definition
    """It has the assumptions and the least k."""
    summary: str

    @property
    def is_labelled(self) -> bool:
        role = self.routine.role
        return self.name == "loss" if role is Role.OPTIMUM else role in (Role.LOSS, Role.SCORE)


def identifier(name: str, taken: Iterable[str]) -> str:
    """The name with what Python does not allow replaced, and with underscores after it until it is free."""
    plain = re.sub(r"\W+", "_", unicodedata.normalize("NFKC", name.replace("'", "_prime").replace("*", "_star")))
    plain = plain.strip("_") if plain.strip("_").isidentifier() else f"c_{plain}".encode("ascii", "ignore").decode()
    used = {*RESERVED, *taken}
    while plain in used or keyword.iskeyword(plain):
        plain += "_"
    return plain


def keywords(functions: Sequence[Function]) -> dict[Symbol, str]:
    """One name for each parameter, which all the functions share."""
    names: dict[Symbol, str] = {}
    fixed = {*LOCALS, *(function.argument for function in functions)}
    symbols = sorted({symbol for function in functions for symbol in function.head.parameters}, key=str)
    for symbol in sorted(symbols, key=lambda symbol: identifier(symbol.name, fixed) != symbol.name):
        names[symbol] = identifier(symbol.name, {*fixed, *names.values()})
    return {symbol: names[symbol] for symbol in symbols}


def _is_chain(condition: Condition) -> bool:
    """Whether it is like a < x and x < b."""
    parts = list(conjuncts(condition))
    return len(parts) == 2 and all(isinstance(part, Less | AtMost) for part in parts) and parts[0].rhs == parts[1].lhs


def _docstring(text: str) -> list[str]:
    lines = textwrap.wrap(text, 108)
    return [f'"""{lines[0]}"""'] if len(lines) == 1 else [f'"""{lines[0]}', *lines[1:], '"""']


def _bracketed(start: str, items: Sequence[str], end: str) -> list[str]:
    line = f"{start}({', '.join(items)}){end}"
    return [line] if len(line) < 110 else [f"{start}(", *indented(textwrap.wrap(", ".join(items), 100)), f"){end}"]


class Writer:
    def __init__(self, function: Function, library: Library, parameters: Mapping[Symbol, str]) -> None:
        self.function, self.library, self.routine = function, library, function.routine
        self.x, self.parameters = function.argument, list(parameters.values())
        self.names = {**parameters, ARGUMENT: self.x, LABEL: "labels"}
        if self.routine.size is not None:
            self.names[K] = identifier("k", self.names.values())

    def _statements(self, results: Sequence[Basic]) -> Statements:
        return Statements(results, self.names, self.routine.size, {*RESERVED, *LOCALS})

    def _test(self, condition: Condition, lines: list[str]) -> str:
        """A condition on the parameters. What it needs is added to the lines."""
        writer = self._statements([condition])

        def text(part: Condition, inner: bool) -> str:
            if self.library.traces or not isinstance(part, And | Or):
                return writer.code(part).text
            if _is_chain(part):
                low, high = part.args
                return f"{writer.code(low).text} {high.symbol} {writer.code(high.rhs).text}"
            joined = (" and " if isinstance(part, And) else " or ").join(text(arg, True) for arg in part.args)
            return f"({joined})" if inner else joined

        found = text(condition, False)
        lines += [*writer.lines, *(wrapped(f"holds = {found}") if len(found) > 70 else ())]
        return "holds" if len(found) > 70 else found

    def _size(self) -> list[str]:
        size, head = self.routine.size, self.function.head
        if size is None:
            return []
        if size.is_Integer:
            return [f"_length({self.x}, {size}, {size})"]
        if head.classes is not None and head.classes.is_Integer:  # derived for every k, and asked for one
            return [f"{self.names[K]} = _length({self.x}, {head.classes}, {head.classes})"]
        extra = K - size
        return [f"{self.names[K]} = _length({self.x}, {head.least_size - extra}){f' + {extra}' * bool(extra)}"]

    def _opening(self) -> list[str]:
        lines = [*_docstring(self.function.summary), f"{self.x}, dtype = _floats({self.x})", *self._size()]
        lines += [f"labels = _labels(labels, {self.x})"] * self.function.is_labelled
        lines += [f"{name} = _parameter({name})" for name in self.parameters]
        if (condition := self.function.head.assumptions) != TRUE:
            words = textwrap.shorten(TextPrinter().condition(condition), 60, placeholder=" ...")
            test, message = self._test(condition, lines), json.dumps(f"the parameters must meet {words}")
            if self.library.traces:
                lines += _bracketed(f"{self.x} = _require", [self.x, test, message], "")
            else:
                lines += [f"if not ({test}):", f"    raise ValueError({message})"]
        return lines

    def _definition(self, name: str, arguments: Sequence[str], body: Sequence[str], public: bool = True) -> list[str]:
        size = self.names.get(K)
        if size and sum(len(re.findall(rf"\b{size}\b", line)) for line in body) == 1:
            body = [line.replace(f"{size} = _length", "_length", 1) if "+" not in line else line for line in body]
        items = [*arguments, *["*"] * bool(self.parameters and public), *self.parameters]
        decorators = [self.library.decorator] if public and self.library.decorator else []
        lines = [*decorators, *_bracketed(f"def {name}", items, ":"), *indented(body)]
        return [line for n, line in enumerate(lines) if line or (lines[n - 1] and not lines[n - 1].endswith(":"))]

    def _case(self, case: Case) -> tuple[list[str], str]:
        """Its statements, and its result."""
        values = case.values
        if not self.library.differentiates and not any(nodes.holds(value, nodes.Solve) for value in values):
            values = tuple(map(nodes.without_guards, values))  # a solver would be slow on points outside its branch
        if self.routine.role is Role.OPTIMUM:
            return self._conjugate_and_maximiser(*values)
        writer = self._statements(values)
        result = writer.scopes.last(writer.array(values[0]))
        return writer.lines, result

    def _conjugate_and_maximiser(self, conjugate: Basic, maximiser: Basic) -> tuple[list[str], str]:
        vectors = conjugate.atoms(nodes.Vector) | maximiser.atoms(nodes.Vector)
        shifted = next((v for v in vectors if v.args[0] == nodes.ANCHORED), nodes.Vector(nodes.SHIFTED, ARGUMENT))
        writer = self._statements([conjugate, maximiser, shifted])
        scores = writer.code(shifted).text

        def assign(name: str, value: Basic, like: str, is_reused: bool) -> None:
            code = writer.array(value)
            text = code.text if is_reused else writer.scopes.last(code)
            loses_nan = nodes.holds(value, Cases, nodes.Solve) or not value.has(shifted)
            writer.scopes.add(f"{name} = _keeping_nan({text}, {like})" if loses_nan else f"{name} = {text}")

        assign("conjugate_value", conjugate, f"{scores}[..., :1]", is_reused=maximiser.has(conjugate))
        assign("probabilities", maximiser, scores, is_reused=conjugate.has(maximiser) or maximiser == shifted)
        return writer.lines, f"{scores}, conjugate_value, probabilities"

    def _body(self, cases: Sequence[Case], finish: str) -> list[str]:
        """The first case that applies, with its result put into `finish`."""
        first, *rest = cases
        statements, result = self._case(first)
        lines = [f"{self.x} = _widened({self.x})"] * first.delicate + [*statements, *wrapped(finish.format(result))]
        if not rest:
            return lines
        before: list[str] = []
        test = self._test(first.condition, before)
        if not self.library.traces:
            other = self._body(rest, finish)
            tail = other if finish.startswith("return") else ["else:", *indented(other)]
            if tail[0] == "else:" and other[0].startswith("if "):
                tail = [f"el{other[0]}", *other[1:]]
            return [*before, f"if {test}:", *indented(lines), *tail]
        return self._closures(cases, finish)

    def _closures(self, cases: Sequence[Case], finish: str) -> list[str]:
        """A traced parameter cannot decide an `if`, so each case is a function."""
        lines: list[str] = []
        for n, case in enumerate(cases, 1):
            lines += ["", f"def case_{n}({self.x}={self.x}):", *indented(self._body([case], "return {}")), ""]
        chosen = f"case_{len(cases)}"
        for n in range(len(cases) - 1, 0, -1):
            lines += wrapped(f"is_case_{n} = {self._test(cases[n - 1].condition, lines)}")
            call = f"_choose(is_case_{n}, case_{n}, {chosen})"
            chosen = f"from_case_{n}"
            lines += ["", f"def {chosen}():", f"    return {call}", ""] if n > 1 else wrapped(finish.format(call))
        return lines

    def plain(self) -> list[str]:
        """A function whose gradient is found by automatic differentiation."""
        role, x, labelled = self.routine.role, self.x, self.function.is_labelled
        body = self._opening()
        if role is Role.LOSS:
            body.append(f"{x} = {'_unmasked' if self.routine.has_limits else '_refusing_masks'}({x})")
        body += self._body(self.routine.cases, "value = {}")
        arguments = [x, *["labels"] * labelled]
        finish = "_losses" if labelled else "_elements" if role is Role.POINTWISE else "_rows"
        body.append(f"return {finish}(value, {', '.join(arguments)}, dtype)")
        return self._definition(self.function.name, arguments, body)

    def _passed(self) -> list[str]:
        """k, if a formula uses it as a number or counts up to it."""
        used = re.compile(rf"\b{self.names[K]}\b")
        return [self.names[K]] * any(map(used.search, self._body(self.routine.cases, "return {}")))

    def optimum(self) -> list[str]:
        body = [*_docstring(_OPTIMUM), *self._body(self.routine.cases, "return {}")]
        return self._definition("_optimum", [self.x, *self._passed()], body, public=False)

    def from_optimum(self) -> list[str]:
        """The loss, or the prediction."""
        x, labelled = self.x, self.function.is_labelled
        call = f"_optimum({', '.join([x, *self._passed(), *self.parameters])})"
        if self.routine.is_sparse and self.library.selects:
            call = f"_on_leaders({self._as_function(call)}, {x})"
        if labelled:
            end = [
                *wrapped(f"value = _convex_loss({self._as_function(call)}, {x}, labels)"),
                "return _cast(value, dtype)",
            ]
        else:
            end = wrapped(f"return _cast({call}[2], dtype)")
        return self._definition(self.function.name, [x, *["labels"] * labelled], [*self._opening(), *end])

    def _as_function(self, call: str) -> str:
        return "_optimum" if call == f"_optimum({self.x})" else f"lambda {self.x}: {call}"
