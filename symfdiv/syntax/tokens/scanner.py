"""Text in any spelling, cut into one set of tokens."""

import re
from collections.abc import Iterator

from symfdiv.model.errors import BadInput, Place
from symfdiv.model.limits import MAX_TEXT_LENGTH
from symfdiv.syntax.tokens.dialects import QUALIFIER, is_latex, language, respelled
from symfdiv.syntax.tree import Tree
from symfdiv.syntax.vocabulary import COMMANDS, FUNCTIONS, GREEK, KEYWORDS, NAMES, REDUCTIONS, called, did_you_mean

NUMBER = r"(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_END = r"(?![A-Za-z])"
_IDENTIFIER = r"[A-Za-z][A-Za-z0-9_]*"
_WORD = r"x?log1py?|(?:log2|log10|exp2|expm1)(?![0-9A-Za-z.]|\s*(?:[-+*/),]|\Z))|[A-Za-z]+"
_FONT = r"text(?:rm|it|bf|sc|sf|tt|up|normal)?|math(?:rm|it|bf|sf|tt|cal|scr|frak|bb|op)|[mh]box|boldsymbol|bm|pmb|vec"
_LAYOUT = r"(?:display|text|script)style|(?:no)?limits|nonumber|notag|substack|mathclap|middle|boxed|(?:thin|en)space"
_DISPLAY = r"(?:equation|align|aligned|gather|gathered|split|multline|displaymath|math|eqnarray)\*?"
_TABLE = r"(?:d?cases\*?|(?:[pb]|small)?matrix|array)"
_ACCENTED = r"\{\\mathrm\{[A-Za-z]+\}\}|\s*\{\s*\\?[A-Za-z]+\s*\}|\s*\\[A-Za-z]+|\s+[A-Za-z]"
_ONE = r"\\(?:(?:mathbbm?|mathds|mathbf|bm|boldsymbol)\s*(?:\{\s*[1I]\s*\}|[1I])|1)"
_SIZE = rf"(?:m?left|m?right|[bB]igg?[lr]?){_END}"

