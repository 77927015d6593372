"""A scoring rule that is the tangent plane of a concave function is proper, and that function is its entropy."""

from sympy import Add, Basic, Expr, Integer, S, Symbol

from symfdiv.convex.vector.closure import closed
from symfdiv.convex.vector.convexity import shape_steps
from symfdiv.exact import indexed
from symfdiv.exact.indexed.space import KINKS
from symfdiv.exact.tidying import shortest
from symfdiv.model.conditions import TRUE, And, Comparison, Equal
from symfdiv.model.errors import BadInput
from symfdiv.model.nodes import Cases, Entry, ForAll, MaxOver, MinOver, Sorted
from symfdiv.model.result import step
from symfdiv.model.sentence import say
from symfdiv.model.status import Status
from symfdiv.model.terms import substitute, write_out
from symfdiv.theory.derivation import weakest
from symfdiv.theory.multiclass.risks.problem import Link, Problem, Solution
from symfdiv.theory.multiclass.risks.separation import at_every_label, has_jumps

RANK = 60
_MAX_WRITTEN = 8


def solve(problem: Problem) -> Solution | None:
    loss, p, i, y = problem.loss, problem.p, problem.i, problem.loss.label
    if not problem.is_score or (has_jumps(loss) and not _sees_only_order(loss.body, loss.variable)):
        return None
    truthful = loss.given({loss.variable: p})
    stated = at_every_label(And(truthful.domain, truthful.real), y)
    if closed(problem.as_entropy(S.Zero, ForAll(y, stated, problem.size)), problem.cell).domain != TRUE:
        return None
    rule = substitute(truthful.body, {y: i})
    terms = Add.make_args(rule) if has_jumps(loss) else (rule,)
    body = problem.tidy(Add(*(problem.sum(Entry(p, i) * term) for term in terms)))
    if problem.size.is_Integer and body.has(Cases):
        body = problem.tidy(write_out(body, {}))
        *others, last = problem.each_class(Entry(p, i))
        body = shortest(body, problem.tidy(substitute(body, {last: 1 - Add(*others)}).expand()))
    if not _is_tangent(rule, body, problem):
        return None
    try:
        concavity = shape_steps(problem.as_entropy(body), problem.cell)
    except BadInput:
        return None
    if weakest(concavity) is not Status.PROVED:
        return None
    truth = Equal(loss.variable, p)
    text = (
        "The rule is the tangent plane of H at {}, read off at the vertex of the label. A concave function lies below "
        "its tangent planes, so the rule is proper: its risk is least at {}."
    )
    steps = (step("truthful risk", "At {} the risk is {}. Call that H.", truth, body), *concavity)

    def link() -> Link | None:
        if body.has(MaxOver, MinOver, Sorted, *KINKS):
            return None
        note = say("The rule is proper, so the truth is a best prediction; the only one, if H is strictly concave.")
        return Link(Entry(p, i), Entry(p, i), (note,))

    return Solution(problem.entropy(body), (*steps, step("proper rule", text, loss.variable, truth)), link)


def _sees_only_order(term: Basic, q: Symbol) -> bool:
    """Then each prediction on the boundary has the losses of one inside, and its jumps do no harm."""
    if isinstance(term, Comparison):
        sides = (
            side.body if isinstance(side, MaxOver | MinOver) and side.condition == TRUE else side for side in term.args
        )
        if all(isinstance(side, Entry | Sorted) for side in sides):
            return True
    return term != q and all(_sees_only_order(arg, q) for arg in term.args)


def _is_tangent(rule: Expr, height: Expr, problem: Problem) -> bool:
    """Whether the rule less the gradient is the same for every label i. Its mean under p is the height already."""
    p, i, size = problem.p, problem.i, problem.size
    slope = indexed.gradient(height, p, i, problem.space)
    if indexed.is_zero(rule - slope - height + problem.sum(Entry(p, i) * slope), problem.space):
        return True
    if not size.is_Integer or size > _MAX_WRITTEN:
        return False
    height = write_out(height, {})
    rules = enumerate(problem.each_class(rule), 1)
    gaps = [part - indexed.gradient(height, p, Integer(n), problem.space) for n, part in rules]
    return all(indexed.is_zero(gap - gaps[0], problem.space) for gap in gaps[1:])
