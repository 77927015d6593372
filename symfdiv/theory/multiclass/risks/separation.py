"""A risk that is a sum over the coordinates of the decision: constant + sum_i sum_f m_f(i) f(a_i).

Each weight m_f(i) is linear in p. The decisions may be bounded coordinate by coordinate, and may have a given sum.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from sympy import Add, Basic, Expr, Mul, S, Symbol, cancel

from symfdiv.convex.profile import Profile
from symfdiv.convex.reading import profile_of
from symfdiv.convex.vector.domains import holds_inside, weak_form
from symfdiv.exact import indexed, signs
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.indexed import Space
from symfdiv.exact.indexed.entries import with_sum
from symfdiv.exact.indexed.jumps import is_continuous, tests
from symfdiv.exact.region import symbols_of
from symfdiv.exact.smoothing import smooth
from symfdiv.exact.tidying import cost
from symfdiv.model.conditions import FALSE, TRUE, And, Condition, Equal, Unequal, conjuncts
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Abs, Binder, Cases, Entry, Extremum, ForAll, Given, K, Sign, Sorted, SumOver
from symfdiv.model.result import Step, step
from symfdiv.model.terms import substitute, write_out
from symfdiv.theory.multiclass.risks.problem import Problem

Term = tuple[Expr, Expr]
"""A weight, in p and i, and a function of one coordinate t, which may depend on i too."""


class _Coupled(Exception):
    """Some term depends on two coordinates."""


@dataclass(frozen=True)
class Separable:
    problem: Problem
    constant: Expr
    terms: tuple[Term, ...]
    bounds: Condition
    """On each coordinate t."""
    total: Expr | None

    @property
    def summand(self) -> Expr:
        return Add(*(weight * function for weight, function in self.terms))

    @property
    def risk(self) -> Expr:
        problem = self.problem
        summand = substitute(self.summand, {problem.t: Entry(problem.loss.variable, problem.i)})
        return self.constant + SumOver(problem.i, summand, TRUE, problem.size)

    def groups(self, index: Expr | None = None) -> list[Term] | None:
        """The terms, of one class or of all, joined where their weights are proportional. None unless all are >= 0."""
        problem, found = self.problem, dict[Expr, Expr]()
        at = {} if index is None else {problem.i: index}
        for weight, function in self.terms:
            weight, function = (substitute(part, at) for part in (weight, function))
            weight = weight if index is None else write_out(weight, {})
            if weight == 0:
                continue
            ratios = ((known, _ratio(weight, known, problem)) for known in found)
            known, ratio = next((pair for pair in ratios if pair[1] is not None), (None, None))
            if known is None:
                sides = problem.signs_of(weight) - {0}
                if len(sides) != 1:
                    return None
                ratio = S(sides.pop())
                known = ratio * weight
            found[known] = found.get(known, S.Zero) + ratio * function
        return list(found.items())

    def single(self) -> tuple[Expr, Expr, Expr] | None:
        """The risk as constant + sum_i m_i psi(a_i) with m >= 0, where the sum of the a_i is given."""
        if self.total is None:
            return None
        t, i = self.problem.t, self.problem.i
        slope = Add(*(weight for weight, function in self.terms if function == t))
        for fixed in (S.Zero, slope.expand().as_independent(i, as_Add=True)[0]):  # the same multiple of every a_i
            groups = replace(self, terms=(*(term for term in self.terms if term[1] != t), (slope - fixed, t))).groups()
            if groups and len(groups) == 1 and i not in symbols_of(groups[0][1]):
                break
        else:
            return None
        ((m, psi),) = groups
        scale = Mul(*(factor for factor in Mul.make_args(m) if not symbols_of(factor) & {self.problem.p, i}))
        scale = scale if signs.sign(scale, self.problem.space.region) > 0 else -scale
        return self.constant + fixed * self.total, _tidy(m / scale, self.problem), psi * scale

    @property
    def step(self) -> Step:
        template = "The risk is {}, and the entries of {} add up to {}."
        return step("shared budget", template, self.risk, self.problem.loss.variable, self.total)

    def profile(self, function: Expr) -> Profile:
        """One coordinate's function, which is oo out of bounds."""
        argument = Argument(self.problem.t, probability=self.problem.is_score)
        return profile_of(Definition(Kind.LOSS, "L", (argument,), function, domain=self.bounds), self.problem.cell)


