"""A proof that a claim about a vector is the derived formula, for every length at once.

The two must have the same closed domain, and agree inside it. A formula without jumps is its own limit wherever it has
a value, so that settles the boundary too.
"""

from dataclasses import replace

from sympy import Basic, Expr, Pow, S, log, oo

from symfdiv.convex.vector.closure import is_singular, without_indicator, without_limits
from symfdiv.convex.vector.domains import is_dense, is_implied, natural_domain, weak_form
from symfdiv.convex.vector.setting import Setting, on_cell
from symfdiv.exact.cells import Cell
from symfdiv.exact.indexed import Space, is_zero
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.exact.indexed.identity import guards, sorted_thresholds
from symfdiv.exact.indexed.jumps import tests, zero_powers
from symfdiv.exact.indexed.normal import canonical, sealed
from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import TRUE, And, AtLeast, AtMost, Condition, Equal, Greater, Or, Unequal, conjuncts
from symfdiv.model.definition import Definition
from symfdiv.model.nodes import (
    Abs,
    Cases,
    ForAll,
    Max,
    MaxOver,
    Min,
    MinOver,
    Optimum,
    Root,
    Sorted,
)
from symfdiv.model.result import CANDIDATE, Formula
from symfdiv.model.terms import rebuild, substitute, write_out


def is_proved(formula: Formula, claim: Definition, least: int, cell: Cell) -> bool:
    """On a cell of the parameters, for every k from `least`."""
    shown, typed = (on_cell(replace(definition, least_size=least), cell) for definition in (formula.shown, claim))
    ours, theirs, region = without_indicator(shown), without_indicator(typed), cell.region
    for scalar in ours.arguments[1:]:
        spans = {Setting.of(d, cell).given(d.domain, d.real).span(scalar.symbol) for d in (ours, theirs)}
        if len(spans) > 1:
            return False
        region = region.within(scalar.symbol, *spans.pop())
    setting = Setting.of(ours, cell.within(region))
    fixed = And(*(part for part in conjuncts(theirs.real) if not setting.moves(part)))
    if not cell.within(setting.space.region).holds(write_out(fixed, {}) if ours.length.is_Integer else fixed):
        return False
    cuts = set(conjuncts(theirs.domain)) - set(conjuncts(typed.domain))
    if not _has_same_domain(ours, theirs, setting) or not all(_is_no_jump(cut, ours, setting) for cut in cuts):
        return False
    inside = setting.given(weak_form(ours.domain))
    space, theirs = inside.space, replace(theirs, body=without_limits(theirs.body, inside))
    if sealed(ours.body) == sealed(theirs.body):
        return True
    if theirs.body.has(Root):
        ours = replace(ours, body=substitute(ours.body, sorted_thresholds(ours.body, space)))
    if not canonical(theirs.body, space).atoms(Root) <= canonical(ours.body, space).atoms(Root):
        return False  # nobody has shown that the claim's equation has one solution
    if not any(_may_jump(body, setting) for body in (ours.body, theirs.body)):
        return is_zero(ours.body - theirs.body, space) or _is_other_optimiser(formula, theirs, space, cell)
    if is_singular(ours.body, inside):
        return False  # the claim could jump just where ours has no value to compare
    vectors = tuple(replace(vector, lo=-oo, hi=oo) for vector in space.vectors)
    return is_zero(ours.body - theirs.body, Space(vectors, Setting.of(ours, cell).space.region))


def _may_jump(body: Expr, setting: Setting) -> bool:
    return any(map(setting.moves, (*tests(body), *zero_powers(body))))


def _is_no_jump(cut: Condition, ours: Definition, setting: Setting) -> bool:
    """`f if cut else oo` is not closed, so a strict cut must be along a boundary that the result leaves out too."""
    weak = _plainly(weak_form(cut))
    if weak_form(cut) == cut:
        return True
    strict = [_plainly(weak_form(part)) for part in conjuncts(ours.domain) if weak_form(part) != part]
    return (
        all(is_implied(part, setting.given(*strict)) and not is_implied(part, setting) for part in conjuncts(weak))
        and weak != TRUE
    )


def _is_other_optimiser(formula: Formula, claim: Definition, space: Space, cell: Cell) -> bool:
    if formula.accepts is None or claim.label is None:
        return False
    accepts = on_cell(replace(formula.shown, body=formula.accepts), cell).body
    if isinstance(accepts, Cases) and accepts.args[0] == 1:  # the first way to be accepted is enough
        accepts = Cases(1, accepts.args[1], 0)
    claimed = with_entries(accepts, CANDIDATE, lambda entry: substitute(claim.body, {claim.label: entry.args[1]}))
    return not accepts.has(Sorted, Optimum) and _is_one(canonical(claimed, space), space)


