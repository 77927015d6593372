"""Steps that leave a simpler function, whose convexity gives that of the whole. `sense` is -1 for concavity."""

from dataclasses import replace
from itertools import pairwise

from sympy import Add, Expr, Mul, S, Symbol, oo

from symfdiv.convex.vector.curvature.hessian import has_convex_hessian
from symfdiv.convex.vector.linear import as_quadratic, summands
from symfdiv.convex.vector.setting import Setting
from symfdiv.exact.derivative import derivative
from symfdiv.exact.indexed import Space, is_zero, known_sign
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import TRUE, AtLeast, AtMost, Comparison, Greater, Less
from symfdiv.model.nodes import Entry, K, MaxOver, MinOver, Node, Reduction, Sorted, SumOver
from symfdiv.model.terms import coordinates, substitute, write_out

Peeled = tuple[Expr, Setting, str] | None
"""What is left, where, and why that suffices."""
_SCALE = Symbol("#t")
_MAX_FORM = 12
_FALLING = "a sum of the largest entries is convex"


def without_ranks(expr: Expr, sense: int, setting: Setting) -> Peeled:
    """Sorted entries with falling weights are a positive sum of sums of the largest entries, and a linear term."""
    vector = setting.space.vectors[0]
    if isinstance(expr, SumOver):
        return (S.Zero, setting, _FALLING) if _falls(expr, sense, setting) else None
    weights, rest = dict[int, Expr](), []
    for term in summands(expr, *setting.variables) if expr.has(Sorted) else ():
        weight, node = setting.apart(term, Mul)
        rank = node.args[1] if isinstance(node, Sorted) else None
        is_extreme = isinstance(node, MaxOver | MinOver) and node.args[2:] == (TRUE, vector.size)
        if is_extreme and node.body == Entry(vector.symbol, node.variable):
            rank = S.One if isinstance(node, MaxOver) else vector.size
        if rank is not None and rank.is_Integer:
            weights[int(rank)] = weights.get(int(rank), S.Zero) + weight
        else:
            rest.append(term)
    if not weights or (len(weights) == 1 and rest):
        return None
    ranks = sorted({near for rank in weights for near in (rank - 1, rank, rank + 1) if 0 < near != vector.size + 1})
    if any(setting.sign(a - b) == -sense for a, b in pairwise(weights.get(rank, S.Zero) for rank in ranks)):
        return None
    return Add(*rest), setting, _FALLING


def _falls(total: SumOver, sense: int, setting: Setting) -> bool:
    """A sum of the largest entries is convex, and one of the least concave. A weight on all must be monotone."""
    i, body, condition, size = total.args
    vector, (weight, rest) = setting.space.vectors[0], setting.apart(body, Mul)
    if rest != Sorted(vector.symbol, i) or setting.moves(condition):
        return False
    if condition == TRUE and size == vector.size and weight.is_polynomial(i):
        return known_sign(derivative(weight, i), setting.under(total).space) in (0, -sense)
    if weight != 1 or (isinstance(condition, Comparison) and (condition.lhs != i or i in symbols_of(condition.rhs))):
        return False
    if sense > 0:
        return condition == TRUE or isinstance(condition, AtMost | Less)
    return size == vector.size and isinstance(condition, AtLeast | Greater)


def without_form(expr: Expr, sense: int, setting: Setting) -> Peeled:
    """The terms of degree 2 in single entries count as one quadratic form, along the plane of a given sum."""
    vector = setting.space.vectors[0]
    if not expr.is_Add or not vector.size.is_Integer or vector.size > _MAX_FORM:
        return None
    x = coordinates(vector.symbol, int(vector.size))
    entries = x if vector.total is None else (*x[:-1], vector.total - Add(*x[:-1]))
    form, rest = S.Zero, []
    for term in expr.args:
        is_listed = all(entry.args[1].is_Integer for entry in term.atoms(Entry)) and not term.has(Reduction)
        scalar = write_out(term, {vector.symbol: entries}) if is_listed else None
        if scalar is None or scalar.has(Node) or as_quadratic(scalar, x) is None:
            rest.append(term)
        else:
            form += scalar
    if len(rest) + 1 >= len(expr.args) or setting.moves(form):
        return None
    if not has_convex_hessian(sense * form.expand(), dict.fromkeys(x, 0), TRUE, setting.space.region):
        return None
    return Add(*rest), setting, "a quadratic form is convex if its Hessian is semidefinite"


def section_of(expr: Expr, sense: int, setting: Setting) -> Peeled:
    """A function of degree 1 is the perspective of its section at a positive entry."""
    entries = [entry for entry in expr.atoms(Entry) if entry.args[1].is_Integer or entry.args[1] == K]
    if len(setting.variables) > 1 or not entries:
        return None
    scale, vector = max(entries, key=lambda entry: (expr.count(entry), str(entry))), setting.space.vectors[0]
    if setting.space.bounds(scale)[0] != 0 or expr.has(Sorted) or expr.count(scale) < 2:
        return None
    cone = Space((replace(vector, lo=vector.lo if vector.lo == 0 else -oo, hi=oo, total=None),), setting.space.region)
    scaled = with_entries(expr, vector.symbol, lambda entry: _SCALE * entry)
    if not is_zero(scaled - _SCALE * expr, replace(cone, region=cone.region.within(_SCALE, S.Zero, oo))):
        return None
    return substitute(expr, {scale: S.One}), Setting(setting.variables, cone), "a perspective has its function's shape"
