"""Entries that come with names, as those of a mapping or a series do, are matched by name and not by position."""

from collections.abc import Mapping, Sequence
from typing import Any

from symfdiv.experiments.reading.headers import are_labels
from symfdiv.model.errors import BadInput

_HINT = "give both the same names, or leave the names out to match by position"


def index_names(index: Any) -> list[str]:
    """Those of an axis in pandas. One that only counts has none."""
    return [] if type(index).__name__ == "RangeIndex" else [str(name).strip() for name in index]


def names_of(data: Any) -> list[str]:
    """Those of a mapping's entries, or of the rows of a series or a data frame."""
    return index_names(data if isinstance(data, Mapping) else data.index if hasattr(data, "iloc") else ())


def values_of(data: Any) -> Any:
    return list(data.values()) if isinstance(data, Mapping) else data


def matched(own: Sequence[str], wanted: Sequence[str], count: int, what: str) -> list[int]:
    """The place among `own` of each wanted name. Without names in common, the `count` entries keep their order."""
    places, strays = {name: place for place, name in enumerate(own)}, set(own) ^ set(wanted)
    if not own or list(own) == list(wanted):
        return list(range(count))
    if not strays and len(places) == len(own) == len(wanted):
        return [places[name] for name in wanted]
    numbers = [int(name) for name in own if name.removeprefix("-").isdecimal()]
    if places.keys().isdisjoint(wanted) or (are_labels(own) and are_labels(wanted)):
        if len(numbers) < len(own) or numbers == sorted(numbers):
            return list(range(count))
        raise BadInput(f"{what} are numbered out of order, and the data have other names", hint=_HINT)
    cause = f"only one of them has '{min(strays)}'" if strays else "a name is repeated"
    raise BadInput(f"{what} do not match those of the data: {cause}", hint=_HINT)


def aligned(distributions: Sequence[Any]) -> list[Any]:
    """On the same outcomes, if all name theirs. One that a distribution does not name has the probability 0."""
    names, values = list(map(names_of, distributions)), list(map(values_of, distributions))
    if not all(names) or all(own == names[0] for own in names):
        return values
    if any(len(set(own)) < len(own) for own in names):
        raise BadInput("a distribution repeats an outcome's name", hint=_HINT)
    outcomes = dict.fromkeys((name for own in names for name in own), 0)
    if len(outcomes) == sum(map(len, names)) and not all(isinstance(part, Mapping) for part in distributions):
        raise BadInput("the distributions have no outcome's name in common", hint=_HINT)
    return [
        list((outcomes | dict(zip(own, part, strict=True))).values()) for own, part in zip(names, values, strict=True)
    ]
