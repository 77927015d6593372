"""Witnesses against the relation (Duchi, Khosravi and Ruan, Lemma 5.23).

A quantizer is a list of cells, and a cell is its mass under each class. Two quantizers with the same prior become one
experiment when each class's two distributions over cells are coupled. Small two-cell quantizers are tried first; a
signed measure on the points where the relation fails always gives a pair.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, chain, combinations, pairwise, product
from math import lcm
from random import Random

from flint import fmpq
from sympy import Add, Expr, Float, Rational, S

from symfdiv.exact import identity, normal, solving
from symfdiv.exact.arithmetic import Value, bounds
from symfdiv.exact.balls import precision
from symfdiv.exact.cells import Cell
from symfdiv.exact.region import EVERYWHERE
from symfdiv.exact.tidying import tidy
from symfdiv.model.definition import Kind
from symfdiv.model.nodes import Optimum, Root
from symfdiv.model.result import Chord, Experiment, Mismatch, Point, Witness
from symfdiv.theory.equivalence.comparison import Failure
from symfdiv.theory.equivalence.fitting import Fit, Measure, is_nonzero, midpoint
from symfdiv.theory.equivalence.pair import COARSE, FINE, Pair, Probe, normalised, summed

Quantizer = list[Point]
_DENOMINATORS = (1, 2, 3, 4, 5, 6, 8, 10, 20)
_MAX_QUANTIZERS = 230
_MAX_HALVINGS = 200
_SEARCH_BITS = 64
_PLAIN_GAP = 0.03
"""Of the range of risks on the grid."""
_FAINT_GAP = 1e-6
_SHORT = 1000
"""Risks at posteriors with larger denominators than this are given in decimals."""


def witness(pair: Pair, failure: Failure, prior: Point | None) -> Witness | None:
    """A checked witness for a pair without parameters. Its classes are the pair's variables."""
    found = (_at_precision(Probe(pair, {}, bits), failure, prior) for bits in (COARSE, FINE))
    apart = (Mismatch(point) for point in failure.points if Probe(pair, {}, COARSE).is_mismatch(point))
    return next(chain(filter(None, found), apart), None)


def _at_precision(probe: Probe, failure: Failure, prior: Point | None) -> Witness | None:
    """Entropies whose domains differ only on the boundary also differ inside, so they get an experiment."""
    pair = probe.pair
    apart = sorted(filter(probe.is_mismatch, failure.points), key=lambda point: 0 in point)
    if apart and (pair.kind is not Kind.ENTROPY or 0 not in apart[0]):
        return Mismatch(apart[0])
    fit = Fit(probe, failure.points)
    if pair.kind is not Kind.ENTROPY:
        return _chord(fit, failure.flat)
    experiments = (_experiment(fit, quantizers, failure.flat) for quantizers in _candidates(fit, failure.flat, prior))
    return next(filter(None, experiments), None)


def _candidates(fit: Fit, flat: int | None, prior: Point | None) -> Iterator[Sequence[Quantizer]]:
    """Pairs of quantizers that may be ranked differently, small ones first."""
    pair = fit.probe.pair
    has_nested_roots = any(root.gap.has(Root) for function in pair.functions for root in function.atoms(Root))
    if fit.probe.bits == COARSE and not (has_nested_roots or pair.is_variational):  # too slow for a search
        uniform = normalised((S.One,) * len(pair.variables))
        yield from _small(Probe(pair, {}, _SEARCH_BITS), prior or uniform, flat)
    if measure := _separating(fit, flat):
        total = Add(*(weight for weight in measure.values() if weight > 0))
        sides = [
            [_scaled(z, side * weight / total) for z, weight in sorted(measure.items()) if side * weight > 0]
            for side in (1, -1)
        ]
        yield from [sides] if prior is None else _with_prior(prior, sides, fit.probe)


