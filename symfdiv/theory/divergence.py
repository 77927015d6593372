"""The generator that an entropy induces for a prior w: f(u) = H(w) - H~(w_1 u_1, ..., w_{k-1} u_{k-1}, w_k)."""

from dataclasses import replace

from symfdiv.model.definition import Definition
from symfdiv.model.errors import BadInput, Undecided
from symfdiv.model.nodes import K
from symfdiv.model.result import Form, Point, Result
from symfdiv.model.sentence import say
from symfdiv.theory.binary import maps
from symfdiv.theory.binary.scalars import is_binary
from symfdiv.theory.inputs import verb
from symfdiv.theory.priors import with_prior
from symfdiv.theory.reading import require_kind

_LISTED = 6
"""A uniform prior is written out for up to this many classes."""


@verb
def divergence(definition: Definition, prior: Point | None = None, joint: bool = False) -> Result:
    require_kind(definition, "divergence")
    if joint and prior is not None:
        raise BadInput("give either --prior or --joint: the joint measures include the prior")
    if prior is not None:
        definition, prior = with_prior(definition, prior)
    k = definition.classes or K
    weights = None if joint else prior or ((1 / k,) * int(k) if k.is_Integer and k <= _LISTED else None)
    if joint:
        convention = say("The generator is that of the joint measures.")
    else:
        convention = say("The prior is {}.", weights) if weights else say("The prior is uniform.")
    result = None
    if is_binary(definition):
        try:
            result = maps.divergence(definition, weights)
        except Undecided:
            if definition.size is None:
                raise
    if result is None:
        from symfdiv.theory.multiclass import chaining, entropy, generators

        found = entropy.entropy_of(definition, joint)
        if k == 2 and found.formula and found.formula.form is Form.CLOSED:
            result = chaining.continued(found, maps.divergence(found.formula.shown, weights))
        else:
            result = generators.generator_of(found, prior, joint)
    return replace(result, notes=tuple(dict.fromkeys((convention, *result.notes))))
