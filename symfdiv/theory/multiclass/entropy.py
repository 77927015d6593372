"""The entropy of a definition with a vector argument, of any kind."""

from sympy import S, Symbol

from symfdiv.convex.writing import Written
from symfdiv.exact.cells import Cell
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import Undecided
from symfdiv.model.result import Result
from symfdiv.theory.binary.maps import probability
from symfdiv.theory.derivation import Trace, derive
from symfdiv.theory.multiclass.closure import Closure


def entropy_of(definition: Definition, joint: bool = False) -> Result:
    """`joint` is the convention by which a generator is read."""
    if definition.kind is Kind.GENERATOR:
        from symfdiv.theory.multiclass import generators

        return generators.entropy_of(definition, joint)
    if definition.kind not in (Kind.ENTROPY, Kind.REGULARISER):
        raise Undecided("no rule for three or more classes applies")
    p = probability(definition)

    def typed(cell: Cell, trace: Trace) -> Written:
        from symfdiv.convex.vector.convexity import shape_steps

        trace.steps += shape_steps(definition, cell)
        body = definition.body if definition.kind is Kind.ENTROPY else -definition.body
        closure = Closure(p, definition.size, Cell(cell.region, cell.values, typed=True))
        return closure.written(body, definition.domain, definition.real)

    return derive((definition,), head_of(definition, p), typed)


def head_of(definition: Definition, p: Symbol) -> Definition:
    argument = Argument(p, definition.size, probability=True)
    sizes = {"classes": definition.classes, "least_size": definition.least_size, "size_name": definition.size_name}
    return Definition(Kind.ENTROPY, "H", (argument,), S.Zero, **sizes)
