"""The panels of a plot, derived and sampled in the worker process."""

import pickle
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from symfdiv.api.derive import Announce, read_option
from symfdiv.api.plotting import traces
from symfdiv.api.plotting.subjects import Subject, derived, read_subjects, sample_subjects
from symfdiv.api.plotting.traces import Choices, Trace, conjugate_formula, entropy_formula
from symfdiv.api.plotting.verb import PANELS, Order, merged
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.result import Chord, Experiment, Result
from symfdiv.model.sentence import Sentence, say
from symfdiv.render.plots import framing, labels
from symfdiv.render.plots.chords import chord_panel, corners, mixtures
from symfdiv.render.plots.graphs import Knot
from symfdiv.render.plots.sampling import sampled
from symfdiv.render.plots.sections import X, graph_of, typed
from symfdiv.render.plots.shapes import Curve, Label, Mark, Panel, Range, Role, Sketch, Surface
from symfdiv.render.plots.surfaces import rectangle, triangle
from symfdiv.render.prose import Prose
from symfdiv.syntax import read_point

_OWN = {
    Kind.MARGIN: "loss",
    Kind.LOSS: "loss",
    Kind.SCORE: "score",
    Kind.ENTROPY: "entropy",
    Kind.REGULARISER: "entropy",
    Kind.GENERATOR: "generator",
    Kind.PLAIN: "function",
}
"""The panel that shows a definition itself."""
_TRACES = {
    "function": traces.function,
    "loss": traces.loss,
    "score": traces.score,
    "entropy": traces.entropy,
    "generator": traces.generator,
    "conjugate": traces.conjugate,
    "psi": traces.psi,
}
_AXES = {
    "loss": ("t", "loss"),
    "score": ("q", "S(q, y)"),
    "entropy": ("p", "H(p)"),
    "generator": ("u", "f(u)"),
    "conjugate": ("y", "f*(y)"),
}
_PSI = Label("Psi and its fixed point", r"$\Psi$ and its fixed point")


@dataclass(frozen=True)
class Scene:
    subjects: tuple[Subject, ...]
    choices: Choices
    asked: tuple[str, ...] = ()
    """The panels that were asked for by name."""
    compare: bool = False

    @property
    def classes(self) -> int:
        return max(int(subject.definition.classes or 0) for subject in self.subjects)

    def on(self, name: str) -> list[tuple[int, Subject]]:
        """The subjects of a panel, with their numbers."""
        return [(n, subject) for n, subject in enumerate(self.subjects) if self._shows(name, subject)]

    def _shows(self, name: str, subject: Subject) -> bool:
        kind, k, asked = subject.definition.kind, self.classes, name in self.asked
        if name == "chords":
            return self.compare
        if kind is Kind.PLAIN:
            return name in ("function", "conjugate")
        usual = {
            "loss": kind is not Kind.SCORE or bool(self.choices.shapes),
            "score": kind is Kind.SCORE or asked,
            "triangle": k == 3 or (k == 2 and subject.general is not None and (asked or len(self.subjects) == 1)),
            "conjugate": k == 2,
            "psi": k == 2 and (asked or kind is Kind.GENERATOR or bool(self.choices.shapes)),
            "function": False,
        }
        return usual.get(name, True)

    @property
    def panels(self) -> list[str]:
        """What shows the definitions themselves comes first, since the rest may run out of time."""
        own = {_OWN[subject.definition.kind] for subject in self.subjects}
        return sorted((name for name in self.asked or PANELS if self.on(name)), key=lambda name: name not in own)


def sketch_of(
    definitions: Sequence[Definition], names: Sequence[str] = (), known: Sequence[Mapping[str, Result]] = ()
) -> Sketch:
    """The usual panels, for a report. What cannot be drawn is left out."""
    try:
        subjects = sample_subjects(definitions, names, known)
        scene = Scene(tuple(subjects), Choices(), compare=len(subjects) == len(definitions) == 2)
        return merged({name: _sketch(scene, name) for name in (scene.panels if subjects else ())})
    except (BadInput, Undecided) as error:
        return Sketch(notes=(_cause(error),), complete=False)


