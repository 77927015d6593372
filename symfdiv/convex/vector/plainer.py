"""Clearing up after changes of variable."""

from sympy import Basic, exp, expand_mul, log

from symfdiv.exact.indexed import Space, known_sign
from symfdiv.exact.tidying import cost, shortest
from symfdiv.model.conditions import FALSE, TRUE, Comparison, Condition
from symfdiv.model.nodes import Given
from symfdiv.model.terms import rebuild


def plainer(term: Basic) -> Basic:
    """Numbers go to one side of a comparison, logarithms leave it, and brackets that cancel open."""
    term = rebuild(term, plainer)
    if isinstance(term, Comparison):
        return _comparison(term)
    return shortest(term, expand_mul(term, deep=False)) if term.is_Mul and term.has(Given) else term


def _comparison(test: Comparison) -> Condition:
    lhs, rhs = test.args
    if lhs == rhs:
        return TRUE if test.holds_for(0) else FALSE
    if isinstance(lhs, log) and (rhs == 0 or isinstance(rhs, log)) and known_sign(lhs.args[0], Space.over()) == 1:
        return test.func(lhs.args[0], exp(rhs))
    if lhs.is_Rational != rhs.is_Rational:
        is_negated = any(side.is_Mul and side.args[0] == -1 for side in test.args)
        return _isolated(test) if is_negated else min(test, _isolated(test), key=cost)
    if all(side.is_Add and side.args[0].is_Rational for side in test.args):
        least = min(side.args[0] for side in test.args)
        return test.func(lhs - least, rhs - least)
    return test


def _isolated(test: Comparison) -> Condition:
    """2 u + 1 <= 5 as u <= 2, and 1 - u >= 0 as 1 >= u."""
    number, other = test.args if test.lhs.is_Rational else test.args[::-1]
    constant, moving = other.as_coeff_Add()
    factor, moving = moving.as_content_primitive(clear=False) if moving.is_Add else moving.as_coeff_Mul()
    if not constant.is_Rational or not factor.is_Rational or not factor:
        return test
    level = (number - constant) / factor
    return test.func(level, moving) if test.lhs.is_Rational == (factor > 0) else test.func(moving, level)