@lru_cache(maxsize=64)
def separated(problem: Problem) -> Separable | None:
    loss = problem.loss
    space = Space.of(loss, problem.cell)
    total = space.vectors[0].total
    if total is not None and weak_form(loss.domain) != loss.domain and not is_continuous(loss.body, space):
        return None  # a jump in one coordinate may be reached only where another is at an end that was left out
    stated = at_every_label(And(loss.domain, loss.real), loss.label)
    try:
        bounds = And(*(_bound(problem, space, part) for part in conjuncts(stated)))
    except _Coupled:
        return None
    for body in _spellings(loss, space):
        try:
            parts = list(_parts(problem, with_total(body, loss, total)))
        except _Coupled:
            continue
        weights: dict[Expr, Expr] = {}
        for weight, function in parts:
            for scale, part in _summands(_on_unit(function, problem) if problem.is_score else function, problem.t):
                weights[part] = weights.get(part, S.Zero) + scale * weight
        constant = problem.sum(weights.pop(S.One, S.Zero))
        terms = tuple((_tidy(weight, problem), function) for function, weight in weights.items())
        return Separable(problem, problem.tidy(constant), terms, bounds, total)
    return None


def _spellings(loss: Definition, space: Space) -> Iterator[Expr]:
    """The normal form comes second, since it may hide which terms belong together."""
    yield loss.body
    if not has_jumps(loss):
        yield indexed.normalised(loss.body, space).expand(deep=False)


def has_jumps(loss: Definition) -> bool:
    """Whether a decision on the boundary may do better than all those near it."""
    return any(loss.variable in symbols_of(jump) for jump in (*loss.body.atoms(Cases), *tests(loss.body)))


def _tidy(weight: Expr, problem: Problem) -> Expr:
    """A weight reads best as its part in p_i plus the rest."""
    weight, own = problem.tidy(weight), Entry(problem.p, problem.i)
    rest = problem.tidy(substitute(weight, {own: S.Zero}))
    apart = problem.tidy(substitute(weight, {own: S.One}) - rest) * own + rest
    return apart if cost(apart) < cost(weight) + 2 else weight


def _on_unit(function: Expr, problem: Problem) -> Expr:
    """The function without the kinks that no probability reaches."""
    if function.has(Cases, Sign, Given) or not function.has(Abs, Extremum):
        return function
    try:
        return smooth(function, problem.space.region.within(problem.t, S.Zero, S.One))
    except (Undecided, NotReal):
        return function


def with_total(body: Basic, loss: Definition, total: Expr | None) -> Basic:
    return body if total is None else with_sum(body, loss.variable, loss.size, total)


def _bound(problem: Problem, space: Space, condition: Condition) -> Condition:
    """What a condition asks of each coordinate. Inside the simplex every label counts, so a_y stands for all."""
    loss, index = problem.loss, problem.loss.label
    if loss.variable not in symbols_of(condition):
        if index in symbols_of(condition) or not problem.cell.holds(condition):
            raise _Coupled
        return TRUE
    if isinstance(condition, ForAll) and condition.args[2] == loss.size:
        index, condition = condition.args[:2]
    scalar = substitute(condition, {Entry(loss.variable, index): problem.t})
    if not symbols_of(scalar) & {loss.variable, index, loss.label}:
        return scalar
    if holds_inside(with_total(condition, loss, space.vectors[0].total), Space.ambient(loss, problem.cell)):
        return TRUE
    raise _Coupled


