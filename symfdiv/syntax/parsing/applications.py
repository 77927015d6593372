"""A function or a reduction, with its scripts, applied to its operand."""

import re

from symfdiv.syntax.parsing.brackets import contents, single
from symfdiv.syntax.parsing.sets import indicator
from symfdiv.syntax.tokens.dialects import Language, language
from symfdiv.syntax.tree import CONDITIONS, Tree, span
from symfdiv.syntax.vocabulary import CIRCULAR, FUNCTIONS, LOCAL, REDUCTIONS, did_you_mean, is_letter


def apply(operator: Tree, operand: Tree) -> Tree:
    name, whole = operator.text, span(operator, operand)
    scripts = {script.type: script.parts[0] for script in operator.parts[1:]}
    if len(scripts) < len(operator.parts) - 1:
        raise operator.refusal("this has two subscripts or two superscripts")
    below, above = scripts.get("below"), scripts.get("above")
    if name in REDUCTIONS and (scripts or _is_set_of_values(operand)):
        return _reduction(operator, operand, below, above)
    if name in ("indicator", "iota", "either") and below is not None and not above:
        return _indicator(whole, name, single(operand), below)
    call = whole.make("call", *_arguments(operator, operand, below), text=name)
    if above is None:
        return call
    if above.type != "neg":
        return whole.make("pow", call, above)
    if name not in CIRCULAR or not above.parts[0].matches("NUMBER", "1"):
        raise whole.two_readings(f"{operator.parts[0].typed}(...)^({above.typed})", "the inverse function by its name")
    return whole.make("call", *call.parts, text=f"a{name}")


def _is_set_of_values(operand: Tree) -> bool:
    """`{a_j : j != y}`."""
    conditions = contents(operand)[1:]
    is_braced = operand.text in ("{}", "\\{\\}")
    return is_braced and bool(conditions) and all(part.type in CONDITIONS for part in conditions)


def _reduction(operator: Tree, operand: Tree, below: Tree | None, above: Tree | None) -> Tree:
    name, arguments, whole = operator.text, contents(operand), span(operator, operand)
    if below is None and above is None:
        below, arguments = span(arguments[1], arguments[-1], "list", *arguments[1:]), arguments[:1]
    if name in ("max", "min") and len(arguments) > 1:
        raise whole.refusal(f"'{operator.typed}' takes one formula", f"write {operator.typed}({name}(..., ...))")
    if len(arguments) != 1 or below is None:
        raise whole.refusal(f"'{operator.typed}' needs an index and one formula", f"write {name}_i(...)")
    return whole.make("over", arguments[0], below, above or whole.make("none"), text=name)


def _indicator(whole: Tree, name: str, operand: Tree, below: Tree) -> Tree:
    """That of a set, at the operand; or that of a condition, times the operand."""
    if below.type not in CONDITIONS:
        return indicator(whole, name, operand, below)
    if name != "indicator" or operand.type == "NAME":
        raise whole.refusal("an indicator of a condition takes no argument", "for a product, write [condition]*(...)")
    return whole.make("mul", whole.make("call", below, text=name), operand)


def _arguments(operator: Tree, operand: Tree, below: Tree | None) -> tuple[Tree, ...]:
    """A subscript, such as the base of a logarithm, comes last."""
    name, arguments = operator.text, contents(operand)
    if below is None:
        return _base_last(span(operator, operand), *arguments) if name == "log" and len(arguments) == 2 else arguments
    if name not in ("log", "LambertW") and not name.startswith(LOCAL):
        raise operator.refusal(f"'{name}' takes no subscript")
    if name == "log" and below.type == "NAME" and (below.text in ("q", "t", "kappa") or "ln" in operator.typed):
        deformed = f"add: where {operator.typed}(x) = ... for a deformed logarithm"
        raise operator.refusal(f"'{operator.typed}' has two readings", f"write log(x, {below.typed}), or {deformed}")
    return (*arguments, below)


def _base_last(call: Tree, first: Tree, second: Tree) -> tuple[Tree, Tree]:
    """Julia and Mathematica put the base of a logarithm first."""
    if language(call.place.source) is Language.JULIA or call.typed.startswith("Log["):
        return second, first
    if first.type == "NUMBER" and second.type != "compare" and second.names() and not language(call.place.source):
        raise call.two_readings(f"log({second.typed})/log({first.typed})", f"log({first.typed})/log({second.typed})")
    return first, second


def inside_or_outside(applied: Tree, rest: Tree) -> Exception:
    """In `sum_j(x_j)^2` and `log (u + 1)/2`, the bracket may end the argument or only begin it."""
    name, _, body = re.sub(r"\\(?:left|right|[bB]igg?[lr]?)\b", "", applied.typed).partition("(")
    inside = f"{name.strip()}(({body}{rest.typed})"
    return span(applied, rest).two_readings(f"({name.strip()}({body}){rest.typed}", inside)


def unknown_function(name: Tree) -> Exception:
    define = f"add: where {name.typed}(x) = ..."
    hint = f"for a product, write {name.typed}*(...); else {define}"
    letter = name.names()[0]
    hint = hint if is_letter(letter) else did_you_mean(name.text, [*FUNCTIONS]) or define
    usual = {"sigma": "sigmoid", "W": "LambertW", "Phi": "ndtr"}.get(letter)
    return name.refusal(f"unknown function '{name.typed}'", f"did you mean '{usual}'? Or, {hint}" if usual else hint)
