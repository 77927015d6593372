"""Compare a written formula with a derived one, cell by cell, in any number of scalar variables.

Where the written formula has no value on the boundary of the derived domain, it is read as closed. A closed convex
function is the closure of its restriction to the relative interior of its domain, so that boundary needs no limits.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from sympy import Basic, Expr, Symbol

from symfdiv.convex.reading import typed_value
from symfdiv.exact import effort, identity, signs
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.balls import PRECISIONS, ball_sign
from symfdiv.exact.cells import Cell, by_cases, leaves
from symfdiv.exact.region import WITNESS_DRAWS, is_infinite
from symfdiv.exact.smoothing import Smoother
from symfdiv.model.conditions import Condition, Greater, Less
from symfdiv.model.definition import Definition
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Cases, Root, Sign

_EFFORT = 15000


@dataclass(frozen=True)
class Patch:
    """The two formulas on one cell. `written` is None where it has no value."""

    cell: Cell
    derived: Expr
    written: Expr | None
    agrees: bool | None
    """None if they are equal to many digits at sample points, with no proof."""
    thin: bool
    """Whether the cell has fewer dimensions than the derived domain."""

    @property
    def by_closure(self) -> bool:
        return self.written is None and self.thin and not is_infinite(self.derived)

    @property
    def telling_draw(self) -> int:
        """For formulas that differ, a simple sample of the cell at which they do."""
        if self.written is None or is_infinite(self.written) or is_infinite(self.derived):
            return 0
        gap, sample = self.written - self.derived, self.cell.region.sample
        return next((draw for draw in WITNESS_DRAWS if ball_sign(gap, sample(draw), PRECISIONS[:2])), 1)


def patches(
    written: Definition, total: Expr, variables: Sequence[Symbol], inside: Condition, cell: Cell
) -> list[Patch]:
    """The cells on which `inside` holds. The cell's `typed` flag is about the written formula."""

    constants = sorted((root for root in total.atoms(Root) if not root.free_symbols), key=str)

    def work(part: Cell) -> tuple[Cell, Expr, Expr | None] | None:
        if not part.holds(inside):
            return None
        ours = Smoother(part.region, part.values, proved=dict.fromkeys(constants))
        derived = ours.expr(total)
        part = replace(part, proved=tuple(ours.proved))
        return part, derived, typed_value(written, part)

    found = [leaf.outcome for leaf in leaves(by_cases(work, variables, cell)) if leaf.outcome]
    full = min((len(part.values) for part, derived, _ in found if not is_infinite(derived)), default=0)
    result = [_patch(part, derived, value, len(part.values) > full) for part, derived, value in found]
    for patch in result:
        if patch.by_closure and written.body.has(Cases, Sign) and patch.cell.holds(written.domain):
            inner = (other for other in result if not other.thin and not is_infinite(other.derived))
            if all(_choices(written.body, patch.cell) != _choices(written.body, other.cell) for other in inner):
                raise Undecided("the formula has a case of its own on the boundary, and no value in that case")
    return result


def _choices(term: Basic, cell: Cell) -> list[object]:
    """The cases and signs that apply on a cell. A boundary is read as closed only if they are those beside it."""
    if isinstance(term, Cases):
        n, value = next((n, value) for n, (value, test) in enumerate(term.branches) if cell.holds(test))
        return [n, *_choices(value, cell)]
    if isinstance(term, Sign):
        return [cell.holds(Greater(term.args[0], 0)), cell.holds(Less(term.args[0], 0))]
    return [] if isinstance(term, Root) else [choice for arg in term.args for choice in _choices(arg, cell)]


def _patch(cell: Cell, derived: Expr, written: Expr | None, thin: bool) -> Patch:
    if written is None:
        return Patch(cell, derived, None, thin or is_infinite(derived), thin)
    if is_infinite(written) or is_infinite(derived):
        return Patch(cell, derived, written, written == derived, thin)
    if identity.is_equal(written, derived, cell.region):
        return Patch(cell, derived, written, True, thin)
    differs = any(signs.sampled_sign(written - derived, cell.region, draw, tries=3) for draw in (1, 2, 3))
    return Patch(cell, derived, written, False if differs else None, thin)


def _is_said(patch: Patch, written: Definition) -> bool:
    """Whether the domain is right where the formula has no value. A pole, as in log(p/(1 - p)), may be inside it."""
    if patch.by_closure and written.body.has(Root):
        return False
    return patch.cell.holds(written.domain) == patch.by_closure or (patch.thin and is_infinite(patch.derived))


def is_spelling(written: Definition, total: Expr, variables: Sequence[Symbol], inside: Condition, cell: Cell) -> bool:
    """Whether a formula of ours is proved to be this function, with the ends of its domain stated rightly."""
    with suppress(Undecided, NotReal), effort.at_most(_EFFORT):
        return all(
            patch.agrees and (patch.written is not None or _is_said(patch, written))
            for patch in patches(written, total, variables, inside, cell)
        )
    return False
