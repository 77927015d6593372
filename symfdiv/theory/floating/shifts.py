"""Large scores cancel exactly when they are subtracted from one another first.

The drift of a term is the c for which adding s to every score adds c s to the term. Terms whose drifts sum to 0 are
computed from the scores minus their maximum.
"""

from collections.abc import Mapping

from sympy import Add, Basic, Expr, S, Symbol, cancel

from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import TRUE, AtMost, Comparison, Equal, Unequal
from symfdiv.model.nodes import Cases, Entry, Extremum, Max, MaxOver, MinOver, Root, Sorted, SumOver
from symfdiv.model.terms import rebuild, substitute
from symfdiv.theory.floating import nodes
from symfdiv.theory.floating.setting import Setting
from symfdiv.theory.floating.sums import is_linear, split


def drift(term: Basic, setting: Setting, known: Mapping[Basic, Expr]) -> Expr | None:
    """None if the term is not evidently of that sort. `known` has the drifts of the vector and of bound variables."""
    if term in known:
        return known[term]
    if symbols_of(term).isdisjoint(key for key in known if key.is_Symbol):
        return S.Zero
    if isinstance(term, Entry | Sorted):
        return known.get(term.args[0], S.Zero if term.args[0].has(nodes.SHIFTED, nodes.CENTRED, nodes.ODDS) else None)
    if isinstance(term, Root):
        is_threshold = drift(term.gap, setting, {**known, term.variable: S.One}) == 0
        return S.One if is_threshold else S.Zero if drift(term.gap, setting, known) == 0 else None
    if isinstance(term, Comparison):
        return S.Zero if drift(term.lhs - term.rhs, setting, known) == 0 else None
    rates = [drift(arg, setting, known) for arg in term.args]
    if None in rates:
        return None
    if not any(rates):
        return S.Zero
    if term.is_Add:
        return cancel(Add(*rates))
    if term.is_Mul:
        (factor, rate), *others = ((arg, rate) for arg, rate in zip(term.args, rates, strict=True) if rate)
        return None if others or setting.argument in symbols_of(term / factor) else cancel(term / factor * rate)
    if isinstance(term, SumOver):
        count = _count(term)
        return None if count is None or term.variable in symbols_of(rates[1]) else cancel(count * rates[1])
    if isinstance(term, MaxOver | MinOver | nodes.LogSumExp):
        return None if term.variable in symbols_of(rates[1]) else rates[1]
    if isinstance(term, Extremum | Cases | nodes.LogAddExp):
        values = set(rates[::2] if isinstance(term, Cases) else rates)
        return values.pop() if len(values) == 1 else None
    return None


def _count(total: SumOver) -> Expr | None:
    """How many terms the sum has."""
    condition = total.condition
    if condition == TRUE:
        return total.size
    if isinstance(condition, Unequal) and total.variable in condition.args and all(a.is_Atom for a in condition.args):
        return total.size - 1
    return condition.rhs if isinstance(condition, AtMost) and condition.lhs == total.variable else None


def shifted(term: Basic, setting: Setting, scores: Expr) -> Basic:
    """The term with the shifted scores wherever they serve, and more than two entries meet."""
    moved, known = nodes.Vector(nodes.SHIFTED, scores), {scores: S.One, setting.argument: S.One}
    if isinstance(term, nodes.Vector) or setting.argument not in symbols_of(term):
        return term
    if isinstance(term, Comparison) and drift(term, setting, known) == 0 and not _is_bare(term.lhs - term.rhs, setting):
        return substitute(term, {scores: moved})
    if term.is_Add:
        rates = {arg: rate for arg in term.args if (rate := drift(arg, setting, known))}
        if rates and cancel(Add(*rates.values())) == 0 and not _is_bare(Add(*rates), setting):
            term = Add(*(substitute(arg, {scores: moved}) if arg in rates else arg for arg in term.args))
    return rebuild(term, lambda arg: shifted(arg, setting, scores))


def with_own_shifts(term: Basic, setting: Setting, scores: Expr) -> Basic:
    """A log-sum-exp over some classes, measured from their own maximum: that of all may round their gaps away."""
    term = rebuild(term, lambda arg: with_own_shifts(arg, setting, scores))
    if not isinstance(term, nodes.LogSumExp) or term.condition == TRUE:
        return term
    outside = Add(*(arg for arg in Add.make_args(term.body) if isinstance(split(arg, setting)[1], nodes.LogSumExp)))
    j, (scale, entry) = term.variable, split(term.body - outside, setting)
    if entry != Entry(nodes.Vector(nodes.SHIFTED, scores), j) or setting.side(scale) <= 0 or j in symbols_of(outside):
        return term
    gap, top = (nodes.Detached(nodes.Held(MaxOver(j, own, *term.args[2:]))) for own in (entry, Entry(scores, j)))
    rest = nodes.LogSumExp(j, scale * nodes.Difference(Entry(scores, j), top), *term.args[2:])
    return nodes.Held(scale * gap + rest + outside)


