"""Which language a text is in, and its turns of phrase respelled in the LaTeX or Python that the scanner reads.

A rule is a pattern and its replacement, in which `$1` is the first group. The rules of a table apply in order.
"""

import re
from collections.abc import Iterator
from enum import StrEnum
from functools import lru_cache

from symfdiv.syntax.tokens.characters import Spelling, in_latex
from symfdiv.syntax.vocabulary import GREEK

MODULES = "np|numpy|jnp|jax|lax|torch|tf|nn|functional|F|math|sp|sympy|sym|scipy|special|linalg"
QUALIFIER = rf"(?:(?:{MODULES})\.(?=[A-Za-z]))+"


class Language(StrEnum):
    MATHEMATICA = "Mathematica"
    R = "R"
    MATLAB = "MATLAB"
    PYTHON = "Python"
    JULIA = "Julia"


_SIGNS = {
    Language.PYTHON: rf"\b{QUALIFIER}|(?m:^[ \t]*def\s)|\A\s*(?:\w+\s*=\s*)?lambda\s+\w+\s*[:,=]",
    Language.MATHEMATICA: r"\w_\s*[\],]|\\\[[A-Z][a-z]+\]|(?<![\\\w])(?:Log|Exp|Sqrt|Abs|Max|Min|If|Piecewise|Tanh)\[",
    Language.R: r"(?:\A|<-|=)\s*function\s*\(|<-\s*\\\(|%\*%|\bpm(?:ax|in)\(",
    Language.MATLAB: r"(?:\A|=)\s*@\(|\A\s*function\s+\w+\s*=",
    Language.JULIA: r"[A-Za-z)\] ]\.[*/^]|[a-z]{2}\.\(|\w::[A-Z]|\A\s*function\s",
}

_BRACED = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_ROUND = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
_BLOCK = "(?:aligned|matrix|split)"

Rules = tuple[tuple[str, str], ...]

