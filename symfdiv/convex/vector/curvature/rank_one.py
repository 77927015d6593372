"""sum_i h(x_i) + phi(sum_i x_i), whose Hessian is a positive diagonal plus a multiple of the matrix of ones.

By the Cauchy-Schwarz inequality that is semidefinite exactly when 1 + phi'' sum_i 1/h''(x_i) is not negative.
"""

from sympy import Add, Expr, Mul, S, Symbol, oo

from symfdiv.convex.vector.linear import summands
from symfdiv.convex.vector.setting import Setting
from symfdiv.exact import signs
from symfdiv.exact.derivative import derivative
from symfdiv.exact.indexed import is_nonnegative, normalised
from symfdiv.exact.indexed.entries import with_sum
from symfdiv.exact.indexed.normal import cancelled
from symfdiv.exact.smoothing import smooth
from symfdiv.model.conditions import TRUE
from symfdiv.model.nodes import Entry, Node, SumOver
from symfdiv.model.terms import substitute

_ENTRY, _TOTAL, _INDEX = Symbol("#entry"), Symbol("#total"), Symbol("@each")


def by_rank_one(expr: Expr, sense: int, setting: Setting) -> tuple[str, ...] | None:
    space, vector = setting.space, setting.space.vectors[0]
    x, size, own, joint = vector.symbol, vector.size, S.Zero, S.Zero
    if len(setting.variables) > 1 or not expr.is_Add or vector.total is not None:
        return None
    for term in summands(with_sum(sense * expr, x, size, _TOTAL), x):
        weight, node = setting.apart(term, Mul)
        if isinstance(node, SumOver) and node.args[2:] == (TRUE, size):
            own += weight * substitute(node.body, {Entry(x, node.variable): _ENTRY})
            if own.has(node.variable, _TOTAL):
                return None
        else:
            joint += term
    if Add(own, joint).has(Node) or not joint.has(_TOTAL):
        return None
    entries = space.region.within(_ENTRY, vector.lo, vector.hi)
    totals = space.region.within(_TOTAL, S.Zero if vector.lo == 0 else -oo, oo)
    diagonal = derivative(derivative(smooth(own, entries), _ENTRY), _ENTRY)
    bend = derivative(derivative(smooth(joint, totals), _TOTAL), _TOTAL)
    if signs.sign(diagonal, entries) != 1:
        return None
    inverses = SumOver(_INDEX, substitute(1 / diagonal, {_ENTRY: Entry(x, _INDEX)}), TRUE, size)
    margin = 1 + substitute(bend, {_TOTAL: SumOver(_INDEX, Entry(x, _INDEX), TRUE, size)}) * inverses
    if not is_nonnegative(cancelled(normalised(margin, space), space), space):
        return None
    return ("a Hessian that is diagonal but for a term of rank one is semidefinite by the Cauchy-Schwarz inequality",)
