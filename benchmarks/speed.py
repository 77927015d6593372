"""Times of symfdiv beside what its users would run instead, measured in one run.

    python benchmarks/speed.py

Each warm timing runs in a fresh fork of a process that has imported everything and derived one other function, so no
result is cached. Large tables, claim files and exported code have benchmarks of their own. This one needs `fork`,
and so Linux or macOS.
"""

import contextlib
import multiprocessing
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import sympy

import symfdiv
from symfdiv.api.derive import derive
from symfdiv.api.request import Request

ROOT = Path(__file__).resolve().parents[1]
CONJUGATES = [
    "5*x**2 - x",
    "exp(3*x - 1)",
    "2*x*log(x) + x",
    "-3*log(x) + 2*x",
    "log(2 + exp(x))",
    "sqrt(4 + x**2)",
    "x**2 - 2*log(x)",
    "(sqrt(x) - 2)**2",
    "exp(x) + x**2",
    "x*log(x) - (x + 2)*log(x + 2)",
    "cosh(2*x)",
    "x*log(x) + (2 - x)*log(2 - x)",
]
MARGIN_LOSSES = ["exp(-2*x)", "log(1 + exp(-3*x))", "(2 - x)**2", "exp(-x) - 2*x", "sqrt(4 + x**2) - x"]
TABLE, READINGS = str(ROOT / "examples/screening.csv"), str(ROOT / "examples/pipeline.csv")
CALLS = [
    ("conjugate", ["f(u) = (u - 1)^2/(u + 2)"], {}),
    ("derivative", ["f(u) = u*log(u) + u^2"], {}),
    ("perspective", ["g(x) = log(2 + exp(x))"], {}),
    ("entropy", ["phi(t) = max(0, 2 - t)^3"], {}),
    ("entropy", ["L(a, y) = sum_{j != y}(max(0, 2 + a_j - a_y))"], {"k": 6}),
    ("loss", ["H(p) = 3*sqrt(p*(1 - p))"], {}),
    ("loss", ["H(p) = -2*sum_i(p_i*log(p_i))"], {}),
    ("predict", ["H(p) = p*(1 - p)"], {}),
    ("score", ["H(p) = p - p^3"], {}),
    ("link", ["phi(t) = max(0, 1 - t)^3"], {}),
    ("divergence", ["phi(t) = log(1 + exp(-2*t))"], {"prior": "1/5,4/5"}),
    ("margin", ["f(u) = (sqrt(u) - 1)^2"], {}),
    ("regret", ["phi(t) = max(0, 1 - t)^3"], {}),
    ("equiv", ["phi(t) = exp(-2*t)", "phi(t) = (2 - t)^2"], {}),
    ("calibrated", ["phi(t) = log(1 + exp(1 - t))"], {}),
    ("proper", ["S(q, y) = sum_j(q_j^3)*2 - 3*q_y^2"], {}),
    ("bound", ["f(u) = (sqrt(u) - 1)^2", "f(u) = 2*u*log(u)"], {}),
    ("identify", ["phi(t) = sqrt(4 + t^2) - t"], {}),
    ("catalog", ["tsallis(4/3)"], {}),
    ("verify", [str(ROOT / "derivations/talk-slips.toml")], {}),
    ("report", ["phi(t) = exp(-3*t)"], {}),
    ("plot", ["phi(t) = exp(-4*t)"], {"output": "curves.pdf"}),
    ("risk", ["H(p) = 5*p*(1 - p)"], {"table": TABLE}),
    ("quantize", ["H(p) = sqrt(p*(1 - p))"], {"table": TABLE, "cells": 2}),
    ("fit", ["phi(t) = max(0, 3 - t)"], {"data": READINGS, "label": "state"}),
    ("export", ["H(p) = 1 - sum_i(p_i^(4/3))"], {"to": "torch"}),
]
PIECES = {
    "conjugate of a maximum of lines": lambda n: ("conjugate", f"g(x) = max({listed(', ', '{i}*x - {i}^2/7', n)})"),
    "conjugate of a sum of squared hinges": lambda n: ("conjugate", f"g(x) = {listed(' + ', 'max(0, x - {i})^2', n)}"),
    "entropy of a sum of hinges": lambda n: ("entropy", f"phi(t) = {listed(' + ', 'max(0, {i}/8 - t)', n)}"),
}
RECIPE_SECONDS = 20


def large_calls(n):
    """Each verb that derives or draws, on n pieces or classes."""
    squares = f"g(x) = {listed(' + ', 'max(0, x - {i})^2', n)}"
    hinges = f"phi(t) = {listed(' + ', 'max(0, {i}/8 - t)', n)}"
    entropy = f"H(p) = min({listed(', ', f'{{i}}^2*p + ({n + 1} - {{i}})^2*(1 - p)', n)})"
    generator = f"f(u) = {listed(' + ', 'abs(u - {i}) + abs({i}*u - 1) - 2*({i} - 1)', n // 2)}"
    inputs = {
        squares: ("conjugate", "derivative", "perspective"),
        hinges: ("entropy", "link", "divergence", "regret", "calibrated", "identify", "report"),
        entropy: ("loss", "predict", "score", "proper"),
        generator: ("margin",),
    }
    return [
        *((verb, [operand], {}) for operand, verbs in inputs.items() for verb in verbs),
        ("equiv", [hinges, "phi(t) = exp(-5*t)"], {}),
        ("bound", [generator, "f(u) = abs(u - 1)"], {}),
        ("plot", [entropy], {"output": "pieces.pdf"}),
        ("equiv", ["H(p) = sum_i(sqrt(p_i))", "H(p) = 2 - 2*max_i(p_i)"], {"k": n}),
        ("calibrated", ["L(a, y) = max_j(a_j - a_y + 2*[j != y])"], {"k": n}),
    ]