def _small(probe: Probe, prior: Point, flat: int | None) -> Iterator[Sequence[Quantizer]]:
    """Of the two-cell quantizers with small denominators, the two on which the functions disagree most plainly."""
    best: tuple[float, Sequence[Quantizer]] = (_FAINT_GAP, ())
    for n in _DENOMINATORS:
        risks = dict(_rough_risks(probe, prior, n))
        # The last term keeps rounding from passing for a gap where a function is flat on the whole grid.
        spans = [max(own) - min(own) + _FAINT_GAP * abs(own[0]) or 1.0 for own in zip(*risks, strict=True)]
        for one, other in combinations(sorted(risks), 2):
            gaps = (other[0] - one[0]) / spans[0], (one[1] - other[1]) / spans[1]
            if (gap := min(gaps) if flat is None else abs(gaps[1 - flat])) > best[0]:
                best = gap, (risks[one], risks[other])
        if best[0] > _PLAIN_GAP or ((n + 1) ** len(prior) > 2 * _MAX_QUANTIZERS and n > 2):
            break
    if best[1]:
        yield best[1]


def _rough_risks(probe: Probe, prior: Point, n: int) -> Iterator[tuple[tuple[float, ...], Quantizer]]:
    """The two risks, in floats, of each two-cell quantizer on the grid of n-ths at which both are finite."""
    for counts in _grid(n, len(prior)):
        shares = (counts, tuple(n - count for count in counts))
        cells = [tuple(w * Rational(m, n) for w, m in zip(prior, row, strict=True)) for row in shares if any(row)]
        if all(probe.is_finite(normalised(cell)) for cell in cells):
            terms = [[float(sum(cell)) * float(value) for value in probe.at(normalised(cell)) or ()] for cell in cells]
            yield tuple(map(sum, zip(*terms, strict=True))), cells


