"""A long formula, with a name for each long part that it repeats."""

from collections import Counter
from collections.abc import Iterable, Iterator

from sympy import Basic, Expr, Symbol

from symfdiv.exact.region import symbols_of
from symfdiv.exact.tidying import LONG, cost
from symfdiv.model.nodes import Binder, Named, Node
from symfdiv.model.terms import fresh, substitute

_LONG_PART, _MAX_NAMES = 16, 6


def abbreviated(body: Expr, taken: Iterable[Symbol]) -> Expr:
    names = {*taken, *body.atoms(Symbol)}
    for _ in range(_MAX_NAMES):
        counts = Counter(_parts(body)) if cost(body) > LONG else Counter()
        repeated = [part for part, count in counts.items() if count > 1 and cost(part) > _LONG_PART]
        if not repeated:
            break
        part = max(repeated, key=lambda part: cost(part) * (counts[part] - 1))
        names.add(name := fresh("z v s d b", names))
        body = substitute(body, {part: Named(name, part)})
    return body


def _parts(term: Basic) -> Iterator[Expr]:
    """The smooth parts that have a symbol, outside every binder and every earlier name."""
    if isinstance(term, Binder | Named):
        return
    if isinstance(term, Expr) and symbols_of(term) and not term.has(Node):
        yield term
    for arg in term.args:
        yield from _parts(arg)
