"""Losses under which the top score has the least loss.

With class j on top, moving probability from any class to j cannot raise the risk. So the risk at p is at least the
entropy at the point where j and the likeliest classes share their mass. If the entropy is higher there, j costs extra.
"""

from collections.abc import Mapping
from functools import partial

from sympy import Expr, Symbol, oo

from symfdiv.convex.profile import Profile, interval
from symfdiv.exact import indexed, signs
from symfdiv.exact.cells import Cell, by_cases, leaves
from symfdiv.exact.derivative import derivative
from symfdiv.exact.indexed import Atoms, Space, Vector
from symfdiv.exact.indexed.space import KINKS, LINE, stand_in
from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import TRUE, Unequal
from symfdiv.model.nodes import Entry, ProdOver, Reduction
from symfdiv.model.result import Step, step
from symfdiv.theory.calibration.strictness import Shape, is_symmetric
from symfdiv.theory.multiclass.risks.problem import Problem
from symfdiv.theory.multiclass.risks.search import attempt
from symfdiv.theory.multiclass.risks.separation import has_jumps
from symfdiv.theory.multiclass.risks.shapes import moves


def averaging(shape: Shape) -> Step | None:
    """The step that concludes the proof, for a loss that favours the top score and has this entropy."""
    if not shape.gains_by_averaging():
        return None
    template = (
        "The class with the top score has the least loss. So if a wrong class is on top, the risk at {} is at least "
        "the risk, and so the entropy, at the point where that class and the likeliest ones share their mass equally. "
        "The entropy, {}, is strictly higher there than at {}."
    )
    return step("averaging", template, shape.problem.p, shape.body, shape.problem.p)


def favours_top(problem: Problem) -> bool:
    """True is a proof that no label has a smaller loss than one whose score is the largest."""
    loss = problem.loss
    space, own = Space.of(loss, problem.cell), Entry(loss.variable, loss.label)
    if has_jumps(loss) and (space.vectors[0].lo, space.vectors[0].hi) != LINE:
        # A space is open, and a jump may lie on its boundary. So ask it of all real scores.
        space = Space((Vector(loss.variable, problem.size),), space.region)
    return any(
        is_symmetric(body, problem.size, frozenset({loss.label}))
        and attempt(problem, partial(_falls, body, {own: 1}, problem, space))
        for body in dict.fromkeys((loss.body, indexed.normalised(loss.body, space)))
    )


def _falls(term: Expr, moving: Mapping[Expr, int], problem: Problem, space: Space) -> bool:
    """Whether the term never rises as the label passes to the top class, given how some entries then move."""
    atoms, y = Atoms(space, keep=KINKS), problem.loss.label
    scalar, directions = atoms.hide(term), {stand_in(entry): side for entry, side in moving.items()}
    for symbol, node in atoms.terms.items():
        if node in moving or not symbols_of(node) & {entry.args[1] for entry in moving}:
            continue
        if not isinstance(node, Reduction) or isinstance(node, ProdOver):
            return False
        j, inner = node.variable, dict(moving)
        if node.condition in (Unequal(j, y), Unequal(y, j)):  # the old label's score takes the place of the top one
            inner[Entry(problem.loss.variable, j)] = -1
        elif node.condition != TRUE:
            return False
        side = next((side for side in (-1, 1) if _falls(-side * node.body, inner, problem, space)), None)
        if side is None:
            return False
        directions[symbol] = side
    if symbols_of(scalar) & {entry.args[1] for entry in moving}:
        return False
    return all(_never(side, scalar, x, atoms) for x, side in directions.items() if x in symbols_of(scalar))


def _never(side: int, scalar: Expr, x: Symbol, atoms: Atoms) -> bool:
    """Whether the expression never moves that way as x grows, whatever the other atoms are."""
    region, span = atoms.region, atoms.region.span(x)
    scalar = scalar.as_independent(x, as_Add=True)[1]
    if not scalar.has(*KINKS) and signs.known_sign(derivative(scalar, x), region) in (0, -side):
        Cell(region).smooth(scalar)  # raises if there is a pole
        return True
    others = sorted(symbols_of(scalar) & atoms.terms.keys() - {x}, key=str)

    def value(part: Cell) -> Expr:
        return part.smooth(scalar) if part.holds(interval(x, *span)) else oo

    def directions(cell: Cell) -> set[int]:
        profile = Profile.of(value, x, cell)
        return moves(profile.closed(oo, lambda n: profile.knots[n] in span), *span)

    return not any(side in leaf.outcome for leaf in leaves(by_cases(directions, others, Cell(region.without(x)))))
