"""Run a verb in this process, as the API does, and look at what it gives."""

from fractions import Fraction

from symfdiv.api.derive import derive
from symfdiv.api.request import Request
from symfdiv.render.markup import Format
from symfdiv.render.report import prose_for
from symfdiv.render.text import definition_text
from symfdiv.syntax import read_point
from symfdiv.theory.values import values_at


def run(verb, *operands, k=None, check=None, **options):
    return derive(Request(verb, operands, options, k=k, check=check), lambda activity: None)[0]


def text(result):
    return definition_text(result.formula.shown)


def notes(result):
    return " ".join(map(prose_for(result, Format.TEXT), result.notes))


def digits(result, point, count=15):
    return values_at(result.formula, *read_point(str(point)), count)


def value(result, *point):
    found = digits(result, ",".join(str(Fraction(x) if isinstance(x, float) else x) for x in point))
    floats = [float(item.replace("oo", "inf")) for item in (found if isinstance(found, list) else [found])]
    return floats if isinstance(found, list) else floats[0]
