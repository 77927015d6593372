"""Run a one-variable derivation for all admissible values of the parameters, and join the cases into one result."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from sympy import Basic, Expr, Integer, Pow, Symbol, Tuple, log, oo

from symfdiv.convex.abbreviation import abbreviated
from symfdiv.convex.agreement import is_spelling
from symfdiv.convex.reading import EmptyDomain
from symfdiv.convex.trees import as_cases, as_condition, describe
from symfdiv.convex.writing import Written
from symfdiv.exact import normal
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell, Fork, Leaf, by_cases, leaves
from symfdiv.exact.derivative import is_affine
from symfdiv.exact.region import Region, symbols_of
from symfdiv.exact.tidying import cost
from symfdiv.model.conditions import FALSE, TRUE, And, AtLeast, Condition, Greater, Or
from symfdiv.model.definition import Definition
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.nodes import Binder, Cases, Given, K, Optimum, Reduction
from symfdiv.model.result import Formula, Result, Step, step
from symfdiv.model.sentence import Sentence, say
from symfdiv.model.status import Status
from symfdiv.model.terms import fresh, substitute
from symfdiv.theory.layout import Layout

T = TypeVar("T")
_MAX_JOINED = 12
_MAX_SIZE = 500


@dataclass
class Trace:
    """What a derivation says as it goes."""

    steps: list[Step] = field(default_factory=list)
    notes: list[Sentence] = field(default_factory=list)
    domains: dict[Definition, Condition] = field(default_factory=dict)
    """The natural domain of each input."""

    def step(self, rule: str, template: str, *slots: object) -> None:
        self.steps.append(step(rule, template, *slots))

    def note(self, template: str, *slots: object) -> None:
        self.notes.append(say(template, *slots))


def weakest(steps: Iterable[Step]) -> Status:
    return Status.PROVED if all(item.status is Status.PROVED for item in steps) else Status.NUMERICAL


def new_symbol(names: str, *definitions: Definition) -> Symbol:
    """A variable for a result: the first of these names that no parameter or given table has."""
    tables = [table.args[0] for d in definitions for table in Tuple(d.body, d.domain).atoms(Given)]
    return fresh(names, (*tables, *(symbol for definition in definitions for symbol in definition.parameters)))


@dataclass(frozen=True)
class Analysis:
    """The outcome of some work on each cell of the parameters. It is None where the assumptions fail."""

    tree: Leaf | Fork  # type: ignore[type-arg]
    inputs: tuple[Definition, ...]
    assumptions: Condition
    steps: tuple[Step, ...]
    notes: tuple[Sentence, ...]

    @property
    def cases(self) -> list[Leaf]:  # type: ignore[type-arg]
        return [leaf for leaf in leaves(self.tree) if leaf.outcome is not None]

    def result(self, **parts: object) -> Result:
        known = {
            "status": weakest(self.steps),
            "steps": self.steps,
            "notes": self.notes,
            "classes": self.inputs[0].classes,
        }
        return Result(inputs=self.inputs, **(known | parts))  # type: ignore[arg-type]


def analyse(inputs: tuple[Definition, ...], work: Callable[[Cell, Trace], T]) -> Analysis:
    """Values at which an input is nowhere finite are left out, and the assumptions say so."""
    typed = And(*(definition.assumptions for definition in inputs))
    parameters = sorted({symbol for definition in inputs for symbol in definition.parameters}, key=str)
    traces: dict[int, Trace | None] = {}

    def attempt(cell: Cell) -> T | None:
        if not cell.holds(typed):
            return None
        try:
            outcome = work(cell, trace := Trace())
        except EmptyDomain:
            traces[id(cell)] = None
            return None
        traces[id(cell)] = trace
        return outcome

    def says(note: Sentence, leaf: Leaf[T | None]) -> Condition | None:
        trace = traces.get(id(leaf.cell))
        return None if trace is None else TRUE if note in trace.notes else FALSE

    sized = K in symbols_of(typed) - set(parameters)  # as in `where c > 1/k`
    start = Region(((K, Integer(inputs[0].least_size - 1), oo),) if sized else ())
    tree = by_cases(attempt, parameters, Cell(start))
    done = [(leaf.cell, trace) for leaf in leaves(tree) if (trace := traces.get(id(leaf.cell)))]
    if not done:
        raise BadInput(
            "the domain is empty: the formula is real nowhere" if traces else "the assumptions contradict each other"
        )
    implied = as_condition(
        tree, lambda leaf: (TRUE if traces[id(leaf.cell)] else FALSE) if id(leaf.cell) in traces else None
    )
    stories: dict[tuple[Step, ...], list[Condition]] = {}
    for cell, trace in done:
        stories.setdefault(tuple(trace.steps), []).append(describe(cell))
    steps: list[Step] = []
    for story, conditions in stories.items():
        steps += [step("case", "Suppose that {}.", Or(*conditions))] * (len(stories) > 1) + list(story)
    notes = []
    for note in dict.fromkeys(note for _, trace in done for note in trace.notes):
        case = as_condition(tree, partial(says, note))
        notes.append(note if case == TRUE else say("In the case {}: {}", case, note))
    echoed = []
    for definition in inputs:
        domains = {trace.domains.get(definition, definition.domain) for _, trace in done}
        echoed.append(replace(definition, domain=domains.pop()) if len(domains) == 1 else definition)
    return Analysis(tree, tuple(echoed), And(typed, implied or TRUE), tuple(steps), tuple(notes))


def formula_of(analysis: Analysis, head: Definition) -> Formula:
    """Join outcomes that are `Written`. `head` gives the result's name, kind and arguments."""
    tree, chosen = analysis.tree, _spellings(analysis.cases, head)
    domains = {spelling.domain for spelling in chosen.values()}
    apart = len(domains) > 1 and len({spelling.body for spelling in chosen.values()}) > 1

    def body(leaf: Leaf[Written]) -> Expr:
        spelling = chosen[id(leaf)]
        return Cases(spelling.body, spelling.domain, head.outside) if apart else spelling.body

    domain = TRUE if apart else as_condition(tree, lambda leaf: leaf.outcome and chosen[id(leaf)].domain)
    shown = replace(head, body=as_cases(tree, body), domain=domain or TRUE, assumptions=analysis.assumptions)
    shown = replace(shown, body=abbreviated(shown.body, shown.symbols))
    lenient = all(leaf.outcome.accepts is not None for leaf in analysis.cases)
    accepts = as_cases(tree, lambda leaf: leaf.outcome.accepts) if lenient else None
    return Formula(shown, as_cases(tree, lambda leaf: leaf.outcome.total), accepts)


