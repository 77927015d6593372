"""Formulas as LaTeX that needs only amsmath and amssymb. What is too wide for a page is broken into rows."""

import re
from collections.abc import Callable, Sequence

from sympy import E, Expr, Symbol, Tuple, oo, pi

from symfdiv.model.conditions import Comparison, Condition
from symfdiv.model.definition import Definition, Limit
from symfdiv.model.nodes import Cases, Entry, Sorted
from symfdiv.render.formulas.cases import disjoint_rows
from symfdiv.render.formulas.layout import Layout, layout
from symfdiv.render.formulas.notation import GREEK, Level, Piece
from symfdiv.render.formulas.printer import Printer
from symfdiv.render.formulas.rows import split, stacked, unstacked
from symfdiv.render.formulas.width import LINE, rows, width

_FUNCTIONS = {
    **{name: f"\\{name}" for name in ("exp", "log", "sin", "cos", "tan", "cot", "sec", "csc")},
    **{name: f"\\{name}" for name in ("sinh", "cosh", "tanh", "coth")},
    **{f"a{name}": f"\\arc{name}" for name in ("sin", "cos", "tan")},
    **{f"a{name}": f"\\operatorname{{ar{name}}}" for name in ("sinh", "cosh", "tanh", "coth")},
}
_ACCENTS = {"star": "{}^{{*}}", "prime": "{}'", "hat": "\\hat{{{}}}", "bar": "\\bar{{{}}}", "tilde": "\\tilde{{{}}}"}
_TALL = re.compile(r"\\(frac|sum|prod|begin|left)(?![a-z])")
_CLAUSE_BREAKS = re.compile(r" (?=\\text\{ (?:for|or|and) \})|(?<=\\text\{ solves \}) ")
_CONDITION_BREAKS = re.compile(r"(?<=:) | \\text\{ and \} ")
_BOUND = re.compile(r"[<>]|\\[lg]e|-?\d+")
_SHORT_SCRIPT = 18
_SHORT_EXPONENT = 9
_ROOMS = (LINE - 14, LINE - 24, LINE - 34, LINE - 42)
_SLACK = 10
"""By how much a product may overrun, and how much breaking it must save."""
_HOPELESS = 6000
"""No page holds a formula of more characters."""


def _fenced(text: str, left: str, right: str) -> str:
    return f"\\left{left}{text}\\right{right}" if _TALL.search(text) else f"{left}{text}{right}"


def _under(text: str) -> str:
    """What stands under sup or inf: a condition names its own variable, and long conditions get a row each."""
    variable, _, condition = text.partition(": ")
    if {word for word in condition.split() if not _BOUND.fullmatch(word)} == {variable}:
        return condition
    lines = split(_CONDITION_BREAKS, text)
    return "\\substack{" + " \\\\ ".join(lines) + "}" if lines[1:] and width(text) > _SHORT_SCRIPT else text


def _word(word: str) -> str:
    if word in GREEK or word == "lamda":
        return "\\lambda" if word == "lamda" else f"\\{word}"
    if word.isdigit() or (len(word) == 1 and word.isalpha()):
        return word
    return "\\mathrm{" + re.sub(r"[_#$%&{}]", r"\\\g<0>", re.sub(r"[\\^~]", "", word)) + "}"


