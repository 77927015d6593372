"""Verdicts, witnesses and refusals, held against the oracle. Each function gets the subjects and symfdiv's JSON."""

import ast
import re
from itertools import product

from flint import arb
from soundness.scalar_formulas import HALF, asymmetry, margin_loss, prior_of
from soundness.scalar_objects import require, require_close
from soundness.scalar_search import Curve, graph, grid, is_close
from soundness.scalar_text import OO, Unsure, is_infinite, number, tiny

_PROBABILITIES = ("0", "1/50", "1/5", "33/100", "17/50", "49/100", "51/100", "13/20", "7/10", "49/50", "1")


def _numbers(texts):
    return [_numbers(text) if isinstance(text, list) else number(text) for text in texts]


def _are_opposite(a, b):
    """A tie against a strict order counts."""
    return a * b < 0 or (abs(a) < 1e-30) != (abs(b) < 1e-30)


def equiv(subjects, options, answer):
    if answer["status"] == "proved":
        relation, setting = answer["relation"], subjects[0].setting
        c, a, b = (number(text, setting) for text in (relation["c"], relation["a"][0], relation["b"]))
        require(c > 0, "c is not positive")
        for p in _numbers(["1/7", "2/5", "1/2", "4/5"]):
            x = 3 * p if relation["between"] == "functions" else p
            first, second = (s.entropy(x) if x is p else s.function(x) for s in subjects)
            require_close(first, second if is_infinite(second) else c * second + a * x + b, "the relation at", x)
        return
    witness = answer["witness"]
    if "at" in witness:
        at = number(witness["at"][0])
        as_typed = {subject.kind for subject in subjects} <= {"f", "g"} and len(witness["at"]) == 1
        first, second = (subject.function(at) if as_typed else subject.entropy(at) for subject in subjects)
        require(is_infinite(first) != is_infinite(second), "both or neither are finite at", at)
        return
    if "points" in witness:
        points, weights = [point[0] for point in _numbers(witness["points"])], _numbers(witness["weights"])
        total, mean, *sums = (
            sum(weight * function(x) for x, weight in zip(points, weights, strict=True))
            for function in (lambda _: 1, lambda x: x, *(subject.function for subject in subjects))
        )
        require(total.contains(0) and mean.contains(0), "the weights do not cancel on affine functions")
        require(_are_opposite(*sums), "the weighted sums agree in sign")
        return
    prior, rows = _numbers(witness["prior"]), _numbers(witness["conditionals"])
    require(all(is_close(sum(row), arb(1)) and min(row) > -1e-99 for row in (prior, *rows)), "not distributions")
    gaps = []
    for subject, stated in zip(subjects, _numbers(witness["risks"]), strict=True):
        for cells, risk in zip(witness["quantizers"], stated, strict=True):
            total = arb(0)
            for cell in set(cells):
                first, second = (
                    weight * sum(x for x, home in zip(row, cells, strict=True) if home == cell)
                    for weight, row in zip(prior, rows, strict=True)
                )
                total += (first + second) * subject.entropy(first / (first + second)) if first + second > 0 else 0
            require_close(risk, total, "a quantizer's risk", tolerance=1e-5)
        gaps.append(stated[0] - stated[1])
    require(_are_opposite(*gaps), "the quantizers rank alike")


def _cost_of_mistake(subject, costs, p):
    """How far the least risk with a wrong class on top is above the entropy. None where no decision is wrong."""
    lead = p * costs[0][1] - (1 - p) * costs[1][0]
    if lead.contains(0):
        return None
    side, best = -1 if lead > 0 else 1, subject.entropy(p)
    if subject.kind == "m":
        wrong = subject.least_risk(p, side)
    else:
        steps = [tiny(12), *(arb(n) / 40 for n in range(1, 41))]
        wrong = max(best, *(subject.entropy(p + side * step) for step in steps))
    return arb(0) if is_infinite(wrong) and wrong < 0 else wrong - best


def calibrated(subjects, options, answer):
    costs = ast.literal_eval(options.get("costs", "[[0, 1], [1, 0]]"))
    if answer["status"] == "refuted":
        gap = _cost_of_mistake(subjects[0], costs, number(answer["witness"]["p"][0]))
        require(gap is not None and gap < 1e-7, "at the witness the wrong decision costs", gap)
        return
    for p in _numbers(_PROBABILITIES):
        gap = _cost_of_mistake(subjects[0], costs, p)
        require(gap is None or gap > 1e-30, "the wrong decision costs nothing at", p)


def _regret_of_truth(rule, p):
    def risk(q):
        terms = [(weight, loss) for weight, loss in zip((p, 1 - p), rule.losses(q), strict=True) if weight > 0]
        return OO if any(loss > 0 and is_infinite(loss) for _, loss in terms) else sum(w * loss for w, loss in terms)

    least = -(rule.risk().support(p) if 0 < p < 1 else graph(risk, grid(0, 1)).support(arb(0)))
    return arb(0) if is_infinite(least) and is_close(least, risk(p)) else risk(p) - least


