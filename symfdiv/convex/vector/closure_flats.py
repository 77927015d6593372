"""The closure of g > 0 is not g >= 0 if g vanishes on an open set, as max(0, x_1) does."""

from sympy import Basic, Expr, Mul, S, preorder_traversal

from symfdiv.model.conditions import TRUE, Comparison
from symfdiv.model.nodes import Abs, Cases, Entry, Extremum, ForAll, MaxOver, MinOver, Sign, Sorted, SumOver
from symfdiv.model.terms import substitute

_MAX_BRANCHES = 200


def may_be_flat(gap: Expr) -> bool:
    """Whether some choice among the branches of its kinks and jumps leaves 0, or there are too many to try."""
    gap = gap.replace(lambda part: isinstance(part, SumOver), _with_own_term)
    pending = [gap] if gap.has(Entry, Sorted) else []
    for _ in range(_MAX_BRANCHES):
        if not pending:
            return False
        term = pending.pop()
        kink = next((part for part in preorder_traversal(term) if _branches(part, term)), None)
        if kink is not None:
            pending += [term.xreplace({kink: branch}) for branch in _branches(kink, term)]
        elif term is not gap and _is_zero(term):
            return True
    return bool(pending)


def may_only_touch(excess: Expr) -> bool:
    """Whether excess > 0 may fail all around a zero of it, as for -sum_i x_i^2 or x_1 x_2^2."""
    factors = [factor for factor in Mul.make_args(excess) if factor.has(Entry, Sorted)]
    squares = [factor for factor in factors if _is_square(factor)]
    return bool(factors) and (_is_square(-excess) or 0 < len(squares) < len(factors))


def _is_square(term: Expr) -> bool:
    """Evidently nonnegative, and perhaps 0."""
    weight, rest = term.as_coeff_Mul()
    if rest.is_Add or rest.is_Mul:
        return bool(weight > 0) and all(map(_is_square, rest.args))
    if isinstance(rest, SumOver | MaxOver | MinOver):
        return bool(weight > 0) and _is_square(rest.body)
    return bool(weight > 0 and (isinstance(rest, Abs) or (rest.is_Pow and rest.exp.is_even and rest.exp > 0)))


def fails_at_own_index(condition: ForAll) -> bool:
    """As x_i != x_1 for every i does."""
    index, test, _ = condition.args
    if not isinstance(test, Comparison) or test.holds_for(0):
        return False
    others = {entry.args[1] for entry in test.atoms(Entry)} - {index}
    return any(substitute(test.lhs - test.rhs, {index: other}) == 0 for other in others)


def _with_own_term(total: SumOver) -> Expr:
    """A count such as sum_j [a_j >= a_y] always has its term j = y. The sum then stands for the other terms."""
    j, body, condition, size = total.args
    test = body.args[1] if isinstance(body, Cases) and body.args[::2] == (1, 0) and condition == TRUE else None
    if not isinstance(test, Comparison) or not test.holds_for(0) or size.is_Add:
        return total
    labels = {entry.args[1] for entry in test.atoms(Entry)} - {j}
    return total + int(any(substitute(test.lhs - test.rhs, {j: label}) == 0 for label in labels))


def _is_zero(term: Expr) -> bool:
    return bool(
        term.replace(lambda part: isinstance(part, SumOver) and _is_zero(part.body), lambda _: S.Zero).expand() == 0
    )


def _branches(part: Basic, term: Expr) -> tuple[Expr, ...]:
    """A largest entry can cancel only against an entry that the term names."""
    if isinstance(part, Extremum):
        return tuple(part.args)
    if isinstance(part, Cases):
        return tuple(part.args[::2])
    if isinstance(part, Abs):
        return part.args[0], -part.args[0]
    if isinstance(part, Sign):
        return S.One, -S.One
    if not isinstance(part, MaxOver | MinOver | Sorted):
        return ()
    named = sorted({entry.args[1] for entry in term.xreplace({part: S.Pi}).atoms(Entry)}, key=str)
    if isinstance(part, Sorted):
        return tuple(Entry(part.args[0], index) for index in named)
    return tuple(substitute(part.body, {part.variable: index}) for index in named or [part.variable])
