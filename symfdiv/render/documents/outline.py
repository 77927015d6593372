"""The order in which a report says things: the summary first, and then each derivation."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from symfdiv.model.status import Status
from symfdiv.render.documents.blocks import (
    Block,
    Display,
    Document,
    Figure,
    Heading,
    Item,
    Paragraph,
    Steps,
    Table,
    Text,
    listed,
    words,
)
from symfdiv.render.documents.parts import INAPPLICABLE, Entry, Pair, Part, Sheet
from symfdiv.render.markup import Math

_TRAINING = ("derivative", "conjugate", "activation", "composition")
_PROPERTIES = {
    "convex": "Convex",
    "proper": "Proper rule",
    "calibrated": "Calibrated",
    "sparse": "Sparse",
    "separation": "Margin",
}
_NAMED = 4
"""A comparison's title names up to this many definitions."""
_OBJECTIVE = (
    Text()
    + "The divergence of two distributions is the supremum of "
    + Text("E_P[g(v)] - E_Q[h(v)]", (Math(r"\mathbb{E}_{P}[g(v)] - \mathbb{E}_{Q}[h(v)]"),))
    + " over all real functions of the outcome, where "
    + Text("h(v) = f*(g(v))", (Math(r"h(v) = f^{*}(g(v))"),))
    + ". At the optimum, the activation equals the derivative at the likelihood ratio."
)
_STATUSES = (
    "A proved answer rests on exact steps alone, and a refuted one is a proved no."
    " A numerical one has been tested, but not proved. A step that an earlier part has shown is not repeated."
)
_CONVENTIONS = (
    "Predictions, their sparsity and the separation margin are those of the convex loss that is built from the entropy."
    " A generator is for the uniform prior."
)


def fact_sheet(sheet: Sheet, figure: Figure | None, steps: bool) -> Document:
    parts = dict(sheet.parts)
    training = {name: parts.pop(name) for name in _TRAINING} if "activation" in parts else {}
    repeated = ("entropy", "conjugate") if sheet.kind == "entropy" else ()  # the definition, and its convex loss
    names = sorted((name for name in parts if name not in repeated), key=lambda name: name not in _PROPERTIES)
    blocks: list[Block] = [*_introduction(sheet), Heading(words("Summary")), _summary(parts[name] for name in names)]
    blocks += [Paragraph(words(_conventions([sheet])))] * ("entropy" in sheet.parts)
    if training:
        blocks += [Heading(words("Variational training")), Paragraph(_OBJECTIVE)]
        blocks.append(_summary(training.values(), [words("Generator"), sheet.definition, words("given")]))
    blocks += [figure] if figure else []
    details = list(_details(sheet, steps))
    opening = [Heading(words("Derivations")), Paragraph(words(_STATUSES))] if steps else [Heading(words("Notes"))]
    return Document(sheet.title, blocks + [*opening, *details] * bool(details))


def _conventions(sheets: Sequence[Sheet]) -> str:
    is_joint = any(sheet.kind == "generator" and "regret" in sheet.parts for sheet in sheets)
    joint = " For its margin loss and its regret bound, it is read as that of the joint measures."
    return _CONVENTIONS + joint * is_joint


def _introduction(sheet: Sheet) -> list[Block]:
    return [Paragraph(sheet.description + ":"), Display(sheet.definition)]


def _summary(parts: Iterable[Part], *first: Sequence[Text]) -> Table:
    rows = ([words(part.title), part.answer, words(part.status)] for part in parts if part.status != INAPPLICABLE)
    return Table([list(map(words, ("Part", "Answer", "Status"))), *first, *rows], wide=1)


def _details(sheet: Sheet, steps: bool) -> Iterator[Block]:
    return _derivations(sheet) if steps else _notes(sheet)


def _notes(sheet: Sheet) -> Iterator[Block]:
    """The formulas that the summary had no room for, and each note once."""
    noted: dict[Text, list[str]] = {}
    for part in sheet.parts.values():
        if part.long_formula:
            yield from (Paragraph(Text(), part.title), Display(part.long_formula))
        for note in part.notes:
            noted.setdefault(note, []).append(part.title)
    yield from (Paragraph(note, ", ".join(titles).capitalize()) for note, titles in noted.items())


def _derivations(sheet: Sheet) -> Iterator[Block]:
    told: dict[Item, str] = {}
    seen: set[Text] = set()
    for name, part in sheet.parts.items():
        yield Heading(words(part.title), 2, part.status)
        yield from _with_notes_joined(part.blocks, seen)
        items, sources = _untold(part.steps, {} if name == "convex" else told)
        if sources and not items:
            yield Paragraph(words("It follows from the steps under") + " " + words(f"“{sources[-1]}”."))
        yield from [Steps(items)] * bool(items)
        told = dict.fromkeys(part.steps, part.title) | told


def _with_notes_joined(blocks: Iterable[Block], seen: set[Text]) -> Iterator[Block]:
    """The notes come last, as one paragraph. Those that were `seen` before are left out, and the others join them."""
    notes = Text()
    for block in blocks:
        if not isinstance(block, Paragraph) or block.lead != "Note":
            yield block
        elif block.text not in seen:
            seen.add(block.text)
            notes = notes + " " + block.text if notes else block.text
    yield from [Paragraph(notes, "Note")] * bool(notes)


def _untold(steps: Sequence[Item], told: Mapping[Item, str]) -> tuple[list[Item], list[str]]:
    """Each case without the opening steps that earlier parts have shown; and the titles of those parts."""
    items, sources = list[Item](), list[str]()
    for opening, _, run in Steps(steps).runs():
        count = next((n for n, item in enumerate(run) if item not in told), len(run))
        sources += (told[item] for item in run[:count])
        items += [Item("", opening)] if opening and run[count:] else []
        items += run[count:]
    return items, list(dict.fromkeys(sources))


