"""The zero test for every length: the normal form, and then the scalar test with the reductions as variables."""

from contextlib import suppress
from itertools import product

from sympy import Add, Basic, Expr, Function, Integer, Pow, S, Symbol, Tuple, exp, log, oo

from symfdiv.exact import identity, normal
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.balls import PRECISIONS, ball_sign
from symfdiv.exact.cells import Cell, by_cases
from symfdiv.exact.derivative import derivative
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.exact.indexed.normal import NOT_REAL, bound_as, canonical, normalised, sealed
from symfdiv.exact.indexed.space import KINKS, Atoms, Space, Vector, known_sign
from symfdiv.exact.region import Region, symbols_of
from symfdiv.model.conditions import TRUE, AtMost, Unequal
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Entry, Max, MaxOver, Min, MinOver, Optimum, Reduction, Root, Sorted, SumOver
from symfdiv.model.terms import substitute, unname, write_out

_MAX_WRITTEN = 8
_MAX_CASE_VARIABLES = 6


class _Differs(Undecided):
    pass


def is_zero(expr: Expr, space: Space) -> bool:
    """True is a proof, for every length and label, at each interior point where the expression is real."""
    if expr.has(*NOT_REAL):
        return False
    found = _split_extrema(canonical(unname(expr), space))
    return _is_zero(found, space) or _by_one_sum(found, space) or _by_roots(expr, space) or _by_entries(expr, space)


def shift_rate(expr: Expr, vector: Vector, region: Region) -> Expr | None:
    """The r for which adding c to every entry adds r c to the expression, if that is proved."""
    c = Symbol("@shift")
    space = Space((vector,), region.within(c))
    high, low = with_entries(expr, vector.symbol, lambda _: S.One), with_entries(expr, vector.symbol, lambda _: S.Zero)
    rate = normalised(high - low, space)
    return (
        rate if is_zero(with_entries(expr, vector.symbol, lambda entry: entry + c) - expr - rate * c, space) else None
    )


def guards(expr: Expr) -> set[Expr]:
    """The calls and powers that are not real everywhere, with their bound variables' names taken out."""
    found = set()
    for part in expr.atoms(Function, Pow):
        if part.is_Pow and part.exp.is_Integer:
            found |= {1 / part.base, 1 / -part.base} if part.exp < 0 else set()
        elif not isinstance(part, exp):
            found.add(Tuple(S.Half, part.base) if part.is_Pow else part)
    bound = {binder.variable for binder in expr.atoms(Reduction)} - symbols_of(expr)
    return {substitute(sealed(part), dict.fromkeys(bound, Symbol("@"))) for part in found}


def is_same_formula(first: Expr, second: Expr, space: Space) -> bool:
    """Whether the first is the second, and real wherever that is: it takes no other roots, logarithms or quotients."""
    if first.has(Optimum, *NOT_REAL):
        return False
    if first.has(Root):
        return canonical(unname(first), space) == canonical(unname(second), space)
    return all(_is_safe(guard, space) for guard in guards(first) - guards(second)) and is_zero(first - second, space)


def _is_safe(guard: Expr, space: Space) -> bool:
    """Whether it is real all over the inside of the space."""
    if not isinstance(guard, log | Tuple | Pow):
        return False
    return known_sign(guard.args[isinstance(guard, Tuple)], space) == 1


def _is_zero(expr: Expr, space: Space) -> bool:
    atoms = Atoms(space)
    scalar = atoms.hide(expr)
    try:
        if normal.form(scalar, atoms.region).is_zero:
            return True
    except Undecided:
        pass
    atoms = Atoms(space, keep=KINKS)
    scalar = atoms.hide(expr)

    def work(cell: Cell) -> None:
        try:
            value = cell.smooth(scalar)
        except NotReal:
            return
        if not identity.is_zero(value, cell.region):
            raise _Differs("not zero")

    if len(atoms.terms) > _MAX_CASE_VARIABLES:
        return False
    try:
        region = atoms.region.about(scalar)
        if _differs_at_sample(scalar, region):
            return False
        by_cases(work, [span[0] for span in region.spans], Cell(region))
    except Undecided:
        return False
    return True


def _differs_at_sample(scalar: Expr, region: Region) -> bool:
    """One value is far cheaper than the cells of all the kinks."""
    with suppress(NotReal):
        return bool(ball_sign(scalar, region.sample(), PRECISIONS[:1]))
    return False


