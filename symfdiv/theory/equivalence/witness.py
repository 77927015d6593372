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
from symfdiv.theory.equivalence.pair import COARSE, FINE, Pair, Probe, normalised

Quantizer = list[Point]
_DENOMINATORS = (1, 2, 3, 4, 5, 6, 8, 10, 20)
_MAX_QUANTIZERS = 230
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
    uniform = normalised((S.One,) * len(fit.probe.pair.variables))
    pair = fit.probe.pair
    nested = any(root.gap.has(Root) for function in pair.functions for root in function.atoms(Root))
    if fit.probe.bits == COARSE and not (nested or pair.is_variational):  # such values take too long for a search
        yield from _small(Probe(pair, {}, 64), prior or uniform, flat)
    if measure := _separating(fit, flat):
        total = Add(*(weight for weight in measure.values() if weight > 0))
        sides = [
            [_scaled(z, side * weight / total) for z, weight in sorted(measure.items()) if side * weight > 0]
            for side in (1, -1)
        ]
        yield from [sides] if prior is None else _keeping(prior, sides, fit.probe)


def _small(probe: Probe, prior: Point, flat: int | None) -> Iterator[Sequence[Quantizer]]:
    """Of the two-cell quantizers with small denominators, the two on which the functions disagree most plainly."""
    best: tuple[float, Sequence[Quantizer]] = (_FAINT_GAP, ())
    for n in _DENOMINATORS:
        risks = {}
        for counts in _grid(n, len(prior)):
            shares = (counts, tuple(n - count for count in counts))
            cells = [tuple(w * Rational(m, n) for w, m in zip(prior, row, strict=True)) for row in shares if any(row)]
            if all(probe.is_finite(normalised(cell)) for cell in cells):
                terms = [[float(sum(cell)) * float(v) for v in probe.at(normalised(cell)) or ()] for cell in cells]
                risks[tuple(map(sum, zip(*terms, strict=True)))] = cells
        # The last term keeps rounding from passing for a gap where a function is flat on the whole grid.
        spans = [max(c) - min(c) + _FAINT_GAP * abs(c[0]) or 1.0 for c in zip(*risks, strict=True)]
        for one, other in combinations(sorted(risks), 2):
            gaps = (other[0] - one[0]) / spans[0], (one[1] - other[1]) / spans[1]
            if (gap := min(gaps) if flat is None else abs(gaps[1 - flat])) > best[0]:
                best = gap, (risks[one], risks[other])
        if best[0] > _PLAIN_GAP or ((n + 1) ** len(prior) > 2 * _MAX_QUANTIZERS and n > 2):
            break
    if best[1]:
        yield best[1]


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
    (u1, u2), (v1, v2) = (map(midpoint, fit.bends[z]) for z in (fit.pivot, fit.rival))
    low, high = abs(u1) + abs(v1), abs(u2) + abs(v2)
    ideal = -low * v2 - high * v1, high * u1 + low * u2
    s, t = (weight / max(map(abs, ideal)) for weight in ideal)
    wanted = s * u1 + t * v1, s * u2 + t * v2
    for bits in range(fit.probe.bits):
        x, y = s.limit_denominator(2**bits), t.limit_denominator(2**bits)
        if 2 * (x * u1 + y * v1) / wanted[0] > 1 < 2 * (x * u2 + y * v2) / wanted[1]:
            one, other = fit.measures[fit.pivot], fit.measures[fit.rival]
            mixed = {z: Rational(x) * one.get(z, 0) + Rational(y) * other.get(z, 0) for z in one | other}
            return {z: weight for z, weight in mixed.items() if weight}
    return None


def _keeping(prior: Point, sides: list[Quantizer], probe: Probe) -> Iterator[Sequence[Quantizer]]:
    """Shrink both quantizers until a cell that they share can make up the prior."""
    mean = [Add(*masses) for masses in zip(*sides[0], strict=True)]
    for share in (Rational(1, 2**n) for n in range(200)):
        rest = tuple(w - share * m for w, m in zip(prior, mean, strict=True))
        if not any(rest):
            yield sides
        elif min(rest) >= 0 and probe.is_finite(normalised(rest)):
            yield [[*(_scaled(cell, share) for cell in side), rest] for side in sides]
            return


def _scaled(point: Point, factor: Expr) -> Point:
    return tuple(factor * entry for entry in point)


def _experiment(fit: Fit, quantizers: Sequence[Quantizer], flat: int | None) -> Experiment | None:
    """Couple in order: lay each class's cells along one interval, for both quantizers, and cut at all their ends."""
    prior = tuple(Add(*masses) for masses in zip(*quantizers[0], strict=True))
    spans = [
        [list(pairwise(accumulate((cell[y] for cell in side), initial=S.Zero))) for side in quantizers]
        for y in range(len(prior))
    ]
    outcomes = {
        (i, j): [max(S.Zero, min(a[i][1], b[j][1]) - max(a[i][0], b[j][0])) for a, b in spans]
        for i, j in product(*(range(len(side)) for side in quantizers))
    }
    outcomes = {cells: mass for cells, mass in outcomes.items() if any(mass)}
    labels = tuple(zip(*outcomes, strict=True))
    measures: list[Measure] = [{}, {}]
    for measure, row in zip(measures, labels, strict=True):
        for label in set(row):
            members = (mass for own, mass in zip(row, outcomes.values(), strict=True) if own == label)
            cell = tuple(Add(*masses) for masses in zip(*members, strict=True))
            measure[normalised(cell)] = measure.get(normalised(cell), S.Zero) + Add(*cell)
    risks = _checked(fit, measures, flat)
    rows = tuple(normalised(row) if any(row) else certain(len(row)) for row in zip(*outcomes.values(), strict=True))
    return Experiment(prior, rows, labels, risks) if risks else None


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
    simple = all(x.q <= _SHORT for measure in measures for z in measure for x in z)
    for n, function in enumerate(pair.functions):
        if all(type(ball) is fmpq for ball in balls[n]):
            row = tuple(map(normal.rational, balls[n]))
        elif n == flat or (simple and not function.has(Optimum)):
            row = tuple(_exact_sum(pair, function, measure) for measure in measures)
        else:
            row = ()
        if n == flat and not identity.is_equal(row[0], row[1], EVERYWHERE):
            return None
        closed = row and not any(value.has(Root) for value in row)
        rows.append((row[0], row[0]) if n == flat else row if closed else _decimals(balls[n], gaps[n]))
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
