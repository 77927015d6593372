"""What a definition's module has, and the derivation of each of its functions. This runs in the worker."""

import builtins
import math
import textwrap
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from sympy import Expr, oo

from symfdiv.api.derive import Announce, read_operands
from symfdiv.api.exporting.checks import Exact, checked, exponentials, softmax
from symfdiv.api.exporting.verb import Export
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
from symfdiv.render.code.functions import LOCALS, Function, identifier
from symfdiv.render.code.libraries import LIBRARIES
from symfdiv.render.code.module import Plan, module
from symfdiv.render.prose import Prose
from symfdiv.render.text import definition_text
from symfdiv.theory import calculus, entropy, loss, reading, training
from symfdiv.theory.floating import routines
from symfdiv.theory.floating.routines import Routine
from symfdiv.theory.inputs import without_limit

_EXPONENT = 100.0
"""The largest argument at which a function that takes its exponential is checked."""
_TITLES = {
    Kind.ENTROPY: "The loss of an entropy",
    Kind.REGULARISER: "The loss of a regulariser",
    Kind.LOSS: "A loss",
    Kind.SCORE: "A scoring rule",
    Kind.MARGIN: "A margin loss",
    Kind.GENERATOR: "The generator of an f-divergence",
    Kind.PLAIN: "A function and its conjugate",
}


def exported(announce: Announce, request: Request, to: str) -> Export:
    found = plan(announce, request)
    announce("writing the module")
    (operand,) = request.operands
    kind = request.kind if isinstance(operand, str) else request.kind or operand.kind
    options = {"--to": to, "-k": request.k, "--as": kind}
    words = ["symfdiv", "export", operand if isinstance(operand, str) else found.formulas[0]]
    words += [str(word) for pair in options.items() if pair[1] is not None for word in pair]
    names = tuple(function.name for function in found.functions)
    return Export(module(found, LIBRARIES[to], words), to, names, found.left_out)


def plan(announce: Announce, request: Request) -> Plan:
    (typed,) = read_operands(request, multiclass=False)
    definition, _ = without_limit(typed)
    if definition.kind is Kind.GENERATOR and request.kind is None:
        definition = reading.textbook(definition)
    if definition.kind is Kind.GENERATOR and definition.size == 1:
        definition = training.of_one_ratio(definition)
    planner = _Planner(announce, definition)
    if definition.kind in (Kind.ENTROPY, Kind.REGULARISER):
        planner.of_entropy(_for_every_k(request, definition))
    elif definition.kind in (Kind.GENERATOR, Kind.PLAIN):
        planner.of_function()
    else:
        planner.of_loss()
    return Plan(_TITLES[definition.kind], tuple(planner.formulas), tuple(planner.functions), tuple(planner.left_out))


def _for_every_k(request: Request, definition: Definition) -> Definition | None:
    """The entropy with a symbolic k, if only the option fixed it. Its threshold beats a formula for one k."""
    if request.k is not None and definition.size is not None:
        with suppress(BadInput, Undecided):
            (general,) = read_operands(replace(request, k=None), multiclass=False)
            if general.classes == K and general.assumptions == definition.assumptions:
                return without_limit(general)[0]
    return None


def _formula(result: Result) -> Formula:
    if result.formula is None or result.status is Status.UNDECIDED:
        raise Undecided(result.verdict or "it was not found")
    if result.formula.form is Form.VARIATIONAL:
        raise Undecided("it has only a variational form")
    return result.formula


class _Part(NamedTuple):
    routine: Routine
    exact: Exact


