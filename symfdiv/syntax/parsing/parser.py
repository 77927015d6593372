"""Tokens to a syntax tree: the grammar's rules, each with the tree that it builds."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any, cast

from lark import Lark, Token, Transformer, UnexpectedToken, v_args

from symfdiv.model.errors import BadInput
from symfdiv.syntax.parsing import applications, brackets, lattice, products, sets
from symfdiv.syntax.parsing.brackets import bare
from symfdiv.syntax.tokens.context import settled
from symfdiv.syntax.tokens.dialects import is_latex
from symfdiv.syntax.tokens.scanner import scan
from symfdiv.syntax.tree import Tree, joined, span, within_nesting


def tokenize(source: str) -> list[Tree]:
    tokens = scan(source)
    return settled(tokens) if tokens else []


def parse(tokens: list[Tree]) -> list[Tree]:
    """The items that the tokens spell, with the separators between them. There is at least one token."""
    lattice.check_reach(tokens)
    parser = _grammar().parse_interactive()
    try:
        for token in tokens:
            parser.feed_token(cast(Token, token))  # the parser looks only at a token's type
    except UnexpectedToken:
        raise _unexpected(token) from None
    try:
        return cast(list[Tree], parser.feed_token(Token("$END", "")))
    except UnexpectedToken:
        raise tokens[-1].refusal(f"the formula ends after '{tokens[-1].typed}'", "something must follow it") from None


def parse_value(source: str) -> Tree:
    """The text as one value, with no head and no `where`."""
    tokens = tokenize(source)
    if not tokens:
        raise BadInput("a value is missing")
    with within_nesting():
        return single_value(tokens)


def single_value(tokens: list[Tree]) -> Tree:
    items = parse(tokens)
    for item in items:
        if item.type == "SEPARATOR":
            raise _unexpected(item)
    return items[0]


def _unexpected(token: Tree) -> BadInput:
    hint = "a value is missing before it" if token.type in ("CLOSE", "SEPARATOR", "TIMES", "POWER") else None
    return token.refusal(f"unexpected '{token.typed}'", hint)


@cache
def _grammar() -> Lark:
    return Lark.open("grammar.lark", rel_to=__file__, start="items", parser="lalr", lexer="basic", transformer=_Rules())


@v_args(inline=True)
class _Rules(Transformer[Token, Any]):
    def items(self, *parts: Tree) -> list[Tree]:
        return brackets.with_cases_joined(parts)

    def fallback(self, value: Tree, word: Tree) -> Tree:
        return span(value, word, "fallback", value)

    def limit(self, name: Tree, arrow: Tree, point: Tree) -> Tree:
        return span(name, point, "limit", name, point, text=arrow.text)

    def solves(self, name: Tree, _: Tree, equation: Tree) -> Tree:
        return span(name, equation, "solves", name, equation)

    def choice(self, value: Tree, _: Tree, condition: Tree, *rest: Tree) -> Tree:
        others = () if not rest else rest[1].parts if rest[1].type == "cases" else rest[1:]
        return span(value, rest[1] if rest else condition, "cases", value, condition, *others)

    def ternary(self, condition: Tree, _: Tree, value: Tree, *rest: Tree) -> Tree:
        return span(condition, rest[1], "cases", *self.choice(value, _, condition, *rest).parts)

    def either(self, *parts: Tree) -> Tree:
        return lattice.extremum(parts) or _junction("or", parts[::2])

    def both(self, *parts: Tree) -> Tree:
        return lattice.extremum(parts) or _junction("and", parts[::2])

    def quantified(self, condition: Tree, _: Tree, index: Tree) -> Tree:
        return span(condition, index, "over", condition, index, index.make("none"), text="all")

    def negated(self, word: Tree, condition: Tree) -> Tree:
        return span(word, condition, "not", condition)

    def comparison(self, *parts: Tree) -> Tree:
        links = zip(parts[::2], parts[1::2], parts[2::2], strict=False)
        return joined("and", [span(a, b, "compare", a, b, text=sign.text.replace("==", "=")) for a, sign, b in links])

    def member(self, element: Tree, word: Tree, collection: Tree, *rest: Tree) -> Tree:
        inside = sets.inside(element, collection)
        if rest:
            removed = span(element, rest[1], "in", element, rest[1].make("list", *rest[1].parts, text=rest[1].text))
            inside = removed.make("and", inside, removed.make("not", removed))
        return inside if word.text == "in" else inside.make("not", inside)

    def union(self, *parts: Tree) -> Tree:
        return span(parts[0], parts[-1], "union", *parts[::2])

    def sum(self, *parts: Tree) -> Tree:
        terms: list[Tree] = []
        signs: list[Tree] = []
        for part in parts:
            if part.type == "SIGN":
                signs.append(part)
            else:
                terms.append(products.signed(signs, part))
                signs = []
        terms = products.with_open_reduction_extended(terms)
        return terms[0] if len(terms) == 1 else span(parts[0], parts[-1], "add", *terms)

    def product(self, *pieces: Tree) -> Tree:
        return products.product(list(pieces))

    def operator(self, name: Tree, *scripts: Tree) -> Tree:
        return span(name, scripts[-1] if scripts else name, "operator", name, *scripts, text=name.text)

    def script(self, mark: Tree, *parts: Tree) -> Tree:
        value = products.signed(list(parts[:-1]), bare(parts[-1]))
        return span(mark, parts[-1], "below" if mark.type == "SUB" else "above", value)

    def applied(self, operator: Tree, group: Tree) -> Tree:
        gap = operator.place.source[operator.place.end : group.place.start]
        loose = operator.text == "log" and gap.isspace() and group.text == "()"
        return span(operator, group, "applied", applications.apply(operator, group), text="loose" if loose else "")

    def method(self, subject: Tree, name: Tree, group: Tree) -> Tree:
        return span(subject, group, "call", bare(subject), *brackets.contents(group), text=name.text)

    def raised(self, base: Tree, mark: Tree, *rest: Tree) -> Tree:
        *signs, exponent = rest
        last = exponent
        if base.type == "applied" and _may_enclose_power(base, exponent):
            raise applications.inside_or_outside(base, span(mark, last))
        if mark.text == "^" and _scripts_share_a_base(base, exponent):
            inner, *indices = exponent.parts
            if exponent.type == "side":
                base = self.postfix(base, exponent)
            else:
                base = brackets.subscripted(base, last.make("group", *indices, text="()" if exponent.text else ""))
            exponent = inner
        form = "unbracketed" if mark.text == "^" and exponent.type in ("NUMBER", "NAME") and not last.parts else ""
        return span(base, last, "pow", bare(base), products.signed(signs, bare(exponent)), text=form)

    def subscript(self, base: Tree, _: Tree, script: Tree) -> Tree:
        return brackets.subscripted(base, script)

    def postfix(self, base: Tree, mark: Tree) -> Tree:
        if mark.text in ("T", "top", ".T"):
            return span(base, mark, "transpose", bare(base), text=mark.text)
        if mark.text == "len":
            return span(base, mark, "call", bare(base), text="len")
        if mark.text in ("*", "'") and base.type == "NAME":
            return span(base, mark, "NAME", text=base.text + ("star" if mark.text == "*" else "prime"))
        if mark.text in ("*", "'", "~"):
            raise _unexpected(mark)
        if base.matches("call", "abs") and mark.text == "+":  # |x|_+ is the positive part of x
            base = base.parts[0]
        elif base.type == "applied":
            raise span(base, mark).two_readings(f"max(0, {base.typed})", "max(0, ...) inside the function")
        return span(base, mark, "side", bare(base), text=mark.text)

    def fraction(self, word: Tree, top: Tree, bottom: Tree) -> Tree:
        return span(word, bottom, "mul", bare(top), bottom.make("inv", bare(bottom)), text="fraction")

    def root(self, word: Tree, *parts: Tree) -> Tree:
        degree = brackets.single(parts[0]) if len(parts) == 2 else word.number(2)
        return span(word, parts[-1], "pow", bare(parts[-1]), degree.make("inv", degree))

    def group(self, opener: Tree, items: list[Tree], closer: Tree) -> Tree:
        return brackets.group(opener, items, closer)


def _junction(type: str, parts: Sequence[Tree]) -> Tree:
    """A trailing `for all i` also covers the parts before it that mention i."""
    done: list[Tree] = []
    for part in parts:
        if part.matches("over", "all") and part.parts[0].place.start == part.place.start:
            covered = [part.parts[0]]
            while done and set(part.parts[1].names()[:1]) & set(done[-1].names()):
                covered.insert(0, done.pop())
            part = span(covered[0], part, "over", joined(type, covered), *part.parts[1:], text="all")
        done.append(part)
    return joined(type, done)


def _may_enclose_power(applied: Tree, exponent: Tree) -> bool:
    r"""The power may be that of the bracket alone: in `sum_j(x_j)^2`, `log (x + 1)^2` and `\log(x + 1)^a`."""
    is_whole = re.fullmatch(r"[-{(]*[0-9]+[)}]*", exponent.typed) is not None
    is_set = re.match(r"\\(?:log|ln)\s*(?:\\left|\\[bB]igg?l?)?\s*[(\[]", applied.typed) is not None
    return applied.text == "loose" or _is_indexed_reduction(applied.parts[0]) or (is_set and not is_whole)


def _is_indexed_reduction(tree: Tree) -> bool:
    """`sum_j(...)`, or `sum(...)` with subscripts, which is how a paper's sum sign is typed."""
    return tree.type == "over" or (tree.matches("call", "sum", "prod") and "_" in tree.typed and tree.typed[0] in "sp")


def _scripts_share_a_base(base: Tree, exponent: Tree) -> bool:
    """`p^2_i` is the square of p_i, and so is it with any exponent in LaTeX; but `e^a_i` is e to the a_i."""
    if exponent.type not in ("sub", "side") or base.type == "NUMBER" or base.matches("NAME", "e"):
        return False
    if exponent.type == "side":
        return True
    inner = exponent.parts[0]
    return inner.type != "NAME" or inner.place.start > exponent.place.start or is_latex(base.place.source)
