"""A scope in which optimisation problems have values."""

from collections.abc import Callable

from flint import ctx, fmpq
from sympy import Basic, Expr, Rational, S, Symbol, Tuple

from symfdiv.convex.convexity import graph
from symfdiv.convex.support import Support
from symfdiv.convex.variational.ellipsoid import least_value
from symfdiv.convex.variational.program import program_of
from symfdiv.convex.vector.problem import scalar_profile, with_entries
from symfdiv.exact.arithmetic import Value
from symfdiv.exact.digits import ExactScope, Place
from symfdiv.exact.region import EVERYWHERE, symbols_of
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Entry, Given, Infimum, Optimum, Ranked
from symfdiv.model.terms import substitute, unname, write_out

DIGITS = 10
"""The most that are printed."""
_SPARE_BITS, _MAX_BITS = 20, 100


def scopes() -> Callable[[Place], ExactScope]:
    """Scopes for one evaluation. They share what they have solved, whatever their precision."""
    solved: dict[tuple[Basic, int], Value] = {}

    class VariationalScope(ExactScope):
        def optimum(self, node: Optimum) -> Value:
            fixed, bits = _at_place(node, self), min(ctx.prec - _SPARE_BITS, _MAX_BITS)
            if isinstance(node, Infimum) and node.args[3] == 0:
                return self(_least_of_scalar(fixed))
            if (fixed, bits) not in solved:
                least = least_value(program_of(fixed), bits)
                solved[fixed, bits] = least if isinstance(node, Infimum) else -least
            return solved[fixed, bits]

    return VariationalScope


def _at_place(node: Optimum, scope: ExactScope) -> Basic:
    """The problem with exact values for all that is free in it. A vector becomes a table."""
    if Tuple(*node.args).has(Optimum):
        raise Undecided("an optimisation problem inside another has no certified value")
    fixed, values = unname(node), dict[Symbol, Expr]()
    for symbol in symbols_of(node):
        value = scope.place.get(symbol, scope.values[symbol])
        if isinstance(value, tuple):

            def put(entry: Expr, name: Symbol = symbol, table: tuple[Expr, ...] = value) -> Expr:
                index = entry.args[1]
                return Given(name, Tuple(*table), index) if isinstance(entry, Entry) else Ranked(index, *table)

            fixed = with_entries(fixed, symbol, put)
        else:
            values[symbol] = Rational(int(value.p), int(value.q)) if isinstance(value, fmpq) else value
    return substitute(fixed, values)


def _least_of_scalar(node: Basic) -> Expr:
    t, body, condition, _ = write_out(Tuple(*node.args), {})
    profile = scalar_profile(body, condition, t, EVERYWHERE)
    return -Support(graph(profile), Symbol("@"), EVERYWHERE).best_at(S.Zero)[0]
