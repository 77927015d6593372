"""A change of each entry alone, for any length: g(x) = f(w x + b) has g*(y) = f*(y/w) - <b, y/w>.

The weights w are those of a linear condition. The shift b is one that every occurrence of an entry has.
"""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Basic, Expr, S, Symbol, Tuple

from symfdiv.convex.vector.conjugate import solved
from symfdiv.convex.vector.entrywise.family import shared
from symfdiv.convex.vector.problem import Conjugate, Problem, changed, per_entry, plus
from symfdiv.exact import signs
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import Comparison
from symfdiv.model.nodes import Entry, Sorted, SumOver
from symfdiv.model.result import step
from symfdiv.model.terms import substitute

RANK = 54


def rule(problem: Problem) -> Conjugate | None:
    whole, v, j = Tuple(problem.body, *problem.conditions), problem.new("v"), problem.j
    shifts = {
        substitute(shift, {index: j}) if symbols_of(shift) <= {index, *symbols_of(whole)} else S.Zero
        for index, shift in _shifts(whole, problem.x)  # x_i - w_j in a double sum is no shift of entry i
    }
    shift, weight = shifts.pop() if len(shifts) == 1 else S.Zero, S.One
    if shift == 0:
        sides = (side for c in problem.conditions if isinstance(c, Comparison) for side in c.args)
        terms = [per_entry(problem, side, v) for side in sides if isinstance(side, SumOver)]
        weights = {term / v for term in terms if term is not None and v not in symbols_of(term / v)}
        weight = weights.pop() if len(weights) == 1 else S.One
        family, [plain] = shared(problem, v, weight)
        if weight == 1 or not signs.sign(plain, family.region):
            return None
    if whole.has(Sorted):
        return None

    def at(term: Expr, entry: Expr) -> Expr:
        return substitute(term, {j: entry.args[1]})

    body, *conditions = with_entries(whole, problem.x, lambda entry: (entry - at(shift, entry)) / at(weight, entry))
    found = solved(replace(problem, body=body, conditions=tuple(conditions), sortable=False))
    if found is None:
        return None

    def move(term: Basic) -> Basic:
        return with_entries(term, problem.y, lambda entry: entry / at(weight, entry))

    best = problem.at_index(S.One / weight)
    if best and found.maximiser and not found.ties:
        offset, moved = substitute(shift, {j: problem.index}), changed(found.maximiser, move)
        best = replace(moved, body=(moved.body - offset) * best.body, total=(moved.total - offset) * best.total)
    else:
        best = None
    text = "Take {} as the entry, under the old name. Its dual variable is {}."
    steps = (step("affine change", text, weight * problem.entry + shift, problem.score / weight), *found.steps)
    value = plus(changed(found.value, move), -problem.summed(shift * problem.score))
    return replace(found, value=value, maximiser=best, steps=steps)


def _shifts(term: Basic, x: Symbol) -> Iterator[tuple[Expr, Expr]]:
    """For each occurrence of an entry, its index and the constant that is added to it."""
    constant, rest = term.as_independent(x, as_Add=True) if isinstance(term, Expr) else (S.Zero, term)
    if isinstance(rest, Entry) and rest.args[0] == x:
        yield rest.args[1], constant if rest.args[1].is_Symbol else S.Zero
    else:
        for arg in term.args:
            yield from _shifts(arg, x)
