"""Proofs of convexity from structure. `sense` is 1 for convex and -1 for concave.

Each rule shows that the function is convex on every convex set on which it is real and the facts hold. Most of the
work is one rule: h(N) is convex if h is, and N is affine, or convex with h rising, or concave with h falling. A sum of
powers, a sum of exponentials and a product are first written through their mean N, whose shape is classical.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from sympy import Add, Basic, Expr, Mul, S, Symbol, exp, log, oo

from symfdiv.convex.convexity import is_convex_profile
from symfdiv.convex.profile import interval
from symfdiv.convex.reading import EmptyDomain, profile_of
from symfdiv.convex.vector.attempts import attempt
from symfdiv.convex.vector.curvature.hessian import has_convex_hessian
from symfdiv.convex.vector.curvature.peeling import Peeled, section_of, without_form, without_ranks
from symfdiv.convex.vector.curvature.rank_one import by_rank_one
from symfdiv.convex.vector.linear import as_quadratic
from symfdiv.convex.vector.setting import Setting
from symfdiv.exact import signs
from symfdiv.exact.cells import Cell
from symfdiv.exact.derivative import derivative
from symfdiv.exact.indexed import Atoms, known_sign, normalised
from symfdiv.exact.indexed.space import KINKS, LINE, Bounds, signed_powers, stand_in
from symfdiv.exact.region import Region, is_infinite, symbols_of
from symfdiv.model.conditions import TRUE
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import BadInput
from symfdiv.model.nodes import Cases, Entry, Extremum, K, MaxOver, Node, ProdOver, Reduction, SumOver
from symfdiv.model.terms import rebuild, substitute

Reasons = tuple[str, ...] | None
"""The facts that a proof uses; None if there is no proof."""
Mean = tuple[Expr, int, Bounds, tuple[str, ...]]
"""A part as a function of T; the shape of the N that T stands for (0: affine); its range; and why."""
T = Symbol("#t")
HALF_LINE: Bounds = (S.Zero, oo)


@lru_cache(maxsize=5000)
def shaped(expr: Expr, sense: int, setting: Setting) -> Reasons:
    """Raises `Split` where the answer depends on a parameter."""
    if setting.is_affine(expr):
        return ()
    if any(setting.moves(power.base) for power in signed_powers(expr, setting.space)):
        return None
    ranks, form, section = (partial(_by_peeling, peel) for peel in (without_ranks, without_form, section_of))
    for rule in (_by_parts, ranks, form, _by_composition, _by_two_parts, section, _by_single_sums, by_rank_one):
        if (found := _attempt(partial(rule, expr, sense, setting), setting)) is not None:
            return tuple(dict.fromkeys(found))
    return None


def _attempt(work: Callable[[], Reasons], setting: Setting) -> Reasons:
    parameters = {span[0] for span in setting.space.region.spans} - {K}
    try:
        return attempt(work, parameters)
    except (EmptyDomain, BadInput):
        return None


def _all(parts: Iterator[Reasons], *own: str) -> Reasons:
    found = list(own)
    for part in parts:
        if part is None:
            return None
        found += part
    return tuple(found)


def _by_peeling(peel: Callable[[Expr, int, Setting], Peeled], expr: Expr, sense: int, setting: Setting) -> Reasons:
    if (found := peel(expr, sense, setting)) is None:
        return None
    rest, inner, why = found
    return _all(iter([shaped(rest, sense, inner)]), why)


def _by_single_sums(expr: Expr, sense: int, setting: Setting) -> Reasons:
    """A double sum may be a product of single ones."""
    if not isinstance(expr, SumOver) or not expr.body.has(SumOver):
        return None
    flat = normalised(expr, setting.space)
    return None if any(total.body.has(SumOver) for total in flat.atoms(SumOver)) else shaped(flat, sense, setting)


def _by_parts(expr: Expr, sense: int, setting: Setting) -> Reasons:
    if expr.is_Add:
        groups: dict[frozenset[Basic], list[Expr]] = {}
        for term in expr.args:
            groups.setdefault(frozenset(term.atoms(Entry)), []).append(term)
        found = _all(shaped(term, sense, setting) for term in expr.args)
        if found is None and len(groups) > 1:
            found = _all(shaped(Add(*terms), sense, setting) for terms in groups.values())
        return found
    if expr.is_Mul:
        weight, rest = setting.apart(expr, Mul)
        if weight == 1:
            return None
        for sign in (1, -1):
            if setting.is_weight(sign * weight) and (found := shaped(rest, sense * sign, setting)) is not None:
                return found
        return shaped(rest, sense * sign, setting) if (sign := setting.sign(weight)) else ()
    if isinstance(expr, Extremum) and expr.direction == sense:
        return _all((shaped(arg, sense, setting) for arg in expr.args), "a maximum of convex functions is convex")
    if isinstance(expr, SumOver) and setting.moves(expr.condition):
        return shaped(Cases(expr.body, expr.condition, 0), sense, setting.under(expr))
    if not isinstance(expr, Reduction) or isinstance(expr, ProdOver) or setting.moves(expr.condition):
        return None
    if not isinstance(expr, SumOver):
        if isinstance(expr, MaxOver) != (sense > 0):
            return None
        return _all(iter([shaped(expr.body, sense, setting.under(expr))]), "a maximum of convex functions is convex")
    return shaped(expr.body, sense, setting.under(expr))


def _parts(expr: Expr, setting: Setting) -> Iterator[Expr]:
    """The subterms through which all dependence might pass, outermost first."""
    yield expr
    if not isinstance(expr, Node) or isinstance(expr, KINKS):
        if expr.is_Add or expr.is_Mul:
            moving = setting.apart(expr, type(expr))[1]
            if moving != expr:
                yield moving
        yield from _parts(next(filter(setting.moves, expr.args)), setting) if expr.args else ()


def _through(term: Basic, part: Expr, value: Expr, setting: Setting) -> Basic:
    """The term with the value in place of the part, also where that is among the terms of a sum or a product."""
    if term == part:
        return value
    if part.is_Add and term.is_Add:
        for sign in (1, -1):
            if {sign * arg for arg in part.args} <= set(term.args):
                return _through(term - sign * part, part, value, setting) + sign * value
    if part.is_Mul and term.is_Mul and setting.apart(term, Mul)[1] == part:
        return setting.apart(term, Mul)[0] * value
    if isinstance(term, Node) and not isinstance(term, KINKS):
        return term
    return rebuild(term, lambda arg: _through(arg, part, value, setting))


def _by_composition(expr: Expr, sense: int, setting: Setting, level: bool = False) -> Reasons:
    """With `level`, only the sets where sense*expr is at most a constant need to be convex."""
    for part in dict.fromkeys(_parts(expr, setting)):
        if not isinstance(part, Expr) or setting.moves(outer := _through(expr, part, T, setting)):
            continue
        for value, shape, span, why in _means(part, setting, itself=outer != T and not _is_scaling(outer)):
            h = sense * substitute(outer, {T: value})
            if (
                not (shape and h.has(Cases))
                and _attempt(partial(_is_outer, h, shape, span, setting, level), setting) == ()
            ):
                rule = "a monotone convex function keeps its inner function's shape" if shape else None
                return (*why, rule or "a function of one affine form is convex if it is so in one variable")
    return None


def _is_scaling(outer: Expr) -> bool:
    return not outer.has(Node) and T not in symbols_of(derivative(outer, T))


def has_convex_level(gap: Expr, sense: int, setting: Setting) -> bool:
    """Whether the set on which sense*gap is at most 0 is convex."""
    if shaped(gap, sense, setting) is not None:
        return True
    return _attempt(partial(_by_composition, gap, sense, setting, level=True), setting) is not None


def _is_outer(h: Expr, shape: int, span: Bounds, setting: Setting, level: bool) -> Reasons:
    atoms = Atoms(setting.space, keep=KINKS)
    outer = Definition(Kind.PLAIN, "h", (Argument(T),), atoms.hide(h), domain=interval(T, *span, (True, True)))
    if any(T in symbols_of(node) for node in atoms.terms.values()):
        return None
    profile = profile_of(outer, Cell(atoms.region))
    pieces = [pair for pair in zip(profile.pieces, profile.gaps, strict=True) if not is_infinite(pair[0])]
    if level and len(pieces) == 1 and not h.has(Cases):
        slope = signs.sign(derivative(pieces[0][0], T), pieces[0][1])
        return () if slope * shape >= 0 else None
    if not is_convex_profile(profile):
        return None
    return None if shape and any(signs.sign(derivative(piece, T), gap) == -shape for piece, gap in pieces) else ()


def _means(part: Expr, setting: Setting, itself: bool) -> Iterator[Mean]:
    if setting.is_affine(part):
        yield T, 0, setting.span(part), ()
        return
    for shape in (1, -1) if itself else ():
        if (why := shaped(part, shape, setting)) is not None:
            yield T, shape, setting.span(part), why
    if isinstance(part, SumOver) and isinstance(part.body, log):
        for value, *rest in _geometric_mean(ProdOver(part.variable, part.body.args[0], *part.args[2:]), setting):
            yield (log(value), *rest)  # type: ignore[misc]
    if part.is_Add or isinstance(part, SumOver):
        yield from _means_of_sum(part, setting)
        yield from euclidean_norm(part, setting)
    if part.is_Mul or isinstance(part, ProdOver):
        yield from _geometric_mean(part, setting)


def euclidean_norm(part: Expr, setting: Setting) -> Iterator[Mean]:
    """A semidefinite quadratic form is the square of a seminorm."""
    atoms = Atoms(setting.space)
    form = atoms.hide(part)
    free = [symbol for symbol, node in atoms.terms.items() if setting.moves(node)]
    if not free or setting.moves(form) or not all(setting.is_affine(atoms.terms[x]) for x in free):
        return
    poly = as_quadratic(form, free)
    is_quadratic = poly is not None and {sum(powers) for powers in poly.monoms()} == {2}
    if is_quadratic and has_convex_hessian(form, dict.fromkeys(free, 0), TRUE, setting.space.region):
        yield T**2, 1, HALF_LINE, ("a semidefinite quadratic form is the square of a norm",)


def _terms(expr: Expr, setting: Setting) -> Iterator[tuple[Expr, Setting] | None]:
    """The terms of a sum without their weights; None for a weight or a constant that may be negative."""
    weight, rest = setting.apart(expr, Mul)
    if not setting.is_weight(weight):
        yield None
    elif rest.is_Add:
        for term in rest.args:
            yield from _terms(term, setting)
    elif isinstance(rest, SumOver):
        yield from [None] if setting.moves(rest.condition) else _terms(rest.body, setting.under(rest))
    elif rest != 1:
        yield rest, setting


def _is_nonnegative(base: Expr, exponent: Expr, setting: Setting) -> bool:
    """A power that is not whole is real only for such a base."""
    lo = setting.span(base)[0]
    return not exponent.is_Integer or (lo is not -oo and known_sign(lo, setting.space) in (0, 1))


def _means_of_sum(part: Expr, setting: Setting) -> Iterator[Mean]:
    found = list(_terms(part, setting))
    terms = [(term.as_base_exp()[0], term.as_base_exp()[1], inner) for term, inner in filter(None, found)]
    if len(terms) < len(found) or not terms:
        return
    if not any(setting.moves(base) for base, _, _ in terms):
        why = _all((shaped(power * log(base), 1, inner) for base, power, inner in terms), "log-sum-exp is convex")
        yield from [] if why is None else [(exp(T), 1, LINE, why)]
        return
    r = terms[0][1]
    if (
        any(power != r for _, power, _ in terms)
        or setting.moves(r)
        or not symbols_of(r) <= symbols_of(part)
        or r.has(Node)
    ):
        return
    shape = 1 if setting.sign(r - 1) >= 0 else -1
    reason = "a norm is convex" if shape > 0 else "a power mean of order below 1 is concave"
    why = _all((_as_base(base, r, shape, inner) for base, _, inner in terms), reason)
    if why is not None and setting.sign(r):
        yield T**r, shape, HALF_LINE, why


def _as_base(base: Expr, r: Expr, shape: int, setting: Setting) -> Reasons:
    """Why a norm or a mean of order r keeps its shape when this is one of its entries."""
    if shape > 0 and r.is_even and setting.is_affine(base):
        return ()
    return shaped(base, shape, setting) if _is_nonnegative(base, r, setting) else None


def _geometric_mean(part: Expr, setting: Setting) -> Iterator[Mean]:
    """Powers of concave functions, all positive or all negative, are a power of their weighted geometric mean."""
    factors, degree = [], S.Zero
    for factor in Mul.make_args(part):
        (base, power), inner, count = factor.as_base_exp(), setting, S.One
        if (
            isinstance(base, ProdOver)
            and base.condition == TRUE
            and base.variable not in symbols_of(base.body.as_base_exp()[1])
        ):
            inner, count, (base, own) = setting.under(base), base.size, base.body.as_base_exp()
            signed, power = _is_nonnegative(base, own, inner), power * own
        else:
            signed = _is_nonnegative(base, power, inner)
        if not signed or base == part or not setting.moves(base) or setting.moves(power):
            return
        factors.append((base, power, inner))
        degree += count * power
    if {setting.sign(power) for _, power, _ in factors} in ({1}, {-1}):
        why = _all((shaped(base, -1, inner) for base, _, inner in factors), "a geometric mean is concave")
        yield from [] if why is None else [(T**degree, -1, HALF_LINE, why)]


def _by_two_parts(expr: Expr, sense: int, setting: Setting) -> Reasons:
    """h(M, N), with h convex by its Hessian, and monotone in each argument that is not affine."""
    for whole in (True, False):
        parts: dict[Symbol, Expr] = {}
        outer = _lumped(expr, parts, setting, expr if whole else None)
        if len(parts) != 2:
            continue
        (x, first), (y, second) = parts.items()
        for one in _means(first, setting, itself=True):
            for two in _means(second, setting, itself=True):
                h = substitute(outer, {x: substitute(one[0], {T: x}), y: substitute(two[0], {T: y})})
                atoms = Atoms(setting.space)
                h = sense * atoms.hide(h)
                region = atoms.region.within(x, *one[2]).within(y, *two[2])
                shapes = {x: one[1], y: two[1]}
                if _attempt(partial(_by_hessian, h, shapes, region), setting) == ():
                    return (*one[3], *two[3], "a function of two parts is convex if its Hessian is semidefinite")
    return None


def _by_hessian(h: Expr, shapes: dict[Symbol, int], region: Region) -> Reasons:
    return () if has_convex_hessian(h, shapes, TRUE, region) else None


def _lumped(term: Expr, parts: dict[Symbol, Expr], setting: Setting, whole: Expr | None) -> Expr:
    """The term with a symbol for each node, noted in `parts`. Inside `whole`, a sum that has a mean counts as one."""
    if not setting.moves(term):
        return term
    is_lump = whole is not None and term.is_Add and term != whole
    if isinstance(term, Node) or term.is_Symbol or (is_lump and _has_mean(term, setting)):
        parts[stand_in(term)] = term
        return stand_in(term)
    return rebuild(term, lambda arg: _lumped(arg, parts, setting, whole))


def _has_mean(term: Expr, setting: Setting) -> bool:
    return setting.is_affine(term) or any(_means_of_sum(term, setting))
