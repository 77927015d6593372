"""`where alpha -> 1` for a function of a vector, of any length: the pointwise limit of the definition."""

from dataclasses import replace

from sympy import Expr, S, Symbol

from symfdiv.convex.trees import as_cases
from symfdiv.convex.vector.convexity import is_proved_convex
from symfdiv.convex.vector.setting import Setting, on_cell
from symfdiv.exact.cells import Cell
from symfdiv.exact.indexed import Space, gradient, is_zero, tidy
from symfdiv.exact.indexed.entries import with_entries
from symfdiv.exact.indexed.jumps import tests
from symfdiv.exact.indexed.space import LINE
from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import TRUE, And, Condition, conjuncts
from symfdiv.model.definition import Definition, Kind, Limit
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.nodes import Entry, SumOver
from symfdiv.model.sentence import Sentence, say
from symfdiv.model.terms import fresh, substitute
from symfdiv.theory.binary.entropy import LOSSES
from symfdiv.theory.derivation import Trace, analyse
from symfdiv.theory.multiclass.limit.approach import Approach
from symfdiv.theory.multiclass.limit.continuity import holds_eventually, value_at_point
from symfdiv.theory.multiclass.limit.expansion import Expansion


def limit_of(definition: Definition, limit: Limit) -> tuple[Definition, tuple[Sentence, ...]]:
    """The limiting definition, and what has to be said about it."""
    alpha = limit.parameter
    if alpha in symbols_of(definition.domain):
        raise Undecided(say("the domain depends on {}, so the limit is not taken", alpha))
    real, assumptions = (_without(alpha, part) for part in (definition.real, definition.assumptions))
    head = replace(definition, real=real, assumptions=assumptions, limit=None)

    def work(cell: Cell, trace: Trace) -> Expr:
        trace.note("The limit of the definition as {} tends to {} was taken first.", alpha, limit.point)
        function = on_cell(head, cell)
        setting = Setting.of(function, cell).given(function.domain, function.real)
        each = Approach.each(replace(limit, point=cell.smooth(limit.point)))
        approaches = [approach for approach in each if _is_open(approach, definition, setting, cell)]
        found = [_limit(function, approach, setting) for approach in approaches]
        if definition.kind is Kind.GENERATOR and None in found:
            function = replace(function, body=function.body - _tangent(function))
            found = [_limit(function, approach, setting) for approach in approaches]
            trace.note(
                "The generator diverges by an affine term that is 0 at 1, which changes no divergence, and loses it."
            )
        if not found or any(value is None or not is_zero(value - found[0], setting.space) for value in found):
            hint = "say from which side, as in `-> 0+`" if len(found) > 1 and set(found) != {None} else None
            raise BadInput(
                say("{} has no finite limit as {} tends to {}", definition.name, alpha, limit.point), hint=hint
            )
        # Tidying drops a case that only the boundary meets.
        return found[0] if any(map(setting.moves, tests(found[0]))) else tidy(found[0], setting.space)

    analysis = analyse((head.given({alpha: definition.variable}),), work)
    return replace(head, body=as_cases(analysis.tree, lambda leaf: leaf.outcome)), analysis.notes


def _without(symbol: Symbol, condition: Condition) -> Condition:
    return And(*(part for part in conjuncts(condition) if symbol not in symbols_of(part)))


def _is_open(approach: Approach, definition: Definition, setting: Setting, cell: Cell) -> bool:
    """Whether the parameter may lie on that side. There, its value must not narrow the domain."""
    real = [part for part in conjuncts(definition.real) if approach.parameter in symbols_of(part)]
    fixed = [part for part in real if symbols_of(part) <= set(definition.parameters)]
    if not approach.eventually(And(definition.assumptions, *fixed), cell):
        return False
    if not holds_eventually(substitute(And(*(p for p in real if p not in fixed)), cell.values), approach, setting):
        raise Undecided(say("the domain depends on {}, so the limit is not taken", approach.parameter))
    return True


def _limit(function: Definition, approach: Approach, setting: Setting) -> Expr | None:
    """None if it is infinite."""
    if (value := value_at_point(function.body, approach, setting)) is not None:
        return value
    return Expansion(approach, setting, _boundary_counts(function, approach, setting.space)).limit(function.body)


def _boundary_counts(function: Definition, approach: Approach, space: Space) -> bool:
    """A loss keeps its values on the boundary. A limit of convex functions is convex, and so is closed there."""
    vector = space.vectors[0]
    if (vector.lo, vector.hi) == LINE and not space.entries:
        return False
    if function.kind is Kind.PLAIN:
        return not is_proved_convex(function, Cell(approach.near(space.region)))
    return function.kind in LOSSES


def _tangent(generator: Definition) -> Expr:
    u, i = generator.variable, fresh("i j l", generator.body.atoms(Symbol))
    slope = with_entries(gradient(generator.body, u, i, Space.ambient(generator)), u, lambda entry: S.One)
    return SumOver(i, slope * (Entry(u, i) - 1), TRUE, generator.size)
