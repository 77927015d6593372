"""Partial derivatives with respect to one entry of a vector, whose index may be a symbol."""

from sympy import Add, Expr, Mul, S, Symbol, log

from symfdiv.exact.derivative import derivative
from symfdiv.exact.indexed.normal import bound_as
from symfdiv.exact.indexed.space import Atoms, Space
from symfdiv.exact.region import symbols_of
from symfdiv.model import nodes
from symfdiv.model.conditions import TRUE, And, AtLeast, AtMost, Equal, Unequal
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Cases, Entry, Reduction, Sorted, SumOver
from symfdiv.model.sentence import say
from symfdiv.model.terms import fresh, substitute, unname


def gradient(expr: Expr, vector: Symbol, index: Expr, size: Expr | None = None) -> Expr:
    """At a tie, max_i has the mean of the tied gradients, max has the first (a constant's, if any), and abs has 0.

    `size` is the vector's length. Give it if there are sorted entries, or sums that stop short of the end.
    """
    atoms = Atoms(Space.over())
    scalar = atoms.hide(unname(expr))
    moving = ((symbol, node) for symbol, node in atoms.terms.items() if vector in symbols_of(node))
    parts = []
    for symbol, node in moving:
        outer = derivative(scalar, symbol)
        if (
            isinstance(node, nodes.Max)
            and len(node.args) == 2
            and 0 in node.args
            and substitute(outer, {symbol: S.Zero}) == 0
        ):
            parts.append(atoms.show(outer) * gradient(Add(*node.args), vector, index, size))  # as in max(0, x)^2
        else:
            parts.append(atoms.show(outer) * _of_node(node, vector, index, size))
    return Add(*parts)


def _of_node(node: Expr, vector: Symbol, index: Expr, size: Expr | None) -> Expr:
    def inner(expr: Expr) -> Expr:
        return gradient(expr, vector, index, size)

    if isinstance(node, Entry):
        return S.One if node.args[1] == index else Cases(1, Equal(index, node.args[1]), 0)
    if isinstance(node, Sorted) and size is not None:
        j = fresh("j l m", node.atoms(Symbol) | symbols_of(index))
        return Cases(1, Equal(Entry(vector, index), node), 0) / SumOver(
            j, Cases(1, Equal(Entry(vector, j), node), 0), TRUE, size
        )
    if isinstance(node, nodes.Abs):
        return nodes.Sign(node.args[0]) * inner(node.args[0])
    if isinstance(node, Cases) and not any(vector in symbols_of(test) for test in node.atoms(Equal, Unequal)):
        return Cases(*(inner(part) if isinstance(part, Expr) else part for part in node.args))
    if isinstance(node, nodes.Extremum):
        test = AtLeast if node.direction > 0 else AtMost
        first, *rest = sorted(node.args, key=lambda arg: vector in symbols_of(arg))
        return Cases(inner(first), test(first, node.func(*rest)), inner(node.func(*rest)))
    if isinstance(node, nodes.Root):
        t = fresh("t", node.atoms(Symbol) | symbols_of(index))
        gap = substitute(node.gap, {node.variable: Entry(t, 1)})
        return substitute(-inner(gap) / gradient(gap, t, S.One), {Entry(t, 1): node})
    if not isinstance(node, Reduction):
        raise Undecided(say("{} has no derivative as it stands", node))
    if node.variable in symbols_of(index):
        node = bound_as(node, fresh("j l m", node.atoms(Symbol)))
    j, body, condition, length = node.args
    if isinstance(node, nodes.ProdOver):
        return node * inner(SumOver(j, log(body), condition, length))
    if not isinstance(node, SumOver):
        tie = Cases(1, And(condition, Equal(body, node)), 0)
        return _of_sum(j, body, tie, length, vector, index, size) / SumOver(j, tie, TRUE, length)
    return _of_sum(j, body, Cases(1, condition, 0), length, vector, index, size)


def _of_sum(j: Symbol, body: Expr, weight: Expr, length: Expr, vector: Symbol, index: Expr, size: Expr | None) -> Expr:
    """The sum of the weights times the terms' derivatives: through x_j at the index, and through the rest."""
    own, entry = Symbol(f"@own{len(body.atoms(Reduction))}"), Entry(vector, j)
    marked = substitute(body, {entry: Entry(own, 1)})
    back = {Entry(own, 1): entry}
    direct = substitute(weight * substitute(gradient(marked, own, S.One), back), {j: index})
    if size is not None and length != size:
        direct = Cases(direct, AtMost(index, length), 0)
    rest = substitute(gradient(marked, vector, index, size), back)
    return direct + (SumOver(j, Mul(weight, rest), TRUE, length) if rest != 0 else 0)