def _is_bare(term: Expr, setting: Setting) -> bool:
    """Whether the term has two entries and nothing else that moves."""
    moving = [split(arg, setting)[1] for arg in Add.make_args(term) if arg.has(Entry, Sorted)]
    return len(moving) == 2 and all(isinstance(node, Entry | Sorted) for node in moving)


def linear_part(terms: list[Expr], setting: Setting) -> tuple[Expr, list[Expr]]:
    """The entries that may cancel, as one term that has its limit where some are -oo; and the other terms."""
    linear = [term for term in terms if is_linear(term, setting)]
    if len(linear) < 2 or {setting.side(term) for term in linear} in ({1}, {-1}):
        return S.Zero, terms
    others, form = [term for term in terms if term not in linear], Add(*linear)
    weights, entries = zip(*(split(term, setting) for term in linear), strict=True)
    if len(linear) == 2 and weights[0] == -weights[1] and all(isinstance(e, Entry | Sorted) for e in entries):
        first = int(setting.side(weights[0]) < 0)
        a, b = entries[first], entries[1 - first]
        return weights[first] * (nodes.Difference(a, b) if setting.masks else nodes.Held(a - b)), others
    setting.delicate = True
    if not setting.masks or form.has(Sorted) or all(setting.side(weight) > 0 for weight in weights):
        return S.Zero, terms
    vectors = {entry.args[0] for entry in form.atoms(Entry)}
    finite, masked = (
        substitute(form, {vector: nodes.Vector(how, vector) for vector in vectors})
        for how in (nodes.FINITE, nodes.MASKED)
    )
    return nodes.Held(_about_the_mean(finite, form, setting) + nodes.Pull(masked)), others


def _about_the_mean(finite: Expr, form: Expr, setting: Setting) -> Expr:
    """A form in the shifted scores and their sum, taken at the centred scores instead: there the sum is 0."""
    z = nodes.Vector(nodes.SHIFTED, setting.argument)
    totals = [total for total in finite.atoms(SumOver) if total.condition == TRUE and isinstance(total.body, Entry)]
    plain = form.xreplace({z: setting.argument})
    if not totals or plain == form or drift(plain, setting, {setting.argument: S.One}) != 0:
        return finite
    centred = nodes.Vector(nodes.CENTRED, setting.argument, S.Zero)
    return finite.xreplace({z: centred, **dict.fromkeys(totals, S.Zero)})


def with_ties_apart(term: Basic, setting: Setting) -> Basic:
    """Equations between linear forms, without what their sides share: a large shared score would hide a gap."""
    term = rebuild(term, lambda arg: with_ties_apart(arg, setting))
    if not isinstance(term, Equal) or not all(is_linear(side, setting) for side in term.args):
        return term
    parts = Add.make_args(term.lhs - term.rhs)
    left = Add(*(part for part in parts if not part.could_extract_minus_sign()))
    return Equal(left, left - Add(*parts))


def with_thresholds(term: Basic, setting: Setting) -> Basic:
    """max_m((a_(1) + ... + a_(m) - c)/m) is the t that solves sum_j max(0, a_j - t) = c, which needs no sorting."""
    term = rebuild(term, lambda arg: with_thresholds(arg, setting))
    if not isinstance(term, MaxOver) or term.condition != TRUE or term.size != setting.size:
        return term
    m, t = term.variable, Symbol("<threshold>")
    for total in term.body.atoms(SumOver):
        if total.condition == AtMost(total.variable, m) and isinstance(total.body, Sorted):
            stand_in = Symbol("<sum>")
            level = cancel(stand_in - m * substitute(term.body, {total: stand_in})) if m in symbols_of(term.body) else m
            if total.body.args[1] == total.variable and not setting.moves(level) and setting.side(level) > 0 and level:
                excess = Max(0, Entry(total.body.args[0], m) - t)
                return Root(t, SumOver(m, excess, TRUE, term.size), level, S.NegativeInfinity, S.Infinity)
    return term
