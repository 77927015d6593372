"""Numerical integrals, by mpmath's Gauss-Legendre rule, of several functions on one adaptive mesh.

The line is cut at every kink and every landmark, such as the top of a peak. From each cut a ray runs to either side,
in the logarithm of the distance, so that singularities, heavy tails and features of any width get their share of the
mesh. A panel's error is its distance from the Clenshaw-Curtis rule, which has other nodes and sees the panel's ends.
Values at the nodes come from enclosures, so they lose nothing to cancellation.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

from flint import arb
from mpmath import MPContext
from mpmath.calculus.quadrature import GaussLegendre
from sympy import Expr, Function, Mul, Pow, S, Symbol, Tuple, exp, log, oo

from symfdiv.exact import charts, effort, signs
from symfdiv.exact.arithmetic import Imprecise, NotReal
from symfdiv.exact.balls import Scope, precision
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import EVERYWHERE, is_infinite
from symfdiv.experiments.integrals.antiderivatives import terms_of
from symfdiv.model.errors import Undecided
from symfdiv.model.terms import substitute

DIGITS = 30
"""The most that are sought."""
mp = MPContext()
mp.dps = 70
_ORDER = 24
_MAX_PANELS = 1000
_SCANNED, _FARTHEST = 64, 2**80
"""Logarithms of the distance along a ray: so far it is always followed, and beyond the other never."""
_SHARP = 1000
_PRECISIONS, _ACCURACY = (192, 512, 2048, 8192), 135
_NEGLIGIBLE = 1e-120
_EFFORT = 5000


@dataclass(frozen=True)
class Stretch:
    """The functions between two points. The first function is the one whose digits count."""

    lo: Expr
    hi: Expr
    functions: tuple[Expr, ...]
    is_bounded: bool = False
    """The first function is at most a multiple of the others' sum, so it need not be worked out where they vanish."""


class Negative(Exception):
    """One of the functions after the first is negative at a node."""

    def __init__(self, function: int, point: str) -> None:
        self.function, self.point = function, point


