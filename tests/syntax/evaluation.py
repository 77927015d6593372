"""The value of a definition in floating point, by direct recursion. It shares no code with the product."""

import math

import mpmath
from sympy import Basic

_FUNCTIONS = {
    "Add": lambda *terms: math.fsum(terms) if all(map(math.isfinite, terms)) else sum(terms),
    "Mul": lambda *factors: math.prod(factors),
    "Pow": math.pow,
    "Abs": abs,
    "Max": max,
    "Min": min,
    "Sign": lambda x: (x > 0) - (x < 0),
    "Ranked": lambda rank, *values: sorted(values, reverse=True)[round(rank) - 1],
    "LambertW": lambda x, branch=0: float(mpmath.lambertw(x, round(branch)).real),
    "Less": lambda a, b: a < b,
    "AtMost": lambda a, b: a <= b,
    "Greater": lambda a, b: a > b,
    "AtLeast": lambda a, b: a >= b,
    "Equal": lambda a, b: abs(a - b) < 1e-12,
    "Unequal": lambda a, b: abs(a - b) >= 1e-12,
}
_REDUCTIONS = {"SumOver": sum, "ProdOver": math.prod, "MaxOver": max, "MinOver": min}


def evaluate(term: Basic, at: dict):
    kind, parts = type(term).__name__, term.args
    if term.is_Symbol:
        return at[term.name]
    if kind in ("And", "Or"):
        return (all if kind == "And" else any)(evaluate(part, at) for part in parts)
    if not parts:
        return float(term)
    if kind == "Cases":
        return next(evaluate(value, at) for value, condition in term.branches if evaluate(condition, at))
    if kind in ("Entry", "Sorted"):
        vector = at[parts[0].name] if kind == "Entry" else sorted(at[parts[0].name], reverse=True)
        return vector[round(evaluate(parts[1], at)) - 1]
    if kind == "Given":
        data = parts[1]
        for index in parts[2:]:
            data = data[round(evaluate(index, at)) - 1]
        return evaluate(data, at)
    if kind in (*_REDUCTIONS, "ForAll"):
        scopes = [{**at, parts[0].name: index + 1} for index in range(round(evaluate(parts[-1], at)))]
        if kind == "ForAll":
            return all(evaluate(parts[1], scope) for scope in scopes)
        return _REDUCTIONS[kind](evaluate(parts[1], scope) for scope in scopes if evaluate(parts[2], scope))
    return (_FUNCTIONS.get(kind) or getattr(math, kind))(*(evaluate(part, at) for part in parts))


def value(definition, point, label=None, **parameters):
    """None outside the domain."""
    at = {definition.variable.name: point, **parameters}
    if definition.size is not None:
        at["k"] = len(point) + (definition.kind == "generator")
    if definition.label is not None:
        at[definition.label.name] = label
    inside = evaluate(definition.real, at) and evaluate(definition.domain, at)
    return evaluate(definition.body, at) if inside else None
