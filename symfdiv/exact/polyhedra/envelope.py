"""The lower envelope y -> inf <(y, 1), v> over the points v of a polyhedron that an oracle describes.

Planes found so far bound the envelope from above. At each vertex and extreme direction of the region under them, the
oracle either confirms the value or gives a lower plane, or a wall beyond which the infimum is -oo. When all are
confirmed, concavity proves equality. A symmetric envelope is found on one chamber only, such as y_1 >= ... >= y_n.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import islice

from flint import fmpq

from symfdiv.exact.polyhedra.forms import Form, Generator, Oracle, added, dot, hull_oracle, primitive, scaled, unit
from symfdiv.exact.polyhedra.polyhedron import Polyhedron
from symfdiv.model.errors import Undecided

MAX_PLANES = 3000


class Symmetry(Enum):
    NONE = auto()
    PERMUTATIONS = auto()
    SIGNED = auto()
    """Permutations of the coordinates, and changes of their signs."""

    def chamber(self, size: int) -> list[Form]:
        """Forms that are >= 0 on a region which holds one image of each point."""
        if self is Symmetry.NONE:
            return []
        order = [added(unit(index, size + 1), unit(index + 1, size + 1), -1) for index in range(size - 1)]
        return [*order, unit(size - 1, size + 1)] if self is Symmetry.SIGNED else order

    def folded(self, form: Form) -> Form:
        """The image of the form that is least on the chamber (the rearrangement inequality)."""
        if self is Symmetry.NONE:
            return form
        return (*sorted(-abs(entry) if self is Symmetry.SIGNED else entry for entry in form[:-1]), form[-1])

    def moved(self, form: Form) -> list[Form]:
        """The form under each of a few maps that generate the group."""
        if self is Symmetry.NONE:
            return []
        first, second, *rest, constant = form
        images = [(second, first, *rest, constant), (second, *rest, first, constant)]
        return [*images, (-first, second, *rest, constant)] if self is Symmetry.SIGNED else images

    def orbits(self, forms: Iterable[Form]) -> Iterator[Form]:
        """Every image of the forms, once."""
        queue = list(dict.fromkeys(forms))
        seen = set(queue)
        for form in queue:
            yield form
            for image in self.moved(form):
                if image not in seen:
                    seen.add(image)
                    queue.append(image)


@dataclass(frozen=True)
class Envelope:
    """The least of the planes where every wall is >= 0, and -oo elsewhere; read at the point's image in the chamber.

    No plane is redundant. Without planes the function is +oo, unless the wall -1 makes it -oo everywhere.
    """

    size: int
    planes: tuple[Form, ...]
    walls: tuple[Form, ...] = ()
    ambient: tuple[Form, ...] = ()
    """Forms that are >= 0 on the set where the function is asked for."""
    symmetry: Symmetry = Symmetry.NONE

    @staticmethod
    def nowhere(size: int, ambient: tuple[Form, ...]) -> "Envelope":
        return Envelope(size, (), (scaled(unit(size, size + 1), -1),), ambient)

    @property
    def sides(self) -> tuple[Form, ...]:
        return *self.symmetry.chamber(self.size), *self.ambient, *self.walls

    @property
    def domain(self) -> Polyhedron:
        """Where the function is above -oo, within the chamber."""
        return Polyhedron.of(self.size, self.sides)

    @property
    def generators(self) -> list[Generator]:
        return [*map(Generator, self.planes), *(Generator(wall, True) for wall in self.walls)]

    @property
    def hypograph(self) -> Polyhedron:
        """The points (y, z) of the chamber with z at most the function."""
        bounds = [*(Generator(side, True) for side in self.sides), *map(Generator, self.planes)]
        return Polyhedron.of(self.size + 1, map(lifted, bounds))

    def unfolded(self) -> "Envelope":
        """The same function, with every image of each plane and wall."""
        planes, walls = (
            tuple(islice(self.symmetry.orbits(part), MAX_PLANES + 1)) for part in (self.planes, self.walls)
        )
        _check_count(len(planes) + len(walls))
        return Envelope(self.size, planes, walls, self.ambient)


def lifted(generator: Generator) -> Form:
    """The form in (y, z) that says z <= plane(y), or wall(y) >= 0."""
    return (*generator.vector[:-1], 0 if generator.is_ray else -1, generator.vector[-1])


def lower_envelope(lowest: Oracle, size: int, ambient: tuple[Form, ...], symmetry: Symmetry) -> Envelope:
    """The envelope, under the largest symmetry that it has. The oracle's set must have the symmetry that is given."""
    envelope, hypograph = _refine(lowest, size, ambient, symmetry)
    if hypograph.is_empty:
        return Envelope.nowhere(size, ambient)
    if symmetry is Symmetry.NONE and size > 1:
        for group in (Symmetry.SIGNED, Symmetry.PERMUTATIONS):
            members = [*envelope.generators, *(Generator(side, True) for side in ambient)]
            images = (Generator(image, is_ray) for vector, is_ray in members for image in group.moved(vector))
            if not any(hypograph.signs(lifted(image))[0] for image in images):
                envelope, _ = _refine(hull_oracle(envelope.generators), size, ambient, group)
                break
    domain = envelope.domain
    if any(not domain.signs(side)[1] for side in envelope.symmetry.chamber(size)):
        # Equalities such as y_(1) = y_(2) read better without the sorting.
        envelope, _ = _refine(hull_oracle(envelope.unfolded().generators), size, ambient, Symmetry.NONE)
    return envelope


def _refine(lowest: Oracle, size: int, ambient: tuple[Form, ...], symmetry: Symmetry) -> tuple[Envelope, Polyhedron]:
    hypograph = Envelope(size, (), (), ambient, symmetry).hypograph
    found: dict[int, Generator] = {}
    confirmed: set[Form] = set()
    while not hypograph.is_empty:
        corner = next((vector for vector in hypograph.generators if vector not in confirmed), None)
        if corner is None:
            break
        vector, is_ray = lowest((*corner[:-2], corner[-1]))
        generator = Generator(symmetry.folded(tuple(map(fmpq, primitive(vector))) if is_ray else vector), is_ray)
        if dot(lifted(generator), corner) >= 0:
            confirmed.add(corner)
            continue
        found[len(hypograph.rows)] = generator
        _check_count(len(found))
        hypograph = hypograph.cut(lifted(generator))
    kept = sorted(found[index] for index in hypograph.facets() if index in found)
    planes = tuple(vector for vector, is_ray in kept if not is_ray)
    walls = tuple(vector for vector, is_ray in kept if is_ray)
    return Envelope(size, planes, walls, ambient, symmetry), hypograph


def _check_count(count: int) -> None:
    if count > MAX_PLANES:
        raise Undecided(f"the piecewise-linear function has more than {MAX_PLANES} pieces")
