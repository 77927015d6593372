"""Two losses with L_1(s a, y) = c L_2(a, y) + b_y have the entropies H_1 = c H_2 + <p, b>, whatever those are."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from sympy import Add, Expr, Rational, S, Symbol, Tuple

from symfdiv.convex.vector.domains import natural_domain
from symfdiv.convex.vector.setting import Setting
from symfdiv.exact import indexed
from symfdiv.exact.cells import Cell
from symfdiv.exact.indexed import Space
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import FALSE, TRUE, Equal
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.nodes import K
from symfdiv.model.result import Relation, Result
from symfdiv.model.sentence import say
from symfdiv.model.terms import substitute
from symfdiv.theory.derivation import Trace, analyse
from symfdiv.theory.equivalence.comparison import Agreement
from symfdiv.theory.equivalence.sides import Sides
from symfdiv.theory.equivalence.verdicts import INDEX, agreed, joined, listed
from symfdiv.theory.multiclass.risks.separation import has_jumps

_A, _Y = Symbol("#a"), Symbol("#y")
_MAX_SCALES = 9


def related_as_typed(sides: Sides) -> Result:
    """Raises `Undecided` unless the losses themselves are so related."""
    analysis = sides.analyse(partial(_relate, sides.inputs))
    c, b, slopes = joined(analysis)
    return agreed(sides, Relation("entropies", c, listed(slopes, sides.inputs[0].size), b), analysis.steps)


def are_related(losses: tuple[Definition, ...]) -> bool:
    """The same question, asked before any entropy is derived."""
    with suppress(Undecided, BadInput):
        return bool(analyse(losses, partial(_relate, losses)))
    return False


def _relate(losses: tuple[Definition, ...], cell: Cell, trace: Trace) -> Agreement:
    if any(loss.label is None or loss.kind != losses[0].kind or has_jumps(loss) for loss in losses):
        raise Undecided("the two are not losses of one kind")
    first, second = (loss.given({loss.variable: _A, loss.label: _Y, **cell.values}) for loss in losses)
    space = Space.of(first, cell)
    for scale in _scales(first, second, space):
        if (found := _constants(_rescaled(first, scale), second, space)) is not None:
            at = "" if scale == 1 else say(" at {} times the scores", scale)
            template = "The first loss{} is {} times the second, plus a term in the label alone. So is its risk."
            trace.step("same decisions", template, at, found[0])
            return Agreement(found, ())
    raise Undecided("no multiple of the second loss matches the first")


def _scales(first: Definition, second: Definition, space: Space) -> list[Expr]:
    """Guesses at s > 0: the ratios of the margins, temperatures and other constants that the two hold."""
    is_centred = space.vectors[0].total == 0 and isinstance(first.domain, Equal)
    if first.kind is not Kind.LOSS or not (first.domain == TRUE or is_centred):  # else it would change the domain
        return [S.One]
    own, other = (
        (S.One, *loss.parameters, *sorted({abs(n) for n in loss.body.atoms(Rational) if n})) for loss in (first, second)
    )
    ratios = dict.fromkeys(ratio for x in own for z in other for ratio in (x / z, z / x))
    return [ratio for ratio in ratios if indexed.known_sign(ratio, space) == 1][:_MAX_SCALES]


def _rescaled(loss: Definition, scale: Expr) -> Definition:
    body, real = with_entries(Tuple(loss.body, loss.real), _A, lambda entry: scale * entry)
    return replace(loss, body=body, real=real)


def _constants(first: Definition, second: Definition, space: Space) -> tuple[Expr, Expr, Expr] | None:
    """c, the b_y of the last class, and what b_i has beyond that."""
    one, other = _terms(first, space), _terms(second, space)
    shared = [one[part] / other[part] for part in one if part in other and _A in symbols_of(part)]
    if not shared or indexed.known_sign(shared[0], space) != 1 or not _share_domain(first, second, space):
        return None
    c = indexed.tidy(shared[0], space)
    fixed = (part for part in one | other if _A not in symbols_of(part))
    offset = indexed.tidy(Add(*((one.get(part, 0) - c * other.get(part, 0)) * part for part in fixed)), space)
    if not indexed.is_zero(first.body - c * second.body - offset, space):
        return None
    last = substitute(substitute(offset, {_Y: first.size}), {Equal(K, 1): FALSE})
    return c, last, substitute(offset, {_Y: INDEX}) - last


def _share_domain(first: Definition, second: Definition, space: Space) -> bool:
    if (first.domain, first.real) == (second.domain, second.real):
        return True
    one, other = (natural_domain(loss, Setting.of(loss, Cell(space.region))) for loss in (first, second))
    return bool(one == other)


def _terms(loss: Definition, space: Space) -> dict[Expr, Expr]:
    """The coefficient of each part that moves."""
    found: dict[Expr, Expr] = {}
    for term in Add.make_args(indexed.normalised(loss.body, space)):
        scale, rest = term.as_independent(_A, _Y, as_Add=False)
        for coefficient, part in (inner.as_independent(_A, _Y, as_Add=False) for inner in Add.make_args(rest)):
            found[part] = found.get(part, S.Zero) + scale * coefficient
    return found
