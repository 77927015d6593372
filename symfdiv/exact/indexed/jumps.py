"""The places at which a formula may jump: the tests of its cases, its signs and its filters."""

from sympy import Basic, Expr, Pow, S

from symfdiv.exact import identity
from symfdiv.exact.arithmetic import NotReal
from symfdiv.exact.cells import Cell, by_cases, leaves
from symfdiv.exact.indexed.space import KINKS, Atoms, Space, known_sign
from symfdiv.model.conditions import FALSE, TRUE, Comparison, Equal, Greater
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import Cases, Entry, Optimum, Reduction, Root, Sign, Sorted
from symfdiv.model.terms import rebuild, substitute

_MAX_ATOMS = 4


def tests(body: Basic) -> set[Basic]:
    conditions = [test for cases in body.atoms(Cases) for test in cases.args[1::2]]
    return {*body.atoms(Sign), *conditions, *(part.condition for part in body.atoms(Reduction))} - {TRUE}


def zero_powers(body: Basic) -> set[Basic]:
    """0^x jumps at 0, though it has no test."""
    return {power for power in body.atoms(Pow) if power.base == 0}


def within(term: Basic, space: Space) -> Basic:
    """The term as it is in the interior, without the tests on entries that have one outcome there."""
    if isinstance(term, Optimum) or not term.has(Comparison, Sign):
        return term
    term = rebuild(term, lambda arg: within(arg, space))
    if isinstance(term, Comparison | Sign) and term.has(Entry, Sorted):
        sign = known_sign(term.args[0] if isinstance(term, Sign) else term.lhs - term.rhs, space)
        if sign:
            return S(sign) if isinstance(term, Sign) else TRUE if term.holds_for(sign) else FALSE
    return term


def is_continuous(body: Expr, space: Space) -> bool:
    """True is a proof that, where a test on entries is tied, its outcome does not matter."""
    if not any(test.has(Entry, Sorted) for test in tests(body)):
        return True
    atoms = Atoms(Space((), space.region), keep=KINKS)
    signs = {sign: Cases(1, Greater(sign.args[0], 0), -1) for sign in body.atoms(Sign)}
    scalar = atoms.hide(substitute(body, signs))
    for node in atoms.terms.values():
        term = Cases(node.body, node.condition, 0) if isinstance(node, Reduction) else node
        is_plain = not any(test.has(Entry, Sorted) for test in tests(node))
        if not is_plain and (isinstance(node, Root) or term == node or not is_continuous(term, space)):
            return False
    return all(
        _is_idle(test, scalar, atoms) for test in scalar.atoms(Comparison) if atoms.show(test).has(Entry, Sorted)
    )


def _is_idle(test: Comparison, scalar: Expr, atoms: Atoms) -> bool:
    jump = substitute(scalar, {test: TRUE}) - substitute(scalar, {test: FALSE})
    region = atoms.region.about(jump, test)

    def work(cell: Cell) -> bool:
        return not cell.holds(Equal(*test.args)) or identity.is_zero(cell.smooth(jump), cell.region)

    free = sorted(jump.free_symbols | test.free_symbols, key=str)
    try:
        return len(free) <= _MAX_ATOMS and all(leaf.outcome for leaf in leaves(by_cases(work, free, Cell(region))))
    except (Undecided, NotReal):
        return False
