"""Times of symfdiv beside what its users would run instead, measured in one run.

    python benchmarks/speed.py

Each warm timing runs in a fresh fork of a process that has imported everything and derived one other function, so no
result is cached. It needs `fork`, and so Linux or macOS.
"""

import multiprocessing
import statistics
import subprocess
import sys
import time

import sympy

from symfdiv.api.derive import derive
from symfdiv.api.request import Request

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
COMMANDS = [
    ["conjugate", "f(u) = (u - 1)^2/(u + 2)"],
    ["derivative", "f(u) = u*log(u) + u^2", "--inverse"],
    ["perspective", "g(x) = log(2 + exp(x))"],
    ["entropy", "phi(t) = max(0, 2 - t)^3"],
    ["divergence", "phi(t) = log(1 + exp(-2*t))", "--prior", "1/5,4/5"],
    ["loss", "H(p) = 3*sqrt(p*(1 - p))"],
    ["predict", "H(p) = p*(1 - p)"],
    ["score", "H(p) = p - p^3"],
    ["link", "phi(t) = max(0, 1 - t)^3"],
    ["margin", "f(u) = (sqrt(u) - 1)^2"],
    ["regret", "phi(t) = max(0, 1 - t)^3"],
    ["equiv", "phi(t) = exp(-2*t)", "phi(t) = (2 - t)^2"],
    ["loss", "H(p) = -2*sum_i(p_i*log(p_i))"],
    ["entropy", "L(a, y) = sum_{j != y}(max(0, 2 + a_j - a_y))", "-k", "6"],
    ["calibrated", "phi(t) = log(1 + exp(1 - t))"],
]
RECIPE_SECONDS = 20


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


def command(*arguments):
    def run():
        status = subprocess.run([sys.executable, *arguments], stdout=subprocess.DEVNULL, check=False).returncode
        if status > 1:
            raise RuntimeError(f"{arguments} exited with {status}")

    return min(timed(run) for _ in range(3))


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


def cold():
    baseline = command("-c", "import sympy")
    print(f"{'whole command; import sympy takes ' + format(baseline, '.2f'):74}{'seconds':>8}{'ratio':>7}")
    ratios = []
    for arguments in [["--help"], *COMMANDS]:
        seconds = command("-m", "symfdiv", *arguments)
        ratios.append(seconds / baseline)
        print(f"{' '.join(arguments):74}{seconds:8.2f}{ratios[-1]:7.1f}")
    print(f"median ratio of the verbs {statistics.median(ratios[1:]):.1f}\n")


def scaling():
    print(f"{'values at one point':60}{'1,000':>8}{'10,000':>8}")
    for entropy in ("shannon", "gini", "tsallis(4/3)", "H(p) = 1 - max_i(p_i)"):
        points = (",".join(f"{n * 7919 % 1009 - 500}/250" for n in range(size)) for size in (1000, 10000))
        seconds = [command("-m", "symfdiv", "loss", entropy, f"--at={point}") for point in points]
        print(f"{'loss ' + entropy:60}{seconds[0]:8.2f}{seconds[1]:8.2f}")


if __name__ == "__main__":
    warm()
    cold()
    scaling()
