"""Each sort of exported function, from its exact formula to formulas for floating point, one for each case."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from sympy import Basic, Expr, Integer, S, Symbol, Tuple, cancel, exp, oo

from symfdiv.convex.reading import EmptyDomain, profile_of
from symfdiv.convex.trees import as_condition
from symfdiv.convex.writing import total_of
from symfdiv.exact.cells import Cell, by_cases, leaves
from symfdiv.exact.region import Region, symbols_of
from symfdiv.model.conditions import (
    FALSE,
    TRUE,
    And,
    AtLeast,
    AtMost,
    Comparison,
    Condition,
    Equal,
    Greater,
    Less,
    Or,
    Unequal,
    conjuncts,
)
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Cases, Entry, ForAll, Given, K, Optimum, Reduction, Sorted, SumOver
from symfdiv.model.terms import rebuild, substitute
from symfdiv.theory.floating import nodes, odds, shifts, sums, thresholds
from symfdiv.theory.floating.lowering import Lowering
from symfdiv.theory.floating.nodes import subterms
from symfdiv.theory.floating.scalar import Use
from symfdiv.theory.floating.setting import LABEL, Setting, index, indexed

ARGUMENT = Symbol("<argument>")
_LINE, _UNIT = (-oo, oo), (S.Zero, S.One)
_WHOLE_LINE = Use(infinities=_LINE)
_WEAKER = {Less: AtMost, Greater: AtLeast}


class Role(Enum):
    POINTWISE = auto()
    """A number for each number."""
    ROW = auto()
    """A number for each vector."""
    LOSS = auto()
    """A number for each vector of scores, which may be masked, and label."""
    SCORE = auto()
    """A number for each vector of probabilities and label."""
    OPTIMUM = auto()
    """The scores minus their maximum, the conjugate of minus an entropy at those, and the maximiser."""


@dataclass(frozen=True)
class Case:
    condition: Condition
    values: tuple[Expr, ...]
    delicate: bool
    """Whether float32 alone would lose more than a few units of rounding."""
    sample: Mapping[Symbol, Expr]
    """Values of the parameters at which it applies."""


@dataclass(frozen=True)
class Routine:
    role: Role
    cases: tuple[Case, ...]
    """The first whose condition holds applies. The formulas are in `ARGUMENT`, `LABEL`, k and the parameters."""
    size: Expr | None = None
    centred: bool = False
    """Whether a constant is added to each row of scores, so that it meets the loss's constraint."""
    has_limits: bool = True
    """Whether a score of -oo, or a probability of 0, gives the formula's limit. If not, it gives NaN."""

    @property
    def is_sparse(self) -> bool:
        """Whether an optimum is the same without the classes of probability 0, which have the lowest scores."""
        return self.role is Role.OPTIMUM and all(_ignores_zeros(*case.values) for case in self.cases)


def _ignores_zeros(conjugate: Expr, maximiser: Expr) -> bool:
    """Whether the classes enter only by the terms of a `PowerSum`, and by nothing where those are 0."""
    terms = list(subterms(Tuple(conjugate, maximiser), stop=(nodes.PowerBase, nodes.PowerRate, nodes.PowerShift)))
    zeros = {term: S.Zero for term in terms if isinstance(term, nodes.PowerBase | nodes.PowerRate)}
    zeros |= {term: S.Zero for term in terms if isinstance(term, nodes.Held) and term.args[0].xreplace(zeros) == 0}
    totals = [term for term in terms if isinstance(term, Reduction)]
    if any(isinstance(term, Entry | Sorted | Given | Cases) for term in terms):
        return False
    is_plain = all(isinstance(total, SumOver) and total.condition == TRUE for total in totals)
    return is_plain and all(body.xreplace(zeros) == 0 for body in (maximiser, *(total.body for total in totals)))


class Outcome(NamedTuple):
    values: tuple[Expr, ...]
    delicate: bool


