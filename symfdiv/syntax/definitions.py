"""A definition, from its text."""

from sympy import Symbol

from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import BadInput
from symfdiv.model.terms import fresh
from symfdiv.syntax.building.assembly import assemble
from symfdiv.syntax.building.binary import read_binary
from symfdiv.syntax.building.sizes import whole_number
from symfdiv.syntax.parsing.parser import tokenize
from symfdiv.syntax.parsing.scripts import subscripts
from symfdiv.syntax.parsing.sets import below_zero
from symfdiv.syntax.statements.clauses import Clauses, read_clauses
from symfdiv.syntax.statements.head import Head, split_head
from symfdiv.syntax.statements.signature import Signature, free_letters, head_names, read_signature
from symfdiv.syntax.statements.weights import list_weights
from symfdiv.syntax.tree import Tree, within_nesting
from symfdiv.syntax.vocabulary import GREEK, PREDICTIONS


def read_definition(text: str, *, k: int | None = None, kind: Kind | None = None, textbook: bool = False) -> Definition:
    """`k` is the number of classes, and `kind` overrides the head. With `textbook`, `f(x)` is a plain function."""
    with within_nesting():
        head, clauses = read_text(text)
        if textbook and kind is None and head.kind(1) is Kind.GENERATOR and head_names(head) == ["x"]:
            kind = Kind.PLAIN
        if not head.arguments and head.kind(2) is Kind.LOSS:
            head.arguments = _prediction_and_label(clauses)
        if (binary := read_binary(head, clauses, kind, k)) is not None:
            return binary
        if not head.arguments:  # only now can `where x_1 = 0` be told from the value of a parameter
            head, clauses = read_text(text, frozenset(read_signature(head, clauses, kind, k).variables))
        signature = read_signature(head, clauses, kind, k)
        name = signature.arguments[0]
        if signature.kind is not Kind.ENTROPY:
            clauses.lift_indicators()
        if signature.kind is Kind.GENERATOR and (wide := below_zero(clauses.conditions, name)) is not None:
            if not textbook or kind is not None or name == "u":
                message = f"a generator is defined for {name} >= 0, but this domain reaches below 0"
                raise wide.refusal(message, f"for a plain function, write f(x) or use --as plain; else {name} >= 0")
            signature.kind = Kind.PLAIN
        if signature.vectors:
            list_weights(clauses, signature.variables, _known_length(signature, clauses, k))
        return assemble(signature, clauses, k)


def read_text(text: str, variables: frozenset[str] = frozenset()) -> tuple[Head, Clauses]:
    """`variables` stand in for the arguments if the text has no head."""
    tokens = tokenize(text)
    if not tokens:
        raise BadInput("the definition is empty", hint='write for example "H(p) = -sum_i(p_i*log(p_i))"')
    head, items = split_head(tokens)
    items += _stated_length(head, items[0])
    if len(head.arguments) == 1 and head.parameters[:1] == ["y"] and "y" in subscripts(items[0]):  # L(theta; y)
        head.arguments.append(head.arguments[0].make("NAME", text=head.parameters.pop(0)))
    items = _with_label_apart(head, _without_gloss(head, items))
    return head, read_clauses(items, head.assignments, set(head_names(head) or variables))


def _known_length(signature: Signature, clauses: Clauses, k: int | None) -> int | None:
    """Of the vector argument, if the head, `-k` or `where k = ...` fixes it."""
    classes = k or (whole_number(clauses.k) if clauses.k else None)
    return signature.length or (classes and classes - (signature.kind is Kind.GENERATOR))


def _stated_length(head: Head, formula: Tree) -> list[Tree]:
    """`H(p_1, ..., p_n)` says that p is in R^n. For a generator that is news only if it fixes or names the length."""
    length, is_generator = head.length, head.kind(1) is Kind.GENERATOR
    if length is None or (is_generator and not length.text.isdigit() and length.text not in formula.names()):
        return []
    reals = length.make("NAME", text="R")
    entries = length.make("side", reals, text="+") if is_generator else reals
    return [length.make("in", head.arguments[0], length.make("pow", entries, length))]


def _prediction_and_label(clauses: Clauses) -> list[Tree]:
    """The two arguments of `L = max(0, 1 - y*f)`; none if the formula is not of that form."""
    names = sorted({*free_letters(clauses), *PREDICTIONS.intersection(clauses.body.names())} - GREEK)
    return [clauses.body.make("NAME", text=name) for name in names] if len(names) == 2 and "y" in names else []


def _with_label_apart(head: Head, items: list[Tree]) -> list[Tree]:
    """A label that is called k gets another letter, since k is the number of classes."""
    is_index = any(tree.type == "sub" and tree.parts[-1].matches("NAME", "k") for tree in items[0].walk())
    if "k" not in [argument.text for argument in head.arguments[:2]] or not is_index:
        return items
    taken = {name for tree in (*head.arguments, *items) for name in tree.names()}
    label = {"k": items[0].make("NAME", text=fresh("y c m l", map(Symbol, taken)).name)}
    head.arguments = [argument.replaced(label) for argument in head.arguments]
    return [item.replaced(label) for item in items]


def _without_gloss(head: Head, items: list[Tree]) -> list[Tree]:
    """`where t = y*f(x)` and `where u = p/q` only say what the argument stands for."""
    marks = {Kind.MARGIN: {"y"}, Kind.GENERATOR: {"p", "q"}}.get(head.kind(len(head.arguments)))
    for at, item in enumerate(items if marks and len(head.arguments) == 1 else ()):
        if at > 1 and item.matches("compare", "=") and item.parts[0].matches("NAME", head.arguments[0].text):
            names = set(item.parts[1].names())
            is_apart = not any(names & set(other.names()) for other in items if other is not item)
            if marks and marks <= names and len(names) > 1 and is_apart:
                return items[: at - 1] + items[at + 1 :]
    return items
