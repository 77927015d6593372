"""The statements of a `def`, as one formula and the values of its abbreviations.

A name that is assigned again gets a new one, and an `if` statement gives cases.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count, takewhile

from symfdiv.model.limits import MAX_TERMS
from symfdiv.syntax.parsing.parser import parse, single_value
from symfdiv.syntax.statements.functions import rewritten
from symfdiv.syntax.tree import Tree, outermost, span


@dataclass(frozen=True)
class _Statement:
    indent: int
    tokens: list[Tree]

    @property
    def word(self) -> str:
        return self.tokens[0].text

    @property
    def whole(self) -> Tree:
        return span(self.tokens[0], self.tokens[-1])


def read_program(colon: Tree, tokens: list[Tree], arguments: set[str]) -> tuple[list[Tree], list[Tree]]:
    """The items of the formula, with any `where` after it; and the assignments. The tokens follow the colon."""
    end = next((at for at in outermost(tokens) if tokens[at].matches("SEPARATOR", "where")), len(tokens))
    program = _Program(tokens, arguments)
    formula = program.value(list(_statements(tokens[:end])), {}, colon)
    return [formula, *(parse(tokens[end:]) if tokens[end:] else ())], program.assignments


def _statements(tokens: list[Tree]) -> Iterator[_Statement]:
    """What follows a colon on its line is indented by its own column, and so belongs to the block."""
    start = 0
    for end in (*(at for at in outermost(tokens) if tokens[at].matches("SEPARATOR", "\n", ";", ":")), len(tokens)):
        if end > start:
            place = tokens[start].place
            yield _Statement(place.start - place.source.rfind("\n", 0, place.start), tokens[start:end])
        start = end + 1


class _Program:
    def __init__(self, tokens: list[Tree], arguments: set[str]) -> None:
        self.assigned = set(arguments)
        self.names = {token.text for token in tokens} | arguments
        self.assignments: list[Tree] = []
        self.tokens_read = 0
        """Along all paths: what follows an `if` is read once for each branch."""

    def value(self, statements: list[_Statement], scope: Mapping[str, Tree], last: Tree) -> Tree:
        """What the statements return. `scope` has the present name of each variable, and `last` comes before them."""
        for position, statement in enumerate(statements):
            tokens, rest = statement.tokens, statements[position + 1 :]
            self.tokens_read += len(tokens)
            if self.tokens_read > MAX_TERMS:
                raise statement.whole.refusal(f"written out, the function is past the limit of {MAX_TERMS} terms")
            if statement.word in ("if", "elif"):
                return self._branched(statement, rest, scope)
            if statement.word == "return" and tokens[1:]:
                return _formula(tokens[1:], scope)
            if statement.word in ("for", "while", "return", "assert", "raise"):
                raise statement.whole.refusal("this statement cannot be read", "use assignments, if and return")
            if statement.word == "else":
                continue
            if tokens[0].type == "NAME" and "=" in [token.text for token in tokens[1:3]]:
                scope = {**scope, statement.word: self._assigned(tokens, scope)}
            elif rest:
                raise statement.whole.refusal("a statement before 'return' must give a value to a name")
            else:
                return _formula(tokens, scope)  # R and Julia return their last value
            last = statement.whole
        raise last.refusal("the function returns nothing after this", "add: return ...")

    def _branched(self, test: _Statement, rest: list[_Statement], scope: Mapping[str, Tree]) -> Tree:
        block = list(takewhile(lambda statement: statement.indent > test.indent, rest))
        if not block or not test.tokens[1:]:
            raise test.whole.refusal(f"'{test.word}' needs a condition, a colon and an indented block")
        others = rest[len(block) :]
        skipped = 0
        for statement in others:
            is_alternative = statement.indent == test.indent and statement.word in ("elif", "else")
            if not is_alternative and not (skipped and statement.indent > test.indent):
                break
            skipped += 1
        taken = self.value(block + others[skipped:], scope, test.whole)
        otherwise = self.value(others, scope, block[-1].whole)
        return test.whole.make("cases", taken, _formula(test.tokens[1:], scope), otherwise)

    def _assigned(self, tokens: list[Tree], scope: Mapping[str, Tree]) -> Tree:
        """The name that holds the value of `z = ...` or `z += ...`."""
        name, sign, *value = tokens
        if sign.text != "=":
            value = [name, sign, sign.make("OPEN", text="("), *value[1:], tokens[-1].make("CLOSE", text=")")]
        if not value:
            raise sign.refusal("a formula must follow '='")
        if name.text in self.assigned:
            numbered = (f"{name.text}{number}" for number in count(len(self.assignments)))
            name = name.make("NAME", text=next(text for text in numbered if text not in self.names))
        self.assigned.add(name.text)
        self.names.add(name.text)
        self.assignments.append(span(name, tokens[-1], "compare", name, _formula(value, scope), text="="))
        return name


def _formula(tokens: list[Tree], scope: Mapping[str, Tree]) -> Tree:
    return rewritten(single_value(tokens)).replaced(scope)
