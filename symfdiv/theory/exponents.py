"""Exponents such as 1.01 are derived as parameters, since exact arithmetic would turn (100/101)^101 into 400 digits."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from sympy import Basic, Pow, Rational, Symbol

from symfdiv.model.conditions import And, Condition, Equal, Less, conjuncts
from symfdiv.model.definition import Definition
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.nodes import Named
from symfdiv.model.result import Form, Formula, Result
from symfdiv.model.sentence import say
from symfdiv.model.status import Status
from symfdiv.model.terms import fresh, rebuild, substitute

_MAX_DENOMINATOR = 12


def _is_awkward(exponent: Basic, definition: Definition) -> bool:
    """The rules for sums keep powers whole, and mind only a slope that is inverted by a large whole power."""
    if not exponent.is_Rational or exponent.q <= _MAX_DENOMINATOR:
        return False
    is_one_variable = definition.size is None or definition.classes == 2
    return is_one_variable or (exponent.q > 2 * _MAX_DENOMINATOR and (1 / (exponent - 1)).is_Integer)


def with_named_exponents(definition: Definition, derive: Callable[[Definition], Result]) -> Result:
    """Derive for all exponents near the given ones, and then name their values. Failing that, derive as it stands."""
    names: dict[Rational, Symbol] = {}
    for value in sorted({power.exp for power in definition.body.atoms(Pow) if _is_awkward(power.exp, definition)}):
        names[value] = fresh("r kappa nu", {*definition.symbols, *names.values()})
    if not names:
        return derive(definition)
    assumptions = And(definition.assumptions, *_near(names))
    with suppress(BadInput, Undecided):
        result = derive(replace(definition, body=_with_names(definition.body, names), assumptions=assumptions))
        if result.formula and result.formula.form is not Form.VARIATIONAL and result.status is Status.PROVED:
            return _with_values(result, result.formula, definition, names)
    return derive(definition)


def _near(names: dict[Rational, Symbol]) -> list[Condition]:
    """So near that no simpler fraction is in reach."""
    return [
        Less(*pair) for q, r in names.items() for pair in ((q - Rational(1, q.q**3), r), (r, q + Rational(1, q.q**3)))
    ]


def _with_names(term: Basic, names: dict[Rational, Symbol]) -> Basic:
    if term.is_Pow and term.exp in names:
        return _with_names(term.base, names) ** names[term.exp]
    return rebuild(term, lambda arg: _with_names(arg, names))


def _with_values(result: Result, formula: Formula, definition: Definition, names: dict[Rational, Symbol]) -> Result:
    values = {r: Named(r, q) for q, r in names.items()}
    assumptions = And(*(part for part in conjuncts(formula.shown.assumptions) if part not in _near(names)))
    formula = replace(
        formula,
        shown=replace(formula.shown, assumptions=assumptions).given(values),
        total=substitute(formula.total, values),
        accepts=None if formula.accepts is None else substitute(formula.accepts, values),
    )
    note = say("The derivation names an exponent: {}.", And(*(Equal(r, q) for q, r in names.items())))
    echo = replace(definition, domain=substitute(result.inputs[0].domain, values))
    return replace(result, inputs=(echo,), formula=formula, notes=(*result.notes, note))
