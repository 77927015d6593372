"""Named definitions. A name only stands for a definition; no result is stored."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from symfdiv.model.definition import Definition, Kind


def resolve(
    text: str, *, k: int | None = None, kind: Kind | None = None, multiclass: bool = False, textbook: bool = False
) -> Definition:
    """A catalog name, or else a definition.

    A name with two meanings is binary unless k > 2, or k is not given and `multiclass` is set. The other options are
    those of `read_definition`.
    """
    from symfdiv.catalog.lookup import definition_of  # here, so that listing the names imports no SymPy

    return definition_of(text, k, kind, multiclass, textbook)
