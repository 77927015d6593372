"""From an optimisation problem with no parameters to a convex program in as few free variables as possible."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sympy import Add, Basic, Expr, Matrix, Rational, S, Symbol, Tuple, log, oo

from symfdiv.convex.reading import EmptyDomain
from symfdiv.convex.vector.convexity import is_proved_convex, may_jump
from symfdiv.convex.vector.linear import affine_form, dot, summands
from symfdiv.convex.vector.optimiser import MULTIPLIER
from symfdiv.convex.vector.problem import flattened, scalar_profile
from symfdiv.exact import identity
from symfdiv.exact.arithmetic import Imprecise, NotReal, Value
from symfdiv.exact.balls import Scope
from symfdiv.exact.cells import Cell
from symfdiv.exact.region import EVERYWHERE, is_infinite, symbols_of
from symfdiv.exact.signs import possible_signs
from symfdiv.model.conditions import TRUE, And, AtMost, Comparison, Condition, Equal, Unequal
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.nodes import Cases, Entry, Infimum, Node, Root, SumOver
from symfdiv.model.sentence import say
from symfdiv.model.terms import coordinates, gather, substitute, write_out

MAX_VARIABLES = 200
_MODULUS = Rational(1, 2**12)


@dataclass(frozen=True)
class Program:
    """Minimise the objective where no constraint is positive. All are convex."""

    variables: tuple[Symbol, ...]
    objective: Expr
    constraints: tuple[Expr, ...]
    solved: dict[Symbol, Expr]
    """The coordinates that are not free, in terms of those that are."""
    on_simplex: bool
    entries: tuple[Symbol, ...]
    """All the coordinates, in order."""

    def value(self, function: Expr, point: Sequence[Value]) -> Value:
        scope = Scope(dict(zip(self.variables, point, strict=True)))
        scope.values |= {symbol: scope(value) for symbol, value in self.solved.items()}
        return scope(function)

    def coordinates(self, point: Sequence[Value]) -> list[Value]:
        return [self.value(symbol, point) for symbol in self.entries]

    def is_within(self, reach: int) -> bool:
        """Whether a constraint keeps each variable from passing this size, on either side."""
        walls = set()
        for *slopes, offset in filter(None, (affine_form(gap, self.variables) for gap in self.constraints)):
            moving = [(n, slope) for n, slope in enumerate(slopes) if slope]
            if len(moving) == 1 and (edge := offset / moving[0][1]).is_Rational and abs(edge) <= reach:
                walls.add((moving[0][0], bool(moving[0][1] > 0)))
        return len(walls) == 2 * len(self.variables)

    @property
    def is_whole_simplex(self) -> bool:
        return self.on_simplex and len(self.solved) == 1 and set(self.constraints) == {-x for x in self.entries}


def minimand(node: Basic) -> tuple[tuple[Symbol, ...], Expr, Condition]:
    """The problem as an infimum in scalars: its variables, objective and domain."""
    x, body, condition, size = node.args
    if size > MAX_VARIABLES:
        raise Undecided(f"an optimisation problem has values for at most {MAX_VARIABLES} variables")
    variables = coordinates(x, int(size)) if size else (x,)
    whole = Tuple(body if isinstance(node, Infimum) else -body, condition)
    objective, domain = write_out(whole, {x: variables} if size else {})
    return variables, objective, domain


def program_of(node: Basic, may_recede: bool = True) -> Program:
    """A coordinate that recedes to infinity keeps the least value, but not the points that attain it."""
    variables, objective, domain = minimand(node)
    _require_convex(node, objective)
    equalities, gaps = _constraints(node, variables, domain)
    sums_to_one = any(form in ([*[side] * len(variables), -side] for side in (1, -1)) for form in equalities)
    on_simplex = sums_to_one and all(-variable in gaps for variable in variables)
    for guard in dict.fromkeys(_guards(objective)):
        is_needed = not on_simplex and not guard.has(Node) and -1 in possible_signs(-guard, EVERYWHERE)
        if affine_form(guard, variables) or (is_needed and _is_convex_in(node, guard)):
            gaps.append(guard)
    gaps = sorted(dict.fromkeys(gaps), key=lambda gap: not affine_form(gap, variables))
    solved = _eliminated(equalities, variables) if equalities else {}
    if not equalities and not gaps:
        solved = _receding(objective, variables) if may_recede else {}
        rest = [variable for variable in variables if variable not in solved]
        if rest and _is_constant(substitute(objective, dict.fromkeys(variables, rest[0])), rest[0]):
            solved[rest[0]] = -Add(*rest[1:])  # on a line of equal values, this is the point of least norm
    free = tuple(variable for variable in variables if variable not in solved)
    return Program(free, objective, tuple(gaps), solved, on_simplex, variables)


def _require_convex(node: Basic, objective: Expr) -> None:
    x, body, condition, size = node.args
    if size and may_jump(Definition(Kind.PLAIN, "g", (Argument(x, size),), body, domain=condition), Cell()):
        raise Undecided("the objective may jump, so no dual bound is certain")
    if x == MULTIPLIER:
        return
    spellings = (body if isinstance(node, Infimum) else -body, gather(objective, x, int(size)))
    if not any(_is_convex(spelling, condition, x, size) for spelling in spellings):
        raise Undecided("the objective is not proved convex, so no dual bound is certain")


def _constraints(node: Basic, variables: tuple[Symbol, ...], domain: Condition) -> tuple[list[list[Expr]], list[Expr]]:
    """The affine forms that must be 0, and the convex functions that must not be positive."""
    equalities, gaps = [], []
    for part in flattened(domain):
        if not isinstance(part, Comparison):
            raise Undecided(say("cannot optimise under the condition {}", part))
        gap = (part.lhs - part.rhs) * (-1 if part.holds_for(1) else 1)
        form = affine_form(gap, variables)
        if isinstance(part, Equal) and form is not None:
            equalities.append(form)
        elif not isinstance(part, Equal | Unequal) and (form is not None or _is_convex_in(node, gap)):
            gaps.append(gap)
        elif not isinstance(part, Unequal):
            raise Undecided(say("the condition {} is not proved convex", part))
    return equalities, gaps


def strong_convexity(node: Basic) -> Rational | None:
    """A c > 0 for which the objective stays convex when c |x|^2 is taken from one of its sums, if one is proved."""
    x, body, condition, size = node.args
    terms = summands(body if isinstance(node, Infimum) else -body, x)
    for term in terms:
        weight, total = term.as_independent(x, as_Add=False)
        if isinstance(total, SumOver) and total.args[2:] == (TRUE, size):
            i = total.variable
            flatter = SumOver(i, weight * total.body - _MODULUS * Entry(x, i) ** 2, TRUE, size)
            is_curved = x in symbols_of(total.body / Entry(x, i))
            if is_curved and _is_convex(Add(*terms) - term + flatter, condition, x, size):
                return _MODULUS
    return None


def _is_convex_in(node: Basic, scalar: Expr) -> bool:
    """Whether a function of the problem's coordinates is convex wherever it is real."""
    x, size = node.args[0], node.args[3]
    return _is_convex(gather(scalar, x, int(size)), TRUE, x, size)


