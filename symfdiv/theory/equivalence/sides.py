"""What is compared: two generators or two plain functions as typed, and any other two through their entropies."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from sympy import Expr, Integer, S, Symbol, Tuple, oo

from symfdiv.convex.reading import ambient
from symfdiv.convex.writing import Written, written
from symfdiv.exact.cells import Cell, by_cases, leaves
from symfdiv.exact.digits import holds_at
from symfdiv.model.conditions import And, Condition, Equal
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.limits import MAX_WRITTEN_CLASSES
from symfdiv.model.nodes import Cases, K, Optimum
from symfdiv.model.result import Form, Formula, Point, Result, Step, step
from symfdiv.model.sentence import Sentence, say
from symfdiv.model.status import Status
from symfdiv.model.terms import coordinates, fresh, substitute, write_out
from symfdiv.theory.binary import maps
from symfdiv.theory.binary.entropy import LOSSES
from symfdiv.theory.binary.scalars import as_scalar
from symfdiv.theory.derivation import Analysis, Trace, analyse, derive
from symfdiv.theory.entropy import entropy
from symfdiv.theory.equivalence.pair import Pair
from symfdiv.theory.inputs import apart, new_names, with_names
from symfdiv.theory.priors import with_prior
from symfdiv.theory.reading import read, read_convex, require_kind

ORDINALS = ("first", "second")


def length(definition: Definition) -> Expr:
    """The number of classes; for a plain function, of variables."""
    if definition.classes is not None:
        return definition.classes
    return sum((argument.size or S.One for argument in definition.arguments), S.Zero)


def aligned(definitions: tuple[Definition, ...], prior: Point | None) -> tuple[tuple[Definition, ...], Point | None]:
    """The definitions with one number of classes, and the prior, checked."""
    definitions = apart(*definitions)
    plain = all(definition.kind is Kind.PLAIN and definition.label is None for definition in definitions)
    if plain and prior is not None:
        raise BadInput("plain functions have no classes, so they take no prior")
    for definition in () if plain else definitions:
        require_kind(definition, "equiv")
    if (size := next((n for n in map(length, definitions) if n.is_Integer), None)) is not None:
        definitions = tuple(_with_length(definition, int(size)) for definition in definitions)
    if len(set(map(length, definitions))) > 1:
        counts = [say("at least {}", d.least_size) if length(d) == K else length(d) for d in definitions]
        noun = "variables" if plain else "classes"
        raise BadInput(say("the first has {} {}, but the second has {}", counts[0], noun, counts[1]))
    if prior is None:
        return definitions, None
    checked = [with_prior(definition, prior) for definition in definitions]
    return tuple(definition for definition, _ in checked), checked[0][1]


def _with_length(definition: Definition, size: int) -> Definition:
    """At that length, if its own is symbolic and may be that. A plain function may have a single variable."""
    is_free = definition.kind is Kind.PLAIN and definition.least_size == 2
    fits = length(definition) == K and (is_free or size >= definition.least_size)
    return definition.with_size(size) if fits else definition


@lru_cache(maxsize=256)
def entropy_of(definition: Definition) -> Result:
    """Implicit forms in one variable can be compared with each other, so with two classes those are preferred."""
    result = entropy(definition)
    implicit = result.formula is not None and result.formula.form is Form.IMPLICIT
    if implicit and definition.classes == 2 and definition.size is not None:
        with suppress(Undecided):
            return maps.entropy(definition, joint=False)
    return result


def as_typed(definition: Definition) -> Result:
    """A generator or a plain function, as a formula. In several variables it is not closed."""
    if len(definition.arguments) == 1 and definition.size in (None, 1):
        scalar = as_scalar(definition)

        def work(cell: Cell, trace: Trace) -> Written:
            reader = read if scalar.kind is Kind.PLAIN else read_convex
            return written(reader(scalar, cell, trace), oo, ambient(scalar))

        result = derive((scalar,), scalar, work)
        return result if scalar is definition else replace(result, inputs=(definition,))
    formula = Formula(definition, Cases(definition.body, And(definition.domain, definition.real), oo))
    if definition.kind is Kind.PLAIN:
        return Result(Status.PROVED, (definition,), formula=formula)
    from symfdiv.convex.vector.convexity import shape_steps

    def check(cell: Cell, trace: Trace) -> bool:
        trace.steps += shape_steps(definition, cell)
        return True

    return analyse((definition,), check).result(formula=formula)


_OTHER_PRIOR = (
    "A generator stands for one entropy, whose information is its divergence under the uniform prior only. To compare"
    " it with what a loss induces under this prior, take the loss's divergence with this prior first."
)


@dataclass(frozen=True)
class Sides:
    results: tuple[Result, ...]
    prior: Point | None

    @staticmethod
    def of(definitions: tuple[Definition, ...], prior: Point | None) -> "Sides":
        kinds = {definition.kind for definition in definitions}
        typed = kinds in ({Kind.PLAIN}, {Kind.GENERATOR}) and 0 not in (prior or ())
        return Sides.derived(as_typed if typed else entropy_of, definitions, prior)

    @staticmethod
    def derived(
        how: Callable[[Definition], Result], definitions: tuple[Definition, ...], prior: Point | None
    ) -> "Sides":
        """Each formula is derived alone, so it may have taken the name of a parameter of the other or of the prior."""
        parameters = Tuple(*(prior or ())).free_symbols.union(*(definition.parameters for definition in definitions))

        def renamed(result: Result) -> Result:
            formula = result.formula
            if formula is None or not (names := new_names(formula.shown, parameters, formula.total)):
                return result
            return replace(result, formula=Formula(with_names(formula.shown, names), formula.total.xreplace(names)))

        return Sides(tuple(renamed(how(definition)) for definition in definitions), prior)

    @property
    def formulas(self) -> list[Formula]:
        return [result.formula for result in self.results if result.formula]

    @property
    def inputs(self) -> tuple[Definition, ...]:
        return tuple(result.inputs[0] for result in self.results)

    @property
    def kind(self) -> Kind:
        return self.formulas[0].shown.kind

    @property
    def assumptions(self) -> Condition:
        return And(*(formula.shown.assumptions for formula in self.formulas))

    @property
    def parameters(self) -> list[Symbol]:
        definitions = (*self.inputs, *(formula.shown for formula in self.formulas))
        return sorted({symbol for definition in definitions for symbol in definition.parameters}, key=str)

    def given(self, values: Mapping[Symbol, Expr]) -> "Sides":
        """The same formulas with values put in."""
        results = (
            replace(
                result,
                inputs=(result.inputs[0].given(values),),
                formula=Formula(formula.shown.given(values), substitute(formula.total, values)),
            )
            for result, formula in zip(self.results, self.formulas, strict=True)
        )
        return Sides(tuple(results), self.prior)

    def analyse(self, work: Callable[[Cell, Trace], object]) -> Analysis:
        return analyse(tuple(replace(d, assumptions=self.assumptions) for d in self.inputs), work)

    @property
    def face(self) -> list[int]:
        """The classes that the prior gives weight."""
        return [y for y in range(int(length(self.inputs[0]))) if self.prior is None or self.prior[y] != 0]

    def spread(self, entries: Point) -> Point:
        """From the face to all classes."""
        known = dict(zip(self.face, entries, strict=True))
        return tuple(known.get(y, S.Zero) for y in range(int(length(self.inputs[0]))))

    @cached_property
    def pair(self) -> Pair:
        shown, size = self.formulas[0].shown, int(length(self.inputs[0])) - (self.kind is Kind.GENERATOR)
        if (len(self.face) if self.kind is Kind.ENTROPY else size) > MAX_WRITTEN_CLASSES:
            raise Undecided(
                f"no proof for every k was found, and at most {MAX_WRITTEN_CLASSES} classes are written out"
            )
        x = fresh(f"{shown.variable} x z", self.parameters)
        variables = entries = (x,) if size == 1 else coordinates(x, size)
        if self.kind is Kind.ENTROPY and len(self.face) == size == 2:
            variables, entries = (x, fresh("q", [x, *self.parameters])), (x, 1 - x)
        elif self.kind is Kind.ENTROPY:
            variables = tuple(variables[y] for y in self.face)
            entries = self.spread(variables)
        functions = tuple(_at(formula, entries) for formula in self.formulas)
        convex = self.kind is not Kind.PLAIN and all(result.status is Status.PROVED for result in self.results)
        is_closed = self.kind is Kind.ENTROPY or size == 1
        return Pair(functions, variables, self.kind, convex, is_closed, is_closed or self.are_regular)

    @cached_property
    def are_regular(self) -> bool:
        """Whether the values inside each domain settle the rest. A plain function may have a stray point or a dip."""
        if self.kind is not Kind.PLAIN:
            return True
        from symfdiv.convex.vector.convexity import is_regular

        with suppress(Undecided):
            cases = self.analyse(lambda cell, _: all(is_regular(definition, cell) for definition in self.inputs)).cases
            return all(leaf.outcome for leaf in cases)
        return False

    @property
    def steps(self) -> list[Step]:
        steps: list[Step] = []
        for ordinal, result in zip(ORDINALS, self.results, strict=True):
            own = [item for item in result.steps if item.rule != "convexity" or item.status is Status.PROVED]
            steps += [step(f"the {ordinal}", "Take {}.", result.inputs[0]), *own] if own else []
        return steps

    @property
    def notes(self) -> list[Sentence]:
        notes = list(dict.fromkeys(note for result in self.results for note in result.notes))
        for n, (ordinal, source, formula) in enumerate(zip(ORDINALS, self.inputs, self.formulas, strict=True), 1):
            if formula.shown.kind is Kind.ENTROPY and source.kind is not Kind.ENTROPY:
                notes.append(say("The entropy of the {} is {}.", ordinal, replace(formula.shown, name=f"H_{n}")))
            if source.kind in LOSSES and _is_unbounded(formula):
                notes.append(say("The {} loss is not bounded below, which Duchi, Khosravi and Ruan assume.", ordinal))
        if len(set(self.prior or ())) > 1 and any(source.kind is Kind.GENERATOR for source in self.inputs):
            notes.append(say(_OTHER_PRIOR))
        return notes


def _at(formula: Formula, entries: Point) -> Expr:
    scalars, vectors, rest = {}, {}, entries
    for argument in formula.shown.arguments:
        if argument.size is None:
            scalars[argument.symbol], rest = rest[0], rest[1:]
        else:
            vectors[argument.symbol], rest = rest[: int(argument.size)], rest[int(argument.size) :]
    return write_out(substitute(formula.total, scalars), vectors)


def _is_unbounded(formula: Formula) -> bool:
    """A loss is unbounded below exactly when its entropy is -oo at a vertex. One setting that shows it is enough."""
    shown = formula.shown
    if not formula.total.has(oo, -oo) or formula.total.has(Optimum):
        return False
    size = int(substitute(shown.classes, {K: Integer(max(3, shown.least_size))}))
    fixed = {} if shown.size is None else {K: Integer(size)}
    tree = by_cases(lambda cell: cell.holds(substitute(shown.assumptions, fixed)), shown.parameters)
    vertices = [tuple(S(int(y == n)) for y in range(size)) for n in range(size)]
    settings = [{**leaf.cell.sample(1), **fixed} for leaf in leaves(tree) if leaf.outcome]
    places = (setting | {shown.variable: at if shown.size else at[0]} for setting in settings for at in vertices)
    return any(holds_at(Equal(formula.total, -oo), place) for place in places)
