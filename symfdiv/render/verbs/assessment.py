"""Risks, quantizers and values of divergences, as a page or as JSON."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from symfdiv.experiments.assessment import Assessment, Division
from symfdiv.experiments.figures import Figure
from symfdiv.experiments.reading.numerals import counted
from symfdiv.model.sentence import Sentence, say
from symfdiv.render.data import as_json
from symfdiv.render.markup import Format, Row, escape, page
from symfdiv.render.plain import sympy_text
from symfdiv.render.prose import Prose
from symfdiv.render.report import prose_for, rows_of
from symfdiv.render.text import TextPrinter

_WORDS = {
    "prior_risk": "prior risk",
    "task_prior_risk": "task's prior risk",
    "task_risk": "task's risk",
    "best_task_risk": "task's risk under its own best quantizer",
    "excess": "task's excess risk",
    "value": "divergence",
}
_SHOWN_CELLS, _SHOWN_LABELS, _SHOWN_RUNS, _SHOWN_CLASSES = 32, 60, 6, 12
_SHOWN_LENGTH = 200
"""Characters in an exact form on a page."""
_LISTED_CELLS = 1000
"""JSON has the posteriors of up to this many cells."""


def rendered(found: Assessment, format: Format, steps: bool) -> str:
    if format is Format.JSON:
        return json.dumps(json.loads(as_json(found.source, (), steps)) | fields(found))
    prose = prose_for(found.source, format)
    rows = list(rows_of(found.source, (), prose, steps))
    inputs = len(found.source.inputs)
    closing = len(rows) - 1 - bool(steps and found.source.steps)
    data = [Row(label, prose(words)) for label, words in found.data]
    return page([*rows[:inputs], *data, *rows[inputs:closing], *_findings(found, prose), *rows[closing:]], format)


def fields(found: Assessment) -> dict[str, Any]:
    """The JSON fields that only these verbs have."""
    exact = {name: None if f.exact is None else sympy_text(f.exact) for name, f in found.figures.items()}
    data: dict[str, Any] = {name: figure.digits or exact[name] for name, figure in found.figures.items()}
    data |= {"exact": exact.get("value", exact), **found.references}
    if division := found.division:
        data |= {
            "class_names": list(found.classes),
            "prior": [str(w) if w.q < 10**30 else f"{float(w):.15g}" for w in found.prior],
        }
        data |= {
            "cell_names": list(division.names),
            "decisions": [best[0] if best else None for best in division.decisions],
        }
        data["scores"] = list(division.scores) or None
        listed = len(division.names) <= _LISTED_CELLS
        data["probabilities"] = [f"{total:.12g}" for total in division.masses.sum(axis=1)] if listed else None
        data["posteriors"] = [_posterior(cell, 12) for cell in division.masses] if listed else None
    if search := found.search:
        data |= {"cells": search.labels.tolist(), "optimal": search.optimal, "method": search.method}
    return data


def _posterior(masses: Any, digits: int) -> list[str] | None:
    return [f"{share:.{digits}g}" for share in masses / masses.sum()] if masses.any() else None


def _findings(found: Assessment, prose: Prose) -> Iterator[Row]:
    if search := found.search:
        labels = ",".join(map(str, search.labels[:_SHOWN_LABELS]))
        more = ",... (--format json has every label)" * (len(search.labels) > _SHOWN_LABELS)
        yield Row("result", escape(f"the quantizer {labels}{more}", prose.format))
        yield Row("optimal", escape(f"{'yes' if search.optimal else 'not known'}. {search.method}", prose.format))
    if division := found.division:
        count, costs = len(division.names), "task_risk" in found.figures
        words = f"{counted(count, 'cell')}; the decision is the {'cheapest' if costs else 'most probable class'}"
        words += f". These are the first {_SHOWN_CELLS}" * (count > _SHOWN_CELLS) + ":"
        table = [[escape(_printable(cell), prose.format) for cell in row] for row in _cells(found, division)]
        yield Row("cells", escape(words, prose.format), table=table)
    for name, figure in found.figures.items():
        yield Row("value", prose(say("{}: {}", _WORDS.get(name, name), _figure(figure))))


def _printable(name: str) -> str:
    return "".join(sign for sign in " ".join(name.split()) if sign.isprintable())


def _figure(figure: Figure) -> Sentence:
    if figure.digits is None:
        return say("{}", figure.exact)
    if figure.digits.startswith("0e"):
        return say("0 to within {}", [f"1{figure.digits[1:]}"])
    text = None if figure.exact is None else TextPrinter().text(figure.exact)
    if text is None or text == figure.digits or len(text) > _SHOWN_LENGTH:
        return say("{}", [figure.digits])
    return say("{} = {}", [figure.digits], figure.exact)


def _cells(found: Assessment, division: Division) -> Iterator[list[str]]:
    classes = found.classes if len(found.classes) <= _SHOWN_CLASSES else ()
    listed = division.labels is not None
    yield [
        "cell",
        *["outcomes"] * listed,
        "probability",
        *(f"P({name})" for name in classes),
        "decision",
        *["best score"] * bool(division.scores),
    ]
    rows = zip(division.names, division.masses, division.decisions, strict=True)
    for cell, (name, masses, best) in enumerate(islice(rows, _SHOWN_CELLS)):
        inside = [_outcomes(np.flatnonzero(division.labels == cell), found)] * listed
        posterior = (_posterior(masses, 6) or ["-"] * len(classes))[: len(classes)]
        score = [text or "-" for text in division.scores[cell : cell + 1]]
        yield [name, *inside, f"{masses.sum():.6g}", *posterior, " or ".join(best[:_SHOWN_CLASSES]) or "-", *score]


def _outcomes(rows: Any, found: Assessment) -> str:
    """Their names, with long runs of rows shortened; or just their number."""
    breaks = np.flatnonzero(np.diff(rows) > 1) + 1
    if len(breaks) >= _SHOWN_RUNS:
        return f"{len(rows):,} in all"

    def name(row: int) -> str:
        return found.outcomes[row] if found.outcomes else str(row + 1)

    runs = np.split(rows, breaks)
    return ", ".join(f"{name(r[0])} to {name(r[-1])}" if len(r) > 3 else ", ".join(map(name, r)) for r in runs)
