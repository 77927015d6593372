"""The normal form of reductions.

A sum is split into monomials in what depends on its index, and all else goes outside. A product of positive terms is
the exponential of a sum. An extremum of a monotone function of one entry is that function of the extreme entry.
"""

from collections.abc import Iterator, Mapping
from functools import lru_cache

from sympy import Add, Basic, Expr, Mul, S, Symbol, exp, log, oo

from symfdiv.exact import normal, signs
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.derivative import derivative
from symfdiv.exact.indexed.entries import has_offsets
from symfdiv.exact.indexed.space import KINKS, Atoms, Space, is_filled, known_sign
from symfdiv.exact.region import Region, Split, symbols_of
from symfdiv.exact.smoothing import smooth
from symfdiv.model import nodes
from symfdiv.model.conditions import FALSE, TRUE, And, AtLeast, Comparison, Condition, Equal, Greater, Less, Unequal
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import (
    Binder,
    Cases,
    Entry,
    ForAll,
    K,
    Max,
    MaxOver,
    MinOver,
    ProdOver,
    Reduction,
    Sorted,
    SumOver,
)
from symfdiv.model.terms import fresh, rebuild, substitute, unname, write_out

Ranges = tuple[tuple[Symbol, Expr], ...]
"""The bound indices around a term, with their sizes."""
NOT_REAL = (S.NaN, S.ComplexInfinity, S.ImaginaryUnit)


def normalised(expr: Expr, space: Space) -> Expr:
    """An equal expression in which equal reductions are, as far as the rules reach, written alike."""
    return readable(canonical(unname(expr), space), symbols_of(expr) | {K})


def readable(term: Basic, taken: frozenset[Symbol]) -> Basic:
    """Letters for the bound variables, and a sum of logarithms for the logarithm of a product."""
    if isinstance(term, log) and isinstance(inner := term.args[0], ProdOver) and inner.variable.name.startswith("@"):
        term = SumOver(inner.variable, log(inner.body), *inner.args[2:]) if _is_factor(inner) else term
    if not isinstance(term, Binder | ForAll):
        return rebuild(term, lambda arg: readable(arg, taken))
    name = term.args[0]
    if name.name.startswith("@") or name in taken:
        name = fresh("i j l m" if isinstance(term, Reduction | ForAll) else "t tau xi", taken)
    return rebuild(bound_as(term, name), lambda arg: readable(arg, taken | {name}))


def _is_factor(product: ProdOver) -> bool:
    """Products that the normal form builds have positive terms, and an index that says so."""
    return bool(product.variable.name.endswith("+"))


def not_binding(term: Basic, symbol: Symbol) -> Basic:
    """The term with another name wherever it binds this one, so that the symbol can be put in anywhere."""
    term = rebuild(term, lambda arg: not_binding(arg, symbol))
    is_bound = isinstance(term, Binder | ForAll) and term.args[0] == symbol
    return bound_as(term, fresh("c b t", term.atoms(Symbol))) if is_bound else term


def bound_as(term: Basic, name: Symbol) -> Basic:
    """The binder with another name for its variable."""
    end = 3 if isinstance(term, Binder) else 2
    return term.func(name, *(substitute(part, {term.args[0]: name}) for part in term.args[1:end]), *term.args[end:])


@lru_cache(maxsize=20000)
def _height(term: Basic) -> int:
    return max(map(_height, term.args), default=0) + isinstance(term, Binder | ForAll)


def _sealed(term: Basic, mark: str = "") -> Basic:
    return bound_as(term, Symbol(f"@{_height(term)}{mark}"))


def sealed(term: Basic) -> Basic:
    """The same term with canonical names for its bound variables."""
    if not isinstance(term, Binder | ForAll):
        return rebuild(term, sealed)
    return rebuild(_sealed(term), sealed)


def cancelled(expr: Expr, space: Space) -> Expr:
    """The scalar normal form around the nodes."""
    if expr.has(oo, -oo) and not expr.has(Binder):
        return expr
    atoms = Atoms(space)
    scalar = atoms.hide(expr)
    try:
        return atoms.show(normal.cancelled(scalar, atoms.region))
    except Undecided:
        return expr


