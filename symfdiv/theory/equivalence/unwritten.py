"""A proof with the sums over classes left as they are, so that it holds for every k."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from sympy import Basic, Expr, S, Symbol, factor_terms, oo

from symfdiv.convex.vector.closure import without_limits
from symfdiv.convex.vector.domains import closed_domain
from symfdiv.convex.vector.setting import Setting
from symfdiv.exact import indexed, normal
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell, by_cases, leaves
from symfdiv.exact.derivative import derivative
from symfdiv.exact.indexed import Atoms, Space
from symfdiv.exact.indexed.space import KINKS
from symfdiv.exact.region import symbols_of
from symfdiv.exact.tidying import shortest
from symfdiv.model.conditions import FALSE, TRUE, Comparison, Equal, Unequal, conjuncts
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Abs, Cases, Entry, Extremum, ForAll, Max, Min, Optimum, SumOver
from symfdiv.model.result import Form, Relation, Result, step
from symfdiv.model.terms import fresh, rebuild, substitute
from symfdiv.theory.derivation import Trace
from symfdiv.theory.equivalence.comparison import SAME, Agreement
from symfdiv.theory.equivalence.losses import related_as_typed
from symfdiv.theory.equivalence.ranks import is_zero_above_mean, through_ranks
from symfdiv.theory.equivalence.sides import Sides
from symfdiv.theory.equivalence.verdicts import INDEX, agreed, joined, listed


def prove(sides: Sides) -> Result:
    """Raises `Undecided` if no proof is found, whether or not the relation holds."""
    if INDEX in sides.parameters:
        raise Undecided("a parameter is named i, like the index of the relation")
    if any(formula.form is not Form.CLOSED for formula in sides.formulas):
        with suppress(Undecided):
            return related_as_typed(sides)
    x = fresh(f"{sides.formulas[0].shown.variable} x z", sides.parameters)
    shown = [formula.shown.given({formula.shown.variable: x}) for formula in sides.formulas]

    def work(cell: Cell, trace: Trace) -> Agreement:
        first, second = (definition.given(cell.values) for definition in shown)
        found = _agreement(first, second, cell, sides.are_regular)
        trace.steps += found.steps
        return found

    analysis = sides.analyse(work)
    (c, b, a), between = joined(analysis), "entropies" if sides.kind is Kind.ENTROPY else "functions"
    return agreed(sides, Relation(between, c, listed(a, shown[0].size), b), analysis.steps)


def _agreement(first: Definition, second: Definition, cell: Cell, are_regular: bool) -> Agreement:
    if (first.body, first.domain, first.real) == (second.body, second.domain, second.real):
        return Agreement((S.One, S.Zero, S.Zero), (SAME,))
    if not are_regular:
        raise Undecided("a function may jump, or its domain may not be convex")
    ambient, space = Space.ambient(first, cell), Space.of(first, cell)
    if first.body.has(oo, -oo) or second.body.has(oo, -oo) or _walls(first, ambient) != _walls(second, ambient):
        raise Undecided("the two domains were not shown to be equal")
    inside, on_simplex = Setting(frozenset({first.variable}), space), first.kind is Kind.ENTROPY
    first, second = (replace(d, body=without_limits(d.body, inside)) for d in (first, second))
    if on_simplex:
        first, second = (replace(d, body=through_ranks(d.body, space)) for d in (first, second))
    for c, b, a in _guesses(first, second, space):
        residual = first.body - c * second.body - b - _pairing(a, first)
        if indexed.known_sign(c, space) == 1 and _vanishes(residual, space, on_simplex):
            steps = (
                step("domains", "The two have the same domain."),
                step("constants", "Matching a term that is not affine gives {} > 0.", Equal(Symbol("c"), c)),
                step("zero test", "With its sums in normal form, the residual reduces to 0 inside the domain."),
                step("closure", "Both functions are closed, so the relation extends to the boundary."),
            )
            return Agreement((c, b, a), steps)
    raise Undecided("no constants were found for which the residual reduces to 0")


def _vanishes(residual: Expr, space: Space, on_simplex: bool) -> bool:
    if any(indexed.is_zero(form, space) for form in dict.fromkeys((residual, _hinged(residual)))):
        return True
    return on_simplex and is_zero_above_mean(residual, space)


def _walls(definition: Definition, space: Space) -> set[Basic | tuple[Basic, bool]]:
    """The conditions on the domain that may fail inside the ambient set, closed, in normal form."""
    found: set[Basic | tuple[Basic, bool]] = set()
    for condition in conjuncts(closed_domain(definition, Setting(frozenset({definition.variable}), space))):
        every = isinstance(condition, ForAll) and condition.args[2] == definition.size
        for part in conjuncts(substitute(condition.args[1], {condition.args[0]: INDEX}) if every else condition):
            if not isinstance(part, Comparison):
                found.add(part)
            else:
                gap = indexed.normalised(part.lhs - part.rhs if part.holds_for(1) else part.rhs - part.lhs, space)
                if isinstance(part, Equal) or not indexed.is_nonnegative(gap, space):
                    found.add((_unscaled(gap, definition.variable, space), isinstance(part, Equal)))
    return found


def _unscaled(gap: Expr, x: Symbol, space: Space) -> Expr:
    weight, rest = factor_terms(gap).as_independent(x, as_Add=False)
    return sign * rest if (sign := indexed.known_sign(weight, space)) else gap


def _hinged(term: Basic) -> Basic:
    """Each abs, and each max or min of two, through max(0, u), with one of u and -u for both."""
    term = rebuild(term, _hinged)
    if not isinstance(term, Abs | Extremum) or len(term.args) > 2:
        return term
    one, other = (term.args[0], -term.args[0]) if isinstance(term, Abs) else term.args
    one, other = (other, one) if (one - other).could_extract_minus_sign() else (one, other)
    scale, gap = (one - other).as_content_primitive()
    return one - scale * Max(0, gap) if isinstance(term, Min) else other + scale * Max(0, gap)


def _guesses(first: Definition, second: Definition, space: Space) -> Iterator[tuple[Expr, Expr, Expr]]:
    """c from the rates at which the two change with one of their terms; then b and a_i from what is left."""
    x, atoms = first.variable, Atoms(space, keep=KINKS)
    hinged = (_hinged(side.body) for side in (first, second))
    bodies = [atoms.hide(indexed.normalised(body, space)) for body in hinged]
    moving = sorted((symbol for symbol, term in atoms.terms.items() if x in symbols_of(term)), key=str)

    def smooth(cell: Cell) -> list[Expr] | None:
        try:
            return None if cell.values else [cell.smooth(body) for body in bodies]
        except NotReal:
            return None

    region = atoms.region
    for leaf in leaves(by_cases(smooth, [span[0] for span in region.spans], Cell(region))):
        if leaf.outcome is None:
            continue
        rates = [[derivative(body, s) for body in leaf.outcome] for s in moving]
        rates += [[derivative(rate, s) for rate in pair] for pair, s in zip(rates, moving, strict=True)]
        ratios = (normal.cancelled(one / other, leaf.cell.region) for one, other in rates if other != 0)
        for c in dict.fromkeys((*(ratio for ratio in ratios if symbols_of(ratio).isdisjoint(moving)), S.One)):
            rest = atoms.show(normal.cancelled(leaf.outcome[0] - c * leaf.outcome[1], leaf.cell.region))
            if affine := _affine(rest, first, space):
                yield indexed.tidy(atoms.show(c), space), *affine


def _affine(rest: Expr, like: Definition, space: Space) -> tuple[Expr, Expr] | None:
    """b and a_i. On the simplex the last entry of a is 0."""
    x = like.variable
    if rest.has(Optimum):
        return None
    a = indexed.tidy(indexed.gradient(rest, x, INDEX, space), space)
    if x in symbols_of(a):
        return None
    if like.kind is Kind.ENTROPY:
        last = substitute(a, {INDEX: like.size})
        ties = {tie: TRUE if tie.lhs == tie.rhs else FALSE for tie in last.atoms(Equal) if like.size in tie.args}
        a = indexed.tidy(a - substitute(last, ties), space)
        is_last, is_other = (Cases(1, kind(INDEX, like.size), 0) for kind in (Equal, Unequal))
        a = shortest(a, substitute(a, {is_last: 1 - is_other}))
    b = indexed.tidy(indexed.normalised(rest - _pairing(a, like), space), space)
    return None if x in symbols_of(b) else (b, a)


def _pairing(a: Expr, like: Definition) -> Expr:
    return SumOver(INDEX, a * Entry(like.variable, INDEX), TRUE, like.size)
