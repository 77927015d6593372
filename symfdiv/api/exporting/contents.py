"""The functions that a module has for each kind of definition, and how each is derived."""

import builtins
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from sympy import Expr, oo

from symfdiv.api.derive import read_operands
from symfdiv.api.exporting.checks import Exact, exponentials, softmax
from symfdiv.api.request import Request
from symfdiv.convex.vector.closure import closed
from symfdiv.exact.cells import Cell
from symfdiv.model.conditions import AtLeast
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.nodes import Cases, Entry, ForAll, K
from symfdiv.model.result import Form, Formula, Result
from symfdiv.model.status import Status
from symfdiv.model.terms import fresh
from symfdiv.render.code.functions import LOCALS, identifier
from symfdiv.theory import calculus, entropy, loss, training
from symfdiv.theory.floating import optima, routines
from symfdiv.theory.floating.routines import Routine
from symfdiv.theory.inputs import without_limit

Derived = tuple[Routine, Exact]

_EXPONENT = 100.0
"""The largest argument at which a function that takes its exponential is checked."""
_OUTSIDE = "inf outside its domain."


class Task(NamedTuple):
    name: str
    argument: str
    summary: str
    work: Callable[[], Derived]


def contents(definition: Definition, request: Request) -> list[Task]:
    """The main function comes first."""
    if definition.kind in (Kind.ENTROPY, Kind.REGULARISER):
        return _of_entropy(definition, _for_every_k(definition, request))
    if definition.kind is Kind.PLAIN:
        name = identifier(definition.name or "g", ["conjugate", *vars(builtins)])
        argument = identifier(definition.variable.name, [name, *LOCALS])
        return [Task(name, argument, f"The function; {_OUTSIDE}", partial(_typed, definition)), _conjugate(definition)]
    return _of_generator(definition) if definition.kind is Kind.GENERATOR else _of_loss(definition)


def _for_every_k(definition: Definition, request: Request) -> Definition | None:
    """The entropy with a symbolic k, if only the option fixed it. Its threshold beats a formula for one k."""
    if request.k is not None and definition.size is not None:
        with suppress(BadInput, Undecided):
            (general,) = read_operands(replace(request, k=None), multiclass=False)
            if general.classes == K and general.assumptions == definition.assumptions:
                return without_limit(general)[0]
    return None


def _of_entropy(definition: Definition, general: Definition | None) -> list[Task]:
    prediction = None
    with suppress(BadInput, Undecided):
        if general is not None:
            prediction, definition = _formula(loss.predict(general)), general
    with suppress(Undecided):
        prediction = prediction or _formula(loss.predict(definition))

    @cache
    def convex() -> Derived:
        formula = _formula(loss.loss(definition))
        exact = Exact(formula.shown, formula.total)
        if prediction is None:
            return routines.typed_loss(replace(formula.shown, body=formula.total)), exact
        return optima.optimum(definition, formula, prediction), exact

    def maximiser() -> Derived:
        formula = prediction or _formula(loss.predict(definition))
        return convex()[0], Exact(formula.shown, formula.total)

    gradient = " Its gradient is predict(scores) minus the one-hot label." * (prediction is not None)
    return [
        Task("loss", "scores", f"The convex loss of H, one value a row.{gradient}", convex),
        Task("predict", "scores", "The probabilities p at which <p, scores> + H(p) is largest.", maximiser),
        _entropy(definition),
    ]


def _of_loss(typed: Definition) -> list[Task]:
    def as_typed() -> Derived:
        return routines.typed_loss(typed), Exact(typed, typed.body)

    def of_logits() -> Derived:
        return routines.typed_loss(typed, of_logits=True), Exact(typed, typed.body, softmax, _EXPONENT)

    if typed.kind is Kind.MARGIN:
        summary = "The loss of each margin: a score times its label, -1 or 1."
        return [Task("loss", "margins", summary, partial(_typed, typed)), _entropy(typed)]
    if typed.kind is Kind.LOSS:
        return [Task("loss", "scores", "The loss, one value a row.", as_typed), _entropy(typed)]
    safe = "The loss of softmax(logits), without the underflow of probabilities."
    return [
        Task("loss", "scores", "The loss, one value a row. The scores are probabilities.", as_typed),
        Task("loss_of_logits", "logits", safe, of_logits),
        _entropy(typed),
    ]


def _of_generator(f: Definition) -> list[Task]:
    def of_one_ratio(verb: Callable[[Definition], Result], reach: float = math.inf) -> Derived:
        if f.length != 1:
            raise Undecided("it is for generators of one ratio")
        return _derived(verb(f), reach)

    onto = "g(v), which maps the line onto the interior of the conjugate's domain."
    composed = "conjugate(activation(v)), which stays accurate where the activation nears the end of the domain."
    return [
        Task("f", "u", f"The generator at each ratio u of densities; {_OUTSIDE}", partial(_typed, f)),
        Task("f_of_log", "log_u", "f(exp(log_u)), with no overflow on the way.", partial(_typed, f, of_log=True)),
        _conjugate(f),
        Task("activation", "v", onto, partial(of_one_ratio, training.activation)),
        Task("conjugate_of_activation", "v", composed, partial(of_one_ratio, training.composition, _EXPONENT)),
    ]


def _entropy(definition: Definition) -> Task:
    binary = "H(p) for each probability p of the first class, which is the label +1; -inf outside its domain."
    summary = binary if definition.size is None else "H(p) for each row of probabilities. Their sum is not checked."
    return Task("entropy", "p", summary, lambda: _derived(entropy.entropy(definition)))


def _conjugate(definition: Definition) -> Task:
    return Task("conjugate", "t", f"The conjugate; {_OUTSIDE}", lambda: _derived(calculus.conjugate(definition)))


def _typed(typed: Definition, of_log: bool = False) -> Derived:
    """A function of a number or of a vector, with no label."""
    exact = Exact(typed, typed.body, exponentials, _EXPONENT) if of_log else Exact(typed, typed.body)
    if typed.size is None:
        return routines.pointwise(typed, None, of_log), exact

    def total(cell: Cell) -> Expr:
        inside, j = closed(typed, cell).total, fresh("i j", typed.symbols)
        ambient = ForAll(j, AtLeast(Entry(typed.variable, j), 0), typed.size)
        return Cases(inside, ambient, oo) if typed.kind is Kind.GENERATOR and not of_log else inside

    return routines.of_rows(typed, total, of_log), exact


def _derived(result: Result, reach: float = math.inf) -> Derived:
    formula = _formula(result)
    head, total = formula.shown, formula.total
    routine = routines.pointwise(head, total) if head.size is None else routines.of_rows(head, lambda _: total)
    return routine, Exact(head, total, reach=reach)


def _formula(result: Result) -> Formula:
    if result.formula is None or result.status is Status.UNDECIDED:
        raise Undecided(result.verdict or "it was not found")
    if result.formula.form is Form.VARIATIONAL:
        raise Undecided("it has only a variational form")
    return result.formula
