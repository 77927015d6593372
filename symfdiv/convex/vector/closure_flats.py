"""The closure of g > 0 is not g >= 0 if g vanishes on an open set, as max(0, x_1) does."""

from sympy import Basic, Expr, S, preorder_traversal

from symfdiv.model.nodes import Abs, Cases, Entry, Extremum, MaxOver, MinOver, Sign, Sorted, SumOver
from symfdiv.model.terms import substitute

_MAX_BRANCHES = 200


def may_be_flat(gap: Expr) -> bool:
    """Whether some choice among the branches of its kinks and jumps leaves 0, or there are too many to try."""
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
