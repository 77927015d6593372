"""The first thing that every verb does with a definition."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Concatenate, ParamSpec

from symfdiv.model.definition import Definition
from symfdiv.model.result import Result
from symfdiv.model.sentence import Sentence
from symfdiv.theory.exponents import with_named_exponents
from symfdiv.theory.limit import limit_of

P = ParamSpec("P")


def without_limit(definition: Definition) -> tuple[Definition, tuple[Sentence, ...]]:
    """The definition with its `where alpha -> 1` carried out, and the notes that say so."""
    if definition.limit is None:
        return definition, ()
    if definition.size is not None:
        from symfdiv.theory.multiclass import limit

        return limit.limit_of(definition, definition.limit)
    return limit_of(definition, definition.limit)


def verb(function: Callable[Concatenate[Definition, P], Result]) -> Callable[Concatenate[Definition, P], Result]:
    """A verb sees its input after the limit, and its result bears its name."""

    @wraps(function)
    def run(definition: Definition, /, *args: P.args, **kwargs: P.kwargs) -> Result:
        definition, notes = without_limit(definition)
        result = with_named_exponents(definition, lambda general: function(general, *args, **kwargs))
        return replace(result, notes=(*notes, *result.notes), verb=function.__name__)

    return run
