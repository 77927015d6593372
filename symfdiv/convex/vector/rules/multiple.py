"""g = c f with c > 0 has g*(y) = c f*(y/c), and its maximiser is that of f at y/c."""

from dataclasses import replace

from sympy import Add

from symfdiv.convex.vector.conjugate import solved
from symfdiv.convex.vector.problem import Conjugate, Problem
from symfdiv.convex.vector.scaling import times
from symfdiv.convex.writing import Written
from symfdiv.exact import signs
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.model.nodes import Node
from symfdiv.model.result import step

RANK = 88


def rule(problem: Problem) -> Conjugate | None:
    constant, moving = problem.body.as_independent(problem.x, as_Add=True)
    terms = [term.as_independent(problem.x, as_Add=False) for term in Add.make_args(moving)]
    c = terms[0][0].as_coeff_Mul()[1]
    if moving == 0 or (c == 1 and constant.is_Rational) or c.has(Node):
        return None
    if not all((factor / c).is_Rational for factor, _ in terms):
        return None
    c *= signs.sign(c, problem.region)
    inner = solved(replace(problem, body=Add(*(factor / c * core for factor, core in terms)))) if c else None
    if inner is None:
        return None
    found = inner.at(lambda term: with_entries(term, problem.y, lambda entry: entry / c))
    part = found.value
    body = times(c, part.body) if c.is_Symbol and not inner.value.body.has(c) else c * part.body
    text = "We leave out the constant {} and the factor {}. At the end we put {} for {}, and restore them."
    opening = step("multiple", text, constant, c, problem.score / c, problem.score)
    return replace(found, value=Written(body - constant, part.domain, c * part.total - constant)).after(opening)
