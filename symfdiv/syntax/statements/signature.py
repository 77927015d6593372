"""Which names are the arguments, which of them are vectors, and which is the label."""

from dataclasses import dataclass, field

from symfdiv.model.definition import Kind
from symfdiv.syntax.parsing.scripts import subscripted, subscripts
from symfdiv.syntax.parsing.sets import index_range, membership
from symfdiv.syntax.statements.clauses import Clauses
from symfdiv.syntax.statements.head import Head
from symfdiv.syntax.statements.one_hot import read_one_hot
from symfdiv.syntax.tree import Tree, span, walk
from symfdiv.syntax.vocabulary import GREEK, PREDICTIONS, REDUCTIONS, USUAL_VARIABLES, is_letter

LABELLED = (Kind.LOSS, Kind.SCORE)
_USUAL_NAMES = dict(zip(Kind, ("H", "Omega", "L", "S", "phi", "f", "g"), strict=True))


@dataclass
class Signature:
    kind: Kind
    name: str
    arguments: list[str]
    vectors: set[str] = field(default_factory=set)
    label: str | None = None
    length: int | None = None
    """Where the head lists the entries: `g(x_1, x_2)`."""
    parameters: set[str] = field(default_factory=set)
    """Those that the head declares."""

    @property
    def variables(self) -> set[str]:
        return {*self.arguments, *([self.label] if self.label else [])}


def head_names(head: Head) -> list[str]:
    """The head's arguments, with `x_1, x_2` as the one vector x."""
    return list(dict.fromkeys(argument.names()[0] for argument in head.arguments))


def listed_length(head: Head) -> int | None:
    entries = [argument for argument in head.arguments if argument.type == "sub"]
    expected = [(head.arguments[0].names()[0], str(position + 1)) for position in range(len(entries))]
    repeated = len(head_names(head)) != len(head.arguments) - max(len(entries) - 1, 0)
    if repeated or [(entry.parts[0].text, entry.parts[1].text) for entry in entries] != expected:
        whole = span(head.arguments[0], head.arguments[-1])
        raise whole.refusal("the arguments must be different names, or the entries x_1, x_2, ... in order")
    return len(entries) or None


def used_as_vectors(clauses: Clauses, names: list[str]) -> set[str]:
    """Any argument with a subscript; and the first, if it stands bare in a reduction, norm or inner product."""
    found = {name for tree in clauses.trees for name in subscripted(tree)}
    for tree in walk(clauses.trees):
        reduces = tree.type == "call" and (tree.text in REDUCTIONS or tree.text == "len")
        if (reduces or tree.type in ("dot", "transpose")) and names[0] in tree.names():
            found.add(names[0])
        elif tree.type == "in" and index_range(tree.parts[1]) is None and membership(tree).vector:
            found.update(tree.parts[0].names())
    return found & set(names)


def used_as_indices(clauses: Clauses) -> set[str]:
    return {name for tree in clauses.trees for name in subscripts(tree)}


def read_signature(head: Head, clauses: Clauses, kind: Kind | None, k: int | None) -> Signature:
    is_open = kind is None
    if head.arguments:
        whole = span(head.arguments[0], head.arguments[-1])
        kind = kind or _kind_of(head)
        _rename_random_variable(head, clauses, kind)
        _gather_scalars(head, clauses, kind)
        names = head_names(head)
    else:
        whole = clauses.body
        kind = kind or head.kind(1 + ("y" in used_as_indices(clauses)))
        names = _inferred(clauses, kind)
    signature = Signature(kind, head.name or _USUAL_NAMES[kind], names, parameters=set(head.parameters))
    signature.length = listed_length(head)
    one_hot = kind in LABELLED and len(names) > 1 and read_one_hot(clauses, names)
    signature.vectors = used_as_vectors(clauses, names) | set(names[:1] if signature.length or one_hot else ())
    mentioned = {name for tree in clauses.trees for name in tree.names()}
    if head.arguments and not mentioned & set(names):
        _refuse_another_variable(signature, clauses)
    if not signature.vectors and names[0] not in mentioned and _has_several_classes(signature, clauses, k):
        signature.vectors.add(names[0])
    if kind in LABELLED:
        _take_label(signature, whole)
        if is_open and kind is Kind.LOSS and _is_of_probabilities(names[0], clauses):
            signature.kind, signature.name = Kind.SCORE, _USUAL_NAMES[Kind.SCORE]
    elif kind is Kind.PLAIN and len(names) > 1 and _is_label(names[-1], clauses):
        signature.label = names.pop()
        signature.vectors.update({names[0]} - mentioned)
    if len(names) > 1 and not (kind is Kind.PLAIN and "~" in head.name and len(names) == 2):
        _take_parameters(signature, clauses, whole)
    if signature.kind is Kind.MARGIN and signature.vectors:
        hint = f"for a loss of several scores, write L({names[0]}, y) = ..."
        raise whole.refusal(f"a margin loss takes one number, but '{names[0]}' is used as a vector", hint)
    return signature