@lru_cache(maxsize=20000)
def canonical(term: Basic, space: Space, ranges: Ranges = ()) -> Basic:
    if isinstance(term, Sorted) and (vector := space.vector(term.args[0])) and term.args[1] in (1, vector.size):
        i = Symbol("@1")
        return (MaxOver if term.args[1] == 1 else MinOver)(i, Entry(vector.symbol, i), TRUE, vector.size)
    if isinstance(term, Binder | ForAll):
        term = bound_as(term, i := Symbol(f"@@{len(ranges)}"))
        if isinstance(term, Reduction):
            return _reduction(term, space, ranges)
        inner = (*ranges, (i, term.args[-1]))
        parts = [canonical(part, space, inner) for part in term.args[1:]]
        if isinstance(term, nodes.Root):
            gap = cancelled(parts[0] - parts[1], space).as_content_primitive()[1]
            parts[:2] = -gap if gap.could_extract_minus_sign() else gap, S.Zero
        term = term.func(i, *parts)
        return _sealed(term) if isinstance(term, Binder | ForAll) else term
    term = rebuild(term, lambda arg: canonical(arg, space, ranges))
    if isinstance(term, Equal | Unequal) and term.lhs == term.rhs:
        return TRUE if isinstance(term, Equal) else FALSE
    return _kink(term, space) if isinstance(term, KINKS) else term


def _smooth(expr: Expr, region: Region) -> Expr:
    """The size is a whole number: a formula for all above its least value serves if it is right at that value too."""
    try:
        return smooth(expr, region)
    except Split as split:
        least = region.span(K)[0] + 1
        if split.symbol != K or split.points != (least,):
            raise
        found = smooth(expr, region.within(K, least, oo))
        if smooth(found - expr, region.at(K, least), {K: least}) != 0:
            raise
        return found


def _wholes(term: Expr) -> Iterator[tuple[Expr, Expr, Expr]]:
    """For each max_{j != y} b_j in a maximum: max_j b_j, b_y, and itself. Likewise for minima."""
    kind = MaxOver if isinstance(term, Max) else MinOver
    for part in term.args if isinstance(term, nodes.Extremum) else ():
        if isinstance(part, kind) and isinstance(part.condition, Unequal) and part.condition.lhs == part.variable:
            own = substitute(part.body, {part.variable: part.condition.rhs})
            if own.has(Entry):
                yield part.func(part.variable, part.body, TRUE, part.size), own, part


def _kink(term: Expr, space: Space) -> Expr:
    """Resolved, if the spans decide it; else with normal arguments."""
    atoms = Atoms(space)
    scalar = term.func(*map(atoms.hide, term.args))
    try:
        return atoms.show(_smooth(scalar, atoms.region))
    except (Undecided, NotReal):
        pass
    for whole, own, others in _wholes(term):
        if own in term.args:
            return term.func(whole, *(arg for arg in term.args if arg not in (own, others)))
    args = [cancelled(arg, space) if isinstance(arg, Expr) else arg for arg in term.args]
    if isinstance(term, nodes.Abs) or (isinstance(term, Max) and len(args) == 2 and S.Zero in args):
        constant, rest = Add(*args).as_content_primitive()
        factors = Mul.make_args(rest)
        outside = Mul(*(factor for factor in factors if known_sign(factor, space) == 1))
        inside = rest / outside
        return constant * outside * (Max(0, inside) if isinstance(term, Max) else nodes.Abs(inside.as_coeff_Mul()[1]))
    return term.func(*(sorted(args, key=lambda arg: arg.sort_key()) if isinstance(term, nodes.Extremum) else args))


def _special(term: Reduction, space: Space, ranges: Ranges) -> tuple[Expr, Mapping[Basic, Basic]] | None:
    """An index, sure to be in range, that the reduction singles out; and the truth of each test away from it."""
    i = term.variable
    tests = {test for part in term.args[1:3] for test in part.atoms(Equal, Unequal) if i in test.args}
    for other in sorted({side for test in tests for side in test.args if side != i}, key=str):
        reach = _largest_value(other, term, space, ranges)
        if reach is not None and known_sign(term.size - reach + 1, space) == 1:
            away = {test: FALSE if isinstance(test, Equal) else TRUE for test in tests if other in test.args}
            if any(substitute(part, away) != part for part in term.args[1:3]):  # else an inner sum binds that name
                return other, away
    return None


