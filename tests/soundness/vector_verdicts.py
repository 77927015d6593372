"""What the oracle asks of a verdict, its witness, and a refusal."""

import re
from fractions import Fraction

import numpy as np
from soundness.vector_checks import LOSSES, close, entropy, is_least, require
from soundness.vector_oracle import REAL, column


def _numbers(entries):
    return np.array([[REAL(str(entry.evalf(20)))] for entry in entries])


def _at_witness(trial, witness, k):
    return trial.instances(k, {symbol.name: Fraction(str(value.evalf(20))) for symbol, value in witness.parameters})


def _posteriors(trial, g):
    for levels in (range(1, 10), range(3, 6), range(6)):
        weights = [trial.random.choice(levels) + (n == 1) for n in range(g.k)]
        yield column([Fraction(weight, sum(weights)) for weight in weights])


def refusal(trial, message):
    """The points that it names break convexity, a sampled chord does, or no point of the domain is found."""
    values = {name: Fraction(value) for name, value in re.findall(r"Equal\((\w), (-?[\d/]+)\)", message)}
    message = re.sub(r"(\d+) times (-?[\d/]+)", lambda run: ", ".join([run[2]] * int(run[1])), message)
    k, points = int(values.pop("k", 0)), re.findall(r"\(((?:-?[\d/]+, )+-?[\d/]+)\)", message)
    candidates = [g for _ in range(4) for g in trial.instances(k, values)]
    explicit = [g for g in candidates if g.definition.kind not in LOSSES]
    if "indexes nothing" in message:  # min_q over a bare letter may mean a class or a real number
        require(any("j" in definition.letters for definition in trial.definitions), message)
    elif re.search("not con(vex|cave)", message):
        for g in explicit if len(points) == 3 else ():
            start, middle, end = (column(list(map(Fraction, point.split(", ")))) for point in points)
            if len(start) == g.size:
                share = abs(middle - start).max() / abs(end - start).max()
                if not g(middle)[0] <= (1 - share) * g(start)[0] + share * g(end)[0]:
                    return
        require(any(g.bulge() for g in explicit), message)
    elif re.search("-oo|not bounded", message):
        g, p = candidates[0], column([Fraction(1, candidates[0].k)] * candidates[0].k)
        lows = (entropy(g, at) for at in (p, column(trial.prior) if trial.prior else p, *_posteriors(trial, g)))
        require(any(not low > -15 for low in lows), message)
    else:
        is_empty = any(g.definition.kind not in LOSSES and g.inner is None for g in candidates)
        is_empty |= any(
            g.least(lambda a, g=g: g.risk(1, a), 1)[0] == np.inf for g in candidates if g.definition.kind in LOSSES
        )
        require("empty" in message and is_empty, message)


def _led_by(g, j):
    def placed(z):
        z = z.copy() if not g.on_simplex else abs(z)
        z[j] = z.max(axis=0)
        if g.plane is None:
            return g.placed(z)
        return z - ((g.plane[0] * z).sum(axis=0) + g.plane[1]) / g.plane[0].sum()

    return placed


def calibrated(trial, result):
    def excesses(g, p):
        least = entropy(g, p)
        for j in np.flatnonzero(p < p.max() - 1e-12) if least > -15 else ():
            yield min(g.least(lambda a: g.risk(p, a), 150, seed, placed=_led_by(g, j))[0] for seed in (0, 1)) - least

    if result.status == "refuted":
        p = _numbers(result.witness.p)
        gaps = list(excesses(_at_witness(trial, result.witness, len(p))[0], p))
        require(not gaps or min(gaps) < 1e-4, "the witness", p, "has the excess risks", gaps)
        require(p.min() < p.max(), "every class is best at the witness")
        return
    [g] = trial.instances()
    for p in _posteriors(trial, g):
        require(min(excesses(g, p), default=1) > 1e-13, "a wrong class is as good at", p, g.values)


def proper(trial, result):
    if result.status == "refuted":
        p = _numbers(result.witness.p)
        [g] = _at_witness(trial, result.witness, len(p))
        require(not entropy(g, p) >= g.risk(p, g.placed(p))[0] - 1e-13, "the truth is best at the witness", p)
        return
    [g] = trial.instances()
    for p in _posteriors(trial, g):
        truth = float(g.risk(p, p)[0])
        require(np.isnan(truth) or is_least(g, lambda q, p=p: g.risk(p, q), truth), "the truth is beaten at", p)


def equiv(trial, result):
    if result.status == "proved":
        _relation(trial, result.relation)
    elif result.status == "refuted":
        _witness(trial, result.witness)


def _relation(trial, relation):
    first, second = trial.instances(3)
    known = {"k": first.k} | {first.definition.typed(name): value for name, value in first.values.items()}
    slopes = relation.a if isinstance(relation.a, tuple) else [relation.a.subs("i", n + 1) for n in range(first.size)]
    c, b, *a = _numbers([entry.subs(known) for entry in (relation.c, relation.b, *slopes)])
    is_typed = relation.between == "functions"
    points = first.placed(first.cloud(np.random.default_rng(0), 40)[:, -40:]).T[:, :, None] if is_typed else ()
    for x in points if is_typed else _posteriors(trial, first):
        values = [g(x)[0] if is_typed else entropy(g, x) for g in (first, second)]
        if not all(abs(value) < 15 for value in values):
            require(np.isnan(values[0]) == np.isnan(values[1]), "only one has a value at", x)
        else:
            fits = close(values[0], c[0] * values[1] + (np.array(a) * x).sum() + b[0], 3e-3)
            require(c[0] > 0 and fits, "the relation fails at", x)


def _witness(trial, witness):
    is_typed = all(definition.kind in ("plain", "generator") for definition in trial.definitions)
    extra = trial.definitions[0].kind == "generator"
    if hasattr(witness, "at"):
        x = _numbers(witness.at)
        pair = _at_witness(trial, witness, len(x) + extra)
        if len(x) == pair[0].size:
            values = [g(x)[0] if is_typed else entropy(g, x) for g in pair]
            require(not all(abs(value) < 15 for value in values), "both are finite at", x)
    elif hasattr(witness, "weights"):
        x, weights = np.hstack([_numbers(point) for point in witness.points]), _numbers(witness.weights).ravel()
        sums = [(g(x) * weights).sum() for g in _at_witness(trial, witness, len(x) + extra)]
        require(abs(weights.sum()) + abs(x @ weights).max() < 1e-9, "the weights are not balanced")
        require(not sums[0] * sums[1] > 1e-18, "the weighted sums are", sums)
    else:
        joint = _numbers(witness.prior) * np.hstack([_numbers(row) for row in witness.conditionals]).T
        for g, risks in zip(_at_witness(trial, witness, len(joint)), witness.risks, strict=True):
            for cells, risk in zip(witness.quantizers, _numbers(risks).ravel(), strict=True):
                masses = [joint[:, np.array(cells) == cell].sum(axis=1, keepdims=True) for cell in set(cells)]
                found = sum(mass.sum() * entropy(g, mass / mass.sum()) for mass in masses if mass.sum())
                require(close(found, risk, 3e-3), "a risk is", found, "and not", risk)
        orders = [(risks[0] - risks[1]).evalf(60, chop=1e-50) for risks in witness.risks]
        require(orders[0] * orders[1] <= 0 and any(orders), "the two rank the quantizers alike")
