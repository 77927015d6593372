"""A random formula, printed in each spelling, has the value and the domain that direct computation gives it."""

from random import Random

import pytest
from syntax.evaluation import value
from syntax.formulas import SPELLINGS, Plain, compute, formula

from symfdiv.catalog import entries, resolve
from symfdiv.model.errors import BadInput
from symfdiv.render.latex import definition_latex
from symfdiv.render.text import definition_text
from symfdiv.syntax import read_definition


def samples(seed, count):
    """Formulas with points at which they are moderate, and their values there; None where they are not real."""
    random = Random(seed)
    while count:
        vector = count % 2 == 0
        tree = formula(random, 3, ("x_1", "alpha"), True) if vector else formula(random, 3)
        points = []
        for _ in range(4):
            x = [random.uniform(-2, 3) for _ in range(3)] if vector else random.uniform(-2, 3)
            at = {"x": x, "x_1": x[0] if vector else x, "alpha": random.uniform(0.2, 2)}
            try:
                points.append((at, compute(tree, at)))
            except ValueError:
                points.append((at, None))
            except (ZeroDivisionError, OverflowError):
                break
        values = [abs(expected) for _, expected in points if expected is not None]
        if len(points) == 4 and values and max(values) < 1e6 and (not vector or "x_" in str(tree)):
            count -= 1
            yield tree, points


def read(text, points):
    """None for a formula with a constant part such as log(0), in a case that no point has reached."""
    try:
        return read_definition(text, k=3 if isinstance(points[0][0]["x"], list) else None)
    except BadInput as error:
        if "not a real number" not in str(error):
            raise
        return None


def agreements(text, points, domain_too=True):
    definition = read(text, points)
    checked = [(at, expected) for at, expected in points if definition and (domain_too or expected is not None)]
    for at, expected in checked:
        close = None if expected is None else pytest.approx(expected, rel=1e-7, abs=1e-9)
        assert value(definition, at["x"], alpha=at["alpha"]) == close, text
    return len(checked)


@pytest.mark.parametrize("spelling", SPELLINGS, ids=lambda spelling: type(spelling).__name__)
def test_each_spelling(spelling):
    assert sum(agreements(f"g(x) = {spelling.text(tree)}", points) for tree, points in samples(1, 120)) > 440


@pytest.mark.parametrize("printer", [definition_text, definition_latex])
def test_our_own_output(printer):
    count = 0
    for tree, points in samples(2, 120):
        definition = read(f"g(x) = {Plain().text(tree)}", points)
        if definition is not None and definition.body.has(definition.variable):
            count += agreements(printer(definition), points, domain_too=False)
    assert count > 300


@pytest.mark.parametrize("printer", [definition_text, definition_latex])
@pytest.mark.parametrize("name", entries.names())
def test_the_catalog_as_printed(printer, name):
    definition = resolve(name, multiclass=True)
    back = read_definition(printer(definition))
    point = 0.3 if definition.size is None else (0.5, 0.2, 0.3)
    parameters = {parameter.name: 0.7 for parameter in definition.parameters}
    assert (back.kind, back.arguments, back.parameters) == (
        definition.kind,
        definition.arguments,
        definition.parameters,
    )
    assert value(back, point, 2, **parameters) == pytest.approx(value(definition, point, 2, **parameters))
