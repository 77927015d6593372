"""What follows `where`: conditions, values, equations that a name solves, and a limit."""

import re
from dataclasses import dataclass, field

from symfdiv.syntax.statements.functions import rewritten
from symfdiv.syntax.statements.inlining import with_functions_put_in
from symfdiv.syntax.tokens.dialects import language
from symfdiv.syntax.tree import CLAUSES, CONDITIONS, Tree, conjuncts, span
from symfdiv.syntax.vocabulary import INDEX_LETTERS

_NUMBERED = re.compile(r"[A-Za-z]+_[0-9]+")


@dataclass
class Clauses:
    """A formula and its conditions, with every value that `where` gives put in."""

    body: Tree
    conditions: list[Tree] = field(default_factory=list)
    limit: Tree | None = None
    k: Tree | None = None
    """What `where k = ...` says."""
    values: dict[str, Tree] = field(default_factory=dict)
    """Those that `where` gives to numbered names, such as w_1."""

    @property
    def trees(self) -> list[Tree]:
        return [self.body, *self.conditions]

    def lift_indicators(self) -> None:
        """A convex function plus the indicator of a set is that function with the set as its domain."""
        terms = self.body.parts if self.body.type == "add" else (self.body,)
        kept = [term for term in terms if not term.matches("cases", "iota")]
        if len(kept) < len(terms):
            self.conditions += (term.parts[1] for term in terms if term not in kept)
            self.body = self.body.make("add", self.body.number(0), *kept)

    def put(self, values: dict[str, Tree]) -> None:
        self.body, *self.conditions = (tree.replaced(values) for tree in self.trees)


def read_clauses(items: list[Tree], assignments: list[Tree], variables: set[str]) -> Clauses:
    """Sort out the parsed items. `variables` are the arguments and the label, which take no value."""
    body, *rest = with_functions_put_in([items[0], *map(_with_cases_inside, items[1:])], variables)
    if body.type == "SEPARATOR":
        raise body.refusal(f"a formula must come before '{body.typed}'")
    if body.type in CONDITIONS and language(body.place.source):  # in code, a condition is 1 or 0
        body = body.make("list", body, text="[]")
    if body.matches("compare", "=") and body.place.source.find("=") < body.place.start:
        raise body.refusal("these are two formulas", "keep one of them")
    if body.type in CONDITIONS | CLAUSES:
        raise body.refusal("this is a condition, not a formula", "write g(x) = ..., or [condition] for its indicator")
    if items[-1].matches("SEPARATOR", "where", "when", "for"):
        raise items[-1].refusal(f"a condition must follow '{items[-1].typed}'")
    if body.type == "cases" and len(body.parts) == 2:
        body, rest = body.parts[0], [body.parts[1], *rest]
    values = _Values(variables)
    clauses = Clauses(rewritten(body))
    for assignment in assignments:
        if not values.add(rewritten(assignment)):
            raise assignment.refusal("a statement before 'return' must give a value to a new name")
    for item in _statements(rest):
        if item.type == "limit":
            if clauses.limit is not None:
                raise item.refusal("only one limit can be taken")
            clauses.limit = item
        elif not values.add(item):
            clauses.conditions.append(item)
    if "k" in values.known and not values.known["k"].matches("call", "len"):
        clauses.k = values.known.pop("k")
    clauses.body = values.expanded(clauses.body)
    clauses.values = {name: values.expanded(value) for name, value in values.known.items() if _NUMBERED.fullmatch(name)}
    clauses.conditions = [values.expanded(condition) for condition in clauses.conditions]
    if clauses.limit is not None:
        name, point = clauses.limit.parts
        clauses.limit = clauses.limit.make("limit", name, values.expanded(point), text=clauses.limit.text)
    return clauses


def plain_name(tree: Tree) -> str | None:
    """`c` or `c_1` as one word."""
    if tree.type == "NAME":
        return tree.text
    if tree.matches("sub", "") and not any(part.parts for part in tree.parts[1:]):
        stem = plain_name(tree.parts[0])
        return stem and f"{stem}_{''.join(part.text for part in tree.parts[1:])}"
    return None


def _statements(items: list[Tree]) -> list[Tree]:
    """One tree for each thing said. `a, b > 0` says two things; `for all i` and `i = 1, ..., k` say nothing."""
    done: list[Tree] = []
    waiting: list[Tree] = []
    after_for = in_range = False
    for item in items:
        if item.type == "SEPARATOR":
            if waiting and item.text != ",":
                break
            after_for = item.text == "for" or (after_for and item.text == "," and not _is_root(done))
        elif item.matches("NAME", "...") and done and (done[-1].matches("compare", "=") or done[-1].type == "over"):
            done, waiting, in_range = done if done[-1].type == "over" else done[:-1], [], True
        elif in_range or (after_for and item.matches("NAME", *INDEX_LETTERS)):
            in_range = False
        elif done and done[-1].matches("compare", "!=") and not item.names() and item.type not in CONDITIONS:
            done.append(span(done[-1], item, "compare", done[-1].parts[0], item, text="!="))  # alpha != 0, 1
        elif item.type in ("NAME", "sub", "NUMBER"):
            waiting.append(item)
        elif after_for and _is_root(done) and len(done[-1].parts) == 2:
            done[-1] = span(done[-1], item, "solves", *done[-1].parts, item)
        else:
            if done and _is_split_chain(done[-1], item):
                first, second = done[-1], item
                both = f"{first.typed} {second.text} {second.parts[1].typed}"
                raise span(first, second).two_readings(f"{first.typed} and {second.typed}", f"{both}, ...")
            done += (part for tree in _shared(waiting, item) for part in conjuncts(tree))
            waiting = []
    done = [part for statement in done for part in conjuncts(rewritten(statement))]
    for item in (*waiting, *done):
        if item.type not in CONDITIONS | CLAUSES and not item.matches("over", "all"):
            raise item.refusal(f"'{item.typed}' is no condition", "write for example where x > 0, alpha = 2")
    return done


