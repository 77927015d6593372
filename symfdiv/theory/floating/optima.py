"""The conjugate of minus an entropy and its maximiser, which give the convex loss and the prediction."""

from sympy import Add, Expr, Integer, S, Symbol, Tuple, exp

from symfdiv.exact.cells import Cell
from symfdiv.exact.region import symbols_of
from symfdiv.model.conditions import (
    TRUE,
    AtLeast,
    AtMost,
    Equal,
    Greater,
)
from symfdiv.model.definition import Definition
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Cases, Entry, ForAll, Max, Root, Sorted
from symfdiv.model.result import Formula
from symfdiv.model.terms import substitute, write_out
from symfdiv.theory.floating import nodes, shifts, sums, thresholds
from symfdiv.theory.floating.identities import distributed
from symfdiv.theory.floating.nodes import holds, subterms
from symfdiv.theory.floating.routines import ARGUMENT, Outcome, Role, Routine, cases_of, lowered, require_formula
from symfdiv.theory.floating.setting import Setting, index, indexed, is_threshold


def optimum(entropy: Definition, loss: Formula, prediction: Formula) -> Routine:
    """Both formulas are unchanged when a constant is added to the scores, so they are taken at the shifted scores."""
    head, z = loss.shown, nodes.Vector(nodes.SHIFTED, ARGUMENT)
    j = index(1, head.size)
    require_formula(loss.total)

    def work(cell: Cell) -> Outcome:
        setting = Setting(cell, ARGUMENT, head.size, masks=True)
        own = Entry(head.variable, head.label)
        value = substitute(substitute(loss.total, {own: S.Zero}), {head.variable: z})
        best = substitute(prediction.total, {prediction.shown.variable: z, prediction.shown.label: j})
        both = indexed(shifts.with_thresholds(setting.resolved(Tuple(value, best)), setting))
        if head.label in symbols_of(both):
            raise Undecided("the loss is not a conjugate minus the label's score")
        is_closed = not any(map(is_threshold, subterms(both)))
        if head.size == 2 and is_closed:
            both = _by_margin(both, z, j)
        scores = thresholds.anchored(both, setting, z)
        if is_closed and (caps := _stated_caps(entropy, head.size, setting)):
            top = Max(Entry(z, 1), Entry(z, 2)) if head.size == 2 else S.Zero  # `_by_margin` takes it for 0
            scores = nodes.Vector(nodes.ANCHORED, ARGUMENT, *caps)
            both = shifts.with_ties_apart(Tuple(both[0] + top, both[1]), setting)
        both = sums.in_log_space(thresholds.conditioned(both.xreplace({z: scores}), setting, scores), setting)
        if not holds(both, nodes.PowerSum) and _is_softmax(both, z):
            calls = {call: nodes.Decay(*call.args) for call in both.atoms(exp) if call.has(z)}
            value, shares = both.xreplace(calls)
            return Outcome((value, nodes.Shares(*shares.as_numer_denom())), delicate=False)
        values = Tuple(*(lowered(value, setting) for value in both))
        if any(map(is_threshold, subterms(both))):
            values = values.xreplace({z: nodes.Vector(nodes.PINNED, z, nodes.ArgMax(j, Entry(z, j), TRUE, head.size))})
        return Outcome(tuple(values), not _is_well_conditioned(both, setting))

    return Routine(Role.OPTIMUM, cases_of(head, work), head.size)


def _stated_caps(entropy: Definition, size: Expr, setting: Setting) -> list[Expr]:
    """Each c_i, or one for all, if the domain is p_i <= c_i."""
    domain = entropy.domain
    if not isinstance(domain, ForAll) or not isinstance(test := domain.args[1], AtMost | AtLeast):
        return []
    entry, cap = test.args[:: 1 if isinstance(test, AtMost) else -1]
    if entry != Entry(entropy.variable, j := domain.args[0]):
        return []
    is_weighted = j in symbols_of(cap) and size.is_Integer
    caps = [setting.resolved(substitute(cap, {j: Integer(n + 1)})) for n in range(size if is_weighted else 1)]
    if (j in symbols_of(cap) and not is_weighted) or any(map(setting.moves, caps)):
        return []
    return [] if all(setting.side(cap - 1) > 0 for cap in caps) else caps


def _is_well_conditioned(both: Tuple, setting: Setting) -> bool:
    """Whether it is a sum of powers whose prediction has a bounded slope at the threshold."""
    solved = [node for node in subterms(both) if isinstance(node, nodes.PowerSum)]
    whole = {node for node in subterms(both) if isinstance(node, nodes.Held) and node.has(nodes.PowerRate)}
    has_rate = both.xreplace(dict.fromkeys(whole, S.One)).has(nodes.PowerRate)
    return bool(solved) and not (has_rate and setting.side(solved[0].args[2] - 2) <= 0)


def _by_margin(both: Tuple, z: Expr, j: Symbol) -> Tuple:
    """With two classes, everything is a function of z_1 - z_2."""
    margin = nodes.Difference(Entry(z, 1), Entry(z, 2))

    def written(term: Expr, larger: Expr = S.Zero) -> Expr:
        """The term minus `larger` where the margin is positive."""
        value = write_out(term, {z: (margin, S.Zero)})
        roots = {root: _from_above(root) for root in value.atoms(Root) if root.bracket[1] == 1}
        if not roots:
            return value - Max(larger, 0)
        mirrored = Add(*distributed(substitute(value, roots) - larger, lambda node: bool(node.has(Root))))
        return Cases(mirrored, Greater(margin, 0), value)

    first, second = (written(substitute(both[1], {j: Integer(n)})) for n in (1, 2))
    return Tuple(written(both[0], margin), Cases(first, Equal(j, 1), second))


def _from_above(root: Root) -> Expr:
    """A probability as 1 minus its complement, which has all its digits where the probability is near 1."""
    t, lo = root.variable, root.bracket[0]
    return 1 - Root(t, *(substitute(side, {t: 1 - t}) for side in root.args[1:3]), 0, 1 - lo)


def _is_softmax(both: Tuple, z: Expr) -> bool:
    """Whether the scores enter only as exponentials, one of which is 1 and none larger."""
    calls = [call for call in both.atoms(exp) if call.has(z)]
    if len(calls) != 1 or holds(both, Root, Cases, nodes.LogSumExp):
        return False
    return not both.xreplace({calls[0]: S.One}).has(Entry, Sorted)
