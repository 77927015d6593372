"""Sums of H~ over cells, with only the digits that are right.

Up to some thousands of cells, the sum is enclosed by balls at rising precision, so cancellation costs time and no
digits. Beyond that it is done in floating point, whose error is estimated from enclosures of some of the cells.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from math import fsum

import numpy as np
from flint import arb, fmpq
from sympy import Add, Basic, Expr, Pow, Symbol, oo

from symfdiv.exact import arithmetic, effort, identity, solving
from symfdiv.exact.arithmetic import Imprecise, NotReal, Value
from symfdiv.exact.balls import Scope, precision
from symfdiv.exact.digits import ExactScope, Place, decimals
from symfdiv.exact.normal import rational
from symfdiv.exact.region import EVERYWHERE
from symfdiv.exact.smoothing import smooth
from symfdiv.exact.tidying import tidy
from symfdiv.experiments.figures import Figure, estimated, put
from symfdiv.experiments.floats import Floats
from symfdiv.experiments.masses import homogeneous, rounding
from symfdiv.experiments.quantizers.cells import Cells, Masses
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Root
from symfdiv.model.result import Form, Formula

_ENCLOSED = {Form.CLOSED: 5000, Form.IMPLICIT: 100, Form.VARIATIONAL: 10**9}
"""The cells whose risks are always enclosed. Four times as many are, if floating point would leave few digits."""
_FEW_DIGITS = 7
_WRITTEN = 64
"""The posteriors in a sum whose exact form is given."""
_SHORT_BITS = 64
_TIDIED_BITS = 250
"""Posteriors with more bits than this in all share too few factors for their sum to have a shorter form."""
_EXACT_BITS = 4000
_SAMPLES = 16
_EFFORT = 30000

Terms = Sequence[tuple[int, Cells]]
"""Groups of cells, each with the sign that its risk has in a sum."""


class Risks:
    """Sums of one entropy's H~."""

    def __init__(self, entropy: Formula, digits: int) -> None:
        self.entropy, self.digits, self.risk = entropy, digits, homogeneous(entropy)
        self._scope: Callable[[Place], ExactScope] = ExactScope
        if entropy.form is Form.VARIATIONAL:
            from symfdiv.convex import variational

            self._scope, self.digits = variational.scopes(), min(digits, variational.DIGITS)

    def figure(self, *terms: tuple[int, Cells]) -> Figure:
        work, limit = sum(cells.work for _, cells in terms), _ENCLOSED[self.entropy.form]
        if work > limit:
            value, error = self._in_floats(terms)
            if np.isinf(value):
                if (infinite := self._infinite(terms)) is not None:
                    return infinite
            elif work > 4 * limit or abs(value) > error * 10**_FEW_DIGITS:
                return estimated(arb(value), arb(error), self.digits)
        weights: dict[Masses, fmpq] = defaultdict(fmpq)
        for sign, cells in terms:
            for cell in cells.exact:
                if total := sum(cell, fmpq(0)):
                    weights[tuple(x / total for x in cell)] += sign * total
        return self._enclosed({posterior: weight for posterior, weight in weights.items() if weight})

    def at(self, posterior: Masses) -> Value:
        """An enclosure of H, at the working precision."""
        shown = self.entropy.shown
        if self.entropy.form is not Form.VARIATIONAL:
            with suppress(Imprecise):
                return Scope({shown.variable: posterior[0] if shown.size is None else list(posterior)})(
                    self.entropy.total
                )
        point = tuple(map(rational, posterior))
        return self._scope({shown.variable: point[0] if shown.size is None else point})(self.entropy.total)

    def _enclosed(self, weights: dict[Masses, fmpq]) -> Figure:
        risks, exact = self, list[Expr]()

        class Total(ExactScope):
            def __call__(self, term: Basic) -> Value:
                total = fmpq(0)
                for posterior, weight in weights.items():
                    total = arithmetic.add(total, arithmetic.multiply(weight, risks.at(posterior)))
                    total = arb(total) if type(total) is fmpq and total.height_bits() > _EXACT_BITS else total
                exact[:] = [rational(total)] if type(total) is fmpq else [total * oo] if type(total) is float else []
                return total

            def tie(self, gap: Expr) -> int:
                written = risks._written(weights) if len(weights) < 20 * _WRITTEN else None
                if written is None or not identity.is_zero(written, EVERYWHERE):
                    raise Imprecise
                return 0

        (digits,) = decimals(Symbol("total"), {}, self.digits, scope=Total)
        bits = [x.height_bits() for point in weights for x in point]
        short = len(weights) <= _WRITTEN and max(bits, default=0) <= _SHORT_BITS
        if digits == "0":
            return Figure(digits, rational(fmpq(0)))
        if not exact and short and (written := self._written(weights)) is not None and not written.has(Root):
            exact.append(tidy(written, EVERYWHERE) if sum(bits) <= _TIDIED_BITS else written)
        return Figure(digits, exact[0] if exact else None)

    def _written(self, weights: dict[Masses, fmpq]) -> Expr | None:
        total = self.entropy.total
        # SymPy takes very long over roots of a high order.
        if self.entropy.form is Form.VARIATIONAL or any(p.exp.is_Rational and p.exp.q > 100 for p in total.atoms(Pow)):
            return None
        with suppress(Undecided, NotReal), effort.at_most(_EFFORT):
            points = ((rational(weight), tuple(map(rational, point))) for point, weight in weights.items())
            values = (w * solving.settled(smooth(put(self.entropy, p), EVERYWHERE), EVERYWHERE) for w, p in points)
            return Add(*values)
        return None

    def _in_floats(self, terms: Terms) -> tuple[float, float]:
        """The sum, and an estimate of its error."""
        masses = np.vstack([cells.floats for _, cells in terms])
        signs, risks = np.concatenate([np.full(len(cells.floats), sign) for sign, cells in terms]), self.risk(masses)
        if np.isinf(risks).any():
            return float((signs * risks)[np.isinf(risks)][0]), 0.0
        totals, noise = masses.sum(axis=1), rounding(masses, risks, self.risk)
        filled = np.flatnonzero(totals)
        order = filled[np.argsort((masses[filled].T / totals[filled]).min(axis=0))]
        rates = [0.0]
        for cell in {*order[np.linspace(0, len(order) - 1, _SAMPLES).astype(int)], np.abs(risks).argmax()} & {*filled}:
            gap = abs(self._of_floats(masses[cell]) - risks[cell])
            rates.append(gap and gap / (abs(risks[cell]) + totals[cell] * noise * 1e14))
        return fsum(signs * risks), noise * max(1, 1e15 * max(rates)) if noise else 0.0

    def _infinite(self, terms: Terms) -> Figure | None:
        """The sum, if an enclosure confirms that a cell's risk is -oo."""
        for sign, cells in terms:
            if np.isinf(self._of_floats(cells.floats[self.risk(cells.floats).argmin()])):
                return Figure("oo" if sign < 0 else "-oo", -sign * oo, certain=False)
        return None

    def _of_floats(self, masses: Floats) -> float:
        cell = [fmpq(*x.as_integer_ratio()) for x in masses.tolist()]
        total = sum(cell, fmpq(0))
        with precision(1200), suppress(Imprecise):
            return float(arithmetic.multiply(total, self.at(tuple(x / total for x in cell)))) if total else 0.0
        raise Undecided("the entropy's floating-point values could not be checked")
