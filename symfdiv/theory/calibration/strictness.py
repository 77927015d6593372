"""How strictly a concave entropy bends, on the whole simplex with its faces."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from sympy import Add, Basic, Expr, Integer, Matrix, S, Symbol, Tuple, exp, log, oo

from symfdiv.convex.convexity import is_convex_profile
from symfdiv.convex.polyhedral import is_piecewise_linear
from symfdiv.convex.profile import Profile, interval
from symfdiv.convex.reading import UNIT, EmptyDomain, profile_of
from symfdiv.convex.vector.curvature import shaped
from symfdiv.convex.vector.linear import as_quadratic
from symfdiv.convex.vector.setting import Setting
from symfdiv.exact import identity, indexed, signs
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import is_infinite, symbols_of
from symfdiv.model.conditions import TRUE, Equal, Unequal
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import (
    Abs,
    Cases,
    Entry,
    Extremum,
    ForAll,
    Given,
    K,
    MaxOver,
    ProdOver,
    Reduction,
    Root,
    Sorted,
    SumOver,
)
from symfdiv.model.terms import coordinates, substitute, unname, write_out
from symfdiv.theory.equivalence.ranks import through_ranks
from symfdiv.theory.multiclass.risks.problem import Problem
from symfdiv.theory.multiclass.risks.search import attempt
from symfdiv.theory.multiclass.risks.shapes import moves

_MAX_WRITTEN = 12


def is_symmetric(term: Basic, size: Expr, classes: frozenset[Symbol] = frozenset()) -> bool:
    """Whether the term treats all classes alike: an index only picks an entry, or is compared with another."""
    if isinstance(term, Entry):
        return term.args[1] in classes
    if isinstance(term, Equal | Unequal) and set(term.args) <= classes:
        return True
    if isinstance(term, Reduction | ForAll):
        index, *parts, own = term.args
        if not any(index in symbols_of(entry) for entry in Tuple(*parts).atoms(Entry)):  # it counts ranks
            return all(is_symmetric(part, size, classes - {index}) for part in parts)
        return own == size and all(is_symmetric(part, size, classes | {index}) for part in parts)
    return not (term in classes or isinstance(term, Given)) and all(
        is_symmetric(arg, size, classes) for arg in term.args
    )


def _is_bounded(term: Basic, p: Symbol) -> bool:
    """Whether it is evidently finite on the closed simplex."""
    if p not in symbols_of(term) or isinstance(term, Entry | Sorted):
        return True
    if term.is_Pow:
        return bool(term.exp.is_positive) and _is_bounded(term.base, p)
    is_tame = term.is_Add or term.is_Mul or isinstance(term, Reduction | Extremum | Abs)
    return bool(is_tame) and all(_is_bounded(arg, p) for arg in term.args)


def is_strictly_concave(profile: Profile) -> bool:
    """For a concave function on [0, 1]: whether it is finite inside, with no straight piece."""
    x, inner = profile.x, list(zip(profile.pieces, profile.gaps, strict=True))[1:-1]
    return profile.knots[:1] + profile.knots[-1:] == UNIT and not any(
        is_infinite(piece) or identity.is_zero(derivative(derivative(piece, x), x), gap) for piece, gap in inner
    )


@dataclass(frozen=True)
class Shape:
    """A concave entropy that is finite inside the simplex."""

    problem: Problem
    body: Expr

    def is_strict(self) -> bool | None:
        """Whether H is strictly concave; None if that is open. With a symbolic k, one k is enough for False."""
        if self._has_part(strictly=True):
            return True
        return attempt(self.problem, self._written_out)

    def gains_by_averaging(self) -> bool:
        """True is a proof that H rises when the likeliest classes and any other class share their mass equally."""
        if self._has_part(strictly=False) or any(map(self._favours_second_rank, self._spellings())):
            return True
        return bool(self.is_strict()) and self._is_unchanged_by_swaps()

    def _favours_second_rank(self, body: Expr) -> bool:
        """Whether H is a constant plus sum_i w_i p_(i), with w_1 < w_2. H is concave, so the later w_i are no less."""
        p, gain = self.problem.p, S.Zero
        for term in Add.make_args(body.as_independent(p, as_Add=True)[1]):
            first, second = (self._weight_of_rank(term, Integer(rank)) for rank in (1, 2))
            if first is None or second is None:
                return False
            gain += second - first
        return indexed.known_sign(gain, self.problem.space) == 1

    def _weight_of_rank(self, term: Expr, rank: Expr) -> Expr | None:
        """None unless the term is linear in the sorted probabilities."""
        p = self.problem.p
        scale, node = term.as_independent(p, as_Add=False)
        node = substitute(node, dict.fromkeys(self._tops(node), Sorted(p, 1)))
        if isinstance(node, Sorted) and node.args[1].is_Integer:
            return scale if node.args[1] == rank else S.Zero
        if not isinstance(node, SumOver) or node.size != self.problem.size:
            return None
        weight = Cases(node.body / Sorted(p, node.variable), node.condition, 0)
        return None if p in symbols_of(weight) else scale * substitute(weight, {node.variable: rank})

    def _tops(self, term: Expr) -> list[Expr]:
        """The nodes of the term that are max_i p_i."""
        p, size = self.problem.p, self.problem.size
        return [top for top in term.atoms(MaxOver) if top.args[1:] == (Entry(p, top.variable), TRUE, size)]

    def _is_unchanged_by_swaps(self) -> bool:
        """For a given k, where the entries may have been typed one by one."""
        p, size = self.problem.p, self.problem.size
        if not size.is_Integer or size > _MAX_WRITTEN:
            return False
        first, second, *rest = (Entry(p, n + 1) for n in range(int(size)))
        orders = (first, second, *rest), (second, first, *rest), (second, *rest, first)
        plain, *moved = (write_out(unname(self.body), {p: order}) for order in orders)
        return all(indexed.is_zero(other - plain, self.problem.space) for other in moved)

    def _spellings(self) -> Iterable[Expr]:
        typed, space = unname(self.body), self.problem.space
        return dict.fromkeys((typed, indexed.normalised(typed, space), through_ranks(typed, space)))

    def _has_part(self, strictly: bool) -> bool:
        """One part that bends is enough, if the rest is concave and finite. Averaging needs symmetry too."""
        problem = self.problem
        setting = Setting(frozenset({problem.p}), problem.space)
        for body in self._spellings():
            if not strictly and not is_symmetric(body, problem.size):
                continue
            terms = [term for term in Add.make_args(body) if setting.moves(term) and not setting.is_affine(term)]
            for part in dict.fromkeys((Add(*terms), *terms)):
                rest = Add(*terms) - part
                is_harmless = _is_bounded(rest, problem.p) and shaped(rest, -1, setting) is not None
                if is_harmless and attempt(problem, partial(self._bends, part, strictly)):
                    return True
        return False

    def _bends(self, part: Expr, strictly: bool) -> bool:
        """Whether the part is strictly concave or, if that is not asked, gains by averaging."""
        if not strictly and self._falls_with_top(part):
            return True
        if (found := self._composed(part)) is None:
            return False
        (outer, span, h), problem = found, self.problem
        each = problem.each_class(h) if problem.i in symbols_of(h) else [h]
        direction = self._direction(outer, span)
        if not each or not direction or not all(self._is_curved(direction * one) for one in each):
            return False
        t = problem.t
        if not strictly or is_convex_profile(self._profile(-outer, t, span)):
            return True
        # A power mean is straight only along a ray from 0, and the simplex holds no two points of a ray.
        base, r = h.as_base_exp()
        return base == problem.x and is_convex_profile(self._profile(-substitute(outer, {t: t**r}), t, (S.Zero, oo)))

    def _falls_with_top(self, part: Expr) -> bool:
        """Whether the part is a strictly falling function of the largest probability."""
        p, t = self.problem.p, self.problem.t
        outer = substitute(part, dict.fromkeys((Sorted(p, 1), *self._tops(part)), t))
        return p not in symbols_of(outer) and self._direction(outer, UNIT) == -1

    def _composed(self, part: Expr) -> tuple[Expr, tuple[Expr, Expr], Expr] | None:
        """The part as F(sum_i h(p_i)): F in t, the range of that sum, and h in x and i."""
        problem, p, t = self.problem, self.problem.p, self.problem.t
        nodes = sorted((node for node in part.atoms(Reduction, Sorted) if p in symbols_of(node)), key=str)
        stand_ins = {node: Symbol(f"#{n}") for n, node in enumerate(nodes)}
        outer = substitute(part, stand_ins)
        if p in symbols_of(outer) or not nodes or any(node.has(Root) for node in nodes):
            return None
        if not all(isinstance(node, SumOver | ProdOver) and node.size == problem.size for node in nodes):
            return None
        weights = [derivative(outer, symbol) for symbol in stand_ins.values()]
        summands = [
            substitute(Cases(n.body, n.condition, int(isinstance(n, ProdOver))), {n.variable: problem.i}) for n in nodes
        ]
        if not part.has(ProdOver) and not symbols_of(Tuple(*weights)) & set(stand_ins.values()):
            outer, span, h = t, (-oo, oo), Add(*(w * s for w, s in zip(weights, summands, strict=True)))
        elif len(nodes) > 1:
            return None
        elif isinstance(nodes[0], ProdOver):
            outer, span, h = substitute(part, {nodes[0]: exp(t)}), (-oo, oo), log(summands[0])
        else:
            outer, span, h = substitute(part, {nodes[0]: t}), problem.space.bounds(nodes[0]), summands[0]
        h = substitute(h, {Entry(p, problem.i): problem.x})
        return None if p in symbols_of(h) else (outer, span, h)

    def _profile(self, body: Expr, x: Symbol, span: tuple[Expr, Expr]) -> Profile:
        function = Definition(Kind.PLAIN, "h", (Argument(x),), body, domain=interval(x, *span, (True, True)))
        try:
            return profile_of(function, self.problem.cell)
        except EmptyDomain:
            raise Undecided("a part of the entropy is nowhere real") from None

    def _direction(self, outer: Expr, span: tuple[Expr, Expr]) -> int:
        """1 if the function rises strictly wherever it is finite, -1 if it falls strictly, and else 0."""
        t = self.problem.t
        profile = self._profile(outer, t, span)
        pieces = [pair for pair in zip(profile.pieces, profile.gaps, strict=True) if not is_infinite(pair[0])]
        if any(identity.is_zero(derivative(piece, t), gap) for piece, gap in pieces):
            return 0
        finite = [n for n, piece in enumerate(profile.pieces) if not is_infinite(piece)]
        ends = (-oo, *profile.knots, oo)
        found = moves(profile, ends[finite[0]], ends[finite[-1] + 1])
        return found.pop() if len(found) == 1 else 0

    def _is_curved(self, h: Expr) -> bool:
        """Whether h is strictly concave on [0, 1], and finite at 0, so that it still tells points of a face apart."""
        profile = self._profile(-h, self.problem.x, UNIT)
        return is_strictly_concave(profile) and not is_infinite(profile.values[0]) and is_convex_profile(profile)

    def _written_out(self) -> bool | None:
        """A piecewise-linear H is not strictly concave, and a quadratic one is unless its Hessian is singular."""
        problem, size = self.problem, self.problem.size
        k = int(size) if size.is_Integer else max(3, problem.loss.least_size)
        if k > _MAX_WRITTEN:
            return None
        free = coordinates(problem.p, k - 1)
        body = write_out(substitute(unname(self.body), {K: Integer(k)}), {problem.p: (*free, 1 - Add(*free))})
        if is_piecewise_linear([body], free):
            return False
        polynomial = as_quadratic(body, free) if size.is_Integer else None
        if polynomial is None:
            return None
        hessian = Matrix([[polynomial.diff(u).diff(v).as_expr() for u in free] for v in free])
        return bool(signs.sign(hessian.det(), problem.space.region))
