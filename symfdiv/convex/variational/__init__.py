"""Values of a `Supremum` or an `Infimum`, between a primal and a dual bound that are both rigorous.

Whoever builds a `Supremum` has shown that its objective is concave. An `Infimum` is a risk, which may have any shape:
over a scalar it is solved exactly, and over a vector it must be proved convex here.
"""

from symfdiv.convex.variational.scope import DIGITS, scopes

__all__ = ["DIGITS", "scopes"]
