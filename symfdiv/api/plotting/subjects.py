"""What a plot is of: definitions with a number of classes and no free parameter, and what is derived from them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice, product
from typing import Any

from sympy import Expr, Rational, S, Symbol

from symfdiv.api.derive import read_operands, verb_function
from symfdiv.api.request import Operand, Request
from symfdiv.api.setting import free_parameters
from symfdiv.catalog.entries import find
from symfdiv.catalog.lookup import entry_of
from symfdiv.exact.digits import holds_at
from symfdiv.model.conditions import FALSE, conjuncts
from symfdiv.model.definition import Definition, Limit
from symfdiv.model.errors import BadInput
from symfdiv.model.nodes import K
from symfdiv.model.result import Result
from symfdiv.model.sentence import Sentence, say
from symfdiv.render.plots import labels
from symfdiv.render.plots.shapes import Label
from symfdiv.syntax import read_names, read_point
from symfdiv.theory.inputs import without_limit

MOST_SUBJECTS = 24
Values = dict[str, Expr]
"""Of parameters, by name."""

_SIMPLE = [Rational(text) for text in "2 1/2 3 3/2 1/4 3/4 1/10 4 1 -1 -2 -1/2 10 0".split()]  # noqa: SIM905


@dataclass(frozen=True)
class Subject:
    label: Label
    key: str
    """A name for its columns in a table."""
    definition: Definition
    known: Mapping[str, Result] = field(default_factory=dict)
    """The results, by verb, that need not be derived."""
    general: Definition | None = None
    """The definition for every k, if it was given so."""
    notes: tuple[Sentence, ...] = ()
    """What has to be said of a limit that was taken."""

    def result(self, verb: str, **options: Any) -> Result:
        given = {name: value for name, value in options.items() if value}
        return self.known[verb] if verb in self.known and not given else derived(verb, self.definition, **given)


@lru_cache(maxsize=256)
def derived(verb: str, *definitions: Definition, **options: Any) -> Result:
    """Remembered, since several panels need the same result."""
    return verb_function(verb)(*definitions, **options)


def read_subjects(request: Request, vary: Sequence[str], names: Sequence[str]) -> list[Subject]:
    """A subject for each operand and each value of its varied parameters."""
    ranges, definitions = _ranges(vary), read_operands(request, multiclass=False)
    if names and len(names) != len(definitions):
        raise BadInput(f"there are {len(names)} labels for {len(definitions)} inputs", hint="give one for each")
    free = {symbol.name for definition in definitions for symbol in free_parameters(definition)}
    for name in sorted(ranges.keys() - free):
        hint = f"the free ones are {', '.join(sorted(free))}" if free else "a parameter is a letter with no value"
        raise BadInput(f"no input has a free parameter {name} to vary", hint=hint)
    subjects = []
    for n, (operand, definition) in enumerate(zip(request.operands, definitions, strict=True)):
        _require_values(definition, ranges)
        own = [symbol.name for symbol in free_parameters(definition)]
        name = names[n] if names else operand if isinstance(operand, str) and entry_of(operand) else ""
        base = _subject(definition, name, n + 1 if len(definitions) > 1 else None)
        for values in product(*(ranges[parameter] for parameter in own)):
            setting = dict(zip(own, values, strict=True))
            subjects.append(_member(base, setting, _from_catalog(request, operand, definition, setting)))
            if len(subjects) > MOST_SUBJECTS:
                raise BadInput(f"a plot is limited to {MOST_SUBJECTS} curves a panel")
    return _sized(subjects)


def sample_subjects(
    definitions: Sequence[Definition], names: Sequence[str], known: Sequence[Mapping[str, Result]]
) -> list[Subject]:
    """A family stands for a few of its members; among other definitions, for one."""
    subjects = []
    for n, definition in enumerate(definitions):
        base = _subject(definition, names[n] if names else "", n + 1 if len(definitions) > 1 else None)
        if known and not definition.parameters and not definition.length.has(K):
            base = replace(base, known=known[n])
        settings = islice(_admissible(definition), 3 if len(definitions) == 1 else 1)
        subjects += [_member(base, setting) for setting in sorted(settings, key=lambda values: [*values.values()])]
    return _sized(subjects)


def _subject(definition: Definition, name: str, number: int | None) -> Subject:
    short = free_parameters(definition) and not number  # each member of a lone family would repeat the formula
    label = labels.joined(name) if name else labels.head(definition) if short else labels.formula(definition, number)
    return Subject(label, name or (str(number) if number else ""), definition)


def _ranges(vary: Sequence[str]) -> dict[str, tuple[Expr, ...]]:
    ranges = {}
    for text in vary:
        name, _, listed = text.partition("=")
        if not re.fullmatch(r"\\?[^\W\d][\w{}]*", name.strip()) or not listed.strip():
            raise BadInput(f"'{text}' does not give a parameter's values", hint="write --vary alpha=1,3/2,2")
        ((symbol, _),) = read_names(f"{name}=x").items()
        values, more = read_point(listed)
        if more or symbol.name in ranges:
            raise BadInput(
                "each --vary gives the values of one parameter, once", hint="write --vary a=1,2 --vary b=3,4"
            )
        ranges[symbol.name] = tuple(dict.fromkeys(values))
    return ranges


def _require_values(definition: Definition, ranges: Mapping[str, Any]) -> None:
    for symbol in free_parameters(definition):
        if symbol.name not in ranges:
            options = list(dict.fromkeys(values[symbol.name] for values in islice(_admissible(definition), 40)))[:3]
            listed = ",".join(map(str, sorted(options))) or "1,2"
            one = options[0] if options else 1
            hint = f"draw a family with --vary {symbol}={listed}, or one member with `where {symbol} = {one}`"
            raise BadInput(say("a plot needs a value for the parameter {}", symbol), hint=hint)


def _admissible(definition: Definition) -> Iterator[Values]:
    """Simple values that meet the assumptions."""
    free = free_parameters(definition)
    for values in islice(product(_SIMPLE, repeat=len(free)), 3000):
        setting = dict(zip(free, values, strict=True))
        if _is_allowed(definition, setting) and not _is_singular(definition.given(setting)):
            yield {symbol.name: value for symbol, value in setting.items()}


def _is_allowed(definition: Definition, setting: Mapping[Symbol, Expr]) -> bool:
    parts = conjuncts(definition.given(setting).assumptions)
    return all(part.free_symbols or holds_at(part, {}) for part in parts)


def _is_singular(definition: Definition) -> bool:
    return definition.real == FALSE or bool(definition.body.has(S.NaN, S.ComplexInfinity))


def _from_catalog(request: Request, operand: Operand, definition: Definition, values: Values) -> Definition | None:
    """A catalog entry knows its own limits, and admits more values than its bare name assumes."""
    entry = find(operand) if isinstance(operand, str) and values else None
    if entry is None:
        return None
    listed = ", ".join(f"{name}={labels.term(values[name]).text}" for name in entry.parameters if name in values)
    member = replace(request, operands=[f"{entry.name}({listed})"])
    return read_operands(member, multiclass=definition.classes != 2)[0]


def _member(base: Subject, values: Values, definition: Definition | None = None) -> Subject:
    setting = {symbol: values[symbol.name] for symbol in free_parameters(base.definition)}
    words = [part for pair in setting.items() for part in (", ", labels.equation(*pair))]
    key = " ".join([base.key, *(f"{name} {value}".replace("-", "minus ") for name, value in values.items())]).strip()
    member, notes = without_limit(definition or _given(base.definition, setting))
    return replace(base, label=labels.joined(base.label, *words), key=key, definition=member, notes=notes)


def _given(definition: Definition, setting: Mapping[Symbol, Expr]) -> Definition:
    """A value at which the formula fails, or at the edge of the assumptions, stands for the limit there."""
    if all(value.is_finite for value in setting.values()):
        plain = definition.given(setting)
        if _is_allowed(definition, setting) and not _is_singular(plain):
            return plain
    for symbol, value in setting.items() if definition.limit is None else ():
        rest = definition.given({other: at for other, at in setting.items() if other != symbol})
        steps = [
            value + way * Rational(1, 10**9) if value.is_finite else S(10**9) * (1 if value > 0 else -1)
            for way in (1, -1)
        ]
        if any(_is_allowed(rest, {symbol: near}) and not _is_singular(rest.given({symbol: near})) for near in steps):
            return replace(rest, limit=Limit(symbol, value))
    named = ", ".join(labels.equation(*pair).text for pair in setting.items())
    raise BadInput(say("{} assumes {}, which {} breaks", definition.name, definition.assumptions, named))


def _sized(subjects: Sequence[Subject]) -> list[Subject]:
    """A symbolic k follows the other definitions, or else is the least."""
    counts = {int(k) for subject in subjects if (k := subject.definition.classes) is not None and k != K}
    if len(counts) > 1:
        listed = " and ".join(map(str, sorted(counts)))
        raise BadInput(f"the inputs have {listed} classes, so they cannot share a plot", hint="plot them apart")
    k = max([*counts, *(subject.definition.least_size for subject in subjects)])
    return [
        replace(subject, definition=subject.definition.with_size(k), general=None if counts else subject.definition)
        if subject.definition.length.has(K)
        else subject
        for subject in subjects
    ]
