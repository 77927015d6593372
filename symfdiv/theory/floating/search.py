"""For one smooth piece, the equal formula that loses the fewest bits; several, if different magnitudes need them."""

from dataclasses import dataclass

import numpy as np
import sympy
from sympy import Basic, Expr, Integer, S, Symbol, log, oo

from symfdiv.exact import normal, signs
from symfdiv.exact.region import Region, is_infinite, symbols_of
from symfdiv.model.nodes import Max
from symfdiv.model.terms import rebuild
from symfdiv.theory.floating import nodes, rounding
from symfdiv.theory.floating.identities import Rewriter, dressed, flattened

_CUTS = tuple(map(Integer, (0, 1, -1)))
_DEPTH, _BEAM, _MAX_TRIED, _MAX_SIZE = 5, 2, 260, 120
_PER_NODE, _PER_SATURATION, _PER_CUT = 0.05, 2.0, 3.0
"""What a longer formula must gain, in bits."""
_DOMAINS = {sympy.asin: (-1, 1), sympy.acos: (-1, 1), sympy.atanh: (-1, 1), sympy.acosh: (1, oo)}


@dataclass(frozen=True)
class Part:
    lo: Expr
    hi: Expr
    form: Expr
    bits: float = 0.0


def parts(piece: Expr, x: Symbol, lo: Expr, hi: Expr, region: Region, floor: float) -> list[Part]:
    """Formulas for the piece that cover lo < x < hi. Errors below the floor times one rounding do not count."""
    inner = (cut for cut in _CUTS if _is_below(lo, cut, region) and _is_below(cut, hi, region))
    cut = next(inner, None)
    whole = _best(piece, x, lo, hi, region, floor, _DEPTH if cut is None else 1)
    if (lo, hi) == (0, 1) and any(power.exp == S.Half for power in piece.atoms(sympy.Pow)):
        cut = S.Half  # in the root of a quadratic in a probability, what cancels on one side adds on the other
    if cut is None or whole.bits < _PER_CUT:
        return [whole]
    left, right = parts(piece, x, lo, cut, region, floor), parts(piece, x, cut, hi, region, floor)
    before = sum(float(rounding.across(x, p.lo, p.hi, region).penalties(whole.form, floor).sum()) for p in left + right)
    if sum(part.bits for part in left + right) + _PER_CUT > before:
        return [whole]
    if left[-1].form == right[0].form:
        return [*left[:-1], Part(left[-1].lo, right[0].hi, right[0].form, left[-1].bits + right[0].bits), *right[1:]]
    return left + right


def _is_below(a: Expr, b: Expr, region: Region) -> bool:
    return is_infinite(a) or is_infinite(b) or signs.known_sign(b - a, region) == 1


def _best(piece: Expr, x: Symbol, lo: Expr, hi: Expr, region: Region, floor: float, depth: int) -> Part:
    probe, rewriter = rounding.across(x, lo, hi, region), Rewriter(x, region.within(x, lo, hi))
    bits: dict[Expr, float] = {}

    def cost(form: Expr) -> float:
        if form not in bits:
            code = dressed(form, x)
            bits[form] = float(probe.penalties(code, floor).sum()) + _PER_SATURATION * probe.needs_saturation(code)
        return (
            bits[form] + _PER_NODE * normal.size(form) + _PER_CUT * len(form.atoms(nodes.Log1pRatio, nodes.Expm1Ratio))
        )

    best = rewriter.without_lambert(piece)
    best = min(best, flattened(best, rewriter.sign, rewriter.moves), rewriter.rationalised(best), key=cost)
    beam, stale = [best], 0
    for _ in range(depth):
        if bits[best] < 1 or len(bits) > _MAX_TRIED or stale > 1:
            break
        found: dict[Expr, None] = {}
        for form in beam:
            sizes = _Sizes(probe, probe.penalties(dressed(form, x), floor))
            found |= {new: None for new in rewriter.steps(form, sizes.of) if new not in bits}
        beam = sorted((new for new in found if normal.size(new) < _MAX_SIZE), key=cost)[:_BEAM]
        better = min((best, *beam), key=lambda form: cost(form) - (form is best) / 2)
        best, stale = better, stale + 1 if better is best else 0
    return Part(lo, hi, dressed(best, x), bits[best])


class _Sizes:
    """How large a term is, as a rule, at the points where a formula is bad."""

    def __init__(self, probe: rounding.Probe, penalties: rounding.Array) -> None:
        self.probe, self.weights = probe, penalties + 1e-9

    def of(self, term: Expr) -> float:
        sizes = np.clip(np.nan_to_num(abs(self.probe.value(dressed(term, self.probe.x))), nan=1.0), 1e-300, 1e300)
        return float(np.log(sizes) @ self.weights)


def _nears_one(probe: rounding.Probe, argument: Expr) -> bool:
    """Whether it rounds to 1 or -1 far from 0, where it only tends to that."""
    far = abs(probe.values[probe.x]) > 1e3
    return bool(np.any(far & (abs(abs(probe.value(argument)) - 1) < 1e-7)))


def clipped(part: Part, x: Symbol, region: Region) -> Expr:
    """The part's formula with each argument that reaches the edge of its domain kept from passing it by rounding."""
    ends = {end: rounding.at(x, end, region) for end in (part.lo, part.hi) if not is_infinite(end)}
    inside = rounding.across(x, part.lo, part.hi, region)

    def ends_at(argument: Expr, edge: int) -> list[Expr]:
        return [end for end, probe in ends.items() if np.all(abs(probe.value(argument) - edge) < 1e-9)]

    def may_pass(argument: Expr, edge: int) -> bool:
        """A polynomial is exact at an integer."""
        is_polynomial = argument.is_polynomial(x) and symbols_of(argument) == {x}
        return any(not (is_polynomial and end.is_Integer) for end in ends_at(argument, edge))

    def clip(term: Basic) -> Basic:
        if x not in symbols_of(term) or not term.args:
            return term
        inner = term.args[0]
        is_root = term.is_Pow and not term.exp.is_Integer and x not in symbols_of(term.exp)
        if is_root and ends_at(inner, 0) and signs.known_sign(term.exp, region) == 1:
            return nodes.Power(clip(inner), term.exp)
        is_singular = isinstance(term, log) or (term.is_Pow and not (term.exp.is_Integer and term.exp > 0))
        if is_singular and inner.is_Add and may_pass(inner, 0) and np.all(inside.value(inner) >= 0):
            return term.func(Max(0, clip(inner)), *term.args[1:])
        if isinstance(term, nodes.Log1p) and may_pass(inner, -1):
            return nodes.Log1p(Max(-1, clip(inner)))
        if type(term) in _DOMAINS and (may_pass(inner, 1) or may_pass(inner, -1) or _nears_one(inside, inner)):
            return term.func(nodes.Clipped(clip(inner), *_DOMAINS[type(term)]))
        return rebuild(term, clip)

    return clip(part.form)
