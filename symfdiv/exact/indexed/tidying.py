"""The shortest of three spellings: as it stands, in normal form, and with its sums joined."""

from functools import lru_cache

from sympy import Add, Basic, Expr, Mul, Symbol, oo

from symfdiv.exact import tidying
from symfdiv.exact.indexed.normal import bound_as, normalised, readable
from symfdiv.exact.indexed.space import Atoms, Space
from symfdiv.exact.region import symbols_of
from symfdiv.exact.tidying import shortest
from symfdiv.model.conditions import TRUE
from symfdiv.model.nodes import Entry, Given, K, Named, Node, Optimum, Root, Sorted, SumOver
from symfdiv.model.terms import rebuild

_KEPT = (Entry, Sorted, Given, Named, Root, Optimum)


@lru_cache(maxsize=5000)
def tidy(expr: Expr, space: Space) -> Expr:
    """Names, roots and optima are kept as they are."""
    options = [_in_place(expr, space)]
    if not expr.has(Named, Root, Optimum, oo, -oo):
        options.append(_in_place(normalised(expr, space), space))
    options += [_in_place(joined, space) for option in options if (joined := _joined(option)) != option]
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
            weight = term.body / inside
            if inside != 1 and weight.is_Rational:
                return weight * SumOver(term.variable, inside, *term.args[2:])
        return term
    atoms = Atoms(space)
    scalar = atoms.hide(term)
    inner = {symbol: _in_place(node, space) for symbol, node in atoms.terms.items()}
    options = [scalar] if scalar.has(oo, -oo) else [scalar, tidying.tidy(scalar, atoms.region)]
    atoms.terms = inner
    return shortest(*map(atoms.show, options))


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
