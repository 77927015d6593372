"""The verbs as functions. Each takes a catalog name, a definition, a SymPy wrapper or an earlier result."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict, Unpack, overload

from symfdiv.api import worker
from symfdiv.api.arguments import matrix_text, shares_text
from symfdiv.api.given import Given
from symfdiv.api.request import DEFAULT_TIMEOUT, Held, Operand, Request
from symfdiv.api.result import Result
from symfdiv.model.errors import Undecided
from symfdiv.model.status import Status
from symfdiv.render.markup import Format, undecided

if TYPE_CHECKING:
    from symfdiv.api.measuring.results import Divergence

Input = str | Given | Result
Prior = str | Sequence[Any] | None


class Options(TypedDict, total=False):
    """The keywords that every verb takes."""

    k: int | None
    """The number of classes; symbolic if left out."""
    kind: str | None
    """Read the input as this kind, whatever its head."""
    names: str | Mapping[str, str] | None
    """New names for symbols, as in `{"a": "theta", "k": "K"}`."""
    timeout: float
    """Seconds after which the answer is undecided; 30 by default."""


class FormulaOptions(Options, total=False):
    """The keywords of a verb that gives a formula."""

    check: Input | None
    """A claimed formula. The status then says whether it is the result."""


def operand(value: Input) -> Operand:
    if isinstance(value, Result):
        return value._require_formula()
    if not isinstance(value, str | Given):
        wrappers = "wrap a SymPy expression as in symfdiv.Entropy(expr, p) or symfdiv.Function(expr, x)"
        raise TypeError(f"expected text or a result, not {type(value).__name__}; {wrappers}")
    return value


def _ask(
    verb: str, inputs: Sequence[Input], options: Mapping[str, Any], allowed: Any = FormulaOptions, **own: Any
) -> Result:
    if unknown := options.keys() - allowed.__optional_keys__:
        raise TypeError(f"{verb}() got an unexpected keyword argument '{min(unknown)}'")
    shared = {name: value for name, value in options.items() if value is not None}
    timeout = shared.pop("timeout", DEFAULT_TIMEOUT)
    if isinstance(shared.get("names"), Mapping):
        shared["names"] = ",".join(f"{old}={new}" for old, new in shared["names"].items()) or None
    for group, name, convert in ((shared, "check", operand), (own, "g", operand), (own, "prior", shares_text)):
        if group.get(name) is not None:
            group[name] = convert(group[name])
    request = Request(verb, list(map(operand, inputs)), own, **shared)
    try:
        held = worker.run("hold", request, timeout=timeout)
    except Undecided as blocked:
        reason = str(blocked.reason)
        held = Held(Status.UNDECIDED, {format: undecided(reason, format) for format in Format}, reason)
    symbols: dict[str, Any] = {}
    for value, vector in zip(inputs, held.vectors, strict=False):
        if not isinstance(value, str):
            symbols |= value._symbols if isinstance(value, Result) else value.symbols(vector)
    return Result(held, timeout, symbols)


def conjugate(definition: Input, **options: Unpack[FormulaOptions]) -> Result:
    """g*(y) = sup_x <x, y> - g(x), with its domain."""
    return _ask("conjugate", [definition], options)


def derivative(definition: Input, *, inverse: bool = False, **options: Unpack[FormulaOptions]) -> Result:
    """The derivative; with `inverse`, the maximiser in the conjugate."""
    return _ask("derivative", [definition], options, inverse=inverse)


def perspective(definition: Input, **options: Unpack[FormulaOptions]) -> Result:
    """s*g(x/s), closed at s = 0."""
    return _ask("perspective", [definition], options)


def entropy(definition: Input, *, joint: bool = False, **options: Unpack[FormulaOptions]) -> Result:
    """H(p) = inf_a sum_y p_y L(a, y). With `joint`, a generator is one of the joint measures."""
    return _ask("entropy", [definition], options, joint=joint)


def loss(definition: Input, *, shift: bool = False, **options: Unpack[FormulaOptions]) -> Result:
    """L(a, y) = (-H)*(a) - a_y, the convex loss of the entropy H. `shift` subtracts H(e_y)."""
    return _ask("loss", [definition], options, shift=shift)


def predict(definition: Input, **options: Unpack[FormulaOptions]) -> Result:
    """The p that attains the supremum of <p, a> + H(p)."""
    return _ask("predict", [definition], options)


def score(definition: Input, **options: Unpack[FormulaOptions]) -> Result:
    """S(q, y) = H(q) + <grad H(q), e_y - q>, the proper scoring rule of the entropy H."""
    return _ask("score", [definition], options)


def link(definition: Input, **options: Unpack[FormulaOptions]) -> Result:
    """The score with the least risk at the class probabilities p."""
    return _ask("link", [definition], options)


@overload
def divergence(
    definition: Input, *, prior: Prior = None, joint: bool = False, **options: Unpack[FormulaOptions]
) -> Result: ...
@overload
def divergence(
    definition: Input, *, between: Any, prior: Prior = None, joint: bool = False, **options: Any
) -> "Divergence": ...
def divergence(
    definition: Input, *, between: Any = None, prior: Prior = None, joint: bool = False, **options: Any
) -> "Result | Divergence":
    """The generator of the induced f-divergence, for a `prior` (uniform by default) or for the `joint` measures.

    With `between`, its value for those lists of probabilities or densities, or for a data frame's columns.
    """
    if between is None:
        return _ask("divergence", [definition], options, prior=prior, joint=joint)
    from symfdiv.api.measuring.verbs import divergence_between

    return divergence_between(definition, between, prior=prior, joint=joint, **options)


def margin(definition: Input, *, g: Input | None = None, **options: Unpack[FormulaOptions]) -> Result:
    """A convex margin loss that induces the definition. `g` is increasing and convex, with g(ustar) = ustar."""
    return _ask("margin", [definition], options, g=g)


def regret(definition: Input, **options: Unpack[FormulaOptions]) -> Result:
    """The psi-transform of a margin loss: psi(zero-one regret) <= its regret."""
    return _ask("regret", [definition], options)


def equiv(
    first: Input, second: Input, *, prior: Prior = None, save_witness: Any = None, **options: Unpack[Options]
) -> Result:
    """Is first = c*second + <a, .> + b with c > 0? The result has the `relation`, or a `witness`.

    If that is an experiment, it is written to the file `save_witness` as a table.
    """
    result = _ask("equiv", [first, second], options, Options, prior=prior)
    if save_witness is not None and hasattr(result.witness, "conditionals"):
        result.save_witness(save_witness)
    return result


def calibrated(
    definition: Input, *, costs: str | Iterable[Iterable[Any]] | None = None, **options: Unpack[Options]
) -> Result:
    """Is deciding by the largest score calibrated? `costs` has a row for each label, and is zero-one by default."""
    return _ask("calibrated", [definition], options, Options, costs=matrix_text(costs))


def proper(definition: Input, **options: Unpack[Options]) -> Result:
    """Is the truth a best prediction under this scoring rule? The verdict says whether it is the only one."""
    return _ask("proper", [definition], options, Options)


def bound(first: Input, second: Input, **options: Unpack[Options]) -> Result:
    """The least c with D_first <= c*D_second for all distributions, as `bound`; or a `witness` that none is."""
    return _ask("bound", [first, second], options, Options)


def identify(definition: Input, *others: Input, **options: Unpack[Options]) -> Result:
    """The equivalent catalog entries, as `matches`; and the inputs' equivalence classes, as `groups`."""
    return _ask("identify", [definition, *others], options, Options)
