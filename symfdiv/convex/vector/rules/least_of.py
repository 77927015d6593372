"""g = min_n g_n has g* = max_n g_n*, though g is not convex. A term -max or -abs is such a minimum too."""

from dataclasses import replace

from sympy import Add, Expr, Integer, oo

from symfdiv.convex.vector.conjugate import solved
from symfdiv.convex.vector.linear import summands
from symfdiv.convex.vector.problem import Conjugate, Problem, exactly, part_of
from symfdiv.convex.writing import Written
from symfdiv.exact import signs
from symfdiv.model.conditions import And, AtLeast, AtMost
from symfdiv.model.nodes import Abs, Cases, Extremum, Max, Min, Named, Optimum
from symfdiv.model.result import step
from symfdiv.model.terms import substitute, unname

RANK = 89
_MAX_PARTS = 6


def rule(problem: Problem) -> Conjugate | None:
    if not problem.is_short or problem.size > _MAX_PARTS or problem.is_nested:
        return None
    variables, (body, conditions) = problem.variables, problem.written_out
    terms = summands(body, *variables)
    term = next((term for term in terms if _options(term, problem)), None)
    if term is None:
        return None
    rest, parts = Add(*terms) - term, []
    for option in _options(term, problem):
        part = part_of(problem, rest + option, conditions, variables)
        found = solved(replace(part, sortable=problem.sortable, is_nested=True))
        if found is None or found.value.total.has(Optimum):
            return None
        parts.append(found)
    opening = step(
        "least of several",
        "The function is the least of {} others, so its conjugate is the largest of theirs.",
        str(len(parts)),
    )
    shown, total = (Max(*(unname(getattr(part.value, name)) for part in parts)) for name in ("body", "total"))
    value = Written(shown, And(*(part.value.domain for part in parts)), total)
    steps = (opening, *dict.fromkeys(found for part in parts for found in part.steps))
    return Conjugate(value, _shortest(problem, parts, total), steps, ties=True)


def _options(term: Expr, problem: Problem) -> list[Expr]:
    """The functions of which the term is the least."""
    weight, node = term.as_independent(*problem.variables, as_Add=False)
    if not isinstance(node, Extremum | Abs) or len(node.args) > _MAX_PARTS:
        return []
    direction, values = (1, (node.args[0], -node.args[0])) if isinstance(node, Abs) else (node.direction, node.args)
    return [weight * value for value in values] if signs.sign(weight, problem.region) == -direction else []


def _shortest(problem: Problem, parts: list[Conjugate], total: Expr) -> Written | None:
    """Of the functions whose conjugate is the largest, the first whose maximiser is shortest."""
    entries = [unname(part.maximiser.total) for part in parts if part.maximiser]
    if len(entries) < len(parts) or any(entry.has(oo, -oo) for entry in entries):
        return None
    largest, norms = Named(problem.new("G M"), total), []
    for part, entry in zip(parts, entries, strict=True):
        norm = Add(*(substitute(entry, {problem.index: Integer(n + 1)}) ** 2 for n in range(int(problem.size))))
        norms.append(Cases(norm, AtLeast(unname(part.value.total), largest), oo))
    tests = (AtMost(norm, Min(*norms[n + 1 :])) for n, norm in enumerate(norms[:-1]))
    return exactly(Cases(*(piece for pair in zip(entries, tests, strict=False) for piece in pair), entries[-1]))