_LATEX: Rules = (
    (r"\A\s*\{\\(?:display|text)style(.*)\}\s*\Z", "$1"),  # Wikipedia braces the formula, each size and each word
    (r"\{\s*\\[bB]igg?[lr]?\s*(\\?[^\w\s])\s*\}", "$1"),
    (r"\{(\\text\s*\{[\s,]*(?:if|for|when|where|with|and|or|else|otherwise)\b[^{}]*\})\}", " $1 "),
    (rf"\\(?:stackrel|overset)\s*{_BRACED}\s*(?:\{{\s*=\s*\}}|=)|\\vcentcolon\s*=|=:", "="),
    (rf"\\underset\s*({_BRACED})\s*\{{\s*(\\[a-z]+|\\operatorname\*?\{{[a-z]+\}})\s*\}}", "$2_$1"),
    (rf"\\(?:under|over)brace\s*({_BRACED})\s*[_^]\s*{_BRACED}", "$1"),
    (rf"\\(?:[hv]?phantom|[hv]space\*?|(?:text)?color|label|tag\*?)\s*{_BRACED}|\\math(?:open|close)\{{\}}", " "),
    (rf"\\left\s*\\\{{\s*\\begin\{{{_BLOCK}\}}(.*?)\\end\{{{_BLOCK}\}}\s*\\right\s*\.", r"\begin{cases}$1\end{cases}"),
    (r"(?<![_^])\{-\}", "-"),
    (r"\|\s*\\mathcal\s*\{?[XY]\}?\s*\|", " k "),
    (r"\\q?quad\s*\([0-9.]+\)\s*\Z", ""),  # the equation's number
    (r"(?:\\neq?|!=)\s*\\pm\s*1(?![0-9]|\.[0-9])", "!= -1, 1"),
    (r"(\\in\s*)\]([^][]*)\[", "$1($2)"),
    (  # f: [0, 1] -> R, f(x) = ...
        r"\A\s*(\\?\w+)\s*(?::|\\colon)([^:=]+?)(?:\\to|\\rightarrow|->)[^=]*?[,;:](?:\s|\\q?quad|\\[,; ])*"
        r"(\1\s*\((\\?\w+)\)\s*:?=.*?)[.,\s]*\Z",
        r"$3, $4 \in $2",
    ),
)
_CONVENTION = (
    r"(?:the\s+convention(?:\s+that)?[\s}]*)?\b0\s*(?:\*|\\cdot)?\s*\\?(?:log|ln)\s*\(?0\)?\s*:?=\s*0\b",
    "0 = 0",
)
_LISTED_LIMITS = (
    r"_\{\s*(\w)\s*=\s*1\s*(?:,\s*2\s*)?,?\s*(?:\\[lc]?dots|\.\.\.?|:)\s*,?([^{}]+)\}",
    "_{$1=1}^{$2}",
)
_ENTRYWISE = (r"(?<![0-9.])\.(?=[-+*/^<>=(])", "")
_RULES: dict[Language, Rules] = {
    Language.PYTHON: (
        (r"(?m)^[ \t]*(?:import\s|from\s+\S+\s+import\s|@\w)[^\n]*\n", ""),
        (r"'''.*?'''|\bself\s*[.,]\s*|(?<=,)\s*\*\s*,", ""),
        (r",\s*reduction\s*=\s*.(?:none|mean|sum).", ""),  # there is one sample
        (r"\.(?:values\b|item\(\))", ""),
        (r"\.(?:astype|to)\((?:(?:\w+\.)?float\d*|\w+\.dtype)\)", ".float()"),
    ),
    Language.MATLAB: (
        (r"%[^\n]*", ""),
        (r"\A\s*(\w+)\s*=\s*@(\([^()]*\))", "$1$2 = "),
        (r"\A\s*@\(([^()]*)\)", "lambda $1: "),
        (r"\A\s*function\s+(\w+)\s*=\s*(\w+\s*\([^()]*\))(.*?)(?:\bend\s*)?\Z", "def $2:$3\nreturn $1"),
        (r"\.?'", r"^\top "),
        (r"~=", "!="),
        (r"\|\|", " or "),
        _ENTRYWISE,
    ),
    Language.R: (
        (r"<-\s*\\\(", "= function("),
        (r"((?:\A|[\n;{])[ \t]*\w+[ \t]*)<-", "$1="),
        (rf"\A\s*(\w+)\s*=\s*function\s*({_ROUND})", "def $1$2:"),
        (rf"\A\s*function\s*({_ROUND})", "def g$1:"),
        (r"(?<=\):)\s*\{(.*)\}\s*\Z", "$1"),
        (rf"\bif\s*({_ROUND})", "$1 then "),
        (r"%\*%", "@"),
        (r"\|\|?", " or "),
    ),
    Language.JULIA: (
        (r"::\s*\w+(?:\{[^{}]*\})?", ""),
        (rf"\A\s*function\s+([^\s(]+\s*{_ROUND})(.*)\bend\s*\Z", "def $1:$2"),
        (r"\|\|", " or "),
        _ENTRYWISE,
    ),
    Language.MATHEMATICA: (
        *((rf"\\\[{letter.capitalize()}\]", f" {letter} ") for letter in sorted(GREEK) if letter.islower()),
        (r"\A\s*(\w+)\s*\[([^]]*)\](?=\s*:?=)", "$1($2)"),
        (r"_(?=\s*[,)])", ""),
        (r"\[\[(\w+)\]\]", "[$1]"),
        (r"\bE\b", "e"),
        (r"\bPi\b", "pi"),
        (r"\|\|", " or "),
    ),
}


@lru_cache(maxsize=4)
def language(source: str) -> Language | None:
    """The programming language, if the text shows one."""
    possible = [Language.PYTHON] if is_latex(source) else _SIGNS
    return next((name for name in possible if re.search(_SIGNS[name], source)), None)


def is_code(source: str) -> bool:
    return language(source) is not None or "**" in source or "Piecewise" in source


@lru_cache(maxsize=4)
def is_latex(source: str) -> bool:
    return re.search(r"\\[A-Za-z]", source) is not None


def respelled(source: str) -> Spelling:
    spelling = in_latex(source)
    for pattern, replacement in _rules(source, spelling.text):
        spelling = spelling.rewritten(pattern, replacement)
    return spelling


def _rules(source: str, text: str) -> Iterator[tuple[str, str]]:
    if (name := language(source)) is not None:
        yield from _RULES[name]
    elif "█" in text:  # Word's cases
        yield from ((r"\{█\((.*)\)┤", r"\begin{cases}$1\end{cases}"), ("@", "\\\\"))
    elif "\\" in text:
        yield from _LATEX
    if re.search(r"(?:log|ln)[ (]*0", text):
        yield _CONVENTION
    if re.search(r"dots|\.\.|1:", text):
        yield _LISTED_LIMITS
