"""Affine forms. The tuple (c_1, ..., c_n, c_0) stands for c_1 x_1 + ... + c_n x_n + c_0."""

from collections.abc import Callable, Iterable, Sequence
from math import gcd, lcm
from operator import mul
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mat

Number = Any
"""An `fmpq` or an `int`."""
Form = tuple[Number, ...]
Row = tuple[int, ...]


class Generator(NamedTuple):
    """A point of a convex set, or a direction in which the set is unbounded."""

    vector: Form
    is_ray: bool = False


Oracle = Callable[[Sequence[Number]], Generator]
"""Given weights w: a point v of a set that minimises <w, v>, or a ray along which <w, v> falls."""


def dot(left: Iterable[Number], right: Iterable[Number]) -> Number:
    return sum(map(mul, left, right))


def scaled(form: Form, factor: Number) -> Form:
    return tuple(factor * entry for entry in form)


def added(form: Form, other: Form, factor: Number = 1) -> Form:
    """form + factor*other."""
    return tuple(entry + factor * step for entry, step in zip(form, other, strict=True))


def unit(index: int, length: int) -> Row:
    return tuple(int(place == index) for place in range(length))


def primitive(form: Sequence[Number]) -> Row:
    """The positive multiple whose entries are coprime integers."""
    scale = lcm(*(int(entry.denominator) for entry in form))
    whole = [int(entry * scale) for entry in form]
    divisor = gcd(*whole) or 1
    return tuple(entry // divisor for entry in whole)


def echelon(forms: Sequence[Form]) -> list[Form]:
    """The reduced basis of the forms' span."""
    if not forms:
        return []
    reduced, rank = fmpq_mat([list(form) for form in forms]).rref()
    return [tuple(row) for row in reduced.tolist()[:rank]]


def hull_oracle(generators: Iterable[Generator]) -> Oracle:
    """The oracle of conv(points) + cone(rays). There must be a point."""
    distinct = list(dict.fromkeys(generators))
    rays = [generator for generator in distinct if generator.is_ray]
    points = [generator for generator in distinct if not generator.is_ray]
    table = fmpq_mat([list(generator.vector) for generator in rays + points])

    def lowest(weights: Sequence[Number]) -> Generator:
        values = (table * fmpq_mat(len(weights), 1, [fmpq(weight) for weight in weights])).entries()
        for ray, value in zip(rays, values, strict=False):
            if value < 0:
                return ray
        return points[min(range(len(points)), key=values[len(rays) :].__getitem__)]

    return lowest
