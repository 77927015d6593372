"""Put one case to symfdiv, and hold everything that it says against the oracle."""

import json
import random
import re
import shlex
import signal
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from flint import arb
from soundness import scalar_formulas, scalar_questions
from soundness.scalar_objects import Subject, Wrong, require, require_close
from soundness.scalar_search import is_close, limit
from soundness.scalar_text import OO, Text, Unsure, expression, is_infinite, is_known, number, precise, tiny

from symfdiv.api.derive import derive
from symfdiv.api.request import Request
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.result import Result
from symfdiv.model.status import Status
from symfdiv.render.data import as_json
from symfdiv.render.markup import Format
from symfdiv.render.report import prose_for
from symfdiv.syntax import read_point
from symfdiv.theory.values import values_at

OUTCOMES = ("proved", "refuted", "numerical", "undecided", "timed out", "bad input", "WRONG")


class _TimedOut(BaseException):
    pass


@contextmanager
def _cpu_limit(seconds):
    def stop(*_):
        raise _TimedOut

    before = signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds or 0, 0.5 if seconds else 0)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


class _Printed:
    """A printed formula as a function of one number: the variable, the first score or the first probability."""

    def __init__(self, text, answer, verb, setting):
        self.names, self.setting = answer["variables"], {name: number(value) for name, value in setting.items()}
        label = verb != "perspective" and re.match(r"\S+\(\w+, (\w+)[;)]", text)
        self.label, self.verb = label and label[1], verb
        self.text = Text(text, {*self.names, *setting})
        self.outside = -OO if text.startswith(("H(", "H'(")) else OO

    def place(self, x, s=None):
        second = s if s is not None else 1 - x if self.verb == "score" else arb(0)
        return self.setting | dict(zip(self.names, (x, second), strict=False))

    def _typed(self, label, x, s):
        place = self.place(x, s)
        if label:
            entries = [place[name] for name in self.names]
            place |= {
                self.label: arb(label),
                f"{self.names[0].split('_')[0]}_{self.label}": entries[(label - 1) % len(entries)],
            }
        bounded = self.verb in ("entropy", "score", "link") or self.text.head.startswith("H'")
        return None if bounded and (x < 0 or x > 1) or self.verb == "divergence" and x < 0 else self.text(place)

    def _closed(self, label, x, s, inside):
        """Where the formula has no value inside its stated domain, it is read as a limit."""
        value = self._typed(label, x, s)
        if value is None or value.is_finite():
            return self.outside if value is None else value
        paths = [lambda h, side=side: self._typed(label, x + side * h, s) for side in (1, -1)]
        paths = paths if inside is None else [lambda h: self._typed(label, x + h * inside, s + h)]
        paths = [path for path in paths if (near := path(tiny(36))) is not None and is_known(near)]
        limits = [limit(path) for path in [path for path in paths if not is_infinite(path(tiny(36)))] or paths]
        is_hole = len(limits) == 2 and (is_infinite(limits[0]) or not is_close(*limits))
        return self.outside if is_hole or not limits else limits[0]

    def __call__(self, x, s=None, inside=None):
        if self.label:
            return [self._closed(label, x, s, inside) for label in (1, 2)]
        return self._closed(None, x, s, inside)


def _listed(value):
    return value if isinstance(value, list) else [value]