_PATTERNS = {
    "delimiter": r"[$`]|\A\s*\\\[|\\\(|\\[)\]](?![_^])",
    "newline": r"\n",
    "space": r"\\\s",
    "blank": r"[^\S\n]+|\\[,;:!>]",
    "comment": r'\#.*|r?"""(?s:.*?)"""',
    "remark": r"is\s+an?\s+(?:fixed\s+)?(?:constant|(?:hyper-?)?parameter)\b",
    "display": rf"\\(?:begin|end)\s*\{{{_DISPLAY}\}}",
    "style": rf"\\(?:{_LAYOUT}){_END}|\\left\s*\.",
    "annotation": r"(?::|->)\s*(?:float|int|(?:\w+\.)*(?:ndarray|NDArray|Tensor|Array|ArrayLike))(?=\s*[,)=:])",
    "nonnegative": r"_\s*\{\s*(?:\\geq?|>=)\s*0\s*\}",
    "positive": r"_\s*\{\s*>\s*0\s*\}",
    "environment": rf"\\begin\s*\{{array\}}\s*\{{[lcr|\ ]*\}}|\\(?:begin|end)\s*\{{{_TABLE}\}}",
    "row": r"\\\\(?:\[[0-9.]+[a-z]{2}\])?",
    "ones": rf"{_ONE}\s*\^\s*(?:T|\\top|\{{\s*(?:T|\\top)\s*\}})",
    "indicator": rf"{_ONE}|1(?=_(?![0-9]{{3}}))",
    "length": rf"\.(?:size{_END}(?!\()|shape\[(?:0|-1)\]|numel\(\))",
    "unequal": r"\\not\s*=",
    "outside": rf"(?:\\notin|\\not\s*\\in|not\s+in){_END}",
    "transpose": r"\^\s*(?:\\(?:top|intercal)|\{\s*\\(?:top|intercal|math(?:sf|rm)\s*\{?T\}?)\s*\})",
    "star": rf"[_^]\s*(?:\*|\\(?:star|ast){_END}|\{{\s*(?:\*|\\star|\\ast)\s*\}})",
    "prime": r"'|\^\s*(?:\\prime|\{\s*\\prime\s*\})",
    "side": r"[_^]\s*\{\s*(?:\+\+?|-)\s*\}|_(?:\+\+?|-)|\^\+(?![\w(])|\^-(?=\s*(?:[,)$]|\Z))",
    "underscored": r"\\(?:mathrm|mathit|text|texttt)\{[A-Za-z][A-Za-z0-9]*(?:\\_[A-Za-z0-9]+)+\}",
    "signs": r"\\pm\s*1(?![0-9]|\.[0-9])",
    "font": rf"\\(?:{_FONT}|operatorname\*?)\s*\{{|\{{\s*\\(?:rm|bf|it|cal){_END}",
    "unbraced_font": rf"\\(?:{_FONT}){_END}",
    "accent": rf"\\(?:wide)?(?:hat|tilde|bar)(?:{_ACCENTED})",
    "short": r"\\(?:[dt]?frac(?:\s*[0-9]|\s+[A-Za-z])(?:\s*[0-9A-Za-z])?|sqrt\s*[0-9])",
    "bar": rf"(?:\\{_SIZE}\s*)?(?:\\\||\|)|\\(?:left|right)\s*\\[vV]ert{_END}",
    "invisible": r"\\right\s*\.",
    "size": rf"\\{_SIZE}",
    "argmax": r"\\?arg\s*(?:\\[,!]\s*)?\\?(?:max|min)(?![A-Za-z])",
    "command": r"\\[A-Za-z]+",
    "where": rf"(?:s\.t\.|such\s+that|subject\s+to|(?:for|with)\s+(?:some|(?:a\s+)?(?:fixed|given|parameters?))){_END}",
    "else": r"o\.\s?w\.|o/w\b",
    "forall": rf"for\s+(?:all|any|every|each){_END}",
    "infinity": rf"""float\(\s*["']\+?inf["']\s*\)|{QUALIFIER}inf{_END}|inf(?![A-Za-z]|\s*(?:_|\\limits))""",
    "dots": r"\.\.\.?",
    "number": NUMBER,
    "qualified": rf"{QUALIFIER}{_IDENTIFIER}",
    "method": rf"\.(?:{_IDENTIFIER}(?=\()|T{_END})",
    "word": _WORD,
    "symbol": r"\*\*|<=|>=|==|!=|:=|->|&&|\\[{}]|[-+*/@^_<>=,;:&~?.(){}\[\]]",
}
_TOKEN = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _PATTERNS.items()), re.VERBOSE)
_CALL = re.compile(rf"({_IDENTIFIER})(\s*[(\[{{]|\s*\}}\s*(?:\\left\s*)?\()?")
_SUBSCRIPT = re.compile(r"_\{?(?:\\[a-z]+\{)?\Z")
_ROLES = {"y_true": "y", "y_pred": "yhat"}
_WITHIN_A_ROW = re.compile(r"(?:(?:&|\b(?:if|for|when|and|or)[\s}]*)\s*|,)\Z")
_SYMBOLS = {
    **{text: ("OPEN", text) for text in ("(", "[", "{", "\\{")},
    **{text: ("CLOSE", text) for text in (")", "]", "}", "\\}")},
    **{text: ("COMPARE", text) for text in ("<", ">", "<=", ">=", "!=", "=", "==")},
    **{text: ("SEPARATOR", text) for text in ",;:&."},
    **{text: ("SIGN", text) for text in "+-"},
    **{text: ("TIMES", text) for text in "*/@"},
    **{text: ("POWER", text) for text in ("^", "**")},
    ":=": ("COMPARE", "="),
    "->": ("ARROW", ""),
    "&&": ("AND", "and"),
    "?": KEYWORDS["then"],
    "_": ("SUB", ""),
    "~": ("TILDE", "~"),
}
_FIXED = {
    "row": ("SEPARATOR", "\\\\"),
    "ones": ("REDUCER", "sum"),
    "indicator": ("FUNCTION", "indicator"),
    "length": ("POSTFIX", "len"),
    "unequal": ("COMPARE", "!="),
    "outside": ("IN", "not in"),
    "transpose": ("POSTFIX", "top"),
    "nonnegative": ("POSTFIX", "+"),
    "positive": ("POSTFIX", "++"),
    "star": ("POSTFIX", "*"),
    "prime": ("POSTFIX", "'"),
    "invisible": ("CLOSE", "."),
    "where": KEYWORDS["where"],
    "else": KEYWORDS["else"],
    "forall": KEYWORDS["forall"],
    "infinity": ("NAME", "oo"),
    "dots": ("NAME", "..."),
    "signs": ("NAME", "plusminus"),
}


