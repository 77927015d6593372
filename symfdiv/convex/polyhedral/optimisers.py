"""Optimisers of least norm, at every point.

The set of optimisers is the same throughout each face of the optimal value's graph, so its point of least norm is one
of finitely many candidates. At any point, the answer is the first candidate, by rising norm, that is optimal there.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import groupby

from flint import fmpq
from sympy import Expr, S, Symbol, Tuple

from symfdiv.convex.polyhedral.cells import cells
from symfdiv.convex.polyhedral.duality import Polyhedral
from symfdiv.convex.polyhedral.epigraph import Epigraph
from symfdiv.convex.polyhedral.reading import Reader, is_piecewise_linear
from symfdiv.convex.polyhedral.writing import Notation
from symfdiv.exact.normal import rational
from symfdiv.exact.polyhedra.envelope import Symmetry, lifted
from symfdiv.exact.polyhedra.forms import Form, Generator, Row, added, dot, hull_oracle, primitive, scaled, unit
from symfdiv.exact.polyhedra.nearest import least_norm
from symfdiv.exact.polyhedra.polyhedron import Polyhedron
from symfdiv.exact.polyhedra.simplex import Program
from symfdiv.model.conditions import TRUE, AtLeast, Condition, Equal
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Cases, Entry, Given, Named, Sign, SumOver
from symfdiv.model.result import Step, step
from symfdiv.model.terms import fresh, substitute, unname

MAX_PROGRAMS = 2000


@dataclass(frozen=True)
class Optimiser:
    """A vector that depends on the point. It is right on the domain of the optimal value."""

    notation: Notation
    candidates: tuple[tuple[Form, Form], ...]
    """By rising norm: a vector, and the plane that touches the optimal value exactly where that vector is optimal."""
    steps: tuple[Step, ...]
    is_mean: bool = False
    """Whether it is the mean, over the orders of the entries that sort them, of one vector."""

    def at(self, index: Expr) -> Expr:
        """The vector's entry, counted from 1. The index may be a symbol if the variables are a vector."""
        notation = self.notation
        if self.is_mean and (shared := self._shared(index)) is not None:
            return notation.finished(shared)
        taken = notation.body.free_symbols | index.free_symbols | {notation.vector}
        value = notation.body
        if len(self.candidates) > 2:
            value = Named(fresh("M G", taken), value)
        if notation.envelope.symmetry is Symmetry.NONE:
            table = Tuple(*(Tuple(*map(rational, row)) for row in zip(*(v for v, _ in self.candidates), strict=True)))
            entries = [Given(fresh("V W", taken), table, index, n + 1) for n in range(len(self.candidates))]
        else:
            entries = [notation.finished(self._by_rank(vector, index)) for vector, _ in self.candidates]
        tests = (Equal(notation.plane(plane), value) for _, plane in self.candidates[:-1])
        return Cases(*(part for pair in zip(entries, tests, strict=False) for part in pair), entries[-1])

    def _shared(self, index: Expr) -> Expr | None:
        """If only the first or the last rank has a value of its own, the entries that tie for that rank share it."""
        notation, vector = self.notation, self.candidates[-1][0]
        j = fresh("j l m", index.free_symbols | {notation.vector})
        for place, own, others in ((1, vector[0], vector[1:]), (len(vector), vector[-1], vector[:-1])):
            if len(set(others)) == 1:
                ties = [Cases(1, Equal(notation.entry(at), notation.coordinate(place, True)), 0) for at in (index, j)]
                return rational(others[0]) + rational(own - others[0]) * ties[0] / SumOver(
                    j, ties[1], TRUE, len(vector)
                )
        return None

    def _by_rank(self, vector: Form, index: Expr) -> Expr:
        """The vector's entry at the rank of the point's entry. Where those tie, the vector's entries are equal."""
        notation, rank = self.notation, 0
        parts: list[Expr | Condition] = []
        for value, run in groupby(vector):
            rank += len(list(run))
            parts += [rational(value), AtLeast(notation.entry(index), notation.coordinate(rank))]
        signed = notation.envelope.symmetry is Symmetry.SIGNED
        return Cases(*parts[:-1]) * (Sign(Entry(notation.vector, index)) if signed else 1)


def least_slope(function: Polyhedral) -> Optimiser:
    """The subgradient or supergradient of least norm.

    For a conjugate it is the maximiser. For an entropy it is that of the homogeneous extension, which is the vector
    of scores S(p, y); the faces of the simplex add no supergradients, so on them it is a mixture of inner limits.
    """
    envelope = function.notation.envelope
    _check_finite(function)
    # A tie between sorted entries widens the set of slopes as a wall does, and the least slope is the same.
    members = [*envelope.generators, *(Generator(side, True) for side in envelope.symmetry.chamber(envelope.size))]

    def solve(active: list[int]) -> tuple[Form, Form]:
        plane = least_norm(hull_oracle(members[index] for index in active), envelope.size, envelope.size + 1)
        return scaled(plane[:-1], function.notation.sign), plane

    rows = [primitive(lifted(member)) for member in members]
    found = _first_optimal(function.notation, _candidates(envelope.hypograph, rows, solve), "slopes")
    return replace(found, is_mean=envelope.symmetry is Symmetry.PERMUTATIONS and len(envelope.generators) == 1)


