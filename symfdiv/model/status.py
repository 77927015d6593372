"""How much a result can be trusted."""

from enum import StrEnum


class Status(StrEnum):
    PROVED = "proved"
    """Every step is exact or a rigorous enclosure."""
    REFUTED = "refuted"
    """The answer is no, with a witness that was checked."""
    NUMERICAL = "numerical"
    """It holds to the stated digits at the stated points; there is no proof."""
    UNDECIDED = "undecided"
    """No answer within the limits."""
