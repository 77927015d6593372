"""Between an entropy and a generator of several distributions. Each is a perspective of the other."""

from contextlib import suppress
from dataclasses import replace

from sympy import Add, Basic, Expr, S, Symbol, oo

from symfdiv.convex.vector.closure import closed
from symfdiv.convex.vector.convexity import shape_steps
from symfdiv.convex.vector.domains import ambient_set
from symfdiv.convex.vector.scaling import has_convex_gaps, scaled, scaled_condition
from symfdiv.convex.vector.setting import Setting, names_of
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
from symfdiv.model.errors import Undecided
from symfdiv.model.limits import MAX_WRITTEN_CLASSES
from symfdiv.model.nodes import Cases, Entry, Given, K, Named, Optimum, Root, Sorted, SumOver
from symfdiv.model.result import Point, Result
from symfdiv.model.sentence import say
from symfdiv.model.status import Status
from symfdiv.model.terms import fresh, substitute, write_out
from symfdiv.theory.derivation import NoResult, Trace, derive, new_symbol, weakest
from symfdiv.theory.multiclass.chaining import from_entropy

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
        if base.has(S.NaN):
            raise Undecided("the entropy is finite at the uniform prior for some k only")
        if is_infinite(base):
            raise NoResult(say("the entropy is {} at the prior, so it induces no divergence there", base))
        cone = replace(space, region=space.region.within(_SCALE, S.Zero, oo))
        mass = {_SCALE: masses.total}
        part = scaled(_SCALE, _at_posterior(shown, masses, cell, cone), cone)
        body = _spelled(base, part, masses, fresh("s m", typed.symbols | part.atoms(Symbol)), space)
        domain = substitute(scaled_condition(_SCALE, masses.posterior(shown.domain), cone), mass)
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


def _at_posterior(entropy: Definition, masses: _Masses, cell: Cell, cone: Space) -> Expr:
    found = masses.posterior(entropy.body)
    if masses.prior and 0 in masses.prior and found.has(*NOT_REAL):  # on this face only the total function has values
        found = normalised(masses.posterior(closed(replace(entropy, domain=TRUE), cell).total), cone)
        if found.has(oo, -oo):
            atoms = Atoms(cone)
            found = atoms.show(smooth(atoms.hide(found), atoms.region))
    if found.has(*NOT_REAL):
        raise Undecided("found no formula for the entropy on the prior's face of the simplex")
    return found


def _spelled(base: Expr, part: Expr, masses: _Masses, name: Symbol, space: Space) -> Expr:
    """base - unit*part, where the total mass gets the name if it is repeated."""
    whole = substitute(part, {_SCALE: masses.total})
    body = shortest(tidy(base - masses.unit * whole, space), base - masses.unit * tidy(whole, space))
    sums = sum(map(body.count, masses.total.atoms(SumOver)))
    if min(part.count(_SCALE), sums) < 2 and body.count(masses.total) < 2 and not part.has(Root):
        return body
    named = Named(name, masses.total)
    return shortest(substitute(body, {masses.total: named}), base - masses.unit * substitute(part, {_SCALE: named}))
