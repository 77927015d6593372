"""`report`: everything about a definition, a comparison of several, or the derivations of a claim file."""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from enum import StrEnum
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from symfdiv.api import worker
from symfdiv.api.files import FileName, write_file
from symfdiv.api.reporting.runs import Runner, derived, in_parallel, unanswered
from symfdiv.api.request import Request
from symfdiv.api.verbs import Input, operand
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.status import Status
from symfdiv.render.documents import latex, markdown, outline, pdf, terminal
from symfdiv.render.documents.blocks import Document, Figure, words
from symfdiv.render.documents.parts import Entry, Pair, Part, Sheet
from symfdiv.render.markup import Format
from symfdiv.render.plots import can_draw

PART_TIMEOUT = 15.0
MAX_DEFINITIONS = 200
_MOST_CURVES = 7
"""More definitions than this get no figure."""
_UNDECIDED = 3


class Medium(StrEnum):
    TEXT = "text"
    LATEX = "latex"
    MARKDOWN = "markdown"
    HTML = "html"
    JSON = "json"
    PDF = "pdf"


_SUFFIXES = {
    ".tex": Medium.LATEX,
    ".md": Medium.MARKDOWN,
    ".markdown": Medium.MARKDOWN,
    ".html": Medium.HTML,
    ".htm": Medium.HTML,
    ".pdf": Medium.PDF,
    ".json": Medium.JSON,
    ".txt": Medium.TEXT,
}


def medium_of(output: FileName | None, format: str | None, fragment: bool) -> Medium:
    """The format that the options ask for. It is checked before any work is done."""
    if format is not None and format not in list(Medium):
        raise BadInput(f"unknown format '{format}'", hint=f"the formats are {', '.join(Medium)}")
    implied = None if output is None else _SUFFIXES.get(Path(output).suffix.lower())
    if implied and format and implied != format:
        raise BadInput(f"the name {output} says {implied}, but the format is {format}", hint="leave out the format")
    if output is not None and not (implied or format or fragment):
        raise BadInput(
            f"cannot tell the format of {output}", hint="end its name in .tex, .md, .html, .pdf, .json or .txt"
        )
    medium = implied or Medium(format or (Medium.LATEX if fragment else Medium.TEXT))
    if fragment and medium is not Medium.LATEX:
        raise BadInput(f"a fragment is LaTeX to \\input, and not {medium}", hint="write a .tex file")
    if medium is Medium.PDF:
        if output is None:
            raise BadInput("a PDF needs a file", hint="give its name, as in -o report.pdf")
        pdf.engine()
    if output is not None and not Path(output).absolute().parent.is_dir():
        raise BadInput(f"cannot write {output}: there is no folder {Path(output).parent}")
    return medium


class Report:
    """`print` shows it, a notebook typesets it, and `save` writes it. `report["entropy"]` is one of its parts."""

    def __init__(self, runner: Runner, title: str | None, inputs: Sequence[FileName]) -> None:
        self._runner, self._title, self._inputs = runner, title, inputs
        self._definitions: list[bytes] = []
        self.sheets: list[Sheet] = []
        """One for each definition. Its `parts` each have a `status`, an `answer` and `steps`."""
        self.pairs: list[Pair] = []
        self.claims: list[Entry] = []
        self.exit_code = 0
        """3 if no part was answered; that of `verify`, for claim files; and otherwise 0."""

    def __getitem__(self, name: str) -> Part:
        return (self.sheets[0].parts if self.sheets else {entry.name: entry.part for entry in self.claims})[name]

    @property
    def groups(self) -> list[list[int]]:
        """The definitions, counted from 1, with the equivalent ones together."""
        return [[n + 1 for n in group] for group in outline.classes(len(self.sheets), self.pairs)]

    @property
    def warnings(self) -> list[str]:
        """A line for each part that is undecided, and for each claim whose status is not the expected one."""
        lines = [
            f"{e.name}: {e.part.status}, but expected {e.expected}" for e in self.claims if e.part.status != e.expected
        ]
        for sheet in self.sheets:
            if titles := [part.title.lower() for part in sheet.parts.values() if part.status == Status.UNDECIDED]:
                lines.append(f"{sheet.name.plain}: undecided: {', '.join(titles)}")
        return [words(line).plain for line in lines]

    @cached_property
    def _figure(self) -> Figure | None:
        firsts = [next(iter(sheet.parts.values())) for sheet in self.sheets]
        if not 0 < len(firsts) <= _MOST_CURVES or any(part.derived is None for part in firsts):
            return None
        names = [sheet.name.plain if sheet.is_named else "" for sheet in self.sheets]
        known = [{name: part.derived for name, part in sheet.parts.items() if part.derived} for sheet in self.sheets]
        with suppress(Undecided):  # a figure is an extra, so one that is slow is left out
            return self._runner.run("figure", self._definitions, names, known)
        return None

    def _document(self, steps: bool, figures: bool) -> Document:
        figure = self._figure if figures else None
        if self.claims:
            document = outline.appendix(self.claims, steps)
        elif len(self.sheets) == 1:
            document = outline.fact_sheet(self.sheets[0], figure, steps)
        else:
            document = outline.comparison(self.sheets, self.pairs, figure, steps)
        return document._replace(title=words(self._title)) if self._title else document

    def render(
        self, format: str | None = None, *, fragment: bool = False, steps: bool = True, figures: bool = True
    ) -> str:
        """As `text`, `latex`, `markdown`, `html` or `json`. A `fragment` is LaTeX to `\\input`."""
        match medium_of(None, format, fragment):
            case Medium.LATEX:
                return (latex.fragment if fragment else latex.write)(self._document(steps, figures))
            case Medium.MARKDOWN:
                return markdown.write(self._document(steps, figures and can_draw()))
            case Medium.HTML:
                from symfdiv.render.documents import html

                return html.write(self._document(steps, figures and can_draw()))
            case Medium.JSON:
                return json.dumps(self._record(steps))
        return terminal.write(self._document(steps, figures=False))

    def save(
        self,
        name: FileName,
        format: str | None = None,
        *,
        fragment: bool = False,
        steps: bool = True,
        figures: bool = True,
    ) -> None:
        """In the format of the name's suffix: .tex, .md, .html, .pdf, .json or .txt."""
        medium = medium_of(name, format, fragment)
        text = self.render(
            Medium.LATEX if medium is Medium.PDF else medium, fragment=fragment, steps=steps, figures=figures
        )
        write_file(name, pdf.compiled(text) if medium is Medium.PDF else f"{text}\n", self._inputs)

    def _record(self, steps: bool) -> dict[str, Any]:
        def record(part: Part) -> dict[str, Any]:
            data = {"status": part.status, "reason": " ".join(note.plain for note in part.notes)}
            with suppress(Undecided):
                if part.derived is not None:
                    data = json.loads(worker.run("render", part.derived, Format.JSON, steps, timeout=PART_TIMEOUT))
            return {"title": part.title, "answer": part.answer.plain, **data}

        title = self._document(steps=False, figures=False).title.plain
        if self.claims:
            claims = [{"name": e.name, "expected": e.expected, "file": e.file, **record(e.part)} for e in self.claims]
            return {"title": title, "claims": claims}
        definitions = [
            {
                "name": sheet.name.plain,
                "kind": sheet.kind,
                "text": sheet.definition.plain,
                "latex": sheet.definition.formula,
            }
            | {"parts": {name: record(part) for name, part in sheet.parts.items()}}
            for sheet in self.sheets
        ]
        pairs = [{"first": first + 1, "second": second + 1, **record(part)} for first, second, part in self.pairs]
        return {"title": title, "definitions": definitions, "groups": self.groups, "pairs": pairs}

    def __repr__(self) -> str:
        return self.render()

    def _repr_html_(self) -> str:
        from symfdiv.render.documents import html

        return html.article(self._document(steps=True, figures=can_draw()))


