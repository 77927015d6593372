"""What an intermediate value is called in generated code."""

from typing import NamedTuple

import sympy
from sympy import Basic

from symfdiv.model import nodes as model
from symfdiv.model.conditions import And, AtLeast, AtMost, Condition, Equal, Greater, Less, Unequal
from symfdiv.theory.floating import nodes
from symfdiv.theory.floating.routines import ARGUMENT
from symfdiv.theory.floating.setting import LABEL


class Name(NamedTuple):
    hint: str
    always: bool = False
    """Whether the value gets it even if it is short and is used once."""


_NAMES: dict[type | tuple[type, ...], Name] = {
    nodes.Guard: Name("safe", always=True),
    nodes.Only: Name("safe"),
    nodes.Solve: Name("root", always=True),
    nodes.ArgMax: Name("place", always=True),
    nodes.Detached: Name("scale"),
    nodes.Decay: Name("weights", always=True),
    (nodes.LogSumExp, nodes.LogAddExp): Name("log_total"),
    (sympy.exp, nodes.Exp): Name("exponential"),
    (sympy.log, nodes.Log1p): Name("logarithm"),
    (sympy.Pow, nodes.Power): Name("power"),
    model.SumOver: Name("total"),
    model.MaxOver: Name("largest"),
    model.MinOver: Name("least"),
    model.Entry: Name("entry"),
    model.Given: Name("weight"),
    (nodes.Difference, nodes.Held): Name("gap"),
    model.Cases: Name("piecewise"),
    (Less, AtMost): Name("is_below"),
    (Greater, AtLeast): Name("is_above"),
    Equal: Name("is_equal"),
    Unequal: Name("differs"),
    And: Name("is_inside"),
    Condition: Name("holds"),
}


def name_of(term: Basic, argument: str) -> Name:
    """`argument` is what the function's argument is called."""
    if isinstance(term, nodes.Vector):
        return Name(term.args[0].name.strip("<>"), always=True)
    if isinstance(term, nodes.Guard) and term.args[1] == ARGUMENT:
        return Name(f"safe_{argument}", always=True)
    if isinstance(term, model.Entry) and term.args[1] == LABEL:
        return Name("at_label")
    if isinstance(term, Equal | Unequal) and LABEL in term.args:
        return Name("is_label" if isinstance(term, Equal) else "is_other")
    if isinstance(term, nodes.Detached) and isinstance(term.args[0], nodes.Solve):
        return Name("rough_root", always=True)
    if isinstance(term, nodes.Held) and not term.args[0].is_Add:
        return Name("term")
    return next((name for kinds, name in _NAMES.items() if isinstance(term, kinds)), Name("term"))