def _spellings(cases: list[Leaf[Written]], head: Definition) -> dict[int, Written]:
    """For each case, by identity, a formula that is proved right there; as few different ones as possible."""
    chosen = {id(leaf): leaf.outcome for leaf in cases}
    if not 1 < len(cases) <= _MAX_JOINED:
        return chosen

    def serves(spelling: Written, leaf: Leaf[Written]) -> bool:
        if (spelling.body, spelling.domain) == (leaf.outcome.body, leaf.outcome.domain):
            return True
        if normal.size(spelling.body) > _MAX_SIZE or not all(
            _has_real_constants(part, leaf.cell) for part in (spelling.body, spelling.domain)
        ):
            return False
        return (head.size is not None and _is_same_in_sums(spelling, leaf, head)) or (
            head.size in (None, 2) and _is_same_on_cells(spelling, leaf, head)
        )

    def reach(spelling: Written, waiting: list[Leaf[Written]]) -> dict[int, Written]:
        served = {}
        for leaf in waiting:
            options = dict.fromkeys((spelling, replace(spelling, domain=leaf.outcome.domain)))
            if found := next((option for option in options if serves(option, leaf)), None):
                served[id(leaf)] = found
        return served

    waiting = sorted(cases, key=lambda leaf: (len(leaf.cell.values), -cost(leaf.outcome.body)))
    while waiting:
        served = max((reach(leaf.outcome, waiting) for leaf in waiting[:3]), key=len)
        chosen |= served
        waiting = [leaf for leaf in waiting if id(leaf) not in served]
    for body in {spelling.body for spelling in chosen.values()} if head.size is None else ():
        group = [leaf for leaf in cases if chosen[id(leaf)].body == body]
        if len({chosen[id(leaf)].domain for leaf in group}) > 1:
            options = (Written(body, domain, body) for domain in _natural_domains(body, head.variable))
            if found := next((option for option in options if all(serves(option, leaf) for leaf in group)), None):
                chosen |= dict.fromkeys(map(id, group), found)
    return chosen


def _natural_domains(body: Expr, x: Symbol) -> Iterator[Condition]:
    """1 + y/a >= 0 may say at once what takes a case for each sign of a."""
    insides = {part.args[0] for part in body.atoms(log, Pow) if not (part.is_Pow and part.exp.is_Integer)}
    for inside in sorted((part for part in insides if x in symbols_of(part) and is_affine(part, x)), key=str):
        yield from (AtLeast(inside, 0), Greater(inside, 0))


def _is_same_in_sums(spelling: Written, leaf: Leaf[Written], head: Definition) -> bool:
    from symfdiv.exact.indexed import Space, is_same_formula

    body, same_domain = substitute(spelling.body, leaf.cell.values), spelling.domain == leaf.outcome.domain
    return same_domain and is_same_formula(body, leaf.outcome.body, Space.ambient(head, leaf.cell))


def _is_same_on_cells(spelling: Written, leaf: Leaf[Written], head: Definition) -> bool:
    if head.size is not None and (head.label is None or leaf.outcome.total.has(Reduction, Optimum)):
        return False
    layout, claim = Layout.of(head), replace(head, body=spelling.body, domain=spelling.domain)
    return all(
        is_spelling(
            layout.at_label(claim, y),
            layout.scalar(leaf.outcome.total, head.label, y),
            layout.variables,
            layout.inside,
            replace(leaf.cell, typed=True),  # another case's roots may not exist here
        )
        for y in ((1,) if head.label is None else (1, 2))
    )


def _has_real_constants(term: Basic, cell: Cell) -> bool:
    """Whether each part that holds parameters only, such as log(c) in a condition, is real on the cell."""
    if isinstance(term, Expr) and not term.has(Binder) and symbols_of(term) <= cell.sample().keys():
        with suppress(NotReal, Undecided):
            return cell.smooth(term) is not None
        return False
    return all(_has_real_constants(arg, cell) for arg in term.args)


def derive(
    inputs: tuple[Definition, ...], head: Definition, work: Callable[[Cell, Trace], Written], ambient: Condition = TRUE
) -> Result:
    analysis = analyse(inputs, work)
    return analysis.result(formula=replace(formula_of(analysis, head), ambient=ambient))
