"""A loss of ordered classes that judges each event `y <= m` by one binary loss, with a weight for each cut m < k.

The binary decision is the predicted probability of the event, or else the cut's own score. Authors also number the
cuts from 2, with the events `y < m`. Either way one index of a sum over all classes is idle: its event is not in doubt.
"""

from dataclasses import dataclass

from sympy import Add, Basic, Expr, Integer, S, Symbol, Tuple, factor_terms, oo, sign

from symfdiv.convex.vector.domains import holds_inside
from symfdiv.exact.indexed import Space, known_sign
from symfdiv.exact.indexed.normal import NOT_REAL
from symfdiv.exact.region import EVERYWHERE, symbols_of
from symfdiv.model.conditions import FALSE, TRUE, And, AtMost, Comparison, Condition, Equal, Greater, Or, conjuncts
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.nodes import Binder, Cases, Entry, ForAll, K, SumOver
from symfdiv.model.terms import rebuild, substitute

CUT, SCORE, BELOW, ABOVE = (Symbol(f"#{name}") for name in ("cut", "score", "below", "above"))
"""The index of the cut, its score, and the predicted probabilities on each side of it."""
Range = tuple[Expr, Expr, Expr]
"""An expression in the indices, with its least and greatest value."""


@dataclass(frozen=True)
class Cuts:
    shift: int
    """The index of the cut after class m is m + shift."""
    weight: Expr
    """It is positive."""
    losses: tuple[Expr, Expr]
    """For a label below the cut, and for one above."""
    real: tuple[Condition, Condition]
    idle: Expr
    """The term of the idle index."""


def cuts_of(loss: Definition) -> Cuts | None:
    if loss.domain != TRUE or (summand := _summand(loss)) is None:
        return None
    return _cuts(loss, summand, 0) or _cuts(loss, summand, 1)


def _summand(loss: Definition) -> Tuple | None:
    """The term of one index, and where it is real."""
    terms, guards, sizes = [], [], (loss.length, loss.length - 1)
    if not all(entry.args[1].is_Symbol for entry in loss.body.atoms(Entry)):
        return None
    for term in Add.make_args(loss.body):
        scale, total = term.as_independent(loss.variable, loss.label, as_Add=False)
        if not isinstance(total, SumOver) or total.size not in sizes:
            return None
        body, condition = substitute(Tuple(total.body, total.condition), {total.variable: CUT})
        terms.append(Cases(scale * body, And(AtMost(CUT, total.size), condition), 0))
    for guard in conjuncts(loss.real):
        if isinstance(guard, ForAll):
            guard = Or(Greater(CUT, guard.args[2]), substitute(guard.args[1], {guard.args[0]: CUT}))
        guards.append(guard)
    return Tuple(Add(*terms), And(*guards))


def _cuts(loss: Definition, summand: Tuple, shift: int) -> Cuts | None:
    k = loss.length
    regular = _Place(
        loss, shift, ((CUT, S(1 + shift), k - 1 + shift if k.is_Integer else oo), (CUT - k, -oo, shift - 1))
    )
    (yes, if_yes), (no, if_no) = (regular.at(summand, is_below) for is_below in (True, False))
    space = Space.over(region=EVERYWHERE.within(K, S.One, oo).within(CUT, S(shift), k + shift))
    weight = (
        factor_terms(yes).as_independent(SCORE, BELOW, ABOVE, as_Add=False)[0].as_independent(CUT, K, as_Add=False)[1]
    )
    weight *= known_sign(weight, space) or 0
    if weight == 0:
        return None
    losses = factor_terms(yes) / weight, factor_terms(no) / weight
    real = [And(*(part for part in conjuncts(guard) if not holds_inside(part, space))) for guard in (if_yes, if_no)]
    parts, idle = Tuple(*losses, *real), _idle(loss, summand, shift)
    if idle is None or symbols_of(parts) & {CUT, K, loss.variable, loss.label} or parts.has(Binder):
        return None
    return Cuts(shift, weight, losses, (real[0], real[1]), idle)


def _idle(loss: Definition, summand: Tuple, shift: int) -> Expr | None:
    """The event y <= k is certain, and y < 1 is impossible."""
    index = S.One if shift else loss.length
    ranges = ((CUT - index, S.Zero, S.Zero), (CUT - loss.length, -oo, -S.One) if shift else (CUT, S(2), oo))
    term = _Place(loss, shift, ranges).at(summand, is_below=not shift)
    value, real = substitute(term, {CUT: index, BELOW: Integer(1 - shift), ABOVE: Integer(shift)})
    is_plain = not symbols_of(value) & {loss.variable, loss.label} and not value.has(Binder, *NOT_REAL)
    return value if real == TRUE and is_plain else None


@dataclass(frozen=True)
class _Place:
    """Some indices of cuts, with the ranges that are known for them."""

    loss: Definition
    shift: int
    ranges: tuple[Range, ...]

    def at(self, term: Basic, is_below: bool) -> Basic:
        """The term for a label on one side of the cut."""
        loss = self.loss
        if isinstance(term, Comparison) and (truth := self._truth(term, loss.label, is_below)) is not None:
            return truth
        if term == Entry(loss.variable, CUT) and loss.kind is Kind.LOSS:
            return SCORE
        if isinstance(term, SumOver) and term.size == loss.length:
            sides = tuple(self._truth(term.condition, term.variable, side) for side in (True, False))
            if set(sides) == {TRUE, FALSE}:
                return self._mass(term, sides[0] == TRUE, is_below)
        return term if isinstance(term, Binder) else rebuild(term, lambda arg: self.at(arg, is_below))

    def _mass(self, total: SumOver, runs_below: bool, is_below: bool) -> Expr:
        """A sum over one side of the cut of predicted probabilities and indicators of the label."""
        loss, j = self.loss, total.variable
        has_label = Integer(runs_below == is_below)
        masses = {Cases(1, Equal(*sides), 0): has_label for sides in ((j, loss.label), (loss.label, j))}
        if loss.kind is Kind.SCORE:
            masses[Entry(loss.variable, j)] = BELOW if runs_below else ABOVE
        terms = [term.as_coeff_Mul() for term in Add.make_args(total.body)]
        return Add(*(c * masses[part] for c, part in terms)) if all(part in masses for _, part in terms) else total

    def _truth(self, test: Condition, index: Expr, is_below: bool) -> Condition | None:
        """That of a test on whole numbers, if it is the same for every class `index` on that side."""
        side = (index - CUT, -oo, S(-self.shift)) if is_below else (index - CUT, S(1 - self.shift), oo)
        for known, lo, hi in (side, *self.ranges) if isinstance(test, Comparison) else ():
            for sense in (1, -1):
                if (offset := test.lhs - test.rhs - sense * known).is_Rational:
                    first, last = sorted(int(sign(sense * end + offset)) for end in (lo, hi))
                    outcomes = {test.holds_for(order) for order in range(first, last + 1)}
                    if len(outcomes) == 1:
                        return TRUE if outcomes.pop() else FALSE
        return None
