"""Tokens whose meaning depends on their neighbours: which bars open, what `&` is, how far a sum reaches.

This also pairs the brackets, so that a missing one is reported where it was opened.
"""

from symfdiv.model.limits import MAX_NESTING
from symfdiv.syntax.tokens.calls import with_calls_settled
from symfdiv.syntax.tokens.dialects import is_code, is_latex
from symfdiv.syntax.tokens.phrases import with_phrases_settled
from symfdiv.syntax.tree import Tree, after_atom, span
from symfdiv.syntax.vocabulary import INDEX_LETTERS, ONES, REDUCTIONS

_CLOSERS = {"(": ")", "[": "]", "{": "}", "\\{": "\\}", "<": ">"}
_INDICATORS = {"iota": "iota", "delta": "iota", "I": "either", "chi": "either"}
_ENDS_OPERAND = {"NAME", "NUMBER", "CLOSE", "POSTFIX"}
_AFTER_OPERAND = {"CLOSE", "SEPARATOR", "COMPARE", "SIGN", "TIMES", "END"}
_STARTS_OPERAND = {"NAME", "NUMBER", "OPEN", "BAR", "FUNCTION", "REDUCER", "FRACTION", "ROOT"}


def settled(tokens: list[Tree]) -> list[Tree]:
    """The tokens, of which there is at least one, as the grammar takes them."""
    pairing = _Pairing(tokens[0].make("START"))
    tokens = _with_transposes(tokens)
    for token, following in zip(tokens, [*tokens[1:], tokens[-1].make("END")], strict=True):
        pairing.take(token, following)
    if pairing.open:
        opener = pairing.open[-1]
        closer = _CLOSERS.get(opener.text, opener.text if "|" in opener.text else f"\\end{{{opener.text}}}")
        raise opener.refusal(f"this '{opener.typed}' is never closed", f"add the missing '{closer}'")
    tokens = with_calls_settled(with_phrases_settled(pairing.done)) if pairing.done else []
    for position, token in enumerate(tokens):
        if token.matches("NAME", *_INDICATORS) and _is_of_a_set(tokens, position + 1):
            token.type, token.text = "FUNCTION", _INDICATORS[token.text]
        if token.type in ("FUNCTION", "REDUCER"):
            _settle_operator(tokens, position)
    return tokens


def _is_of_a_set(tokens: list[Tree], position: int) -> bool:
    """A subscript that is a set, and then a bracket: `_{[0, 1]}(x)`."""
    end = after_atom(tokens, position + 1)
    if end >= len(tokens) or tokens[position].type != "SUB" or not tokens[end].matches("OPEN", "("):
        return False
    start = position + 1 + (tokens[position + 1].text == "{")
    first, second = tokens[start : start + 2]
    orthant = first.matches("NAME", "R") and second.type in ("POSTFIX", "POWER")
    return first.type == "OPEN" or orthant or first.matches("NAME", "Delta", "simplex")


def _with_transposes(tokens: list[Tree]) -> list[Tree]:
    """`x^T y` is a transpose, unless T also occurs in some other way."""
    texts = [token.text for token in tokens]
    found: dict[int, int] = {}
    for position in (position for position, token in enumerate(tokens) if token.matches("NAME", "T")):
        braced = texts[position - 2 : position + 2] == ["^", "{", "T", "}"]
        start, end = position - 1 - braced, position + 1 + braced
        if start < 0 or texts[start] != "^" or end == len(tokens):
            return tokens
        if tokens[end].type not in _STARTS_OPERAND and texts[end] not in ("*", "@"):
            return tokens
        found[start] = end
    for start, end in reversed(found.items()):
        tokens = [*tokens[:start], span(tokens[start], tokens[end - 1], "POSTFIX", text="T"), *tokens[end:]]
    return tokens