class LatexPrinter(Printer):
    relations = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne"}
    may_end_in_cases = True
    room = _ROOMS[0]
    """The width at which a sum or a list is broken."""

    def name(self, name: str) -> str:
        accented = re.fullmatch(rf"(\w+?)({'|'.join(_ACCENTS)})", name)
        if accented and (len(accented[1]) == 1 or accented[1] in GREEK):
            return _ACCENTS[accented[2]].format(_word(accented[1]))
        match = re.fullmatch(r"([^\W\d_]+)(?:_\{?([^\W_]+)\}?|(\d+))", name)
        if match and (len(match[1]) == 1 or match[1] in GREEK):
            return f"{_word(match[1])}_{{{_word(match[2] or match[3])}}}"
        return _word(name)

    def head(self, name: str) -> str:
        stem = name.rstrip("*'~")
        text = self.name(stem)
        if name[len(stem) :].startswith("~"):
            text, stem = re.sub(r"^(\\mathrm\{.*\}|[^_^]+)", r"\\tilde{\1}", text), f"{stem}~"
        for mark in name[len(stem) :]:
            base = f"{{{text}}}" if text.endswith(("*}", "'")) else text
            text = {"*": f"{base}^{{*}}", "'": f"{base}'", "~": f"\\tilde{{{text}}}"}[mark]
        return text

    def constant(self, value: Expr) -> Piece:
        if value.is_Float:
            return self.decimal(str(value))
        if {E: "e", pi: "pi"}.get(value) in self.names:
            return Piece("\\exp(1)" if value is E else "\\arccos(-1)")
        return Piece({E: "e", pi: r"\pi", oo: r"\infty"}.get(value) or _word(str(value)))

    def decimal(self, text: str) -> Piece:
        mantissa, _, exponent = text.partition("e")
        if exponent:
            return Piece(f"{mantissa} \\cdot 10^{{{int(exponent)}}}", Level.PRODUCT)
        return Piece(text.replace("oo", r"\infty"))

    def words(self, words: str) -> str:
        return f" \\text{{{words}}} "

    def bracket(self, text: str) -> str:
        return _fenced(text, "(", ")")

    def chain(self, links: Sequence[Comparison]) -> str:
        """After a word, TeX would space a minus sign as a subtraction."""
        text, first = super().chain(links), self.text(links[0].lhs)
        rest = text[len(first) :]
        if (inside := unstacked(first)) != first:  # the relation goes on a row of its own, under the sum
            return stacked((inside, rest.strip()))
        if not text.startswith("-"):
            return text
        return f"{{{first}}}{rest}" if width(first) <= _SHORT_EXPONENT else f"{{-}}{text[1:]}"

    def series(self, parts: Sequence[str]) -> str:
        lines = [" ".join(parts)] if self.flat else rows(parts, self.room)
        return lines[0] if len(lines) == 1 else stacked(lines)

    def _juxtaposed(self, factors: Sequence[Piece]) -> str:
        """An operator such as log or a sum reaches to the right, so it goes unbracketed only at the end."""
        text = ""
        for count, factor in enumerate(factors, 1):
            part = self.at_least(factor, Level.OPERATOR if count == len(factors) else Level.POWER)
            is_digit = part[0].isdigit() or (part.startswith("\\mathbf{1}") and text[-1:].isdigit())
            gap = " \\cdot " if is_digit else " \\, " if "\\mathrm" in text + part else " "
            text += gap + part if text else part
        return text

    def _times(self, factors: Sequence[Piece]) -> str:
        """A product that is too wide for a row is broken between its two halves."""
        whole = self._juxtaposed(factors)
        if self.flat or len(factors) < 2 or width(whole) <= self.room + _SLACK:
            return whole
        splits = (
            (self._juxtaposed([*factors[:n], Piece(" ")]).rstrip(), self._juxtaposed(factors[n:]))
            for n in range(1, len(factors))
        )
        first, second = min(splits, key=lambda halves: max(map(width, halves)))
        if width(second) > width(whole) - _SLACK or width(first) > width(whole) - _SLACK:
            return whole
        return stacked((first, f"\\times {second}"))

    def quotient(self, above: Sequence[Piece], below: Sequence[Piece]) -> Piece:
        if not below:
            return Piece(self._times(above), Level.PRODUCT)
        if self.flat:
            top, bottom = self._juxtaposed(above), self._juxtaposed(below)
            top = self.bracket(top) if above[-1].level is Level.OPERATOR else top
            return Piece(f"{top}/{self.bracket(bottom) if len(below) > 1 else bottom}", Level.PRODUCT)
        # A tall factor stands beside a small fraction, not on top of it.
        small = not any(_TALL.search(factor.text) for factor in below)
        count = next((n for n, factor in enumerate(above) if small and _TALL.search(factor.text)), len(above))
        top, bottom = (s[0].text if len(s) == 1 else self._juxtaposed(s) or "1" for s in (above[:count], below))
        return Piece(f"\\frac{{{top}}}{{{bottom}}} {self._times(above[count:])}".rstrip(), Level.PRODUCT)

    def power(self, base: Expr, exponent: Expr) -> Piece:
        text = self.at_least(self.piece(base), Level.ATOM)
        raised, command = f"^{{{self.script(exponent)}}}", _FUNCTIONS.get(type(base).__name__)
        is_applied = command and text.startswith(command)  # a reader may take log(x)^2 for the logarithm of x^2
        if command and is_applied and exponent.is_Integer and exponent > 0:
            return Piece(command + raised + text.removeprefix(command), Level.POWER)
        is_open = is_applied or text.endswith(("^{*}", "'"))
        return Piece((self.bracket(text) if is_open else text) + raised, Level.POWER)

    def call(self, name: str, arguments: Sequence[Expr]) -> Piece:
        if name == "exp" and "e" not in self.names:
            exponent = self.script(arguments[0])
            if width(exponent) <= _SHORT_EXPONENT and not _TALL.search(exponent) and "e^" not in exponent:
                return Piece(f"e^{{{exponent}}}", Level.POWER)
        if name == "LambertW":
            branch = f"_{{{self.script(arguments[1])}}}" if len(arguments) > 1 else ""
            return Piece(f"\\operatorname{{LambertW}}{branch}{self.bracket(self.text(arguments[0]))}")
        inside = self.listed([self.text(argument) for argument in arguments])
        if name == "sqrt":
            return Piece(f"\\sqrt{{{inside}}}", Level.POWER)
        if name == "abs":
            return Piece(_fenced(inside, "\\lvert ", "\\rvert "))
        if name in ("max", "min"):
            return Piece(f"\\{name}" + _fenced(inside, "\\{", "\\}"))
        command = _FUNCTIONS.get(name, f"\\operatorname{{{name}}}")
        if name == "log" and (inside.isdigit() or isinstance(arguments[0], Symbol | Entry | Sorted)):
            return Piece(f"{command} {inside}", Level.OPERATOR)
        return Piece(command + self.bracket(inside))

    def indexed(self, name: Symbol, indices: Sequence[Expr], ranked: bool) -> str:
        base, index = self.name(name.name), ",".join(map(self.script, indices))
        base = f"{{{base}}}" if "_{" in base else base
        return f"{base}_{{({index})}}" if ranked else f"{base}_{{{index}}}"

    def indicator(self, condition: str) -> str:
        return "\\mathbf{1}" + _fenced(condition, "\\{", "\\}")

    def branches(self, term: Cases) -> list[tuple[Expr, Condition]]:
        return disjoint_rows(term)

    def cases(self, rows: Sequence[tuple[Piece, str]], otherwise: Piece) -> Piece:
        lines = [(value.text, f"\\text{{if }} {condition}") for value, condition in rows]
        lines.append((otherwise.text, "\\text{otherwise}"))
        wide = max(width(value) for value, _ in lines) + max(width(test) for _, test in lines) > self.room + 4
        between = " \\\\ \\qquad " if wide else " & "
        body = " \\\\ ".join(between.join(line) for line in lines)
        return Piece(f"\\begin{{cases}} {body} \\end{{cases}}", Level.CASES)

    def needs_limits(self, name: str, size: Expr) -> bool:
        return name in ("sum", "prod") or super().needs_limits(name, size)

    def operator(self, name: str, under: str, limit: Expr | None, body: Piece) -> Piece:
        if limit is not None and name in ("sum", "prod"):
            scripts = f"_{{{under}=1}}^{{{self.script(limit)}}}"
        else:
            under = under if limit is None else f"1 \\le {under} \\le {self.script(limit)}"
            scripts = f"_{{{_under(under) if name in ('sup', 'inf') else under}}}"
        if name == "all":
            return Piece(f"{body.text} \\text{{ for all }} {under}", Level.CASES)
        return Piece(f"\\{name}{scripts} {self.at_least(body, Level.PRODUCT)}", Level.OPERATOR)

    def member(self, variable: str, size: Expr | None) -> str:
        return f"{variable} \\in " + (r"\Delta" if size is None else f"\\mathbb{{R}}^{{{self.script(size)}}}")

    def pairing(self, left: str, right: str) -> str:
        return f"\\langle {left}, {right} \\rangle"

    def table(self, data: Tuple) -> str:
        if not isinstance(data[0], Tuple):
            return self.bracket(self.listed([self.script(entry) for entry in data]))
        body = " \\\\ ".join(" & ".join(map(self.script, row)) for row in data)
        if len(data[0]) > 10:  # the most columns that pmatrix takes
            return self.bracket(f"\\begin{{smallmatrix}} {body} \\end{{smallmatrix}}")
        return f"\\begin{{pmatrix}} {body} \\end{{pmatrix}}"

    def limit(self, limit: Limit) -> str:
        side = ("", "^{+}", "^{-}")[limit.side] if limit.point.is_finite else ""
        return f"{self.text(limit.parameter)} \\to {self.text(limit.point)}{side}"