def cases_of(head: Definition, work: Callable[[Cell], Outcome]) -> tuple[Case, ...]:
    """The work on every cell of the parameters. Cells that get the same formulas are one case."""
    # A bound on k alone is left to the code's own check: the work is done for every k.
    assumptions = And(*(part for part in conjuncts(head.assumptions) if symbols_of(part) != {K}))

    def attempt(cell: Cell) -> Outcome | None:
        try:
            return work(cell) if cell.holds(assumptions) else None
        except EmptyDomain:
            return None

    sized = head.size is not None and K in symbols_of(head.size)
    tree = by_cases(attempt, head.parameters, Cell(Region(((K, Integer(head.least_size - 1), oo),) if sized else ())))
    found = [(leaf.outcome, leaf.cell) for leaf in leaves(tree) if leaf.outcome]

    def case(values: tuple[Expr, ...]) -> Case:
        own = [(outcome, cell) for outcome, cell in found if outcome.values == values]
        condition = as_condition(tree, lambda leaf: leaf.outcome and (TRUE if leaf.outcome.values == values else FALSE))
        return Case(condition or FALSE, values, any(outcome.delicate for outcome, _ in own), own[0][1].sample(0))

    return tuple(map(case, dict.fromkeys(outcome.values for outcome, _ in found)))


def require_formula(*terms: Basic) -> None:
    if any(term.has(Optimum) for term in terms):
        raise Undecided("it has only a variational form")


def pointwise(head: Definition, total: Expr | None, of_log: bool = False) -> Routine:
    """A function of one number. Without a total formula, the head is a definition as it was typed."""
    require_formula(head.body, total or S.Zero)

    def work(cell: Cell) -> Outcome:
        setting = Setting(cell, ARGUMENT, None)
        whole = total_of(profile_of(head, cell)) if total is None else total
        if head.arguments[0].probability:
            whole = Cases(-oo, Less(head.variable, 0), whole, AtMost(head.variable, 1), -oo)
        put = {head.variable: exp(ARGUMENT) if of_log else ARGUMENT}
        value, spelling = (setting.resolved(substitute(part, put)) for part in (whole, head.body))
        value = indexed(Lowering(setting).function(value, ARGUMENT, _WHOLE_LINE, spelling))
        return Outcome((value,), setting.delicate)

    return Routine(Role.POINTWISE, cases_of(head, work))


def of_rows(head: Definition, total: Callable[[Cell], Expr], of_log: bool = False) -> Routine:
    """A function of a vector. `total` gives its formula on a cell of the parameters."""
    bounds = _UNIT if head.arguments[0].probability else _LINE

    def work(cell: Cell) -> Outcome:
        require_formula(whole := total(cell))
        setting = Setting(cell, ARGUMENT, head.size, *bounds)
        value = setting.resolved(substitute(whole, {head.variable: ARGUMENT}))
        value = _finished(_with_entries(value, exp) if of_log else value, setting)
        # A sum must meet its equation to the argument's own precision, which a wider dtype would hide.
        tests_a_sum = any(isinstance(node, Equal) and node.has(SumOver) for node in subterms(value))
        return Outcome((value,), setting.delicate and not tests_a_sum)

    return Routine(Role.ROW, cases_of(head, work), head.size)


def _with_entries(term: Basic, change: Callable[[Expr], Expr]) -> Basic:
    """The term at a vector whose entries are an increasing function of the argument's."""
    if isinstance(term, Entry | Sorted):
        return change(term)
    return rebuild(term, lambda arg: _with_entries(arg, change))


def _finished(value: Expr, setting: Setting, scores: Expr = ARGUMENT) -> Expr:
    value = sums.in_log_space(shifts.with_thresholds(value, setting), setting)
    value = odds.in_log_odds(value, setting, scores)
    value = indexed(shifts.shifted(indexed(sums.with_label_apart(value, setting)), setting, scores))
    value = thresholds.conditioned(value, setting, nodes.Vector(nodes.SHIFTED, scores))
    return lowered(shifts.with_own_shifts(value, setting, scores), setting)