def report(
    *inputs: Input | os.PathLike[str],
    output: FileName | None = None,
    fragment: bool = False,
    title: str | None = None,
    k: int | None = None,
    kind: str | None = None,
    names: str | Mapping[str, str] | None = None,
    timeout: float = PART_TIMEOUT,
) -> Report:
    """Everything about the definitions; or the derivations of claim files. `timeout` is in seconds, for each part.

    With an `output`, the report is also saved there.
    """
    if output is not None:
        medium_of(output, None, fragment)
    if isinstance(names, Mapping):
        names = ",".join(f"{old}={new}" for old, new in names.items()) or None
    given = [os.fspath(item) if isinstance(item, os.PathLike) else operand(item) for item in inputs]
    files = [os.fspath(item) for item in inputs if isinstance(item, os.PathLike)]
    made = make(Request("report", given, k=k, kind=kind, names=names), Runner(timeout), title, files)
    if output is not None:
        made.save(output, fragment=fragment)
    return made


def make(request: Request, runner: Runner, title: str | None, files: Sequence[FileName]) -> Report:
    """`files` are those that the operands were read from."""
    if not 0 < len(request.operands) <= MAX_DEFINITIONS:
        raise BadInput(f"a report takes from 1 to {MAX_DEFINITIONS} definitions or claim files")
    paths = [item for item in request.operands if isinstance(item, str) and _names_claims(item)]
    made = Report(runner, title, [*files, *paths])
    if not paths:
        made.sheets, made.pairs, made._definitions = derived(request, runner)
        parts = (part for sheet in made.sheets for part in sheet.parts.values())
        made.exit_code = _UNDECIDED * all(part.status == Status.UNDECIDED for part in parts)
    elif len(paths) < len(request.operands):
        raise BadInput("a report is about definitions or about claim files, and not both")
    elif (request.k, request.kind, request.names) != (None, None, None):
        raise BadInput("a claim has its own k, kind and names", hint="set them in the claim file")
    else:
        made.claims, made.exit_code = _claims(paths, runner)
    return made


def _names_claims(text: str) -> bool:
    """A folder that has the name of a catalog entry needs a slash."""
    from symfdiv.catalog.entries import find

    return text.lower().endswith(".toml") or (os.path.isdir(text) and find(text) is None)


def _claims(paths: Sequence[str], runner: Runner) -> tuple[list[Entry], int]:
    from symfdiv.api.verifying.verb import ERROR, Outcome, verify

    def written(claim: Outcome) -> Part:
        if claim.derived is None:
            return unanswered(claim.name, claim.line(Format.TEXT, steps=False).remark, claim.status)
        return runner.part(claim.name, "claim", claim.name, claim.derived)

    checked = verify(paths, timeout=runner.timeout)
    for claim in checked:
        if claim.status == ERROR and claim.name == claim.file:
            raise BadInput(str(claim.reason))
    parts = in_parallel(runner, [partial(written, claim) for claim in checked])
    entries = [
        Entry(claim.title or Path(claim.file).stem, claim.name, claim.expected, part)
        for claim, part in zip(checked, parts, strict=True)
    ]
    return entries, checked.exit_code
