"""A scope in which optimisation problems have values."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache

from flint import ctx, fmpq
from sympy import Basic, Expr, S, Symbol, Tuple

from symfdiv.convex import polyhedral
from symfdiv.convex.convexity import graph
from symfdiv.convex.support import Support
from symfdiv.convex.variational.ellipsoid import solve, solve_for_point
from symfdiv.convex.variational.mirror import least_on_simplex, point_on_simplex
from symfdiv.convex.variational.program import Program, minimand, program_of, strong_convexity
from symfdiv.convex.vector.optimiser import MULTIPLIER, optimised
from symfdiv.convex.vector.problem import scalar_profile
from symfdiv.exact.arithmetic import Value
from symfdiv.exact.digits import ExactScope, Place
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.exact.indexed.jumps import tests
from symfdiv.exact.normal import rational
from symfdiv.exact.region import EVERYWHERE, symbols_of
from symfdiv.model.conditions import TRUE
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Entry, Given, Infimum, Optimum, Ranked, SumOver
from symfdiv.model.terms import coordinates, substitute, unname, write_out

DIGITS = 10
"""The most that are printed."""
_SPARE_BITS, _MAX_BITS = 20, 100
_MAX_LINEAR, _MAX_CLASSES = 30, 7
_FEW = 5
"""Up to this many entries the ellipsoid method is quick."""


def scopes() -> Callable[[Place], ExactScope]:
    """Scopes for one evaluation. They share what they have solved, whatever their precision."""
    exact = cache(_exactly)
    best_point, least_value = cache(_best_point), cache(_least_value)

    class VariationalScope(ExactScope):
        def optimum(self, node: Optimum) -> Value:
            bits, (x, body, condition, _) = min(ctx.prec - _SPARE_BITS, _MAX_BITS), unname(node).args
            if problem := optimised(x, condition):
                with self.shadowing(x):  # near a smooth optimum the value changes with the square of the distance
                    self.bind(x, best_point(_at_place(problem, self), 2 * bits))
                    return self(body)
            fixed = _at_place(node, self)
            least = least_value(fixed, bits) if exact(fixed) is None else self(exact(fixed))
            return least if isinstance(node, Infimum) else -least

    return VariationalScope


def _is_large(program: Program) -> bool:
    """Whether mirror descent applies, and is the quicker method."""
    return program.is_whole_simplex and len(program.entries) > _FEW


def _least_value(node: Basic, bits: int) -> Value:
    program = program_of(node)
    found = least_on_simplex(program, bits) if _is_large(program) else None
    return solve(program, bits).value if found is None else found[0]


def _best_point(node: Basic, bits: int) -> list[Value]:
    if found := _shortest(node):
        return found
    program = program_of(node, may_recede=False)
    modulus = strong_convexity(node) if _is_large(program) else None
    return (modulus and point_on_simplex(program, modulus, bits)) or solve_for_point(program, bits)


def _at_place(node: Optimum, scope: ExactScope) -> Basic:
    """The problem with exact values for all that is free in it. A vector becomes a table."""
    fixed, values = unname(node), dict[Symbol, Expr]()
    for symbol in symbols_of(node):
        value = scope.place.get(symbol, scope.values[symbol])
        if isinstance(value, tuple):

            def put(entry: Expr, name: Symbol = symbol, table: tuple[Expr, ...] = value) -> Expr:
                index = entry.args[1]
                return Given(name, Tuple(*table), index) if isinstance(entry, Entry) else Ranked(index, *table)

            fixed = with_entries(fixed, symbol, put)
        else:
            values[symbol] = rational(value) if isinstance(value, fmpq) else value
    fixed = substitute(fixed, values)
    return fixed.xreplace({inner: _least_risk(inner, fixed.variable) for inner in Tuple(*fixed.args).atoms(Optimum)})


@lru_cache(maxsize=20)
def _least_risk(node: Optimum, p: Symbol) -> Expr:
    """The formula of inf_a sum_y p_y L(a, y), for a piecewise-linear loss."""
    a, risk, condition, size = node.args
    loss = risk.body / Entry(p, risk.variable) if isinstance(risk, SumOver) and risk.args[2:] == (TRUE, size) else risk
    found = None
    if (
        isinstance(node, Infimum)
        and loss is not risk
        and size <= _MAX_CLASSES
        and p not in symbols_of(Tuple(loss, condition))
    ):
        scores = {a: coordinates(a, int(size))}
        losses = [write_out(substitute(loss, {risk.variable: S(n + 1)}), scores) for n in range(int(size))]
        found = polyhedral.bayes_risk(losses, scores[a], write_out(condition, scores), p)
    if found is None:
        raise Undecided("an optimisation problem inside another has no certified value")
    return found.total


def _exactly(node: Basic) -> Expr | None:
    """The least value of a piecewise-linear problem, or of one over a scalar. Neither need be convex."""
    variables, objective, domain = minimand(node)
    with suppress(Undecided):
        if len(variables) <= _MAX_LINEAR and (found := polyhedral.bayes_risk([objective], variables, domain, (S.One,))):
            return found.body
    if node.args[3] != 0 or node.args[0] == MULTIPLIER:
        return None
    profile = scalar_profile(objective, domain, variables[0], EVERYWHERE)
    return -Support(graph(profile), Symbol("@"), EVERYWHERE).best_at(S.Zero)[0]


def _shortest(node: Basic) -> list[Value] | None:
    """The optimiser of least norm of a convex piecewise-linear problem."""
    variables, objective, domain = minimand(node)
    is_small = len(variables) <= _MAX_LINEAR and not tests(objective)
    risk = polyhedral.bayes_risk([objective], variables, domain, (S.One,)) if is_small else None
    best = risk and polyhedral.least_scores(risk, [objective], variables, domain)
    return list(map(fmpq, best.candidates[0][0])) if best else None