def _is_convex(body: Expr, domain: Condition, x: Symbol, size: Expr) -> bool:
    if not size:  # a scalar
        (body, domain), size = substitute(Tuple(body, domain), {x: Entry(x, 1)}), S.One
    return is_proved_convex(Definition(Kind.PLAIN, "g", (Argument(x, size),), body, domain=domain), Cell())


def _guards(term: Basic) -> Iterator[Expr]:
    """What must not be positive for the term to be real, from the inside out."""
    if isinstance(term, Cases | Root):
        return
    for arg in term.args:
        yield from _guards(arg)
    if (isinstance(term, log) or (term.is_Pow and not term.exp.is_Integer)) and symbols_of(term.args[0]):
        yield -term.args[0]


def _eliminated(equalities: list[list[Expr]], variables: tuple[Symbol, ...]) -> dict[Symbol, Expr]:
    rows, pivots = Matrix(equalities).rref()
    if len(variables) in pivots:
        raise Undecided("the conditions contradict each other")
    terms = (*variables, S.One)
    return {variables[p]: variables[p] - dot(list(rows.row(n)), terms) for n, p in enumerate(pivots)}


def _receding(objective: Expr, variables: tuple[Symbol, ...]) -> dict[Symbol, Expr]:
    """Values that lose nothing. A convex function that is bounded above on one ray never rises along its direction."""
    found: dict[Symbol, Expr] = {}
    for variable in variables:
        for end in (-oo, oo):
            point = {**dict.fromkeys(variables, S.One), **found, variable: end}
            if variable not in found and not objective.has(Cases) and _is_finite(objective, point):
                found[variable] = end
    return found


def _is_finite(objective: Expr, point: dict[Symbol, Expr]) -> bool:
    constants = Scope({})
    try:
        return type(Scope({symbol: constants(value) for symbol, value in point.items()})(objective)) is not float
    except (NotReal, Imprecise):
        return False


def _is_constant(line: Expr, s: Symbol) -> bool:
    try:
        profile = scalar_profile(line, TRUE, s, EVERYWHERE)
        level = profile.at(S.Zero)
        pieces = zip(profile.pieces, profile.gaps, strict=True)
        return not is_infinite(level) and all(identity.is_equal(piece, level, gap) for piece, gap in pieces)
    except (Undecided, EmptyDomain):
        return False


def falls_for_ever(program: Program, start: Sequence[Expr], direction: Sequence[Expr]) -> bool:
    """Whether the objective tends to -oo along a feasible ray."""
    s = Symbol("@")
    ray = {variable: a + s * b for variable, a, b in zip(program.variables, start, direction, strict=True)}
    ray |= {symbol: substitute(value, ray) for symbol, value in program.solved.items()}
    line, feasible = substitute(Tuple(program.objective, And(*(AtMost(gap, 0) for gap in program.constraints))), ray)
    try:
        profile = scalar_profile(line, feasible, s, EVERYWHERE)
        return profile.limit(len(profile.knots), 1) is -oo
    except (Undecided, EmptyDomain, BadInput):
        return False
