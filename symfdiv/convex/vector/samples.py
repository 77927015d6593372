"""Seeded points, with exact entries, at which to try a statement about a vector."""

from collections.abc import Iterator
from random import Random

from flint import fmpq

from symfdiv.exact.indexed import Vector
from symfdiv.exact.normal import rational
from symfdiv.model.result import Point

Entries = list[fmpq]


def samples(vector: Vector, count: int, seed: int = 0) -> Iterator[Entries]:
    """Simple points first; then some near faces, with ties, and of every scale. Not all are inside the bounds."""
    random, size = Random(seed), int(vector.size)
    lo, hi, total = (
        fmpq(end.p, end.q) if end is not None and end.is_Rational else None
        for end in (vector.lo, vector.hi, vector.total)
    )
    for n in range(count):
        spread = (1, 1, 2, 3)[n % 4] if n > 8 else 1
        entries = [fmpq(random.randint(1, 4 if n < 8 else 9)) ** spread for _ in range(size)]
        if n % 5 == 4:
            entries = [
                entries[0] * random.choice((3, 30, 300)) * size,
                *(entries[-1:] * (size - 1) if n % 2 else entries[1:]),
            ]
            random.shuffle(entries)
        if lo is not None and total is not None:
            yield [lo + (total - size * lo) * entry / sum(entries) for entry in entries]
            continue
        scale = fmpq(*random.choice(((1, 1), (1, 2), (1, 10), (1, 10 * size), (1, 1000)))) if n > 3 else 1
        entries = [entry * scale * (random.choice((1, -1)) if lo is None and n % 3 else 1) for entry in entries]
        if lo is not None and hi is not None:
            entries = [lo + (hi - lo) * entry / (1 + entry) for entry in entries]
        elif lo is not None or hi is not None:
            entries = [lo + entry if lo is not None else hi - abs(entry) for entry in entries]
        yield entries if total is None else [entry + (total - sum(entries)) / size for entry in entries]


def as_point(entries: Entries) -> Point:
    return tuple(rational(entry) for entry in entries)
