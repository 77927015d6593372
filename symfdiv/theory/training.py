"""What variational training needs: D_f(P, Q) = sup_v E_P[g(v)] - E_Q[f*(g(v))], over functions v with any real values.

A generator lives on u >= 0, so f* never falls, and the interior of its domain is the line or a half-line y < c. The
activation g maps the line onto that interior (Nowozin, Cseke and Tomioka, f-GAN, 2016).
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache

from sympy import Basic, Expr, S, Symbol, exp, log, oo, tanh

from symfdiv.convex.convexity import graph
from symfdiv.convex.profile import Profile
from symfdiv.convex.support import Support
from symfdiv.convex.writing import Written, written
from symfdiv.exact import effort, signs, solving
from symfdiv.exact.cells import Cell
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import Region, is_infinite, symbols_of
from symfdiv.exact.tidying import tidy
from symfdiv.model.conditions import TRUE, AtMost, Equal, Less
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.nodes import Root
from symfdiv.model.result import Result
from symfdiv.model.sentence import say
from symfdiv.model.terms import fresh, rebuild, substitute
from symfdiv.theory.binary.scalars import as_scalar
from symfdiv.theory.derivation import Trace, derive
from symfdiv.theory.inputs import verb
from symfdiv.theory.reading import read_convex

_EFFORT = 60000


@dataclass(frozen=True)
class _Choice:
    activation: Expr
    composition: Profile

    @property
    def awkwardness(self) -> int:
        """2 for an equation to solve, 1 for an exponential of an exponential, and 0 otherwise."""
        if any(piece.has(Root) for piece in self.composition.pieces):
            return 2
        return any(call.args[0].has(exp) for piece in self.composition.pieces for call in piece.atoms(exp))


def of_one_ratio(generator: Definition) -> Definition:
    if generator.kind is not Kind.GENERATOR:
        raise BadInput(say("{} is not a generator", generator.name), hint="the verb `divergence` gives its generator")
    if generator.length != 1:
        raise BadInput("an activation is for two distributions, so the generator must have one variable")
    return as_scalar(generator)


@verb
def activation(generator: Definition) -> Result:
    """g(v): strictly increasing, from the line onto the interior of the domain of f*."""

    def finish(conjugate: Profile, choice: _Choice, trace: Trace) -> Written:
        y, v, top = conjugate.x, choice.composition.x, _top(conjugate)
        inside = say("the whole line") if top is oo else say("the half-line {}", Less(y, top))
        trace.step("domain", "The interior of the domain of the conjugate is {}.", inside)
        template = "The derivative of {} in {} is positive, and its limits are {} and {}. So it maps onto that set."
        trace.step("activation", template, choice.activation, v, -oo, top)
        _note_flat_part(conjugate, v, trace)
        return Written(choice.activation, TRUE, choice.activation)

    return _derive(generator, "g", finish)


@verb
def composition(generator: Definition) -> Result:
    """h(v) = f*(g(v)), which is finite for every v."""

    def finish(conjugate: Profile, choice: _Choice, trace: Trace) -> Written:
        template = "Put {} into the conjugate. That point is inside its domain, so the value is finite."
        trace.step("substitution", template, Equal(conjugate.x, choice.activation))
        return written(choice.composition)

    return _derive(generator, "h", finish)


def _derive(generator: Definition, name: str, finish: Callable[[Profile, _Choice, Trace], Written]) -> Result:
    generator = of_one_ratio(generator)
    v = fresh("v x z", generator.symbols)

    def work(cell: Cell, trace: Trace) -> Written:
        profile = read_convex(generator, cell, trace)
        return finish(*_choose(profile, fresh("y t s", generator.symbols), v), trace)

    return derive((generator,), generator.head(Kind.PLAIN, name, Argument(v)), work)


def _top(conjugate: Profile) -> Expr:
    """The upper end of the domain."""
    return conjugate.knots[-1] if conjugate.pieces[-1] is oo else oo


@lru_cache(maxsize=200)
def _choose(generator: Profile, y: Symbol, v: Symbol) -> tuple[Profile, _Choice]:
    """The conjugate, and the usual activation, v or c - exp(-v), unless another makes the composition less awkward."""
    conjugate = Support(graph(generator), y, generator.region).value
    if is_infinite(conjugate.pieces[0]):
        raise BadInput("the conjugate is oo everywhere, so no activation maps into its domain")
    top, cell = _top(conjugate), Cell(generator.region)

    def through(inner: Expr) -> _Choice:
        composed = Profile.of(lambda part: conjugate.along(inner, part), v, cell)
        return _Choice(inner, composed.tidied().mapped(_with_plain_exponentials))

    choices = [_Choice(v, conjugate.renamed(v)) if top is oo else through(top - exp(-v))]
    if choices[0].awkwardness:
        with _optional():
            choices += _by_log_ratio(generator, v, top)
    if top is not oo and all(choice.awkwardness for choice in choices):
        with _optional():
            choices.append(through(top - log(1 + exp(-v))))
    return conjugate, min(choices, key=lambda choice: choice.awkwardness)


def _with_plain_exponentials(term: Basic) -> Basic:
    """sqrt(exp(v)) is exp(v/2), since v is real."""
    if term.is_Pow and isinstance(term.base, exp):
        return exp(term.base.args[0] * term.exp)
    return rebuild(term, _with_plain_exponentials)


@contextmanager
def _optional() -> Iterator[None]:
    """A prettier activation is given up if it needs much work, or further cases."""
    with suppress(Undecided), effort.at_most(_EFFORT):
        yield


def _by_log_ratio(generator: Profile, v: Symbol, top: Expr) -> Iterator[_Choice]:
    """g(v) = f'(exp(v)), if that is onto the domain. Then f*(g(v)) = u f'(u) - f(u) at u = exp(v), with no inverse."""
    if generator.knots != (S.Zero,):
        return
    u, piece, gap = generator.x, generator.pieces[1], generator.gaps[1]
    slope, line = derivative(piece, u), generator.region.within(v)
    if signs.known_sign(derivative(slope, u), gap) != 1 or solving.image(slope, u, gap)[0] is not -oo:
        return
    at_ratio = (substitute(tidy(part, gap), {u: exp(v)}) for part in (slope, u * slope - piece))
    inner, value = (_with_plain_exponentials(tidy(part, line)) for part in at_ratio)
    yield _Choice(_with_softplus(inner, top, v, line), Profile(v, generator.region, (), (), (value,)))


def _with_softplus(inner: Expr, top: Expr, v: Symbol, line: Region) -> Expr:
    """The activation as c - s log(1 + exp(-v)), if it is that."""
    scale = tidy(derivative(inner, v) * (1 + exp(v)), line)
    return inner if top is oo or v in symbols_of(scale) else top - scale * log(1 + exp(-v))


def _note_flat_part(conjugate: Profile, v: Symbol, trace: Trace) -> None:
    """Below f'(0) the conjugate is constant, and raising y only gains. Published tables leave that part out."""
    y, top = conjugate.x, _top(conjugate)
    if top is oo or y in symbols_of(conjugate.pieces[0]) or conjugate.knots[0] == top:
        return
    low = conjugate.knots[0]
    middle, radius = (tidy((top + side * low) / 2, conjugate.region) for side in (1, -1))
    narrow = middle + radius * tanh(v)
    template = "The conjugate is constant for {}, so the narrower activation {} gives the same supremum."
    trace.note(template, AtMost(y, low), narrow)
