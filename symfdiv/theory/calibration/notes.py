"""What else a verdict on calibration implies. This work is optional, so it is bounded."""

from contextlib import suppress
from dataclasses import replace
from operator import mul

from sympy import Add, Expr, Integer, Symbol

from symfdiv.convex.agreement import is_spelling
from symfdiv.exact import effort, indexed
from symfdiv.exact.cells import Cell
from symfdiv.exact.indexed import Space
from symfdiv.model.conditions import TRUE, Unequal
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Entry, Max, MaxOver, Min, SumOver
from symfdiv.model.result import Result, Setting
from symfdiv.model.sentence import Sentence, say
from symfdiv.model.status import Status
from symfdiv.model.terms import fresh, substitute, write_out
from symfdiv.theory.binary.entropy import LOSSES, entropy_of
from symfdiv.theory.calibration.costs import Costs, vertices
from symfdiv.theory.calibration.findings import STUCK
from symfdiv.theory.calibration.rules import shape_of, unweighted
from symfdiv.theory.calibration.search import formula_of
from symfdiv.theory.calibration.strictness import Shape, is_strictly_concave
from symfdiv.theory.derivation import Trace
from symfdiv.theory.entropy import entropy
from symfdiv.theory.equivalence import equiv
from symfdiv.theory.multiclass.risks.problem import Problem
from symfdiv.theory.reading import at_setting

_EFFORT = 20000
_MAX_CLASSES = 12
"""Beyond this, a comparison that writes the classes out is too slow for a note."""


def consistency(definition: Definition, p: Symbol, costs: Costs | None) -> Sentence:
    """For a calibrated loss: consistency needs equivalence too (Duchi et al., Theorem 4.17 and Corollary 1)."""
    k: Expr = definition.classes
    name, task = "cost-weighted" if costs else "zero-one", "for learning a quantizer and a classifier together"
    if costs and set.intersection(*(set(costs.best(vertex)) for vertex in vertices(costs.k))):
        return say("One decision is always best, so no quantizer matters, and it is consistent {}.", task)
    found = Result(Status.UNDECIDED)
    if not k.is_Integer or k <= _MAX_CLASSES:
        with suppress(*STUCK), effort.at_most(_EFFORT):
            found = equiv(definition, _least_cost(definition, p, costs))
    if found.witness:
        template = "It is calibrated but not equivalent to the {} loss{}, so it need not be consistent {}."
        return say(template, name, at_setting(found.witness.parameters), task)
    if found.status is not Status.PROVED:
        return say("Whether it is consistent {} is left open: that needs equivalence to the {} loss.", task, name)
    bound = say("a concave function of its regret that vanishes at 0")
    if _is_weighted_hinge(definition, costs):
        bound = say("{} times its regret", 1 + 1 / k)
    template = "It is calibrated and equivalent to the {} loss, so it is consistent {}: the {} regret is at most {}."
    return say(template, name, task, name, bound)


def _least_cost(like: Definition, p: Symbol, costs: Costs | None) -> Definition:
    """The entropy of the cost-weighted loss."""
    head = like.head(Kind.ENTROPY, "H", Argument(p, like.classes, probability=True))
    if costs:
        return replace(head, body=Min(*costs.expected(tuple(Entry(p, y + 1) for y in range(costs.k)))))
    i = fresh("i j l", like.symbols | {p})
    return replace(head, body=1 - MaxOver(i, Entry(p, i), TRUE, like.classes))


def _is_weighted_hinge(loss: Definition, costs: Costs | None) -> bool:
    a, y = loss.variable, loss.label
    if loss.kind is Kind.MARGIN:
        return costs is None and is_spelling(loss, Max(0, 1 - a), [a], TRUE, Cell())
    if loss.kind is not Kind.LOSS or (space := Space.of(loss)).vectors[0].total != 0:
        return False
    if costs is None:
        j = fresh("j l m", loss.symbols)
        return indexed.is_zero(loss.body - SumOver(j, Max(0, 1 + Entry(a, j)), Unequal(j, y), loss.size), space)
    hinges = [Max(0, 1 + Entry(a, j + 1)) for j in range(costs.k)]
    return all(
        indexed.is_zero(write_out(substitute(loss.body, {y: Integer(n)}), {}) - Add(*map(mul, row, hinges)), space)
        for n, row in enumerate(costs.rows, 1)
    )


def recovery(definition: Definition, p: Symbol, setting: Setting) -> tuple[Sentence, ...]:
    """For a loss that is not calibrated. If H is strictly concave, no scores are best for two values of p."""
    template = "The link can be inverted{}, since the entropy is strictly concave. So it is consistent to recover the "
    template += "class probabilities from the scores, and to take the best decision for those."
    with suppress(*STUCK), effort.at_most(_EFFORT):
        if _is_strict(definition, p):
            return (say(template, at_setting(setting)),)
    return ()


def _is_strict(definition: Definition, p: Symbol) -> bool:
    if definition.classes == 2:
        with suppress(Undecided):
            return is_strictly_concave(entropy_of(definition, p, Cell(), Trace()))
    if definition.kind in LOSSES:
        found = unweighted(Problem.of(definition, p, Cell()))
        shape = found and shape_of(found[1])
        return bool(shape and shape.is_strict())
    formula = formula_of(entropy, definition)
    if formula is None or formula.shown.domain != TRUE:
        return False
    return bool(Shape(Problem.of(formula.shown, formula.shown.variable, Cell()), formula.shown.body).is_strict())
