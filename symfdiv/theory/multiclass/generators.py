"""Between an entropy and a generator of several distributions. Each is a perspective of the other."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from sympy import Add, Basic, Expr, S, Symbol, oo

from symfdiv.convex.vector.closure import closed
from symfdiv.convex.vector.convexity import shape_steps
from symfdiv.convex.vector.domains import ambient_set
from symfdiv.convex.vector.scaling import has_convex_gaps, scaled, scaled_condition
from symfdiv.convex.vector.setting import Setting, names_of, on_cell
from symfdiv.convex.writing import Written
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell
from symfdiv.exact.indexed import Atoms, Space, Vector, normalised, tidy
from symfdiv.exact.indexed.entries import with_entries, with_last
from symfdiv.exact.indexed.normal import NOT_REAL
from symfdiv.exact.region import is_infinite
from symfdiv.exact.smoothing import smooth
from symfdiv.exact.tidying import shortest
from symfdiv.model.conditions import TRUE, Equal
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.limits import MAX_WRITTEN_CLASSES
from symfdiv.model.nodes import Cases, Entry, Given, K, Named, Optimum, Root, Sorted, SumOver
from symfdiv.model.result import Point, Result
from symfdiv.model.sentence import say
from symfdiv.model.status import Status
from symfdiv.model.terms import fresh, substitute, write_out
from symfdiv.theory.derivation import Trace, derive, new_symbol, weakest

_SCALE = Symbol("#scale")
_FEW = 4
"""Up to this many classes, an author writes sums out."""


def entropy_of(definition: Definition, joint: bool = False) -> Result:
    """H(p) = -k p_k f(p_1/p_k, ..., p_{k-1}/p_k), without the factor k for the joint measures."""
    u, k, p = definition.variable, definition.length + 1, fresh("p eta", names_of(definition))
    head, last = definition.head(Kind.ENTROPY, "H", Argument(p, k, probability=True)), Entry(p, k)
    weight = S.NegativeOne if joint else -k

    def ratios(term: Basic) -> Basic:
        if k.is_Integer and (k <= _FEW or term.has(Sorted)):
            return write_out(term, {u: tuple(Entry(p, n) / _SCALE for n in range(1, int(k)))})
        if term.has(Sorted):
            raise Undecided("sorted entries of a generator need a given number of classes")
        return with_entries(term, u, lambda entry: Entry(p, entry.args[1]) / _SCALE)

    def work(cell: Cell, trace: Trace) -> Written:
        shape = shape_steps(definition, cell)
        f = closed(definition, cell)
        trace.domains[definition] = f.domain
        space = Space.ambient(head, cell)
        cone = Space.over(Vector(p, k, S.Zero), region=space.region.within(_SCALE, S.Zero, oo))
        body = tidy(weight * substitute(scaled(_SCALE, ratios(f.body), cone), {_SCALE: last}), space)
        recedes = has_convex_gaps(f.domain, Setting.of(definition, cell).given(f.domain))
        domain = substitute(scaled_condition(_SCALE, ratios(f.domain), cone, recedes), {_SCALE: last})
        trace.note(
            "The generator is that of the joint measures." if joint else "The generator is read with the uniform prior."
        )
        entropy = replace(head, body=body, domain=domain, assumptions=definition.assumptions)
        if weakest(shape) is not Status.PROVED:  # each is convex if the other is, and sums are simpler on the simplex
            with suppress(Undecided):
                shape = shape_steps(entropy, cell)
        trace.steps += shape
        template = "H({}) is {} times the generator at the ratios to {}, closed at {}. That is {}."
        trace.step("generator to entropy", template, p, weight * last, last, Equal(last, 0), body)
        return closed(entropy, cell)

    return derive((definition,), head, work)


def from_entropy(source: Result, head: Definition, work: Callable[[Definition, Expr, Cell, Trace], Written]) -> Result:
    """A result made from an entropy. The work gets it as shown and as a total function, on a cell of the parameters."""
    if source.formula is None:
        return source
    shown, total = source.formula.shown, source.formula.total

    def on_parameters(cell: Cell, trace: Trace) -> Written:
        return work(on_cell(shown, cell), on_cell(replace(shown, body=total), cell).body, cell, trace)

    return continued(source, derive((shown,), head, on_parameters))


def continued(source: Result, result: Result) -> Result:
    """A result that was derived from another's formula, with that one's inputs, steps and notes."""
    steps = (*source.steps, *result.steps)
    return replace(
        result, status=weakest(steps), inputs=source.inputs, steps=steps, notes=(*source.notes, *result.notes)
    )


def generator_of(entropy: Result, prior: Point | None, joint: bool) -> Result:
    """f(u) = H(w) - H~(w_1 u_1, ..., w_{k-1} u_{k-1}, w_k); -H~(u, 1) if joint. With no prior, w is uniform."""
    typed = entropy.inputs[0]
    is_generator = typed.kind is Kind.GENERATOR
    k, u = typed.length + int(is_generator), typed.variable if is_generator else new_symbol("u v", typed)
    head = typed.head(Kind.GENERATOR, "f", Argument(u, k - 1))

    def work(shown: Definition, total: Expr, cell: Cell, trace: Trace) -> Written:
        space = Space.ambient(head, cell)
        masses = _Masses(shown, u, prior and tuple(map(cell.smooth, prior)), S.One if joint else 1 / k)
        base = S.Zero if joint else masses.at_prior(total, cell, space)
        if is_infinite(base):
            raise BadInput(say("the entropy is {} at the prior, so it induces no divergence there", base))
        cone = replace(space, region=space.region.within(_SCALE, S.Zero, oo))
        mass = {_SCALE: masses.total}
        entropy, domain = masses.posterior(shown.body), masses.posterior(shown.domain)
        if prior and 0 in prior and entropy.has(*NOT_REAL):  # on this face only the total function has values
            entropy = normalised(masses.posterior(closed(replace(shown, domain=TRUE), cell).total), cone)
            if entropy.has(oo, -oo):
                atoms = Atoms(cone)
                entropy = atoms.show(smooth(atoms.hide(entropy), atoms.region))
        if entropy.has(*NOT_REAL):
            raise Undecided("found no formula for the entropy on the prior's face of the simplex")
        part = scaled(_SCALE, entropy, cone)
        whole = substitute(part, mass)
        body = shortest(tidy(base - masses.unit * whole, space), base - masses.unit * tidy(whole, space))
        if (
            min(part.count(_SCALE), sum(map(body.count, masses.total.atoms(SumOver)))) > 1
            or body.count(masses.total) > 1
            or part.has(Root)
        ):
            name = Named(fresh("s m", typed.symbols | part.atoms(Symbol)), masses.total)
            body = shortest(
                substitute(body, {masses.total: name}), base - masses.unit * substitute(part, {_SCALE: name})
            )
        domain = substitute(scaled_condition(_SCALE, domain, cone), mass)
        value = base - masses.unit * masses.total * substitute(masses.posterior(total), mass)
        template = "f({}) is {} minus the total mass, {}, times H at the masses divided by that total."
        trace.step("entropy to generator", template, u, base, masses.unit * masses.total)
        if prior and prior[-1] == 0:
            value = Cases(base, Equal(masses.total, 0), value)
        return Written(body, domain, Cases(value, ambient_set(head, fresh("i j", typed.symbols)), oo))

    return from_entropy(entropy, head, work)


class _Masses:
    """(w_1 u_1, ..., w_{k-1} u_{k-1}, w_k), as `unit` times masses that add up to `total`."""

    def __init__(self, entropy: Definition, u: Symbol, prior: Point | None, unit: Expr) -> None:
        self.p, self.size, self.u, self.unit, self.prior = entropy.variable, entropy.length, u, unit, prior
        is_few = self.size.is_Integer and (self.size <= _FEW or entropy.body.has(Sorted, Given))
        self.entries: Point | None = None
        if prior is not None:
            self.unit = Add(*(Symbol(f"#{n}") * weight for n, weight in enumerate(prior))).primitive()[0]
        if prior is not None or is_few:
            if self.size > MAX_WRITTEN_CLASSES:
                raise Undecided(say("this generator is written out for at most {} classes", str(MAX_WRITTEN_CLASSES)))
            ratios = (*(Entry(u, n) for n in range(1, int(self.size))), S.One)
            self.entries = tuple(x * (prior[n] / self.unit if prior else 1) for n, x in enumerate(ratios))
        i = fresh("i j", entropy.symbols)
        self.total = Add(*self.entries) if self.entries else SumOver(i, Entry(u, i), TRUE, self.size - 1) + 1

    def posterior(self, term: Basic) -> Basic:
        """The term at the masses over `_SCALE`."""
        if self.entries:
            return write_out(term, {self.p: tuple(entry / _SCALE for entry in self.entries)})
        return with_last(term, self.p, self.size, lambda index: Entry(self.u, index) / _SCALE, 1 / _SCALE)

    def at_prior(self, total: Expr, cell: Cell, space: Space) -> Expr:
        if self.size.is_Integer and (self.entries or not total.has(Root)):
            value = write_out(total, {self.p: self.prior or (1 / self.size,) * int(self.size)})
        else:
            value = normalised(with_entries(total, self.p, lambda entry: 1 / self.size), space)
        try:
            return tidy(value if value.has(Optimum, K, Root) else cell.smooth(value), space)
        except NotReal:
            raise Undecided("found no value of the entropy at the prior") from None
