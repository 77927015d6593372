"""How strictly a concave entropy bends, on the whole simplex with its faces."""

from collections.abc import Iterator
from dataclasses import dataclass

from sympy import Add, Basic, Expr, Matrix, S, Symbol, Tuple, exp, log, oo

from symfdiv.convex.convexity import is_convex_profile
from symfdiv.convex.profile import Profile, interval
from symfdiv.convex.reading import UNIT, EmptyDomain, profile_of
from symfdiv.convex.vector.convexity_rules import shaped
from symfdiv.convex.vector.convexity_setting import Setting
from symfdiv.exact import identity, indexed, signs
from symfdiv.exact.derivative import derivative
from symfdiv.exact.region import is_infinite, symbols_of
from symfdiv.model.conditions import TRUE, Equal, Unequal
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Cases, Entry, ForAll, Given, MaxOver, ProdOver, Reduction, Root, Sorted, SumOver
from symfdiv.model.terms import coordinates, substitute, unname, write_out
from symfdiv.theory.multiclass.risks.problem import Problem
from symfdiv.theory.multiclass.risks.search import attempt
from symfdiv.theory.multiclass.risks.shapes import moves

_MAX_QUADRATIC = 12


def is_symmetric(term: Basic, classes: frozenset[Symbol] = frozenset()) -> bool:
    """Whether the term treats all classes alike: an index only picks an entry, or is compared with another."""
    if isinstance(term, Entry):
        return term.args[1] in classes
    if isinstance(term, Equal | Unequal) and set(term.args) <= classes:
        return True
    if isinstance(term, Reduction | ForAll):
        index, *parts, size = term.args
        if not any(index in symbols_of(entry) for entry in Tuple(*parts).atoms(Entry)):  # it counts ranks
            return all(is_symmetric(part, classes - {index}) for part in parts)
        return size.is_Atom and all(is_symmetric(part, classes | {index}) for part in parts)
    return term not in classes and not isinstance(term, Given) and all(is_symmetric(arg, classes) for arg in term.args)


def curved_pieces(profile: Profile) -> Iterator[bool]:
    """For each finite piece, whether it is not a line."""
    for piece, gap in zip(profile.pieces, profile.gaps, strict=True):
        if not is_infinite(piece):
            yield not identity.is_zero(derivative(derivative(piece, profile.x), profile.x), gap)


def is_strictly_concave(profile: Profile) -> bool:
    """For a concave function: whether it is finite all over (0, 1), with no straight piece."""
    inner = profile.pieces[1:-1]
    return (
        profile.knots[:1] + profile.knots[-1:] == UNIT
        and not any(map(is_infinite, inner))
        and all(curved_pieces(profile))
    )


@dataclass(frozen=True)
class Shape:
    """A concave entropy that is finite inside the simplex."""

    problem: Problem
    body: Expr

    def is_strict(self) -> bool:
        """True is a proof that H is strictly concave."""
        return bool(attempt(self.problem, self._is_definite)) or self._has_part(strictly=True)

    def gains_by_averaging(self) -> bool:
        """True is a proof that H rises when the likeliest classes and any other class share their mass equally."""
        return self._has_part(strictly=False)

    def _has_part(self, strictly: bool) -> bool:
        """One part that bends is enough, if the rest is concave; and symmetric, if an average is to keep it."""
        problem = self.problem
        setting = Setting(frozenset({problem.p}), problem.space)
        for body in dict.fromkeys((unname(self.body), indexed.normalised(unname(self.body), problem.space))):
            terms = [term for term in Add.make_args(body) if setting.moves(term)]
            if not strictly and not is_symmetric(body):
                continue
            terms = [term for term in terms if not setting.is_affine(term)]
            for part in dict.fromkeys((Add(*terms), *terms)):
                if attempt(problem, lambda part=part: self._bends(part, strictly)):  # type: ignore[misc]
                    if shaped(Add(*terms) - part, -1, setting) is not None:
                        return True
        return False

    def _bends(self, part: Expr, strictly: bool) -> bool:
        """Whether the part is F(N), with N convex and F falling, or N concave and F rising, both strictly."""
        problem, p, t, x = self.problem, self.problem.p, self.problem.t, self.problem.x
        nodes = sorted((node for node in part.atoms(Reduction, Sorted) if p in symbols_of(node)), key=str)
        stand_ins = {node: Symbol(f"#{n}") for n, node in enumerate(nodes)}
        outer = substitute(part, stand_ins)
        if p in symbols_of(outer) or not nodes or any(node.has(Root) for node in nodes):
            return False
        if len(nodes) == 1 and nodes[0] in (Sorted(p, 1), self._top(nodes[0])):
            return not strictly and self._direction(substitute(part, {nodes[0]: t}), UNIT) == -1
        if not all(isinstance(node, SumOver | ProdOver) and node.size == problem.size for node in nodes):
            return False
        weights = [derivative(outer, symbol) for symbol in stand_ins.values()]
        summands = [
            substitute(Cases(n.body, n.condition, int(isinstance(n, ProdOver))), {n.variable: problem.i}) for n in nodes
        ]
        if not part.has(ProdOver) and not symbols_of(Tuple(*weights)) & set(stand_ins.values()):
            h, outer, span = Add(*(w * s for w, s in zip(weights, summands, strict=True))), t, (-oo, oo)
        elif len(nodes) > 1:
            return False
        elif isinstance(nodes[0], ProdOver):
            h, outer, span = log(summands[0]), substitute(part, {nodes[0]: exp(t)}), (-oo, oo)
        else:
            h, outer, span = summands[0], substitute(part, {nodes[0]: t}), problem.space.bounds(nodes[0])
        h = substitute(h, {Entry(p, problem.i): x})
        each = problem.each_class(h) if problem.i in symbols_of(h) else [h]
        direction = self._direction(outer, span)
        if p in symbols_of(h) or not each or not direction or not all(self._is_curved(direction * one) for one in each):
            return False
        if not strictly or is_convex_profile(self._profile(-outer, t, span)):
            return True
        # A power mean is straight only along a ray from 0, and the simplex holds no two points of a ray.
        base, r = h.as_base_exp()
        return base == x and is_convex_profile(self._profile(-substitute(outer, {t: t**r}), t, (S.Zero, oo)))

    def _top(self, like: Expr) -> Expr:
        index = like.args[0]
        return MaxOver(index, Entry(self.problem.p, index), TRUE, self.problem.size)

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

    def _is_definite(self) -> bool:
        """A concave quadratic is strictly concave unless its Hessian along the simplex is singular."""
        problem = self.problem
        if not problem.size.is_Integer or problem.size > _MAX_QUADRATIC:
            return False
        free = coordinates(problem.p, int(problem.size) - 1)
        body = write_out(unname(self.body), {problem.p: (*free, 1 - Add(*free))})
        polynomial = body.as_poly(*free) if body.is_polynomial(*free) else None
        if polynomial is None or polynomial.total_degree() != 2:
            return False
        hessian = Matrix([[polynomial.diff(u).diff(v).as_expr() for u in free] for v in free])
        return bool(signs.sign(hessian.det(), problem.space.region))