def _has_same_domain(ours: Definition, theirs: Definition, setting: Setting) -> bool:
    """Up to closure."""
    stated = weak_form(And(theirs.domain, theirs.real))
    if guards(theirs.body) <= guards(ours.body):  # so it is real wherever ours is, but for what SymPy has cancelled
        hidden = (part for part in conjuncts(theirs.real) if not _is_visible(part, theirs.body))
        theirs = replace(theirs, real=And(*hidden))
    if not _has_same_closure(ours, theirs, setting):
        return False

    def implies(*conditions: Condition) -> bool:
        known, wanted = (_plainly(write_out(part, {}) if ours.length.is_Integer else part) for part in conditions)
        return all(is_implied(part, setting.given(known)) for part in conjuncts(wanted))

    own = weak_form(ours.domain)
    return implies(own, weak_form(natural_domain(theirs, setting))) and implies(stated, own)


def _has_same_closure(ours: Definition, theirs: Definition, setting: Setting) -> bool:
    """Whether the two have the same strict conditions, or else may both be compared by their weak forms."""
    domains = (natural_domain(definition, setting) for definition in (ours, theirs))
    first, second = ({sealed(part) for part in conjuncts(domain) if weak_form(part) != part} for domain in domains)
    return first == second or (is_dense(ours, setting) and is_dense(theirs, setting))


def _is_one(indicator: Basic, space: Space) -> bool:
    """Whether an indicator is 1, or a condition holds, because its equations are identities."""
    if isinstance(indicator, Cases):
        value, test, otherwise = indicator.args[0], indicator.args[1], indicator.args[-1]
        return len(indicator.args) == 3 and value == 1 and otherwise == 0 and _is_one(test, space)
    if isinstance(indicator, Or):
        return any(_is_one(part, space) for part in indicator.args)
    if isinstance(indicator, And | ForAll):
        return all(_is_one(part, space) for part in indicator.args if isinstance(part, Condition))
    return indicator == 1 or (isinstance(indicator, Equal) and is_zero(indicator.lhs - indicator.rhs, space))


def _plainly(condition: Condition) -> Condition:
    """A bound on a maximum, an absolute value or a root, as bounds on what is inside."""
    if not isinstance(condition, AtLeast | AtMost):
        return rebuild(condition, lambda arg: _plainly(arg) if isinstance(arg, Condition) else arg)
    low, high = condition.args if isinstance(condition, AtMost) else condition.args[::-1]
    if isinstance(low, Max | Abs):
        return And(
            *(
                _plainly(AtMost(part, high))
                for part in (low.args if isinstance(low, Max) else (low.args[0], -low.args[0]))
            )
        )
    if isinstance(high, Min):
        return And(*(_plainly(AtMost(low, part)) for part in high.args))
    for side, kind, other in ((low, MaxOver, high), (high, MinOver, low)):
        if isinstance(side, kind) and side.condition == TRUE and side.variable not in symbols_of(other):
            inner = AtMost(side.body, high) if kind is MaxOver else AtMost(low, side.body)
            return ForAll(side.variable, _plainly(inner), side.size)
    if low.is_Pow and low.exp.is_Rational and not low.exp.is_Integer and low.exp > 0 and high.is_Rational and high > 0:
        return And(AtMost(S.Zero, low.base), AtMost(low.base, high ** (1 / low.exp)))
    return condition


def _is_visible(guard: Condition, body: Expr) -> bool:
    """Whether the guard is that of a logarithm, a root or a quotient that is still in the formula."""
    if isinstance(guard, ForAll | Or):
        return _is_visible(guard.args[1 if isinstance(guard, ForAll) else -1], body)
    if isinstance(guard, And):
        return all(_is_visible(part, body) for part in guard.args)
    if isinstance(guard, Unequal):
        return guard.rhs is S.Zero and guard.lhs in {call.base for call in body.atoms(Pow) if call.exp.is_negative}
    inner = {call.args[0] for call in body.atoms(log, Pow) if isinstance(call, log) or not call.exp.is_Integer}
    return isinstance(guard, Greater | AtLeast) and guard.rhs is S.Zero and guard.lhs in inner
