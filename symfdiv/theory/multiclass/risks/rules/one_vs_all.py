"""Free scores that enter the risk one by one: each is a binary problem.

inf_t m f(t) + n g(t) is (m + n) h(m/(m + n)), where h is the entropy of the two-class loss (f, g).
"""

from dataclasses import dataclass, replace

from sympy import Add, Expr, Integer, S, Symbol, oo

from symfdiv.convex.reading import UNIT
from symfdiv.convex.support import Support
from symfdiv.convex.vector.scaling import scaled
from symfdiv.convex.writing import Written, written
from symfdiv.exact.indexed import Space, tidy
from symfdiv.exact.indexed.entries import by_index
from symfdiv.exact.region import symbols_of
from symfdiv.exact.tidying import shortest
from symfdiv.model.conditions import TRUE, And, Equal
from symfdiv.model.nodes import Entry, Extremum, ForAll, Infimum
from symfdiv.model.result import step
from symfdiv.model.terms import substitute, write_out
from symfdiv.theory.multiclass.risks.problem import Link, Problem, Solution, notes_on
from symfdiv.theory.multiclass.risks.separation import Separable, separated

RANK = 10
_MASS = Symbol("#mass")


@dataclass(frozen=True)
class _Coordinate:
    """mass*(share*f + (1 - share)*g), with `least` minus its infimum as a function of the share."""

    mass: Expr
    share: Expr
    objective: Expr
    least: Support

    def put(self, part: Written) -> Written:
        at = {self.least.y: self.share}
        return Written(*(substitute(term, at) for term in (part.body, part.domain, part.total)))

    def least_risk(self, space: Space) -> Written:
        height = written(-self.least.value, -oo, UNIT)
        part, cone = self.put(height), replace(space, region=space.region.within(_MASS, S.Zero, oo))
        body = self.mass * part.body
        if self.mass != 1 and part.body.has(Extremum):  # the mass cancels inside a minimum
            inner = substitute(height.body, {self.least.y: self.share * self.mass / _MASS})
            body = shortest(body, tidy(substitute(scaled(_MASS, inner, cone), {_MASS: self.mass}), space))
        return Written(body, part.domain, self.mass * part.total)


def solve(problem: Problem) -> Solution | None:
    risk = separated(problem)
    if risk is None or risk.total is not None:
        return None
    i, size = problem.i, problem.size
    common = _coordinate(risk, None)
    if common is None and not size.is_Integer:
        return None
    found = [common] if common else [_coordinate(risk, Integer(n + 1)) for n in range(int(size))]
    coordinates = [coordinate for coordinate in found if coordinate is not None]
    if len(coordinates) < len(found):
        return None
    steps = [step("one score at a time", "The risk is {}, so each score is chosen by itself.", risk.risk)]
    for coordinate in coordinates:
        template = "With {}, the least value of a term is {}."
        best = coordinate.mass * Infimum(problem.t, coordinate.objective, risk.bounds, 0)
        steps += [step("binary problem", template, Equal(problem.x, coordinate.share), best)]
        steps += coordinate.least.steps(problem.t, sense=-1)
    if any(set(c.least.value.pieces + c.least.value.values[1:-1]) == {oo} for c in coordinates):
        return Solution(Written(-oo, TRUE, -oo), tuple(steps))
    parts = [coordinate.least_risk(problem.space) for coordinate in coordinates]
    terms = Add(*(part.body for part in parts)), Add(*(part.total for part in parts))
    body, total = (risk.constant + (problem.sum(term) if common else term) for term in terms)
    domain = And(*(ForAll(i, part.domain, size) for part in parts))

    def link() -> Link:
        best = [c.put(written(c.least.optimiser(), None, UNIT)) for c in coordinates]
        shown, exact = by_index(i, [problem.tidy(b.body) for b in best]), by_index(i, [b.total for b in best])
        return Link(shown, exact, notes_on(*(c.least for c in coordinates)), has_limits=True)

    return Solution(Written(problem.tidy(body), domain, problem.lettered(total)), tuple(steps), link)


def _coordinate(risk: Separable, index: Expr | None) -> _Coordinate | None:
    """The problem of one class or, with no index, of all alike."""
    problem = risk.problem
    p, i, x = problem.p, problem.i, problem.x
    own = Entry(p, index or i)
    summand = risk.summand if index is None else write_out(substitute(risk.summand, {i: index}), {})
    terms = [(weight, substitute(summand, {own: end})) for weight, end in ((own, S.One), (1 - own, S.Zero))]
    if any(symbols_of(function) & {p, i} for _, function in terms):
        terms = risk.groups(index) or []
        terms = terms + [(1 + m, S.Zero) for m, _ in terms] if len(terms) == 1 else terms
    if len(terms) != 2 or any(i in symbols_of(function) for _, function in terms):
        return None
    (m, f), (n, g) = terms
    mass = problem.tidy(m + n)
    if not problem.is_positive(mass):
        return None
    least = problem.binary(f, g, risk.bounds)
    if i in symbols_of(substitute(m / mass, {own: x})) and oo in least.value.pieces[1:-1]:
        return None  # the domain of one class may just touch the simplex, and the values there are no limits
    return _Coordinate(mass, m / mass, x * f + (1 - x) * g, least)
