"""`--check` for a vector of any length: exact points can refute a claim, and the normal form can prove it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, product

from sympy import Add, Expr, Float, Integer, Rational, S, Symbol, oo

from symfdiv.convex import polyhedral, variational
from symfdiv.convex.reading import EmptyDomain
from symfdiv.convex.vector.closure import closed, with_limits
from symfdiv.convex.vector.domains import ambient_set, is_dense, weak_form
from symfdiv.convex.vector.samples import as_point, samples
from symfdiv.convex.vector.setting import Setting, on_cell
from symfdiv.exact import arithmetic
from symfdiv.exact.arithmetic import Imprecise, NotReal, Value
from symfdiv.exact.balls import precision
from symfdiv.exact.cells import Cell, by_cases, leaves
from symfdiv.exact.digits import ExactScope, decimals, holds_at
from symfdiv.exact.indexed import Space
from symfdiv.exact.indexed.entries import by_index
from symfdiv.exact.indexed.jumps import tests
from symfdiv.exact.region import EVERYWHERE, symbols_of
from symfdiv.exact.smoothing import smooth
from symfdiv.exact.tidying import tidy
from symfdiv.model import conditions
from symfdiv.model.conditions import TRUE, And, conjuncts
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.limits import MAX_WRITTEN_CLASSES
from symfdiv.model.nodes import Cases, K, Optimum, Root
from symfdiv.model.result import CANDIDATE, Formula, Mismatch, Point, Step, step
from symfdiv.model.sentence import say
from symfdiv.model.status import Status
from symfdiv.model.terms import coordinates, substitute, unname, write_out
from symfdiv.theory.multiclass.boundary import limit_at
from symfdiv.theory.multiclass.claims_proof import is_proved
from symfdiv.theory.values import Place

_BITS = 200
_EXTRA_SIZES = (0, 1, 2, 5)
_LONG = 38
_MAX_NAMED_SIZE = 32
_ENOUGH_OPTIMISERS = 20
_FAR = (Integer(10) ** 3, Integer(10) ** -6)


@dataclass
class Comparison:
    """A formula and a claim about it, which has the same arguments."""

    formula: Formula
    claim: Definition
    agreed: int = 0
    """Finite values in which the two were seen to agree."""
    accepted: int = 0
    """Points at which the claim was another optimiser."""
    digits: int = 50

    def __post_init__(self) -> None:
        shown = self.shown = self.formula.shown
        own = shown.symbols - set(shown.parameters) | {K}
        self.parameters = sorted((shown.symbols | self.claim.symbols | symbols_of(self.formula.total)) - own, key=str)
        self.lengths: set[int] = set()
        self.scope = variational.scopes()
        self.least = max(shown.least_size, self.claim.least_size)
        assumed = conjuncts(And(shown.assumptions, self.claim.assumptions))
        self.assumptions = And(*(part for part in assumed if K not in symbols_of(part)))
        self.sized = And(*(part for part in assumed if K in symbols_of(part)))

    def _cells(self) -> list[Cell]:
        def work(cell: Cell) -> bool:
            for definition in (self.shown, self.claim):
                on_cell(definition, cell)
            return cell.holds(self.assumptions)

        found = [leaf.cell for leaf in leaves(by_cases(work, self.parameters)) if leaf.outcome]
        if not found:
            raise BadInput("the claim's assumptions contradict those of the definition")
        return found

    def sizes(self) -> list[dict[Symbol, Expr]]:
        """The first few, and those at which a test of k or of an index in the claim changes its answer."""
        if K not in symbols_of(self.shown.length):
            return [{}]
        sized = (test for test in self.claim.body.atoms(conditions.Comparison) if not test.has(self.claim.variable))
        named = {abs(number.p) + n for test in sized for number in test.atoms(Integer) for n in (0, 1)}
        late = sorted(size for size in named if self.least < size <= _MAX_NAMED_SIZE)
        return [{K: Integer(size)} for size in dict.fromkeys((*(self.least + n for n in _EXTRA_SIZES), *late))]

    def proof(self) -> Step | None:
        return self._proof

    @cached_property
    def _proof(self) -> Step | None:
        """The two have the same closed domain and agree inside it; on its boundary, each is its own limit."""

        def work(cell: Cell) -> bool:
            return not cell.holds(self.assumptions) or is_proved(self.formula, self.claim, self.least, cell)

        try:
            if not all(leaf.outcome for leaf in leaves(by_cases(work, self.parameters))):
                return None
        except Undecided:
            return None
        every = ", whatever the length" if K in symbols_of(self.shown.length) else ""
        return step("zero test", "The domains agree, and the difference of the two formulas reduces to 0{}.", every)

    def by_pieces(self, size: dict[Symbol, Expr]) -> Step | Mismatch | None:
        """The exact answer at one length, if both are piecewise linear."""
        shown, claim = self.shown.given(size), self.claim.given(size)
        if self.parameters or shown.length > MAX_WRITTEN_CLASSES or not holds_at(self.sized, size):
            return None
        if not is_dense(claim, Setting.of(claim, Cell())):
            return None
        x = coordinates(shown.variable, int(shown.length))
        variables, vectors = (*x, *(scalar.symbol for scalar in shown.arguments[1:])), {shown.variable: x}
        sense, found = -1 if shown.kind is Kind.ENTROPY else 1, None
        ambient = write_out(ambient_set(shown, K), vectors)
        for label in self._labels(shown):
            try:
                first, body, domain = (
                    write_out(substitute(part, {**size, **label}), vectors)
                    for part in (self.formula.total, claim.body, weak_form(And(claim.domain, claim.real)))
                )
                found = polyhedral.equality(sense * first, Cases(sense * body, domain, oo), variables, ambient)
            except Undecided:
                return None
            if found is None:
                return None
            if not found.holds:
                return self._at(shown, claim, substitute(self.formula.total, size), size, found.points[0])
        return found.steps[0] if found else None

    @cached_property
    def _is_costly(self) -> bool:
        return bool(self.formula.total.has(Optimum) or self.claim.body.has(Optimum))

    def long_mismatch(self) -> Mismatch | None:
        """At one great length. That is worth its time only once a proof has failed."""
        is_tried = K in symbols_of(self.shown.length) and not (self._is_costly or self.formula.total.has(Root))
        is_tried &= not self.accepted  # other optimisers are dear to confirm
        return self.mismatch([{K: Integer(self.least + _LONG)}]) if is_tried else None

    def mismatch(self, sizes: list[dict[Symbol, Expr]]) -> Mismatch | None:
        """The first of some simple, boundary, generic and far points at which the claim is shown to be wrong."""
        costly = self._is_costly
        if (costly or self.formula.total.has(Root)) and self._proof:  # values are dear here, and a proof is not
            return None
        draws = 1 if not self.parameters else 2 if costly or self.formula.total.has(Root) else 4
        for cell, size, draw in product(self._cells(), sizes[: 2 if costly else None], range(draws)):
            sample = cell.sample(draw)
            setting = {**{symbol: sample[symbol] for symbol in self.parameters}, **size}
            if not holds_at(self.sized, setting):
                continue
            shown, claim = self.shown.given(setting), self.claim.given(setting)
            total = substitute(self.formula.total, setting)
            count = 3 if costly or shown.length > 20 else 8 if self.parameters else 24
            count //= 2 if total.has(Root) else 1
            for point in dict.fromkeys(_points(shown, claim, count, draw, edges=not costly)):
                if (found := self._at(shown, claim, total, setting, point)) is not None:
                    return found
                if self.accepted > _ENOUGH_OPTIMISERS and self._proof:  # each of those is dear too
                    return None
        return None

    def _labels(self, shown: Definition) -> list[dict[Symbol, Expr]]:
        return [{shown.label: Integer(n + 1)} for n in range(int(shown.length))] if shown.label else [{}]

    def _at(
        self, shown: Definition, claim: Definition, total: Expr, setting: dict[Symbol, Expr], point: Point
    ) -> Mismatch | None:
        length, stated = int(shown.length), And(claim.domain, claim.real)
        self.lengths.add(length)
        place: Place = {shown.variable: point[:length]}
        place |= zip((scalar.symbol for scalar in shown.arguments[1:]), point[length:], strict=True)
        for label in self._labels(shown):
            here = place | label
            try:
                with precision(_BITS):
                    scope = self.scope(here)
                    written = claim.body if scope(stated) else None if scope(weak_form(stated)) else claim.outside
                    if written is None and tests(claim.body) and scope(claim.domain):  # a stated jump stands
                        written = with_limits(claim)
                    if written is None:
                        continue
                    claimed, derived = scope(written), _with_value(total, shown, scope, here)
                    if not self._differ(scope(derived), claimed):
                        continue
                if self._is_accepted(shown, claim, setting, place):
                    self.agreed, self.accepted = self.agreed + 1, self.accepted + 1
                    return None
            except (NotReal, Imprecise, Undecided):
                continue
            parameters = (*label.items(), *((s, v) for s, v in setting.items() if s != K))
            return Mismatch(point, *_values((derived, written), here), parameters=parameters)
        return None

    def _differ(self, derived: Value, claimed: Value) -> bool:
        gap = arithmetic.gap(derived, claimed)
        if gap > 0 or gap < 0:
            return True
        self.agreed += type(derived) is not float
        while self.digits > 1 and gap != 0 and not abs(gap) * 10**self.digits < 1 + abs(derived):
            self.digits -= 1
        return False

    def _is_accepted(self, shown: Definition, claim: Definition, setting: dict[Symbol, Expr], place: Place) -> bool:
        """Whether the claim is another optimiser there. Raises `Undecided` if that is not clear."""
        if self.formula.accepts is None:
            return False
        try:
            written = Cases(claim.body, And(claim.domain, claim.real), closed(claim, Cell()).total)
        except EmptyDomain:
            return False
        values = tuple(_written(written, place | label) for label in self._labels(shown))
        accepts, total = (substitute(part, setting) for part in (self.formula.accepts, self.formula.total))
        with precision(_BITS):
            if shown.kind is Kind.SCORE and accepts.has(total):
                places = (place | label for label in self._labels(shown))
                scores = [_with_value(total, shown, self.scope(here), here) for here in places]
                accepts = accepts.xreplace({total: by_index(shown.label, scores)})
            return bool(self.scope(place | {CANDIDATE: values})(accepts) == 1)

    def sampled(self) -> Step:
        if not self.agreed:
            raise Undecided("the claim was not proved, and found no point at which to compare it with the result")
        lengths = [str(length) for length in sorted(self.lengths)]
        template = "The two agree to {} digits in {} values, at simple, boundary and seeded points of length {}."
        return Step("sampling", say(template, str(self.digits), str(self.agreed), ", ".join(lengths)), Status.NUMERICAL)


def _points(shown: Definition, claim: Definition, count: int, seed: int, edges: bool) -> Iterator[Point]:
    ambient, size = Space.ambient(shown).vectors[0], int(shown.length)
    spaces = dict.fromkeys(
        Space.of(definition).vectors[0] for definition in (shown, claim, replace(shown, domain=TRUE, real=TRUE))
    )
    drawn = [as_point(entries) for vector in spaces for entries in samples(vector, count, seed)]
    special: list[Point] = []
    if edges:
        levels = (S.One, S.Zero) if ambient.lo == 0 else (S.One, S.Zero, -S.One)
        special += [(a, *(b,) * (size - 2), c)[:size] for a, b, c in product(levels, repeat=3)]
        special += [
            tuple(S.Zero if n == m % size else entry for n, entry in enumerate(at)) for m, at in enumerate(drawn[:6])
        ]
        special += [tuple(entry * scale for entry in at) for at in drawn[:3] for scale in _FAR]
    for n, at in enumerate(chain(drawn[:2], special, drawn[2:])):
        scales = (S.One, Add(*at), Rational(3, 2), S.Zero, Rational(1, 3), -S.One, Integer(40))
        if ambient.total is not None and any(at):
            at = tuple(entry / sum(at) for entry in at)
        if (ambient.total is None or any(at)) and (ambient.lo != 0 or min(at) >= 0):
            yield (*at, *(scales[n % len(scales)] for _ in shown.arguments[1:]))


def _with_value(total: Expr, shown: Definition, scope: ExactScope, place: Place) -> Expr:
    """The total formula or, at a boundary point where that has no value, its limit."""
    try:
        scope(total)
    except NotReal:
        if (limit := limit_at(shown, place)) is None:
            raise
        return limit
    return total


def _written(term: Expr, place: Place) -> Expr:
    vectors = {symbol: value for symbol, value in place.items() if isinstance(value, tuple)}
    return write_out(substitute(unname(term), {s: v for s, v in place.items() if s not in vectors}), vectors)


def _values(terms: tuple[Expr, Expr], place: Place) -> list[Expr]:
    """Exact where there is a closed form; else with enough digits to tell the two apart."""
    if not any(term.has(Root, Optimum) for term in terms):
        return [tidy(smooth(_written(term, place), EVERYWHERE), EVERYWHERE) for term in terms]
    digits = 8
    while len({decimals(term, place, digits, scope=variational.scopes())[0] for term in terms}) == 1:
        digits *= 2
    texts = (decimals(term, place, digits, scope=variational.scopes())[0] for term in terms)
    return [{"oo": oo, "-oo": -oo}.get(text) or Float(text, digits) for text in texts]