def plan(announce: Announce, order: Order) -> tuple[bytes, list[str]]:
    """The scene, and the names of its panels."""
    subjects = read_subjects(order.request, order.vary, order.labels)
    shapes = tuple(dict.fromkeys(read_option("g", g) for g in order.shapes))
    for g in shapes:
        for symbol in (symbol for symbol in g.parameters if symbol.name != "ustar"):
            raise BadInput(say("a plot needs a value for the parameter {} of g", symbol), hint="repeat --g for each")
    prior = read_option("prior", order.prior)
    if any(weight.free_symbols for weight in prior or ()):
        raise BadInput("a plot needs a prior of numbers", hint="write for example --prior 1/3,2/3")
    if prior:
        subjects = [_with_size(subject, len(prior)) for subject in subjects]
    choices = Choices(shapes, prior, order.joint, dict(map(_range, order.ranges)))
    scene = Scene(tuple(subjects), choices, order.panels, len(subjects) == 2 and len(order.request.operands) == 2)
    if "chords" in order.panels:
        scene = replace(scene, compare=len(subjects) == 2)
    if shapes and scene.classes != 2:
        raise BadInput("--g shapes a margin loss, which needs a generator, an entropy or a loss of two classes")
    for name in (name for name in (*order.panels, *choices.ranges) if not scene.on(name)):
        usable = ", ".join(other for other in PANELS if replace(scene, asked=PANELS).on(other))
        raise BadInput(f"these inputs have no {name} panel", hint=f"theirs are {usable}")
    return pickle.dumps(scene), scene.panels


def _with_size(subject: Subject, k: int) -> Subject:
    if subject.general is None:
        return subject
    return replace(subject, definition=subject.general.with_size(k), known={}, general=None)


def _range(text: str) -> tuple[str, Range]:
    name, _, listed = (part.strip() for part in text.partition("="))
    ends = read_point(listed.replace(":", ","))[0] if name in PANELS and listed else ()
    if len(ends) != 2 or not all(end.is_finite for end in ends) or not float(ends[0]) < float(ends[1]):
        raise BadInput(f"'{text}' does not give a panel and its two ends", hint="write for example --range loss=-2,4")
    return name, (float(ends[0]), float(ends[1]))


def part(announce: Announce, scene: bytes, name: str) -> Sketch:
    announce(f"deriving the {name} panel")
    return _sketch(pickle.loads(scene), name)


def _cause(error: BadInput | Undecided) -> str:
    return Prose()(error.message if isinstance(error, BadInput) else error.reason)


def _sketch(scene: Scene, name: str) -> Sketch:
    legend = tuple(subject.label for subject in scene.subjects)
    if name == "chords":
        return replace(_chords(scene), legend=legend)
    if name == "loss" and not scene.choices.shapes:
        by_class = any(map(traces.lacks_margin_loss, scene.subjects))
        scene = replace(scene, choices=replace(scene.choices, by_class=by_class))
    shown = scene.on(name)
    items = [(n, item) for n, subject in shown for item in _items(scene, subject, name)]
    found = [(n, item) for n, item in items if isinstance(item, Trace)]
    surfaces = [(scene.subjects[n], item) for n, item in items if isinstance(item, Surface)]
    titled = [surface if len(shown) == 1 else _titled(surface, subject) for subject, surface in surfaces]
    said = [(legend[n].text, item) for n, item in items if isinstance(item, Sentence | Undecided)]
    notes = _notes(said, name, {subject.label.text for _, subject in shown})
    complete = not any(isinstance(item, Undecided) for _, item in items)
    steps = tuple((name, _step(name, trace, legend[n] if len(legend) > 1 else None)) for n, trace in found)
    try:
        return Sketch((*_panels(scene, name, found), *titled), legend, notes, complete, steps)
    except Undecided as blocked:
        return Sketch((), legend, (_not_drawn(name, blocked),), False)


def _items(scene: Scene, subject: Subject, name: str) -> Iterator[Trace | Surface | Sentence | Undecided]:
    """What a subject puts on a panel, what has to be said of that, and what blocked the rest."""
    definition = subject.definition
    is_surface = name == "triangle" or (definition.classes is None and definition.length != 1)
    yield from subject.notes
    try:
        for item in _surface(subject, scene.choices, name) if is_surface else _TRACES[name](subject, scene.choices):
            is_empty = isinstance(item, Trace) and framing.domain(item.graph) is None
            yield say("The {} is not drawn: it is infinite all along its axis.", name) if is_empty else item
    except Undecided as blocked:
        yield blocked
    except BadInput as error:
        if _is_at_fault(scene, subject, name):
            raise
        yield say("{}", _not_drawn(name, error))


