"""Texts for the parser to accept or refuse. `python -m syntax.fuzzing SECONDS SEED`, in tests/, runs for longer."""

import sys
import time
from contextlib import suppress
from random import Random

from syntax.formulas import SPELLINGS, formula
from syntax.test_spellings import LOSSES, SCALAR, VECTOR

from symfdiv.catalog import resolve
from symfdiv.model.errors import BadInput
from symfdiv.syntax import read_claim, read_definition, read_matrix, read_names, read_point
from symfdiv.syntax.vocabulary import COMMANDS, FUNCTIONS

_SEEDS = [text for _, *texts in (*SCALAR, *VECTOR, *LOSSES) for text in texts] + [
    "g*(y) = x*y - z where x solves exp(x) + x = y for 0 < x < 1, z = x^2",
    "L(a, y) = sup_{p in simplex}(sum_i(p_i*a_i)) + inf_{t: t > 0}(t*a_y) where k >= 3",
    "f(u) = (u^a - 1)/a where u >= 0, a != 0, 1, a -> 0+",
    r"L(y, f) = (1 - y*f) \vee 0, y \in \{\pm 1\}",
    "S(q, y; k) = -k*y*log(q) - (1 - y)*log(1 - q)/(2 - y) where 0 < q < 1, k > 0",
    r"f(u) = {u \over 2} \mathbb{1}_{[0,1)}(u) + \iota_{(0,2]}(u)",
    "def phi(t, c=1):\n z = c - t\n if z < 0:\n  return 0\n elif z > 2: z *= 2\n return z[z > 0].sum()",
    "H <- function(p) { if (p[1] < 0.5) 0 else pmax(p[2], 0) }",
    "function z = L(a, y)\n z = a'*a.^2 - a(y);\nend",
    "f(u::Real) = u < 1 ? log.(2, u) : 0",
    r"H[p_, \[Alpha]_] := Piecewise[{{Sum[p[[i]]^\[Alpha], {i, k}], E^p[[1]] < 2}}, 0]",
    r"H(p_1, \dots, p_n) = p_1 \cdots p_n - \max\{p_j : 1 \le j \le n\} + \sum_{i,j=1}^n C_{ij}, C_{ij} = i",
    r"{\displaystyle f: [0, 1] \to R, f(u) = ulog(u) \text{ for } u < 1, cu \text{ otherwise}}",
    "L(y, p) = -log(p) if y = 1, -log(1 - p) if y = -1",
    "tsallis(3/2) where k = 3",
    "1/2, 0.3, alpha=3/2",
    "[[0, 1], [2, 0]]",
]
_PIECES = [
    *"?()[]{}|_^,;:=<>+-*/@&'.~\\ \nxxxyikpaeT0129²ᵢ√∞Σ∈½α",
    *(f" {word} " for word in ("where", "if", "else", "for all", "for", "in", "and", "or", "not", "solves", "R", "oo")),
    *("_i", "_(i)", "_+", "^T", "^*", "->", "**", "\\\\", "\\{", "\\}", "...", "9^9", "1e300", "[0]", "()", "{}", "[]"),
    *(r"\begin{cases}", r"\end{cases}", r"\text{", r"\left", r"\right", r"\sum_", r"\|", "lambda ", "def ", "return "),
]
_WORDS = [*(f" {name}" for name in FUNCTIONS), *(f"\\{name} " for name in COMMANDS)]
_RESULTS = [read_definition(text) for text in ("g*(y) = y", "H(p) = p", "L(a, y) = a_y", "g~(x, s) = x_1*x_2/s")]


def text(random):
    if random.random() < 0.2:
        leaves = ("x", "oo", "0", "9999", "(1 - pi)", "e", "1e-30", "[x > 0]")
        return random.choice(SPELLINGS).text(formula(random, random.randint(1, 4), leaves, True))
    written = random.choice(_SEEDS)
    for _ in range(random.choice([1, 1, 1, 2, 3, 6])):
        start, other = random.randint(0, len(written)), random.choice(_SEEDS)
        cut = random.randint(0, len(other))
        piece = random.choice(["", *random.choices(_PIECES, k=4), random.choice(_WORDS), other[cut : cut + 12]])
        written = written[:start] + piece + written[start + random.choice([0, 0, 1, 1, 2, 5]) :]
    return written


def is_accepted(written, random):
    """Anything but `BadInput` is raised."""
    readers = [read_point, read_matrix, read_names, *(lambda t, like=like: read_claim(t, like) for like in _RESULTS)]
    with suppress(BadInput):
        random.choice(readers)(written)
    try:
        resolve(written, k=random.choice([None, None, None, 2, 3]))
    except BadInput as error:
        return not str(error)
    return True


def main(seconds, seed):
    random, end, counts, slowest = Random(seed), time.monotonic() + seconds, [0, 0], (0.0, "")
    while (start := time.monotonic()) < end:
        written = text(random)
        try:
            counts[is_accepted(written, random)] += 1
        except Exception as error:
            error.add_note(f"while reading {written!r}")
            raise
        slowest = max(slowest, (time.monotonic() - start, written))
    print(f"{counts[1]} accepted, {counts[0]} refused; the slowest took {slowest[0]:.2f} s: {slowest[1]!r}")


if __name__ == "__main__":
    main(float(sys.argv[1]), int(sys.argv[2]))