def _largest_value(index: Expr, term: Reduction, space: Space, ranges: Ranges) -> Expr | None:
    """None unless it is an index: k, a positive whole number, that of an outer reduction, or the label."""
    if index == K or (index.is_Integer and index > 0):
        return index
    if index in dict(ranges):
        return dict(ranges)[index]
    if not index.is_Symbol or index not in symbols_of(term) or any(index == span[0] for span in space.region.spans):
        return None
    widest = max((vector.size for vector in space.vectors), key=lambda size: not size.is_Add, default=term.size)
    return K if widest.is_Add else widest


def _is_real(expr: Expr, space: Space) -> bool:
    """Evidently, all over the space. A term that a filter leaves out need not be."""
    atoms = Atoms(space)
    scalar = atoms.hide(expr)
    try:
        smooth(scalar, atoms.region)
    except (Undecided, NotReal):
        return False
    inner = (node.args if isinstance(node, nodes.Extremum | nodes.Abs) else () for node in atoms.terms.values())
    return not expr.has(*NOT_REAL) and all(_is_real(arg, space) for args in inner for arg in args)


def _over_all_pairs(term: Reduction, space: Space) -> Expr | None:
    """The sum of a symmetric term over i < j is half of that over all pairs, less the diagonal."""
    i, pairs, condition, size = term.args
    if not (isinstance(term, SumOver) and isinstance(pairs, SumOver) and (condition, size) == (TRUE, pairs.size)):
        return None
    j, body, order = pairs.args[:3]
    if not isinstance(order, Comparison) or isinstance(order, Equal | Unequal) or set(order.args) != {i, j}:
        return None
    if has_offsets(body, j):
        return None
    diagonal = substitute(body, {j: i})
    if canonical(body, space) != canonical(substitute(body, {i: j, j: i}), space) or not _is_real(diagonal, space):
        return None
    whole = SumOver(j, body, TRUE, size) + (diagonal if order.holds_for(0) else -diagonal)
    return SumOver(i, whole, TRUE, size) / 2


def _reduction(term: Reduction, space: Space, ranges: Ranges) -> Expr:
    i, body, condition, size = term.args
    inner = (*ranges, (i, size))
    if has_offsets(body, i):
        return _sealed(term.func(i, canonical(body, space, inner), canonical(condition, space, inner), size))
    if size.is_Integer and not term.has(Entry, Sorted) and symbols_of(condition) <= {i} and not body.has(Reduction):
        return canonical(write_out(term, {}), space, ranges)
    if (whole := _with_one_left_out(term, space)) is not None:
        return _reduction(whole, space, ranges)
    if (doubled := _over_all_pairs(term, space)) is not None:
        return canonical(doubled, space, ranges)
    if (parted := _with_special_apart(term, space, ranges)) is not None:
        return parted
    body, condition = canonical(body, space, inner), canonical(condition, space, inner)
    body = _unsorted(body, i, size, space) if condition == TRUE else body
    if isinstance(term, SumOver):
        total = _sum(i, body, condition, size, space)
        return substitute(total, dict(_counts(total, ranges)))
    if isinstance(term, ProdOver):
        return _product(i, body, condition, size, space)
    return _extremum(type(term), i, body, condition, size, space)


def _counts(expr: Expr, ranges: Ranges) -> Iterator[tuple[Expr, Expr]]:
    """Each sum that counts the indices on one side of an outer index, with that number."""
    for total in expr.atoms(SumOver):
        j, body, test, size = total.args
        if test == TRUE and isinstance(body, Cases) and body.args[::2] == (1, 0):
            body, test = S.One, body.args[1]
        for i in (i for i, reach in ranges if body == 1 and reach in (size, size - 1)):
            if isinstance(test, Comparison) and set(test.args) == {i, j}:
                way = 1 if test.lhs == j else -1
                below, tied, above = (int(test.holds_for(way * sign)) for sign in (-1, 0, 1))
                yield total, below * (i - 1) + tied + above * (size - i)