def scan(source: str) -> list[Tree]:
    if len(source) > MAX_TEXT_LENGTH:
        raise BadInput(f"the text has {len(source)} characters, past the limit of {MAX_TEXT_LENGTH}")
    return list(_Scanner(source).tokens())


class _Scanner:
    def __init__(self, source: str) -> None:
        self.source = source
        self.text, self.origin = respelled(source)
        self.latex = is_latex(source) or any(control in source for control in "\a\b\f")
        self.statements = re.match(r"(?:\s|#.*\n)*+def\s", self.text) is not None
        self.identifiers = _identifiers(self.text) if language(source) else {}
        self.identifiers |= _ROLES if all(name in source for name in _ROLES) else {}
        self.defined = set(re.findall(r"\b([A-Za-z]+)\}?\s*\([\w\\, ]*\)\s*:?=(?!=)", self.text))
        """The words that the text gives a formula, as in `where elu(x) = ...`."""
        self.position = 0
        self.braces: list[bool] = []
        """For each open brace, whether it groups; that of a font does not."""
        self.aligning = [False]
        """For each open environment, whether its `&` and its rows are only layout."""

    def tokens(self) -> Iterator[Tree]:
        while self.position < len(self.text):
            start = self.position
            match = _TOKEN.match(self.text, start)
            if match is not None:
                self.position = match.end()
                yield from self._read(str(match.lastgroup), match.group(), start)
            elif self.latex and self.text[start] == "%":
                self.position += len(self.text[start:].partition("\n")[0])
            else:
                self.position += 1
                token = self._token("", "", start)
                raise token.refusal(f"unexpected character {token.typed!r}")

    def _token(self, type: str, text: str, start: int) -> Tree:
        return Tree(type, Place(self.source, self.origin[start], self.origin[self.position - 1] + 1), text)

    def _read(self, pattern: str, text: str, start: int) -> Iterator[Tree]:
        token = self._token("", text, start)
        if pattern == "short":
            command, arguments = text[1:].replace("frac", "frac ").replace("sqrt", "sqrt ").split(maxsplit=1)
            yield token.make(COMMANDS[command][0])
            yield from (token.make("NUMBER" if c.isdigit() else "NAME", text=c) for c in arguments if c.isalnum())
        elif (meaning := self._meaning(pattern, token, start)) is not None:
            yield self._token(*meaning, start)

    def _meaning(self, pattern: str, token: Tree, start: int) -> tuple[str, str] | None:
        text = token.text
        if pattern == "space" and self._ends_a_row(start):
            pattern = "row"
        if pattern in ("display", "environment"):
            self.aligning = [*self.aligning, pattern == "display"] if "begin" in text else self.aligning[:-1] or [False]
        elif self.aligning[-1] and (pattern == "row" or text == "&"):
            return None
        match pattern:
            case "symbol":
                if text == "{":
                    self.braces.append(True)
                elif text == "}" and self.braces and not self.braces.pop():
                    return None
                return _SYMBOLS[text]
            case "argmax":
                hint = "an error is [max_{j != y}(a_j) >= a_y] if a tie is one, and else has > for >="
                raise token.refusal(f"'{token.typed}' has no value at a tie", hint)
            case "font":
                self.braces.append(False)
            case "underscored":
                return "NAME", text.partition("{")[2][:-1].replace("\\", "")
            case "number":
                return "NUMBER", text
            case "word":
                return self._word(text, start)
            case "command":
                return _command(token)
            case "qualified":
                return _qualified(token, text.rpartition(".")[2])
            case "method":
                return ("POSTFIX", ".T") if text == ".T" else ("METHOD", _qualified(token, text[1:])[1])
            case "side":
                return "POSTFIX", re.sub(r"[^+-]", "", text)
            case "accent":
                accent, *_, letter = re.findall(r"[A-Za-z]+", text.replace("wide", "", 1))
                return "NAME", NAMES.get(letter, letter) + accent
            case "bar":
                side = "OPEN" if re.match(r"\\(left|[bB]igg?l)", text) else "BAR"
                side = "CLOSE" if re.match(r"\\(right|[bB]igg?r)", text) else side
                return side, "||" if text.endswith(("\\|", "Vert")) else "|"
            case "environment":
                name = next(name for name in ("cases", "matrix", "array") if name in text)
                return "OPEN" if "begin" in text else "CLOSE", name
            case "newline" if self.statements:
                return "SEPARATOR", "\n"
        return _FIXED.get(pattern)

    def _ends_a_row(self, start: int) -> bool:
        r"""Between double quotes, a shell or Python has turned each `\\` of a table into one backslash."""
        if self.aligning[-1] or len(self.aligning) == 1 or "\\\\" in self.text:
            return False
        return _WITHIN_A_ROW.search(self.text, max(0, start - 20), start) is None

    def _word(self, word: str, start: int) -> tuple[str, str]:
        if meaning := self._identifier(start):
            return meaning
        if word in KEYWORDS:
            return KEYWORDS[word]
        if word in FUNCTIONS:
            return "FUNCTION", FUNCTIONS[word]
        is_script = self.text[start - 1 : start] in ("_", "^")
        if self.latex and word not in {*GREEK, *NAMES} and is_script:
            self.position = start + 1  # TeX gives a script one letter: p_ip_j
            return "NAME", word[0]
        if word == "E" and self.text.startswith("**", self.position):
            return "NAME", "e"
        digits = re.match(r"[0-9]*", self.text[self.position : self.position + 12])
        if digits and not is_script:
            self.position += digits.end()
        return "NAME", NAMES.get(word, word) + self.text[start + len(word) : self.position]

    def _identifier(self, start: int) -> tuple[str, str] | None:
        """A word with its digits and underscores, if it is a program's variable or a function before its bracket."""
        match = _CALL.match(self.text, start, start + 80)
        name, bracket = match.groups() if match else ("", None)
        is_called = bracket and name not in self.defined and not _SUBSCRIPT.search(self.text, max(0, start - 16), start)
        function = called(name) if is_called else None
        if name not in self.identifiers and function is None:
            return None
        self.position = start + len(name)
        return ("NAME", self.identifiers[name]) if name in self.identifiers else ("FUNCTION", str(function))


