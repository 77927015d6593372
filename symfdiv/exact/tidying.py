"""The shortest of several ways to write a smooth expression. All come from its normal form, so all are equal."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import combinations

from sympy import Add, Basic, E, Expr, Function, Mul, Pow, S, cosh, exp, expand_mul, log, oo, sinh, tanh

from symfdiv.exact import effort, lines, normal, signs
from symfdiv.exact.normal import Poly, Ring
from symfdiv.exact.region import Region, symbols_of
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Cases, Named, Root
from symfdiv.model.terms import rebuild, substitute

_MAX_TERMS = 200
_EFFORT = 4000
LONG = 80
"""The cost past which a formula no longer fits on a line."""


@lru_cache(maxsize=50000)
def cost(term: Basic) -> float:
    """Roughly, how much there is to read."""
    if term.is_Rational:
        return 1 + (term.q > 1) + (term.p < 0) / 4 + (term.p.bit_length() + term.q.bit_length()) / 20
    if isinstance(term, Root | Named) or not term.args:
        return 1.5
    if term.is_Mul and not term.has(oo, -oo):
        return _cost_of_product(*term.as_coeff_Mul())
    stacked = 3 * any(arg.is_Add and _has_fraction(arg) for arg in term.args[:2])
    if term.is_Pow and term.exp.is_Rational:
        power = {1: 0.5, S.Half: 1}.get(abs(term.exp), cost(abs(term.exp)) + 0.75)
        untidy = term.exp.q > 1 and term.base.is_Add and any(part.as_coeff_Mul()[0].q > 1 for part in term.base.args)
        return cost(term.base) + power + stacked + untidy + _has_fraction(term.base)
    inside = sum(map(cost, term.args)) + 2 * (isinstance(term, log) and term.args[0].is_Pow)
    if term.is_Add:
        return inside + len(term.args) - 1
    return (
        inside
        + (len(term.args) if isinstance(term, Cases) else 1.5)
        + (stacked if isinstance(term, Function) or term.is_Pow else 0)
    )


def _cost_of_product(weight: Expr, rest: Expr) -> float:
    factors = Mul.make_args(rest)
    sums = [factor for factor in factors if factor.is_Add]
    total = (weight.p < 0) / 4 if abs(weight) == 1 else cost(weight) - (abs(weight.p) == 1)
    total += sum(map(cost, factors)) + _has_fraction(rest) / 2
    total += len(sums) * (0.25 + (weight.p < 0) / 2 + 0.75 * (len(factors) > 1 and weight.q > 1))
    total += 2 * sum(map(_is_log_plus_number, sums))
    bases = {factor.as_base_exp()[0] for factor in factors}
    total += 5 * (len(factors) - len(bases))  # one base, written twice
    total += 5 * sum(base.is_Mul and -base in bases for base in bases)
    return total - sum(cost(f.args[0]) / 2 for f in factors if isinstance(f, log) and f.args[0] in sums)  # x log(x)


def _is_log_plus_number(expr: Expr) -> bool:
    """y log(y) - y reads better than y (log(y) - 1)."""
    return isinstance(expr.as_coeff_Add()[1], log)


def _has_fraction(expr: Basic) -> bool:
    factors = (factor for term in Add.make_args(expr) for factor in Mul.make_args(term))
    return any(factor.is_Pow and factor.exp.is_Rational and factor.exp.p < 0 for factor in factors)


def _has_root(expr: Expr) -> bool:
    return any(power.exp == S.Half and power.base.is_Add for power in expr.atoms(Pow))


def shortest(*options: Expr) -> Expr:
    return min(options, key=cost)


def tidy(expr: Expr, region: Region) -> Expr:
    return expr if expr.is_Atom or lines.line_of(expr) else _tidy(expr, region.about(expr), True)


def tidy_result(expr: Expr, region: Region) -> Expr:
    """The same with more effort, for what will be printed."""
    return expr if lines.line_of(expr) else _tidy(expr, region.about(expr), True, 4 * _EFFORT)


@lru_cache(maxsize=10000)
def _tidy(expr: Expr, region: Region, deep: bool, budget: int = _EFFORT) -> Expr:
    if expr.is_Atom or isinstance(expr, Root):
        return expr
    options = [expr]
    squares = {1 - wave**2: cosh(wave.args[0]) ** -2 for wave in expr.atoms(tanh)}
    squares |= {(1 + wave**2) ** S.Half: cosh(wave.args[0]) for wave in expr.atoms(sinh)}
    if squares:
        options.append(substitute(expr, squares))
    if isinstance(expr, log) and expr.args[0].is_Pow and signs.known_sign(expr.args[0].base, region) == 1:
        options.append(expr.args[0].exp * log(expr.args[0].base))
    with suppress(Undecided), effort.at_most(budget + 4 * _EFFORT):
        form = normal.form(expr, region)
        if form.is_zero:
            return S.Zero
        if len(form.numerator) + len(form.denominator) < _MAX_TERMS:
            with effort.at_most(budget):
                options.extend(_spellings(form))
    is_short = cost(shortest(*options)) <= max(6, cost(expr) / 8, min(30, cost(expr) / 2))
    if deep and not is_short:
        with effort.at_most(_EFFORT):
            options.append(rebuild(options[1] if squares else expr, lambda arg: tidy(arg, region)))
    best = shortest(*options)
    return shortest(best, *_hyperbolic(best))


def _hyperbolic(expr: Expr) -> Iterator[Expr]:
    """With exp(u) and exp(-u) as cosh(u) + sinh(u) and cosh(u) - sinh(u)."""
    angles = {call.args[0] for call in expr.atoms(exp)} if expr.is_Add or expr.is_Mul else set()
    for u in sorted((u for u in angles if -u in angles and not u.could_extract_minus_sign()), key=cost)[:1]:
        waves = substitute(expr, {exp(u): cosh(u) + sinh(u), exp(-u): cosh(u) - sinh(u)})
        yield Add(*(expand_mul(term, deep=False) for term in Add.make_args(waves)))


def _spellings(form: normal.Form) -> Iterator[Expr]:
    ring, above, below = form.ring, form.numerator, form.denominator
    pairs = [(above, below)]
    if (reduced := (ring.reduced(above), ring.reduced(below))) != pairs[0]:
        pairs.append(reduced)
    pairs += _rationalised(ring, *reduced, len(reduced[1]))
    if len(reduced[1]) > 1:
        pairs += (pair[::-1] for pair in _rationalised(ring, reduced[1], reduced[0], 1))
    calls = [n for n, g in enumerate(ring.generators) if isinstance(g.expr, Function | Root) and not g.is_power]
    for above, below in pairs:
        yield _quotient(ring, above, below)
        groups = ring.groups(above, calls)
        if list(groups) != [S.One]:
            yield _with_logarithms(
                {_inwardly(call, ring.region): _quotient(ring, poly, below) for call, poly in groups.items()},
                ring.region,
            )


def _rationalised(ring: Ring, above: Poly, below: Poly, terms: int) -> Iterator[tuple[Poly, Poly]]:
    """The fraction with a square root cleared from its denominator, if that leaves few terms, and no zero."""
    for n, relation in ring.relations.items():
        if relation.degrees()[n] == 2 and below.degrees()[n] == 1 and len(below) > 1:
            conjugate = 2 * ring.coefficients(below, n)[0] - below
            top, bottom = (ring.reduced(part * conjugate) for part in (above, below))
            # Two continuous functions that agree off the conjugate's zeros agree everywhere.
            top, bottom = (top / bottom.gcd(top), bottom / bottom.gcd(top)) if bottom else (top, bottom)
            if 0 < len(bottom) <= terms and signs.known_sign(ring.expr(bottom), ring.region):
                yield top, bottom


def _inwardly(expr: Expr, region: Region) -> Expr:
    """A product of powers of calls and sums, with the inside of each tidied."""
    if expr.is_Mul or expr.is_Pow or expr.is_Add:
        return expr.func(*(_inwardly(arg, region) for arg in expr.args))
    if isinstance(expr, Function):
        inner = _tidy(expr.args[0], region, False)
        joined = [_as_product(normal.form(inner, region))] if inner.is_Add and _has_fraction(inner) else []
        is_inert = isinstance(expr, log) and symbols_of(inner)  # SymPy would ask slow questions, and change nothing
        return shortest(*(expr.func(u, *expr.args[1:], evaluate=not is_inert) for u in (inner, *joined)))
    return expr


def _as_product(form: normal.Form) -> Expr:
    return _factored(form.ring, form.numerator, form.denominator)


def _quotient(ring: Ring, above: Poly, below: Poly) -> Expr:
    common = above.gcd(below)
    above, below = above / common, below / common
    options = [_factored(ring, above, below)]
    if len(above) > 1:
        if len(below) == 1:
            options.append(_termwise(ring, above, below))
        else:
            whole, rest = divmod(above, below)
            if whole and rest:
                options.append(_quotient(ring, whole, below**0) + _factored(ring, rest, below))
            if not (monomial := below.term_content()).is_constant():  # (u^a - u)/(c u) is (u^(a - 1) - 1)/c
                scale = below**0 * abs(above.leading_coefficient())
                options.append(_termwise(ring, above / scale, monomial) * _factored(ring, scale, below / monomial))
        powers = [n for n, generator in enumerate(ring.generators) if generator.is_power]
        for positions in (powers, *([n] for n in range(len(ring.generators)) if len(ring.generators) <= 4 or not n)):
            groups = ring.groups(above, positions)
            if 1 < len(groups) < len(above):
                parts = (_factored(ring, poly, below, shared) for shared, poly in groups.items())
                options.append(Add(*parts))
    return shortest(*options)


def _termwise(ring: Ring, above: Poly, below: Poly) -> Expr:
    return Add(*(_factored(ring, ring.context.term(weight, powers), below) for powers, weight in above.terms()))


def _factored(ring: Ring, above: Poly, below: Poly, extra: Expr = S.One) -> Expr:
    (top, found), (bottom, under) = ring.factors(above, False), ring.factors(below, False)
    constant = top / bottom
    effort.spend(8 * (1 + len(found) + len(under)))
    powers: dict[Expr, Expr] = {}
    sums = []
    for poly, n in [*found, *((poly, -n) for poly, n in under)]:
        if (generator := ring.generator_of(poly)) is not None:
            sums.append((generator.base, generator.exponent * n))
        else:
            sums.append((ring.expr(poly), S(n)))
    sums += [factor.as_base_exp() for factor in Mul.make_args(extra) if factor != 1]
    for base, exponent in sorted(sums, key=lambda pair: bool(pair[1].is_Integer)):
        if exponent.is_Integer and base not in powers and (-base in powers or _reads_negative(base, ring.region)):
            base, constant = -base, constant * S.NegativeOne**exponent
        powers[base] = powers.get(base, S.Zero) + exponent
    return _product(constant, powers, ring.region)


def _reads_negative(base: Expr, region: Region) -> bool:
    """Under a whole power either sign is right, so samples are enough to choose one."""
    return bool(base.is_Add) and all(signs.sampled_sign(base, region, draw, tries=1) == -1 for draw in (1, 2, -7, -14))


def _product(constant: Expr, powers: dict[Expr, Expr], region: Region) -> Expr:
    """Bases with equal or opposite fractional exponents, all positive, may go under one power."""
    factors = []
    shared: dict[Expr, list[Expr]] = {}
    for base, exponent in powers.items():
        if symbols_of(exponent) and base.is_Integer and constant.is_Rational:
            while (direction := (constant.p % base == 0) - (constant.q % base == 0)) and constant:
                constant, exponent = constant / base**direction, exponent + direction
        exponent = _tidy(exponent, region, False)
        if exponent.is_Add and _has_fraction(exponent):
            exponent = normal.cancelled(exponent, region)
        if exponent.is_Integer or base is E:
            factors.append(_inwardly(base, region) ** exponent)
            continue
        base = _tidy(base, region, False)
        if (opposite := _tidy(-exponent, region, False)) in shared:
            shared[opposite].append(1 / base)
        else:
            shared.setdefault(exponent, []).append(base)
    for exponent, bases in shared.items():
        apart = Mul(*(base.base**-exponent if base.is_Pow and base.exp == -1 else base**exponent for base in bases))
        together = Mul(*bases)
        options = (
            [together**exponent, together.expand() ** exponent, (1 / together) ** -exponent] if len(bases) > 1 else []
        )
        factors.append(shortest(*options, apart))
    return Mul(constant, *factors)


def _with_logarithms(weights: dict[Expr, Expr], region: Region) -> Expr:
    """The sum of weight*call, with logarithms joined where their weights are in a small whole ratio."""
    rest = weights.pop(S.One, S.Zero)

    def total(parts: dict[Expr, Expr], plain: Expr) -> Expr:
        return Add(plain, *(weight * call for call, weight in parts.items()))

    while True:
        options = [(weights, rest), *_joined(weights, rest, region)]
        best = min(options, key=lambda option: cost(total(*option)))
        if best is options[0]:
            return total(weights, rest)
        weights, rest = best


def _joined(weights: dict[Expr, Expr], rest: Expr, region: Region) -> Iterator[tuple[dict[Expr, Expr], Expr]]:
    logs = [call for call in weights if isinstance(call, log)][:6]

    def replaced(gone: tuple[Expr, ...], argument: Expr, weight: Expr) -> dict[Expr, Expr]:
        kept = {call: value for call, value in weights.items() if call not in gone}
        new = _inwardly(log(argument, evaluate=False), region)
        effort.spend(normal.size(new))
        return kept | {new: kept.get(new, S.Zero) + weight}

    for pair in combinations(logs, 2):
        for first, second in (pair, pair[::-1]):
            ratio = normal.cancelled(weights[second] / weights[first], region)
            if ratio.is_Integer and abs(ratio) <= (4 if not symbols_of(second) else 2 if _has_root(second) else 1):
                yield replaced(pair, first.args[0] * second.args[0] ** ratio, weights[first]), rest
    for call in logs:
        for power in sorted(call.atoms(exp), key=cost)[:2]:
            moved = _tidy(rest + weights[call] * power.args[0], region, False)
            if cost(moved) < cost(rest):
                yield replaced((call,), call.args[0] / power, weights[call]), moved