def _with_one_left_out(term: Reduction, space: Space) -> Expr | None:
    """A reduction over all entries but the first or the last, with a filter that says so by `!=`."""
    i, body, condition, size = term.args
    sizes = {vector.size for vector in space.vectors if vector.symbol in symbols_of(body)}
    if sizes == {size + 1} and not body.has(nodes.Given):
        return term.func(i, body, And(condition, Unequal(i, size + 1)), size + 1)
    end = {Less(i, size): size, Greater(i, 1): 1, AtLeast(i, 2): 1}.get(condition)
    return None if end is None else term.func(i, body, Unequal(i, end), size)


def _with_special_apart(term: Reduction, space: Space, ranges: Ranges) -> Expr | None:
    """The term at an index that the reduction singles out, joined with a reduction that singles out none."""
    if (special := _special(term, space, ranges)) is None:
        return None
    (other, away), (i, body, condition, size) = special, term.args
    rest = term.func(i, substitute(body, away), substitute(condition, away), size)
    empty = {SumOver: S.Zero, ProdOver: S.One, MaxOver: -oo, MinOver: oo}[type(term)]
    at = {i: other} | {test: truth.negated() for test, truth in away.items()}
    own = substitute(Cases(body, condition, empty), at)
    extra = substitute(Cases(rest.body, rest.condition, empty), {i: other})
    if isinstance(term, MaxOver | MinOver) and rest.condition == TRUE:
        general = canonical(rest.body, space, (*ranges, (i, size)))
        others = _extremum(type(term), i, general, Unequal(i, other), size, space)
        joined = (Max if isinstance(term, MaxOver) else nodes.Min)(canonical(own, space, ranges), others)
        return _kink(joined, space) if isinstance(joined, KINKS) else joined
    if not _is_real(extra, space):
        return None
    own, extra = canonical(own, space, ranges), canonical(extra, space, ranges)
    if isinstance(term, SumOver):
        return _reduction(rest, space, ranges) + own - extra
    is_factor = isinstance(term, ProdOver) and known_sign(extra, space)
    return _reduction(rest, space, ranges) * own / extra if is_factor else None


def _unsorted(body: Expr, i: Symbol, size: Expr, space: Space) -> Expr:
    """The order of the entries does not matter to a reduction over all of them that uses its index for nothing else."""
    sorted_vectors = {rank.args[0] for rank in body.atoms(Sorted)}
    vector = space.vector(sorted_vectors.pop()) if len(sorted_vectors) == 1 else None
    if vector is None or vector.size != size or i in symbols_of(substitute(body, {Sorted(vector.symbol, i): K})):
        return body
    return substitute(body, {Sorted(vector.symbol, i): Entry(vector.symbol, i)})


def _product(i: Symbol, body: Expr, condition: Condition, size: Expr, space: Space) -> Expr:
    if known_sign(body, space) != 1:
        return _sealed(ProdOver(i, cancelled(body, space), condition, size))
    logs = Add.make_args(_sum(i, log(body), condition, size, space))
    terms = (part.as_independent(log, as_Add=False) for part in logs)
    return Mul(*(call.args[0] ** weight if isinstance(call, log) else exp(weight * call) for weight, call in terms))


def _at_ties(term: Expr, i: Symbol) -> Expr:
    """Beside a factor [x_i = c], x_i is c."""
    for factor in Mul.make_args(term):
        test = factor.args[1] if isinstance(factor, Cases) and factor.args[2:] == (0,) else None
        if isinstance(test, Equal) and isinstance(test.lhs, Entry) and i in symbols_of(test.lhs) - symbols_of(test.rhs):
            return factor * substitute(term / factor, {test.lhs: test.rhs})
    return term