def _identifiers(code: str) -> dict[str, str]:
    """The arguments and variables of a program that have an underscore, and each as one word. `x_1` stays an entry."""
    arguments = re.match(r"(?:\s|#.*\n)*+(?:def\s+\w+\s*\(([^)]*)|(?:\w+\s*=\s*)?lambda\s([^:]*))", code)
    names = re.findall(_IDENTIFIER, arguments[1] or arguments[2] or "") if arguments else []
    names += re.findall(rf"(?m)(?:^[ \t]*|\bfor\s+)({_IDENTIFIER})(?=\s*=(?!=)|\s+in\b)", code[code.find(":") + 1 :])
    return {name: name.replace("_", "") for name in names if re.fullmatch(r"\w+_[A-Za-z]*", name)}


def _command(token: Tree) -> tuple[str, str]:
    name = token.text[1:]
    if name in COMMANDS or name in KEYWORDS:
        return COMMANDS.get(name) or KEYWORDS[name]
    if name in FUNCTIONS:
        return "REDUCER" if name in REDUCTIONS else "FUNCTION", FUNCTIONS[name]
    if name in GREEK or name in NAMES:
        return "NAME", NAMES.get(name, name)
    known = [f"\\{word}" for word in (*FUNCTIONS, *COMMANDS, *sorted(GREEK))]
    hint = did_you_mean(token.text, known, cutoff=0.8) or "if it is a macro, write out what it stands for"
    raise token.refusal(f"unknown command '{token.typed}'", hint)


def _qualified(token: Tree, name: str) -> tuple[str, str]:
    if function := (name if name == "where" else called(name)):
        return "FUNCTION", function
    if name in ("e", "E", "pi", "oo", "infty"):
        return "NAME", NAMES.get(name, name.lower())
    raise token.refusal(f"unknown function '{token.typed}'", did_you_mean(name, list(FUNCTIONS)))
