"""g(x) = T log sum_n w_n exp(<A_n, x> + b_n), where the A_n are affinely independent.

Then y/T is a mixture of the A_n in one way at most, with shares q_n, and g*(y) = T sum_n q_n (log(q_n/w_n) - b_n).
"""

from sympy import Add, Expr, Matrix, S, exp, log

from symfdiv.convex.vector.linear import affine_form, compared
from symfdiv.convex.vector.problem import Conjugate, Problem
from symfdiv.convex.writing import Written
from symfdiv.exact import signs
from symfdiv.model.conditions import And, AtLeast, Equal, Greater
from symfdiv.model.nodes import Cases
from symfdiv.model.result import step

RANK = 52


def rule(problem: Problem) -> Conjugate | None:
    if not problem.is_short:
        return None
    variables, (body, conditions) = problem.variables, problem.written_out
    constant, moving = body.as_independent(*variables, as_Add=True)
    scale, call = moving.as_independent(*variables, as_Add=False)
    if not isinstance(call, log) or not set(conditions) <= {Greater(call.args[0], 0)}:
        return None
    columns, offsets = [], []
    for term in Add.make_args(call.args[0]):
        weight, core = term.as_independent(*variables, as_Add=False)
        base, exponent = core.powsimp().as_base_exp() if core != 1 else (S.Exp1, S.Zero)
        form = affine_form(exponent, variables) if base is S.Exp1 else None
        if form is None or signs.sign(weight, problem.region) <= 0:
            return None
        columns.append([*((scale * slope).expand() for slope in form[:-1]), S.One])
        offsets.append(weight * exp(form[-1]))
    system, target = Matrix(columns).T, Matrix([*problem.duals, S.One])
    if not all(entry.is_Rational for entry in system) or system.rank() < system.cols:
        return None
    if signs.sign(scale, problem.region) <= 0:
        return None
    rows = system.T.rref()[1]
    shares: list[Expr] = list(system.extract(rows, range(system.cols)).inv() * target.extract(rows, [0]))
    residuals = [gap for gap in (system * Matrix(shares) - target).expand() if gap != 0]
    domain = And(*(compared(AtLeast, share) for share in shares), *(compared(Equal, gap) for gap in residuals))
    terms = [share * log(share / offset) for share, offset in zip(shares, offsets, strict=True)]
    closed = Add(*(Cases(term, Greater(share, 0), 0) for term, share in zip(terms, shares, strict=True)))
    value = Written(scale * Add(*terms) - constant, domain, Cases(scale * closed - constant, domain, S.Infinity))
    text = "The conjugate of log-sum-exp is the relative entropy of the shares that mix the slopes into {}: {}."
    return Conjugate(value, None, (step("log-sum-exp", text, problem.y, tuple(shares)),), ties=True)
