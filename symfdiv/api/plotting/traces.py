"""What each kind of definition puts on each panel of a plot."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from sympy import Integer, Symbol, expand

from symfdiv.api.plotting.subjects import Subject, derived
from symfdiv.api.setting import formula_of
from symfdiv.model.conditions import Equal, conjuncts
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.result import Formula, Point, Result
from symfdiv.model.sentence import Sentence, say
from symfdiv.render.plots import labels
from symfdiv.render.plots.graphs import LINE, Graph, crossing
from symfdiv.render.plots.labels import mathematics
from symfdiv.render.plots.sections import Line, X, graph_of, own_graph
from symfdiv.render.plots.shapes import Label, Range
from symfdiv.theory.binary.scalars import restricted

_UNIT: Range = (0.0, 1.0)
_HALF_LINE: Range = (0.0, np.inf)


@dataclass(frozen=True)
class Choices:
    shapes: tuple[Definition, ...] = ()
    """The g of each margin loss."""
    prior: Point | None = None
    joint: bool = False
    ranges: Mapping[str, Range] = field(default_factory=dict)
    """Of the horizontal axis, by panel."""
    by_class: bool = False
    """Generators get their convex losses, since one of them has no margin loss."""


class Trace(NamedTuple):
    """One curve. Where a subject has several on a panel, each has its `variant`."""

    graph: Graph
    source: Definition
    title: str
    x_label: Label
    y_label: Label
    variant: Label | None = None
    fixed_point: float | None = None


Traces = Iterator[Trace | Sentence]
"""Curves, and what has to be said about them."""


def _classes(subject: Subject) -> int:
    return int(subject.definition.classes or 2)


def _probabilities(k: int) -> Line:
    return (X, *[(1 - X) / (k - 1)] * (k - 1))


def _along(definition: Definition, k: int, rest: str = "the others equal") -> Label:
    """The label of an axis along which the first entry varies."""
    if definition.size is None:
        return labels.term(definition.variable)
    return labels.joined(labels.entry(definition.variable, 1), f", {rest}" if k > 2 else "")


def loss(subject: Subject, choices: Choices) -> Traces:
    definition, k = subject.definition, _classes(subject)
    if choices.shapes or (definition.kind is Kind.GENERATOR and k == 2):
        for n, g in enumerate(choices.shapes or [None]):
            result = _margin_loss(subject, g)
            if result.formula is None:
                yield say("No margin loss induces this generator, since it is not symmetric.")
            if result.formula is None or choices.by_class:
                break
            yield from (say("For the margin loss: {}", note) for note in result.notes)
            variant = labels.formula(g, n + 1) if g else None
            trace = _of_one_number(graph_of(result.formula), result.formula.shown, "Margin loss")
            yield trace._replace(variant=variant)
        else:
            return
    if definition.kind is Kind.MARGIN:
        yield _of_one_number(own_graph(definition), definition, "Loss")
    elif definition.kind is not Kind.SCORE or choices.shapes:
        yield from _by_class(subject, choices, k)


def lacks_margin_loss(subject: Subject) -> bool:
    with suppress(BadInput, Undecided):  # its own curve will say so
        if subject.definition.kind is Kind.GENERATOR and _classes(subject) == 2:
            return subject.result("margin").formula is None
    return False


def _margin_loss(subject: Subject, g: Definition | None) -> Result:
    try:
        return subject.result("margin", g=g)
    except BadInput as error:
        raise (BadInput(say("with {}: {}", g, error.message), error.place, error.hint) if g else error) from None


def _of_one_number(graph: Graph, definition: Definition, title: str) -> Trace:
    return Trace(graph, definition, title, labels.term(definition.variable), labels.head(definition))


def _by_class(subject: Subject, choices: Choices, k: int) -> Traces:
    """L(a, y) on the scores that are equal but for the first. They sum to 0, or meet the loss's own equation."""
    line, shown, title = (X * (k - 1) / k, *[-X / k] * (k - 1)), subject.definition, "Loss"
    if shown.kind is Kind.LOSS:
        graphs = [own_graph(shown, _meeting(shown, line), LINE, y) for y in (1, 2)]
    else:
        formula = _of_entropy("loss", subject, choices)
        graphs, shown, title = [graph_of(formula, line, LINE, y) for y in (1, 2)], formula.shown, "Convex loss"
    first, second = (labels.entry(shown.variable, n) for n in (1, 2))
    axis = mathematics(f"{first.text} - {second.text}", f"{first.latex} - {second.latex}".replace("$", ""))
    yield from _labelled(graphs, title, labels.joined(axis, ", the others equal" * (k > 2)), shown, k)


def _meeting(loss: Definition, line: Line) -> Line:
    """The line plus a common shift, if the domain has a linear equation that one can meet."""
    shift = Symbol("@shift")
    domain = restricted(loss, X, tuple(entry + shift for entry in line)).domain
    for gap in (expand(test.lhs - test.rhs) for test in conjuncts(domain) if isinstance(test, Equal)):
        rate = gap.coeff(shift)
        if rate.is_number and rate and not (rest := expand(gap - rate * shift)).has(shift) and rest.is_polynomial(X):
            return tuple(entry - rest / rate for entry in line)
    return line


