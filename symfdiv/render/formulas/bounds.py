"""A `where` list as an author writes it: each bound once, on the bare name, and two bounds as a chain."""

from collections.abc import Iterable

from sympy import Expr, Rational

from symfdiv.model.bounds import as_bound
from symfdiv.model.conditions import AtLeast, AtMost, Condition, Greater, Less
from symfdiv.model.nodes import Entry, ForAll
from symfdiv.model.terms import substitute


def condensed(conditions: Iterable[Condition], size: Expr | None) -> list[Condition]:
    """The same set, for a vector of this size. The bounds on one name stand where the first of them stood."""
    groups: dict[Expr | Condition, list[Condition]] = {}
    for condition in conditions:
        bound = as_bound(condition)
        groups.setdefault(condition if bound is None else bound.lhs, []).append(bound or condition)
    general = [key for key in groups if isinstance(key, ForAll) and key.args[2] == size]
    kept = (part for key, group in groups.items() for part in ([key] if key in group else _tightest(group)))
    return [part for part in kept if not any(_is_instance(part, every) for every in general)]


def _tightest(bounds: list[Condition]) -> list[Condition]:
    lower = [bound for bound in bounds if isinstance(bound, Greater | AtLeast)]
    upper = [bound for bound in bounds if isinstance(bound, Less | AtMost)]
    lower.sort(key=lambda bound: (-Rational(bound.rhs), isinstance(bound, AtLeast)))
    upper.sort(key=lambda bound: (Rational(bound.rhs), isinstance(bound, AtMost)))
    return [*lower[:1], *upper[:1]]


def _is_instance(condition: Condition, every: ForAll) -> bool:
    """u_1 >= 0 is an instance of u_i >= 0."""
    index, inner, _ = every.args
    numbers = {entry.args[1] for entry in condition.atoms(Entry) if entry.args[1].is_Integer}
    instances = (substitute(inner, {index: n}) for n in numbers)
    return any(condition in (instance, as_bound(instance)) for instance in instances)
