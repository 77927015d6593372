"""The shortest of several spellings: as it stands, in normal form, with its sums joined, or with a label left out."""

from collections.abc import Iterator
from functools import lru_cache

from sympy import Add, Basic, Expr, Mul, Symbol, oo

from symfdiv.exact import normal, tidying
from symfdiv.exact.indexed.normal import bound_as, cancelled, canonical, normalised, readable
from symfdiv.exact.indexed.space import Atoms, Space
from symfdiv.exact.region import symbols_of
from symfdiv.exact.tidying import shortest
from symfdiv.model.conditions import TRUE, Unequal
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Entry, Given, K, Named, Node, Optimum, Root, Sorted, SumOver
from symfdiv.model.terms import rebuild, substitute

_MAX_MONOMIALS = 40
_KEPT = (Entry, Sorted, Given, Named, Root, Optimum)


@lru_cache(maxsize=5000)
def tidy(expr: Expr, space: Space) -> Expr:
    """Names, roots and optima are kept as they are."""
    options = [_in_place(expr, space)]
    if not expr.has(Named, Root, Optimum, oo, -oo):
        options.insert(0, _in_place(readable(cancelled(canonical(expr, space), space), symbols_of(expr) | {K}), space))
        options.insert(0, _in_place(normalised(expr, space), space))
    options += [_in_place(joined, space) for option in options if (joined := _joined(option)) != option]
    options += [_in_place(option, space) for option in _without_label(shortest(*options), space)]
    return readable(shortest(*options), symbols_of(expr) | {K})


@lru_cache(maxsize=5000)
def _in_place(term: Basic, space: Space) -> Basic:
    """The scalar kernel's spelling, around the nodes and inside them."""
    if isinstance(term, _KEPT) or not term.args:
        return term
    if isinstance(term, Node) or not isinstance(term, Expr):
        term = rebuild(term, lambda arg: _in_place(arg, space))
        if isinstance(term, SumOver):
            inside = Mul(*(factor for factor in Mul.make_args(term.body) if term.variable in symbols_of(factor)))
            weight = Mul(*(factor for factor in Mul.make_args(term.body) if term.variable not in symbols_of(factor)))
            if inside != 1:
                return weight * SumOver(term.variable, inside, *term.args[2:])
        return term
    atoms = Atoms(space)
    scalar = atoms.hide(term)
    inner = {symbol: node if node.is_Pow else _in_place(node, space) for symbol, node in atoms.terms.items()}
    options = (
        [scalar] if scalar.has(oo, -oo) else [scalar, tidying.tidy(scalar, atoms.region), _by_monomials(scalar, atoms)]
    )
    atoms.terms = inner
    return shortest(*map(atoms.show, options))


def _by_monomials(scalar: Expr, atoms: Atoms) -> Expr:
    """A term for each monomial in the nodes, with the parameters in its coefficient."""
    region, nodes = atoms.region, atoms.terms.keys()
    if not scalar.is_Add or symbols_of(scalar) <= nodes:
        return scalar
    try:
        form = normal.form(scalar, region)
    except Undecided:
        return scalar
    if len(form.numerator) > _MAX_MONOMIALS:
        return scalar
    below, weights = normal.cancelled(form.ring.expr(form.denominator), region), dict[Expr, Expr]()
    for term in Add.make_args(form.ring.expr(form.numerator)):
        weight, monomial = (term / below).as_independent(*nodes, as_Add=False)
        monomial = tidying.tidy(monomial, region)
        weights[monomial] = weights.get(monomial, 0) + weight
    return Add(*(tidying.tidy(weight, region) * monomial for monomial, weight in weights.items()))


def _without_label(expr: Expr, space: Space) -> Iterator[Expr]:
    """A sum over all classes as the label's term, which may cancel, and a sum over the others."""
    labels = {entry.args[1] for entry in expr.atoms(Entry)} & symbols_of(expr)
    for total in expr.atoms(SumOver) if len(labels) == 1 else ():
        (y,), (i, body, condition, size) = labels, total.args
        is_whole = condition == TRUE and not size.is_Add and all(vector.size == size for vector in space.vectors)
        if is_whole and y != K and symbols_of(total) <= symbols_of(expr) - {y}:
            yield substitute(expr, {total: SumOver(i, body, Unequal(i, y), size) + substitute(body, {i: y})})


def _joined(term: Basic) -> Basic:
    """The sums among the terms of each addition, as one sum."""
    if isinstance(term, _KEPT):
        return term
    term = rebuild(term, _joined)
    if not term.is_Add:
        return term
    i = Symbol(f"@joined{len(term.atoms(SumOver))}")
    bodies: dict[Expr, list[Expr]] = {}
    rest = []
    for part in term.args:
        sums = [factor for factor in Mul.make_args(part) if isinstance(factor, SumOver) and factor.condition == TRUE]
        if len(sums) == 1:
            bodies.setdefault(sums[0].size, []).append(part / sums[0] * bound_as(sums[0], i).body)
        else:
            rest.append(part)
    if all(len(parts) < 2 for parts in bodies.values()):
        return term
    return Add(*rest, *(SumOver(i, Add(*parts), TRUE, size) for size, parts in bodies.items()))