def _has_several_classes(signature: Signature, clauses: Clauses, k: int | None) -> bool:
    """For a constant, whose formula does not show whether its argument is a vector."""
    if signature.kind is Kind.MARGIN or signature.kind in LABELLED:
        return signature.kind in LABELLED
    is_plain = signature.kind is Kind.PLAIN
    has_k = "k" not in signature.parameters and any("k" in tree.names() for tree in clauses.trees)
    is_counted = has_k and not (is_plain and "k" in clauses.body.names())
    is_summed = any(tree.matches("over", "sum", "prod") for tree in walk(clauses.trees))
    return clauses.k is not None or is_counted or is_summed or (not is_plain and (k or 2) > 2)


def _rename_random_variable(head: Head, clauses: Clauses, kind: Kind) -> None:
    """`H(X) = -sum_i(p_i*log(p_i))` is a function of the distribution p."""
    first, entries = head.arguments[0], {"p", "P"} & subscripted(clauses.body)
    if kind is Kind.ENTROPY and first.matches("NAME", "X", "Y") and first.text not in subscripted(clauses.body):
        head.arguments[0] = first.make("NAME", text=min(entries)) if entries else first


def _refuse_another_variable(signature: Signature, clauses: Clauses) -> None:
    """`phi(t) = exp(-x)` is a slip, not a constant."""
    declared = signature.parameters.union(*(condition.names() for condition in clauses.conditions))
    for tree in clauses.body.walk():
        if tree.matches("NAME", *USUAL_VARIABLES) and tree.text in set(free_letters(clauses)) - declared:
            name = signature.arguments[0]
            hint = f"did you mean {name}? For a parameter, write {signature.name}({name}; {tree.text})"
            raise tree.refusal(f"the formula uses {tree.text}, and not its argument {name}", hint)


def _take_label(signature: Signature, whole: Tree) -> None:
    names = signature.arguments
    if len(names) < 2:
        raise whole.refusal("this kind of function also takes the label", f"write L({names[0]}, y) = ...")
    if names[1] in signature.vectors and names[0] not in signature.vectors:
        names[:2] = names[1], names[0]
    if signature.vectors != {names[0]}:
        hint = f"write {names[0]}_{names[1]} for the entry at the label, or phi(t) = ... for a margin loss"
        raise whole.refusal(
            f"'{names[0]}' must be a vector with an entry for each class, and '{names[1]}' a class", hint
        )
    signature.label = names.pop(1)


def _is_of_probabilities(name: str, clauses: Clauses) -> bool:
    """`L(p, y) = -log(p_y)` is a scoring rule: it takes the logarithm, or a root, of a prediction left free."""
    positive = (
        tree.parts[0]
        for tree in clauses.body.walk()
        if tree.matches("call", "log") or (tree.type == "pow" and not tree.parts[1].text.isdigit())
    )
    is_positive = any((tree.parts[0] if tree.type == "sub" else tree).matches("NAME", name) for tree in positive)
    return is_positive and name in {*PREDICTIONS, "y"} and not any(name in tree.names() for tree in clauses.conditions)


def _is_label(name: str, clauses: Clauses) -> bool:
    return name in {"i", "j", *used_as_indices(clauses)} and not used_as_vectors(clauses, ["", name])


