"""`where alpha -> 1` for a function of a vector, of any length.

Each sum that holds the parameter is replaced by a scalar expansion: Taylor's formula, or its largest term if the terms
are exponentials that grow apart. The remainder is a bounded factor, and the limit counts only if that drops out.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product

from sympy import Add, Basic, Expr, Integer, Mul, S, Symbol, Tuple, exp, factorial, log, oo

from symfdiv.convex.trees import as_cases
from symfdiv.convex.vector.setting import on_cell
from symfdiv.exact import limits, signs
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell, by_cases, leaves
from symfdiv.exact.derivative import derivative
from symfdiv.exact.indexed import Atoms, Space, gradient, is_zero, known_sign, normalised, tidy
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.exact.indexed.normal import cancelled
from symfdiv.exact.indexed.space import KINKS, stand_in
from symfdiv.exact.region import EVERYWHERE, Region, Split, between, is_infinite, symbols_of
from symfdiv.model.conditions import TRUE, And, conjuncts
from symfdiv.model.definition import Definition, Kind, Limit
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.nodes import Entry, K, MaxOver, MinOver, SumOver
from symfdiv.model.result import Point
from symfdiv.model.sentence import Sentence, say
from symfdiv.model.terms import fresh, rebuild, substitute, write_out
from symfdiv.theory.binary.entropy import LOSSES
from symfdiv.theory.derivation import Trace, analyse

_ORDER = 3


def limit_of(definition: Definition, limit: Limit) -> tuple[Definition, tuple[Sentence, ...]]:
    """The limiting definition, and what has to be said about it."""
    alpha = limit.parameter
    if alpha in symbols_of(definition.domain):
        raise Undecided(say("the domain depends on {}, so the limit is not taken", alpha))
    real, others = (
        And(*(part for part in conjuncts(condition) if alpha not in symbols_of(part)))
        for condition in (definition.real, definition.assumptions)
    )
    head = replace(definition, real=real, assumptions=others, limit=None)

    def work(cell: Cell, trace: Trace) -> Expr:
        trace.note("The limit of the definition as {} tends to {} was taken first.", alpha, limit.point)
        function, space = on_cell(head, cell), Space.of(head, cell)
        sides = _sides(definition, limit, cell)
        found = [_from_side(function.body, limit, side, space) for side in sides]
        if definition.kind is Kind.GENERATOR and None in found:
            found = [_from_side(function.body - _tangent(function), limit, side, space) for side in sides]
            trace.note(
                "The generator diverges by an affine term that is 0 at 1, which changes no divergence, and loses it."
            )
        if not found or any(value is None or not is_zero(value - found[0], space) for value in found):
            raise BadInput(say("{} has no finite limit as {} tends to {}", definition.name, alpha, limit.point))
        if any(_jumps_on_boundary(function, found[0], limit, s, space) for s in sides):
            raise Undecided(say("the limit as {} tends to {} jumps on the boundary", alpha, limit.point))
        return tidy(found[0], space)

    analysis = analyse((head.given({alpha: definition.variable}),), work)
    return replace(head, body=as_cases(analysis.tree, lambda leaf: leaf.outcome)), analysis.notes


def _sides(definition: Definition, limit: Limit, cell: Cell) -> list[int]:
    """The sides of the point on which the parameter may lie."""
    point, found = limit.point, []
    for side in (-1 if point is oo else 1,) if is_infinite(point) else (limit.side,) if limit.side else (1, -1):
        near = cell.within(cell.region.within(limit.parameter, *_span(point, side)))
        tree = by_cases(lambda part: part.holds(definition.assumptions), [limit.parameter], near)
        found += [side] * list(leaves(tree))[0 if side > 0 else -1].outcome
    return found


def _span(point: Expr, side: int) -> tuple[Expr, Expr]:
    if is_infinite(point):
        return (S.One, oo) if point is oo else (-oo, -S.One)
    return (point, oo) if side > 0 else (-oo, point)


def _tangent(generator: Definition) -> Expr:
    u, i = generator.variable, fresh("i j l", generator.body.atoms(Symbol))
    slope = with_entries(gradient(generator.body, u, i, Space.ambient(generator)), u, lambda entry: S.One)
    return SumOver(i, slope * (Entry(u, i) - 1), TRUE, generator.size)


def _from_side(body: Expr, limit: Limit, side: int, space: Space) -> Expr | None:
    """None if it is infinite."""
    alpha = limit.parameter
    near = replace(space, region=space.region.within(alpha, *_span(limit.point, side)))
    atoms = Atoms(space)
    scalar, factors = atoms.hide(normalised(body, near)), []
    for symbol, node in list(atoms.terms.items()):
        if alpha in symbols_of(node):
            rest = stand_in(node).name + "rest"
            expansion, lo = _expansion(node, Symbol(rest), limit, side, space)
            del atoms.terms[symbol]
            scalar = substitute(scalar, {symbol: atoms.hide(expansion)})
            factors.append((Symbol(rest), lo))
    region = atoms.region
    for symbol, lo in factors:
        region = region.within(symbol, lo, oo)
    region = region.within(alpha, *_span(limit.point, side))
    try:
        value = limits.limit(scalar, alpha, region, -side)
    except Split as split:
        if not _is_hidden(split):
            raise
        node = atoms.terms.get(split.symbol)  # one with a kink may keep one value on a whole region
        if (
            node is not None
            and not node.has(*KINKS, MaxOver, MinOver)
            and _diverges(scalar, split.symbol, alpha, side, region)
        ):
            return None
        raise Undecided(say("the limit as {} tends to {} has several cases", alpha, limit.point)) from None
    if symbols_of(value) & dict(factors).keys():
        raise Undecided(say("found no limit as {} tends to {}", alpha, limit.point))
    return None if is_infinite(value) else _without_logs(atoms.show(value))


def _without_logs(term: Basic) -> Basic:
    """exp(max_i log z_i) as max_i z_i."""
    top = term.args[0] if isinstance(term, exp) else None
    if isinstance(top, MaxOver) and isinstance(top.body, log):
        return MaxOver(top.variable, top.body.args[0], *top.args[2:])
    return rebuild(term, _without_logs)


def _is_hidden(split: Split) -> bool:
    return split.symbol.name[0] == "#"


def _diverges(scalar: Expr, atom: Symbol, alpha: Symbol, side: int, region: Region) -> bool:
    """Whether the limit is infinite at all values of the atom but a few."""
    try:
        tree = by_cases(
            lambda part: limits.limit(substitute(scalar, part.values), alpha, part.region, -side), [atom], Cell(region)
        )
    except Split as split:
        if _is_hidden(split):
            return False
        raise
    return all(is_infinite(leaf.outcome) for leaf in leaves(tree) if atom not in leaf.cell.values)


def _jumps_on_boundary(function: Definition, inner: Expr, limit: Limit, side: int, space: Space) -> bool:
    """Whether the limit at a corner or on a face differs from the inner one in a way that closure does not undo."""
    if function.kind not in (*LOSSES, Kind.PLAIN):
        return False
    alpha, near = limit.parameter, Cell(EVERYWHERE.within(limit.parameter, *_span(limit.point, side)))
    setting = {**space.region.without(alpha).sample(0), K: Integer(max(3, function.least_size))}
    parts = substitute(Tuple(function.body, inner, function.domain), setting)
    labels = [{function.label: n} for n in (S.One, substitute(function.size, setting))] if function.label else [{}]
    for point, label in product(_boundary_points(space, setting), labels):
        typed, value, domain = write_out(substitute(parts, label), {function.variable: point})
        with suppress(NotReal):
            if not Cell().holds(domain):
                continue
            tree = by_cases(partial(Cell.smooth, expr=typed), [alpha], near)
            nearest = list(leaves(tree))[0 if side > 0 else -1]
            found = limits.limit(nearest.outcome, alpha, nearest.cell.region, -side)
            order = signs.compare(found, Cell().smooth(value), EVERYWHERE)
            if order < 0 or (order and function.kind in LOSSES):
                return True
    return False


def _boundary_points(space: Space, setting: dict[Symbol, Expr]) -> Iterator[Point]:
    """One entry at an end of its range, for the first entry and for those with a range of their own."""
    vector = space.vectors[0]
    entries = [Entry(vector.symbol, n + 1) for n in range(int(substitute(vector.size, setting)))]
    ranges = {entry: substitute(Tuple(*space.bounds(entry)), setting) for entry in entries}
    for moved in dict.fromkeys((entries[0], *(entry for entry, _ in space.entries))):
        for end in (end for end in ranges[moved] if not is_infinite(end)):
            share = None if vector.total is None else (substitute(vector.total, setting) - end) / (len(entries) - 1)
            yield tuple(end if e == moved else between(*ranges[e]) if share is None else share for e in entries)


def _expansion(node: Expr, rest: Symbol, limit: Limit, side: int, space: Space) -> tuple[Expr, Expr]:
    """The sum in terms of a bounded `rest`, and a lower bound on that."""
    alpha, point = limit.parameter, limit.point
    blocked = Undecided(say("found no limit of {} as {} tends to {}", node, alpha, point))
    atoms = Atoms(space)
    body = atoms.hide(node.body) if isinstance(node, SumOver) and alpha not in symbols_of(node.condition) else None
    if body is None or any(alpha in symbols_of(inner) for inner in atoms.terms.values()):
        raise blocked
    if not is_infinite(point):
        try:
            terms = []
            for n in range(_ORDER):
                value = atoms.show(Cell(atoms.region, {alpha: point}).smooth(body))
                terms.append(
                    normalised(SumOver(node.variable, value, *node.args[2:]), space)
                    * (alpha - point) ** n
                    / factorial(n)
                )
                body = derivative(body, alpha)
            return Add(*terms, rest * (alpha - point) ** _ORDER), -oo
        except NotReal:
            body = atoms.hide(node.body)
        except Split as split:
            raise (blocked if _is_hidden(split) else split) from None
    growth = -side * alpha if is_infinite(point) else side / (alpha - point)
    rate = cancelled(atoms.show(derivative(body, alpha) / body / derivative(growth, alpha)), space)
    # A term whose weight is 0 or negative may have the largest rate and still not lead.
    weights = (f for f in Mul.make_args(node.body) if alpha not in symbols_of(f.as_base_exp()[1]))
    under = replace(space, region=space.region.within(node.variable, S.Zero, oo))
    if alpha in symbols_of(rate) or known_sign(Mul(*weights), under) != 1:
        raise blocked
    top = normalised(MaxOver(node.variable, rate, *node.args[2:]), space)
    return rest * (top.args[0] ** growth if isinstance(top, log) else exp(growth * top)), S.Zero
