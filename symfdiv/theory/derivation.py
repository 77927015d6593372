"""Run a one-variable derivation for all admissible values of the parameters, and join the cases into one result."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from sympy import Expr, Integer, S, Symbol, Tuple, oo

from symfdiv.convex.abbreviation import abbreviated
from symfdiv.convex.reading import EmptyDomain
from symfdiv.convex.trees import Tree, as_cases, as_condition, describe
from symfdiv.convex.writing import Written
from symfdiv.exact.cells import Cell, Leaf, by_cases, leaves
from symfdiv.exact.region import Region, symbols_of
from symfdiv.model.bounds import as_bound, least_whole
from symfdiv.model.conditions import FALSE, TRUE, And, AtMost, Condition, Less, Or, conjuncts
from symfdiv.model.definition import Definition
from symfdiv.model.errors import BadInput
from symfdiv.model.nodes import Cases, Given, K
from symfdiv.model.result import Formula, Result, Step, step
from symfdiv.model.sentence import Sentence, say
from symfdiv.model.status import Status
from symfdiv.model.terms import fresh
from symfdiv.theory.spellings import spellings

T = TypeVar("T")


class NoResult(Exception):
    """The verb means nothing for these values of the parameters, so they are left out. Its argument says why."""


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

    tree: Tree
    inputs: tuple[Definition, ...]
    assumptions: Condition
    steps: tuple[Step, ...]
    notes: tuple[Sentence, ...]

    @property
    def cases(self) -> list[Leaf[Any]]:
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
    on_parameters, start = _with_size(typed, inputs[0]) if K not in parameters else (typed, Region())
    traces: dict[int, Trace | None] = {}
    faults: dict[str | Sentence, list[Condition]] = {}

    def attempt(cell: Cell) -> T | None:
        if not cell.holds(on_parameters):
            return None
        try:
            outcome = work(cell, trace := Trace())
        except (EmptyDomain, NoResult) as fault:
            if isinstance(fault, NoResult):
                faults.setdefault(fault.args[0], []).append(describe(cell))
            traces[id(cell)] = None
            return None
        traces[id(cell)] = trace
        return outcome

    tree = by_cases(attempt, parameters, Cell(start))
    done = [(leaf.cell, trace) for leaf in leaves(tree) if (trace := traces.get(id(leaf.cell)))]
    if faults and not done:
        raise BadInput(next(iter(faults)))
    if not done:
        raise BadInput(
            "the domain is empty: the formula is real nowhere" if traces else "the assumptions contradict each other"
        )
    implied = as_condition(
        tree, lambda leaf: (TRUE if traces[id(leaf.cell)] else FALSE) if id(leaf.cell) in traces else None
    )
    echoed = tuple(_echo(definition, [trace for _, trace in done]) for definition in inputs)
    left_out = (say("The case {} is left out: {}.", Or(*cases), Sentence.of(why)) for why, cases in faults.items())
    return Analysis(tree, echoed, And(typed, implied or TRUE), tuple(_steps(done)), (*_notes(tree, done), *left_out))


def _with_size(assumptions: Condition, definition: Definition) -> tuple[Condition, Region]:
    """The assumptions that are not about k alone, and the span of k if they mention it, as `c > 1/k` does."""
    on_size = [part for part in conjuncts(assumptions) if symbols_of(part) == {K}]
    rest = And(*(part for part in conjuncts(assumptions) if part not in on_size))
    if K not in symbols_of(rest):
        return rest, Region()
    beyond = [least_whole(bound.negated()) for bound in map(as_bound, on_size) if isinstance(bound, Less | AtMost)]
    return rest, Region(((K, Integer(definition.least_size - 1), Integer(min(beyond)) if beyond else oo),))


def _echo(definition: Definition, traces: list[Trace]) -> Definition:
    """With its natural domain, if that is the same in all cases."""
    domains = {trace.domains.get(definition, definition.domain) for trace in traces}
    return replace(definition, domain=domains.pop()) if len(domains) == 1 else definition


def _steps(done: list[tuple[Cell, Trace]]) -> Iterator[Step]:
    """Cases with the same steps are told together."""
    stories: dict[tuple[Step, ...], list[Condition]] = {}
    for cell, trace in done:
        stories.setdefault(tuple(trace.steps), []).append(describe(cell))
    for story, conditions in stories.items():
        if len(stories) > 1:
            yield step("case", "Suppose that {}.", Or(*conditions))
        yield from story


def _notes(tree: Tree, done: list[tuple[Cell, Trace]]) -> Iterator[Sentence]:
    """Each note once, with the cases in which it applies."""
    traces = {id(cell): trace for cell, trace in done}

    def says(note: Sentence, leaf: Leaf[object]) -> Condition | None:
        trace = traces.get(id(leaf.cell))
        return None if trace is None else TRUE if note in trace.notes else FALSE

    for note in dict.fromkeys(note for _, trace in done for note in trace.notes):
        yield in_case(as_condition(tree, partial(says, note)), note)


def in_case(case: Condition | None, note: Sentence) -> Sentence:
    return note if case == TRUE else say("In the case {}: {}", case, note)


def formula_of(analysis: Analysis, head: Definition) -> Formula:
    """Join outcomes that are `Written`. `head` gives the result's name, kind and arguments."""
    tree, chosen = analysis.tree, spellings(analysis.cases, head)
    domains = {spelling.domain for spelling in chosen.values()}
    apart = len(domains) > 1 and len({spelling.body for spelling in chosen.values()}) > 1

    def body(leaf: Leaf[Written]) -> Expr:
        spelling = chosen[id(leaf)]
        return Cases(spelling.body, spelling.domain, head.outside) if apart else spelling.body

    domain = TRUE if apart else as_condition(tree, lambda leaf: leaf.outcome and chosen[id(leaf)].domain)
    shown = replace(head, body=as_cases(tree, body), domain=domain or TRUE, assumptions=analysis.assumptions)
    shown = replace(shown, body=abbreviated(shown.body, shown.symbols))
    lenient = any(leaf.outcome.accepts is not None for leaf in analysis.cases)
    accepts = as_cases(tree, lambda leaf: leaf.outcome.accepts or S.Zero) if lenient else None
    return Formula(shown, as_cases(tree, lambda leaf: leaf.outcome.total), accepts)


def derive(
    inputs: tuple[Definition, ...], head: Definition, work: Callable[[Cell, Trace], Written], ambient: Condition = TRUE
) -> Result:
    analysis = analyse(inputs, work)
    return analysis.result(formula=replace(formula_of(analysis, head), ambient=ambient))
