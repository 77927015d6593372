"""The functions of one score that a loss is made of, and the facts about them that the rules ask for."""

from sympy import Expr, S, Tuple, oo

from symfdiv.convex.profile import Profile
from symfdiv.convex.reading import profile_of
from symfdiv.convex.slopes import slopes
from symfdiv.exact import signs
from symfdiv.exact.region import is_infinite, symbols_of
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.nodes import Entry
from symfdiv.model.terms import substitute
from symfdiv.theory.multiclass.risks.problem import Problem
from symfdiv.theory.multiclass.risks.separation import Separable
from symfdiv.theory.multiclass.risks.shapes import is_continuous_at


def curve(body: Expr, problem: Problem) -> Profile:
    """A function of the problem's t, on the whole line."""
    return profile_of(Definition(Kind.MARGIN, "phi", (Argument(problem.t),), body), problem.cell)


def own_and_other(risk: Separable) -> tuple[Expr, Expr] | None:
    """f and g, if the risk is sum_i p_i f(a_i) + (1 - p_i) g(a_i)."""
    problem = risk.problem
    own, other = (substitute(risk.summand, {Entry(problem.p, problem.i): end}) for end in (S.One, S.Zero))
    return None if symbols_of(Tuple(own, other)) & {problem.p, problem.i} else (own, other)


def ends(profile: Profile) -> tuple[Expr, Expr]:
    """The limits at -oo and at oo."""
    return profile.limit(0, -1), profile.limit(len(profile.knots), 1)


def is_regular(profile: Profile, span: tuple[Expr, Expr] = (-oo, oo)) -> bool:
    """Whether the function is continuous and bounded below on the line or a closed interval, and finite inside it."""
    values, pieces = profile.values, profile.pieces
    if not is_infinite(span[0]):
        if profile.knots[:1] + profile.knots[-1:] != span:
            return False
        values, pieces = values[1:-1], pieces[1:-1]
    if any(map(is_infinite, values + pieces)) or -oo in (*profile.values, *ends(profile)):
        return False
    return all(is_continuous_at(profile, n) for n in range(len(profile.knots)))


def slope_sign(profile: Profile, at: Expr) -> int:
    """At a kink, that of the slope nearest to 0."""
    return signs.sign(slopes(profile).least.at(at), profile.region)