def proper(subjects, options, answer):
    if answer["status"] == "refuted":
        require(_regret_of_truth(subjects[0], number(answer["witness"]["p"][0])) > 1e-40, "the truth is best")
        return
    for p in _numbers((*_PROBABILITIES, "1/2")):
        require(_regret_of_truth(subjects[0], p) < 1e-9, "the truth is beaten at", p)


def _ratio_of_divergences(subjects):
    """On two outcomes with the likelihood ratios u < 1 < v."""

    def chords(u):
        values = [s.function(u) if s.kind == "f" else s.generator(u, (HALF, HALF)) for s in subjects]
        return [OO if is_infinite(x) else (x - level) / abs(u - 1) for x, level in zip(values, levels, strict=True)]

    def ratio(left, right):
        above, below = (a + b for a, b in zip(left, right, strict=True))
        if is_infinite(below) or not above > 1e-200:
            return arb(0)
        return above / below if below > 1e-200 and not is_infinite(above) else OO

    levels = [subject.function(arb(1)) if subject.kind == "f" else 0 for subject in subjects]
    return chords, ratio


def bound(subjects, options, answer):
    chords, ratio = _ratio_of_divergences(subjects)

    def largest(depth):
        steps = [tiny(depth), tiny(depth / 4), arb(0.01), *(arb(n) / 12 for n in range(1, 12)), 1 - tiny(depth)]
        sides = [sorted(steps + [1 - step for step in steps[1:3]], key=float)]
        sides.append([1 / u for u in reversed(sides[0])])
        pairs = product(*([(u, chords(u)) for u in side] for side in sides))
        ends = list(max(pairs, key=lambda pair: ratio(pair[0][1], pair[1][1]).mid()))
        values = [ratio(ends[0][1], ends[1][1])]
        for n, side in enumerate(sides):
            other = ends[1 - n][1]
            values.append(Curve(lambda u, o=other: (arb(0), -ratio(chords(u), o)), side, turns=30).support(arb(0)))
        return max(values)

    near, far = largest(12), largest(40)
    if answer["status"] == "refuted":
        require(far > 1e9 or far > 1.1 * near or largest(100) > 1.1 * near, "the ratio seems to stop at", far)
        return
    if answer["c"] is None:  # left as a supremum or a root, which is said to be finite
        require(far < 1e9, "the ratio reaches", far)
        return
    c = number(answer["c"], subjects[0].setting)
    require(far < c * (1 + 1e-9) + 1e-12, "the ratio reaches", far, "above", c)
    require(far > 0.9 * c - 1e-12 or far > 1.01 * near, "the ratio seems to stop at", far, "below", c)


def margin(subjects, options, answer):
    first, second = _numbers(answer["witness"]["at"])
    ratios = [asymmetry(subjects[0], u) for u in (first, second)]
    require(ratios[0] == OO or not is_close(*ratios, 1e-30), "the witness shows no asymmetry")


def _require_bulge(function, text):
    a, b, c = map(number, re.split(r", (?![^()]*\))| and ", text))
    left, middle, right = map(function, (a, b, c))
    chord = ((c - b) * left + (b - a) * right) / (c - a)
    require(a < b < c and max(left, right) < 1e300 and middle > chord, "the points show no bulge")


def refusal(subjects, case, message):
    """Bad input must have the fault that its message names."""
    first = subjects[0]
    if bulge := re.match(r"(.*?) is not con(?:vex|cave).*?: at \w+ = (.*) its values", message):
        if "solves" in message:
            raise Unsure
        if bulge[1].startswith("the loss"):
            return _require_bulge(margin_loss(first, case.options), bulge[2])
        named = [subject for subject in subjects if subject.text.head.startswith(bulge[1] + "(")]
        return _require_bulge(next((s for s in named if s.graph.bulge() is not None), named[-1]).function, bulge[2])
    faults = {
        "domain is empty": lambda s: s.is_empty,
        "like a divergence generator": lambda s: s.typed(arb(-1) / 100) == OO and abs(s.typed(arb(1))) < 1e-99,
        "at the prior": lambda s: is_infinite(s.entropy((prior_of(case.options) or [HALF])[0])),
        "-oo everywhere": lambda s: all(is_infinite(s.entropy(p)) for p in _numbers((*_PROBABILITIES, "1/2"))),
        "-oo between the vertices": lambda s: all(is_infinite(s.entropy(p)) for p in _numbers(["1/7", "1/2", "4/5"])),
        "-oo at a vertex": lambda s: any(is_infinite(s.entropy(arb(p))) for p in (0, 1)),
        "a risk of -oo": lambda s: (
            (min(s.least_risk(arb(p), -1) for p in (0.99, 1)) if s.kind == "m" else s.entropy(HALF)) < -1e12
        ),
        "it is not symmetric": lambda s: (
            not all(is_close(s.entropy(p), s.entropy(1 - p), 1e-20) for p in _numbers(_PROBABILITIES))
        ),
        "is infinite at 1": lambda s: s.kind == "f" and is_infinite(s.function(arb(1))),
        "on one side of 1": lambda s: any(is_infinite(s.entropy(HALF + side * tiny(9))) for side in (1, -1)),
    }
    fault = next((fault for words, fault in faults.items() if words in message), None)
    return require(fault is not None and any(map(fault, subjects)), "refused:", message)