def _settle_operator(tokens: list[Tree], position: int) -> None:
    """`max(...)` and `sum_i(...)` end at their bracket; `\\sum_i` and `sum_i (...)` reach over a product.

    A sign right after an operator belongs to its operand, and so do the scripts of bars: `\\log \\|p\\|_2^2`.
    """
    token, end = tokens[position], position + 1
    for _ in range(2):
        if end + 1 < len(tokens) and tokens[end].type in ("SUB", "POWER"):
            end = after_atom(tokens, end + 1 + (tokens[end + 1].type == "SIGN"))
    if token.text == "indicator" and end > position + 1:  # with its condition below it, it needs no operand
        return
    if end < len(tokens) and tokens[end].type == "SIGN":
        tokens[end].type = "UNARY"
    if end < len(tokens) and tokens[end].matches("OPEN", "|", "||") and token.text not in REDUCTIONS:
        after = after_atom(tokens, end)
        if after < len(tokens) and tokens[after].type in ("SUB", "POWER"):
            tokens.insert(end, tokens[end].make("UNARY", text="+"))
    if token.text not in REDUCTIONS:
        return
    bracket = end < len(tokens) and tokens[end].type == "OPEN"
    plain = bracket and token.type == "FUNCTION"
    touching = plain and tokens[end].text == "(" and tokens[end - 1].touches(tokens[end])
    if end == position + 1:
        called = touching or (bracket and token.text in ("max", "min")) or (plain and is_code(token.place.source))
    else:
        called = touching
    token.type = "FUNCTION" if called else "REDUCER"


def _plus_after_bracket(plus: Tree, following: Tree) -> str:
    """A PDF gives the positive part as `(1 - t)+`."""
    if following.type == "SIGN" and not plus.touches(following):
        raise plus.refusal("this + may be the positive part", "write (...)_+ for that, or else leave the + out")
    is_last = following.type == "END" or following.text in (")", "]", ",", ";", ".", "where", "for")
    return "POSTFIX" if is_last and not is_latex(plus.place.source) else "SIGN"