def least_scores(
    risk: Polyhedral, losses: Sequence[Expr], scores: Sequence[Symbol], constraint: Condition
) -> Optimiser | None:
    """The best scores of least norm, given the `bayes_risk` of the same losses. None if some infimum is missed."""
    if not is_piecewise_linear([*losses, constraint], scores):
        return None
    reader = Reader(scores)
    epigraph = Epigraph.of(reader, losses, constraint)
    _check_finite(risk)
    if epigraph is None or not epigraph.is_closed:
        return _by_cells(risk, reader, [*losses, S.Zero], constraint, "best scores")
    notation = risk.notation
    if not reader.is_symmetric(Symmetry.PERMUTATIONS, [constraint], losses):
        notation = replace(notation, envelope=notation.envelope.unfolded())
    hypograph, width = notation.envelope.hypograph, len(epigraph.outputs[0])

    def solve(active: list[int]) -> tuple[Form, Form]:
        *p, value = _inside_face(hypograph, active)
        slack = scaled(unit(width - 1, width), value)
        for weight, output in zip(p, epigraph.outputs, strict=True):
            slack = added(slack, output, -weight)
        best = least_norm(Program([*epigraph.constraints, slack], epigraph.variables).lowest, len(scores), len(scores))
        values = dict(zip(scores, map(rational, best), strict=True))
        return best, (*(reader.split(substitute(unname(loss), values)).form[-1] for loss in losses), 0)

    return _first_optimal(notation, _candidates(hypograph, hypograph.rows, solve), "best scores")


def least_maximiser(
    conjugate: Polyhedral, function: Expr, variables: Sequence[Symbol], domain: Condition
) -> Optimiser | None:
    """For a function that is not convex, whose conjugate's slopes may be mere mixtures of maximisers."""
    _check_finite(conjugate)
    return _by_cells(conjugate, Reader(variables), [*(-x for x in variables), function], domain, "maximisers")


def _inside_face(hypograph: Polyhedron, active: list[int]) -> Form:
    return reduce(Polyhedron.cut, (scaled(hypograph.rows[index], -1) for index in active), hypograph).inner_point


class _Missed(Exception):
    """No decision attains the least risk."""


def _by_cells(
    risk: Polyhedral, reader: Reader, terms: Sequence[Expr], constraint: Condition, name: str
) -> Optimiser | None:
    """The shortest point at which a weighted sum of terms is least. They need not be convex, and the last has weight 1.

    Where a cell leaves out its shortest best point, an inner one stands in.
    """
    notation = replace(risk.notation, envelope=risk.notation.envelope.unfolded())
    hypograph, size = notation.envelope.hypograph, reader.size
    parts = (
        (region, [v for v in values if not isinstance(v, float)]) for region, values in cells(reader, terms, constraint)
    )
    finite = [(region, forms) for region, forms in parts if len(forms) == len(terms)]

    def solve(active: list[int]) -> tuple[Form, Form]:
        *p, value = _inside_face(hypograph, active)
        found = []
        for region, forms in finite:
            slack = reduce(added, map(scaled, forms, (-weight for weight in (*p, 1))), reader.constant(value))
            if not (best := region.cut(slack)).is_empty:
                members = (Generator(scaled(v[:-1], fmpq(1, v[-1] or 1)), not v[-1]) for v in best.generators)
                point = least_norm(hull_oracle(members), size, size)
                point = point if best.contains(point) else best.inner_point
                found.append((dot(point, point), point, tuple(dot(form, (*point, 1)) for form in forms)))
        if not found:
            raise _Missed
        return min(found)[1:]

    try:
        return _first_optimal(notation, _candidates(hypograph, hypograph.rows, solve), name)
    except _Missed:
        return None


def _candidates(
    hypograph: Polyhedron, rows: Sequence[Row], solve: Callable[[list[int]], tuple[Form, Form]]
) -> dict[Form, Form]:
    """The vector and plane that `solve` gives for each set of rows that is tight at a point of the graph.

    Fewer tight rows mean fewer optimisers, so a candidate remains the least for as long as it is optimal.
    """
    planes = sum(1 << index for index, row in enumerate(rows) if row[-2])
    found: dict[Form, Form] = {}
    ranges: list[tuple[int, int]] = []
    for face in hypograph.tight_sets(rows):
        if face & planes and not any(face & least == least and face & most == face for least, most in ranges):
            if len(ranges) == MAX_PROGRAMS:
                raise Undecided(f"the optimiser of least norm needs more than {MAX_PROGRAMS} quadratic programs")
            vector, plane = solve([index for index in range(len(rows)) if face >> index & 1])
            found[vector] = plane
            ranges.append((hypograph.cut(scaled(lifted(Generator(plane)), -1)).vanishing(rows), face))
    return found


def _check_finite(function: Polyhedral) -> None:
    if function.body.is_infinite:
        raise Undecided("the optimal value is infinite, so there is no optimiser")


def _first_optimal(notation: Notation, candidates: dict[Form, Form], name: str) -> Optimiser:
    ordered = sorted(candidates.items(), key=lambda pair: (dot(pair[0], pair[0]), pair[0]))
    text = "The set of {} is constant on each face of the graph of {}. Its point of least norm is one of {} vectors{}, "
    text += "found in exact fractions: the first of them, by rising norm, that is optimal."
    order = "" if notation.envelope.symmetry is Symmetry.NONE else " up to symmetry"
    found = step("least norm", text, name, notation.body, str(len(ordered)), order)
    return Optimiser(notation, tuple(ordered), (found,))