def at_every_label(condition: Condition, label: Symbol) -> Condition:
    """What is asked of j where j = y, and what is asked where j != y, both asked of every j.

    If that holds at every label, so does the condition. The converse is true if no binder mentions the label any more.
    """
    if isinstance(condition, And):
        return And(*(at_every_label(part, label) for part in condition.args))
    if not isinstance(condition, ForAll) or label not in symbols_of(condition):
        return condition
    j, inner, size = condition.args
    own, other = (substitute(inner, label_tests(condition, truth, label)) for truth in (TRUE, FALSE))
    own = TRUE if own == other else substitute(own, {label: j})
    return And(ForAll(j, own, size), ForAll(j, at_every_label(other, label), size))


def label_tests(term: Basic, truth: Condition, label: Symbol) -> dict[Basic, Basic]:
    """The value of each j = y and j != y in a binder over j, given that of j = y."""
    pair = (term.args[0], label)
    return {
        kind(*sides): value
        for kind, value in ((Equal, truth), (Unequal, truth.negated()))
        for sides in (pair, pair[::-1])
    }


def _parts(problem: Problem, term: Expr, factor: Expr = S.One) -> Iterator[Term]:
    """The terms of sum_y p_y factor term. The function 1 collects the constants."""
    loss, i = problem.loss, problem.i
    a, y = loss.variable, loss.label
    scale, term = term.as_independent(a, as_Add=False) if a in symbols_of(term) else (term, S.One)
    factor *= scale
    if term.is_Add:
        for part in term.args:
            yield from _parts(problem, part, factor)
    elif isinstance(term, SumOver) and term.size == loss.size:
        yield from _parts_of_sum(problem, term, factor)
    elif len(places := {entry.args[1] for entry in term.atoms(Entry)}) == 1 and symbols_of(*places) <= {K}:
        (place,) = places  # one given class, whatever the label
        weight = Cases(1, Equal(i, place), 0) * SumOver(y, Entry(problem.p, y) * factor, TRUE, loss.size)
        yield weight, _function(problem, term, place)
    else:
        yield substitute(Entry(problem.p, y) * factor, {y: i}), _function(problem, term, y)


def _parts_of_sum(problem: Problem, term: SumOver, factor: Expr) -> Iterator[Term]:
    loss, i, p, j = problem.loss, problem.i, problem.p, term.variable
    y, whole = loss.label, Cases(term.body, term.condition, 0)
    own, other = (substitute(whole, label_tests(term, truth, y)) for truth in (TRUE, FALSE))
    if own != other:
        yield from _parts(problem, substitute(own, {j: y}), factor)
    for scale, part in _summands(other, loss.variable):
        weight = Entry(p, y) * factor * scale
        total = SumOver(y, weight, TRUE, loss.size) - int(own != other) * substitute(weight, {y: j})
        yield substitute(total, {j: i}), _function(problem, part, j)


def _summands(term: Expr, a: Symbol) -> Iterator[Term]:
    for part in Add.make_args(term):
        scale, rest = part.as_independent(a, as_Add=False) if a in symbols_of(part) else (part, S.One)
        yield from ((scale * inner, f) for inner, f in _summands(rest, a)) if rest.is_Add else [(scale, rest)]


def _function(problem: Problem, term: Expr, index: Expr) -> Expr:
    loss = problem.loss
    function = substitute(term, {Entry(loss.variable, index): problem.t})
    if symbols_of(function) & ({loss.variable, loss.label} - {index}) or function.has(SumOver, Sorted):
        raise _Coupled
    return function if symbols_of(index) <= {K} else substitute(function, {index: problem.i})


def _ratio(weight: Expr, other: Expr, problem: Problem) -> Expr | None:
    atoms = indexed.Atoms(problem.space)
    ratio = atoms.show(cancel(atoms.hide(Mul(weight, 1 / other))))
    return None if symbols_of(ratio) & {problem.p, problem.i} or ratio.has(Binder) else ratio