@dataclass
class Trial:
    case: object
    seconds: float | None = None
    """The CPU time that symfdiv may take for one request."""
    outcome: str = ""
    detail: str = ""
    spent: float = 0
    checked: int = 0
    """How many points, verdicts or refusals the oracle confirmed."""
    claim: str | None = None

    def run(self):
        try:
            self.outcome = self._judge()
        except _TimedOut:
            self.outcome = "timed out"
        except Undecided as blocked:
            self.outcome, self.detail = "undecided", f"no value: {blocked.reason}"
        except Wrong as fault:
            self.outcome, self.detail = "WRONG", str(fault)
        return self

    @property
    def command(self):
        options = [(f"--{name}", *[value] * (value is not True)) for name, value in self.case.options.items() if value]
        claim = ["--check", self.claim] * bool(self.claim)
        return shlex.join([self.case.verb, *self.case.operands, *(word for pair in options for word in pair), *claim])

    def _ask(self):
        start = time.process_time()
        try:
            with _cpu_limit(self.seconds):
                request = Request(self.case.verb, self.case.operands, self.case.options, check=self.claim)
                result, _ = derive(request, lambda activity: None)
                return result, json.loads(as_json(result, [], False))
        finally:
            self.spent += time.process_time() - start

    @contextmanager
    def _oracle(self):
        with precise(), suppress(Unsure):
            yield
            self.checked += 1

    def _subjects(self, setting):
        with precise():
            return [Subject(operand, setting) for operand in self.case.operands]

    def _judge(self):
        try:
            result, answer = self._ask()
        except BadInput as refused:
            self._refusal(refused)
            return "bad input"
        if answer["status"] == "undecided":
            self.detail = answer["reason"]
            return "undecided"
        named = answer.get("witness", {}).get("parameters")
        for setting in [self.case.settings[0] | named] if named else self.case.settings:
            subjects = self._subjects(setting)
            with precise():
                if any(subject.is_empty for subject in subjects) and setting:
                    continue
                for subject in subjects if answer["status"] == "proved" else ():
                    shaped = subject.kind in "fH" or self.case.verb == "perspective"
                    require(not shaped or subject.graph.bulge() is None, "the input is not convex")
            if result.formula:
                self._formula(result, answer, subjects[0], setting)
            elif answer["status"] != "numerical":
                with self._oracle():
                    getattr(scalar_questions, self.case.verb)(subjects, self.case.options, answer)
        if answer["status"] == "numerical":
            self.detail = " ".join(answer["notes"])
        return self._check(answer) if self.case.claim and result.formula else answer["status"]

    def _refusal(self, refused):
        self.detail = message = prose_for(Result(Status.UNDECIDED), Format.TEXT)(refused.message)
        named = re.search(r" for (\w+ = .*?)(?:: at |: it is not symmetric|, at least$)", message)
        pairs = [pair.split(" = ") for pair in re.split(", | and ", named[1])] if named else []
        settings = [self.case.settings[0] | dict(pairs)] if named else self.case.settings
        faults = []
        for setting in settings:
            try:
                with self._oracle():
                    scalar_questions.refusal(self._subjects(setting), self.case, message)
            except Wrong as fault:
                faults.append(fault)
        if faults:
            raise faults[0]

    def _formula(self, result, answer, subject, setting):
        verb, rng = self.case.verb, random.Random(self.case.seed)
        with precise():
            printed = _Printed(answer["text"], answer, verb, setting)
            plain = [expression(text) for text in _listed(answer["sympy"] or [])]
            knots = printed.text.knots("z" if verb in ("loss", "predict") else answer["variables"][0], setting)
            knots = [knot for knot in knots if number(knot).is_finite()]
            points = scalar_formulas.points(verb, subject, rng, knots)
        for point in points:
            second = {"perspective": ["1"], "loss": ["0"], "predict": ["0"]}.get(verb, [])
            at = read_point(",".join([point, *second, *(f"{name}={value}" for name, value in setting.items())]))
            with _cpu_limit(self.seconds):
                values = _listed(values_at(result.formula, *at, 15))
            with self._oracle():
                x = [number(point), *[arb(1)] * (verb == "perspective")]
                for n, (value, shown) in enumerate(zip(values, _listed(printed(*x)), strict=True)):
                    require_close(shown, number(value), "at", point, "the text, against --at,", tolerance=1e-5)
                    if plain:
                        require_close(plain[n](printed.place(*x)), number(value), "at", point, "the SymPy text")
                getattr(scalar_formulas, verb)(subject, self.case.options, printed, x[0])

    def _check(self, answer):
        """The result's own text must be accepted. A claim that differs from it must not, and the witness must hold."""
        head, rest = answer["text"].split(" = ", 1)
        body, _, where = rest.partition(" where ")
        x = answer["variables"][0]
        is_optimiser = self.case.verb in ("derivative", "link", "predict", "score")
        how = "same" if is_optimiser or body.endswith("oo") and " " not in body else self.case.claim
        body = {
            "shifted": f"({body}) + 10^-9",
            "scaled": f"1.000001*({body})",
            "dented": f"({body}) + max(0, 10^-6 - abs({x} - 3/7))",
        }.get(how, body)
        clauses = [*[where] * bool(where), *[f"{x} <= 9/10"] * (how == "cut")]
        self.claim = f"{head} = {body}" + (" where " + ", ".join(clauses) if clauses else "")
        try:
            _, verdict = self._ask()
        except BadInput as refused:
            raise Wrong(f"the claim was refused: {refused}") from None
        self.detail = verdict.get("reason", "")
        witness = verdict.get("witness", {})
        setting = self.case.settings[0] | witness.get("parameters", {})
        with self._oracle():
            derived, claimed = (
                _Printed(text, answer, self.case.verb, setting) for text in (answer["text"], self.claim)
            )
            if verdict["status"] == "refuted":
                require(how != "same", "the result's own text was refuted at", witness)
                at = [number(text) for text in witness["at"]]
                if self.case.verb == "loss":
                    derived.place = claimed.place = lambda *_: (
                        derived.setting | dict(zip(derived.names, at, strict=True))
                    )
                label = int(setting.get(derived.label, 1)) - 1
                values = [_listed(printed(*at))[label] for printed in (derived, claimed)]
                for value, name in zip(values, ("derived", "claimed"), strict=True):
                    require_close(number(witness[name]), value, "the witness's", name, "value", tolerance=1e-5)
                require(abs(values[0] - values[1]) > 0, "the two agree at the witness")
            for point in ("3/7", "19/20", "1/5") if verdict["status"] == "proved" else ():
                at = [number(point), *[arb(1)] * (self.case.verb == "perspective")]
                for pair in zip(_listed(derived(*at)), _listed(claimed(*at)), strict=True):
                    same = is_close(*pair, 1e-20) and is_infinite(pair[0]) == is_infinite(pair[1])
                    require(same, "a false claim was proved: see", point)
        return verdict["status"]