class _Planner:
    def __init__(self, announce: Announce, definition: Definition) -> None:
        self.announce, self.definition = announce, definition
        self.formulas = [definition_text(definition)]
        self.functions: list[Function] = []
        self.left_out: list[str] = []

    def _add(self, name: str, argument: str, summary: str, work: Callable[[], _Part]) -> None:
        """A function that cannot be written is left out, unless it is the first."""
        subject = textwrap.shorten(self.formulas[0], 200, placeholder=" ...")
        self.announce(f"deriving the code of `{name}` for {subject}")
        try:
            routine, exact = work()
            head = replace(exact.head, classes=self.definition.classes)
            function = checked(Function(name, argument, routine, head, summary), exact)
        except Undecided as blocked:
            if not self.functions:
                hint = "; a given number of classes, such as -k 3, may help" * (self.definition.classes == K)
                raise Undecided(f"`{name}` cannot be exported: {Prose()(blocked.reason)}{hint}") from None
            self.left_out.append(f"`{name}` is left out: {Prose()(blocked.reason)}.")
        else:
            self.functions.append(function)

    def _shown(self, formula: Formula) -> Definition:
        if (text := definition_text(formula.shown)) not in self.formulas:
            self.formulas.append(text)
        return formula.shown

    def _derived(self, result: Result, reach: float = math.inf) -> _Part:
        total, head = (formula := _formula(result)).total, self._shown(formula)
        routine = routines.pointwise(head, total) if head.size is None else routines.of_rows(head, lambda _: total)
        return _Part(routine, Exact(head, total, reach=reach))

    def _entropy(self, definition: Definition) -> None:
        binary = "H(p) for each probability p of the first class, which is the label +1; -inf outside its domain."
        summary = binary if definition.size is None else "H(p) for each row of probabilities. Their sum is not checked."
        self._add("entropy", "p", summary, lambda: self._derived(entropy.entropy(definition)))

    def of_entropy(self, general: Definition | None) -> None:
        definition, prediction = self.definition, None
        with suppress(BadInput, Undecided):
            if general is not None:
                prediction, definition = _formula(loss.predict(general)), general
        with suppress(Undecided):
            prediction = prediction or _formula(loss.predict(definition))

        def convex() -> _Part:
            head = self._shown(formula := _formula(loss.loss(definition)))
            if prediction is None:
                return _Part(routines.typed_loss(replace(head, body=formula.total)), Exact(head, formula.total))
            return _Part(routines.optimum(definition, formula, prediction), Exact(head, formula.total))

        def maximiser() -> _Part:
            formula = prediction or _formula(loss.predict(definition))
            return _Part(self.functions[0].routine, Exact(self._shown(formula), formula.total))

        gradient = " Its gradient is predict(scores) minus the one-hot label." * (prediction is not None)
        self._add("loss", "scores", f"The convex loss of H, one value a row.{gradient}", convex)
        self._add("predict", "scores", "The probabilities p at which <p, scores> + H(p) is largest.", maximiser)
        self._entropy(definition)

    def of_loss(self) -> None:
        typed = self.definition

        def as_typed() -> _Part:
            return _Part(routines.typed_loss(typed), Exact(typed, typed.body))

        def of_logits() -> _Part:
            return _Part(routines.typed_loss(typed, of_logits=True), Exact(typed, typed.body, softmax, _EXPONENT))

        if typed.kind is Kind.MARGIN:
            self._add("loss", "margins", "The loss of each margin: a score times its label, -1 or 1.", self._typed)
        else:
            summary = "The loss, one value a row." + " The scores are probabilities." * (typed.kind is Kind.SCORE)
            self._add("loss", "scores", summary, as_typed)
        if typed.kind is Kind.SCORE:
            summary = "The loss of softmax(logits), without the underflow of probabilities."
            self._add("loss_of_logits", "logits", summary, of_logits)
        self._entropy(typed)

    def _typed(self, of_log: bool = False) -> _Part:
        typed = self.definition
        exact = Exact(typed, typed.body, exponentials, _EXPONENT) if of_log else Exact(typed, typed.body)
        if typed.size is None:
            return _Part(routines.pointwise(typed, None, of_log), exact)

        def total(cell: Cell) -> Expr:
            inside, j = closed(typed, cell).total, fresh("i j", typed.symbols)
            ambient = ForAll(j, AtLeast(Entry(typed.variable, j), 0), typed.size)
            return Cases(inside, ambient, oo) if typed.kind is Kind.GENERATOR and not of_log else inside

        return _Part(routines.of_rows(typed, total, of_log), exact)

    def of_function(self) -> None:
        typed, outside = self.definition, "inf outside its domain."
        if typed.kind is Kind.PLAIN:
            name = identifier(typed.name or "g", ["conjugate", *vars(builtins)])
            argument = identifier(typed.variable.name, [name, *LOCALS])
            self._add(name, argument, f"The function; {outside}", self._typed)
        else:
            self._add("f", "u", f"The generator at each ratio u of densities; {outside}", self._typed)
            self._add("f_of_log", "log_u", "f(exp(log_u)), with no overflow on the way.", lambda: self._typed(True))
        self._add("conjugate", "t", f"The conjugate; {outside}", lambda: self._derived(calculus.conjugate(typed)))
        if typed.kind is Kind.PLAIN:
            return
        if typed.length != 1:
            self.left_out.append("`activation` and `conjugate_of_activation` are left out: they are for one ratio.")
            return
        summary = "g(v), which maps the line onto the interior of the conjugate's domain."
        self._add("activation", "v", summary, lambda: self._derived(training.activation(typed)))
        summary = "conjugate(activation(v)), which stays accurate where the activation nears the end of the domain."
        self._add(
            "conjugate_of_activation", "v", summary, lambda: self._derived(training.composition(typed), _EXPONENT)
        )