def classes(count: int, pairs: Iterable[Pair]) -> list[list[int]]:
    """The definitions, with those that were found equivalent together."""
    joined = {pair.second: pair.first for pair in pairs if pair.part.status in (Status.PROVED, Status.NUMERICAL)}
    return [[n, *(m for m in range(count) if joined.get(m) == n)] for n in range(count) if n not in joined]


def comparison(sheets: Sequence[Sheet], pairs: Sequence[Pair], figure: Figure | None, steps: bool) -> Document:
    names = [sheet.name for sheet in sheets]
    title = words("A comparison of") + " " + (listed(names) if len(names) <= _NAMED else f"{len(names)} definitions")
    rows = [[sheet.name, sheet.definition] for sheet in sheets]
    blocks: list[Block] = [Table([[words("Name"), words("Definition")], *rows], wide=1), Heading(words("Summary"))]
    blocks += [
        Paragraph(words(f"Every entry is proved, unless it is marked. {_conventions(sheets)}")),
        _properties(sheets),
    ]
    blocks += _equivalences(sheets, pairs)
    tables: dict[str, list[list[Text]]] = {}
    for sheet in sheets:
        for name, part in sheet.parts.items():
            if name not in _PROPERTIES and part.status != INAPPLICABLE:
                tables.setdefault(part.title, []).append([sheet.name, _marked(part)])
    blocks += (Table([[words("Name"), words(part)], *rows], wide=1) for part, rows in tables.items())
    blocks += [figure] if figure else []
    shown = [pair for pair in pairs if steps and (len(sheets) == 2 or pair.part.status != Status.REFUTED)]
    blocks += [Heading(words("Equivalence"))] * bool(shown)
    for first, second, part in shown:
        heading = Heading(listed([names[first], names[second]]), 2, part.status)
        blocks += [heading, *_with_notes_joined(part.blocks, set()), *[Steps(part.steps)] * bool(part.steps)]
    for sheet in sheets:
        details = list(_details(sheet, steps))
        blocks += [Heading(sheet.title), *_introduction(sheet), *details] * bool(details)
    return Document(title, blocks)


def _marked(part: Part | None) -> Text:
    if part is None or part.status == INAPPLICABLE:
        return words("n/a")
    if part.status == Status.UNDECIDED:
        return words(part.status)
    return part.answer if part.is_certain else part.answer + f" ({part.status})"


def _properties(sheets: Sequence[Sheet]) -> Table:
    names = [name for name in _PROPERTIES if any(name in sheet.parts for sheet in sheets)]
    header = [words("Name"), *(words(_PROPERTIES[name]) for name in names)]

    def cell(sheet: Sheet, name: str) -> Text:
        answer = _marked(sheet.parts.get(name))
        return words("concave:") + " " + answer if (sheet.kind, name) == ("entropy", "convex") else answer

    return Table([header, *([sheet.name, *(cell(sheet, name) for name in names)] for sheet in sheets)])


def _equivalences(sheets: Sequence[Sheet], pairs: Sequence[Pair]) -> Iterator[Block]:
    def both(*numbers: int) -> Text:
        return listed(sheets[n].name for n in numbers)

    groups = [group for group in classes(len(sheets), pairs) if group[1:]]
    doubts = [pair for pair in pairs if pair.part.status not in (Status.PROVED, Status.REFUTED)]
    general = [sheet for sheet in sheets if sheet.has_symbolic_k]
    fixed = next((sheet.compared_at for sheet in general if sheet.compared_at), None)
    if fixed:
        yield Paragraph(words(f"The definitions are compared for {fixed} classes."))
    for group in groups:
        yield Paragraph(both(*group) + ".", "Equivalent")
    for first, second, part in doubts:
        lead = {Status.NUMERICAL.value: "Equivalent without a proof", INAPPLICABLE: "Not comparable"}
        yield Paragraph(both(first, second) + ".", lead.get(part.status, "Equivalence not decided"))
    if any(pair.part.status == Status.REFUTED for pair in pairs):
        others = "No other two" if groups or doubts else "No two"
        verdict = "The two are not equivalent" if len(sheets) == 2 else f"{others} are equivalent"
        scopes = ["every number of classes"] * any(not sheet.compared_at for sheet in general)
        scopes += ["all values of the parameters"] * any(sheet.has_parameters for sheet in sheets)
        yield Paragraph(words(f"{verdict}{' for ' * bool(scopes)}{' and '.join(scopes)}."))


def appendix(entries: Sequence[Entry], steps: bool) -> Document:
    """Each file of claims: a table of them, and then their derivations."""
    files = [(title, list(group)) for title, group in groupby(entries, key=lambda entry: entry.file)]
    blocks: list[Block] = []
    for title, group in files:
        blocks += [Heading(words(title))] * (len(files) > 1)
        rows = [[words(str(n)), words(entry.name), words(_outcome(entry))] for n, entry in enumerate(group, 1)]
        blocks.append(Table([list(map(words, ("No.", "Claim", "Status"))), *rows], wide=1))
        blocks += [Heading(words("Derivations"))] * (len(files) == 1)
        for number, entry in enumerate(group, 1):
            blocks += [Heading(words(f"{number}. {entry.name}"), 2, _outcome(entry))]
            blocks += _with_notes_joined(entry.part.blocks, set())
            blocks += [Steps(entry.part.steps)] * bool(steps and entry.part.steps)
    return Document(words(files[0][0] if len(files) == 1 else "Derivations"), blocks)


def _outcome(entry: Entry) -> str:
    status = entry.part.status
    if status == entry.expected:
        return f"{status}, as expected" if status == Status.REFUTED else status
    return f"{status}, but expected {entry.expected}" if entry.part.is_certain else status
