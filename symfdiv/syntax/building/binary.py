"""Two classes, with the label as a number: -1 or 1 beside a score, and 0 or 1 beside a probability or a logit."""

from dataclasses import replace

from sympy import Add, Basic, Expr, Integer, S, Symbol, exp, log

from symfdiv.model.conditions import (
    FALSE,
    TRUE,
    And,
    AtLeast,
    AtMost,
    Comparison,
    Condition,
    Equal,
    Greater,
    Or,
    Unequal,
    conjuncts,
)
from symfdiv.model.definition import Argument, Definition, Kind
from symfdiv.model.errors import BadInput
from symfdiv.model.nodes import Abs, Cases, Entry
from symfdiv.model.terms import fresh, rebuild, substitute
from symfdiv.syntax.building.assembly import assemble
from symfdiv.syntax.parsing.sets import listed_values
from symfdiv.syntax.statements.clauses import Clauses
from symfdiv.syntax.statements.head import Head
from symfdiv.syntax.statements.signature import LABELLED, Signature, used_as_indices, used_as_vectors
from symfdiv.syntax.tree import Tree, span
from symfdiv.syntax.vocabulary import LABELS, PREDICTIONS

_SIGNS, _BITS = frozenset({"-1", "1"}), frozenset({"0", "1"})


def read_binary(head: Head, clauses: Clauses, kind: Kind | None, k: int | None) -> Definition | None:
    """The loss or the scoring rule; None unless both arguments, one of them the label, are used as numbers."""
    names = [argument.text for argument in head.arguments]
    is_open, kind = kind is None, kind or head.kind(len(names))
    labels = [name for name in names if name in LABELS]
    if kind not in LABELLED or len(names) != 2 or len(labels) != 1 or not set(names) <= set(clauses.body.names()):
        return None
    label, variable = labels[0], names[names[0] == labels[0]]
    stated = [tree for tree in clauses.conditions if label in tree.names() and variable not in tree.names()]
    rest = replace(clauses, conditions=[tree for tree in clauses.conditions if tree not in stated])
    if used_as_vectors(rest, [variable]) or used_as_vectors(rest, [label]) or label in used_as_indices(rest):
        return None
    whole, y = span(head.arguments[0], head.arguments[1]), Symbol(label)
    values = {listed_values(tree) for tree in stated}
    if len(values) > 1 or not values <= {_BITS, _SIGNS}:
        raise _refusal(whole, kind, variable, label)
    read = assemble(Signature(Kind.MARGIN, head.name, [variable], parameters={label, *head.parameters}), rest, k)
    labelling = values.pop() if values else _evident_labels(read, y, kind)
    found = _rule(read, y, labelling) if kind is Kind.SCORE else _loss(read, y, labelling, may_be_rule=is_open)
    if found is None:
        raise _refusal(whole, kind, variable, label)
    name = head.name if kind is Kind.SCORE or found.kind is not Kind.SCORE else ""
    return replace(found, name=name or {Kind.MARGIN: "phi", Kind.LOSS: "L", Kind.SCORE: "S"}[found.kind])


def _refusal(whole: Tree, kind: Kind, x: str, y: str) -> BadInput:
    indexed = f"or write {x}_{y} for the entry at the label"
    if kind is Kind.SCORE:
        message = f"'{x}' must be a vector, unless it is the probability of {y} = 1 against {y} = 0"
        return whole.refusal(message, f"use these labels and add: where {y} in {{0, 1}}; {indexed}")
    message = f"'{x}' must be a vector, unless {y} is -1 or 1"
    signs = f"add: where {y} in {{-1, 1}}, or write phi(t) = ... in t = {y}*{x}"
    return whole.refusal(message, f"{signs}; or S(q, y) = ... for y in {{0, 1}}; {indexed}")