@cache
def _rules() -> tuple[list[tuple[Any, Any]], list[tuple[Any, Any]]]:
    """Nodes and weights on [-1, 1]."""

    def weight(n: int) -> Any:
        waves = (
            mp.cospi(mp.mpf(2 * m * n) / _ORDER) * (1 if 2 * m == _ORDER else 2) / (4 * m * m - 1)
            for m in range(1, _ORDER // 2 + 1)
        )
        return (1 - mp.fsum(waves)) * (2 if n % _ORDER else 1) / _ORDER

    closed = [(mp.cospi(mp.mpf(n) / _ORDER), weight(n)) for n in range(_ORDER + 1)]
    return GaussLegendre(mp).calc_nodes(4, mp.prec), closed


class _Ray:
    """x = origin + reach exp(direction s), for s > 0."""

    def __init__(self, x: Symbol, stretch: Stretch, origin: Expr, reach: Expr, direction: int) -> None:
        self.x, self.stretch, self.origin, self.reach, self.direction = x, stretch, origin, reach, direction
        # In the offset from the origin, a factor such as 1 - x keeps all its digits near x = 1. SymPy would try to
        # work out the exponential of an origin that holds a logarithm.
        shift = S.Zero if origin.has(log) else origin
        self.functions = [substitute(function, {x: shift + x}) for function in stretch.functions]
        self.unshifted = origin - shift

    def __call__(self, s: Any) -> list[Any]:
        """The functions times |dx/ds|."""
        for bits in _PRECISIONS:
            with precision(bits), suppress(Imprecise):
                scope = Scope({})
                offset = scope(self.reach) * (self.direction * arb(s)).exp()
                scope.bind(self.x, scope(self.unshifted) + offset)
                balls = [arb(scope(function)) * abs(offset) for function in self.functions[1:]]
                is_nil = self.stretch.is_bounded and sum(map(abs, balls)) < _NEGLIGIBLE
                balls.insert(0, arb(0 if is_nil else scope(self.functions[0])) * abs(offset))
                for n in (n for n, ball in enumerate(balls) if n and ball < 0):
                    raise Negative(n, (scope(self.origin) + offset).str(6, radius=False))
                if all(ball.rel_accuracy_bits() > _ACCURACY or ball.rad() < _NEGLIGIBLE for ball in balls):
                    return [
                        mp.mpf(tuple(map(int, ball.mid().man_exp()))) * (ball.rel_accuracy_bits() > 8) for ball in balls
                    ]
        raise Imprecise


class _Panel:
    def __init__(self, ray: _Ray, start: Any, end: Any) -> None:
        self.ray, self.start, self.end = ray, start, end
        middle, half = mp.mpf(start + end) / 2, mp.mpf(end - start) / 2
        sums = []
        for rule in _rules():
            columns = list(zip(*(ray(middle + half * node) for node, _ in rule), strict=True))
            sums.append([half * mp.fdot((weight for _, weight in rule), column) for column in columns])
        self.values = sums[0]
        self.errors = [abs(a - b) for a, b in zip(*sums, strict=True)]
        sizes = [list(map(abs, column)) for column in columns]
        self.last = [column[0] for column in sizes]
        self.is_falling = [column[0] <= column[_ORDER // 2] for column in sizes]
        # However low the samples are, a spike among them may be the foot of a high peak.
        self.has_spike = any(
            b > _SHARP * min(a, c) > 0 and b > max(a, c)
            for column in sizes
            for a, b, c in zip(column, column[1:], column[2:], strict=False)
        )

    def refined(self) -> list["_Panel | _Tail"]:
        middle = mp.mpf(self.start + self.end) / 2
        return [_Panel(self.ray, self.start, middle), _Panel(self.ray, middle, self.end)]


class _Tail:
    """The rest of a ray. It is taken to be 0, with an error judged from the panel before it."""

    has_spike = False

    def __init__(self, last: _Panel) -> None:
        self.ray, self.start, self.values = last.ray, last.end, [mp.zero] * len(last.values)
        self.errors = [
            20 * last.end * size if falling else mp.inf
            for size, falling in zip(last.last, last.is_falling, strict=True)
        ]

    def refined(self) -> list["_Panel | _Tail"]:
        if self.start > _FARTHEST:
            raise Imprecise
        panel = _Panel(self.ray, self.start, 2 * self.start)
        return [panel, _Tail(panel)]


def _first_panels(ray: _Ray) -> list[_Panel | _Tail]:
    panels = [_Panel(ray, 0, 2)]
    with suppress(Imprecise):  # as under exp(-exp(x)); the tail's error then says whether this is far enough
        while panels[-1].end < _SCANNED:
            panels.append(_Panel(ray, panels[-1].end, 2 * panels[-1].end))
    return [*panels, _Tail(panels[-1])]


def _landmarks(stretch: Stretch, x: Symbol) -> list[Expr]:
    """Where an exponent or a rational argument turns, and where a linear argument is 0. Exponents are also merged."""
    region, found = EVERYWHERE.within(x, stretch.lo, stretch.hi), list[Expr]()
    calls = Tuple(*stretch.functions).atoms(Function, Pow)
    with suppress(Undecided, NotReal), effort.at_most(4 * _EFFORT):
        calls |= {
            f for term in terms_of(stretch.functions[0], x, region) for f in Mul.make_args(term) if isinstance(f, exp)
        }
    questions = set()
    for call in calls:
        inner = call.args[0]
        with suppress(Undecided):
            if inner.has(x) and (isinstance(call, exp) or inner.is_rational_function(x)):
                slope = derivative(inner, x)
                questions.add(slope if slope.has(x) else inner)
    for question in sorted(questions, key=str):
        with suppress(Undecided, NotReal), effort.at_most(_EFFORT):
            found += charts.zeros(question, x, region) or ()
    return signs.ordered(found, EVERYWHERE)


def _rays(stretch: Stretch, x: Symbol) -> Iterator[_Ray]:
    inner = _landmarks(stretch, x) or [S.Zero] * (stretch.lo is -oo and stretch.hi is oo)
    for lo, hi in pairwise((stretch.lo, *inner, stretch.hi)):
        if is_infinite(lo) or is_infinite(hi):
            origin, reach = (hi, S.NegativeOne) if is_infinite(lo) else (lo, S.One)
            yield from (_Ray(x, stretch, origin, reach, direction) for direction in (-1, 1))
        else:
            yield from (_Ray(x, stretch, a, (b - a) / 2, -1) for a, b in ((lo, hi), (hi, lo)))


def integrals(stretches: Sequence[Stretch], x: Symbol, digits: int) -> list[tuple[Any, Any]]:
    """Each function's integral and its estimated error, as mpmath numbers."""
    try:
        panels = [panel for stretch in stretches for ray in _rays(stretch, x) for panel in _first_panels(ray)]
        for _ in range(_MAX_PANELS):
            values = [mp.fsum(column) for column in zip(*(panel.values for panel in panels), strict=True)]
            errors = [mp.fsum(column) for column in zip(*(panel.errors for panel in panels), strict=True)]
            size = mp.fsum(abs(panel.values[0]) for panel in panels)
            wanted = [max(abs(values[0]) / 10 ** (digits + 1), size / 10**36, 1e-100)]
            wanted += [mp.mpf(10) ** -14] * (len(values) - 1)
            short = [n for n, error in enumerate(errors) if error > wanted[n]]
            worst = {n: max(panel.errors[n] for panel in panels) / 10 for n in short}
            chosen = {panel for panel in panels if panel.has_spike or any(panel.errors[n] >= worst[n] for n in short)}
            if not chosen or len(panels) > _MAX_PANELS:
                break
            panels = [part for panel in panels for part in (panel.refined() if panel in chosen else [panel])]
    except (Imprecise, NotReal):
        raise Undecided("the integral could not be followed to the ends of the support; it may diverge") from None
    if any(panel.has_spike for panel in panels):
        raise Undecided("the integrand has more peaks than the quadrature could resolve")
    errors[0] = max(errors[0], size / 10**39, 1e-105)
    return list(zip(values, errors, strict=True))
