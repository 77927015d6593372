"""A bound on optional work, such as proving a prettier formula. It counts operations, not seconds."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import inf


class TooMuchWork(Exception):
    """Unlike `Undecided` it passes through the kernel, so that no cache remembers a question as open."""


class _Account:
    left = inf


def spend(units: float) -> None:
    _Account.left -= units
    if _Account.left < 0:
        raise TooMuchWork


@contextmanager
def at_most(units: float) -> Iterator[None]:
    """Abandon the block once it has spent this much. A unit is about one node of one normal form."""
    before = _Account.left
    _Account.left = granted = min(units, before)
    try:
        yield
    except TooMuchWork:
        if before <= units:
            raise
    finally:
        _Account.left = before - (granted - _Account.left)