def _evident_labels(read: Definition, y: Symbol, kind: Kind) -> frozenset[str] | None:
    """The labels that the formula's cases name; in a loss, a factor 1 + y also shows that they are signs."""
    tests = {*read.body.atoms(Comparison), *read.real.atoms(Equal)}
    compared = {side for test in tests if y in test.args for side in test.args} - {y}
    if -1 in compared or (kind is Kind.LOSS and 1 + y in read.body.atoms(Add) | {2 * t for t in read.body.atoms(Add)}):
        return _SIGNS if compared <= {-1, 1} else None
    is_only_tested = y not in substitute(read.body, dict.fromkeys(tests, Equal(read.variable, 0))).free_symbols
    return _BITS if compared and compared <= {0, 1} and (0 in compared or is_only_tested) else None


def _rule(read: Definition, y: Symbol, labelling: frozenset[str] | None) -> Definition | None:
    return _scoring_rule(read.given({y: 2 * y - 1}) if labelling == _SIGNS else read, y, labelling is not None)


def _loss(read: Definition, y: Symbol, labelling: frozenset[str] | None, may_be_rule: bool) -> Definition | None:
    """Under the head L: a margin loss, a scoring rule, or a loss of the lead of class 1."""
    if labelling != _BITS and (margin := _margin_loss(read, y)):
        return margin
    rule = _of_probability(read, y, labelling) if may_be_rule else None
    if labelling == _SIGNS:
        return rule if rule and read.body.has(log) else _signed_loss(read, y)
    if labelling == _BITS or _is_affine_in_bits(read, y):
        return rule or _logit_loss(read, y)
    is_symmetric = rule is not None and read.variable.name != "yhat" and not rule.body.has(Equal(y, 1))
    return rule if is_symmetric else None


def _margin_loss(read: Definition, y: Symbol) -> Definition | None:
    t = fresh("t z m", read.parameters)
    moved = read.given({read.variable: t / y})
    if any(y in part.free_symbols for part in (moved.body, moved.domain, moved.real)):
        return None
    return replace(moved, arguments=(Argument(t),))


def _signed_loss(read: Definition, y: Symbol) -> Definition | None:
    """With labels -1 and 1: a margin loss, such as (y - f)^2, if the labels mirror each other."""
    f = read.variable
    first, second = (_upright(substitute(read.body, {y: sign, f: sign * f})) for sign in (S.One, S.NegativeOne))
    is_total = all(substitute(And(read.domain, read.real), {y: sign}) == TRUE for sign in (S.One, S.NegativeOne))
    if first == second and is_total:
        return _margin_loss(replace(read, body=substitute(first, {f: y * f}), real=TRUE), y)
    return _loss_of_lead(read, y, other=-1)


def _is_affine_in_bits(read: Definition, y: Symbol) -> bool:
    """The label only weights the terms, and no factor such as 1 + y or 2 - y tells of other labels than 0 and 1."""

    def degree(term: Basic) -> int:
        if term.is_Add or term.is_Mul:
            return max(map(degree, term.args)) if term.is_Add else sum(map(degree, term.args))
        return 1 if term == y else 2 * int(term.has(y))

    vanishes = (substitute(term, {y: Integer(label)}) == 0 for term in read.body.atoms(Add) for label in (-1, 2))
    return degree(read.body) == 1 and not any(vanishes)


def _of_probability(read: Definition, y: Symbol, labelling: frozenset[str] | None) -> Definition | None:
    """The name yhat may be that of a score too: it needs a formula that limits it, or is symmetric about 1/2."""
    is_named = read.variable.name in PREDICTIONS and not read.body.has(exp)
    rule = _rule(read, y, labelling) if is_named else None
    is_unclear = read.variable.name == "yhat" and read.real == TRUE and rule and rule.body.has(Equal(y, 1))
    return None if is_unclear else rule


def _logit_loss(read: Definition, y: Symbol) -> Definition | None:
    """With labels 0 and 1, the number is a logit if it is under an exponential, or the labels mirror each other."""
    z = read.variable
    is_mirrored = substitute(read.body, {y: Integer(0), z: -z}) == substitute(read.body, {y: Integer(1)})
    return _loss_of_lead(read, y, other=0) if is_mirrored or read.body.has(exp) else None


