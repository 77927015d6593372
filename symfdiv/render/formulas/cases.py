"""Cases as a paper sets them: they do not nest, each row can be read alone, and a gap between them is stated."""

from collections.abc import Iterator

from sympy import Expr, Integer, Pow, Rational, log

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
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.nodes import Cases

Row = tuple[Expr, Condition]
_MOST_ROWS = 12
"""Rows are compared with each other only up to this many, so that a long table prints quickly."""


def disjoint_rows(term: Cases) -> list[Row]:
    """The last row is `otherwise`. An indicator stays as it is."""
    rows = list(term.branches if _is_indicator(term) else _flattened(term))
    return [*rows[:-1], (rows[-1][0], TRUE)]


def coverage(definition: Definition) -> list[Condition]:
    """That some case applies, if the typed cases may leave a gap. The body alone ends in a plain `else`."""
    body, x = definition.body, definition.variable
    if not isinstance(body, Cases) or len(body.args) > 2 * _MOST_ROWS:
        return []
    tests = {option for test in body.args[1::2] for option in _options(test)}
    roots = (power for power in body.atoms(Pow) if not (power.exp.is_Integer and power.exp > 0))
    guarded = {term.args[0] for term in (*body.atoms(log), *roots)}
    known = list(conjuncts(definition.domain))
    known += [AtLeast(x, 0)] if definition.kind is Kind.GENERATOR or definition.arguments[0].probability else []
    known += [AtMost(x, 1)] if definition.arguments[0].probability else []

    def leaves_gap(guard: Or) -> bool:
        last = guard.args[-1]
        if isinstance(last, Unequal) or (isinstance(last, Comparison) and last.rhs == 0 and last.lhs in guarded):
            return False  # it only says where the last formula is real
        return tests < set(guard.args) and x in last.free_symbols and _can_all_fail(guard.args, And(*known))

    return [guard for guard in conjuncts(definition.real) if isinstance(guard, Or) and leaves_gap(guard)]


def _options(condition: Condition) -> tuple[Condition, ...]:
    return condition.args if isinstance(condition, Or) else (condition,)


def _can_all_fail(options: tuple[Condition, ...], known: Condition) -> bool:
    """Not evidently impossible, given what is known."""
    if not options:
        return True
    ways = (way for way in _options(options[0].negated()) if not _excludes(way, known))
    return any(_can_all_fail(options[1:], And(known, way)) for way in ways)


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
        failed = [earlier for earlier in failed[-_MOST_ROWS:] if not _is_within(earlier, condition)] + [condition]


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
        return all(_excludes(a, b) for a in _options(one) for b in _options(other))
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
