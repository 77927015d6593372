"""Cases as a paper sets them: they do not nest, and each row can be read without those above it."""

from collections.abc import Iterator

from sympy import Expr, Integer, Rational

from symfdiv.model.conditions import (
    TRUE,
    And,
    AtLeast,
    AtMost,
    Comparison,
    Condition,
    Greater,
    Less,
    Or,
    Unequal,
    conjuncts,
)
from symfdiv.model.nodes import Cases

Row = tuple[Expr, Condition]


def disjoint_rows(term: Cases) -> list[Row]:
    """The last row is `otherwise`. An indicator stays as it is."""
    rows = list(term.branches if _is_indicator(term) else _flattened(term))
    return [*rows[:-1], (rows[-1][0], TRUE)]


def _is_indicator(term: Cases) -> bool:
    return term.args[::2] == (1, 0)


def _flattened(term: Expr) -> Iterator[Row]:
    if not isinstance(term, Cases) or _is_indicator(term):
        yield term, TRUE
        return
    failed: list[Condition] = []
    for value, condition in term.branches:
        stated = And(*(earlier.negated() for earlier in failed if not _excludes(condition, earlier)), condition)
        yield from ((part, _sharpened(And(stated, own))) for part, own in _flattened(value))
        failed = [earlier for earlier in failed if not _is_within(earlier, condition)] + [condition]


def _sharpened(condition: Condition) -> Condition:
    """`p != 1/2 and p >= 1/2` as `p > 1/2`."""
    parts = list(conjuncts(condition))
    for at, part in enumerate(parts):
        if isinstance(part, AtLeast | AtMost) and Unequal(*part.args) in parts:
            parts[at] = (Greater if isinstance(part, AtLeast) else Less)(*part.args)
            parts[parts.index(Unequal(*part.args))] = TRUE
    return And(*parts)


def _excludes(one: Condition, other: Condition) -> bool:
    """It is evident that they do not both hold. Bounds on opposite sides of one term are taken to be apart."""
    if isinstance(one, Or) or isinstance(other, Or):
        either, rest = (one, other) if isinstance(one, Or) else (other, one)
        return all(_excludes(option, rest) for option in either.args)
    pairs = [(a, b) for a in conjuncts(one) for b in conjuncts(other)]
    return any(_are_apart(a, b) for a, b in pairs if isinstance(a, Comparison) and isinstance(b, Comparison))


def _are_apart(one: Comparison, other: Comparison) -> bool:
    for sign in (1, -1):
        offset = other.lhs - other.rhs - sign * (one.lhs - one.rhs)
        if offset.is_Rational:  # then the two gaps are g and sign*g + offset, and these g show every pair of signs
            turn = -sign * offset
            gaps = [Integer(0), turn, turn / 2, abs(turn) + 1, -abs(turn) - 1]
            return not any(one.holds_for(_sign(g)) and other.holds_for(_sign(sign * g + offset)) for g in gaps)
    return one.lhs == other.lhs and _side(one) * _side(other) == -1


def _is_within(earlier: Condition, later: Condition) -> bool:
    """The later bound takes in the earlier, as on a ladder: y <= a, y <= b, ..."""
    if not (isinstance(earlier, Comparison) and isinstance(later, Comparison)):
        return False
    opposite = later.negated()
    return isinstance(opposite, Comparison) and _are_apart(earlier, opposite)


def _side(comparison: Comparison) -> int:
    """1 for a lower bound, -1 for an upper one, and else 0."""
    return comparison.holds_for(1) - comparison.holds_for(-1)


def _sign(number: Rational) -> int:
    return int(number.p > 0) - int(number.p < 0)
