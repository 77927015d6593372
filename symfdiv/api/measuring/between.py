"""In the worker: the value of a divergence between lists of probabilities, or between densities."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import chain

import numpy as np
from sympy import Add, Expr, Integer, Rational, S, Symbol

from symfdiv.api.derive import Announce, verb_function
from symfdiv.api.measuring.distributions import is_numeral, list_entries, read_densities
from symfdiv.api.measuring.tasks import Between
from symfdiv.api.setting import definition_at, formula_of, free_parameters
from symfdiv.convex.reading import EmptyDomain
from symfdiv.convex.writing import Written
from symfdiv.exact import identity
from symfdiv.exact.cells import Cell
from symfdiv.exact.digits import decimals
from symfdiv.exact.region import EVERYWHERE, symbols_of
from symfdiv.experiments.assessment import Assessment, noted, with_figures
from symfdiv.experiments.figures import Figure
from symfdiv.experiments.quantizers.cells import Joint
from symfdiv.experiments.quantizers.risks import Risks
from symfdiv.experiments.reading import numerals
from symfdiv.experiments.reading.sheets import Sheet
from symfdiv.experiments.reading.tables import Table
from symfdiv.model.conditions import TRUE, And, Greater
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.nodes import Root
from symfdiv.model.result import Form, Point, Result, step
from symfdiv.model.sentence import Sentence, say
from symfdiv.syntax import read_prior
from symfdiv.theory.derivation import Trace, derive, weakest
from symfdiv.theory.priors import require_distribution, with_prior
from symfdiv.theory.reading import require_kind

_ROUNDED = Fraction(1, 10**6)
"""Probabilities that were floats, in single precision too, may miss the sum 1 by this much."""
_SHOWN = 12


def between(announce: Announce, task: Between) -> Assessment:
    k = len(task.distributions)
    if k < 2:
        raise BadInput("a divergence needs two distributions or more", hint="give --between once for each")
    if task.k not in (None, k):
        raise BadInput(f"there are {k} distributions, but -k gives {task.k}")
    if task.joint and task.prior is not None:
        raise BadInput("give either --prior or --joint: the joint measures include the prior")
    definition = definition_at(task.definition, k, task.kind, f"there are {k} distributions")
    require_kind(definition, "divergence")
    prior = None if task.prior is None else with_prior(definition, read_prior(task.prior))[1]
    lists = [list_entries(given) for given in task.distributions]
    if None in lists and any(lists):
        raise BadInput("give either lists of probabilities or densities, not both")
    if len({len(words) for words in lists if words}) > 1:
        raise BadInput(
            f"the lists must have one length, but have {', '.join(str(len(w or ())) for w in lists)} entries"
        )
    # A generator is that of its own joint entropy, constant term and all.
    as_typed = definition.kind is Kind.GENERATOR and prior is None
    problem = _Problem(announce, task, definition, prior, task.joint or as_typed)
    if None in lists:
        return problem.symbolically(read_densities(task.distributions, definition, prior), ())
    columns = [words or [] for words in lists]
    is_plain = not free_parameters(definition) and all(weight.is_Rational for weight in prior or ())
    if is_plain and all(map(is_numeral, {word for words in columns for word in words})):
        return problem.of_numbers(columns)
    return problem.symbolically((), [read_prior(",".join(words)) for words in columns])


def _is_whole(gap: Fraction, words: Sequence[str]) -> bool:
    """Whether rounding explains that these probabilities miss the sum 1 by so much."""
    return gap <= _ROUNDED or gap < numerals.rounding_slack(words)


class _Problem:
    def __init__(
        self, announce: Announce, task: Between, definition: Definition, prior: Point | None, joint: bool
    ) -> None:
        self.announce, self.task, self.definition, self.prior, self.joint = announce, task, definition, prior, joint
        k = len(task.distributions)
        self.weights = (S.One,) * k if joint else prior or (Rational(1, k),) * k
        self.entropy = cache(lambda: verb_function("entropy")(definition, joint))

    def _assessment(self, source: Result, figure: Figure, data: Sequence[Sentence]) -> Assessment:
        if self.task.joint:
            convention = say("The generator is that of the joint measures.")
        elif self.joint:
            convention = say("The generator is taken as typed; its ratios are to the last distribution.")
        else:
            convention = say("The generator is the one induced at the prior {}.", self.weights)
        kept = [note for note in source.notes if not note.template.startswith(("The generator is", "The prior is"))]
        source = replace(source, formula=None, notes=(convention, *kept), verb="divergence")
        figures = {"value": figure}
        return Assessment(with_figures(source, figures), figures, [("between", words) for words in data])

    def of_numbers(self, columns: Sequence[Sequence[str]]) -> Assessment:
        """Minus the risk of the weighted distributions, plus H at the prior."""
        self.announce("deriving the entropy")
        source, k = self.entropy(), len(columns)
        sheet = Sheet("the lists", [str(n + 1) for n in range(k)], columns)
        table = Table(sheet, range(k), np.array([sheet.numbers(n) for n in range(k)]).T)
        for row, n in np.argwhere(table.entries < 0)[:1]:
            raise BadInput(f"probabilities must not be negative, but distribution {n + 1} has {columns[n][row]}")
        rows = len(table.entries)
        sums = [Fraction(int(x.p), int(x.q)) for x in table.sums(np.zeros(rows, dtype=np.intp))[0]]
        totals, gaps = [Fraction(w.p, w.q) for w in self.weights], [abs(total - 1) for total in sums]
        groups = columns
        if self.task.joint and _is_whole(gap := abs(sum(sums, Fraction(-1))), words := list(chain(*columns))):
            totals, gaps, groups = [total / sum(sums) for total in sums], [gap], [words]
        for n in (n for n, gap in enumerate(gaps) if not _is_whole(gap, groups[n])):
            hint = "joint measures may also sum to 1 together" if self.task.joint else "write thirds as 1/3"
            raise BadInput(
                f"probabilities must sum to 1, but those of distribution {n + 1} sum to {float(sums[n]):.12g}",
                hint=hint if self.task.joint or gaps[n] < 0.02 else None,
            )
        if any(gaps):
            source = noted(source, f"The probabilities miss the sum 1 by {float(max(gaps)):.1g}, and are scaled to it.")
        joint, risks = Joint(table, totals), Risks(formula_of(source), self.task.digits)
        if not self.joint and risks.figure((1, joint.whole)).digits == "-oo":
            raise BadInput(say("the entropy is -oo at the prior {}, so it induces no divergence there", self.weights))
        self.announce("adding up the terms of the divergence")
        figure = risks.figure((-1, joint.quantized(np.arange(rows))), *[(1, joint.whole)] * (not self.joint))
        reason = (
            "Each outcome adds the closed perspective of the generator, which is minus H~ at its weighted masses{}."
        )
        added = step("closed perspective", reason, "" if self.joint else ", and H at the prior is added once")
        shown = [
            say("{}", f"({', '.join(c)})" if rows <= _SHOWN else f"a list of {numerals.counted(rows, 'number')}")
            for c in columns
        ]
        return self._assessment(replace(source, steps=(*source.steps, added)), figure, shown)

    def _require_lists(self, lists: Sequence[Point]) -> None:
        if self.task.joint and identity.is_equal(Add(*(x for entries in lists for x in entries)), S.One, EVERYWHERE):
            lists = [tuple(x for entries in lists for x in entries)]
        for n, entries in enumerate(lists, 1):
            require_distribution(entries, f"the probabilities of distribution {n}")

    def symbolically(self, densities: Sequence[Definition], lists: Sequence[Point]) -> Assessment:
        """Case by case in the parameters. Values at which a function is no density are left out."""
        from symfdiv.experiments.integrals.divergences import Densities, NoDensity, Perspective, of_lists

        self._require_lists(lists)
        self.announce("deriving the generator")
        source = verb_function("divergence")(self.definition, self.prior, self.joint)
        generator = formula_of(source)
        if generator.form is Form.VARIATIONAL:
            raise Undecided("the generator is left as an optimisation problem, so it takes only lists of fractions")
        perspective = Perspective(generator, lambda: formula_of(self.entropy()), self.weights)
        positive = And(*(Greater(x, 0) for entries in lists for x in entries if symbols_of(x)))
        head = Definition(Kind.PLAIN, "D", (Argument(Symbol("#x")),), Integer(0))
        known = replace(
            head, assumptions=And(generator.shown.assumptions, positive), body=Add(*generator.shown.parameters)
        )
        figures, faults = list[Figure](), list[BadInput]()

        def work(cell: Cell, trace: Trace) -> Written:
            try:
                value = (
                    Densities(densities, cell, trace, self.task.joint).divergence(perspective, self.task.digits)
                    if densities
                    else of_lists(perspective, lists, cell)
                )
            except NoDensity as fault:
                faults.append(BadInput(fault.message, hint=fault.hint))
                raise EmptyDomain from None
            if isinstance(value, Figure):
                figures.append(value)
                value = Symbol(f"#{len(figures)}")
            return Written(value, TRUE, value)

        self.announce("integrating the divergence" if densities else "adding up the terms of the divergence")
        try:
            found = derive((known, *densities), head, work)
        except BadInput as error:
            raise (faults[-1] if faults else error) from None
        shown = formula_of(found).shown
        steps = (*source.steps, *found.steps)
        source = replace(source, status=weakest(steps), steps=steps)
        if shown.assumptions != TRUE:
            source = noted(source, say("This is for {}.", shown.assumptions))
        data = [say("{}", part) for part in (*densities, *lists)]
        return self._assessment(source, self._figure(shown.body, figures), data)

    def _figure(self, value: Expr, numerical: Sequence[Figure]) -> Figure:
        if numerical and not value.is_Symbol:
            raise Undecided("no antiderivative was found; with values for the parameters, it is done numerically")
        if numerical:
            return numerical[0]
        if symbols_of(value):
            return Figure(None, value)
        return Figure(decimals(value, {}, self.task.digits)[0], None if value.has(Root) else value)
