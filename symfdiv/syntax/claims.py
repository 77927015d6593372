"""A claimed formula for a result, read in the result's own variables."""

from dataclasses import replace

from sympy import Basic, Expr, Integer, Symbol, expand_mul, signsimp

from symfdiv.model.conditions import And, Equal, Unequal, conjuncts
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import BadInput
from symfdiv.model.nodes import Entry, Given, K
from symfdiv.model.terms import coordinates, substitute, write_out
from symfdiv.syntax.building.assembly import Sizes, assemble
from symfdiv.syntax.building.sizes import whole_number
from symfdiv.syntax.definitions import read_text
from symfdiv.syntax.statements.clauses import Clauses
from symfdiv.syntax.statements.head import Head
from symfdiv.syntax.statements.one_hot import read_one_hot
from symfdiv.syntax.statements.signature import Signature, free_letters, head_names, listed_length, used_as_vectors
from symfdiv.syntax.statements.weights import list_weights
from symfdiv.syntax.tree import within_nesting


def read_claim(text: str, like: Definition, classes: Expr | None = None) -> Definition:
    """The claim, with the arguments, label, sizes, kind and assumptions of `like`. It may add assumptions.

    `classes` is the input's k, which a plain result does not state: a generator's conjugate has k - 1 entries.
    """
    with within_nesting():
        head, clauses = read_text(text, frozenset(_variables(like)))
        signature = _signature(head, clauses, like)
        sizes = _sizes(signature, clauses, like, classes)
        if sizes.length is not None and sizes.length.is_Integer:
            list_weights(clauses, signature.variables, int(sizes.length))
        claim = assemble(signature, clauses, sizes).given(_weights(like))
    own = {Symbol(name) for name in signature.variables}
    for parameter in claim.parameters:
        if parameter not in {*like.parameters, *own, *(like.size.free_symbols if like.size else ())}:
            claim = _without(parameter, claim, set(like.parameters))
    vector, values = _correspondence(signature, like)
    if (
        not vector
        and claim.variable not in values
        and claim.variable in claim.body.free_symbols | claim.domain.free_symbols
    ):
        raise BadInput(f"the claim uses '{claim.variable}' as a number, but it stands for a vector")

    def put(term: Basic) -> Basic:
        if vector:
            term = write_out(term, {claim.variable: tuple(Symbol(f"#{n}") for n in range(len(vector)))})
        return substitute(term, {**values, **{Symbol(f"#{n}"): entry for n, entry in enumerate(vector)}})

    return replace(
        like,
        name=head.name or like.name,
        body=put(claim.body),
        domain=put(claim.domain),
        real=put(claim.real),
        assumptions=And(like.assumptions, claim.assumptions),
        limit=claim.limit,
        least_size=max(like.least_size, claim.least_size),
    )


def _without(parameter: Symbol, claim: Definition, known: set[Symbol]) -> Definition:
    """A parameter of the claim's own must follow from the known ones, as q does from 1/p + 1/q = 1."""
    for equation in (part for part in conjuncts(claim.assumptions) if isinstance(part, Equal)):
        above = (equation.lhs - equation.rhs).as_numer_denom()[0]
        rest, moving = expand_mul(above).as_independent(parameter, as_Add=True)
        weight = expand_mul(moving / parameter)
        if weight and (weight.free_symbols | rest.free_symbols) <= known:
            others = (part for part in conjuncts(claim.assumptions) if part != equation)
            solved = replace(claim, assumptions=And(*others), real=And(claim.real, Unequal(weight, 0)))
            return solved.given({parameter: signsimp(-rest / weight)})
    raise BadInput(f"the claim uses '{parameter}', which is no variable or parameter of the result")


def _weights(like: Definition) -> dict[Basic, Basic]:
    """The entries w_1, w_2, ... of the result's given vectors, which a claim need not list again."""
    values: dict[Basic, Basic] = {}
    for name, data in (entry.args[:2] for entry in like.body.atoms(Given) if len(entry.args) == 3):
        values.update(zip(coordinates(name, len(data)), data, strict=True))
    return {symbol: value for symbol, value in values.items() if symbol not in like.parameters}


def _variables(like: Definition) -> list[str]:
    return [argument.symbol.name for argument in like.arguments] + ([like.label.name] if like.label else [])


def _signature(head: Head, clauses: Clauses, like: Definition) -> Signature:
    parameters = {parameter.name for parameter in like.parameters}
    names, wanted = head_names(head), _variables(like)
    if not names:
        letters = [letter for letter in free_letters(clauses) if letter not in parameters]
        names = letters if len(letters) == len(wanted) == 1 else list(wanted)
    spread = like.size is not None and like.size.is_Integer and len(names) == len(wanted) + like.size - 1
    if len(names) != len(wanted) and not spread:
        message = f"the claim has {len(names)} argument{'s' * (len(names) > 1)}, and the result has {len(wanted)}"
        raise BadInput(message, hint=f"write {like.name}({', '.join(wanted)}) = ...")
    one_hot = like.label is not None and len(names) == 2 and read_one_hot(clauses, names)
    label = names.pop() if like.label else None
    signature = Signature(Kind.PLAIN, head.name, names, label=label, parameters=parameters)
    signature.length = listed_length(head)
    signature.vectors = used_as_vectors(clauses, names) | set(names[:1] if signature.length or one_hot else ())
    return signature


def _sizes(signature: Signature, clauses: Clauses, like: Definition, classes: Expr | None) -> Sizes:
    length = like.size
    k = like.classes or (length and (K if length.has(K) else classes or length))
    if length is None and signature.vectors:
        length = Integer(2 if like.arguments[0].probability else 1)
    stated = whole_number(clauses.k) if clauses.k is not None and k is not None else None
    if like.classes is None and stated is not None and stated == length:
        k = length
    if stated not in (None, k) or signature.length not in (None, length):
        hint = "set k for the result with -k" if k is not None and not k.is_Integer else None
        raise BadInput(f"the claim is for another size than the result, whose vector has {length} entries", hint=hint)
    return Sizes(k if k is not None else length, length)


def _correspondence(signature: Signature, like: Definition) -> tuple[tuple[Expr, ...], dict[Basic, Basic]]:
    """The entries for the claim's vector, where the result has a scalar; and what the claim's other names stand for."""
    own = [Symbol(name) for name in signature.arguments]
    values = {Symbol(signature.label): like.label} if signature.label else {}
    first, *others = like.arguments
    values.update(zip(reversed(own), (argument.symbol for argument in reversed(others)), strict=False))
    leading, is_vector = own[: len(own) - len(others)], signature.arguments[0] in signature.vectors
    if signature.vectors - {signature.arguments[0]} or (is_vector and len(leading) > 1):
        raise BadInput("the claim uses a number as a vector")
    if first.size is None and is_vector:
        return (first.symbol, 1 - first.symbol) if first.probability else (first.symbol,), values
    if first.size is None or is_vector:
        return (), {**values, leading[0]: first.symbol}
    binary = first.probability and first.size == 2
    if len(leading) == first.size or binary:
        return (), {**values, **{name: Entry(first.symbol, n + 1) for n, name in enumerate(leading)}}
    return (), values
