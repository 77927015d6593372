"""Which letters are functions, because `where` defines them."""

from collections.abc import Iterator

from symfdiv.syntax.tree import Tree, after_atom, span, texts_of
from symfdiv.syntax.vocabulary import LOCAL, is_letter, words

_ACTIVATIONS = words("relu softplus sigmoid logsigmoid logit")
"""Known functions that authors also spell out, and then in their own way."""


def with_functions_marked(tokens: list[Tree], start: int) -> list[Tree]:
    """The tokens, with each defined name as a function. The formula begins at `start`."""
    defined = dict(_defined(tokens))
    for name in sorted(defined, key=lambda name: (defined[name], -len(name))):
        is_family = defined[name] and sum(other[0] == name[0] and defined[other] for other in defined) == 1
        own = name[:1] if is_family else name
        uses = _uses(tokens, start, own, is_family)
        if len(uses) > 1:
            tokens = as_function(tokens, uses, len(own), LOCAL + "".join(own) + "_" * is_family)
    return tokens


def as_function(tokens: list[Tree], positions: list[int], length: int, function: str) -> list[Tree]:
    tokens = list(tokens)
    for at in reversed(positions):
        tokens[at : at + length] = [span(tokens[at], tokens[at + length - 1], "FUNCTION", text=function)]
    return tokens


def after_script(tokens: list[Tree], position: int, type: str) -> int:
    """The position after the subscript or power that starts there, if one does."""
    if position + 1 >= len(tokens) or tokens[position].type != type:
        return position
    return after_atom(tokens, position + 1 + (tokens[position + 1].type == "SIGN"))


def _defined(tokens: list[Tree]) -> Iterator[tuple[tuple[str, ...], bool]]:
    """The tokens of each name in `where h(x) = ...`; and whether its subscript is a variable, as in `log_t(x)`."""
    texts, position = texts_of(tokens), 0
    while (position := after_atom(tokens, position)) < len(tokens) - 1:
        if tokens[position - 1].type not in ("SEPARATOR", "AND"):
            continue
        opener = after_script(tokens, position + 1, "SUB")
        is_deformed = opener > position + 1 and texts[position] in ("log", "exp")
        if texts[sign := after_atom(tokens, opener)] != "=" or not (is_deformed or texts[opener] == "("):
            continue
        arguments = tokens[opener + 1 : sign - 1] if texts[opener] == "(" else tokens[opener:sign]
        formula = set(texts[sign : _clause_end(tokens, sign)])
        is_known = is_deformed or texts[position] in _ACTIVATIONS
        is_free = tokens[position].type == "NAME" or (is_known and any(name.text in formula for name in arguments))
        if is_free and all(token.type in ("NAME", "SEPARATOR") for token in arguments):
            script = [text for text in texts[position + 2 : opener] if text not in ("{", "}")]
            is_variable = len(script) == 1 and script[0].isalpha() and is_letter(script[0]) and script[0] in formula
            yield tuple(texts[position:opener]), is_variable and script[0] not in {name.text for name in arguments}


def _clause_end(tokens: list[Tree], position: int) -> int:
    while position < len(tokens) and tokens[position].type != "SEPARATOR":
        position = after_atom(tokens, position)
    return position


def _uses(tokens: list[Tree], start: int, name: tuple[str, ...], is_family: bool) -> list[int]:
    """A letter is applied if a bracket follows it or its power; a known function is wherever it stands."""
    texts, found = texts_of(tokens), []
    for at in (at for at in range(start, len(tokens)) if tuple(texts[at : at + len(name)]) == name):
        end = after_script(tokens, at + len(name), "SUB")
        if (end > at + len(name)) != is_family or tokens[at].text.startswith(LOCAL):
            continue
        if is_family and name == ("log",) and "".join(texts[at + 2 : end]).strip("{}") in ("2", "10", "e"):
            whole = span(tokens[at], tokens[end - 1])
            raise whole.two_readings("log(x, b) for the base b", "another name for the function after 'where'")
        if tokens[at].type == "FUNCTION" or texts[after_script(tokens, end, "POWER")] in ("(", "{", "["):
            found.append(at)
    return found
