"""L(a, y) = -a_y + (-H)*(a) for many classes (Duchi, Khosravi and Ruan, Prop. 3.3), and the p that attains it."""

from dataclasses import replace

from sympy import Basic, Expr, Integer, S, Symbol, oo

from symfdiv.convex.vector.problem import Conjugate, plus
from symfdiv.convex.vector.setting import names_of, on_cell
from symfdiv.convex.writing import Written
from symfdiv.exact.cells import Cell
from symfdiv.exact.indexed.entries import by_index
from symfdiv.exact.indexed.normal import bound_as
from symfdiv.exact.region import symbols_of
from symfdiv.exact.tidying import tidy
from symfdiv.model.conditions import TRUE, And
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.limits import MAX_WRITTEN_CLASSES
from symfdiv.model.nodes import (
    Entry,
    ForAll,
    Infimum,
    K,
    Max,
    MaxOver,
    Min,
    MinOver,
    ProdOver,
    Reduction,
    Root,
    SumOver,
)
from symfdiv.model.result import Formula, Result, step
from symfdiv.model.terms import fresh, rebuild, substitute, unname, write_out
from symfdiv.theory.binary.entropy import LOSSES
from symfdiv.theory.derivation import NoResult, Trace
from symfdiv.theory.multiclass.calculus import Finish, best_entry, from_conjugate
from symfdiv.theory.multiclass.chaining import continued
from symfdiv.theory.multiclass.entropy import entropy_of
from symfdiv.theory.multiclass.risks.problem import Problem
from symfdiv.theory.multiclass.risks.search import solutions


def loss(definition: Definition, shift: bool) -> Result:
    found, entropy = _entropy(definition)
    a, y = _names(entropy, "a theta", "y c")

    def finish(conjugate: Conjugate, cell: Cell, trace: Trace) -> Written:
        text = "The loss is that conjugate minus {}. It is convex, and its entropy is H."
        trace.step("entropy to loss", text, Entry(a, y))
        offset = _at_vertex(entropy, y, cell) if shift else S.Zero
        if shift:
            trace.step("shift", "H is {} at the vertex of label {}. Subtracting that makes each infimum 0.", offset, y)
        return plus(conjugate.value, -Entry(a, y) - offset)

    return _through(
        found, entropy, entropy.shown.head(Kind.LOSS, "L", Argument(a, entropy.shown.size), label=y), finish
    )


def predict(definition: Definition) -> Result:
    found, entropy = _entropy(definition)
    a, i = _names(entropy, "a theta", "i j")
    head = entropy.shown.head(Kind.PLAIN, entropy.shown.variable.name, Argument(a, entropy.shown.size), label=i)
    return _through(found, entropy, head, best_entry(entropy.shown, entropy.total, a, i, "prediction"), i)


def _names(entropy: Formula, *options: str) -> list[Symbol]:
    """The scores stand beside the entropy's own argument, which may be called a too."""
    return [fresh(names, names_of(entropy.shown)) for names in options]


def _entropy(definition: Definition) -> tuple[Result, Formula]:
    found = entropy_of(definition)
    if found.formula is None:
        raise Undecided(found.verdict or "the entropy was not found")
    return found, found.formula


def _through(found: Result, entropy: Formula, head: Definition, finish: Finish, index: Symbol | None = None) -> Result:
    """The conjugate's result, after the entropy's own derivation."""
    opening = step("conjugate", "We take the conjugate of minus the entropy on the simplex, at {}.", head.variable)
    typed = found.inputs[0]

    def known(cell: Cell) -> Conjugate | None:
        if (body := on_cell(entropy.shown, cell).body) is -oo:
            raise NoResult("the entropy is -oo everywhere, so it has no loss")
        if typed.kind not in LOSSES or not body.has(Root):
            return None
        solution = next(solutions(Problem.of(typed, entropy.shown.variable, cell)), None)
        return solution.conjugate(head.variable, index) if solution else None

    result = from_conjugate(entropy.shown, head, finish, index, known)
    return continued(found, replace(result, steps=(opening, *result.steps)))


def _at_vertex(entropy: Formula, y: Symbol, cell: Cell) -> Expr:
    """H(e_y)."""
    p, size, total = entropy.shown.variable, S(entropy.shown.size), unname(entropy.total)
    if isinstance(total, Infimum) and isinstance(risk := total.args[1], SumOver):  # the least loss at that label
        least = substitute(risk.body / Entry(p, risk.variable), {risk.variable: y})
        if p not in symbols_of(least):
            return bound_as(Infimum(total.variable, least, *total.args[2:]), fresh("b r", total.atoms(Symbol) | {y}))
    count = int(size) if size.is_Integer and size <= MAX_WRITTEN_CLASSES else None
    symmetric = _by_symmetry(total, p, size)
    if p not in symbols_of(symmetric) and not symmetric.has(Reduction, ForAll):
        region = cell.region if size.is_Integer else cell.region.within(K, S.One, oo)
        values = [tidy(cell.within(region).smooth(symmetric), region)]
    elif count:
        vertices = (tuple(Integer(m == n) for m in range(count)) for n in range(count))
        values = [tidy(cell.smooth(write_out(total, {p: vertex})), cell.region) for vertex in vertices]
    else:
        raise Undecided("the entropy has no formula at the vertices of the simplex for every k")
    if -oo in values:
        raise BadInput("the loss cannot be shifted to have infimum 0: the entropy is -oo at a vertex of the simplex")
    return by_index(y, values)


def _by_symmetry(term: Basic, p: Symbol, size: Expr) -> Basic:
    """At a vertex, a reduction that treats all entries alike sees one 1, and otherwise zeros."""
    term = rebuild(term, lambda arg: _by_symmetry(arg, p, size))
    if not isinstance(term, Reduction | ForAll) or (isinstance(term, Reduction) and term.condition != TRUE):
        return term
    one, zero = (substitute(term.args[1], {Entry(p, term.args[0]): value}) for value in (S.One, S.Zero))
    if term.args[0] in symbols_of(one) | symbols_of(zero) or term.args[-1] != size:
        return term
    if isinstance(term, SumOver | ProdOver):
        return one + (size - 1) * zero if isinstance(term, SumOver) else one * (zero ** (size - 1) if zero else zero)
    return {MaxOver: Max, MinOver: Min, ForAll: And}[type(term)](one, zero)
