"""In the worker: a definition, a prior and costs, read for data with a given number of classes."""

from fractions import Fraction

from sympy import Expr, Symbol

from symfdiv.api.derive import Announce, read_operands, verb_function
from symfdiv.api.request import Operand, Request
from symfdiv.experiments.masses import Matrix
from symfdiv.experiments.reading.numerals import MAX_SLACK, counted
from symfdiv.model.definition import Definition
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.nodes import K
from symfdiv.model.result import Form, Formula, Result
from symfdiv.model.sentence import say
from symfdiv.syntax import read_matrix, read_prior
from symfdiv.theory.reading import require_kind


def definition_at(operand: Operand, k: int, kind: str | None, data: str) -> Definition:
    """The definition for k classes. `data` says what has that many, as in "the table has 3 classes"."""
    (definition,) = read_operands(Request("entropy", [operand], kind=kind), multiclass=k > 2)
    if definition.classes not in (K, None) and definition.size is None and k != 2:
        raise BadInput(say("{}, but {} is for two classes", data, definition.name))
    if definition.classes in (k, None):
        return definition
    try:
        return read_operands(Request("entropy", [operand], k=k, kind=kind), multiclass=k > 2)[0]
    except BadInput as error:
        raise BadInput(say("{}, but {}", data, error.message), error.place, error.hint) from None


def entropy_for(announce: Announce, definition: Definition, verb: str) -> Result:
    """The definition's entropy, as a result whose `formula` has no parameters left."""
    require_kind(definition, verb)
    if free := free_parameters(definition):
        hint = say("give it one, as in `where {} = 3/2`, or in brackets after a catalog name", free[0])
        raise BadInput(say("{} has no value", free[0]), hint=hint)
    announce("deriving the entropy")
    result = verb_function("entropy")(definition)
    if formula_of(result).form is Form.IMPLICIT:  # with two classes, one root may serve in place of nested ones
        from symfdiv.theory.equivalence.sides import entropy_of

        return entropy_of(definition)
    return result


def free_parameters(definition: Definition) -> list[Symbol]:
    return [symbol for symbol in definition.parameters if not definition.limit or symbol != definition.limit.parameter]


def formula_of(result: Result) -> Formula:
    if result.formula is None:
        raise Undecided(result.verdict or "no formula was found")
    return result.formula


def _fraction(value: Expr, what: str) -> Fraction:
    if not value.is_Rational or value < 0:
        raise BadInput(say("{} must be a fraction or a decimal, and at least 0, which {} is not", what, value))
    return Fraction(value.p, value.q)


def numeric_prior(text: str) -> tuple[Fraction, ...]:
    """One number stands for two classes."""
    typed = read_prior(text)
    prior = tuple(_fraction(weight, "a prior probability") for weight in (*typed, 1 - typed[0])[: max(2, len(typed))])
    if sum(prior) != 1:
        hint = "a prior is exact: write thirds as 1/3" if abs(sum(prior, Fraction(-1))) < MAX_SLACK else None
        raise BadInput(f"the prior's probabilities must sum to 1, but the sum is {sum(prior)}", hint=hint)
    return prior


def numeric_costs(text: str, k: int) -> Matrix:
    """A row for each class, and a column for each decision. There may be extra decisions, such as abstaining."""
    rows = tuple(tuple(_fraction(cost, "a cost") for cost in row) for row in read_matrix(text))
    if len(rows) != k or len(rows[0]) < k:
        hint = "give a row for each class and a column for each decision, as in [[0, 1], [2, 0]]"
        shape = f"{counted(len(rows), 'row')} and {counted(len(rows[0]), 'column')}"
        raise BadInput(f"the costs have {shape}, but there are {k} classes", hint=hint)
    return rows
