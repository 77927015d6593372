"""Proofs that no point meets a definition's conditions."""

from functools import partial

from sympy import Basic, Expr, Integer, S, Symbol, oo

from symfdiv.convex import polyhedral
from symfdiv.convex.vector.attempts import attempt
from symfdiv.convex.vector.domains import ambient_set, convex_domain, weak_form
from symfdiv.convex.vector.scaling import has_convex_gaps
from symfdiv.convex.vector.setting import Setting
from symfdiv.convex.vector.symmetry import is_symmetric
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell, by_cases, leaves
from symfdiv.exact.indexed import normalised
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import And, AtLeast, Condition, Or, Unequal, conjuncts
from symfdiv.model.definition import Definition
from symfdiv.model.nodes import Entry, ForAll, K, Reduction, Sorted
from symfdiv.model.terms import coordinates, write_out

_MAX_SEARCHED = 6
_T = Symbol("@t")


def is_empty(definition: Definition, cell: Cell) -> bool:
    """True is a proof, for every length and all parameters in the cell. Their exact values must be put in already."""
    stated = And(ambient_set(definition, Symbol("@each")), definition.domain, weak_form(definition.real))
    parts = [part for part in conjuncts(stated) if definition.label not in symbols_of(part)]
    return any(attempt(partial(test, definition, parts, cell), ()) for test in (_in_first_entries, _on_diagonal))


def _in_first_entries(definition: Definition, parts: list[Condition], cell: Cell) -> bool:
    """Whether the piecewise-linear conditions on a few entries contradict each other."""
    size = definition.length
    if not size.is_Integer or size > _MAX_SEARCHED:
        size, parts = _first_entries(parts, size)
    x = coordinates(definition.variable, int(size))
    written = conjuncts(write_out(And(*parts), {definition.variable: x}))
    linear = And(*(part for part in written if polyhedral.is_piecewise_linear([part], x)))
    found = polyhedral.conjugate(S.Zero, x, linear, Symbol("@dual"))
    return found is not None and found.body is -oo


def _first_entries(parts: list[Condition], size: Expr) -> tuple[Expr, list[Condition]]:
    """How many of a long vector's entries are named by number, and what the conditions say about those alone."""
    numbered = (entry.args[1] for entry in And(*parts).atoms(Entry) if entry.args[1].is_Integer)
    few, kept = min(max(numbered, default=S.One), Integer(_MAX_SEARCHED)), []
    for part in parts:
        index, inner = part.args[:2] if isinstance(part, ForAll) and part.args[2] == size else (None, part)
        places = {entry.args[1] for entry in inner.atoms(Entry)} - {index}
        if not inner.has(Reduction, Sorted, ForAll) and all(place.is_Integer and place <= few for place in places):
            kept.append(inner if index is None else ForAll(index, inner, few))
    return few, kept


def _on_diagonal(definition: Definition, parts: list[Condition], cell: Cell) -> bool:
    """A symmetric convex set holds the mean of each point's permutations, whose entries are all equal."""
    x, setting = definition.variable, Setting.of(definition, cell)
    parts = [part for part in parts if is_symmetric(part, x, definition.length) and not part.has(Or)]
    inside = convex_domain(weak_form(And(*parts)), setting)
    if inside is None:
        return False
    convex = (part if not part.has(Unequal) and has_convex_gaps(part, inside) else weak_form(part) for part in parts)
    diagonal: Basic = normalised(with_entries(And(*convex), x, lambda _: _T), setting.space)
    if diagonal.has(Reduction, ForAll):
        return False
    is_long = K in symbols_of(definition.length)
    whole = And(AtLeast(K, Integer(definition.least_size)), diagonal) if is_long else diagonal

    def is_met(part: Cell) -> bool:
        try:
            return part.holds(whole)
        except NotReal:  # there the set may have a point by closure
            return True

    tree = by_cases(is_met, [K, _T] if is_long else [_T], Cell(setting.space.region))
    return not any(leaf.outcome for leaf in leaves(tree))