def _grid(n: int, classes: int) -> list[tuple[int, ...]]:
    """How much of each class, in n-ths, falls in the first cell."""
    if (n + 1) ** classes <= 2 * _MAX_QUANTIZERS:
        return [row for row in product(range(n + 1), repeat=classes) if row <= tuple(n - m for m in row)]
    draw = Random(n)
    return [tuple(draw.randint(0, n) for _ in range(classes)) for _ in range(_MAX_QUANTIZERS // 2)]


def _separating(fit: Fit, flat: int | None) -> Measure | None:
    """A measure that cancels affine functions, and leaves sums of opposite sign; or 0 for a flat function alone."""
    if fit.pivot is None:
        return None
    if fit.rival is None:
        return fit.measures[fit.pivot] if flat is not None or fit.signs[0] * fit.signs[1] < 0 else None
    if (shares := _opposing_shares(fit.bends[fit.pivot], fit.bends[fit.rival], fit.probe.bits)) is None:
        return None
    one, other = fit.measures[fit.pivot], fit.measures[fit.rival]
    mixed = {z: shares[0] * one.get(z, 0) + shares[1] * other.get(z, 0) for z in one | other}
    return {z: weight for z, weight in mixed.items() if weight}


def _opposing_shares(u: Sequence[Value], v: Sequence[Value], bits: int) -> Point | None:
    """Simple fractions s and t for which the two entries of s u + t v have opposite signs. u and v are independent."""
    (u1, u2), (v1, v2) = map(midpoint, u), map(midpoint, v)
    size1, size2 = abs(u1) + abs(v1), abs(u2) + abs(v2)
    ideal = -size1 * v2 - size2 * v1, size2 * u1 + size1 * u2  # these give a multiple of (size1, -size2)
    s, t = (weight / max(map(abs, ideal)) for weight in ideal)
    for denominator in (2**n for n in range(bits)):
        x, y = s.limit_denominator(denominator), t.limit_denominator(denominator)
        if all(2 * (x * a + y * b) / (s * a + t * b) > 1 for a, b in ((u1, v1), (u2, v2))):
            return Rational(x), Rational(y)
    return None


def _with_prior(prior: Point, sides: list[Quantizer], probe: Probe) -> Iterator[Sequence[Quantizer]]:
    """Shrink both quantizers until a cell that they share can make up the prior."""
    mean = summed(*sides[0])
    for share in (Rational(1, 2**n) for n in range(_MAX_HALVINGS)):
        rest = tuple(w - share * m for w, m in zip(prior, mean, strict=True))
        if not any(rest):
            yield sides
        elif min(rest) >= 0 and probe.is_finite(normalised(rest)):
            yield [[*(_scaled(cell, share) for cell in side), rest] for side in sides]
            return


def _scaled(point: Point, factor: Expr) -> Point:
    return tuple(factor * entry for entry in point)


def _experiment(fit: Fit, quantizers: Sequence[Quantizer], flat: int | None) -> Experiment | None:
    """The risks are computed from the outcomes that the witness shows."""
    outcomes = _coupled(quantizers)
    cells, masses = tuple(zip(*outcomes, strict=True)), list(outcomes.values())
    risks = _checked(fit, [_posteriors(row, masses) for row in cells], flat)
    rows = tuple(normalised(row) if any(row) else certain(len(row)) for row in zip(*masses, strict=True))
    return Experiment(summed(*masses), rows, cells, risks) if risks else None


def _coupled(quantizers: Sequence[Quantizer]) -> dict[tuple[int, int], Point]:
    """Each class's mass on each pair of cells: lay its cells along one interval, for both quantizers, and overlap."""
    spans = [
        [list(pairwise(accumulate((cell[y] for cell in side), initial=S.Zero))) for side in quantizers]
        for y in range(len(quantizers[0][0]))
    ]
    overlaps = {
        (i, j): tuple(max(S.Zero, min(a[i][1], b[j][1]) - max(a[i][0], b[j][0])) for a, b in spans)
        for i, j in product(*(range(len(side)) for side in quantizers))
    }
    return {cells: mass for cells, mass in overlaps.items() if any(mass)}


def _posteriors(cells: Sequence[int], masses: Sequence[Point]) -> Measure:
    """The distribution of the posterior, if each outcome is put into its cell."""
    measure: Measure = {}
    for cell in set(cells):
        mass = summed(*(own for place, own in zip(cells, masses, strict=True) if place == cell))
        measure[normalised(mass)] = measure.get(normalised(mass), S.Zero) + Add(*mass)
    return measure


def certain(outcomes: int) -> Point:
    """A distribution for a class that has no weight."""
    return S.One, *(S.Zero,) * (outcomes - 1)


def _chord(fit: Fit, flat: int | None) -> Chord | None:
    measure = _separating(fit, flat)
    if measure is None:
        return None
    scale = lcm(*(weight.q for weight in measure.values()))
    measure = {z: scale * measure[z] for z in sorted(measure)}
    sums = _checked(fit, [measure, {}], flat)
    return Chord(tuple(measure), tuple(measure.values()), tuple(row[0] for row in sums)) if sums else None


def _checked(fit: Fit, measures: Sequence[Measure], flat: int | None) -> tuple[Point, ...] | None:
    """Each function's sum under each measure, if the two functions are proved to order the measures differently."""
    if not all(fit.probe.is_finite(z) for measure in measures for z in measure):
        return None
    balls = list(zip(*(fit.sums(measure) or (fmpq(0), fmpq(0)) for measure in measures), strict=True))
    with precision(fit.probe.bits):
        gaps = [one - other for one, other in balls]
        if not (gaps[0] * gaps[1] < 0 if flat is None else is_nonzero(gaps[1 - flat])):
            return None
    pair, rows = fit.probe.pair, []
    is_short = all(x.q <= _SHORT for measure in measures for z in measure for x in z)
    for n, function in enumerate(pair.functions):
        row: Point = ()
        if all(type(ball) is fmpq for ball in balls[n]):
            row = tuple(map(normal.rational, balls[n]))
        elif n == flat or (is_short and not function.has(Optimum)):
            row = tuple(_exact_sum(pair, function, measure) for measure in measures)
        if n == flat and not identity.is_equal(row[0], row[1], EVERYWHERE):
            return None
        is_closed = row and not any(value.has(Root) for value in row)
        rows.append((row[0], row[0]) if n == flat else row if is_closed else _decimals(balls[n], gaps[n]))
    return tuple(rows)


def _exact_sum(pair: Pair, function: Expr, measure: Measure) -> Expr:
    places = {z: Cell(values=dict(zip(pair.variables, z, strict=True))) for z in measure}
    terms = (weight * solving.settled(places[z].smooth(function), EVERYWHERE) for z, weight in measure.items())
    return tidy(Add(*terms), EVERYWHERE)


def _decimals(values: Sequence[Value], gap: Value) -> Point:
    """With enough digits to show the gap, as far as the enclosures allow."""
    size = max(abs(midpoint(value)) for value in values)
    error = max(hi - lo for lo, hi in map(bounds, values)) or Fraction(1, 10**1000)
    digits = min(len(str(int(size / abs(midpoint(gap))))) + 9, len(str(int(size / error))) - 1)
    return tuple(Float(Rational(midpoint(value)), digits) for value in values)
