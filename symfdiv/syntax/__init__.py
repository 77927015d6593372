"""Text, LaTeX, Unicode, array code and SymPy's expressions, read into the model. Nothing that a user types is run.

characters, scanner, context      any spelling -> one set of tokens
grammar.lark, parser, products    tokens -> one syntax tree
functions, clauses, indexing      the tree with primitive functions, given values and explicit indices
builder, arithmetic, ranges       the tree -> a term, and where it is real
signature, sizes, assembly        arguments and k -> a `Definition`
binary                            L(y, f) and S(q, y), where the label is a number
"""

from symfdiv.syntax.claims import read_claim
from symfdiv.syntax.definitions import read_definition
from symfdiv.syntax.expressions import from_sympy
from symfdiv.syntax.points import read_matrix, read_names, read_point, read_prior

__all__ = ["from_sympy", "read_claim", "read_definition", "read_matrix", "read_names", "read_point", "read_prior"]
