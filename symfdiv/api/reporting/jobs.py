"""The parts of a report, each derived and written out in the worker process."""

import pickle
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from symfdiv.api.derive import Announce, read_operands, verb_function
from symfdiv.api.names import renamed
from symfdiv.api.request import Operand, Request
from symfdiv.catalog import resolve
from symfdiv.catalog.entries import find
from symfdiv.catalog.lookup import entry_of
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.nodes import K, Root
from symfdiv.model.result import Form, Result
from symfdiv.model.sentence import say
from symfdiv.model.status import Status
from symfdiv.render.documents.answers import formula_of, part_of, text_of
from symfdiv.render.documents.blocks import Figure, Paragraph, words
from symfdiv.render.documents.parts import INAPPLICABLE, Part, Sheet
from symfdiv.render.report import described, kind_of
from symfdiv.syntax import read_names
from symfdiv.theory import shape, sparsity, training
from symfdiv.theory.derivation import weakest

_PROPERTIES: dict[str, Callable[..., Result]] = {
    "activation": training.activation,
    "composition": training.composition,
    "convex": shape.convex,
}
"""The parts that are no verbs."""
_TWO = " (two classes)"
_LOSSES = (Kind.MARGIN, Kind.LOSS)


def read(announce: Announce, request: Request) -> list[tuple[Sheet, dict[str, str], bytes]]:
    """For each operand: its sheet with no parts yet, the title of each part, and the pickled definition."""
    definitions = read_operands(request, multiclass=False)
    heads = [d.name for d, operand in zip(definitions, request.operands, strict=True) if not _catalog_name(operand)]
    found = []
    for number, (operand, definition) in enumerate(zip(request.operands, definitions, strict=True), 1):
        shown = _renamed(Result(Status.PROVED, (definition,)), request.names).inputs[0]
        name = text_of(say("{}", shown.name)) + f" ({number})" * (heads.count(definition.name) > 1)
        title = words(f"The {kind_of(shown)}") + " " + name
        if (named := _catalog_name(operand)) is not None:
            name, title = words(named[0]), words(named[1])
        about = text_of(say("An {}" if shown.kind is Kind.ENTROPY else "A {}", described(shown)), shown.size_name)
        sheet = Sheet(
            name,
            title,
            shown.kind.value,
            formula_of(shown),
            about,
            has_parameters=bool(shown.parameters),
            has_symbolic_k=definition.classes == K,
            compared_at=_common_size(definition, definitions),
            is_named=bool(named),
        )
        found.append((sheet, _titles(definition), pickle.dumps(definition)))
    return found


def _catalog_name(operand: Operand) -> tuple[str, str] | None:
    """The operand as it was typed, and a title, if it names a catalog entry."""
    if not isinstance(operand, str) or (entry := entry_of(operand)) is None:
        return None
    return operand, entry.title if find(operand.strip()) else f"{entry.title}: {operand}"


def _common_size(definition: Definition, others: Sequence[Definition]) -> int | None:
    """A symbolic k follows the first definition that has a given one, so that all pairs are asked the same question."""
    size = next((int(other.classes) for other in others if other.classes not in (None, K)), 0)
    return size if definition.classes == K and size >= definition.least_size else None