def definition_latex(definition: Definition, display: bool = True, sized: bool = True, line: float = LINE) -> str:
    """The definition without math delimiters. In a display, a `where` list that does not fit gets rows of its own."""

    def write(printer: LatexPrinter) -> str:
        return _definition(layout(printer, definition, sized), line if display else None)

    return fitted(write, definition.size_name, line)


def fitted(write: Callable[[LatexPrinter], str], size_name: str, line: float = LINE) -> str:
    """What is written with the longest rows that fit the line; failing that, with the narrowest result."""
    tries = []
    for room in _ROOMS:
        printer = LatexPrinter(size_name)
        printer.room = room
        tries.append(write(printer))
        if width(tries[-1]) <= line - 2 or len(tries[0]) > _HOPELESS:
            return tries[-1]
    return min(tries, key=width)


def in_rows(clause: str, room: float) -> str:
    """A clause, broken before its words if it is too wide."""
    lines = rows(split(_CLAUSE_BREAKS, clause), room)
    return stacked(lines) if lines[1:] else clause


def _definition(parts: Layout, line: float | None) -> str:
    head, body, clauses = parts
    items = [f"{clause},\\" for clause in clauses[:-1]] + clauses[-1:]
    whole = f"{head} = {body}" + (f" \\quad \\text{{where }} {' '.join(items)}" if items else "")
    if line is None or not (unstacked(body) != body or (items and width(whole) > line - 2)):
        return whole
    lines = [f"{head} = {unstacked(body)}"]
    pieces = [piece for item in items for piece in (split(_CLAUSE_BREAKS, item) if width(item) > line - 8 else [item])]
    for count, row in enumerate(rows(pieces, line - 8)):
        lines.append(("\\qquad " if count else "\\text{where } ") + row.removesuffix("\\"))
    return stacked(lines, indent="")
