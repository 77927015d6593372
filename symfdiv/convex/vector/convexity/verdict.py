"""Whether a function of a vector is convex, or an entropy concave: a proof, three points against it, or a caveat."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import groupby

from sympy import Add, Basic, Expr, Integer, S, Symbol

from symfdiv.convex import convexity, polyhedral
from symfdiv.convex.reading import EmptyDomain, profile_of
from symfdiv.convex.vector.closure import without_indicator, without_limits
from symfdiv.convex.vector.convexity.search import search
from symfdiv.convex.vector.curvature import has_convex_hessian, shaped
from symfdiv.convex.vector.domains import convex_domain, has_inner_point, natural_domain, weak_form
from symfdiv.convex.vector.linear import as_quadratic
from symfdiv.convex.vector.setting import Setting, on_cell
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell, by_cases, leaves
from symfdiv.exact.digits import decimals
from symfdiv.exact.indexed import Space, normalised, tidy
from symfdiv.exact.indexed.jumps import is_continuous, tests, within, zero_powers
from symfdiv.exact.region import Region, Split, symbols_of
from symfdiv.model.conditions import (
    And,
    AtLeast,
    AtMost,
    Condition,
    Equal,
    Greater,
    Less,
    conjuncts,
)
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.limits import MAX_WRITTEN_CLASSES
from symfdiv.model.nodes import ForAll, K, Optimum, Reduction
from symfdiv.model.result import Point, Step, step
from symfdiv.model.sentence import Sentence, say
from symfdiv.model.status import Status
from symfdiv.model.terms import coordinates, substitute, write_out

_RULE = "convexity"
_MAX_CURVED = 2
"""Free variables in a Hessian that is not constant."""
_SEARCHES = ((0, 60), (1, 120), (2, 60), (4, 40), (10, 20), (40, 10), (200, 10))
"""For a symbolic k: how far above its least value, and how many points."""
_MAX_DOUBLE, _MAX_LISTED = 10, 12


def shape_steps(definition: Definition, cell: Cell) -> list[Step]:
    """The steps for all the parameters in the cell. Raises `BadInput` with points if the shape is wrong."""
    return list(_steps(definition, cell.region, tuple(cell.values.items())))


def may_jump(definition: Definition, cell: Cell) -> bool:
    """`shape_steps` speaks of the inside of the domain. On the boundary, a function that jumps may be lower."""
    setting = Setting.of(definition, cell)
    body = without_limits(definition.body, setting.given(definition.domain)) if tests(definition.body) else S.Zero
    return any(map(setting.moves, zero_powers(definition.body))) or not is_continuous(body, setting.space)


def is_regular(definition: Definition, cell: Cell) -> bool:
    """True is a proof that it is continuous on a convex domain, so that its values inside settle those on the edge."""
    function = without_indicator(on_cell(definition, cell))
    setting = Setting.of(function, cell)
    is_solid = convex_domain(natural_domain(function, setting), setting) is not None
    return is_solid and not may_jump(function, cell)


def is_proved_convex(definition: Definition, cell: Cell) -> bool:
    try:
        return not may_jump(definition, cell) and all(
            step.status is Status.PROVED for step in shape_steps(definition, cell)
        )
    except (BadInput, Undecided):
        return False


@lru_cache(maxsize=200)
def _steps(definition: Definition, region: Region, values: tuple[tuple[Symbol, Expr], ...]) -> tuple[Step, ...]:
    free = [symbol for symbol in definition.parameters if symbol not in dict(values)]
    tree = by_cases(lambda part: _on_cell(definition, part), free, Cell(region, dict(values)))
    return tuple(dict.fromkeys(found for leaf in leaves(tree) for found in leaf.outcome))


def _on_cell(typed: Definition, cell: Cell) -> tuple[Step, ...]:
    definition = without_indicator(on_cell(typed, cell))
    setting = Setting.of(definition, cell)
    fixed = [part for part in conjuncts(And(definition.domain, definition.real)) if not setting.moves(part)]
    if not cell.holds(
        And(typed.assumptions, *(part for part in fixed if K not in symbols_of(part) and not part.has(ForAll)))
    ):
        return ()
    sense, word = (-1, "concave") if definition.kind is Kind.ENTROPY else (1, "convex")
    on_domain = convex_domain(And(definition.domain, definition.real), setting)
    if on_domain and tests(definition.body) and has_inner_point(on_domain):
        definition = replace(definition, body=within(definition.body, on_domain.space))
    if on_domain and definition.label is not None:
        on_domain = on_domain.under(ForAll(definition.label, Greater(definition.label, 0), definition.length))
    for body in _spellings(definition, setting) if on_domain else ():
        if on_domain and (reasons := shaped(body, sense, on_domain)) is not None:
            why = "; ".join(reasons) or "it is affine"
            return (step(_RULE, "{} is {} on its convex domain, part by part: {}.", typed.name, word, why),)
    is_written = definition.length.is_Integer and definition.length <= MAX_WRITTEN_CLASSES and definition.label is None
    if is_written and (steps := _piecewise_linear(definition, sense, cell)):
        return steps
    tried, largest = _refute(definition, sense, cell)
    if is_written and (reason := _in_scalars(definition, sense, cell, on_domain is not None)):
        return (step(_RULE, "{} is {}: {}.", typed.name, word, reason),)
    if not tried:
        raise Undecided(say("found no points in the domain of {} at which to test whether it is {}", typed.name, word))
    reach = say(" with {}", AtMost(K, largest)) if K in symbols_of(definition.length) else ""
    sentence = say("{} is {} along {} sampled chords{}, but there is no proof.", typed.name, word, str(tried), reach)
    return (Step(_RULE, sentence, Status.NUMERICAL),)


def _spellings(definition: Definition, setting: Setting) -> Iterator[Expr]:
    yield definition.body
    if definition.body.has(Optimum):
        return
    space = Space.of(definition, Cell(setting.space.region))
    yield (expanded := normalised(definition.body, space))
    yield tidy(expanded, space)
    if definition.length.is_Integer and definition.length <= MAX_WRITTEN_CLASSES and definition.label is None:
        yield write_out(definition.body, {})


def _scalars(definition: Definition) -> tuple[tuple[Symbol, ...], Point, list[Basic]]:
    """Free scalar variables; the entries in terms of them; and the body, the domain and the real set, written out."""
    vector = Space.of(definition).vectors[0]
    free = entries = coordinates(definition.variable, int(definition.length))
    if vector.total is not None:
        free = free[:-1]
        entries = (*free, vector.total - Add(*free))
    positive = And(*(AtLeast(entry, 0) for entry in entries if Space.ambient(definition).vectors[0].lo == 0))
    parts = definition.body, And(positive, definition.domain), definition.real
    return free, entries, [write_out(part, {definition.variable: entries}) for part in parts]


def _piecewise_linear(definition: Definition, sense: int, cell: Cell) -> tuple[Step, ...]:
    x = coordinates(definition.variable, int(definition.length))
    ambient = Space.ambient(definition).vectors[0]
    inside = polyhedral.simplex(x) if ambient.total else And(*(AtLeast(entry, 0) for entry in x if ambient.lo == 0))
    body, domain = (write_out(part, {definition.variable: x}) for part in (definition.body, definition.domain))
    try:
        finding = polyhedral.convexity(sense * body, x, And(inside, domain))
    except Undecided:
        return ()
    if finding is not None and not finding.holds:
        (start, end, middle), (left, right, centre) = finding.points, finding.values
        values = [str(sense * value) for value in (left, centre, right)]
        raise _refusal(definition, (start, middle, end), values, dict(cell.values))
    return finding.steps if finding else ()


def _in_scalars(definition: Definition, sense: int, cell: Cell, is_convex_set: bool) -> str | None:
    free, entries, (body, domain, real) = _scalars(definition)
    try:
        if len(free) == 1:
            line = Definition(Kind.PLAIN, definition.name, (Argument(free[0]),), sense * body, domain=domain, real=real)
            if (bulge := convexity.bulge(profile_of(line, Cell(cell.region)))) is None:
                return "it has one free variable, and its slope is monotone"
            setting = dict(bulge.setting)
            points = tuple(tuple(substitute(entry, {free[0]: t, **setting}) for entry in entries) for t in bulge.points)
            raise _refusal(definition, points, [decimals(sense * value, {}, 10)[0] for value in bulge.values], setting)
        is_quadratic = as_quadratic(body, free) is not None
        if is_convex_set and (is_quadratic or len(free) <= _MAX_CURVED):
            inside = And() if is_quadratic else And(*map(_strict, conjuncts(And(domain, real))))
            if (is_quadratic or not inside.has(Equal)) and has_convex_hessian(
                sense * body, dict.fromkeys(free, 0), inside, cell.region
            ):
                return "along its convex domain, its Hessian is semidefinite"
    except Split as split:
        if split.symbol in definition.parameters:
            raise
    except (Undecided, NotReal, EmptyDomain):
        pass
    return None


def _strict(condition: Condition) -> Condition:
    strict: dict[type, type] = {AtLeast: Greater, AtMost: Less}
    return strict.get(type(condition), type(condition))(*condition.args)


def _refute(definition: Definition, sense: int, cell: Cell) -> tuple[int, int]:
    """How many chords passed, and the largest value that a symbolic k was given."""
    symbolic = K in symbols_of(definition.length)
    sizes = list(_SEARCHES) if symbolic else [(0, 200 if definition.length <= 20 else 10)]
    if _has_double_sum(definition.body):  # each value costs k^2
        sizes = [(extra, count // max(1, extra)) for extra, count in sizes if extra <= _MAX_DOUBLE]
    if definition.body.has(Optimum) or len(definition.arguments) > 1:
        raise Undecided(say("cannot tell whether {} is convex", definition.name))
    tried, parameters = 0, cell.region.about(*definition.parameters)
    for extra, count in sizes:
        size = {K: Integer(definition.least_size + extra)} if symbolic else {}
        for draw in (0, 1, 2, 5) if definition.parameters else (0,):
            setting = {**parameters.sample(draw), **size}
            fixed = definition.given({**setting, **({definition.label: Integer(1)} if definition.label else {})})
            closure = weak_form(And(fixed.domain, fixed.real))
            found = search(
                fixed, closure, sense, Space.of(fixed).vectors[0], count // (2 if definition.parameters else 1)
            )
            tried += found.tried
            if found.points:
                ends = [decimals(fixed.body, {fixed.variable: at}, 10)[0] for at in found.points[::2]]
                middle = (
                    str(fixed.outside)
                    if found.leaves_domain
                    else decimals(fixed.body, {fixed.variable: found.points[1]}, 10)[0]
                )
                exact = {symbol: substitute(value, setting) for symbol, value in cell.values.items()}
                raise _refusal(definition, found.points, [ends[0], middle, ends[1]], setting | exact)
    return tried, definition.least_size + sizes[-1][0]


def _has_double_sum(body: Expr) -> bool:
    return any(
        outer.variable in symbols_of(inner) for outer in body.atoms(Reduction) for inner in outer.body.atoms(Reduction)
    )


def _in_runs(point: Point) -> Point | Sentence:
    """A long point, with each run of equal entries said once."""
    runs = [(entry, len(list(same))) for entry, same in groupby(point)]
    if len(point) <= _MAX_LISTED:
        return point
    template = ", ".join("{}" if count == 1 else f"{count} times {{}}" for _, count in runs)
    return say(f"({template})", *(entry for entry, _ in runs))


def _refusal(
    definition: Definition, points: tuple[Point, ...], values: list[str], setting: dict[Symbol, Expr]
) -> BadInput:
    concave = definition.kind is Kind.ENTROPY
    where = say(" for {}", And(*(Equal(*pair) for pair in setting.items()))) if setting else say("")
    message = say(
        "{} is not {}{}: at {} = {}, {} and {} its values are {}, {} and {}, and the middle one is {} the chord",
        *(definition.name, "concave" if concave else "convex", where, definition.variable),
        *(*map(_in_runs, points), *values, "below" if concave else "above"),
    )
    return BadInput(message, hint="give the parameters' range after `where`" if setting.keys() - {K} else None)