def _titles(definition: Definition) -> dict[str, str]:
    """The parts that can be asked of this definition, in the order of reading. The rest need the first."""
    kind, k = definition.kind, definition.classes
    shape = "Concave" if kind is Kind.ENTROPY else "Convex"
    if kind is Kind.PLAIN:
        return {"conjugate": "Conjugate", "derivative": "Derivative", "perspective": "Perspective", "convex": shape}
    two = _TWO * (k == K)
    is_binary, is_generator = k == 2 or (k == K and definition.least_size == 2), kind is Kind.GENERATOR
    is_trained = is_generator and definition.length == 1
    parts = (
        ("entropy", "Entropy", True),
        ("link", "Best decision", kind in _LOSSES),
        ("loss", "Convex loss", True),
        ("predict", "Prediction", True),
        ("score", "Scoring rule", True),
        ("margin", "Margin loss", k == 2 and kind not in _LOSSES),
        ("derivative", "Derivative", is_generator),
        ("conjugate", "Conjugate of minus the entropy" if kind is Kind.ENTROPY else "Conjugate", not definition.label),
        ("divergence", "Generator", not is_generator),
        ("generator-conjugate", f"Conjugate of the generator{two * is_binary}", not is_generator),
        ("activation", "Activation", is_trained),
        ("composition", "Conjugate of the activation", is_trained),
        ("convex", shape, True),
        ("proper", "Proper" if kind is Kind.SCORE else "Proper scoring rule", True),
        ("calibrated", "Calibrated", True),
        ("sparse", "Sparse predictions", True),
        ("separation", "Separation margin", True),
        ("regret", f"Regret bound{two}", is_binary),
        ("identify", "Known equivalents", True),
    )
    return {name: title for name, title, applies in parts if applies}


def _renamed(result: Result, names: str | None) -> Result:
    return result if names is None else renamed(result, read_names(names), strict=False)


@lru_cache(maxsize=256)
def _derived(name: str, definition: Definition) -> Result:
    if name == "sparse":
        return sparsity.sparse(_derived("entropy", definition), partial(_derived, "predict", definition))
    if name == "separation":
        return sparsity.separation_margin(_derived("entropy", definition))
    if name == "generator-conjugate":
        return _conjugate_of_generator(definition)
    ask = _PROPERTIES.get(name) or verb_function(name)
    if name == "score":
        return _after(_derived("entropy", definition), ask(definition))
    if name == "proper" and definition.kind in _LOSSES:
        return _about(_derived("entropy", definition), ask)
    return ask(definition)


def _conjugate_of_generator(definition: Definition) -> Result:
    """For every k at once it is seldom more than its own definition, so a symbolic k stands for two classes."""
    is_narrowed = definition.classes == K and definition.least_size == 2
    source = _derived("divergence", definition.with_size(2) if is_narrowed else definition)
    if source.formula and (source.formula.form is Form.VARIATIONAL or len(source.formula.total.atoms(Root)) > 1):
        raise Undecided("the generator has no closed form")
    result = _about(source, verb_function("conjugate"))
    notes = (
        [say("For two classes the generator is {}.", source.formula.shown)] if is_narrowed and source.formula else []
    )
    return replace(result, inputs=(definition,), notes=(*notes, *result.notes))


def _after(entropy: Result, score: Result) -> Result:
    """The scoring rule's derivation repeats the entropy's with q for p. It gets the entropy's own steps instead."""
    shared = {step.sentence.template for step in entropy.steps if step.rule != "case"}
    return replace(score, steps=(*entropy.steps, *(s for s in score.steps if s.sentence.template not in shared)))


def _about(source: Result, ask: Callable[[Definition], Result]) -> Result:
    """A question about what was derived. The answer is no surer than that."""
    if source.formula is None:
        raise Undecided(source.verdict or "it needs a formula that was not found")
    result = ask(source.formula.shown)
    is_sure = weakest(source.steps) is Status.PROVED or result.status is Status.UNDECIDED
    return replace(result, inputs=source.inputs, status=result.status if is_sure else Status.NUMERICAL)


def part(announce: Announce, pickled: bytes, name: str, title: str, names: str | None, is_first: bool) -> Part:
    """The first part raises `BadInput` for the whole report. For the others, a refusal is an answer."""
    definition = pickle.loads(pickled)
    announce(f"deriving the part “{title}”")
    try:
        result = _derived(name, definition)
    except BadInput as refusal:
        if is_first:
            raise
        return _inapplicable(title, refusal)
    except Undecided as blocked:
        result = Result(Status.UNDECIDED, (definition,), definition.classes, verdict=blocked.reason)
    narrowed = _for_three_classes(name, definition) if result.status is Status.UNDECIDED else None
    result = narrowed or result
    if result.status is Status.UNDECIDED and definition.classes == K and not title.endswith(_TWO):
        result = replace(
            result, notes=(*result.notes, say("A given number of classes, such as {}, may decide it.", "-k 3"))
        )
    if name == "identify":
        result = _others(result, definition)
    announce(f"writing out the part “{title}”")
    context = _renamed(Result(Status.PROVED, (definition,)), names).inputs[0]
    written = part_of(title, _renamed(result, names), context)
    return replace(written, answer=written.answer + " (three classes)") if narrowed else written