def _labelled(graphs: list[Graph], title: str, axis: Label, shown: Definition, k: int) -> Traces:
    """With two classes, the second curve is left out if it is the first one mirrored."""
    if k == 2 and graphs[0].agrees(graphs[1].mirrored()):
        yield Trace(graphs[0], shown, title, axis, labels.head(replace(shown, label=Integer(1))))
        return
    for y, graph in enumerate(graphs, 1):
        yield Trace(graph, shown, title, axis, labels.head(shown), labels.equation(shown.label, Integer(y)))


def score(subject: Subject, choices: Choices) -> Traces:
    definition, k = subject.definition, _classes(subject)
    if definition.kind is Kind.SCORE:
        graphs, shown = [own_graph(definition, _probabilities(k), _UNIT, y) for y in (1, 2)], definition
    else:
        formula = _of_entropy("score", subject, choices)
        graphs, shown = [graph_of(formula, _probabilities(k), _UNIT, y) for y in (1, 2)], formula.shown
    yield from _labelled(graphs, "Scoring rule", _along(shown, k), shown, k)


def _is_joint(subject: Subject, choices: Choices) -> bool:
    return choices.joint and subject.definition.kind is Kind.GENERATOR


def entropy_formula(subject: Subject, choices: Choices) -> Formula:
    return formula_of(subject.result("entropy", joint=_is_joint(subject, choices)))


def _of_entropy(verb: str, subject: Subject, choices: Choices) -> Formula:
    """The loss or the scoring rule of the entropy that is drawn."""
    if _is_joint(subject, choices):
        return formula_of(derived(verb, entropy_formula(subject, choices).shown))
    return formula_of(subject.result(verb))


def entropy(subject: Subject, choices: Choices) -> Traces:
    formula, k = entropy_formula(subject, choices), _classes(subject)
    graph = graph_of(formula, _probabilities(k), _UNIT)
    if subject.definition.kind is Kind.GENERATOR and not choices.joint:
        yield say("The entropy reads the generator with the uniform prior.")
    yield Trace(graph, formula.shown, "Entropy", _along(formula.shown, k), labels.head(formula.shown))


def _induced(subject: Subject, choices: Choices) -> Result:
    return subject.result("divergence", prior=choices.prior, joint=choices.joint)


def generator(subject: Subject, choices: Choices) -> Traces:
    shown, k = subject.definition, _classes(subject)
    line = (X, *[Integer(1)] * (k - 2))
    if shown.kind is Kind.GENERATOR:
        graph = own_graph(shown, line, _HALF_LINE)
    else:
        formula = formula_of(result := _induced(subject, choices))
        graph, shown = graph_of(formula, line, _HALF_LINE), formula.shown
        yield from result.notes
    yield Trace(graph, shown, "Generator", _along(_scalar(shown), k, "the others 1"), labels.head(shown))


def _scalar(definition: Definition) -> Definition:
    """For its labels, a vector of one entry is a number."""
    first = definition.arguments[0]
    return replace(definition, arguments=(replace(first, size=None),)) if definition.size == 1 else definition


def function(subject: Subject, choices: Choices) -> Traces:
    yield _of_one_number(own_graph(subject.definition), subject.definition, "Function")


def conjugate_formula(subject: Subject, choices: Choices) -> Formula:
    own = subject.definition.kind in (Kind.GENERATOR, Kind.PLAIN)
    if own or "conjugate" in subject.known:
        return formula_of(subject.result("conjugate"))
    return formula_of(derived("conjugate", formula_of(_induced(subject, choices)).shown))


def conjugate(subject: Subject, choices: Choices) -> Traces:
    formula = conjugate_formula(subject, choices)
    yield _of_one_number(graph_of(formula), formula.shown, "Conjugate")


def psi(subject: Subject, choices: Choices) -> Traces:
    """Psi(b) = f*(-b), for the joint generator that the margin losses are built from."""
    own = subject.definition.kind is Kind.GENERATOR
    star = conjugate_formula(subject if own else replace(subject, known={}), Choices(joint=True))
    graph = graph_of(star, (-X,))
    margin, fixed = subject.result("margin").formula, None
    if margin is not None:
        phi, steps = graph_of(margin), np.array([0.0, 0.3, 1.7])
        fixed = phi.at(0.0)
        if not np.allclose(graph.value(fixed + steps), phi.value(steps)):  # a multiple of u - 1 made it symmetric
            symmetric = formula_of(derived("divergence", margin.shown, joint=True)).shown
            graph = graph_of(star := formula_of(derived("conjugate", symmetric)), (-X,))
    else:
        fixed = _fixed_point(graph)
    axes = mathematics("b"), mathematics("Psi(b) = f*(-b)", r"\Psi(b) = f^*(-b)")
    yield Trace(graph, star.shown, "Psi", *axes, None, fixed)


def _fixed_point(graph: Graph) -> float | None:
    """Psi never rises, so it meets the diagonal at most once. It may jump over it."""
    for reach in 4.0 ** np.arange(8):
        if graph.at(-reach) > -reach and graph.at(reach) < reach:
            x = crossing(lambda b: graph.value(b) - b, -reach, reach).x
            return x if abs(graph.at(x) - x) <= 1e-9 * reach else None
    return None