def _sum(i: Symbol, body: Expr, condition: Condition, size: Expr, space: Space) -> Expr:
    atoms = Atoms(space)
    scalar, parts = atoms.hide(Add(*(_at_ties(term, i) for term in Add.make_args(body)))), []
    moving = atoms.moving(i)
    for term in Add.make_args(scalar):
        try:
            form = normal.form(term, atoms.region)
        except Undecided:
            parts.append(_sealed(SumOver(i, atoms.show(term), condition, size)))
            continue
        ring, above = form.ring, form.numerator
        constant, factors = ring.factors(form.denominator, False)
        below, outside = ring.context.constant(1), 1 / constant
        for poly, n in factors:
            if symbols_of(ring.expr(poly)) & moving:
                below *= poly**n
            else:
                outside /= ring.expr(poly) ** n
        for poly, under in zip(divmod(above, below), (S.One, ring.expr(below)), strict=True):
            for powers, weight in poly.terms():
                shares = [g.base ** (g.exponent * int(n)) for g, n in zip(ring.generators, powers, strict=False) if n]
                fixed = Mul(*(share for share in shares if not symbols_of(share) & moving))
                monomial = atoms.show(Mul(*(share for share in shares if symbols_of(share) & moving)) / under)
                scale = atoms.show(normal.rational(weight) * outside * fixed)
                parts.append(scale * _monomial_sum(i, monomial, condition, size, space))
    return Add(*parts)


def _at_hinge(monomial: Expr, i: Symbol) -> Expr | None:
    """Beside a factor max(0, x_i - t), x_i is that factor plus t."""
    powers = dict(factor.as_base_exp() for factor in Mul.make_args(monomial))
    entries = [base for base, power in powers.items() if isinstance(base, Entry) and power.is_Integer and power > 0]
    for hinge in (base for base, power in powers.items() if isinstance(base, Max) and power.is_Rational and power > 0):
        for entry in entries if len(hinge.args) == 2 and 0 in hinge.args else ():
            if i in symbols_of(entry) - symbols_of(t := entry - Add(*hinge.args)):
                return monomial / entry ** powers[entry] * (hinge + t) ** powers[entry]
    return None


def _monomial_sum(i: Symbol, monomial: Expr, condition: Condition, size: Expr, space: Space) -> Expr:
    monomial = _unsorted(monomial, i, size, space) if condition == TRUE else monomial
    if condition == TRUE and monomial == 1:
        return size
    if monomial == 1 and isinstance(condition, Comparison) and condition.lhs == i and condition.rhs == size:
        return size - 1 + int(condition.holds_for(0)) if condition.holds_for(-1) else S(int(condition.holds_for(0)))
    if condition == TRUE and isinstance(monomial, Entry) and monomial.args[1] == i:
        vector = space.vector(monomial.args[0])
        if vector and vector.size == size and vector.total is not None:
            return vector.total
    if (lifted := _at_hinge(monomial, i)) is not None:
        return _sum(i, lifted, condition, size, space)
    if isinstance(monomial, log) and condition == TRUE:
        return log(_sealed(ProdOver(i, monomial.args[0], condition, size), "+"))
    return _sealed(SumOver(i, monomial, condition, size))


def _extremum(kind: type, i: Symbol, body: Expr, condition: Condition, size: Expr, space: Space) -> Expr:
    """A filter that may leave nothing is left alone."""
    if not is_filled(i, condition, size):
        return _sealed(kind(i, cancelled(body, space), condition, size))
    atoms, opposite = Atoms(space), MinOver if kind is MaxOver else MaxOver
    scalar = atoms.hide(body)
    moving = atoms.moving(i) & symbols_of(scalar)
    if not moving:
        return body
    if len(moving) == 1 and i not in moving:
        (x,) = moving
        try:
            rising = signs.known_sign(derivative(smooth(scalar, atoms.region), x), atoms.region)
        except (Undecided, NotReal):
            rising = None
        if rising:
            best = _sealed((kind if rising > 0 else opposite)(i, atoms.terms[x], condition, size))
            return substitute(scalar, atoms.terms | {x: best})
    shift, rest = map(atoms.show, scalar.expand(deep=False).as_independent(*moving, as_Add=True))
    scale, rest = map(atoms.show, atoms.hide(cancelled(rest, space)).as_independent(*moving, as_Add=False))
    if sign := known_sign(scale, space):
        return shift + scale * _sealed((kind if sign > 0 else opposite)(i, rest, condition, size))
    return shift + _sealed(kind(i, scale * rest, condition, size))
