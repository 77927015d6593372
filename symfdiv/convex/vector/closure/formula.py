"""A formula that is right inside its domain, made right by substitution on the boundary as well.

A closed convex function's value on the boundary is its limit along a segment to an inner point. Limits pass through
sums, products and continuous functions, so each term gets its own. Where no limit is found the term stays as typed, so
it has no value there, and never a wrong one. Nor has a point that is not proved to be on the boundary.
"""

from dataclasses import dataclass, replace
from functools import lru_cache

import sympy
from sympy import Add, Basic, Expr, Mul, S, log, oo

from symfdiv.convex.vector.closure.limits import Limits, is_positive, is_singular
from symfdiv.convex.vector.domains import has_inner_point, is_dense, natural_domain, weak_form
from symfdiv.convex.vector.setting import Setting, real_on_cell
from symfdiv.convex.writing import Written
from symfdiv.exact.cells import Cell
from symfdiv.exact.indexed import Space, is_nonnegative, known_sign, normalised
from symfdiv.exact.indexed.gradient import nudged
from symfdiv.exact.indexed.jumps import tests, within
from symfdiv.exact.indexed.normal import cancelled
from symfdiv.exact.indexed.space import stand_in
from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import (
    TRUE,
    And,
    Comparison,
    Condition,
    Equal,
    Greater,
    Unequal,
)
from symfdiv.model.definition import Definition
from symfdiv.model.nodes import (
    Abs,
    Binder,
    Cases,
    Entry,
    Extremum,
    ForAll,
    Max,
    MaxOver,
    Node,
    Reduction,
    Root,
    Sorted,
    SumOver,
)
from symfdiv.model.terms import fresh, rebuild, substitute, write_out

_MAX_WRITTEN = 4


def closed(definition: Definition, cell: Cell) -> Written:
    """The body; the natural domain, without the ambient set; and the total function on the ambient set."""
    definition = without_indicator(real_on_cell(definition, cell))
    setting = Setting.of(definition, cell)
    domain = natural_domain(definition, setting)
    closure = Closure(setting.given(definition.domain, definition.real))
    inside = closure.condition(weak_form(domain))
    body = total = definition.body
    if definition.label is None and any(map(setting.moves, tests(body))):
        body = total = interior(body, closure.setting)
        has_joint_test = any(_is_joint(test, setting) for test in tests(body))
        if definition.arguments[0].probability and domain == TRUE and has_joint_test:
            p, k, i = definition.variable, definition.length, fresh("i j l", definition.symbols)
            inward = nudged(body, p, k, lambda at: 1 / k - Entry(p, at))
            total = Cases(body, ForAll(i, Greater(Entry(p, i), 0), k), inward)
    total = closure.of(total) if is_dense(definition, setting) else Cases(closure.of(total), domain, S.NaN)
    return Written(_counted(body), domain, Cases(total, inside, definition.outside))


@lru_cache(maxsize=50)
def with_limits(definition: Definition) -> Expr:
    """The body of a definition without parameters, with each term's limits on the boundary, and every case kept."""
    return Closure(Setting.of(definition, Cell()).given(definition.domain, definition.real)).of(definition.body)


def _counted(term: Basic) -> Basic:
    """sum_i(1) as k."""
    term = rebuild(term, _counted)
    is_constant = isinstance(term, SumOver) and term.condition == TRUE and term.variable not in symbols_of(term.body)
    return term.size * term.body if is_constant else term


def interior(body: Expr, setting: Setting) -> Expr:
    """The formula without the cases and filters that only set values on the boundary."""
    if not has_inner_point(setting):
        return body
    body = within(body, setting.space)
    if not any(map(setting.moves, tests(body))):
        return body
    inner = normalised(body, setting.space)
    return body if any(map(setting.moves, tests(inner))) else inner


def without_limits(term: Basic, setting: Setting) -> Basic:
    """The term without the filters and cases that only spell out its limit at a zero entry, as in 0 log 0 = 0."""
    term = rebuild(term, lambda arg: without_limits(arg, setting))
    if isinstance(term, SumOver):
        value, test, otherwise = term.body, term.condition, S.Zero
    elif isinstance(term, Cases) and len(term.args) == 3:
        value, test, otherwise = term.args
    else:
        return term
    if not isinstance(test, Greater | Unequal) or test.rhs != 0 or value.atoms(Entry, Sorted) != {test.lhs}:
        return term
    if setting.space.bounds(test.lhs)[0] != 0 or value.has(Reduction) or any(map(setting.moves, tests(value))):
        return term
    if substitute(Closure(setting).of(value), {test.lhs: S.Zero}) != otherwise:
        return term
    return SumOver(term.variable, value, TRUE, term.size) if isinstance(term, SumOver) else value


def _is_joint(test: Basic, setting: Setting) -> bool:
    """Whether it is about several entries, so that their bounds do not show if it is tied along the boundary."""
    return setting.moves(test) and (test.has(Reduction) or len(test.atoms(Entry)) > 1)


def without_indicator(definition: Definition) -> Definition:
    """`f if c else oo` has the domain c."""
    body = definition.body
    if isinstance(body, Cases) and len(body.args) == 3 and definition.outside in body.args:
        first, test, second = body.args
        value, test = (first, test) if second == definition.outside else (second, test.negated())
        return replace(definition, body=value, domain=And(definition.domain, test))
    return definition


