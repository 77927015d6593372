"""`catalog`: the named definitions. Listing them needs no SymPy, so only values and typesetting use the worker."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from symfdiv.api import worker
from symfdiv.api.request import DEFAULT_TIMEOUT, checked_format
from symfdiv.api.shown import Shown
from symfdiv.catalog.entries import Entry, entries, find, suggestion
from symfdiv.model.errors import BadInput
from symfdiv.render.markup import Format
from symfdiv.render.verbs import cards
from symfdiv.render.verbs.cards import Card

_GROUPS = {
    **{word: kind for kind, heading in cards.HEADINGS.items() for word in (kind, heading.lower())},
    "margins": "margin",
    "losses": "loss",
    "scores": "score",
    "divergences": "generator",
}
"""The words that stand for all entries of a kind."""


@dataclass(frozen=True, repr=False)
class Catalog(Shown):
    """Some entries, in the catalog's order."""

    entries: tuple[Card, ...]
    timeout: float = DEFAULT_TIMEOUT

    def render(self, format: str = "text") -> str:
        """What the command line prints: `text`, `latex`, `markdown` or `json`."""
        chosen, alone = checked_format(format), len(self) == 1
        if chosen is Format.JSON:
            return cards.as_json(self.entries)
        typeset: cards.Typeset = {}
        if chosen is Format.LATEX or (chosen is Format.MARKDOWN and alone):
            texts = [text for card in self for text in (card.definition, card.multiclass) if text]
            typeset = worker.run("catalog.typeset", texts, timeout=self.timeout)
        return cards.in_full(self.entries[0], chosen, typeset) if alone else cards.listed(self.entries, chosen, typeset)

    def __getitem__(self, index: int) -> Card:
        return self.entries[index]

    def __iter__(self) -> Iterator[Card]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)


def catalog_entries(name: str | None = None, *, k: int | None = None, timeout: float = DEFAULT_TIMEOUT) -> Catalog:
    """Every entry; those of a kind, such as `generators`; or one, by a name or an alias.

    With values, as in `tsallis(3/2)`, or with `k`, the one entry's definition is what a verb would then work on.
    """
    stem = re.split(r"\(|\swhere\s", name or "", maxsplit=1)[0].strip()
    kind = _GROUPS.get(re.sub(r"[-_\s]+", " ", (name or "").strip().lower()))
    if name is None or kind:
        if k is not None:
            raise BadInput("the number of classes applies to one entry", hint="give its name, as in: hinge -k 3")
        return Catalog(tuple(_card(entry) for entry in entries() if kind in (None, entry.kind)), timeout)
    if (entry := find(stem)) is None:
        hint = suggestion(stem) or "with no name, the whole catalog is listed"
        raise BadInput(f"'{stem}' is not in the catalog", hint=hint)
    card = _card(entry)
    if stem != name.strip() or k is not None:
        kind, definition = worker.run("catalog.instance", name, k, timeout=timeout)
        if kind == "plain":
            raise BadInput(f"'{entry.name}' has no parameters")
        card = replace(card, kind=kind, definition=definition, multiclass=card.multiclass if k is None else None)
    return Catalog((card,), timeout)


def _card(entry: Entry) -> Card:
    conditions = entry.usual or entry.admissible
    return Card(
        name=entry.name,
        title=entry.title,
        kind=entry.kind,
        definition=f"{entry.definition} where {conditions}" if conditions else entry.definition,
        multiclass=entry.multiclass,
        aliases=tuple(entry.aliases),
        parameters=tuple(entry.parameters),
        admissible=entry.admissible,
        limits=tuple(entry.limits),
    )


def instance(announce: Callable[[str], None], name: str, k: int | None) -> tuple[str, str]:
    """In the worker: the kind and the text of a name with values, after any limit."""
    from symfdiv.catalog import resolve
    from symfdiv.render.text import definition_text
    from symfdiv.theory.inputs import without_limit

    definition, _ = without_limit(resolve(name, k=k))
    return definition.kind.value, definition_text(definition)


def typeset(announce: Callable[[str], None], texts: Sequence[str]) -> cards.Typeset:
    """In the worker."""
    from symfdiv.render.latex import definition_latex
    from symfdiv.syntax import read_definition

    announce("writing out the definitions")
    return {text: definition_latex(read_definition(text), True) for text in texts}
