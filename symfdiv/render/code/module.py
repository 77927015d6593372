"""A whole module: a docstring with the formulas and the command, the public functions, and the helpers they use."""

import shlex
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from symfdiv.render.code.functions import Function, Writer, keywords
from symfdiv.render.code.libraries import Library
from symfdiv.theory.floating.nodes import ANCHORED
from symfdiv.theory.floating.routines import Role

_WIDTH = 112


@dataclass(frozen=True)
class Plan:
    """What to write, for any library."""

    title: str
    formulas: tuple[str, ...]
    functions: tuple[Function, ...]
    left_out: tuple[str, ...] = ()
    """A sentence for each function that the module lacks."""


def code(functions: Sequence[Function], library: Library) -> list[str]:
    """The functions, and after them their helpers."""
    parameters = keywords(functions)
    public, private = [], {}
    for function in functions:
        writer = Writer(function, library, parameters)
        if function.routine.role is Role.OPTIMUM:
            public.append(writer.from_optimum())
            private["optimum"] = writer.optimum()
        else:
            public.append(writer.plain())
    blocks = ["\n".join(lines) for lines in (*public, *private.values())]
    return [*map(library.spelt, blocks), *library.helpers("\n".join(blocks))]


def _command(words: Sequence[str]) -> list[str]:
    """A command line that a POSIX shell reads back. A long word continues on the next line, in new quotes."""
    lines = [""]
    for word in words:
        step = _WIDTH // (5 if "'" in word else 1) - 30 * ("'" not in word)
        for start in range(0, len(word), step):
            piece = " " * (not start) + shlex.quote(word[start : start + step])
            if len(lines[-1].rpartition("\n")[2]) + len(piece) > _WIDTH:
                lines[-1] += "\\"
                lines.append("")
            lines[-1] += piece
    return [f"   {lines[0]}", *lines[1:]]


def _quoted(text: str) -> str:
    """A string literal that has the text, whatever is in it."""
    if '"""' not in text and all(sign.isprintable() or sign == "\n" for sign in text):
        return f'{"r" * (chr(92) in text)}"""{text}\n"""'
    escaped = "".join(sign if sign == "\n" else '\\"' if sign == '"' else repr(sign)[1:-1] for sign in text)
    return f'"""{escaped}\n"""'


def _conventions(plan: Plan, library: Library) -> list[str]:
    roles = {function.routine.role for function in plan.functions}
    notes = ["A result has the dtype of the argument, or the default one for integers. NaN gives NaN."]
    if roles != {Role.POINTWISE}:
        notes.insert(0, "Classes are the last axis, and any batch shape works.")
    if roles & {Role.LOSS, Role.SCORE, Role.OPTIMUM}:
        notes.append(f"Labels count from 0, and one out of range {library.wrong_label}.")
    limitless = {function.routine.role for function in plan.functions if not function.routine.has_limits}
    if Role.SCORE in limitless:
        notes.append("A probability of 0 may give NaN: no limit of the formula was found there.")
    if Role.LOSS in limitless:
        notes.append("A score of -inf makes its row NaN: no limit of the formula was found there.")
    elif roles & {Role.LOSS, Role.OPTIMUM}:
        notes.append("A score of -inf masks its class, and gives the formula's limit.")
        notes.append("A fully masked row counts as a row of zeros.")
    if any(value.has(ANCHORED) for f in plan.functions for case in f.routine.cases for value in case.values):
        notes.append("So does a row whose unmasked classes cannot reach a sum of 1 under the caps.")
    if any(function.routine.centred for function in plan.functions):
        notes.append("Scores are free: a constant is added to each row so that it meets the constraint.")
        notes.append("Masked classes count for nothing in the constraint.")
    renamed = [f"{symbol} is {name}" for symbol, name in keywords(plan.functions).items() if name != symbol.name]
    notes += [f"Among the keywords, {', and '.join(renamed)}."] * bool(renamed)
    return notes


def module(plan: Plan, library: Library, words: Sequence[str]) -> str:
    """`words` are those of the command that asked for it."""
    formulas = (
        textwrap.fill(text, _WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 8) for text in plan.formulas
    )
    paragraphs = [
        f"{plan.title} for {library.title}.",
        "\n".join(formulas),
        textwrap.fill(" ".join(_conventions(plan, library)), _WIDTH),
        *(textwrap.fill(sentence, _WIDTH) for sentence in plan.left_out),
        "Written by",
        "\n".join(_command(words)),
    ]
    head = "\n\n".join((_quoted("\n\n".join(paragraphs)), "\n".join(library.imports)))
    return "\n\n\n".join((head, *code(plan.functions, library))) + "\n"
