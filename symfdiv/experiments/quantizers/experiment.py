"""What `risk` and `quantize` find: R(Q) = sum over cells of H~, the information H(w) - R(Q), and the decisions."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import numpy as np
from flint import arb, fmpq

from symfdiv.exact import effort
from symfdiv.exact.balls import precision
from symfdiv.exact.digits import decimals
from symfdiv.exact.normal import rational
from symfdiv.experiments.assessment import Assessment, Division, noted, with_figures
from symfdiv.experiments.floats import Floats, Indices
from symfdiv.experiments.masses import Costs, Matrix, cost_entropy
from symfdiv.experiments.quantizers.cells import Cells, Joint
from symfdiv.experiments.quantizers.risks import Risks
from symfdiv.experiments.quantizers.search import (
    MAX_SUBSET_ROWS,
    Search,
    best_partition,
    best_quantizer,
    members,
    renumbered,
)
from symfdiv.experiments.reading.numerals import counted
from symfdiv.experiments.reading.tables import Table
from symfdiv.model.definition import Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.result import Form, Formula, Point, Result, step
from symfdiv.model.sentence import say

_FAINT = 1e5
"""Information below so many times the rounding cannot steer a search in floating point."""
_EXACT_TIES = 5000
_SCORED, _SCORE_DIGITS, _EFFORT = 64, 6, 20000


class Experiment:
    """A table under a prior, an entropy, and perhaps the costs of the task."""

    def __init__(
        self,
        entropy: Result,
        formula: Formula,
        table: Table,
        prior: Sequence[Fraction] | None,
        costs: Matrix | None,
        digits: int,
    ) -> None:
        self.table, self.joint, self.costs = table, Joint(table, prior), costs
        self.risks, self.task = Risks(formula, digits), costs and Risks(cost_entropy(costs), digits)
        self.prior, self._given = tuple(map(rational, self.joint.prior)), prior is not None
        self.prior_risk = self.risks.figure((1, self.joint.whole))
        if self.prior_risk.digits == "-oo":
            raise BadInput(
                say(
                    "the entropy is -oo at the prior {}, so every risk is -oo, and there is no information",
                    _short(self.prior),
                )
            )
        steps = (
            step(
                "quantized risk",
                "With {}, a cell adds its probability times H at its posterior to the risk.",
                formula.shown,
            ),
            step("information", "The information is H at the prior, minus the risk."),
        )
        self.source = noted(replace(entropy, formula=None, steps=(*entropy.steps, *steps)), *table.notes)

    def assess(self, cells: Cells, names: Sequence[str], labels: Indices | None) -> Assessment:
        figures = {
            "prior_risk": self.prior_risk,
            "risk": self.risks.figure((1, cells)),
            "information": self.risks.figure((1, self.joint.whole), (-1, cells)),
        }
        if self.task:
            figures["task_prior_risk"] = self.task.figure((1, self.joint.whole))
            figures["task_risk"] = self.task.figure((1, cells))
        source, table = with_figures(self.source, figures), self.table
        if not all(figure.certain for figure in figures.values()):
            source = noted(
                source, "So many cells are summed in floating point. Only digits above the estimated error are shown."
            )
        rows, k = table.entries.shape
        origin = "as given, and each column is divided by its total" if self._given else "from the columns' totals"
        data = [
            ("table", say("{}: {} of {} classes", table.sheet.source, counted(rows, "outcome"), str(k))),
            ("prior", say("{}, {}", _short(self.prior), origin)),
        ]
        division = Division(names, cells.floats, self._decisions(cells), labels, self._scores(cells))
        return Assessment(source, figures, data, table.headings, table.outcomes, self.prior, division)

    def _scores(self, cells: Cells) -> list[str | None]:
        """The link at each cell's posterior. A link that cannot be derived is no reason to give no risk."""
        loss = self.source.inputs[0]
        if loss.kind is Kind.MARGIN and cells.work <= _SCORED >= len(cells.floats):
            from symfdiv.theory.link import link

            with suppress(Undecided, BadInput), effort.at_most(_EFFORT):
                if formula := link(loss).formula:
                    p, totals = formula.shown.variable, [sum(cell, fmpq(0)) for cell in cells.exact]
                    return [
                        decimals(formula.total, {p: rational(cell[0] / total)}, _SCORE_DIGITS)[0] if total else None
                        for cell, total in zip(cells.exact, totals, strict=True)
                    ]
        return []

    def _decisions(self, cells: Cells) -> list[tuple[str, ...]]:
        """Floating point finds the candidates, and fractions settle what is close."""
        masses, classes = cells.floats, self.table.headings
        expected = masses @ np.array(self.costs, dtype=float) if self.costs else -masses
        least = expected.min(axis=1)[:, None]
        close = np.logical_and(expected <= least + 1e-11 * np.abs(least), masses.any(axis=1, keepdims=True))
        names = [*classes, *(f"decision {j + 1}" for j in range(len(classes), expected.shape[1]))]
        singles = [(name,) for name in names]
        found: list[tuple[str, ...]] = [singles[j] for j in expected.argmin(axis=1).tolist()]
        for cell in np.flatnonzero(close.sum(axis=1) != 1).tolist():
            options = np.flatnonzero(close[cell]).tolist()
            if options and cells.work <= _EXACT_TIES:
                costs = {j: self._cost(cells.exact[cell], j) for j in options}
                options = [j for j in options if costs[j] == min(costs.values())]
            found[cell] = tuple(names[j] for j in options)
        return found

    def _cost(self, masses: Sequence[fmpq], decision: int) -> fmpq:
        if not self.costs:
            return -masses[decision]
        return sum(x * fmpq(*row[decision].as_integer_ratio()) for x, row in zip(masses, self.costs, strict=True))

    def quantize(self, count: int, ordered: bool, seed: int) -> Assessment:
        first = best_quantizer(self.joint.masses, count, self.risks.risk, ordered, seed)
        cells = self.joint.quantized(first.labels)
        search = self._checked(first, cells, count, ordered)
        cells = cells if search.labels is first.labels else self.joint.quantized(search.labels)
        found = self.assess(cells, list(map(str, range(len(cells.floats)))), search.labels)
        figures, references, source = dict(found.figures), {}, found.source
        if len(cells.floats) < min(count, len(search.labels)) and search.optimal:
            source = noted(source, f"More cells than {len(cells.floats)} would not lower the risk.")
        if self.task and self.costs:
            other = best_quantizer(self.joint.masses, count, Costs(np.array(self.costs, dtype=float)), ordered, seed)
            best = self.joint.quantized(other.labels)
            if float(self.task.figure((1, cells), (-1, best))) < 0:
                best = cells
            figures["best_task_risk"] = self.task.figure((1, best))
            figures["excess"] = self.task.figure((1, cells), (-1, best))
            references["task_optimal"] = other.optimal
            if not other.optimal:
                source = noted(
                    source, "The best task risk is that of a local search, so the true excess may be larger."
                )
        source = with_figures(source, figures, search.rounded)
        return replace(found, source=source, figures=figures, search=search, references=references)

    def _checked(self, search: Search, cells: Cells, count: int, ordered: bool) -> Search:
        """The search stands as optimal only if floating point gave its risks well enough to tell quantizers apart."""
        masses, risk = self.joint.masses, self.risks.risk
        if not (search.optimal and search.rounded):
            return search
        noise, found = search.noise, risk(cells.floats).sum()
        truth = self.risks.figure((1, cells))
        slack = 10.0 ** (2 - self.risks.digits) * abs(found) + _FAINT * noise
        agrees = found == float(truth) or abs(found - float(truth)) <= slack < np.inf
        if agrees and risk(masses.sum(axis=0)[None])[0] - search.floor > _FAINT * noise:
            return search
        each = self.joint.quantized(np.arange(len(masses)))
        if truth.digits == "-oo" or not float(self.risks.figure((1, cells), (-1, each))):
            return search
        if len(masses) <= MAX_SUBSET_ROWS and self.risks.entropy.form is not Form.VARIATIONAL:
            labels = renumbered(best_partition(self._losses(each, ordered), count))
            return Search(labels, True, "Dynamic programming compared all quantizers, in high precision.")
        method = "Floating point cannot tell the risks of these quantizers apart, so a better one may exist."
        return replace(search, optimal=False, method=method)

    def _losses(self, each: Cells, ordered: bool) -> Floats:
        """What merging each subset of the rows adds to the risk. Floats hold that well, however small it is."""
        subsets = members(len(each.floats))
        wanted = ((np.diff(subsets, prepend=0) == 1).sum(axis=1) <= 1) | (not ordered)
        losses, rows = np.full(len(subsets), np.inf), np.array(each.exact, dtype=object)

        def risk(cell: Sequence[fmpq]) -> arb:
            total = sum(cell, fmpq(0))
            return arb(total) * arb(self.risks.at(tuple(x / total for x in cell)) if total else 0)

        with precision(200 + 2 * min(2000, max(x.height_bits() for x in rows.flat))):
            singles = np.array([risk(row) for row in rows], dtype=object)
            for subset in np.flatnonzero(wanted):
                inside = subsets[subset] == 1
                losses[subset] = float(risk(rows[inside].sum(axis=0)) - singles[inside].sum()) if subset else 0
        return losses


def _short(point: Point) -> tuple[object, ...]:
    """Long fractions are shown by their first digits."""
    return point if all(x.q < 10**6 for x in point) else tuple(f"{float(x):.6g}" for x in point)
