"""Claim files: TOML in which each `[[claim]]` asks one verb and says what the answer is. Reading needs no SymPy."""

import re
import tomllib
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from symfdiv.api.files import FileName
from symfdiv.api.request import Request
from symfdiv.model.errors import BadInput, Place
from symfdiv.model.status import Status

VERSION = 1
MAX_FILE_SIZE = 20_000_000
"""Characters in a claim file."""

_FORMULAS = {
    "conjugate": (),
    "derivative": ("inverse",),
    "perspective": (),
    "entropy": ("joint",),
    "loss": ("shift",),
    "predict": (),
    "score": (),
    "link": (),
    "divergence": ("prior", "joint"),
    "margin": ("g",),
    "regret": (),
}
_QUESTIONS = {"equiv": ("prior",), "bound": (), "calibrated": ("costs",), "proper": (), "identify": ()}
_OPTIONS = _FORMULAS | _QUESTIONS
"""Each verb's own keys."""
_PAIRS = ("equiv", "bound")
_SHARED = ("name", "ask", "of", "is", "expect", "k", "as", "names", "timeout")
_KEYS = tuple(dict.fromkeys((*_SHARED, *(key for keys in _OPTIONS.values() for key in keys))))
_SYNONYMS = {"check": "is", "verb": "ask", "status": "expect", "kind": "as", "classes": "k", "title": "name"}

_TOKEN = re.compile(r"""#.*|'''[\s\S]*?'{3,5}|'.*?'|"{3}(?:\\[\s\S]|[^\\])*?"{3,5}|"(?:\\.|[^\\"\n])*+"?""")
"""A comment or a string."""
_ESCAPE = re.compile(r'\\(?:(["]|u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8}|[ \t]*\n)|(\\|[A-Za-z]+|.))')
"""Group 1 is an escape that is never LaTeX, and group 2 is one that may be."""
_COMMANDS = r"neq?|nu|nabla|no\w+|tau|theta|text\w*|times|top?|tfrac|tanh?|tilde|tag|triangle\w*"
_TOML_ESCAPE = re.compile(rf"\\|[bfr]|(?!(?:{_COMMANDS})$)[nt]\w*")
"""What may follow a backslash in a string without LaTeX. A word may follow a line break or a tab."""


@dataclass(frozen=True)
class Claim:
    """One `[[claim]]`. It has a `request`, or else the `error` that makes it bad."""

    name: str
    expected: Status = Status.PROVED
    request: Request | None = None
    """What to derive. Its `check` is the claimed formula."""
    stated: str | None = None
    """The `is` of a question: the constant of `equiv` or `bound`, or the catalog name for `identify`."""
    timeout: float | None = None
    error: BadInput | None = None


@dataclass(frozen=True)
class ClaimFile:
    title: str | None
    claims: tuple[Claim, ...]


class _Decimal(str):
    """A TOML float as it was typed, so that 0.1 stays 1/10."""


