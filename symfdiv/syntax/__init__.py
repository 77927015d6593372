"""Text, LaTeX, Unicode, array code and SymPy's expressions, read into the model. Nothing that a user types is run.

A text goes through four packages: `tokens`, `parsing`, `statements` and `building`. They share `tree` and `vocabulary`.
`definitions`, `claims`, `points` and `expressions` are the ways in.
"""

from symfdiv.syntax.claims import read_claim
from symfdiv.syntax.definitions import read_definition
from symfdiv.syntax.expressions import from_sympy
from symfdiv.syntax.points import read_matrix, read_names, read_point, read_prior

__all__ = ["from_sympy", "read_claim", "read_definition", "read_matrix", "read_names", "read_point", "read_prior"]
