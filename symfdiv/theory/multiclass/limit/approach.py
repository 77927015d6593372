"""A parameter on its way to a point, from one side."""

from dataclasses import dataclass

from sympy import Expr, S, Symbol, log, oo

from symfdiv.exact import limits
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell, by_cases, leaves
from symfdiv.exact.region import Region, is_infinite, symbols_of
from symfdiv.model.conditions import Condition
from symfdiv.model.definition import Limit
from symfdiv.model.errors import Undecided
from symfdiv.model.sentence import say


@dataclass(frozen=True)
class Approach:
    parameter: Symbol
    point: Expr
    side: int
    """1 if the parameter is above the point, and -1 if it is below."""

    @staticmethod
    def each(limit: Limit) -> list["Approach"]:
        if is_infinite(limit.point):
            return [Approach(limit.parameter, limit.point, -1 if limit.point is oo else 1)]
        return [Approach(limit.parameter, limit.point, side) for side in (1, -1) if limit.side in (0, side)]

    def near(self, region: Region) -> Region:
        """The region, with the parameter last and close to the point."""
        far = -self.side * S.One if is_infinite(self.point) else self.point + self.side * S.Half
        return region.without(self.parameter).within(self.parameter, *(self.point, far)[:: self.side])

    def eventually(self, condition: Condition, cell: Cell) -> bool:
        """Whether a condition on scalars holds for the values of the parameter that are closest to the point."""
        tree = by_cases(lambda part: part.holds(condition), [self.parameter], cell.within(self.near(cell.region)))
        return list(leaves(tree))[0 if self.side > 0 else -1].outcome

    def limit(self, scalar: Expr, cell: Cell) -> Expr | None:
        """The limit of an expression without kinks. None if that is not real near the point."""
        near = cell.within(self.near(cell.region))
        try:
            return self.smooth_limit(self._smooth(scalar, near), near.region)
        except NotReal:
            return None

    def _smooth(self, term: Expr, near: Cell) -> Expr:
        """As `Cell.smooth`, but only the signs right next to the point are asked for."""
        if term.is_Atom or self.parameter not in symbols_of(term):
            return near.smooth(term)
        args = [self._smooth(arg, near) for arg in term.args]
        if isinstance(term, log) or (term.is_Pow and not (term.exp.is_Integer and term.exp > 0)):
            sign = self._sign(args[0], near.region)
            if sign == 0 and term.is_Pow and self._sign(args[1], near.region) > 0:
                return S.Zero
            if sign == 0 or (sign < 0 and not (term.is_Pow and term.exp.is_Integer)):
                raise NotReal
        return term.func(*args)

    def _sign(self, scalar: Expr, near: Region) -> int:
        return limits.sign_near(scalar, self.parameter, near, -self.side)

    def smooth_limit(self, scalar: Expr, near: Region) -> Expr:
        return limits.limit(scalar, self.parameter, near, -self.side)

    def undecided(self, problem: str) -> Undecided:
        return Undecided(say("the limit as {} tends to {} " + problem, self.parameter, self.point))