class _Pairing:
    def __init__(self, start: Tree) -> None:
        self.start = start
        self.done: list[Tree] = []
        self.open: list[Tree] = []
        self.intervals: set[Tree] = set()
        self.unanswered: list[int] = []
        """The depth of each `?` that still waits for its colon."""
        self.arrow: int | None = None
        """Where the arrow stands, while the point of a limit is being read."""

    @property
    def inside(self) -> str:
        return self.open[-1].text if self.open else ""

    @property
    def in_table(self) -> bool:
        return self.inside in ("cases", "matrix")

    @property
    def previous(self) -> Tree:
        return self.done[-1] if self.done else self.start

    @property
    def after_operand(self) -> bool:
        return self.previous.type in _ENDS_OPERAND

    @property
    def after_reduction(self) -> bool:
        """The last token is the subscript of an operator."""
        return [earlier.type for earlier in self.done[-3:-1]] in (["FUNCTION", "SUB"], ["REDUCER", "SUB"])

    def take(self, token: Tree, following: Tree) -> None:
        if self.arrow is not None and token.text in ("+", "-") and following.type in ("SEPARATOR", "AND", "END"):
            self.done[self.arrow].text = token.text  # alpha -> 0+
            return
        type, text = self._meaning(token, following)
        if not type:
            return
        token = token.make(type, text=text)
        if token.typed == "?":
            self.unanswered.append(len(self.open))
        if type == "OPEN":
            before = [earlier.text or earlier.type for earlier in self.done[-2:]]
            if self.done and (self.done[-1].type in ("IN", "UNION", "SUB") or before == ["SUB", "{"]):
                self.intervals.add(token)
            self.open.append(token)
            if len(self.open) > MAX_NESTING:
                raise token.refusal(f"the brackets are nested past the limit of {MAX_NESTING} levels")
        elif type == "CLOSE":
            self._close(token)
        elif type in ("ARROW", "SOLVES") and len(self.done) > 1 and self.done[-2].type == "AND":
            self.done[-2] = self.done[-2].make("SEPARATOR", text=",")
        if type in ("ARROW", "SEPARATOR", "AND"):
            self.arrow = len(self.done) if type == "ARROW" else None
        self.done.append(token)

    def _close(self, token: Tree) -> None:
        if not self.open:
            raise token.refusal(f"this '{token.typed}' closes nothing")
        opener = self.open.pop()
        wanted = _CLOSERS.get(opener.text, opener.text)
        half_open = opener in self.intervals and opener.text + token.text in ("[)", "(]")
        if token.text not in (wanted, ".") and opener.text + token.text != "casesarray" and not half_open:
            raise token.refusal(f"'{opener.typed}' is closed by '{token.typed}'", f"a '{wanted}' is missing before it")

    def _meaning(self, token: Tree, following: Tree) -> tuple[str, str]:
        """The token's type and text; no type for one that means nothing."""
        if token.matches("SEPARATOR", ":") and self.unanswered[-1:] == [len(self.open)]:
            self.unanswered.pop()
            return "ELSE", "else"
        if token.matches("OPEN", "array"):
            return "OPEN", "cases" if self.previous.text == "\\{" else "matrix"
        if token.matches("CLOSE", "array") and self.inside == "matrix":
            return "CLOSE", "matrix"
        if token.typed == "&&" and self.in_table:
            return "SEPARATOR", "&"
        is_alone = following.type in _AFTER_OPERAND or (following.type == "BAR" and following.text == self.inside)
        if is_alone and token.matches("FUNCTION", "indicator") and {"1", "𝟏"} & set(token.typed):
            return "NAME", ONES
        return self._type(token, following), token.text

    def _type(self, token: Tree, following: Tree) -> str:
        previous = self.previous
        match token.type:
            case "SEPARATOR":
                return self._separator(token, following)
            case "BAR":
                return self._bar(token, following)
            case "IF" | "ELSE" if self.inside == "cases":
                return "SEPARATOR"
            case "IF" if previous.matches("COMPARE", "=") or previous.type in ("ELSE", "START"):
                return ""  # if c then a else b
            case "SIGN" if token.text == "+" and previous.type == "CLOSE" and previous.touches(token):
                return _plus_after_bracket(token, following)
            case "FORALL":
                is_index = following.matches("NAME", *INDEX_LETTERS[:-1]) or following.matches("NUMBER", "1")
                is_index |= following.type == "NAME" and bool(self.open) and not self.in_table
                return "FORALL" if is_index and self.after_operand else "SEPARATOR"
            case "GAP":
                is_between = self.after_operand and following.type in _STARTS_OPERAND
                return "SEPARATOR" if is_between and (self.in_table or not self.open) else ""
            case "TILDE" if self.done and all(t.type in ("NAME", "SUB", "NUMBER", "POSTFIX") for t in self.done):
                return "POSTFIX"  # the head g~
            case "TILDE":
                return "" if is_latex(token.place.source) else "NOT"
            case "FUNCTION" | "REDUCER" if following.text in ("=", "}") or previous.type == "SUB":
                return "NAME"  # a keyword of a call, or a subscript such as that of c_max
            case "ROOT" if following.matches("OPEN", "["):
                return "NTH_ROOT"
            case "COMPARE" if token.text == "<" and (self.after_reduction or not self.after_operand):
                return "OPEN"
            case "COMPARE" if token.text == ">" and self.inside == "<":
                return "CLOSE"
        return token.type

    def _separator(self, token: Tree, following: Tree) -> str:
        match token.text:
            case "over" if self.inside != "{":
                raise token.refusal("it is not clear how far this fraction reaches", "write {a \\over b}")
            case _ if self.in_table:
                return "SEPARATOR"
            case "&":
                return "AND" if self.after_operand and following.type in _STARTS_OPERAND else ""
            case "where" if following.text == "(" and not self.after_operand and self.previous.type != "SEPARATOR":
                return "FUNCTION"
            case "\n" if self.inside == "{" and self.after_operand and following.type in _STARTS_OPERAND:
                raise following.refusal("a block in braces may hold only one formula")
            case "\n":
                return "" if self.open or not self.done else "SEPARATOR"
            case "\\\\" if not self.open:
                return ""
            case "." if following.text == "}":
                return ""
        return "" if following.type == "ELSE" else "SEPARATOR"

    def _bar(self, token: Tree, following: Tree) -> str:
        if not self.after_operand:
            return "OPEN"
        if self.inside == token.text:
            return "CLOSE"
        if self.previous.text == ")" and following.text == "(" and is_code(token.place.source):
            return "OR"
        if following.type == "SIGN" and any(earlier.matches("CLOSE", "|") for earlier in self.done):
            raise token.refusal("these bars can be paired in two ways", "write abs(...)")
        return "OPEN"