def _not_drawn(name: str, error: BadInput | Undecided) -> str:
    return f"The {name} is not drawn: {_cause(error).rstrip('.')}."


def _notes(said: Sequence[tuple[str, Sentence | Undecided]], name: str, everyone: set[str]) -> tuple[str, ...]:
    """Each note once, after the labels of the subjects that it is about, unless those are all."""
    about: dict[str, dict[str, None]] = {}
    for label, note in said:
        about.setdefault(_not_drawn(name, note) if isinstance(note, Undecided) else Prose()(note), {})[label] = None
    return tuple(note if set(who) == everyone else f"{'; '.join(who)}: {note}" for note, who in about.items())


def _step(name: str, trace: Trace, subject: Label | None) -> Label:
    return labels.joined(name, *((" of ", subject) if subject else ()), ": ", labels.in_full(trace.source))


def _is_at_fault(scene: Scene, subject: Subject, name: str) -> bool:
    """Whether a refusal means that the input is invalid, rather than that it has no such curve."""
    kind, choices = subject.definition.kind, scene.choices
    chosen = {"loss": choices.shapes, "generator": choices.prior}.get(name)
    return bool(chosen) or name == _OWN[kind] or (name in ("entropy", "triangle") and _OWN[kind] != "loss")


def _titled(surface: Surface, subject: Subject) -> Surface:
    title = subject.label if surface.name != "conjugate" else labels.joined("Conjugate of ", subject.label)
    return replace(surface, name=f"{surface.name} {subject.key}", title=title)


def _surface(subject: Subject, choices: Choices, name: str) -> Iterator[Surface | Sentence]:
    if name == "triangle":
        formula = entropy_formula(_with_size(subject, 3), choices)
        yield triangle(name, labels.joined("Entropy, ", labels.mathematics("k = 3")), corners(formula), formula)
        return
    formula = typed(subject.definition) if name == "function" else conjugate_formula(subject, choices)
    length = int(formula.shown.length)
    side = choices.ranges.get(name) or framing.x_range([graph_of(formula, (X,) * length)], False)
    first, second = corners(formula)[:2]
    axes = first, labels.joined(second, ", and each later entry" * (length > 2))
    surface = rectangle(name, labels.joined(f"{name.capitalize()} ", labels.head(formula.shown)), axes, formula, side)
    if np.isfinite(surface.values).mean() < 0.02:
        yield say("The {} is not drawn: it is infinite on almost all of the plane.", name)
    else:
        yield surface


def _panels(scene: Scene, name: str, found: Sequence[tuple[int, Trace]]) -> Iterator[Panel]:
    """One subject's variants share a panel. Several subjects get a panel for each variant."""
    variants = list(dict.fromkeys(trace.variant for _, trace in found if trace.variant))
    if len(scene.subjects) == 1 and found:
        curves = [
            Curve(trace.variant or scene.subjects[0].label, np.empty(0), _key(scene, trace, n), n, n)
            for n, (_, trace) in enumerate(found)
        ]
        yield replace(_panel(scene, name, [trace for _, trace in found], curves), keyed=bool(variants))
        return
    for count, variant in enumerate(variants or [None] * bool(found)):
        chosen = [  # a loss that treats the classes alike gave only its first curve
            (n, trace._replace(graph=trace.graph.mirrored()) if count and not trace.variant else trace)
            for n, trace in found
            if trace.variant == variant or not (trace.variant or (count and scene.choices.shapes))
        ]
        curves = [Curve(scene.subjects[n].label, np.empty(0), scene.subjects[n].key, n, n) for n, _ in chosen]
        panel = _panel(scene, name, [trace for _, trace in chosen], curves)
        if variant:
            key = _key(scene, next(trace for _, trace in chosen if trace.variant), count)
            panel = replace(panel, name=f"{name} {key}", title=labels.joined(panel.title, ", ", variant))
        yield panel


