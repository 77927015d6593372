"""A measured number: its certain digits, and its exact value if that is short."""

from dataclasses import dataclass

from flint import arb
from sympy import Expr

from symfdiv.model.result import Formula, Point
from symfdiv.model.terms import substitute, write_out


@dataclass(frozen=True)
class Figure:
    digits: str | None
    """A decimal, `oo` or `-oo`. None if the value depends on parameters."""
    exact: Expr | None = None
    certain: bool = True
    """False if the digits rest on an estimate of the error."""

    def __float__(self) -> float:
        return float(str(self.digits).replace("oo", "inf"))


def estimated(value: arb, error: arb, digits: int) -> Figure:
    """The digits that the error leaves. 0e-n stands for a size below 10^-n."""

    def decade(size: arb) -> int:
        return int((abs(size).log() / arb(10).log()).mid().floor().unique_fmpz())

    if value == 0 and error == 0:
        return Figure("0", certain=False)
    right = 0 if value == 0 else digits if error == 0 else min(digits, decade(value) - decade(2 * error))
    return Figure(value.str(right, radius=False) if right > 0 else f"0e{decade(abs(value) + error) + 1}", certain=False)


def put(formula: Formula, point: Point) -> Expr:
    """The formula at a point. A scalar takes the first coordinate."""
    variable = formula.shown.variable
    if formula.shown.size is None:
        return substitute(formula.total, {variable: point[0]})
    return write_out(formula.total, {variable: point})
