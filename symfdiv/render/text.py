"""Formulas as plain text, in the language that the parser reads."""

from collections.abc import Sequence

from sympy import E, Expr, Symbol, Tuple, pi

from symfdiv.model.definition import Definition, Limit
from symfdiv.model.nodes import K
from symfdiv.render.formulas.layout import layout
from symfdiv.render.formulas.notation import Level, Piece
from symfdiv.render.formulas.printer import Printer

_CONSTANTS = {E: ("e", "exp(1)"), pi: ("pi", "acos(-1)")}


class TextPrinter(Printer):
    relations: dict[str, str] = {}
    raised_to = "^"

    def name(self, name: str) -> str:
        return name

    def head(self, name: str) -> str:
        return name

    def constant(self, value: Expr) -> Piece:
        if value in _CONSTANTS:
            name, spelt = _CONSTANTS[value]
            return Piece(spelt if name in self.names else name)
        return Piece(str(value))

    def words(self, words: str) -> str:
        return words

    def bracket(self, text: str) -> str:
        return f"({text})"

    def quotient(self, above: Sequence[Piece], below: Sequence[Piece]) -> Piece:
        top, bottom = ("*".join(self.at_least(part, Level.OPERATOR) for part in side) for side in (above, below))
        return Piece(f"{top}/{self.bracket(bottom) if len(below) > 1 else bottom}" if below else top, Level.PRODUCT)

    def power(self, base: Expr, exponent: Expr) -> Piece:
        raised = self.piece(exponent)
        bare = raised.level is Level.ATOM and not exponent.args
        text = self.at_least(self.piece(base), Level.ATOM) + self.raised_to
        return Piece(text + (raised.text if bare else self.bracket(raised.text)), Level.POWER)

    def call(self, name: str, arguments: Sequence[Expr]) -> Piece:
        return Piece(f"{name}({', '.join(map(self.text, arguments))})")

    def indexed(self, name: Symbol, indices: Sequence[Expr], ranked: bool) -> str:
        index = ",".join(map(self.text, indices))
        return f"{name.name}_({index})" if ranked else f"{name.name}_{_script(index)}"

    def indicator(self, condition: str) -> str:
        return f"[{condition}]"

    def cases(self, rows: Sequence[tuple[Piece, str]], otherwise: Piece) -> Piece:
        tests = "".join(f"{self.at_least(value, Level.SUM)} if {condition} else " for value, condition in rows)
        return Piece(tests + otherwise.text, Level.CASES)

    def needs_limits(self, name: str, size: Expr) -> bool:
        # Any letter but k is the number of classes only as an upper limit.
        return super().needs_limits(name, size) or (size.has(K) and self.size_name != K.name)

    def operator(self, name: str, under: str, limit: Expr | None, body: Piece) -> Piece:
        scripts = _script(under) if limit is None else f"{{{under}=1}}^{{{self.text(limit).replace(' ', '')}}}"
        return Piece(f"{name}_{scripts}({body.text})", Level.OPERATOR)

    def member(self, variable: str, size: Expr | None) -> str:
        if size is None:
            return f"{variable} in simplex"
        return f"{variable} in R^{self.at_least(self.piece(size), Level.ATOM)}"

    def pairing(self, left: str, right: str) -> str:
        return f"<{left}, {right}>"

    def table(self, data: Tuple) -> str:
        return f"[{', '.join(self.table(part) if isinstance(part, Tuple) else self.text(part) for part in data)}]"

    def limit(self, limit: Limit) -> str:
        side = ("", "+", "-")[limit.side] if limit.point.is_finite else ""
        return f"{self.text(limit.parameter)} -> {self.text(limit.point)}{side}"


def _script(text: str) -> str:
    return text if len(text) == 1 or text.isdigit() else f"{{{text}}}"


def definition_text(definition: Definition, sized: bool = True) -> str:
    head, body, clauses = layout(TextPrinter(definition.size_name), definition, sized)
    return f"{head} = {body} where {', '.join(clauses)}" if clauses else f"{head} = {body}"