def _key(scene: Scene, trace: Trace, n: int) -> str:
    if trace.variant is None:
        return scene.subjects[0].key
    return f"g{n + 1}" if trace.title == "Margin loss" else f"class{trace.variant.text[-1]}"


def _panel(scene: Scene, name: str, found: Sequence[Trace], curves: Sequence[Curve]) -> Panel:
    fixed = sorted({round(trace.fixed_point, 12) + 0.0 for trace in found if trace.fixed_point is not None})
    graphs = [replace(t.graph, knots=tuple(sorted({*t.graph.knots, *_knots(t)}))) for t in found]
    view = scene.choices.ranges.get(name) or framing.x_range(graphs, symmetric=name == "loss")
    view = max(view[0], graphs[0].ambient[0]), min(view[1], graphs[0].ambient[1])
    if view[0] >= view[1]:
        raise BadInput(f"the range of the {name} lies outside its domain")
    x, done, y_range = sampled(graphs, curves, view)
    marks = [Mark(Role.GUIDE, "diagonal", np.array([view, view]).T)] if name == "psi" else []
    marks += [Mark(Role.POINT, "ustar", np.array([[at, at]]), _ustar(at) if len(fixed) == 1 else None) for at in fixed]
    usual_x, usual_y = _usual_labels(name, scene.classes)
    title = labels.common((labels.joined(trace.title) for trace in found), labels.joined(name.capitalize()))
    x_label = labels.common((trace.x_label for trace in found), usual_x)
    y_label = labels.common((trace.y_label for trace in found), usual_y)
    return Panel(name, _PSI if name == "psi" else title, x_label, y_label, view, y_range, x, done, tuple(marks))


def _usual_labels(name: str, classes: int) -> tuple[Label, Label]:
    """For the axes of a panel whose curves name them differently."""
    x, y = _AXES.get(name, ("x", "value"))
    x_label = labels.mathematics(x + "_1" * (classes > 2 and name != "loss"))
    return x_label, Label(y) if y.isalpha() else labels.mathematics(y, y.replace("*", "^*"))


def _knots(trace: Trace) -> list[Knot]:
    """The fixed point must be in sight."""
    at = trace.fixed_point
    return [] if at is None or any(abs(knot.x - at) < 1e-9 for knot in trace.graph.knots) else [Knot(at, False)]


def _ustar(at: float) -> Label:
    digits = f"{at:.3g}"
    text, latex = ("=", "=") if float(digits) == at else ("~", r"\approx")
    return labels.mathematics(f"u* {text} {digits}", f"u^* {latex} {{{digits}}}")


def _chords(scene: Scene) -> Sketch:
    pair = scene.subjects
    plain = [subject.definition.kind is Kind.PLAIN for subject in pair]
    if plain[0] != plain[1] or (plain[0] and pair[0].definition.length != pair[1].definition.length):
        return Sketch()
    general = all(subject.general for subject in pair) and not plain[0]
    try:
        definitions = [subject.general if general else subject.definition for subject in pair]
        result = derived("equiv", *definitions, prior=scene.choices.prior)
        if not isinstance(witness := result.witness, Experiment | Chord):
            return Sketch(notes=(Prose()(result.verdict),) if result.verdict else ())
        points = mixtures(witness)
        k = len(points[0].points[0])
        sized = [_with_size(subject, k) for subject in pair]
        formulas = [typed(s.definition) if plain[0] else entropy_formula(s, scene.choices) for s in sized]
    except (BadInput, Undecided) as error:
        return Sketch(notes=(f"The two are not compared: {_cause(error)}.",))
    titles = [labels.joined("" if plain[0] else "Entropy of ", subject.label) for subject in pair]
    panels = [chord_panel(formulas[n], points, titles[n], n) for n in range(2)]
    notes = [Prose()(result.verdict)] if result.verdict else []
    if general and k != scene.classes:
        notes.append(f"The witness has {k} classes.")
    if None in panels:
        notes.append("The witness lies neither on a line nor on a triangle, so it is not drawn; `equiv` prints it.")
    return Sketch(tuple(panel for panel in panels if panel), notes=tuple(notes))