def ours(verb, *operands):
    result, _ = derive(Request(verb, operands), lambda activity: None)
    if result.status != "proved":
        raise RuntimeError(f"{operands} came out {result.status}")


def recipe(verb, formula):
    """Set the derivative to zero, solve, substitute and simplify."""
    x, y = sympy.symbols("x y", real=True)
    g = sympy.sympify(formula, locals={"x": x})
    objective = y * x - g if verb == "conjugate" else y * g + (1 - y) * g.subs(x, -x)
    if not [sympy.simplify(objective.subs(x, root)) for root in sympy.solve(objective.diff(x), x)]:
        raise NotImplementedError


def timed(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def forked(function, *arguments):
    """The best of three times, or None if the function gives up or takes too long."""
    times = []
    for _ in range(3):
        with multiprocessing.get_context("fork").Pool(1) as pool:
            try:
                times.append(pool.apply_async(timed, (function, *arguments)).get(RECIPE_SECONDS))
            except (NotImplementedError, multiprocessing.TimeoutError):
                return None
    return min(times)


def listed(joint, term, count):
    return joint.join(term.format(i=i + 1) for i in range(count))


def run(arguments, environment):
    done = subprocess.run(
        [sys.executable, *arguments], stdout=subprocess.DEVNULL, env=os.environ | environment, check=False
    )
    if done.returncode > 1:
        raise RuntimeError(f"{arguments} exited with {done.returncode}")


def command(words, environment):
    """The seconds of a command, and their ratio to those of importing SymPy. The two take turns."""
    turns = [
        (timed(run, ["-m", "symfdiv", *words], environment), timed(run, ["-c", "import sympy"], {})) for _ in range(3)
    ]
    seconds, baseline = map(min, zip(*turns, strict=True))
    return seconds, seconds / baseline


def in_python(verb, operands, options):
    """One call, with a worker that has loaded everything but has not seen this input."""
    function = getattr(symfdiv, "catalog_entries" if verb == "catalog" else verb)
    return timed(lambda: function(*operands, **options))


def warm():
    ours("conjugate", "g(x) = x^2 + exp(x)/7")
    ours("entropy", "phi(x) = exp(-7*x)")
    recipe("conjugate", "7*x*log(x) + x**2")
    print(f"{'warm process':48}{'symfdiv':>9}{'SymPy':>9}{'ratio':>7}")
    times, ratios = [], []
    for verb, head, formulas in (("conjugate", "g", CONJUGATES), ("entropy", "phi", MARGIN_LOSSES)):
        for formula in formulas:
            mine, theirs = forked(ours, verb, f"{head}(x) = {formula}"), forked(recipe, verb, formula)
            times.append(mine)
            ratios += [theirs / mine] if theirs else []
            other = f"{theirs:9.3f}{theirs / mine:7.1f}" if theirs else f"{'none':>9}"
            print(f"{verb + ' ' + formula:48}{mine:9.3f}{other}")
    print(f"median {statistics.median(times):.3f} s; median ratio {statistics.median(ratios):.1f}\n")


def start_up():
    print(f"{'whole command, and its ratio to import sympy':64}{'command':>8}{'ratio':>7}{'Python':>8}")
    completion = {"_SYMFDIV_COMPLETE": "complete_bash", "COMP_WORDS": "symfdiv loss sha", "COMP_CWORD": "2"}
    for words, environment in ((["--help"], {}), (["--version"], {}), ([], completion)):
        seconds, ratio = command(words, environment)
        print(f"{' '.join(words) or 'completion':64}{seconds:8.2f}{ratio:7.2f}")


def cold(calls):
    symfdiv.report("gini", "logistic")
    ratios = []
    for verb, operands, options in calls:
        flags = [word for name, value in options.items() for word in ("-k" if name == "k" else f"--{name}", str(value))]
        seconds, ratio = command([verb, *operands, *flags], {})
        ratios.append(ratio)
        name = f"{verb} {operands[0].removeprefix(str(ROOT) + os.sep)}"
        print(f"{name[:60]:64}{seconds:8.2f}{ratio:7.2f}{in_python(verb, operands, options):8.3f}")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10)
    print(f"median ratio of the verbs {statistics.median(ratios):.2f}; no process took over {peak:.0f} MB\n")


def scaling():
    print(f"{'ten times the size, in a warm process':48}{'small':>8}{'large':>8}{'ratio':>7}")
    for name, call in PIECES.items():
        small, large = (forked(ours, *call(count)) for count in (8, 80))
        print(f"{name + ', 8 pieces':48}{small:8.2f}{large:8.2f}{large / small:7.1f}")
    for entropy in ("shannon", "gini", "tsallis(4/3)", "H(p) = 1 - max_i(p_i)"):
        loss = symfdiv.loss(entropy)
        small, large = (timed(loss, [(n * 7919 % 1009 - 500) / 250 for n in range(size)]) for size in (1000, 10000))
        print(f"{'loss of ' + entropy + ', 1,000 scores':48}{small:8.2f}{large:8.2f}{large / small:7.1f}")


if __name__ == "__main__":
    warm()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        start_up()
        cold(CALLS)
        cold(large_calls(40))
    scaling()