def read_claim_file(path: FileName) -> ClaimFile:
    """Raises `BadInput` if the file as a whole is bad. A bad claim holds its own error."""
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            text = file.read(MAX_FILE_SIZE + 1)
    except (OSError, UnicodeDecodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
        raise BadInput(f"cannot read {path}: {cause}") from None
    if len(text) > MAX_FILE_SIZE:
        raise BadInput(f"{path} has over {MAX_FILE_SIZE:,} characters", hint="divide it into several files")
    text = _TOKEN.sub(_keep_latex, text)
    try:
        table = tomllib.loads(text, parse_float=_Decimal)
    except (ValueError, RecursionError) as error:
        raise _not_toml(path, text, str(error)) from None
    try:
        return _claim_file(table)
    except BadInput as error:
        raise BadInput(f"{path}: {error.message}", hint=error.hint) from None


def _not_toml(path: FileName, text: str, cause: str) -> BadInput:
    """With the line at fault, and the usual fix."""
    message = f"{path} is not valid TOML: {cause}"
    if not (at := re.search(r"at line (\d+), column (\d+)", cause)):
        return BadInput(message)
    line, column = text.split("\n")[int(at[1]) - 1], int(at[2]) - 1
    if not (found := line[column : column + 1]).isascii():
        hint = f"this is the character {unicodedata.name(found, ascii(found))}; retype it"
    elif "overwrite" in cause or "twice" in cause:
        hint = "start each claim with a line [[claim]], and give each key once"
    else:
        hint = 'write key = "text", with quotes around a formula or a fraction'
    return BadInput(message, Place(line, column, column + 1), hint)


def _keep_latex(token: re.Match[str]) -> str:
    r"""A double-quoted string with LaTeX keeps its backslashes: TOML would make \frac a form feed and "rac"."""
    text = token[0]
    if text[0] != '"' or all(not e[2] or _TOML_ESCAPE.fullmatch(e[2]) for e in _ESCAPE.finditer(text)):
        return text
    return _ESCAPE.sub(lambda escape: escape[0] if escape[1] else escape[0].replace("\\", "\\\\"), text)


def _claim_file(table: dict[str, Any]) -> ClaimFile:
    version = table.get("version", VERSION)
    if type(version) is not int or version < 1:
        raise BadInput("'version' is the version of the format, a whole number", hint=f"write version = {VERSION}")
    if version > VERSION:
        message = f"it is in version {version} of the format, and this release reads up to version {VERSION}"
        raise BadInput(message, hint="upgrade symfdiv")
    if stray := [key for key in table if key in _KEYS]:
        raise BadInput(f"the key '{stray[0]}' belongs to a claim", hint="put it below a line [[claim]]")
    _require_known(table, ("title", "version", "claim"))
    tables = table.get("claim", [])
    tables = [tables] if isinstance(tables, dict) else tables
    if not (isinstance(tables, list) and tables and all(isinstance(claim, dict) for claim in tables)):
        raise BadInput("it has no claims", hint="start each claim with a line [[claim]]")
    title = _text(table["title"], "title") if "title" in table else None
    return ClaimFile(title, tuple(_claim(claim, number) for number, claim in enumerate(tables, 1)))


def _claim(table: dict[str, Any], number: int) -> Claim:
    name, expected = f"claim {number}", Status.PROVED
    try:
        name = _text(table.get("name", ""), "name") or name
        expected = Status(_choice(table.get("expect", expected), "expect", (Status.PROVED, Status.REFUTED)))
        _require_known(table, _KEYS)
        request, stated = _question(table)
        return Claim(name, expected, request, stated, _seconds(table["timeout"]) if "timeout" in table else None)
    except BadInput as error:
        return Claim(name, expected, error=error)


def _question(table: dict[str, Any]) -> tuple[Request, str | None]:
    for key, example in (("ask", "entropy"), ("of", "phi(t) = exp(-t)")):
        if key not in table:
            raise BadInput(f"the key '{key}' is missing", hint=f'as in {key} = "{example}"')
    verb = _choice(table["ask"], "ask", _OPTIONS)
    for key in table:
        if key not in (*_SHARED, *_OPTIONS[verb]):
            verbs = ", ".join(other for other, keys in _OPTIONS.items() if key in keys)
            raise BadInput(f"the key '{key}' does not apply to {verb}", hint=f"it is an option of {verbs}")
    operands = [_text(part, "of") for part in (table["of"] if isinstance(table["of"], list) else [table["of"]])]
    if len(operands) != 1 + (verb in _PAIRS):
        wanted = 'a list of two definitions, as in ["hinge", "zero-one"]' if verb in _PAIRS else "one definition"
        raise BadInput(f"for {verb}, 'of' is {wanted}")
    stated = _text(table["is"], "is") if "is" in table else None
    if stated is None and verb in _FORMULAS and verb != "margin":
        raise BadInput("the key 'is' is missing", hint=f"give the formula that {verb} should find")
    if stated is not None and verb in ("calibrated", "proper"):
        raise BadInput(f"the key 'is' does not apply to {verb}", hint='to say no, write expect = "refuted"')
    request = Request(
        verb,
        tuple(operands),
        {key: _option(key, table[key]) for key in _OPTIONS[verb] if key in table},
        k=_classes(table["k"]) if "k" in table else None,
        kind=_text(table["as"], "as") if "as" in table else None,
        check=stated if verb in _FORMULAS else None,
        names=_text(table["names"], "names") if "names" in table else None,
    )
    return request, None if verb in _FORMULAS else stated


def _require_known(keys: Iterable[str], known: Collection[str]) -> None:
    if unknown := [key for key in keys if key not in known]:
        close = _closest(_SYNONYMS.get(unknown[0], unknown[0]), known)
        listed = ", ".join(f"'{key}'" for key in unknown)
        raise BadInput(f"unknown key{'s' * (len(unknown) > 1)} {listed}", hint=close)


def _closest(word: str, known: Collection[str]) -> str:
    close = get_close_matches(word.lower(), known, n=1, cutoff=0.65)
    return f"did you mean '{close[0]}'?" if close else f"choose from {', '.join(known)}"


def _choice(value: Any, key: str, known: Collection[str]) -> str:
    word = _text(value, key)
    if word.lower() not in known:
        raise BadInput(f"'{key}' cannot be '{word}'", hint=_closest(word, known))
    return word.lower()


def _text(value: Any, key: str) -> str:
    """Text, or a number as text."""
    if isinstance(value, _Decimal):
        return value.replace("_", "").replace("inf", "oo")
    if type(value) is int or isinstance(value, str):
        return str(value).strip()
    raise BadInput(f"'{key}' needs text in quotes")


def _option(key: str, value: Any) -> str | bool:
    if key == "prior" and isinstance(value, list):
        return ",".join(_text(entry, key) for entry in value)
    if key == "costs" and isinstance(value, list):
        if not all(isinstance(row, list) for row in value):
            raise BadInput("'costs' is a list of rows", hint="as in costs = [[0, 1], [2, 0]]")
        return f"[{','.join('[' + ','.join(_text(entry, key) for entry in row) + ']' for row in value)}]"
    if key in ("prior", "costs", "g"):
        return _text(value, key)
    if not isinstance(value, bool):
        raise BadInput(f"'{key}' is true or false, without quotes")
    return value


def _classes(value: Any) -> int:
    if not re.fullmatch(r"\d{1,9}", str(value)):
        raise BadInput("'k' is a whole number, as in k = 3", hint="leave it out for a claim about every k")
    return int(value)


def _seconds(value: Any) -> float:
    if not (type(value) in (int, _Decimal) and float(str(value)) > 0):
        raise BadInput("'timeout' is a positive number of seconds")
    return float(str(value))
