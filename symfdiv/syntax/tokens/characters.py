"""Unicode mathematics, and commands that lost their backslash, rewritten as the LaTeX that means the same."""

import re
import unicodedata
from itertools import groupby
from typing import NamedTuple

from symfdiv.model.errors import BadInput, Place
from symfdiv.syntax.vocabulary import COMMANDS, FUNCTIONS, GREEK, NAMES, words

_SYMBOLS = {
    **dict.fromkeys("−–‐‑﹣", "-"),
    **dict.fromkeys("×∗", "*"),
    **dict.fromkeys("·⋅∙", r"\cdot "),
    **dict.fromkeys("÷∕⁄", "/"),
    **dict.fromkeys("≤⩽≦", "<="),
    **dict.fromkeys("≥⩾≧", ">="),
    **dict.fromkeys("≔≜≡≝", "="),
    **dict.fromkeys("∑Σ", r"\sum "),
    **dict.fromkeys("∏Π", r"\prod "),
    **dict.fromkeys("‖∥", r"\|"),
    **dict.fromkeys("⟨〈〈", r"\langle "),
    **dict.fromkeys("⟩〉〉", r"\rangle "),
    **dict.fromkeys("𝟙𝟏𝕀", r"\indicator "),
    **dict.fromkeys("′’", "'"),
    **dict.fromkeys("\u200b\u2060\u2061\u2062\ufeff▒", " "),
    **dict.fromkeys("∆△", r"\Delta "),
    **dict.fromkeys("…⋯", "..."),
    **dict.fromkeys("⊙", r"\odot "),
    "±": r"\pm ",
    "≠": "!=",
    "√": r"\surd ",
    "∞": r"\infty ",
    "∈": r"\in ",
    "∉": r"\notin ",
    "∪": r"\cup ",
    "∖": r"\setminus ",
    "∛": r"\sqrt[3]",
    "ᵅ": r"\alpha ",
    "〖": "{",
    "〗": "}",
    "ŷ": r"\hat{y}",
    "ℯ": "e",
    "→": "->",
    "↓": r"\downarrow ",
    "↑": r"\uparrow ",
    "↦": r"\mapsto ",
    "∧": r"\land ",
    "∨": r"\lor ",
    "¬": r"\neg ",
    "∀": r"\forall ",
    "ℓ": r"\ell ",
    "∣": "|",
    "⊤": r"\top ",
    "⋆": r"\star ",
    "⟦": "[",
    "⟧": "]",
}
_ESCAPES = dict(zip("\a\b\f\n\r\t\v", "abfnrtv", strict=True))
_WORDS = {*COMMANDS, *FUNCTIONS, *GREEK, *NAMES} | words("""
    right text textrm textit textbf textnormal textstyle top tilde tag rm not notin notag nonumber nolimits
""")


class Spelling(NamedTuple):
    """A text, and for each of its characters the position in the source that it comes from."""

    text: str
    origin: list[int]

    def rewritten(self, pattern: str, replacement: str) -> "Spelling":
        """With each match replaced. `$1` in the replacement is the first group, which keeps its origin."""
        pieces: list[tuple[str, list[int]]] = []
        done = 0
        for match in re.finditer(pattern, self.text, re.DOTALL):
            pieces.append((self.text[done : match.start()], self.origin[done : match.start()]))
            cursor, done = match.span()
            for count, part in enumerate(re.split(r"\$([0-9])", replacement)):
                if count % 2:
                    start, cursor = match.span(int(part))
                    pieces.append((self.text[start:cursor], self.origin[start:cursor]))
                else:
                    pieces.append((part, [self.origin[min(cursor, done - 1)]] * len(part)))
        pieces.append((self.text[done:], self.origin[done:]))
        return Spelling("".join(text for text, _ in pieces), [at for _, origin in pieces for at in origin])


def _restored(source: str) -> dict[int, str]:
    r"""In a string that is not raw, Python has turned the `\f` of `\frac` into a control character."""
    found = {}
    for match in re.finditer(r"([\a\b\f\n\r\t\v])([A-Za-z]+)", source):
        letter, rest = _ESCAPES[match[1]], match[2]
        if letter in "nrt" and (letter + rest not in _WORDS or rest in {*FUNCTIONS, *GREEK}):
            continue
        if len(rest) > 1 or letter != "n":
            found[match.start()] = f"\\{letter}"
        elif _may_be_a_command(source, match):
            hint = f'for \\n{rest} in Python, write a raw string: r"..."; else leave the line break out'
            place = Place(source, match.start() + 1, match.end())
            raise BadInput(f"this may be \\n{rest}, or a line break and {rest}", place, hint)
    return found


def _may_be_a_command(source: str, match: re.Match[str]) -> bool:
    """Nobody breaks a line here alone; or the letter u, which names variables, stands nowhere else."""
    is_odd = source.count("\n") == source.count(match[0]) and source[: match.start()].endswith(tuple(" {(^_"))
    return is_odd or (match[2] == "u" and not re.search(r"(?<![A-Za-z\n])u(?![A-Za-z])", source))


def _form(character: str) -> str:
    """'<super>', '<sub>', '<fraction>' and so on, as Unicode files it."""
    return unicodedata.decomposition(character).partition(" ")[0]


def _spelled(character: str) -> str:
    if character.isascii():
        return character
    if character in _SYMBOLS:
        return _SYMBOLS[character]
    plain = unicodedata.normalize("NFKC", character)
    if plain != character:
        text = "".join(map(_spelled, plain))
        return f"({text})" if _form(character) == "<fraction>" else text
    title = unicodedata.name(character, "")
    letter = title.rpartition(" ")[2].lower()
    letter = NAMES.get(letter, letter)
    name = letter.capitalize() if "CAPITAL" in title else letter
    return f"\\{name} " if title.startswith("GREEK") and name in GREEK else character


def in_latex(source: str) -> Spelling:
    pieces: list[tuple[int, str]] = []
    restored = _restored(source)
    for mark, group in groupby(enumerate(source), lambda at: {"<super>": "^{", "<sub>": "_{"}.get(_form(at[1]))):
        run = [(position, restored.get(position) or _spelled(character)) for position, character in group]
        pieces += [(run[0][0], mark), *run, (run[-1][0], "}")] if mark else run
    spelling = Spelling("".join(text for _, text in pieces), [position for position, text in pieces for _ in text])
    return spelling.rewritten("(\\\\[A-Za-z]+ |[A-Za-z])\u0302", r"\hat{$1}") if "\u0302" in source else spelling
