"""w_i log(1/w_i) is 0 for a weight of 0, but has no value as it is written. So a printed formula says so."""

from dataclasses import replace

from sympy import Basic, Expr, Mul, log

from symfdiv.model.conditions import TRUE, AtLeast, Unequal, conjuncts
from symfdiv.model.nodes import Cases, Given, SumOver
from symfdiv.model.result import Result
from symfdiv.model.terms import rebuild


def without_zero_weights(result: Result) -> Result:
    if result.formula is None or not (shown := result.formula.shown).body.has(Given):
        return result
    zeros = {0, *(part.lhs for part in conjuncts(shown.assumptions) if isinstance(part, AtLeast) and part.rhs == 0)}

    def idle(term: Basic) -> Expr | None:
        """A weight that may be 0, and is a factor of the term and otherwise only of arguments of logarithms."""
        for weight in Mul.make_args(term):
            if isinstance(weight, Given) and zeros & set(weight.args[1]):
                others = [factor for factor in Mul.make_args(term / weight) if factor.has(weight)]
                if others and all(isinstance(call, log) and weight in _bases(call.args[0]) for call in others):
                    return weight
        return None

    def guarded(term: Basic) -> Basic:
        if isinstance(term, SumOver) and term.condition == TRUE and (weight := idle(term.body)):
            return SumOver(term.variable, term.body, Unequal(weight, 0), term.size)
        return Cases(term, Unequal(weight, 0), 0) if term.is_Mul and (weight := idle(term)) else rebuild(term, guarded)

    return replace(result, formula=replace(result.formula, shown=replace(shown, body=guarded(shown.body))))


def _bases(product: Expr) -> set[Expr]:
    return {factor.as_base_exp()[0] for factor in Mul.make_args(product)}
