"""The generator that an entropy induces for a prior w: f(u) = H(w) - H~(w_1 u_1, ..., w_{k-1} u_{k-1}, w_k)."""

from dataclasses import replace

from sympy import S

from symfdiv.model.definition import Definition
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.result import Point, Result
from symfdiv.model.sentence import say
from symfdiv.theory.binary import maps
from symfdiv.theory.binary.scalars import is_binary
from symfdiv.theory.inputs import verb
from symfdiv.theory.priors import with_prior
from symfdiv.theory.reading import require_kind


@verb
def divergence(definition: Definition, prior: Point | None = None, joint: bool = False) -> Result:
    require_kind(definition, "divergence")
    if joint and prior is not None:
        raise BadInput("give either --prior or --joint: the joint measures include the prior")
    if prior is not None:
        definition, prior = with_prior(definition, prior)
    if not is_binary(definition):
        raise Undecided("no rule for three or more classes applies")
    weights = None if joint else prior or (S.Half, S.Half)
    result = maps.divergence(definition, weights)
    convention = say("The generator is that of the joint measures.") if joint else say("The prior is {}.", weights)
    return replace(result, notes=tuple(dict.fromkeys((convention, *result.notes))))
