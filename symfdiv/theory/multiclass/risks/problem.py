"""What a rule is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from sympy import Add, Basic, Expr, Integer, S, Symbol, Tuple, expand_mul, log, oo

from symfdiv.convex.profile import interval
from symfdiv.convex.support import Support
from symfdiv.convex.vector.closure import closed
from symfdiv.convex.vector.conjugate import require_points
from symfdiv.convex.vector.domains import ambient_set, natural_domain
from symfdiv.convex.vector.optimiser import at_optimiser
from symfdiv.convex.vector.problem import Conjugate
from symfdiv.convex.vector.setting import Setting, real_on_cell
from symfdiv.convex.writing import Written
from symfdiv.exact import indexed, signs
from symfdiv.exact.cells import Cell, by_cases, leaves
from symfdiv.exact.indexed import Space, Vector
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.exact.indexed.normal import readable
from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import FALSE, TRUE, And, AtLeast, Comparison, Condition, Equal, Greater, conjuncts
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Binder, Cases, Entry, ForAll, Given, Infimum, K, MinOver, Sorted, SumOver
from symfdiv.model.result import Step
from symfdiv.model.sentence import Sentence, say
from symfdiv.model.terms import fresh, rebuild, substitute, write_out
from symfdiv.theory.binary.entropy import risk_of
from symfdiv.theory.derivation import Trace

CENTRED = say("A constant may be added to all scores; these sum to 0.")
UNATTAINED = say(
    "No rule gives a formula, so it is left as an optimisation. Where no decision is best, it has no value."
)
SHORT = say("Among the best decisions this is one of least norm or, if there is no least, a simple one.")
LEAST_NORM = say("Where the best decision is not unique, this is one of least norm.")
MISSED = say("Where no score is best, this is the point that better and better ones tend to.")
_VERTEX = Symbol("#vertex")
_FEW = 4
_MAX_SERIES = 12


def notes_on(*problems: Support) -> tuple[Sentence, ...]:
    """What has to be said about the best scores of some problems in one variable."""
    return (LEAST_NORM,) * any(one.has_ties for one in problems) + (MISSED,) * any(one.misses for one in problems)


@dataclass(frozen=True)
class Link:
    """Entry i of the best decision, as it is printed and as it is right by substitution."""

    body: Expr
    total: Expr
    notes: tuple[Sentence, ...] = ()
    steps: tuple[Step, ...] = ()
    shares: Expr | None = None
    """If the decision is proportional to a simpler vector, that vector's entry."""
    has_limits: bool = False
    """Whether it also says where the decisions run off to when the risk is not bounded below."""


@dataclass(frozen=True)
class Solution:
    entropy: Written
    steps: tuple[Step, ...]
    link: Callable[[], Link | None] = lambda: None
    """None if the rule cannot name the best decision of least norm."""
    is_canonical: bool = False
    """Whether the loss is known to be the convex loss of its entropy, -a_y + (-H)*(a)."""
    conjugate: Callable[[Symbol, Symbol | None], Conjugate | None] = lambda scores, index: None
    """(-H)* at the scores, and that entry of its maximiser, where the loss shows it better than H's formula does."""