def _kind_of(head: Head) -> Kind:
    """`f(x, y)` is the textbook's function of two variables, and `f(u_1, u_2)` a generator."""
    names = head_names(head)
    kind = head.kind(len(names))
    numbered = len({name.rstrip("0123456789") for name in names}) == 1
    return Kind.PLAIN if kind is Kind.GENERATOR and not numbered and not set(names[1:]) <= GREEK else kind


def _gather_scalars(head: Head, clauses: Clauses, kind: Kind) -> None:
    """`H(p1, p2)` is a function of the vector p; and `g(x, y)` one of the vector x, whose second entry is y."""
    scalars = head.arguments[: -1 if kind in LABELLED else None]
    names = [argument.text for argument in scalars]
    if len(names) < 2 or not all(names) or len(set(names)) < len(names) or used_as_vectors(clauses, names):
        return
    stem = names[0].rstrip("0123456789")
    numbered = names == [f"{stem}{position + 1}" for position in range(len(names))]
    parameters = stem not in GREEK and bool(GREEK & set(names))
    if not numbered and (kind is not Kind.PLAIN or "~" in head.name or parameters or _is_label(names[-1], clauses)):
        return
    if stem not in names and any(stem in tree.names() for tree in clauses.trees):
        raise scalars[0].refusal(f"'{stem}' is both a parameter and the vector of these arguments")
    vector = scalars[0].make("NAME", text=stem)
    entries = [scalar.make("sub", vector, scalar.number(position + 1)) for position, scalar in enumerate(scalars)]
    clauses.put(dict(zip(names, entries, strict=True)))
    head.arguments[: len(entries)] = entries


def _take_parameters(signature: Signature, clauses: Clauses, whole: Tree) -> None:
    """Further arguments are parameters, if they are Greek, are no usual variables, or `where` bounds them alone."""
    first, *others = signature.arguments
    assumed = {name for tree in clauses.conditions if first not in tree.names() for name in tree.names()}
    for name in others:
        is_extra = name.lower() not in USUAL_VARIABLES and (first in USUAL_VARIABLES or signature.label or name[1:])
        is_evident = signature.kind is not Kind.PLAIN and (name in assumed or is_extra)
        if name in signature.vectors or not (name in GREEK or is_evident):
            hint = f"for a parameter, write {signature.name}({first}; {name}); for entries, {first}_1, {first}_2"
            raise whole.refusal(f"it is not clear what the argument '{name}' is", hint)
    signature.parameters.update(others)
    del signature.arguments[1:]


def free_letters(clauses: Clauses) -> list[str]:
    """The letters of the formula that could be its variable."""
    body = clauses.body
    other = subscripts(body) - subscripted(body) | {"e", "k", "pi"}
    other |= {tree.parts[0].text for tree in body.walk() if tree.type == "solves"}
    other |= {name for tree in body.walk() if tree.type == "over" for name in tree.parts[1].names()[:1]}
    return [name for name in body.names() if is_letter(name) and name not in other]


def _inferred(clauses: Clauses, kind: Kind) -> list[str]:
    """The only letter, or the only one with an index, or the only one that usually names a variable."""
    body, letters = clauses.body, free_letters(clauses)
    label = ["y"] * (kind in LABELLED)
    letters = [letter for letter in letters if letter not in label]
    letters += ["pi"] * ("pi" in subscripted(body) or (not letters and "pi" in body.names()))
    usual = [letter for letter in letters if letter in USUAL_VARIABLES]
    if "x" in usual:
        usual = [letter for letter in usual if letter not in "pq"]
    indexed = {tree.parts[0].text for tree in body.walk() if tree.type == "sub" and tree.parts[1].type == "NAME"}
    for choice in (letters, [n for n in letters if n in indexed], usual or [n for n in letters if n not in GREEK]):
        if len(choice) == 1:
            return [choice[0], *label]
    if not letters:
        longer = [name for name in body.names() if not is_letter(name) and name != "oo"]
        return [longer[0] if len(longer) == 1 and longer[0].isalpha() and "." in body.place.source else "x", *label]
    raise body.refusal(f"the variable could be any of {', '.join(letters)}", f"add a head: g({letters[0]}) = ...")
