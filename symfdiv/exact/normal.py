"""The normal form: a quotient of two polynomials, with rational coefficients, in powers of atoms.

Equal normal forms mean equal functions. Different ones mean nothing by themselves.
"""

from __future__ import annotations

from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from itertools import combinations
from math import gcd, lcm, prod
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx, fmpz
from sympy import Add, Basic, E, Expr, Mul, Rational, S, Symbol, cos, sin
from sympy.core.sympify import converter

from symfdiv.exact import atoms, effort
from symfdiv.exact.region import Region, symbols_of
from symfdiv.model.errors import Undecided

Poly = Any
Factors = tuple[Rational, list[tuple[Poly, int]]]

_MAX_DEGREE = 400
"""Past it, powers of one atom count as unrelated, and a polynomial is not factored; in three
generators, where factoring can take minutes, already past a quarter of it."""
_MAX_TERMS = 20000


def rational(number: fmpq | fmpz | int) -> Rational:
    return Rational(int(number.numerator), int(number.denominator))


# Unless SymPy itself runs on FLINT, which takes a version that it knows, it would read these numbers as floats.
converter.update({fmpq: rational, fmpz: rational})


@lru_cache(maxsize=50000)
def size(term: Basic) -> int:
    return 1 + sum(map(size, term.args))


@dataclass(frozen=True)
class Generator:
    base: Expr
    exponent: Expr

    @property
    def is_power(self) -> bool:
        """Such a generator is positive wherever it is smooth."""
        return self.exponent != 1 or self.base is E

    @cached_property
    def expr(self) -> Expr:
        return self.base**self.exponent


