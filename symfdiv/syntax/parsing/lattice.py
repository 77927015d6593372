"""`a \\vee b` and `a \\wedge b`: between formulas, the larger and the smaller; between conditions, `or` and `and`."""

from collections.abc import Iterator, Sequence

from symfdiv.syntax.tree import CONDITIONS, Tree, after_atom, span

_PICKS = {"\\vee": "max", "∨": "max", "\\wedge": "min", "∧": "min", "ee": "max"}
"""By how the sign is typed. A string that is not raw turns the start of `\\vee` into white space."""
_ENDS = ("SEPARATOR", "IF", "ELSE", "ARROW", "SOLVES", "FORALL")


def extremum(parts: Sequence[Tree]) -> Tree | None:
    """The maximum or minimum that these operands and signs spell; None if they join conditions."""
    operands = parts[::2]
    formulas = [part for part in operands if part.type not in CONDITIONS and not part.matches("over", "all")]
    if not formulas or not all(sign.typed in _PICKS for sign in parts[1::2]):
        return None
    name, whole = _PICKS[parts[1].typed], span(parts[0], parts[-1])
    if len(formulas) < len(operands):
        raise whole.refusal(f"'{parts[1].typed}' stands between a formula and a condition", f"write {name}(..., ...)")
    return whole.make("call", *operands, text=name)


def check_reach(tokens: list[Tree]) -> None:
    """Authors differ on whether these signs bind more tightly than +, -, a sum, or each other."""
    for run in _runs(tokens) if any(token.type in ("AND", "OR") for token in tokens) else ():
        signs = [n for n, token in enumerate(run) if token.type in ("AND", "OR") and token.typed in _PICKS]
        if not signs or any(token.type in ("COMPARE", "IN") for token in run):
            continue
        at, name = signs[0], _PICKS[run[signs[0]].typed]
        if any(run[n].type != run[at].type for n in signs):
            raise span(run[0], run[-1]).two_readings("max(a, min(b, c))", "min(max(a, b), c)")
        cuts = [n for n in range(len(run)) if run[n].type == "SIGN" and _parts_terms(run, n)]
        starts = [n + 1 for n in cuts if n < at]
        starts += [n + _scripted(run, n) for n in range(at) if run[n].type == "REDUCER"]
        if starts or cuts:
            start, end = max(starts, default=0), min((n for n in cuts if n > at), default=len(run))
            inner = f"{_typed(run[:start])} {name}({_typed(run[start:at])}, {_typed(run[at + 1 : end])})"
            outer = f"{name}({_typed(run[:at])}, {_typed(run[at + 1 :])})"
            raise span(run[0], run[-1]).two_readings(outer, f"{inner} {_typed(run[end:])}".strip())


def _parts_terms(run: list[Tree], position: int) -> bool:
    return position == 0 or run[position - 1].type not in ("AND", "OR", "POWER", "TIMES")


def _scripted(run: list[Tree], position: int) -> int:
    """The length of an operator with its scripts."""
    return 1 + 2 * sum(token.type in ("SUB", "POWER") for token in run[position + 1 : position + 4 : 2])


def _typed(run: list[Tree]) -> str:
    return span(run[0], run[-1]).typed if run else ""


def _runs(tokens: list[Tree]) -> Iterator[list[Tree]]:
    """The stretches between separators, at every depth. A whole bracket is one item of its stretch."""
    run: list[Tree] = []
    position = 0
    while position < len(tokens):
        token, end = tokens[position], after_atom(tokens, position)
        if token.type in _ENDS:
            yield run
            run = []
        else:
            yield from _runs(tokens[position + 1 : end - 1]) if token.type == "OPEN" else ()
            run.append(span(token, tokens[end - 1], token.type))
        position = end
    yield run
