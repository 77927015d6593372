"""What a definition means, where that takes mathematics: its kind, a parameter's limit, its domain, its convexity."""

from collections.abc import Callable
from dataclasses import replace

from sympy import Expr, S

from symfdiv.convex import convexity
from symfdiv.convex.profile import Profile
from symfdiv.convex.reading import ambient, profile_of
from symfdiv.convex.writing import domain_of
from symfdiv.exact import signs
from symfdiv.exact.cells import Cell
from symfdiv.exact.region import Split, is_infinite
from symfdiv.exact.tidying import tidy
from symfdiv.model.conditions import TRUE, And, Equal
from symfdiv.model.definition import Definition, Kind
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.nodes import K
from symfdiv.model.result import Form, Result, Step
from symfdiv.model.sentence import Sentence, say
from symfdiv.model.status import Status
from symfdiv.theory.derivation import Trace, analyse

_RANGE = "give the parameters' range after `where`"
_HEADS = "H(p) (entropy), L(a, y) (loss), phi(t) (margin loss), S(q, y) (scoring rule) or f(u) (generator)"


def textbook(definition: Definition) -> Definition:
    """In the calculus verbs f(u) is a generator. With another argument, f is plain unless that would matter."""
    if definition.kind is not Kind.GENERATOR or definition.variable.name == "u" or definition.size is not None:
        return definition
    plain = replace(definition, kind=Kind.PLAIN, classes=None)
    if definition.domain != TRUE or definition.variable.name == "x":
        return plain

    def reaches_below_zero(cell: Cell, trace: Trace) -> bool:
        profile = profile_of(plain, cell)
        first = next(n for n, piece in enumerate((*profile.pieces, S.Zero)) if not is_infinite(piece))
        return first == 0 or signs.sign(profile.knots[min(first, len(profile.knots)) - 1], cell.region) < 0

    if any(leaf.outcome for leaf in analyse((plain,), reaches_below_zero).cases):
        x = definition.variable
        template = "{}({}) has two readings: a generator on {} >= 0, or a plain function of every {}"
        hint = "write f(u) for a generator and f(x) for a plain function, or give the domain after `where`"
        raise BadInput(say(template, definition.name, x, x, x), hint=hint)
    return plain


def require_kind(definition: Definition, verb: str) -> None:
    if definition.kind is Kind.PLAIN:
        raise BadInput(
            say("`{}` needs to know what kind of object {} is", verb, definition.name),
            hint=f"write the head as {_HEADS}; or use --as",
        )


def read(definition: Definition, cell: Cell, trace: Trace) -> Profile:
    """The profile of an input in one variable. Its natural domain is recorded for the echo."""
    profile = profile_of(definition, cell)
    domain = domain_of(profile, ambient(definition))
    if domain is not None:
        trace.domains[definition] = domain
    return profile


def read_convex(definition: Definition, cell: Cell, trace: Trace) -> Profile:
    """The same for an input that must be convex; or concave, if it is an entropy."""
    profile, concave = read(definition, cell, trace), definition.kind is Kind.ENTROPY
    require_convex(profile, definition.name, trace, concave)
    return profile


def require_convex(profile: Profile, name: str, trace: Trace, concave: bool = False, hint: str | None = None) -> None:
    word, sense = ("concave", -1) if concave else ("convex", 1)
    try:
        bulge = convexity.bulge(-profile if concave else profile)
    except Split:
        raise
    except Undecided as blocked:
        sentence = say("{} is {} at all sampled points, but there is no proof: {}.", name, word, blocked.reason)
        trace.steps.append(Step("convexity", sentence, Status.NUMERICAL))
        trace.notes.append(sentence)
        return
    if bulge is not None:
        values = [tidy(sense * value, profile.region) for value in bulge.values]
        template = (
            "{} is not {}{}: at {} = {}, {} and {} its values are {}, {} and {}, and the middle one is {} the chord"
        )
        side = "below" if concave else "above"
        message = say(template, name, word, at_setting(bulge.setting), profile.x, *bulge.points, *values, side)
        raise BadInput(message, hint=hint or (_RANGE if bulge.setting else None))
    template = "The domain of {} is an interval, on which it is continuous and its slope never {}. So it is {}."
    trace.step("convexity", template, name, "rises" if concave else "falls", word)


def at_setting(setting: tuple[tuple[Expr, Expr], ...]) -> Sentence:
    return say(" for {}", And(*(Equal(*pair) for pair in setting))) if setting else say("")


def refusal_on(cell: Cell, fault: str | Sentence) -> BadInput:
    """The fault may be that of some values of the parameters only, so it names one."""
    if not (setting := cell.setting(sorted(cell.sample(), key=str))):
        return BadInput(fault)
    return BadInput(say("{};{}, at least", Sentence.of(fault), at_setting(setting)), hint=_RANGE)


def through_entropy(loss: Definition, derive: Callable[[Definition], Result], blocked: Undecided) -> Result:
    """For a loss of two scores that is out of the one-variable engine's reach: go on from its entropy in sums."""
    from symfdiv.theory.multiclass import chaining, entropy

    found = entropy.entropy_of(loss) if loss.size is not None and loss.label is not None else None
    if found is None or found.formula is None or found.formula.form is not Form.CLOSED:
        raise blocked
    return chaining.continued(found, derive(found.formula.shown))


def two_classes(definition: Definition, what: str) -> Definition:
    """The definition at k = 2, which is all that `what` is about."""
    if definition.classes == K and definition.least_size <= 2:
        return definition.with_size(2)
    if definition.classes != 2:
        raise BadInput(say("{} is for two classes, but {} has {}", what, definition.name, definition.classes))
    return definition
