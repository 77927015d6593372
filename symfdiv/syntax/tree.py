"""The one syntax tree that every spelling leads to. A token is a tree without parts, with its type in capitals.

    NUMBER, NAME                     leaves
    add, neg, mul, inv, pow, dot     arithmetic; `inv` is a divisor, and `dot` a matrix or inner product
    call                             the function `text` of its parts
    compare, and, or, not, in        conditions; an `and` without parts always holds
    cases                            value, condition, value, condition, ..., and perhaps a last value
    list                             parts between the brackets in `text`
    sub, transpose                   a subscripted or transposed array
    over                             a reduction as typed: its body, what stands below it, what stands above it

Once arrays are indexed (`indexing.py`), the last three lines give way to `entry`, `sorted`, `given` and the binders
`reduce`, `optimum` and `root`, whose first part is the bound name.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from symfdiv.model.errors import BadInput, Place
from symfdiv.model.limits import MAX_NESTING, MAX_TERMS

CONDITIONS = {"compare", "and", "or", "not", "in"}
CLAUSES = {"limit", "solves"}


@dataclass(eq=False, slots=True)
class Tree:
    type: str
    place: Place
    text: str = ""
    parts: tuple["Tree", ...] = ()
    depth: int = field(init=False)
    size: int = field(init=False)

    def __post_init__(self) -> None:
        self.depth = 1 + max((part.depth for part in self.parts), default=0)
        self.size = 1 + sum(part.size for part in self.parts)
        if self.depth > MAX_NESTING:
            raise self.refusal(f"the formula is nested past the limit of {MAX_NESTING} levels")
        if self.size > MAX_TERMS:
            raise self.refusal(f"written out, the formula is past the limit of {MAX_TERMS} terms")

    @property
    def typed(self) -> str:
        """What the user wrote for it, cut to a length that a message can quote."""
        text = " ".join(self.place.source[self.place.start : self.place.end].split())
        return text if len(text) <= 60 else f"{text[:57]}..."

    def make(self, type: str, *parts: "Tree", text: str = "") -> "Tree":
        """Another tree at the same place."""
        return Tree(type, self.place, text, parts)

    def slice(self, start: int, end: int) -> "Tree":
        """A token for some of the characters of this one."""
        return Tree(self.type, Place(self.place.source, self.place.start + start, self.place.start + end))

    def number(self, value: int) -> "Tree":
        return self.make("NUMBER", text=str(value))

    def mapped(self, change: Callable[["Tree"], "Tree"]) -> "Tree":
        return self.make(self.type, *map(change, self.parts), text=self.text) if self.parts else self

    def replaced(self, values: Mapping[str, "Tree"]) -> "Tree":
        if self.type == "NAME":
            return values.get(self.text, self)
        return self.mapped(lambda part: part.replaced(values))

    def walk(self) -> Iterator["Tree"]:
        """The tree and all below it, from left to right."""
        stack = [self]
        while stack:
            tree = stack.pop()
            yield tree
            stack.extend(reversed(tree.parts))

    def names(self) -> list[str]:
        return list(dict.fromkeys(tree.text for tree in self.walk() if tree.type == "NAME"))

    def matches(self, type: str, *texts: str) -> bool:
        return self.type == type and self.text in texts

    def touches(self, following: "Tree") -> bool:
        return self.place.end >= following.place.start

    def refusal(self, message: str, hint: str | None = None) -> BadInput:
        return BadInput(message, self.place, hint)

    def two_readings(self, first: str, second: str) -> BadInput:
        return self.refusal(f"'{self.typed}' has two readings", f"write {first} or {second}")


def span(first: Tree, last: Tree, type: str = "span", *parts: Tree, text: str = "") -> Tree:
    """A tree that reaches from the start of one to the end of another."""
    return Tree(type, Place(first.place.source, first.place.start, last.place.end), text, parts)


def joined(type: str, parts: list[Tree]) -> Tree:
    """The sum, product or junction of one part or more."""
    return parts[0] if len(parts) == 1 else span(parts[0], parts[-1], type, *parts)


def walk(trees: Iterable[Tree]) -> Iterator[Tree]:
    return (inner for tree in trees for inner in tree.walk())


def conjuncts(tree: Tree) -> list[Tree]:
    return [inner for part in tree.parts for inner in conjuncts(part)] if tree.type == "and" else [tree]


def texts_of(tokens: list[Tree]) -> list[str]:
    """With an empty text after the last, for looking ahead."""
    return [*(token.text or token.type for token in tokens), ""]


def after_atom(tokens: list[Tree], position: int) -> int:
    """The position after the token there, or after the whole bracket that it opens."""
    depth = 0
    while position < len(tokens):
        depth += (tokens[position].type == "OPEN") - (tokens[position].type == "CLOSE")
        position += 1
        if depth <= 0:
            break
    return position


def outermost(tokens: list[Tree]) -> Iterator[int]:
    """The positions of the tokens that no bracket encloses."""
    position = 0
    while position < len(tokens):
        yield position
        position = after_atom(tokens, position)


def head_end(tokens: list[Tree]) -> int:
    """The position of the `=` after a head with arguments, or 0."""
    texts = texts_of(tokens)
    sign = texts.index("=") if "=" in texts else 0
    return sign if "(" in texts[1:sign] and after_atom(tokens, texts.index("(", 1)) == sign else 0


@contextmanager
def within_nesting() -> Iterator[None]:
    """Some nesting needs no brackets, such as `log log log ... x` or a long chain of abbreviations."""
    try:
        yield
    except RecursionError:
        raise BadInput(f"the formula is nested past the limit of {MAX_NESTING} levels") from None
