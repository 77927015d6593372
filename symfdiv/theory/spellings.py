"""As few formulas as possible for the cases of a derivation. Each is proved right in every case that it serves."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from sympy import Basic, Expr, Pow, Symbol, log

from symfdiv.convex.agreement import is_spelling
from symfdiv.convex.writing import Written
from symfdiv.exact import normal
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell, Leaf
from symfdiv.exact.derivative import is_affine
from symfdiv.exact.region import symbols_of
from symfdiv.exact.tidying import cost
from symfdiv.model.conditions import AtLeast, Condition, Greater
from symfdiv.model.definition import Definition
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Optimum, Reduction
from symfdiv.model.terms import substitute
from symfdiv.theory.layout import Layout

_MAX_CASES = 12
_MAX_SIZE = 500

Chosen = dict[int, Written]
"""A spelling for each case, by the case's identity."""


def spellings(cases: list[Leaf[Written]], head: Definition) -> Chosen:
    chosen = {id(leaf): leaf.outcome for leaf in cases}
    if not 1 < len(cases) <= _MAX_CASES:
        return chosen
    waiting = sorted(cases, key=lambda leaf: (len(leaf.cell.values), -cost(leaf.outcome.body)))
    while waiting:
        served = max((_reach(leaf.outcome, waiting, head) for leaf in waiting[:3]), key=len)
        chosen |= served
        waiting = [leaf for leaf in waiting if id(leaf) not in served]
    for body in {spelling.body for spelling in chosen.values()} if head.size is None else ():
        group = [leaf for leaf in cases if chosen[id(leaf)].body == body]
        if len({chosen[id(leaf)].domain for leaf in group}) > 1:
            chosen |= _with_one_domain(body, group, head)
    return chosen


def _reach(spelling: Written, cases: list[Leaf[Written]], head: Definition) -> Chosen:
    """The cases that a formula serves, with its domain or with theirs."""
    served = {}
    for leaf in cases:
        options = dict.fromkeys((spelling, replace(spelling, domain=leaf.outcome.domain)))
        if found := next((option for option in options if _serves(option, leaf, head)), None):
            served[id(leaf)] = found
    return served


def _with_one_domain(body: Expr, cases: list[Leaf[Written]], head: Definition) -> Chosen:
    """1 + y/a >= 0 may say at once what takes a case for each sign of a."""
    for domain in _natural_domains(body, head.variable):
        spelling = Written(body, domain, body)
        if all(_serves(spelling, leaf, head) for leaf in cases):
            return dict.fromkeys(map(id, cases), spelling)
    return {}


def _natural_domains(body: Expr, x: Symbol) -> Iterator[Condition]:
    insides = {part.args[0] for part in body.atoms(log, Pow) if not (part.is_Pow and part.exp.is_Integer)}
    for inside in sorted((part for part in insides if x in symbols_of(part) and is_affine(part, x)), key=str):
        yield from (AtLeast(inside, 0), Greater(inside, 0))


def _serves(spelling: Written, leaf: Leaf[Written], head: Definition) -> bool:
    parts = spelling.body, spelling.domain
    if parts == (leaf.outcome.body, leaf.outcome.domain):
        return True
    if normal.size(spelling.body) > _MAX_SIZE or not all(_has_real_constants(part, leaf.cell) for part in parts):
        return False
    if head.size is not None and _is_same_in_sums(spelling, leaf, head):
        return True
    return head.size in (None, 2) and _is_same_on_cells(spelling, leaf, head)


def _is_same_in_sums(spelling: Written, leaf: Leaf[Written], head: Definition) -> bool:
    from symfdiv.exact.indexed import Space, is_same_formula

    body, same_domain = substitute(spelling.body, leaf.cell.values), spelling.domain == leaf.outcome.domain
    return same_domain and is_same_formula(body, leaf.outcome.body, Space.ambient(head, leaf.cell))


def _is_same_on_cells(spelling: Written, leaf: Leaf[Written], head: Definition) -> bool:
    if head.size is not None and (head.label is None or leaf.outcome.total.has(Reduction, Optimum)):
        return False
    layout, claim = Layout.of(head), replace(head, body=spelling.body, domain=spelling.domain)
    return all(
        is_spelling(
            layout.at_label(claim, y),
            layout.scalar(leaf.outcome.total, head.label, y),
            layout.variables,
            layout.inside,
            replace(leaf.cell, typed=True),  # another case's roots may not exist here
        )
        for y in ((1,) if head.label is None else (1, 2))
    )


def _has_real_constants(term: Basic, cell: Cell) -> bool:
    """Whether each part that holds parameters only, such as log(c) or a root in a condition, is real on the cell."""
    if isinstance(term, Expr) and not term.has(Reduction, Optimum) and symbols_of(term) <= cell.sample().keys():
        with suppress(NotReal, Undecided):
            return replace(cell, typed=True).smooth(term) is not None
        return False
    return all(_has_real_constants(arg, cell) for arg in term.args)