def _loss_of_lead(read: Definition, y: Symbol, other: int) -> Definition | None:
    """The label 1 is class 1 and the `other` is class 2; the number is the lead a_1 - a_2 of class 1."""
    a = fresh("a theta z", read.parameters)
    lead = {read.variable: Entry(a, 1) - Entry(a, 2)}
    first, second = (substitute(read.body, {**lead, y: Integer(label)}) for label in (1, other))
    one, two = (substitute(read.real, {**lead, y: Integer(label)}) for label in (1, other))
    if y in read.domain.free_symbols or FALSE in (one, two) or not (first.has(a) and second.has(a)):
        return None
    return replace(
        read,
        kind=Kind.LOSS,
        arguments=(Argument(a, Integer(2)),),
        label=y,
        body=Cases(first, Equal(y, 1), second),
        domain=substitute(read.domain, lead),
        real=one if one == two else And(Or(Unequal(y, 1), one), Or(Equal(y, 1), two)),
    )


def _scoring_rule(read: Definition, y: Symbol, stated: bool) -> Definition | None:
    """The label 1 is class 1, with q = q_1; the label 0 is class 2, with q = 1 - q_2."""
    q, own = read.variable, Entry(read.variable, y)
    settings = ({y: Integer(1), q: own}, {y: Integer(0), q: 1 - own})
    compared = {side for test in read.body.atoms(Comparison) if y in test.args for side in test.args} - {y}
    first, second = (_upright(substitute(read.body, setting)) for setting in settings)
    if not compared <= {0, 1} or not (stated or (first.has(own) and second.has(own))):
        return None
    if not stated and first != second and any(_fits(read, y, label, first) for label in (-1, 2)):
        return None
    if any(value.has(S.ComplexInfinity, S.NaN, S.ImaginaryUnit) for value in (first, second)):
        return None

    def by_class(one: Condition, other: Condition) -> Condition:
        if set(conjuncts(one)) == set(conjuncts(other)):
            return one
        return And(_at_class(Or(Unequal(y, 1), one), own, 1), _at_class(Or(Equal(y, 1), other), own, 2))

    body = first if first == second else Cases(_at_class(first, own, 1), Equal(y, 1), _at_class(second, own, 2))
    implied = {AtMost(0, q), AtLeast(q, 0), AtMost(q, 1)}
    domain = And(*(part for part in conjuncts(read.domain) if part not in implied))
    return replace(
        read,
        kind=Kind.SCORE,
        arguments=(Argument(q, Integer(2), probability=True),),
        label=y,
        body=body,
        domain=by_class(*(substitute(domain, {**setting, q: Entry(q, 1)}) for setting in settings)),
        real=by_class(*(_needed(read, setting) for setting in settings)),
    )


def _fits(read: Definition, y: Symbol, label: int, first: Expr) -> bool:
    """The author may number class 2 so: a factor such as 1 + y vanishes there, or the rule is then symmetric."""
    at = {y: Integer(label), read.variable: 1 - Entry(read.variable, y)}
    return (
        any(substitute(term, at) == 0 for term in read.body.atoms(Add)) or _upright(substitute(read.body, at)) == first
    )


def _at_class(term: Basic, entry: Expr, index: int) -> Basic:
    return substitute(term, {entry: Entry(entry.args[0], index)})


def _needed(read: Definition, setting: dict[Basic, Basic]) -> Condition:
    """Where the formula is real at one label. A logarithm that the label multiplies by 0 asks for nothing."""
    y, _ = setting
    gone = read.body.atoms(log) - substitute(read.body, {y: setting[y]}).atoms(log)
    idle = {Greater(term.args[0], 0) for term in gone if not term.has(y)}
    return And(*(substitute(guard, setting) for guard in conjuncts(read.real) if guard not in idle))


def _upright(term: Basic) -> Basic:
    """(q - 1)^2 as (1 - q)^2, and so in abs, so that the two labels' formulas can be seen to agree."""
    if isinstance(term, Abs) and term.args[0].as_coeff_Add()[0] < 0:
        return Abs(-term.args[0])
    if term.is_Pow and term.exp.is_even and term.base.is_Add and term.base.as_coeff_Add()[0] < 0:
        return (-term.base) ** term.exp
    return rebuild(term, _upright)