@dataclass(frozen=True)
class Problem:
    """inf_a sum_y p_y L(a, y), on one cell of the parameters, whose exact values have been put in."""

    loss: Definition
    p: Symbol
    i: Symbol
    """A class. The loss does not use this name."""
    t: Symbol
    """One coordinate of the decision."""
    x: Symbol
    """One probability."""
    space: Space
    """The simplex of p, with the region of k and the parameters."""

    @staticmethod
    def of(loss: Definition, p: Symbol, cell: Cell) -> "Problem":
        if loss.label is not None and p in (loss.variable, loss.label):  # an entropy is a function of p itself
            loss = loss.given(
                {p: fresh("q r b", loss.symbols | Tuple(loss.body, loss.domain, loss.real).atoms(Symbol))}
            )
        space = Space.over(Vector.simplex(p, loss.size), region=cell.region, least=loss.least_size)
        i = fresh("i j l", loss.symbols | {p})
        taken = Tuple(loss.body, loss.domain, loss.real).atoms(Symbol) | loss.symbols | {p, i}
        other = {i: fresh("j l m", taken)}
        loss = real_on_cell(loss, cell)
        require_points(loss, cell)
        parts = {
            name: _unrolled(_decided(getattr(loss, name), cell)).xreplace(other) for name in ("body", "domain", "real")
        }
        return Problem(replace(loss, **parts), p, i, fresh("t s", taken), fresh("x eta", taken), space)

    @property
    def size(self) -> Expr:
        return self.loss.size

    @property
    def is_score(self) -> bool:
        return self.loss.kind is Kind.SCORE

    @property
    def cell(self) -> Cell:
        return Cell(self.space.region)

    @property
    def parameters(self) -> set[Symbol]:
        return {span[0] for span in self.space.region.spans} - {K}

    @cached_property
    def domain(self) -> Condition:
        """Where the loss is real and meets the typed conditions, with the boundary."""
        return natural_domain(self.loss, Setting.of(self.loss, self.cell))

    @property
    def decisions(self) -> Condition:
        """Where that holds for every label."""
        return And(ambient_set(self.loss, self.i), ForAll(self.loss.label, self.domain, self.size))

    @cached_property
    def free_total(self) -> Expr | None:
        """The sum of the scores, 0 by default, if nothing else constrains them; else None."""
        conditions, total = list(conjuncts(self.loss.domain)), Space.of(self.loss, self.cell).vectors[0].total
        if self.is_score or len(conditions) != (total is not None) or any(isinstance(c, ForAll) for c in conditions):
            return None
        return total or S.Zero

    @property
    def total(self) -> Expr | None:
        """The same, but 1 for the probabilities of a scoring rule."""
        return S.One if self.is_score and self.loss.domain == TRUE else self.free_total

    def symbol(self, names: str) -> Symbol:
        return fresh(
            names, self.loss.body.atoms(Symbol) | self.loss.symbols | self.parameters | {self.p, self.i, self.t, self.x}
        )

    def ignores_shifts(self) -> bool:
        """Whether the formula is real for all scores, and stays the same when one number is added to them all."""
        a, body, t = self.loss.variable, self.loss.body, self.t
        if self.is_score or self.with_loss(domain=TRUE).domain != TRUE:
            return False
        space = Space((Vector(a, self.size),), self.space.region.within(t))
        return indexed.is_zero(with_entries(body, a, lambda entry: entry + t) - body, space)

    def as_score(self, q: Symbol, body: Expr, real: Condition = TRUE) -> "Problem":
        """The problem of a scoring rule on the inside of the simplex."""
        inside = ForAll(self.i, Greater(Entry(q, self.i), 0), self.size)
        arguments = (Argument(q, self.size, probability=True),)
        return self.with_loss(kind=Kind.SCORE, name="S", arguments=arguments, body=body, domain=inside, real=real)

    def space_of(self, *vectors: Vector) -> Space:
        return Space(vectors, self.space.region)

    def with_loss(self, **parts: object) -> "Problem":
        return replace(self, loss=replace(self.loss, **parts))  # type: ignore[arg-type]

    def over(self, kind: type, term: Expr, condition: Condition = TRUE) -> Expr:
        """The reduction over all classes of a term in i. Its own index leaves i free for the link."""
        j = Symbol(f"@over{len(term.atoms(Symbol))}")
        return kind(j, substitute(term, {self.i: j}), substitute(condition, {self.i: j}), self.size)

    def sum(self, term: Expr) -> Expr:
        return self.over(SumOver, term)

    def each_class(self, term: Basic) -> list[Basic]:
        """The term at each i, with its sums written out; nothing if k is symbolic."""
        classes = range(int(self.size) if self.size.is_Integer else 0)
        return [write_out(substitute(term, {self.i: Integer(n + 1)}), {}) for n in classes]

    def mass(self, weight: Expr) -> Expr:
        """The sum of a weight over the classes. The entries of a table may add up to something simple."""
        whole = self.sum(weight)
        if whole.has(Given) and len(values := set(self._at_vertices(whole))) == 1:
            return values.pop()
        return self.tidy(whole)

    def signs_of(self, weight: Expr) -> set[int]:
        """The signs of a weight, which is affine in p, at each vertex and for each class; none if they are unknown."""
        if self.size.is_Integer and (weight.has(Given) or self.size <= _FEW):
            return {signs.sign(value, self.space.region) for value in self._at_vertices(weight)}
        value = self._at_vertex(weight)
        if self.p in symbols_of(value) or value.has(Binder, Given):
            return set()
        indices = [index for index in (self.i, _VERTEX) if index in symbols_of(value)]
        sizes = [K] if K in symbols_of(self.size) and (indices or K in symbols_of(value)) else []
        exists = And(
            *(AtLeast(size, self.loss.least_size) for size in sizes),
            *(interval(index, S.One, self.size, (True, True)) for index in indices),
        )
        tree = by_cases(
            lambda cell: cell.holds(exists) and {signs.sign(cell.smooth(value), cell.region)},
            [*sizes, *indices],
            self.cell,
        )
        return set().union(*(leaf.outcome for leaf in leaves(tree) if leaf.outcome))

    def is_positive(self, weight: Expr) -> bool:
        """Whether a weight is positive on the whole simplex, for every class."""
        return self.signs_of(weight) == {1}

    def _at_vertex(self, term: Basic) -> Basic:
        """The term at the vertex of the class `_VERTEX`."""
        if isinstance(term, Entry) and term.args[0] == self.p:
            return Cases(1, Equal(term.args[1], _VERTEX), 0)
        if isinstance(term, SumOver) and term.size == self.size:
            factor = expand_mul(term.body / Entry(self.p, term.variable))
            if self.p not in symbols_of(factor):
                return substitute(Cases(factor, term.condition, 0), {term.variable: _VERTEX})
        return term if isinstance(term, Binder) else rebuild(term, self._at_vertex)

    def _at_vertices(self, weight: Expr) -> list[Expr]:
        """Every value of a weight at the vertices, for a given k."""
        classes = range(int(self.size))
        vertices = [tuple(Integer(m == n) for m in classes) for n in classes]
        entries = dict.fromkeys(self.each_class(weight))
        return [self.cell.smooth(write_out(entry, {self.p: vertex})) for entry in entries for vertex in vertices]

    def binary(self, first: Expr, second: Expr, bounds: Condition = TRUE) -> Support:
        """Minus the least of x first + (1 - x) second, over the t within the bounds."""
        y = self.loss.label
        loss = Definition(Kind.LOSS, "L", (Argument(self.t),), Cases(first, Equal(y, 1), second), y, domain=bounds)
        return risk_of(loss, self.x, self.cell, Trace()).least(self.x)

    def tidy(self, term: Expr) -> Expr:
        return indexed.tidy(term, self.space)

    def lettered(self, term: Basic) -> Basic:
        return readable(term, symbols_of(term) | {K})

    def entropy(self, body: Expr) -> Written:
        """The entropy that has this formula inside the simplex."""
        return closed(self.as_entropy(self.tidy(body)), self.cell)

    def as_entropy(self, body: Expr, real: Condition = TRUE) -> Definition:
        arguments = (Argument(self.p, self.size, probability=True),)
        plain = replace(self.loss, kind=Kind.ENTROPY, name="H", arguments=arguments, label=None)
        return replace(plain, body=body, domain=TRUE, real=real)

    def risk(self, decision: Symbol | None = None) -> Expr:
        loss, y = self.loss, self.loss.label
        body = substitute(loss.body, {loss.variable: decision or loss.variable})
        return SumOver(y, Entry(self.p, y) * body, TRUE, self.size)

    @property
    def least_risk(self) -> Expr:
        return Infimum(self.loss.variable, self.risk(), self.decisions, self.size)

    def at_best_decision(self, term: Expr) -> Expr:
        """A term in the decision, at the best one of least norm. That is one point if the loss is convex."""
        from symfdiv.convex.vector.convexity import is_proved_convex

        if not is_proved_convex(self.loss, self.cell):
            raise Undecided("no rule gives a formula for the best decision of this loss, and it is not proved convex")
        return at_optimiser(self.least_risk, term, self.loss.symbols | {self.i})

    def share_of(self, condition: Condition) -> Expr:
        """Entry i of the uniform distribution on the classes i that meet the condition."""
        return Cases(1, condition, 0) / self.sum(Cases(1, condition, 0))

    def first_of(self, condition: Condition) -> Expr:
        """1 if i is the first class that meets the condition, else 0."""
        return Cases(1, Equal(self.i, self.over(MinOver, Cases(self.i, condition, self.size))), 0)

    def centred_log(self, shares: Expr, exact: Expr, scale: Expr, offset: Expr = S.Zero) -> Link:
        """scale*log(shares) + offset, less its mean. It is infinite once a share vanishes."""
        value = Add(scale * log(shares), offset)
        body = self.tidy(value - self.sum(value) / self.size)
        end = self.cell.smooth(scale * oo)
        return Link(body, Cases(-end, Equal(exact, 0), end, Equal(self.over(MinOver, exact), 0), body))


def _decided(term: Basic, cell: Cell) -> Basic:
    """The term with each comparison of parameters settled."""
    if isinstance(term, Comparison) and symbols_of(term) <= {span[0] for span in cell.region.spans}:
        return TRUE if cell.holds(term) else FALSE
    return rebuild(term, lambda arg: _decided(arg, cell))


def _unrolled(term: Basic) -> Basic:
    """The term with its series written out: a short sum whose index is only a number, and no class."""
    term = rebuild(term, _unrolled)
    if not isinstance(term, SumOver) or not term.size.is_Integer or term.size > _MAX_SERIES or term.body.has(Binder):
        return term
    places = Tuple(*term.body.atoms(Entry, Sorted, Given, Comparison))
    is_series = term.variable not in symbols_of(places) and symbols_of(term.condition) <= {term.variable}
    return write_out(term, {}) if is_series else term
