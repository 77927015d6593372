"""Python's operators: fragments of code, and the brackets that they need."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from sympy import Expr, Symbol, oo

from symfdiv.exact.digits import decimals

_EXACT = 2**53


class Level(IntEnum):
    CHOICE = 0
    COMPARISON = 1
    LOGIC = 2
    SUM = 3
    PRODUCT = 4
    POWER = 5
    ATOM = 6


@dataclass(frozen=True)
class Code:
    text: str
    level: Level = Level.ATOM
    axes: tuple[Symbol, ...] | None = None
    """The indices along its last axes. With none, it has one axis of length 1. A Python number has None."""

    def at_least(self, level: Level) -> str:
        return self.text if self.level >= level else f"({self.text})"

    def along(self, axes: tuple[Symbol, ...]) -> "Code":
        """The same array with an axis for each of these indices, which include its own."""
        if self.axes is None or self.axes == axes or len(axes) < 2:
            return self
        places = [":" if axis in self.axes else "None" for axis in axes] if self.axes else ["None"] * (len(axes) - 1)
        return Code(f"{self.at_least(Level.ATOM)}[..., {', '.join(places)}]", Level.ATOM, axes)


def number(value: Expr) -> Code:
    """A fraction as it is, and any other constant as the nearest double."""
    if value in (oo, -oo):
        return Code("xp.inf") if value is oo else Code("-xp.inf", Level.SUM)
    if value.is_Rational and max(abs(value.p), value.q) < _EXACT:
        text = str(value.p) if value.q == 1 else f"{value.p} / {value.q}"
        return Code(text, Level.SUM if value < 0 else Level.ATOM if value.q == 1 else Level.PRODUCT)
    nearest = float(decimals(value, {}, 20)[0])
    return Code(repr(nearest).replace("inf", "xp.inf"), Level.SUM if nearest < 0 else Level.ATOM)


def without_minus(term: Expr) -> Expr:
    """What is added or subtracted for a term of a sum."""
    return -term if term.as_coeff_Mul()[0].is_negative else term


def total(terms: Sequence[tuple[bool, Code]]) -> str:
    """A sum of terms, each with whether it is subtracted. One that is added comes first."""
    (minus, first), *rest = sorted(terms, key=lambda term: term[0])
    head = f"-{first.at_least(Level.PRODUCT)}" if minus else first.at_least(Level.SUM)
    return head + "".join(f" {'-' if minus else '+'} {code.at_least(Level.PRODUCT)}" for minus, code in rest)


def quotient(above: Sequence[Code], below: Sequence[Code]) -> str:
    top = " * ".join(code.at_least(Level.POWER if n else Level.PRODUCT) for n, code in enumerate(above)) or "1"
    return top + "".join(f" / {code.at_least(Level.POWER)}" for code in below)