def _for_three_classes(name: str, definition: Definition) -> Result | None:
    """These questions need a formula for the entropy, which some losses have only for a given k."""
    if name not in ("proper", "sparse", "separation") or definition.classes != K or definition.least_size > 3:
        return None
    try:
        result = _derived(name, definition.with_size(3))
    except (Undecided, BadInput):
        return None
    note = say("This is for three classes. No answer for every {} was found.", K)
    return None if result.status is Status.UNDECIDED else replace(result, notes=(note, *result.notes))


def _others(found: Result, definition: Definition) -> Result:
    """The matches without the entry that the definition is."""
    k = None if definition.classes in (None, K) else int(definition.classes)
    kept = [m for m in found.matches if resolve(m.name, k=k, multiclass=k is None) != definition]
    if len(kept) == len(found.matches):
        return found
    if not kept:
        verdict = say("No other equivalent catalog entry was found.")
        return replace(found, matches=(), status=Status.NUMERICAL, verdict=verdict)
    count = f"{len(kept)} other catalog {'entries' if kept[1:] else 'entry'}"
    return replace(found, matches=tuple(kept), verdict=say("It is equivalent to {}.", count))


def _inapplicable(title: str, refusal: BadInput) -> Part:
    reason = text_of(say("It does not apply: {}.", refusal.message))
    return Part(title, INAPPLICABLE, words("does not apply"), (Paragraph(reason),), (reason,))


def pair(announce: Announce, pickled: Sequence[bytes], first: int, second: int, names: str | None) -> Part:
    every, title = list(map(pickle.loads, pickled)), "Equivalence"
    definitions = [d.with_size(k) if (k := _common_size(d, every)) else d for d in (every[first], every[second])]
    announce("comparing two definitions")
    try:
        result = verb_function("equiv")(*definitions)
    except BadInput as refusal:
        return _inapplicable(title, refusal)
    result = _renamed(result, names)
    whole = part_of(title, result)
    return replace(whole, blocks=whole.blocks[2 * len(result.inputs) :])


def claim(announce: Announce, name: str, derived: bytes) -> Part:
    announce("writing out a claim")
    return part_of(name, pickle.loads(derived))


def figure(
    announce: Announce, pickled: Sequence[bytes], names: Sequence[str], known: Sequence[dict[str, bytes]]
) -> Figure | None:
    """Psi and a witness's chords are left to `plot`, since they need their own explanation."""
    from symfdiv.api.plotting.jobs import sketch_of

    announce("drawing the figure")
    definitions = list(map(pickle.loads, pickled))
    results = [{name: pickle.loads(derived) for name, derived in own.items()} for own in known]
    for definition, own in zip(definitions, results, strict=True):
        if definition.kind not in (Kind.GENERATOR, Kind.PLAIN):  # the conjugate that is drawn is the generator's
            own.pop("conjugate", None)
            own |= {"conjugate": own["generator-conjugate"]} if "generator-conjugate" in own else {}
    sketch = sketch_of(definitions, names, results)
    panels = tuple(panel for panel in sketch.panels if not panel.name.startswith(("chords", "psi")))
    sizes = [_common_size(d, definitions) or d.least_size for d in definitions if d.classes == K]
    caption = f"The curves are for {'two' if max(sizes) == 2 else max(sizes)} classes." if sizes else ""
    return Figure(replace(sketch, panels=panels), words(caption)) if panels else None