@dataclass(frozen=True)
class Closure:
    setting: Setting

    def condition(self, condition: Condition) -> Condition:
        if isinstance(condition, ForAll):
            inner = Closure(self.setting.under(condition))
            return ForAll(condition.args[0], inner.condition(condition.args[1]), condition.args[2])
        if not isinstance(condition, Comparison):
            return rebuild(condition, self.condition)
        if not is_singular(condition, self.setting):
            return condition
        return condition.func(self.of(condition.lhs - condition.rhs), 0)

    def of(self, term: Expr) -> Expr:
        """The term's limit from inside, at every point of the closed domain."""
        if not is_singular(term, self.setting):
            return term
        if isinstance(term, Reduction):
            return term.func(term.variable, Closure(self.setting.under(term)).of(term.body), *term.args[2:])
        if isinstance(term, Cases | Extremum | Abs):
            return rebuild(term, lambda arg: self.of(arg) if isinstance(arg, Expr) else self.condition(arg))
        if isinstance(term, Binder):
            return term
        if term.is_Add:
            return self._of_sum(term)
        weight, rest = self.setting.apart(term, Mul)
        if rest.is_Add or isinstance(rest, Node):
            return weight * self.of(rest)
        if term.has(Root):
            return term
        if (largest := self._of_log_sum_exp(rest)) is not None:
            return weight * largest
        limit = Limits(self.setting, self.of, term)
        if limit.is_complete:
            return limit.total
        for factor in Mul.make_args(rest) if rest.is_Mul else ():
            if factor.is_Add and is_singular(factor, self.setting):
                return self.of(Add(*(term / factor * part for part in factor.args)))
            if isinstance(factor, SumOver) and self._splits(factor) and factor.variable not in symbols_of(term):
                return self.of(SumOver(factor.variable, term / factor * factor.body, *factor.args[2:]))
        return self._written_out(term) or limit.total

    def _splits(self, total: SumOver) -> bool:
        """Whether its terms have better limits apart: some are infinite, or they cannot cancel."""
        return is_singular(total, self.setting) or is_nonnegative(total, self.setting.space)

    def _of_log_sum_exp(self, term: Expr) -> Expr | None:
        """s log(sum of exp(z/s)) tends to the largest z."""
        calls = [factor for factor in Mul.make_args(term) if isinstance(factor, log)]
        scale = term / calls[0] if len(calls) == 1 else term
        if not self.setting.is_affine(scale) or self.setting.span(scale)[0] != 0:
            return None

        def largest(part: Expr) -> Expr:
            weight, rest = self.setting.apart(part, Mul)
            if not is_positive(weight, self.setting):
                return S.NaN
            if rest.is_Add:
                return Max(*map(largest, rest.args))
            if isinstance(rest, SumOver):
                return MaxOver(rest.variable, largest(rest.body), *rest.args[2:])
            powers = [factor.args[0] if isinstance(factor, sympy.exp) else S.NaN for factor in Mul.make_args(rest)]
            return S.Zero if rest == 1 else cancelled(scale * Add(*powers), self.setting.space)

        top = largest(calls[0].args[0])
        return None if top.has(S.NaN) or is_singular(top, self.setting) else Cases(top, Equal(scale, 0), term)

    def _of_sum(self, term: Expr) -> Expr:
        parts = {part: self.of(part) for part in term.args}
        endless = [part for part, total in parts.items() if total.has(oo, -oo)]
        if len(endless) < 2 or {_sides(parts[part], self.setting.space) for part in endless} in ({1}, {-1}):
            return Add(*parts.values())
        plain = Add(*(part for part in parts if not is_singular(part, self.setting)))
        if (whole := self._written_out(term - plain)) is not None:
            return whole + plain
        poles = Add(*(parts[part] for part in endless if not part.has(sympy.Function)))
        if all(not part.has(sympy.Function) or _is_logarithmic(part, self.setting) for part in endless):
            return Cases(poles, Equal(Abs(poles), oo), Add(*parts.values()))  # a pole outgrows logarithms
        return Add(*parts.values())

    def _written_out(self, term: Expr) -> Expr | None:
        """The limit in the entries themselves, if there are few."""
        if term.has(Root) or any(
            not part.size.is_Integer or part.size > _MAX_WRITTEN for part in term.atoms(Reduction)
        ):
            return None
        limit = Limits(self.setting, self.of, write_out(term, {}), by_entries=True)
        return limit.total if limit.is_complete else None


def _sides(total: Expr, space: Space) -> int:
    """The sign of the infinities that a closed term may take; 0 if that is not evident."""
    if total.is_Mul:
        endless = [factor for factor in total.args if factor.has(oo, -oo)]
        return (known_sign(total / endless[0], space) or 0) * _sides(endless[0], space) if len(endless) == 1 else 0
    if isinstance(total, SumOver | Cases) or total.is_Add:
        values = (total.body,) if isinstance(total, SumOver) else total.args[:: 1 if total.is_Add else 2]
        found = {_sides(value, space) for value in values if value.has(oo, -oo)}
        return found.pop() if len(found) == 1 else 0
    return (total is oo) - (total is -oo)


def _is_logarithmic(term: Expr, setting: Setting) -> bool:
    calls = {call: stand_in(call) for call in term.atoms(log) if not call.args[0].has(sympy.Function)}
    return not is_singular(term.xreplace(calls), setting) and not term.has(sympy.exp)