def _split_extrema(expr: Expr) -> Expr:
    """max_j b_j is the larger of b_y and max_{j != y} b_j, where the latter occurs too."""
    whole = {}
    for part in expr.atoms(MaxOver, MinOver):
        i, body, condition, size = part.args
        if isinstance(condition, Unequal) and condition.lhs == i:
            join = Max if isinstance(part, MaxOver) else Min
            whole[part.func(i, body, TRUE, size)] = join(substitute(body, {i: condition.rhs}), part)
    return substitute(expr, whole)


def _by_one_sum(expr: Expr, space: Space) -> bool:
    """Sums that enter linearly are joined, so that their terms can cancel."""
    atoms, i = Atoms(space), Symbol("@joined")
    scalar = atoms.hide(expr)
    sums = {s: t for s, t in atoms.terms.items() if isinstance(t, SumOver) and t.condition == TRUE}
    weights = {s: derivative(scalar, s) for s in sums}
    sums = {s: t for s, t in sums.items() if s not in symbols_of(weights[s])}
    sizes = {term.size for term in sums.values()}
    if len(sizes) != 1 or any(symbols_of(weights[s]) & sums.keys() for s in sums):
        return False
    rest = substitute(scalar, dict.fromkeys(sums, S.Zero)) / sizes.pop()
    body = atoms.show(Add(rest, *(weights[s] * bound_as(term, i).body for s, term in sums.items())))
    return not body.has(*NOT_REAL) and _is_zero(body, space)


def sorted_thresholds(expr: Basic, space: Space) -> dict[Basic, Basic]:
    """max_m (a_(1) + ... + a_(m) - c)/m is the t at which sum_j max(0, a_j - t) = c, for c > 0."""
    found, t = {}, Symbol("@t")
    for node in expr.atoms(MaxOver):
        m = node.variable
        for top in node.body.atoms(SumOver):
            i, entry, _, size = top.args
            vector = space.vector(entry.args[0]) if isinstance(entry, Sorted) else None
            if vector is None or top.args[1:] != (Sorted(vector.symbol, i), AtMost(i, m), vector.size):
                continue
            level = (top - m * node.body).expand()
            if (
                node.args[2:] == (TRUE, size)
                and not symbols_of(level) & {vector.symbol, m}
                and known_sign(level, space) == 1
            ):
                found[node] = Root(t, SumOver(i, Max(0, Entry(vector.symbol, i) - t), TRUE, size), level, -oo, oo)
    return found


def _by_roots(expr: Expr, space: Space) -> bool:
    """A threshold's equation, solved for one of its sums, takes that sum out."""
    expr = unname(expr)
    if not expr.has(Root, Sorted):
        return False
    expr = _split_extrema(canonical(substitute(expr, sorted_thresholds(expr, space)), space))
    for root in expr.atoms(Root):
        atoms = Atoms(space)
        gap = atoms.hide(canonical(substitute(root.gap, {root.variable: root}), space))
        again = canonical(expr, space)
        for symbol, term in atoms.terms.items():
            rate = derivative(gap, symbol)
            if isinstance(term, Reduction) and rate.is_Rational and rate and again.has(term):
                value = atoms.show(-substitute(gap, {symbol: S.Zero}) / rate)
                if _is_zero(substitute(again, {term: value}), space):
                    return True
    return False


def _by_entries(expr: Expr, space: Space) -> bool:
    """A short vector of fixed length is written out, for each value of the free indices."""
    vectors = [vector for vector in space.vectors if vector.symbol in symbols_of(expr)]
    sizes = {vector.size for vector in vectors} | {part.size for part in expr.atoms(Reduction)}
    if not vectors or not all(size.is_Integer and size <= _MAX_WRITTEN for size in sizes):
        return False
    entries = {}
    for vector in vectors:
        own = [Entry(vector.symbol, n + 1) for n in range(int(vector.size))]
        entries[vector.symbol] = (*own[:-1], own[-1] if vector.total is None else vector.total - Add(*own[:-1]))
    indices = sorted({entry.args[1] for entry in expr.atoms(Entry)} & symbols_of(expr), key=str)
    if len({vector.size for vector in vectors}) > 1 and indices:
        return False
    for values in product(range(1, int(vectors[0].size) + 1), repeat=len(indices)):
        written = write_out(substitute(unname(expr), dict(zip(indices, map(Integer, values), strict=True))), entries)
        if written.has(*NOT_REAL) or not _is_zero(written, space):
            return False
    return True
