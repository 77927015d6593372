"""The head of a definition: `H(p) =`, `lambda x:`, `def f(x): return`, `x \\mapsto`, or none."""

import re
from dataclasses import dataclass, field

from symfdiv.model.definition import Kind
from symfdiv.syntax.parsing.parser import parse
from symfdiv.syntax.statements.clauses import plain_name
from symfdiv.syntax.statements.programs import read_program
from symfdiv.syntax.tree import Tree, after_atom, span, texts_of

_KINDS = {"H": Kind.ENTROPY, "Omega": Kind.REGULARISER, "phi": Kind.MARGIN, "f": Kind.GENERATOR}


@dataclass
class Head:
    name: str = ""
    arguments: list[Tree] = field(default_factory=list)
    """Names, or entries such as `x_1`. There are none if the variable must be inferred."""
    parameters: list[str] = field(default_factory=list)
    """Those after a semicolon: `f(u; alpha)`."""
    assignments: list[Tree] = field(default_factory=list)
    """Default values of arguments, and the statements before a `return`."""
    length: Tree | None = None
    """The n of `H(p_1, ..., p_n)`."""

    def kind(self, arguments: int) -> Kind:
        """What the name says. A digit or subscript keeps the kind; a star, prime or tilde does not."""
        letter = re.sub(r"[0-9]*(_.*)?$", "", self.name) if not self.name.endswith(("*", "'", "~")) else ""
        if letter in ("L", "l", "ell"):
            return Kind.MARGIN if arguments == 1 else Kind.LOSS
        if letter == "S" and arguments > 1:
            return Kind.SCORE
        return _KINDS.get(letter, Kind.PLAIN)


def split_head(tokens: list[Tree]) -> tuple[Head, list[Tree]]:
    """The head, and the parsed items after it."""
    if tokens[0].text == "def":
        return _python_function(tokens)
    head, rest = _split(tokens)
    return head, parse(rest)


def _split(tokens: list[Tree]) -> tuple[Head, list[Tree]]:
    texts = texts_of(tokens)
    if texts[0] == "lambda" and ":" in texts and "where" not in texts[: texts.index(":")]:
        colon = texts.index(":")
        if colon > 1 and after_atom(tokens, 1) == 2 and texts[2] in (":", ",", "="):
            return _with_arguments(Head(), tokens[1:colon]), _after(tokens, colon)
    for position, token in enumerate(tokens):
        if token.type == "MAPSTO" or (token.type == "ARROW" and position == 1):
            colon = texts.index(":") if ":" in texts[:position] else -1
            head = Head(_name(tokens[:colon])) if colon > 0 else Head()
            names = [name for name in tokens[colon + 1 : position] if name.type not in ("OPEN", "CLOSE")]
            return _with_arguments(head, names), _after(tokens, position)
    return _equation(tokens)


def _after(tokens: list[Tree], position: int) -> list[Tree]:
    if position + 1 == len(tokens):
        raise tokens[position].refusal(f"a formula must follow '{tokens[position].typed}'")
    return tokens[position + 1 :]


def _equation(tokens: list[Tree]) -> tuple[Head, list[Tree]]:
    end = after_atom(tokens, 0) if tokens[0].text == "{" else 1
    named = any(token.type in ("NAME", "FUNCTION") for token in tokens[: min(end, 2)])
    while end < len(tokens) and (tokens[end].type in ("SUB", "POWER", "POSTFIX") or tokens[end].text == "*"):
        end = after_atom(tokens, end + 1) if tokens[end].type in ("SUB", "POWER") else end + 1
    sign = after_atom(tokens, end) if end < len(tokens) and tokens[end].matches("OPEN", "(") else end
    if not named or sign >= len(tokens) or not tokens[sign].matches("COMPARE", "=", "=="):
        return Head(), tokens
    name, rest = _name(tokens[:end]), _after(tokens, sign)
    if sign > end:
        return _with_arguments(Head(name), tokens[end + 1 : sign - 1], tokens[end]), rest
    head, rest = _split(rest) if rest[0].text == "lambda" else (Head(), rest)
    head.name = name
    return head, rest


def _name(tokens: list[Tree]) -> str:
    tokens = tokens[tokens[0].type == "OPEN" :]
    letter = tokens[0].text.removesuffix("tilde") or tokens[0].text
    script = "".join(token.text for token in tokens[1:] if token.type in ("NAME", "NUMBER", "FUNCTION"))
    marks = "".join(token.text for token in tokens[1:] if token.text in ("*", "'", "~"))
    marks += "~" if letter != tokens[0].text else ""
    if any(token.matches("SIGN", "-") for token in tokens) and script == "1":
        script, marks = "", "'"  # an inverse is no function of the letter's kind
    return letter + (f"_{script}" if script.isalnum() else "") + marks


def _python_function(tokens: list[Tree]) -> tuple[Head, list[Tree]]:
    opener = next((position for position, token in enumerate(tokens) if token.text == "("), 0)
    colon = after_atom(tokens, opener)
    if opener < 2 or texts_of(tokens)[colon] != ":":
        raise span(tokens[0], tokens[-1]).refusal("this is no function", "write def f(x): return ...")
    head = _with_arguments(Head(_name(tokens[1:opener])), tokens[opener + 1 : colon - 1], tokens[opener])
    arguments = {token.text for token in tokens[opener:colon] if token.type == "NAME"}
    items, assignments = read_program(tokens[colon], tokens[colon + 1 :], arguments)
    head.assignments += assignments
    return head, items


def _with_vector(head: Head, items: list[Tree]) -> list[Tree]:
    """The arguments, with `p_1, ..., p_n` as the vector p."""
    dots = next((at for at, item in enumerate(items) if item.matches("NAME", "...")), None)
    if dots is None:
        return items
    entries = [item for item in items[: dots + 3] if item.type != "SEPARATOR" and item is not items[dots]]
    stems = {entry.parts[0].text if entry.type == "sub" else "" for entry in entries}
    if len(entries) < 2 or len(stems) > 1 or "" in stems or not entries[0].parts[1].matches("NUMBER", "1"):
        raise items[dots].refusal("it is not clear what these dots stand for", "name the vector alone: H(p) = ...")
    head.length = entries[-1].parts[1]
    return [entries[0].parts[0], *items[dots + 3 :]]


def _with_arguments(head: Head, tokens: list[Tree], bracket: Tree | None = None) -> Head:
    if not tokens and bracket is not None:
        raise bracket.refusal("the function has no argument", f"write {head.name}(x) = ...")
    separator, declared = ",", False
    for item in _with_vector(head, parse(tokens) if tokens else []):
        if item.type == "SEPARATOR":
            separator = item.text
            declared |= separator == ";"
        elif item.matches("compare", "=") and separator == ",":
            head.assignments.append(item)
        elif declared and (name := plain_name(item)) not in (None, "oo"):
            head.parameters.append(str(name))
        elif item.type != "NAME" and [part.type for part in item.parts] != ["NAME", "NUMBER"] * (item.type == "sub"):
            raise item.refusal(f"an argument is a name, and '{item.typed}' is not")
        elif item.type not in ("NAME", "sub") or item.text in ("oo", "e"):
            raise item.refusal(f"'{item.typed}' cannot be the name of an argument")
        else:
            head.arguments.append(item)
    return head