def lowered(value: Expr, setting: Setting) -> Expr:
    value = sums.without_zero_times_infinity(indexed(sums.rescaled(indexed(value), setting)), setting)
    return indexed(Lowering(setting).lowered(value))


def typed_loss(loss: Definition, of_logits: bool = False) -> Routine:
    """L(a, y) or S(q, y) as its author typed it; or the latter at q = softmax(a)."""
    require_formula(loss.body)
    takes_scores = loss.kind is Kind.LOSS or of_logits
    names = {loss.variable: ARGUMENT, loss.label: LABEL}
    centred = False

    def work(cell: Cell) -> Outcome:
        nonlocal centred
        setting = Setting(cell, ARGUMENT, loss.size, *(_LINE if takes_scores else _UNIT), takes_scores)
        body, domain, real = (setting.resolved(substitute(part, names)) for part in (loss.body, loss.domain, loss.real))
        scores, tests = ARGUMENT, list(conjuncts(domain))
        for test in tests if loss.kind is Kind.LOSS else ():
            if (moved := _meeting(test, setting)) is not None:
                scores, centred, setting.delicate = moved, True, True
                tests.remove(test)
                break
        simplex = Setting(cell, ARGUMENT, loss.size, *(_UNIT if loss.kind is Kind.SCORE else _LINE))
        tests += [_closed(test) for test in conjuncts(real) if loss.kind is Kind.LOSS]
        value = substitute(Cases(body, And(*(t for t in tests if not _is_evident(t, simplex))), oo), {ARGUMENT: scores})
        if of_logits:
            j = index(1, loss.size)
            total = nodes.LogSumExp(j, Entry(ARGUMENT, j), TRUE, loss.size)
            value = indexed(_with_entries(value, lambda entry: exp(entry - total)))
        return Outcome((_finished(value, setting, scores),), setting.delicate)

    cases = cases_of(loss, work)
    return Routine(Role.LOSS if takes_scores else Role.SCORE, cases, loss.size, centred)


def _meeting(test: Condition, setting: Setting) -> Expr | None:
    """The scores plus the constant that makes a linear equation hold, if there is one."""
    if not isinstance(test, Equal) or LABEL in symbols_of(test):
        return None
    gap = test.lhs - test.rhs
    if not (rate := shifts.drift(gap, setting, {ARGUMENT: S.One})) or not setting.side(rate):
        return None
    j, centred = index(1, setting.size), nodes.Vector(nodes.CENTRED, ARGUMENT, S.Zero)
    total = SumOver(j, Entry(ARGUMENT, j), TRUE, setting.size)
    if not setting.moves(level := cancel(setting.size * -substitute(gap, {total: S.Zero}) / rate)):
        return nodes.Vector(nodes.CENTRED, ARGUMENT, level)
    return nodes.Vector(nodes.MOVED, centred, -substitute(gap, {ARGUMENT: nodes.Vector(nodes.FINITE, centred)}) / rate)


def _closed(test: Condition) -> Condition:
    """The condition with its boundary, on which the formula's limit stands."""
    if isinstance(test, Unequal):
        return TRUE
    if isinstance(test, Comparison):
        return _WEAKER.get(type(test), type(test))(*test.args)
    if isinstance(test, ForAll):
        return ForAll(test.args[0], _closed(test.args[1]), test.args[2])
    return test.func(*map(_closed, test.args))


def _is_evident(test: Condition, setting: Setting) -> bool:
    if isinstance(test, ForAll):
        return _is_evident(test.args[1], setting)
    if isinstance(test, And | Or):
        return (all if isinstance(test, And) else any)(_is_evident(part, setting) for part in test.args)
    return isinstance(test, Comparison) and setting.decides(test)