class Ring:
    """Polynomials in the generators that one expression needs, outermost first."""

    def __init__(self, tree: atoms.Tree, region: Region) -> None:
        self.region = region
        self._exponents: dict[atoms.Atom, set[Rational]] = {}
        self._roots: dict[atoms.Atom, atoms.Tree] = {}
        self._collect(tree)
        self._powers = {(atom, q): _share(atom, q, found) for atom, found in self._exponents.items() for q in found}
        used = {generator for powers in self._powers.values() for generator, _ in powers}
        self.generators = sorted(used, key=_outermost_first)
        self.context = fmpq_mpoly_ctx.get(("g", max(1, len(self.generators))), "lex")
        self._variable = dict(zip(self.generators, self.context.gens(), strict=False))

    def _collect(self, tree: atoms.Tree) -> None:
        if tree[0] == "atom":
            base, exponent = atom = tree[1]
            self._exponents.setdefault(atom, set()).add(tree[2])
            if exponent == 1 and atom not in self._roots:
                if _is_composite(base):
                    self._roots[atom] = atoms.tree(base, self.region)
                elif isinstance(base, cos) and tree[2] == 1:
                    self._roots[atom] = atoms.tree(1 - sin(base.args[0]) ** 2, self.region)
                self._collect(self._roots.get(atom, ("sum",)))
        elif tree[0] != "number":
            for part in tree[1:2] if tree[0] == "power" else tree[1:]:
                self._collect(part)

    @cached_property
    def relations(self) -> dict[int, Poly]:
        """For each generator that is algebraic over the others, by position, a polynomial that is zero."""
        found = {}
        for n, generator in enumerate(self.generators):
            radicand = self._roots.get((generator.base, S.One))
            if radicand is not None and generator.exponent.is_Rational and generator.exponent.p == 1:
                degree = generator.exponent.q * (2 if isinstance(generator.base, cos) else 1)
                numerator, denominator = self.fraction(radicand)
                found[n] = self._variable[generator] ** degree * denominator - numerator
        return found

    def fraction(self, tree: atoms.Tree) -> tuple[Poly, Poly]:
        kind, one = tree[0], self.context.constant(1)
        if kind == "number":
            return one * fmpq(tree[1].p, tree[1].q), one
        if kind == "power":
            return _raised(*self.fraction(tree[1]), tree[2])
        if kind == "atom":
            parts = [_raised(self._variable[generator], one, n) for generator, n in self._powers[tree[1:]]]
        else:
            parts = [self.fraction(part) for part in tree[1:]]
        return reduce(_sum, parts, (one * 0, one)) if kind == "sum" else reduce(_product, parts, (one, one))

    def reduced(self, poly: Poly) -> Poly:
        for relation in self.relations.values():
            poly %= relation
        return poly

    def factors(self, poly: Poly, reduce_roots: bool = True) -> Factors:
        if poly.is_constant():
            return (rational(poly.leading_coefficient()) if poly else S.Zero), []
        scale, found = self._formal_factors(poly)
        if not reduce_roots or not self.relations:
            return rational(scale), found
        for (a, m), (b, n) in combinations([pair for pair in found if self._has_root(pair[0])], 2):
            joint = self.reduced(a * b) if m == n else None
            if joint is not None and len(joint) < len(a) + len(b) and joint != a * b:  # conjugates, or nearly
                return self.factors(poly / (a * b) ** n * joint**n)
        constant, factors = rational(scale), []
        for factor, n in found:
            smaller = self.reduced(factor)
            inner, parts = (S.One, [(factor, 1)]) if smaller == factor else self.factors(smaller)
            constant *= inner**n
            factors += [(part, m * n) for part, m in parts]
        return constant, factors

    def _has_root(self, poly: Poly) -> bool:
        return len(poly) > 1 and any(poly.degrees()[n] for n in self.relations)

    def _formal_factors(self, poly: Poly) -> tuple[fmpq, list[tuple[Poly, int]]]:
        """1 - p stays whole even where sqrt(p) is a generator."""
        shared = poly.term_content()
        rest, found = poly / shared, [(factor, int(n)) for factor, n in shared.factor()[1]]
        if rest.total_degree() > (_MAX_DEGREE if sum(n > 0 for n in rest.degrees()) < 3 else _MAX_DEGREE // 4):
            return fmpq(1), [*found, (rest, 1)]
        roots = [
            g.exponent.q if g.exponent.is_Rational and n not in self.relations else 1
            for n, g in enumerate(self.generators)
        ]
        strides = [gcd(q, *(int(powers[n]) for powers in rest.monoms())) if q > 1 else 1 for n, q in enumerate(roots)]
        rest = rest.deflate(strides)
        effort.spend(len(rest) + int(rest.total_degree()) ** 2 * sum(n > 0 for n in rest.degrees()) / 12)
        scale, parts = rest.factor()
        return scale, [*found, *((factor.inflate(strides), int(n)) for factor, n in parts)]

    def vanishing_factors(self, poly: Poly) -> list[Poly]:
        """Polynomials whose zeros are this one's. The factors with roots in them are reduced together."""
        factors = [factor for factor, _ in self.factors(poly, reduce_roots=False)[1]]
        joint = self.reduced(prod(filter(self._has_root, factors), start=self.context.constant(1)))
        plain = [factor for factor in factors if not self._has_root(factor)]
        return plain + [factor for factor, _ in self.factors(joint, reduce_roots=False)[1]]

    def groups(self, poly: Poly, positions: Container[int]) -> dict[Expr, Poly]:
        """The coefficient of each monomial in the generators at these positions."""
        found: dict[tuple[int, ...], dict[tuple[int, ...], fmpq]] = {}
        for powers, weight in poly.terms():
            key = tuple(power if n in positions else 0 for n, power in enumerate(powers))
            found.setdefault(key, {})[tuple(a - b for a, b in zip(powers, key, strict=True))] = weight
        return {self.monomial(key): self.context.from_dict(terms) for key, terms in found.items()}

    def generator_of(self, poly: Poly) -> Generator | None:
        """The generator that the polynomial is, if it is one."""
        return next((generator for generator, variable in self._variable.items() if variable == poly), None)

    def involving(self, poly: Poly, x: Symbol) -> list[int]:
        """The positions of the polynomial's generators that depend on x."""
        degrees = zip(self.generators, poly.degrees(), strict=False)
        return [n for n, (generator, degree) in enumerate(degrees) if degree > 0 and x in symbols_of(generator.expr)]

    def coefficients(self, poly: Poly, position: int) -> list[Poly]:
        """The coefficients of one generator's powers, from the constant one up."""
        terms: list[dict[tuple[int, ...], fmpq]] = [{} for _ in range(poly.degrees()[position] + 1)]
        for powers, coefficient in poly.terms():
            terms[powers[position]][(*powers[:position], 0, *powers[position + 1 :])] = coefficient
        return [self.context.from_dict(part) for part in terms]

    def monomial(self, powers: Sequence[int]) -> Expr:
        return Mul(*(g.base ** (g.exponent * int(n)) for g, n in zip(self.generators, powers, strict=False) if n))

    def expr(self, poly: Poly) -> Expr:
        effort.spend(len(poly))
        return Add(*(rational(coefficient) * self.monomial(powers) for powers, coefficient in poly.terms()))


def _is_composite(base: Expr) -> bool:
    return bool(base.is_Add or base.is_Mul or base.is_Pow or base.is_Rational)


@lru_cache(maxsize=20000)
def _outermost_first(generator: Generator) -> tuple[Any, ...]:
    inner = size(generator.base) + size(generator.exponent.as_coeff_Mul()[1])
    return -inner, not isinstance(generator.base, cos), generator.base.sort_key(), generator.exponent.sort_key()


def _share(atom: atoms.Atom, q: Rational, found: set[Rational]) -> list[tuple[Generator, int]]:
    """atom^q as whole powers of generators, given all the powers of this atom that occur."""
    base, exponent = atom
    algebraic = exponent == 1 and base is not E
    unit = Rational(1 if algebraic else gcd(*(r.p for r in found)), lcm(*(r.q for r in found)))
    if max(map(abs, found)) <= unit * _MAX_DEGREE:
        return [(Generator(base, exponent * unit), int(q / unit))]
    whole = q.p // q.q if algebraic and not _is_composite(base) else 0
    rest = [(Generator(base, exponent * abs(q - whole)), 1 if q > whole else -1)] if q != whole else []
    return [(Generator(base, exponent), whole), *rest] if whole else rest


def _raised(numerator: Poly, denominator: Poly, n: int) -> tuple[Poly, Poly]:
    if n < 0 and not numerator:
        raise Undecided("a denominator is zero")
    if (max(len(numerator), len(denominator)) - 1) * abs(n) > _MAX_TERMS:
        raise Undecided("an expression grew too large to compare exactly")
    return (numerator**n, denominator**n) if n >= 0 else (denominator**-n, numerator**-n)


def _sum(a: tuple[Poly, Poly], b: tuple[Poly, Poly]) -> tuple[Poly, Poly]:
    if a[1] == b[1]:
        return a[0] + b[0], a[1]
    common = a[1].gcd(b[1])
    return a[0] * (b[1] / common) + b[0] * (a[1] / common), a[1] * (b[1] / common)


def _product(a: tuple[Poly, Poly], b: tuple[Poly, Poly]) -> tuple[Poly, Poly]:
    if len(a[0]) * len(b[0]) > 100 * _MAX_TERMS:
        raise Undecided("an expression grew too large to compare exactly")
    return a[0] * b[0], a[1] * b[1]


class Form:
    """numerator/denominator, without a common factor. Powers of roots are not yet reduced."""

    def __init__(self, expr: Expr, region: Region) -> None:
        effort.spend(size(expr))
        tree = atoms.tree(expr, region)
        self.ring = Ring(tree, region)
        numerator, denominator = self.ring.fraction(tree)
        common = numerator.gcd(denominator)
        common *= (denominator / common).leading_coefficient()
        self.numerator, self.denominator = numerator / common, denominator / common
        self._factors: dict[bool, Factors] = {}

    @cached_property
    def is_zero(self) -> bool:
        return not self.ring.reduced(self.numerator)

    def factors(self, reduce_roots: bool = True) -> Factors:
        """A constant, and irreducible factors with their powers; the denominator's are negative."""
        if reduce_roots not in self._factors:
            above, found = self.ring.factors(self.numerator, reduce_roots)
            below, under = self.ring.factors(self.denominator, reduce_roots)
            merged: list[tuple[Poly, int]] = []
            for poly, n in [*found, *((poly, -n) for poly, n in under)]:
                total = n + sum(m for other, m in merged if other == poly)
                merged = [pair for pair in merged if pair[0] != poly] + ([(poly, total)] if total else [])
            self._factors[reduce_roots] = above / below, merged if above else []
        return self._factors[reduce_roots]


def form(expr: Expr, region: Region) -> Form:
    return _form(expr, region.about(expr))


_form = lru_cache(maxsize=20000)(Form)


def cancelled(expr: Expr, region: Region) -> Expr:
    """The normal form as an expression: a product of powers of irreducible factors."""
    if expr.is_Atom:
        return expr
    found = form(expr, region)
    constant, factors = found.factors()
    return Mul(constant, *(found.ring.expr(poly) ** n for poly, n in factors))
