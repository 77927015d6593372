"""In the worker: each distribution of `--between` is a list of probabilities or a density."""

import re
from collections.abc import Sequence

from symfdiv.api.derive import read_operands
from symfdiv.api.request import Operand, Request
from symfdiv.exact.region import symbols_of
from symfdiv.experiments.reading import numerals
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import BadInput
from symfdiv.model.result import Point
from symfdiv.model.sentence import say
from symfdiv.model.terms import fresh
from symfdiv.syntax import read_prior
from symfdiv.theory.inputs import without_limit


def is_numeral(word: str) -> bool:
    return word.replace(".", "", 1).isdecimal() or numerals.is_number(word)


def list_entries(given: Operand) -> list[str] | None:
    """The entries of a list. None for a density."""
    if isinstance(given, str):
        given = re.sub(r"^\s*\w+\s*=(?=[^A-Za-z]*,[^A-Za-z]*$)", "", given)  # as in P = (1/2, 1/2)
    if not isinstance(given, str) or re.search(r"[=<>≤≥]|\b(where|if|for|lambda \w+:|def)\b", given):
        return None
    text = given.strip()
    text = text[1:-1].strip() if text[:1] + text[-1:] in ("[]", "()") and not re.search(r"[][()]", text[1:-1]) else text
    if len(words := re.split(r"\s*[;\n]\s*", text)) > 1 and all(re.fullmatch(r"\d(,\d+)?", word) for word in words):
        return [word.replace(",", ".") for word in words]
    if all(map(is_numeral, words := re.split(r"\s*[,;]\s*|\s+", text.removesuffix(",")))):
        return words
    entries = read_prior(text)
    return None if len(entries) == 1 and symbols_of(entries[0]) else _spelt(text, len(entries))


def _spelt(text: str, count: int) -> list[str]:
    """Entries that are formulas are read together, so only their number matters here."""
    parts = text.split(",")
    return [",".join(parts[: len(parts) - count + 1]), *parts[len(parts) - count + 1 :]]


def read_densities(given: Sequence[Operand], definition: Definition, prior: Point | None) -> list[Definition]:
    """As functions of one variable, which is no parameter of anything."""
    found = [read_operands(Request("divergence", [operand], kind=Kind.PLAIN), multiclass=False)[0] for operand in given]
    for density in found:
        if len(density.arguments) > 1 or density.size is not None or density.label is not None:
            raise BadInput(say("a density must be a function of one real variable, which {} is not", density.name))
    found = [without_limit(density)[0] for density in found]
    taken = {symbol for one in (definition, *found) for symbol in one.parameters}.union(*map(symbols_of, prior or ()))
    for density, other in ((a, b) for a in found for b in found if a.variable in b.parameters):
        raise BadInput(
            say("{} is the variable of {}, but a parameter of {}", density.variable, density.name, other.name)
        )
    x = fresh(f"{found[0].variable} x z", taken)
    return [density.given({density.variable: x}) for density in found]
