"""The shortest of several ways to write a smooth expression. All of them come from its normal form, so all are equal."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations

from sympy import Add, Basic, E, Expr, Function, Mul, S, exp, log

from symfdiv.exact import normal, signs
from symfdiv.exact.normal import Poly, Ring
from symfdiv.exact.region import Region, is_infinite, symbols_of
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Named, Root

_MAX_TERMS = 200


@lru_cache(maxsize=50000)
def cost(term: Basic) -> float:
    """Roughly, how much there is to read."""
    if term.is_Rational:
        return 1 + (term.q > 1) + (term.p < 0) / 4 + (term.p.bit_length() + term.q.bit_length()) / 20
    if isinstance(term, Root | Named) or not term.args:
        return 1
    if term.is_Mul:
        weight, rest = term.as_coeff_Mul()
        below = sum(1 for factor in term.args if factor.is_Pow and factor.exp.is_negative)
        own = (
            0.25 * (weight == -1)
            if abs(weight) == 1
            else cost(weight) - (abs(weight.p) == 1 if weight.is_Rational else 0)
        )
        return own + sum(cost(factor) + factor.is_Add / 2 for factor in Mul.make_args(rest)) + (below > 0) / 2
    if term.is_Pow and term.exp.is_Rational:
        power = {1: 0.5, S.Half: 1}.get(abs(term.exp), cost(abs(term.exp)))
        return cost(term.base) + power + term.base.is_Add / 2 + 2 * _has_fraction(term.base) * (term.exp.p < 0)
    return sum(map(cost, term.args)) + (len(term.args) - 1 if term.is_Add else 1.5)


def _has_fraction(expr: Expr) -> bool:
    return any(f.is_Pow and f.exp.is_negative for term in Add.make_args(expr) for f in Mul.make_args(term))


def shortest(*options: Expr) -> Expr:
    return min(options, key=cost)


def tidy(expr: Expr, region: Region) -> Expr:
    return expr if expr.is_Atom or is_infinite(expr) else _tidy(expr, region.about(expr), True)


@lru_cache(maxsize=10000)
def _tidy(expr: Expr, region: Region, deep: bool) -> Expr:
    if expr.is_Atom or isinstance(expr, Root):
        return expr
    options = [expr]
    try:
        form = normal.form(expr, region)
        if form.is_zero:
            return S.Zero
        if len(form.numerator) + len(form.denominator) < _MAX_TERMS:
            options += _spellings(form)
    except Undecided:
        pass
    if deep and cost(shortest(*options)) > 6:
        options.append(expr.func(*(tidy(arg, region) for arg in expr.args)))
    return shortest(*options)


def _spellings(form: normal.Form) -> Iterator[Expr]:
    ring, above, below = form.ring, form.numerator, form.denominator
    pairs = [(above, below)]
    if (reduced := (ring.reduced(above), ring.reduced(below))) != pairs[0]:
        pairs.append(reduced)
    for n, relation in ring.relations.items():
        if relation.degrees()[n] == 2 and reduced[1].degrees()[n] == 1 and len(reduced[1]) > 1:
            conjugate = 2 * ring.coefficients(reduced[1], n)[0] - reduced[1]
            if signs.known_sign(ring.expr(conjugate), ring.region):
                pairs.append((ring.reduced(reduced[0] * conjugate), ring.reduced(reduced[1] * conjugate)))
    calls = [n for n, g in enumerate(ring.generators) if isinstance(g.expr, Function | Root) and not g.is_power]
    for above, below in pairs:
        yield _quotient(ring, above, below)
        groups = _groups(ring, above, calls)
        if list(groups) != [S.One]:
            yield _with_logarithms({call: _quotient(ring, poly, below) for call, poly in groups.items()}, ring.region)


def _groups(ring: Ring, poly: Poly, positions: list[int]) -> dict[Expr, Poly]:
    """The coefficient of each monomial in the generators at these positions."""
    found: dict[tuple[int, ...], dict[tuple[int, ...], object]] = {}
    for powers, weight in poly.terms():
        key = tuple(power if n in positions else 0 for n, power in enumerate(powers))
        found.setdefault(key, {})[tuple(a - b for a, b in zip(powers, key, strict=True))] = weight
    return {ring.monomial(key): ring.context.from_dict(terms) for key, terms in found.items()}


def _quotient(ring: Ring, above: Poly, below: Poly) -> Expr:
    common = above.gcd(below)
    above, below = above / common, below / common
    options = [_factored(ring, above, below)]
    if len(above) > 1:
        if len(below) == 1:
            options.append(Add(*(_factored(ring, ring.context.term(c, powers), below) for powers, c in above.terms())))
        else:
            whole, rest = divmod(above, below)
            if whole and rest:
                options.append(_quotient(ring, whole, below**0) + _factored(ring, rest, below))
        powers = [n for n, generator in enumerate(ring.generators) if generator.is_power]
        for positions in (powers, *([n] for n in range(len(ring.generators)) if len(ring.generators) <= 4)):
            groups = _groups(ring, above, positions)
            if 1 < len(groups) < len(above):
                parts = (_factored(ring, poly, below, monomial) for monomial, poly in groups.items())
                options.append(Add(*parts))
    return shortest(*options)


def _factored(ring: Ring, above: Poly, below: Poly, extra: Expr = S.One) -> Expr:
    (top, found), (bottom, under) = ring.factors(above, False), ring.factors(below, False)
    constant, powers = top / bottom, {}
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
    return bool(base.is_Add) and normal.size(base) < 30 and signs.known_sign(base, region) == -1


def _product(constant: Expr, powers: dict[Expr, Expr], region: Region) -> Expr:
    """Bases with equal or opposite fractional exponents, all positive, may go under one power."""
    factors = []
    shared: dict[Expr, list[Expr]] = {}
    for base, exponent in powers.items():
        if symbols_of(exponent) and base.is_Integer and constant.is_Rational:
            while (direction := (constant.p % base == 0) - (constant.q % base == 0)) and constant:
                constant, exponent = constant / base**direction, exponent + direction
        exponent = _tidy(exponent, region, False)
        if exponent.is_Integer or base is E:
            factors.append(base**exponent)
        elif (opposite := _tidy(-exponent, region, False)) in shared:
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
        new = log(_tidy(argument, region, False))
        return kept | {new: kept.get(new, S.Zero) + weight}

    for pair in combinations(logs, 2):
        for first, second in (pair, pair[::-1]):
            ratio = normal.cancelled(weights[second] / weights[first], region)
            if ratio.is_Integer and abs(ratio) <= (1 if symbols_of(second) else 4):
                yield replaced(pair, first.args[0] * second.args[0] ** ratio, weights[first]), rest
    for call in logs:
        for power in sorted(call.atoms(exp), key=cost)[:2]:
            moved = _tidy(rest + weights[call] * power.args[0], region, False)
            if cost(moved) < cost(rest):
                yield replaced((call,), call.args[0] / power, weights[call]), moved