def _with_cases_inside(item: Tree) -> Tree:
    """`z = x if c else y` gives z a value by cases."""
    if item.type != "cases" or not item.parts[0].matches("compare", "="):
        return item
    name, first = item.parts[0].parts
    return item.make("compare", name, item.make("cases", first, *item.parts[1:]), text="=")


def _is_root(statements: list[Tree]) -> bool:
    """The last statement says what a name solves."""
    return bool(statements) and statements[-1].type == "solves"


def _shared(names: list[Tree], item: Tree) -> list[Tree]:
    if names and (item.type not in ("compare", "in") or not all(map(plain_name, [*names, item.parts[0]]))):
        raise names[0].refusal(f"'{names[0].typed}' is no condition")
    return [*(span(name, item, item.type, name, item.parts[1], text=item.text) for name in names), item]


def _is_split_chain(first: Tree, second: Tree) -> bool:
    """`0 < a, b < 1` may bound both names on both sides."""
    if not (first.matches("compare", "<", "<=") and second.matches("compare", "<", "<=")):
        return False
    (low, one), (other, high) = first.parts, second.parts
    names = plain_name(one), plain_name(other)
    return not (low.names() or high.names()) and all(names) and names[0] != names[1]


def _with_unknown(tree: Tree, entry: Tree, unknown: Tree) -> Tree:
    """In its own equation, the t_j of `t_j solves ...` is one number."""
    if tree.type == "sub" and [part.text for part in tree.parts] == [part.text for part in entry.parts]:
        return unknown
    return tree.mapped(lambda part: _with_unknown(part, entry, unknown))


def _with_own_entries(tree: Tree, name: str) -> Tree:
    """In `w = [w_1, w_2]`, the entries are parameters."""
    if tree.type == "sub" and tree.parts[0].matches("NAME", name) and (entry := plain_name(tree)):
        return tree.make("NAME", text=entry)
    return tree.mapped(lambda part: _with_own_entries(part, name))


class _Values:
    def __init__(self, variables: set[str]) -> None:
        self.variables = variables
        self.known: dict[str, Tree] = {}
        self.finished: dict[str, Tree] = {}
        self.pending: list[str] = []

    def add(self, item: Tree) -> bool:
        """Take `name = value` or `name solves equation`, if the name is free for it."""
        if item.type != "solves" and not item.matches("compare", "="):
            return False
        left, value = item.parts[:2]
        name = plain_name(left)
        base = left.parts[0] if left.type == "sub" else left
        letters = "".join(part.text or "?" for part in left.parts[1:]) if left.type == "sub" else ""
        indexed = len(letters) in (1, 2) and len(set(letters) & set(INDEX_LETTERS)) == len(letters)
        name = base.text if indexed else name
        if name is None or name in self.known or base.text in self.variables or base.text == "oo":
            if item.type == "solves":
                raise left.refusal(f"'{left.typed}' cannot be solved for", "choose a name that is not in use")
            return False
        if value.type == "transpose" and sum(tree.type == "list" for tree in value.walk()) == 1:
            value = value.parts[0] if value.parts[0].type == "list" else value  # a column, written as a row
        if item.type == "solves":
            value = _with_unknown(item, left, left.make("NAME", text=f"{name}'")) if indexed else item
        elif value.type == "list" and (len(value.parts) > 1 or value.parts and value.parts[0].type == "list"):
            value = value.make("data", _with_own_entries(value, name), text=name)
        self.known[name] = (
            value.make("vector", *(left.make("NAME", text=c) for c in letters), value) if indexed else value
        )
        return True

    def expanded(self, tree: Tree) -> Tree:
        name = plain_name(tree)
        if name is None or name not in self.known:
            return tree.mapped(self.expanded)
        if name in self.pending:
            if self.known[name].type == "solves":
                return tree.make("NAME", text=name)
            if not any(self.known[later].type == "solves" for later in self.pending[self.pending.index(name) :]):
                raise tree.refusal(f"'{name}' is defined by itself", f"write {name} solves ... = ...")
        if not self.pending and name in self.finished:
            return self.finished[name]
        self.pending.append(name)
        value = self.expanded(self.known[name])
        self.pending.pop()
        if not self.pending:
            self.finished[name] = value
        return value
